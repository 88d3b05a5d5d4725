//! Changes of frame, from node to node.

use super::tables::Link;
use super::{Boundary, Geometry, OUTSIDE, Place};
use photora_kernel_base::Vector;
use photora_kernel_base::math::fma;

impl<const RARE: bool> Geometry<'_, RARE> {
    /// Goes through a boundary, and turns `vectors` (direction and polarisation) into the next
    /// node's frame. At the end of the world, the place stays in the world's frame and node.
    #[inline(always)]
    pub fn cross(&self, place: &mut Place, boundary: &Boundary, vectors: &mut [Vector; 2]) {
        let is_outside = boundary.next_node == OUTSIDE;
        self.move_to(
            place,
            if is_outside { 0 } else { boundary.next_node },
            vectors,
        );
    }

    /// A place's position in the world's frame. `vectors` are turned likewise.
    #[inline(always)]
    pub fn to_world(&self, place: &Place, vectors: &mut [Vector; 2]) -> [f64; 3] {
        let (mut node, mut position) = (place.node, place.position);
        while node != 0 {
            let row = self.nodes.get(node);
            let link = self.links.at(row.link);
            position = link.move_out(position);
            *vectors = [link.turn_out(vectors[0]), link.turn_out(vectors[1])];
            node = row.parent;
        }
        position.0
    }

    /// Goes up the tree to the nearest common ancestor, and down to `target`.
    #[inline(always)]
    pub(super) fn move_to(&self, place: &mut Place, target: u32, vectors: &mut [Vector; 2]) {
        let mut flags = 0;
        while place.node != target {
            // Ancestors have lower numbers, so this passes the present node if it is one.
            let (mut child, mut ancestor) = (target, target);
            while ancestor > place.node {
                (child, ancestor) = (ancestor, self.nodes.at(ancestor).parent);
            }
            if ancestor == place.node {
                let link = self.links.at(self.nodes.at(child).link);
                place.position = link.move_in(place.position);
                *vectors = [link.turn_in(vectors[0]), link.turn_in(vectors[1])];
                (place.node, place.behind) = (child, 0);
                flags |= link.flags;
            } else {
                let row = self.nodes.get(place.node);
                let link = self.links.at(row.link);
                place.position = link.move_out(place.position);
                *vectors = [link.turn_out(vectors[0]), link.turn_out(vectors[1])];
                place.node = row.parent;
                place.behind = if link.has(Link::CONVEX) { row.link } else { 0 };
                flags |= link.flags;
            }
        }
        if flags & Link::ROTATED != 0 {
            // Rounded axes stretch alike at every crossing. One Newton step of 1/√x undoes it.
            vectors[0] = vectors[0].scaled(fma(-0.5, vectors[0].dot(vectors[0]), 1.5));
        }
    }
}
