//! Refuses a text with too many values or rows by counting them, which is far quicker than reading them.

use std::path::Path;

use super::dialect::{Dialect, Separator, first_row_before_remarks, narrowed};
use super::titles::read_titles;
use super::{Layout, data_rows, header_of};
use crate::error::{FormatError, Result};
use crate::preview::Preview;
use crate::text::{decode, utf16_order};

/// The greatest number of values in a text file.
pub(crate) const MAX_VALUES: usize = 50_000_000;

/// The titles and the first rows are looked for in so much of a text.
const START_BYTES: usize = 1 << 20;
const PART_BYTES: usize = 256 * (1 + BLOCK_BYTES);
/// The numbers that end in a block can be counted in a byte.
const BLOCK_BYTES: usize = 256;

pub(super) fn too_many_values(file: &Path, most: usize) -> FormatError {
    FormatError::new(file, format!("more than the limit of {most} values"))
}

/// Refuses a text, in any encoding, that has more than `most` values.
pub(crate) fn check_values(
    preview: &mut Preview,
    file: &Path,
    layout: Layout,
    most: usize,
) -> Result<()> {
    let most = most.min(MAX_VALUES);
    if preview.size <= 2 * most as u64 {
        return Ok(());
    }
    count_values(preview, file, layout, most).map(drop)
}

/// How many values a text has at least, or a refusal if they are more than `most`.
pub(crate) fn count_values(
    preview: &mut Preview,
    file: &Path,
    layout: Layout,
    most: usize,
) -> Result<usize> {
    let start = preview.peek(START_BYTES);
    let is_big_endian = utf16_order(start).map(|unit| unit([0, 1]) == 1);
    let is_cut = start.len() == START_BYTES;
    let start = decode(start.to_vec(), file)?;
    // A number that is cut may look like a word.
    let whole =
        start.trim_end_matches(|c: char| is_cut && (c.is_alphanumeric() || "+-.".contains(c)));
    let (mut counter, titles) = counter_for(whole, file, layout)?;
    let in_titles = titles.numbers;
    let mut narrow = Vec::new();
    while counter.count <= most + in_titles {
        let part = preview.peek(PART_BYTES);
        let length = part.len();
        match is_big_endian {
            _ if length == 0 => break,
            Some(is_big_endian) => {
                let (low, high) = if is_big_endian { (8, 0) } else { (0, 8) };
                let units = part
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&pair| u16::from_le_bytes(pair));
                let byte =
                    |unit: u16| (unit >> low) as u8 | u8::from((unit >> high) as u8 != 0) << 7;
                narrow.clear();
                narrow.extend(units.map(byte));
                counter.add(&narrow);
            }
            None => counter.add(part),
        }
        preview.skip(length as u64);
    }
    counter.add(b"\n");
    if counter.count > most + in_titles {
        return Err(too_many_values(file, most));
    }
    // Row numbers are left out when it is read, and are at most half of all.
    let count = counter.count.saturating_sub(in_titles);
    Ok(if titles.may_number_rows {
        count / 2
    } else {
        count
    })
}

/// What the lines above the data mean for a count.
#[derive(Default)]
struct Titles {
    /// How many numbers a counter will find in them.
    numbers: usize,
    /// Whether the first column may have no heading.
    may_number_rows: bool,
}

/// A counter that suits the text with this `start`.
fn counter_for(start: &str, file: &Path, layout: Layout) -> Result<(Counter, Titles)> {
    // A number that is cut after its comma would look like two.
    let start = narrowed(start.trim_end_matches(','));
    let mut lines = (1..).zip(start.lines()).peekable();
    let titles = match read_titles(&mut lines, file) {
        Ok(titles) => titles,
        Err(error) if layout.is_sequence() => return Err(error),
        // These may be rows that end with remarks.
        Err(_) => return Ok((Counter::new(false), Titles::default())),
    };
    let above = lines.peek().map_or(0, |&(line, _)| line - 1);
    let dialect = Dialect::detect(data_rows(lines), header_of(&titles), layout);
    let commas_separate = dialect.is_ok_and(|dialect| dialect.separator == Separator::Mark(','));
    let mut in_titles = Counter::new(commas_separate);
    (start.split_inclusive('\n').take(above)).for_each(|line| in_titles.add(line.as_bytes()));
    let may_number_rows = titles.last().is_some_and(|title| {
        let line = start.lines().nth(title.line - 1).unwrap_or_default();
        [line, &title.text].iter().any(|text| {
            text.trim_start_matches([' ', '"', '\''])
                .starts_with([',', ';', '|', '\t'])
        })
    });
    let titles = Titles {
        numbers: in_titles.count,
        may_number_rows,
    };
    Ok((Counter::new(commas_separate), titles))
}

/// Counts the ends of numbers outside comments.
struct Counter {
    count: usize,
    /// A comma if commas separate, else a space.
    separator: u8,
    last: u8,
    is_in_comment: bool,
}

