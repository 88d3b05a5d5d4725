//! Counts the parts of a detector from its tags alone. Where those leave a doubt, it counts too few.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use photora_detector::MAX_CORNERS;
use quick_xml::events::attributes::Attributes;

use crate::error::excerpt;
use crate::gdml::link::assembly_fault;
use crate::gdml::placements_fault;
use crate::gdml::read::{matrix_bytes, unrolling_fault};
use crate::gdml::weight::Weight;

/// The most volumes inside each other that can be traced.
const MAX_VOLUME_DEPTH: usize = 256;
/// To note more plain parts of a kind than this would slow the count.
const MAX_NOTED: usize = 100_000;

#[derive(Default)]
pub(super) struct Tally {
    /// The loops around this tag. What they hold is not counted, since they may make no pass.
    open_loops: usize,
    holder: Holder,
    placements: usize,
    /// Of assemblies, and of the volumes that have daughters.
    contents: HashMap<String, Content>,
    other_volumes: PlainNames,
    solid: Option<(String, Weight)>,
    /// Of all solids but the primitives.
    weights: HashMap<String, Weight>,
    primitives: PlainNames,
    /// The name and the corners of the open outline.
    outline: Option<(String, usize)>,
    matrix_bytes: usize,
}

/// The names of the first parts that hold no others, which a later definition cannot take over.
#[derive(Default)]
struct PlainNames {
    /// Names may be long, and a collision only makes the count too low.
    hashes: HashSet<u64>,
    noted: usize,
}

impl PlainNames {
    fn note<'a>(&mut self, name: impl FnOnce() -> Option<Cow<'a, str>>) {
        if self.noted < MAX_NOTED {
            self.noted += 1;
            let hash = name().map(|name| self.hashes.hasher().hash_one(&*name));
            self.hashes.extend(hash);
        }
    }

    fn contains(&self, name: &str) -> bool {
        self.hashes.contains(&self.hashes.hasher().hash_one(name))
    }
}

/// The volume or assembly that is open.
#[derive(Default)]
pub(super) struct Holder {
    name: String,
    is_assembly: bool,
    content: Content,
    is_in_placement: bool,
}

/// What a `physvol` of a volume or an assembly brings.
#[derive(Clone, Copy, Default)]
struct Content {
    placements: usize,
    /// The volumes inside each other.
    volumes: usize,
    /// The assemblies inside each other, with no volume between them.
    assemblies: usize,
}

impl Content {
    const EMPTY_VOLUME: Self = Self {
        placements: 1,
        volumes: 1,
        assemblies: 0,
    };
}

/// The value of an attribute, from the text that follows a tag's name.
pub(super) fn attribute<'a>(attributes: &'a str, name: &str) -> Option<Cow<'a, str>> {
    // This keeps a search that fails from running on through other tags.
    let end = memchr::memchr(b'<', attributes.as_bytes()).unwrap_or(attributes.len());
    let mut all = Attributes::new(&attributes[..end], 0);
    let mut all = all.with_checks(false).map_while(Result::ok);
    all.find(|found| found.key.0 == name)
        .map(|found| found.value)
}

impl Tally {
    pub fn is_in_placement(&self) -> bool {
        self.holder.is_in_placement
    }

    /// Sets aside the holder of a module's placement.
    pub fn enter_module(&mut self) -> Holder {
        std::mem::take(&mut self.holder)
    }

    pub fn leave_module(&mut self, holder: Holder) {
        self.holder = holder;
    }

    /// Takes a start tag, and says which limit it passes, if any.
    pub fn open(&mut self, tag: &str, attributes: &str) -> Option<String> {
        let name = || attribute(attributes, "name").unwrap_or_default().into();
        match tag {
            "loop" => self.open_loops += 1,
            _ if self.open_loops > 0 => {}
            "volume" | "assembly" => {
                // An empty assembly may have no end tag.
                if self.holder.is_assembly {
                    self.close_holder();
                }
                self.holder = Holder {
                    name: name(),
                    is_assembly: tag == "assembly",
                    ..Holder::default()
                };
            }
            "physvol" => self.holder.is_in_placement = true,
            "volumeref" if self.holder.is_in_placement => return self.place_volume(attributes),
            "file" if self.holder.is_in_placement => return self.place(1),
            "parameters" => return self.place(1),
            "replicavol" | "divisionvol" => {
                return self.place(attribute(attributes, "number")?.parse().ok()?);
            }
            "tessellated" => self.solid = Some((name(), Weight::PRIMITIVE)),
            "triangular" => return self.add_triangles(1),
            "quadrangular" => return self.add_triangles(2),
            "first" | "second" | "solid" | "solidref" if self.solid.is_some() => {
                return self.add_operand(attribute(attributes, "ref"));
            }
            "reflectedSolid" => {
                self.solid = Some((name(), Weight::OPERATION));
                let fault = self.add_operand(attribute(attributes, "solid"));
                self.close_solid();
                return fault;
            }
            "rzpoint" | "twoDimVertex" => return self.add_corners(1),
            "zplane" => return self.add_corners(2),
            "matrix" => {
                let values = attribute(attributes, "values")?;
                let count = values.split_ascii_whitespace().count();
                self.matrix_bytes += matrix_bytes(&attribute(attributes, "name")?, count);
                return unrolling_fault(self.matrix_bytes);
            }
            _ if has_operands(tag) => self.solid = Some((name(), Weight::OPERATION)),
            _ if has_outline(tag) => {
                self.primitives.note(|| attribute(attributes, "name"));
                self.outline = Some((name(), 0));
            }
            _ if is_simple_solid(tag) => self.primitives.note(|| attribute(attributes, "name")),
            _ => {}
        }
        None
    }

