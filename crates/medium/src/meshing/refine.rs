//! Delaunay refinement, which removes thin triangles (Ruppert 1995).
//!
//! A thin triangle gets a point at the centre of its circle. A wall is split instead if a point
//! would encroach on it, which is to lie in the circle that has the wall as its diameter.

use std::collections::{HashMap, VecDeque};

use super::triangulation::{Edge, Place, Triangulation, is_in_circle, turn};
use crate::vector::{along, difference, distance, dot, signed_area, squared_distance};

const LEAST_ANGLE_DEG: f64 = 25.0;
/// What is left of a number with these bits alone is the greatest power of two within it.
const EXPONENT_BITS: u64 = 0x7ff << 52;

struct Refiner<'a> {
    mesh: &'a mut Triangulation,
    least_area_cm2: f64,
    least_sine_squared: f64,
    /// Triangles that are new, and whose walls are yet to be looked at.
    fresh: Vec<usize>,
    /// With the corners that they had when they were found.
    thin: VecDeque<(usize, [u32; 3])>,
    pending: Vec<Edge>,
    /// For points that split a wall of a sharp corner, that corner.
    tips: HashMap<u32, u32>,
}

/// Leaves triangles below `least_area_cm2` as they are, and stops when there are more than
/// `most_triangles`. The mesh is then sound all the same.
pub(super) fn refine(mesh: &mut Triangulation, least_area_cm2: f64, most_triangles: usize) {
    let mut unseen = 0..mesh.triangle_count();
    let mut refiner = Refiner {
        mesh,
        least_area_cm2,
        least_sine_squared: LEAST_ANGLE_DEG.to_radians().sin().powi(2),
        fresh: Vec::new(),
        thin: VecDeque::new(),
        pending: Vec::new(),
        tips: HashMap::new(),
    };
    while refiner.mesh.triangle_count() <= most_triangles {
        if let Some(triangle) = refiner.fresh.pop().or_else(|| unseen.next()) {
            refiner.inspect(triangle);
        } else if let Some((triangle, corners)) = refiner.thin.pop_front() {
            if refiner.mesh.corners(triangle) == corners {
                refiner.repair(triangle);
            }
        } else {
            return;
        }
    }
}

fn encroaches(point: [f64; 2], [from, to]: [[f64; 2]; 2]) -> bool {
    // A right angle is left alone, whichever way it was rounded.
    dot(difference(from, point), difference(to, point)) < -1e-9 * squared_distance(from, to)
}

fn circumcentre([a, b, c]: [[f64; 2]; 3]) -> [f64; 2] {
    let (u, v) = (difference(b, a), difference(c, a));
    let (uu, vv) = (dot(u, u), dot(v, v));
    let offset = [v[1] * uu - u[1] * vv, u[0] * vv - v[0] * uu];
    along(a, offset, 0.25 / signed_area([a, b, c]))
}

