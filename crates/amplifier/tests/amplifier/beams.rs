//! Where a weak pump leaves its light.

use std::f64::consts::PI;

use photora_amplifier::{
    Beam, BeamImage, BeamProfile, Divergence, EntryLoss, History, Pump, PumpStrength, ReturnPath,
};
use photora_medium::{
    Material, Medium, MediumParts, Mesh, Outline, PrismMesh, ProfileShape, Reflectance, Surface,
    fresnel_reflectance,
};

use crate::support::*;

const BRIEFLY_S: f64 = 1e-12;

fn shine(medium: &Medium, pump: Pump) -> History {
    shine_all(medium, vec![pump])
}

fn shine_all(medium: &Medium, pumps: Vec<Pump>) -> History {
    let mut amplifier = without_ase(BRIEFLY_S, pumps);
    amplifier.sample_times_s = vec![0.0];
    run(medium, &amplifier)
}

/// The share of the pump that is absorbed.
fn absorbed(history: &History) -> f64 {
    history.samples[0].power_w.pump_absorbed / history.samples[0].power_w.pump
}

/// The intensity in each cell, of a pump of 1 W/cm².
fn intensities(history: &History) -> Vec<f64> {
    history
        .last
        .excited
        .iter()
        .map(|excited| excited / (BRIEFLY_S * pump_rate_per_s(1.0)))
        .collect()
}

fn spot(shape: ProfileShape) -> Beam {
    Beam::new("bottom", Some(BeamProfile::Shape(shape)))
}

fn with_walls(mut parts: MediumParts, reflectance: Reflectance) -> Medium {
    parts.set_surface(
        &parts.mesh.face_group("side").unwrap(),
        Surface::polished(reflectance, 1.0),
    );
    Medium::new(parts).unwrap()
}

fn cosine_inside(incidence_deg: f64, index: f64) -> f64 {
    (1.0 - (incidence_deg.to_radians().sin() / index).powi(2)).sqrt()
}

/// The mean of exp(−α z) over a cell: exact for a prism, and to second order for a tetrahedron.
fn mean_decay(mesh: &Mesh, cell: usize, per_cm: f64) -> f64 {
    let centre_cm = mesh.cell_centre_cm(cell)[2];
    let offsets: Vec<f64> = mesh
        .cell_points(cell)
        .iter()
        .map(|&point| per_cm * (mesh.point_cm(point as usize)[2] - centre_cm))
        .collect();
    let spread = if offsets.len() == 6 {
        offsets[0].sinh() / offsets[0]
    } else {
        1.0 + offsets.iter().map(|x| x * x).sum::<f64>() / 40.0
    };
    (-per_cm * centre_cm).exp() * spread
}

#[test]
fn return_passes_follow_beer_and_lambert() {
    let medium = medium(block(1.0, 0.4, 0.7, 7));
    let beam = Beam {
        entry_loss: EntryLoss::Fresnel,
        ..Beam::new("bottom", None)
    };
    let history = shine(
        &medium,
        Pump {
            beam,
            returns: vec![0.9, 0.5],
            ..pump(1.0)
        },
    );
    let (entering, through) = (
        1.0 - (0.8_f64 / 2.8).powi(2),
        (-0.7 * ABSORPTION_PER_CM).exp(),
    );
    for (cell, intensity) in intensities(&history).into_iter().enumerate() {
        let [forward, backward] = [ABSORPTION_PER_CM, -ABSORPTION_PER_CM]
            .map(|per_cm| mean_decay(&medium.mesh, cell, per_cm));
        assert_close(
            intensity,
            entering * (forward + through * through * (0.9 * backward + 0.45 * forward)),
            1e-6,
        );
    }
    assert_close(history.pumps[0].reflected_w, 1.0 - entering, 1e-9);
}

#[test]
fn every_cell_gets_its_share_without_noise() {
    let prisms = block(1.0, 0.2, 0.8, 10);
    for mesh in [
        Mesh::from(irregular(&prisms, 0.012)),
        prisms.to_tetrahedra().unwrap().into(),
        prisms.into(),
    ] {
        // Total reflection at the walls makes the block an endless slab, if each pump has its mirror images.
        let medium = with_walls(parts(mesh), Reflectance::Constant(0.0));
        for incidence_deg in [0.0, 1.0, 50.0] {
            let beam = |azimuth_deg| Beam {
                incidence_deg,
                azimuth_deg,
                ..Beam::new("bottom", None)
            };
            let pumps = [20.0, 160.0, 200.0, 340.0].map(|azimuth_deg| Pump {
                beam: beam(azimuth_deg),
                ..pump(0.25)
            });
            let history = shine_all(&medium, pumps.into());
            let cosine = cosine_inside(incidence_deg, INDEX);
            assert_close(
                absorbed(&history),
                1.0 - (-0.8 * ABSORPTION_PER_CM / cosine).exp(),
                1e-4,
            );
            for (cell, intensity) in intensities(&history).into_iter().enumerate() {
                let expected = incidence_deg.to_radians().cos() / cosine
                    * mean_decay(&medium.mesh, cell, ABSORPTION_PER_CM / cosine);
                assert_close(intensity, expected, 0.01);
            }
        }
    }
}

