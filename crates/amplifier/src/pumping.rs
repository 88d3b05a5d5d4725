//! The rates that the pumps drive in each cell.

use photora_kernel_base::dispatch::with_best_instructions;
use photora_medium::{Material, Medium};
use photora_runtime::Progress;
use rayon::prelude::*;

use crate::balance::Light;
use crate::cells::Cells;
use crate::columns::map;
use crate::error::{AmplifierError, Fault, Subject, check_strength, share};
use crate::exponential::lanes;
use crate::history::PumpDelivery;
use crate::input::{Pump, PumpStrength};
use crate::lines::{Line, lines, mean_wavelength_nm};
use crate::optics::{Beamlet, Launcher, Purpose, Traced, check_beam};
use crate::pulse::Waveform;

/// The greatest number of return passes.
const MOST_RETURNS: usize = 1000;
/// Beamlets are marched in batches of about this many entries, and in at most `MOST_BATCHES` of them.
const BATCH_ENTRIES: usize = 50_000;
const MOST_BATCHES: usize = 16;
/// The lines of a broad spectrum that are marched together.
const LANES: usize = 8;

/// The pumps' light at one moment.
pub struct PumpLight {
    pub light: Light,
    /// The power of all pumps, outside the medium.
    pub power_w: f64,
    /// What their beams lose in the cells.
    pub absorbed_w: f64,
}

struct TracedPump {
    delivery: PumpDelivery,
    waveform: Waveform,
    lines: Vec<Line>,
    /// They depend on the input alone, so that sums over them do not depend on the threads.
    batches: Vec<Vec<Beamlet>>,
    /// The cells that its light reaches, ascending.
    lit: Vec<u32>,
}

/// All pumps, traced through a medium.
pub struct Pumps<'a> {
    cells: &'a Cells<'a>,
    pumps: Vec<TracedPump>,
    scratch: Scratch,
}

/// Room for marches, with one value per cell and lane.
struct Scratch {
    gain_per_cm: Vec<f64>,
    /// For each batch, ∫ P dl. Zero between marches.
    tracks_cm: Vec<Vec<f64>>,
}

impl<'a> Pumps<'a> {
    pub fn new(
        medium: &Medium,
        cells: &'a Cells,
        pumps: &[Pump],
        run_s: f64,
        progress: &Progress,
        warnings: &mut Vec<String>,
    ) -> Result<Self, AmplifierError> {
        let mut traced_pumps = Vec::new();
        for (index, pump) in pumps.iter().enumerate() {
            let subject = Subject::Pump(index);
            let blame = |fault: Fault| fault.of(subject);
            let waveform = Waveform::new(&pump.pulse, run_s).map_err(blame)?;
            let lines = lines(medium, cells, pump).map_err(blame)?;
            let purpose = purpose(&medium.materials, pump).map_err(blame)?;
            let traced = Launcher::new(medium, &pump.beam)
                .map_err(blame)?
                .trace(purpose, subject, progress)?;
            warn(subject, pump, &traced, &lines, warnings);
            warnings.extend(
                waveform
                    .doubt(run_s)
                    .map(|doubt| format!("{subject} {doubt}")),
            );
            let power_w = match pump.strength {
                PumpStrength::PeakIntensity(intensity_w_per_cm2) => {
                    intensity_w_per_cm2 * traced.area_cm2
                }
                PumpStrength::Power(power_w) => power_w,
            };
            let delivery = PumpDelivery {
                power_w,
                missed_w: power_w * traced.missed,
                reflected_w: power_w * traced.reflected,
            };
            let (batches, lit) = batched(
                traced
                    .patches
                    .into_iter()
                    .flat_map(|patch| patch.beamlets)
                    .collect(),
                cells.all.len(),
                lanes_for(&lines),
            );
            traced_pumps.push(TracedPump {
                delivery,
                waveform,
                lines,
                batches,
                lit,
            });
        }
        let batches = traced_pumps
            .iter()
            .map(|pump| pump.batches.len())
            .max()
            .unwrap_or(0);
        let lanes = traced_pumps
            .iter()
            .map(|pump| lanes_for(&pump.lines))
            .max()
            .unwrap_or(0);
        let zeros = vec![0.0; lanes * cells.all.len()];
        Ok(Self {
            cells,
            pumps: traced_pumps,
            scratch: Scratch {
                tracks_cm: vec![zeros.clone(); batches],
                gain_per_cm: zeros,
            },
        })
    }

