//! Fills a skeleton with well-shaped triangles.

use spade::handles::{FaceHandle, InnerTag};
use spade::{
    AngleLimit, CdtEdge, ConstrainedDelaunayTriangulation, InsertionError, Point2,
    RefinementParameters, Triangulation, mitigate_underflow,
};

use super::crowd::Crowd;
use super::curves::Skeleton;
use super::polygon::rectangle;
use super::sizes::{SizeField, UNIT_TRIANGLE_AREA};
use super::{MAX_MESHED_TRIANGLES, PlaneMesh, shape_error, too_many_triangles};
use crate::error::{MediumError, Result};
use crate::mesh::TriangleMesh;
use crate::mesh::boxes::{Bounds, BoxTree};
use crate::vector::{along, mean, scaled, signed_area};

/// No point is placed nearer than this share of the wanted edge length to another.
const SPACING: f64 = 0.72;
const SMOOTHING_ROUNDS: usize = 2;
const SWEEPS_PER_ROUND: usize = 3;
const LEAST_ANGLE_DEG: f64 = 25.0;
/// Thin triangles are left as they are below this share of the least wanted edge length.
const FINEST_REPAIR: f64 = 1e-3;

type Constrained = ConstrainedDelaunayTriangulation<Point2<f64>>;

fn to_spade([x, y]: [f64; 2]) -> Point2<f64> {
    mitigate_underflow(Point2::new(x, y))
}

fn corners_of(face: FaceHandle<'_, InnerTag, Point2<f64>, (), CdtEdge<()>, ()>) -> [usize; 3] {
    face.vertices().map(|vertex| vertex.fix().index())
}

fn cannot_mesh(reason: impl std::fmt::Display) -> MediumError {
    shape_error(format!("the outline cannot be meshed: {reason}"))
}

impl From<InsertionError> for MediumError {
    fn from(error: InsertionError) -> Self {
        cannot_mesh(error)
    }
}

pub(super) fn triangulate(
    skeleton: &Skeleton,
    sizes: &SizeField,
    expected_triangles: usize,
) -> Result<PlaneMesh> {
    // A distant frame keeps the convex hull, where rounding makes slivers, away from the outline.
    let bounds = Bounds::around(skeleton.points_cm.iter().copied());
    let frame = rectangle(
        mean(&[bounds.least, bounds.greatest]),
        4.0 * bounds.diagonal(),
        4.0 * bounds.diagonal(),
    );
    let mut points = [skeleton.points_cm.as_slice(), &frame].concat();
    let fixed = points.len();
    advance_front(&mut points, skeleton, sizes)?;
    for _ in 0..SMOOTHING_ROUNDS {
        let triangles: Vec<_> = connect(&points, skeleton)?
            .inner_faces()
            .map(corners_of)
            .collect();
        for _ in 0..SWEEPS_PER_ROUND {
            smooth(&mut points, fixed, &triangles, sizes);
        }
    }
    let mut triangulation = connect(&points, skeleton)?;
    // Should the allowance run out, the mesh is sound all the same; some triangles stay thin.
    triangulation.refine(
        RefinementParameters::new()
            .with_angle_limit(AngleLimit::from_deg(LEAST_ANGLE_DEG))
            .with_min_required_area(UNIT_TRIANGLE_AREA * (FINEST_REPAIR * sizes.least_cm()).powi(2))
            .with_max_additional_vertices(2 * expected_triangles + 50_000),
    );
    extract(&triangulation, skeleton)
}

