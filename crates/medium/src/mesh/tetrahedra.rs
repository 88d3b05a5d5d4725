//! A checked mesh of tetrahedra, with named domains and groups of boundary faces.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::boxes::{Bounds, BoxTree};
use super::checks::{SortedFace, UNPAIRED, check_and_orient, pair_faces};
use super::{Beyond, BoundaryFace, Face, FaceCorners, STANDARD_GROUPS};
use crate::error::{MediumError, Part, Result};
use crate::vector::{cross, difference, dot, length, mean, scaled, signed_volume};

/// The corners of the face opposite each corner, counter-clockwise as seen from outside.
const FACE_CORNERS: [[usize; 3]; 4] = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];
/// Marks an entry of `beyond` as the number of a boundary face.
const BOUNDARY_BIT: u32 = 1 << 31;

/// Tetrahedra of positive volume. Face f of a cell lies opposite its corner f. Clones share their arrays.
#[derive(Clone, Debug)]
pub struct TetrahedralMesh {
    tables: Arc<Tables>,
    domains: BTreeMap<String, Arc<[u32]>>,
    face_groups: BTreeMap<String, Arc<[u32]>>,
}

#[derive(Debug)]
struct Tables {
    points_cm: Vec<[f64; 3]>,
    tetrahedra: Vec<[u32; 4]>,
    /// At 4 × cell + side: the neighbouring cell, or a boundary face.
    beyond: Vec<u32>,
    /// 4 × cell + side of each boundary face.
    boundary: Vec<u32>,
    bounds: Bounds<3>,
    tree: OnceLock<BoxTree<3>>,
    /// Each boundary face's sorted points and its number, in ascending order.
    boundary_by_points: OnceLock<Vec<([u32; 3], u32)>>,
}

fn sorted_face(corners: [u32; 4], side: usize) -> SortedFace {
    let [a, b, c] = FACE_CORNERS[side];
    let (a, b, c) = (corners[a], corners[b], corners[c]);
    let (lowest, highest) = (a.min(b).min(c), a.max(b).max(c));
    SortedFace {
        points: [lowest, a ^ b ^ c ^ lowest ^ highest, highest],
        reversed: (a > b) ^ (a > c) ^ (b > c),
    }
}

/// Adds `members` to the set called `name`.
fn extend_set(sets: &mut BTreeMap<String, Arc<[u32]>>, name: String, mut members: Vec<u32>) {
    let set = sets.entry(name).or_default();
    members.extend_from_slice(set);
    members.sort_unstable();
    members.dedup();
    *set = members.into();
}

impl TetrahedralMesh {
    /// Checks a mesh and finds each tetrahedron's neighbours.
    ///
    /// Points and cells keep their numbers; a cell of negative volume has its last two corners
    /// swapped. Points that belong to no cell are allowed.
    pub fn new(points_cm: Vec<[f64; 3]>, mut tetrahedra: Vec<[u32; 4]>) -> Result<Self> {
        check_and_orient(
            Part::Tetrahedron,
            &points_cm,
            &mut tetrahedra,
            signed_volume,
        )?;
        let mut beyond = pair_faces(Part::Tetrahedron, points_cm.len(), &tetrahedra, sorted_face)?;
        let mut boundary = Vec::new();
        let mut bounds = Bounds::EMPTY;
        for (face, partner) in beyond.iter_mut().enumerate() {
            if *partner == UNPAIRED {
                *partner = BOUNDARY_BIT | boundary.len() as u32;
                boundary.push(face as u32);
                let points = sorted_face(tetrahedra[face / 4], face % 4).points;
                bounds = bounds.union(Bounds::around(
                    points.map(|point| points_cm[point as usize]),
                ));
            } else {
                *partner /= 4;
            }
        }
        let (tree, boundary_by_points) = Default::default();
        let tables = Tables {
            points_cm,
            tetrahedra,
            beyond,
            boundary,
            bounds,
            tree,
            boundary_by_points,
        };
        Ok(Self {
            tables: Arc::new(tables),
            domains: BTreeMap::new(),
            face_groups: BTreeMap::new(),
        })
    }

    /// Names a set of cells. A name given twice stands for both sets.
    pub fn with_domain(mut self, name: impl Into<String>, cells: Vec<u32>) -> Result<Self> {
        let (name, count) = (name.into(), self.tetrahedra().len());
        if let Some(cell) = cells.iter().find(|&&cell| cell as usize >= count) {
            let cause = format!(
                "the domain {name:?} lists cell {cell}, but there are {count}, numbered from 0"
            );
            return Err(MediumError::new(Part::Cell, cause));
        }
        extend_set(&mut self.domains, name, cells);
        Ok(self)
    }

    /// Names a set of faces, each given by its points in any order. Those that are not on the
    /// boundary are left out. A name given twice stands for both sets.
    pub fn with_face_group(
        mut self,
        name: impl Into<String>,
        faces: Vec<[u32; 3]>,
    ) -> Result<Self> {
        let (name, count) = (name.into(), self.points_cm().len());
        if let Some(point) = faces
            .as_flattened()
            .iter()
            .find(|&&point| point as usize >= count)
        {
            let cause = format!(
                "the face group {name:?} uses point {point}, but there are {count}, numbered from 0"
            );
            return Err(MediumError::new(Part::Surface, cause));
        }
        let table = self.tables.boundary_by_points.get_or_init(|| {
            let keyed = |face: usize| (self.boundary_points(face), face as u32);
            let mut table: Vec<_> = (0..self.boundary_count()).map(keyed).collect();
            table.sort_unstable();
            table
        });
        let on_boundary = |mut points: [u32; 3]| {
            points.sort_unstable();
            table
                .binary_search_by_key(&points, |entry| entry.0)
                .ok()
                .map(|row| table[row].1)
        };
        let members = faces.into_iter().filter_map(on_boundary).collect();
        extend_set(&mut self.face_groups, name, members);
        Ok(self)
    }

