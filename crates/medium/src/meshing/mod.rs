//! Meshes of our own making: an outline filled with triangles, and solids of tetrahedra.
//!
//! An outline is meshed in five steps. Its curves are cut into segments of the wanted length
//! (`curves`), points fill it (`front`), they are joined into triangles (`connect`) and smoothed
//! (`fill`), and Delaunay refinement removes the thin triangles that are left (`refine`).

mod connect;
mod crowd;
mod curves;
mod fill;
mod front;
mod offset;
mod order;
pub(crate) mod polygon;
mod refine;
mod sizes;
mod solids;
mod triangulation;

use std::f64::consts::{PI, TAU};

use crate::error::{MediumError, Part, Result, check_range, show};
use crate::mesh::TriangleMesh;
use curves::{Ruler, Skeleton};
use polygon::Polygon;
pub use sizes::{Refinement, Region};
use sizes::{SizeField, UNIT_TRIANGLE_AREA};

/// The greatest number of triangles that an outline is cut into.
pub const MAX_MESHED_TRIANGLES: usize = 1_000_000;
/// The greatest number of corners of a polygon.
pub const MAX_POLYGON_CORNERS: usize = 2_000;
/// The greatest number of refinements, and of conforming regions.
pub const MAX_REGIONS: usize = 64;

/// No length may be below this share of the outline's greatest distance from the axis.
const FINEST_DETAIL: f64 = 1e-6;
/// Every circle gets at least this many edges.
const LEAST_CIRCLE_EDGES: f64 = 24.0;

pub(crate) fn shape_error(cause: String) -> MediumError {
    MediumError::new(Part::Shape, cause)
}

pub(crate) fn check_length(quantity: &str, length_cm: f64) -> Result<()> {
    check_range(quantity, length_cm, 1e-7..=1e6, " cm").map_err(shape_error)
}

pub(crate) fn check_position(quantity: &str, position_cm: [f64; 2]) -> Result<()> {
    let check = |value| check_range(quantity, value, -1e6..=1e6, " cm").map_err(shape_error);
    position_cm.into_iter().try_for_each(check)
}

/// The edge of the gain medium in the x-y plane.
#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// A disk around the axis. Its polygon has the circle's area exactly.
    Disk {
        /// Its radius.
        radius_cm: f64,
    },
    /// A rectangle centred on the axis.
    Rectangle {
        /// Its extent along x.
        width_cm: f64,
        /// Its extent along y.
        height_cm: f64,
    },
    /// A polygon that neither crosses nor touches itself.
    Polygon {
        /// Its corners, in either direction. The first may be repeated at the end.
        corners_cm: Vec<[f64; 2]>,
    },
}

/// An outline, and how to mesh it.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshPlan {
    /// The edge of the gain medium.
    pub outline: Outline,
    /// The typical length of an edge. Circles, thin cladding and narrow parts get shorter ones.
    pub edge_length_cm: f64,
    /// Where edges are to be shorter. Around each region they lengthen gradually.
    pub refinements: Vec<Refinement>,
    /// The width of a ring of cladding around the outline; 0 for none. It keeps corners sharp, and
    /// fills notches that are too narrow for it.
    pub cladding_width_cm: f64,
    /// Regions whose borders are to be made of edges, such as a pump spot. A border is not followed
    /// outside the outline, nor within a quarter of an edge of the outline, the axis or an earlier border.
    pub conforming: Vec<Region>,
}

/// A meshed outline.
#[derive(Clone, Debug)]
pub struct PlaneMesh {
    /// The triangles. Point 0 is on the axis, unless that lies outside the outline or nearly on it.
    pub mesh: TriangleMesh,
    /// For each triangle, whether it belongs to the cladding.
    pub is_cladding: Vec<bool>,
}

/// A checked outline or outer edge of the cladding.
enum Border {
    Circle { radius_cm: f64 },
    Polygon(Polygon),
}

