//! A triangle mesh extruded along z in layers of equal thickness.

use std::ops::Range;

use super::boxes::Bounds;
use super::checks::{MAX_COORDINATE_CM, MIN_SIZE_CM};
use super::{Beyond, BoundaryFace, Face, FaceCorners, MAX_CELLS, TriangleMesh};
use crate::error::{MediumError, Part, Result, check_range};
use crate::vector::{distance, mean};

/// The corners of each side of a prism, counter-clockwise as seen from outside.
const FACE_CORNERS: [&[usize]; 5] = [
    &[0, 2, 1],
    &[3, 4, 5],
    &[0, 1, 4, 3],
    &[1, 2, 5, 4],
    &[2, 0, 3, 5],
];

/// Prisms between the planes z = plane × layer thickness.
///
/// With P points, T triangles and S boundary edges in the base: point = base point + P × plane,
/// and cell = triangle + T × layer. Boundary faces are the T bottom faces, the T top faces, and
/// then the side faces, at 2 T + boundary edge + S × layer.
#[derive(Clone, Debug)]
pub struct PrismMesh {
    base: TriangleMesh,
    layers: usize,
    layer_thickness_cm: f64,
}

impl PrismMesh {
    /// Extrudes `base` upward from z = 0.
    pub fn new(base: TriangleMesh, layers: usize, layer_thickness_cm: f64) -> Result<Self> {
        let fault = |cause: String| MediumError::new(Part::Layers, cause);
        if layers == 0 {
            return Err(fault(
                "there must be at least one layer (two planes)".into(),
            ));
        }
        let (triangles, points) = (base.triangles().len(), base.points_cm().len());
        if triangles
            .saturating_mul(layers)
            .max(points.saturating_mul(layers.saturating_add(1)))
            > MAX_CELLS
        {
            return Err(fault(format!(
                "{layers} layers of {triangles} triangles and {points} points exceed the limit of {MAX_CELLS} cells or points"
            )));
        }
        check_range(
            "the layer thickness",
            layer_thickness_cm,
            MIN_SIZE_CM..=MAX_COORDINATE_CM,
            " cm",
        )
        .map_err(fault)?;
        Ok(Self {
            base,
            layers,
            layer_thickness_cm,
        })
    }

    /// The triangles that every layer shares.
    pub fn base(&self) -> &TriangleMesh {
        &self.base
    }

    /// The number of layers: one less than that of planes.
    pub fn layers(&self) -> usize {
        self.layers
    }

    /// The distance between two planes.
    pub fn layer_thickness_cm(&self) -> f64 {
        self.layer_thickness_cm
    }

    /// The distance between the bottom and the top.
    pub fn height_cm(&self) -> f64 {
        self.plane_cm(self.layers)
    }

    fn plane_cm(&self, plane: usize) -> f64 {
        plane as f64 * self.layer_thickness_cm
    }

    fn triangle_count(&self) -> usize {
        self.base.triangles().len()
    }

    /// A cell's triangle and layer.
    fn triangle_and_layer(&self, cell: usize) -> (usize, usize) {
        (cell % self.triangle_count(), cell / self.triangle_count())
    }

    pub(super) fn point_count(&self) -> usize {
        self.base.points_cm().len() * (self.layers + 1)
    }

    pub(super) fn point_cm(&self, point: usize) -> [f64; 3] {
        let points = self.base.points_cm();
        let [x, y] = points[point % points.len()];
        [x, y, self.plane_cm(point / points.len())]
    }

    pub(super) fn cell_count(&self) -> usize {
        self.triangle_count() * self.layers
    }

    pub(super) fn cell_volume_cm3(&self, cell: usize) -> f64 {
        self.base.area_cm2(cell % self.triangle_count()) * self.layer_thickness_cm
    }

    pub(super) fn cell_centre_cm(&self, cell: usize) -> [f64; 3] {
        let (triangle, layer) = self.triangle_and_layer(cell);
        let [x, y] = self.base.centre_cm(triangle);
        [x, y, (layer as f64 + 0.5) * self.layer_thickness_cm]
    }

    pub(super) fn bounds(&self) -> Bounds<3> {
        let [[x0, y0], [x1, y1]] = self.base.bounds_cm();
        Bounds {
            least: [x0, y0, 0.0],
            greatest: [x1, y1, self.height_cm()],
        }
    }

    pub(super) fn cell_points(&self, cell: usize) -> [u32; 6] {
        let (triangle, layer) = self.triangle_and_layer(cell);
        let per_plane = self.base.points_cm().len() as u32;
        let [a, b, c] =
            self.base.triangles()[triangle].map(|point| point + per_plane * layer as u32);
        [a, b, c, a + per_plane, b + per_plane, c + per_plane]
    }

