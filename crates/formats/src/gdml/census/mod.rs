//! A quick pass over a file and all that it includes, which refuses what is beyond a limit of size.
//!
//! To load so much first would take gigabytes. All other faults are left to the reader.

mod tally;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memchr::memmem;
use photora_detector::{DetectorError, Origin};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::xml::{Entities, Expansion, Includes, character, module_paths};
use super::{MAX_MODULE_DEPTH, Result};
use tally::{Tally, attribute};

/// The reader is quick to find the limits in less text than this.
const LARGE_BYTES: usize = 4 << 20;

pub(super) fn check(text: &str, file: &Path, includes: &mut Includes) -> Result<()> {
    let has = |part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    if text.len() < LARGE_BYTES && !has("<!ENTITY") && !has("<file") {
        return Ok(());
    }
    includes.looking_ahead(|includes| {
        let mut census = Census {
            entities: Entities::new(includes),
            tally: &mut Tally::default(),
            modules: &mut HashSet::from([file.canonicalize().unwrap_or_else(|_| file.into())]),
            module_depth: 0,
            skips_tags: false,
        };
        match census.scan(text, Lines::of_file(file)) {
            Err(Stop::Limit(error)) if includes.bytes() >= LARGE_BYTES => Err(error),
            Err(Stop::Fault(Some(error))) if includes.are_too_large() => Err(error),
            _ => Ok(()),
        }
    })
}

enum Stop {
    Limit(DetectorError),
    Fault(Option<DetectorError>),
}

impl From<DetectorError> for Stop {
    fn from(error: DetectorError) -> Self {
        Self::Fault(Some(error))
    }
}

type Scanned<T> = std::result::Result<T, Stop>;

/// Finds the lines of rising positions in a text.
struct Lines {
    origin: Origin,
    /// The position that `origin` stands for; none in an entity's text, which has no lines of its own.
    counted: Option<usize>,
}

impl Lines {
    fn of_file(file: &Path) -> Self {
        let origin = Origin {
            file: Some(file.into()),
            line: 1,
        };
        Self {
            origin,
            counted: Some(0),
        }
    }

    fn at(&mut self, text: &str, position: usize) -> &Origin {
        if let Some(counted) = &mut self.counted {
            let passed = &text.as_bytes()[*counted..position];
            self.origin.line += memchr::memchr_iter(b'\n', passed).count() as u32;
            *counted = position;
        }
        &self.origin
    }
}

struct Census<'a> {
    entities: Entities<'a>,
    tally: &'a mut Tally,
    /// Those that have been met, of which each is read once.
    modules: &'a mut HashSet<PathBuf>,
    module_depth: usize,
    /// If the declared files are too large together, it only remains to see that they are used.
    skips_tags: bool,
}

impl Census<'_> {
    fn scan(&mut self, text: &str, mut lines: Lines) -> Scanned<()> {
        let mut passed = 0;
        while let Some(start) = self.next_start(text.as_bytes(), passed) {
            passed = start + 1;
            let rest = &text[start..];
            match rest.as_bytes() {
                [b'&', ..] => self.reference(&rest[1..], lines.at(text, start))?,
                [_, b'!' | b'?', ..] => {
                    passed = start + self.markup(rest, lines.at(text, start))?;
                }
                [_, b'/', ..] => {
                    let (tag, _) = split_tag(&rest[2..]);
                    passed += tag.len();
                    self.tally.close(tag);
                }
                _ => {
                    let (tag, attributes) = split_tag(&rest[1..]);
                    passed += tag.len();
                    if let Some(cause) = self.tally.open(tag, attributes) {
                        return Err(Stop::Limit(lines.at(text, start).error(cause)));
                    }
                    if tag == "file" && self.tally.is_in_placement() {
                        self.module(attributes, lines.at(text, start))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The first tag, reference or other markup from `passed` on.
    fn next_start(&self, text: &[u8], passed: usize) -> Option<usize> {
        let rest = &text[passed..];
        if !self.skips_tags {
            // Most tags follow the last at once, or on the next line.
            let near = rest
                .iter()
                .take(4)
                .position(|byte| matches!(byte, b'<' | b'&'));
            return Some(passed + near.or_else(|| memchr::memchr2(b'<', b'&', rest))?);
        }
        memchr::memchr3_iter(b'&', b'!', b'?', rest).find_map(|at| match rest[..=at] {
            [.., b'&'] => Some(passed + at),
            [.., b'<', _] => Some(passed + at - 1),
            _ => None,
        })
    }

    /// The length of the comment, declaration or the like that `rest` starts with.
    fn markup(&mut self, rest: &str, at: &Origin) -> Scanned<usize> {
        let mut reader = Reader::from_str(rest);
        if let Event::DocType(body) = reader.read_event().map_err(|_| Stop::Fault(None))? {
            self.entities.declare_doctype(&body, at)?;
            self.skips_tags = self.entities.would_be_too_large();
        }
        Ok(reader.buffer_position() as usize)
    }

    fn reference(&mut self, rest: &str, at: &Origin) -> Scanned<()> {
        let (name, _) = rest.split_once(';').ok_or(Stop::Fault(None))?;
        if character(name).is_none() {
            let Expansion { text, file } = match self.entities.enter(name, at) {
                Err(error) if self.entities.are_at_limit() => return Err(Stop::Limit(error)),
                entered => entered?,
            };
            let lines = file.as_deref().map_or_else(
                || Lines {
                    origin: at.clone(),
                    counted: None,
                },
                Lines::of_file,
            );
            self.scan(&text, lines)?;
            self.entities.leave();
        }
        Ok(())
    }

    fn module(&mut self, attributes: &str, at: &Origin) -> Scanned<()> {
        let Some(written) = attribute(attributes, "name").filter(|name| !name.contains('&')) else {
            return Ok(());
        };
        let [file, identity] = module_paths(&written, at)?;
        if self.module_depth == MAX_MODULE_DEPTH || !self.modules.insert(identity) {
            return Ok(());
        }
        let text = self.entities.includes.text(&file, at)?;
        let holder = self.tally.enter_module();
        let mut within = Census {
            entities: Entities::new(self.entities.includes),
            tally: self.tally,
            modules: self.modules,
            module_depth: self.module_depth + 1,
            skips_tags: false,
        };
        within.scan(&text, Lines::of_file(&file))?;
        self.tally.leave_module(holder);
        Ok(())
    }
}

/// The name that `rest` starts with, and all that follows it.
fn split_tag(rest: &str) -> (&str, &str) {
    let ends = |byte| matches!(byte, 0..=b' ' | b'/' | b'<' | b'>');
    rest.split_at(rest.bytes().position(ends).unwrap_or(rest.len()))
}
