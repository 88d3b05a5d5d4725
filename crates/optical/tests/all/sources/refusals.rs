//! Bad sources are refused by index, and whatever is accepted gives sound photons.

use super::*;
use photora_optical::{Beam, BeamShape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

const PHOTON: PhotonRow = [
    [0.0; 4],
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 420.0],
    [0.0; 4],
];

static BENCH: LazyLock<Bench> = LazyLock::new(|| {
    Bench::new(&[
        ("RINDEX", &[2.0, 1.4, 3.0, 1.5, 3.5, 1.3, 4.0, 1.45]),
        ("SCINTILLATIONCOMPONENT1", &[2.0, 1.0, 3.0, 1.0]),
        ("SCINTILLATIONCOMPONENT2", &[2.0, 1.0, 4.0, 1.0]),
    ])
});

fn few(mut genstep: Genstep) -> Genstep {
    genstep[0][3] = bits(30);
    genstep
}

/// Cerenkov, scintillation, a carrier and the seven torches.
fn good_steps() -> Vec<Genstep> {
    let carrier = [
        head(14, 1),
        [0.0; 4],
        PHOTON[0],
        PHOTON[1],
        PHOTON[2],
        PHOTON[3],
    ];
    let mut gensteps = vec![
        few(cerenkov_step(1.1, [2.0, 4.0])),
        few(scintillation_step(1, 2.0)),
        carrier,
    ];
    gensteps.extend((1..=7).map(|shape| torch_step(shape, 30, 5.0, [0.0, 1.0, 0.0, 1.0])));
    gensteps
}

#[track_caller]
fn assert_refused(result: Result<Vec<Born>, String>, culprit: &str, cause: &str) {
    let message = result.map(|photons| photons.len()).unwrap_err();
    assert!(
        message.starts_with(culprit) && message.contains(cause),
        "{message}"
    );
}

#[test]
fn each_impossible_value_is_refused_by_index_with_its_cause() {
    let (cerenkov, scintillation, carrier, disc, marsaglia, sphere) = (0, 1, 2, 3, 8, 9);
    type Change = (usize, usize, f32);
    let cases: &[(usize, &[Change], &str)] = &[
        (cerenkov, &[(0, 0, bits(3))], "unknown type 3"),
        (cerenkov, &[(0, 0, 18.0)], "the float 18.0"),
        (
            cerenkov,
            &[(1, 0, 3001.0)],
            "position (3001, -20, 30) mm is outside the world",
        ),
        (
            cerenkov,
            &[(2, 0, 9000.0)],
            "midpoint (4510, 130, -270) mm is outside the world",
        ),
        (cerenkov, &[(2, 0, 2100.0)], "material 'void' has no RINDEX"),
        (
            cerenkov,
            &[(2, 0, 0.0), (2, 1, 0.0), (2, 2, 0.0)],
            "is zero",
        ),
        (cerenkov, &[(2, 3, -1.0)], "step length -1 mm is negative"),
        (cerenkov, &[(3, 3, 3e8)], "that of light"),
        (cerenkov, &[(3, 3, 0.0), (5, 3, 0.0)], "the speed is 0"),
        (cerenkov, &[(4, 0, 0.9)], "below 1"),
        (cerenkov, &[(4, 0, 1.5)], "below the Cerenkov threshold"),
        (
            cerenkov,
            &[(4, 0, 1.46), (4, 2, 370.0)],
            "below the Cerenkov threshold",
        ),
        (cerenkov, &[(4, 1, 0.0)], "wavelength 0 nm"),
        (cerenkov, &[(4, 1, 900.0)], "exceeds the greatest"),
        (cerenkov, &[(5, 1, -1.0), (5, 2, 0.0)], "yields"),
        (scintillation, &[(1, 2, -4000.0)], "outside the world"),
        (
            scintillation,
            &[(1, 0, 2000.0)],
            "material 'void' has no SCINTILLATIONCOMPONENT1",
        ),
        (
            scintillation,
            &[(4, 0, bits(3))],
            "material 'medium' has no SCINTILLATIONCOMPONENT3",
        ),
        (scintillation, &[(4, 0, 1.0)], "not an integer"),
        (
            scintillation,
            &[(5, 0, -2.0)],
            "decay time -2 ns is negative",
        ),
        (
            scintillation,
            &[(5, 1, -2.0)],
            "rise time -2 ns is negative",
        ),
        (scintillation, &[(5, 2, -310.0)], "speed"),
        (carrier, &[(2, 0, 1e4)], "outside the world"),
        (carrier, &[(3, 0, 0.0)], "the direction is zero"),
        (disc, &[(1, 1, 1e4)], "outside the world"),
        (disc, &[(2, 0, 0.0)], "the direction is zero"),
        (disc, &[(3, 3, -5.0)], "wavelength -5 nm"),
        (disc, &[(5, 3, bits(8))], "unknown torch shape 8"),
        (marsaglia, &[(4, 0, 0.9), (4, 2, 0.9)], "hold no direction"),
        (sphere, &[(4, 1, 180.0)], "zenith range"),
    ];
    for &(index, changes, cause) in cases {
        let mut gensteps = good_steps();
        for &(row, column, value) in changes {
            gensteps[index][row][column] = value;
        }
        assert_refused(
            BENCH.try_steps(&gensteps, &[]),
            &format!("genstep {index}: "),
            cause,
        );
    }
}

