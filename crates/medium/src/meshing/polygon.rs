//! Closed polygons, and sets of segments that can be searched by position.

use super::triangulation::turn;
use super::{FINEST_DETAIL, MAX_POLYGON_CORNERS, check_length, check_position, shape_error};
use crate::error::{MediumError, Part, Result, show};
use crate::mesh::boxes::{Bounds, BoxTree};
use crate::vector::{along, difference, distance, dot, length, signed_area};

pub(crate) type Segment = [[f64; 2]; 2];

/// A rectangle's corners, counter-clockwise.
pub(super) fn rectangle(centre: [f64; 2], width: f64, height: f64) -> [[f64; 2]; 4] {
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
        .map(|[x, y]| [centre[0] + x * width, centre[1] + y * height])
}

/// The sides of a closed polygon.
pub(crate) fn sides(corners: &[[f64; 2]]) -> impl Iterator<Item = Segment> + '_ {
    (0..corners.len()).map(|corner| [corners[corner], corners[(corner + 1) % corners.len()]])
}

/// The area of a closed polygon; positive if it runs counter-clockwise.
pub(crate) fn enclosed_area(corners: &[[f64; 2]]) -> f64 {
    sides(corners)
        .map(|[from, to]| signed_area([corners[0], from, to]))
        .sum()
}

pub(crate) fn distance_to_segment(point: [f64; 2], [from, to]: Segment) -> f64 {
    let step = difference(to, from);
    // `max` also turns the NaN of a segment without length into 0.
    let share = f64::max(dot(difference(point, from), step) / dot(step, step), 0.0);
    distance(point, along(from, step, share.min(1.0)))
}

/// The least distance between two segments; 0 if they cross.
fn gap(first: Segment, second: Segment) -> f64 {
    let between = |ends: Segment, other: Segment| {
        distance_to_segment(ends[0], other).min(distance_to_segment(ends[1], other))
    };
    let straddles = |[a, b]: Segment, [c, d]: Segment| {
        // Ends that lie on the other line, to rounding, are left to the distances.
        let (left, right) = (signed_area([a, b, c]), signed_area([a, b, d]));
        left * right < 0.0
            && left.abs().min(right.abs())
                > 1e-12 * distance(a, b) * (length(a) + length(c) + length(d))
    };
    if straddles(first, second) && straddles(second, first) {
        return 0.0;
    }
    between(first, second).min(between(second, first))
}

/// Segments with a search tree.
pub(super) struct Segments {
    pub list: Vec<Segment>,
    tree: BoxTree<2>,
}

impl Segments {
    pub fn new(list: Vec<Segment>) -> Self {
        Self {
            tree: BoxTree::new(list.len(), |segment| Bounds::around(list[segment])),
            list,
        }
    }

    /// The numbers of the segments that come closer to `segment` than `clearance`.
    pub fn near(&self, segment: Segment, clearance: f64) -> impl Iterator<Item = usize> + '_ {
        let around = Bounds::around(segment).grown(clearance);
        let candidates = self
            .tree
            .candidates(|bounds| bounds.overlaps(&around))
            .into_iter()
            .map(|other| other as usize);
        candidates.filter(move |&other| gap(segment, self.list[other]) < clearance)
    }

    pub fn come_near(&self, segment: Segment, clearance: f64) -> bool {
        let around = Bounds::around(segment).grown(clearance);
        self.any_in(&around, |other| gap(segment, self.list[other]) < clearance)
    }

    /// Whether one of those whose boxes overlap `around` passes `is_wanted`.
    fn any_in(&self, around: &Bounds<2>, is_wanted: impl Fn(usize) -> bool) -> bool {
        let touches = |bounds: &Bounds<2>| bounds.overlaps(around);
        self.tree.any(touches, |item| {
            touches(&Bounds::around(self.list[item as usize])) && is_wanted(item as usize)
        })
    }
}

/// A closed polygon that runs counter-clockwise.
pub(super) struct Polygon {
    corners_cm: Vec<[f64; 2]>,
    pub sides: Segments,
}

impl Polygon {
    pub fn new(mut corners_cm: Vec<[f64; 2]>) -> Self {
        if enclosed_area(&corners_cm) < 0.0 {
            corners_cm.reverse();
        }
        Self {
            sides: Segments::new(sides(&corners_cm).collect()),
            corners_cm,
        }
    }

