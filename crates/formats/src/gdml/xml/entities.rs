//! The entities that a `DOCTYPE` declares, and the local files that they name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use photora_detector::Origin;

use super::includes::{Includes, Text, local_path};
use crate::error::excerpt;
use crate::gdml::notes::suggestion;
use crate::gdml::{MAX_BYTES, Result};

/// The deepest nesting of entities.
const MAX_DEPTH: usize = 16;
/// The most uses of entities.
const MAX_USES: usize = 1_000_000;
/// The most text that entities may repeat: all of it but the first reading of each file.
const MAX_REPEATED_BYTES: usize = 32 << 20;

#[derive(Clone)]
enum Entity {
    Text(Text),
    /// By its name as written, and the place that writes it.
    File(String, Origin),
}

/// What an entity stands for.
pub(in crate::gdml) struct Expansion {
    pub text: Text,
    /// The file that it is the content of.
    pub file: Option<PathBuf>,
}

pub(in crate::gdml) struct Entities<'a> {
    pub includes: &'a mut Includes,
    /// The name of a parameter entity starts with `%`.
    declared: HashMap<String, Entity>,
    files: HashMap<PathBuf, Text>,
    open: Vec<String>,
    uses: usize,
    repeated_bytes: usize,
}

impl<'a> Entities<'a> {
    pub fn new(includes: &'a mut Includes) -> Self {
        Self {
            includes,
            declared: HashMap::new(),
            files: HashMap::new(),
            open: Vec::new(),
            uses: 0,
            repeated_bytes: 0,
        }
    }

    /// Reads the declarations in the body of a `DOCTYPE`. A DTD that it names is not read.
    pub fn declare_doctype(&mut self, doctype: &str, at: &Origin) -> Result<()> {
        match unquoted(doctype, '[') {
            Some(open) => self.declare(&doctype[open + 1..], at),
            None => Ok(()),
        }
    }

    fn declare(&mut self, mut rest: &str, at: &Origin) -> Result<()> {
        loop {
            rest = rest.trim_start();
            let malformed = || {
                at.error(format!(
                    "malformed declaration in the DOCTYPE: {}",
                    excerpt(rest)
                ))
            };
            rest = if rest.is_empty() || rest.starts_with(']') {
                return Ok(());
            } else if let Some(comment) = rest.strip_prefix("<!--") {
                comment.split_once("-->").ok_or_else(malformed)?.1
            } else if rest.starts_with('%') {
                let (name, after) = rest.split_once(';').ok_or_else(malformed)?;
                let Expansion { text, file } = self.enter(name, at)?;
                let within = file.map(|file| Origin {
                    file: Some(file.into()),
                    line: 1,
                });
                self.declare(&text, within.as_ref().unwrap_or(at))?;
                self.leave();
                after
            } else {
                let close = unquoted(rest, '>').ok_or_else(malformed)?;
                if let Some(body) = rest[..close].strip_prefix("<!ENTITY") {
                    let (name, entity) = declaration(body, at).ok_or_else(malformed)?;
                    self.declared.entry(name).or_insert(entity);
                } else if rest.starts_with("<!ATTLIST") {
                    return Err(
                        at.error("`ATTLIST`, which sets defaults of attributes, is not supported")
                    );
                }
                &rest[close + 1..]
            };
        }
    }

    /// Starts a use of an entity, which lasts until `leave`.
    pub fn enter(&mut self, name: &str, at: &Origin) -> Result<Expansion> {
        let fail = |cause: &str| Err(at.error(format!("the entity {} {cause}", excerpt(name))));
        let Some(entity) = self.declared.get(name).cloned() else {
            let hint = suggestion(name, self.declared.keys().map(String::as_str));
            return fail(&format!("is not declared{hint}"));
        };
        if self.open.iter().any(|open| open == name) {
            return fail("contains itself");
        }
        if self.open.len() >= MAX_DEPTH {
            return fail(&format!("is nested deeper than the limit of {MAX_DEPTH}"));
        }
        self.open.push(name.into());
        self.uses += 1;
        let expansion = match entity {
            Entity::Text(text) => {
                self.repeated_bytes += text.len();
                Expansion { text, file: None }
            }
            Entity::File(written, declared_at) => {
                let file =
                    local_path(&written, &declared_at).map_err(|error| at.error(error.cause))?;
                Expansion {
                    text: self.file_text(&file, at)?,
                    file: Some(file),
                }
            }
        };
        if self.have_expanded_too_far() {
            let outermost = excerpt(&self.open[0]);
            return Err(at.error(format!(
                "the entity {outermost} expands beyond the limit of {MAX_USES} uses or {} MiB of repeated text",
                MAX_REPEATED_BYTES >> 20
            )));
        }
        Ok(expansion)
    }

