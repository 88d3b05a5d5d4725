//! The published forms and the numerics beneath them, against closed forms.

use photora_atomic::constants::BOLTZMANN_EV_PER_K;
use photora_atomic::{AtomicData, GauntTable, Rate, RateTable, Spline, scaled_e1};

use crate::common::{assert_close, ion};

#[test]
fn the_exponential_integral_matches_its_definition() {
    for x in [1e-6, 0.03, 0.7, 1.999, 2.0, 5.0, 40.0, 900.0, 1e9] {
        // exp(x) E₁(x) = ∫ exp(-t) / (x + t) dt, by the trapezoid rule in ln t.
        let nodes = (-300..25).map(|step| (0.2 * f64::from(step)).exp());
        assert_close(
            scaled_e1(x),
            nodes.map(|t| 0.2 * t * (-t).exp() / (x + t)).sum(),
            1e-11,
        );
    }
}

#[test]
fn a_spline_reproduces_a_cubic_on_uneven_nodes() {
    let cubic = |x: f64| 5.0 + x * (2.0 + x * (-1.0 + 0.3 * x));
    let nodes = [0.0, 0.1, 0.7, 1.0, 2.5, 2.6, 4.0];
    for count in 4..=nodes.len() {
        let spline = Spline::not_a_knot(&nodes[..count], &nodes.map(cubic)[..count]).unwrap();
        for x in [-0.5, 0.05, 0.8, 2.55, 4.5] {
            assert_close(spline.at(x), cubic(x), 1e-11);
        }
        assert_close(spline.clamped(-1.0), 5.0, 1e-12);
        assert_close(spline.continued(-1.0), 3.0, 1e-12);
    }
    assert!(Spline::not_a_knot(&[1.0, 1.0], &[1.0, 2.0]).is_err());
    assert!(Spline::not_a_knot(&[1.0, 2.0], &[1.0, f64::NAN]).is_err());
}

#[test]
fn a_gaunt_table_reproduces_a_bicubic_logarithm() {
    let exact = |x: f64, y: f64| (0.1 * x.powi(3) - 0.2 * x * y * y + 0.05 * y.powi(3)).exp();
    let values: Vec<f64> = (0..30)
        .map(|i| exact(-1.0 + 0.5 * f64::from(i % 5), -2.0 + 0.5 * f64::from(i / 5)))
        .collect();
    let table = GauntTable::new(-1.0, -2.0, 0.5, 5, &values).unwrap();
    for (x, y) in [(-1.0, -2.0), (-0.9, 0.4), (0.3, -0.7), (1.0, 0.5)] {
        assert_close(table.at(x, y), exact(x, y), 1e-12);
    }
    assert!(GauntTable::new(0.0, 0.0, 0.5, 7, &values).is_err());
}

#[test]
fn a_rate_table_is_exact_at_its_own_temperatures() {
    let table = RateTable::new(vec![1e4, 1e5, 1e7], vec![0.0, 3e-12, 3e-10]).unwrap();
    assert_eq!(
        [1.0, 1e4, 1e5, 1e5 * (1.0 - 1e-15), 1e7, 1e9].map(|t| table.at(t)),
        [0.0, 0.0, 3e-12, 3e-12, 3e-10, 3e-10]
    );
    assert_close(table.at(1e6), 3e-11, 1e-12);
    assert_close(table.at(1e9_f64.sqrt()), 1.5e-12, 1e-12);
    assert!(RateTable::new(vec![2.0, 1.0], vec![1.0, 1.0]).is_err());
    assert!(RateTable::new(vec![1.0], vec![-1.0]).is_err());
}

#[test]
fn dielectronic_forms_agree_across_their_units_and_are_never_negative() {
    let k = BOLTZMANN_EV_PER_K;
    let badnell = Rate::BadnellDielectronic(vec![(0.2, 1e6), (0.1, 3e6)]);
    let mazzotta = Rate::Mazzotta(vec![
        (0.2 * k.powf(1.5), 1e6 * k),
        (0.1 * k.powf(1.5), 3e6 * k),
    ]);
    let shull = Rate::Shull {
        a: 0.2,
        b: 0.5,
        t0_k: 1e6,
        t1_k: 2e6,
    };
    for rate in [badnell, mazzotta, shull] {
        assert_close(
            rate.at(1e6),
            1e-9 * (0.2 * (-1f64).exp() + 0.1 * (-3f64).exp()),
            1e-12,
        );
    }
    assert_eq!(Rate::BadnellDielectronic(vec![(-1.0, 1.0)]).at(1e6), 0.0);
}

#[test]
fn built_in_ionization_gives_the_values_of_deres_table() {
    let data = AtomicData::built_in();
    assert_close(data.ionization_rate(ion(8, 6), 1e7), 8.026e-11, 1e-4);
    assert_close(data.ionization_rate(ion(26, 16), 1e7), 6.830e-11, 1e-4);
}