    /// Takes an end tag.
    pub fn close(&mut self, tag: &str) {
        match tag {
            "loop" => self.open_loops = self.open_loops.saturating_sub(1),
            "physvol" => self.holder.is_in_placement = false,
            "volume" | "assembly" => self.close_holder(),
            "tessellated" | "solids" => self.close_solid(),
            _ if has_operands(tag) => self.close_solid(),
            _ if has_outline(tag) => self.outline = None,
            _ => {}
        }
    }

    fn place_volume(&mut self, attributes: &str) -> Option<String> {
        let known =
            (!self.contents.is_empty()).then(|| self.contents.get(&*attribute(attributes, "ref")?));
        let part = *known.flatten().unwrap_or(&Content::EMPTY_VOLUME);
        let Holder {
            name,
            is_assembly,
            content,
            ..
        } = &mut self.holder;
        content.volumes = content.volumes.max(part.volumes);
        content.assemblies = content.assemblies.max(part.assemblies);
        let fault = match is_assembly {
            true => assembly_fault(content.assemblies + 1),
            false => (content.volumes >= MAX_VOLUME_DEPTH).then(|| {
                format!("volume {} has volumes nested more than {MAX_VOLUME_DEPTH} deep, which is the limit", excerpt(name))
            }),
        };
        fault.or_else(|| self.place(part.placements))
    }

    fn place(&mut self, count: usize) -> Option<String> {
        // An assembly makes no placement until it is used.
        let sum = match self.holder.is_assembly {
            true => &mut self.holder.content.placements,
            false => &mut self.placements,
        };
        *sum = sum.saturating_add(count);
        placements_fault(*sum)
    }

    fn close_holder(&mut self) {
        let Holder {
            name,
            is_assembly,
            mut content,
            ..
        } = std::mem::take(&mut self.holder);
        if is_assembly {
            content.assemblies += usize::from(content.volumes > 0);
        } else if content.volumes > 0 {
            content = Content {
                volumes: content.volumes + 1,
                ..Content::EMPTY_VOLUME
            };
        } else {
            return self.other_volumes.note(|| Some(name.into()));
        }
        if !self.other_volumes.contains(&name) {
            self.contents.entry(name).or_insert(content);
        }
    }

    fn add_triangles(&mut self, count: usize) -> Option<String> {
        let (name, weight) = self.solid.as_mut()?;
        weight.add_triangles(count);
        weight.fault(name)
    }

    fn add_operand(&mut self, operand: Option<Cow<str>>) -> Option<String> {
        let (name, weight) = self.solid.as_mut()?;
        weight.add_operand(*self.weights.get(&*operand?).unwrap_or(&Weight::PRIMITIVE));
        weight.fault(name)
    }

    fn close_solid(&mut self) {
        let solid = self.solid.take();
        if let Some((name, weight)) = solid.filter(|(name, _)| !self.primitives.contains(name)) {
            self.weights.entry(name).or_insert(weight);
        }
    }

    fn add_corners(&mut self, count: usize) -> Option<String> {
        let (name, corners) = self.outline.as_mut()?;
        *corners += count;
        (*corners > MAX_CORNERS).then(|| {
            let name = excerpt(name);
            format!(
                "in the solid {name}, its outline has more corners than the limit of {MAX_CORNERS}"
            )
        })
    }
}

fn has_operands(tag: &str) -> bool {
    matches!(
        tag,
        "union" | "subtraction" | "intersection" | "multiUnion" | "scaledSolid"
    )
}

fn has_outline(tag: &str) -> bool {
    matches!(
        tag,
        "polycone" | "polyhedra" | "genericPolycone" | "genericPolyhedra" | "xtru"
    )
}

/// The primitives that have no outline.
fn is_simple_solid(tag: &str) -> bool {
    matches!(
        tag,
        "box"
            | "tube"
            | "cutTube"
            | "cone"
            | "sphere"
            | "orb"
            | "torus"
            | "ellipsoid"
            | "eltube"
            | "elcone"
            | "paraboloid"
            | "hype"
            | "trd"
            | "trap"
            | "para"
            | "arb8"
            | "tet"
            | "twistedbox"
            | "twistedtrd"
            | "twistedtrap"
            | "twistedtubs"
    )
}
