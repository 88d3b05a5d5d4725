//! The text above a table's numbers, and how it is told from a damaged first row.

use std::path::Path;

use super::dialect::{Dialect, content, number, pieces, starts_like_number};
use super::{Layout, MISSING_CELL, Table};
use crate::error::{FormatError, Result, excerpt};

/// The greatest number of lines of text, comments aside, before the data.
pub(super) const MAX_TITLE_LINES: usize = 1000;

/// A line above the data.
#[derive(Clone, Debug)]
pub(crate) struct Title {
    pub line: usize,
    /// Without its comment sign.
    pub text: String,
    pub is_comment: bool,
}

impl Table {
    /// The titles from the last one up, each with its line.
    pub fn title_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.titles.iter().rev()).map(|title| (title.line, title.text.as_str()))
    }

    pub(super) fn lack_of_numbers(&self, layout: Layout) -> FormatError {
        let texts = || self.titles.iter().filter(|title| !title.is_comment);
        match texts()
            .find(|title| starts_like_number(&title.text))
            .or(texts().next_back())
        {
            Some(title) if !layout.is_sequence() => FormatError::new(
                &self.file,
                format!(
                    "{} is not a row of numbers, nor is any other line",
                    excerpt(&title.text)
                ),
            )
            .on_line(title.line),
            Some(title) => FormatError::new(
                &self.file,
                format!("{} is not a finite number", excerpt(&title.text)),
            )
            .on_line(title.line)
            .at_index(0),
            None => FormatError::new(&self.file, "the file holds no numbers"),
        }
    }

    /// A damaged first row must not pass for a title.
    pub(super) fn check_titles(&self, dialect: Dialect, layout: Layout) -> Result<()> {
        let width = self.row(0).len();
        let titles =
            &self.titles[..self.titles.len() - usize::from(self.numbered_columns.is_some())];
        for title in titles.iter().rev().filter(|title| !title.is_comment) {
            let fields: Vec<&str> = dialect.fields(content(&title.text)).collect();
            let values: Vec<_> = fields.iter().map(|field| dialect.value(field)).collect();
            let numbers = values.iter().flatten().count();
            let starts_with_number = values.first().is_some_and(|value| value.is_ok());
            let all_like_numbers = fields.iter().all(|field| starts_like_number(field));
            let damaged = match fields.len() == width {
                true => starts_with_number || all_like_numbers || 2 * numbers >= width,
                false => {
                    numbers > 0 && all_like_numbers || starts_with_number && numbers >= width.max(2)
                }
            };
            if let (true, Some(Err(cause))) =
                (damaged, values.into_iter().find(|value| value.is_err()))
            {
                let error = FormatError::new(
                    &self.file,
                    format!("{cause}; if this line is a title, start it with #"),
                )
                .on_line(title.line);
                return Err(if layout.is_sequence() {
                    error.at_index(0)
                } else {
                    error
                });
            }
        }
        Ok(())
    }

    /// Refuses a line just above the numbers that could as well be their first row. A list needs no
    /// such care, since its reader knows its length.
    pub(super) fn check_line_above(
        &self,
        text: &str,
        dialect: Dialect,
        layout: Layout,
    ) -> Result<()> {
        let above = || (1..self.rows[0].line as usize).zip(text.lines().map(content));
        let last = above().filter(|(_, text)| !text.is_empty()).last();
        let Some((line, last)) =
            last.filter(|_| layout != Layout::List && self.numbered_columns.is_none())
        else {
            return Ok(());
        };
        let (fields, width) = (Vec::from_iter(dialect.fields(last)), self.row(0).len());
        let is_number = |field: &&str| dialect.value(field).is_ok();
        let is_stars = |field: &&str| field.len() > 1 && field.bytes().all(|byte| byte == b'*');
        // Fortran fills a field that overflows with stars. A banner has them in other lines too.
        let overflows = fields.len() == width
            && fields.iter().all(is_stars)
            && !above().any(|(other, text)| other < line && text.starts_with('*'));
        let is_labelled = fields.len() == width + 1 && fields[1..].iter().all(is_number);
        // As `l.5` or `O.25`.
        let is_mistyped = width == 1 && last.contains('.') && {
            let mut rest = last.chars();
            rest.next().is_some() && is_number(&rest.as_str())
        };
        if overflows || is_labelled || is_mistyped || width == 1 && last == MISSING_CELL {
            let cause = format!(
                "{} may be a title or a damaged first row; start a title with #",
                excerpt(last)
            );
            return Err(FormatError::new(&self.file, cause).on_line(line));
        }
        Ok(())
    }
}

/// Takes the lines before the first row of numbers.
pub(super) fn read_titles<'a>(
    lines: &mut std::iter::Peekable<impl Iterator<Item = (usize, &'a str)>>,
    file: &Path,
) -> Result<Vec<Title>> {
    let is_data = |text: &str| {
        pieces(content(text)).next().is_some()
            && pieces(content(text)).all(|piece| number(piece).is_some())
    };
    let (mut titles, mut texts) = (Vec::<Title>::new(), 0);
    while let Some((line, text)) = lines.next_if(|(_, text)| !is_data(text)) {
        if !text.contains(char::is_alphanumeric) && !text.contains('?') {
            continue;
        }
        let is_comment = content(text).is_empty();
        texts += usize::from(!is_comment);
        if texts > MAX_TITLE_LINES {
            let first = titles
                .iter()
                .find(|title| !title.is_comment && starts_like_number(&title.text));
            let cause = match first {
                Some(title) => format!("{} is not a row of numbers", excerpt(&title.text)),
                None => format!("no row of numbers after {MAX_TITLE_LINES} lines of text"),
            };
            return Err(
                FormatError::new(file, cause).on_line(first.map_or(line, |title| title.line))
            );
        }
        if is_comment && titles.len() > 2 * MAX_TITLE_LINES {
            titles.pop_if(|title| title.is_comment);
        }
        let text = if is_comment {
            text.trim().trim_start_matches(['#', '%', '!', '/'])
        } else {
            text
        };
        titles.push(Title {
            line,
            text: text.trim().to_owned(),
            is_comment,
        });
    }
    Ok(titles)
}
