//! Moves sources without spread off the faces and edges that they lie in.
//!
//! A ray within a face that two volumes share may be in either or in neither. A random photon all
//! but never is, but a pencil or a muon that is aimed at the centre of a detector puts all its light
//! there. Such a line is known by its neighbours, a few roundings away, which cross other boundaries.

use super::genstep::{Head, Kind, TorchStep};
use super::line::{Line, Route};
use super::{BeamShape, Genstep, Light, SourceTables, given};
use glam::{DVec3, Vec3};
use photora_geometry::Scene;
use photora_kernel_base::Vector;
use photora_kernel_base::random::Xoroshiro;
use photora_kernel_geometry::OUTSIDE;
use photora_kernel_optical::source::TorchShape;
use std::collections::{HashMap, HashSet};
use std::f64::consts::TAU;
use std::iter::successors;

/// A line lies in a face that is within this many roundings of it.
const WITHIN: f64 = 4.0;
/// It is moved to where none is within this many, since refraction may bring it nearer again.
const CLEAR: f64 = 16.0;
/// The distances that are tried, in roundings. The axis of narrow sectors needs the longer ones.
const SHIFTS: [f64; 5] = [32.0, 128.0, 512.0, 2048.0, 8192.0];
/// The ways that are tried at each distance.
const WAYS: u32 = 12;
/// The distance to the nearest neighbours; each further ring is twice as wide.
const NEAREST_MM: f64 = 1e-7;
/// A line may start on a face. A neighbour then crosses that within this many times its distance.
const AT_START: f64 = 100.0;
/// So many different sources of a run are checked, since each takes hundreds of routes.
const MOST_SOURCES: usize = 256;
/// The photons that stand for a torch that is a sheet.
const SHEET_LINES: u32 = 8;
/// Its multiples, less their whole parts, avoid all simple fractions.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// Stands for the node beyond the point where a line is lost.
const LOST: u32 = OUTSIDE - 1;

/// A face or an edge that a source lies in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// A node that it bounds.
    pub node: u32,
    /// What takes the source off it, unless no small move does.
    pub shift_mm: Option<[f64; 3]>,
}

impl Seam {
    /// The seam that any of these lines lies in. They are all moved alike, across the first.
    pub(super) fn of(scene: &Scene, lines: &[Line]) -> Option<Self> {
        let near = |line: &Line| face_near(scene, line, WITHIN);
        let (node, rounding_mm) = lines.iter().find_map(near)?;
        let first = lines[0];
        let material_at_start = |line: Line| {
            let vectors = &mut [line.direction.to_array().into(); 2];
            let place = scene.locate(line.start_mm.into(), vectors)?;
            Some(scene.view().material(place.node))
        };
        let is_clear = |&shift_mm: &DVec3| {
            lines.iter().all(|&line| {
                let moved = line.moved(shift_mm);
                (material_at_start(moved).is_some() || material_at_start(line).is_none())
                    && Move::new(scene, line, shift_mm, rounding_mm).is_harmless()
                    && face_near(scene, &moved, CLEAR).is_none()
            })
        };
        let shift_mm = SHIFTS.iter().find_map(|roundings| {
            let shift = |way| roundings * rounding_mm * across(&first, f64::from(way) * GOLDEN);
            let mut shifts = Vec::from_iter((1..=WAYS).map(shift));
            // A source that starts on a face stays on its side of it, if it can.
            shifts.sort_by_key(|&shift_mm| {
                material_at_start(first.moved(shift_mm)) != material_at_start(first)
            });
            shifts.into_iter().find(is_clear)
        });
        // A line that only comes near a face, as in a long fibre, is right as it is.
        let has_gap = |&line: &Line| {
            let shift_mm = SHIFTS[0] * rounding_mm * across(&line, GOLDEN);
            Move::new(scene, line, shift_mm, rounding_mm).closes_gap()
        };
        (shift_mm.is_some() || lines.iter().any(has_gap)).then(|| Self {
            node,
            shift_mm: shift_mm.map(Into::into),
        })
    }

    /// Where a source at `position_mm` goes.
    pub(super) fn moved(&self, position_mm: [f64; 3]) -> [f64; 3] {
        (DVec3::from(position_mm) + DVec3::from(self.shift_mm.unwrap_or_default())).into()
    }
}

/// The routes of a line as it is, moved, and moved the opposite way.
struct Move<'a> {
    scene: &'a Scene,
    routes: [Route; 3],
    rounding_mm: f64,
}

impl<'a> Move<'a> {
    fn new(scene: &'a Scene, line: Line, shift_mm: DVec3, rounding_mm: f64) -> Self {
        let routes = [0.0, 1.0, -1.0].map(|side| line.moved(side * shift_mm).route(scene));
        Self {
            scene,
            routes,
            rounding_mm,
        }
    }

