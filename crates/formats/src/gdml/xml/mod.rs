//! A compact tree of XML elements, each with its file and line.

mod entities;
mod includes;
mod load;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use photora_detector::{DetectorError, Origin};

pub(super) use entities::{Entities, Expansion, character};
pub(super) use includes::{Includes, module_paths};

/// The name under which an element's text stands among its attributes.
pub(super) const TEXT: &str = "#text";

/// The elements of a file and of those that it includes, in the order of their start tags.
#[derive(Default)]
pub(super) struct Document {
    /// All tags, names and values, end to end.
    strings: String,
    /// The name and the value of each, in `strings`.
    attributes: Vec<[Range<u32>; 2]>,
    nodes: Vec<Node>,
    files: Vec<Arc<Path>>,
}

struct Node {
    tag: Range<u32>,
    attributes: Range<u32>,
    /// The first node after this one and all within it.
    end: u32,
    file: u32,
    line: u32,
}

impl Document {
    pub fn root(&self) -> Element<'_> {
        Element {
            document: self,
            index: 0,
        }
    }

    fn string(&self, span: &Range<u32>) -> &str {
        &self.strings[span.start as usize..span.end as usize]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document,
    index: u32,
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index as usize]
    }

    /// The outermost element of its document.
    pub fn root(self) -> Self {
        self.document.root()
    }

    pub fn tag(self) -> &'a str {
        self.document.string(&self.node().tag)
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let Range { start, end } = self.node().attributes;
        self.document.attributes[start as usize..end as usize]
            .iter()
            .map(move |[name, value]| (self.document.string(name), self.document.string(value)))
    }

    pub fn get(self, name: &str) -> Option<&'a str> {
        self.attributes()
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.node().end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.node().end))
    }

    pub fn origin(self) -> Origin {
        Origin {
            file: Some(self.document.files[self.node().file as usize].clone()),
            line: self.node().line,
        }
    }

    pub fn error(self, cause: impl Into<String>) -> DetectorError {
        self.origin().error(cause)
    }
}
