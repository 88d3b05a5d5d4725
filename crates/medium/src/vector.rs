//! Arithmetic on points and vectors of any dimension.

use std::array::from_fn;

pub(crate) fn difference<const D: usize>(a: [f64; D], b: [f64; D]) -> [f64; D] {
    from_fn(|axis| a[axis] - b[axis])
}

/// `a × factor`.
pub fn scaled<const D: usize>(a: [f64; D], factor: f64) -> [f64; D] {
    a.map(|component| component * factor)
}

/// `origin + distance × direction`.
pub fn along<const D: usize>(origin: [f64; D], direction: [f64; D], distance: f64) -> [f64; D] {
    from_fn(|axis| origin[axis] + distance * direction[axis])
}

/// The scalar product.
pub fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    let mut sum = 0.0;
    for axis in 0..D {
        sum += a[axis] * b[axis];
    }
    sum
}

/// The Euclidean length.
pub fn length<const D: usize>(a: [f64; D]) -> f64 {
    dot(a, a).sqrt()
}

pub(crate) fn distance<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    length(difference(a, b))
}

pub(crate) fn squared_distance<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    let step = difference(a, b);
    dot(step, step)
}

pub(crate) fn mean<const D: usize>(points: &[[f64; D]]) -> [f64; D] {
    from_fn(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

/// The vector product.
pub fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

/// Area of a triangle; positive if its corners run counter-clockwise.
pub(crate) fn signed_area([a, b, c]: [[f64; 2]; 3]) -> f64 {
    0.5 * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))
}

/// Volume of a tetrahedron; positive if a, b, c run counter-clockwise as seen from d.
pub(crate) fn signed_volume([a, b, c, d]: [[f64; 3]; 4]) -> f64 {
    dot(cross(difference(b, a), difference(c, a)), difference(d, a)) / 6.0
}
