//! Sets of element abundances.

use crate::{Element, InvalidData, builtin};

/// The number of atoms of each element per hydrogen atom.
#[derive(Clone, Debug, PartialEq)]
pub struct Abundances([f64; Element::COUNT]);

impl Abundances {
    /// The built-in sets under their XSPEC names, each with its paper.
    pub const NAMED: [(&str, &str); 5] = [
        ("angr", "Anders & Grevesse (1989)"),
        ("aspl", "Asplund et al. (2009)"),
        ("wilm", "Wilms, Allen & McCray (2000)"),
        ("feld", "Feldman (1992)"),
        ("lodd", "Lodders (2003)"),
    ];

    /// A set without any element.
    pub const NONE: Self = Self([0.0; Element::COUNT]);

    /// The built-in set of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let set = Self::NAMED
            .iter()
            .position(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self(builtin::abundances(set)))
    }

    /// An element's number ratio to hydrogen.
    pub fn of(&self, element: Element) -> f64 {
        self.0[element.index()]
    }

    /// Sets an element's number ratio to hydrogen.
    pub fn set(&mut self, element: Element, ratio: f64) -> Result<(), InvalidData> {
        if !(ratio.is_finite() && ratio >= 0.0) {
            return Err(InvalidData(format!(
                "the abundance of {element} is {ratio}; it must be finite and not negative"
            )));
        }
        self.0[element.index()] = ratio;
        Ok(())
    }

    /// The elements that are present.
    pub fn elements(&self) -> Vec<Element> {
        Element::all()
            .filter(|&element| self.of(element) > 0.0)
            .collect()
    }
}
