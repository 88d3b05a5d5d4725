//! The slow reference: every level in every bin by adaptive quadrature of the formulas themselves.
//!
//! It shares no polynomial, table or exponential with the kernel.

use super::SpectrumSettings;
use super::cells::{Mixture, States};
use super::free_free::FreeFree;
use photora_atomic::constants::BOLTZMANN_EV_PER_K;
use photora_runtime::{Progress, RuntimeError};
use rayon::prelude::*;

/// On the difference between Gauss's and Kronrod's sums. Kronrod's error is far smaller.
const TOLERANCE: f64 = 1e-9;
/// Beyond this many kT, less than 1e-17 of an integral is left.
const FARTHEST_KT: f64 = 40.0;
const MOST_HALVINGS: u32 = 24;
/// The positive nodes of Kronrod's extension of Gauss's 3-point rule, with the weights of both.
const NODES: [(f64, f64, f64); 3] = [
    (0.434_243_749_346_802_6, 0.401_397_414_775_962_2, 0.0),
    (0.774_596_669_241_483_4, 0.268_488_089_868_333_4, 5.0 / 9.0),
    (0.960_491_268_708_020_3, 0.104_656_226_026_467_3, 0.0),
];
/// The weights of the node at 0.
const CENTRE: (f64, f64) = (0.450_916_538_658_474_1, 8.0 / 9.0);

/// The photons that one of the `states` emits into each of `bins`.
pub(super) fn photons(
    mixture: &Mixture,
    settings: &SpectrumSettings,
    (states, index): (&dyn States, usize),
    bins: &[usize],
    progress: &Progress,
) -> Result<Vec<f64>, RuntimeError> {
    let temperature_k = states.temperature_k(index);
    let kt = BOLTZMANN_EV_PER_K * temperature_k;
    let mut populations = vec![0.0; mixture.ions.len()];
    mixture.populations(states, index, &mut populations);
    let gaunt = mixture.data.free_free();
    let free_free = FreeFree::new(gaunt, temperature_k, &mixture.ions, &populations);
    let in_bin = |&bin: &usize| {
        progress.check()?;
        let (lower_ev, width_ev) = settings.emitted_bin_ev(bin);
        // ∫ shape(E) exp(−(E − edge)/kT) dE over the part of the bin above the edge.
        let above = |edge_ev: f64, shape: &dyn Fn(f64) -> f64| {
            let start_ev = lower_ev.max(edge_ev);
            let decay = ((edge_ev - start_ev) / kt).exp();
            if decay == 0.0 {
                return 0.0;
            }
            decay * decaying(shape, start_ev, width_ev - (start_ev - lower_ev), kt)
        };
        let mut sum = 0.0;
        if settings.processes.free_free {
            sum += above(0.0, &|energy_ev| free_free.photons_by_charge(energy_ev));
        }
        for (&ion, &population) in mixture.ions.iter().zip(&populations) {
            if settings.processes.recombination && population != 0.0 {
                for level in mixture.data.levels(ion) {
                    let integral = above(level.binding_ev, &|energy| level.milne_factor(energy));
                    sum += population * integral / kt.powf(1.5);
                }
            }
        }
        Ok(sum / (1.0 + settings.redshift))
    };
    bins.par_iter().map(in_bin).collect()
}

/// ∫ shape(start + x) exp(−x/kT) dx from 0 to `width_ev`, in pieces too short to hide a feature.
fn decaying(shape: &dyn Fn(f64) -> f64, start_ev: f64, width_ev: f64, kt: f64) -> f64 {
    let integrand = |x: f64| shape(start_ev + x) * (-x / kt).exp();
    let end = width_ev.min(FARTHEST_KT * kt);
    let (mut sum, mut from) = (0.0, 0.0);
    while from < end {
        let to = end.min(from + (4.0 * kt).min(start_ev + from));
        sum += adaptive(&integrand, [from, to], sum, MOST_HALVINGS);
        from = to;
    }
    sum
}

/// An integral, within the tolerance of itself or of the `whole` that it is part of.
fn adaptive(integrand: &dyn Fn(f64) -> f64, [from, to]: [f64; 2], whole: f64, depth: u32) -> f64 {
    let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
    let centre = half * integrand(middle);
    let (mut kronrod, mut gauss) = (CENTRE.0 * centre, CENTRE.1 * centre);
    for (x, kronrod_weight, gauss_weight) in NODES {
        let pair = half * (integrand(middle - half * x) + integrand(middle + half * x));
        kronrod += kronrod_weight * pair;
        gauss += gauss_weight * pair;
    }
    let whole = whole.abs().max(kronrod.abs());
    if depth > 0 && (kronrod - gauss).abs() > TOLERANCE * whole + f64::MIN_POSITIVE {
        return adaptive(integrand, [from, middle], whole, depth - 1)
            + adaptive(integrand, [middle, to], whole, depth - 1);
    }
    kronrod
}
