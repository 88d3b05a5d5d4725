//! Which node holds a point: where a photon is born, and what lies beyond a face.

use super::tables::{Effort, Point};
use super::{Geometry, OUTSIDE, Place};
use crate::bvh::{NONE, Search, Stack};
use photora_kernel_base::math::max;
use photora_kernel_base::stack::Room;
use photora_kernel_base::{Lanes, Row, Vector};

/// A birthplace has not been traced, so it is looked up where it is, with next to no step on. The
/// length of [`Probe::onwards`] counts twice: in the reach, and in the way taken.
const BIRTH_SCALE: f32 = 1.0 / 1024.0;

/// A point to be looked up a little way on: far enough that neither its own rounding nor that of
/// the solid being asked can change the answer. Volumes nearer to each other than that touch.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    /// The node whose frame it is in.
    pub node: u32,
    pub point: Point,
    /// The way on, of at most unit length.
    pub onwards: Vector,
    /// The point's rounding along that.
    pub rounding_mm: f32,
    /// The link of a daughter that is known not to hold it, or 0.
    pub excluded: u32,
    /// A branch with all the daughters that may hold it, or [`NONE`] if any may.
    pub among: u32,
    /// Whether it may be outside `node`.
    pub may_be_outside: bool,
}

impl Probe {
    /// Allows for rounding of this much along each axis of the present frame.
    #[inline(always)]
    pub fn widened(&self, rounding_mm: Vector) -> f32 {
        let Vector { x, y, z } = self.onwards;
        let along = Vector::new(x.abs(), y.abs(), z.abs()).dot(rounding_mm);
        max(along, self.rounding_mm)
    }

    /// How near to a face it may count as on it. Beyond a boundary, the tolerance of a long solid
    /// could reach through a thin layer on its side. At a birth, the tolerance alone holds, as it
    /// will in the first step.
    #[inline(always)]
    fn most_slack_mm(&self, reach_mm: f32) -> f32 {
        let is_birth = self.onwards.dot(self.onwards) < 0.5;
        if is_birth {
            f32::INFINITY
        } else {
            0.5 * reach_mm
        }
    }
}

impl<const RARE: bool> Geometry<'_, RARE> {
    /// The place of a point of the world's frame, unless it is outside the world. On a face, the
    /// direction decides. `vectors` (direction and polarisation) are turned into the node's frame.
    #[inline(always)]
    pub fn locate(&self, world_mm: [f64; 3], vectors: &mut [Vector; 2]) -> Option<Place> {
        self.locate_near(0, world_mm, vectors)
    }

    /// The same, but the search starts in `likely_node`, and is short if the point is there.
    #[inline(always)]
    pub fn locate_near(
        &self,
        likely_node: u32,
        world_mm: [f64; 3],
        vectors: &mut [Vector; 2],
    ) -> Option<Place> {
        let (mut place, mut node) = (Place::new(0, Point(world_mm)), likely_node);
        let in_world = *vectors;
        loop {
            self.move_to(&mut place, node, vectors);
            if node != likely_node {
                return Some(place);
            }
            node = self.find::<Lanes<8>>(Probe {
                node,
                point: place.position,
                onwards: vectors[0].scaled(BIRTH_SCALE),
                rounding_mm: 0.0,
                excluded: 0,
                among: NONE,
                may_be_outside: true,
            });
            if node == likely_node {
                return Some(place);
            }
            (place, *vectors) = (Place::new(0, Point(world_mm)), in_world);
            if node == OUTSIDE {
                return None;
            }
        }
    }

    /// The node that holds a probe, or [`OUTSIDE`]. As in Geant4, it goes up until a volume holds
    /// the probe and then down, and of daughters that overlap it takes the one placed last.
    #[inline(always)]
    pub(super) fn find<Eight: Row>(&self, mut probe: Probe) -> u32 {
        let mut room = Room::uninit();
        let mut stack = Stack::new(&mut room);
        loop {
            let node = self.nodes.get(probe.node);
            let interior = self.interiors.at(node.interior);
            if !probe.may_be_outside && interior.daughters.count == 0 {
                return probe.node;
            }
            let here = probe.point.rounded();
            // The usual birth: well within a box or ball that holds nothing else.
            if probe.may_be_outside && interior.daughters.effort == Effort::EMPTY {
                let depth_mm = 2.0 * probe.widened(interior.rounding_mm);
                if self.solids.is_deep_in_plain(interior.solid, here, depth_mm) {
                    return probe.node;
                }
            }
            let mut search = Search::at(
                &interior.daughters,
                here.plus(probe.rounding_mm, probe.onwards),
                core::mem::replace(&mut probe.among, NONE),
            );
            let (mut candidate, mut holder) = (0, 0);
            // The node's own solid and its daughters' share one test, to keep the code small.
            let is_outside = loop {
                let (solid, point, heading, reach) = if probe.may_be_outside {
                    let reach = probe.widened(interior.rounding_mm);
                    (
                        interior.solid,
                        here.plus(reach, probe.onwards),
                        probe.onwards,
                        reach,
                    )
                } else {
                    let (index, _) = search.next::<Eight>(&self.boxes, &mut stack, 0.0);
                    if index == NONE {
                        break false;
                    } else if index == probe.excluded || index < holder {
                        continue;
                    }
                    let link = self.links.at(index);
                    let reach = probe.widened(link.rounding_mm);
                    let point = probe.point.advanced(reach.into(), probe.onwards);
                    candidate = index;
                    (
                        link.solid,
                        link.rounded_in(point),
                        link.turn_in(probe.onwards),
                        reach,
                    )
                };
                let slack = probe.most_slack_mm(reach);
                let holds = (self.solids).contains_along::<RARE>(solid, point, heading, slack);
                if probe.may_be_outside {
                    if !holds {
                        break true;
                    }
                    probe.may_be_outside = false;
                } else if holds {
                    holder = candidate;
                }
            };
            if is_outside {
                if node.parent == OUTSIDE {
                    return OUTSIDE;
                }
                self.raise(&mut probe);
            } else if holder == 0 {
                return probe.node;
            } else {
                self.lower(&mut probe, holder);
            }
        }
    }

    /// Moves a probe that has left its node into the mother's frame.
    #[inline(always)]
    pub(super) fn raise(&self, probe: &mut Probe) {
        let node = self.nodes.get(probe.node);
        let link = self.links.at(node.link);
        probe.point = link.move_out(probe.point);
        probe.onwards = link.turn_out(probe.onwards);
        probe.rounding_mm = probe.widened(link.rounding_mm);
        (probe.node, probe.excluded) = (node.parent, node.link);
    }

    /// Moves a probe into the frame of a daughter that holds it.
    #[inline(always)]
    pub(super) fn lower(&self, probe: &mut Probe, link: u32) {
        let link = self.links.at(link);
        probe.rounding_mm = probe.widened(link.rounding_mm);
        probe.point = link.move_in(probe.point);
        probe.onwards = link.turn_in(probe.onwards);
        (probe.node, probe.excluded) = (probe.node + link.node_offset, 0);
    }
}
