//! One straight step, to the next boundary or for a given length.

use super::probe::Probe;
use super::tables::{Link, Node, side};
use super::{Arrival, Boundary, Geometry, OUTSIDE, Place};
use crate::bvh::{EMPTY_STACK, NONE, Search};
use crate::solid::Face;
use photora_kernel_base::{Row, Vector};

/// Where faces meet, rounding can hand a photon to and fro. After this many steps of no length it
/// is pushed on by its rounding.
const STALLS_BEFORE_PUSH: u32 = 8;
/// After this many it is lost.
const MOST_STALLS: u32 = 40;
/// The least cosine between a ray and the normal of a face that it meets.
const LEAST_COSINE: f32 = 1e-6;

/// The nearest crossing so far. Its distance is in two parts, which keeps the digits that tell a
/// thin layer from what it covers, however far the ray has come.
#[derive(Clone, Copy)]
struct Nearest {
    /// To the daughter's box.
    approach_mm: f32,
    /// From there.
    rest_mm: f32,
    /// The daughter's link, or 0 for the way out, or [`NONE`] for the end of the step.
    link: u32,
    face: Face,
    /// In the frame of the solid that is crossed.
    point: Vector,
}

impl<const RARE: bool> Geometry<'_, RARE> {
    /// Moves a place along `direction` to the next boundary, or by `limit_mm` if that comes first,
    /// and says how far it went. Volumes that touch have one boundary between them.
    #[inline(always)]
    pub fn step<Eight: Row>(
        &self,
        place: &mut Place,
        direction: Vector,
        limit_mm: f32,
    ) -> (f32, Arrival) {
        let node = self.nodes.get(place.node);
        if place.stalls >= STALLS_BEFORE_PUSH {
            if place.stalls >= MOST_STALLS {
                return (0.0, Arrival::Lost);
            }
            let Vector { x, y, z } = self.interiors.at(node.interior).rounding_mm;
            place.position = place.position.advanced((x + y + z).into(), direction);
        }
        let Some(nearest) = self.nearest::<Eight>(&node, place, direction, limit_mm) else {
            return (0.0, Arrival::Lost);
        };
        if nearest.link == NONE {
            *place = Place::new(
                place.node,
                place.position.advanced(limit_mm.into(), direction),
            );
            return (limit_mm, Arrival::Bulk);
        }
        let distance_mm = nearest.approach_mm + nearest.rest_mm;
        place.stalls = if distance_mm > 0.0 {
            0
        } else {
            place.stalls + 1
        };
        let boundary = self.boundary::<Eight>(&node, place, direction, &nearest);
        (distance_mm, Arrival::Boundary(boundary))
    }

    /// The first crossing within `limit_mm`, out of the node's solid or into a daughter's. There
    /// is no answer if the solid has no way out.
    ///
    /// All solids share one call of `crossing`, and the search for the next is a loop of its own,
    /// so that the threads of a warp meet again at each.
    #[inline(always)]
    fn nearest<Eight: Row>(
        &self,
        node: &Node,
        place: &Place,
        direction: Vector,
        limit_mm: f32,
    ) -> Option<Nearest> {
        let interior = self.interiors.at(node.interior);
        let mut nearest = Nearest {
            approach_mm: 0.0,
            rest_mm: limit_mm,
            link: NONE,
            face: Face::default(),
            point: Vector::default(),
        };
        let (mut solid, mut origin, mut heading) =
            (interior.solid, place.position.rounded(), direction);
        let mut search = Search::along(&interior.daughters, origin, direction);
        let mut stack = EMPTY_STACK;
        let (mut link, mut approach_mm) = (0, 0.0);
        loop {
            let room_mm = (nearest.approach_mm - approach_mm) + nearest.rest_mm;
            let horizon_mm = if link == 0 { f32::INFINITY } else { room_mm };
            let crossing =
                (self.solids).crossing::<RARE>(solid, origin, heading, link == 0, horizon_mm, 0.0);
            if link == 0 && !crossing.distance.is_finite() {
                return None;
            }
            if crossing.distance < room_mm {
                nearest = Nearest {
                    approach_mm,
                    rest_mm: crossing.distance,
                    link,
                    face: crossing.face,
                    point: crossing.point,
                };
            }
            let reach_mm = nearest.approach_mm + nearest.rest_mm;
            loop {
                (link, approach_mm) = search.next::<Eight>(&self.boxes, &mut stack, reach_mm);
                if link != place.behind {
                    break;
                }
            }
            if link == NONE {
                return Some(nearest);
            }
            let daughter = self.links.at(link);
            solid = daughter.solid;
            origin = daughter.rounded_in(place.position.advanced(approach_mm.into(), direction));
            heading = daughter.turn_in(direction);
        }
    }

    /// Puts a place on the face that it has met, and finds the normal and the node beyond.
    #[inline(always)]
    fn boundary<Eight: Row>(
        &self,
        node: &Node,
        place: &mut Place,
        direction: Vector,
        nearest: &Nearest,
    ) -> Boundary {
        let is_leaving = nearest.link == 0;
        let link = self
            .links
            .at(if is_leaving { node.link } else { nearest.link });
        let (outward, point) = self
            .solids
            .surface::<RARE>(link.solid, nearest.face, nearest.point);
        let side = side(outward);
        let (mut normal, mut next_node, contacts);
        if is_leaving {
            (normal, next_node) = (outward, node.parent);
            contacts = side << Link::SIBLING_SIDES | side << Link::MOTHER_SIDES;
            (place.position, place.behind) = (point.into(), 0);
        } else {
            (normal, next_node) = (-link.turn_out(outward), place.node + link.node_offset);
            contacts = side << Link::DAUGHTER_SIDES;
            place.position = link.move_out(point.into());
            place.behind = if link.has(Link::CONVEX) {
                nearest.link
            } else {
                0
            };
        }
        if link.has(contacts) && next_node != OUTSIDE {
            let mut probe = Probe {
                node: place.node,
                point: place.position,
                onwards: normal,
                rounding_mm: 0.0,
                excluded: 0,
                may_be_outside: is_leaving && link.has(side << Link::MOTHER_SIDES),
            };
            if is_leaving {
                self.raise(&mut probe);
            } else {
                self.lower(&mut probe, nearest.link);
            }
            next_node = self.find::<Eight>(probe);
        }
        let cosine = normal.dot(direction);
        if cosine < LEAST_COSINE {
            normal = normal.plus(LEAST_COSINE - cosine, direction).normalised();
        }
        Boundary { normal, next_node }
    }
}