impl Border {
    fn new(outline: &Outline) -> Result<Self> {
        match *outline {
            Outline::Disk { radius_cm } => {
                check_length("the radius", radius_cm)?;
                Ok(Border::Circle { radius_cm })
            }
            Outline::Rectangle {
                width_cm,
                height_cm,
            } => {
                check_length("the width", width_cm)?;
                check_length("the height", height_cm)?;
                Polygon::checked(&polygon::rectangle([0.0; 2], width_cm, height_cm))
                    .map(Border::Polygon)
            }
            Outline::Polygon { ref corners_cm } => {
                Polygon::checked(corners_cm).map(Border::Polygon)
            }
        }
    }

    fn grown(&self, width_cm: f64) -> Result<Self> {
        match self {
            Border::Circle { radius_cm } => Ok(Border::Circle {
                radius_cm: radius_cm + width_cm,
            }),
            Border::Polygon(polygon) => offset::outward(polygon, width_cm).map(Border::Polygon),
        }
    }

    fn area_cm2(&self) -> f64 {
        match self {
            Border::Circle { radius_cm } => PI * radius_cm * radius_cm,
            Border::Polygon(polygon) => polygon.area_cm2(),
        }
    }

    fn perimeter_cm(&self) -> f64 {
        match self {
            Border::Circle { radius_cm } => TAU * radius_cm,
            Border::Polygon(polygon) => polygon.perimeter_cm(),
        }
    }

    /// The greatest distance from the axis.
    fn reach_cm(&self) -> f64 {
        match self {
            Border::Circle { radius_cm } => *radius_cm,
            Border::Polygon(polygon) => polygon.reach_cm(),
        }
    }

    fn divided(&self, ruler: &mut Ruler) -> Result<Polygon> {
        match self {
            Border::Circle { radius_cm } => curves::divide_circle([0.0; 2], *radius_cm, ruler),
            Border::Polygon(polygon) => curves::divide_polygon(polygon.corners_cm(), ruler),
        }
        .map(Polygon::new)
    }
}

impl MeshPlan {
    /// A plan for even triangles, without cladding.
    pub fn new(outline: Outline, edge_length_cm: f64) -> Self {
        Self {
            outline,
            edge_length_cm,
            refinements: Vec::new(),
            cladding_width_cm: 0.0,
            conforming: Vec::new(),
        }
    }

    /// Meshes the outline. The same plan always gives the same mesh. No angle is below about 25°,
    /// except near a sharper corner, or near a side, a neck or a gap that is hundreds of times
    /// smaller than the edges. Where such parts need over 100,000 further triangles, the repair of
    /// angles may stop early everywhere; areas and borders are exact all the same.
    pub fn mesh(&self) -> Result<PlaneMesh> {
        let outline = Border::new(&self.outline)?;
        self.check(outline.reach_cm())?;
        let cladding = (self.cladding_width_cm > 0.0)
            .then(|| outline.grown(self.cladding_width_cm))
            .transpose()?;
        let outermost = cladding.as_ref().unwrap_or(&outline);
        let conforming: Vec<&Region> = self
            .conforming
            .iter()
            .filter(|region| region.border_distance_cm([0.0; 2]) < outline.reach_cm())
            .collect();
        let mut sizes = self.size_field(&outline, outermost, &conforming);

        // Triangles along a curve cannot be much longer than a thin ring is wide.
        let ring_edge_cm = if cladding.is_some() {
            self.cladding_width_cm
        } else {
            f64::INFINITY
        };
        let along_curves = 4.0 * outermost.perimeter_cm() / ring_edge_cm
            + conforming
                .iter()
                .map(|region| region.perimeter_cm())
                .sum::<f64>()
                / self.edge_length_cm;
        // The edges of a narrow part are split, to twice their number or more.
        let in_bulk = (outermost.area_cm2() / (UNIT_TRIANGLE_AREA * self.edge_length_cm.powi(2)))
            .max(2.0 * outermost.perimeter_cm() / self.edge_length_cm);
        let added = sizes.added_triangles(outermost.area_cm2(), outermost.reach_cm());
        let expected = in_bulk + along_curves + added;
        if expected > MAX_MESHED_TRIANGLES as f64 {
            let count =
                format!("about {expected:.1e} triangles, and the limit is {MAX_MESHED_TRIANGLES}");
            return Err(too_fine(&count));
        }

        let ruler = &mut Ruler::new(&mut sizes);
        let mut skeleton = Skeleton::new(
            outline.divided(ruler)?,
            cladding
                .as_ref()
                .map(|ring| ring.divided(ruler))
                .transpose()?,
            ruler,
        );
        for region in conforming {
            skeleton.follow(region, ruler)?;
        }
        let extent_cm = skeleton.outline.bounds().diagonal();
        let finest_cm = sizes.least_cm().min(ring_edge_cm).min(extent_cm);
        fill::triangulate(&skeleton, &mut sizes, finest_cm, expected as usize)
    }

