//! Materials and optical surfaces, with their properties under Geant4's names.

use crate::Origin;

/// An index into [`crate::Detector::materials`].
pub type MaterialId = usize;
/// An index into [`crate::Detector::surfaces`].
pub type SurfaceId = usize;

/// A property's values, in Geant4's units: mm, ns and MeV.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    /// One number.
    Constant(f64),
    /// Rows of (photon energy in eV, value), sorted by energy.
    Table(Vec<[f64; 2]>),
}

/// Named properties, in the order of the file, which matters for RINDEX and GROUPVEL.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub Vec<(String, Property)>);

impl Properties {
    /// The last property called `name`.
    pub fn get(&self, name: &str) -> Option<&Property> {
        let mut named = self.0.iter().filter(|(key, _)| key == name);
        named.next_back().map(|(_, property)| property)
    }
}

/// What fills a volume.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its name, without any `0x` suffix.
    pub name: String,
    /// Where it is defined, or first used if it is built in.
    pub origin: Origin,
    /// Its temperature, for a computed Rayleigh length.
    pub temperature_k: f64,
    /// Its optical properties, and any private ones.
    pub properties: Properties,
}

/// How facets are distributed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SurfaceModel {
    /// The surface's value is its polish; 1 is smooth.
    Glisur,
    /// The surface's value is the spread of the facets' slopes.
    Unified,
    /// One that needs measured tables, by its name.
    Unsupported(String),
}

/// What meets at a surface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SurfaceKind {
    /// Light is reflected or absorbed.
    DielectricMetal,
    /// Light may also be refracted.
    DielectricDielectric,
    /// Any other, by its name.
    Unsupported(String),
}

/// How a surface is worked and painted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "Geant4's finishes")]
pub enum Finish {
    Polished,
    PolishedFrontPainted,
    PolishedBackPainted,
    Ground,
    GroundFrontPainted,
    GroundBackPainted,
    /// One that needs measured tables, by its name.
    Unsupported(String),
}

/// An optical surface, for use as a skin or a border.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// Its name, without any `0x` suffix.
    pub name: String,
    /// Where it is defined.
    pub origin: Origin,
    /// Its model.
    pub model: SurfaceModel,
    /// Its type.
    pub kind: SurfaceKind,
    /// Its finish.
    pub finish: Finish,
    /// Its roughness, as the model defines it.
    pub value: f64,
    /// Its optical properties, and any private ones.
    pub properties: Properties,
}
