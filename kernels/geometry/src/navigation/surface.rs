//! Which optical surface lies between two nodes.

use super::{Geometry, NO_SURFACE, OUTSIDE};

impl<const RARE: bool> Geometry<'_, RARE> {
    /// The surface that light meets between two nodes, as Geant4 chooses it, or [`NO_SURFACE`].
    ///
    /// A border for the ordered pair of placements wins. Otherwise the skin of the volume being
    /// left comes before that of the one entered, unless the latter is its daughter.
    #[inline(always)]
    pub fn surface(&self, from_node: u32, to_node: u32) -> u32 {
        if to_node == OUTSIDE {
            return NO_SURFACE;
        }
        let (from_placement, to) = (self.placement(from_node), self.nodes.get(to_node));
        let left = self.contents.get(from_placement);
        let mut first = left.first_border;
        let mut end = self.contents.at(from_placement + 1).first_border;
        while first < end {
            let middle = first + (end - first) / 2;
            let border = self.borders.get(middle);
            if border.to == to.placement {
                return border.surface;
            } else if border.to < to.placement {
                first = middle + 1;
            } else {
                end = middle;
            }
        }
        let entered_skin = self.contents.at(to.placement).skin;
        if left.skin == NO_SURFACE {
            return entered_skin;
        }
        // Geant4 compares logical volumes, so the mother may also be another copy of the one left.
        let prefers_entered = entered_skin != NO_SURFACE
            && to.parent != OUTSIDE
            && self.volume(to.parent) == left.volume;
        if prefers_entered {
            entered_skin
        } else {
            left.skin
        }
    }
}
