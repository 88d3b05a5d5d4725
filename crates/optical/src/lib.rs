//! Photora's solver for optical photons in a detector (internal).

mod error;
mod sources;

pub use error::OpticalError;
pub use sources::{Beam, BeamShape, Genstep, Light, PhotonRow, Prepared, SourceTables};