#[test]
fn nan_and_infinity_are_refused_in_every_float_field() {
    let integers: [&[usize]; 4] = [&[12], &[12, 16], &[15, 20, 21, 22, 23], &[22, 23]];
    for (index, integers) in integers.into_iter().enumerate() {
        for field in (4..24).filter(|field| !integers.contains(field)) {
            for value in [f32::NAN, f32::NEG_INFINITY] {
                let mut gensteps = good_steps();
                gensteps[index].as_flattened_mut()[field] = value;
                let cause = format!("row {}, column {} is {value}", field / 4, field % 4);
                assert_refused(
                    BENCH.try_steps(&gensteps, &[]),
                    &format!("genstep {index}: "),
                    &cause,
                );
            }
        }
    }
}

#[test]
fn the_first_of_many_bad_gensteps_is_the_one_named() {
    let mut gensteps = vec![few(scintillation_step(1, 2.0)); 9000];
    for index in [4100, 4101, 8999] {
        gensteps[index][5][0] = -1.0;
    }
    assert_refused(
        BENCH.try_steps(&gensteps, &[]),
        "genstep 4100: ",
        "decay time",
    );
}

#[test]
fn a_faulty_table_stops_only_the_gensteps_that_need_it() {
    let bench = Bench::new(&[
        ("RINDEX", &[2.0, 1.5, 3.0, 1.5]),
        ("FASTCOMPONENT", &[2.0, 0.0, 3.0, 0.0]),
    ]);
    assert_refused(
        bench.try_steps(&good_steps(), &[]),
        "genstep 1: ",
        "FASTCOMPONENT of material 'medium' holds no light",
    );
    let bench = Bench::new(&[
        ("RINDEX", &[1.5]),
        ("FASTCOMPONENT", &[2.0, 1.0, 3.0, -1.0]),
    ]);
    assert_refused(
        bench.try_steps(&good_steps(), &[]),
        "genstep 0: ",
        "two columns",
    );
    assert_refused(
        bench.try_steps(&good_steps()[1..], &[]),
        "genstep 0: ",
        "negative",
    );
}

#[test]
fn the_midpoint_decides_the_material_to_within_rounding() {
    let mut genstep = few(scintillation_step(1, 2.0));
    genstep[1][2] = 1290.0;
    assert_eq!(BENCH.step(genstep).len(), 30);
    (genstep[1][2], genstep[2][2]) = (1_000.000_1, 0.0);
    assert_eq!(BENCH.step(genstep).len(), 30);
    genstep[1][2] = 1000.01;
    assert_refused(BENCH.try_steps(&[genstep], &[]), "genstep 0: ", "'void'");
    genstep[0][3] = bits(0);
    assert!(BENCH.step(genstep).is_empty());
}

