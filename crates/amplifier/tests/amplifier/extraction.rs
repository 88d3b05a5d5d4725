//! A seed against the formula of Frantz and Nodvik.

use std::f64::consts::PI;

use photora_amplifier::{Amplifier, Beam, BeamImage, BeamProfile, History, Seed, SeedStrength};
use photora_medium::{Medium, Mesh, ProfileShape, Reflectance, Surface, photon_energy_j};

use crate::support::*;

const EXCITED: f64 = 0.4;

fn saturation_j_per_cm2() -> f64 {
    photon_energy_j(LASER_NM) / (LASER_EMISSION_CM2 + LASER_ABSORPTION_CM2)
}

/// The fluence after each pass through a uniform column.
fn frantz_nodvik(mut fluence: f64, length_cm: f64, passes: usize, loss: f64) -> Vec<f64> {
    let (saturation, mut exponent) = (saturation_j_per_cm2(), gain_per_cm(EXCITED) * length_cm);
    let pass = |_| {
        let output = saturation * (exponent.exp() * (fluence / saturation).exp_m1()).ln_1p();
        exponent -= (output - fluence) / saturation;
        fluence = output * (1.0 - loss);
        output
    };
    (0..passes).map(pass).collect()
}

fn extract(medium: &Medium, seed: Seed) -> History {
    let initial_excited = Some(vec![EXCITED; medium.mesh.cell_count()]);
    run(
        medium,
        &Amplifier {
            initial_excited,
            seed: Some(seed),
            ..without_ase(LIFETIME_S, vec![])
        },
    )
}

#[test]
fn a_flat_seed_follows_the_formula_over_many_passes() {
    let prisms = block(1.0, 0.34, 1.0, 5);
    for mesh in [Mesh::from(irregular(&prisms, 0.02)), prisms.into()] {
        let seed = Seed {
            passes: 6,
            loss_per_pass: 0.1,
            ..Seed::new(0.0, Beam::new("top", None), SeedStrength::Energy(0.05))
        };
        let history = extract(&medium(mesh), seed);
        let (extraction, expected) = (
            history.extraction.unwrap(),
            frantz_nodvik(0.05, 1.0, 6, 0.1),
        );
        for (&energy_j, &expected_j) in extraction.pass_energies_j.iter().zip(&expected) {
            assert_close(energy_j, expected_j, 1e-5);
        }
        extraction
            .fluence_map
            .values
            .iter()
            .for_each(|&fluence| assert_close(fluence, expected[5], 1e-5));
        assert_close(
            extraction.efficiency,
            (expected[5] - 0.05) / extraction.stored_before_j,
            1e-5,
        );

        let (last, released_j) = (
            history.samples[20],
            extraction.stored_before_j - extraction.stored_after_j,
        );
        assert_close(
            last.energy_j.extracted,
            released_j * STORED_NM / LASER_NM,
            1e-9,
        );
        assert_close(
            last.stored_energy_j,
            extraction.stored_after_j / std::f64::consts::E,
            1e-9,
        );
        assert_eq!(
            history.samples[0].stored_energy_j,
            extraction.stored_before_j
        );
        assert!(last.energy_j.closure().abs() < 1e-9);
    }
}

#[test]
fn a_gaussian_seed_saturates_point_by_point_even_within_a_cell() {
    let radius_cm = 0.1;
    let beam = Beam::new(
        "bottom",
        Some(BeamProfile::Shape(ProfileShape::Gaussian { radius_cm })),
    );
    let seed = Seed {
        passes: 2,
        ..Seed::new(0.0, beam, SeedStrength::PeakFluence(5.0))
    };
    let extraction = extract(&medium(block(1.0, 0.5, 1.0, 2)), seed)
        .extraction
        .unwrap();
    let output = |exponent: f64| frantz_nodvik(5.0 * (-exponent).exp(), 1.0, 2, 0.0)[1];
    let expected_j: f64 = (0..20_000)
        .map(|step| output(1e-3 * (f64::from(step) + 0.5)) * 0.5e-3 * PI * radius_cm * radius_cm)
        .sum();
    assert_close(extraction.pass_energies_j[1], expected_j, 2e-3);
    let map = extraction.fluence_map;
    for (pixel, &fluence) in map.values.iter().enumerate() {
        let (u_cm, v_cm) = (
            map.u_cm[pixel % map.u_cm.len()],
            map.v_cm[pixel / map.u_cm.len()],
        );
        let expected = output(2.0 * (u_cm.hypot(v_cm) / radius_cm).powi(2));
        assert!(
            (fluence - expected).abs() < 1e-5 * output(0.0),
            "{fluence}, not {expected}"
        );
    }
}

