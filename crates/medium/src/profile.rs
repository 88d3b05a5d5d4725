//! Transverse profiles, of pump beams and of the excited fraction.

use std::f64::consts::PI;

use crate::error::{Result, check_range};
use crate::meshing::polygon::{distance_to_segment, enclosed_area, sides};
use crate::meshing::{Region, check_length, check_position, shape_error};
use crate::numerics::gauss_nodes;
use crate::overlap::{area_in_disk, clipped, radial_range};
use crate::vector::{along, difference, length, mean, signed_area};

/// Where u exceeds this, exp(−u) is below 1e-12 and counts as nothing.
const NEGLIGIBLE_EXPONENT: f64 = 28.0;

/// The form of a profile. Each is 1 at its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProfileShape {
    /// 1 inside a circle and 0 outside.
    Disk {
        /// The circle's radius.
        radius_cm: f64,
    },
    /// 1 inside a rectangle and 0 outside.
    Rectangle {
        /// Its extent along x.
        width_cm: f64,
        /// Its extent along y.
        height_cm: f64,
    },
    /// exp(−2 r² / radius²).
    Gaussian {
        /// Where the profile has fallen to 1/e².
        radius_cm: f64,
    },
    /// exp(−(r / radius)^exponent).
    SuperGaussian {
        /// Where the profile has fallen to 1/e.
        radius_cm: f64,
        /// From 1 to 1000; the greater, the steeper the edge.
        exponent: f64,
    },
}

/// A checked shape at a place in the x-y plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    shape: ProfileShape,
    centre_cm: [f64; 2],
}

/// A part of an area, over which a profile is about even.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shade {
    /// Its share of the area.
    pub share: f64,
    /// The mean of the profile over it.
    pub value: f64,
}

/// exp(−u) with u = (r / radius)^exponent: both kinds of Gaussian.
#[derive(Clone, Copy)]
struct Bell {
    radius_cm: f64,
    exponent: f64,
}

enum Form {
    Disk(f64),
    /// Half its width and half its height.
    Rectangle([f64; 2]),
    Bell(Bell),
}

impl Profile {
    /// Checks the shape's sizes.
    pub fn new(shape: ProfileShape, centre_cm: [f64; 2]) -> Result<Self> {
        check_position("a coordinate of the profile's centre", centre_cm)?;
        match shape {
            ProfileShape::Disk { radius_cm } | ProfileShape::Gaussian { radius_cm } => {
                check_length("the profile's radius", radius_cm)?;
            }
            ProfileShape::Rectangle {
                width_cm,
                height_cm,
            } => {
                check_length("the profile's width", width_cm)?;
                check_length("the profile's height", height_cm)?;
            }
            ProfileShape::SuperGaussian {
                radius_cm,
                exponent,
            } => {
                check_length("the profile's radius", radius_cm)?;
                check_range("the profile's exponent", exponent, 1.0..=1000.0, "")
                    .map_err(shape_error)?;
            }
        }
        Ok(Self { shape, centre_cm })
    }

    /// Its shape.
    pub fn shape(&self) -> ProfileShape {
        self.shape
    }

    fn form(&self) -> Form {
        match self.shape {
            ProfileShape::Disk { radius_cm } => Form::Disk(radius_cm),
            ProfileShape::Rectangle {
                width_cm,
                height_cm,
            } => Form::Rectangle([0.5 * width_cm, 0.5 * height_cm]),
            ProfileShape::Gaussian { radius_cm } => Form::Bell(Bell {
                radius_cm: radius_cm / 2f64.sqrt(),
                exponent: 2.0,
            }),
            ProfileShape::SuperGaussian {
                radius_cm,
                exponent,
            } => Form::Bell(Bell {
                radius_cm,
                exponent,
            }),
        }
    }

    /// Its value, from 0 to 1.
    pub fn value_at(&self, x_cm: f64, y_cm: f64) -> f64 {
        let offset = difference([x_cm, y_cm], self.centre_cm);
        match self.form() {
            Form::Disk(radius_cm) => f64::from(length(offset) <= radius_cm),
            Form::Rectangle(half) => {
                f64::from(offset[0].abs() <= half[0] && offset[1].abs() <= half[1])
            }
            Form::Bell(bell) => (-bell.argument(length(offset))).exp(),
        }
    }

