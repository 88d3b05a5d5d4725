//! The wanted edge length at each place.

use std::f64::consts::{PI, TAU};

use super::{check_position, shape_error};
use crate::error::{Result, show};
use crate::vector::distance;

/// How much edges lengthen per distance from a refined region.
const GRADING: f64 = 0.3;
/// The area of an equilateral triangle with sides of 1.
pub(super) const UNIT_TRIANGLE_AREA: f64 = 0.433_012_701_892_219_3;

/// A part of the x-y plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    /// A disk.
    Disk {
        /// Its centre.
        centre_cm: [f64; 2],
        /// Its radius.
        radius_cm: f64,
    },
    /// The part between two circles, which may coincide.
    Ring {
        /// Their centre.
        centre_cm: [f64; 2],
        /// The smaller radius.
        inner_radius_cm: f64,
        /// The greater radius.
        outer_radius_cm: f64,
    },
    /// A rectangle with sides along x and y.
    Rectangle {
        /// Its centre.
        centre_cm: [f64; 2],
        /// Its extent along x.
        width_cm: f64,
        /// Its extent along y.
        height_cm: f64,
    },
}

/// A region with shorter edges than the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refinement {
    /// Where.
    pub region: Region,
    /// The typical length of an edge there.
    pub edge_length_cm: f64,
}

impl Region {
    pub(super) fn check(&self, check_length: impl Fn(&str, f64) -> Result<()>) -> Result<()> {
        let (Region::Disk { centre_cm, .. }
        | Region::Ring { centre_cm, .. }
        | Region::Rectangle { centre_cm, .. }) = *self;
        check_position("a coordinate of a region's centre", centre_cm)?;
        match *self {
            Region::Disk { radius_cm, .. } => check_length("a region's radius", radius_cm),
            Region::Ring {
                inner_radius_cm,
                outer_radius_cm,
                ..
            } => {
                check_length("a ring's outer radius", outer_radius_cm)?;
                if inner_radius_cm > outer_radius_cm {
                    let (inner, outer) = (show(inner_radius_cm), show(outer_radius_cm));
                    return Err(shape_error(format!(
                        "a ring's inner radius, {inner} cm, exceeds its outer radius, {outer} cm"
                    )));
                }
                if inner_radius_cm == 0.0 {
                    Ok(())
                } else {
                    check_length("a ring's inner radius", inner_radius_cm)
                }
            }
            Region::Rectangle {
                width_cm,
                height_cm,
                ..
            } => {
                check_length("a region's width", width_cm)?;
                check_length("a region's height", height_cm)
            }
        }
    }

    /// The distance to the region's border; negative inside.
    fn signed_distance_cm(&self, point: [f64; 2]) -> f64 {
        match *self {
            Region::Disk {
                centre_cm,
                radius_cm,
            } => distance(point, centre_cm) - radius_cm,
            Region::Ring {
                centre_cm,
                inner_radius_cm,
                outer_radius_cm,
            } => {
                let radius_cm = distance(point, centre_cm);
                (radius_cm - outer_radius_cm).max(inner_radius_cm - radius_cm)
            }
            Region::Rectangle {
                centre_cm,
                width_cm,
                height_cm,
            } => {
                let x = (point[0] - centre_cm[0]).abs() - 0.5 * width_cm;
                let y = (point[1] - centre_cm[1]).abs() - 0.5 * height_cm;
                distance([x.max(0.0), y.max(0.0)], [0.0; 2]) + x.max(y).min(0.0)
            }
        }
    }

    pub(super) fn border_distance_cm(&self, point: [f64; 2]) -> f64 {
        self.signed_distance_cm(point).abs()
    }

    /// The centre and radius of each circle of its border.
    pub(super) fn circles(&self) -> Vec<([f64; 2], f64)> {
        match *self {
            Region::Disk {
                centre_cm,
                radius_cm,
            } => vec![(centre_cm, radius_cm)],
            Region::Ring {
                centre_cm,
                inner_radius_cm,
                outer_radius_cm,
            } => {
                let radii = [outer_radius_cm, inner_radius_cm]
                    .into_iter()
                    .filter(|&radius| radius > 0.0);
                radii.map(|radius| (centre_cm, radius)).collect()
            }
            Region::Rectangle { .. } => Vec::new(),
        }
    }

    fn area_cm2(&self) -> f64 {
        match *self {
            Region::Disk { radius_cm, .. } => PI * radius_cm.powi(2),
            Region::Ring {
                inner_radius_cm,
                outer_radius_cm,
                ..
            } => PI * (outer_radius_cm.powi(2) - inner_radius_cm.powi(2)),
            Region::Rectangle {
                width_cm,
                height_cm,
                ..
            } => width_cm * height_cm,
        }
    }

    pub(super) fn perimeter_cm(&self) -> f64 {
        match *self {
            Region::Rectangle {
                width_cm,
                height_cm,
                ..
            } => 2.0 * (width_cm + height_cm),
            _ => self
                .circles()
                .iter()
                .map(|(_, radius_cm)| TAU * radius_cm)
                .sum(),
        }
    }
}

/// h(x) = the least of the base length and, over all refinements, their length + [`GRADING`] × distance.
pub(super) struct SizeField {
    base_cm: f64,
    refinements: Vec<Refinement>,
    /// A draft has all lengths so many times as long.
    coarsening: f64,
}

impl SizeField {
    pub fn new(base_cm: f64, mut refinements: Vec<Refinement>) -> Self {
        refinements.retain(|refinement| refinement.edge_length_cm < base_cm);
        Self {
            base_cm,
            refinements,
            coarsening: 1.0,
        }
    }

    pub fn coarsened(self, coarsening: f64) -> Self {
        Self { coarsening, ..self }
    }

    pub fn at(&self, point: [f64; 2]) -> f64 {
        let wanted = |near: &Refinement| {
            near.edge_length_cm + GRADING * near.region.signed_distance_cm(point).max(0.0)
        };
        let lengths = self.refinements.iter().map(wanted);
        self.coarsening * lengths.fold(self.base_cm, f64::min)
    }

    /// A mesh has at least this share of the equilateral triangles of the wanted size that would
    /// fill it. An even size gives one lattice. Grading breaks that up, and leaves about 0.9.
    pub fn least_filling(&self) -> f64 {
        if self.refinements.is_empty() {
            0.98
        } else {
            0.8
        }
    }

    pub fn least_cm(&self) -> f64 {
        self.refinements
            .iter()
            .map(|refinement| refinement.edge_length_cm)
            .fold(self.base_cm, f64::min)
    }

    /// Roughly how many triangles the refinements add to a mesh of this area and distance from the axis.
    pub fn added_triangles(&self, area_cm2: f64, reach_cm: f64) -> f64 {
        let added = |&Refinement {
                         region,
                         edge_length_cm,
                     }: &Refinement| {
            let edge_cm = edge_length_cm
                + GRADING * (region.signed_distance_cm([0.0; 2]) - reach_cm).max(0.0);
            // The graded zone counts as ∫ (h / h(d))² dd = h / GRADING of width.
            let zone_cm2 = region.area_cm2() + region.perimeter_cm() * edge_cm / GRADING;
            zone_cm2.min(area_cm2) / UNIT_TRIANGLE_AREA
                * (edge_cm.powi(-2) - self.base_cm.powi(-2)).max(0.0)
        };
        self.refinements.iter().map(added).sum()
    }
}
