//! Readers and writers of the files that Photora exchanges (internal).
//!
//! A reader knows a file by its content, not its name, and fails with a [`FormatError`] that gives the file, the line
//! and the cause. A writer fails with an [`std::io::Error`] that names the file. `docs/file-formats.md` and
//! `docs/plasma-files.md` describe what each reader accepts.

mod array;
mod atomic;
mod binary;
mod coating;
mod columns;
mod curve;
mod error;
mod fits;
mod gdml;
mod gzip;
pub mod haseongpu;
mod image;
mod ionmix;
mod kinetic;
mod line;
mod mesh;
mod npy;
mod paraview;
mod preview;
mod spectrum;
mod table;
mod text;
mod watch;

pub use array::{Array, least_values_in_text, read_array};
pub use atomic::{
    ChiantiLevels, IonFractions, chianti_from_environment, read_abundances, read_atomic_data,
    read_ion_fractions,
};
pub use coating::read_coating;
pub use columns::{Columns, read_columns};
pub use curve::{Curve, read_pulse_shape, read_pump_spectrum};
pub use error::FormatError;
pub use fits::{Response, TableModel, TableParameter, read_response, write_table_model};
pub use gdml::{parse_gdml, read_gdml};
pub use image::{Image, read_image};
pub use ionmix::{IonmixPoint, IonmixTable, write_ionmix};
pub use kinetic::{ModelEncoding, read_kinetic_model, write_kinetic_model, write_kinetic_model_as};
pub use mesh::{MeshFile, read_mesh};
pub use npy::{NpyElement, NpyFile, NpyStream, read_npy, write_npy};
pub use paraview::{Field, write_legacy_vtk, write_path_vtu, write_vtu};
pub use spectrum::{read_spectrum, read_spectrum_pair};
pub use text::{MAX_TABLE_BYTES, read_text, read_verbatim};
pub use watch::{FileRead, watch_reads};

/// What a file holds, and what the user should know about how it was read.
#[derive(Clone, Debug)]
pub struct Loaded<T> {
    /// The content.
    pub value: T,
    /// Each names the file.
    pub warnings: Vec<String>,
}
