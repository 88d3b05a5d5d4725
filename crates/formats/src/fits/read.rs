//! The binary tables of a FITS file.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::{BLOCK_BYTES, CARD_BYTES};
use crate::binary::{Kind, Scalar, whole};
use crate::error::{FormatError, Result, excerpt};
use crate::table::number;

pub(super) const MAX_EXTENSIONS: usize = 1000;
/// The standard's own limit on axes and on columns.
const MAX_INDEX: usize = 999;

/// Keywords and their values, without quotes and comments.
pub(super) struct Header(HashMap<String, String>);

impl Header {
    /// The header at the start of `bytes`, and its length up to the end of `END`.
    pub fn parse(bytes: &[u8]) -> Option<(Self, usize)> {
        let cards = bytes.as_chunks::<CARD_BYTES>().0;
        let end = cards
            .iter()
            .position(|card| card.starts_with(b"END     "))?;
        let mut values = HashMap::new();
        for card in cards[..end].iter().filter(|card| card[8] == b'=') {
            let rest = String::from_utf8_lossy(&card[9..]);
            let value = match rest.trim_start().strip_prefix('\'') {
                Some(quoted) => quoted.split('\'').next(),
                None => rest.split('/').next(),
            };
            let keyword = String::from_utf8_lossy(&card[..8]).trim().to_uppercase();
            values
                .entry(keyword)
                .or_insert_with(|| value.unwrap_or_default().trim().to_owned());
        }
        Some((Self(values), (end + 1) * CARD_BYTES))
    }

    fn text(&self, keyword: &str) -> &str {
        self.0.get(keyword).map_or("", String::as_str)
    }

    /// `None` if the keyword is absent and has no `default`, or is not a count.
    fn count(&self, keyword: &str, default: Option<usize>) -> Option<usize> {
        match self.text(keyword) {
            "" => default,
            text => whole(number(text)?),
        }
    }

    fn is_table(&self) -> bool {
        ["BINTABLE", "A3DTABLE"].contains(&self.text("XTENSION"))
    }

    pub fn data_bytes(&self) -> Option<usize> {
        let axes = self
            .count("NAXIS", None)
            .filter(|&axes| axes <= MAX_INDEX)?;
        let values = (1..=axes).try_fold(usize::from(axes > 0), |product, axis| {
            product.checked_mul(self.count(&format!("NAXIS{axis}"), None)?)
        })?;
        values
            .checked_add(self.count("PCOUNT", Some(0))?)?
            .checked_mul(self.count("GCOUNT", Some(1))?)?
            .checked_mul(whole(number(self.text("BITPIX"))?.abs() / 8.0)?)
    }
}

/// A `BINTABLE` extension, whose rows lie within its data.
pub(super) struct BinaryTable<'a> {
    file: &'a Path,
    header: Header,
    data: &'a [u8],
    pub row_bytes: usize,
    pub rows: usize,
}

/// The binary tables in `bytes`, the content of `file`.
pub(super) fn binary_tables<'a>(bytes: &'a [u8], file: &'a Path) -> Result<Vec<BinaryTable<'a>>> {
    if !bytes.starts_with(b"SIMPLE  =") {
        return Err(FormatError::new(
            file,
            "this is not a FITS file: it does not start with SIMPLE",
        ));
    }
    let (mut tables, mut rest) = (Vec::new(), bytes);
    for extension in 0..=MAX_EXTENSIONS {
        let fail = |cause: &str| FormatError::new(file, format!("extension {extension}: {cause}"));
        let cut_short = || fail("the file ends too early; it may be an incomplete download");
        let damaged = || fail("BITPIX, NAXIS, NAXISn, PCOUNT or GCOUNT is missing or damaged");
        let (header, header_bytes) = Header::parse(rest).ok_or_else(cut_short)?;
        let start = header_bytes.next_multiple_of(BLOCK_BYTES).min(rest.len());
        let data = rest[start..]
            .get(..header.data_bytes().ok_or_else(damaged)?)
            .ok_or_else(cut_short)?;
        // Some writers leave out the padding of the last block.
        rest = rest
            .get(start + data.len().next_multiple_of(BLOCK_BYTES)..)
            .unwrap_or_default();
        if header.is_table() {
            let table = BinaryTable::without_data(header, file)
                .filter(|table| table.row_bytes * table.rows <= data.len())
                .ok_or_else(damaged)?;
            tables.push(BinaryTable { data, ..table });
        }
        // Other records may follow the last extension.
        if !rest.starts_with(b"XTENSION") {
            return Ok(tables);
        }
    }
    Err(too_many_extensions(file))
}

