//! The solids that are given by their dimensions.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2};
use photora_detector::{Section, Sector, Shape};

use super::Reader;
use super::values::{ANGLE, LENGTH};
use crate::gdml::Result;
use crate::gdml::xml::Element;

/// How near to a full range an angle counts as one: Geant4's angular tolerance.
const ANGLE_TOLERANCE: f64 = 1e-9;

impl Reader<'_> {
    /// The shape of a solid or of a `paramvol`'s `*_dimensions`, if it is of this sort. It is not yet checked.
    pub(super) fn primitive(&mut self, element: Element) -> Result<Option<Shape>> {
        let (length, angle) = (LENGTH.of(element, "lunit")?, ANGLE.of(element, "aunit")?);
        let half = length / 2.0;
        let tag = element.tag();
        let [start, width] = match tag {
            "tube_dimensions" => self.numbers(element, ["StartPhi", "DeltaPhi"], angle)?,
            "polycone_dimensions" | "polyhedra_dimensions" => {
                self.numbers(element, ["startPhi", "openPhi"], angle)?
            }
            _ => self.numbers(element, ["startphi", "deltaphi"], angle)?,
        };
        let phi = azimuths(start, width);
        Ok(Some(match tag.trim_end_matches("_dimensions") {
            "box" => Shape::Box {
                half: self.numbers(element, ["x", "y", "z"], half)?.into(),
            },
            "tube" => {
                let names = if tag == "tube" {
                    ["rmin", "rmax", "z"]
                } else {
                    ["InR", "OutR", "hz"]
                };
                let [inner, outer, z] = self.numbers(element, names, length)?;
                Shape::Cone {
                    inner: [inner; 2],
                    outer: [outer; 2],
                    half_z: z / 2.0,
                    phi,
                }
            }
            "cone" => Shape::Cone {
                inner: self.numbers(element, ["rmin1", "rmin2"], length)?,
                outer: self.numbers(element, ["rmax1", "rmax2"], length)?,
                half_z: self.number(element, "z")? * half,
                phi,
            },
            "cutTube" => {
                let [inner, outer, z] = self.numbers(element, ["rmin", "rmax", "z"], length)?;
                let low = DVec3::from(self.numbers(element, ["lowX", "lowY", "lowZ"], 1.0)?);
                let high = DVec3::from(self.numbers(element, ["highX", "highY", "highZ"], 1.0)?);
                let normals = [low.normalize_or(DVec3::NEG_Z), high.normalize_or(DVec3::Z)];
                Shape::CutTube {
                    inner,
                    outer,
                    half_z: z / 2.0,
                    phi,
                    normals,
                }
            }
            "orb" => Shape::Sphere {
                inner: 0.0,
                outer: self.number(element, "r")? * length,
                phi: Sector::FULL_TURN,
                theta: Sector::POLE_TO_POLE,
            },
            "sphere" => {
                let [inner, outer] = self.numbers(element, ["rmin", "rmax"], length)?;
                let [start, width] = self.numbers(element, ["starttheta", "deltatheta"], angle)?;
                let width = if start + width >= PI - ANGLE_TOLERANCE {
                    PI - start
                } else {
                    width
                };
                Shape::Sphere {
                    inner,
                    outer,
                    phi,
                    theta: Sector { start, width },
                }
            }
            "torus" => {
                let [inner, outer, swept] =
                    self.numbers(element, ["rmin", "rmax", "rtor"], length)?;
                Shape::Torus {
                    inner,
                    outer,
                    swept,
                    phi,
                }
            }
            "ellipsoid" => {
                let [a, b, c, low, high] =
                    self.numbers(element, ["ax", "by", "cz", "zcut1", "zcut2"], length)?;
                // Two cuts of 0 mean none; one is a cut.
                let z = if [low, high] == [0.0; 2] {
                    [-c, c]
                } else {
                    [low.max(-c), high.min(c)]
                };
                Shape::Ellipsoid {
                    semi_axes: DVec3::new(a, b, c),
                    z,
                }
            }
            "eltube" => {
                let [a, b, half_z] = self.numbers(element, ["dx", "dy", "dz"], length)?;
                Shape::EllipticalTube {
                    semi_axes: dvec2(a, b),
                    half_z,
                }
            }
            "elcone" => {
                let [apex_z, cut] = self.numbers(element, ["zmax", "zcut"], length)?;
                let slopes = self.numbers(element, ["dx", "dy"], 1.0)?.into();
                Shape::EllipticalCone {
                    slopes,
                    apex_z,
                    half_z: cut.min(apex_z),
                }
            }
            "paraboloid" => {
                let [low, high, half_z] = self.numbers(element, ["rlo", "rhi", "dz"], length)?;
                Shape::Paraboloid {
                    radii: [low, high],
                    half_z,
                }
            }
            "hype" => {
                let [inner, outer, z] = self.numbers(element, ["rmin", "rmax", "z"], length)?;
                // Only the slope counts, and Geant4's own example has 20 radians.
                let [inner_stereo, outer_stereo] = self
                    .numbers(element, ["inst", "outst"], angle)?
                    .map(|stereo| stereo.tan().abs().atan());
                Shape::Hyperboloid {
                    inner,
                    outer,
                    inner_stereo,
                    outer_stereo,
                    half_z: z / 2.0,
                }
            }
            "polycone" | "polyhedra" | "genericPolycone" | "genericPolyhedra" => {
                self.revolved(element, length, Sector { start, width })?
            }
            "trd" => self.trapezoid(element, ["y1", "x1", "x1", "", "y2", "x2", "x2", ""])?,
            "para" => self.trapezoid(element, ["y", "x", "x", "alpha", "y", "x", "x", "alpha"])?,
            "trap" => self.trapezoid(
                element,
                ["y1", "x1", "x2", "alpha1", "y2", "x3", "x4", "alpha2"],
            )?,
            "arb8" => {
                let mut corners = [[DVec2::ZERO; 4]; 2];
                for (corner, n) in corners.as_flattened_mut().iter_mut().zip(1..) {
                    *corner = self
                        .numbers(element, [&format!("v{n}x"), &format!("v{n}y")], length)?
                        .into();
                }
                Shape::Trapezoid {
                    corners,
                    half_z: self.number(element, "dz")? * length,
                }
            }
            "xtru" => self.extruded(element, length)?,
            _ => return Ok(None),
        }))
    }

    /// For each end, `names` has the length in y, the lengths in x at −y and at +y, and the angle of shear.
    /// The corners run counter-clockwise from (−x, −y).
    fn trapezoid(&self, element: Element, names: [&str; 8]) -> Result<Shape> {
        let (half, angle) = (
            LENGTH.of(element, "lunit")? / 2.0,
            ANGLE.of(element, "aunit")?,
        );
        let half_z = self.number(element, "z")? * half;
        let [theta, phi] = match element.tag().starts_with("trd") {
            true => [0.0; 2],
            false => self.numbers(element, ["theta", "phi"], angle)?,
        };
        let top_centre = half_z * theta.tan() * DVec2::from_angle(phi);
        let end = |[y, low, high, shear]: [&str; 4], centre: DVec2| {
            let halves = self.numbers(element, [y, low, high], half)?;
            if let Some((name, _)) = [y, low, high].iter().zip(halves).find(|pair| pair.1 < 0.0) {
                return Err(element.error(format!("the {name} of `{}` is negative", element.tag())));
            }
            let [y, low, high] = halves;
            let shift = y * (self.number(element, shear)? * angle).tan();
            let corners = [
                dvec2(-shift - low, -y),
                dvec2(-shift + low, -y),
                dvec2(shift + high, y),
                dvec2(shift - high, y),
            ];
            Ok(corners.map(|corner| corner + centre))
        };
        let ends = names.as_chunks().0;
        Ok(Shape::Trapezoid {
            corners: [end(ends[0], -top_centre)?, end(ends[1], top_centre)?],
            half_z,
        })
    }

    fn revolved(&mut self, element: Element, length: f64, phi: Sector) -> Result<Shape> {
        let (mut outline, mut inner) = (Vec::new(), Vec::new());
        self.each_child(element, &mut |reader, child| {
            if child.tag() == "rzpoint" {
                outline.push(reader.numbers(child, ["r", "z"], length)?.into());
            } else if child.tag() == "zplane" {
                let [least, most, z] = reader.numbers(child, ["rmin", "rmax", "z"], length)?;
                if least < 0.0 || most < 0.0 {
                    return Err(child.error(format!("a radius is negative ({})", least.min(most))));
                }
                if least > most {
                    return Err(child.error(format!("rmin ({least} mm) exceeds rmax ({most} mm)")));
                }
                outline.push(dvec2(most, z));
                inner.push(dvec2(least, z));
            }
            Ok(())
        })?;
        outline.extend(inner.iter().rev());
        let sides = match element.tag() {
            "polyhedra" | "genericPolyhedra" => Some(self.count(element, "numsides")? as u32),
            "polyhedra_dimensions" => Some(self.count(element, "numSide")? as u32),
            _ => None,
        };
        // Here a range of 0 is a full turn, whose start still places a polyhedra's corners.
        let mut phi = Sector {
            start: phi.start,
            ..azimuths(0.0, if phi.width > 0.0 { phi.width } else { TAU })
        };
        phi.start = if sides.is_none() && phi.width == TAU {
            0.0
        } else {
            first_turn(phi)
        };
        if let (Some(sides @ 1..), "genericPolyhedra") = (sides, element.tag()) {
            // Its radii reach the corners, not the flats.
            let to_flat = (phi.width / f64::from(sides) / 2.0).cos().abs();
            outline.iter_mut().for_each(|corner| corner.x *= to_flat);
        }
        Ok(Shape::Revolved {
            outline,
            phi,
            sides,
        })
    }

    fn extruded(&mut self, element: Element, length: f64) -> Result<Shape> {
        let (mut polygon, mut sections) = (Vec::new(), Vec::new());
        self.each_child(element, &mut |reader, child| {
            if child.tag() == "twoDimVertex" {
                polygon.push(reader.numbers(child, ["x", "y"], length)?.into());
            } else if child.tag() == "section" {
                let [x, y, z] =
                    reader.numbers(child, ["xOffset", "yOffset", "zPosition"], length)?;
                let scale = reader.number_or(child, "scalingFactor", 1.0)?;
                sections.push(Section {
                    z,
                    offset: dvec2(x, y),
                    scale,
                });
            }
            Ok(())
        })?;
        Ok(Shape::Extruded { polygon, sections })
    }
}

/// A range of azimuths as Geant4 keeps it: a full turn starts at 0.
fn azimuths(start: f64, width: f64) -> Sector {
    if width >= TAU - ANGLE_TOLERANCE {
        Sector::FULL_TURN
    } else {
        Sector {
            start: first_turn(Sector { start, width }),
            width,
        }
    }
}

/// The start of `phi`, moved by whole turns so that it ends between 0 and 2π.
fn first_turn(phi: Sector) -> f64 {
    let start = phi.start.rem_euclid(TAU);
    if start + phi.width > TAU + ANGLE_TOLERANCE {
        start - TAU
    } else {
        start
    }
}
