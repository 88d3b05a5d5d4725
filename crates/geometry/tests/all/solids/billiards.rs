//! Rays that are reflected over and over keep to their side of a solid.

use super::shapes::{self, KINDS, Solids, cuboid, shell, single, tube};
use super::{Dice, Specimen, rounded};
use crate::effort;
use glam::DVec3;

/// Whether nearly every short line through a point of the surface leads from inside to outside.
fn is_smooth_at(specimen: &Specimen, point: DVec3) -> bool {
    let mut dice = Dice::new(0);
    let crossing = (0..400).filter(|_| {
        let offset = 32.0 * specimen.tolerance() * dice.direction();
        specimen.truly_contains(point + offset) != specimen.truly_contains(point - offset)
    });
    crossing.count() >= 360
}

/// Reflects a ray `count` times, now and then in a new direction that may graze the face, and with
/// the chance `transmits` lets it through instead.
#[track_caller]
pub fn play(specimen: &Specimen, count: usize, transmits: f64) {
    let mut dice = Dice::new(count as u64);
    let start = |dice: &mut Dice, trials: usize| {
        let found = (0..trials).find_map(|_| {
            let (origin, direction) = (specimen.point(dice, 1.5), dice.direction());
            specimen.cross(origin, direction, specimen.contains(origin))
        });
        found.map(|hit| (hit.point, rounded(-hit.normal.normalize())))
    };
    let Some(first) = start(&mut dice, 100_000) else {
        return assert!(transmits > 0.0, "{} is empty", specimen.name());
    };
    let (mut origin, mut direction) = first;
    let (mut inside, mut standing, mut backwards) = (true, 0, Vec::new());
    for step in 0..count {
        let at = format_args!(
            "{}, step {step}: from {origin} along {direction}, inside {inside}",
            specimen.name()
        );
        let Some(hit) = specimen.cross(origin, direction, inside) else {
            assert!(!inside, "{at}: escaped");
            ((origin, direction), inside) = (start(&mut dice, 20).unwrap_or(first), true);
            continue;
        };
        // A ray that has escaped stays out, so the slow definition need not see every step.
        if step % 32 == 0 && hit.distance > 100.0 * specimen.tolerance() {
            assert!(
                specimen.is_about(origin.midpoint(hit.point), inside),
                "{at}: on the wrong side"
            );
        }
        standing = if hit.distance == 0.0 { standing + 1 } else { 0 };
        assert!(standing < 100, "{at}: stuck");
        let onwards = if inside { hit.normal } else { -hit.normal }.normalize();
        let cosine = onwards.dot(direction);
        // Within rounding of a cone's tip, the normal is that of any side; the navigator bends it.
        if cosine < -1e-4 && is_smooth_at(specimen, hit.point) {
            backwards.push(format!("{at}: {hit:?}"));
        }
        origin = hit.point;
        if transmits > 0.0 && dice.between(0.0, 1.0) < transmits {
            inside = !inside;
        } else if step % 50 == 0 {
            let along = onwards.cross(dice.direction()).normalize();
            direction =
                rounded((along - 10.0_f64.powf(dice.between(-4.0, 1.0)) * onwards).normalize());
        } else {
            direction = rounded((direction - 2.0 * cosine.abs() * onwards).normalize());
        }
    }
    assert!(
        backwards.len() <= count / 1_000_000,
        "normals face the ray: {backwards:#?}"
    );
}

#[test]
fn no_ray_escapes_a_primitive() {
    for kind in 0..KINDS {
        for seed in 0..effort(10) {
            let shape = Dice::new((seed * KINDS + kind) as u64).shape(kind);
            play(
                &single(&format!("kind {kind}, seed {seed}"), shape),
                10_000,
                0.0,
            );
        }
    }
}

#[test]
fn no_ray_escapes_a_solid_of_extreme_proportions() {
    for (name, shape) in [
        ("vessel", shell(0.0, 18_000.0)),
        ("vessel wall", shell(17_700.0, 17_820.0)),
        ("thin shell", shell(249.99, 250.0)),
        ("fibre", tube(0.0, 0.5, 5000.0)),
        ("cladding", tube(0.49, 0.5, 15_000.0)),
        ("foil", cuboid(15_000.0, 15_000.0, 0.005)),
        (
            "light guide",
            shapes::polycone(&[(0.0, 0.0), (1.0, 0.0), (1.01, 2000.0), (0.0, 2000.0)]),
        ),
        (
            "dish",
            shapes::polycone(&[(0.0, 0.0), (1000.0, 0.0), (1000.0, 1.0), (0.0, 1.5)]),
        ),
    ] {
        play(&single(name, shape), effort(100_000), 0.0);
    }
    play(&shapes::bulb(), effort(100_000), 0.0);
}

#[test]
fn rays_keep_their_side_of_boolean_trees() {
    for seed in 0..effort(100) {
        let (mut dice, mut solids) = (Dice::new(seed as u64), Solids::default());
        let tree = if seed % 2 == 0 {
            dice.tree(&mut solids, 1 + seed % 3)
        } else {
            dice.flush_tree(&mut solids, 1 + seed % 5)
        };
        solids.moved(tree, dice.motion());
        play(&solids.specimen(&format!("tree {seed}")), 5000, 0.1);
    }
}

#[test]
fn rays_keep_their_side_of_large_solids() {
    play(&shapes::sieve(32), effort(20_000), 0.1);
    play(
        &single("ring", shapes::rippled_ring(50, 20)),
        effort(40_000),
        0.1,
    );
}

#[test]
fn a_ray_through_a_corner_of_a_mesh_does_not_slip_through() {
    let photora_detector::Shape::Tessellated { triangles } = shapes::rippled_ring(40, 20) else {
        unreachable!()
    };
    let specimen = single(
        "ring",
        photora_detector::Shape::Tessellated {
            triangles: triangles.clone(),
        },
    );
    for [a, b, _] in triangles {
        for target in [a, a.midpoint(b)] {
            let origin = rounded(60.0 * target.with_z(0.0).normalize());
            let hit = specimen
                .cross(origin, (target - origin).normalize(), true)
                .unwrap();
            assert!(
                hit.point.distance(target) < 1e-3,
                "{hit:?} is not at {target}"
            );
        }
    }
    assert!(specimen.cross(DVec3::ZERO, DVec3::Z, false).is_none());
}