impl Counter {
    fn new(commas_separate: bool) -> Self {
        Self {
            count: 0,
            separator: if commas_separate { b',' } else { b' ' },
            last: b'\n',
            is_in_comment: false,
        }
    }

    fn add(&mut self, bytes: &[u8]) {
        let (blocks, rest) = bytes.as_chunks();
        for block in blocks {
            match self.ends_in(block) {
                Some(ends) => (self.count, self.last) = (self.count + ends, block[BLOCK_BYTES]),
                None => self.add_with_comments(block),
            }
        }
        self.add_with_comments(rest);
    }

    /// `None` if the block may have a comment. The loop has no branches, so it takes many bytes at once.
    fn ends_in(&self, block: &[u8; 1 + BLOCK_BYTES]) -> Option<usize> {
        let mut ends = u8::from(self.ends_number(self.last, block[0]));
        let mut signs = u8::from(self.is_in_comment | is_comment_sign(block[0]));
        for at in 0..BLOCK_BYTES {
            ends += u8::from(self.ends_number(block[at], block[at + 1]));
            signs |= u8::from(is_comment_sign(block[at + 1]));
        }
        (signs == 0).then_some(ends.into())
    }

    fn add_with_comments(&mut self, bytes: &[u8]) {
        let (mut count, mut last, mut rest) = (self.count, self.last, bytes.iter());
        while !self.is_in_comment || rest.any(|&byte| byte == b'\n' || byte == b'\r') {
            self.is_in_comment = rest.any(|&byte| {
                // Most bytes are within a number.
                let may_part = !(b'-'..=b'9').contains(&byte) || byte == b'/';
                let ends = may_part && self.ends_number(last, byte);
                (count, last) = (count + usize::from(ends), byte);
                may_part && is_comment_sign(byte) && !(ends && byte == b'%')
            });
            if !self.is_in_comment {
                break;
            }
        }
        (self.count, self.last) = (count, last);
    }

    fn ends_number(&self, last: u8, byte: u8) -> bool {
        // Blanks, quotes, `#`, `%` and all that is not ASCII.
        let is_mark = byte as i8 <= b'\'' as i8;
        (last.is_ascii_digit() | (last == b'.'))
            & (is_mark | (byte == b';') | (byte == b'|') | (byte == self.separator))
    }
}

fn is_comment_sign(byte: u8) -> bool {
    (byte == b'#') | (byte == b'%') | (byte == b'!') | (byte == b'/')
}

/// Refuses a text that has more than `most` rows.
pub(super) fn check_rows(text: &str, file: &Path, most: usize) -> Result<()> {
    if text.len() <= 2 * most {
        return Ok(());
    }
    let mut lines = (1..).zip(text.lines()).peekable();
    let first = match read_titles(&mut lines, file) {
        Ok(_) => lines.peek().map(|&(line, _)| line),
        Err(_) => first_row_before_remarks(text),
    };
    let Some(first) = first else { return Ok(()) };
    let is_row = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', ',', ';', '|', '"', '\'', '+', '-', '.']);
        line.starts_with(|c: char| c.is_ascii_digit())
    };
    let lines = (1..).zip(text.lines()).skip(first - 1);
    match lines.filter(|(_, line)| is_row(line)).nth(most) {
        Some((line, _)) => {
            Err(FormatError::new(file, format!("more than the limit of {most} rows")).on_line(line))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_is_exact_in_every_dialect_and_encoding() {
        const ROWS: usize = 9000;
        for (titles, row, width) in [
            ("", "1\n", 1),
            ("run 42 of 2024 in µm\r\n# 1 2 3\r\n", "-1.5e-03\r\n", 1),
            ("a,b\n", "1,2\n", 2),
            ("", "0,05\r", 1),
            ("", "1,5;2,5\n", 2),
            ("", "1., 2., .3\n", 3),
            ("", "\"1\",\"2\"\n", 2),
            ("", "12%|13%\n", 2),
            ("", "1 2 # 3 4\n% 5\n// 6\n", 2),
            ("", "1,", 1),
        ] {
            let text = format!("{titles}{}", row.repeat(ROWS));
            let utf16 = |bytes: fn(u16) -> [u8; 2]| {
                Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
            };
            for bytes in [
                utf16(u16::to_le_bytes),
                utf16(u16::to_be_bytes),
                text.clone().into(),
            ] {
                let passes = |most| {
                    check_values(&mut Preview::held(&bytes), "a".as_ref(), Layout::Any, most)
                        .is_ok()
                };
                assert!(passes(ROWS * width) && !passes(ROWS * width - 1), "{row:?}");
            }
        }
    }

    #[test]
    fn titles_do_not_count_as_rows() {
        for row in ["1 2\n", "1,2,a remark\n"] {
            let text = "1 2 a title\n".repeat(1000) + &row.repeat(10);
            assert_eq!(check_rows(&text, "a".as_ref(), 10), Ok(()));
            let error = check_rows(&text, "a".as_ref(), 9).unwrap_err();
            assert_eq!(
                error.to_string(),
                "a, line 1010: more than the limit of 9 rows"
            );
        }
    }
}
