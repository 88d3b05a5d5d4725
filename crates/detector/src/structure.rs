//! Volumes, and how they are placed in each other.

use crate::{Material, MaterialId, Origin, Solid, SolidId, Surface, SurfaceId};
use glam::DAffine3;

/// An index into [`Detector::volumes`].
pub type VolumeId = usize;
/// An index into [`Detector::placements`].
pub type PlacementId = usize;

/// A detector. A solid's operands come before it, and so do a volume's daughters: nothing contains
/// itself. The lists may hold parts that the world does not use.
#[derive(Clone, Debug, PartialEq)]
pub struct Detector {
    /// Its solids.
    pub solids: Vec<Solid>,
    /// Its materials.
    pub materials: Vec<Material>,
    /// Its optical surfaces.
    pub surfaces: Vec<Surface>,
    /// Its logical volumes.
    pub volumes: Vec<Volume>,
    /// Its physical volumes, with assemblies and replicas unfolded.
    pub placements: Vec<Placement>,
    /// Its border surfaces, at most one for each ordered pair of placements.
    pub borders: Vec<Border>,
    /// The placement of the world, which is no volume's daughter.
    pub world: PlacementId,
}

/// A logical volume: a solid of one material, less its daughters.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    /// Its name, without any `0x` suffix; others may share it.
    pub name: String,
    /// Where it is defined.
    pub origin: Origin,
    /// Its shape.
    pub solid: SolidId,
    /// What fills it.
    pub material: MaterialId,
    /// What is placed in it.
    pub daughters: Vec<PlacementId>,
    /// Its skin surface.
    pub skin: Option<SurfaceId>,
    /// Its tags, such as `SensDet`.
    pub auxiliaries: Vec<Auxiliary>,
}

/// A tag on a volume.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Auxiliary {
    /// GDML's `auxtype`.
    pub kind: String,
    /// GDML's `auxvalue`.
    pub value: String,
}

/// A physical volume: a logical one, placed in exactly one mother.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// Its name, as Geant4 gives it, without any `0x` suffix.
    pub name: String,
    /// Where it is defined.
    pub origin: Origin,
    /// Its copy number.
    pub copy_number: i32,
    /// What is placed.
    pub volume: VolumeId,
    /// From the volume's frame to the mother's. It keeps lengths, and may reflect.
    pub transform: DAffine3,
}

/// The surface that light meets on its way from one placement into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    /// The placement being left.
    pub from: PlacementId,
    /// The placement being entered.
    pub to: PlacementId,
    /// The surface.
    pub surface: SurfaceId,
}
