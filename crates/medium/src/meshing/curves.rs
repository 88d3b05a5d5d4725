//! The points and edges that a mesh must have: its borders, cut to the wanted lengths, and the axis.

use std::f64::consts::{PI, TAU};

use super::polygon::{Polygon, Segments, enclosed_area, rectangle, sides};
use super::sizes::{Region, SizeField};
use super::{MAX_MESHED_TRIANGLES, too_many_triangles};
use crate::error::Result;
use crate::numerics::bracket;
use crate::vector::{along, difference, distance};

/// The wanted lengths, and a limit on the pieces of all curves together. The estimate of a plan
/// does not see every long curve with short edges, and such a one would fill the memory.
pub(super) struct Ruler<'a> {
    sizes: &'a mut SizeField,
    spare_pieces: f64,
}

impl<'a> Ruler<'a> {
    pub fn new(sizes: &'a mut SizeField) -> Self {
        // A polygon of n sides holds at least n − 2 triangles.
        let spare_pieces = (MAX_MESHED_TRIANGLES + 2) as f64;
        Self {
            sizes,
            spare_pieces,
        }
    }
}

/// Where to cut a curve so that all pieces are equally long in units of the wanted edge length.
/// Positions are shares of the curve, from 0 up to but without 1; `pieces` rounds their number.
fn cuts(
    length_cm: f64,
    point_at: impl Fn(f64) -> [f64; 2],
    Ruler {
        sizes,
        spare_pieces,
    }: &mut Ruler,
    pieces: impl Fn(f64) -> f64,
) -> Result<Vec<f64>> {
    // Each row is a position and ∫ ds / h up to it.
    let mut table = vec![(0.0, 0.0)];
    let (mut position, mut edges) = (0.0, 0.0);
    while position < 1.0 {
        let next = f64::min(
            position + 0.25 * sizes.at(point_at(position)) / length_cm,
            1.0,
        );
        edges += (next - position) * length_cm / sizes.at(point_at(0.5 * (position + next)));
        if edges > *spare_pieces {
            return Err(too_many_triangles());
        }
        position = next;
        table.push((position, edges));
    }
    // The slack keeps a length that divides evenly from gaining a piece by rounding.
    let count = pieces(edges * (1.0 - 1e-9));
    *spare_pieces -= count;
    let position_of = |cut: usize| {
        let (row, share) = bracket(&table, |row| row.1, edges * cut as f64 / count);
        table[row].0 + share * (table[row + 1].0 - table[row].0)
    };
    Ok((0..count as usize).map(position_of).collect())
}

/// The corners of a polygon that stands for a circle and has exactly its area.
pub(super) fn divide_circle(
    centre_cm: [f64; 2],
    radius_cm: f64,
    ruler: &mut Ruler,
) -> Result<Vec<[f64; 2]>> {
    let heading = |share: f64| [(TAU * share).cos(), (TAU * share).sin()];
    let on_circle = |share: f64| along(centre_cm, heading(share), radius_cm);
    // A multiple of four keeps the symmetry between x and y.
    let shares = cuts(TAU * radius_cm, on_circle, ruler, |edges| {
        4.0 * (edges / 4.0).ceil()
    })?;
    let count = shares.len();
    // A chord over the angle θ encloses its sector's area if its ends lie at √(θ / sin θ) radii.
    let corner = |cut: usize| {
        let angle =
            PI * (shares[(cut + 1) % count] - shares[(cut + count - 1) % count]).rem_euclid(1.0);
        along([0.0; 2], heading(shares[cut]), (angle / angle.sin()).sqrt())
    };
    let unit: Vec<[f64; 2]> = (0..count).map(corner).collect();
    let scale = radius_cm * (PI / enclosed_area(&unit)).sqrt();
    let placed = |corner| along(centre_cm, corner, scale);
    Ok(unit.into_iter().map(placed).collect())
}

/// A polygon's corners, with further points on its sides.
pub(super) fn divide_polygon(corners_cm: &[[f64; 2]], ruler: &mut Ruler) -> Result<Vec<[f64; 2]>> {
    let mut points = Vec::new();
    for [from, to] in sides(corners_cm) {
        let point_at = |share: f64| along(from, difference(to, from), share);
        points.extend(
            cuts(distance(from, to), point_at, ruler, f64::ceil)?
                .into_iter()
                .map(point_at),
        );
    }
    Ok(points)
}

