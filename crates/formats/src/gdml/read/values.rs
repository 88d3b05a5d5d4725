//! Attributes as numbers, units and names.

use std::f64::consts::PI;

use photora_detector::DetectorError;
use photora_units::UnitError;

use super::Reader;
use crate::error::excerpt;
use crate::gdml::Result;
use crate::gdml::draft::Reference;
use crate::gdml::xml::Element;

/// What a unit attribute may say: Geant4's table of units, which differs from that of its expressions.
pub(super) struct Units {
    kind: &'static str,
    /// Symbol, name and value.
    rows: &'static [(&'static str, &'static str, f64)],
}

pub(super) const LENGTH: Units = Units {
    kind: "length",
    rows: &[
        ("mm", "millimeter", 1.0),
        ("cm", "centimeter", 10.0),
        ("m", "meter", 1e3),
        ("km", "kilometer", 1e6),
        ("um", "micrometer", 1e-3),
        ("nm", "nanometer", 1e-6),
        ("Ang", "angstrom", 1e-7),
        ("fm", "fermi", 1e-12),
        ("pc", "parsec", 3.085_677_580_7e19),
    ],
};
pub(super) const ANGLE: Units = Units {
    kind: "angle",
    rows: &[
        ("rad", "radian", 1.0),
        ("mrad", "milliradian", 1e-3),
        ("deg", "degree", PI / 180.0),
    ],
};
pub(super) const TEMPERATURE: Units = Units {
    kind: "temperature",
    rows: &[("K", "kelvin", 1.0)],
};

impl Units {
    pub fn value(&self, written: &str) -> Option<f64> {
        let written = written.trim();
        self.rows
            .iter()
            .find(|row| row.0 == written || row.1 == written)
            .map(|row| row.2)
    }

    /// The unit that `attribute` names, in mm, radians or kelvin; 1 without it.
    pub fn of(&self, element: Element, attribute: &str) -> Result<f64> {
        element.get(attribute).map_or(Ok(1.0), |written| {
            self.value(written).ok_or_else(|| {
                let symbols: Vec<_> = self.rows.iter().map(|row| row.0).collect();
                let (written, symbols) = (excerpt(written), symbols.join(", "));
                element.error(format!(
                    "{written} is not a unit of {}; use one of {symbols}",
                    self.kind
                ))
            })
        })
    }
}

pub(super) fn unusable(
    element: Element,
    attribute: &str,
    text: &str,
    error: UnitError,
) -> DetectorError {
    let attribute = attribute.trim_start_matches('#');
    element.error(format!(
        "in the {attribute} of `{}`, {}: {error}",
        element.tag(),
        excerpt(text)
    ))
}

impl Reader<'_> {
    /// The value of an attribute; 0 if it is missing or empty, as in Geant4.
    pub(super) fn number(&self, element: Element, attribute: &str) -> Result<f64> {
        self.number_or(element, attribute, 0.0)
    }

    pub(super) fn number_or(&self, element: Element, attribute: &str, default: f64) -> Result<f64> {
        element.get(attribute).map_or(Ok(default), |text| {
            if text.is_empty() {
                return Ok(0.0);
            }
            let value = self.definitions.evaluator.evaluate(text);
            value.map_err(|error| unusable(element, attribute, text, error))
        })
    }

    /// The values of attributes, times `unit`.
    pub(super) fn numbers<const N: usize>(
        &self,
        element: Element,
        attributes: [&str; N],
        unit: f64,
    ) -> Result<[f64; N]> {
        let mut values = [0.0; N];
        for (value, attribute) in values.iter_mut().zip(attributes) {
            *value = self.number(element, attribute)? * unit;
            if !value.is_finite() {
                return Err(element.error(format!(
                    "the {attribute} of `{}` is not a finite number",
                    element.tag()
                )));
            }
        }
        Ok(values)
    }

    pub(super) fn integer(&self, element: Element, attribute: &str) -> Result<i32> {
        let written = element.get(attribute).filter(|text| !text.is_empty());
        written.map_or(Ok(0), |text| {
            let value = self.definitions.evaluator.evaluate_integer(text);
            value.map_err(|error| unusable(element, attribute, text, error))
        })
    }

    pub(super) fn count(&self, element: Element, attribute: &str) -> Result<usize> {
        let value = self.integer(element, attribute)?;
        usize::try_from(value).map_err(|_| {
            element.error(format!(
                "the {attribute} of `{}` is negative ({value})",
                element.tag()
            ))
        })
    }

    /// The name in an attribute. Within a loop, `cell[i]` is `cell_0` for i = 1.
    pub(super) fn name(&self, element: Element, attribute: &str) -> Result<String> {
        let written = element.get(attribute).unwrap_or("");
        if self.loops.passes.is_none() {
            return Ok(written.into());
        }
        let name = self.definitions.evaluator.resolve_indices(written);
        name.map_err(|error| unusable(element, attribute, written, error))
    }

    pub(super) fn reference(&self, element: Element, attribute: &str) -> Result<Reference> {
        Ok(Reference {
            name: self.name(element, attribute)?,
            origin: element.origin(),
        })
    }

    /// What the `N` children called `tag` refer to.
    pub(super) fn references<const N: usize>(
        &mut self,
        parent: Element,
        tag: &str,
    ) -> Result<[Reference; N]> {
        let mut found = Vec::with_capacity(N);
        self.each_child(parent, &mut |reader, child| {
            if child.tag() == tag {
                found.push(reader.reference(child, "ref")?);
            }
            Ok(())
        })?;
        found.try_into().map_err(|found: Vec<_>| {
            parent.error(format!(
                "`{}` needs {N} `{tag}`, and has {}",
                parent.tag(),
                found.len()
            ))
        })
    }
}
