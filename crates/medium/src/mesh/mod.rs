//! Meshes of prisms and of tetrahedra, and one view of both.

pub(crate) mod boxes;
pub(crate) mod checks;
mod means;
mod prisms;
mod seams;
mod tetrahedra;
mod trace;
mod triangles;

use std::ops::Deref;

use crate::vector::{dot, mean, signed_volume};
use boxes::Bounds;
pub use prisms::PrismMesh;
pub use tetrahedra::TetrahedralMesh;
pub use trace::Crossing;
pub use triangles::TriangleMesh;

/// The greatest number of cells, and of points, in a mesh.
pub const MAX_CELLS: usize = 100_000_000;

/// The face groups that every mesh has.
const STANDARD_GROUPS: [&str; 3] = ["bottom", "top", "side"];

/// A mesh of convex cells. Cheap to clone.
#[derive(Clone, Debug)]
pub enum Mesh {
    /// Triangles extruded along z.
    Prisms(PrismMesh),
    /// Tetrahedra.
    Tetrahedra(TetrahedralMesh),
}

/// What lies on the other side of a cell's face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beyond {
    /// Another cell.
    Cell(u32),
    /// The outside, through the boundary face of this number.
    Boundary(u32),
}

/// One face of a cell. The cells on its two sides see exactly opposite planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// The unit normal, pointing out of the cell.
    pub normal: [f64; 3],
    /// `normal · x` for every x on the face.
    pub offset_cm: f64,
    /// What lies on the other side.
    pub beyond: Beyond,
}

impl Face {
    /// How far a point lies outside the face's plane; negative on the cell's side.
    pub fn height_cm(&self, point_cm: [f64; 3]) -> f64 {
        dot(self.normal, point_cm) - self.offset_cm
    }
}

/// A face between a cell and the outside.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundaryFace {
    /// The cell inside it.
    pub cell: u32,
    /// The outward unit normal.
    pub normal: [f64; 3],
    /// Its area.
    pub area_cm2: f64,
    /// Its centroid.
    pub centre_cm: [f64; 3],
    /// Its three or four corners, counter-clockwise as seen from outside.
    pub corners_cm: FaceCorners,
}

/// The three or four corners of a face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaceCorners {
    corners_cm: [[f64; 3]; 4],
    count: usize,
}

impl FaceCorners {
    fn new(corners: &[usize], place_cm: impl Fn(usize) -> [f64; 3]) -> Self {
        let place_cm = |rank| {
            corners
                .get(rank)
                .map_or([0.0; 3], |&corner| place_cm(corner))
        };
        Self {
            corners_cm: std::array::from_fn(place_cm),
            count: corners.len(),
        }
    }
}

impl Deref for FaceCorners {
    type Target = [[f64; 3]];

    fn deref(&self) -> &[[f64; 3]] {
        &self.corners_cm[..self.count]
    }
}

/// The points of a cell: 4 for a tetrahedron; for a prism, 3 at the bottom and then the 3 above them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellPoints {
    points: [u32; 6],
    count: usize,
}

impl Deref for CellPoints {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.points[..self.count]
    }
}

impl IntoIterator for CellPoints {
    type Item = u32;
    type IntoIter = std::iter::Take<std::array::IntoIter<u32, 6>>;

    fn into_iter(self) -> Self::IntoIter {
        self.points.into_iter().take(self.count)
    }
}

impl From<PrismMesh> for Mesh {
    fn from(mesh: PrismMesh) -> Self {
        Mesh::Prisms(mesh)
    }
}

impl From<TetrahedralMesh> for Mesh {
    fn from(mesh: TetrahedralMesh) -> Self {
        Mesh::Tetrahedra(mesh)
    }
}

impl Mesh {
    /// The number of points, used or not.
    pub fn point_count(&self) -> usize {
        match self {
            Mesh::Prisms(mesh) => mesh.point_count(),
            Mesh::Tetrahedra(mesh) => mesh.points_cm().len(),
        }
    }

    /// A point's position.
    pub fn point_cm(&self, point: usize) -> [f64; 3] {
        match self {
            Mesh::Prisms(mesh) => mesh.point_cm(point),
            Mesh::Tetrahedra(mesh) => mesh.points_cm()[point],
        }
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        match self {
            Mesh::Prisms(mesh) => mesh.cell_count(),
            Mesh::Tetrahedra(mesh) => mesh.tetrahedra().len(),
        }
    }

