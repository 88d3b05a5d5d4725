//! A straight tube of parallel rays through the mesh.
//!
//! The tube's cross section is clipped against each cell, so the volumes that they share are
//! exact. No count of rays enters, and hence no noise, however small the cells are.

use std::collections::HashSet;

use photora_medium::{Beyond, Face};

use super::body::Body;
use super::polygon::{Linear, Polygon, Position};
use crate::vector::{Vector, dot};

/// A face counts as parallel to the rays below this cosine.
const PARALLEL: f64 = 1e-9;
/// Parts of a tube below this share of its cross section are rounding errors.
const SLIVER: f64 = 1e-10;
/// A tube is followed through no more crossings at a time.
const MOST_CROSSINGS: usize = 2_000_000;
/// One that has more in all its parts is halved, at most so often.
const MOST_HALVINGS: u32 = 16;

/// Parallel rays, labelled by where they crossed the beam's plane before they entered the medium.
#[derive(Clone, Debug)]
pub struct Tube {
    /// The labels of its rays.
    pub section: Polygon,
    /// The power per area of label, were nothing absorbed.
    pub density: Linear,
    /// Where each ray starts. All start in one plane.
    pub start: Position,
    pub direction: Vector,
    /// How far each ray has come in this pass.
    pub travelled_cm: Linear,
    /// The cells that the rays start in.
    pub doors: Vec<Door>,
}

/// A cell, and the face through which rays enter it.
#[derive(Clone, Copy, Debug)]
pub struct Door {
    pub cell: u32,
    pub from: Beyond,
}

/// The rays of a tube that cross a cell from one face to another.
#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub cell: u32,
    /// Their power, were nothing absorbed.
    pub power: f64,
    /// The integral of the length in the cell over that power.
    pub track_cm: f64,
    pub volume_cm3: f64,
    /// The range of distance in this pass that has the mean and the variance of the track.
    pub span_cm: [f64; 2],
}

/// The rays of a tube that reach one face of the boundary, or of a step in the refractive index.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub section: Polygon,
    pub cell: u32,
    pub face: Face,
    /// From the tube's start.
    pub distance_cm: Linear,
}

impl Tube {
    pub fn power(&self) -> f64 {
        self.section.integral(|label| self.density.at(label))
    }

    /// Adds the tube's chunks to `chunks`, and returns where it ends.
    pub fn trace(&self, medium: &dyn Body, rounding_cm: f64, chunks: &mut Vec<Chunk>) -> Vec<End> {
        self.trace_within(medium, rounding_cm, MOST_CROSSINGS, MOST_HALVINGS, chunks)
    }

    /// The same for an estimate: the tube is let into shadows, which takes it through few more cells.
    pub fn trace_roughly(
        &self,
        medium: &dyn Body,
        rounding_cm: f64,
        chunks: &mut Vec<Chunk>,
    ) -> Vec<End> {
        self.flood(medium, rounding_cm, true, MOST_CROSSINGS, chunks)
            .0
    }

    fn trace_within(
        &self,
        medium: &dyn Body,
        rounding_cm: f64,
        most_crossings: usize,
        halvings: u32,
        chunks: &mut Vec<Chunk>,
    ) -> Vec<End> {
        let before = chunks.len();
        let ends = self.trace_roughly(medium, rounding_cm, chunks);
        // Each ray ends once. If some end twice, the tube was let into the shadow of an obstacle.
        if ends.iter().map(|end| end.section.area()).sum::<f64>()
            < self.section.area() * (1.0 + 1e-6)
        {
            return ends;
        }
        chunks.truncate(before);
        let (ends, is_whole) = self.flood(medium, rounding_cm, false, most_crossings, chunks);
        if is_whole || halvings == 0 {
            return ends;
        }
        // A half has fewer parts, and can rejoin if it misses the edge of the shadow.
        chunks.truncate(before);
        let halves = self.section.halves().into_iter();
        (halves.filter(|section| section.area() > 0.0))
            .map(|section| Self {
                section,
                ..self.clone()
            })
            .flat_map(|half| {
                half.trace_within(medium, rounding_cm, most_crossings, halvings - 1, chunks)
            })
            .collect()
    }

    /// With `rejoin`, each face is visited once, with all of the tube that points at it: that is
    /// right unless something shadows the face. Without it, the tube splits at every edge for good.
    /// Also says whether it came to an end within `most_crossings`.
    fn flood(
        &self,
        medium: &dyn Body,
        rounding_cm: f64,
        rejoin: bool,
        most_crossings: usize,
        chunks: &mut Vec<Chunk>,
    ) -> (Vec<End>, bool) {
        let least_area = SLIVER * self.section.area();
        let area_scale = self.start.area_scale(self.direction);
        let mut pending: Vec<(Door, Polygon)> = self
            .doors
            .iter()
            .map(|&door| (door, self.section))
            .collect();
        let mut visited = HashSet::new();
        let (mut ends, mut walls) = (Vec::new(), Vec::new());
        for _ in 0..most_crossings {
            let Some((Door { cell, from }, mut section)) = pending.pop() else {
                break;
            };
            walls.clear();
            walls.extend(
                medium
                    .mesh()
                    .cell_faces(cell as usize)
                    .map(|face| Wall::new(face, self)),
            );
            let Some(entry) = walls
                .iter()
                .find(|wall| wall.face.beyond == from && wall.slope < -PARALLEL)
            else {
                continue;
            };
            let entry_cm = entry.distance_cm();
            for wall in walls.iter().filter(|wall| wall.face.beyond != from) {
                section.clip(wall.height_cm.plus(entry_cm, wall.slope), rounding_cm);
            }
            let exits = || walls.iter().filter(|wall| wall.slope > PARALLEL);
            for exit in exits() {
                let (exit_cm, mut part) = (exit.distance_cm(), section);
                for wall in exits().filter(|wall| wall.face.beyond != exit.face.beyond) {
                    part.clip(wall.height_cm.plus(exit_cm, wall.slope), rounding_cm);
                }
                if part.area() <= least_area {
                    continue;
                }
                chunks.extend(self.chunk(cell, &part, [entry_cm, exit_cm], area_scale));
                let index_of = |cell: u32| medium.index_of(cell as usize);
                match exit.face.beyond {
                    Beyond::Cell(next) if index_of(next) == index_of(cell) => {
                        let door = Door {
                            cell: next,
                            from: Beyond::Cell(cell),
                        };
                        if !rejoin {
                            pending.push((door, part));
                        } else if visited.insert((cell, next)) {
                            pending.push((door, self.section));
                        }
                    }
                    _ => ends.push(End {
                        section: part,
                        cell,
                        face: exit.face,
                        distance_cm: exit_cm,
                    }),
                }
            }
        }
        (ends, pending.is_empty())
    }

