//! One pass of light through the medium: tubes, and what faces do to them.

use std::collections::VecDeque;

use photora_medium::{Beyond, Reflectance, Surface, fresnel_reflectance};

use super::body::Body;
use super::polygon::Polygon;
use super::tube::{Chunk, Door, End, Tube};
use crate::input::ReturnPath;
use crate::vector::{Vector, along, dot, length, reflected, refracted, scaled};

/// A face ends a pass if its outward normal has at least this cosine to the pass's heading.
const FAR_FACE: f64 = 0.25;
/// Light that side faces have weakened to this share is dropped.
const FAINTEST: f64 = 1e-4;
/// Light is dropped after so many reflections and refractions in one pass.
const MOST_TURNS: u32 = 2000;
/// A tube below this share of its first cross section goes on as its central ray, and splits no more.
const NARROWEST: f64 = 4e-3;
/// The width of such a ray, relative to the tube that it stands for.
const RAY_WIDTH: f64 = 1e-3;
/// An estimate follows no more of a pass. Light that a polished side traps can have 10⁸.
const SAMPLED_CHUNKS: usize = 500_000;

/// So many cells must lie across a seed where it is reflected.
const CELLS_ACROSS_FOLD: f64 = 3.0;

/// A tube with its past.
#[derive(Clone, Debug)]
pub struct Leg {
    tube: Tube,
    /// The inward normal of the face where this pass began.
    heading: Vector,
    /// The area of label at the first entry.
    first_area: f64,
    /// What the faces of this pass have left of it.
    transmission: f64,
    turns: u32,
    is_ray: bool,
}

impl Leg {
    pub fn new(tube: Tube, heading: Vector) -> Self {
        Self {
            first_area: tube.section.area(),
            tube,
            heading,
            transmission: 1.0,
            turns: 0,
            is_ray: false,
        }
    }
}

/// The light of one pass, with powers as they would be if the cells absorbed nothing.
#[derive(Debug, Default)]
pub struct Pass {
    /// The power at its start.
    pub power: f64,
    pub chunks: Vec<Chunk>,
    /// The distance at which power is lost at a face, and that power.
    pub losses: Vec<(f64, f64)>,
    /// The power that reaches a far face.
    pub through: f64,
    /// The part of that power which a coating there would reflect.
    pub mirrored: f64,
    /// Of a seed, the rays whose loss at a face sets them most apart from the others.
    pub clipped: Option<Clipped>,
    /// Of a seed, the power that is reflected in cells too coarse to show where it crosses itself.
    pub coarsely_folded: f64,
}

/// Some rays of a tube that lose light where the others do not.
#[derive(Debug)]
pub struct Clipped {
    pub section: Polygon,
    /// The share of their light that they lose, times the lesser area: theirs or the others'.
    pub weight_cm2: f64,
}

impl Pass {
    fn note_loss(&mut self, leg: &Leg, section: Polygon, lost: f64) {
        let lesser_cm2 = section.area().min(leg.first_area - section.area());
        let weight_cm2 = lost * leg.transmission * lesser_cm2;
        if weight_cm2 > self.clipped.as_ref().map_or(0.0, |most| most.weight_cm2) {
            self.clipped = Some(Clipped {
                section,
                weight_cm2,
            });
        }
    }
}

/// Traces the passes of one beam.
pub struct Tracer<'a> {
    medium: &'a dyn Body,
    wavelength_nm: f64,
    rounding_cm: f64,
    return_path: ReturnPath,
    /// An estimate heeds no shadows, and leaves a long pass unfinished.
    pub is_estimate: bool,
    /// For a seed, its least width.
    pub seed_width_cm: Option<f64>,
}

/// Ends in one plane and with the same optics, as one.
struct Arrival {
    end: End,
    /// The cell and the far side of each face that they reach.
    faces: Vec<(u32, Beyond)>,
}

impl<'a> Tracer<'a> {
    pub fn new(medium: &'a dyn Body, wavelength_nm: f64, return_path: ReturnPath) -> Self {
        let extent_cm = medium
            .mesh()
            .bounds_cm()
            .map(length)
            .into_iter()
            .fold(0.0, f64::max);
        Self {
            medium,
            wavelength_nm,
            rounding_cm: 1e-13 * extent_cm,
            return_path,
            is_estimate: false,
            seed_width_cm: None,
        }
    }