    /// The three nodes at the middle of each stretch of the first two routes that is more than a rounding error.
    fn nodes(&self) -> impl Iterator<Item = [Option<u32>; 3]> {
        (self.routes[..2].iter().flat_map(|route| &route.stretches))
            .filter(|stretch| stretch.length_mm > WITHIN * self.rounding_mm)
            .map(|stretch| stretch.from_mm + 0.5 * stretch.length_mm)
            .map(|middle_mm| self.routes.each_ref().map(|route| route.node_at(middle_mm)))
    }

    /// Whether the line is lost there, or slips between daughters that it would meet on either side.
    fn is_gap(&self, [own, sides @ ..]: [Option<u32>; 3]) -> bool {
        own.map_or(self.routes[0].is_lost, |own| {
            let is_daughter = |side| side != own && holds(self.scene, own, side);
            sides.into_iter().all(|side| side.is_some_and(is_daughter))
        })
    }

    fn closes_gap(&self) -> bool {
        self.routes[0].is_lost || self.nodes().any(|nodes| self.is_gap(nodes))
    }

    /// Whether the moved line meets the same materials, apart from gaps.
    fn is_harmless(&self) -> bool {
        let material = |node: Option<u32>| node.map(|node| self.scene.view().material(node));
        (self.nodes()).all(|nodes| material(nodes[0]) == material(nodes[1]) || self.is_gap(nodes))
    }
}

/// Whether a node is the other, or lies somewhere in it.
fn holds(scene: &Scene, outer: u32, inner: u32) -> bool {
    inner < LOST && successors(Some(inner), |&node| scene.parent(node)).any(|up| up == outer)
}

/// A unit vector at a right angle to a line.
fn across(line: &Line, turns: f64) -> DVec3 {
    let (first, second) = line.direction.any_orthonormal_pair();
    let (sine, cosine) = (TAU * turns).sin_cos();
    cosine * first + sine * second
}

fn wide(Vector { x, y, z }: Vector) -> DVec3 {
    Vec3::new(x, y, z).as_dvec3()
}

/// The nodes on both sides of each boundary of a route, and the distance to it.
fn crossings(route: &Route) -> impl Iterator<Item = ([u32; 2], f64)> {
    let nodes = route.stretches.iter().map(|stretch| stretch.node);
    let end = if route.is_lost { LOST } else { OUTSIDE };
    (route.stretches.iter())
        .zip(nodes.skip(1).chain([end]))
        .map(|(stretch, next)| ([stretch.node, next], stretch.from_mm + stretch.length_mm))
}

/// The boundaries that `route` crosses and `other` does not.
fn only_in(route: &Route, other: &Route) -> impl Iterator<Item = ([u32; 2], f64)> {
    let known: HashSet<_> = crossings(other).map(|(nodes, _)| nodes).collect();
    crossings(route).filter(move |(nodes, _)| !known.contains(nodes))
}

/// The rounding of a daughter's faces along a unit vector of the world's frame. A ray that is
/// parallel to a face is also given the benefit of the solid's tolerance, which has no direction.
fn rounding_mm(scene: &Scene, node: u32, way: DVec3) -> f64 {
    let geometry = scene.view();
    let link = geometry.links.at(geometry.nodes.at(node).link);
    let mother = scene.parent(node).unwrap_or(0);
    let way = scene.to_world(mother).matrix3.transpose() * way;
    let tolerance_mm = geometry.solids.tolerance(link.solid);
    (way.abs().dot(wide(link.rounding_mm))).max(tolerance_mm.into())
}

