//! A beam's axis, the faces that it lights, and the directions that stand for its divergence.

use std::f64::consts::TAU;

use photora_medium::{Beyond, BoundaryFace, Mesh};

use super::aperture::{Aperture, Sheet};
use super::polygon::{Linear, Point, Position};
use crate::beam::{Beam, Divergence, EntryLoss};
use crate::error::{Fault, finite, require, share};
use crate::vector::{Frame, Vector, along, dot, length, unit};

/// A face is lit if the beam meets it at a cosine above this.
pub const GRAZING: f64 = 1e-4;

/// A beam's geometry outside the medium.
pub struct Aim {
    pub frame: Frame,
    /// The point on the axis that has the label (0, 0).
    pub centre_cm: Vector,
    /// The faces that look towards it.
    pub aperture: Aperture,
}

impl Aim {
    pub fn new(mesh: &Mesh, beam: &Beam) -> Result<Self, Fault> {
        let name = &beam.face;
        let mut aperture = Aperture::new(mesh, name).ok_or_else(|| {
            Fault::new(
                "face",
                format!(
                    "the mesh has no outer faces named {name:?}; its groups are {}",
                    mesh.face_group_names().join(", ")
                ),
            )
        })?;
        let sheets = aperture.sheets();
        let direction = match beam.direction {
            Some(direction) => unit(direction).ok_or_else(|| {
                Fault::new("direction", "the direction must be finite and not zero")
            })?,
            None => {
                let area_cm2: f64 = sheets.iter().map(|sheet| sheet.area_cm2).sum();
                let mean = sheets.iter().fold([0.0; 3], |sum, sheet| {
                    along(sum, sheet.normal, -sheet.area_cm2 / area_cm2)
                });
                let cause = || {
                    format!(
                        "the faces named {name:?} look in all directions: give the beam a direction"
                    )
                };
                unit(mean)
                    .filter(|_| length(mean) > 0.1)
                    .ok_or_else(|| Fault::new("direction", cause()))?
            }
        };
        let seen_cm2 = |sheet: &Sheet| sheet.area_cm2 * (-dot(sheet.normal, direction)).max(0.0);
        let all_seen_cm2: f64 = sheets.iter().map(seen_cm2).sum();
        let centroid_cm = sheets.iter().fold([0.0; 3], |sum, sheet| {
            along(sum, sheet.centre_cm, seen_cm2(sheet) / all_seen_cm2)
        });
        let frame = Frame::around(direction).tilted(
            beam.incidence_deg.to_radians(),
            beam.azimuth_deg.to_radians(),
        );
        aperture.keep_facing(frame.direction, GRAZING);
        if aperture.face_count() == 0 || all_seen_cm2 == 0.0 {
            return Err(Fault::new(
                "direction",
                format!("none of the faces named {name:?} looks towards the beam"),
            ));
        }

        let wanted_cm = beam.centre_cm.unwrap_or(centroid_cm);
        let mut centre_cm = along(
            wanted_cm,
            direction,
            dot(direction, centroid_cm) - dot(direction, wanted_cm),
        );
        // On a curved face, the beam pivots about the point where it meets the face itself.
        let [least, greatest] = mesh.bounds_cm();
        let outside_cm = along(centre_cm, direction, -length(along(greatest, least, -1.0)));
        let is_lit = |cell: u32| {
            mesh.cell_faces(cell as usize).any(
                |face| matches!(face.beyond, Beyond::Boundary(face) if aperture.holds(face as usize)),
            )
        };
        if let Some(crossing) = mesh
            .trace_line(outside_cm, direction)
            .iter()
            .find(|crossing| is_lit(crossing.cell))
        {
            centre_cm = along(outside_cm, direction, crossing.entry_cm);
        }
        Ok(Self {
            frame,
            centre_cm,
            aperture,
        })
    }

    /// Where the ray that meets a point crosses the beam's plane.
    pub fn label(&self, point_cm: Vector) -> Point {
        self.frame.across(along(point_cm, self.centre_cm, -1.0))
    }

    /// Where the ray of each label meets a face's plane.
    pub fn position_on(&self, face: &BoundaryFace) -> Position {
        let Frame { u, v, direction } = self.frame;
        let plane = Position(std::array::from_fn(|axis| {
            Linear([self.centre_cm[axis], u[axis], v[axis]])
        }));
        let height_cm = plane.height(face.normal, dot(face.normal, face.centre_cm));
        plane.moved(
            direction,
            height_cm.scaled(-1.0 / dot(face.normal, direction)),
        )
    }

    /// Directions of equal power: ring k of `rings` has 6 (2k + 1) of them, at its band's mean of sin²θ.
    pub fn directions(&self, divergence: Divergence, rings: usize) -> Vec<Vector> {
        let edge_sine = sine_of(divergence);
        if edge_sine == 0.0 {
            return vec![self.frame.direction];
        }
        // The integral of sin²θ / sin²θ₀ over the innermost share of the power.
        let moment = |inner: f64| match divergence {
            Divergence::Gaussian { .. } if inner < 1.0 => {
                0.5 * (inner + (1.0 - inner) * (-inner).ln_1p())
            }
            _ => 0.5 * inner * inner,
        };
        let mut directions = Vec::new();
        for ring in 0..rings {
            let [from, to] = [ring, ring + 1].map(|edge| (edge as f64 / rings as f64).powi(2));
            let angle = (edge_sine * ((moment(to) - moment(from)) / (to - from)).sqrt())
                .min(0.999)
                .asin();
            let count = 6 * (2 * ring + 1);
            // A quarter step keeps the directions off the axes, to which meshes are often aligned.
            directions.extend((0..count).map(|step| {
                self.frame
                    .tilted(angle, TAU * (step as f64 + 0.25) / count as f64)
                    .direction
            }));
        }
        directions
    }

    /// The inward normal of the lit faces, as a mean over the beam's view of them.
    pub fn heading(&self) -> Vector {
        let sum = self.aperture.sheets().iter().fold([0.0; 3], |sum, sheet| {
            let seen_cm2 = sheet.area_cm2 * dot(sheet.normal, self.frame.direction);
            along(sum, sheet.normal, seen_cm2)
        });
        unit(sum).unwrap_or(self.frame.direction)
    }
}

/// The sine of the half angle.
pub fn sine_of(divergence: Divergence) -> f64 {
    half_angle_deg(divergence).to_radians().sin()
}

fn half_angle_deg(divergence: Divergence) -> f64 {
    match divergence {
        Divergence::None => 0.0,
        Divergence::Cone { half_angle_deg } | Divergence::Gaussian { half_angle_deg } => {
            half_angle_deg
        }
    }
}

pub fn check(beam: &Beam) -> Result<(), Fault> {
    require(
        "incidence_deg",
        beam.incidence_deg,
        beam.incidence_deg.abs() < 90.0,
        "between -90 and 90",
    )?;
    finite("azimuth_deg", beam.azimuth_deg)?;
    for &coordinate in beam.centre_cm.iter().flatten() {
        require(
            "centre_cm",
            coordinate,
            coordinate.abs() < 1e9,
            "within 1e9 of zero",
        )?;
    }
    let half_angle_deg = half_angle_deg(beam.divergence);
    require(
        "divergence",
        half_angle_deg,
        (0.0..90.0).contains(&half_angle_deg),
        "a half angle from 0 to below 90",
    )?;
    match beam.entry_loss {
        EntryLoss::Constant(loss) => share("entry_loss", loss),
        _ => Ok(()),
    }
}