/// The fixed points and edges. No two edges cross.
pub(super) struct Skeleton {
    pub points_cm: Vec<[f64; 2]>,
    pub edges: Vec<[usize; 2]>,
    /// Whether point 0 is the axis.
    pub has_axis: bool,
    pub outline: Polygon,
    pub cladding: Option<Polygon>,
    /// What is inside the outline: the axis, and the edges of each loop.
    within: Vec<Segments>,
}

impl Skeleton {
    pub fn new(outline: Polygon, cladding: Option<Polygon>, ruler: &mut Ruler) -> Self {
        const AXIS: [f64; 2] = [0.0; 2];
        let depth_cm = ruler
            .sizes
            .at(AXIS)
            .min(outline.area_cm2() / outline.perimeter_cm());
        let has_axis =
            outline.contains(AXIS) && !outline.sides.come_near([AXIS; 2], 0.01 * depth_cm);
        let mut points_cm = if has_axis { vec![AXIS] } else { Vec::new() };
        let mut edges = Vec::new();
        for border in [Some(&outline), cladding.as_ref()].into_iter().flatten() {
            let (first, count) = (points_cm.len(), border.corners_cm().len());
            points_cm.extend(border.corners_cm());
            edges.extend((0..count).map(|corner| [first + corner, first + (corner + 1) % count]));
        }
        Self {
            points_cm,
            edges,
            has_axis,
            outline,
            cladding,
            within: Vec::from_iter(has_axis.then(|| Segments::new(vec![[AXIS; 2]]))),
        }
    }

    /// The edge of the whole mesh.
    pub fn outermost(&self) -> &Polygon {
        self.cladding.as_ref().unwrap_or(&self.outline)
    }

    /// How many of the first edges are those of the outline and then of the cladding.
    pub fn border_edges(&self) -> usize {
        let borders = [Some(&self.outline), self.cladding.as_ref()].into_iter();
        borders
            .flatten()
            .map(|border| border.corners_cm().len())
            .sum()
    }

    /// Which corner of [`Self::outermost`] a point is, if any.
    pub fn outermost_corner(&self, point: usize) -> Option<usize> {
        let end = usize::from(self.has_axis) + self.border_edges();
        let corners = end - self.outermost().corners_cm().len()..end;
        corners.contains(&point).then(|| point - corners.start)
    }

    /// Adds a region's border, wherever it is inside the outline and clear of what is there.
    pub fn follow(&mut self, region: &Region, ruler: &mut Ruler) -> Result<()> {
        for (centre_cm, radius_cm) in region.circles() {
            self.add_loop(&divide_circle(centre_cm, radius_cm, ruler)?);
        }
        if let Region::Rectangle {
            centre_cm,
            width_cm,
            height_cm,
        } = *region
        {
            self.add_loop(&divide_polygon(
                &rectangle(centre_cm, width_cm, height_cm),
                ruler,
            )?);
        }
        Ok(())
    }

    fn add_loop(&mut self, corners_cm: &[[f64; 2]]) {
        let first_edge = self.edges.len();
        let mut numbers = vec![None; corners_cm.len()];
        // A run of sides that are clear of the outline is on one side of it.
        let mut is_inside = None;
        for (index, side) in sides(corners_cm).enumerate() {
            let clearance_cm = 0.25 * distance(side[0], side[1]);
            if self.outline.sides.come_near(side, clearance_cm) {
                is_inside = None;
                continue;
            }
            if !*is_inside.get_or_insert_with(|| self.outline.contains(side[0]))
                || (self.within.iter()).any(|present| present.come_near(side, clearance_cm))
            {
                continue;
            }
            let edge = [index, (index + 1) % corners_cm.len()].map(|corner| {
                *numbers[corner].get_or_insert_with(|| {
                    self.points_cm.push(corners_cm[corner]);
                    self.points_cm.len() - 1
                })
            });
            self.edges.push(edge);
        }
        let ends = |edge: &[usize; 2]| edge.map(|point| self.points_cm[point]);
        let added = self.edges[first_edge..].iter().map(ends).collect();
        self.within.push(Segments::new(added));
    }
}