    pub fn deliveries(&self) -> Vec<PumpDelivery> {
        self.pumps.iter().map(|pump| pump.delivery).collect()
    }

    /// The first time after `time_s` at which a pulse jumps or bends.
    pub fn next_knot_s(&self, time_s: f64) -> f64 {
        self.pumps
            .iter()
            .map(|pump| pump.waveform.next_knot_s(time_s))
            .fold(f64::INFINITY, f64::min)
    }

    /// Whether a pulse jumps at the knot `time_s`.
    pub fn jumps_at(&self, time_s: f64, resolution_s: f64) -> bool {
        let jump = |waveform: &Waveform| {
            waveform.value(time_s, time_s + resolution_s)
                - waveform.value(time_s, time_s - resolution_s)
        };
        self.pumps
            .iter()
            .any(|pump| jump(&pump.waveform).abs() > 0.01)
    }

    /// A rough figure for the excited fraction that one pulse of any pump brings about in each cell.
    pub fn rough_excitation(&mut self) -> Vec<f64> {
        let unexcited = vec![0.0; self.cells.all.len()];
        let mut rough = unexcited.clone();
        for index in 0..self.pumps.len() {
            let light = self
                .shine_each(&unexcited, |pump, _| f64::from(pump == index))
                .light;
            let per_pulse = 1.0 / self.pumps[index].waveform.area_s();
            rough = map(
                [
                    &rough,
                    &light.up_per_s,
                    &light.down_per_s,
                    &self.cells.columns.decay_per_s,
                ],
                |[rough, up, down, decay]| rough.max(up / (up + down + decay + per_pulse)),
            );
        }
        rough
    }

    /// The light for an excited fraction, with each pump at the `amplitude` of its waveform.
    pub fn shine(&mut self, excited: &[f64], amplitude: impl Fn(&Waveform) -> f64) -> PumpLight {
        self.shine_each(excited, |_, waveform| amplitude(waveform))
    }

    fn shine_each(
        &mut self,
        excited: &[f64],
        amplitude: impl Fn(usize, &Waveform) -> f64,
    ) -> PumpLight {
        let mut sum = PumpLight {
            light: Light::dark(excited.len()),
            power_w: 0.0,
            absorbed_w: 0.0,
        };
        for (index, pump) in self.pumps.iter().enumerate() {
            let power_w = pump.delivery.power_w * amplitude(index, &pump.waveform);
            if power_w > 0.0 {
                let shine = if lanes_for(&pump.lines) == 1 {
                    TracedPump::shine::<1>
                } else {
                    TracedPump::shine::<LANES>
                };
                shine(
                    pump,
                    power_w,
                    self.cells,
                    excited,
                    &mut self.scratch,
                    &mut sum,
                );
            }
        }
        sum
    }
}

impl TracedPump {
    /// Adds its light to `sum`, marching `L` lines at a time.
    fn shine<const L: usize>(
        &self,
        power_w: f64,
        cells: &Cells,
        excited: &[f64],
        scratch: &mut Scratch,
        sum: &mut PumpLight,
    ) {
        let (gain_per_cm, tracks_cm) = (
            scratch.gain_per_cm.as_chunks_mut::<L>().0,
            &mut scratch.tracks_cm[..self.batches.len()],
        );
        let lit = || {
            self.lit
                .iter()
                .map(|&index| (index as usize, &cells.all[index as usize]))
        };
        sum.power_w += power_w;
        for lines in self.lines.chunks(L) {
            for (index, cell) in lit() {
                let gain =
                    |line: &Line| cell.gain_per_cm(line.sigma[cell.kind as usize], excited[index]);
                gain_per_cm[index] = lanes(|lane| lines.get(lane).map_or(0.0, gain));
            }
            (self.batches.par_iter().zip(&mut *tracks_cm)).for_each(|(batch, track_cm)| {
                with_best_instructions(
                    #[inline(always)]
                    || {
                        for beamlet in batch {
                            beamlet.march(gain_per_cm, track_cm.as_chunks_mut().0);
                        }
                    },
                );
            });
            for (index, cell) in lit() {
                let mut track_cm = [0.0; L];
                for of_batch in tracks_cm.iter_mut() {
                    let part_cm =
                        std::mem::replace(&mut of_batch.as_chunks_mut().0[index], [0.0; L]);
                    track_cm = lanes(|lane| track_cm[lane] + part_cm[lane]);
                }
                let per_cm3 = 1.0 / cell.volume_cm3;
                for ((line, track_cm), gain_per_cm) in
                    lines.iter().zip(track_cm).zip(gain_per_cm[index])
                {
                    let (photon_track, sigma) = (
                        power_w * line.photons_per_j * track_cm,
                        line.sigma[cell.kind as usize],
                    );
                    let [up, down] = [sigma.absorption_cm2, sigma.emission_cm2]
                        .map(|sigma_cm2| sigma_cm2 * photon_track * per_cm3);
                    let defect_j = cell.ions * (line.photon_j - cell.stored_j);
                    sum.light.up_per_s[index] += up;
                    sum.light.down_per_s[index] += down;
                    sum.light.heat_w[index] +=
                        up * defect_j + cell.loss_per_cm * photon_track * line.photon_j;
                    sum.light.heat_slope_w[index] -= (up + down) * defect_j;
                    sum.absorbed_w -= gain_per_cm * photon_track * line.photon_j;
                }
            }
        }
    }
}

