//! Case files: TOML text that describes a problem for any solver.

mod document;
mod examples;
pub(crate) mod kinds;
mod reader;
mod sweep;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) use document::{Node, Place};
use document::{PathPart, Source, split_path};
pub use examples::Example;
pub(crate) use reader::{Item, Reading, Resolved, Table};
pub(crate) use sweep::Sweep;

use crate::error::{Error, Result};

/// Large data belong in files that the case names.
const LARGEST_CASE_BYTES: usize = 1 << 20;

/// A problem to solve, in the language of case files.
///
/// Loading checks only that the text is TOML. Keys and values are checked, and the files that they
/// name are read, by [`run`](crate::run).
#[derive(Clone, Debug)]
pub struct Case {
    name: String,
    pub(crate) document: Node,
    pub(crate) sweep: Option<Sweep>,
    pub(crate) file: Option<PathBuf>,
    pub(crate) loading_time: Duration,
}

impl Case {
    /// Loads a case file. Relative paths in it start at its folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let (path, start) = (path.as_ref(), Instant::now());
        if path.is_dir() {
            let error = Error::input(format!("{} is a folder, not a case file", path.display()));
            return Err(error.help("`photora ase FOLDER` runs a HASEonGPU input folder"));
        }
        if path
            .extension()
            .is_some_and(|extension| extension == "gdml")
        {
            let error = Error::input(format!("{} is a detector, not a case file", path.display()));
            return Err(error.help("`photora optical FILE.gdml` follows photons through it"));
        }
        if let Some(name) = path.to_str()
            && Example::named(name).is_ok()
            && !path.exists()
        {
            let error = Error::input(format!("{name} is an example, not a case file"));
            return Err(error.help(format!(
                "write `--example {name}` or, in Python, `photora.example(\"{name}\")`"
            )));
        }
        // UTF-16 and CR LF take up to four bytes for one of the text.
        let text = photora_formats::read_text(path, 4 * LARGEST_CASE_BYTES as u64).map_err(
            |mut error| {
                if error.is_about_size() {
                    error.cause = TOO_LARGE.into();
                }
                error
            },
        )?;
        let folder = path.parent().unwrap_or(Path::new("")).into();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let case = Self::parse(
            &name,
            Source {
                name: path.display().to_string(),
                text,
                folder,
            },
        )?;
        Ok(Self {
            file: Some(path.into()),
            loading_time: start.elapsed(),
            ..case
        })
    }

    /// Loads a case from text. `name` stands for it in messages and reports. Relative paths start at
    /// the current folder.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').into();
        Self::parse(
            name,
            Source {
                name: name.into(),
                text,
                folder: PathBuf::new(),
            },
        )
    }

    /// The case that `photora ase FOLDER` runs: the flux in a HASEonGPU 1.x input folder.
    pub fn from_haseongpu_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let fault = |cause: &dyn std::fmt::Display| {
            Error::input(format!("cannot read {}: {cause}", folder.display()))
        };
        let whole = folder.canonicalize().map_err(|error| fault(&error))?;
        let name = whole.file_name().unwrap_or_default().to_string_lossy();
        // The folder is where the case's paths start, so its own path needs no spelling in TOML.
        let text = "geometry.folder = \"\"".into();
        Self::parse(
            &name,
            Source {
                name: folder.display().to_string(),
                text,
                folder: folder.into(),
            },
        )
    }

    /// The case that `photora optical FILE` runs: an isotropic flash at the origin of a GDML file.
    pub fn from_gdml(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        let fault = |cause: &dyn std::fmt::Display| {
            Error::input(format!("cannot read {}: {cause}", file.display()))
        };
        if file.metadata().map_err(|error| fault(&error))?.is_dir() {
            return Err(fault(&"this is a folder, not a GDML file"));
        }
        let name = file.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| fault(&"its name is not UTF-8"))?;
        let stem = name.trim_end_matches(".gz");
        let quoted = toml::Value::from(name);
        Self::parse(
            stem.rsplit_once('.').map_or(stem, |(stem, _)| stem),
            Source {
                name: "setting".into(),
                text: format!("solver = \"optical\"\ndetector.file = {quoted}"),
                folder: file.parent().unwrap_or(Path::new("")).into(),
            },
        )
    }

    /// The file's name without its extension, or the name given with the text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Overrides one value: `set("geometry.radius", "25 mm")`.
    ///
    /// `value` is written as in TOML, except that text needs no quotes. A relative path starts at the
    /// current folder. Setting the key of the case's sweep ends the sweep.
    pub fn set(mut self, key: &str, value: &str) -> Result<Self> {
        let (path, node) = parse_setting(key, value)?;
        if path[0].name == "sweep" {
            return Err(path[0]
                .place
                .error("a sweep is set as a whole")
                .help("use --sweep KEY=VALUES"));
        }
        self.sweep
            .take_if(|sweep| sweep.key() == sweep::dotted(&path));
        self.document.set(&path, node)?;
        Ok(self)
    }

    /// Runs the case once for each value of `key`, in place of any sweep that it has.
    ///
    /// `values` is `a,b,c`, `FROM:TO:COUNT`, `FROM:TO:COUNT:log` or a TOML list.
    pub fn sweep(mut self, key: &str, values: &str) -> Result<Self> {
        let (path, values) = parse_setting(key, values)?;
        self.sweep = Some(Sweep::new(path, values)?);
        Ok(self)
    }

    fn parse(name: &str, source: Source) -> Result<Self> {
        if source.text.len() > LARGEST_CASE_BYTES {
            return Err(Error::input(format!("{}: {TOO_LARGE}", source.name)));
        }
        let mut document = Node::parse_document(&Place::whole(source))?;
        let sweep = document.take("sweep").map(Sweep::from_table).transpose()?;
        Ok(Self {
            name: name.into(),
            document,
            sweep,
            file: None,
            loading_time: Duration::ZERO,
        })
    }
}

const TOO_LARGE: &str = "a case may have at most 1 MiB of text";

fn parse_setting(key: &str, value: &str) -> Result<(Vec<PathPart>, Node)> {
    let (key, value) = (key.trim(), value.trim());
    if value.len() > LARGEST_CASE_BYTES {
        return Err(Error::input(TOO_LARGE));
    }
    let text = format!("{key}={value}");
    let place = Place::whole(Source {
        name: "setting".into(),
        text,
        folder: PathBuf::new(),
    });
    let path = split_path(key, &place.part(0..key.len()))?;
    Ok((
        path,
        Node::parse_setting(&place.part(key.len() + 1..place.span.end))?,
    ))
}
