//! Scintillation light.

use super::*;

const BLUE: &[f64] = &[
    2.5, 0.0, 2.6, 0.0, 2.8, 5.0, 2.9, 1.0, 3.0, 0.0, 3.3, 0.0, 3.4, 2.0, 3.9, 0.1,
];
const GREEN: &[f64] = &[2.0, 1.0, 2.3, 3.0, 2.4, 0.0];
const RED: &[f64] = &[1.5, 1.0, 2.0, 9.0];

/// As in Geant4, each interval has the area of its trapezoid and is flat within.
#[track_caller]
fn assert_spectrum(photons: &[Born], table: &[f64]) {
    let rows = table.as_chunks::<2>().0;
    let density = |energy_ev| {
        let next = rows.partition_point(|row| row[0] <= energy_ev);
        rows[next - 1][1] + rows[next][1]
    };
    let range = [rows[0][0], rows[rows.len() - 1][0]];
    assert_follows(photons, |photon| photon.energy_ev, range, density);
}

#[track_caller]
fn assert_pulse(photons: &[Born], decay_ns: f64, rise_ns: f64) {
    let delay = |photon: &Born| photon.time_ns - 5.0 - fraction(photon) * 750.0 / 150.0;
    let density = |time: f64| (-time / decay_ns).exp() * (1.0 - (-time / rise_ns).exp());
    assert_follows(photons, delay, [0.0, 25.0 * decay_ns], density);
}

#[test]
fn light_is_isotropic_unpolarised_and_even_along_the_step() {
    let photons = Bench::new(&[("SCINTILLATIONCOMPONENT1", BLUE)]).step(scintillation_step(1, 3.0));
    assert!(
        photons
            .iter()
            .all(|photon| photon.flag == Flag::Scintillation)
    );
    assert_isotropic(&photons, |photon| photon.direction);
    assert_unpolarised(&photons);
    assert_uniform(&photons, fraction, [0.0, 1.0]);
    assert_spectrum(&photons, BLUE);
    assert_pulse(&photons, 3.0, 0.0);
}

#[test]
fn each_component_has_its_spectrum_and_rise_time_under_new_and_old_names() {
    let new = Bench::new(&[
        ("SCINTILLATIONCOMPONENT1", BLUE),
        ("SCINTILLATIONCOMPONENT2", GREEN),
        ("SCINTILLATIONCOMPONENT3", RED),
        ("SCINTILLATIONRISETIME2", &[4.0]),
        ("SCINTILLATIONRISETIME3", &[50.0]),
        ("FASTCOMPONENT", RED),
    ]);
    let old = Bench::new(&[
        ("FASTCOMPONENT", BLUE),
        ("SLOWCOMPONENT", GREEN),
        ("SLOWSCINTILLATIONRISETIME", &[4.0]),
    ]);
    for (bench, component, spectrum, rise_ns) in [
        (&new, 0, BLUE, 0.0),
        (&new, 2, GREEN, 4.0),
        (&new, 3, RED, 50.0),
        (&old, 1, BLUE, 0.0),
        (&old, 2, GREEN, 4.0),
    ] {
        let mut genstep = scintillation_step(component, 10.0);
        genstep[0][0] = bits(16);
        let photons = bench.step(genstep);
        assert_spectrum(&photons, spectrum);
        assert_pulse(&photons, 10.0, rise_ns);
    }
}

#[test]
fn a_sole_spectrum_serves_every_component() {
    let bench = Bench::new(&[("FASTCOMPONENT", GREEN), ("SLOWCOMPONENT", GREEN)]);
    assert_spectrum(&bench.step(scintillation_step(4, 1.0)), GREEN);
}

#[test]
fn a_genstep_may_replace_or_remove_the_rise_time() {
    let bench = Bench::new(&[
        ("SCINTILLATIONCOMPONENT1", RED),
        ("SCINTILLATIONRISETIME1", &[4.0]),
    ]);
    for (field, rise_ns) in [(0.0, 4.0), (0.5, 0.5), (-1.0, 0.0)] {
        let mut genstep = scintillation_step(1, 10.0);
        genstep[5][1] = field;
        assert_pulse(&bench.step(genstep), 10.0, rise_ns);
    }
}

#[test]
fn prompt_light_follows_a_particle_that_stops() {
    let mut genstep = scintillation_step(1, 0.0);
    genstep[5][2] = -300.0;
    for photon in Bench::new(&[("FASTCOMPONENT", RED)]).step(genstep) {
        let fraction = fraction(&photon);
        assert!(
            (photon.time_ns - 5.0 - 750.0 * fraction / (300.0 - 150.0 * fraction)).abs() < 1e-5
        );
    }
}

#[test]
fn a_neutral_particle_shines_at_the_end_and_one_at_rest_where_it_is() {
    let bench = Bench::new(&[("FASTCOMPONENT", RED)]);
    let (mut neutral, mut resting) = (scintillation_step(1, 0.0), scintillation_step(1, 0.0));
    neutral[3][1] = 0.0;
    (resting[2], resting[3][3]) = ([0.0; 4], 0.0);
    for (genstep, position, time_ns) in [(neutral, START + STEP, 10.0), (resting, START, 5.0)] {
        for photon in bench.step(genstep) {
            assert_near(photon.position, position.into());
            assert!((photon.time_ns - time_ns).abs() < 1e-5);
        }
    }
}
