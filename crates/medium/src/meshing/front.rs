//! The points that fill a skeleton.

use super::crowd::Crowd;
use super::curves::Skeleton;
use super::sizes::{SizeField, UNIT_TRIANGLE_AREA};
use super::{MAX_MESHED_TRIANGLES, too_many_triangles};
use crate::error::Result;
use crate::vector::{along, squared_distance};

/// No point is placed nearer than this share of the wanted edge length to another.
const SPACING: f64 = 0.72;
const RISE: f64 = 2.0 * UNIT_TRIANGLE_AREA;
const HEADINGS: [[f64; 2]; 6] = [
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.5, RISE],
    [-0.5, -RISE],
    [-0.5, RISE],
    [0.5, -RISE],
];

/// The skeleton's points, and others that spread from them, each trying its six neighbours on a
/// triangular lattice of the local size. Where that size is even, the triangles come out equilateral.
pub(super) fn advance_front(skeleton: &Skeleton, sizes: &mut SizeField) -> Result<Vec<[f64; 2]>> {
    let mut points = skeleton.points_cm.clone();
    let mut placed = Crowd::new(&points);
    let mut around = Vec::new();
    // One seed's front runs its course before the next starts, so that few lattices meet.
    let mut seeds = 0..points.len();
    let mut next = points.len();
    loop {
        let (parent, corner) = if next < points.len() {
            next += 1;
            (points[next - 1], None)
        } else if let Some(seed) = seeds.next() {
            (points[seed], skeleton.outermost_corner(seed))
        } else {
            return Ok(points);
        };
        let size_cm = sizes.at(parent);
        let mut reach_cm: f64 = 0.0;
        let children = HEADINGS.map(|heading| {
            let step_cm = sizes.at(along(parent, heading, 0.5 * size_cm));
            let child = along(parent, heading, step_cm);
            let room_cm = SPACING * sizes.at(child);
            reach_cm = reach_cm.max(step_cm + room_cm);
            (child, room_cm)
        });
        around.clear();
        placed.gather(parent, 1.001 * reach_cm, &mut around);
        for (child, room_cm) in children {
            let is_near = |&other: &[f64; 2]| squared_distance(other, child) <= room_cm * room_cm;
            if !around
                .iter()
                .fold(false, |near, other| near | is_near(other))
                && skeleton.outermost().stays_inside([parent, child], corner)
            {
                placed.insert(child);
                around.push(child);
                points.push(child);
            }
        }
        // By Euler's formula, the points will have so many triangles.
        if 2 * points.len() - skeleton.outermost().corners_cm().len() - 2 > MAX_MESHED_TRIANGLES {
            return Err(too_many_triangles());
        }
    }
}
