//! The built-in model with any of its parts replaced.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{
    BUILT_IN, Element, FreeFreeGaunt, Ion, Level, OutOfRange, Quantity, Rate, SourceUse, builtin,
};

/// A value with the name of its source.
#[derive(Debug)]
struct Sourced<T> {
    value: T,
    source: String,
}

/// What stands in for a part of the built-in model, if anything. Copies share it.
type Replacement<T> = Option<Arc<Sourced<T>>>;

fn replacement<T>(value: T, source: &str) -> Replacement<T> {
    Some(Arc::new(Sourced {
        value,
        source: source.to_owned(),
    }))
}

fn source_of<T>(replacement: &Replacement<T>) -> &str {
    replacement.as_ref().map_or(BUILT_IN, |given| &given.source)
}

#[derive(Clone, Debug, Default)]
struct Replacements {
    ionization: Replacement<Rate>,
    radiative: Replacement<Rate>,
    dielectronic: Replacement<Rate>,
    total: Replacement<Rate>,
    levels: Replacement<Vec<Level>>,
    energy_ev: Replacement<f64>,
}

/// The atomic data of all ions. The built-in model serves whatever has not been replaced; it is
/// computed on first use, element by element, and kept for the whole process.
///
/// Of two replacements the later one counts. A bare nucleus never ionizes and a neutral atom never
/// captures, whatever is set for them.
#[derive(Clone, Debug)]
pub struct AtomicData {
    ions: Vec<Replacements>,
    free_free: Replacement<FreeFreeGaunt>,
}

impl Default for AtomicData {
    fn default() -> Self {
        Self::built_in()
    }
}

impl AtomicData {
    /// The built-in model alone. This computes nothing yet.
    pub fn built_in() -> Self {
        Self {
            ions: vec![Replacements::default(); Ion::COUNT],
            free_free: None,
        }
    }

    /// Computes in parallel what these elements need of the built-in model, instead of one by one
    /// on first use.
    pub fn prepare(&self, elements: &[Element]) {
        elements
            .par_iter()
            .flat_map_iter(|element| element.ions())
            .for_each(|ion| {
                self.recombination_rate(ion, 1e6);
            });
    }

    /// Replaces the rate at which `ion` loses an electron.
    pub fn set_ionization(&mut self, ion: Ion, rate: Rate, source: &str) {
        self.ions[ion.index()].ionization = replacement(rate, source);
    }

    /// Replaces the rate at which `ion` captures radiatively, and drops an earlier total.
    pub fn set_radiative_recombination(&mut self, ion: Ion, rate: Rate, source: &str) {
        self.ions[ion.index()].radiative = replacement(rate, source);
        self.ions[ion.index()].total = None;
    }

    /// Replaces the rate at which `ion` captures dielectronically, and drops an earlier total.
    pub fn set_dielectronic_recombination(&mut self, ion: Ion, rate: Rate, source: &str) {
        self.ions[ion.index()].dielectronic = replacement(rate, source);
        self.ions[ion.index()].total = None;
    }

    /// Replaces the sum of the rates at which `ion` captures.
    pub fn set_total_recombination(&mut self, ion: Ion, rate: Rate, source: &str) {
        self.ions[ion.index()].total = replacement(rate, source);
    }

    /// Replaces the levels into which `ion` captures; none means no recombination continuum.
    /// The recombination rates stay as they are.
    pub fn set_levels(&mut self, ion: Ion, levels: Vec<Level>, source: &str) {
        self.ions[ion.index()].levels = replacement(levels, source);
    }

    /// Replaces the energy that ionizes `ion`. Levels and rates keep their own energies.
    pub fn set_ionization_energy(&mut self, ion: Ion, energy_ev: f64, source: &str) {
        self.ions[ion.index()].energy_ev = replacement(energy_ev, source);
    }

    /// Replaces the free-free Gaunt factor of all ions.
    pub fn set_free_free(&mut self, gaunt: FreeFreeGaunt, source: &str) {
        self.free_free = replacement(gaunt, source);
    }

    /// The rate in cm³/s at which `ion` loses an electron.
    pub fn ionization_rate(&self, ion: Ion, temperature_k: f64) -> f64 {
        self.rate_at(Quantity::Ionization, ion, temperature_k)
    }

    /// The rate in cm³/s at which `ion` captures an electron, by all processes.
    pub fn recombination_rate(&self, ion: Ion, temperature_k: f64) -> f64 {
        if self.ions[ion.index()].total.is_some() {
            return self.rate_at(Quantity::TotalRecombination, ion, temperature_k);
        }
        self.radiative_rate(ion, temperature_k) + self.dielectronic_rate(ion, temperature_k)
    }

    /// The radiative recombination rate in cm³/s. A total does not change it.
    pub fn radiative_rate(&self, ion: Ion, temperature_k: f64) -> f64 {
        self.rate_at(Quantity::RadiativeRecombination, ion, temperature_k)
    }

    /// The dielectronic recombination rate in cm³/s. A total does not change it.
    pub fn dielectronic_rate(&self, ion: Ion, temperature_k: f64) -> f64 {
        self.rate_at(Quantity::DielectronicRecombination, ion, temperature_k)
    }

    /// The levels of the next lower stage into which `ion` captures, the ground level first.
    pub fn levels(&self, ion: Ion) -> &[Level] {
        match &self.ions[ion.index()].levels {
            _ if ion.charge() == 0 => &[],
            Some(given) => &given.value,
            None => builtin::levels(ion),
        }
    }

