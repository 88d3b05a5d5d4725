//! Measured beam profiles: PNG, PGM, `.npy` or a matrix in text.

use std::path::Path;

use crate::Loaded;
use crate::array::{self, Array};
use crate::binary::{Kind, Scalar, whole};
use crate::curve::remove_noise;
use crate::error::{FormatError, Result};
use crate::mesh::scanner::Scanner;
use crate::preview::Preview;
use crate::table::Layout;
use crate::text::{MAX_FILE_BYTES, read_bytes};

/// The greatest number of pixels in an image.
const MAX_PIXELS: usize = 1 << 25;

/// Relative intensities, none negative and not all zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Row after row, the top row first, each from left to right.
    pub values: Vec<f64>,
}

/// Reads an image, whose kind is known by its content. Pixel values count as intensities, with no gamma curve.
pub fn read_image(file: &Path) -> Result<Loaded<Image>> {
    let bytes = read_bytes(file, MAX_FILE_BYTES, |preview| check_start(preview, file))?;
    let mut warnings = Vec::new();
    let mut array = match Format::of(&bytes, file)? {
        Format::Png => png(&bytes, file, &mut warnings)?,
        Format::Pgm => pgm(&bytes, file)?,
        Format::Array => array::parse(bytes, file, Layout::Columns, MAX_PIXELS)?,
    };
    let [height, width] = array.shape[..] else {
        return Err(FormatError::new(
            file,
            format!(
                "an image has rows and columns, but this array has the shape {:?}",
                array.shape
            ),
        ));
    };
    check_size(width, height, file)?;
    warnings.extend(
        remove_noise(&mut array.values, "intensity", file)
            .map_err(|(index, cause)| array.error_at(index, cause))?,
    );
    if array.values.iter().all(|&value| value == 0.0) {
        return Err(FormatError::new(file, "the image is black"));
    }
    Ok(Loaded {
        value: Image {
            width,
            height,
            values: array.values,
        },
        warnings,
    })
}

enum Format {
    Png,
    Pgm,
    Array,
}

impl Format {
    fn of(start: &[u8], file: &Path) -> Result<Self> {
        match start {
            [0x89, b'P', b'N', b'G', ..] => Ok(Self::Png),
            [b'P', b'2' | b'5', space, ..] if space.is_ascii_whitespace() => Ok(Self::Pgm),
            [0xff, 0xd8, ..]
            | [b'I', b'I', 42, 0, ..]
            | [b'M', b'M', 0, 42, ..]
            | [b'G', b'I', b'F', b'8', ..]
            | [b'B', b'M', _, _, _, _, 0, ..] => Err(FormatError::new(
                file,
                "JPEG, TIFF, GIF and BMP are not read; save the image as a grey PNG",
            )),
            _ => Ok(Self::Array),
        }
    }
}

/// Refuses too many pixels by the header, or by a count if there is none.
fn check_start(preview: &mut Preview, file: &Path) -> Result<()> {
    let start = preview.peek(1 << 16);
    let size = match Format::of(start, file)? {
        Format::Png => (png::Decoder::new(std::io::Cursor::new(start))
            .read_header_info()
            .ok())
        .map(|header| [header.width as usize, header.height as usize]),
        Format::Pgm => (pgm_header(&mut Scanner::new(start, file)).ok())
            .map(|[width, height, _]| [width, height]),
        Format::Array => return array::check_size(preview, file, Layout::Columns, MAX_PIXELS),
    };
    size.map_or(Ok(()), |[width, height]| check_size(width, height, file))
}

fn check_size(width: usize, height: usize, file: &Path) -> Result<()> {
    if (1..=MAX_PIXELS).contains(&width.saturating_mul(height)) {
        return Ok(());
    }
    Err(FormatError::new(
        file,
        format!("the image has {width} x {height} pixels; expected from 1 to {MAX_PIXELS}"),
    ))
}

fn png(bytes: &[u8], file: &Path, warnings: &mut Vec<String>) -> Result<Array> {
    let damaged =
        |error: png::DecodingError| FormatError::new(file, format!("damaged PNG: {error}"));
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    check_size(
        reader.info().width as usize,
        reader.info().height as usize,
        file,
    )?;
    let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut buffer).map_err(damaged)?;
    let sample = Scalar {
        kind: Kind::Unsigned,
        bytes: if frame.bit_depth == png::BitDepth::Sixteen {
            2
        } else {
            1
        },
        big_endian: true,
    };
    let (channels, opaque) = (
        frame.color_type.samples(),
        sample.value(&[255, 255][..sample.bytes]),
    );
    let mut coloured = false;
    let pixels = buffer[..frame.buffer_size()]
        .chunks_exact(channels * sample.bytes)
        .map(|pixel| {
            let channel =
                |index: usize| sample.value(&pixel[index * sample.bytes..][..sample.bytes]);
            let opacity = if channels % 2 == 0 {
                channel(channels - 1) / opaque
            } else {
                1.0
            };
            if channels < 3 {
                return channel(0) * opacity;
            }
            coloured |= channel(0) != channel(1) || channel(0) != channel(2);
            (channel(0) + channel(1) + channel(2)) / 3.0 * opacity
        });
    let array = Array::binary(
        file,
        vec![frame.height as usize, frame.width as usize],
        pixels.collect(),
    );
    if coloured {
        warnings.push(format!("{}: the image is in colour, and the mean of red, green and blue is used; that is wrong for false colours", file.display()));
    }
    Ok(array)
}

fn pgm_number(scanner: &mut Scanner, what: &str) -> Result<usize> {
    while scanner.peek().starts_with('#') {
        scanner.line();
    }
    let value = scanner.number()?;
    whole(value).ok_or_else(|| scanner.error(format!("{value} is not valid as {what}")))
}

/// The width, the height and the value of white.
fn pgm_header(scanner: &mut Scanner) -> Result<[usize; 3]> {
    scanner.word()?;
    let mut next = |what| pgm_number(scanner, what);
    Ok([
        next("a width")?,
        next("a height")?,
        next("the value of white")?,
    ])
}

fn pgm(bytes: &[u8], file: &Path) -> Result<Array> {
    let mut scanner = Scanner::new(bytes, file);
    let [width, height, white] = pgm_header(&mut scanner)?;
    check_size(width, height, file)?;
    let values = if bytes[1] == b'2' {
        (0..width * height)
            .map(|_| pgm_number(&mut scanner, "a pixel").map(|value| value as f64))
            .collect::<Result<_>>()?
    } else {
        // Exactly one byte of white space precedes the pixels.
        scanner.take(1)?;
        let sample = Scalar {
            kind: Kind::Unsigned,
            bytes: if white > 255 { 2 } else { 1 },
            big_endian: true,
        };
        sample.values(scanner.take(width * height * sample.bytes)?)
    };
    if !scanner.peek().is_empty() {
        return Err(scanner.error(format!(
            "more data than the {width} x {height} pixels of the header"
        )));
    }
    Ok(Array::binary(file, vec![height, width], values))
}
