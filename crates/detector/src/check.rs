//! Whether a shape's dimensions make a solid.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use crate::polygon::{area, crosses_itself};
use crate::{Operand, Section, Sector, Shape};

/// The greatest length, so that its square fits single precision with room to spare.
pub const MAX_LENGTH_MM: f64 = 1e15;

/// The most corners of an outline; the time to check one may grow as their square.
pub const MAX_CORNERS: usize = 20_000;

type Verdict = Result<(), String>;

impl Shape {
    /// Says what is wrong with its dimensions, if anything is.
    pub fn check(&self) -> Verdict {
        match self {
            Self::Box { half } => {
                positive("the half length in x", half.x)?;
                positive("the half length in y", half.y)?;
                height(half.z)
            }
            Self::Cone {
                inner,
                outer,
                half_z,
                phi,
            } => {
                for end in 0..2 {
                    not_negative("the inner radius", inner[end])?;
                    not_negative("the outer radius", outer[end])?;
                    // One end may be a point or a rim.
                    if inner[end] != outer[end] || inner == outer {
                        wall(inner[end], outer[end])?;
                    }
                }
                height(*half_z).and(azimuths(*phi))
            }
            Self::CutTube {
                inner,
                outer,
                half_z,
                phi,
                normals,
            } => {
                wall(*inner, *outer)
                    .and(height(*half_z))
                    .and(azimuths(*phi))?;
                cuts(*outer, *half_z, *phi, *normals)
            }
            Self::Sphere {
                inner,
                outer,
                phi,
                theta,
            } => {
                wall(*inner, *outer).and(azimuths(*phi))?;
                require(
                    theta.start >= 0.0
                        && theta.width > 0.0
                        && theta.start + theta.width <= PI + 1e-9,
                    "theta must start between 0 and 180 degrees, and its range must be above 0",
                )
            }
            Self::Torus {
                inner,
                outer,
                swept,
                phi,
            } => {
                wall(*inner, *outer).and(positive("the swept radius", *swept))?;
                require(
                    swept > outer,
                    "the swept radius must exceed the outer radius",
                )?;
                azimuths(*phi)
            }
            Self::Ellipsoid { semi_axes, z } => {
                all_positive("a semi-axis", &semi_axes.to_array())?;
                require(
                    -semi_axes.z <= z[0] && z[0] < z[1] && z[1] <= semi_axes.z,
                    "the cuts in z leave nothing of it",
                )
            }
            Self::EllipticalTube { semi_axes, half_z } => {
                all_positive("a semi-axis", &semi_axes.to_array()).and(height(*half_z))
            }
            Self::EllipticalCone {
                slopes,
                apex_z,
                half_z,
            } => {
                all_positive("a slope", &slopes.to_array())?;
                positive("the height of the apex", *apex_z).and(height(*half_z))?;
                require(half_z <= apex_z, "the cut lies beyond the apex")
            }
            Self::Paraboloid { radii, half_z } => {
                not_negative("the radius at -z", radii[0])?;
                positive("the radius at +z", radii[1]).and(height(*half_z))?;
                require(
                    radii[0] < radii[1],
                    "the radius at +z must exceed that at -z",
                )
            }
            Self::Hyperboloid {
                inner,
                outer,
                inner_stereo,
                outer_stereo,
                half_z,
            } => {
                wall(*inner, *outer).and(height(*half_z))?;
                require(
                    inner_stereo.abs().max(outer_stereo.abs()) < PI / 2.0 - 1e-9,
                    "the stereo angles must be below 90 degrees",
                )?;
                let at_end = |radius: f64, stereo: f64| radius.hypot(half_z * stereo.tan());
                require(
                    at_end(*inner, *inner_stereo) <= at_end(*outer, *outer_stereo),
                    "the inner surface crosses the outer one",
                )
            }
            Self::Revolved {
                outline,
                phi,
                sides,
            } => {
                outline
                    .iter()
                    .try_for_each(|corner| not_negative("a radius", corner.x))?;
                simple_polygon(outline).and(azimuths(*phi))?;
                require(
                    sides.is_none_or(|sides| phi.width < PI * f64::from(sides)),
                    "there are too few sides: each must span less than 180 degrees",
                )
            }
            Self::Trapezoid { corners, half_z } => height(*half_z).and(trapezoid(corners)),
            Self::Extruded { polygon, sections } => simple_polygon(polygon).and(rising(sections)),
            Self::Tessellated { triangles } => {
                let corners = triangles.as_flattened().iter();
                in_range(corners.map(|corner| corner.length()))?;
                require(
                    triangles.len() >= 4 && enclosed_volume(triangles) > 0.0,
                    "it encloses no volume",
                )
            }
            Self::Boolean { operands, .. } => {
                require(!operands.is_empty(), "it has no parts")?;
                operands.iter().try_for_each(invertible)
            }
            Self::Transformed(operand) => invertible(operand),
            Self::Unsupported(_) => Ok(()),
        }
    }
}