pub(super) fn too_many_extensions(file: &Path) -> FormatError {
    FormatError::new(
        file,
        format!("more than the limit of {MAX_EXTENSIONS} extensions"),
    )
}

/// A column's `TFORM`: `rT` for r values of type T, or `PT(max)` and `QT(max)` for a list in the heap.
struct Form {
    repeat: usize,
    /// The type of a list's length and offset.
    descriptor: Option<Scalar>,
    /// `None` for text, bits, truth values and complex numbers.
    scalar: Option<Scalar>,
    bytes: usize,
}

impl Form {
    fn parse(text: &str) -> Option<Self> {
        let of = |kind, bytes| Scalar {
            kind,
            bytes,
            big_endian: true,
        };
        let scalar = |letter| match letter {
            b'B' => Some(of(Kind::Unsigned, 1)),
            b'I' => Some(of(Kind::Signed, 2)),
            b'J' => Some(of(Kind::Signed, 4)),
            b'K' => Some(of(Kind::Signed, 8)),
            b'E' => Some(of(Kind::Float, 4)),
            b'D' => Some(of(Kind::Float, 8)),
            _ => None,
        };
        let (digits, letters) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let repeat: usize = match digits {
            "" => 1,
            _ => digits.parse().ok()?,
        };
        let (descriptor, scalar, bits) = match letters.to_uppercase().as_bytes() {
            [b'P', letter, ..] => (Some(of(Kind::Unsigned, 4)), scalar(*letter), 64),
            [b'Q', letter, ..] => (Some(of(Kind::Unsigned, 8)), scalar(*letter), 128),
            [b'X', ..] => (None, None, 1),
            [b'A' | b'L', ..] => (None, None, 8),
            [b'C', ..] => (None, None, 64),
            [b'M', ..] => (None, None, 128),
            [letter, ..] => (None, scalar(*letter), 8 * scalar(*letter)?.bytes),
            [] => return None,
        };
        Some(Self {
            repeat,
            descriptor,
            scalar,
            bytes: repeat.checked_mul(bits)?.div_ceil(8),
        })
    }
}

impl<'a> BinaryTable<'a> {
    /// The table that `header` describes, if it does. Its cells cannot be read.
    pub fn without_data(header: Header, file: &'a Path) -> Option<Self> {
        let (row_bytes, rows) = (header.count("NAXIS1", None)?, header.count("NAXIS2", None)?);
        (header.is_table() && row_bytes.checked_mul(rows).is_some()).then_some(Self {
            file,
            header,
            data: &[],
            row_bytes,
            rows,
        })
    }

    /// The offset of the heap in the data.
    pub fn heap_start(&self) -> Option<usize> {
        self.header.count("THEAP", Some(self.row_bytes * self.rows))
    }

    /// The value of a keyword; empty without it.
    pub fn text(&self, keyword: &str) -> &str {
        self.header.text(keyword)
    }

    /// The value of a keyword, if it is there.
    pub fn number(&self, keyword: &str) -> Result<Option<f64>> {
        match self.text(keyword) {
            "" => Ok(None),
            text => number(text).map(Some).ok_or_else(|| {
                self.error(&format!("{keyword} is {}, not a number", excerpt(text)))
            }),
        }
    }

    pub fn error(&self, cause: &str) -> FormatError {
        match self.text("EXTNAME") {
            "" => FormatError::new(self.file, cause),
            name => FormatError::new(self.file, format!("extension {}: {cause}", excerpt(name))),
        }
    }

    /// An error in the row with this index (counted from 0).
    pub fn row_error(&self, row: usize, cause: &str) -> FormatError {
        self.error(&format!("row {}: {cause}", row + 1))
    }

