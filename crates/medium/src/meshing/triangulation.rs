//! Triangles that can be split and flipped, and that stay a constrained Delaunay triangulation.
//!
//! Points move between rounds of smoothing, and a few flips then mend the triangles. The crates at
//! hand can only start again, which takes most of the time of a large mesh.

use crate::vector::{difference, dot};

/// What lies across the hull.
const NONE: u32 = u32::MAX;

/// A side of a triangle, which runs counter-clockwise around it: 3 × triangle + side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge(u32);

impl Edge {
    pub fn of(triangle: usize) -> [Self; 3] {
        let first = 3 * triangle as u32;
        [Self(first), Self(first + 1), Self(first + 2)]
    }

    pub fn triangle(self) -> usize {
        self.0 as usize / 3
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1 - 3 * u32::from(self.0 % 3 == 2))
    }

    pub fn previous(self) -> Self {
        Self(self.0 + 3 * u32::from(self.0.is_multiple_of(3)) - 1)
    }
}

#[derive(Clone, Copy)]
struct Link {
    start: u32,
    /// The same edge in the neighbouring triangle.
    twin: u32,
    /// A wall is never flipped.
    is_wall: bool,
    /// Whether its triangle is.
    is_cladding: bool,
}

/// Where a point lies.
#[derive(Clone, Copy)]
pub(super) enum Place {
    In(usize),
    On(Edge),
    AtPoint,
}

/// Positive if the points run counter-clockwise. The sign is exact.
pub(super) fn turn(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    let exact = |[x, y]: [f64; 2]| robust::Coord { x, y };
    robust::orient2d(exact(a), exact(b), exact(c))
}

/// Whether a point is inside the circle through counter-clockwise corners, far beyond the rounding
/// of the determinant (Shewchuk 1997, section 4.4). Ties are not flipped, so flipping ends.
#[inline]
pub(super) fn is_in_circle([a, b, c]: [[f64; 2]; 3], point: [f64; 2]) -> bool {
    let (a, b, c) = (
        difference(a, point),
        difference(b, point),
        difference(c, point),
    );
    let sum = |minor: fn([f64; 2], [f64; 2]) -> f64| {
        dot(a, a) * minor(b, c) + dot(b, b) * minor(c, a) + dot(c, c) * minor(a, b)
    };
    let determinant = sum(|u, v| u[0] * v[1] - u[1] * v[0]);
    determinant > 0.0 && determinant > 1e-12 * sum(|u, v| (u[0] * v[1]).abs() + (u[1] * v[0]).abs())
}

pub(super) struct Triangulation {
    pub points: Vec<[f64; 2]>,
    links: Vec<Link>,
    /// For each inserted point, an edge that starts there.
    leaving: Vec<Edge>,
    /// Edges that may need a flip.
    suspects: Vec<Edge>,
}

impl Triangulation {
    /// One triangle, with these counter-clockwise corners. The other points are yet to be inserted.
    pub fn new(points: Vec<[f64; 2]>, corners: [u32; 3]) -> Self {
        let mut links = Vec::with_capacity(6 * points.len());
        links.extend(corners.map(|start| Link {
            start,
            twin: NONE,
            is_wall: false,
            is_cladding: false,
        }));
        let mut leaving = vec![Edge(0); points.len()];
        for (corner, edge) in corners.into_iter().zip(Edge::of(0)) {
            leaving[corner as usize] = edge;
        }
        Self {
            points,
            links,
            leaving,
            suspects: Vec::new(),
        }
    }

    fn link(&self, edge: Edge) -> Link {
        self.links[edge.0 as usize]
    }

    pub fn triangle_count(&self) -> usize {
        self.links.len() / 3
    }

    pub fn start(&self, edge: Edge) -> u32 {
        self.link(edge).start
    }

    pub fn end(&self, edge: Edge) -> u32 {
        self.start(edge.next())
    }

    pub fn twin(&self, edge: Edge) -> Option<Edge> {
        let twin = self.link(edge).twin;
        (twin != NONE).then_some(Edge(twin))
    }

    pub fn leaving(&self, point: u32) -> Edge {
        self.leaving[point as usize]
    }

    pub fn is_wall(&self, edge: Edge) -> bool {
        self.link(edge).is_wall
    }

    pub fn is_cladding(&self, triangle: usize) -> bool {
        self.links[3 * triangle].is_cladding
    }

    pub fn corners(&self, triangle: usize) -> [u32; 3] {
        let [a, b, c] = Edge::of(triangle);
        [self.start(a), self.start(b), self.start(c)]
    }