    /// A user's polygon. Repeated corners in a row count once.
    pub fn checked(given: &[[f64; 2]]) -> Result<Self> {
        let count = given.len() - usize::from(given.len() > 1 && given.first() == given.last());
        if count > MAX_POLYGON_CORNERS {
            return Err(shape_error(format!(
                "the polygon has {count} corners; the limit is {MAX_POLYGON_CORNERS}"
            )));
        }
        for (index, &corner) in given.iter().enumerate() {
            check_position("a coordinate of the polygon", corner)
                .map_err(|error| MediumError::at(Part::Shape, index, error.cause))?;
        }
        let clearance = FINEST_DETAIL * reach(given);
        let corners = without_repeats(given.to_vec(), clearance);
        if corners.len() < 3 {
            return Err(shape_error(format!(
                "an outline needs at least 3 distinct corners, but has {}",
                corners.len()
            )));
        }
        check_length(
            "the size of the polygon",
            Bounds::around(corners.iter().copied()).diagonal().min(1.0),
        )?;
        if let Some(touching) = self_contact(&corners, clearance) {
            let [first, second] = touching.map(|side| {
                side.map(|[x, y]| format!("({}, {})", show(x), show(y)))
                    .join(" to ")
            });
            return Err(shape_error(format!(
                "the polygon crosses or touches itself: the side from {first} cm meets that from {second} cm"
            )));
        }
        Ok(Self::new(corners))
    }

    pub fn corners_cm(&self) -> &[[f64; 2]] {
        &self.corners_cm
    }

    pub fn area_cm2(&self) -> f64 {
        enclosed_area(&self.corners_cm)
    }

    pub fn perimeter_cm(&self) -> f64 {
        self.sides
            .list
            .iter()
            .map(|&[from, to]| distance(from, to))
            .sum()
    }

    pub fn bounds(&self) -> Bounds<2> {
        Bounds::around(self.corners_cm.iter().copied())
    }

    pub fn reach_cm(&self) -> f64 {
        reach(&self.corners_cm)
    }

    /// Whether a point is inside: a ray from it along +x then crosses an odd number of sides.
    pub fn contains(&self, point: [f64; 2]) -> bool {
        let ray = Bounds {
            least: point,
            greatest: [f64::INFINITY, point[1]],
        };
        let crosses = |&side: &u32| {
            let [from, to] = self.sides.list[side as usize];
            (from[1] > point[1]) != (to[1] > point[1])
                && (signed_area([from, to, point]) > 0.0) == (to[1] > from[1])
        };
        self.sides
            .tree
            .candidates(|bounds| bounds.overlaps(&ray))
            .into_iter()
            .filter(crosses)
            .count()
            % 2
            == 1
    }

    /// Whether all of a step is inside, if it starts inside or at `corner`.
    pub fn stays_inside(&self, step: Segment, corner: Option<usize>) -> bool {
        let [start, end] = step;
        let sides = &self.sides.list;
        let own = corner.map(|corner| [(corner + sides.len() - 1) % sides.len(), corner]);
        if let Some([before, after]) = own {
            let (from, to) = (sides[before][0], sides[after][1]);
            let is_left = [turn(from, start, end) > 0.0, turn(start, to, end) > 0.0];
            let is_convex = turn(from, start, to) > 0.0;
            if is_left == [false; 2] || is_convex && is_left != [true; 2] {
                return false;
            }
        }
        !self.sides.any_in(&Bounds::around(step), |side| {
            let [from, to] = sides[side];
            !own.is_some_and(|own| own.contains(&side))
                && turn(from, to, start) * turn(from, to, end) <= 0.0
                && turn(start, end, from) * turn(start, end, to) <= 0.0
        })
    }
}

fn reach(corners: &[[f64; 2]]) -> f64 {
    corners
        .iter()
        .map(|&corner| length(corner))
        .fold(0.0, f64::max)
}

/// Drops each corner that lies within `clearance` of the one before it.
pub(super) fn without_repeats(mut corners: Vec<[f64; 2]>, clearance: f64) -> Vec<[f64; 2]> {
    corners.dedup_by(|next, last| distance(*next, *last) <= clearance);
    while corners.len() > 1 && distance(corners[0], corners[corners.len() - 1]) <= clearance {
        corners.pop();
    }
    corners
}

/// Two sides that come closer than `clearance` anywhere but at a corner they share.
pub(super) fn self_contact(corners: &[[f64; 2]], clearance: f64) -> Option<[Segment; 2]> {
    let segments = Segments::new(sides(corners).collect());
    let count = corners.len();
    segments.list.iter().enumerate().find_map(|(index, &side)| {
        let (previous, next) = ((index + count - 1) % count, (index + 1) % count);
        let following = segments.list[next];
        if distance_to_segment(following[1], side).min(distance_to_segment(side[0], following))
            < clearance
        {
            return Some([side, following]);
        }
        let other = segments
            .near(side, clearance)
            .find(|other| ![previous, index, next].contains(other))?;
        Some([side, segments.list[other]])
    })
}
