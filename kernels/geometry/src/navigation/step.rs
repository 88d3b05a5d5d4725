//! One straight step, to the next boundary or for a given length.

use super::probe::Probe;
use super::tables::{Link, side};
use super::{Arrival, Boundary, Geometry, OUTSIDE, Place};
use crate::bvh::{NONE, Search, Stack};
use crate::solid::Face;
use core::hint::select_unpredictable as select;
use photora_kernel_base::stack::Room;
use photora_kernel_base::{Row, Vector};

/// Where faces meet, rounding can hand a photon to and fro. After this many steps of no length it
/// is pushed on by its rounding.
const STALLS_BEFORE_PUSH: u32 = 8;
/// After this many it is lost.
const MOST_STALLS: u32 = 40;
/// The least cosine between a ray and the normal of a face that it meets.
const LEAST_COSINE: f32 = 1e-6;

/// The nearest crossing. Its distance is in two parts, which keeps the digits that tell a thin
/// layer from what it covers, however far the ray has come.
#[derive(Clone, Copy, Default)]
pub struct Sighting {
    /// To the daughter's box.
    approach_mm: f32,
    /// From there.
    rest_mm: f32,
    /// The daughter's link, or 0 for the way out, or [`NONE`] for the end of the step, or [`LOST`].
    link: u32,
    face: Face,
    /// In the frame of the solid that is crossed.
    point: Vector,
}

const LOST: u32 = NONE - 1;

impl Sighting {
    #[inline(always)]
    fn of_nothing(link: u32, rest_mm: f32) -> Self {
        Self {
            link,
            rest_mm,
            ..Self::default()
        }
    }

    /// How far the step goes.
    #[inline(always)]
    pub fn distance_mm(&self) -> f32 {
        self.approach_mm + self.rest_mm
    }

    /// Whether the step ends on a face.
    #[inline(always)]
    pub fn is_face(&self) -> bool {
        self.link < LOST
    }

    /// Whether no way on was found.
    #[inline(always)]
    pub fn is_lost(&self) -> bool {
        self.link == LOST
    }
}

impl Place {
    /// Ends a step that meets no face.
    #[inline(always)]
    pub fn advance(&mut self, direction: Vector, sighting: &Sighting) {
        let position = self.position.advanced(sighting.rest_mm.into(), direction);
        *self = Self::new(self.node, position);
    }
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
        let sighting = self.look_ahead::<Eight>(place, direction, limit_mm);
        let arrival = if sighting.is_face() {
            Arrival::Boundary(self.reach::<Eight>(place, direction, &sighting))
        } else if sighting.is_lost() {
            Arrival::Lost
        } else {
            place.advance(direction, &sighting);
            Arrival::Bulk
        };
        (sighting.distance_mm(), arrival)
    }

    /// The first half of [`Self::step`]: the first crossing within `limit_mm`, out of the node's
    /// solid or into a daughter's. [`Self::reach`] or [`Place::advance`] then goes there.
    ///
    /// All solids share one call of `crossing`, and the search for the next is a loop of its own,
    /// so that the threads of a warp meet again at each.
    #[inline(always)]
    pub fn look_ahead<Eight: Row>(
        &self,
        place: &mut Place,
        direction: Vector,
        limit_mm: f32,
    ) -> Sighting {
        let interior = self.interiors.at(self.nodes.at(place.node).interior);
        if place.stalls >= STALLS_BEFORE_PUSH {
            if place.stalls >= MOST_STALLS {
                return Sighting::of_nothing(LOST, 0.0);
            }
            let Vector { x, y, z } = interior.rounding_mm;
            place.position = place.position.advanced((x + y + z).into(), direction);
        }
        let mut nearest = Sighting::of_nothing(NONE, limit_mm);
        let (mut solid, mut origin, mut heading) =
            (interior.solid, place.position.rounded(), direction);
        let mut room = Room::uninit();
        let (mut search, mut stack) = (Search::default(), Stack::new(&mut room));
        let (mut link, mut approach_mm) = (0, 0.0);
        loop {
            let room_mm = (nearest.approach_mm - approach_mm) + nearest.rest_mm;
            let horizon_mm = if link == 0 { f32::INFINITY } else { room_mm };
            let crossing =
                (self.solids).crossing::<RARE>(solid, origin, heading, link == 0, horizon_mm, 0.0);
            let is_nearer = crossing.distance < room_mm;
            nearest = Sighting {
                approach_mm: select(is_nearer, approach_mm, nearest.approach_mm),
                rest_mm: select(is_nearer, crossing.distance, nearest.rest_mm),
                link: select(is_nearer, link, nearest.link),
                ..nearest
            };
            // Without a face, these do not matter: so the way out needs no branch.
            if (link == 0) | is_nearer {
                (nearest.face, nearest.point) = (crossing.face, crossing.point);
            }
            if link == 0 {
                if !crossing.distance.is_finite() {
                    return Sighting::of_nothing(LOST, 0.0);
                }
                if interior.daughters.count == 0 {
                    return nearest;
                }
                search = Search::along(&interior.daughters, origin, direction);
            }
            let reach_mm = nearest.distance_mm();
            loop {
                (link, approach_mm) = search.next::<Eight>(&self.boxes, &mut stack, reach_mm);
                if link != place.behind {
                    break;
                }
            }
            if link == NONE {
                return nearest;
            }
            let daughter = self.links.at(link);
            solid = daughter.solid;
            origin = daughter.rounded_in(place.position.advanced(approach_mm.into(), direction));
            heading = daughter.turn_in(direction);
        }
    }

    /// Puts a place on the face that it has met, and finds the normal and the node beyond.
    #[inline(always)]
    pub fn reach<Eight: Row>(
        &self,
        place: &mut Place,
        direction: Vector,
        nearest: &Sighting,
    ) -> Boundary {
        let node = self.nodes.get(place.node);
        place.stalls = select(nearest.distance_mm() > 0.0, 0, place.stalls + 1);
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