    /// Follows `legs` to the far face. Returns the pass, and the legs that come back with `reflectivity`.
    pub fn trace(&self, legs: Vec<Leg>, reflectivity: f64) -> (Pass, Vec<Leg>) {
        let mut pass = Pass {
            power: legs.iter().map(|leg| leg.tube.power()).sum(),
            ..Pass::default()
        };
        let (mut pending, mut returning) = (VecDeque::from(legs), Vec::new());
        while !self.is_cut_short(&pass)
            && let Some(leg) = pending.pop_front()
        {
            let trace = if self.is_estimate {
                Tube::trace_roughly
            } else {
                Tube::trace
            };
            let ends = trace(&leg.tube, self.medium, self.rounding_cm, &mut pass.chunks);
            for arrival in self.join(ends) {
                let End {
                    section,
                    distance_cm,
                    face,
                    ..
                } = arrival.end;
                let power = section.integral(|label| leg.tube.density.at(label));
                let Some(turns) = self.turns(&leg, &arrival.end) else {
                    pass.through += power;
                    pass.mirrored += power * self.coating_reflectance(&leg, &arrival.end);
                    if reflectivity > 0.0 {
                        let direction = match self.return_path {
                            ReturnPath::Mirror => reflected(leg.tube.direction, face.normal),
                            ReturnPath::Retrace => scaled(leg.tube.direction, -1.0),
                        };
                        let mut back = self.onward(&leg, &arrival, direction, reflectivity);
                        back.tube.travelled_cm = Default::default();
                        returning.push(Leg {
                            heading: scaled(face.normal, -1.0),
                            transmission: 1.0,
                            turns: 0,
                            ..back
                        });
                    }
                    continue;
                };
                let mut lost = 1.0;
                for (direction, share) in turns {
                    if share * leg.transmission > FAINTEST && leg.turns < MOST_TURNS {
                        lost -= share;
                        pending.push_back(self.onward(&leg, &arrival, direction, share));
                    }
                }
                if let Some(width_cm) = self.seed_width_cm {
                    pass.note_loss(&leg, section, lost);
                    if self.is_coarse_wall(&arrival.end, width_cm) {
                        pass.coarsely_folded += (1.0 - lost) * power;
                    }
                }
                if lost > 1e-12 {
                    let travelled_cm = leg.tube.travelled_cm.plus(distance_cm, 1.0);
                    pass.losses.push((
                        section.integral(|label| travelled_cm.at(label)) / section.area(),
                        lost * power,
                    ));
                }
            }
        }
        (pass, returning)
    }

    /// The cells that a leg's central ray crosses before it first turns.
    pub fn along_axis(&self, leg: &Leg) -> Pass {
        let ray = Tube {
            section: leg.tube.section.shrunk(RAY_WIDTH),
            ..leg.tube.clone()
        };
        let mut pass = Pass::default();
        ray.trace_roughly(self.medium, self.rounding_cm, &mut pass.chunks);
        pass
    }

    pub fn is_cut_short(&self, pass: &Pass) -> bool {
        self.is_estimate && pass.chunks.len() >= SAMPLED_CHUNKS
    }

    /// Whether an outer face's cell is deep against a beam's width, or against the whole body.
    fn is_coarse_wall(&self, end: &End, width_cm: f64) -> bool {
        let (mesh, normal) = (self.medium.mesh(), end.face.normal);
        let [least, greatest] = mesh.bounds_cm();
        let body_cm = dot(along(greatest, least, -1.0), normal.map(f64::abs));
        let is_deep = |point: u32| {
            let depth_cm = -end.face.height_cm(mesh.point_cm(point as usize));
            CELLS_ACROSS_FOLD * depth_cm > width_cm.min(body_cm) * (1.0 + 1e-9)
        };
        matches!(end.face.beyond, Beyond::Boundary(_))
            && mesh.cell_points(end.cell as usize).into_iter().any(is_deep)
    }

    fn index_of(&self, cell: u32) -> f64 {
        self.medium.index_of(cell as usize)
    }

    fn surface_of(&self, face: u32) -> &Surface {
        self.medium.surface_of(face as usize)
    }

    fn coating_reflectance(&self, leg: &Leg, end: &End) -> f64 {
        let Beyond::Boundary(face) = end.face.beyond else {
            return 0.0;
        };
        let (surface, cosine) = (
            self.surface_of(face),
            dot(leg.tube.direction, end.face.normal),
        );
        match surface.reflectance {
            Reflectance::Coating(_) => {
                surface.reflectance(cosine, self.wavelength_nm, self.index_of(end.cell))
            }
            _ => 0.0,
        }
    }

