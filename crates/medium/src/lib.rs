//! Meshes, materials and surfaces of a laser medium (internal to Photora).
//!
//! Every type checks its input once, when it is made, so that solvers can trust it.
//! Units are cm, s, nm, J and K. This crate knows no file and no solver.

pub mod builtin;
mod error;
mod excitation;
mod ions;
mod medium;
mod mesh;
mod meshing;
mod numerics;
mod overlap;
mod profile;
mod spectrum;
mod surface;
pub mod vector;

pub use error::{MediumError, Part, Result};
pub use excitation::{Decay, Excitation};
pub use ions::{Ions, ROOM_TEMPERATURE_K, photon_energy_j};
pub use medium::{Material, Medium, MediumParts};
pub use mesh::{
    Beyond, BoundaryFace, CellPoints, Crossing, Face, FaceCorners, MAX_CELLS, Mesh, PrismMesh,
    TetrahedralMesh, TriangleMesh,
};
pub use meshing::{
    MAX_MESHED_TRIANGLES, MAX_POLYGON_CORNERS, MAX_REGIONS, MeshPlan, Outline, PlaneMesh,
    Refinement, Region,
};
pub use profile::{Profile, ProfileShape, Shade};
pub use spectrum::{CrossSections, MAX_SPECTRUM_ROWS, Spectrum, Weighting};
pub use surface::{Coating, Reflectance, Surface, fresnel_reflectance};