    /// A cell's volume.
    pub fn cell_volume_cm3(&self, cell: usize) -> f64 {
        match self {
            Mesh::Prisms(mesh) => mesh.cell_volume_cm3(cell),
            Mesh::Tetrahedra(mesh) => signed_volume(mesh.corners_cm(cell)),
        }
    }

    /// A cell's centroid.
    pub fn cell_centre_cm(&self, cell: usize) -> [f64; 3] {
        match self {
            Mesh::Prisms(mesh) => mesh.cell_centre_cm(cell),
            Mesh::Tetrahedra(mesh) => mean(&mesh.corners_cm(cell)),
        }
    }

    fn bounds(&self) -> Bounds<3> {
        match self {
            Mesh::Prisms(mesh) => mesh.bounds(),
            Mesh::Tetrahedra(mesh) => mesh.bounds(),
        }
    }

    /// The least and the greatest coordinates of the cells.
    pub fn bounds_cm(&self) -> [[f64; 3]; 2] {
        let Bounds { least, greatest } = self.bounds();
        [least, greatest]
    }

    /// A cell's points.
    pub fn cell_points(&self, cell: usize) -> CellPoints {
        match self {
            Mesh::Prisms(mesh) => CellPoints {
                points: mesh.cell_points(cell),
                count: 6,
            },
            Mesh::Tetrahedra(mesh) => {
                let [a, b, c, d] = mesh.tetrahedra()[cell];
                CellPoints {
                    points: [a, b, c, d, 0, 0],
                    count: 4,
                }
            }
        }
    }

    /// A cell's faces. For a prism: bottom, top, then its triangle's edges 0, 1 and 2.
    /// For a tetrahedron: those opposite its corners 0 to 3.
    pub fn cell_faces(&self, cell: usize) -> impl ExactSizeIterator<Item = Face> + '_ {
        let count = if matches!(self, Mesh::Prisms(_)) {
            5
        } else {
            4
        };
        (0..count).map(move |side| match self {
            Mesh::Prisms(mesh) => mesh.face(cell, side),
            Mesh::Tetrahedra(mesh) => mesh.face(cell, side),
        })
    }

    /// The number of boundary faces.
    pub fn boundary_count(&self) -> usize {
        match self {
            Mesh::Prisms(mesh) => mesh.boundary_count(),
            Mesh::Tetrahedra(mesh) => mesh.boundary_count(),
        }
    }

    /// A boundary face's cell and geometry.
    pub fn boundary_face(&self, face: usize) -> BoundaryFace {
        match self {
            Mesh::Prisms(mesh) => mesh.boundary_face(face),
            Mesh::Tetrahedra(mesh) => mesh.boundary_face(face),
        }
    }

    /// The boundary faces of a group, in ascending order. Unless the mesh gives these names another
    /// meaning, `bottom` and `top` are the faces in the planes of least and greatest z, and `side` the rest.
    pub fn face_group(&self, name: &str) -> Option<Vec<u32>> {
        match self {
            Mesh::Prisms(mesh) => mesh.face_group(name),
            Mesh::Tetrahedra(mesh) => mesh.face_group(name),
        }
    }

    /// The names that [`Mesh::face_group`] knows.
    pub fn face_group_names(&self) -> Vec<&str> {
        match self {
            Mesh::Prisms(_) => STANDARD_GROUPS.to_vec(),
            Mesh::Tetrahedra(mesh) => mesh.face_group_names(),
        }
    }

    /// The cells of a named domain, in ascending order.
    pub fn domain(&self, name: &str) -> Option<&[u32]> {
        match self {
            Mesh::Prisms(_) => None,
            Mesh::Tetrahedra(mesh) => mesh.domain(name),
        }
    }

    /// The names that [`Mesh::domain`] knows.
    pub fn domain_names(&self) -> Vec<&str> {
        match self {
            Mesh::Prisms(_) => Vec::new(),
            Mesh::Tetrahedra(mesh) => mesh.domain_names(),
        }
    }

    /// All cells that hold a point, their faces included (to rounding), in ascending order.
    pub fn cells_at(&self, point_cm: [f64; 3]) -> Vec<u32> {
        match self {
            Mesh::Prisms(mesh) => mesh.cells_at(point_cm),
            Mesh::Tetrahedra(mesh) => mesh.cells_at(point_cm),
        }
    }

    /// The first cell that holds a point.
    pub fn locate(&self, point_cm: [f64; 3]) -> Option<u32> {
        self.cells_at(point_cm).first().copied()
    }
}