    /// The energy that ionizes `ion`; none for a bare nucleus.
    pub fn ionization_energy_ev(&self, ion: Ion) -> Option<f64> {
        ion.ionized()?;
        let given = self.ions[ion.index()].energy_ev.as_ref();
        Some(given.map_or_else(|| builtin::ionization_energy_ev(ion), |given| given.value))
    }

    /// The free-free Gaunt factor.
    pub fn free_free(&self) -> &FreeFreeGaunt {
        self.free_free
            .as_ref()
            .map_or(&FreeFreeGaunt::Computed, |given| &given.value)
    }

    /// The temperatures, in order, that the element's rate tables list. Its rates are exact at
    /// these and have kinks there; without tables there are none.
    pub fn tabulated_temperatures_k(&self, element: Element) -> Vec<f64> {
        let mut temperatures_k = Vec::new();
        for ion in element.ions() {
            for quantity in Quantity::ALL {
                if self.source(quantity, ion).is_some()
                    && let Some(Rate::Table(table)) = self.given_rate(quantity, ion)
                {
                    temperatures_k.extend(table.temperatures_k());
                }
            }
        }
        temperatures_k.sort_by(f64::total_cmp);
        temperatures_k.dedup();
        temperatures_k
    }

    /// The source that serves a quantity of an ion; none if the ion has no use for it.
    pub fn source(&self, quantity: Quantity, ion: Ion) -> Option<&str> {
        let given = &self.ions[ion.index()];
        let (bound, charged) = (ion.electrons() > 0, ion.charge() > 0);
        let in_parts = charged && given.total.is_none();
        let (used, source) = match quantity {
            Quantity::Ionization => (bound, source_of(&given.ionization)),
            Quantity::RadiativeRecombination => (in_parts, source_of(&given.radiative)),
            Quantity::DielectronicRecombination => {
                (in_parts && bound, source_of(&given.dielectronic))
            }
            Quantity::TotalRecombination => (charged && !in_parts, source_of(&given.total)),
            Quantity::Levels => (charged, source_of(&given.levels)),
            Quantity::IonizationEnergy => (bound, source_of(&given.energy_ev)),
            Quantity::FreeFree => (charged, source_of(&self.free_free)),
        };
        used.then_some(source)
    }

    /// Which source serves which ions of these elements, quantity by quantity.
    pub fn sources(&self, elements: &[Element]) -> Vec<SourceUse> {
        let mut uses: Vec<SourceUse> = Vec::new();
        for quantity in Quantity::ALL {
            for ion in Ion::all().filter(|ion| elements.contains(&ion.element())) {
                let Some(source) = self.source(quantity, ion) else {
                    continue;
                };
                match uses
                    .iter_mut()
                    .find(|used| used.quantity == quantity && used.source == source)
                {
                    Some(used) => used.ions.push(ion),
                    None => uses.push(SourceUse {
                        quantity,
                        source: source.to_owned(),
                        ions: vec![ion],
                    }),
                }
            }
        }
        uses
    }

    /// Warnings for the rates of these elements that do not hold from `lowest_k` to `highest_k`.
    pub fn out_of_range(
        &self,
        elements: &[Element],
        lowest_k: f64,
        highest_k: f64,
    ) -> Vec<OutOfRange> {
        // Limits are printed with four digits in the published tables.
        const SLACK: f64 = 1e-3;
        let mut warnings = Vec::new();
        for used in self.sources(elements) {
            for (end, sign, temperature_k) in [(0, -1.0, lowest_k), (1, 1.0, highest_k)] {
                let mut limit_k = temperature_k;
                let mut outside = used.clone();
                outside.ions.retain(|&ion| {
                    let end_k = self.range_k(used.quantity, ion)[end];
                    if sign * (limit_k - end_k) > 0.0 {
                        limit_k = end_k;
                    }
                    sign * (temperature_k - end_k) > SLACK * end_k
                });
                if !outside.ions.is_empty() {
                    warnings.push(OutOfRange {
                        used: outside,
                        temperature_k,
                        limit_k,
                    });
                }
            }
        }
        warnings
    }

    fn given_rate(&self, quantity: Quantity, ion: Ion) -> Option<&Rate> {
        let given = &self.ions[ion.index()];
        let rate = match quantity {
            Quantity::Ionization => &given.ionization,
            Quantity::RadiativeRecombination => &given.radiative,
            Quantity::DielectronicRecombination => &given.dielectronic,
            Quantity::TotalRecombination => &given.total,
            Quantity::Levels | Quantity::IonizationEnergy | Quantity::FreeFree => return None,
        };
        rate.as_ref().map(|rate| &rate.value)
    }

    fn rate_at(&self, quantity: Quantity, ion: Ion, temperature_k: f64) -> f64 {
        let possible = match quantity {
            Quantity::Ionization => ion.electrons() > 0,
            Quantity::DielectronicRecombination => ion.electrons() > 0 && ion.charge() > 0,
            _ => ion.charge() > 0,
        };
        if !possible {
            return 0.0;
        }
        self.given_rate(quantity, ion)
            .unwrap_or_else(|| builtin::rate(quantity, ion))
            .at(temperature_k)
    }

    fn range_k(&self, quantity: Quantity, ion: Ion) -> [f64; 2] {
        let rate = self
            .given_rate(quantity, ion)
            .unwrap_or_else(|| builtin::rate(quantity, ion));
        rate.range_k(ion.charge())
    }
}