    pub fn position(&self, point: u32) -> [f64; 2] {
        self.points[point as usize]
    }

    /// The start and end of an edge, and the third corner of its triangle.
    #[inline]
    pub fn positions(&self, edge: Edge) -> [[f64; 2]; 3] {
        let start = |edge| self.position(self.start(edge));
        [start(edge), start(edge.next()), start(edge.previous())]
    }

    #[inline]
    pub fn corner_positions(&self, triangle: usize) -> [[f64; 2]; 3] {
        self.positions(Edge::of(triangle)[0])
    }

    pub fn make_wall(&mut self, edge: Edge) {
        for side in [Some(edge), self.twin(edge)].into_iter().flatten() {
            self.links[side.0 as usize].is_wall = true;
        }
    }

    pub fn make_cladding(&mut self, triangle: usize) {
        for link in &mut self.links[3 * triangle..][..3] {
            link.is_cladding = true;
        }
    }

    /// Keeps only these triangles, in this order. Their outer edges must be walls.
    pub fn keep(&mut self, triangles: &[u32]) {
        let mut numbers = vec![NONE; self.triangle_count()];
        for (number, &triangle) in (0..).zip(triangles) {
            numbers[triangle as usize] = number;
        }
        let mut links = Vec::with_capacity(3 * triangles.len());
        for &triangle in triangles {
            for edge in Edge::of(triangle as usize) {
                let link = self.link(edge);
                let twin = match numbers.get(link.twin as usize / 3) {
                    None | Some(&NONE) => NONE,
                    Some(number) => 3 * number + link.twin % 3,
                };
                self.leaving[link.start as usize] = Edge(links.len() as u32);
                links.push(Link { twin, ..link });
            }
        }
        self.links = links;
    }

    /// Stores an edge, and tells its twin.
    #[inline]
    fn put(&mut self, edge: Edge, link: Link) {
        self.links[edge.0 as usize] = link;
        self.leaving[link.start as usize] = edge;
        if let Some(twin) = self.links.get_mut(link.twin as usize) {
            twin.twin = edge.0;
        }
    }

    /// Replaces an inner edge by the other diagonal of its two triangles, which must be convex
    /// together. Gives that, from the edge's own third corner on, and its twin.
    #[inline]
    pub fn flip(&mut self, edge: Edge) -> [Edge; 2] {
        let twin = Edge(self.link(edge).twin);
        let [own, other] = [edge.previous(), twin.previous()];
        let (own_link, other_link) = (self.link(own), self.link(other));
        let diagonal = |link: Link, twin: Edge| Link {
            twin: twin.0,
            is_wall: false,
            ..link
        };
        self.put(edge, other_link);
        self.put(twin, own_link);
        self.put(own, diagonal(own_link, other));
        self.put(other, diagonal(other_link, own));
        for kept in [edge.next(), twin.next()] {
            let start = self.start(kept);
            self.leaving[start as usize] = kept;
        }
        [own, other]
    }

    #[inline(always)]
    fn needs_flip(&self, edge: Edge) -> bool {
        let across = |twin: Edge| self.position(self.start(twin.previous()));
        !self.is_wall(edge)
            && (self.twin(edge))
                .is_some_and(|twin| is_in_circle(self.positions(edge), across(twin)))
    }

    /// Flips until all is Delaunay again, after changes to these triangles (Lawson 1977).
    pub fn mend(&mut self, triangles: Vec<usize>) {
        for edge in triangles.into_iter().flat_map(Edge::of) {
            self.flip_from(edge);
        }
    }

    /// The same after changes anywhere.
    pub fn mend_all(&mut self) {
        for edge in 0..self.links.len() as u32 {
            if self.link(Edge(edge)).twin < edge && self.needs_flip(Edge(edge)) {
                self.flip_from(Edge(edge));
            }
        }
    }

    fn flip_from(&mut self, edge: Edge) {
        self.suspects.push(edge);
        while let Some(edge) = self.suspects.pop() {
            if self.needs_flip(edge) {
                let rim = self.flip(edge).map(|side| [side.next(), side.previous()]);
                self.suspects.extend(rim.as_flattened());
            }
        }
    }