/// A node with a face that runs along a line or ends at it, within `roundings` of that face's own
/// rounding, and that rounding. Of several, it is the coarsest.
fn face_near(scene: &Scene, line: &Line, roundings: f64) -> Option<(u32, f64)> {
    let route = line.route(scene);
    if route.stretches.is_empty() {
        return None;
    }
    // No volume reaches further than the world is wide, however it is turned.
    let geometry = scene.view();
    let world = geometry.interiors.at(geometry.nodes.at(0).interior);
    let widest_mm = 2.0 * roundings * wide(world.rounding_mm).element_sum();
    let mut found: Option<(u32, f64)> = None;
    for quarter in 0..4 {
        let way = across(line, GOLDEN + 0.25 * f64::from(quarter));
        // Directions, and the positions of gensteps, are in single precision.
        let drift_mm = |distance_mm: f64| {
            let reach_mm = line.at(distance_mm).abs() + distance_mm * line.direction.abs();
            f64::from(f32::EPSILON) * way.abs().dot(reach_mm)
        };
        let distances = successors(Some(NEAREST_MM), |aside_mm| Some(2.0 * aside_mm));
        for aside_mm in distances.take_while(|&aside_mm| aside_mm <= widest_mm) {
            let other = line.moved(aside_mm * way).route(scene);
            let nodes = |route| crossings(route).map(|(nodes, _)| nodes);
            if other.stretches.is_empty() || nodes(&route).eq(nodes(&other)) {
                continue;
            }
            for ([from, to], distance_mm) in only_in(&route, &other).chain(only_in(&other, &route))
            {
                // The face between a mother and its daughter is the daughter's.
                for (node, beyond) in [(from, to), (to, from)] {
                    if node == 0 || node >= LOST || holds(scene, node, beyond) {
                        continue;
                    }
                    let own_mm = rounding_mm(scene, node, way).max(drift_mm(distance_mm));
                    if aside_mm <= roundings * own_mm
                        && distance_mm > AT_START * aside_mm.max(own_mm)
                        && found.is_none_or(|(_, most_mm)| own_mm > most_mm)
                    {
                        found = Some((node, own_mm));
                    }
                }
            }
        }
    }
    found
}

impl SourceTables {
    /// Moves each pencil, carrier, and torch that is a line or a sheet, off any face or edge that it
    /// lies in, and gives the first such seam. Other light, and light that is not sound, stays as it is.
    pub fn leave_seams<'a>(
        &self,
        scene: &Scene,
        lights: impl IntoIterator<Item = &'a mut Light>,
    ) -> Option<Seam> {
        let mut first = None;
        // Events often repeat a source.
        let mut known = HashMap::new();
        let mut seam_of = |lines: &[Line]| {
            let vectors = lines
                .iter()
                .flat_map(|line| [line.start_mm, line.direction]);
            let bits = Vec::from_iter(vectors.map(|vector| vector.to_array().map(f64::to_bits)));
            if known.len() == MOST_SOURCES && !known.contains_key(&bits) {
                return None;
            }
            let seam = *known.entry(bits).or_insert_with(|| Seam::of(scene, lines));
            first = first.or(seam);
            seam
        };
        for light in lights {
            match light {
                Light::Beam { beam, .. } => {
                    let is_line = beam.shape == BeamShape::Pencil
                        || (beam.shape == BeamShape::Disc && beam.radius_mm == 0.0);
                    if is_line
                        && beam.emission().is_ok()
                        && let Some(seam) = seam_of(&[Line {
                            start_mm: beam.position_mm.into(),
                            direction: DVec3::from(beam.direction).normalize(),
                        }])
                    {
                        beam.position_mm = seam.moved(beam.position_mm);
                    }
                }
                Light::Steps { gensteps, .. } => {
                    for genstep in gensteps {
                        if let Some((row, lines)) = self.lines(genstep)
                            && let Some(seam) = seam_of(&lines)
                        {
                            let position = Vec3::from_slice(&genstep[row]).as_dvec3();
                            let moved = DVec3::from(seam.moved(position.into()));
                            moved.as_vec3().write_to_slice(&mut genstep[row]);
                        }
                    }
                }
            }
        }
        first
    }

    /// For a genstep whose photons fill no volume, the row with its position, and some of them.
    fn lines(&self, genstep: &Genstep) -> Option<(usize, Vec<Line>)> {
        use TorchShape::{Circle, Disc, Line as Row, Point, Rectangle};
        let (row, (emission, _), count) = match Kind::of(genstep).ok()? {
            Kind::Carrier => (2, given::carrier(genstep).ok()?, 1),
            Kind::Torch => {
                let torch: &TorchStep = bytemuck::cast_ref(genstep);
                let is = |shape: TorchShape| torch.shape == shape as u32;
                let count = if is(Point) || (is(Disc) && torch.radius_mm == 0.0) {
                    1
                } else if is(Row) || is(Circle) || is(Rectangle) {
                    SHEET_LINES
                } else {
                    return None;
                };
                (1, torch.emission().ok()?, count)
            }
            _ => return None,
        };
        let photons = Head::of(genstep).photons;
        let line = |sample: u32| {
            let index = ((f64::from(sample) * GOLDEN).fract() * f64::from(photons)) as u64;
            let mut random = Xoroshiro::new(0, [0; 3]);
            let birth = (self.view()).generate(&emission, index, Default::default, &mut random);
            Line {
                start_mm: birth.position_mm.into(),
                direction: wide(birth.photon.direction).normalize(),
            }
        };
        let lines = Vec::from_iter((1..=count).map(line));
        let is_sound = |line: &Line| line.start_mm.is_finite() && line.direction.is_finite();
        (photons > 0 && lines.iter().all(is_sound)).then_some((row, lines))
    }
}
