//! Photora's solver for optical photons in a detector (internal).

mod error;
mod optics;
mod sources;

pub use error::OpticalError;
pub use optics::{OpticsTables, PhysicsOptions, describe_material, describe_surface, unsupported};
pub use sources::{
    Beam, BeamShape, Genstep, Light, Muon, PhotonRow, Prepared, SourceTables, muon_gensteps,
};
