//! Rows of numbers in text, as people and spreadsheets save them.
//!
//! Text may precede the data. From the first row of numbers on, every line that is not blank or a comment must be one.

mod dialect;
mod header;
mod size;
mod titles;

use std::path::{Path, PathBuf};

use crate::error::{FormatError, Result};
use crate::text::{MAX_TABLE_BYTES, read_text};
use dialect::{Dialect, pieces, starts_like_number};
pub(crate) use dialect::{content, number, number_with_comma};
pub(crate) use header::{Column, Role};
pub(crate) use size::{MAX_VALUES, check_values, count_values};
use size::{check_rows, too_many_values};
use titles::{Title, read_titles};

/// What the reader of a file expects. It decides whether `1,5` is one number or two.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// One number on each line.
    List,
    /// At least two columns.
    Columns,
    /// At least two columns, whose headings may be numbers.
    NumberedColumns,
    /// One or more columns under a header.
    Headed,
    /// Any of these.
    Any,
}

impl Layout {
    fn has_columns(self) -> bool {
        matches!(self, Self::Columns | Self::NumberedColumns)
    }

    /// Whether the values are one sequence, so that a fault has an entry and no column is a remark.
    fn is_sequence(self) -> bool {
        matches!(self, Self::List | Self::Any)
    }
}

/// What a data frame of one column writes for NaN.
const MISSING_CELL: &str = "\"\"";

#[derive(Clone, Copy, Debug)]
struct Row {
    line: u32,
    start: u32,
}

/// The numbers of a file, in reading order. There is at least one row, and no row is empty.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub file: PathBuf,
    pub values: Vec<f64>,
    rows: Vec<Row>,
    pub titles: Vec<Title>,
    /// Whether cells carry their own `%`, and so are fractions already.
    pub has_percent_cells: bool,
    /// Whether last columns of words were left out.
    pub had_remarks: bool,
    /// The headings of all columns but the first, if they are numbers.
    pub numbered_columns: Option<Vec<String>>,
}

impl Table {
    pub fn read(file: &Path, layout: Layout) -> Result<Self> {
        Self::parse(&read_text(file, MAX_TABLE_BYTES)?, file, layout)
    }

    /// Refuses a file that has more than `most` rows before reading them.
    pub fn read_at_most(most: usize, file: &Path, layout: Layout) -> Result<Self> {
        let text = read_text(file, MAX_TABLE_BYTES)?;
        check_rows(&text, file, most)?;
        Self::parse(&text, file, layout)
    }

    fn empty(file: &Path, titles: Vec<Title>) -> Self {
        Self {
            file: file.to_owned(),
            values: Vec::new(),
            rows: Vec::new(),
            titles,
            has_percent_cells: false,
            had_remarks: false,
            numbered_columns: None,
        }
    }

    /// The fast way through the largest files, which have one plain number on every line and nothing else.
    fn plain_list(text: &str, file: &Path) -> Option<Self> {
        let mut table = Self::empty(file, Vec::new());
        for (start, line) in (0..).zip(text.lines().take(MAX_VALUES + 1)) {
            table.values.push(
                line.trim_ascii()
                    .parse()
                    .ok()
                    .filter(|value: &f64| value.is_finite())?,
            );
            table.rows.push(Row {
                line: start + 1,
                start,
            });
        }
        (1..=MAX_VALUES)
            .contains(&table.values.len())
            .then_some(table)
    }

    /// A text that may have more than [`MAX_VALUES`] must pass [`check_values`] first.
    pub fn parse(text: &str, file: &Path, layout: Layout) -> Result<Self> {
        if let Some(table) = Self::plain_list(text, file) {
            return Ok(table);
        }
        let text = dialect::narrowed(text);
        Self::parse_rows(&text, file, layout).or_else(|error| {
            let numbers = (!layout.is_sequence()).then(|| dialect::without_remarks(&text));
            Ok(Self {
                had_remarks: true,
                ..Self::parse_rows(&numbers.flatten().ok_or(error)?, file, layout)?
            })
        })
    }

