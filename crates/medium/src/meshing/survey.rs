//! A plan that has been checked, and the mesh or the draft that is made from it.

use super::curves::Skeleton;
use super::sizes::{Region, SizeField, UNIT_TRIANGLE_AREA};
use super::{Border, PlaneMesh, fill};
use crate::error::Result;

/// A draft with more than this share of the triangles that its size asks for owes too many to the
/// outline's details.
const MOST_FILLING: f64 = 1.1;

/// A coarser likeness of a mesh.
pub struct PlaneDraft {
    /// Its triangles.
    pub plane: PlaneMesh,
    /// The mesh itself has at least so many.
    pub least_triangles: usize,
    /// Whether each of its triangles stands for about equally many of the mesh's.
    pub is_to_scale: bool,
}

pub(super) struct Survey<'a> {
    pub outline: Border,
    pub cladding: Option<Border>,
    pub conforming: Vec<&'a Region>,
    pub sizes: SizeField,
    /// The triangles that the wanted lengths ask for, without those that curves add.
    pub expected_inside: f64,
    pub expected_triangles: f64,
}

impl Survey<'_> {
    pub fn mesh(&self) -> Result<PlaneMesh> {
        let sizes = &self.sizes;
        let mut skeleton = Skeleton::new(
            self.outline.divided(sizes),
            self.cladding.as_ref().map(|ring| ring.divided(sizes)),
            sizes,
        );
        for region in &self.conforming {
            skeleton.follow(region, sizes);
        }
        fill::triangulate(&skeleton, sizes, self.expected_triangles as usize)
    }

    pub fn draft(mut self, coarsening: f64) -> Option<PlaneDraft> {
        if self.expected_triangles > 1.2 * self.expected_inside {
            return None;
        }
        self.sizes = self.sizes.coarsened(coarsening);
        let plane = self.mesh().ok()?;
        // ∫ dA / h² over the draft: with each triangle's h at its centre, and with its greatest.
        let (mut wanted, mut least, mesh) = (0.0, 0.0, &plane.mesh);
        for triangle in 0..plane.is_cladding.len() {
            let central_cm = self.sizes.at(mesh.centre_cm(triangle));
            let at_corners = mesh.corners_cm(triangle).map(|point| self.sizes.at(point));
            let greatest_cm = at_corners.into_iter().fold(central_cm, f64::max);
            let area = mesh.area_cm2(triangle) / UNIT_TRIANGLE_AREA;
            wanted += area / central_cm.powi(2);
            // Along the border, triangles can be larger than wanted.
            if !mesh.neighbours()[triangle].contains(&None) {
                least += area / greatest_cm.powi(2);
            }
        }
        Some(PlaneDraft {
            least_triangles: (self.sizes.least_filling() * least * coarsening.powi(2)) as usize,
            is_to_scale: plane.is_cladding.len() as f64 <= MOST_FILLING * wanted,
            plane,
        })
    }
}
