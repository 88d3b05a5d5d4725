//! The copies of a replica or a division.
//!
//! Geant4 navigates these by the mother's dimensions and takes no notice of those of the daughter's solid, so the shape
//! of each slice is cut from the mother's.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3};
use photora_detector::{MAX_LENGTH_MM, Sector, Shape};

use crate::gdml::MAX_PLACEMENTS;
use crate::gdml::draft::{Axis, Slicing};

/// How far slices may reach beyond their mother, as a part of its extent: widths are often rounded.
const TOLERANCE: f64 = 1e-5;

pub(super) type Slice = (DAffine3, Option<Shape>);

/// Each slice's transform and shape, which is not yet checked. A replica in a mother that we cannot cut keeps its own
/// solid.
pub(super) fn slices<'a>(
    mother: &'a Shape,
    slicing: &'a Slicing,
    warn: &mut dyn FnMut(&str),
) -> Result<impl ExactSizeIterator<Item = Slice> + use<'a>, String> {
    let &Slicing {
        is_division,
        axis,
        mut count,
        mut width,
        offset,
    } = slicing;
    let range = range(mother, slicing);
    let start = match (range, axis) {
        (Some([start, extent]), _) if is_division => {
            if width == 0.0 {
                width = (extent - offset) / count as f64;
            } else if count == 0 {
                count = ((extent - offset) / width + 1e-9) as usize;
            }
            start + offset
        }
        (_, Axis::Straight(_)) if !is_division => -width * count as f64 / 2.0,
        (None, Axis::Phi) if !is_division => offset,
        (None, _) => return Err("slices of this solid along this axis are not supported".into()),
        _ => offset,
    };
    if count > MAX_PLACEMENTS {
        return Err(format!(
            "{count} slices are more than the limit of {MAX_PLACEMENTS}"
        ));
    }
    let span = width * count as f64;
    let fits = match range {
        Some([_, TAU]) if axis == Axis::Phi => span <= TAU * (1.0 + TOLERANCE),
        Some([least, extent]) => {
            let before = start - least + TOLERANCE * extent;
            let before = if axis == Axis::Phi {
                before.rem_euclid(TAU)
            } else {
                before
            };
            before >= 0.0 && before + span <= extent * (1.0 + 2.0 * TOLERANCE)
        }
        None => span + offset.abs() <= MAX_LENGTH_MM,
    };
    if !fits || count == 0 || width <= 0.0 {
        let unit = if axis == Axis::Phi { "rad" } else { "mm" };
        return Err(format!("{count} slices of {width} {unit} do not fit"));
    }
    match range {
        None => warn(
            "the replicas keep their own solid, which must fit; Geant4 would cut them from the mother",
        ),
        Some([_, extent]) if !is_division && span < extent * (1.0 - TOLERANCE) => {
            warn(
                "the replicas do not fill their mother, as Geant4 requires; here the rest stays the mother's",
            );
        }
        Some(_) => {}
    }
    Ok((0..count).map(move |copy| {
        let low = start + width * copy as f64;
        match (axis, range) {
            (Axis::Phi, _) => wedge(mother, is_division, low, width),
            (Axis::Rho, _) => (
                DAffine3::IDENTITY,
                ring(mother, slicing, count, copy, [low, width]),
            ),
            (Axis::Straight(axis), Some(range)) => {
                slab(mother, axis, range, [low, width], is_division)
            }
            (Axis::Straight(axis), None) => (
                DAffine3::from_translation(DVec3::AXES[axis] * (low + width / 2.0)),
                None,
            ),
        }
    }))
}

