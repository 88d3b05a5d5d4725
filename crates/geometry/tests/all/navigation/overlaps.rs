//! The overlap check finds what overlaps, and nothing that only touches.

use super::build::*;
use glam::{DAffine3, DVec3};
use photora_detector::Detector;
use photora_geometry::{Overlap, find_overlaps};
use photora_runtime::Progress;

pub fn overlaps(detector: &Detector) -> Vec<Overlap> {
    find_overlaps(detector, &scene(detector), 1, &Progress::silent()).unwrap()
}

/// Two blocks `pitch` apart, and a ball `lift` above the middle of a holder.
fn parts(pitch: f64, lift: f64) -> Detector {
    let mut builder = Builder::new();
    let [left, right] = ["left", "right"].map(|name| builder.volume(name, cube(10.0), &[]));
    let ball = builder.volume("ball", orb(5.0), &[]);
    let holder = builder.volume("holder", cube(20.0), &[(ball, at(0.0, 0.0, lift))]);
    let (pipe, rod) = (
        builder.volume("pipe", tube(3.0, 4.0, 9.0), &[]),
        builder.volume("rod", tube(0.0, 3.0, 9.0), &[]),
    );
    let tilted = at(-40.0, 0.0, 0.0) * DAffine3::from_rotation_x(0.4);
    let placed = [
        (left, HERE),
        (right, at(pitch, 2.0, 0.0)),
        (holder, at(0.0, 50.0, 0.0)),
        (holder, at(0.0, 70.0, 0.0)),
        (pipe, tilted),
        (rod, tilted),
    ];
    builder.world(cube(400.0), &placed)
}

#[test]
fn touching_is_no_overlap() {
    assert_eq!(overlaps(&parts(10.0, 5.0)), []);
    assert_eq!(
        overlaps(&moved_apart(&parts(10.0, 5.0), far_and_turned())),
        []
    );
}

#[test]
fn overlaps_come_once_with_a_point_and_a_depth() {
    let detector = parts(9.99, 6.0);
    let found = overlaps(&detector);
    let names = |overlap: &Overlap| {
        [overlap.placement, overlap.other].map(|id| &*detector.placements[id].name)
    };
    assert_eq!(
        found.iter().map(names).collect::<Vec<_>>(),
        [["ball_pv", "holder_pv"], ["left_pv", "right_pv"]]
    );
    assert!(
        found[0].with_mother && (0.8..1.001).contains(&found[0].depth_mm),
        "{found:?}"
    );
    assert!(DVec3::from(found[0].point_mm).distance(DVec3::new(0.0, 50.0, 11.0)) < 1.5);
    assert!(
        !found[1].with_mother && (found[1].depth_mm - 0.01).abs() < 1e-4,
        "{found:?}"
    );
    assert!((4.99..5.0).contains(&found[1].point_mm[0]));
}

#[test]
fn twins_and_swallowed_siblings_are_found() {
    let mut builder = Builder::new();
    let (large, small) = (
        builder.volume("large", cube(50.0), &[]),
        builder.volume("small", orb(0.5), &[]),
    );
    let placed = [
        (large, HERE),
        (small, HERE),
        (small, at(90.0, 0.0, 0.0)),
        (small, at(90.0, 0.0, 0.0)),
    ];
    let found = overlaps(&builder.world(cube(400.0), &placed));
    assert_eq!(found.len(), 2, "{found:?}");
    assert!(
        found
            .iter()
            .all(|overlap| (0.3..1.001).contains(&overlap.depth_mm)),
        "{found:?}"
    );
}
