//! The kernel's tables that depend on the levels and the bins, and on no temperature.

use super::cells::Mixture;
use super::fit::Fitter;
use super::{Processes, SpectrumSettings};
use photora_atomic::Level;
use photora_kernel_plasma::continuum::{COEFFICIENTS, Panel, Step, Term};
use rayon::prelude::*;

/// The input of a cell that holds the first ion's weight. Before it comes 1/kT.
pub(super) const FIRST_ION_INPUT: usize = 1;
/// No E² σ(E) varies faster than this power of the energy.
const STEEPEST_POWER: f64 = 12.0;
/// The steps after which a GPU thread's run ends with the next bin.
const RUN_STEPS: usize = 2048;

/// What bins hold, and how closely polynomials follow it.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    /// Whether each photon counts with its energy in eV.
    by_energy: bool,
    panels_per_octave: f64,
    tolerance: f64,
}

impl Measure {
    pub const PHOTONS: Self = Self {
        by_energy: false,
        panels_per_octave: 2.0,
        tolerance: 5e-7,
    };
    /// For integrals over all energies, in which the errors of a fit mostly cancel.
    pub const ENERGY: Self = Self {
        by_energy: true,
        panels_per_octave: 1.0,
        tolerance: 3e-5,
    };

    /// The bounds of the panels that hold `lowest_ev..=highest_ev`. All grids share them.
    fn bounds_ev(self, lowest_ev: f64, highest_ev: f64) -> Vec<f64> {
        let bound = |number: i32| (f64::from(number) / self.panels_per_octave).exp2();
        let near = (lowest_ev.log2() * self.panels_per_octave).floor() as i32;
        let first = near - i32::from(bound(near) > lowest_ev);
        let mut bounds = vec![bound(first)];
        while bounds[bounds.len() - 1] <= highest_ev {
            bounds.push(bound(first + bounds.len() as i32));
        }
        bounds
    }
}

#[derive(Default)]
pub(super) struct Layout {
    pub panels: Vec<Panel>,
    pub terms: Vec<Term>,
    pub steps: Vec<Step>,
    pub runs: Vec<u32>,
    /// The inputs of a cell.
    pub inputs: usize,
}

impl Layout {
    pub fn new(mixture: &Mixture, settings: &SpectrumSettings, measure: Measure) -> Self {
        let (last_ev, last_width_ev) = settings.emitted_bin_ev(settings.bins() - 1);
        let highest_ev = last_ev + last_width_ev;
        let bounds_ev = measure.bounds_ev(settings.emitted_bin_ev(0).0, highest_ev);
        let levels = levels_below(mixture, settings.processes, highest_ev);
        let fitter = Fitter::new();
        let fitted: Vec<_> = bounds_ev
            .par_windows(2)
            .with_max_len(1)
            .map(|bounds| fit_panel(&fitter, &levels, [bounds[0], bounds[1]], measure))
            .collect();

        let mut layout = Self {
            terms: Vec::with_capacity(fitted.iter().map(Vec::len).sum()),
            inputs: FIRST_ION_INPUT + mixture.ions.len(),
            ..Self::default()
        };
        let mut onsets_ev = Vec::new();
        for (bounds, terms) in bounds_ev.windows(2).zip(fitted) {
            let mut free_free_input = 0;
            if settings.processes.free_free {
                free_free_input = layout.inputs as u32;
                layout.inputs += COEFFICIENTS;
            }
            layout.panels.push(Panel {
                centre_ev: 0.5 * (bounds[0] + bounds[1]),
                scale_per_ev: 2.0 / (bounds[1] - bounds[0]),
                slope_per_ev: STEEPEST_POWER / bounds[0],
                first_term: layout.terms.len() as u32,
                free_free_input,
            });
            onsets_ev.extend(terms.iter().map(|(onset_ev, _)| onset_ev));
            layout.terms.extend(terms.iter().map(|(_, term)| term));
        }
        layout.cut_bins(settings, &bounds_ev, &onsets_ev);
        layout
    }

