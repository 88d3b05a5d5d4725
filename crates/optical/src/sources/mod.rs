//! Sources of light: checked, and turned into what the kernel draws from.

mod beam;
mod cerenkov;
mod genstep;
mod given;
mod line;
mod muon;
mod prepare;
mod scintillation;
mod seams;
mod torch;
mod track;
mod world;

pub use beam::Beam;
pub use muon::{Muon, MuonLight, muon_gensteps};
pub use photora_kernel_optical::source::BeamShape;
pub use seams::Seam;

use crate::OpticalError;
use cerenkov::Radiator;
use photora_detector::{Detector, Material, Property};
use photora_kernel_optical::source::{Emission, IndexKnot, Sources, SpectrumCell};
use photora_runtime::{Device, Table};
use scintillation::Scintillator;

/// One step that makes light, in Opticks' layout.
pub type Genstep = [[f32; 4]; 6];
/// One photon or hit, in Opticks' layout.
pub type PhotonRow = [[f32; 4]; 4];

/// The light of one event.
#[derive(Clone, Debug, PartialEq)]
pub enum Light {
    /// A simple source.
    Beam {
        /// The source.
        beam: Beam,
        /// How many photons it emits.
        photons: u64,
    },
    /// Gensteps, input photons or both.
    Steps {
        /// With none, the input photons are the whole event.
        gensteps: Vec<Genstep>,
        /// Each genstep of type 19 takes the next ones.
        photons: Vec<PhotonRow>,
    },
}

/// A checked source of at least one photon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prepared {
    /// What the kernel draws from.
    pub emission: Emission,
    /// How many photons it emits.
    pub photons: u64,
    /// The first of the event's input photons that it takes, if it takes any.
    pub first_input: Option<usize>,
}

/// A value, or why there is none, in words that follow the name of the source.
type Checked<T> = Result<T, String>;

/// A property's energies in eV, each with its value.
type Rows<'a> = &'a [[f64; 2]];

/// What the materials of a detector need to make light.
///
/// A material's faults are kept until a genstep needs it, so they do not stop other sources.
pub struct SourceTables {
    /// Its threads check large events.
    device: Device,
    indices: Table<IndexKnot>,
    spectra: Table<SpectrumCell>,
    radiators: Vec<Checked<Radiator>>,
    scintillators: Vec<Checked<Scintillator>>,
}

impl SourceTables {
    /// Builds the tables on `device`.
    pub fn new(device: &Device, detector: &Detector) -> Result<Self, OpticalError> {
        // A device cannot hold an empty table.
        let mut indices = vec![bytemuck::Zeroable::zeroed()];
        let mut spectra = vec![bytemuck::Zeroable::zeroed()];
        let (mut radiators, mut scintillators) = (Vec::new(), Vec::new());
        for material in &detector.materials {
            radiators.push(Radiator::new(material, &mut indices));
            scintillators.push(Scintillator::new(material, &mut spectra));
        }
        Ok(Self {
            device: device.clone(),
            indices: Table::new(device, indices)?,
            spectra: Table::new(device, spectra)?,
            radiators,
            scintillators,
        })
    }

    /// The tables, as a kernel reads them.
    pub fn view(&self) -> Sources<'_> {
        Sources {
            indices: self.indices.view(),
            spectra: self.spectra.view(),
        }
    }
}

/// Lengths (mm) and times (ns) up to this size have squares that single precision can hold.
const LARGEST: f64 = 1e18;

fn require(holds: bool, cause: impl FnOnce() -> String) -> Checked<()> {
    if holds { Ok(()) } else { Err(cause()) }
}

fn check_wavelength(wavelength_nm: f64) -> Checked<()> {
    require((1e-2..=1e7).contains(&wavelength_nm), || {
        // It is used in single precision, and a wider type would show digits that nobody gave.
        let shown = wavelength_nm as f32;
        format!("the wavelength {shown} nm is not between 0.01 and 1e7 nm")
    })
}

fn unit(vector: glam::DVec3, name: &str) -> Checked<glam::DVec3> {
    vector
        .try_normalize()
        .ok_or_else(|| format!("the {name} is zero"))
}

/// The table that a material has under `name`, if any. No entry may be negative.
fn table<'a>(material: &'a Material, name: &str) -> Checked<Option<Rows<'a>>> {
    let fault = match material.properties.get(name) {
        None => return Ok(None),
        Some(Property::Table(rows)) if !rows.is_empty() => {
            let in_range = |value: &f64| (0.0..LARGEST).contains(value);
            if rows.as_flattened().iter().all(in_range) {
                return Ok(Some(rows));
            }
            "has a negative or huge entry"
        }
        Some(_) => "must have two columns, energy and value",
    };
    Err(format!(
        "the {name} of material '{}' {fault}",
        material.name
    ))
}

/// The constant that a material has under the first of `names` that it has at all.
fn constant(material: &Material, names: &[&str]) -> Checked<Option<f64>> {
    let mut found = names
        .iter()
        .filter_map(|name| Some((name, material.properties.get(name)?)));
    match found.next() {
        None => Ok(None),
        Some((_, &Property::Constant(value))) if (0.0..LARGEST).contains(&value) => Ok(Some(value)),
        Some((name, _)) => Err(format!(
            "the {name} of material '{}' must be one number, not below 0",
            material.name
        )),
    }
}
