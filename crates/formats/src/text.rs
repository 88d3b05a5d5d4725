//! From a path to bytes or text: size limits, encodings and line ends.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use crate::error::{FormatError, Result, TOO_LARGE};
use crate::gzip;
use crate::preview::Preview;

/// The greatest size of a mesh, array or image, after decompression.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The greatest size of a table or of a file of settings.
pub const MAX_TABLE_BYTES: u64 = 64 << 20;

/// Up to this size, content is checked in memory, which saves reading and unpacking it twice.
const CHECKED_IN_MEMORY_BYTES: u64 = 256 << 20;

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> FormatError {
    match error.kind() {
        ErrorKind::NotFound => FormatError::new(path, "the file is missing"),
        _ => FormatError::new(path, format!("cannot be read: {error}")),
    }
}

/// The last part of a path.
pub(crate) fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or(file.as_os_str());
    name.to_string_lossy().into_owned()
}

/// The files of a folder that are not hidden, by name. Of more than `most`, only one more is listed.
pub(crate) fn files_in(folder: &Path, most: usize) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(|error| unreadable(folder, &error))? {
        let path = entry.map_err(|error| unreadable(folder, &error))?.path();
        if files.len() > most {
            break;
        } else if path.is_file() && !name_of(&path).starts_with('.') {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// The content of `file`, as it is stored.
fn read_stored(file: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    let fail = |cause: String| FormatError::new(file, cause);
    let metadata = std::fs::metadata(file).map_err(|error| unreadable(file, &error))?;
    if metadata.is_dir() {
        return Err(fail("this is a folder; expected a file".into()));
    }
    if metadata.len() > limit_bytes {
        return Err(fail(too_large(limit_bytes)));
    }
    let bytes = File::open(file)
        .and_then(|opened| read_all(opened.take(limit_bytes + 1), metadata.len()))
        .map_err(|error| unreadable(file, &error))?;
    crate::watch::note_read(file, Some(&bytes));
    if bytes.len() as u64 > limit_bytes {
        return Err(fail(too_large(limit_bytes)));
    }
    Ok(bytes)
}

/// The content of `file`, decompressed if it is gzipped. `check` sees it first, and if it is large, before it is held.
pub(crate) fn read_bytes(
    file: &Path,
    limit_bytes: u64,
    check: impl Fn(&mut Preview) -> Result<()>,
) -> Result<Vec<u8>> {
    // To find that more than this is too much would take too long.
    let unpacked_limit_bytes = limit_bytes.min(MAX_FILE_BYTES);
    let check_if_large = |mut preview: Preview| match preview.size {
        size if size <= CHECKED_IN_MEMORY_BYTES || size > limit_bytes => Ok(()),
        _ => check(&mut preview),
    };
    let preview = Preview::open(file);
    let is_previewed = preview.is_some();
    if let Some(mut preview) = preview {
        if preview.is_packed() {
            gzip::check_stated_size(preview.size, file, unpacked_limit_bytes)?;
        } else if preview.size > CHECKED_IN_MEMORY_BYTES {
            refuse_other_packings(preview.peek(8), file)?;
        }
        check_if_large(preview)?;
    }
    let mut bytes = read_stored(file, limit_bytes)?;
    if bytes.starts_with(&gzip::MAGIC) {
        let check_again = |size| check_if_large(Preview::packed(&bytes[..], size));
        bytes = gzip::unpack(&bytes, file, unpacked_limit_bytes, check_again)?;
    } else {
        refuse_other_packings(&bytes, file)?;
    }
    if !is_previewed || bytes.len() as u64 <= CHECKED_IN_MEMORY_BYTES {
        check(&mut Preview::held(&bytes))?;
    }
    Ok(bytes)
}

pub(crate) fn refuse_other_packings(bytes: &[u8], file: &Path) -> Result<()> {
    let packer = match bytes {
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => "bzip2",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "xz",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd",
        _ => return Ok(()),
    };
    let cause = format!("this is packed with {packer}; unpack it, or use gzip");
    Err(FormatError::new(file, cause))
}

pub(crate) fn too_large(limit_bytes: u64) -> String {
    format!("{TOO_LARGE} {} MiB", limit_bytes >> 20)
}

pub(crate) fn read_all(mut source: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected_bytes as usize + 1)?;
    source.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of `file`, with `\n` as the only line end.
///
/// The file may be gzipped, and in UTF-8 or UTF-16, with or without a byte order mark; other bytes are Latin-1.
pub fn read_text(file: &Path, limit_bytes: u64) -> Result<String> {
    decode(read_bytes(file, limit_bytes, |_| Ok(()))?, file)
}

/// The text of a file in UTF-8 with nothing changed, so that it can be written back.
pub fn read_verbatim(file: &Path, limit_bytes: u64) -> Result<String> {
    String::from_utf8(read_stored(file, limit_bytes)?)
        .map_err(|_| FormatError::new(file, "this is not plain text in UTF-8; save it as such"))
}

pub(crate) fn decode(bytes: Vec<u8>, file: &Path) -> Result<String> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        return Err(FormatError::new(
            file,
            "this is a workbook or an archive; save the data as CSV or text",
        ));
    }
    if bytes.starts_with(crate::npy::MAGIC) {
        let cause = "this is a NumPy array, but text is expected; write it with numpy.savetxt";
        return Err(FormatError::new(file, cause));
    }
    let mut text = match utf16_order(&bytes) {
        Some(unit) => {
            let units = bytes.as_chunks().0.iter().map(|pair| unit(*pair));
            char::decode_utf16(units)
                .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
                .collect()
        }
        None => String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            bytes
                .strip_prefix(b"\xef\xbb\xbf")
                .unwrap_or(bytes)
                .iter()
                .map(|&byte| char::from(byte))
                .collect()
        }),
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    // DOS programs end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    if memchr::memchr2(b'\r', 0, text.as_bytes()).is_none() {
        return Ok(text);
    }
    let text = with_line_feeds(text);
    match memchr::memchr(0, text.as_bytes()) {
        Some(at) => Err(FormatError::new(file, "holds binary data; expected text")
            .on_line(line_at(text.as_bytes(), at))),
        None => Ok(text),
    }
}

