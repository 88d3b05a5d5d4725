//! What a caller chooses: the rules of a simulation, its events, and what to record.

use crate::{Light, OpticalError};
use photora_detector::VolumeId;
use photora_kernel_optical::transport::records::{StepScale, Wanted};

/// The greatest limit of steps: a trapped photon then still ends within a minute or so.
const MOST_STEPS: u32 = 10_000_000;
/// The most points of a photon's path that can be recorded.
pub const MOST_RECORDED_STEPS: u32 = 100_000;

/// What counts as a hit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum HitRule {
    /// A surface detects the share EFFICIENCY of the photons that it absorbs.
    #[default]
    Geant4,
    /// A surface with EFFICIENCY detects that share of all photons, and absorbs the rest.
    Opticks,
    /// Arriving at one of these volumes, whatever its surface; and Geant4's rule elsewhere.
    Arrival(Vec<VolumeId>),
}

/// The rules of a simulation.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// What counts as a hit.
    pub hit_rule: HitRule,
    /// Whether scintillators re-emit by REEMISSIONPROB, which Geant4 ignores.
    pub reemission: bool,
    /// A photon is cut off after this many steps.
    pub max_steps: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            hit_rule: HitRule::Geant4,
            reemission: false,
            max_steps: 10_000,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), OpticalError> {
        check_range("the limit of steps", self.max_steps, MOST_STEPS)
    }
}

fn check_range(what: &str, value: u32, most: u32) -> Result<(), OpticalError> {
    if (1..=most).contains(&value) {
        return Ok(());
    }
    Err(OpticalError::Input(format!(
        "{what} must be from 1 to {most}, not {value}"
    )))
}

/// The light of one event. Its times count from an origin that only the caller knows.
#[derive(Clone, Debug)]
pub struct Event {
    /// With the seed, this selects the random numbers.
    pub number: u32,
    /// Its photons.
    pub light: Light,
}

/// How photons' paths are recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepRecording {
    /// The points that are kept of each, its birth included.
    pub most: u32,
    /// Whether a point takes 16 bytes instead of 64.
    pub compressed: bool,
}

/// What a run yields besides plain hits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// Counts of histories and ends, and moments.
    pub histories: bool,
    /// Each photon as it ended.
    pub photons: bool,
    /// Each photon's sequences of flags and materials.
    pub sequences: bool,
    /// Each photon's path.
    pub steps: Option<StepRecording>,
    /// Hits of one event and sensor within a time bin of this width merge into the earliest.
    pub merge_window_ns: Option<f64>,
}

impl Recording {
    pub(super) fn wanted(&self, scale: StepScale) -> Result<Wanted, OpticalError> {
        if let Some(steps) = self.steps {
            check_range(
                "the number of recorded steps",
                steps.most,
                MOST_RECORDED_STEPS,
            )?;
        }
        if let Some(window) = self.merge_window_ns
            && !(window.is_normal() && window > 0.0)
        {
            let cause =
                format!("the window for merging hits must be a time above 0, not {window} ns");
            return Err(OpticalError::Input(cause));
        }
        let kinds = [
            (self.histories, Wanted::HISTORIES),
            (self.photons, Wanted::PHOTONS),
            (self.sequences, Wanted::SEQUENCES),
            (
                self.steps.is_some_and(|steps| steps.compressed),
                Wanted::COMPRESSED,
            ),
        ];
        Ok(Wanted {
            kinds: kinds
                .iter()
                .map(|&(wanted, kind)| u32::from(wanted) * kind)
                .sum(),
            steps: self.steps.map_or(0, |steps| steps.most),
            bins_per_ns: self.merge_window_ns.map_or(0.0, |window| 1.0 / window),
            scale,
        })
    }
}