/// What a seed of this fluence gains in 8 passes through 1 cm, with a small-signal gain of 140,000.
fn gained_j_per_cm2(fluence: f64) -> f64 {
    frantz_nodvik(fluence, 1.0, 8, 0.0)[7] - fluence
}

/// Compares that with the energy that a seed of 5 J/cm² gains, wherever its edges cut the cells.
#[track_caller]
fn assert_gains(profile: &BeamProfile, expected_j: f64, tolerance: f64) {
    for (edge_cm, centre_cm) in [(1.0, [0.0; 3]), (0.13, [0.031, -0.017, 0.0])] {
        let beam = Beam {
            centre_cm: Some(centre_cm),
            ..Beam::new("bottom", Some(profile.clone()))
        };
        let seed = Seed {
            passes: 8,
            ..Seed::new(0.0, beam, SeedStrength::PeakFluence(5.0))
        };
        let history = extract(&medium(block(1.0, edge_cm, 1.0, 1)), seed);
        let extraction = history.extraction.unwrap();
        let gained_j = extraction.pass_energies_j[7] - extraction.input_energy_j;
        assert_close(gained_j, expected_j, tolerance);
        let released_j = extraction.stored_before_j - extraction.stored_after_j;
        assert_close(released_j * STORED_NM / LASER_NM, gained_j, 1e-5);
    }
}

#[test]
fn a_seed_with_a_sharp_edge_drains_no_ions_beside_it() {
    let strip = ProfileShape::Rectangle {
        width_cm: 0.71,
        height_cm: 0.09,
    };
    let disk = ProfileShape::Disk { radius_cm: 0.23 };
    for (shape, area_cm2) in [(strip, 0.71 * 0.09), (disk, PI * 0.23 * 0.23)] {
        let expected_j = area_cm2 * gained_j_per_cm2(5.0);
        assert_gains(&BeamProfile::Shape(shape), expected_j, 1e-5);
    }
}

#[test]
fn the_wings_of_a_seed_saturate_at_their_own_fluence() {
    for (radius_cm, exponent) in [(0.025, 1.0), (0.1, 2.0), (0.2, 10.0), (0.2, 1000.0)] {
        // Rings between equal steps in ln u, with u = (r / radius)^exponent from 1e-9 to 30.
        let argument = |step: f64| 1e-9 * 3e10_f64.powf(step / 20_000.0);
        let area_cm2 = |step| PI * radius_cm * radius_cm * argument(step).powf(2.0 / exponent);
        let ring = |step: f64| {
            (area_cm2(step + 1.0) - area_cm2(step))
                * gained_j_per_cm2(5.0 * (-argument(step + 0.5)).exp())
        };
        let rings_j: f64 = (0..20_000).map(f64::from).map(ring).sum();
        let shape = ProfileShape::SuperGaussian {
            radius_cm,
            exponent,
        };
        let expected_j = area_cm2(0.0) * gained_j_per_cm2(5.0) + rings_j;
        let seed = BeamProfile::Shape(shape);
        assert_gains(&seed, expected_j, 1e-3);
    }
}

#[test]
fn a_run_warns_if_the_wings_that_it_cuts_off_saturate() {
    let gaussian = ProfileShape::Gaussian { radius_cm: 0.1 };
    let disk = ProfileShape::Disk { radius_cm: 0.1 };
    for (shape, passes, warnings) in [(gaussian, 8, 0), (gaussian, 12, 1), (disk, 12, 0)] {
        let beam = Beam::new("bottom", Some(BeamProfile::Shape(shape)));
        let seed = Seed {
            passes,
            ..Seed::new(0.0, beam, SeedStrength::PeakFluence(5.0))
        };
        let history = extract(&medium(block(1.0, 0.2, 1.0, 1)), seed);
        assert_eq!(history.warnings.len(), warnings, "{:?}", history.warnings);
    }
}

