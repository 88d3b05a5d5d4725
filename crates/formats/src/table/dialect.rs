//! How one file separates and spells its numbers.

use std::borrow::Cow;

use super::Layout;
use super::titles::MAX_TITLE_LINES;
use crate::error::excerpt;

const QUOTES: [char; 4] = ['"', '\'', '“', '”'];

/// `text` with the full-width letters, digits and brackets of East Asian keyboards as ASCII.
pub(super) fn narrowed(text: &str) -> Cow<'_, str> {
    let narrow = |c: char| {
        ('！'..='～')
            .contains(&c)
            .then(|| char::from((u32::from(c) - 0xfee0) as u8))
    };
    if text.is_ascii() {
        text.into()
    } else {
        text.chars().map(|c| narrow(c).unwrap_or(c)).collect()
    }
}

/// What may stand between numbers and a remark.
const REMARK_MARKS: [char; 3] = [';', '\t', ','];

fn leading_numbers(line: &str, mark: char) -> usize {
    split_quoted(line, |c| c == mark)
        .take_while(|field| number_with_comma(field).is_some())
        .count()
}

/// The first row is among these lines, or the text has too many titles with or without its remarks.
fn first_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| content(line).contains(char::is_alphanumeric))
        .take(MAX_TITLE_LINES + 1)
}

/// The line of the first row, if the rows may end with remarks.
pub(super) fn first_row_before_remarks(text: &str) -> Option<usize> {
    let is_row = |line| {
        REMARK_MARKS
            .iter()
            .any(|&mark| leading_numbers(line, mark) >= 2)
    };
    first_lines(text).find_map(|(number, line)| is_row(line).then_some(number))
}

/// `text` without its last columns, if they hold words in some rows and a number in none.
pub(super) fn without_remarks(text: &str) -> Option<String> {
    let first_lines = Vec::from_iter(first_lines(text));
    REMARK_MARKS.into_iter().find_map(|mark| {
        let fields = |line| split_quoted(line, move |c| c == mark);
        let numbers = |line| leading_numbers(line, mark);
        let rows = || text.lines().filter(|line| numbers(line) >= 2);
        let width =
            (first_lines.iter().map(|&(_, line)| numbers(line))).find(|&count| count >= 2)?;
        let remarks = || {
            rows()
                .flat_map(|line| fields(line).skip(width))
                .filter(|field| !field.is_empty())
        };
        remarks().next()?;
        let quoted = |field: &str| {
            if field.contains(mark) {
                format!("\"{field}\"")
            } else {
                field.to_owned()
            }
        };
        let cut = |line| {
            fields(line)
                .take(width)
                .map(quoted)
                .collect::<Vec<_>>()
                .join(&mark.to_string())
                + "\n"
        };
        (!remarks().any(starts_like_number)).then(|| text.lines().map(cut).collect())
    })
}

/// Whether `text` is a number, a damaged one, or stands for a missing one.
pub(super) fn starts_like_number(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '.', '"'])
        .starts_with(|c: char| c.is_ascii_digit())
        || text.parse::<f64>().is_ok()
        || text.starts_with('#')
        || ["NA", "N/A", "null", "None"]
            .iter()
            .any(|missing| text.eq_ignore_ascii_case(missing))
}

/// `line` without its comment and the space around it.
pub(crate) fn content(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with(['%', '!']) {
        return "";
    }
    // A spreadsheet's failed cell starts like a comment, but stands for a value.
    let is_failed_cell = |rest: &str| {
        [
            "#N/A", "#NV", "#DIV/0", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "#WERT!",
        ]
        .iter()
        .any(|cell| rest.starts_with(cell))
    };
    let starts_comment = |at: usize| match line.as_bytes()[at] {
        b'#' => !is_failed_cell(&line[at..]),
        b'/' => line[at..].starts_with("//"),
        b'!' => line[..at].ends_with([' ', '\t']),
        b'%' => {
            line[..at].ends_with([' ', '\t'])
                && line[at + 1..].trim_start().starts_with(char::is_alphabetic)
        }
        _ => false,
    };
    line[..(0..line.len())
        .find(|&at| starts_comment(at))
        .unwrap_or(line.len())]
        .trim_end()
}