#[test]
fn an_oblique_pump_refracts_at_a_cap_and_returns_by_either_path() {
    let mut parts = parts(block(3.0, 0.25, 0.6, 6));
    parts.set_material(
        &cells_where(&parts.mesh, |[_, _, z]| z < 0.2),
        glass(1.4, 0.0),
        0.0,
    );
    let medium = Medium::new(parts).unwrap();
    let beam = Beam {
        incidence_deg: 45.0,
        centre_cm: Some([-0.5, 0.2, 9.0]),
        ..spot(ProfileShape::Gaussian { radius_cm: 0.25 })
    };
    let (in_cap, in_gain) = (cosine_inside(45.0, 1.4), cosine_inside(45.0, INDEX));
    let through = (-0.4 * ABSORPTION_PER_CM / in_gain).exp();
    let expected = (1.0 - fresnel_reflectance(in_cap, 1.4, INDEX)) * (1.0 - through * through);
    let centre_cm = |return_path, axis: usize| {
        let history = shine(
            &medium,
            Pump {
                beam: beam.clone(),
                returns: vec![1.0],
                return_path,
                ..pump(1.0)
            },
        );
        assert_close(absorbed(&history), expected, 2e-3);
        let cells = cells_where(&medium.mesh, |[_, _, z]| (0.2..0.3).contains(&z));
        let weight = |&cell: &u32| {
            history.last.excited[cell as usize] * medium.mesh.cell_volume_cm3(cell as usize)
        };
        cells
            .iter()
            .map(|cell| weight(cell) * medium.mesh.cell_centre_cm(*cell as usize)[axis])
            .sum::<f64>()
            / cells.iter().map(weight).sum::<f64>()
    };
    let [cap_tangent, tangent] = [in_cap, in_gain].map(|cosine| cosine.acos().tan());
    let forward_cm = -0.5 + 0.2 * cap_tangent + 0.05 * tangent;
    let returned = (-0.7 * ABSORPTION_PER_CM / in_gain).exp();
    assert!((centre_cm(ReturnPath::Retrace, 0) - forward_cm).abs() < 0.005);
    assert!(
        (centre_cm(ReturnPath::Mirror, 0)
            - forward_cm
            - 0.7 * tangent * returned / (1.0 + returned))
            .abs()
            < 0.005
    );
    assert!((centre_cm(ReturnPath::Mirror, 1) - 0.2).abs() < 0.005);
}

#[test]
fn a_light_guide_keeps_a_divergent_pump() {
    let rod = prisms(Outline::Disk { radius_cm: 0.1 }, 0.08, 1.5, 5);
    let beam = Beam {
        divergence: Divergence::Cone {
            half_angle_deg: 40.0,
        },
        ..spot(ProfileShape::Disk { radius_cm: 0.04 })
    };
    let pump = Pump { beam, ..pump(1.0) };
    // Within the cone, the power is even in sin²θ.
    let sines =
        (0..1000).map(|step| 40_f64.to_radians().sin() * ((f64::from(step) + 0.5) / 1000.0).sqrt());
    let through: f64 = sines
        .map(|sine| {
            (-1.5 * ABSORPTION_PER_CM / cosine_inside(sine.asin().to_degrees(), INDEX)).exp()
                / 1000.0
        })
        .sum();
    assert_close(
        1.0 - absorbed(&shine(
            &with_walls(parts(rod.clone()), Reflectance::Fresnel),
            pump.clone(),
        )),
        through,
        2e-3,
    );
    assert!(absorbed(&shine(&medium(rod), pump)) < 0.6);
}

#[test]
fn divergence_widens_a_beam_by_its_second_moment() {
    let mut parts = parts(block(1.6, 0.15, 2.0, 2));
    parts.ions_per_cm3.fill(1e15);
    let medium = Medium::new(parts).unwrap();
    let spread_cm2 = |divergence| {
        let beam = Beam {
            divergence,
            ..spot(ProfileShape::Gaussian { radius_cm: 0.3 })
        };
        let (history, mesh) = (shine(&medium, Pump { beam, ..pump(1.0) }), &medium.mesh);
        let weight = |cell: usize| history.last.excited[cell] * mesh.cell_volume_cm3(cell);
        let moment = |cell: usize| {
            weight(cell)
                * mesh.cell_centre_cm(cell)[..2]
                    .iter()
                    .map(|x| x * x)
                    .sum::<f64>()
        };
        (0..mesh.cell_count()).map(moment).sum::<f64>()
            / (0..mesh.cell_count()).map(weight).sum::<f64>()
    };
    // For both forms the mean of sin²θ is half that of the edge, and the mean of z² is a third of 4.
    let expected = 0.5 * (15_f64.to_radians().sin() / INDEX).powi(2) * 4.0 / 3.0;
    for divergence in [
        Divergence::Cone {
            half_angle_deg: 15.0,
        },
        Divergence::Gaussian {
            half_angle_deg: 15.0,
        },
    ] {
        assert_close(
            spread_cm2(divergence) - spread_cm2(Divergence::None),
            expected,
            0.1,
        );
    }
}

