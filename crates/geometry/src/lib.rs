//! A detector's geometry as flat tables for the kernels (internal).

mod error;
pub mod solids;

pub use error::GeometryError;
pub use solids::SolidTables;

pub mod display;