/// The pieces of `content` between anything that could separate numbers.
pub(super) fn pieces(content: &str) -> impl Iterator<Item = &str> {
    content
        .split(|c: char| c.is_whitespace() || ",;|".contains(c) || QUOTES.contains(&c))
        .filter(|piece| !piece.is_empty())
}

/// A finite number with a decimal point. Fortran's `1.5D-3` and `1.50-103`, and a spreadsheet's `12%` count too.
pub(crate) fn number(text: &str) -> Option<f64> {
    let value = text.parse().ok().or_else(|| {
        let plain = text.replace(['d', 'D'], "e").replace(['−', '–'], "-");
        match plain.strip_suffix('%') {
            Some(percent) => percent
                .trim_end()
                .parse()
                .ok()
                .map(|percent: f64| percent / 100.0),
            None => plain.parse().ok().or_else(|| with_bare_exponent(&plain)),
        }
    });
    value.filter(|value: &f64| value.is_finite())
}

/// Fortran leaves out the letter of an exponent that needs three digits.
fn with_bare_exponent(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_at_checked(text.len().checked_sub(4)?)?;
    let digits = mantissa.trim_start_matches(['+', '-']).as_bytes();
    match (digits, exponent.as_bytes()) {
        ([_, b'.', _, _, ..], [b'+' | b'-', b'1'..=b'3', ..]) => {
            format!("{mantissa}e{exponent}").parse().ok()
        }
        _ => None,
    }
}

/// A number in which a comma may be the decimal sign.
pub(crate) fn number_with_comma(field: &str) -> Option<f64> {
    number(field).or_else(|| number(&field.replace(',', ".")))
}

/// Splits `text` at the separators that stand outside quotes, and unquotes the fields.
pub(super) fn split_quoted(
    text: &str,
    separates: impl Fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let at_separator = move |c: char| {
        quoted ^= c != '\'' && QUOTES.contains(&c);
        !quoted && separates(c)
    };
    text.split(at_separator)
        .map(|field| field.trim().trim_matches(QUOTES).trim())
}

/// What stands between the numbers of a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Space,
    Mark(char),
}

/// The separator and the decimal sign, which hold for a whole file.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub separator: Separator,
    has_points: bool,
}

impl Dialect {
    /// Judges by the rows of data, each with its line. An error is the line and the cause of an ambiguity.
    pub fn detect<'a>(
        rows: impl Iterator<Item = (usize, &'a str)> + Clone,
        header: &str,
        layout: Layout,
    ) -> Result<Self, (usize, String)> {
        let has_points = rows.clone().any(|(_, row)| row.contains('.'));
        let mut with_comma = rows.clone().filter(|(_, row)| row.contains(','));
        let sample: Vec<&str> = rows.clone().take(100).map(|(_, row)| row).collect();
        let has_mark = |mark: char| {
            sample
                .iter()
                .any(|row| row.trim_end_matches(mark).contains(mark))
        };
        let separator = if let Some(mark) = [';', '|'].into_iter().find(|&mark| has_mark(mark)) {
            Separator::Mark(mark)
        } else if sample.iter().any(|row| has_separating_comma(row)) {
            Separator::Mark(',')
        } else if sample
            .iter()
            .any(|row| row.contains(char::is_whitespace) || row.starts_with(QUOTES))
        {
            Separator::Space
        } else if let Some((line, row)) = with_comma.clone().next() {
            // Each row is `a,b`: two columns, or one with a decimal comma.
            let columns = layout.has_columns()
                || split_quoted(header, |c| c == ',').count() == 2 && layout != Layout::List;
            let decimal = layout == Layout::List
                || rows
                    .clone()
                    .any(|(_, row)| !row.contains(',') || has_padded_fraction(row));
            match (columns, decimal) {
                (true, _) => Separator::Mark(','),
                (_, true) => Separator::Space,
                _ if has_points => Separator::Mark(','),
                _ => {
                    return Err((
                        line,
                        format!(
                            "{} may be one number or two; use a decimal point, or spaces between columns",
                            excerpt(row)
                        ),
                    ));
                }
            }
        } else {
            Separator::Space
        };
        let dialect = Self {
            separator,
            has_points,
        };
        // A comma may mark thousands unless some number shows that it does not.
        let mut doubtful = None;
        let proven = with_comma.any(|(line, row)| {
            dialect
                .fields(row)
                .filter(|field| field.contains(','))
                .any(|field| {
                    doubtful.get_or_insert((line, field));
                    !may_be_thousands(field)
                })
        });
        match doubtful {
            Some((line, field)) if !proven => Err((
                line,
                format!(
                    "the comma in {} may mark decimals or thousands; use a decimal point and no thousands separator",
                    excerpt(field)
                ),
            )),
            _ => Ok(dialect),
        }
    }