    /// The points, used or not.
    pub fn points_cm(&self) -> &[[f64; 3]] {
        &self.tables.points_cm
    }

    /// Each cell's points, ordered so that its volume is positive.
    pub fn tetrahedra(&self) -> &[[u32; 4]] {
        &self.tables.tetrahedra
    }

    /// The positions of a cell's corners.
    pub fn corners_cm(&self, cell: usize) -> [[f64; 3]; 4] {
        self.tetrahedra()[cell].map(|point| self.points_cm()[point as usize])
    }

    pub(super) fn bounds(&self) -> Bounds<3> {
        self.tables.bounds
    }

    /// Computed from the sorted points, so that the neighbour's plane is exactly opposite.
    pub(super) fn face(&self, cell: usize, side: usize) -> Face {
        let SortedFace { points, reversed } = sorted_face(self.tetrahedra()[cell], side);
        let [a, b, c] = points.map(|point| self.points_cm()[point as usize]);
        let across = cross(difference(b, a), difference(c, a));
        let normal = scaled(across, if reversed { -1.0 } else { 1.0 } / length(across));
        let beyond = match self.tables.beyond[4 * cell + side] {
            cell if cell & BOUNDARY_BIT == 0 => Beyond::Cell(cell),
            face => Beyond::Boundary(face & !BOUNDARY_BIT),
        };
        Face {
            normal,
            offset_cm: dot(normal, a),
            beyond,
        }
    }

    pub(super) fn boundary_count(&self) -> usize {
        self.tables.boundary.len()
    }

    fn boundary_cell_and_side(&self, face: usize) -> (usize, usize) {
        let code = self.tables.boundary[face] as usize;
        (code / 4, code % 4)
    }

    fn boundary_points(&self, face: usize) -> [u32; 3] {
        let (cell, side) = self.boundary_cell_and_side(face);
        sorted_face(self.tetrahedra()[cell], side).points
    }

    pub(super) fn boundary_face(&self, face: usize) -> BoundaryFace {
        let (cell, side) = self.boundary_cell_and_side(face);
        let corners = self.corners_cm(cell);
        let [a, b, c] = FACE_CORNERS[side].map(|corner| corners[corner]);
        BoundaryFace {
            cell: cell as u32,
            normal: self.face(cell, side).normal,
            area_cm2: 0.5 * length(cross(difference(b, a), difference(c, a))),
            centre_cm: mean(&[a, b, c]),
            corners_cm: FaceCorners::new(&FACE_CORNERS[side], |corner| corners[corner]),
        }
    }

    /// Which of the standard groups a boundary face falls in by its position.
    fn standard_group(&self, face: usize) -> &'static str {
        let (bottom, top) = (self.bounds().least[2], self.bounds().greatest[2]);
        // Wide enough for files that hold single-precision coordinates.
        let slack = (1e-6 * bottom.abs().max(top.abs()))
            .clamp(1e-6 * (top - bottom), 1e-3 * (top - bottom));
        let heights = self
            .boundary_points(face)
            .map(|point| self.points_cm()[point as usize][2]);
        let lies_in = |plane: f64| heights.iter().all(|z| (z - plane).abs() <= slack);
        if lies_in(bottom) {
            "bottom"
        } else if lies_in(top) {
            "top"
        } else {
            "side"
        }
    }

    pub(super) fn face_group(&self, name: &str) -> Option<Vec<u32>> {
        if let Some(faces) = self.face_groups.get(name) {
            return Some(faces.to_vec());
        }
        let faces = 0..self.boundary_count() as u32;
        (STANDARD_GROUPS.contains(&name)).then(|| {
            faces
                .filter(|&face| self.standard_group(face as usize) == name)
                .collect()
        })
    }

    pub(super) fn face_group_names(&self) -> Vec<&str> {
        let standard = STANDARD_GROUPS
            .into_iter()
            .filter(|&name| !self.face_groups.contains_key(name));
        self.face_groups
            .keys()
            .map(String::as_str)
            .chain(standard)
            .collect()
    }

    pub(super) fn domain(&self, name: &str) -> Option<&[u32]> {
        self.domains.get(name).map(|cells| &**cells)
    }

    pub(super) fn domain_names(&self) -> Vec<&str> {
        self.domains.keys().map(String::as_str).collect()
    }

    fn tree(&self) -> &BoxTree<3> {
        self.tables.tree.get_or_init(|| {
            let rounding = self.bounds().rounding();
            BoxTree::new(self.tetrahedra().len(), |cell| {
                Bounds::around(self.corners_cm(cell)).grown(rounding)
            })
        })
    }

    /// Whether a cell holds a point, its faces included (to rounding).
    fn holds(&self, cell: usize, point: [f64; 3]) -> bool {
        let rounding = self.bounds().rounding();
        Bounds::around(self.corners_cm(cell))
            .grown(rounding)
            .holds(point)
            && (0..4).all(|side| self.face(cell, side).height_cm(point) <= rounding)
    }

    pub(super) fn cells_at(&self, point: [f64; 3]) -> Vec<u32> {
        let mut cells = self.tree().candidates(|bounds| bounds.holds(point));
        cells.retain(|&cell| self.holds(cell as usize, point));
        cells
    }

    /// Every cell that the line may touch within `span`.
    pub(super) fn cells_near_line(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        span: Range<f64>,
    ) -> Vec<u32> {
        self.tree()
            .candidates(|bounds| bounds.clip(origin, direction, span.clone()).is_some())
    }
}
