//! Atomic data for hot plasmas, as their authors publish them. `docs/plasma-files.md` describes the layouts.

mod abundances;
mod badnell;
mod chianti;
mod formulas;
mod fractions;
mod lines;
mod tables;
mod verner;

use std::path::{Path, PathBuf};

use photora_atomic::AtomicData;

use crate::Loaded;
use crate::error::{FormatError, Result};
use crate::line::Line;
use crate::preview::only_limits;
use crate::table::number_with_comma;
use crate::text::{files_in, name_of};
pub use abundances::read_abundances;
use badnell::Halves;
pub use chianti::{ChiantiLevels, chianti_from_environment};
pub use fractions::{IonFractions, read_ion_fractions};
use lines::{lines, text_of};

const MAX_FOLDER_FILES: usize = 100;
const EXPECTED: &str = "expected a CHIANTI folder, a rate table, or a file of Verner's, Voronov's, Badnell's, \
                        Mazzotta's or Dere's fits or of van Hoof's Gaunt factors";

/// What a file holds. Where two kinds serve the same quantity, the later one is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Gaunt,
    Verner1996,
    Phfit,
    Voronov,
    Dere,
    Mazzotta,
    Badnell,
    RateTable,
}

impl Kind {
    /// The kind of a file, and its lines from the first one that its reader needs.
    fn of<'a, 'b>(lines: &'b [Line<'a>]) -> Option<(Self, &'b [Line<'a>])> {
        let width = |index: usize| lines.get(index).map_or(0, |line| line.fields().len());
        for (index, line) in lines.iter().enumerate().take(100) {
            let fields = line.fields();
            let numbers = fields
                .iter()
                .filter(|field| number_with_comma(field).is_some())
                .count();
            let (kind, skipped) = match fields[..] {
                _ if tables::is_rate_header(&fields) => (Self::RateTable, 0),
                _ if badnell::is_header(&fields) => (Self::Badnell, 0),
                _ if formulas::is_mazzotta_row(&fields) => (Self::Mazzotta, 0),
                // A title. A row with one damaged number is not one, and must reach its reader.
                _ if 2 * numbers <= fields.len() => continue,
                // Cloudy's files start with the date of their layout.
                [date] if date.len() == 8 => match (width(index + 1), width(index + 2)) {
                    (2, _) => (Self::Gaunt, 1),
                    (7, 30) => (Self::Phfit, 1),
                    _ => (Self::Voronov, 1),
                },
                _ => match fields.len() {
                    7 => (Self::Voronov, 0),

                    width
                        if number_with_comma(fields.get(2)?)
                            == Some((width as f64 - 5.0) / 2.0) =>
                    {
                        (Self::Dere, 0)
                    }
                    11 => (Self::Verner1996, 0),
                    _ => return None,
                },
            };
            return Some((kind, &lines[index + skipped..])).filter(|(_, rest)| !rest.is_empty());
        }
        None
    }
}

/// The data so far, and what is still to be joined.
struct Reader {
    data: AtomicData,
    warnings: Vec<String>,
    halves: Halves,
}

impl Reader {
    fn file(&mut self, file: &Path) -> Result<()> {
        let text = text_of(file)?;
        let lines = lines(&text, file)?;
        let (kind, lines) = Kind::of(&lines).ok_or_else(|| {
            FormatError::new(
                file,
                format!("this is no known kind of atomic data; {EXPECTED}"),
            )
        })?;
        let (data, name) = (&mut self.data, &name_of(file));
        match kind {
            Kind::Gaunt => tables::read_gaunt(lines, name, data),
            Kind::Phfit => verner::read_phfit(lines, name, data),
            Kind::Verner1996 => verner::read_1996(lines, name, data),
            Kind::Voronov => formulas::read_voronov(lines, name, data),
            Kind::Dere => formulas::read_dere(lines, name, data),
            Kind::Mazzotta => formulas::read_mazzotta(lines, name, data),
            Kind::Badnell => badnell::read(lines, file, &mut self.halves, data),
            Kind::RateTable => tables::read_rates(lines, name, data),
        }
    }

    /// Reads the known files of a folder, the better kinds last.
    fn folder(&mut self, folder: &Path) -> Result<()> {
        let fail = |cause: String| FormatError::new(folder, cause);
        let files = files_in(folder, MAX_FOLDER_FILES)?;
        if files.len() > MAX_FOLDER_FILES {
            return Err(fail(format!(
                "this is not CHIANTI's folder, and it has more than the limit of {MAX_FOLDER_FILES} files"
            )));
        }
        let kind = |file: &Path| Some(Kind::of(&lines(&text_of(file).ok()?, file).ok()?)?.0);
        let mut kinds: Vec<_> = files.iter().map(|file| (kind(file), file)).collect();
        kinds.sort();
        let (unknown, known) = kinds.split_at(kinds.partition_point(|(kind, _)| kind.is_none()));
        if known.is_empty() {
            // A file that is too large may well be atomic data.
            for file in &files {
                only_limits(text_of(file).and_then(|text| lines(&text, file).map(drop)))?;
            }
            return Err(fail(format!(
                "this folder holds no atomic data; {EXPECTED}"
            )));
        }
        if !unknown.is_empty() {
            let names: Vec<_> = unknown.iter().map(|(_, file)| name_of(file)).collect();
            self.warnings.push(format!(
                "{}: not read, as no known kind of atomic data: {}",
                folder.display(),
                names.join(", ")
            ));
        }
        known.iter().try_for_each(|(_, file)| self.file(file))
    }
}

/// The built-in model with what these files and folders give in place of its parts. Later paths override earlier ones.
pub fn read_atomic_data(paths: &[PathBuf], levels: ChiantiLevels) -> Result<Loaded<AtomicData>> {
    let mut reader = Reader {
        data: AtomicData::built_in(),
        warnings: Vec::new(),
        halves: Halves::default(),
    };
    for path in paths {
        match chianti::root(path) {
            Some(root) => reader
                .warnings
                .extend(chianti::read(&root, levels, &mut reader.data)?),
            None if path.is_dir() => reader.folder(path)?,
            None => reader.file(path)?,
        }
    }
    reader.halves.finish()?;
    Ok(Loaded {
        value: reader.data,
        warnings: reader.warnings,
    })
}