/// Where the mother starts along the axis, and its extent, if we can cut it.
fn range(mother: &Shape, slicing: &Slicing) -> Option<[f64; 2]> {
    let centred = |half: f64| Some([-half, 2.0 * half]);
    match (mother, slicing.axis) {
        (Shape::Box { half }, Axis::Straight(axis)) => centred(half[axis]),
        (Shape::Cone { half_z, .. } | Shape::Trapezoid { half_z, .. }, Axis::Straight(2)) => {
            centred(*half_z)
        }
        (Shape::Trapezoid { corners, .. }, Axis::Straight(axis)) if slicing.is_division => {
            let lengths =
                corners.map(|end| edges_along(axis).map(|[from, to]| (end[to] - end[from])[axis]));
            let equal = lengths
                .as_flattened()
                .iter()
                .all(|length| (length - lengths[0][0]).abs() < 1e-9);
            centred(lengths[0][0] / 2.0).filter(|_| equal)
        }
        (Shape::Cone { inner, outer, .. }, Axis::Rho) => {
            let is_tube = inner[0] == inner[1] && outer[0] == outer[1];
            (is_tube || slicing.is_division).then_some([inner[0], outer[0] - inner[0]])
        }
        (
            Shape::Cone { phi, .. }
            | Shape::Sphere { phi, .. }
            | Shape::Torus { phi, .. }
            | Shape::Revolved {
                phi, sides: None, ..
            },
            Axis::Phi,
        ) => Some([phi.start, phi.width]),
        _ => None,
    }
}

/// The corners at the ends of the two edges of a trapezoid's end that run along x or y.
fn edges_along(axis: usize) -> [[usize; 2]; 2] {
    [[[0, 1], [3, 2]], [[0, 3], [1, 2]]][axis]
}

fn slab(
    mother: &Shape,
    axis: usize,
    [least, extent]: [f64; 2],
    [low, width]: [f64; 2],
    is_division: bool,
) -> Slice {
    let mut centre = DVec3::AXES[axis] * (low + width / 2.0);
    let fractions = [low, low + width].map(|at| ((at - least) / extent).clamp(0.0, 1.0));
    let mut shape = mother.clone();
    match &mut shape {
        Shape::Box { half } => half[axis] = width / 2.0,
        Shape::Cone {
            inner,
            outer,
            half_z,
            ..
        } => {
            for radii in [inner, outer] {
                *radii = fractions.map(|part| radii[0] + (radii[1] - radii[0]) * part);
            }
            *half_z = width / 2.0;
        }
        Shape::Trapezoid { corners, half_z } => {
            let between = |from: DVec2, to: DVec2| fractions.map(|part| from + (to - from) * part);
            if axis == 2 {
                *half_z = width / 2.0;
                let [bottom, top] = corners;
                for (below, above) in bottom.iter_mut().zip(top) {
                    [*below, *above] = between(*below, *above);
                }
            } else {
                for end in corners.iter_mut() {
                    for [from, to] in edges_along(axis) {
                        [end[from], end[to]] = between(end[from], end[to]);
                    }
                }
            }
            // The divisions of a `para` follow its shear.
            if is_division {
                let middle = corners.as_flattened().iter().sum::<DVec2>() / 8.0;
                corners
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|corner| *corner -= middle);
                centre = middle.extend(centre.z);
            }
        }
        _ => {}
    }
    (DAffine3::from_translation(centre), Some(shape))
}

/// A replica is centred on its own x axis; a division starts where its mother does.
fn wedge(mother: &Shape, is_division: bool, low: f64, width: f64) -> Slice {
    let mut shape = mother.clone();
    let (Shape::Cone { phi, .. }
    | Shape::Sphere { phi, .. }
    | Shape::Torus { phi, .. }
    | Shape::Revolved {
        phi, sides: None, ..
    }) = &mut shape
    else {
        return (DAffine3::from_rotation_z(low + width / 2.0), None);
    };
    let start = if is_division { phi.start } else { -width / 2.0 };
    *phi = if width >= TAU * (1.0 - TOLERANCE) {
        Sector::FULL_TURN
    } else {
        Sector { start, width }
    };
    (DAffine3::from_rotation_z(low - start), Some(shape))
}

/// At +z, the divisions of a cone share out all of its wall beyond the offset.
fn ring(
    mother: &Shape,
    slicing: &Slicing,
    count: usize,
    copy: usize,
    [low, width]: [f64; 2],
) -> Option<Shape> {
    let &Shape::Cone {
        inner,
        outer,
        half_z,
        phi,
    } = mother
    else {
        return None;
    };
    let (mut lows, mut widths) = ([low; 2], [width; 2]);
    if inner[0] != inner[1] || outer[0] != outer[1] {
        widths[1] = (outer[1] - inner[1] - slicing.offset) / count as f64;
        lows[1] = inner[1] + slicing.offset + widths[1] * copy as f64;
    }
    Some(Shape::Cone {
        inner: lows,
        outer: [0, 1].map(|end| lows[end] + widths[end]),
        half_z,
        phi,
    })
}