    /// Its integral over the whole plane: a beam's power over its peak intensity.
    pub fn integral_cm2(&self) -> f64 {
        match self.form() {
            Form::Disk(radius_cm) => PI * radius_cm.powi(2),
            Form::Rectangle(half) => 4.0 * half[0] * half[1],
            Form::Bell(Bell {
                radius_cm,
                exponent,
            }) => PI * radius_cm.powi(2) * libm::tgamma(1.0 + 2.0 / exponent),
        }
    }

    /// How far from its centre, along x and y, it is above `least`, a share below 1.
    pub fn reach_cm(&self, least: f64) -> [f64; 2] {
        match self.form() {
            Form::Disk(radius_cm) => [radius_cm; 2],
            Form::Rectangle(half) => half,
            Form::Bell(bell) => [bell.radius_at(-least.ln()); 2],
        }
    }

    /// The region at whose border it falls steeply, if it does: one for a mesh to conform to.
    pub fn sharp_edge(&self) -> Option<Region> {
        let centre_cm = self.centre_cm;
        match self.shape {
            ProfileShape::Disk { radius_cm }
            | ProfileShape::SuperGaussian {
                radius_cm,
                exponent: 8.0..,
            } => Some(Region::Disk {
                centre_cm,
                radius_cm,
            }),
            ProfileShape::Rectangle {
                width_cm,
                height_cm,
            } => Some(Region::Rectangle {
                centre_cm,
                width_cm,
                height_cm,
            }),
            _ => None,
        }
    }

    /// Its mean over a convex polygon, such as a triangle. It is exact for flat profiles, and good
    /// to about 1e-4 for the others, however small the profile or steep its edge.
    pub fn mean_over(&self, corners_cm: &[[f64; 2]]) -> f64 {
        let corners = self.centred(corners_cm);
        let area = enclosed_area(&corners);
        if area == 0.0 {
            let [x, y] = mean(corners_cm);
            return self.value_at(x, y);
        }
        let integral = match self.form() {
            Form::Disk(radius_cm) => match radial_range(&corners) {
                (_, farthest) if farthest <= radius_cm => return 1.0,
                (nearest, _) if nearest >= radius_cm => return 0.0,
                _ => area_in_disk(&corners, radius_cm),
            },
            Form::Rectangle([x, y]) => {
                let walls = [
                    ([1.0, 0.0], x),
                    ([-1.0, 0.0], x),
                    ([0.0, 1.0], y),
                    ([0.0, -1.0], y),
                ];
                enclosed_area(&walls.into_iter().fold(corners, |kept, (normal, offset)| {
                    clipped(&kept, normal, offset)
                }))
            }
            Form::Bell(bell) => bell.integral_over(&corners),
        };
        (integral / area).clamp(0.0, 1.0)
    }

    /// The parts of a convex polygon within which the logarithm of the profile spans at most
    /// `step`. Parts without light are left out.
    pub fn shades_over(&self, corners_cm: &[[f64; 2]], step: f64) -> Vec<Shade> {
        let mut shades = match self.form() {
            Form::Bell(bell) => bell.shades_over(&self.centred(corners_cm), step),
            Form::Disk(_) | Form::Rectangle(_) => vec![Shade {
                share: self.mean_over(corners_cm),
                value: 1.0,
            }],
        };
        shades.retain(|shade| shade.share > 0.0);
        shades
    }

    /// A polygon's corners as seen from the centre, counter-clockwise.
    fn centred(&self, corners_cm: &[[f64; 2]]) -> Vec<[f64; 2]> {
        let offset = |&corner| difference(corner, self.centre_cm);
        let mut corners = Vec::from_iter(corners_cm.iter().map(offset));
        if enclosed_area(&corners) < 0.0 {
            corners.reverse();
        }
        corners
    }
}

impl Bell {
    fn argument(self, radius_cm: f64) -> f64 {
        (radius_cm / self.radius_cm).powf(self.exponent)
    }

    fn radius_at(self, argument: f64) -> f64 {
        self.radius_cm * argument.powf(1.0 / self.exponent)
    }