    /// The fields of a row. Empty ones at either end are a spreadsheet's margins, and are left out.
    pub fn fields(self, row: &str) -> impl Iterator<Item = &str> {
        let separates = move |c: char| match self.separator {
            Separator::Space => c.is_whitespace(),
            Separator::Mark(mark) => c == mark,
        };
        let margin = |c: char| c.is_whitespace() || c == ';' || separates(c);
        let mut row = row.trim_matches(margin);
        while let Some(inner) = row
            .strip_prefix("\"\"")
            .or_else(|| row.strip_suffix("\"\""))
        {
            row = inner.trim_matches(margin);
        }
        split_quoted(row, separates)
            .filter(move |field| !field.is_empty() || self.separator != Separator::Space)
    }

    /// The value of a field, or why it has none.
    pub fn value(self, field: &str) -> Result<f64, String> {
        match number(field) {
            Some(value) => Ok(value),
            None if field.is_empty() => Err("a value is missing".into()),
            None if self.has_points
                && field.contains(',')
                && number(&field.replace(',', "")).is_some() =>
            {
                Err(format!(
                    "{} has a comma, but the file also has decimal points; use one decimal sign and no thousands separator",
                    excerpt(field)
                ))
            }
            None if field.parse::<f64>().is_ok() => {
                Err(format!("{} is not a finite number", excerpt(field)))
            }
            None => number_with_comma(field)
                .ok_or_else(|| format!("{} is not a number", excerpt(field))),
        }
    }
}

/// Whether `row` has a comma outside quotes that cannot be inside a number.
fn has_separating_comma(row: &str) -> bool {
    let parts: Vec<&str> = split_quoted(row, char::is_whitespace).collect();
    let inside_number = |word: &&str| match word.split_once(',') {
        Some((whole, fraction)) => {
            whole
                .trim_start_matches(['-', '+', '−'])
                .parse::<u128>()
                .is_ok()
                && fraction.starts_with(|c: char| c.is_ascii_digit())
                && !fraction.contains([',', '.'])
        }
        None => true,
    };
    let spaced = row.contains(", ") || row.contains(",\t") || row.contains(" ,");
    split_quoted(row, |c| c == ',').nth(1).is_some()
        && (spaced || parts.len() == 1 && !parts.iter().all(inside_number))
}

/// `0,05`: no whole number starts with a zero.
fn has_padded_fraction(row: &str) -> bool {
    row.split_once(",0")
        .is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// `1,030`.
fn may_be_thousands(field: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    field
        .trim_start_matches(['-', '+'])
        .split_once(',')
        .is_some_and(|(whole, rest)| {
            (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && rest.len() == 3
                && digits(whole)
                && digits(rest)
        })
}
