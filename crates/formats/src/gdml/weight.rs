//! How much there is to a solid, so that one too large to trace is refused before all of it is read.
//!
//! The geometry has the same limits. It counts outlines for more, so what is refused here would be there.

use crate::error::excerpt;

/// The most triangles of one solid, with every use of a shared operand counted.
const MAX_TRIANGLES: usize = 1 << 22;
/// A primitive counts as this many triangles.
const PRIMITIVE_TRIANGLES: usize = 16;
const MAX_DEPTH: usize = 100_000;

#[derive(Clone, Copy)]
pub(super) struct Weight {
    triangles: usize,
    depth: usize,
}

impl Weight {
    /// Also of a tessellated solid before its facets, and of an operand that is not yet defined.
    pub const PRIMITIVE: Self = Self {
        triangles: PRIMITIVE_TRIANGLES,
        depth: 0,
    };
    /// Of a solid of solids before its operands.
    pub const OPERATION: Self = Self {
        triangles: 1,
        depth: 0,
    };

    pub fn add_triangles(&mut self, count: usize) {
        self.triangles = self.triangles.saturating_add(count);
    }

    pub fn add_operand(&mut self, operand: Self) {
        self.add_triangles(operand.triangles);
        self.depth = self.depth.max(operand.depth + 1);
    }

    /// Why the solid `name` is beyond a limit, if it is.
    pub fn fault(self, name: &str) -> Option<String> {
        let cause = if self.triangles > MAX_TRIANGLES {
            format!(
                "with every use of an operand counted, it has more than {} primitives or {MAX_TRIANGLES} triangles",
                MAX_TRIANGLES / (PRIMITIVE_TRIANGLES + 1)
            )
        } else if self.depth > MAX_DEPTH {
            format!("its operands are nested more than {MAX_DEPTH} deep")
        } else {
            return None;
        };
        Some(format!("solid {} cannot be traced: {cause}", excerpt(name)))
    }
}
