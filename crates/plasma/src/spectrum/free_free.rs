//! Free-free emission of a mixture at one temperature.

use photora_atomic::constants::{BOLTZMANN_EV_PER_K, ERG_PER_EV, FREE_FREE_ERG_CM3_PER_S_EV};
use photora_atomic::{Element, FreeFreeGaunt, Ion};

/// A charge with less than this share of Σ q² n_q is left out.
const LEAST_SHARE: f64 = 1e-10;

/// The free-free emission of one state of a plasma.
pub(super) struct FreeFree<'a> {
    gaunt: &'a FreeFreeGaunt,
    temperature_k: f64,
    /// The charges that matter, each with its 1.65429e-23 q² n_q T^-½ in eV cm³/s per eV.
    strengths: Vec<(usize, f64)>,
}

impl<'a> FreeFree<'a> {
    pub fn new(
        gaunt: &'a FreeFreeGaunt,
        temperature_k: f64,
        ions: &[Ion],
        populations: &[f64],
    ) -> Self {
        let constant = FREE_FREE_ERG_CM3_PER_S_EV / ERG_PER_EV / temperature_k.sqrt();
        let mut strengths: Vec<_> = (0..=Element::COUNT).map(|charge| (charge, 0.0)).collect();
        for (ion, population) in ions.iter().zip(populations) {
            strengths[ion.charge()].1 += constant * ion.charge().pow(2) as f64 * population;
        }
        let total: f64 = strengths.iter().map(|(_, strength)| strength.abs()).sum();
        strengths.retain(|(_, strength)| strength.abs() > LEAST_SHARE * total);
        Self {
            gaunt,
            temperature_k,
            strengths,
        }
    }

    /// Photons in cm³/s per eV, per n_e n_H, without the factor exp(−E/kT).
    pub fn photons(&self) -> impl Fn(f64) -> f64 {
        let power = self.gaunt.weighted_sum(self.temperature_k, &self.strengths);
        move |energy_ev| power(energy_ev) / energy_ev
    }

    /// The same, charge by charge, for the reference.
    pub fn photons_by_charge(&self, energy_ev: f64) -> f64 {
        let powers = self.strengths.iter().map(|&(charge, strength)| {
            strength * self.gaunt.at(charge, self.temperature_k, energy_ev)
        });
        powers.sum::<f64>() / energy_ev
    }

    /// The power at all energies in erg cm³/s, per n_e n_H.
    ///
    /// With E/kT = exp(t − exp(−t)) the integrand falls doubly exponentially at both ends, where
    /// trapezoids converge exponentially (Takahasi and Mori 1974).
    pub fn power(&self) -> f64 {
        const STEP: f64 = 0.4;
        let kt = BOLTZMANN_EV_PER_K * self.temperature_k;
        let photons = self.photons();
        let powers = (-7..=8).map(|node| {
            let t = STEP * f64::from(node);
            let u = (t - (-t).exp()).exp();
            let width_ev = kt * u * (1.0 + (-t).exp()) * STEP;
            photons(kt * u) * kt * u * (-u).exp() * width_ev
        });
        ERG_PER_EV * powers.sum::<f64>()
    }
}
