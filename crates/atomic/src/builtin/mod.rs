//! The built-in model. Each part is computed when it is first asked for, and then kept.

mod bound_free;
mod dielectronic;
pub mod free_free;
mod ground;
mod levels;
mod sommerfeld;
pub mod tables;

use std::sync::OnceLock;

pub use ground::verner_ground_level;
pub use levels::{GroundSubshell, ground_subshell};
pub use tables::{abundances, ionization_energy_ev};

use crate::{Ion, Level, Quantity, Rate};

type PerIon<T> = [OnceLock<T>; Ion::COUNT];

/// An ion's rate of a process that it can undergo; zero for what is no such rate.
pub fn rate(quantity: Quantity, ion: Ion) -> &'static Rate {
    static RADIATIVE: PerIon<Rate> = [const { OnceLock::new() }; Ion::COUNT];
    static DIELECTRONIC: PerIon<Rate> = [const { OnceLock::new() }; Ion::COUNT];
    match quantity {
        Quantity::Ionization => tables::ionization_rate(ion),
        Quantity::RadiativeRecombination => {
            RADIATIVE[ion.index()].get_or_init(|| levels::radiative_rate(levels(ion)))
        }
        Quantity::DielectronicRecombination => {
            DIELECTRONIC[ion.index()].get_or_init(|| dielectronic::rate(ion))
        }
        _ => &Rate::Zero,
    }
}

/// The levels into which an ion captures.
pub fn levels(ion: Ion) -> &'static [Level] {
    static LEVELS: PerIon<Vec<Level>> = [const { OnceLock::new() }; Ion::COUNT];
    LEVELS[ion.index()].get_or_init(|| levels::levels(ion))
}