#[test]
fn a_curved_wall_refracts_a_side_pump() {
    let radius_cm = 0.3;
    let medium = medium(prisms(Outline::Disk { radius_cm }, 0.04, 0.4, 2));
    let profile = Some(BeamProfile::Shape(ProfileShape::Rectangle {
        width_cm: 0.8,
        height_cm: 0.2,
    }));
    let beam = Beam {
        direction: Some([1.0, 1.0, 0.0]),
        ..Beam::new("side", profile)
    };
    let history = shine(
        &medium,
        Pump {
            beam,
            strength: PumpStrength::Power(2.0),
            ..pump(1.0)
        },
    );
    // A ray at the height b R crosses a chord of 2 R √(1 − b² / n²).
    let chords_cm = (0..1000).map(|step| {
        2.0 * radius_cm * (1.0 - ((f64::from(step) + 0.5) / 1000.0 / INDEX).powi(2)).sqrt()
    });
    let expected: f64 = chords_cm
        .map(|chord_cm| 0.75 * (1.0 - (-ABSORPTION_PER_CM * chord_cm).exp()) / 1000.0)
        .sum();
    assert_close(absorbed(&history), expected, 3e-3);
    assert_close(history.pumps[0].missed_w, 0.5, 0.01);
    assert!(
        history
            .warnings
            .iter()
            .any(|warning| warning.contains("misses the medium"))
    );
}

#[test]
fn rounding_does_not_move_a_beam_whose_edge_meets_the_corners_of_faces() {
    let medium = medium(block(1.0, 0.4, 0.8, 8));
    let lit = |shift_cm: f64| {
        let shape = ProfileShape::Rectangle {
            width_cm: 0.5,
            height_cm: 0.2,
        };
        let beam = Beam {
            direction: Some([1.0, 0.0, 0.0]),
            centre_cm: Some([0.0, 0.0, 0.4 + shift_cm]),
            ..Beam::new("side", Some(BeamProfile::Shape(shape)))
        };
        intensities(&shine(&medium, Pump { beam, ..pump(1.0) }))
    };
    for (below, above) in lit(-1e-13).into_iter().zip(lit(1e-13)) {
        assert!((below - above).abs() < 1e-6, "{below} and {above}");
    }
}

/// A U of 2 by 2 by 0.4 cm, which is open towards +y.
fn two_arms(edge_cm: f64, layers: usize) -> PrismMesh {
    let corners_cm = vec![
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [0.3, 1.0],
        [0.3, -0.2],
        [-0.3, -0.2],
        [-0.3, 1.0],
        [-1.0, 1.0],
    ];
    prisms(Outline::Polygon { corners_cm }, edge_cm, 0.4, layers)
}

#[test]
fn a_beam_does_not_enter_again_behind_the_face_that_it_met() {
    let medium = medium(two_arms(0.2, 3));
    let beam = Beam {
        face: "side".into(),
        direction: Some([1.0, 0.0, 0.0]),
        centre_cm: Some([-1.0, 0.5, 0.2]),
        ..spot(ProfileShape::Disk { radius_cm: 0.1 })
    };
    let history = shine(&medium, Pump { beam, ..pump(1.0) });
    assert_close(history.samples[0].power_w.pump, PI * 0.01, 1e-9);
    let expected = 1.0 - (-0.7 * ABSORPTION_PER_CM).exp();
    assert_close(absorbed(&history), expected, 1e-4);
    for cell in cells_where(&medium.mesh, |[x, ..]| x > -0.3) {
        assert_eq!(history.last.excited[cell as usize], 0.0);
    }
}

#[test]
fn an_even_beam_brings_the_power_of_the_silhouette() {
    let prisms = two_arms(0.45, 2);
    for mesh in [Mesh::from(prisms.to_tetrahedra().unwrap()), prisms.into()] {
        let medium = medium(mesh);
        for step in 0..24 {
            let (sine, cosine) = (f64::from(step) * PI / 12.0).sin_cos();
            let beam = Beam {
                direction: Some([cosine, sine, 0.0]),
                ..Beam::new("side", None)
            };
            let history = shine(&medium, Pump { beam, ..pump(1.0) });
            let expected_w = 0.4 * 2.0 * (sine.abs() + cosine.abs());
            assert_close(history.samples[0].power_w.pump, expected_w, 1e-6);
        }
        // From above, the far arm's wall is lit down to where the near wall's top edge points.
        let beam = Beam {
            direction: Some([1.0, 0.0, -0.1]),
            ..Beam::new("side", None)
        };
        let history = shine(&medium, Pump { beam, ..pump(1.0) });
        let expected_w = (2.0 * 0.4 + 1.2 * 0.13) / 1.01_f64.sqrt();
        assert_close(history.samples[0].power_w.pump, expected_w, 1e-6);
    }
}

