//! GDML, as Geant4 11.4 reads it; `docs/gdml.md` lists the limits and the differences.
//!
//! `census` refuses what is too large to load. `xml` makes a tree of elements, with includes in place, and `schema`
//! checks its spelling. `read` evaluates it from top to bottom into a `draft`, whose parts name each other. `link`
//! resolves the names and unfolds what repeats.

mod census;
mod draft;
mod link;
mod notes;
mod read;
mod schema;
mod weight;
mod xml;

use std::path::Path;

use photora_detector::{Detector, DetectorError};

use crate::{FormatError, Loaded};

type Result<T> = std::result::Result<T, DetectorError>;

/// The greatest size of a file with all that it includes, decompressed.
const MAX_BYTES: usize = 512 << 20;
/// The most placements, with loops, assemblies and replicas unfolded.
const MAX_PLACEMENTS: usize = 4_000_000;
/// The deepest nesting of `<file>` modules.
const MAX_MODULE_DEPTH: usize = 8;
/// The temperature of a material that states none.
const ROOM_TEMPERATURE_K: f64 = 293.15;

/// The detector that a GDML file describes.
pub fn read_gdml(file: &Path) -> std::result::Result<Loaded<Detector>, FormatError> {
    parse_gdml(&crate::read_text(file, MAX_BYTES as u64)?, file)
}

/// The detector that `text` describes. `file` names it in messages, and its folder holds what it includes.
pub fn parse_gdml(text: &str, file: &Path) -> std::result::Result<Loaded<Detector>, FormatError> {
    let mut includes = xml::Includes::new(text.len());
    census::check(text, file, &mut includes)?;
    let mut draft = draft::Draft::default();
    let world = read::read(text, file, includes, &mut draft)?;
    let value = link::link(&mut draft, &world)?;
    Ok(Loaded {
        value,
        warnings: draft.warnings.into_lines(),
    })
}

fn placements_fault(count: usize) -> Option<String> {
    (count > MAX_PLACEMENTS)
        .then(|| format!("this makes more placements than the limit of {MAX_PLACEMENTS}"))
}

impl From<DetectorError> for FormatError {
    fn from(error: DetectorError) -> Self {
        let file = error
            .origin
            .file
            .as_deref()
            .unwrap_or(Path::new("detector"));
        let line = error.origin.line as usize;
        Self::new(file, error.cause).on_line((line > 0).then_some(line))
    }
}
