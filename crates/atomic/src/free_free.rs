//! The thermally averaged free-free Gaunt factor.

use crate::constants::{BOLTZMANN_EV_PER_K, RYDBERG_EV};
use crate::{InvalidData, builtin, require};

/// The factor G in the free-free power, 1.65429e-23 q² T^-½ G exp(-E/kT) erg cm³/s per eV.
#[derive(Clone, Debug, PartialEq)]
pub enum FreeFreeGaunt {
    /// Sommerfeld's exact factor, with a relativistic correction.
    Computed,
    /// One table over log₁₀(q² Ry/kT) and log₁₀(E/kT) for all charges, as van Hoof's.
    Table(GauntTable),
}

impl FreeFreeGaunt {
    /// G for an ion of this charge (at least 1). It is finite for every energy from 0 up.
    pub fn at(&self, charge: usize, temperature_k: f64, energy_ev: f64) -> f64 {
        let kt = BOLTZMANN_EV_PER_K * temperature_k;
        let log_gamma2 = (charge.pow(2) as f64 * RYDBERG_EV / kt).log10();
        let log_u = (energy_ev / kt).log10();
        match self {
            Self::Computed => builtin::free_free_gaunt(log_gamma2, log_u, kt),
            Self::Table(table) => table.at(log_gamma2, log_u),
        }
    }
}

/// Positive values on an even grid, interpolated by cubics in their logarithm and held at the
/// border beyond it.
#[derive(Clone, Debug, PartialEq)]
pub struct GauntTable {
    first: [f64; 2],
    step: f64,
    columns: usize,
    logarithms: Vec<f64>,
}

impl GauntTable {
    /// A table whose rows of `columns` values run along log₁₀(q² Ry/kT), one row for each
    /// log₁₀(E/kT), with the same `step` along both.
    pub fn new(
        first_log_gamma2: f64,
        first_log_u: f64,
        step: f64,
        columns: usize,
        values: &[f64],
    ) -> Result<Self, InvalidData> {
        require(
            columns >= 4 && values.len() / columns >= 4 && values.len().is_multiple_of(columns),
            "a Gaunt table needs at least 4 whole rows of at least 4 values",
        )?;
        require(
            (first_log_gamma2 + first_log_u + step).is_finite() && step > 0.0,
            "a Gaunt table needs a finite start and a positive step",
        )?;
        require(
            values.iter().all(|value| value.is_finite() && *value > 0.0),
            "Gaunt factors must be positive and finite",
        )?;
        let logarithms = values.iter().map(|value| value.ln()).collect();
        Ok(Self {
            first: [first_log_gamma2, first_log_u],
            step,
            columns,
            logarithms,
        })
    }

    /// The value at log₁₀(q² Ry/kT) and log₁₀(E/kT).
    pub fn at(&self, log_gamma2: f64, log_u: f64) -> f64 {
        let rows = self.logarithms.len() / self.columns;
        let (column, across) =
            cubic_weights((log_gamma2 - self.first[0]) / self.step, self.columns);
        let (row, down) = cubic_weights((log_u - self.first[1]) / self.step, rows);
        let mut sum = 0.0;
        for (offset, weight) in down.iter().enumerate() {
            let values = &self.logarithms[(row + offset) * self.columns + column..][..4];
            sum += weight * values.iter().zip(across).map(|(v, w)| v * w).sum::<f64>();
        }
        sum.exp()
    }
}

/// The first of the four nodes around `place`, of `count`, and Lagrange's weights for them.
fn cubic_weights(place: f64, count: usize) -> (usize, [f64; 4]) {
    let place = place.clamp(0.0, (count - 1) as f64);
    let first = (place as usize).saturating_sub(1).min(count - 4);
    let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|node| place - first as f64 - node);
    (
        first,
        [
            -b * c * d / 6.0,
            a * c * d / 2.0,
            -a * b * d / 2.0,
            a * b * c / 6.0,
        ],
    )
}
