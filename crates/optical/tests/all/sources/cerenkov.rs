//! Cerenkov light, against the formula of Frank and Tamm.

use super::*;

const RISING: &[f64] = &[
    1.5, 1.30, 2.0, 1.32, 3.0, 1.35, 3.5, 1.40, 4.0, 1.41, 6.0, 1.60,
];
const RESONANT: &[f64] = &[
    2.0, 1.4, 3.0, 1.46, 3.4, 1.62, 3.8, 0.8, 5.0, 1.45, 5.6, 1.66, 6.0, 1.5,
];

/// Checks the spectrum, whose light is all within `lit_ev`, and each photon's cone and polarisation.
#[track_caller]
fn check(index: &[f64], inverse_beta: f32, window_ev: [f64; 2], lit_ev: [f64; 2]) {
    let photons = Bench::new(&[("RINDEX", index)]).step(cerenkov_step(inverse_beta, window_ev));
    let cosine = |energy_ev| f64::from(inverse_beta) / interpolate(index, energy_ev);
    let spectrum = |energy_ev| (1.0 - cosine(energy_ev).powi(2)).max(0.0);
    assert_follows(&photons, |photon| photon.energy_ev, lit_ev, spectrum);
    let axis = STEP.normalize();
    for photon in &photons {
        assert_eq!(photon.flag, Flag::Cerenkov);
        assert!((photon.direction.dot(axis) - cosine(photon.energy_ev)).abs() < 3e-6);
        // The field lies in the plane of the track and the photon.
        assert!(photon.polarisation.dot(axis.cross(photon.direction)).abs() < 1e-6);
        assert!(photon.polarisation.dot(axis) <= 1e-6);
    }
    assert_uniform(
        &photons,
        |photon| azimuth(photon.direction, axis),
        [-PI, PI],
    );
}

#[test]
fn a_fast_particle_shines_over_the_whole_window() {
    check(&[1.5, 1.33, 6.0, 1.33], 1.0, [1.5, 6.0], [1.5, 6.0]);
    check(RISING, 1.01, [1.5, 6.0], [1.5, 6.0]);
    check(RISING, 1.2, [2.2, 3.7], [2.2, 3.7]);
    check(RISING, 1.2, [4.1, 4.2], [4.1, 4.2]);
    check(RISING, 1.2, [0.5, 9.0], [0.5, 9.0]);
}

#[test]
fn a_slow_particle_shines_where_it_is_above_the_threshold() {
    check(RISING, 1.34, [1.5, 6.0], [2.66, 6.0]);
    check(RISING, 1.34, [1.5, 3.2], [2.66, 3.2]);
    check(
        &[2.0, 1.6, 3.0, 1.55, 4.0, 1.3],
        1.5,
        [2.0, 4.0],
        [2.0, 3.2],
    );
}

#[test]
fn resonances_give_separate_bands() {
    for inverse_beta in [1.0, 1.43, 1.55, 1.63] {
        check(RESONANT, inverse_beta, [2.0, 6.0], [2.0, 6.0]);
    }
}

/// Rejection from the whole window would need 10,000 tries for each of these photons.
#[test]
fn the_spectrum_is_right_just_above_the_threshold() {
    check(RISING, 1.5999, [1.5, 6.0], [5.99, 6.0]);
    check(RESONANT, 1.6598, [2.0, 6.0], [5.599, 5.601]);
    let gas: Vec<_> = (0..500)
        .flat_map(|row| {
            [
                2.0 + 0.01 * f64::from(row),
                1.000_03 + 2e-8 * f64::from(row),
            ]
        })
        .collect();
    check(&gas, 1.000_035, [2.0, 6.99], [4.4, 6.99]);
}

#[test]
fn a_jump_in_the_index_and_a_window_of_one_wavelength_are_allowed() {
    // Of two rows with one energy, Geant4 puts the later first.
    let bench = Bench::new(&[("RINDEX", &[2.0, 1.1, 3.0, 1.5, 3.0, 1.1, 4.0, 1.5])]);
    assert_uniform(
        &bench.step(cerenkov_step(1.3, [2.0, 4.0])),
        |photon| photon.energy_ev,
        [3.0, 4.0],
    );
    for photon in bench.step(cerenkov_step(1.2, [3.5, 3.5])) {
        assert!((photon.energy_ev - 3.5).abs() < 1e-6);
        assert!((photon.direction.dot(STEP.normalize()) - 0.8).abs() < 1e-6);
    }
}

#[test]
fn the_yield_is_linear_along_a_step_that_slows_down() {
    let bench = Bench::new(&[("RINDEX", RISING)]);
    for (kind, [start, end]) in [
        (18, [20.0, 20.0]),
        (15, [30.0, 5.0]),
        (18, [0.0, 9.0]),
        (18, [6.0, -2.0]),
        (18, [-1.0, 1.0]),
    ] {
        let mut genstep = cerenkov_step(1.2, [1.5, 6.0]);
        genstep[0][0] = bits(kind);
        genstep[3][3] = 280.0;
        genstep[5] = [1.0, start, end, 220.0];
        let photons = bench.step(genstep);
        let density =
            |fraction: f64| (f64::from(start) + fraction * f64::from(end - start)).max(0.0);
        assert_follows(&photons, fraction, [0.0, 1.0], density);
        for photon in &photons {
            let fraction = fraction(photon);
            assert!(
                (photon.time_ns - 5.0 - 750.0 * fraction / (280.0 - 30.0 * fraction)).abs() < 1e-5
            );
        }
    }
}
