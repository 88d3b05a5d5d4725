//! NumPy's `.npy` files: a magic string, a Python dictionary that describes the array, and its bytes.

mod large;

use std::io::{self, Write};
use std::path::Path;

pub use large::{NpyFile, NpyStream};

use crate::array::Array;
use crate::binary::{Kind, Scalar};
use crate::error::{FormatError, Result, excerpt};
use crate::preview::Preview;
use crate::text::{MAX_FILE_BYTES, invalid, read_bytes, write_file};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// The greatest number of values, so that an array of bytes takes no more memory than one of doubles.
pub(crate) const MAX_VALUES: usize = (MAX_FILE_BYTES / 8) as usize;
/// NumPy itself refuses headers above 10,000 bytes.
const LONGEST_HEADER_BYTES: u64 = 1 << 14;

/// Reads a `.npy` file of any real type, order and endianness. Unlike [`crate::read_array`], it lets NaN through.
pub fn read_npy(file: &Path) -> Result<Array> {
    let check = |preview: &mut Preview| check_size(preview, file, MAX_VALUES);
    parse(&read_bytes(file, MAX_FILE_BYTES, check)?, file, MAX_VALUES)
}

/// Refuses an array by its header.
pub(crate) fn check_size(preview: &mut Preview, file: &Path, most_values: usize) -> Result<()> {
    let header = Header::parse(preview.peek(LONGEST_HEADER_BYTES as usize), file);
    header.map_or(Ok(()), |header| header.check_count(most_values, file))
}

pub(crate) fn parse(bytes: &[u8], file: &Path, most_values: usize) -> Result<Array> {
    let header = Header::parse(bytes, file)?;
    let shape = &header.shape;
    header.check_count(most_values, file)?;
    header.check_length(bytes.len() as u64, file)?;
    let mut values = header.scalar.values(&bytes[header.bytes..]);
    if header.is_column_major {
        values = to_row_major(&values, shape);
    }
    Ok(Array::binary(file, header.shape, values))
}

/// What stands before the data.
#[derive(Clone, Debug)]
struct Header {
    scalar: Scalar,
    shape: Vec<usize>,
    is_column_major: bool,
    /// Its own length.
    bytes: usize,
}

impl Header {
    /// `bytes` are the start of `file`.
    fn parse(bytes: &[u8], file: &Path) -> Result<Self> {
        let fail = |cause: String| FormatError::new(file, cause);
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(fail(
                "this is an archive, such as .npz; save the one array with numpy.save".into(),
            ));
        }
        let (header, data) = split(bytes)
            .ok_or_else(|| fail("not a NumPy .npy file, or cut off in its header".into()))?;
        let field = |key: &str| {
            let after = header
                .split_once(key)
                .and_then(|(_, rest)| rest.split_once(':'));
            after
                .map(|(_, value)| value.trim_start())
                .ok_or_else(|| fail(format!("the .npy header lacks `{key}`")))
        };
        let description = field("descr")?;
        let scalar = scalar(description).ok_or_else(|| {
            fail(format!(
                "the type {} is not a plain real number; save the array after astype(float)",
                excerpt(description.split(',').next().unwrap_or(""))
            ))
        })?;
        Ok(Self {
            scalar,
            shape: shape(field("shape")?)
                .ok_or_else(|| fail("the .npy header has no valid shape".into()))?,
            is_column_major: field("fortran_order")?.starts_with("True"),
            bytes: bytes.len() - data.len(),
        })
    }

    /// The number of values, unless it overflows.
    fn count(&self) -> Option<usize> {
        self.shape
            .iter()
            .try_fold(1usize, |count, &length| count.checked_mul(length))
    }

    fn check_count(&self, most: usize, file: &Path) -> Result<()> {
        if self.count().is_some_and(|count| count <= most) {
            return Ok(());
        }
        let cause = format!(
            "the shape {:?} is beyond the limit of {most} values",
            self.shape
        );
        Err(FormatError::new(file, cause))
    }

    fn check_length(&self, file_bytes: u64, file: &Path) -> Result<()> {
        let needed = self.count().unwrap_or(usize::MAX) as u128 * self.scalar.bytes as u128;
        let found = file_bytes.saturating_sub(self.bytes as u64);
        if needed == found.into() {
            return Ok(());
        }
        let shape = &self.shape;
        let cause =
            format!("the shape {shape:?} needs {needed} bytes of data, but the file has {found}");
        Err(FormatError::new(file, cause))
    }
}

fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let ([major, _], rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let length = Scalar {
        kind: Kind::Unsigned,
        bytes: if *major == 1 { 2 } else { 4 },
        big_endian: false,
    };
    let (length_bytes, rest) = rest.split_at_checked(length.bytes)?;
    let (header, data) = rest.split_at_checked(length.value(length_bytes) as usize)?;
    Some((std::str::from_utf8(header).ok()?, data))
}

fn scalar(description: &str) -> Option<Scalar> {
    let code = description
        .strip_prefix(['\'', '"'])?
        .split(['\'', '"'])
        .next()?;
    let (kind, bytes) = match code
        .trim_start_matches(['<', '>', '|', '='])
        .split_at_checked(1)?
    {
        ("f", size @ ("2" | "4" | "8")) => (Kind::Float, size),
        ("i", size @ ("1" | "2" | "4" | "8")) => (Kind::Signed, size),
        ("u" | "b", size @ ("1" | "2" | "4" | "8")) => (Kind::Unsigned, size),
        _ => return None,
    };
    Some(Scalar {
        kind,
        bytes: bytes.parse().ok()?,
        big_endian: code.starts_with('>'),
    })
}

fn shape(text: &str) -> Option<Vec<usize>> {
    const MAX_AXES: usize = 64;
    let lengths = text
        .strip_prefix('(')?
        .split_once(')')?
        .0
        .split(',')
        .map(str::trim)
        .filter(|length| !length.is_empty());
    let shape: Vec<usize> = lengths
        .map(|length| length.trim_end_matches('L').parse().ok())
        .collect::<Option<_>>()?;
    (shape.len() <= MAX_AXES).then_some(shape)
}

fn to_row_major<T: Copy>(values: &[T], shape: &[usize]) -> Vec<T> {
    let source = |mut index: usize| {
        shape.iter().rev().fold(0, |source, &length| {
            let position = index % length;
            index /= length;
            source * length + position
        })
    };
    (0..values.len())
        .map(|index| values[source(index)])
        .collect()
}

/// A type that [`write_npy`] can store.
pub trait NpyElement: Copy {
    /// NumPy's name for it.
    const DESCRIPTION: &'static str;
    /// Writes it, little end first.
    fn write(self, out: &mut impl Write) -> io::Result<()>;
}

macro_rules! elements {
    ($($type:ty => $description:literal),*) => {$(
        impl NpyElement for $type {
            const DESCRIPTION: &'static str = $description;
            fn write(self, out: &mut impl Write) -> io::Result<()> {
                out.write_all(&self.to_le_bytes())
            }
        }
    )*};
}
elements!(f64 => "<f8", f32 => "<f4", u64 => "<u8", i64 => "<i8", u32 => "<u4", i32 => "<i4", u16 => "<u2");

/// Writes `values`, whose last axis runs fastest, as a `.npy` file of this shape.
pub fn write_npy<T: NpyElement>(file: &Path, shape: &[usize], values: &[T]) -> io::Result<()> {
    if shape.iter().product::<usize>() != values.len() {
        return Err(invalid(format!(
            "{} values do not fill the shape {shape:?}",
            values.len()
        )));
    }
    write_file(file, |out| {
        out.write_all(&header(T::DESCRIPTION, shape, 0))?;
        values.iter().try_for_each(|value| value.write(out))
    })
}

/// A header of at least `least_bytes`, after which the data start at a multiple of 64 bytes.
fn header(description: &str, shape: &[usize], least_bytes: usize) -> Vec<u8> {
    let lengths: String = shape.iter().map(|length| format!("{length},")).collect();
    let text =
        format!("{{'descr': '{description}', 'fortran_order': False, 'shape': ({lengths}), }}");
    let before_text = MAGIC.len() + 4;
    let whole = (before_text + text.len() + 1).max(least_bytes);
    let length = whole.next_multiple_of(64) - before_text;
    let text = format!("{text:0$}\n", length - 1);
    let length = (length as u16).to_le_bytes();
    [MAGIC, &[1, 0], &length, text.as_bytes()].concat()
}
