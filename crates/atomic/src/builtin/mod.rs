//! The built-in model. For now it has Kramers' levels and Seaton's rate.

mod tables;

use std::sync::{Arc, LazyLock};

pub use tables::{abundances, ionization_energy_ev};

use crate::constants::RYDBERG_EV;
use crate::{BoundFreeGaunt, CrossSection, Ion, Level, Quantity, Rate};

pub fn rate(quantity: Quantity, ion: Ion) -> &'static Rate {
    static RADIATIVE: LazyLock<Vec<Rate>> = LazyLock::new(|| {
        let rate = |q: f64| Rate::PowerLaw {
            a: 4e-13 * q.powf(2.4),
            exponent: 0.7,
        };
        Ion::all().map(|ion| rate(ion.charge() as f64)).collect()
    });
    match quantity {
        Quantity::Ionization => tables::ionization_rate(ion),
        Quantity::RadiativeRecombination => &RADIATIVE[ion.index()],
        _ => &Rate::Zero,
    }
}

pub fn levels(ion: Ion) -> &'static [Level] {
    static LEVELS: LazyLock<Vec<Vec<Level>>> = LazyLock::new(|| {
        let gaunt = Arc::new(BoundFreeGaunt::from_table(&[1.0, 2.0], &[1.0, 1.0]).expect("valid"));
        let level = |ion: Ion, n: f64| Level {
            binding_ev: RYDBERG_EV * (ion.charge() as f64 / n).powi(2),
            weight_ratio: 2.0 * n * n,
            cross_section: CrossSection::Hydrogenic {
                n,
                gaunt: gaunt.clone(),
            },
        };
        Ion::all()
            .map(|ion| (1..=20).map(|n| level(ion, f64::from(n))).collect())
            .collect()
    });
    &LEVELS[ion.index()]
}

pub fn free_free_gaunt(_log_gamma2: f64, log_u: f64, _kt_ev: f64) -> f64 {
    1.2 * 10f64.powf(-0.2 * log_u.clamp(-6.0, 6.0))
}
