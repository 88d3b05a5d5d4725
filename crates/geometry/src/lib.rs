//! A detector's geometry as flat tables for the kernels (internal).

mod error;

pub use error::GeometryError;

pub mod display;
