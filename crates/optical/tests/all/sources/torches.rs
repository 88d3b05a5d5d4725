//! Opticks' torches, with their quirks.

use super::*;

const CENTRE: DVec3 = DVec3::new(1.0, 2.0, 3.0);
const WHOLE: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

fn shine(genstep: Genstep) -> Vec<Born> {
    let photons = Bench::new(&[]).step(genstep);
    for photon in &photons {
        assert_eq!((photon.time_ns, photon.flag), (4.0, Flag::Torch));
        assert!((HC_EV_NM / photon.energy_ev - 500.0).abs() < 1e-4);
    }
    photons
}

/// Each entry is an offset from the torch, a direction and a polarisation.
#[track_caller]
fn assert_pattern(genstep: Genstep, expected: &[[[i8; 3]; 3]]) {
    let photons = shine(genstep);
    assert_eq!(photons.len(), expected.len());
    for (photon, vectors) in photons.iter().zip(expected) {
        let [offset, direction, polarisation] = vectors.map(|vector| vector.map(f64::from));
        assert_near(photon.position - CENTRE, offset);
        assert_near(photon.direction, direction);
        assert_near(photon.polarisation, polarisation);
    }
}

#[test]
fn a_point_is_a_pencil_and_a_line_is_a_row_of_them() {
    let (along, field) = ([1, 0, 0], [0, -1, 0]);
    assert_pattern(torch_step(3, 2, 8.0, WHOLE), &[[[0; 3], along, field]; 2]);
    assert_pattern(
        torch_step(2, 4, 8.0, WHOLE),
        &[8, 4, 0, -4].map(|z| [[0, 0, z], along, field]),
    );
    let mut down = torch_step(2, 2, 8.0, WHOLE);
    down[2] = [0.0, 0.0, -1.0, 1.0];
    assert_pattern(down, &[8, 0].map(|x| [[x, 0, 0], [0, 0, -1], field]));
}

#[test]
fn a_circle_is_radial_in_the_xz_plane() {
    let mut outwards = torch_step(4, 2, 8.0, WHOLE);
    outwards[2] = [0.0; 4];
    assert_pattern(
        outwards,
        &[
            [[8, 0, 0], [1, 0, 0], [0, -1, 0]],
            [[-8, 0, 0], [-1, 0, 0], [0, 1, 0]],
        ],
    );
    let photons = shine(torch_step(4, 5, -8.0, [0.0, 1.0, -0.1, 0.15]));
    for (photon, turns) in photons.iter().zip([-0.1, -0.05, 0.0, 0.05, 0.1]) {
        let (sine, cosine) = (2.0 * PI * turns).sin_cos();
        assert_near(photon.position - CENTRE, [8.0 * cosine, 0.0, 8.0 * sine]);
        assert_near(photon.direction, [-cosine, 0.0, -sine]);
    }
}

#[test]
fn a_rectangle_shines_inwards_from_its_sides() {
    let (field, turned) = ([0, -1, 0], [0, 1, 0]);
    let expected = [
        [[-10, 0, -4], [1, 0, 0], field],
        [[-10, 0, 1], [1, 0, 0], field],
        [[20, 0, -4], [-1, 0, 0], turned],
        [[20, 0, 1], [-1, 0, 0], turned],
        [[-10, 0, -4], [0, 0, 1], field],
        [[5, 0, -4], [0, 0, 1], field],
        [[-10, 0, 6], [0, 0, -1], field],
        [[0, 0, 6], [0, 0, -1], field],
        [[10, 0, 6], [0, 0, -1], field],
    ];
    assert_pattern(torch_step(5, 9, 0.0, [-4.0, 6.0, -10.0, 20.0]), &expected);
    assert_eq!(shine(torch_step(5, 3, 0.0, WHOLE)).len(), 3);
}

#[test]
fn a_disc_is_uniform_in_radius_and_polarised_around_its_centre() {
    let mut genstep = torch_step(1, PHOTONS, 50.0, [0.2, 1.0, 0.0, 0.25]);
    genstep[2] = [0.0, 0.0, 1.0, 1.0];
    let photons = shine(genstep);
    assert_uniform(
        &photons,
        |photon| photon.position.distance(CENTRE),
        [10.0, 50.0],
    );
    let angle = |photon: &Born| (photon.position - CENTRE).truncate().to_angle();
    assert_uniform(&photons, angle, [0.0, PI / 2.0]);
    for photon in &photons {
        let (sine, cosine) = angle(photon).sin_cos();
        assert_near(photon.direction, [0.0, 0.0, 1.0]);
        assert_near(photon.polarisation, [sine, -cosine, 0.0]);
    }
}

#[test]
fn spheres_are_about_the_origin_and_read_the_distance_as_a_phase() {
    for (shape, radius_mm) in [(6, 50.0), (6, -50.0), (7, 50.0), (7, -50.0)] {
        let mut genstep = torch_step(shape, PHOTONS, radius_mm, WHOLE);
        genstep[5][1] = 0.25;
        let photons = shine(genstep);
        assert_isotropic(&photons, |photon| photon.position);
        for photon in &photons {
            assert_near(
                photon.position,
                (f64::from(radius_mm) * photon.direction).into(),
            );
            assert_near(
                photon.polarisation,
                DVec3::Z.cross(photon.direction).normalize().into(),
            );
        }
    }
}

#[test]
fn ranges_cut_the_two_spheres_differently() {
    let photons = shine(torch_step(7, PHOTONS, 50.0, [0.0, 0.25, 0.25, 0.5]));
    assert_uniform(&photons, |photon| photon.direction.z, [0.5, 1.0]);
    assert_uniform(
        &photons,
        |photon| photon.direction.truncate().to_angle(),
        [PI / 2.0, PI],
    );

    // Only a corner of these ranges is in Marsaglia's disc.
    let photons = shine(torch_step(6, PHOTONS, 50.0, [0.8, 1.0, 0.875, 1.0]));
    let first = |photon: &Born| photon.direction.x / (2.0 - 2.0 * photon.direction.z).sqrt();
    let inner: Vec<_> = photons
        .into_iter()
        .filter(|photon| photon.direction.z < 0.99)
        .collect();
    let height = |x: f64| ((0.995 - x * x).sqrt() - 0.75).max(0.0);
    assert_follows(&inner, first, [0.6, 0.67], height);
}
