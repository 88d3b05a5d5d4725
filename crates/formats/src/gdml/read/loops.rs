//! An element's children, with loops unrolled.

use super::Reader;
use crate::error::excerpt;
use crate::gdml::Result;
use crate::gdml::xml::Element;

/// The most passes through a loop, times those of the loops around it.
const MAX_PASSES: i64 = 2_000_000;
/// The most text that all loops together may stand for.
const MAX_UNROLLED_BYTES: usize = 512 << 20;
/// What a pass or a tag counts for, besides its attributes.
pub(super) const LEAST_BYTES: usize = 32;
/// Loops that stand for less than this are not worth a forecast.
const FORECAST_BYTES: usize = 16 << 20;

pub(super) struct Loops {
    /// Within a loop, the product of its passes and those of the loops around it.
    pub passes: Option<i64>,
    unrolled_bytes: usize,
    /// What had been unrolled before this document; none once its forecast has been made.
    pub forecast_from: Option<usize>,
}

impl Loops {
    pub fn new() -> Self {
        Self {
            passes: None,
            unrolled_bytes: 0,
            forecast_from: Some(0),
        }
    }

    /// Gives the `passes` and the `forecast_from` of the document around the module.
    pub fn enter_module(&mut self) -> (Option<i64>, Option<usize>) {
        (
            self.passes.take(),
            self.forecast_from.replace(self.unrolled_bytes),
        )
    }
}

type Visit<'v, 'r, 'e> = &'v mut dyn FnMut(&mut Reader<'r>, Element<'e>) -> Result<()>;

impl<'r> Reader<'r> {
    pub(super) fn each_child<'e>(
        &mut self,
        parent: Element<'e>,
        visit: Visit<'_, 'r, 'e>,
    ) -> Result<()> {
        for child in parent.children() {
            if self.loops.passes.is_some() {
                self.count_copied(parent, attribute_bytes(child))?;
            }
            if child.tag() == "loop" {
                self.unroll(child, visit)?;
            } else {
                visit(self, child)?;
            }
        }
        Ok(())
    }

    fn unroll<'e>(&mut self, element: Element<'e>, visit: Visit<'_, 'r, 'e>) -> Result<()> {
        let variable = element.get("for").unwrap_or("").trim();
        if !self.definitions.variables.contains(variable) {
            return Err(element.error(format!(
                "the loop's {} is not defined as a `variable`",
                excerpt(variable)
            )));
        }
        let start = if element.get("from").is_some_and(|from| !from.is_empty()) {
            "from"
        } else {
            "for"
        };
        let [from, to, step] =
            [start, "to", "step"].map(|name| self.integer(element, name).map(i64::from));
        let (from, to, step) = (from?, to?, step?);
        if step == 0 || (to - from).signum() == -step.signum() {
            return Err(element.error(format!(
                "the loop from {from} to {to} in steps of {step} never ends"
            )));
        }
        if from > to {
            self.warn(
                element,
                "as in Geant4, a loop that counts down does nothing",
            );
            return Ok(());
        }
        let count = (to - from) / step + 1;
        let outer = self.loops.passes;
        let passes = count * outer.unwrap_or(1);
        if passes > MAX_PASSES {
            let around = if outer.is_some() {
                ", with those around it,"
            } else {
                ""
            };
            return Err(element.error(format!(
                "the loop{around} makes {passes} passes, more than the limit of {MAX_PASSES}"
            )));
        }
        self.loops.passes = Some(passes);
        let bytes_before = self.loops.unrolled_bytes;
        for pass in 0..count {
            if pass == 1 {
                // Refuse at once what the first pass shows to be too much.
                let each = self.loops.unrolled_bytes - bytes_before;
                let all = bytes_before.saturating_add(each.saturating_mul(count as usize));
                within_limit(element, all)?;
                if let Some(mut bytes) = self.loops.forecast_from.take_if(|_| all > FORECAST_BYTES)
                {
                    self.forecast(element.root(), &mut bytes)?;
                }
            }
            self.count_copied(element, variable.len())?;
            self.definitions
                .evaluator
                .set(variable, (from + pass * step) as f64);
            self.each_child(element, visit)?;
        }
        self.loops.passes = outer;
        Ok(())
    }

    /// Counts what a short text makes much of: a pass of a loop, a placement within one, or a use of a matrix.
    pub(super) fn count_copied(&mut self, at: Element, bytes: usize) -> Result<()> {
        self.loops.unrolled_bytes += LEAST_BYTES + bytes;
        within_limit(at, self.loops.unrolled_bytes)
    }
}

pub(super) fn attribute_bytes(element: Element) -> usize {
    let attributes = element.attributes();
    attributes
        .map(|(name, value)| name.len() + value.len())
        .sum()
}

pub(super) fn within_limit(at: Element, bytes: usize) -> Result<()> {
    unrolling_fault(bytes).map_or(Ok(()), |cause| Err(at.error(cause)))
}

pub(in crate::gdml) fn unrolling_fault(bytes: usize) -> Option<String> {
    let limit = MAX_UNROLLED_BYTES >> 20;
    (bytes > MAX_UNROLLED_BYTES)
        .then(|| format!("loops and tables unroll to more than the limit of {limit} MiB"))
}
