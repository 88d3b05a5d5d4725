//! What is wrong with a detector, and where its description says so.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// The place that defines a part of a detector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The file, unless a program made the part.
    pub file: Option<Arc<Path>>,
    /// The line, counted from 1.
    pub line: u32,
}

impl Origin {
    /// An error about the part defined here.
    pub fn error(&self, cause: impl Into<String>) -> DetectorError {
        DetectorError {
            origin: self.clone(),
            cause: cause.into(),
        }
    }
}

/// Why a detector cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct DetectorError {
    /// Where.
    pub origin: Origin,
    /// What is wrong and, where known, how to mend it.
    pub cause: String,
}

impl fmt::Display for DetectorError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.origin.file {
            write!(out, "{}, line {}: ", file.display(), self.origin.line)?;
        }
        out.write_str(&self.cause)
    }
}
