//! The checks of shapes whose dimensions are each in range, but may not fit together.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};
use photora_detector::{Operand, Section, Sector, Shape, enclosed_volume};

#[track_caller]
fn assert_limit(sound: Shape, unsound: Shape, cause: &str) {
    assert_eq!(sound.check(), Ok(()));
    let fault = unsound.check().unwrap_err();
    assert!(fault.contains(cause), "{fault}");
}

fn corners(points: &[[i32; 2]]) -> Vec<DVec2> {
    points
        .iter()
        .map(|&[x, y]| dvec2(x.into(), y.into()))
        .collect()
}

fn revolved(outline: Vec<DVec2>, sides: Option<u32>) -> Shape {
    Shape::Revolved {
        outline,
        phi: Sector::FULL_TURN,
        sides,
    }
}

#[test]
fn a_length_is_a_number_within_the_limit() {
    let cube = |half| Shape::Box {
        half: DVec3::splat(half),
    };
    for length in [f64::NAN, f64::INFINITY, 1.1e15] {
        assert_limit(cube(1e15), cube(length), "beyond the limit");
    }
    assert_limit(cube(1e-9), cube(1e-10), "must be positive");
}

#[test]
fn a_cone_may_close_at_one_end_only() {
    let cone = |inner, outer| Shape::Cone {
        inner,
        outer,
        half_z: 1.0,
        phi: Sector::FULL_TURN,
    };
    assert_limit(
        cone([0.0; 2], [0.0, 1.0]),
        cone([0.0; 2], [0.0; 2]),
        "must be positive",
    );
    assert_limit(
        cone([1.0; 2], [1.0, 2.0]),
        cone([1.0, 2.0], [1.0, 2.0]),
        "not below",
    );
}

#[test]
fn the_ends_of_a_cut_tube_may_cross_only_outside_its_sector() {
    // The upper end is z = half_z − x, and meets the lower at x = 2 half_z.
    let tube = |half_z, start, width| Shape::CutTube {
        inner: 0.0,
        outer: 10.0,
        half_z,
        phi: Sector { start, width },
        normals: [DVec3::NEG_Z, dvec3(1.0, 0.0, 1.0).normalize()],
    };
    assert_limit(
        tube(5.01, 0.0, TAU),
        tube(4.99, 0.0, TAU),
        "cross within it",
    );
    assert_limit(
        tube(1.0, FRAC_PI_2, PI),
        tube(1.0, FRAC_PI_2, PI + 0.3),
        "cross within it",
    );
    assert_limit(
        tube(1.0, FRAC_PI_2, PI),
        tube(1.0, FRAC_PI_2 - 0.3, PI),
        "cross within it",
    );
}

#[test]
fn curved_walls_do_not_cross() {
    let torus = |swept| Shape::Torus {
        inner: 0.0,
        outer: 2.0,
        swept,
        phi: Sector::FULL_TURN,
    };
    assert_limit(torus(2.01), torus(2.0), "swept radius");
    // The inner radius reaches 5 at z = 4.
    let hyperboloid = |half_z| Shape::Hyperboloid {
        inner: 3.0,
        outer: 5.0,
        inner_stereo: PI / 4.0,
        outer_stereo: 0.0,
        half_z,
    };
    assert_limit(hyperboloid(3.99), hyperboloid(4.01), "crosses the outer");
}

#[test]
fn an_outline_may_touch_itself_but_not_cross() {
    let hourglass = corners(&[[0, 0], [2, 0], [0, 1], [2, 2], [0, 2]]);
    let bow = corners(&[[1, 0], [3, 0], [1, 2], [4, 2]]);
    assert_limit(
        revolved(hourglass.clone(), None),
        revolved(bow, None),
        "crosses itself",
    );
    assert_limit(
        revolved(hourglass.clone(), Some(3)),
        revolved(hourglass.clone(), Some(2)),
        "too few sides",
    );
    assert_limit(
        revolved(hourglass, None),
        revolved(Vec::new(), None),
        "no area",
    );
    let circle = |count: u32| {
        (0..count)
            .map(|n| DVec2::from_angle(TAU * f64::from(n) / f64::from(count)) + 2.0)
            .collect()
    };
    assert_limit(
        revolved(circle(20_000), None),
        revolved(circle(20_001), None),
        "more corners",
    );
}

#[test]
fn the_ends_of_a_trapezoid_run_the_same_way() {
    let trapezoid = |top: [[i32; 2]; 4]| Shape::Trapezoid {
        corners: [[[0, 0], [4, 0], [4, 4], [0, 4]], top]
            .map(|end| corners(&end).try_into().unwrap()),
        half_z: 1.0,
    };
    assert_limit(
        trapezoid([[2, 2]; 4]),
        trapezoid([[0, 0], [0, 1], [1, 1], [1, 0]]),
        "opposite senses",
    );
}

#[test]
fn sections_rise() {
    let prism = |heights: [f64; 2]| Shape::Extruded {
        polygon: corners(&[[0, 0], [1, 0], [0, 1]]),
        sections: heights
            .map(|z| Section {
                z,
                offset: DVec2::ZERO,
                scale: 1.0,
            })
            .into(),
    };
    assert_limit(prism([0.0, 1.0]), prism([1.0, 1.0]), "rising z");
}

#[test]
fn facets_face_outwards_wherever_they_are() {
    let [a, b, c, d] =
        [DVec3::ZERO, DVec3::X, 2.0 * DVec3::Y, 3.0 * DVec3::Z].map(|corner| corner + 1e9);
    let triangles = vec![[a, c, b], [a, b, d], [b, c, d], [c, a, d]];
    assert_eq!(enclosed_volume(&triangles), 1.0);
    let inverted = triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
    assert_limit(
        Shape::Tessellated { triangles },
        Shape::Tessellated {
            triangles: inverted,
        },
        "no volume",
    );
}

#[test]
fn a_scale_may_reflect_but_not_flatten() {
    let scaled = |z| {
        Shape::Transformed(Operand {
            solid: 0,
            transform: DAffine3::from_scale(dvec3(1.0, 2.0, z)),
        })
    };
    assert_limit(scaled(-3.0), scaled(0.0), "a scale is 0");
}
