//! What each shape contains, straight from its definition.

use glam::{DVec2, DVec3};
use photora_detector::{Operand, Operation, Sector, Shape, Solid, SolidId};
use std::f64::consts::TAU;

pub fn inside(solids: &[Solid], id: SolidId, point: DVec3) -> bool {
    let (flat, z) = (point.truncate(), point.z);
    let r = flat.length();
    let turn = |phi: Sector| (flat.to_angle() - phi.start).rem_euclid(TAU);
    let within = |phi: Sector| turn(phi) <= phi.width;
    let share = |half_z: f64| 0.5 * (z / half_z + 1.0);
    let blend = |[low, high]: [f64; 2], half_z: f64| low + (high - low) * share(half_z);
    let operand = |part: &Operand| {
        inside(
            solids,
            part.solid,
            part.transform.inverse().transform_point3(point),
        )
    };
    match solids[id].shape {
        Shape::Box { half } => point.abs().cmple(half).all(),
        Shape::Cone {
            inner,
            outer,
            half_z,
            phi,
        } => {
            z.abs() <= half_z
                && (blend(inner, half_z)..=blend(outer, half_z)).contains(&r)
                && within(phi)
        }
        Shape::CutTube {
            inner,
            outer,
            half_z,
            phi,
            normals: [low, high],
        } => {
            let end = half_z * DVec3::Z;
            (inner..=outer).contains(&r)
                && within(phi)
                && low.dot(point + end) <= 0.0
                && high.dot(point - end) <= 0.0
        }
        Shape::Sphere {
            inner,
            outer,
            phi,
            theta,
        } => {
            (inner..=outer).contains(&point.length())
                && within(phi)
                && (0.0..=theta.width).contains(&(r.atan2(z) - theta.start))
        }
        Shape::Torus {
            inner,
            outer,
            swept,
            phi,
        } => (inner..=outer).contains(&z.hypot(r - swept)) && within(phi),
        Shape::Ellipsoid {
            semi_axes,
            z: [low, high],
        } => (point / semi_axes).length() <= 1.0 && (low..=high).contains(&z),
        Shape::EllipticalTube { semi_axes, half_z } => {
            (flat / semi_axes).length() <= 1.0 && z.abs() <= half_z
        }
        Shape::EllipticalCone {
            slopes,
            apex_z,
            half_z,
        } => (flat / slopes).length() <= apex_z - z && z.abs() <= half_z,
        Shape::Paraboloid { radii, half_z } => {
            z.abs() <= half_z && r * r <= blend(radii.map(|r| r * r), half_z)
        }
        Shape::Hyperboloid {
            inner,
            outer,
            inner_stereo,
            outer_stereo,
            half_z,
        } => {
            z.abs() <= half_z
                && (inner.hypot(z * inner_stereo.tan())..=outer.hypot(z * outer_stereo.tan()))
                    .contains(&r)
        }
        Shape::Revolved {
            ref outline,
            phi,
            sides,
        } => {
            let step = sides.map(|sides| phi.width / f64::from(sides));
            let to_flat = step.map_or(r, |step| r * (turn(phi) % step - 0.5 * step).cos());
            within(phi) && in_polygon(outline, DVec2::new(to_flat, z))
        }
        Shape::Trapezoid {
            corners: [low, high],
            half_z,
        } => {
            z.abs() <= half_z
                && in_polygon(
                    &[0, 1, 2, 3].map(|at| low[at].lerp(high[at], share(half_z))),
                    flat,
                )
        }
        Shape::Extruded {
            ref polygon,
            ref sections,
        } => sections.windows(2).any(|pair| {
            let share = (z - pair[0].z) / (pair[1].z - pair[0].z);
            let scale = pair[0].scale + share * (pair[1].scale - pair[0].scale);
            (0.0..=1.0).contains(&share)
                && in_polygon(
                    polygon,
                    (flat - pair[0].offset.lerp(pair[1].offset, share)) / scale,
                )
        }),
        Shape::Tessellated { ref triangles } => {
            let away = DVec3::new(0.310_73, 0.574_19, 0.757_91);
            let crossed = triangles
                .iter()
                .map(|triangle| triangle.map(|corner| corner - point))
                .filter(|&[a, b, c]| {
                    let volume = a.dot(b.cross(c));
                    [(a, b), (b, c), (c, a)]
                        .iter()
                        .all(|(from, to)| away.dot(from.cross(*to)) * volume > 0.0)
                });
            crossed.count() % 2 == 1
        }
        Shape::Boolean {
            operation,
            ref operands,
        } => match operation {
            Operation::Union => operands.iter().any(operand),
            Operation::Intersection => operands.iter().all(operand),
            Operation::Subtraction => operand(&operands[0]) && !operands[1..].iter().any(operand),
        },
        Shape::Transformed(ref part) => operand(part),
        Shape::Unsupported(_) => unreachable!(),
    }
}

fn in_polygon(corners: &[DVec2], point: DVec2) -> bool {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let crossed = edges.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    });
    crossed.count() % 2 == 1
}
