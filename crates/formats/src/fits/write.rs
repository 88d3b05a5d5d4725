//! Headers and binary tables of a FITS file.

use std::io::{self, Write};

use super::{BLOCK_BYTES, CARD_BYTES};

/// A header, with its values in the standard's fixed format.
pub(super) struct Header(String);

impl Header {
    /// A primary header without data.
    pub fn primary() -> Self {
        Self(String::new())
            .flag("SIMPLE", true)
            .integer("BITPIX", 8)
            .integer("NAXIS", 0)
            .flag("EXTEND", true)
    }

    /// The header of a binary table.
    pub fn table(name: &str, fields: &[Field], rows: usize) -> Self {
        let mut header = Self(String::new())
            .text("XTENSION", "BINTABLE")
            .integer("BITPIX", 8)
            .integer("NAXIS", 2)
            .integer("NAXIS1", fields.iter().map(Field::bytes).sum())
            .integer("NAXIS2", rows)
            .integer("PCOUNT", 0)
            .integer("GCOUNT", 1)
            .integer("TFIELDS", fields.len());
        for (index, Field(name, repeat, letter, unit)) in (1..).zip(fields) {
            header = header
                .text(&format!("TTYPE{index}"), name)
                .text(&format!("TFORM{index}"), &format!("{repeat}{letter}"));
            if !unit.is_empty() {
                header = header.text(&format!("TUNIT{index}"), unit);
            }
        }
        header.text("EXTNAME", name)
    }

    fn card(mut self, card: &str) -> Self {
        self.0 += &format!("{card:CARD_BYTES$}");
        self
    }

    pub fn flag(self, keyword: &str, value: bool) -> Self {
        self.card(&format!(
            "{keyword:8}= {:>20}",
            if value { 'T' } else { 'F' }
        ))
    }

    pub fn integer(self, keyword: &str, value: usize) -> Self {
        self.card(&format!("{keyword:8}= {value:20}"))
    }

    /// `value` must be printable ASCII, and fit on a card.
    pub fn text(self, keyword: &str, value: &str) -> Self {
        self.card(&format!("{keyword:8}= '{:8}'", value.replace('\'', "''")))
    }

    /// Any text, on as many cards as it needs. What is not printable ASCII becomes `?`.
    pub fn comment(self, text: &str) -> Self {
        let letters: Vec<char> = (text.chars())
            .map(|c| {
                if c == ' ' || c.is_ascii_graphic() {
                    c
                } else {
                    '?'
                }
            })
            .collect();
        let (mut header, mut rest, room) = (self, &letters[..], CARD_BYTES - 8);
        while !rest.is_empty() {
            // A card ends after a whole word, unless one fills it.
            let length = match rest.get(..room).filter(|_| rest.len() > room) {
                Some(full) => (full.iter().rposition(|&c| c == ' ')).map_or(room, |gap| gap + 1),
                None => rest.len(),
            };
            header = header.card(&format!("COMMENT {}", String::from_iter(&rest[..length])));
            rest = &rest[length..];
        }
        header
    }

    /// Writes the header and its data, each padded to whole blocks.
    pub fn write(self, out: &mut dyn Write, data: &[u8]) -> io::Result<()> {
        for (bytes, padding) in [(self.card("END").0.as_bytes(), b' '), (data, 0)] {
            out.write_all(bytes)?;
            out.write_all(&vec![
                padding;
                bytes.len().next_multiple_of(BLOCK_BYTES) - bytes.len()
            ])?;
        }
        Ok(())
    }
}

/// A column's name, its values per row, their type (`A` letters, `J` 32-bit integers or `E` 32-bit floats) and unit.
pub(super) struct Field(pub &'static str, pub usize, pub char, pub &'static str);

impl Field {
    fn bytes(&self) -> usize {
        if self.2 == 'A' { self.1 } else { 4 * self.1 }
    }
}

/// Appends `values` as type `E`.
pub(super) fn push_floats(data: &mut Vec<u8>, values: &[f64]) {
    data.extend(
        values
            .iter()
            .flat_map(|&value| (value as f32).to_be_bytes()),
    );
}