#[test]
fn each_pixel_of_a_speckled_seed_saturates_on_its_own() {
    // Far finer than the beamlets: a third is dark, and the rest spans four decades.
    let speckle = |pixel: u32| match (f64::from(pixel).powi(2).sin() + 1.0) * 3.0 {
        _ if pixel == 0 => 1.0,
        decades if decades < 4.0 => 10_f64.powf(-decades),
        _ => 0.0,
    };
    let values = Vec::from_iter((0..150 * 100).map(speckle));
    let gains = values.iter().map(|value| gained_j_per_cm2(5.0 * value));
    let expected_j = gains.sum::<f64>() * 0.6 * 0.4 / values.len() as f64;
    let image = BeamImage {
        width_cm: 0.6,
        height_cm: 0.4,
        columns: 150,
        values,
    };
    assert_gains(&BeamProfile::Image(image), expected_j, 1e-3);
}

#[test]
fn beamlets_that_cross_share_the_stored_energy() {
    // A wall folds the beam across itself.
    let medium = with_polished_side(block(1.0, 0.25, 2.0, 8));
    let beam = Beam {
        incidence_deg: 50.0,
        ..Beam::new("bottom", None)
    };
    let length_cm = 2.0 / (1.0 - (50_f64.to_radians().sin() / INDEX).powi(2)).sqrt();
    let weak = extract(
        &medium,
        Seed::new(0.0, beam.clone(), SeedStrength::Energy(1e-9)),
    )
    .extraction
    .unwrap();
    assert_close(
        weak.pass_energies_j[0],
        1e-9 * (gain_per_cm(EXCITED) * length_cm).exp(),
        1e-4,
    );

    // A flood takes every cell that it reaches down to transparency, and no further.
    let history = extract(&medium, Seed::new(0.0, beam, SeedStrength::Energy(3000.0)));
    let extraction = history.extraction.unwrap();
    let transparent = LASER_ABSORPTION_CM2 / (LASER_ABSORPTION_CM2 + LASER_EMISSION_CM2);
    assert!(
        extraction
            .excited
            .iter()
            .all(|&excited| excited > transparent - 1e-3)
    );
    let released_j = extraction.stored_before_j - extraction.stored_after_j;
    assert_close(
        extraction.pass_energies_j[0] - 3000.0,
        released_j * STORED_NM / LASER_NM,
        1e-4,
    );
    assert!(extraction.pass_energies_j[0] - 3000.0 < history.samples[0].extractable_energy_j);
}

/// The cosine of a tilted beam inside the medium, and its fluence outside over that inside.
fn refraction(incidence_deg: f64) -> (f64, f64) {
    let (sine, cosine) = incidence_deg.to_radians().sin_cos();
    let inside = (1.0 - (sine / INDEX).powi(2)).sqrt();
    (inside, inside / cosine)
}

/// What becomes of a fluence in a tilted beam through 1 cm.
fn tilted_output(fluence: f64, incidence_deg: f64, passes: usize) -> f64 {
    let (cosine, widening) = refraction(incidence_deg);
    widening * frantz_nodvik(fluence / widening, 1.0 / cosine, passes, 0.0)[passes - 1]
}

fn tilted_seed(shape: Option<ProfileShape>, incidence_deg: f64, passes: usize) -> Seed {
    let beam = Beam {
        incidence_deg,
        ..Beam::new("bottom", shape.map(BeamProfile::Shape))
    };
    Seed {
        passes,
        ..Seed::new(0.0, beam, SeedStrength::PeakFluence(5.0))
    }
}

fn with_polished_side(mesh: impl Into<Mesh>) -> Medium {
    let mut parts = parts(mesh);
    let side = parts.mesh.face_group("side").unwrap();
    parts.set_surface(&side, Surface::polished(Reflectance::Fresnel, 1.0));
    Medium::new(parts).unwrap()
}

