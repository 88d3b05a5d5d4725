//! Random input keeps every bound, and bad input is named.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use photora_amplifier::*;
use photora_medium::{Medium, Mesh, ProfileShape, Reflectance, Surface};
use photora_runtime::{Progress, RuntimeError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{
    self, block, cells_where, cpu, glass, irregular, medium, parts, pump, without_ase,
};

fn beams() -> impl Strategy<Value = Beam> {
    let shapes = (0.01..1.0, 1.0..40.0).prop_map(|(radius_cm, exponent)| {
        BeamProfile::Shape(ProfileShape::SuperGaussian {
            radius_cm,
            exponent,
        })
    });
    (
        0..3_usize,
        proptest::option::of(shapes),
        -0.4..0.4,
        prop_oneof![Just(0.0), -80.0..80.0],
        0.0..360.0,
    )
        .prop_map(
            |(face, profile, offset_cm, incidence_deg, azimuth_deg)| Beam {
                direction: (face == 2).then_some([1.0, 0.3, 0.0]),
                centre_cm: Some([offset_cm, 0.5 * offset_cm, 0.3]),
                incidence_deg,
                azimuth_deg,
                entry_loss: EntryLoss::Surface,
                ..Beam::new(["bottom", "top", "side"][face], profile)
            },
        )
}

fn media() -> impl Strategy<Value = Medium> {
    (any::<bool>(), 18.0..22.0, 1.0..2.2, 0.0..30.0).prop_map(
        |(is_irregular, decades, index, loss_per_cm)| {
            let prisms = block(1.0, 0.4, 0.6, 3);
            let mut parts = parts(if is_irregular {
                Mesh::from(irregular(&prisms, 0.02))
            } else {
                prisms.into()
            });
            parts.ions_per_cm3.fill(10_f64.powf(decades));
            parts.set_material(
                &cells_where(&parts.mesh, |[x, y, _]| x + y > 0.4),
                glass(index, loss_per_cm),
                0.0,
            );
            parts.set_surface(
                &parts.mesh.face_group("side").unwrap(),
                Surface::polished(Reflectance::Fresnel, 1.0),
            );
            Medium::new(parts).unwrap()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn random_runs_keep_their_bounds_and_their_energy(
        medium in media(),
        (beam, seed_beam) in (beams(), beams()),
        (intensity_decades, time_decades, seed_decades) in (0.0..8.0, -7.0..0.0, -6.0..3.0),
        returns in proptest::collection::vec(0.0..1.0, 0..3),
        excited in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0],
    ) {
        let duration_s = 10_f64.powf(time_decades);
        let pump = Pump { beam, returns, ..pump(10_f64.powf(intensity_decades)) };
        let seed = Seed { passes: 2, ..Seed::new(0.5 * duration_s, Beam { profile: None, ..seed_beam }, SeedStrength::Energy(10_f64.powf(seed_decades))) };
        let initial_excited = Some(vec![excited; medium.mesh.cell_count()]);
        let history = support::run(&medium, &Amplifier { initial_excited, seed: Some(seed), step_tolerance: 5e-3, ..without_ase(duration_s, vec![pump]) });
        let extraction = history.extraction.unwrap();
        prop_assert!(history.last.excited.iter().chain(&extraction.excited).all(|excited| (0.0..=1.0).contains(excited)));
        prop_assert!(extraction.pass_energies_j.iter().chain(&extraction.fluence_map.values).all(|value| value.is_finite() && *value >= 0.0));
        for sample in &history.samples {
            prop_assert!(sample.power_w.pump_absorbed <= sample.power_w.pump * (1.0 + 1e-9));
            prop_assert!(sample.power_w.closure().abs() < 1e-6, "{:?}", sample);
        }
        prop_assert!(history.samples[20].energy_j.closure().abs() < 5e-3, "{:?}", history.samples[20]);
    }
}

#[test]
fn bad_input_names_its_part_and_field() {
    let medium = medium(block(1.0, 1.0, 1.0, 1));
    type Change = fn(&mut Amplifier);
    let cases: [(Subject, &str, Change); 16] = [
        (Subject::Run, "duration_s", |run| run.duration_s = f64::NAN),
        (Subject::Run, "step_tolerance", |run| {
            run.step_tolerance = 0.0
        }),
        (Subject::Run, "sample_times_s", |run| {
            run.sample_times_s.reverse()
        }),
        (Subject::Run, "snapshot_times_s", |run| {
            run.snapshot_times_s = vec![2.0]
        }),
        (Subject::Run, "initial_excited", |run| {
            run.initial_excited = Some(vec![0.5])
        }),
        (Subject::Probe, "position_cm", |run| {
            run.probe.position_cm = Some([3.0, 0.0, 0.0])
        }),
        (Subject::Probe, "direction", |run| {
            run.probe.direction = [0.0; 3]
        }),
        (Subject::Pump(1), "face", |run| {
            run.pumps[1].beam.face = "left".into()
        }),
        (Subject::Pump(1), "direction", |run| {
            run.pumps[1].beam.face = "side".into()
        }),
        (Subject::Pump(0), "direction", |run| {
            run.pumps[0].beam.direction = Some([0.0, 0.0, -1.0])
        }),
        (Subject::Pump(0), "returns", |run| {
            run.pumps[0].returns = vec![1.1]
        }),
        (Subject::Pump(0), "strength", |run| {
            run.pumps[0].strength = PumpStrength::Power(-1.0)
        }),
        (Subject::Pump(0), "spectrum", |run| {
            run.pumps[0].spectrum = PumpSpectrum::Table {
                wavelength_nm: vec![930.0, 940.0],
                power: vec![0.0; 2],
            }
        }),
        (Subject::Pump(0), "time_s", |run| {
            run.pumps[0].pulse = PulseShape::Table {
                time_s: vec![1.0, 0.0],
                power: vec![1.0; 2],
            }
            .into()
        }),
        (Subject::Seed, "passes", |run| {
            run.seed.as_mut().unwrap().passes = 0
        }),
        (Subject::Seed, "time_s", |run| {
            run.seed.as_mut().unwrap().time_s = 1.0
        }),
    ];
    for (expected_subject, expected_field, change) in cases {
        let seed = Some(Seed::new(
            0.0,
            Beam::new("top", None),
            SeedStrength::Energy(1.0),
        ));
        let mut amplifier = Amplifier {
            seed,
            ..without_ase(1e-3, vec![pump(1.0); 2])
        };
        change(&mut amplifier);
        match run(&medium, &amplifier, &cpu(1), &Progress::silent()) {
            Err(AmplifierError::Input { subject, field, .. }) => {
                assert_eq!((subject, field), (expected_subject, expected_field))
            }
            other => panic!(
                "{expected_field}: {:?}",
                other.map(|history| history.status)
            ),
        }
    }
}

#[test]
fn a_beam_with_too_many_crossings_is_refused_before_it_is_traced() {
    let mut pump = pump(1.0);
    pump.returns = vec![1.0; 999];
    let medium = medium(block(1.0, 0.05, 1.0, 400));
    assert!(medium.mesh.cell_count() > 200_000);
    let amplifier = without_ase(1e-3, vec![pump]);
    let error = run(&medium, &amplifier, &cpu(1), &Progress::silent()).err();
    assert!(error.unwrap().to_string().contains("200000000 cells"));
}

#[test]
fn numbers_and_the_probe_are_checked_before_any_beam_is_tried() {
    let medium = medium(block(1.0, 0.05, 1.0, 400));
    type Change = fn(&mut Amplifier);
    let cases: [(Subject, Change); 5] = [
        (Subject::Pump(1), |run| {
            run.pumps[1].returns = vec![1.0; 1001]
        }),
        (Subject::Probe, |run| run.probe.map_pixels = 1025),
        (Subject::Probe, |run| run.probe.map_pixels = 1024),
        (Subject::Probe, |run| run.probe.position_cm = Some([3.0; 3])),
        (Subject::Seed, |run| {
            let seed = Seed::new(0.0, Beam::new("top", None), SeedStrength::Energy(1.0));
            run.seed = Some(Seed {
                passes: 10_001,
                ..seed
            })
        }),
    ];
    for (expected, change) in cases {
        let mut amplifier = without_ase(1e-3, vec![pump(1.0); 2]);
        amplifier.pumps[0].returns = vec![1.0; 999];
        change(&mut amplifier);
        let error = run(&medium, &amplifier, &cpu(1), &Progress::silent()).err();
        assert!(
            matches!(error, Some(AmplifierError::Input { subject, .. }) if subject == expected),
            "{error:?}"
        );
    }
}

#[test]
fn an_interrupt_ends_the_run() {
    let progress = Progress::silent().with_interrupt(Arc::new(AtomicBool::new(true)));
    let result = run(
        &medium(block(1.0, 1.0, 1.0, 1)),
        &without_ase(1.0, vec![]),
        &cpu(1),
        &progress,
    );
    assert!(matches!(
        result,
        Err(AmplifierError::Runtime(RuntimeError::Interrupted))
    ));
}
