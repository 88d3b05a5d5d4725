//! An array of numbers from a `.npy` or a text file.

use std::path::{Path, PathBuf};

use crate::error::{FormatError, Result, Short};
use crate::npy;
use crate::preview::Preview;
use crate::table::{Layout, MAX_VALUES, Table, check_values, count_values};
use crate::text::{MAX_FILE_BYTES, decode, read_bytes, refuse_other_packings};

/// A smaller text is read in a tenth of a second.
const COUNTED_BYTES: u64 = 4 << 20;

/// Numbers that remember where they came from.
#[derive(Clone, Debug)]
pub struct Array {
    /// The length of each axis. Text gives (rows, columns), or one axis if it is a single row or column.
    pub shape: Vec<usize>,
    /// The last axis runs fastest.
    pub values: Vec<f64>,
    file: PathBuf,
    /// The rows of a text file, without their values.
    text: Option<Table>,
}

impl Array {
    pub(crate) fn binary(file: &Path, shape: Vec<usize>, values: Vec<f64>) -> Self {
        Self {
            shape,
            values,
            file: file.to_owned(),
            text: None,
        }
    }

    /// Whether the file was text.
    pub fn is_text(&self) -> bool {
        self.text.is_some()
    }

    /// The lines above the numbers of a text, from the last one up, each with its number.
    pub fn titles(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text.iter().flat_map(Table::title_lines)
    }

    /// An error that names the file, and the line and entry of `values[index]`.
    pub fn error_at(&self, index: usize, cause: impl Into<String>) -> FormatError {
        match &self.text {
            Some(table) => table.value_error(index, cause),
            None => FormatError::new(&self.file, cause).at_index(index),
        }
    }

    /// Refuses the first value outside `least..=greatest`. `what` is such as "an excited fraction".
    pub fn check_range(&self, what: &str, least: f64, greatest: f64) -> Result<()> {
        match self
            .values
            .iter()
            .position(|value| !(least..=greatest).contains(value))
        {
            Some(index) => Err(self.error_at(
                index,
                out_of_range(what, self.values[index], least, greatest),
            )),
            None => Ok(()),
        }
    }
}

pub(crate) fn out_of_range(what: &str, value: f64, least: f64, greatest: f64) -> String {
    if greatest >= f64::MAX {
        format!(
            "{what} must be at least {}, not {}",
            Short(least),
            Short(value)
        )
    } else {
        format!(
            "{what} must lie in {}..{}, not {}",
            Short(least),
            Short(greatest),
            Short(value)
        )
    }
}

/// Reads finite numbers from a `.npy` file or from text, whichever the file holds.
pub fn read_array(file: &Path) -> Result<Array> {
    let check = |preview: &mut Preview| check_size(preview, file, Layout::Any, npy::MAX_VALUES);
    let bytes = read_bytes(file, MAX_FILE_BYTES, check)?;
    parse(bytes, file, Layout::Any, npy::MAX_VALUES)
}

/// How many values [`read_array`] will find in a large text, at least, for a caller with a limit of
/// its own. Counting is far quicker than reading. `None` for any other file.
pub fn least_values_in_text(file: &Path) -> Result<Option<usize>> {
    let is_large = |preview: &Preview| (COUNTED_BYTES..=MAX_FILE_BYTES).contains(&preview.size);
    let Some(mut preview) = Preview::open(file).filter(is_large) else {
        return Ok(None);
    };
    if preview.peek(npy::MAGIC.len()) == npy::MAGIC {
        return Ok(None);
    }
    refuse_other_packings(preview.peek(8), file)?;
    count_values(&mut preview, file, Layout::Any, MAX_VALUES).map(Some)
}

/// Comes first, since the values may take eight times the size of the file.
pub(crate) fn check_size(
    preview: &mut Preview,
    file: &Path,
    layout: Layout,
    most_values: usize,
) -> Result<()> {
    match preview.peek(npy::MAGIC.len()) {
        npy::MAGIC => npy::check_size(preview, file, most_values),
        _ => check_values(preview, file, layout, most_values),
    }
}

pub(crate) fn parse(
    bytes: Vec<u8>,
    file: &Path,
    layout: Layout,
    most_values: usize,
) -> Result<Array> {
    if bytes.starts_with(npy::MAGIC) {
        let array = npy::parse(&bytes, file, most_values)?;
        return match array.values.iter().position(|value| !value.is_finite()) {
            Some(index) => Err(array.error_at(
                index,
                format!("{} is not a finite number", array.values[index]),
            )),
            None => Ok(array),
        };
    }
    let mut table = Table::parse(&decode(bytes, file)?, file, layout)?;
    let shape = match (table.row_count(), table.width()?) {
        (1, length) | (length, 1) => vec![length],
        (rows, columns) => vec![rows, columns],
    };
    Ok(Array {
        shape,
        values: std::mem::take(&mut table.values),
        file: file.to_owned(),
        text: Some(table),
    })
}
