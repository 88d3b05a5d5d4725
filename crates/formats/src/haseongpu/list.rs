//! One file of a HASEonGPU folder: a list of numbers.

use std::path::Path;

use crate::array::out_of_range;
use crate::error::{FormatError, Result, Short, excerpt};
use crate::preview::Preview;
use crate::table::{Layout, MAX_VALUES, Table, check_values};
use crate::text::{MAX_FILE_BYTES, decode, read_bytes};

/// The values of a file, with matrices stored column after column.
pub(super) struct List {
    table: Table,
    /// Set if the file shows the matrix as rows and columns, and was transposed on reading.
    shown_as: Option<[usize; 2]>,
}

impl List {
    /// Reads `name.txt`, of any length up to `most`.
    pub fn read(folder: &Path, name: &str, most: usize) -> Result<Self> {
        let file = folder.join(format!("{name}.txt"));
        let check = |preview: &mut Preview| check_values(preview, &file, Layout::List, most);
        let text = decode(read_bytes(&file, MAX_FILE_BYTES, check)?, &file)?;
        Ok(Self {
            table: Table::parse(&text, &file, Layout::List)?,
            shown_as: None,
        })
    }

    /// Reads a matrix of this shape. `reason` says where the shape comes from.
    pub fn matrix(
        folder: &Path,
        name: &str,
        [rows, columns]: [usize; 2],
        reason: &str,
    ) -> Result<Self> {
        let mut list = Self::read(folder, name, MAX_VALUES)?;
        list.check_length(rows.saturating_mul(columns), reason)?;
        if columns > 1 && list.table.width() == Ok(columns) {
            let values = &list.table.values;
            list.table.values = (0..values.len())
                .map(|index| values[index % rows * columns + index / rows])
                .collect();
            list.shown_as = Some([rows, columns]);
        }
        Ok(list)
    }

    pub fn single(folder: &Path, name: &str) -> Result<Self> {
        Self::matrix(folder, name, [1, 1], "a single number")
    }

    pub fn check_length(&self, expected: usize, reason: &str) -> Result<()> {
        let found = self.values().len();
        let cause = format!("expected {expected} ({reason})");
        if found > expected {
            return Err(self.error(
                expected,
                format!("the file is too long: it has {found} values, {cause}"),
            ));
        }
        if found < expected {
            let cause = format!("the file is too short: it has {found} values, {cause}");
            return Err(
                match self.table.titles.iter().rfind(|title| !title.is_comment) {
                    Some(title) if found + 1 == expected => FormatError::new(
                        self.file(),
                        format!("{} is not a number, so {cause}", excerpt(&title.text)),
                    )
                    .on_line(title.line)
                    .at_index(0),
                    _ => self
                        .table
                        .row_error(self.table.row_count() - 1, cause)
                        .at_index(found),
                },
            );
        }
        Ok(())
    }

    pub fn file(&self) -> &Path {
        &self.table.file
    }

    pub fn values(&self) -> &[f64] {
        &self.table.values
    }

    pub fn into_values(self) -> Vec<f64> {
        self.table.values
    }

    pub fn first(&self) -> f64 {
        self.values()[0]
    }

    pub fn error(&self, index: usize, cause: impl Into<String>) -> FormatError {
        self.table.value_error(
            self.shown_as.map_or(index, |[rows, columns]| {
                index % rows * columns + index / rows
            }),
            cause,
        )
    }

    fn require(self, valid: impl Fn(f64) -> bool, cause: impl Fn(f64) -> String) -> Result<Self> {
        match self.values().iter().position(|&value| !valid(value)) {
            Some(index) => Err(self.error(index, cause(self.values()[index]))),
            None => Ok(self),
        }
    }

    pub fn within(self, what: &str, least: f64, greatest: f64) -> Result<Self> {
        self.require(
            |value| (least..=greatest).contains(&value),
            |value| out_of_range(what, value, least, greatest),
        )
    }

    pub fn positive(self, what: &str) -> Result<Self> {
        self.require(
            |value| value > 0.0,
            |value| format!("{what} must be above zero, not {}", Short(value)),
        )
    }

    pub fn whole(self, what: &str) -> Result<Self> {
        self.require(
            |value| value.fract() == 0.0,
            |value| format!("{what} must be a whole number, not {}", Short(value)),
        )
    }

    /// Whole numbers from `least` to below `count`.
    pub fn indices(self, what: &str, least: f64, count: usize) -> Result<Self> {
        let counted_from_one = !self.values().contains(&0.0)
            && self.values().iter().copied().fold(0.0, f64::max) == count as f64;
        self.whole(what)?
            .within(what, least, count as f64 - 1.0)
            .map_err(|mut error| {
                if counted_from_one {
                    error.cause.push_str("; indices start at 0");
                }
                error
            })
    }
}
