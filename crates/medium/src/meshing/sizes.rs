//! The wanted edge length at each place.

use std::f64::consts::{PI, TAU};

use super::{check_position, shape_error};
use crate::error::{Result, show};
use crate::vector::{distance, squared_distance};

/// How much edges lengthen per distance from a refined region.
const GRADING: f64 = 0.3;
/// Of more refinements than this, only those within so many edges are asked.
const FEW_REFINEMENTS: usize = 4;
const NEARBY_EDGES: f64 = 5.0;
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
    /// The finest first, so that a search can end at one that is no finer than what it has found.
    refinements: Vec<Refinement>,
    /// The refinements that can decide h around the last point asked for, since the next is mostly close.
    nearby: Vec<Refinement>,
    nearby_centre_cm: [f64; 2],
    nearby_radius_cm: f64,
}

impl Refinement {
    fn wanted_cm(&self, point: [f64; 2]) -> f64 {
        self.edge_length_cm + GRADING * self.region.signed_distance_cm(point).max(0.0)
    }
}

impl SizeField {
    pub fn new(base_cm: f64, mut refinements: Vec<Refinement>) -> Self {
        refinements.retain(|refinement| refinement.edge_length_cm < base_cm);
        refinements.sort_by(|a, b| a.edge_length_cm.total_cmp(&b.edge_length_cm));
        Self {
            base_cm,
            nearby: Vec::new(),
            refinements,
            nearby_centre_cm: [0.0; 2],
            nearby_radius_cm: 0.0,
        }
    }

    #[inline]
    pub fn at(&mut self, point: [f64; 2]) -> f64 {
        if self.refinements.len() <= FEW_REFINEMENTS {
            return self.among(&self.refinements, point);
        }
        if squared_distance(point, self.nearby_centre_cm) < self.nearby_radius_cm.powi(2) {
            let length_cm = self.among(&self.nearby, point);
            // Where edges are much shorter, fewer refinements are near.
            if 2.0 * NEARBY_EDGES * length_cm > self.nearby_radius_cm {
                return length_cm;
            }
        }
        self.look_around(point)
    }

    #[inline]
    fn among(&self, refinements: &[Refinement], point: [f64; 2]) -> f64 {
        let mut least_cm = self.base_cm;
        for near in refinements {
            if near.edge_length_cm >= least_cm {
                break;
            }
            least_cm = least_cm.min(near.wanted_cm(point));
        }
        least_cm
    }

    fn look_around(&mut self, point: [f64; 2]) -> f64 {
        let here_cm = self.among(&self.refinements, point);
        (self.nearby_centre_cm, self.nearby_radius_cm) = (point, NEARBY_EDGES * here_cm);
        // Within that radius, no wanted length changes by more than this.
        let change_cm = GRADING * self.nearby_radius_cm;
        let greatest_cm = self.base_cm.min(here_cm + change_cm);
        let can_decide = |near: &&Refinement| near.wanted_cm(point) - change_cm <= greatest_cm;
        self.nearby.clear();
        let fine = (self.refinements.iter()).take_while(|near| near.edge_length_cm <= greatest_cm);
        self.nearby.extend(fine.filter(can_decide));
        here_cm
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearby_refinements_give_what_all_of_them_give() {
        let spiral = |turn: f64| [turn.cos(), turn.sin()].map(|x| x * (-0.1 * turn).exp());
        let refinement = |step: u32| Refinement {
            region: Region::Disk {
                centre_cm: spiral(f64::from(step)),
                radius_cm: 0.1 * 0.9_f64.powi(step as i32),
            },
            edge_length_cm: 0.003 * 0.9_f64.powi(step as i32) * f64::from(1 + step % 4),
        };
        let nested = |step: u32| Refinement {
            region: Region::Disk {
                centre_cm: [0.0; 2],
                radius_cm: 0.9_f64.powi(step as i32),
            },
            ..refinement(step)
        };
        for refinements in [
            (0..64).map(refinement).collect(),
            (0..64).map(nested).collect(),
        ] {
            let mut sizes = SizeField::new(0.05, refinements);
            let inwards = (0..20_000).map(|step| spiral(0.0035 * f64::from(step)));
            for point in inwards.clone().chain(inwards.rev()) {
                let wanted_cm = sizes.refinements.iter().map(|near| near.wanted_cm(point));
                let least_cm = wanted_cm.fold(0.05, f64::min);
                assert_eq!(sizes.at(point), least_cm);
            }
        }
    }
}