    /// Sides 0 and 1 are the bottom and the top; 2, 3 and 4 stand on the triangle's edges.
    pub(super) fn face(&self, cell: usize, side: usize) -> Face {
        let (triangle, layer) = self.triangle_and_layer(cell);
        let count = self.triangle_count();
        let inner = |cell: usize| Beyond::Cell(cell as u32);
        let outer = |face: usize| Beyond::Boundary(face as u32);
        match side {
            0 => Face {
                normal: [0.0, 0.0, -1.0],
                offset_cm: -self.plane_cm(layer),
                beyond: if layer == 0 {
                    outer(triangle)
                } else {
                    inner(cell - count)
                },
            },
            1 => Face {
                normal: [0.0, 0.0, 1.0],
                offset_cm: self.plane_cm(layer + 1),
                beyond: if layer + 1 == self.layers {
                    outer(count + triangle)
                } else {
                    inner(cell + count)
                },
            },
            _ => {
                let edge = side - 2;
                let ([x, y], offset_cm) = self.base.edge_line(triangle, edge);
                let beyond = match self.base.neighbours()[triangle][edge] {
                    Some(neighbour) => inner(neighbour as usize + count * layer),
                    None => {
                        let edges = self.base.boundary_edges();
                        let rank =
                            edges.partition_point(|&other| other < (triangle as u32, edge as u8));
                        outer(2 * count + rank + edges.len() * layer)
                    }
                };
                Face {
                    normal: [x, y, 0.0],
                    offset_cm,
                    beyond,
                }
            }
        }
    }

    pub(super) fn boundary_count(&self) -> usize {
        2 * self.triangle_count() + self.base.boundary_edges().len() * self.layers
    }

    pub(super) fn boundary_face(&self, face: usize) -> BoundaryFace {
        let count = self.triangle_count();
        let (cell, side) = if face < count {
            (face, 0)
        } else if face < 2 * count {
            (face - count + count * (self.layers - 1), 1)
        } else {
            let (edges, rank) = (self.base.boundary_edges(), face - 2 * count);
            let (triangle, edge) = edges[rank % edges.len()];
            (
                triangle as usize + count * (rank / edges.len()),
                2 + usize::from(edge),
            )
        };
        let points = self.cell_points(cell);
        let place_cm = |corner: usize| self.point_cm(points[corner] as usize);
        let corners_cm = FaceCorners::new(FACE_CORNERS[side], place_cm);
        let area_cm2 = match side {
            0 | 1 => self.base.area_cm2(cell % count),
            _ => distance(corners_cm[0], corners_cm[1]) * self.layer_thickness_cm,
        };
        let normal = self.face(cell, side).normal;
        BoundaryFace {
            cell: cell as u32,
            normal,
            area_cm2,
            centre_cm: mean(&corners_cm),
            corners_cm,
        }
    }

    pub(super) fn face_group(&self, name: &str) -> Option<Vec<u32>> {
        let count = self.triangle_count() as u32;
        match name {
            "bottom" => Some((0..count).collect()),
            "top" => Some((count..2 * count).collect()),
            "side" => Some((2 * count..self.boundary_count() as u32).collect()),
            _ => None,
        }
    }

    /// The layer that holds the height z, or the nearest one.
    fn layer_at(&self, z_cm: f64) -> usize {
        ((z_cm / self.layer_thickness_cm) as usize).min(self.layers - 1)
    }

    pub(super) fn cells_at(&self, [x, y, z]: [f64; 3]) -> Vec<u32> {
        let rounding = self.bounds().rounding();
        if !self.bounds().grown(rounding).holds([x, y, z]) {
            return Vec::new();
        }
        let triangles = self.base.locate([x, y]);
        let in_layer = |layer: usize| {
            triangles
                .iter()
                .map(move |triangle| triangle + (self.triangle_count() * layer) as u32)
        };
        (self.layer_at(z - rounding)..=self.layer_at(z + rounding))
            .flat_map(in_layer)
            .collect()
    }

    /// Every cell that the line may touch within `span`.
    pub(super) fn cells_near_line(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        span: Range<f64>,
    ) -> Vec<u32> {
        let rounding = self.bounds().rounding();
        let clip = |bounds: Bounds<2>| {
            bounds.grown(rounding).clip(
                [origin[0], origin[1]],
                [direction[0], direction[1]],
                span.clone(),
            )
        };
        let mut cells = Vec::new();
        for triangle in self
            .base
            .tree()
            .candidates(|bounds| clip(*bounds).is_some())
        {
            let Some(over) = clip(self.base.triangle_bounds(triangle as usize, 0.0)) else {
                continue;
            };
            let [first, last] =
                [over.start, over.end].map(|distance| origin[2] + distance * direction[2]);
            let layers = self.layer_at(first.min(last) - rounding)
                ..=self.layer_at(first.max(last) + rounding);
            cells.extend(layers.map(|layer| triangle + (self.triangle_count() * layer) as u32));
        }
        cells
    }
}
