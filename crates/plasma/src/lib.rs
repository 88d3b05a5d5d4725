//! Photora's solver for ion fractions and spectra of hot plasma (internal).

mod error;
pub mod ions;
pub mod spectrum;

pub use error::PlasmaError;
