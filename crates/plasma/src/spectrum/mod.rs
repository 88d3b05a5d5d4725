//! Continuum spectra and radiative losses, of single cells or summed over cells.
//!
//! Lines are not included. docs/spectrum-methods.md describes the method.

mod cells;
mod fit;
mod free_free;
mod layout;
mod losses;
mod quadrature;
mod reference;
mod settings;
mod spectrometer;
mod sum;
mod sweep;
pub mod workloads;

pub use cells::Cells;
pub use losses::{Bolometer, Losses};
pub use settings::{LOWEST_PHOTON_EV, Processes, Quadrature, SpectrumSettings};
pub use spectrometer::Spectrometer;
pub use sum::EmissionSum;