#[test]
fn walls_clip_a_seed_only_once() {
    let medium = medium(block(1.0, 0.3, 1.0, 3));
    for (incidence_deg, azimuth_deg) in [(1.0, 0.0), (30.0, 0.0), (30.0, 25.0), (60.0, 130.0)] {
        let mut seed = tilted_seed(None, incidence_deg, 4);
        seed.beam.azimuth_deg = azimuth_deg;
        let (sine, cosine) = f64::sin_cos(f64::to_radians(azimuth_deg));
        let shift_cm = refraction(incidence_deg).0.acos().tan();
        let clear_cm2 = (1.0 - shift_cm * sine.abs()) * (1.0 - shift_cm * cosine.abs());
        assert_close(
            extract(&medium, seed).extraction.unwrap().pass_energies_j[3],
            clear_cm2 * incidence_deg.to_radians().cos() * tilted_output(5.0, incidence_deg, 4),
            1e-4,
        );
    }
}

#[test]
fn a_tilted_gaussian_seed_saturates_point_by_point() {
    let gaussian = ProfileShape::Gaussian { radius_cm: 0.1 };
    let ring_j = |step: u32| {
        let fluence = 5.0 * (-1e-3 * (f64::from(step) + 0.5)).exp();
        tilted_output(fluence, 10.0, 8) * 0.5e-3 * PI * 0.01
    };
    let history = extract(
        &medium(block(1.0, 0.15, 1.0, 4)),
        tilted_seed(Some(gaussian), 10.0, 8),
    );
    assert_close(
        history.extraction.unwrap().pass_energies_j[7],
        (0..25_000).map(ring_j).sum(),
        1e-3,
    );
}

#[test]
fn wings_that_a_wall_folds_leave_the_rest_of_the_map_alone() {
    let gaussian = ProfileShape::Gaussian { radius_cm: 0.2 };
    let medium = with_polished_side(block(1.0, 0.25, 1.0, 1));
    let history = extract(&medium, tilted_seed(Some(gaussian), 0.5, 3));
    let map = history.extraction.unwrap().fluence_map;
    let mut compared = 0;
    for (pixel, &fluence) in map.values.iter().enumerate() {
        let (row, column) = (pixel / map.u_cm.len(), pixel % map.u_cm.len());
        let radius_cm = map.u_cm[column].hypot(map.v_cm[row]);
        if radius_cm < 0.3 {
            let input = 5.0 * (-2.0 * (radius_cm / 0.2).powi(2)).exp();
            assert_close(fluence, tilted_output(input, 0.5, 3), 1e-3);
            compared += 1;
        }
    }
    assert!(compared >= 9);
}

#[test]
fn a_run_warns_of_a_zigzag_that_its_cells_do_not_resolve() {
    for (layers, warnings) in [(1, 1), (3, 0)] {
        let mut parts = parts(block(1.0, 0.5, 0.2, layers));
        for name in ["bottom", "top"] {
            let faces = parts.mesh.face_group(name).unwrap();
            parts.set_surface(&faces, Surface::polished(Reflectance::Fresnel, 1.0));
        }
        let beam = Beam {
            direction: Some([1.0, 0.0, 0.3]),
            ..Beam::new("side", None)
        };
        let seed = Seed::new(0.0, beam, SeedStrength::PeakFluence(5.0));
        let history = extract(&Medium::new(parts).unwrap(), seed);
        assert_eq!(history.warnings.len(), warnings, "{:?}", history.warnings);
    }
}

#[test]
fn bulk_loss_turns_the_seed_into_heat() {
    let mut parts = parts(block(1.0, 1.0, 1.0, 20));
    parts.materials[0].loss_per_cm = 0.3;
    let history = extract(
        &Medium::new(parts).unwrap(),
        Seed::new(0.0, Beam::new("bottom", None), SeedStrength::Energy(1e-6)),
    );
    assert_close(
        history.extraction.unwrap().pass_energies_j[0],
        1e-6 * (gain_per_cm(EXCITED) - 0.3).exp(),
        1e-6,
    );
    assert!(history.samples[20].energy_j.closure().abs() < 1e-12);
}