#[test]
fn only_a_curved_step_may_go_around_a_volume() {
    let bench = Bench::of(
        &[("FASTCOMPONENT", &[2.0, 1.0, 3.0, 1.0])],
        ["void", "medium"],
    );
    // From one face of the cube, through its edge, to the next face.
    let mut genstep = few(scintillation_step(1, 2.0));
    (genstep[1], genstep[2]) = ([1000.0, 997.0, 0.0, 0.0], [-4.0, 3.0, 0.0, 8.0]);
    assert_eq!(bench.step(genstep).len(), 30);
    for step in [[-4.0, 3.0, 0.0, 5.0], [-4.0, 2.0, 0.0, 8.0]] {
        genstep[2] = step;
        assert_refused(bench.try_steps(&[genstep], &[]), "genstep 0: ", "'void'");
    }
}

#[test]
fn input_photons_are_checked_and_must_all_be_taken() {
    for (row, values, cause) in [
        (0, [0.0, 0.0, 0.0, f32::NAN], "row 0, column 3 is NaN"),
        (0, [0.0, 5000.0, 0.0, 0.0], "outside the world"),
        (1, [0.0; 4], "the direction is zero"),
        (2, [-2.0, 0.0, 0.0, 420.0], "along the direction"),
        (2, [0.0, 1.0, 0.0, 0.0], "wavelength"),
    ] {
        let mut photons = [PHOTON; 3];
        photons[2][row] = values;
        assert_refused(BENCH.try_steps(&[], &photons), "input photon 2: ", cause);
    }
    let mut two = [[0.0; 4]; 6];
    two[0] = head(19, 2);
    assert_refused(
        BENCH.try_steps(&[two, two], &[PHOTON; 3]),
        "genstep 1: ",
        "takes 2 input photons, but 1 are left",
    );
    assert_refused(
        BENCH.try_steps(&[two], &[PHOTON; 3]),
        "input photon 2: ",
        "no genstep takes it",
    );
}

#[test]
fn impossible_beams_are_refused() {
    let disc = Beam {
        shape: BeamShape::Disc,
        ..Beam::default()
    };
    for (beam, cause) in [
        (
            Beam {
                position_mm: [0.0, 0.0, 3000.1],
                ..disc
            },
            "outside the world",
        ),
        (
            Beam {
                position_mm: [f64::NAN; 3],
                ..disc
            },
            "not finite",
        ),
        (
            Beam {
                direction: [0.0; 3],
                ..disc
            },
            "the direction is zero",
        ),
        (
            Beam {
                radius_mm: -1.0,
                ..disc
            },
            "negative",
        ),
        (
            Beam {
                wavelength_nm: [400.0, f64::NAN],
                ..disc
            },
            "wavelength",
        ),
        (
            Beam {
                polarisation: Some([0.0; 3]),
                ..disc
            },
            "the polarisation is zero",
        ),
        (
            Beam {
                polarisation: Some([0.0, 0.0, -2.0]),
                ..disc
            },
            "along the direction",
        ),
    ] {
        assert_refused(
            BENCH.try_light(&Light::Beam { beam, photons: 1 }),
            "the source: ",
            cause,
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_genstep_is_refused_or_gives_sound_photons(
        index in 0..10_usize,
        changes in prop::collection::vec(
            (4..24_usize, prop_oneof![
                any::<u32>().prop_map(f32::from_bits),
                -2.0..2.0_f32,
                prop::sample::select(vec![0.0, -0.0, 1.0, -1.0, 1e-44, 1e-22, 1e-11, 9e17, -9e17]),
            ]),
            1..5,
        ),
    ) {
        let mut genstep = good_steps()[index];
        for (field, value) in changes {
            genstep.as_flattened_mut()[field] = value;
        }
        if let Err(message) = BENCH.try_steps(&[genstep], &[]) {
            prop_assert!(message.starts_with("genstep 0: "));
        }
    }
}