    /// Takes the bell as a stack of flat disks: ∫ f dA = ∫ A(r) (−df), with A(r) the polygon's area
    /// within r. In s = ln u, −df = u exp(−u) ds is smooth whatever the exponent.
    fn integral_over(self, corners: &[[f64; 2]]) -> f64 {
        let (nearest, farthest) = radial_range(corners);
        let limited = |radius_cm| {
            self.argument(radius_cm)
                .clamp((-NEGLIGIBLE_EXPONENT).exp(), NEGLIGIBLE_EXPONENT)
        };
        let (least, greatest) = (limited(nearest), limited(farthest));
        let floor = (-self.argument(farthest)).exp() * enclosed_area(corners);
        if least >= greatest {
            return floor;
        }
        let span = (greatest / least).ln();
        if span < 1.0 && greatest - least < 0.5 {
            return self.gentle_integral_over(corners);
        }
        let slice = |(s, weight): (f64, f64)| {
            let argument = s.exp();
            weight * argument * (-argument).exp() * area_in_disk(corners, self.radius_at(argument))
        };
        // A(r) has a kink wherever the circle meets a side or a corner.
        let kinks =
            sides(corners).flat_map(|side| [distance_to_segment([0.0; 2], side), length(side[0])]);
        let mut breaks: Vec<f64> = kinks.map(limited).chain([least]).collect();
        breaks.sort_by(f64::total_cmp);
        let between = |ends: &[f64]| {
            let panels = (2.0 * (ends[1] / ends[0]).ln())
                .max(ends[1] - ends[0])
                .ceil();
            gauss_nodes(ends[0].ln(), ends[1].ln(), panels as usize)
        };
        floor + breaks.windows(2).flat_map(between).map(slice).sum::<f64>()
    }

    /// Rings of equal width in u. The bell's mean over each is that of a stack of flat disks, by
    /// the midpoint rule.
    fn shades_over(self, corners: &[[f64; 2]], step: f64) -> Vec<Shade> {
        let (nearest, farthest) = radial_range(corners);
        let least = self.argument(nearest).min(NEGLIGIBLE_EXPONENT);
        let span = self.argument(farthest).min(NEGLIGIBLE_EXPONENT) - least;
        let (rings, area) = ((span / step).ceil().max(1.0), enclosed_area(corners));
        let share_within = |argument: f64| match self.radius_at(argument) {
            _ if argument >= self.argument(farthest) => 1.0,
            radius_cm => area_in_disk(corners, radius_cm) / area,
        };
        let mut inner_share = 0.0;
        let ring = |ring: usize| {
            let [inner, middle, outer] =
                [0.0, 0.5, 1.0].map(|part| least + span * (ring as f64 + part) / rings);
            let share = share_within(outer) - inner_share;
            let brighter = ((share_within(middle) - inner_share) / share).clamp(0.0, 1.0);
            inner_share += share.max(0.0);
            Shade {
                share,
                value: brighter * (-inner).exp() + (1.0 - brighter) * (-outer).exp(),
            }
        };
        (0..rings as usize).map(ring).collect()
    }

    /// Where the bell changes little, Radon's seven-point rule of degree 5 on each triangle of a fan is enough.
    fn gentle_integral_over(self, corners: &[[f64; 2]]) -> f64 {
        let value = |point| (-self.argument(length(point))).exp();
        let root = 15f64.sqrt();
        let rings = [
            ((1.0 + root) / 7.0, (155.0 - root) / 1200.0),
            ((1.0 - root) / 7.0, (155.0 + root) / 1200.0),
        ];
        let over_triangle = |side: &[[f64; 2]]| {
            let triangle = [corners[0], side[0], side[1]];
            let centre = mean(&triangle);
            let ring = |(reach, weight): (f64, f64)| {
                weight
                    * triangle
                        .map(|corner| value(along(centre, difference(corner, centre), reach)))
                        .iter()
                        .sum::<f64>()
            };
            signed_area(triangle) * (0.225 * value(centre) + ring(rings[0]) + ring(rings[1]))
        };
        corners[1..].windows(2).map(over_triangle).sum()
    }
}
