//! A cursor over a file that mixes words and binary blocks.

use std::path::Path;

use crate::binary::{Scalar, whole};
use crate::error::{FormatError, Result, excerpt};
use crate::table::number;
use crate::text::line_at;

pub(crate) struct Scanner<'a> {
    bytes: &'a [u8],
    pub file: &'a Path,
    at: usize,
    /// Whether [`Self::value`] reads bytes rather than words.
    pub binary: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8], file: &'a Path) -> Self {
        Self {
            bytes,
            file,
            at: 0,
            binary: false,
        }
    }

    /// An error at the cursor: on its line, or at its byte in a binary file.
    pub fn error(&self, cause: impl Into<String>) -> FormatError {
        self.error_at(self.at.saturating_sub(1), cause)
    }

    pub fn error_at(&self, offset: usize, cause: impl Into<String>) -> FormatError {
        if self.binary {
            FormatError::new(self.file, format!("at byte {offset}: {}", cause.into()))
        } else {
            FormatError::new(self.file, cause).on_line(line_at(self.bytes, offset))
        }
    }

    pub fn ended(&self) -> FormatError {
        self.error("the file ends too early")
    }

    /// The offset of the next value.
    pub fn offset(&self) -> usize {
        if self.binary {
            self.at
        } else {
            self.next_word().start
        }
    }

    fn next_word(&self) -> std::ops::Range<usize> {
        let run = |from: usize, space: bool| {
            from + self.bytes[from..]
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace() == space)
                .count()
        };
        let start = run(self.at, true);
        start..run(start, false)
    }

    /// The next word, which stays unread; empty at the end of the file.
    pub fn peek(&self) -> &'a str {
        std::str::from_utf8(&self.bytes[self.next_word()]).unwrap_or("\u{fffd}")
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.next_word();
        if word.is_empty() {
            return Err(self.ended());
        }
        self.at = word.end;
        Ok(std::str::from_utf8(&self.bytes[word]).unwrap_or("\u{fffd}"))
    }

    /// Reads the word `keyword`, in any case.
    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        match self.word()? {
            word if word.eq_ignore_ascii_case(keyword) => Ok(()),
            word => Err(self.error(format!("expected `{keyword}`, found {}", excerpt(word)))),
        }
    }

    /// The rest of the present line, without the space around it.
    pub fn rest_of_line(&mut self) -> String {
        let rest = &self.bytes[self.at..];
        let line = &rest[..rest
            .iter()
            .position(|&byte| byte == b'\n')
            .map_or(rest.len(), |end| end + 1)];
        self.at += line.len();
        String::from_utf8_lossy(line).trim().to_owned()
    }

    /// The next line that is not blank.
    pub fn line(&mut self) -> String {
        self.at = self.next_word().start;
        self.rest_of_line()
    }

    /// Whether the present line has no more words.
    pub fn at_line_end(&self) -> bool {
        let next = self.next_word();
        next.is_empty() || self.bytes[self.at..next.start].contains(&b'\n')
    }

    /// Moves past the next `marker`.
    pub fn skip_past(&mut self, marker: &str) -> Result<()> {
        let found = self.bytes[self.at..]
            .windows(marker.len())
            .position(|window| window == marker.as_bytes());
        self.at += found.ok_or_else(|| self.error(format!("{} is missing", excerpt(marker))))?
            + marker.len();
        Ok(())
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..]
            .get(..count)
            .ok_or_else(|| self.ended())?;
        self.at += count;
        Ok(taken)
    }

    /// A number written as a word. It may be NaN or infinite, which matters only to those who use it.
    pub fn number(&mut self) -> Result<f64> {
        let word = self.word()?;
        word.parse()
            .ok()
            .or_else(|| number(word))
            .ok_or_else(|| self.error(format!("expected a number, found {}", excerpt(word))))
    }

    /// A count written as a word.
    pub fn count(&mut self) -> Result<usize> {
        let value = self.number()?;
        self.whole(value)
    }

    /// `count`, unless a mesh cannot have so many points or cells.
    pub fn limited(&self, count: usize, what: &str) -> Result<usize> {
        super::check_count(count, what).map_err(|cause| self.error(cause))
    }

    /// A number: of the type `scalar` in a binary file, else a word.
    pub fn value(&mut self, scalar: Scalar) -> Result<f64> {
        if self.binary {
            Ok(scalar.value(self.take(scalar.bytes)?))
        } else {
            self.number()
        }
    }

    /// A count or an index, stored as [`Self::value`] reads it.
    pub fn index(&mut self, scalar: Scalar) -> Result<usize> {
        let value = self.value(scalar)?;
        self.whole(value)
    }

    /// Memory grows with the values that are there, never with the count that is claimed.
    pub fn values(&mut self, scalar: Scalar, count: usize) -> Result<Vec<f64>> {
        (0..count).map(|_| self.value(scalar)).collect()
    }

    fn whole(&self, value: f64) -> Result<usize> {
        whole(value)
            .ok_or_else(|| self.error(format!("expected a count or an index, found {value:?}")))
    }
}