    /// Walks from a triangle to a position inside the hull, which must be convex.
    pub fn locate(&self, position: [f64; 2], triangle: usize) -> Place {
        let mut first = Edge::of(triangle)[0];
        // An irregular choice between two ways on keeps the walk from circling (Devillers, Pion
        // and Teillaud 2002).
        let mut coin = 1_u32;
        loop {
            let [a, b, c] = self.positions(first);
            let edges = [first, first.next(), first.previous()];
            let turns = [
                turn(a, b, position),
                turn(b, c, position),
                turn(c, a, position),
            ];
            coin = coin.wrapping_mul(0x2c92_77b5).wrapping_add(1);
            let order = [[0, 1, 2], [0, 2, 1]][(coin >> 31) as usize];
            let way_on = order.into_iter().find(|&side| turns[side] < 0.0);
            if let Some(side) = way_on {
                first = Edge(self.link(edges[side]).twin);
                continue;
            }
            let mut touched = (0..3).filter(|&side| turns[side] == 0.0);
            return match (touched.next(), touched.next()) {
                (None, _) => Place::In(first.triangle()),
                (Some(side), None) => Place::On(edges[side]),
                _ => Place::AtPoint,
            };
        }
    }

    /// A point that is yet to be inserted.
    pub fn add_point(&mut self, position: [f64; 2]) -> u32 {
        self.points.push(position);
        self.leaving.push(Edge(0));
        self.points.len() as u32 - 1
    }

    /// Joins a point to the mesh, and tells `joined` of each triangle around it. A wall that it
    /// lies on becomes two. A point in the place of another is left out.
    pub fn insert(&mut self, point: u32, place: Place, mut joined: impl FnMut(usize)) {
        match place {
            Place::In(triangle) => self.split_triangle(triangle, point),
            Place::On(edge) => self.split_edge(edge, point),
            Place::AtPoint => {}
        }
        // Only edges that face the point can need a flip.
        while let Some(edge) = self.suspects.pop() {
            if self.needs_flip(edge) {
                let [leaving, arriving] = self.flip(edge);
                self.suspects.extend([leaving.next(), arriving.previous()]);
            } else {
                joined(edge.triangle());
            }
        }
    }

    fn split_triangle(&mut self, triangle: usize, point: u32) {
        let rim = Edge::of(triangle).map(|edge| self.link(edge));
        let fresh = self.triangle_count();
        let slots = [triangle, fresh, fresh + 1];
        self.links.extend([rim[0]; 6]);
        for blade in 0..3 {
            let next = (blade + 1) % 3;
            let spokes = [
                (Edge::of(slots[(blade + 2) % 3])[2].0, false),
                (Edge::of(slots[next])[0].0, false),
            ];
            self.put_blade(slots[blade], point, rim[blade], rim[next].start, spokes);
        }
    }

    fn split_edge(&mut self, edge: Edge, point: u32) {
        let fresh = self.triangle_count();
        let own = (edge, [edge.triangle(), fresh]);
        let other = (self.twin(edge)).map(|twin| (twin, [twin.triangle(), fresh + 1]));
        let old = self.link(edge);
        let added = 3 * (1 + usize::from(other.is_some()));
        self.links.resize(self.links.len() + added, old);
        for (side, across) in [(Some(own), other), (other, Some(own))] {
            let Some((edge, [first, second])) = side else {
                continue;
            };
            let across = |blade: usize, side: usize| {
                let twin = across.map_or(NONE, |(_, slots)| Edge::of(slots[blade])[side].0);
                (twin, old.is_wall)
            };
            let (start, next, last) = (
                self.start(edge),
                self.link(edge.next()),
                self.link(edge.previous()),
            );
            let spokes = [across(1, 2), (Edge::of(second)[0].0, false)];
            self.put_blade(first, point, next, last.start, spokes);
            let spokes = [(Edge::of(first)[2].0, false), across(0, 0)];
            self.put_blade(second, point, last, start, spokes);
        }
    }

    /// Stores the triangle between a point and `rim`, which ends at `end`. `spokes` are the twins
    /// of its edges from and to the point, and whether they are walls.
    #[inline]
    fn put_blade(
        &mut self,
        slot: usize,
        point: u32,
        rim: Link,
        end: u32,
        spokes: [(u32, bool); 2],
    ) {
        let spoke = |start, (twin, is_wall)| Link {
            start,
            twin,
            is_wall,
            ..rim
        };
        let [outward, facing, inward] = Edge::of(slot);
        self.links[outward.0 as usize] = spoke(point, spokes[0]);
        self.links[inward.0 as usize] = spoke(end, spokes[1]);
        self.leaving[point as usize] = outward;
        self.leaving[end as usize] = inward;
        self.put(facing, rim);
        self.suspects.push(facing);
    }
}
