//! The least that all loops of a document will unroll to, found without unrolling them.

use super::Reader;
use super::facets::FACET_BYTES;
use super::loops::{LEAST_BYTES, attribute_bytes, within_limit};
use crate::gdml::Result;
use crate::gdml::draft::Daughter;
use crate::gdml::xml::Element;

impl Reader<'_> {
    /// Adds the loops within `parent` to `bytes`, and refuses the one that takes them past the limit.
    pub(super) fn forecast(&self, parent: Element, bytes: &mut usize) -> Result<()> {
        for child in parent.children() {
            if child.tag() == "loop" {
                let each = self.unrolled_bytes(child, parent.tag());
                *bytes = bytes.saturating_add(each.saturating_mul(readings(parent.tag())));
                within_limit(child, *bytes)?;
            } else if readings(child.tag()) > 0 {
                self.forecast(child, bytes)?;
            }
        }
        Ok(())
    }

    /// What an element that is or lies in a loop counts for, besides its own attributes.
    fn unrolled_bytes(&self, element: Element, parent: &str) -> usize {
        let of_children = |parent| {
            let each = element.children().map(|child| {
                (LEAST_BYTES + attribute_bytes(child))
                    .saturating_add(self.unrolled_bytes(child, parent))
            });
            each.fold(0, usize::saturating_add)
        };
        let own = match (parent, element.tag()) {
            (_, "loop") => {
                let variable = element.get("for").unwrap_or("").trim();
                let pass = of_children(parent).saturating_add(LEAST_BYTES + variable.len());
                return pass.saturating_mul(self.certain_passes(element).unwrap_or(0));
            }
            ("tessellated", _) => LEAST_BYTES + FACET_BYTES,
            (_, "physvol") => LEAST_BYTES + size_of::<Daughter>(),
            _ => 0,
        };
        let within = of_children(element.tag()).saturating_mul(readings(element.tag()));
        within.saturating_add(own)
    }

    /// A loop's passes, if they can be known now: constants keep their values, and variables do not.
    fn certain_passes(&self, element: Element) -> Option<usize> {
        let bound = |name| {
            let written = element.get(name).filter(|text| !text.is_empty())?;
            let mut words = written.split(|c: char| !c.is_alphanumeric() && c != '_');
            let varies = words.any(|word| self.definitions.variables.contains(word));
            let value = self.integer(element, name).ok().filter(|_| !varies);
            value.map(i64::from)
        };
        let (from, to, step) = (bound("from")?, bound("to")?, bound("step")?);
        (step > 0 && from <= to).then(|| ((to - from) / step + 1) as usize)
    }
}

/// How often the reader goes through the children of an element, at least.
fn readings(tag: &str) -> usize {
    match tag {
        "union" | "subtraction" | "intersection" => 4,
        "multiUnionNode" | "scaledSolid" => 2,
        "define" | "solids" | "structure" | "volume" | "assembly" | "physvol" | "tessellated" => 1,
        "multiUnion" | "paramvol" | "parameterised_position_size" | "parameters" => 1,
        _ => 0,
    }
}
