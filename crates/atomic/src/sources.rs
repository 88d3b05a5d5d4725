//! What a summary says about the data: who served which ions, and which fits were overstretched.

use std::fmt;

use crate::Ion;

/// The name of the built-in model as a source.
pub const BUILT_IN: &str = "built-in model (approximate)";

/// A kind of data that an ion has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantity {
    /// The collisional ionization rate.
    Ionization,
    /// The radiative recombination rate.
    RadiativeRecombination,
    /// The dielectronic recombination rate.
    DielectronicRecombination,
    /// A recombination rate that is given only as a sum.
    TotalRecombination,
    /// Levels and their cross sections.
    Levels,
    /// The ionization energy.
    IonizationEnergy,
    /// The free-free Gaunt factor.
    FreeFree,
}

impl Quantity {
    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::Ionization,
        Self::RadiativeRecombination,
        Self::DielectronicRecombination,
        Self::TotalRecombination,
        Self::Levels,
        Self::IonizationEnergy,
        Self::FreeFree,
    ];
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Ionization => "ionization",
            Self::RadiativeRecombination => "radiative recombination",
            Self::DielectronicRecombination => "dielectronic recombination",
            Self::TotalRecombination => "total recombination",
            Self::Levels => "levels and cross sections",
            Self::IonizationEnergy => "ionization energies",
            Self::FreeFree => "free-free Gaunt factor",
        })
    }
}

/// The ions for which one source serves one quantity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceUse {
    /// What is served.
    pub quantity: Quantity,
    /// The source's name.
    pub source: String,
    /// The ions, in order.
    pub ions: Vec<Ion>,
}

impl fmt::Display for SourceUse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}: {} for {}",
            self.quantity,
            self.source,
            describe_ions(&self.ions)
        )
    }
}

/// A warning: one source's rates are used beyond the temperatures for which they hold.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfRange {
    /// The rates and ions concerned.
    pub used: SourceUse,
    /// The temperature asked for that is farthest out.
    pub temperature_k: f64,
    /// The nearest temperature at which all of these rates hold.
    pub limit_k: f64,
}

impl fmt::Display for OutOfRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            used,
            temperature_k,
            limit_k,
        } = self;
        let (side, reach) = if temperature_k < limit_k {
            ("below", "from")
        } else {
            ("above", "up to")
        };
        write!(
            formatter,
            "{temperature_k:.2e} K is {side} the range of the {} rates of {} for {}; they are \
             extrapolated, and all hold {reach} {limit_k:.2e} K",
            used.quantity,
            used.source,
            describe_ions(&used.ions),
        )
    }
}

/// Names ions that are in order, by runs: `H I, O II-IX, Fe XXV`.
pub fn describe_ions(ions: &[Ion]) -> String {
    let runs = ions
        .chunk_by(|a, b| a.ionized() == Some(*b))
        .map(|run| match run {
            [first, .., last] => format!("{first}-{}", last.numeral()),
            _ => run[0].to_string(),
        });
    runs.collect::<Vec<_>>().join(", ")
}
