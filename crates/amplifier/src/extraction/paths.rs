//! A short pulse on its paths through the cells, after Frantz and Nodvik.
//!
//! A path that brings n photons to a part of a cell takes n' = nₛ ln(1 + G (exp(n / nₛ) − 1))
//! on, with the small-signal gain G and the saturation fluence hν / (σₑ + σₐ) times its area as nₛ.
//! The ions lose exactly n' − n.

use std::rc::Rc;

use photora_medium::CrossSections;

use crate::cells::Cells;
use crate::input::Seed;
use crate::optics::{Beamlet, Entry};

/// A smaller overlap, as a share of a cell, is an error of the tracing.
const LEAST_OVERLAP: f64 = 1e-3;

/// An evenly bright part of a beamlet, while the pulse passes.
#[derive(Clone)]
pub struct Path<'a> {
    entries: &'a [Entry],
    /// Its share of the beamlet's cross section, and so of each entry's volume.
    area_share: f64,
    /// What faces leave of the light before each entry, and after the last.
    kept: Rc<[f64]>,
    /// Each entry keeps its own part of a cell from pass to pass, since ions do not move.
    excited: Vec<f64>,
}

impl<'a> Path<'a> {
    pub fn new(beamlet: &'a Beamlet, excited: &[f64]) -> Self {
        let at_first = |(kept, entries): (f64, &[Entry])| {
            std::iter::once(kept)
                .chain(std::iter::repeat(1.0))
                .take(entries.len())
        };
        Self {
            entries: &beamlet.entries,
            area_share: 1.0,
            kept: beamlet
                .stages()
                .flat_map(at_first)
                .chain([beamlet.through])
                .collect(),
            excited: beamlet
                .entries
                .iter()
                .map(|entry| excited[entry.cell as usize])
                .collect(),
        }
    }

    pub fn narrowed(&self, area_share: f64) -> Self {
        Self {
            area_share,
            ..self.clone()
        }
    }
}

/// The cells while the pulse passes.
pub struct State {
    /// The mean over each cell.
    pub excited: Vec<f64>,
    /// The excited fraction of the part of each cell where paths overlap. `None`: each path goes as if alone.
    pooled: Option<Vec<f64>>,
    /// The photons that each cell's bulk loss has taken.
    pub absorbed: Vec<f64>,
    pub gained: f64,
}

impl State {
    pub fn new(excited: &[f64], is_pooled: bool) -> Self {
        Self {
            excited: excited.to_vec(),
            pooled: is_pooled.then(|| excited.to_vec()),
            absorbed: vec![0.0; excited.len()],
            gained: 0.0,
        }
    }
}

/// The medium, as a seed meets it.
pub struct Course<'a> {
    seed: &'a Seed,
    cells: &'a Cells<'a>,
    sigma: Vec<CrossSections>,
    /// The share of each cell that must be covered twice, since the beamlets' volumes exceed its own.
    overlap: Vec<f64>,
}

impl<'a> Course<'a> {
    pub fn new<'b>(
        seed: &'a Seed,
        cells: &'a Cells,
        wavelength_nm: f64,
        beamlets: impl Iterator<Item = &'b Beamlet>,
    ) -> Self {
        let mut covered_cm3 = vec![0.0; cells.all.len()];
        for entry in beamlets.flat_map(|beamlet| &beamlet.entries) {
            covered_cm3[entry.cell as usize] += f64::from(entry.volume_cm3);
        }
        let overlap = (covered_cm3.into_iter().zip(&cells.all))
            .map(|(covered_cm3, cell)| (covered_cm3 / cell.volume_cm3 - 1.0).min(1.0))
            .map(|overlap| {
                if overlap > LEAST_OVERLAP {
                    overlap
                } else {
                    0.0
                }
            });
        Self {
            seed,
            cells,
            sigma: cells.cross_sections(wavelength_nm),
            overlap: overlap.collect(),
        }
    }

    /// Whether a beamlet shares ions with others.
    pub fn is_crossed(&self, beamlet: &Beamlet) -> bool {
        (beamlet.entries.iter()).any(|entry| self.overlap[entry.cell as usize] > 0.0)
    }

    /// Takes photons from the end of the last pass through this one.
    pub fn cross(&self, path: &mut Path, pass: usize, mut photons: f64, state: &mut State) -> f64 {
        if pass > 0 {
            photons *= 1.0 - self.seed.loss_per_pass;
        }
        let (is_backwards, count) = (self.seed.alternate && pass % 2 == 1, path.entries.len());
        for step in 0..count {
            let (index, before) = if is_backwards {
                (count - 1 - step, count - step)
            } else {
                (step, step)
            };
            photons *= path.kept[before];
            photons = self.amplify(path, index, photons, state);
        }
        photons * path.kept[if is_backwards { 0 } else { count }]
    }

    /// One entry, with half of its bulk loss on either side.
    fn amplify(&self, path: &mut Path, entry: usize, arriving: f64, state: &mut State) -> f64 {
        let (part, entry) = (&mut path.excited[entry], &path.entries[entry]);
        let (index, length_cm) = (entry.cell as usize, f64::from(entry.length_cm));
        let (cell, volume_cm3) = (
            &self.cells.all[index],
            path.area_share * f64::from(entry.volume_cm3),
        );
        let sigma = self.sigma[cell.kind as usize];
        let half_kept = (-0.5 * cell.loss_per_cm * length_cm).exp();
        let entering = arriving * half_kept;
        let mut amplified = entering;
        let saturation = volume_cm3 / (length_cm * (sigma.emission_cm2 + sigma.absorption_cm2));
        if saturation.is_normal() {
            // A share of the entry's length, through the ions of some volume.
            let mut drain = |share: f64, excited: &mut f64, volume_cm3: f64| {
                let gain_per_cm = cell.gain_per_cm(sigma, *excited) + cell.loss_per_cm;
                let before = amplified;
                amplified = saturation
                    * frantz_nodvik(before / saturation, gain_per_cm * share * length_cm);
                *excited = (*excited - (amplified - before) / (cell.ions_per_cm3 * volume_cm3))
                    .clamp(0.0, 1.0);
            };
            // Of volumes that add up to 1 + o cells, 2 o lie in the overlap o.
            let (overlap, mut own) = (self.overlap[index], 1.0);
            if let Some(pooled) = state.pooled.as_mut().filter(|_| overlap > 0.0) {
                own = (1.0 - overlap) / (1.0 + overlap);
                drain(1.0 - own, &mut pooled[index], overlap * cell.volume_cm3);
            }
            if own > 0.0 {
                drain(own, part, own * volume_cm3);
            }
            let excited = &mut state.excited[index];
            *excited = (*excited - (amplified - entering) / cell.ions).clamp(0.0, 1.0);
        }
        state.absorbed[index] += (arriving + amplified) * (1.0 - half_kept);
        state.gained += amplified * half_kept - arriving;
        amplified * half_kept
    }
}

/// ln(1 + G (eˣ − 1)) for G = exp(`exponent`), free of overflow.
fn frantz_nodvik(x: f64, exponent: f64) -> f64 {
    let logarithm = exponent + x + (-(-x).exp_m1()).ln();
    logarithm.max(0.0) + (-logarithm.abs()).exp().ln_1p()
}
