//! From text to a [`Document`].

use std::ops::Range;
use std::path::Path;

use photora_detector::Origin;
use quick_xml::Reader;
use quick_xml::errors::Error;
use quick_xml::events::{BytesStart, Event};

use super::entities::{Entities, Expansion, character};
use super::{Document, Element, Includes, Node, TEXT};
use crate::error::excerpt;
use crate::gdml::notes::Warnings;
use crate::gdml::{MAX_BYTES, Result};

/// The deepest nesting of elements.
const MAX_DEPTH: usize = 64;
/// The most attributes of one element.
const MAX_ATTRIBUTES: usize = 256;

impl Document {
    pub fn load(
        text: &str,
        file: &Path,
        includes: &mut Includes,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut loader = Loader {
            document: Self {
                files: vec![file.into()],
                ..Self::default()
            },
            entities: Entities::new(includes),
            open: Vec::new(),
            file: 0,
            line: 1,
            warnings,
        };
        loader.content(text.trim_start_matches('\u{feff}'), true)?;
        if loader.document.nodes.is_empty() {
            return Err(loader
                .origin()
                .error("this is not GDML: there is no `<gdml>` element"));
        }
        Ok(loader.document)
    }
}

struct Loader<'a> {
    document: Document,
    entities: Entities<'a>,
    /// The elements that are not yet closed.
    open: Vec<u32>,
    file: u32,
    line: u32,
    warnings: &'a mut Warnings,
}

