//! A detector whose parts still refer to each other by name.

use std::collections::HashMap;

use glam::DAffine3;
use photora_detector::{Auxiliary, DetectorError, Material, Origin, Shape, Solid, Surface};

use super::Result;
use super::notes::{Warnings, suggestion};
use super::weight::Weight;
use crate::error::excerpt;

/// All that a file and its modules define. Names still have their `0x` suffixes.
#[derive(Default)]
pub(super) struct Draft {
    pub solids: Registry<SolidDraft>,
    pub materials: Registry<Material>,
    pub surfaces: Registry<Surface>,
    pub volumes: Registry<VolumeDraft>,
    pub skins: Vec<Coating<1>>,
    pub borders: Vec<Coating<2>>,
    pub warnings: Warnings,
}

/// A use of a name.
#[derive(Clone)]
pub(super) struct Reference {
    pub name: String,
    pub origin: Origin,
}

impl Reference {
    pub fn undefined<'a>(
        &self,
        kind: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> DetectorError {
        let (name, hint) = (excerpt(&self.name), suggestion(&self.name, known));
        self.origin
            .error(format!("the {kind} {name} is not defined{hint}"))
    }

    /// For what must be defined before it is used.
    pub fn undefined_above<'a>(
        &self,
        kind: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> DetectorError {
        let (name, hint) = (excerpt(&self.name), suggestion(&self.name, known));
        self.origin.error(format!(
            "the {kind} {name} is not defined before this point{hint}"
        ))
    }
}

pub(super) struct SolidDraft {
    pub solid: Solid,
    /// One for each operand of the shape, whose indices mean nothing yet.
    pub operands: Vec<Reference>,
    pub weight: Weight,
}

/// A volume or an assembly.
pub(super) struct VolumeDraft {
    pub name: String,
    pub origin: Origin,
    /// An assembly has none.
    pub body: Option<Body>,
    pub daughters: Vec<Daughter>,
    pub auxiliaries: Vec<Auxiliary>,
}

pub(super) struct Body {
    pub solid: Reference,
    pub material: Reference,
}

pub(super) struct Daughter {
    /// Empty for the default.
    pub name: String,
    pub origin: Origin,
    pub volume: Reference,
    pub arrangement: Arrangement,
}

pub(super) enum Arrangement {
    Single {
        copy_number: i32,
        transform: DAffine3,
    },
    Slices(Slicing),
    /// Each copy's transform and, unless it is the volume's own, shape.
    Parameterised(Vec<(DAffine3, Option<Shape>)>),
}

/// A `replicavol` or `divisionvol`.
pub(super) struct Slicing {
    /// A division takes its extent from the mother, and needs only one of `count` and `width`; the other is 0.
    pub is_division: bool,
    pub axis: Axis,
    pub count: usize,
    /// In mm or radians, as is `offset`.
    pub width: f64,
    pub offset: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    /// x, y or z, by index.
    Straight(usize),
    Rho,
    Phi,
}

/// A surface on a volume, or between two placements.
pub(super) struct Coating<const N: usize> {
    pub surface: Reference,
    pub on: [Reference; N],
}

/// Parts of one kind. As in Geant4, a name that is defined twice means the first.
pub(super) struct Registry<T> {
    pub items: Vec<T>,
    first: HashMap<String, usize>,
    /// The names that are defined again, each with the place of its second definition.
    repeated: HashMap<String, Origin>,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            first: HashMap::new(),
            repeated: HashMap::new(),
        }
    }
}

impl<T> Registry<T> {
    pub fn add(&mut self, name: String, origin: Origin, item: T) -> usize {
        if self.first.contains_key(&name) {
            self.repeated.entry(name).or_insert(origin);
        } else {
            self.first.insert(name, self.items.len());
        }
        self.items.push(item);
        self.items.len() - 1
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.first.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.first.keys().map(String::as_str)
    }

    /// The index of what `reference` means, with a warning if that is ambiguous.
    pub fn find(
        &self,
        kind: &str,
        reference: &Reference,
        warnings: &mut Warnings,
    ) -> Result<usize> {
        if let Some(again) = self.repeated.get(&reference.name) {
            let name = excerpt(&reference.name);
            warnings.add(
                again,
                format!(
                    "the {kind} {name} is defined again; as in Geant4, references mean the first"
                ),
            );
        }
        self.get(&reference.name)
            .ok_or_else(|| reference.undefined(kind, self.names()))
    }
}
