//! The built-in levels, and their closure with the radiative recombination rates.

use std::f64::consts::TAU;

use photora_atomic::constants::{BOLTZMANN_EV_PER_K, RYDBERG_EV};
use photora_atomic::{AtomicData, CrossSection, Ion, Level};

use crate::common::{assert_close, ion};

fn gaunt(level: &Level, ratio: f64) -> f64 {
    let CrossSection::Hydrogenic { gaunt, .. } = &level.cross_section else {
        panic!("{level:?} is not hydrogenic")
    };
    gaunt.at(ratio)
}

#[test]
fn bare_oxygen_emits_the_worked_value() {
    let data = AtomicData::built_in();
    let ground = &data.levels(ion(8, 8))[0];
    assert_close(ground.cross_section_cm2(900.0), 9.091_091e-20, 1e-6);
    assert_close(ground.emissivity(900.0, 1e6), 8.651_948e-15, 1e-5);
    assert_eq!(ground.emissivity(871.0, 1e6), 0.0);
}

#[test]
fn gaunt_factors_match_their_closed_forms() {
    let data = AtomicData::built_in();
    // Nickel has no fits.
    let (shells, subshells) = (data.levels(ion(28, 28)), data.levels(ion(28, 26)));
    assert_close(gaunt(&shells[0], 1.0), 0.797_301, 1e-6);
    assert_close(gaunt(&shells[1], 1.0), 0.876_185, 1e-6);
    assert_close(gaunt(&subshells[0], 1.0), 0.9346, 1e-4);
    assert_close(gaunt(&subshells[1], 1.0), 0.8567, 1e-4);
    for ratio in [1.07_f64, 1.5, 3.3, 47.0, 1e4] {
        // Stobbe (1930).
        let k = (ratio - 1.0).sqrt();
        let exact = 4.0 * 3f64.sqrt() * TAU / ratio * (-4.0 * k.atan() / k).exp()
            / (1.0 - (-TAU / k).exp());
        assert_close(gaunt(&shells[0], ratio), exact, 1e-5);
    }
    // Seaton's (1959) expansion holds for high shells.
    let last = shells.last().unwrap();
    let n = (RYDBERG_EV * 784.0 / last.binding_ev).sqrt();
    for x in [1.0_f64, 5.0, 100.0] {
        let s = (n * x).powf(-2.0 / 3.0);
        let u = x - 1.0;
        let expansion =
            1.0 + 0.1728 * (u - 1.0) * s - 0.0496 * (u * u + 4.0 / 3.0 * u + 1.0) * s * s;
        assert_close(gaunt(last, x), expansion, 2e-4);
    }
}

#[test]
fn the_ground_level_comes_first_and_binds_most() {
    let data = AtomicData::built_in();
    for ion in Ion::all().filter(|ion| ion.charge() > 0) {
        let ground_ev = data
            .ionization_energy_ev(ion.recombined().unwrap())
            .unwrap();
        assert_eq!(data.levels(ion)[0].binding_ev, ground_ev);
        for level in data.levels(ion) {
            assert!(
                level.binding_ev > 0.0 && level.binding_ev <= ground_ev,
                "{ion}"
            );
            for ratio in [1.0, 1.01, 2.0, 1e3, 1e9] {
                let factor = level.milne_factor(ratio * level.binding_ev);
                assert!(factor > 0.0 && factor.is_finite(), "{ion}");
            }
        }
    }
}

#[test]
fn photons_add_up_to_the_radiative_rate() {
    let data = AtomicData::built_in();
    for ion in Ion::all().filter(|ion| ion.charge() > 0) {
        // Each ion has its own temperature, spread over 1e4 to 1e9 K by the golden ratio.
        let temperature_k = 10f64.powf(4.0 + 5.0 * (0.618_034 * ion.index() as f64).fract());
        let photons = |level: &Level| {
            // The midpoint rule in s, with E - I = kT s⁶.
            let (kt, step) = (BOLTZMANN_EV_PER_K * temperature_k, 1.7 / 150.0);
            let term = |s: f64| {
                6.0 * kt
                    * s.powi(5)
                    * level.emissivity(level.binding_ev + kt * s.powi(6), temperature_k)
            };
            (0..150)
                .map(|node| step * term(step * (f64::from(node) + 0.5)))
                .sum::<f64>()
        };
        assert_close(
            data.levels(ion).iter().map(photons).sum(),
            data.radiative_rate(ion, temperature_k),
            1e-3,
        );
    }
}

#[test]
fn bare_iron_captures_as_a_thousand_hydrogenic_shells_do() {
    assert_close(
        AtomicData::built_in().radiative_rate(ion(26, 26), 1e7),
        8.152e-12,
        0.02,
    );
}
