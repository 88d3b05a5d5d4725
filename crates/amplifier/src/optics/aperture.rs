//! The outer faces that a beam may enter. A side can have 10⁸, so they are not listed one by one.

use photora_medium::Mesh;

use super::polygon::Point;
use crate::vector::{Vector, along, dot};

/// Faces with one normal: the bottom or the top of an extruded mesh, a column of its side, or a
/// single face of any other mesh.
pub struct Sheet {
    first: usize,
    pub normal: Vector,
    pub area_cm2: f64,
    pub centre_cm: Vector,
}

/// Face k of a sheet has the number first + k × stride.
pub struct Aperture {
    /// In ascending order, and with first faces less than a stride apart.
    sheets: Vec<Sheet>,
    faces_per_sheet: usize,
    stride: usize,
    /// If the sheets are columns, the height of each face.
    layer_cm: Option<f64>,
}

/// Some faces of an aperture, in runs within its sheets.
pub struct Selection {
    /// The number of each run's first face, and how many faces the runs before it have.
    runs: Vec<(u32, u32)>,
    stride: usize,
    pub count: usize,
}

impl Aperture {
    /// A group of faces, unless it is unknown or empty.
    pub fn new(mesh: &Mesh, name: &str) -> Option<Self> {
        let single = |first: usize| {
            let face = mesh.boundary_face(first);
            Sheet {
                first,
                normal: face.normal,
                area_cm2: face.area_cm2,
                centre_cm: face.centre_cm,
            }
        };
        let Mesh::Prisms(prisms) = mesh else {
            let group = mesh.face_group(name).filter(|group| !group.is_empty())?;
            return Some(Self {
                sheets: Vec::from_iter(group.into_iter().map(|face| single(face as usize))),
                faces_per_sheet: 1,
                stride: mesh.boundary_count(),
                layer_cm: None,
            });
        };
        let base = prisms.base();
        let (triangles, edges) = (base.triangles().len(), base.boundary_edges().len());
        let end = |first: usize| {
            let mut sheet = single(first);
            let (mut area_cm2, mut moment_cm3) = (0.0, [0.0; 3]);
            for triangle in 0..triangles {
                let ([x, y], own_cm2) = (base.centre_cm(triangle), base.area_cm2(triangle));
                area_cm2 += own_cm2;
                moment_cm3 = along(moment_cm3, [x, y, 0.0], own_cm2);
            }
            sheet.area_cm2 = area_cm2;
            sheet.centre_cm = along([0.0, 0.0, sheet.centre_cm[2]], moment_cm3, 1.0 / area_cm2);
            Self {
                sheets: vec![sheet],
                faces_per_sheet: triangles,
                stride: 1,
                layer_cm: None,
            }
        };
        let column = |edge: usize| {
            let mut sheet = single(2 * triangles + edge);
            sheet.area_cm2 *= prisms.layers() as f64;
            sheet.centre_cm[2] = 0.5 * prisms.height_cm();
            sheet
        };
        match name {
            "bottom" => Some(end(0)),
            "top" => Some(end(triangles)),
            "side" => Some(Self {
                sheets: (0..edges).map(column).collect(),
                faces_per_sheet: prisms.layers(),
                stride: edges,
                layer_cm: Some(prisms.layer_thickness_cm()),
            }),
            _ => None,
        }
    }

    pub fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    /// The normal and the corners of each sheet, unless there is only one.
    pub fn outlines(&self, mesh: &Mesh) -> impl Iterator<Item = (Vector, Vec<Vector>)> {
        let sheets = self.sheets.iter().filter(|_| self.sheets.len() > 1);
        sheets.map(move |sheet| {
            // A column is its lowest face, stretched over all layers.
            let stretched = |&[x, y, z]: &Vector| [x, y, z * self.faces_per_sheet as f64];
            let corners_cm = mesh.boundary_face(sheet.first).corners_cm;
            (sheet.normal, corners_cm.iter().map(stretched).collect())
        })
    }

    /// Leaves out the faces that a direction meets at no more than this cosine.
    pub fn keep_facing(&mut self, direction: Vector, least_cosine: f64) {
        (self.sheets).retain(|sheet| -dot(sheet.normal, direction) > least_cosine);
    }

    pub fn face_count(&self) -> usize {
        self.sheets.len() * self.faces_per_sheet
    }

    /// The number of a face. They ascend with their rank.
    pub fn face(&self, rank: usize) -> usize {
        let sheets = self.sheets.len();
        self.sheets[rank % sheets].first + rank / sheets * self.stride
    }

    pub fn holds(&self, face: usize) -> bool {
        let Some(offset) = (self.sheets.first()).and_then(|sheet| face.checked_sub(sheet.first))
        else {
            return false;
        };
        let step = offset / self.stride;
        let first = face - step * self.stride;
        step < self.faces_per_sheet
            && (self
                .sheets
                .binary_search_by_key(&first, |sheet| sheet.first))
            .is_ok()
    }