    fn check(&self, reach_cm: f64) -> Result<()> {
        let check_detail = |quantity: &str, length_cm: f64| {
            check_length(quantity, length_cm)?;
            if length_cm >= FINEST_DETAIL * reach_cm {
                return Ok(());
            }
            let (length, reach) = (show(length_cm), show(reach_cm));
            Err(shape_error(format!(
                "{quantity} is {length} cm, beyond the limit of a millionth of the outline's {reach} cm"
            )))
        };
        check_detail("the edge length", self.edge_length_cm)?;
        if self.cladding_width_cm != 0.0 {
            check_detail("the cladding's width", self.cladding_width_cm)?;
            check_range(
                "the cladding's width",
                self.cladding_width_cm,
                0.0..=100.0 * reach_cm,
                " cm",
            )
            .map_err(shape_error)?;
        }
        let regions = self.refinements.len().max(self.conforming.len());
        if regions > MAX_REGIONS {
            return Err(shape_error(format!(
                "there are {regions} regions; the limit is {MAX_REGIONS}"
            )));
        }
        for refinement in &self.refinements {
            refinement.region.check(check_length)?;
            check_detail("the edge length of a refinement", refinement.edge_length_cm)?;
        }
        self.conforming
            .iter()
            .try_for_each(|region| region.check(check_detail))
    }

    /// The user's refinements, and those that keep circles round and a thin ring between two circles open.
    fn size_field(
        &self,
        outline: &Border,
        outermost: &Border,
        conforming: &[&Region],
    ) -> SizeField {
        let ring = |centre_cm, inner_radius_cm, outer_radius_cm, edge_length_cm| Refinement {
            region: Region::Ring {
                centre_cm,
                inner_radius_cm,
                outer_radius_cm,
            },
            edge_length_cm,
        };
        let mut refinements = self.refinements.clone();
        let mut circles: Vec<_> = conforming
            .iter()
            .flat_map(|region| region.circles())
            .collect();
        if let (&Border::Circle { radius_cm: inner }, &Border::Circle { radius_cm: outer }) =
            (outline, outermost)
        {
            circles.extend([([0.0; 2], inner), ([0.0; 2], outer)]);
            if outer > inner {
                refinements.push(ring([0.0; 2], inner, outer, 1.6 * (outer - inner)));
            }
        }
        let keep_round = |(centre, radius): ([f64; 2], f64)| {
            ring(centre, radius, radius, TAU * radius / LEAST_CIRCLE_EDGES)
        };
        refinements.extend(circles.into_iter().map(keep_round));
        SizeField::new(
            self.edge_length_cm.min(2.0 * outermost.reach_cm()),
            refinements,
        )
    }
}

fn too_fine(count: &str) -> MediumError {
    shape_error(format!(
        "the mesh would have {count}; choose longer edges, smaller refinements or a wider cladding"
    ))
}

fn too_many_triangles() -> MediumError {
    too_fine(&format!(
        "too many triangles, and the limit is {MAX_MESHED_TRIANGLES}"
    ))
}

fn cannot_mesh(reason: impl std::fmt::Display) -> MediumError {
    shape_error(format!("the outline cannot be meshed: {reason}"))
}
