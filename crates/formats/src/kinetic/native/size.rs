//! Refuses a model file that is too large before it is held in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use photora_atomic::kinetic::{MAX_TRANSITIONS, Process};

use super::read::words;
use super::{BINARY, is_binary};
use crate::error::{FormatError, Result};
use crate::gzip;
use crate::kinetic::{Content, recognize};
use crate::text::{MAX_FILE_BYTES, unreadable};

/// A longer line is looked at in pieces.
const LINE_BYTES: u64 = 1 << 16;

/// Passes any file that is neither gzipped nor a model file. Up to `MAX_FILE_BYTES`, none can hold too many transitions.
pub(in crate::kinetic) fn check_size(file: &Path) -> Result<()> {
    if !file.metadata().is_ok_and(|own| own.len() > MAX_FILE_BYTES) {
        return Ok(());
    }
    let fail = |error: io::Error| unreadable(file, &error);
    let mut reader = BufReader::new(File::open(file).map_err(fail)?);
    let start = reader.fill_buf().map_err(fail)?.to_vec();
    let cause = if is_binary(&start) {
        if transitions_in_arrays(reader).map_err(fail)? <= MAX_TRANSITIONS {
            return Ok(());
        }
        format!("the model has more than the limit of {MAX_TRANSITIONS} transitions")
    } else if start.starts_with(&gzip::MAGIC) {
        "larger than the limit of 1 GiB for a gzipped file; unpack it".into()
    } else if let Ok(Content::Native(_)) = recognize(start, file) {
        "larger than the limit of 1 GiB for a model in text; write its lists as arrays".into()
    } else {
        return Ok(());
    };
    Err(FormatError::new(file, cause))
}

/// The sum of the rows that the lists announce, found by skipping their arrays.
fn transitions_in_arrays(mut reader: BufReader<File>) -> io::Result<usize> {
    let (mut line, mut count) = (Vec::new(), 0);
    while (&mut reader)
        .take(LINE_BYTES)
        .read_until(b'\n', &mut line)?
        > 0
    {
        if let Some((rows, columns)) = announced(&line) {
            count += rows as usize;
            reader.seek_relative(4 * i64::from(rows) * (1 + i64::from(columns)))?;
        }
        line.clear();
    }
    Ok(count)
}

/// The rows and columns of the arrays that follow this line, if any do.
fn announced(line: &[u8]) -> Option<(u32, u8)> {
    let mut words = words(str::from_utf8(line).ok()?);
    let first = words.next()?;
    Process::ALL.iter().find(|own| own.name() == first)?;
    words.find(|word| *word == BINARY)?;
    Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?))
}
