//! Values for each cell of a grid or a simulation, which may be more than memory holds.

mod column;
mod field;
mod heading;
mod scale;

pub(crate) use column::{Column, history_check, numpy_index, read_edges};
pub(crate) use field::{Agreement, Field};
pub(crate) use heading::written_unit;
pub(crate) use scale::{Conversion, ENERGY, Scale};
