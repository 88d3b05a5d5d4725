//! Whether a solid holds a point, from the definitions of the shapes.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2};
use photora_detector::{Detector, Operand, Operation, Sector, Shape, SolidId};

/// A tessellated solid must be convex.
pub fn holds(detector: &Detector, solid: SolidId, point: DVec3) -> bool {
    let (plane, z) = (point.truncate(), point.z);
    let radius = plane.length();
    let turned = |phi: &Sector| (plane.to_angle() - phi.start).rem_euclid(TAU);
    let spans = |phi: &Sector| turned(phi) <= phi.width;
    let risen = |half_z: &f64| (z / half_z + 1.0) / 2.0;
    let part_holds = |part: &Operand| {
        holds(
            detector,
            part.solid,
            part.transform.inverse().transform_point3(point),
        )
    };
    match &detector.solids[solid].shape {
        Shape::Box { half } => point.abs().cmple(*half).all(),
        Shape::Cone {
            inner,
            outer,
            half_z,
            phi,
        } => {
            let at = |[low, high]: &[f64; 2]| low + (high - low) * risen(half_z);
            z.abs() <= *half_z && (at(inner)..at(outer)).contains(&radius) && spans(phi)
        }
        Shape::Sphere {
            inner,
            outer,
            phi,
            theta,
        } => {
            (*inner..*outer).contains(&point.length())
                && (0.0..theta.width).contains(&(radius.atan2(z) - theta.start))
                && spans(phi)
        }
        Shape::Torus {
            inner,
            outer,
            swept,
            phi,
        } => (*inner..*outer).contains(&(radius - swept).hypot(z)) && spans(phi),
        Shape::Ellipsoid {
            semi_axes,
            z: [low, high],
        } => (point / *semi_axes).length() <= 1.0 && (*low..*high).contains(&z),
        Shape::Hyperboloid {
            inner,
            outer,
            inner_stereo,
            outer_stereo,
            half_z,
        } => {
            let wall = inner.hypot(z * inner_stereo.tan())..outer.hypot(z * outer_stereo.tan());
            z.abs() <= *half_z && wall.contains(&radius)
        }
        Shape::Revolved {
            outline,
            phi,
            sides,
        } => {
            let side = sides.map(|sides| phi.width / f64::from(sides));
            let from_flat = side.map_or(0.0, |side| turned(phi) % side - side / 2.0);
            spans(phi) && encloses(outline, dvec2(radius * from_flat.cos(), z))
        }
        Shape::Trapezoid {
            corners: [low, high],
            half_z,
        } => {
            z.abs() <= *half_z
                && encloses(
                    &[0, 1, 2, 3].map(|i| low[i].lerp(high[i], risen(half_z))),
                    plane,
                )
        }
        Shape::Tessellated { triangles } => triangles
            .iter()
            .all(|&[a, b, c]| (b - a).cross(c - a).dot(point - a) <= 0.0),
        Shape::Boolean {
            operation,
            operands,
        } => match operation {
            Operation::Union => operands.iter().any(part_holds),
            Operation::Intersection => operands.iter().all(part_holds),
            Operation::Subtraction => {
                part_holds(&operands[0]) && !operands[1..].iter().any(part_holds)
            }
        },
        Shape::Transformed(part) => part_holds(part),
        other => panic!("no fixture has {other:?}"),
    }
}

/// By the parity of the edges to the right of `point`.
fn encloses(outline: &[DVec2], point: DVec2) -> bool {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossed = edges.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    });
    crossed.count() % 2 == 1
}