/// The volume in mm³ within a closed surface; negative if its triangles face inwards.
pub fn enclosed_volume(triangles: &[[DVec3; 3]]) -> f64 {
    let apex = triangles
        .first()
        .map_or(DVec3::ZERO, |triangle| triangle[0]);
    let tetrahedron = |&[a, b, c]: &[DVec3; 3]| (a - apex).dot((b - apex).cross(c - apex)) / 6.0;
    triangles.iter().map(tetrahedron).sum()
}

fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn in_range(lengths: impl IntoIterator<Item = f64>) -> Verdict {
    match lengths
        .into_iter()
        .find(|length| length.is_nan() || length.abs() > MAX_LENGTH_MM)
    {
        Some(length) => Err(format!(
            "a length of {length:e} mm is beyond the limit of {MAX_LENGTH_MM:e} mm"
        )),
        None => Ok(()),
    }
}

fn not_negative(what: &str, value: f64) -> Verdict {
    in_range([value])?;
    if value < 0.0 {
        Err(format!("{what} is negative ({value})"))
    } else {
        Ok(())
    }
}

fn positive(what: &str, value: f64) -> Verdict {
    not_negative(what, value)?;
    // Geant4's tolerance, below which it refuses solids too.
    if value < 1e-9 {
        Err(format!("{what} is 0, and must be positive"))
    } else {
        Ok(())
    }
}

fn all_positive(what: &str, values: &[f64]) -> Verdict {
    values.iter().try_for_each(|&value| positive(what, value))
}

fn height(half_z: f64) -> Verdict {
    positive("the half length in z", half_z)
}

fn wall(inner: f64, outer: f64) -> Verdict {
    not_negative("the inner radius", inner).and(positive("the outer radius", outer))?;
    if inner < outer {
        Ok(())
    } else {
        Err(format!(
            "the inner radius ({inner} mm) is not below the outer radius ({outer} mm)"
        ))
    }
}

fn azimuths(phi: Sector) -> Verdict {
    require(
        phi.start.is_finite() && phi.width > 0.0 && phi.width <= TAU,
        "the range of phi is 0 or negative",
    )
}

fn cuts(outer: f64, half_z: f64, phi: Sector, [low, high]: [DVec3; 2]) -> Verdict {
    require(
        low.z < 0.0 && high.z > 0.0,
        "the normals of the ends must point outwards: to -z and +z",
    )?;
    // The length at (x, y) is 2 half_z − closing · (x, y); it is least where that points, or at an edge of the sector.
    let closing = high.truncate() / high.z - low.truncate() / low.z;
    let worst = phi.start
        + (closing.to_angle() - phi.start)
            .rem_euclid(TAU)
            .min(phi.width);
    let open = |angle: f64| outer * closing.dot(DVec2::from_angle(angle)) <= 2.0 * half_z;
    require(
        open(phi.start) && open(worst),
        "the planes of its ends cross within it",
    )
}

fn simple_polygon(corners: &[DVec2]) -> Verdict {
    if corners.len() > MAX_CORNERS {
        return Err(format!(
            "its outline has more corners than the limit of {MAX_CORNERS}"
        ));
    }
    in_range(corners.iter().map(|corner| corner.length()))?;
    require(!crosses_itself(corners), "its outline crosses itself")?;
    require(area(corners) != 0.0, "its outline has no area")
}

fn trapezoid(corners: &[[DVec2; 4]; 2]) -> Verdict {
    in_range(corners.as_flattened().iter().map(|corner| corner.length()))?;
    let middle: [DVec2; 4] = std::array::from_fn(|i| corners[0][i].midpoint(corners[1][i]));
    simple_polygon(&middle)?;
    for end in corners {
        require(!crosses_itself(end), "an end crosses itself")?;
        require(
            area(end) / area(&middle) > -1e-9,
            "the corners of its ends run in opposite senses",
        )?;
    }
    Ok(())
}

fn rising(sections: &[Section]) -> Verdict {
    for section in sections {
        in_range([section.z, section.offset.length()])?;
        positive("a scaling factor", section.scale)?;
    }
    require(
        sections.len() >= 2 && sections.is_sorted_by(|below, above| below.z < above.z),
        "it needs two or more sections, in order of rising z",
    )
}

fn invertible(operand: &Operand) -> Verdict {
    in_range([operand.transform.translation.length()])?;
    let matrix = operand.transform.matrix3;
    all_positive(
        "a scale",
        &[matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::length),
    )?;
    require(matrix.determinant() != 0.0, "its transform flattens it")
}