impl Refiner<'_> {
    /// Splits a wall on which the triangle's third corner encroaches, or notes that it is thin.
    fn inspect(&mut self, triangle: usize) {
        let corners = self.mesh.corner_positions(triangle);
        let area = signed_area(corners);
        if area < self.least_area_cm2 {
            return;
        }
        let edges = Edge::of(triangle);
        for wall in edges {
            if self.mesh.is_wall(wall) {
                let [from, to, third] = self.mesh.positions(wall);
                if encroaches(third, [from, to]) && self.split(wall) {
                    return;
                }
            }
        }
        let squares =
            [[0, 1], [1, 2], [2, 0]].map(|[from, to]| squared_distance(corners[from], corners[to]));
        // The least angle faces the shortest edge: sin θ = 2 A / (product of the other two).
        let least = squares[0].min(squares[1]).min(squares[2]);
        if 4.0 * area * area * least >= self.least_sine_squared * squares.iter().product::<f64>() {
            return;
        }
        let shortest = edges[squares
            .iter()
            .position(|&square| square == least)
            .unwrap_or(0)];
        if !self.is_forced(shortest) {
            self.thin.push_back((triangle, self.mesh.corners(triangle)));
        }
    }

    /// Whether an edge is short because it spans a corner below the least angle. Repairs there
    /// would lead on to ever smaller ones (Miller, Pav and Walkington 2003).
    fn is_forced(&self, edge: Edge) -> bool {
        let mesh = &*self.mesh;
        let ends = [mesh.start(edge), mesh.end(edge)];
        let spans = |&tip: &u32| {
            let [from, to] = ends.map(|end| mesh.position(end));
            let [a, b] = [from, to].map(|end| distance(end, mesh.position(tip)));
            self.tips.get(&ends[1]) == Some(&tip)
                && (a - b).abs() < 1e-3 * a
                && distance(from, to) < 2.0 * a * (0.5 * LEAST_ANGLE_DEG).to_radians().sin()
        };
        mesh.is_wall(edge.next()) && mesh.is_wall(edge.previous())
            || self.tips.get(&ends[0]).is_some_and(spans)
    }

    /// Searches the triangles that the new point would replace for its place, and for walls.
    fn repair(&mut self, thin: usize) {
        let corners = self.mesh.corners(thin);
        let centre = circumcentre(self.mesh.corner_positions(thin));
        let mut place = self.place_in(thin, centre);
        self.pending.clear();
        self.pending.extend(Edge::of(thin));
        // They form a tree, so none is met twice.
        for _ in 0..3 * self.mesh.triangle_count() {
            let Some(edge) = self.pending.pop() else {
                break;
            };
            let [from, to, _] = self.mesh.positions(edge);
            if self.mesh.is_wall(edge) {
                if encroaches(centre, [from, to]) || turn(from, to, centre) <= 0.0 {
                    if self.split(edge) {
                        self.thin.push_back((thin, corners));
                    }
                    return;
                }
            } else if let Some(twin) = self.mesh.twin(edge)
                && is_in_circle(self.mesh.positions(twin), centre)
            {
                place = place.or_else(|| self.place_in(twin.triangle(), centre));
                self.pending.extend([twin.next(), twin.previous()]);
            }
        }
        if let Some(place) = place {
            self.insert(centre, place);
        }
    }

    fn place_in(&self, triangle: usize, position: [f64; 2]) -> Option<Place> {
        let [a, b, c] = self.mesh.corner_positions(triangle);
        let is_within = |[from, to]: [[f64; 2]; 2]| turn(from, to, position) >= 0.0;
        ([[a, b], [b, c], [c, a]].into_iter().all(is_within))
            .then(|| self.mesh.locate(position, triangle))
    }

    /// The point at which a wall meets another at less than 60°, if there is just one such.
    fn sharp_end(&self, wall: Edge) -> Option<u32> {
        let mesh = &*self.mesh;
        let is_sharp = |&edge: &Edge| {
            let [tip, a, b] = mesh.positions(edge);
            mesh.is_wall(edge)
                && mesh.is_wall(edge.previous())
                && dot(difference(a, tip), difference(b, tip))
                    > 0.5 * distance(a, tip) * distance(b, tip)
        };
        let sides = [Some(wall), mesh.twin(wall)].into_iter().flatten();
        let mut sharp = sides.flat_map(|side| [side, side.next()]).filter(is_sharp);
        let tip = mesh.start(sharp.next()?);
        sharp.all(|other| mesh.start(other) == tip).then_some(tip)
    }

    /// Whether it could be split: rounding may leave no room for a point.
    fn split(&mut self, wall: Edge) -> bool {
        let mesh = &*self.mesh;
        let ends = [mesh.start(wall), mesh.end(wall)];
        let [from, to] = ends.map(|end| mesh.position(end));
        // Two walls at a sharp corner would go on encroaching on each other. Both are split a
        // power of two from it, so that they become equally long.
        let tip = self.sharp_end(wall);
        let length = distance(from, to);
        let shell = f64::from_bits((length / 1.5).to_bits() & EXPONENT_BITS) / length;
        let share = tip.map_or(0.5, |tip| if tip == ends[0] { shell } else { 1.0 - shell });
        let position = along(from, difference(to, from), share);
        let has_room = [Some(wall), mesh.twin(wall)]
            .into_iter()
            .flatten()
            .all(|side| {
                let [a, b, c] = mesh.positions(side);
                turn(position, b, c) > 0.0 && turn(a, position, c) > 0.0
            });
        if has_room {
            let point = self.insert(position, Place::On(wall));
            if let Some(tip) =
                tip.or_else(|| ends.iter().find_map(|end| self.tips.get(end).copied()))
            {
                self.tips.insert(point, tip);
            }
        }
        has_room
    }

    fn insert(&mut self, position: [f64; 2], place: Place) -> u32 {
        let point = self.mesh.add_point(position);
        (self.mesh).insert(point, place, |triangle| self.fresh.push(triangle));
        point
    }
}