#[test]
fn the_probe_moves_into_a_medium_that_its_centre_is_not_in() {
    let medium = medium(two_arms(0.2, 1));
    let mut amplifier = without_ase(BRIEFLY_S, vec![]);
    amplifier.initial_excited = Some(vec![0.4; medium.mesh.cell_count()]);
    let history = run(&medium, &amplifier);
    assert_close(
        history.samples[0].gain,
        (0.4 * gain_per_cm(0.4)).exp(),
        1e-9,
    );
    assert!(history.warnings[0].ends_with("give the probe a position"));
}

#[test]
fn a_notch_casts_a_shadow() {
    let corners_cm = vec![
        [0.0, 0.0],
        [1.5, 0.0],
        [1.5, 1.0],
        [1.0, 1.0],
        [1.0, 0.43],
        [0.5, 0.57],
        [0.5, 1.0],
        [0.0, 1.0],
    ];
    let mut parts = parts(
        prisms(Outline::Polygon { corners_cm }, 0.25, 0.2, 1)
            .to_tetrahedra()
            .unwrap(),
    );
    let Mesh::Tetrahedra(mesh) = parts.mesh.clone() else {
        unreachable!()
    };
    let at_left = |corners: &[u32; 4]| -> Option<[u32; 3]> {
        corners
            .iter()
            .copied()
            .filter(|&point| mesh.points_cm()[point as usize][0].abs() < 1e-9)
            .collect::<Vec<_>>()
            .try_into()
            .ok()
    };
    parts.mesh = mesh
        .clone()
        .with_face_group(
            "left",
            mesh.tetrahedra().iter().filter_map(at_left).collect(),
        )
        .unwrap()
        .into();
    parts.ions_per_cm3.fill(1e14);
    let medium = Medium::new(parts).unwrap();
    let history = shine(
        &medium,
        Pump {
            beam: Beam::new("left", None),
            ..pump(1.0)
        },
    );
    let lit_cm3: f64 = intensities(&history)
        .iter()
        .enumerate()
        .map(|(cell, intensity)| intensity * medium.mesh.cell_volume_cm3(cell))
        .sum();
    assert_close(lit_cm3, 0.2 * (0.5 + 0.5 * 0.5 + 0.5 * 0.43), 1e-5);
}

#[test]
fn profiles_carry_their_power_however_small() {
    let mut parts = parts(block(1.0, 0.2, 0.5, 2));
    parts.set_material(
        &cells_where(&parts.mesh, |[_, _, z]| z > 0.25),
        Material {
            cladding: true,
            ..glass(INDEX, 3.0)
        },
        0.0,
    );
    let medium = Medium::new(parts).unwrap();
    let through = (-0.25 * ABSORPTION_PER_CM).exp();
    let image = BeamImage {
        width_cm: 0.6,
        height_cm: 0.4,
        columns: 3,
        values: vec![0.0, 0.0, 2.0, 0.0, 0.0, 8.0],
    };
    for (profile, area_cm2) in [
        (
            BeamProfile::Shape(ProfileShape::Gaussian { radius_cm: 1e-3 }),
            0.5 * PI * 1e-6,
        ),
        (
            BeamProfile::Shape(ProfileShape::SuperGaussian {
                radius_cm: 0.2,
                exponent: 4.0,
            }),
            0.02 * PI.powf(1.5),
        ),
        (BeamProfile::Image(image), 0.05),
    ] {
        let history = shine(
            &medium,
            Pump {
                beam: Beam::new("bottom", Some(profile.clone())),
                ..pump(1.0)
            },
        );
        let power_w = history.samples[0].power_w;
        assert_close(
            power_w.pump_absorbed,
            area_cm2 * (1.0 - through * (-0.75_f64).exp()),
            2e-4,
        );
        assert_close(
            power_w.cladding_heat,
            area_cm2 * through * (1.0 - (-0.75_f64).exp()),
            2e-4,
        );
        if matches!(profile, BeamProfile::Image(_)) {
            let at = |x, y| history.last.excited[medium.mesh.locate([x, y, 0.1]).unwrap() as usize];
            assert!(at(0.2, 0.1) > at(0.2, -0.15) && at(-0.2, 0.1) == 0.0);
        }
    }
}
