//! Evaluates a document from top to bottom, into a draft.

mod define;
mod facets;
mod forecast;
mod loops;
mod optics;
mod repeats;
mod shapes;
mod solids;
mod structure;
mod values;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::draft::{Draft, Reference};
use super::xml::{Document, Element, Includes, module_paths};
use super::{MAX_MODULE_DEPTH, Result, schema};
use crate::error::excerpt;
use define::Definitions;
use loops::Loops;

pub(super) use define::matrix_bytes;
pub(super) use loops::unrolling_fault;

/// Adds a file's parts to `draft`, and gives the name of its world.
pub(super) fn read(
    text: &str,
    file: &Path,
    includes: Includes,
    draft: &mut Draft,
) -> Result<Reference> {
    let mut reader = Reader {
        draft,
        definitions: Definitions::default(),
        loops: Loops::new(),
        modules: HashMap::new(),
        open_files: vec![file.canonicalize().unwrap_or_else(|_| file.into())],
        includes,
    };
    let document = Document::load(text, file, &mut reader.includes, &mut reader.draft.warnings)?;
    reader
        .document(&document)?
        .ok_or_else(|| no_world(document.root()))
}

fn no_world(at: Element) -> photora_detector::DetectorError {
    at.error("the file names no world; add `<setup name=\"Default\" version=\"1.0\"><world ref=\"...\"/></setup>`")
}

struct Reader<'a> {
    draft: &'a mut Draft,
    /// Those of the file being read: a module has its own.
    definitions: Definitions,
    loops: Loops,
    /// The world of each module that has been read.
    modules: HashMap<PathBuf, Option<Reference>>,
    open_files: Vec<PathBuf>,
    includes: Includes,
}

impl Reader<'_> {
    fn warn(&mut self, at: Element, cause: impl Into<String>) {
        self.draft.warnings.add(&at.origin(), cause);
    }

    /// Reads a document, and gives the world of its setup.
    fn document(&mut self, document: &Document) -> Result<Option<Reference>> {
        schema::check(document.root(), &mut self.draft.warnings)?;
        let mut setups = Vec::new();
        self.each_child(
            document.root(),
            &mut |reader, section| match section.tag() {
                "define" => reader.define(section),
                "materials" => reader.materials(section),
                "solids" => reader.solids(section),
                "structure" => reader.structure(section),
                "setup" => {
                    let [world] = reader.references(section, "world")?;
                    setups.push((section.get("name").unwrap_or(""), world));
                    Ok(())
                }
                _ => Ok(()),
            },
        )?;
        let default = setups.iter().rposition(|setup| setup.0 == "Default");
        if let (None, [(name, world), _, ..]) = (default, &setups[..]) {
            let cause = format!(
                "no setup is called `Default`, so the first, {}, is used",
                excerpt(name)
            );
            self.draft.warnings.add(&world.origin, cause);
        }
        Ok(setups
            .into_iter()
            .nth(default.unwrap_or(0))
            .map(|setup| setup.1))
    }

    /// The volume that a `<file>` places. Each file is read once.
    fn module(&mut self, element: Element) -> Result<Reference> {
        let (written, origin) = (element.get("name").unwrap_or(""), element.origin());
        let [file, identity] = module_paths(written, &origin)?;
        if self.open_files.contains(&identity) {
            return Err(element.error(format!("the file {} contains itself", excerpt(written))));
        }
        if !self.modules.contains_key(&identity) {
            if self.open_files.len() > MAX_MODULE_DEPTH {
                return Err(element.error(format!(
                    "files are nested deeper than the limit of {MAX_MODULE_DEPTH}"
                )));
            }
            let text = self.includes.text(&file, &origin)?;
            let document =
                Document::load(&text, &file, &mut self.includes, &mut self.draft.warnings)?;
            let outer = (
                std::mem::take(&mut self.definitions),
                self.loops.enter_module(),
            );
            self.open_files.push(identity.clone());
            let world = self.document(&document)?;
            self.open_files.pop();
            (
                self.definitions,
                (self.loops.passes, self.loops.forecast_from),
            ) = outer;
            self.modules.insert(identity.clone(), world);
        }
        match element.get("volname") {
            Some("") | None => self.modules[&identity]
                .clone()
                .ok_or_else(|| no_world(element)),
            Some(_) => self.reference(element, "volname"),
        }
    }
}
