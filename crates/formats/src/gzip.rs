//! Unpacks gzip without holding more than a limit.

use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;

use crate::error::{FormatError, Result};
use crate::text::{read_all, too_large, unreadable};

pub(crate) const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Deflate packs at most this many bytes into one.
const GREATEST_RATIO: u64 = 1032;

/// The unpacked size that the `end` of a file states, or 0. One that is cut short ends with any number.
pub(crate) fn stated_size(end: [u8; 4], packed_bytes: u64) -> u64 {
    let size = u32::from_le_bytes(end).into();
    if size <= GREATEST_RATIO.saturating_mul(packed_bytes) {
        size
    } else {
        0
    }
}

pub(crate) fn check_stated_size(size: u64, file: &Path, limit_bytes: u64) -> Result<()> {
    if size <= limit_bytes {
        return Ok(());
    }
    let cause = format!("{} when unpacked, or incomplete", too_large(limit_bytes));
    Err(FormatError::new(file, cause))
}

/// `if_larger` gets the true size before that much is held, unless the file states it.
pub(crate) fn unpack(
    packed: &[u8],
    file: &Path,
    limit_bytes: u64,
    if_larger: impl FnOnce(u64) -> Result<()>,
) -> Result<Vec<u8>> {
    let fail = |error: io::Error| match error.kind() {
        ErrorKind::OutOfMemory => unreadable(file, &error),
        _ => FormatError::new(file, format!("damaged or incomplete gzip data: {error}")),
    };
    let beyond = |size: u64| flate2::bufread::MultiGzDecoder::new(packed).take(size + 1);
    let stated = (packed.last_chunk()).map_or(0, |&end| stated_size(end, packed.len() as u64));
    check_stated_size(stated, file, limit_bytes)?;
    let mut all = beyond(limit_bytes);
    match read_all((&mut all).take(stated + 1), stated) {
        Ok(bytes) if bytes.len() as u64 <= stated => return Ok(bytes),
        Err(error) if error.kind() != ErrorKind::OutOfMemory => return Err(fail(error)),
        _ => {}
    }
    // That size is modulo 4 GiB, and of joined files only the last one's. Measure before holding more,
    // and before blaming the memory.
    io::copy(
        &mut BufReader::with_capacity(1 << 18, &mut all),
        &mut io::sink(),
    )
    .map_err(fail)?;
    let size = limit_bytes + 1 - all.limit();
    if size > limit_bytes {
        let cause = format!("{} when unpacked", too_large(limit_bytes));
        return Err(FormatError::new(file, cause));
    }
    if_larger(size)?;
    read_all(beyond(size), size).map_err(fail)
}