/// Spreads points outward, each trying its six neighbours on a triangular lattice of the local
/// size. Where that size is even, the triangles come out equilateral.
fn advance_front(points: &mut Vec<[f64; 2]>, skeleton: &Skeleton, sizes: &SizeField) -> Result<()> {
    let rise = 2.0 * UNIT_TRIANGLE_AREA;
    let headings = [
        [1.0, 0.0],
        [-1.0, 0.0],
        [0.5, rise],
        [-0.5, -rise],
        [-0.5, rise],
        [0.5, -rise],
    ];
    let mut placed = Crowd::new(points);
    // One seed's front runs its course before the next starts, so that few lattices meet.
    let mut seeds = 0..skeleton.points_cm.len();
    let mut next = points.len();
    loop {
        let parent = if next < points.len() {
            next += 1;
            points[next - 1]
        } else if let Some(seed) = seeds.next() {
            points[seed]
        } else {
            return Ok(());
        };
        for heading in headings {
            let halfway = along(parent, heading, 0.5 * sizes.at(parent));
            let point = along(parent, heading, sizes.at(halfway));
            let room_cm = SPACING * sizes.at(point);
            if !placed.is_near(point, room_cm) && skeleton.outermost().contains(point) {
                placed.insert(point);
                points.push(point);
            }
        }
        if points.len() > MAX_MESHED_TRIANGLES {
            return Err(too_many_triangles("too many"));
        }
    }
}

fn connect(points: &[[f64; 2]], skeleton: &Skeleton) -> Result<Constrained> {
    let mut edges_cross = false;
    let vertices = points.iter().copied().map(to_spade).collect();
    let triangulation =
        Constrained::try_bulk_load_cdt(vertices, skeleton.edges.clone(), |_| edges_cross = true)?;
    if edges_cross || triangulation.num_vertices() != points.len() {
        return Err(cannot_mesh("two of its borders touch"));
    }
    Ok(triangulation)
}

/// Moves each free point to the mean of the centroids around it, weighted by area / h². This evens
/// out the triangles and keeps their grading.
fn smooth(points: &mut [[f64; 2]], fixed: usize, triangles: &[[usize; 3]], sizes: &SizeField) {
    let mut sums = vec![([0.0; 2], 0.0); points.len()];
    for triangle in triangles {
        let corners = triangle.map(|point| points[point]);
        let centre = mean(&corners);
        let weight = signed_area(corners).abs() / sizes.at(centre).powi(2);
        for &point in triangle {
            sums[point] = (along(sums[point].0, centre, weight), sums[point].1 + weight);
        }
    }
    for (point, (moment, weight)) in points.iter_mut().zip(sums).skip(fixed) {
        *point = scaled(moment, 1.0 / weight);
    }
}

/// The triangles inside the skeleton, numbered so that neighbours lie close in memory.
fn extract(triangulation: &Constrained, skeleton: &Skeleton) -> Result<PlaneMesh> {
    let positions: Vec<[f64; 2]> = triangulation
        .vertices()
        .map(|vertex| vertex.position().into())
        .collect();
    let corners = |triangle: [usize; 3]| triangle.map(|point| positions[point]);
    let is_inside =
        |&triangle: &[usize; 3]| skeleton.outermost().contains(mean(&corners(triangle)));
    let inside: Vec<[usize; 3]> = triangulation
        .inner_faces()
        .map(corners_of)
        .filter(is_inside)
        .collect();
    if inside.len() > MAX_MESHED_TRIANGLES {
        return Err(too_many_triangles(&inside.len().to_string()));
    }

    let mut numbers = vec![None; positions.len()];
    let mut points_cm = Vec::new();
    let mut renumber = |point: usize| {
        *numbers[point].get_or_insert_with(|| {
            points_cm.push(positions[point]);
            points_cm.len() as u32 - 1
        })
    };
    if skeleton.has_axis {
        renumber(0);
    }
    let tree = BoxTree::new(inside.len(), |triangle| {
        Bounds::around(corners(inside[triangle]))
    });
    let triangles = tree
        .items()
        .iter()
        .map(|&triangle| inside[triangle as usize].map(&mut renumber))
        .collect();
    let mesh = TriangleMesh::new(points_cm, triangles).map_err(cannot_mesh)?;
    let in_ring = |triangle| {
        skeleton.cladding.is_some() && !skeleton.outline.contains(mesh.centre_cm(triangle))
    };
    Ok(PlaneMesh {
        is_cladding: (0..inside.len()).map(in_ring).collect(),
        mesh,
    })
}