    /// Whether the files would pass the limit of size if all that are declared were used.
    pub fn would_be_too_large(&self) -> bool {
        let sizes = self.declared.values().filter_map(|entity| match entity {
            Entity::Text(_) => None,
            Entity::File(written, at) => Some(local_path(written, at).ok()?.metadata().ok()?.len()),
        });
        sizes.fold(self.includes.bytes() as u64, u64::saturating_add) > MAX_BYTES as u64
    }

    /// Whether no other can be entered.
    pub fn are_at_limit(&self) -> bool {
        self.open.len() >= MAX_DEPTH || self.have_expanded_too_far()
    }

    fn have_expanded_too_far(&self) -> bool {
        self.uses > MAX_USES || self.repeated_bytes > MAX_REPEATED_BYTES
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    fn file_text(&mut self, file: &Path, at: &Origin) -> Result<Text> {
        if let Some(text) = self.files.get(file) {
            self.repeated_bytes += text.len();
            return Ok(text.clone());
        }
        let text = self.includes.text(file, at)?;
        self.files.insert(file.into(), text.clone());
        Ok(text)
    }

    /// Appends an attribute's value to `out`, with its references replaced.
    pub fn expand(
        &mut self,
        mut value: &str,
        at: &dyn Fn() -> Origin,
        out: &mut String,
    ) -> Result<()> {
        while let Some((before, reference)) = value.split_once('&') {
            out.push_str(before);
            let name;
            (name, value) = reference
                .split_once(';')
                .ok_or_else(|| at().error("malformed XML: write `&` as `&amp;`"))?;
            if let Some(character) = character(name) {
                out.push(character);
                continue;
            }
            let Expansion { text, file: None } = self.enter(name, &at())? else {
                return Err(at().error("an attribute cannot include a file"));
            };
            self.expand(&text, at, out)?;
            self.leave();
        }
        out.push_str(value);
        Ok(())
    }
}

/// The character that `&name;` stands for.
pub(in crate::gdml) fn character(name: &str) -> Option<char> {
    match name.strip_prefix('#') {
        Some(code) => char::from_u32(match code.strip_prefix('x') {
            Some(hexadecimal) => u32::from_str_radix(hexadecimal, 16).ok()?,
            None => code.parse().ok()?,
        }),
        None => quick_xml::escape::resolve_xml_entity(name)?.chars().next(),
    }
}

/// `name "text"`, `name SYSTEM "file"` or `name PUBLIC "id" "file"`, perhaps after `%`.
fn declaration(body: &str, at: &Origin) -> Option<(String, Entity)> {
    let (head, literals) = body.split_at(body.find(['"', '\''])?);
    let words: Vec<_> = head.split_whitespace().collect();
    let (sign, words) = words
        .strip_prefix(&["%"])
        .map_or(("", &words[..]), |words| ("%", words));
    let (first, rest) = quoted(literals)?;
    let entity = match words {
        [_] => Entity::Text(Text::new(first.into())),
        [_, "SYSTEM"] => Entity::File(first.into(), at.clone()),
        [_, "PUBLIC"] => Entity::File(quoted(rest.trim_start())?.0.into(), at.clone()),
        _ => return None,
    };
    Some((format!("{sign}{}", words[0]), entity))
}

/// What the quotes at the start of `text` hold, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix(['"', '\''])?;
    inner.split_once(&text[..1])
}

/// The position of the first `wanted` outside quotes.
fn unquoted(text: &str, wanted: char) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find([wanted, '"', '\''])?..];
        if rest.starts_with(wanted) {
            return Some(text.len() - rest.len());
        }
        rest = quoted(rest)?.1;
    }
}
