//! The checked model of a particle detector: solids, volumes, materials and surfaces (internal).
//!
//! Lengths are in mm, angles in radians, times in ns and photon energies in eV. Links are indices
//! into the lists of a [`Detector`].

mod check;
mod error;
mod optics;
mod polygon;
mod query;
mod solid;
mod structure;

pub use check::{MAX_CORNERS, MAX_LENGTH_MM, enclosed_volume};
pub use error::{DetectorError, Origin};
pub use optics::{
    Finish, Material, MaterialId, Properties, Property, Surface, SurfaceId, SurfaceKind,
    SurfaceModel,
};
pub use query::{Used, without_address};
pub use solid::{Operand, Operation, Section, Sector, Shape, Solid, SolidId};
pub use structure::{Auxiliary, Border, Detector, Placement, PlacementId, Volume, VolumeId};
