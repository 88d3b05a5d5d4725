//! What happens to a photon in a material and at a boundary, in any frame.
//!
//! The models are Geant4's; `docs/optical-methods.md` gives them, with every known difference.

mod boundary;
mod bulk;
mod curve;
mod dice;
mod dielectric;
mod facet;
mod metal;
mod reflection;
mod scattering;
mod shifting;
mod tables;

pub use boundary::Outcome;
pub use bulk::{Bulk, Interaction};
pub use curve::{Columns, Curve, Curves, Segment};
pub use tables::{
    Emitter, MaterialRow, Optics, SurfaceRow, Traits, material_column, process, surface_column,
};
