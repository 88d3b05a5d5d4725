//! The thermally averaged free-free Gaunt factor.

use std::f64::consts::{LN_10, PI};

use crate::constants::{BOLTZMANN_EV_PER_K, RYDBERG_EV};
use crate::numerics::b_spline_coefficients;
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
            Self::Computed => builtin::free_free::gaunt(charge, log_gamma2, log_u),
            Self::Table(table) => table.at(log_gamma2, log_u),
        }
    }

    /// Σ weight × G over pairs of a charge and its weight, as a function of the energy in eV.
    /// For many energies it is far quicker than [`Self::at`].
    pub fn weighted_sum(
        &self,
        temperature_k: f64,
        weights: &[(usize, f64)],
    ) -> impl Fn(f64) -> f64 {
        let kt = BOLTZMANN_EV_PER_K * temperature_k;
        let log_gamma2 = move |charge: usize| (charge.pow(2) as f64 * RYDBERG_EV / kt).log10();
        let (table, correction) = match self {
            Self::Computed => {
                let [table, correction] = &*builtin::free_free::TABLES;
                (table, Some((correction, log_gamma2(1))))
            }
            Self::Table(table) => (table, None),
        };
        let columns: Vec<_> = weights
            .iter()
            .map(|&(charge, weight)| (table.column(log_gamma2(charge)), weight))
            .collect();
        move |energy_ev| {
            let log_u = (energy_ev / kt).log10();
            let ((row, down), soft) = (table.rows_at(log_u), table.soft_photons(log_u));
            let terms = columns.iter().map(|(column, weight)| {
                let products = column[row..row + 4].iter().zip(down).map(|(v, w)| v * w);
                weight * (products.sum::<f64>().exp() + soft)
            });
            let factor = correction.map_or(1.0, |(table, place)| table.held(place, log_u));
            factor * terms.sum::<f64>()
        }
    }
}

/// Positive values on an even grid, with a bicubic spline through their logarithms.
#[derive(Clone, Debug, PartialEq)]
pub struct GauntTable {
    first: [f64; 2],
    step: f64,
    /// The B-splines along γ², which are two more than the table's columns.
    columns: usize,
    coefficients: Vec<f64>,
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
        let logarithms: Vec<f64> = values.iter().map(|value| value.ln()).collect();
        let rows: Vec<Vec<f64>> = logarithms
            .chunks(columns)
            .map(b_spline_coefficients)
            .collect();
        let columns = columns + 2;
        let mut coefficients = vec![0.0; columns * (rows.len() + 2)];
        for column in 0..columns {
            let down: Vec<f64> = rows.iter().map(|row| row[column]).collect();
            for (row, coefficient) in b_spline_coefficients(&down).into_iter().enumerate() {
                coefficients[row * columns + column] = coefficient;
            }
        }
        Ok(Self {
            first: [first_log_gamma2, first_log_u],
            step,
            columns,
            coefficients,
        })
    }

    /// G at log₁₀(q² Ry/kT) and log₁₀(E/kT). Below the lowest energy it follows the soft-photon
    /// limit, -(√3/π) ln E, down to 1e-300 kT; beyond the other borders it is constant.
    pub fn at(&self, log_gamma2: f64, log_u: f64) -> f64 {
        self.held(log_gamma2, log_u) + self.soft_photons(log_u)
    }

    /// What G gains below the lowest energy.
    fn soft_photons(&self, log_u: f64) -> f64 {
        let decades_below = (self.first[1] - log_u.max(-300.0)).max(0.0);
        3f64.sqrt() / PI * LN_10 * decades_below
    }

    /// The B-splines along u that are not zero at `log_u`.
    fn rows_at(&self, log_u: f64) -> (usize, [f64; 4]) {
        let rows = self.coefficients.len() / self.columns;
        b_splines((log_u - self.first[1]) / self.step, rows)
    }

    /// The coefficients of the B-splines along u, at one γ².
    fn column(&self, log_gamma2: f64) -> Vec<f64> {
        let (first, across) = b_splines((log_gamma2 - self.first[0]) / self.step, self.columns);
        let rows = self.coefficients.chunks_exact(self.columns);
        rows.map(|row| {
            row[first..first + 4]
                .iter()
                .zip(across)
                .map(|(v, w)| v * w)
                .sum()
        })
        .collect()
    }

    /// The spline, constant beyond every border.
    pub(crate) fn held(&self, log_gamma2: f64, log_u: f64) -> f64 {
        let (column, across) = b_splines((log_gamma2 - self.first[0]) / self.step, self.columns);
        let (row, down) = self.rows_at(log_u);
        let mut sum = 0.0;
        for (offset, weight) in down.iter().enumerate() {
            let values = &self.coefficients[(row + offset) * self.columns + column..][..4];
            sum += weight * values.iter().zip(across).map(|(v, w)| v * w).sum::<f64>();
        }
        sum.exp()
    }
}

/// The first of the four B-splines, of `count`, that are not zero at `place`, and their values.
fn b_splines(place: f64, count: usize) -> (usize, [f64; 4]) {
    let place = place.clamp(0.0, (count - 3) as f64);
    let first = (place as usize).min(count - 4);
    let t = place - first as f64;
    let inner = |t: f64| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    (
        first,
        [
            (1.0 - t).powi(3) / 6.0,
            inner(t),
            inner(1.0 - t),
            t.powi(3) / 6.0,
        ],
    )
}
