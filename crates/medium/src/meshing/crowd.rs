//! Points that are placed one by one, and those of them that are near a place.

use crate::mesh::boxes::Bounds;
use crate::vector::{mean, squared_distance};

const LEAF_SIZE: usize = 16;
/// Points that coincide cannot be told apart by any number of divisions.
const MOST_DIVISIONS: usize = 60;

/// A quadtree, since the spacing of a graded mesh spans many powers of two.
pub(super) struct Crowd {
    bounds: Bounds<2>,
    nodes: Vec<Node>,
}

enum Node {
    Leaf(Vec<[f64; 2]>),
    /// Its quarters are the four nodes from `first` on, in the order of [`quarter`].
    Divided {
        middle: [f64; 2],
        first: usize,
    },
}

fn quarter(point: [f64; 2], middle: [f64; 2]) -> usize {
    usize::from(point[0] >= middle[0]) + 2 * usize::from(point[1] >= middle[1])
}

impl Crowd {
    /// Later points must lie within the bounds of these.
    pub fn new(points: &[[f64; 2]]) -> Self {
        // A square, since the leaves of a long strip would be slivers, of which a circle meets many.
        let Bounds { least, greatest } = Bounds::around(points.iter().copied());
        let side = (greatest[0] - least[0]).max(greatest[1] - least[1]);
        let greatest = least.map(|start| start + side);
        let mut crowd = Self {
            bounds: Bounds { least, greatest },
            nodes: vec![Node::Leaf(Vec::new())],
        };
        points.iter().for_each(|&point| crowd.insert(point));
        crowd
    }

    pub fn insert(&mut self, point: [f64; 2]) {
        let (mut node, mut bounds) = (0, self.bounds);
        for divisions in 0.. {
            let middle = mean(&[bounds.least, bounds.greatest]);
            let first = match &mut self.nodes[node] {
                Node::Divided { first, .. } => *first,
                Node::Leaf(points) if points.len() < LEAF_SIZE || divisions == MOST_DIVISIONS => {
                    return points.push(point);
                }
                Node::Leaf(points) => {
                    let mut quarters = [(); 4].map(|()| Vec::with_capacity(LEAF_SIZE));
                    for &point in &*points {
                        quarters[quarter(point, middle)].push(point);
                    }
                    let first = self.nodes.len();
                    self.nodes[node] = Node::Divided { middle, first };
                    self.nodes.extend(quarters.map(Node::Leaf));
                    first
                }
            };
            node = first + quarter(point, middle);
            for axis in 0..2 {
                match point[axis] >= middle[axis] {
                    true => bounds.least[axis] = middle[axis],
                    false => bounds.greatest[axis] = middle[axis],
                }
            }
        }
    }

    /// Adds to `found` the points that are at most `radius` from `centre`.
    pub fn gather(&self, centre: [f64; 2], radius: f64, found: &mut Vec<[f64; 2]>) {
        self.gather_in(0, centre, radius, found);
    }

    fn gather_in(&self, mut node: usize, centre: [f64; 2], radius: f64, found: &mut Vec<[f64; 2]>) {
        loop {
            let (middle, first) = match self.nodes[node] {
                Node::Divided { middle, first } => (middle, first),
                Node::Leaf(ref points) => {
                    let is_near = |point: &&_| squared_distance(**point, centre) <= radius * radius;
                    return found.extend(points.iter().filter(is_near));
                }
            };
            let own = quarter(centre, middle);
            // Bit 0 or 1 is set if the circle reaches across the middle along x or y.
            let reaches = |axis: usize| usize::from((centre[axis] - middle[axis]).abs() <= radius);
            let across = reaches(0) + 2 * reaches(1);
            if across != 0 {
                for step in (1..4).filter(|step| step & !across == 0) {
                    self.gather_in(first + (own ^ step), centre, radius, found);
                }
            }
            node = first + own;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_search_of_all_points_finds() {
        // A spiral whose turns grow a millionfold, after points that coincide.
        let spiral = |turn: f64| [turn.cos(), turn.sin()].map(|x| x * (-0.005 * turn).exp());
        let mut points = vec![[-1.0; 2], [1.0; 2]];
        let mut crowd = Crowd::new(&points);
        points.extend([[0.25; 2]; 40]);
        points.extend((0..3000).map(|turn| spiral(f64::from(turn))));
        points[2..].iter().for_each(|&point| crowd.insert(point));
        for centre in (0..1000).map(|turn| spiral(3.01 * f64::from(turn) + 0.305)) {
            let radius = 0.3 * squared_distance(centre, [0.0; 2]).sqrt();
            let mut near = points.clone();
            near.retain(|&point| squared_distance(point, centre) <= radius * radius);
            let mut found = Vec::new();
            crowd.gather(centre, radius, &mut found);
            assert_eq!(found.len(), near.len());
            assert!(near.iter().all(|point| found.contains(point)));
        }
    }
}
