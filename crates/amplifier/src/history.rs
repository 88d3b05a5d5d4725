//! What a run reports.

use photora_ase::LasingPath;
use serde::{Deserialize, Serialize};

/// The result of a run. After parasitic lasing it ends at the crossing of the threshold.
#[derive(Clone, Debug)]
pub struct History {
    /// How far to trust it.
    pub status: Status,
    /// The state at each requested time that was reached, and at the crossing of the lasing threshold.
    pub samples: Vec<Sample>,
    /// The fields at each requested time that was reached.
    pub snapshots: Vec<Snapshot>,
    /// The fields when the stored energy was greatest.
    pub peak: Snapshot,
    /// The fields at the end.
    pub last: Snapshot,
    /// The heat that each cell has received by the end.
    pub heat_j_per_cm3: Vec<f64>,
    /// The margin to parasitic lasing at the start and after each step; empty without ASE.
    pub margins: Vec<Margin>,
    /// The trapped path that came closest to lasing, and when.
    pub worst_path: Option<(f64, LasingPath)>,
    /// What became of each pump on its way in.
    pub pumps: Vec<PumpDelivery>,
    /// What the seed extracted, if there is one and its time was reached.
    pub extraction: Option<Extraction>,
    /// The wavelength of the gain and of the extractable energy.
    pub probe_wavelength_nm: f64,
    /// A point on the line of the gain.
    pub probe_position_cm: [f64; 3],
    /// The work done.
    pub work: Work,
    /// Doubts about the input or the result, as sentences.
    pub warnings: Vec<String>,
}

/// How far to trust a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It reached its end within its tolerances.
    Ok,
    /// It reached its end, but an ASE solve missed its tolerance at the greatest ray count.
    NotConverged,
    /// It stopped where a trapped path reached the threshold of lasing.
    ParasiticLasing {
        /// The time of the crossing.
        time_s: f64,
    },
}

/// The whole medium at one time. Where a pulse jumps, rates are those just before the jump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The time.
    pub time_s: f64,
    /// Small-signal gain of a single pass along the probe: exp(∫ g dl).
    pub gain: f64,
    /// The excited ions times the energy of their upper level.
    pub stored_energy_j: f64,
    /// What light at the probe's wavelength could take before every cell is transparent.
    pub extractable_energy_j: f64,
    /// The share of all ions that are excited.
    pub mean_excited: f64,
    /// The largest excited fraction of any cell.
    pub greatest_excited: f64,
    /// Photons per second.
    pub photon_rates: Photons,
    /// Photons since time zero.
    pub photons: Photons,
    /// Powers, in W.
    pub power_w: Energies,
    /// Energies since time zero, in J.
    pub energy_j: Energies,
}

/// The balance of fluorescence and ASE: spontaneous + stimulated = reabsorbed + cladding + bulk loss + escaped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Photons {
    /// Emitted spontaneously.
    pub spontaneous: f64,
    /// Emitted under the stimulus of ASE.
    pub stimulated: f64,
    /// Absorbed by ions in the ground state.
    pub reabsorbed: f64,
    /// Absorbed in cladding.
    pub cladding: f64,
    /// Absorbed by the bulk loss of other materials.
    pub bulk_loss: f64,
    /// Left through the outer faces, as tallied there, independently of the other terms.
    pub escaped: f64,
}

impl Photons {
    /// (sources − sinks) / sources, which is zero for an exact result.
    pub fn closure(&self) -> f64 {
        let sources = self.spontaneous + self.stimulated;
        let sinks = self.reabsorbed + self.cladding + self.bulk_loss + self.escaped;
        if sources > 0.0 {
            (sources - sinks) / sources
        } else {
            0.0
        }
    }

    pub(crate) fn add_scaled(&mut self, other: &Self, factor: f64) {
        self.spontaneous += factor * other.spontaneous;
        self.stimulated += factor * other.stimulated;
        self.reabsorbed += factor * other.reabsorbed;
        self.cladding += factor * other.cladding;
        self.bulk_loss += factor * other.bulk_loss;
        self.escaped += factor * other.escaped;
    }
}

