//! Points that are placed one by one, and whether there is room for another.

use crate::mesh::boxes::Bounds;
use crate::vector::{distance, mean};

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
        let mut crowd = Self {
            bounds: Bounds::around(points.iter().copied()),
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
                    let mut quarters: [Vec<_>; 4] = Default::default();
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

    /// Whether any point is at most `radius` from `centre`.
    pub fn is_near(&self, centre: [f64; 2], radius: f64) -> bool {
        self.is_near_in(0, centre, radius)
    }

    fn is_near_in(&self, mut node: usize, centre: [f64; 2], radius: f64) -> bool {
        loop {
            let (middle, first) = match self.nodes[node] {
                Node::Divided { middle, first } => (middle, first),
                Node::Leaf(ref points) => {
                    return (points.iter()).any(|&point| distance(point, centre) <= radius);
                }
            };
            let own = quarter(centre, middle);
            // Bit 0 or 1 is set if the circle reaches across the middle along x or y.
            let reaches = |axis: usize| usize::from((centre[axis] - middle[axis]).abs() <= radius);
            let across = reaches(0) + 2 * reaches(1);
            if across != 0 {
                let mut steps = (0..4).filter(|step| step & !across == 0);
                return steps.any(|step| self.is_near_in(first + (own ^ step), centre, radius));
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
            let distances = points.iter().map(|&point| distance(point, centre));
            let nearest = distances.fold(f64::INFINITY, f64::min);
            assert!(crowd.is_near(centre, nearest));
            assert!(!crowd.is_near(centre, 0.999 * nearest));
        }
    }
}
