//! Fills a skeleton with well-shaped triangles.

use super::connect::{Connected, connect};
use super::curves::Skeleton;
use super::front::advance_front;
use super::order::along_z_curve;
use super::refine::refine;
use super::sizes::{SizeField, UNIT_TRIANGLE_AREA};
use super::triangulation::{Triangulation, turn};
use super::{MAX_MESHED_TRIANGLES, PlaneMesh, cannot_mesh, too_many_triangles};
use crate::error::Result;
use crate::mesh::TriangleMesh;
use crate::vector::{along, mean, scaled, signed_area};

const SMOOTHING_ROUNDS: usize = 2;
const SWEEPS_PER_ROUND: usize = 3;
/// Thin triangles are left as they are below this share of the finest wanted detail.
const FINEST_REPAIR: f64 = 1e-3;

pub(super) fn triangulate(
    skeleton: &Skeleton,
    sizes: &mut SizeField,
    finest_cm: f64,
    expected_triangles: usize,
) -> Result<PlaneMesh> {
    let Connected {
        mut triangulation,
        fixed,
    } = connect(&advance_front(skeleton, sizes)?, skeleton)?;
    for _ in 0..SMOOTHING_ROUNDS {
        smooth(&mut triangulation, &fixed, sizes);
        triangulation.mend_all();
    }
    let least_area_cm2 = UNIT_TRIANGLE_AREA * (FINEST_REPAIR * finest_cm).powi(2);
    let allowance = triangulation.triangle_count() + 4 * expected_triangles + 100_000;
    refine(
        &mut triangulation,
        least_area_cm2,
        allowance.min(MAX_MESHED_TRIANGLES),
    );
    if triangulation.triangle_count() > MAX_MESHED_TRIANGLES {
        return Err(too_many_triangles());
    }
    extract(&triangulation, skeleton, fixed[0])
}

/// Moves each free point to the mean of the centroids around it, weighted by area / h². This evens
/// out the triangles and keeps their grading.
fn smooth(triangulation: &mut Triangulation, fixed: &[u32], sizes: &mut SizeField) {
    let triangles: Vec<[usize; 3]> = (0..triangulation.triangle_count())
        .map(|triangle| triangulation.corners(triangle).map(|point| point as usize))
        .collect();
    let points = &mut triangulation.points;
    let before = points.clone();
    let mut sums = vec![([0.0; 2], 0.0); points.len()];
    for _ in 0..SWEEPS_PER_ROUND {
        sums.fill(([0.0; 2], 0.0));
        for triangle in &triangles {
            let corners = triangle.map(|point| points[point]);
            let centre = mean(&corners);
            let weight = signed_area(corners).abs() / sizes.at(centre).powi(2);
            for &point in triangle {
                sums[point] = (along(sums[point].0, centre, weight), sums[point].1 + weight);
            }
        }
        fixed.iter().for_each(|&point| sums[point as usize].1 = 0.0);
        for (point, &(moment, weight)) in points.iter_mut().zip(&sums) {
            if weight > 0.0 {
                *point = scaled(moment, 1.0 / weight);
            }
        }
    }
    // The corners of a triangle that has turned over go back, which may turn another over.
    let mut is_sound = false;
    while !std::mem::replace(&mut is_sound, true) {
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|point| points[point]);
            if turn(a, b, c) <= 0.0 {
                for &point in triangle {
                    is_sound &=
                        std::mem::replace(&mut points[point], before[point]) == before[point];
                }
            }
        }
    }
}

/// Numbers the triangles so that neighbours lie close in memory.
fn extract(
    triangulation: &Triangulation,
    skeleton: &Skeleton,
    first_fixed: u32,
) -> Result<PlaneMesh> {
    let mut numbers = vec![None; triangulation.points.len()];
    let mut points_cm = Vec::new();
    let mut renumber = |point: u32| {
        *numbers[point as usize].get_or_insert_with(|| {
            points_cm.push(triangulation.position(point));
            points_cm.len() as u32 - 1
        })
    };
    if skeleton.has_axis {
        renumber(first_fixed);
    }
    let centres = (0..triangulation.triangle_count())
        .map(|triangle| mean(&triangulation.corner_positions(triangle)));
    let order = along_z_curve(centres, &skeleton.outermost().bounds());
    let order = || order.iter().map(|&triangle| triangle as usize);
    let triangles = order()
        .map(|triangle| triangulation.corners(triangle).map(&mut renumber))
        .collect();
    Ok(PlaneMesh {
        mesh: TriangleMesh::new(points_cm, triangles).map_err(cannot_mesh)?,
        is_cladding: order()
            .map(|triangle| triangulation.is_cladding(triangle))
            .collect(),
    })
}