    /// The directions in which light goes on from a face, each with its share. `None` if the pass ends there.
    fn turns(&self, leg: &Leg, end: &End) -> Option<Vec<(Vector, f64)>> {
        let (direction, normal, index) =
            (leg.tube.direction, end.face.normal, self.index_of(end.cell));
        let (mirrored, cosine) = (reflected(direction, normal), dot(direction, normal));
        match end.face.beyond {
            Beyond::Boundary(face) => {
                let surface = self.surface_of(face);
                let specular = surface.reflectance(cosine, self.wavelength_nm, index)
                    * (1.0 - surface.roughness);
                let inside_index = surface.inside_index.unwrap_or(index);
                let is_trapped = specular > 0.0
                    && refracted(direction, normal, inside_index, surface.outside_index).is_none();
                (is_trapped || dot(normal, leg.heading) < FAR_FACE)
                    .then(|| vec![(mirrored, specular)])
            }
            Beyond::Cell(next) => {
                let Some(bent) = refracted(direction, normal, index, self.index_of(next)) else {
                    return Some(vec![(mirrored, 1.0)]);
                };
                let reflectance = fresnel_reflectance(cosine, index, self.index_of(next));
                // A partial reflection that heads back is a loss: it cannot share this pass's attenuation.
                let onward = if dot(mirrored, leg.heading) > 0.0 {
                    reflectance
                } else {
                    0.0
                };
                Some(vec![(bent, 1.0 - reflectance), (mirrored, onward)])
            }
        }
    }

    /// The leg that leaves an arrival in `direction`, with `share` of its power.
    fn onward(&self, leg: &Leg, arrival: &Arrival, direction: Vector, share: f64) -> Leg {
        let End {
            mut section,
            distance_cm,
            face,
            ..
        } = arrival.end;
        let door = |&(cell, beyond): &(u32, Beyond)| match beyond {
            Beyond::Cell(next) if dot(direction, face.normal) > 0.0 => Door {
                cell: next,
                from: Beyond::Cell(cell),
            },
            _ => Door { cell, from: beyond },
        };
        let mut density = leg.tube.density.scaled(share);
        let becomes_ray = !leg.is_ray && section.area() < NARROWEST * leg.first_area;
        if becomes_ray {
            section = section.shrunk(RAY_WIDTH);
            density = density.scaled(RAY_WIDTH.powi(-2));
        }
        let tube = Tube {
            section,
            density,
            start: leg.tube.start.moved(leg.tube.direction, distance_cm),
            direction,
            travelled_cm: leg.tube.travelled_cm.plus(distance_cm, 1.0),
            doors: arrival.faces.iter().map(door).collect(),
        };
        Leg {
            tube,
            transmission: leg.transmission * share,
            turns: leg.turns + 1,
            is_ray: leg.is_ray || becomes_ray,
            ..*leg
        }
    }

    /// Joins ends wherever they can go on as one tube, so that a flat mirror does not shred a beam.
    fn join(&self, ends: Vec<End>) -> Vec<Arrival> {
        let mut groups: Vec<Vec<End>> = Vec::new();
        for end in ends {
            match groups
                .iter_mut()
                .find(|group| self.are_alike(&group[0], &end))
            {
                Some(group) => group.push(end),
                None => groups.push(vec![end]),
            }
        }
        let mut arrivals = Vec::new();
        for group in groups {
            let face_of = |end: &End| (end.cell, end.face.beyond);
            match (group.len() > 1)
                .then(|| Polygon::union(group.iter().map(|end| &end.section)))
                .flatten()
            {
                Some(section) => {
                    let mut faces = Vec::new();
                    for face in group.iter().map(face_of) {
                        if !faces.contains(&face) {
                            faces.push(face);
                        }
                    }
                    arrivals.push(Arrival {
                        end: End {
                            section,
                            ..group[0]
                        },
                        faces,
                    });
                }
                None => arrivals.extend(group.iter().map(|&end| Arrival {
                    end,
                    faces: vec![face_of(&end)],
                })),
            }
        }
        arrivals
    }

    fn are_alike(&self, a: &End, b: &End) -> bool {
        let same_beyond = match (a.face.beyond, b.face.beyond) {
            (Beyond::Cell(a), Beyond::Cell(b)) => self.index_of(a) == self.index_of(b),
            (Beyond::Boundary(a), Beyond::Boundary(b)) => self.surface_of(a) == self.surface_of(b),
            _ => false,
        };
        same_beyond
            && self.index_of(a.cell) == self.index_of(b.cell)
            && length(along(a.face.normal, b.face.normal, -1.0)) < 1e-9
            && (a.face.offset_cm - b.face.offset_cm).abs() < 1e4 * self.rounding_cm
    }
}