/// Turns CR, CR LF and CR CR LF into LF, in place since the text may fill most of the memory.
fn with_line_feeds(text: String) -> String {
    let mut bytes = text.into_bytes();
    let mut length = 0;
    for at in 0..bytes.len() {
        let byte = bytes[at];
        if byte != b'\r' || !matches!(bytes[at + 1..], [b'\n', ..] | [b'\r', b'\n', ..]) {
            bytes[length] = if byte == b'\r' { b'\n' } else { byte };
            length += 1;
        }
    }
    bytes.truncate(length);
    String::from_utf8(bytes).expect("only ASCII has changed")
}

/// How to join two bytes, if the text is UTF-16: known by its mark, or by the zero bytes of its first letters.
pub(crate) fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] | [1..=255, 0] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] | [0, 1..=255] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + line_ends(&bytes[..offset.min(bytes.len())])
}

pub(crate) fn line_ends(bytes: &[u8]) -> usize {
    // Sums that fit a byte are taken many at once.
    let count = |block: &[u8]| {
        block
            .iter()
            .map(|&byte| u8::from(byte == b'\n'))
            .sum::<u8>()
    };
    bytes
        .chunks(224)
        .map(|block| usize::from(count(block)))
        .sum()
}

/// Creates `file` and lets `write` fill it. An error names the file.
pub(crate) fn write_file(
    file: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let written = File::create(file).and_then(|created| {
        let mut out = BufWriter::with_capacity(1 << 16, created);
        write(&mut out)?;
        out.flush()
    });
    written.map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("cannot write {}: {error}", file.display()),
        )
    })
}

/// The error of a writer whose caller passed data that do not fit together.
pub(crate) fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, cause.into())
}
