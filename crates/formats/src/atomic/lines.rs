//! The lines of a file of atomic data, whose rows differ in width and may start with a word.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use photora_atomic::{InvalidData, Ion, Rate};

use crate::binary::whole;
use crate::error::{FormatError, Result, excerpt};
use crate::line::Line;
use crate::preview::only_limits;
use crate::table::{content, number_with_comma};
use crate::text::{line_ends, read_text};

const MAX_BYTES: u64 = 32 << 20;
const MAX_LINES: usize = 100_000;

/// The text of a file of atomic data.
pub(super) fn text_of(file: &Path) -> Result<String> {
    let text = read_text(file, MAX_BYTES).map_err(|mut error| {
        if error.cause.contains("binary data") {
            error.line = None;
            error.cause += ". If it is an archive, unpack it and give the folder";
        }
        error
    })?;
    // Looking for decimal commas in all the lines of a longer text would take seconds.
    if line_ends(text.as_bytes()) > MAX_LINES {
        only_limits(lines(&text, file))?;
    }
    Ok(with_decimal_points(text))
}

/// Turns decimal commas into points where blanks or quotes part the numbers: `26 17 2,77e6`.
///
/// Alone, `2,5` may be two numbers. It is one if such a row stands in the same file.
fn with_decimal_points(text: String) -> String {
    let has_several = |line: &str| words(line).nth(1).is_some();
    if !(text.lines()).any(|line| has_decimal_commas(line) && has_several(line)) {
        return text;
    }
    let with_points = |line: &str| match has_decimal_commas(line) {
        true => line.replace("\",\"", "\";\"").replace(',', "."),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(with_points).collect()
}

/// What blanks, semicolons and quotes part.
fn words(line: &str) -> impl Iterator<Item = &str> {
    (content(line).split("\",\""))
        .flat_map(|cell| cell.split(|c: char| c.is_whitespace() || c == ';' || c == '"'))
        .filter(|word| !word.is_empty())
}

/// Whether the line has commas, each within a number, and no point.
fn has_decimal_commas(line: &str) -> bool {
    let is_decimal = |word: &str| {
        // A heading may end in a number: `logT_6,05`.
        let number = word
            .trim_start_matches(|c: char| c.is_alphabetic())
            .strip_prefix('_');
        !word.ends_with(',') && number_with_comma(number.unwrap_or(word)).is_some()
    };
    let with_comma = || words(line).filter(|word| word.contains(','));
    line.contains(',')
        && !content(line).contains('.')
        && with_comma().next().is_some()
        && with_comma().all(is_decimal)
}

/// The lines after the titles, of a file whose rows all have numbers; at least one.
pub(super) fn rows<'a>(text: &'a str, file: &'a Path) -> Result<Vec<Line<'a>>> {
    let mut lines = lines(text, file)?;
    lines.drain(
        ..lines
            .iter()
            .position(|line| !line.is_heading())
            .unwrap_or(0),
    );
    Ok(lines)
}

/// The lines of `text` that are neither blank nor comments; at least one.
pub(super) fn lines<'a>(text: &'a str, file: &'a Path) -> Result<Vec<Line<'a>>> {
    let lines: Vec<_> = Line::all(text, file)
        .map(|line| Line {
            text: content(line.text),
            ..line
        })
        .filter(|line| {
            line.text
                .contains(|c: char| !c.is_whitespace() && !",;\"".contains(c))
        })
        .take(MAX_LINES + 1)
        .collect();
    match lines.len() {
        0 => Err(FormatError::new(file, "the file holds no data")),
        1..=MAX_LINES => Ok(lines),
        _ => Err(lines[MAX_LINES].error(format!("more than the limit of {MAX_LINES} lines"))),
    }
}

/// The lines before and after the first one of `-1`s, without which the file is incomplete.
pub(super) fn split_at_end<'a, 'b>(
    lines: &'b [Line<'a>],
) -> Option<(&'b [Line<'a>], &'b [Line<'a>])> {
    let end = lines.iter().position(Line::is_end)?;
    Some((&lines[..end], &lines[end + 1..]))
}