    /// The number of a column, counted from 1.
    fn find(&self, name: &str) -> Option<usize> {
        (1..=self.header.count("TFIELDS", None)?.min(MAX_INDEX)).find(|index| {
            self.text(&format!("TTYPE{index}"))
                .eq_ignore_ascii_case(name)
        })
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The column of numbers with this name.
    pub fn column(&self, name: &'static str) -> Result<Column<'_>> {
        let fail = |cause: &str| self.error(&format!("the column {name} {cause}"));
        let index = self.find(name).ok_or_else(|| fail("is missing"))?;
        let form_of = |index: usize| {
            let text = self.text(&format!("TFORM{index}"));
            Form::parse(text)
                .filter(|form| form.bytes <= self.row_bytes)
                .ok_or_else(|| self.error(&format!("TFORM{index} = {} is damaged", excerpt(text))))
        };
        let (mut offset, mut total) = (0, 0);
        for other in 1..=self.header.count("TFIELDS", None).unwrap_or(0) {
            if other == index {
                offset = total;
            }
            total = form_of(other)?.bytes.saturating_add(total);
        }
        if total != self.row_bytes {
            return Err(self.error("the widths of the columns do not add up to NAXIS1"));
        }
        let form = form_of(index)?;
        let heap = self.heap_start().and_then(|start| self.data.get(start..));
        Ok(Column {
            table: self,
            name,
            index,
            offset,
            heap: heap.unwrap_or_default(),
            scalar: (form.scalar.filter(|_| form.repeat > 0))
                .ok_or_else(|| fail("holds no numbers"))?,
            scale: self.number(&format!("TSCAL{index}"))?.unwrap_or(1.0),
            zero: self.number(&format!("TZERO{index}"))?.unwrap_or(0.0),
            form,
        })
    }
}

/// A column whose cells hold one number or a list of them.
pub(super) struct Column<'a> {
    table: &'a BinaryTable<'a>,
    name: &'static str,
    /// The number in its keywords.
    pub index: usize,
    offset: usize,
    heap: &'a [u8],
    form: Form,
    scalar: Scalar,
    scale: f64,
    zero: f64,
}

impl Column<'_> {
    /// The numbers in a cell.
    pub fn cell(&self, row: usize) -> Result<impl ExactSizeIterator<Item = f64>> {
        let mut bytes = self.field(&self.table.data[row * self.table.row_bytes..]);
        if self.is_in_heap() {
            bytes = self
                .list(bytes)
                .and_then(|list| self.heap.get(list))
                .ok_or_else(|| {
                    (self.table).row_error(row, &format!("{} points outside the file", self.name))
                })?;
        }
        Ok(self.numbers(bytes))
    }

    /// The column's part of a row.
    pub fn field<'row>(&self, row: &'row [u8]) -> &'row [u8] {
        &row[self.offset..self.offset + self.form.bytes]
    }

    pub fn is_in_heap(&self) -> bool {
        self.form.descriptor.is_some()
    }

    /// The bytes of the heap that a field points to.
    pub fn list(&self, field: &[u8]) -> Option<Range<usize>> {
        let descriptor = self.form.descriptor?;
        let word = |at: usize| whole(descriptor.value(&field[at..at + descriptor.bytes]));
        let length = word(0)?.checked_mul(self.scalar.bytes)?;
        let start = if length == 0 {
            0
        } else {
            word(descriptor.bytes)?
        };
        Some(start..start.checked_add(length)?)
    }

    pub fn value_bytes(&self) -> usize {
        self.scalar.bytes
    }

    pub fn numbers(&self, bytes: &[u8]) -> impl ExactSizeIterator<Item = f64> {
        bytes
            .chunks_exact(self.scalar.bytes)
            .map(|chunk| self.zero + self.scale * self.scalar.value(chunk))
    }

    /// The column's unit, as the file spells it.
    fn unit(&self) -> &str {
        self.table.text(&format!("TUNIT{}", self.index))
    }

    /// The factor that `units` give for the column's unit, if they list it. Case matters only between `meV` and `MeV`.
    pub fn factor(&self, units: &[(&str, f64)]) -> Option<f64> {
        let plain = self.unit().replace(['*', '^', '+', ' ', '(', ')'], "");
        let exact = units.iter().find(|known| known.0 == plain);
        let alike = || (units.iter()).find(|known| known.0.eq_ignore_ascii_case(&plain));
        exact.or_else(alike).map(|known| known.1)
    }

    /// The one number of each row, times the factor that `units` give for the column's unit. The first is the default.
    pub fn values(&self, units: &[(&str, f64)]) -> Result<Vec<f64>> {
        let factor = match (self.factor(units), units.first()) {
            (Some(factor), _) => factor,
            (None, Some(default)) if !self.unit().is_empty() => {
                let (name, unit, default) = (self.name, excerpt(self.unit()), default.0);
                let cause = format!("the unit of {name} is {unit}; expected {default}");
                return Err(self.table.error(&cause));
            }
            _ => 1.0,
        };
        (0..self.table.rows)
            .map(|row| {
                let mut cell = self.cell(row)?;
                match (cell.next().map(|value| value * factor), cell.len()) {
                    (Some(value), 0) if value.is_finite() => Ok(value),
                    _ => Err(self
                        .table
                        .row_error(row, &format!("{} is not one finite number", self.name))),
                }
            })
            .collect()
    }
}
