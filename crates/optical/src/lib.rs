//! Photora's solver for optical photons in a detector (internal).

mod error;

pub use error::OpticalError;