/// The error of a file whose data do not end with `-1`.
pub(super) fn cut_short(lines: &[Line]) -> FormatError {
    lines[lines.len() - 1].error("the file ends before the line `-1` that closes its data")
}

impl<'a> Line<'a> {
    /// The words and numbers. An empty cell before the last one is an empty field.
    pub fn fields(&self) -> Vec<&'a str> {
        // Spreadsheets with a decimal comma separate by semicolons or tabs.
        let mark =
            match self.text.contains(';') || self.text.contains('\t') && !self.text.contains('.') {
                true => ';',
                false => ',',
            };
        let mut fields = Vec::new();
        for cell in self.text.trim_end_matches([mark, ' ', '\t']).split(mark) {
            let before = fields.len();
            let words = cell.split(|c: char| c.is_whitespace() || c == '"');
            fields.extend(words.filter(|word| !word.is_empty()));
            if fields.len() == before {
                fields.push("");
            }
        }
        fields
    }

    pub fn is_end(&self) -> bool {
        self.text.trim_start_matches('"').starts_with(['-', '−'])
            && (self.fields().iter()).all(|field| number_with_comma(field) == Some(-1.0))
    }

    /// Whether the line holds words, and no number.
    pub fn is_heading(&self) -> bool {
        self.fields()
            .iter()
            .all(|field| number_with_comma(field).is_none())
    }

    /// Places the model's refusal of some numbers on this line.
    pub fn accept<T>(&self, built: std::result::Result<T, InvalidData>) -> Result<T> {
        built.map_err(|invalid| self.error(invalid.0))
    }

    pub fn require(&self, condition: bool, cause: &str) -> Result<()> {
        if condition {
            Ok(())
        } else {
            Err(self.error(cause))
        }
    }

    pub fn value(&self, field: &str) -> Result<f64> {
        number_with_comma(field).ok_or_else(|| match field {
            "" => self.error("a value is missing"),
            _ => self.error(format!("{} is not a finite number", excerpt(field))),
        })
    }

    pub fn values(&self, fields: &[&str]) -> Result<Vec<f64>> {
        fields.iter().map(|field| self.value(field)).collect()
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.values(&self.fields())
    }

    /// Exactly `N` numbers, which `names` lists for the message.
    pub fn row<const N: usize>(&self, names: &str) -> Result<[f64; N]> {
        let numbers = self.numbers()?;
        (numbers[..].try_into()).map_err(|_| self.wrong_width(names))
    }

    pub fn wrong_width(&self, names: &str) -> FormatError {
        self.error(format!(
            "this row has {} values; expected {names}",
            self.fields().len()
        ))
    }

    /// The ion with this atomic number and charge; none for an element beyond zinc, which is passed over.
    pub fn ion(&self, atomic_number: f64, charge: f64) -> Result<Option<Ion>> {
        match whole(atomic_number).zip(whole(charge)) {
            Some((z @ 1..=118, charge)) if charge <= z => Ok(Ion::new(z, charge)),
            _ => Err(self.error(format!(
                "there is no ion with Z = {atomic_number} and charge {charge}"
            ))),
        }
    }

    /// `rate`, unless it is far beyond any real one, as after a slip of a column or an exponent.
    pub fn plausible(&self, rate: Rate) -> Result<Rate> {
        match [1e4, 1e6, 1e8]
            .iter()
            .find(|&&temperature_k| rate.at(temperature_k) > 1.0)
        {
            Some(temperature_k) => {
                Err(self.error(format!("the rate exceeds 1 cm³/s at {temperature_k:e} K")))
            }
            None => Ok(rate),
        }
    }
}

/// Refuses a second row for the same thing.
pub(super) struct Once<K>(HashMap<K, usize>);

impl<K: Eq + Hash> Once<K> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn note(&mut self, key: K, line: &Line) -> Result<()> {
        match self.0.insert(key, line.number) {
            Some(earlier) => Err(line.error(format!("this row repeats what line {earlier} gives"))),
            None => Ok(()),
        }
    }
}
