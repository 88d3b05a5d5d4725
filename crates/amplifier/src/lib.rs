//! Pump, rate equations and extraction of a laser amplifier (internal to Photora).
//!
//! Describe a run with [`Amplifier`], and [`run`] it on a medium to get its [`History`].
//! Units are cm, s, nm, W and J. `docs/amplifier-methods.md` has the equations.

mod ase_light;
mod balance;
mod beam;
mod cells;
mod columns;
mod error;
mod exponential;
mod extraction;
mod gain;
mod history;
mod inner;
mod input;
mod limits;
mod lines;
mod map;
mod march;
mod optics;
mod outer;
mod pulse;
mod pumping;
mod recorder;
mod run;
mod sample;
mod saved;
mod solver;
mod vector;

pub use beam::{Beam, BeamImage, BeamProfile, Divergence, EntryLoss};
pub use error::{AmplifierError, Subject};
pub use history::{
    Energies, Extraction, History, Map, Margin, Photons, PumpDelivery, Sample, Snapshot, Status,
    Work,
};
pub use input::{
    Amplifier, Ase, Probe, Pump, PumpSpectrum, PumpStrength, ReturnPath, Seed, SeedStrength,
    equally_spaced,
};
pub use limits::{check_numbers, check_paths};
pub use optics::Body;
pub use pulse::{Pulse, PulseShape, Repetition};
pub use run::run;
