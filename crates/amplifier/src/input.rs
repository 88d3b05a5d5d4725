//! What to compute: the amplifier's pumps, times, probe and seed.

use photora_ase::Sampling;
use photora_medium::{CrossSections, Weighting};

use crate::beam::Beam;
use crate::pulse::Pulse;

/// Everything about a run but its medium.
#[derive(Clone, Debug)]
pub struct Amplifier {
    /// The run goes from time zero to this.
    pub duration_s: f64,
    /// The times of [`crate::History::samples`], ascending, within the run. They do not affect the steps.
    pub sample_times_s: Vec<f64>,
    /// The times of [`crate::History::snapshots`], ascending, within the run.
    pub snapshot_times_s: Vec<f64>,
    /// The excited fraction of each cell at time zero. `None`: no ion is excited.
    pub initial_excited: Option<Vec<f64>>,
    /// Any number of pumps.
    pub pumps: Vec<Pump>,
    /// `None` switches ASE off: all fluorescence then escapes, and no margin to lasing is known.
    pub ase: Option<Ase>,
    /// How fluorescence is spread over the rows of a spectrum.
    pub weighting: Weighting,
    /// The relative error of the excited fraction that one step may make.
    pub step_tolerance: f64,
    /// Where the small-signal gain is reported.
    pub probe: Probe,
    /// A pulse that extracts energy; the run goes on with what it leaves.
    pub seed: Option<Seed>,
}

impl Amplifier {
    /// An unpumped run with ASE, 201 equally spaced samples and no snapshot but that at the peak.
    pub fn new(duration_s: f64) -> Self {
        Self {
            duration_s,
            sample_times_s: equally_spaced(duration_s, 200),
            snapshot_times_s: Vec::new(),
            initial_excited: None,
            pumps: Vec::new(),
            ase: Some(Ase::default()),
            weighting: Weighting::Weighted,
            step_tolerance: 1e-3,
            probe: Probe::default(),
            seed: None,
        }
    }

    /// Times that are closer than this count as the same.
    pub(crate) fn resolution_s(&self) -> f64 {
        1e-13 * self.duration_s
    }
}

/// The ends of `intervals` equal intervals from zero to exactly `duration_s`.
pub fn equally_spaced(duration_s: f64, intervals: usize) -> Vec<f64> {
    let intervals = intervals.max(1);
    (0..=intervals)
        .map(|index| duration_s * (index as f64 / intervals as f64))
        .collect()
}

/// How closely each ASE solve is sampled.
#[derive(Clone, Debug)]
pub struct Ase {
    /// Each solve derives a seed of its own from the one given here.
    pub sampling: Sampling,
}

impl Default for Ase {
    /// 1% per cell and solve. Sums average the noise out, but the gain on one line crosses few cells.
    fn default() -> Self {
        Self {
            sampling: Sampling {
                tolerance: 0.01,
                negligible_share: 0.1,
                ..Sampling::default()
            },
        }
    }
}

/// A pump: a beam with a strength, a spectrum and a shape in time.
#[derive(Clone, Debug)]
pub struct Pump {
    /// Where and how the light enters.
    pub beam: Beam,
    /// Its strength at the peak of the pulse.
    pub strength: PumpStrength,
    /// How its power is spread over wavelength.
    pub spectrum: PumpSpectrum,
    /// Cross sections that replace those of every kind of ion, for this pump at all its wavelengths.
    pub cross_sections: Option<CrossSections>,
    /// Its shape in time.
    pub pulse: Pulse,
    /// One reflectivity for each time that light at the far face is sent back for another pass.
    pub returns: Vec<f64>,
    /// The way in which it is sent back.
    pub return_path: ReturnPath,
}

impl Pump {
    /// A single pass, absorbed with the medium's own cross sections.
    pub fn new(beam: Beam, strength: PumpStrength, spectrum: PumpSpectrum, pulse: Pulse) -> Self {
        Self {
            beam,
            strength,
            spectrum,
            cross_sections: None,
            pulse,
            returns: Vec::new(),
            return_path: ReturnPath::Mirror,
        }
    }
}

/// A pump's strength outside the medium.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PumpStrength {
    /// W/cm² across the beam, where its profile peaks.
    PeakIntensity(f64),
    /// W in the whole beam, with any part that misses the medium.
    Power(f64),
}

/// How a pump's power is spread over wavelength.
#[derive(Clone, Debug, PartialEq)]
pub enum PumpSpectrum {
    /// One wavelength.
    Line {
        /// The wavelength.
        wavelength_nm: f64,
    },
    /// A Gaussian line.
    Gaussian {
        /// Its centre.
        centre_nm: f64,
        /// Its full width at half maximum.
        fwhm_nm: f64,
    },
    /// Power per nm in any scale, linear between the rows and zero outside them.
    Table {
        /// Ascending.
        wavelength_nm: Vec<f64>,
        /// One value per wavelength.
        power: Vec<f64>,
    },
}

/// How pump light comes back for another pass. Both are the same at normal incidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReturnPath {
    /// A mirror on the face reflects it, as in an active mirror.
    Mirror,
    /// Imaging optics send each ray back along its own path.
    Retrace,
}

/// The straight line on which the small-signal gain is reported, and the map around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// A point on the line. `None`: the centre of the volume of the ions, or the nearest of their cells.
    pub position_cm: Option<[f64; 3]>,
    /// The line's direction inside the medium.
    pub direction: [f64; 3],
    /// `None`: the emission peak of the material that holds the most ions.
    pub wavelength_nm: Option<f64>,
    /// Pixels along the longer side of the maps of gain and output fluence.
    pub map_pixels: usize,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            position_cm: None,
            direction: [0.0, 0.0, 1.0],
            wavelength_nm: None,
            map_pixels: 64,
        }
    }
}

/// A pulse, short against every rate of the medium, that is amplified over several passes.
#[derive(Clone, Debug)]
pub struct Seed {
    /// When it arrives. Samples and snapshots at exactly this time show the medium before it.
    pub time_s: f64,
    /// Where and how it enters. It must be collimated.
    pub beam: Beam,
    /// Its strength before the first pass.
    pub strength: SeedStrength,
    /// `None`: the probe's wavelength.
    pub wavelength_nm: Option<f64>,
    /// How often it crosses the medium.
    pub passes: usize,
    /// The share of its energy that is lost between one pass and the next.
    pub loss_per_pass: f64,
    /// Whether every second pass runs backwards.
    pub alternate: bool,
}

impl Seed {
    /// A single pass at the probe's wavelength; further passes would alternate without loss.
    pub fn new(time_s: f64, beam: Beam, strength: SeedStrength) -> Self {
        Self {
            time_s,
            beam,
            strength,
            wavelength_nm: None,
            passes: 1,
            loss_per_pass: 0.0,
            alternate: true,
        }
    }
}

/// A seed's strength outside the medium.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeedStrength {
    /// J/cm² across the beam, where its profile peaks.
    PeakFluence(f64),
    /// J in the whole beam, with any part that misses the medium.
    Energy(f64),
}
