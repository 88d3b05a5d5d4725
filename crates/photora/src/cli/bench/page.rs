//! A Markdown page with places for tables, which `--update` fills:
//!
//! ```text
//! <!-- bench: NAME -->
//! the table
//! <!-- end -->
//! ```

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use photora_formats::{FormatError, read_verbatim};

use super::table::Table;

const START: &str = "<!-- bench:";
const END: &str = "<!-- end -->";
const LIMIT_BYTES: u64 = 16 << 20;

pub struct Page {
    file: PathBuf,
    text: String,
    /// Each table's name, and the bytes between its two marks.
    places: Vec<(String, Range<usize>)>,
}

impl Page {
    pub fn read(file: &Path) -> Result<Self, FormatError> {
        Self::parse(file, read_verbatim(file, LIMIT_BYTES)?)
    }

    fn parse(file: &Path, text: String) -> Result<Self, FormatError> {
        let (mut places, mut offset) = (Vec::new(), 0);
        let mut open: Option<(&str, usize, usize)> = None;
        for (number, whole) in (1..).zip(text.split_inclusive('\n')) {
            let line = whole.trim_start_matches('\u{feff}').trim();
            if let Some(name) = line.strip_prefix(START) {
                if open.is_some() {
                    break;
                }
                let name = name.trim_end_matches("-->").trim();
                open = Some((name, number, offset + whole.len()));
            } else if let Some((name, _, start)) = open.take_if(|_| line == END) {
                places.push((name.to_owned(), start..offset));
            }
            offset += whole.len();
        }
        if let Some((name, line, _)) = open {
            let cause = format!("the place of the table '{name}' is not closed by a line {END}");
            return Err(FormatError::new(file, cause).on_line(line));
        }
        if places.is_empty() {
            let cause = format!("no place for a table: add the lines {START} NAME --> and {END}");
            return Err(FormatError::new(file, cause));
        }
        let file = file.to_owned();
        Ok(Self { file, text, places })
    }

    pub fn has_place_for(&self, table: &Table) -> bool {
        self.places.iter().any(|(name, _)| name == table.name)
    }

    /// The text with these tables in their places. Other places keep what they hold.
    fn filled(&self, tables: &[Table]) -> String {
        let mut text = self.text.clone();
        for (name, place) in self.places.iter().rev() {
            if let Some(table) = tables.iter().find(|table| table.name == name) {
                let is_windows = text[..place.start].ends_with("\r\n");
                let line_end = if is_windows { "\r\n" } else { "\n" };
                let markdown = format!("\n{}", table.markdown());
                text.replace_range(place.clone(), &markdown.replace('\n', line_end));
            }
        }
        text
    }

    /// Replaces the file at once, so that a failure leaves it whole.
    pub fn write(&self, tables: &[Table]) -> io::Result<()> {
        let file = self.file.canonicalize()?;
        let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
        new.write_all(self.filled(tables).as_bytes())?;
        let permissions = file.metadata()?.permissions();
        new.as_file().set_permissions(permissions)?;
        new.persist(file)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Page, Table};

    fn parse(text: &str) -> Result<Page, String> {
        Page::parse("page.md".as_ref(), text.into()).map_err(|error| error.to_string())
    }

    #[test]
    fn only_the_measured_tables_change() {
        let page = |table: &str, line_end| {
            let other = "<!-- bench: other -->\nkept\n<!-- end -->";
            format!("\u{feff}<!-- bench: ase -->\n{table}<!-- end -->\ntext\n{other}")
                .replace('\n', line_end)
        };
        let mut table = Table::by_job("ase");
        table.add("disk", "card", &[("Time", 3.0, "ms")]);
        let tables = [table];
        let new = "\n| Job | Time |\n|---|---|\n| disk | 3 ms |\n\nMeasured on: card.\n";
        for line_end in ["\n", "\r\n"] {
            for old in ["", "old\nrows\n", new] {
                let filled = parse(&page(old, line_end)).unwrap().filled(&tables);
                assert_eq!(filled, page(new, line_end));
            }
        }
    }

    #[test]
    fn a_page_is_read_as_it_is_stored() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "\u{feff}<!-- bench: a -->\r\n<!-- end -->\r\n";
        std::fs::write(&file, text).unwrap();
        assert_eq!(Page::read(file.path()).unwrap().text, text);
        std::fs::write(&file, [text.as_bytes(), b"5 \xb5m"].concat()).unwrap();
        let error = Page::read(file.path()).err().unwrap();
        assert!(error.to_string().contains("UTF-8"));
    }

    #[test]
    fn a_place_without_an_end_is_refused() {
        for rest in ["", "<!-- bench: b -->\n<!-- end -->\n"] {
            let error = parse(&format!("title\n<!-- bench: a -->\ntext\n{rest}")).err();
            let error = error.unwrap();
            assert!(error.contains("'a' is not closed") && error.contains('2'));
        }
        assert!(parse("title\n").err().unwrap().contains("no place"));
    }
}
