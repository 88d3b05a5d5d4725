//! The one error of all readers.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file cannot be used, and where in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FormatError {
    /// The file, or the folder, as the user named it.
    pub file: PathBuf,
    /// The line, counted from 1, in a text file.
    pub line: Option<usize>,
    /// The value's position among those of a list or array, counted from 1.
    pub entry: Option<usize>,
    /// What is wrong and, where known, how to mend it.
    pub cause: String,
}

pub(crate) type Result<T> = std::result::Result<T, FormatError>;

/// How the cause starts if a file has too many bytes.
pub(crate) const TOO_LARGE: &str = "larger than the limit of";

impl FormatError {
    /// An error about `file` as a whole.
    pub fn new(file: &Path, cause: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            entry: None,
            cause: cause.into(),
        }
    }

    /// Whether the file is past a limit, which all readers say in the same words.
    pub(crate) fn is_about_limit(&self) -> bool {
        self.cause.contains(" the limit of ")
    }

    /// Whether the file, as it is stored or unpacked, has more bytes than its reader allows.
    pub fn is_about_size(&self) -> bool {
        self.cause.starts_with(TOO_LARGE)
    }

    /// The same error, placed on a line.
    pub fn on_line(self, line: impl Into<Option<usize>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    /// The same error, placed at the value with this index (counted from 0).
    pub fn at_index(self, index: usize) -> Self {
        Self {
            entry: Some(index + 1),
            ..self
        }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(out, ", line {line}")?;
        }
        if let Some(entry) = self.entry {
            write!(out, ", entry {entry}")?;
        }
        write!(out, ": {}", self.cause)
    }
}

/// A file's text, made safe to show in a message: short, quoted, and without control characters.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut shown: String = text
        .chars()
        .take(SHOWN)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push_str("...");
    }
    format!("`{shown}`")
}

/// The shortest text that reads back as `value`, with an exponent only where it saves many digits.
pub(crate) struct Short(pub f64);

impl fmt::Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0.0 || (1e-4..1e15).contains(&self.0.abs()) {
            write!(out, "{}", self.0)
        } else {
            write!(out, "{:e}", self.0)
        }
    }
}
