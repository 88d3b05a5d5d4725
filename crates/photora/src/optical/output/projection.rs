//! Chooses how to lay the hits flat, from the shape of the surface on which they lie.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DVec2, DVec3};

/// A hit lies on a face if it is within this share of the extent across that face.
const NEAR_A_FACE: f64 = 0.05;
/// A shape fits if this share of the hits lies on it.
const ENOUGH: f64 = 0.85;
/// The greatest spread about a sphere, over its radius, and about a plane, over the spread within it.
const THIN: f64 = 0.12;

/// One map of a projection.
pub(super) struct Panel {
    pub title: String,
    pub coordinates: [&'static str; 2],
    pub unit: &'static str,
}

/// The surface on which the hits lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Projection {
    /// Spanned by two unit vectors.
    Plane([DVec3; 2]),
    Box(Bounds),
    Cylinder {
        bounds: Bounds,
        axis: usize,
    },
    Sphere {
        centre: DVec3,
    },
    /// None of these: the hits are seen along each axis.
    Shadows,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    centre: DVec3,
    half: DVec3,
}

impl Bounds {
    /// From −1 to 1 along each axis.
    fn scaled(&self, point: DVec3) -> DVec3 {
        (point - self.centre) / self.half
    }
}

const NAMES: [&str; 3] = ["x", "y", "z"];

/// The other two axes.
fn across(axis: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][axis]
}

fn seen_along(axis: usize, point: DVec3) -> DVec2 {
    across(axis).map(|other| point[other]).into()
}

impl Projection {
    /// `points` is not empty.
    pub fn fit(points: &[DVec3]) -> Self {
        let low = points.iter().copied().fold(DVec3::INFINITY, DVec3::min);
        let high = points.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max);
        let bounds = Bounds {
            centre: (low + high) / 2.0,
            half: ((high - low) / 2.0).max(DVec3::splat(1e-6)),
        };
        let fits = |depth: &dyn Fn(DVec3) -> f64| {
            let is_on =
                |point: &&DVec3| (depth(bounds.scaled(**point)) - 1.0).abs() < 2.0 * NEAR_A_FACE;
            points.iter().filter(is_on).count() as f64 >= ENOUGH * points.len() as f64
        };
        let is_cylinder = |&axis: &usize| {
            let section = seen_along(axis, bounds.half);
            section.min_element() > 0.9 * section.max_element()
                && fits(&|point| point[axis].abs().max(seen_along(axis, point).length()))
        };
        let moments = Moments::of(points);
        if let Some(plane) = moments.plane() {
            Self::Plane(plane)
        } else if fits(&|point| point.abs().max_element()) {
            Self::Box(bounds)
        } else if let Some(axis) = (0..3).rev().find(is_cylinder) {
            Self::Cylinder { bounds, axis }
        } else {
            let centre = moments.sphere(points);
            centre.map_or(Self::Shadows, |centre| Self::Sphere { centre })
        }
    }

    pub fn panels(&self) -> Vec<Panel> {
        let along = |axis: usize, title: String| Panel {
            title,
            coordinates: across(axis).map(|other| NAMES[other]),
            unit: "mm",
        };
        let faces = |axis: usize| {
            ["−", "+"].map(|side| along(axis, format!("Hits on the {side}{} side", NAMES[axis])))
        };
        let panel = |title: &str, coordinates, unit| Panel {
            title: title.into(),
            coordinates,
            unit,
        };
        match *self {
            Self::Plane(plane) => {
                let name = |index: usize| {
                    let axis = DVec3::AXES.iter().position(|&axis| axis == plane[index]);
                    axis.map_or(["u", "v"][index], |axis| NAMES[axis])
                };
                vec![panel("Hits in their plane", [name(0), name(1)], "mm")]
            }
            Self::Box(_) => (0..3).flat_map(faces).collect(),
            Self::Cylinder { axis, .. } => {
                let barrel = panel("Hits on the barrel, unrolled", ["Arc", NAMES[axis]], "mm");
                faces(axis).into_iter().chain([barrel]).collect()
            }
            Self::Sphere { .. } => {
                vec![panel(
                    "Hits on the sphere, in an equal-area map",
                    ["Azimuth × cos latitude", "Latitude"],
                    "°",
                )]
            }
            Self::Shadows => (0..3)
                .map(|axis| along(axis, format!("Hits seen along {}", NAMES[axis])))
                .collect(),
        }
    }

    /// Where `point` lies in the panel of this number, if it is in it.
    pub fn place(&self, panel: usize, point: DVec3) -> Option<DVec2> {
        let on_face = |axis: usize, scaled: DVec3, first_panel: usize| {
            (panel == first_panel + usize::from(scaled[axis] > 0.0))
                .then(|| seen_along(axis, point))
        };
        match *self {
            Self::Plane([u, v]) => Some(DVec2::new(u.dot(point), v.dot(point))),
            Self::Box(bounds) => {
                let scaled = bounds.scaled(point);
                let axis = scaled.abs().max_position();
                on_face(axis, scaled, 2 * axis)
            }
            Self::Cylinder { bounds, axis } => {
                let scaled = bounds.scaled(point);
                let section = seen_along(axis, scaled);
                if scaled[axis].abs() > section.length() {
                    return on_face(axis, scaled, 0);
                }
                let radius = seen_along(axis, bounds.half).max_element();
                (panel == 2).then(|| DVec2::new(radius * section.to_angle(), point[axis]))
            }
            // The sinusoidal projection, whose vertical axis is the true latitude.
            Self::Sphere { centre } => {
                let direction = (point - centre).normalize_or_zero();
                let (azimuth, cosine) = (
                    direction.truncate().to_angle(),
                    direction.truncate().length(),
                );
                Some(
                    DVec2::new(azimuth * cosine, direction.z.clamp(-1.0, 1.0).asin())
                        * (180.0 / PI),
                )
            }
            Self::Shadows => Some(seen_along(panel, point)),
        }
    }

    /// The corners of its panels, if they do not depend on the hits.
    pub fn frame(&self) -> Option<[DVec2; 2]> {
        let corner = DVec2::new(PI, FRAC_PI_2) * (180.0 / PI);
        matches!(self, Self::Sphere { .. }).then_some([-corner, corner])
    }

    /// Whether a place in a panel stands for a point of the surface.
    pub fn covers(&self, place: DVec2) -> bool {
        self.frame().is_none() || place.x.abs() <= 180.0 * place.y.to_radians().cos()
    }
}