    fn parse_rows(text: &str, file: &Path, layout: Layout) -> Result<Self> {
        let fail = |line: usize, cause: String| FormatError::new(file, cause).on_line(line);
        let mut lines = (1..).zip(text.lines()).peekable();
        let titles = read_titles(&mut lines, file)?;
        let rows = data_rows(lines);
        let dialect = Dialect::detect(rows.clone(), header_of(&titles), layout)
            .map_err(|(line, cause)| fail(line, cause))?;
        let mut table = Self::empty(file, titles);
        for (line, row) in rows {
            table.rows.push(Row {
                line: line as u32,
                start: table.values.len() as u32,
            });
            if row == MISSING_CELL {
                return Err(fail(line, "a value is missing".into()));
            }
            table.has_percent_cells |= row.contains('%');
            for (column, field) in dialect.fields(row).enumerate() {
                let value = dialect
                    .value(field)
                    .map_err(|cause| match layout.is_sequence() {
                        false => fail(line, format!("column {}: {cause}", column + 1)),
                        true => fail(line, cause).at_index(table.values.len()),
                    })?;
                if table.values.len() == MAX_VALUES {
                    return Err(too_many_values(file, MAX_VALUES).on_line(line));
                }
                table.values.push(value);
            }
        }
        if table.values.is_empty() {
            return Err(table.lack_of_numbers(layout));
        }
        if layout == Layout::NumberedColumns {
            table.numbered_columns = table.find_numbered_columns(dialect);
        }
        table.check_titles(dialect, layout)?;
        table.check_line_above(text, dialect, layout)?;
        table.drop_row_numbers(text, dialect);
        Ok(table)
    }

    fn find_numbered_columns(&self, dialect: Dialect) -> Option<Vec<String>> {
        let mut fields: Vec<String> = Vec::new();
        for field in dialect.fields(&self.titles.last()?.text) {
            match fields.last_mut() {
                // Where spaces separate the columns, they also part `900 nm`.
                Some(last) if starts_like_number(last) && !starts_like_number(field) => {
                    last.push_str(field)
                }
                _ => fields.push(field.replace(',', ".")),
            }
        }
        let headings = fields.split_off(fields.len().checked_sub(self.row(0).len() - 1)?);
        // Wavelengths and angles; a damaged first row of data has neither.
        let (unit, range) = if self.values[0] > 90.0 {
            ("deg", 0.0..=90.0)
        } else {
            ("nm", 90.0..=f64::MAX)
        };
        let fits = |heading: &String| {
            photora_units::parse(heading, unit).is_ok_and(|value| range.contains(&value))
        };
        (!headings.is_empty() && headings.iter().all(fits)).then_some(headings)
    }

    /// Data frames save their row numbers as a first column without a heading.
    fn drop_row_numbers(&mut self, text: &str, dialect: Dialect) {
        let (Some(title), Ok(width @ 2..)) = (self.titles.last(), self.width()) else {
            return;
        };
        let (mark, header) = match dialect.separator {
            dialect::Separator::Mark(mark) if mark != '\t' => (mark, title.text.as_str()),
            // A title has lost the tab at its start.
            _ => ('\t', text.lines().nth(title.line - 1).unwrap_or_default()),
        };
        let headings: Vec<&str> = dialect::split_quoted(header, |c| c == mark).collect();
        let counts_rows =
            (0..self.row_count()).all(|row| self.row(row)[0] == self.values[0] + row as f64);
        if headings.len() == width
            && headings[0].is_empty()
            && self.numbered_columns.is_none()
            && self.values[0] <= 1.0
            && counts_rows
        {
            self.values = self
                .values
                .chunks(width)
                .flat_map(|row| &row[1..])
                .copied()
                .collect();
            (0..)
                .zip(&mut self.rows)
                .for_each(|(dropped, row)| row.start -= dropped);
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        let end = self
            .rows
            .get(row + 1)
            .map_or(self.values.len(), |next| next.start as usize);
        &self.values[self.rows[row].start as usize..end]
    }

    /// The number of columns; an error if the rows differ in it.
    pub fn width(&self) -> Result<usize> {
        self.width_from(0)
    }

    /// The number of columns of the rows from `first` on.
    pub fn width_from(&self, first: usize) -> Result<usize> {
        let width = self.row(first).len();
        match (first..self.row_count()).find(|&row| self.row(row).len() != width) {
            Some(row) => Err(self.row_error(
                row,
                format!(
                    "this row has {} values, but line {} has {width}",
                    self.row(row).len(),
                    self.rows[first].line
                ),
            )),
            None => Ok(width),
        }
    }

    pub fn row_error(&self, row: usize, cause: impl Into<String>) -> FormatError {
        FormatError::new(&self.file, cause).on_line(self.rows.get(row).map(|row| row.line as usize))
    }

    /// An error at the value with this index in reading order.
    pub fn value_error(&self, index: usize, cause: impl Into<String>) -> FormatError {
        self.row_error(
            self.rows.partition_point(|row| row.start as usize <= index) - 1,
            cause,
        )
        .at_index(index)
    }
}

/// The lines that are neither blank nor comments, without their comments.
fn data_rows<'a>(
    lines: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> impl Iterator<Item = (usize, &'a str)> + Clone {
    lines
        .map(|(line, text)| (line, content(text)))
        .filter(|(_, row)| pieces(row).next().is_some() || *row == MISSING_CELL)
}

/// The line just above the numbers, unless it is a comment.
fn header_of(titles: &[Title]) -> &str {
    let last = titles.last().filter(|title| !title.is_comment);
    last.map_or("", |title| &title.text)
}
