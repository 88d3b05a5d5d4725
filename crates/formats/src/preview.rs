//! One pass over a file's content in little memory, to refuse what is past a limit before it is held.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::Result;
use crate::gzip;
use crate::text::line_ends;

/// Small enough to stay in the processor's cache.
const STEP_BYTES: usize = 1 << 18;

/// A cursor that only moves forward. A fault in reading looks like the end, and is left to the reader proper.
pub(crate) struct Preview<'a> {
    /// Of the whole content. For gzip, as far as the file states it.
    pub size: u64,
    buffer: Cow<'a, [u8]>,
    at: usize,
    bytes_before: u64,
    lines_before: usize,
    rest: Rest<'a>,
}

/// Where the bytes after the buffer come from.
enum Rest<'a> {
    Nowhere,
    Plain(File),
    Packed(Box<dyn Read + 'a>),
}

impl<'a> Preview<'a> {
    /// `None` for what cannot be read twice, such as a pipe.
    pub fn open(file: &Path) -> Option<Self> {
        let stored = file.metadata().ok().filter(|own| own.is_file())?.len();
        let mut opened = File::open(file).ok()?;
        let (mut start, mut end) = ([0; 2], [0; 4]);
        opened.read_exact(&mut start).ok()?;
        opened.seek(SeekFrom::End(-4)).ok()?;
        opened.read_exact(&mut end).ok()?;
        opened.rewind().ok()?;
        Some(match start {
            gzip::MAGIC => Self::packed(BufReader::new(opened), gzip::stated_size(end, stored)),
            _ => Self::new(&[], Rest::Plain(opened), stored),
        })
    }

    /// Ends after `size` bytes, since joined files may unpack to any size.
    pub fn packed(source: impl BufRead + 'a, size: u64) -> Self {
        let rest = Rest::Packed(Box::new(MultiGzDecoder::new(source).take(size)));
        Self::new(&[], rest, size)
    }

    pub fn held(bytes: &'a [u8]) -> Self {
        Self::new(bytes, Rest::Nowhere, bytes.len() as u64)
    }

    fn new(bytes: &'a [u8], rest: Rest<'a>, size: u64) -> Self {
        Self {
            size,
            buffer: bytes.into(),
            at: 0,
            bytes_before: 0,
            lines_before: 0,
            rest,
        }
    }

    /// Whether the content is in memory already, so that its reader's own checks come soon enough.
    pub fn is_held(&self) -> bool {
        matches!(self.rest, Rest::Nowhere)
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.rest, Rest::Packed(_))
    }

    pub fn offset(&self) -> u64 {
        self.bytes_before + self.at as u64
    }

    /// The cursor's line, if a line has ended before it. What `skip` has leapt over is not counted.
    pub fn line(&self) -> Option<usize> {
        Some(1 + self.lines_before + line_ends(&self.buffer[..self.at])).filter(|&line| line > 1)
    }

    /// The next `count` bytes, or as many as are left. They stay unread.
    pub fn peek(&mut self, count: usize) -> &[u8] {
        if self.buffer.len() - self.at < count {
            self.refill(count.max(STEP_BYTES));
        }
        let left = &self.buffer[self.at..];
        &left[..count.min(left.len())]
    }

    fn refill(&mut self, count: usize) {
        let source: &mut dyn Read = match &mut self.rest {
            Rest::Nowhere => return,
            Rest::Plain(file) => file,
            Rest::Packed(decoder) => decoder,
        };
        let buffer = self.buffer.to_mut();
        self.lines_before += line_ends(&buffer[..self.at]);
        self.bytes_before += self.at as u64;
        buffer.drain(..std::mem::take(&mut self.at));
        let missing = count - buffer.len();
        let _ = source.take(missing as u64).read_to_end(buffer);
    }

    pub fn skip(&mut self, mut count: u64) {
        loop {
            let step = count.min((self.buffer.len() - self.at) as u64);
            self.at += step as usize;
            count -= step;
            if count == 0 {
                return;
            }
            if let (Rest::Plain(file), true) = (&mut self.rest, count > STEP_BYTES as u64) {
                let leap = count.min(self.size);
                let _ = file.seek_relative(leap as i64);
                self.bytes_before += leap;
                return;
            }
            if self.peek(1).is_empty() {
                return;
            }
        }
    }

    /// Moves past the next `mark`, and says whether there is one.
    pub fn skip_past(&mut self, mark: u8) -> bool {
        while !self.peek(1).is_empty() {
            // This search is several times as fast as `position`.
            self.at += (&self.buffer[self.at..]).skip_until(mark).unwrap_or(1);
            if self.buffer[self.at - 1] == mark {
                return true;
            }
        }
        false
    }
}

/// Of what a reader makes of the start of a file, only a limit holds for the whole: any other fault may be the cut.
pub(crate) fn only_limits<T>(result: Result<T>) -> Result<()> {
    match result {
        Err(error) if error.is_about_limit() => Err(error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn all_sources_give_the_same_bytes() {
        let mut bytes = b"a line\n".repeat(STEP_BYTES / 7 + 9);
        let (lines, mark) = (line_ends(&bytes), bytes.len());
        bytes.push(b'$');
        bytes.extend((0..4 * STEP_BYTES).map(|index| (index % 31) as u8));
        let [plain, packed] = [(); 2].map(|_| tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&plain, &bytes).unwrap();
        let mut encoder = flate2::write::GzEncoder::new(&packed, flate2::Compression::fast());
        encoder.write_all(&bytes).unwrap();
        encoder.finish().unwrap();
        let joined = std::fs::read(&packed).unwrap().repeat(2);
        assert_eq!(Preview::packed(&joined[..], 5).peek(9), b"a lin");
        let opened = [&plain, &packed].map(|file| Preview::open(file.path()).unwrap());
        for mut preview in opened.into_iter().chain([Preview::held(&bytes)]) {
            assert_eq!(preview.size, bytes.len() as u64);
            assert!(preview.skip_past(b'$'));
            assert_eq!(preview.line(), Some(lines + 1));
            let mut at = mark + 1;
            for leap in [5, 3 * STEP_BYTES, 70] {
                preview.skip(leap as u64);
                at += leap;
                assert_eq!(preview.offset(), at as u64);
                assert_eq!(preview.peek(40), &bytes[at..at + 40]);
            }
            assert!(!preview.skip_past(b'$'));
            preview.skip(u64::MAX);
            assert!(preview.peek(1).is_empty());
        }
    }
}