fn lanes_for(lines: &[Line]) -> usize {
    if lines.len() > 1 { LANES } else { 1 }
}

pub fn purpose<'a>(materials: &[Material], pump: &'a Pump) -> Result<Purpose<'a>, Fault> {
    Ok(Purpose {
        wavelength_nm: mean_wavelength_nm(materials, pump)?,
        returns: &pump.returns,
        return_path: pump.return_path,
        resolves_profile: false,
    })
}

/// Checks what needs no medium.
pub fn check(pump: &Pump, run_s: f64) -> Result<(), Fault> {
    let (PumpStrength::PeakIntensity(strength) | PumpStrength::Power(strength)) = pump.strength;
    check_strength(strength)?;
    if pump.returns.len() > MOST_RETURNS {
        return Err(Fault::new(
            "returns",
            format!("a pump may return at most {MOST_RETURNS} times"),
        ));
    }
    pump.returns
        .iter()
        .try_for_each(|&reflectivity| share("returns", reflectivity))?;
    Waveform::new(&pump.pulse, run_s)?;
    mean_wavelength_nm(&[], pump)?;
    check_beam(&pump.beam)
}

fn warn(
    subject: Subject,
    pump: &Pump,
    traced: &Traced,
    lines: &[Line],
    warnings: &mut Vec<String>,
) {
    traced.warn_of_entry(&subject.to_string(), warnings);
    if pump.returns.is_empty() && traced.mirrored > 0.2 {
        warnings.push(format!(
            "{subject} makes one pass, although the coating behind reflects {:.1}% of it: give it passes = 2 and a return_reflectivity",
            100.0 * traced.mirrored
        ));
    }
    if traced.is_unresolved {
        warnings.push(format!(
            "{subject} is no wider than a cell, over which its light is spread: refine the mesh"
        ));
    }
    let is_absorbed = |line: &&Line| line.sigma.iter().any(|sigma| sigma.absorption_cm2 > 0.0);
    let absorbed: f64 = lines
        .iter()
        .filter(is_absorbed)
        .map(|line| line.photons_per_j * line.photon_j)
        .sum();
    if absorbed < 0.9 {
        warnings.push(format!(
            "{:.0}% of {subject} lies at wavelengths where no ion has an absorption cross section",
            100.0 * (1.0 - absorbed)
        ));
    }
}

/// Beamlets in batches, and the cells that they reach.
fn batched(beamlets: Vec<Beamlet>, cells: usize, lanes: usize) -> (Vec<Vec<Beamlet>>, Vec<u32>) {
    let mut is_lit = vec![false; cells];
    beamlets
        .iter()
        .flat_map(|beamlet| &beamlet.entries)
        .for_each(|entry| is_lit[entry.cell as usize] = true);
    let entries: usize = beamlets.iter().map(|beamlet| beamlet.entries.len()).sum();
    let count = (entries / BATCH_ENTRIES.max(lanes.max(4) * cells)).clamp(1, MOST_BATCHES);
    let (mut batches, mut before) = (vec![Vec::new(); count], 0);
    for beamlet in beamlets {
        let batch = before * count / (entries + 1);
        before += beamlet.entries.len();
        batches[batch].push(beamlet);
    }
    (
        batches,
        (0..cells as u32)
            .filter(|&cell| is_lit[cell as usize])
            .collect(),
    )
}