    /// The faces whose labels may come within `reach_cm` of (0, 0) along both axes. `label` must be
    /// affine. With no reach, all faces.
    pub fn near(
        &self,
        mesh: &Mesh,
        label: impl Fn(Vector) -> Point,
        reach_cm: Option<[f64; 2]>,
    ) -> Selection {
        let mut selection = Selection {
            runs: Vec::new(),
            stride: self.stride,
            count: 0,
        };
        let Some(reach_cm) = reach_cm else {
            (self.sheets.iter()).for_each(|sheet| selection.add(sheet.first, self.faces_per_sheet));
            return selection;
        };
        // Along each axis, the least and the greatest shift that leave a face within reach.
        let play_cm = |face: usize| {
            let mut play_cm = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
            for &corner in mesh.boundary_face(face).corners_cm.iter() {
                for (axis, place_cm) in label(corner).into_iter().enumerate() {
                    let [least, greatest] = &mut play_cm[axis];
                    *least = least.min(-reach_cm[axis] - place_cm);
                    *greatest = greatest.max(reach_cm[axis] - place_cm);
                }
            }
            play_cm
        };
        let is_near = |[least, greatest]: [f64; 2]| least <= 0.0 && 0.0 <= greatest;
        let Some(layer_cm) = self.layer_cm else {
            let faces = (0..self.face_count()).map(|rank| self.face(rank));
            (faces.filter(|&face| play_cm(face).into_iter().all(is_near)))
                .for_each(|face| selection.add(face, 1));
            return selection;
        };
        let (below, above) = (label([0.0; 3]), label([0.0, 0.0, layer_cm]));
        for sheet in &self.sheets {
            let (mut lowest, mut highest) = (0.0_f64, self.faces_per_sheet as f64 - 1.0);
            for (axis, play_cm) in play_cm(sheet.first).into_iter().enumerate() {
                let step_cm = above[axis] - below[axis];
                if step_cm != 0.0 {
                    let [one, other] = play_cm.map(|shift_cm| shift_cm / step_cm);
                    lowest = lowest.max(one.min(other).ceil());
                    highest = highest.min(one.max(other).floor());
                } else if !is_near(play_cm) {
                    highest = -1.0;
                }
            }
            if lowest <= highest {
                let first = sheet.first + lowest as usize * self.stride;
                selection.add(first, (highest - lowest) as usize + 1);
            }
        }
        selection
    }
}

impl Selection {
    fn add(&mut self, first: usize, count: usize) {
        self.runs.push((first as u32, self.count as u32));
        self.count += count;
    }

    /// The number of a face, for a rank below the count.
    pub fn face(&self, rank: usize) -> usize {
        let after = (self.runs).partition_point(|&(_, before)| before as usize <= rank);
        let (first, before) = self.runs[after - 1];
        first as usize + (rank - before as usize) * self.stride
    }
}

#[cfg(test)]
mod tests {
    use photora_medium::{MeshPlan, Outline, PrismMesh};

    use super::*;
    use crate::vector::{Frame, length, unit};

    #[test]
    fn sheets_give_what_the_faces_give_one_by_one() {
        let corners_cm = vec![[0.0, 0.0], [2.0, 0.3], [1.0, 0.8], [1.2, 2.0], [-0.4, 1.0]];
        let plane = MeshPlan::new(Outline::Polygon { corners_cm }, 0.2).mesh();
        let mesh = Mesh::from(PrismMesh::new(plane.unwrap().mesh, 17, 0.06).unwrap());
        for (name, direction) in [
            ("bottom", [0.0, 0.0, 1.0]),
            ("top", [0.3, 0.1, -1.0]),
            ("side", [1.0, 0.0, 0.0]),
            ("side", [-1.0, 0.4, 0.5]),
            ("side", [0.2, 0.3, -1.0]),
        ] {
            let frame = Frame::around(unit(direction).unwrap());
            let mut aperture = Aperture::new(&mesh, name).unwrap();
            aperture.keep_facing(frame.direction, 1e-4);
            let group = mesh.face_group(name).unwrap().into_iter();
            let mut lit = Vec::from_iter(group.map(|face| face as usize));
            lit.retain(|&face| -dot(mesh.boundary_face(face).normal, frame.direction) > 1e-4);
            let ranks = 0..aperture.face_count();
            assert_eq!(Vec::from_iter(ranks.map(|rank| aperture.face(rank))), lit);
            let held = (0..mesh.boundary_count()).filter(|&face| aperture.holds(face));
            assert_eq!(Vec::from_iter(held), lit);

            let mut moment_cm3 = [0.0; 3];
            for face in lit.iter().map(|&face| mesh.boundary_face(face)) {
                moment_cm3 = along(moment_cm3, face.centre_cm, face.area_cm2);
            }
            for sheet in aperture.sheets() {
                moment_cm3 = along(moment_cm3, sheet.centre_cm, -sheet.area_cm2);
            }
            assert!(length(moment_cm3) < 1e-12, "{name}: {moment_cm3:?}");

            let label = |point| frame.across(along(point, [0.71, 0.93, 0.47], -1.0));
            let reach_cm = [0.33, 0.21];
            let near = aperture.near(&mesh, label, Some(reach_cm));
            let mut near = Vec::from_iter((0..near.count).map(|rank| near.face(rank)));
            near.sort_unstable();
            assert_eq!(aperture.near(&mesh, label, None).count, lit.len());
            lit.retain(|&face| {
                let corners = mesh.boundary_face(face).corners_cm;
                (0..2).all(|axis| {
                    let places = || corners.iter().map(|&corner| label(corner)[axis]);
                    places().any(|place| place <= reach_cm[axis])
                        && places().any(|place| place >= -reach_cm[axis])
                })
            });
            assert_eq!(near, lit, "{name} along {direction:?}");
        }
    }
}