/// The balance of energy: pump absorbed = stored + heat + radiated + extracted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Energies {
    /// All pump light, outside the medium.
    pub pump: f64,
    /// What the pump beams lose inside the medium, to ions, bulk loss and cladding.
    pub pump_absorbed: f64,
    /// The growth of the stored energy.
    pub stored: f64,
    /// Heat in all cells: quantum defects, bulk loss and cladding.
    pub heat: f64,
    /// The part of the heat that arises in cladding.
    pub cladding_heat: f64,
    /// Fluorescence and ASE: what is emitted, less what is absorbed again.
    pub radiated: f64,
    /// What the seed gains inside the medium; as a power, zero.
    pub extracted: f64,
}

impl Energies {
    /// (sources − sinks) / sources, which is zero for an exact result. Released storage is a source.
    pub fn closure(&self) -> f64 {
        let sources = self.pump_absorbed + (-self.stored).max(0.0) + (-self.extracted).max(0.0);
        let excess = self.pump_absorbed - self.stored - self.heat - self.radiated - self.extracted;
        if sources > 0.0 { excess / sources } else { 0.0 }
    }

    pub(crate) fn add_scaled(&mut self, other: &Self, factor: f64) {
        self.pump += factor * other.pump;
        self.pump_absorbed += factor * other.pump_absorbed;
        self.stored += factor * other.stored;
        self.heat += factor * other.heat;
        self.cladding_heat += factor * other.cladding_heat;
        self.radiated += factor * other.radiated;
        self.extracted += factor * other.extracted;
    }
}

/// The fields at one time, with one entry per cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The time.
    pub time_s: f64,
    /// The excited fraction.
    pub excited: Vec<f64>,
    /// The heat that arises.
    pub heat_w_per_cm3: Vec<f64>,
    /// The flux of ASE, in photons/cm²/s.
    pub ase_flux: Vec<f64>,
    /// The single-pass gain on lines parallel to the probe; 1 where they miss the medium.
    pub gain_map: Map,
}

/// Values on a grid across a beam. For a beam along z, the axes are x and y.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The direction of the first axis.
    pub u_axis: [f64; 3],
    /// The direction of the second axis.
    pub v_axis: [f64; 3],
    /// The centres of the columns: a point's component along the first axis.
    pub u_cm: Vec<f64>,
    /// The centres of the rows.
    pub v_cm: Vec<f64>,
    /// At column + columns × row.
    pub values: Vec<f64>,
}

/// The margin to parasitic lasing at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Margin {
    /// The time.
    pub time_s: f64,
    /// Stimulated emission over all losses on the worst trapped path: 1 is the threshold; 0 if there is no such path.
    pub ratio: f64,
}

/// A pump's power at the peak of its pulse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PumpDelivery {
    /// In the whole beam.
    pub power_w: f64,
    /// The part that does not meet its face.
    pub missed_w: f64,
    /// The part that the face turns away.
    pub reflected_w: f64,
}

/// What the seed did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// When it arrived.
    pub time_s: f64,
    /// Its wavelength.
    pub wavelength_nm: f64,
    /// The energy of the whole seed.
    pub input_energy_j: f64,
    /// The part of it that does not meet its face.
    pub missed_energy_j: f64,
    /// Its energy as it leaves the medium after each pass.
    pub pass_energies_j: Vec<f64>,
    /// The stored energy before it.
    pub stored_before_j: f64,
    /// The stored energy after it.
    pub stored_after_j: f64,
    /// (output energy − input energy that meets the face) / stored energy before; 0 if none was stored.
    pub efficiency: f64,
    /// The fluence after the last pass in J/cm², across the beam where each part of it first entered.
    pub fluence_map: Map,
    /// The excited fraction left in each cell.
    pub excited: Vec<f64>,
    /// Whether its wings, where they are cut off as dark, grew to a fluence that counts.
    #[serde(default)]
    pub has_cut_wings: bool,
}

/// The work of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Accepted steps from one ASE solve to the next.
    pub steps: usize,
    /// Such steps that were tried and taken back.
    pub rejected_steps: usize,
    /// Accepted steps of the rate equations within them.
    pub inner_steps: usize,
    /// ASE solves.
    pub solves: usize,
    /// Their rays.
    pub rays: u64,
    /// Solves that were used although some cell missed the tolerance.
    pub unconverged_solves: usize,
    /// Rays that the solver had to cut off.
    pub cut_off_rays: u64,
}
