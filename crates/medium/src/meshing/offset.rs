//! The outer edge of a cladding of even width around a polygon.
//!
//! Each side is moved outward and joined to the next. Where the polygon is concave that path
//! crosses itself, so the edge is found by walking around its outside.

use super::polygon::{Polygon, Segment, Segments, self_contact, sides, without_repeats};
use super::{FINEST_DETAIL, shape_error};
use crate::error::{Result, show};
use crate::vector::{along, difference, distance, dot, length, scaled, signed_area};

/// Corners that turn by more than this are cut off square, since a mitre would reach too far.
const SHARPEST_MITRE_DEG: f64 = 121.0;
/// Lines coincide if they are closer than this share of the finest detail. That is far above rounding.
const COINCIDENT: f64 = 1e-4;
/// A smaller turn, in radians, makes no corner.
const STRAIGHT: f64 = 1e-10;

pub(super) fn outward(polygon: &Polygon, width_cm: f64) -> Result<Polygon> {
    let clearance = FINEST_DETAIL * polygon.reach_cm();
    let attempt = |slack: f64| {
        let (width_cm, detail_cm) = (width_cm + slack * clearance, (1.0 + slack) * clearance);
        let edge = walk_around(&moved_sides(polygon, width_cm), COINCIDENT * detail_cm)?;
        let corners = without_repeats(edge, detail_cm);
        let keeps_width = |side| !polygon.sides.come_near(side, 0.99 * width_cm);
        let is_sound = corners.len() >= 3
            && self_contact(&corners, clearance).is_none()
            && sides(&corners).all(keeps_width);
        is_sound
            .then(|| Polygon::new(corners))
            .filter(|outer| outer.contains(polygon.corners_cm()[0]))
    };
    // A gap or a step may be left that is too fine to mesh. A little more width and less detail remove it.
    [0.0, 4.0, 16.0].into_iter().find_map(attempt).ok_or_else(|| {
        let width = show(width_cm);
        shape_error(format!("a cladding {width} cm wide cannot be laid around this polygon; try a slightly different width"))
    })
}

/// The closed path along the moved sides, which may cross itself.
fn moved_sides(polygon: &Polygon, width_cm: f64) -> Vec<[f64; 2]> {
    let sides = &polygon.sides.list;
    let mut path = Vec::new();
    for (index, &[corner, next]) in sides.iter().enumerate() {
        let previous = sides[(index + sides.len() - 1) % sides.len()][0];
        let (length_in, length_out) = (distance(previous, corner), distance(corner, next));
        let arriving = scaled(difference(corner, previous), 1.0 / length_in);
        let leaving = scaled(difference(next, corner), 1.0 / length_out);
        let turn = left_turn(arriving, leaving);
        let [end, start] = [arriving, leaving].map(|[x, y]| along(corner, [y, -x], width_cm));
        let mitre_cm = width_cm * (0.5 * turn).tan();
        if turn > SHARPEST_MITRE_DEG.to_radians() {
            let extension_cm = width_cm * (0.25 * turn).tan();
            path.extend([
                along(end, arriving, extension_cm),
                along(start, leaving, -extension_cm),
            ]);
        } else if -mitre_cm < 0.49 * length_in.min(length_out) {
            path.push(along(end, arriving, mitre_cm));
        } else {
            // Going back through the corner keeps the loop that forms here inside the cladding.
            path.extend([end, corner, start]);
        }
    }
    path
}

/// The angle from one direction to another, between -π and π.
fn left_turn(from: [f64; 2], to: [f64; 2]) -> f64 {
    (2.0 * signed_area([[0.0; 2], from, to])).atan2(dot(from, to))
}

/// The corners of the outside of a counter-clockwise path, from the leftmost on.
///
/// The walk takes the rightmost way wherever segments meet. It goes by position and not by their
/// order in the path, since any number of them may overlap or pass through one point.
fn walk_around(path: &[[f64; 2]], tolerance: f64) -> Option<Vec<[f64; 2]>> {
    let segments = Segments::new(sides(path).collect());
    // Unlike the leftmost point, the farthest from the axis never lies within a straight side.
    let start = *path
        .iter()
        .max_by(|a, b| length(**a).total_cmp(&length(**b)))?;
    let (mut point, mut heading) = (start, [-start[1], start[0]]);
    let mut corners = Vec::new();
    for _ in 0..4 * path.len() {
        let (turn, side) = rightmost_way(&segments, point, heading, tolerance)?;
        if turn.abs() > STRAIGHT {
            corners.push(point);
        }
        heading = difference(side[1], side[0]);
        point = next_fork(&segments, side, point, tolerance);
        if distance(point, start) < tolerance {
            let leftmost = (0..corners.len()).min_by(|&a, &b| {
                let ([ax, ay], [bx, by]) = (corners[a], corners[b]);
                ax.total_cmp(&bx).then(ay.total_cmp(&by))
            })?;
            corners.rotate_left(leftmost);
            return Some(corners);
        }
    }
    None
}

/// Of the segments that lead on from `point`, the one that turns least to the left, with that turn.
fn rightmost_way(
    segments: &Segments,
    point: [f64; 2],
    heading: [f64; 2],
    tolerance: f64,
) -> Option<(f64, Segment)> {
    segments
        .near([point; 2], tolerance)
        .map(|index| segments.list[index])
        .filter(|&[_, end]| distance(point, end) >= tolerance)
        .map(|side| (left_turn(heading, difference(side[1], side[0])), side))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The first point of `side` after `point` where a segment leaves it to the right, or else its end.
fn next_fork(
    segments: &Segments,
    [start, end]: Segment,
    point: [f64; 2],
    tolerance: f64,
) -> [f64; 2] {
    let forward = scaled(difference(end, start), 1.0 / distance(start, end));
    let ahead = |other| dot(difference(other, point), forward);
    let right = |other| dot(difference(other, start), [forward[1], -forward[0]]);
    segments
        .near([point, end], tolerance)
        .map(|index| segments.list[index])
        .filter(|&[from, to]| right(from) < tolerance && right(to) >= tolerance)
        .map(|[from, to]| {
            let share = right(from) / (right(from) - right(to));
            along(from, difference(to, from), share.max(0.0))
        })
        .filter(|&fork| ahead(fork) > 0.5 * tolerance && ahead(fork) < ahead(end) - 0.5 * tolerance)
        .min_by(|&a, &b| ahead(a).total_cmp(&ahead(b)))
        .unwrap_or(end)
}
