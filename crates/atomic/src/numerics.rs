//! Splines and the exponential integral.

use crate::{InvalidData, require};

/// A cubic spline through given points.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline {
    nodes: Vec<f64>,
    /// Each interval's polynomial in the distance from its first node, lowest power first.
    pieces: Vec<[f64; 4]>,
}

impl Spline {
    /// The spline whose first two and last two pieces are one cubic each, as SciPy's `splrep`
    /// makes. Three points give a parabola and two a line.
    pub fn not_a_knot(nodes: &[f64], values: &[f64]) -> Result<Self, InvalidData> {
        Self::through(nodes, values, second_derivatives)
    }

    /// The spline without curvature at its ends.
    pub fn natural(nodes: &[f64], values: &[f64]) -> Result<Self, InvalidData> {
        Self::through(nodes, values, natural_second_derivatives)
    }

    fn through(
        nodes: &[f64],
        values: &[f64],
        solve: fn(&[f64], &[f64]) -> Vec<f64>,
    ) -> Result<Self, InvalidData> {
        require(
            nodes.len() == values.len(),
            "a spline needs one value for each node",
        )?;
        require(nodes.len() >= 2, "a spline needs at least two nodes")?;
        require(
            nodes.iter().chain(values).all(|number| number.is_finite()),
            "a spline's nodes and values must be finite",
        )?;
        require(
            nodes.is_sorted_by(|a, b| a < b),
            "a spline's nodes must increase",
        )?;
        let widths: Vec<f64> = nodes.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let slopes: Vec<f64> = (0..widths.len())
            .map(|i| (values[i + 1] - values[i]) / widths[i])
            .collect();
        let second = solve(&widths, &slopes);
        let pieces = (0..widths.len())
            .map(|i| {
                [
                    values[i],
                    slopes[i] - widths[i] * (2.0 * second[i] + second[i + 1]) / 6.0,
                    second[i] / 2.0,
                    (second[i + 1] - second[i]) / (6.0 * widths[i]),
                ]
            })
            .collect();
        Ok(Self {
            nodes: nodes.to_vec(),
            pieces,
        })
    }

    /// The first and the last node.
    pub fn range(&self) -> [f64; 2] {
        [self.nodes[0], self.nodes[self.pieces.len()]]
    }

    /// The value at `x`; beyond the nodes, that of the end's cubic.
    pub fn at(&self, x: f64) -> f64 {
        let ([a, b, c, d], t) = self.piece(x);
        a + t * (b + t * (c + t * d))
    }

    /// The value at `x`; beyond the nodes, that at the nearer end.
    pub fn clamped(&self, x: f64) -> f64 {
        let [first, last] = self.range();
        self.at(x.clamp(first, last))
    }

    /// The value at `x`; beyond the nodes, on the tangent at the nearer end.
    pub fn continued(&self, x: f64) -> f64 {
        let [first, last] = self.range();
        let inside = x.clamp(first, last);
        let ([a, b, c, d], t) = self.piece(inside);
        a + t * (b + t * (c + t * d)) + (x - inside) * (b + t * (2.0 * c + 3.0 * t * d))
    }

    fn piece(&self, x: f64) -> ([f64; 4], f64) {
        // Most splines have even steps, where the first guess is right.
        let ([first, last], count) = (self.range(), self.pieces.len());
        let mut index = (((x - first) * (count as f64 / (last - first))) as usize).min(count - 1);
        if !(self.nodes[index]..self.nodes[index + 1]).contains(&x) {
            index = self.nodes[1..count].partition_point(|&node| node <= x);
        }
        (self.pieces[index], x - self.nodes[index])
    }
}

/// The coefficients of the cubic B-splines, one more at each end, that add up to the not-a-knot
/// spline through at least four evenly spaced `values`.
pub fn b_spline_coefficients(values: &[f64]) -> Vec<f64> {
    let slopes: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let second = second_derivatives(&vec![1.0; slopes.len()], &slopes);
    let inner: Vec<f64> = values
        .iter()
        .zip(&second)
        .map(|(y, bend)| y - bend / 6.0)
        .collect();
    let beyond = |end: usize, next: usize| second[end] + 2.0 * inner[end] - inner[next];
    let last = slopes.len();
    [&[beyond(0, 1)][..], &inner, &[beyond(last, last - 1)]].concat()
}

/// Solves the tridiagonal system of a natural spline.
fn natural_second_derivatives(widths: &[f64], slopes: &[f64]) -> Vec<f64> {
    let last = widths.len();
    let (mut upper, mut second) = (vec![0.0; last], vec![0.0; last + 1]);
    for i in 1..last {
        let (below, above) = (widths[i - 1], widths[i]);
        let pivot = 2.0 * (below + above) - below * upper[i - 1];
        upper[i] = above / pivot;
        second[i] = (6.0 * (slopes[i] - slopes[i - 1]) - below * second[i - 1]) / pivot;
    }
    for i in (1..last).rev() {
        second[i] -= upper[i] * second[i + 1];
    }
    second
}

/// Solves the tridiagonal system of a not-a-knot spline, its two end unknowns eliminated.
fn second_derivatives(widths: &[f64], slopes: &[f64]) -> Vec<f64> {
    let last = widths.len();
    match last {
        1 => return vec![0.0; 2],
        2 => return vec![2.0 * (slopes[1] - slopes[0]) / (widths[0] + widths[1]); 3],
        _ => {}
    }
    let head = widths[0] / widths[1];
    let tail = widths[last - 1] / widths[last - 2];
    let mut upper = vec![0.0; last];
    let mut second = vec![0.0; last + 1];
    for i in 1..last {
        let (mut below, mut above) = (widths[i - 1], widths[i]);
        let mut diagonal = 2.0 * (below + above);
        if i == 1 {
            diagonal += below * (1.0 + head);
            above -= below * head;
        } else if i == last - 1 {
            diagonal += above * (1.0 + tail);
            below -= above * tail;
        }
        let pivot = diagonal - below * upper[i - 1];
        upper[i] = above / pivot;
        second[i] = (6.0 * (slopes[i] - slopes[i - 1]) - below * second[i - 1]) / pivot;
    }
    for i in (1..last - 1).rev() {
        second[i] -= upper[i] * second[i + 1];
    }
    second[0] = second[1] + head * (second[1] - second[2]);
    second[last] = second[last - 1] + tail * (second[last - 1] - second[last - 2]);
    second
}

/// exp(x) E₁(x) for x > 0, to about 1e-14.
pub fn scaled_e1(x: f64) -> f64 {
    const EULER: f64 = 0.577_215_664_901_532_9;
    if x < 2.0 {
        // Abramowitz & Stegun 5.1.11.
        let (mut term, mut sum) = (-1.0, -EULER - x.ln());
        for k in 1..=(8.0 + 10.0 * x) as u32 + 3 {
            term *= -x / f64::from(k);
            sum += term / f64::from(k);
        }
        sum * x.exp()
    } else {
        // The even part of the continued fraction 5.1.22, from its far end.
        let mut fraction = 0.0;
        for k in (1..=(6.0 + 90.0 / x) as u32).rev().map(f64::from) {
            fraction = k * k / (x + 2.0 * k + 1.0 - fraction);
        }
        1.0 / (x + 1.0 - fraction)
    }
}
