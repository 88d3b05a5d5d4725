//! Kinetic models: ADAS's adf04 files, FAC's tables, and Photora's own model file.

mod adf04;
mod draft;
mod fac;
mod native;

use std::path::{Path, PathBuf};

use photora_atomic::kinetic::KineticModel;

pub use native::{ModelEncoding, write_kinetic_model, write_kinetic_model_as};

use crate::Loaded;
use crate::error::{FormatError, Result, excerpt};
use crate::line::Line;
use crate::preview::{Preview, only_limits};
use crate::text::{MAX_FILE_BYTES, decode, files_in, name_of, read_bytes};

/// The greatest size of the files of a model, together and after decompression.
const MAX_MODEL_BYTES: u64 = 4 << 30;
const MAX_FILES: usize = 1000;
/// Enough for more levels than an ion may have.
const START_BYTES: usize = 8 << 20;
const KNOWN: &str = "expected a Photora model file, an adf04 file, or FAC's tables as text";

/// A text file.
struct Source {
    file: PathBuf,
    text: String,
}

impl Source {
    /// The lines that are not blank.
    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        Line::all(&self.text, &self.file).filter(|line| !line.text.trim().is_empty())
    }

    /// The error of a file that ends while `expected` is still to come.
    fn truncated(&self, expected: &str) -> FormatError {
        let cause = format!("the file is truncated: it ends before {expected}");
        FormatError::new(&self.file, cause).on_line(self.text.lines().count())
    }

    /// `error`, or that the file is truncated if the error lies in its unfinished last line.
    fn blame_truncation(&self, error: FormatError) -> FormatError {
        let is_unfinished = error.file == self.file && !self.text.ends_with('\n');
        match is_unfinished && error.line == Some(self.text.lines().count()) {
            true => self.truncated("this line is complete"),
            false => error,
        }
    }
}

enum Content {
    Native(Vec<u8>),
    Adf04(String),
    Fac(String),
}

/// Reads the model of one element from a model file, from adf04 files of consecutive ions, or from
/// FAC's tables. A folder stands for the files in it.
pub fn read_kinetic_model(paths: &[PathBuf]) -> Result<Loaded<KineticModel>> {
    let whole = paths.first().map_or(Path::new(""), PathBuf::as_path);
    let (mut native, mut adf04, mut fac) = (Vec::new(), Vec::new(), Vec::new());
    let (mut skipped, mut bytes_left) = (Vec::new(), MAX_MODEL_BYTES);
    let files = files(paths)?;
    let too_large =
        |file: &Path| FormatError::new(file, "the model's files exceed the limit of 4 GiB");
    let sizes = files.iter().filter_map(|(file, _)| least_size(file));
    if sizes.sum::<u64>() > MAX_MODEL_BYTES {
        return Err(too_large(whole));
    }
    files
        .iter()
        .try_for_each(|(file, _)| native::check_size(file))?;
    for (file, is_named) in files {
        let bytes = read_bytes(&file, MAX_MODEL_BYTES, |preview| {
            check_start(preview, &file)
        })?;
        bytes_left =
            (bytes_left.checked_sub(bytes.len() as u64)).ok_or_else(|| too_large(&file))?;
        match recognize(bytes, &file) {
            Ok(Content::Native(bytes)) => native.push((file, bytes)),
            Ok(Content::Adf04(text)) => adf04.push(Source { file, text }),
            Ok(Content::Fac(text)) => fac.push(Source { file, text }),
            Err(error) if is_named => return Err(error),
            Err(error) => skipped.push(format!("{error}; it is left out")),
        }
    }
    let mut loaded = match (&native[..], adf04.len(), fac.len()) {
        ([], 0, 0) => Err(FormatError::new(whole, format!("no model found; {KNOWN}"))),
        ([(file, bytes)], 0, 0) => native::read(bytes, file),
        ([], _, 0) => adf04::read(&adf04, whole),
        ([], 0, _) => fac::read(&fac, whole),
        _ => Err(FormatError::new(
            whole,
            "these files cannot be joined: give one model file, or adf04 files, or FAC's tables",
        )),
    }?;
    loaded.warnings.append(&mut skipped);
    Ok(loaded)
}

/// The size that a file is seen to have without unpacking it. Gzip that states more than it may is refused later.
fn least_size(file: &Path) -> Option<u64> {
    let unpacked = Preview::open(file).map_or(0, |preview| preview.size.min(MAX_FILE_BYTES));
    Some(file.metadata().ok()?.len().max(unpacked))
}

/// Refuses a large file whose start is past a limit already.
fn check_start(preview: &mut Preview, file: &Path) -> Result<()> {
    if preview.is_held() {
        return Ok(());
    }
    let source = |text| Source {
        file: file.to_owned(),
        text,
    };
    match recognize(preview.peek(START_BYTES).to_vec(), file) {
        Ok(Content::Native(bytes)) => only_limits(native::read_from_start(&bytes, file)),
        Ok(Content::Adf04(text)) => only_limits(adf04::parse(&source(text), &mut Vec::new())),
        Ok(Content::Fac(text)) => fac::check_levels(&source(text)),
        Err(_) => Ok(()),
    }
}

/// Each file once, and whether the user named it or only its folder.
fn files(paths: &[PathBuf]) -> Result<Vec<(PathBuf, bool)>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let inside = files_in(path, MAX_FILES)?;
            files.extend(inside.into_iter().map(|file| (file, false)));
        } else {
            files.push((path.clone(), true));
        }
        if files.len() > MAX_FILES {
            let cause = format!("more than the limit of {MAX_FILES} files");
            return Err(FormatError::new(path, cause));
        }
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|(file, _)| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
}

fn recognize(bytes: Vec<u8>, file: &Path) -> Result<Content> {
    if native::is_binary(&bytes) {
        return Ok(Content::Native(bytes));
    }
    let unknown =
        |found: &str| FormatError::new(file, format!("unknown format ({found}); {KNOWN}"));
    let text = decode(bytes, file).map_err(|_| unknown("binary data"))?;
    let mut lines = text.lines().map(str::trim);
    match lines.find(|line| !line.is_empty() && !line.starts_with('#')) {
        None => Err(FormatError::new(
            file,
            format!("the file is empty; {KNOWN}"),
        )),
        Some(first) if first.starts_with(native::MAGIC) => Ok(Content::Native(text.into_bytes())),
        Some(first) if fac::is_header(first) => Ok(Content::Fac(text)),
        Some(_) if adf04::has_header(&text) => Ok(Content::Adf04(text)),
        Some(first) => Err(unknown(&format!("it starts with {}", excerpt(first)))),
    }
}

/// The format's name and those of the first files, as a model's source.
fn describe(format: &str, sources: &[Source]) -> String {
    const NAMED: usize = 4;
    let mut names: Vec<String> = (sources.iter().take(NAMED))
        .map(|source| name_of(&source.file))
        .collect();
    if sources.len() > NAMED {
        names.push(format!("and {} more", sources.len() - NAMED));
    }
    format!("{format}: {}", names.join(", "))
}