impl Loader<'_> {
    fn origin(&self) -> Origin {
        Origin {
            file: Some(self.document.files[self.file as usize].clone()),
            line: self.line,
        }
    }

    /// Reads a file, or the text of an entity, which has no lines of its own.
    fn content(&mut self, text: &str, has_lines: bool) -> Result<()> {
        let outside = self.open.len();
        let mut reader = Reader::from_str(text);
        let mut counted = 0;
        loop {
            let start = (reader.buffer_position() as usize).min(text.len());
            if has_lines {
                self.line += line_ends(&text.as_bytes()[counted..start]);
                counted = start;
            }
            match reader.read_event() {
                Ok(Event::Start(tag)) => self.open(&tag)?,
                Ok(Event::Empty(tag)) => self.open(&tag).map(|()| self.close())?,
                Ok(Event::End(_)) => self.close(),
                Ok(Event::Text(text)) => self.text(&text)?,
                Ok(Event::CData(text)) => self.text(&text)?,
                Ok(Event::GeneralRef(name)) => self.reference(&name)?,
                Ok(Event::DocType(body)) => self.entities.declare_doctype(&body, &self.origin())?,
                Ok(Event::Comment(_) | Event::Decl(_) | Event::PI(_)) => {}
                Ok(Event::Eof) if self.open.len() == outside => return Ok(()),
                Ok(Event::Eof) => {
                    self.line -= u32::from(has_lines && text.ends_with('\n'));
                    return Err(self
                        .origin()
                        .error(format!("the XML is truncated: it ends{}", self.within())));
                }
                Err(Error::Syntax(error)) => {
                    return Err(self
                        .origin()
                        .error(format!("the XML is truncated or malformed: {error}")));
                }
                Err(error) => {
                    let error = error.to_string().replace("ill-formed document: ", "");
                    return Err(self
                        .origin()
                        .error(format!("malformed XML{}: {error:.200}", self.within())));
                }
            }
        }
    }

    fn innermost(&self) -> Option<Element<'_>> {
        let document = &self.document;
        self.open.last().map(|&index| Element { document, index })
    }

    fn within(&self) -> String {
        self.innermost().map_or_else(String::new, |open| {
            format!(
                " within the {} of line {}",
                excerpt(open.tag()),
                open.node().line
            )
        })
    }

    fn store(&mut self, text: &str) -> Range<u32> {
        let start = self.document.strings.len() as u32;
        self.document.strings.push_str(text);
        start..self.document.strings.len() as u32
    }

    fn open(&mut self, tag: &BytesStart) -> Result<()> {
        let fail = |loader: &Self, cause: String| Err(loader.origin().error(cause));
        if self.open.len() >= MAX_DEPTH {
            return fail(
                self,
                format!("elements are nested deeper than the limit of {MAX_DEPTH}"),
            );
        }
        if self.open.is_empty() && !self.document.nodes.is_empty() {
            return fail(
                self,
                "malformed XML: an element follows the end of the outermost one".into(),
            );
        }
        if self.document.strings.len() + size_of_val(&self.document.nodes[..]) > MAX_BYTES {
            return fail(
                self,
                format!("larger than the limit of {} MiB", MAX_BYTES >> 20),
            );
        }
        let first = self.document.attributes.len() as u32;
        for (count, attribute) in tag.attributes().enumerate() {
            let attribute = match attribute {
                _ if count == MAX_ATTRIBUTES => {
                    return fail(
                        self,
                        format!("more attributes than the limit of {MAX_ATTRIBUTES}"),
                    );
                }
                Ok(attribute) => attribute,
                Err(error) => {
                    return fail(
                        self,
                        format!(
                            "malformed XML in the attributes of {}: {error}",
                            excerpt(tag.name().0)
                        ),
                    );
                }
            };
            let name = self.store(attribute.key.0);
            let Document {
                strings,
                files,
                attributes,
                ..
            } = &mut self.document;
            let at = || Origin {
                file: Some(files[self.file as usize].clone()),
                line: self.line,
            };
            self.entities.expand(&attribute.value, &at, strings)?;
            let value = name.end..strings.len() as u32;
            attributes.push([name, value]);
        }
        let node = Node {
            tag: self.store(tag.name().0),
            attributes: first..self.document.attributes.len() as u32,
            end: 0,
            file: self.file,
            line: self.line,
        };
        self.open.push(self.document.nodes.len() as u32);
        self.document.nodes.push(node);
        Ok(())
    }

    fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.document.nodes[index as usize].end = self.document.nodes.len() as u32;
        }
    }

    /// Only an `expression` has text. Among GDML's sections, text is probably a tag that has lost its `<`.
    fn text(&mut self, text: &str) -> Result<()> {
        let is_last = self
            .open
            .last()
            .is_some_and(|&index| index as usize + 1 == self.document.nodes.len());
        match self.innermost() {
            Some(open) if is_last && open.tag() == "expression" => {
                if open.get(TEXT).is_none() {
                    let name = self.store(TEXT);
                    self.document
                        .attributes
                        .push([name.clone(), name.end..name.end]);
                }
                let end = self.store(text).end;
                let Document {
                    attributes, nodes, ..
                } = &mut self.document;
                if let (Some(node), Some([_, value])) = (nodes.last_mut(), attributes.last_mut()) {
                    value.end = end;
                    node.attributes.end = attributes.len() as u32;
                }
            }
            _ if text.trim_ascii().is_empty() => {}
            open => {
                let mut at = self.origin();
                at.line += line_ends(&text.as_bytes()[..text.len() - text.trim_start().len()]);
                let text = text.trim();
                if self.document.nodes.is_empty() {
                    return Err(at.error(format!(
                        "this is not GDML: it starts with {}",
                        excerpt(text)
                    )));
                }
                if open.is_none() || text.contains('=') || self.file != 0 {
                    self.warnings
                        .add(&at, format!("the text {} is ignored", excerpt(text)));
                }
            }
        }
        Ok(())
    }

    fn reference(&mut self, name: &str) -> Result<()> {
        if let Some(character) = character(name) {
            return self.text(character.encode_utf8(&mut [0; 4]));
        }
        let Expansion { text, file } = self.entities.enter(name, &self.origin())?;
        let outside = (self.file, self.line);
        if let Some(file) = &file {
            (self.file, self.line) = (self.document.files.len() as u32, 1);
            self.document.files.push(file.as_path().into());
        }
        self.content(&text, file.is_some())?;
        (self.file, self.line) = outside;
        self.entities.leave();
        Ok(())
    }
}

fn line_ends(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u32
}
