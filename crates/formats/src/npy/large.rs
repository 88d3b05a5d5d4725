//! `.npy` files that are too large to convert or to hold: read by parts, and written as they grow.
//! Their bytes are copied as they are, so integers that are stored in floats keep their bits.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::{Header, LONGEST_HEADER_BYTES, header, to_row_major};
use crate::error::{FormatError, Result};
use crate::text::unreadable;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "records are copied between memory and little-endian files"
);

/// An open `.npy` file whose header has been read and whose length fits it.
#[derive(Debug)]
pub struct NpyFile {
    path: PathBuf,
    file: File,
    header: Header,
}

impl NpyFile {
    /// Opens `path`.
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = path.metadata().map_err(|error| unreadable(path, &error))?;
        if !metadata.is_file() {
            return Err(FormatError::new(path, "this is not a plain file"));
        }
        let mut start = Vec::new();
        let file = File::open(path)
            .and_then(|file| {
                (&file).take(LONGEST_HEADER_BYTES).read_to_end(&mut start)?;
                Ok(file)
            })
            .map_err(|error| unreadable(path, &error))?;
        let header = Header::parse(&start, path)?;
        header.check_length(metadata.len(), path)?;
        crate::watch::note_read(path, None);
        Ok(Self {
            path: path.into(),
            file,
            header,
        })
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.header.shape
    }

    /// Whether the values have NumPy's type `description`, such as `<f4`, with the last axis fastest.
    pub fn holds(&self, description: &str) -> bool {
        !self.header.is_column_major
            && super::scalar(&format!("'{description}'")) == Some(self.header.scalar)
    }

    /// Fills `bytes` with the data from `offset` bytes on.
    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.header.bytes as u64 + offset))
            .and_then(|_| file.read_exact(bytes))
            .map_err(|error| unreadable(&self.path, &error))
    }

    /// Whether [`Self::read_values`] gives the values with the last axis fastest.
    pub fn is_row_major(&self) -> bool {
        let long_axes = self.shape().iter().filter(|&&length| length > 1);
        !self.header.is_column_major || long_axes.count() < 2
    }

    /// The values at these positions in the file, whatever their type.
    pub fn read_values(&self, part: std::ops::Range<usize>) -> Result<Vec<f64>> {
        let scalar = self.header.scalar;
        let mut bytes = vec![0; part.len() * scalar.bytes];
        self.read_at((part.start * scalar.bytes) as u64, &mut bytes)?;
        Ok(scalar.values(&bytes))
    }

    /// The number of `what`, such as gensteps, in an array of shape (N, `ROWS`, 4), (N, 4 `ROWS`) or
    /// (`ROWS`, 4).
    pub fn quad_count<const ROWS: usize>(&self, what: &str) -> Result<usize> {
        match *self.shape() {
            [count, rows, 4] if rows == ROWS => Ok(count),
            [count, width] if width == 4 * ROWS => Ok(count),
            [rows, 4] if rows == ROWS => Ok(1),
            [0] => Ok(0),
            ref shape => Err(self.error(format!(
                "{what} have the shape (N, {ROWS}, 4), but this array has {shape:?}"
            ))),
        }
    }

    /// Opticks' records of `ROWS` rows of four 32-bit words, with every bit kept.
    ///
    /// An array of 64-bit numbers has lost the bits of integer fields, so it is taken only if the
    /// caller needs none: `may_round`.
    pub fn read_quads<const ROWS: usize>(
        &self,
        what: &str,
        may_round: bool,
    ) -> Result<Vec<[[f32; 4]; ROWS]>> {
        let (count, scalar) = (self.quad_count::<ROWS>(what)?, self.header.scalar);
        let is_wide = scalar.bytes == 8;
        if !(scalar.bytes == 4 || is_wide && may_round || count == 0) {
            return Err(self.error(format!(
                "{what} are float32, with integers as the bits of some fields, but these values \
                 have {} bits; make the array with dtype=np.float32, and set those fields through .view(np.uint32)",
                8 * scalar.bytes
            )));
        }
        let mut records = Vec::new();
        records
            .try_reserve_exact(count)
            .map_err(|_| self.error(format!("there is no memory for {count} {what}")))?;
        records.resize(count, [[0.0; 4]; ROWS]);
        let values = records.as_flattened_mut().as_flattened_mut();
        if is_wide {
            self.read_rounded(values)
                .map_err(|error| unreadable(&self.path, &error))?;
        } else {
            self.read_at(0, bytemuck::cast_slice_mut(values))?;
        }
        let words: &mut [u32] = bytemuck::cast_slice_mut(values);
        if scalar.big_endian && !is_wide {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        if self.header.is_column_major {
            let ordered = to_row_major(words, self.shape());
            words.copy_from_slice(&ordered);
        }
        Ok(records)
    }

    fn read_rounded(&self, values: &mut [f32]) -> io::Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, &self.file);
        reader.seek(SeekFrom::Start(self.header.bytes as u64))?;
        let mut bytes = [0; 8];
        for value in values {
            reader.read_exact(&mut bytes)?;
            *value = self.header.scalar.value(&bytes) as f32;
        }
        Ok(())
    }

    fn error(&self, cause: String) -> FormatError {
        FormatError::new(&self.path, cause)
    }
}

/// A `.npy` file whose first axis grows. It gets its header last, so an unfinished one is no array.
#[derive(Debug)]
pub struct NpyStream {
    file: File,
    description: &'static str,
}

impl NpyStream {
    /// As NumPy pads it. It holds four axes, with a first one of any length.
    pub const HEADER_BYTES: usize = 128;

    /// Starts a file of NumPy's type `description`, such as `<f4`.
    pub fn create(path: &Path, description: &'static str) -> io::Result<Self> {
        let mut file = File::create(path)?;
        file.write_all(&[0; Self::HEADER_BYTES])?;
        Ok(Self { file, description })
    }

    /// Goes on after the first `value_bytes` of values that such a file holds, and drops the rest.
    pub fn reopen(path: &Path, description: &'static str, value_bytes: u64) -> io::Result<Self> {
        let mut file = File::options().write(true).open(path)?;
        file.write_all(&[0; Self::HEADER_BYTES])?;
        file.set_len(Self::HEADER_BYTES as u64 + value_bytes)?;
        file.seek(SeekFrom::End(0))?;
        Ok(Self { file, description })
    }

    /// Appends values, as they lie in memory.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    /// Writes the header, and waits for the disk: a network file system reports a lack of room only then.
    pub fn finish(mut self, shape: &[usize]) -> io::Result<()> {
        self.file.rewind()?;
        self.file
            .write_all(&header(self.description, shape, Self::HEADER_BYTES))?;
        self.file.sync_data()
    }
}
