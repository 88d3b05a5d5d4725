//! Beams, input photons and carriers.

use super::*;
use photora_optical::{Beam, BeamShape};

const CENTRE: DVec3 = DVec3::new(100.000_001, -50.0, 2500.0);

fn shine(shape: BeamShape, polarisation: Option<[f64; 3]>) -> Vec<Born> {
    let beam = Beam {
        shape,
        position_mm: CENTRE.into(),
        direction: STEP.into(),
        radius_mm: 40.0,
        wavelength_nm: [300.0, 600.0],
        polarisation,
    };
    let photons = PHOTONS.into();
    let photons = Bench::new(&[])
        .try_light(&Light::Beam { beam, photons })
        .unwrap();
    assert!(
        photons
            .iter()
            .all(|photon| photon.time_ns == 0.0 && photon.flag == Flag::Torch)
    );
    assert_uniform(
        &photons,
        |photon| HC_EV_NM / photon.energy_ev,
        [300.0, 600.0],
    );
    photons
}

#[test]
fn a_point_is_isotropic_and_keeps_every_digit_of_its_position() {
    let photons = shine(BeamShape::Point, None);
    assert!(photons.iter().all(|photon| photon.position == CENTRE));
    assert_isotropic(&photons, |photon| photon.direction);
    assert_unpolarised(&photons);
}

#[test]
fn a_ball_is_uniform_in_volume() {
    let photons = shine(BeamShape::Ball, None);
    assert_follows(
        &photons,
        |photon| photon.position.distance(CENTRE),
        [0.0, 40.0],
        |r| r * r,
    );
    assert_isotropic(&photons, |photon| photon.position - CENTRE);
    assert_isotropic(&photons, |photon| photon.direction);
    let outwards = |photon: &Born| photon.direction.dot((photon.position - CENTRE).normalize());
    assert_uniform(&photons, outwards, [-1.0, 1.0]);
}

#[test]
fn a_disc_is_uniform_in_area() {
    let photons = shine(BeamShape::Disc, None);
    for photon in &photons {
        assert_near(photon.direction, STEP.normalize().into());
        assert!((photon.position - CENTRE).dot(photon.direction).abs() < 1e-4);
    }
    assert_follows(
        &photons,
        |photon| photon.position.distance(CENTRE),
        [0.0, 40.0],
        |r| r,
    );
    assert_uniform(
        &photons,
        |photon| azimuth(photon.position - CENTRE, STEP),
        [-PI, PI],
    );
    assert_unpolarised(&photons);
}

#[test]
fn a_fixed_polarisation_is_projected_across_each_photon() {
    let fixed = DVec3::new(0.0, 3.0, 1.0);
    for shape in [BeamShape::Pencil, BeamShape::Point] {
        for photon in shine(shape, Some(fixed.into())) {
            assert_eq!(photon.position, CENTRE);
            assert_near(
                photon.polarisation,
                fixed.reject_from(photon.direction).normalize().into(),
            );
        }
    }
}

fn photon_at(x: f32) -> PhotonRow {
    [
        [x, 2.0, 3.0, 4.0],
        [0.0, 0.0, -5.0, bits(-1)],
        [3.0, 4.0, 1.0, 400.0],
        [bits(-1); 4],
    ]
}

#[test]
fn gensteps_take_input_photons_in_turn_and_carriers_bring_their_own() {
    let input = |photons| {
        [
            head(19, photons),
            [0.0; 4],
            [0.0; 4],
            [0.0; 4],
            [0.0; 4],
            [0.0; 4],
        ]
    };
    let [first, second, third, flags] = photon_at(9.0);
    let carrier = [head(14, 2), [0.0; 4], first, second, third, flags];
    let rows = [photon_at(1.0), photon_at(2.0), photon_at(3.0)];
    let bench = Bench::new(&[]);
    for (gensteps, places) in [
        (&[][..], &[1.0, 2.0, 3.0][..]),
        (
            &[input(1), carrier, input(0), input(2)],
            &[1.0, 9.0, 9.0, 2.0, 3.0],
        ),
    ] {
        let photons = bench.try_steps(gensteps, &rows).unwrap();
        assert_eq!(photons.len(), places.len());
        for (photon, &x) in photons.iter().zip(places) {
            assert_eq!(photon.position, DVec3::new(x, 2.0, 3.0));
            assert_near(photon.direction, [0.0, 0.0, -1.0]);
            assert_near(photon.polarisation, [0.6, 0.8, 0.0]);
            assert_eq!((photon.time_ns, photon.flag), (4.0, Flag::Torch));
            assert!((HC_EV_NM / photon.energy_ev - 400.0).abs() < 1e-4);
        }
    }
    assert!(bench.try_steps(&[], &[]).unwrap().is_empty());
}

#[test]
fn input_photons_without_a_polarisation_get_a_random_one() {
    let mut row = photon_at(1.0);
    row[2] = [0.0, 0.0, 0.0, 400.0];
    assert_unpolarised(&Bench::new(&[]).try_steps(&[], &vec![row; 20_000]).unwrap());
}
