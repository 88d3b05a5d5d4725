//! The FITS files of X-ray astronomy: instrument responses in, XSPEC table models out.
//!
//! Only headers and binary tables are needed (FITS standard 4.0, sections 4 and 7.3).

mod read;
mod response;
mod size;
mod table_model;
mod write;

pub use response::{Response, read_response};
pub use table_model::{TableModel, TableParameter, write_table_model};

/// Headers and data are padded to whole blocks.
const BLOCK_BYTES: usize = 2880;
/// One line of a header.
const CARD_BYTES: usize = 80;
