//! CHIANTI's scaled splines for ionization (Dere 2007, A&A 466, 771).
//!
//! The splines are natural ones, which match Dere's own table of rates best: with not-a-knot ends,
//! that of Cr I is negative above the threshold.

use std::f64::consts::{E, PI};
use std::sync::LazyLock;

use crate::constants::{BOLTZMANN_EV_PER_K, ELECTRON_MASS_EV, LIGHT_CM_PER_S};
use crate::{InvalidData, Spline, require};

/// √(2π/k) ħ² / m^1.5: the excitation rate is this times Υ T^-½ exp(-ΔE/kT), in cm³/s.
const COLLISION_CM3_PER_S: f64 = 8.629_132e-6;

/// Direct ionization and excitation-autoionization of one ion.
#[derive(Clone, Debug, PartialEq)]
pub struct ChiantiIonization {
    /// One for each shell.
    pub direct: Vec<DirectIonization>,
    /// One for each transition.
    pub excitations: Vec<Autoionization>,
}

impl ChiantiIonization {
    /// The rate in cm³/s.
    pub fn at(&self, temperature_k: f64) -> f64 {
        let direct = self.direct.iter().map(|shell| shell.at(temperature_k));
        let indirect = self.excitations.iter().map(|one| one.at(temperature_k));
        direct.chain(indirect).sum()
    }
}

/// A shell's cross section, 1e-14 cm² eV² (ln u + 1) y(x) / (u I²), with u = E/I and
/// x = 1 - ln f / ln(u - 1 + f).
#[derive(Clone, Debug, PartialEq)]
pub struct DirectIonization {
    energy_ev: f64,
    f: f64,
    y: Spline,
}

/// Nodes z and weights for ∫₀^∞ g(z) exp(-z) dz: the trapezoidal rule in s, with
/// z = exp(s - exp(-s)). Unlike Gauss-Laguerre's, they resolve the threshold when kT ≫ I.
static MAXWELL_RULE: LazyLock<[(f64, f64); 24]> = LazyLock::new(|| {
    const STEP: f64 = 0.25;
    std::array::from_fn(|node| {
        let s = STEP * node as f64 - 2.5;
        let z = (s - (-s).exp()).exp();
        (z, STEP * z * (1.0 + (-s).exp()) * (-z).exp())
    })
});

impl DirectIonization {
    /// From the threshold I, the scale f, and y at the nodes x.
    pub fn new(energy_ev: f64, f: f64, x: &[f64], y: &[f64]) -> Result<Self, InvalidData> {
        require(energy_ev > 0.0, "the threshold must be positive")?;
        require(f > 1.0, "the scale parameter must exceed 1")?;
        let y = Spline::natural(x, y)?;
        Ok(Self { energy_ev, f, y })
    }

    /// ⟨σv⟩ = √(8kT/πm) exp(-I/kT) ∫ (I/kT + z) σ(I + z kT) exp(-z) dz.
    fn at(&self, temperature_k: f64) -> f64 {
        let kt = BOLTZMANN_EV_PER_K * temperature_k;
        let (t, log_f) = (kt / self.energy_ev, self.f.ln());
        let integral: f64 = (MAXWELL_RULE.iter())
            .map(|&(z, weight)| {
                let x = 1.0 - log_f / (z * t + self.f).ln();
                weight * ((1.0 + z * t).ln() + 1.0) * self.y.clamped(x).max(0.0)
            })
            .sum();
        let speed = LIGHT_CM_PER_S * (8.0 * kt / (PI * ELECTRON_MASS_EV)).sqrt();
        1e-14 * speed * (-1.0 / t).exp() * integral / (kt * self.energy_ev)
    }
}

/// An excitation that ends in autoionization, with its collision strength Υ scaled after Burgess &
/// Tully (1992) and already divided by the weight of the ground level.
#[derive(Clone, Debug, PartialEq)]
pub struct Autoionization {
    transition_type: usize,
    energy_ev: f64,
    c: f64,
    y: Spline,
}

impl Autoionization {
    /// From Burgess & Tully's type (1 to 4), ΔE, their scale C, and y at even steps from 0 to 1.
    pub fn new(
        transition_type: usize,
        energy_ev: f64,
        c: f64,
        y: &[f64],
    ) -> Result<Self, InvalidData> {
        require(
            (1..=4).contains(&transition_type),
            "the type of transition must be 1 to 4",
        )?;
        require(energy_ev > 0.0, "the energy must be positive")?;
        let least = if matches!(transition_type, 1 | 4) {
            1.0
        } else {
            0.0
        };
        require(
            c > least,
            "the scale parameter is too small for this type of transition",
        )?;
        let x: Vec<f64> = (0..y.len())
            .map(|node| node as f64 / (y.len() - 1) as f64)
            .collect();
        let y = Spline::natural(&x, y)?;
        Ok(Self {
            transition_type,
            energy_ev,
            c,
            y,
        })
    }

    fn at(&self, temperature_k: f64) -> f64 {
        let (t, c) = (BOLTZMANN_EV_PER_K * temperature_k / self.energy_ev, self.c);
        let logarithmic = || self.y.at(1.0 - c.ln() / (t + c).ln());
        let upsilon = match self.transition_type {
            1 => logarithmic() * (t + E).ln(),
            2 => self.y.at(t / (t + c)),
            3 => self.y.at(t / (t + c)) / (t + 1.0),
            _ => logarithmic() * (t + c).ln(),
        };
        COLLISION_CM3_PER_S * upsilon.max(0.0) * (-1.0 / t).exp() / temperature_k.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With y = 1 the integral is 1 + exp(1/t) E₁(1/t).
    #[test]
    fn the_maxwell_average_matches_its_closed_form() {
        let shell = DirectIonization::new(100.0, 2.0, &[0.0, 1.0], &[1.0, 1.0]).unwrap();
        for t in [0.01, 0.3, 1.0, 30.0, 1e4] {
            let kt = 100.0 * t;
            let speed = 6.692_383e7 * f64::sqrt(kt);
            let exact = 1e-16 * speed / kt * ((-1.0 / t).exp() * (1.0 + crate::scaled_e1(1.0 / t)));
            let rate = shell.at(kt / BOLTZMANN_EV_PER_K);
            assert!((rate / exact - 1.0).abs() < 1e-5, "{rate} {exact} at {t}");
        }
    }
}
