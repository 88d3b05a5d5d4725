//! The thermal free-free Gaunt factor: Sommerfeld's, times a relativistic correction.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::sommerfeld;
use crate::GauntTable;
use crate::constants::{ELECTRON_MASS_EV, FINE_STRUCTURE, RYDBERG_EV};

/// The step of every grid here, in log₁₀. With one step for all, the thermal averages share their
/// points, and the trapezoid rule is good to 1e-5.
const STEP: f64 = 0.25;
/// γ² = q² Ry/kT, in steps.
const GAMMA2: RangeInclusive<i32> = -24..=24;
/// u = E/kT, in steps.
const PHOTON: RangeInclusive<i32> = -32..=12;
/// The same for the correction, which goes on changing where Sommerfeld's factor has reached its
/// soft limit. It starts at 1e-6 eV at 1e12 K, so that spectra meet no kink at its border.
const CORRECTED_PHOTON: RangeInclusive<i32> = -56..=12;
/// The electron's final energy over kT, in steps.
const ELECTRON: RangeInclusive<i32> = -22..=6;

/// Sommerfeld's factor, and the correction, which is read at hydrogen's γ².
pub static TABLES: LazyLock<[GauntTable; 2]> =
    LazyLock::new(|| [non_relativistic(), relativistic_correction()]);

/// G at log₁₀ γ² and log₁₀ u, for an ion of this charge.
pub fn gaunt(charge: usize, log_gamma2: f64, log_u: f64) -> f64 {
    let [gaunt, correction] = &*TABLES;
    let of_hydrogen = log_gamma2 - 2.0 * (charge.max(1) as f64).log10();
    gaunt.at(log_gamma2, log_u) * correction.held(of_hydrogen, log_u)
}

fn grid_value(steps: i32) -> f64 {
    10f64.powf(STEP * f64::from(steps))
}

/// The nodes x of the thermal average, each with its step and its weight x exp(-x), of sum 1.
fn thermal_nodes() -> Vec<(i32, f64, f64)> {
    let weight = |x: f64| x * (-x).exp();
    let sum: f64 = ELECTRON.map(grid_value).map(weight).sum();
    ELECTRON
        .map(|k| (k, grid_value(k), weight(grid_value(k)) / sum))
        .collect()
}

fn tabulate(photon: RangeInclusive<i32>, value: &mut dyn FnMut(i32, i32) -> f64) -> GauntTable {
    let [first_gamma2, first_u] = [&GAMMA2, &photon].map(|range| STEP * f64::from(*range.start()));
    let points = photon.flat_map(|u| GAMMA2.map(move |gamma2| (gamma2, u)));
    let values: Vec<f64> = points.map(|(gamma2, u)| value(gamma2, u)).collect();
    GauntTable::new(first_gamma2, first_u, STEP, GAMMA2.count(), &values)
        .expect("the factors are positive")
}

fn non_relativistic() -> GauntTable {
    let nodes = thermal_nodes();
    let columns = ELECTRON.count() + GAMMA2.count();
    let mut known = vec![None; columns * (PHOTON.count() + GAMMA2.count())];
    tabulate(PHOTON, &mut |gamma2, u| {
        let row = (u - gamma2 - PHOTON.start() + GAMMA2.end()) as usize;
        let term = |&(x, _, weight): &(i32, f64, f64)| {
            let column = (x - gamma2 - ELECTRON.start() + GAMMA2.end()) as usize;
            let compute = || sommerfeld::gaunt(grid_value(x - gamma2), grid_value(u - gamma2));
            weight * *known[row * columns + column].get_or_insert_with(compute)
        };
        nodes.iter().map(term).sum()
    })
}

/// Bethe & Heitler's emission by a Maxwell-Jüttner gas over its non-relativistic limit, both with
/// Elwert's factor for hydrogen. Energies are in mc² here, and momenta in mc.
fn relativistic_correction() -> GauntTable {
    let nodes = thermal_nodes();
    tabulate(CORRECTED_PHOTON, &mut |gamma2, u| {
        let theta = RYDBERG_EV / (ELECTRON_MASS_EV * grid_value(gamma2));
        let photon = theta * grid_value(u);
        let [mut fast, mut slow, mut fast_states, mut slow_states] = [0.0; 4];
        for &(_, x, weight) in &nodes {
            let kinetic = theta * x;
            let [v0, v] = [kinetic + photon, kinetic].map(|energy| (2.0 * energy).sqrt());
            fast += weight * bethe_heitler(kinetic, photon);
            slow += weight * 16.0 / 3.0 * (v * (v0 + v) / photon).ln_1p() * elwert(v0, v);
            fast_states += weight * momentum(kinetic) * (1.0 + kinetic);
            slow_states += weight * v;
        }
        (fast / fast_states) / (slow / slow_states)
    })
}

fn momentum(kinetic: f64) -> f64 {
    (kinetic * (kinetic + 2.0)).sqrt()
}

/// Elwert's (1939) Coulomb factor between two speeds.
fn elwert(initial: f64, last: f64) -> f64 {
    let part = |speed: f64| -speed * (-TAU * FINE_STRUCTURE / speed).exp_m1();
    part(initial) / part(last)
}

/// p₀² k dσ/dk in α r₀², for a photon k and the electron's final `kinetic` energy: formula 3BN of
/// Koch & Motz (1959), with Elwert's factor.
fn bethe_heitler(kinetic: f64, k: f64) -> f64 {
    let (e0, e) = (1.0 + kinetic + k, 1.0 + kinetic);
    let (p0, p) = (momentum(kinetic + k), momentum(kinetic));
    let (ee, pp) = (e0 * e, p0 * p);
    let (rapid0, rapid) = (2.0 * p0.asinh(), 2.0 * p.asinh());
    let (cubed0, cubed) = (rapid0 / p0.powi(3), rapid / p.powi(3));
    let logarithm = 2.0 * ((kinetic * (2.0 + kinetic + k) + pp) / k).ln_1p();
    let plain = 4.0 / 3.0 - 2.0 * ee * (p * p + p0 * p0) / (pp * pp) + cubed0 * e + cubed * e0
        - rapid * rapid0 / pp;
    let recoil = (ee + p0 * p0) * cubed0 - (ee + p * p) * cubed + 2.0 * k * ee / (pp * pp);
    let with_logarithm =
        8.0 * ee / (3.0 * pp) + k * k * (ee * ee + pp * pp) / pp.powi(3) + k * recoil / (2.0 * pp);
    pp * (plain + logarithm * with_logarithm) * elwert(p0 / e0, p / e)
}
