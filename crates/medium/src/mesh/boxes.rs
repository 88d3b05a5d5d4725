//! Bounding boxes, and a tree of them that finds cells by position however the mesh is graded.

use std::array::from_fn;
use std::ops::Range;

use crate::vector::distance;

/// A box with faces along the axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds<const D: usize> {
    pub least: [f64; D],
    pub greatest: [f64; D],
}

impl<const D: usize> Bounds<D> {
    pub const EMPTY: Self = Self {
        least: [f64::INFINITY; D],
        greatest: [f64::NEG_INFINITY; D],
    };

    pub fn around(points: impl IntoIterator<Item = [f64; D]>) -> Self {
        let point_box = |point| Self {
            least: point,
            greatest: point,
        };
        points
            .into_iter()
            .map(point_box)
            .fold(Self::EMPTY, Self::union)
    }

    pub fn union(mut self, other: Self) -> Self {
        for axis in 0..D {
            self.least[axis] = self.least[axis].min(other.least[axis]);
            self.greatest[axis] = self.greatest[axis].max(other.greatest[axis]);
        }
        self
    }

    pub fn grown(self, margin: f64) -> Self {
        Self {
            least: self.least.map(|x| x - margin),
            greatest: self.greatest.map(|x| x + margin),
        }
    }

    pub fn diagonal(&self) -> f64 {
        distance(self.least, self.greatest)
    }

    /// The distance below which two positions in a mesh of this extent count as the same.
    pub fn rounding(&self) -> f64 {
        let farthest = self
            .least
            .iter()
            .chain(&self.greatest)
            .fold(0.0, |far, x| x.abs().max(far));
        1e-11 * self.diagonal() + 16.0 * f64::EPSILON * farthest
    }

    pub fn holds(&self, point: [f64; D]) -> bool {
        (0..D).all(|axis| self.least[axis] <= point[axis] && point[axis] <= self.greatest[axis])
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (0..D).all(|axis| {
            self.least[axis] <= other.greatest[axis] && other.least[axis] <= self.greatest[axis]
        })
    }

    /// The part of `span` for which `origin + t × direction` is in the box.
    pub fn clip(
        &self,
        origin: [f64; D],
        direction: [f64; D],
        span: Range<f64>,
    ) -> Option<Range<f64>> {
        let Range { mut start, mut end } = span;
        for axis in 0..D {
            let (low, high) = (
                self.least[axis] - origin[axis],
                self.greatest[axis] - origin[axis],
            );
            if direction[axis] != 0.0 {
                let (first, second) = (low / direction[axis], high / direction[axis]);
                start = start.max(first.min(second));
                end = end.min(first.max(second));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (start <= end).then_some(start..end)
    }
}

const LEAF_SIZE: usize = 8;

/// A balanced bounding-volume hierarchy. Node n has the children 2n + 1 and 2n + 2, which halve
/// its range of `items`.
#[derive(Debug)]
pub(crate) struct BoxTree<const D: usize> {
    nodes: Vec<Bounds<D>>,
    items: Vec<u32>,
}

impl<const D: usize> BoxTree<D> {
    /// A tree over the items `0..count`, each inside `bounds_of(item)`.
    pub fn new(count: usize, bounds_of: impl Fn(usize) -> Bounds<D>) -> Self {
        let mut centres: Vec<([f64; D], u32)> = (0..count)
            .map(|item| {
                let Bounds { least, greatest } = bounds_of(item);
                (
                    from_fn(|axis| 0.5 * (least[axis] + greatest[axis])),
                    item as u32,
                )
            })
            .collect();
        let mut nodes = vec![Bounds::EMPTY; 2 * count.div_ceil(LEAF_SIZE).next_power_of_two()];
        Self::split(&mut nodes, 0, &mut centres, &bounds_of);
        Self {
            nodes,
            items: centres.iter().map(|&(_, item)| item).collect(),
        }
    }

    fn split(
        nodes: &mut [Bounds<D>],
        node: usize,
        centres: &mut [([f64; D], u32)],
        bounds_of: &impl Fn(usize) -> Bounds<D>,
    ) {
        if centres.len() <= LEAF_SIZE {
            let boxes = centres.iter().map(|&(_, item)| bounds_of(item as usize));
            nodes[node] = boxes.fold(Bounds::EMPTY, Bounds::union);
            return;
        }
        // A sample is enough to tell which way the items spread most.
        let sample = centres.iter().step_by(centres.len().div_ceil(64));
        let spread = Bounds::around(sample.map(|&(centre, _)| centre));
        let width = |axis: usize| spread.greatest[axis] - spread.least[axis];
        let axis = (0..D)
            .max_by(|&a, &b| width(a).total_cmp(&width(b)))
            .unwrap_or(0);
        let middle = centres.len() / 2;
        centres.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (lower, upper) = centres.split_at_mut(middle);
        Self::split(nodes, 2 * node + 1, lower, bounds_of);
        Self::split(nodes, 2 * node + 2, upper, bounds_of);
        nodes[node] = nodes[2 * node + 1].union(nodes[2 * node + 2]);
    }

    /// Every item whose box passes `touches`, and a few of their neighbours, in ascending order.
    pub fn candidates(&self, touches: impl Fn(&Bounds<D>) -> bool) -> Vec<u32> {
        let mut found = Vec::new();
        self.any(touches, |item| {
            found.push(item);
            false
        });
        found.sort_unstable();
        found
    }

    /// Whether one of the [`Self::candidates`] passes `is_wanted`.
    pub fn any(
        &self,
        touches: impl Fn(&Bounds<D>) -> bool,
        mut is_wanted: impl FnMut(u32) -> bool,
    ) -> bool {
        touches(&self.nodes[0]) && self.any_in(0, &self.items, &touches, &mut is_wanted)
    }

    fn any_in(
        &self,
        node: usize,
        items: &[u32],
        touches: &impl Fn(&Bounds<D>) -> bool,
        is_wanted: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        if items.len() <= LEAF_SIZE {
            return items.iter().any(|&item| is_wanted(item));
        }
        let (lower, upper) = items.split_at(items.len() / 2);
        let mut any_in = |child: usize, items| {
            touches(&self.nodes[child]) && self.any_in(child, items, touches, is_wanted)
        };
        any_in(2 * node + 1, lower) || any_in(2 * node + 2, upper)
    }
}