    /// Cuts each bin into steps, wherever a panel ends or a term sets in.
    fn cut_bins(&mut self, settings: &SpectrumSettings, bounds_ev: &[f64], onsets_ev: &[f64]) {
        let (mut panel, mut end_term) = (0, 0);
        let (mut run_start, mut run_panel) = (0, 0);
        self.runs.push(0);
        for bin in 0..settings.bins() {
            let (start_ev, bin_width_ev) = settings.emitted_bin_ev(bin);
            let mut lower_ev = start_ev;
            loop {
                while panel + 1 < self.panels.len() && bounds_ev[panel + 1] <= lower_ev {
                    panel += 1;
                }
                // Onsets increase through all panels.
                while onsets_ev.get(end_term).is_some_and(|&at| at <= lower_ev) {
                    end_term += 1;
                }
                let onset_ev = onsets_ev.get(end_term).copied().unwrap_or(f64::INFINITY);
                let cut_ev = onset_ev.min(bounds_ev[panel + 1]);
                let rest_ev = (bin_width_ev - (lower_ev - start_ev)).max(0.0);
                let ends_bin = cut_ev <= lower_ev || rest_ev <= cut_ev - lower_ev;
                self.steps.push(Step {
                    lower_ev,
                    width_ev: if ends_bin { rest_ev } else { cut_ev - lower_ev },
                    panel: panel as u32,
                    end_term: end_term as u32,
                    bin: bin as u32,
                    ends_bin: ends_bin.into(),
                });
                if ends_bin {
                    break;
                }
                lower_ev = cut_ev;
            }
            let is_long = self.steps.len() - run_start >= RUN_STEPS;
            if is_long || panel != run_panel || bin + 1 == settings.bins() {
                (run_start, run_panel) = (self.steps.len(), panel);
                self.runs.push(run_start as u32);
            }
        }
    }
}

/// The levels that emit below `highest_ev`, each with its ion's place in the mixture.
pub(super) fn levels_below(
    mixture: &Mixture,
    processes: Processes,
    highest_ev: f64,
) -> Vec<(usize, &Level)> {
    if !processes.recombination {
        return Vec::new();
    }
    let ions = mixture.ions.par_iter().enumerate();
    ions.flat_map_iter(|(stage, &ion)| {
        let levels = mixture.data.levels(ion).iter();
        levels.map(move |level| (stage, level))
    })
    .filter(|(_, level)| level.binding_ev < highest_ev)
    .collect()
}

/// The terms of a panel, each with the energy at which it sets in, in that order.
fn fit_panel(
    fitter: &Fitter,
    levels: &[(usize, &Level)],
    [lower_ev, upper_ev]: [f64; 2],
    measure: Measure,
) -> Vec<(f64, Term)> {
    let (centre_ev, half_width_ev) = (0.5 * (lower_ev + upper_ev), 0.5 * (upper_ev - lower_ev));
    let mut terms = Vec::new();
    for &(stage, level) in levels {
        if level.binding_ev >= upper_ev {
            continue;
        }
        let start_ev = level.binding_ev.max(lower_ev);
        let from = (start_ev - centre_ev) / half_width_ev;
        let energy_ev = |x: f64| start_ev + (x - from) * half_width_ev;
        let function = |x: f64| {
            let factor = if measure.by_energy { energy_ev(x) } else { 1.0 };
            factor * level.milne_factor(energy_ev(x))
        };
        // A later piece takes the earlier one away as it sets in.
        let mut earlier = [0.0; COEFFICIENTS];
        fitter.cover(&function, from, measure.tolerance, &mut |x, piece| {
            let term = Term {
                coefficients: std::array::from_fn(|power| piece[power] - earlier[power]),
                binding_ev: level.binding_ev,
                input: (FIRST_ION_INPUT + stage) as u64,
            };
            terms.push((energy_ev(x).min(upper_ev), term));
            earlier = piece;
        });
    }
    terms.sort_by(|a, b| a.0.total_cmp(&b.0));
    terms
}