    fn chunk(
        &self,
        cell: u32,
        section: &Polygon,
        [entry_cm, exit_cm]: [Linear; 2],
        area_scale: f64,
    ) -> Option<Chunk> {
        let (length_cm, first_cm) = (
            exit_cm.plus(entry_cm, -1.0),
            self.travelled_cm.plus(entry_cm, 1.0),
        );
        let origin_cm = first_cm.at(section[0]);
        let (mut power, mut volume, mut moments) = (0.0, 0.0, [0.0; 3]);
        section.integrate(|label, area| {
            let (length, weight) = (
                length_cm.at(label).max(0.0),
                area * self.density.at(label).max(0.0),
            );
            let middle = first_cm.at(label) - origin_cm + 0.5 * length;
            power += weight;
            volume += area * length;
            moments[0] += weight * length;
            moments[1] += weight * length * middle;
            moments[2] += weight * length * (middle * middle + length * length / 12.0);
        });
        let mean = moments[1] / moments[0];
        let reach = (3.0 * (moments[2] / moments[0] - mean * mean))
            .max(0.0)
            .sqrt();
        let span_cm = [origin_cm + mean - reach, origin_cm + mean + reach];
        (span_cm[1] > span_cm[0]).then_some(Chunk {
            cell,
            power,
            track_cm: moments[0],
            volume_cm3: volume * area_scale,
            span_cm,
        })
    }
}

/// A cell's face as a tube sees it.
struct Wall {
    face: Face,
    /// How far outside the face each ray starts.
    height_cm: Linear,
    /// How fast that height grows along the rays.
    slope: f64,
}

impl Wall {
    fn new(face: Face, tube: &Tube) -> Self {
        Self {
            face,
            height_cm: tube.start.height(face.normal, face.offset_cm),
            slope: dot(face.normal, tube.direction),
        }
    }

    fn distance_cm(&self) -> Linear {
        self.height_cm.scaled(-1.0 / self.slope)
    }
}

#[cfg(test)]
mod tests {
    use photora_medium::{Medium, MediumParts, MeshPlan, Outline, PrismMesh, builtin};

    use super::*;
    use crate::vector::unit;

    #[test]
    fn a_tube_that_a_slit_cuts_keeps_all_its_rays_when_it_is_halved() {
        let outer = [[0.0, 0.0], [0.2, 0.0], [0.2, 1.0], [0.0, 1.0]];
        let slit = [[0.0, 0.11], [0.1, 0.11], [0.1, 0.1], [0.0, 0.1]];
        let corners_cm = [outer, slit].concat();
        let plane = MeshPlan::new(Outline::Polygon { corners_cm }, 0.005).mesh();
        let base = plane.unwrap().mesh;
        let doors = Vec::from_iter((0..base.triangles().len() as u32).map(|cell| Door {
            cell,
            from: Beyond::Boundary(cell),
        }));
        let mesh = PrismMesh::new(base, 150, 0.004).unwrap();
        let material = builtin::find("Yb:YAG").unwrap().material;
        let medium = Medium::new(MediumParts::uniform(mesh.into(), material, 1e20)).unwrap();
        // The slit's tip cuts it in the middle.
        let corners = [[0.095, 0.05], [0.105, 0.05], [0.105, 0.06], [0.095, 0.06]];
        let mut tube = Tube {
            section: corners.into_iter().collect(),
            density: Linear([1.0, 0.0, 0.0]),
            start: Position([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]].map(Linear)),
            direction: unit([0.0, 0.8, 0.6]).unwrap(),
            travelled_cm: Linear::default(),
            doors,
        };
        let is_near = |[x, y, _]: Vector| (x - 0.1).abs().max((y - 0.055).abs()) < 0.015;
        (tube.doors).retain(|door| is_near(medium.mesh.cell_centre_cm(door.cell as usize)));

        assert!(!tube.flood(&medium, 1e-13, false, 20_000, &mut Vec::new()).1);
        let mut chunks = Vec::new();
        let ends = tube.trace_within(&medium, 1e-13, 20_000, MOST_HALVINGS, &mut chunks);
        let area_cm2: f64 = ends.iter().map(|end| end.section.area()).sum();
        assert!((area_cm2 / 1e-4 - 1.0).abs() < 1e-5, "{area_cm2}");
        // One half goes 0.045 / 0.8 cm to the slit, and the other 1 cm to the top.
        let track_cm3: f64 = chunks.iter().map(|chunk| chunk.track_cm).sum();
        let expected_cm3 = 0.5e-4 * (0.045 / 0.8 + 1.0);
        assert!((track_cm3 / expected_cm3 - 1.0).abs() < 1e-5, "{track_cm3}");
    }
}