struct Moments {
    mean: DVec3,
    covariance: DMat3,
}

impl Moments {
    fn of(points: &[DVec3]) -> Self {
        let count = points.len() as f64;
        let mean = points.iter().sum::<DVec3>() / count;
        let product = |point: &DVec3| {
            let offset = *point - mean;
            DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
        };
        Self {
            mean,
            covariance: points.iter().map(product).sum::<DMat3>() / count,
        }
    }

    /// Two directions within the plane of the points, if they have one; the world's own if they serve.
    fn plane(&self) -> Option<[DVec3; 2]> {
        let spread = |direction: DVec3| direction.dot(self.covariance * direction).max(0.0).sqrt();
        let is_flat = |&(normal, plane): &(DVec3, [DVec3; 2])| {
            spread(normal) <= THIN * spread(plane[0]).min(spread(plane[1])) + 1e-6
        };
        let upright = (0..3).rev().map(|axis| {
            (
                DVec3::AXES[axis],
                across(axis).map(|other| DVec3::AXES[other]),
            )
        });
        // Of a flat cloud's covariance, the columns lie in its plane.
        let DMat3 {
            x_axis,
            y_axis,
            z_axis,
        } = self.covariance;
        let normals = [
            x_axis.cross(y_axis),
            y_axis.cross(z_axis),
            z_axis.cross(x_axis),
        ];
        let normal = normals
            .into_iter()
            .max_by(|a, b| a.length().total_cmp(&b.length()));
        let tilted = normal
            .and_then(DVec3::try_normalize)
            .map(|normal| (normal, normal.any_orthonormal_pair().into()));
        upright.chain(tilted).find(is_flat).map(|(_, plane)| plane)
    }

    /// The centre of the sphere near which the points lie, if they do. With q the offset from the mean,
    /// the least-squares solution of |q|² = 2 c·q + k is c = covariance⁻¹ ⟨|q|² q⟩ / 2.
    fn sphere(&self, points: &[DVec3]) -> Option<DVec3> {
        let count = points.len() as f64;
        let offsets = points.iter().map(|point| *point - self.mean);
        let third: DVec3 = offsets.map(|offset| offset * offset.length_squared()).sum();
        let centre = self.mean + self.covariance.inverse() * third / (2.0 * count);
        let radii = points.iter().map(|point| point.distance(centre));
        let radius = radii.clone().sum::<f64>() / count;
        let variance = radii.map(|own| (own - radius).powi(2)).sum::<f64>() / count;
        // Points that cover only a cap are better seen from the side.
        let surround = self.mean.distance(centre) < 0.8 * radius;
        (surround && variance.sqrt() < THIN * radius).then_some(centre)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where rays from `source` meet the surface on which `depth` is 1.
    fn lit(source: DVec3, depth: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
        let ray = |index: u32| {
            let z = 1.0 - (2.0 * f64::from(index) + 1.0) / 2000.0;
            let direction =
                (DVec2::from_angle(2.399_963 * f64::from(index)) * (1.0 - z * z).sqrt()).extend(z);
            let mut points = (0..4000).map(|step| source + direction * f64::from(step));
            points.find(|&point| depth(point) >= 1.0)
        };
        (0..2000).filter_map(ray).collect()
    }

    #[test]
    fn each_shape_of_detector_gets_its_projection() {
        let source = DVec3::new(100.0, -50.0, 200.0);
        let fit = |depth: &dyn Fn(DVec3) -> f64| Projection::fit(&lit(source, depth));
        let Projection::Sphere { centre } =
            fit(&|point| (point - DVec3::X * 30.0).length() / 500.0)
        else {
            panic!("not a sphere");
        };
        assert!(centre.distance(DVec3::X * 30.0) < 1.0);
        assert!(matches!(
            fit(&|point| point.abs().max_element() / 400.0),
            Projection::Box(_)
        ));
        let tank = |point: DVec3| point.y.abs().max(seen_along(1, point).length()) / 400.0;
        assert!(matches!(fit(&tank), Projection::Cylinder { axis: 1, .. }));
        assert_eq!(
            fit(&|point| point.x / 300.0),
            Projection::Plane([DVec3::Y, DVec3::Z])
        );
        let normal = DVec3::new(1.0, 2.0, 2.0) / 3.0;
        let Projection::Plane(plane) = fit(&|point| point.dot(normal) / 300.0) else {
            panic!("not a plane");
        };
        assert!(plane[0].cross(plane[1]).dot(normal).abs() > 0.999);
        assert_eq!(
            Projection::fit(&[source]),
            Projection::Plane([DVec3::X, DVec3::Y])
        );
    }
}
