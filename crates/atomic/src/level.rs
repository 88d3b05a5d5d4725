//! The levels into which an ion captures, and their photoionization cross sections.

use std::sync::Arc;

use crate::constants::{BOLTZMANN_EV_PER_K, ELECTRON_MASS_EV, KRAMERS_CM2_EV, LIGHT_CM_PER_S};
use crate::{InvalidData, Spline, require};

/// A level of the recombined ion, or a bundle of high shells that stands for all of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// The binding energy I, where the level's continuum starts.
    pub binding_ev: f64,
    /// g/g₊: the level's statistical weight over that of the capturing ion's ground state.
    pub weight_ratio: f64,
    /// The photoionization cross section.
    pub cross_section: CrossSection,
}

impl Level {
    /// The cross section in cm². It is smooth from the edge up and is not cut off below the edge.
    pub fn cross_section_cm2(&self, energy_ev: f64) -> f64 {
        match &self.cross_section {
            CrossSection::Verner1995(fit) => fit.at(energy_ev),
            CrossSection::Verner1996(fit) => fit.at(energy_ev),
            CrossSection::Hydrogenic { n, gaunt } => {
                let ratio = energy_ev / self.binding_ev;
                KRAMERS_CM2_EV * gaunt.at(ratio) / (n * ratio * ratio * energy_ev)
            }
        }
    }

    /// The part of the Milne relation without temperature: √(2/π) c (g/g₊) E² σ(E) (mc²)^-1.5.
    /// Times (kT)^-1.5 exp(-(E-I)/kT), it is [`Level::emissivity`] above the edge.
    pub fn milne_factor(&self, energy_ev: f64) -> f64 {
        let constant = (std::f64::consts::FRAC_2_PI / ELECTRON_MASS_EV).sqrt() * LIGHT_CM_PER_S
            / ELECTRON_MASS_EV;
        constant * self.weight_ratio * energy_ev * energy_ev * self.cross_section_cm2(energy_ev)
    }

    /// Recombination photons in cm³/s per eV, per n_e n_ion, into all directions.
    pub fn emissivity(&self, energy_ev: f64, temperature_k: f64) -> f64 {
        if energy_ev < self.binding_ev {
            return 0.0;
        }
        let kt = BOLTZMANN_EV_PER_K * temperature_k;
        self.milne_factor(energy_ev) * ((self.binding_ev - energy_ev) / kt).exp() / (kt * kt.sqrt())
    }
}

/// The form of a photoionization cross section.
#[derive(Clone, Debug, PartialEq)]
pub enum CrossSection {
    /// A whole subshell after Verner & Yakovlev (1995).
    Verner1995(Verner1995),
    /// A ground state after Verner et al. (1996).
    Verner1996(Verner1996),
    /// One electron: Kramers' 1.075812e-16 I² / (n E³), times a Gaunt factor that is either
    /// computed or from the tables of Karzas & Latter (1961).
    Hydrogenic {
        /// The principal quantum number; not whole for a bundle of shells.
        n: f64,
        /// The Gaunt factor, which many levels share.
        gaunt: Arc<BoundFreeGaunt>,
    },
}

/// σ₀ ((y-1)² + y_w²) y^(P/2-5.5-l) (1 + √(y/y_a))^-P, with y = E/E₀.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verner1995 {
    /// The subshell's orbital quantum number.
    pub l: u8,
    /// E₀.
    pub e0_ev: f64,
    /// σ₀ in 1e-18 cm².
    pub sigma0_mb: f64,
    /// y_a.
    pub ya: f64,
    /// P.
    pub p: f64,
    /// y_w.
    pub yw: f64,
}

impl Verner1995 {
    /// The cross section in cm².
    pub fn at(&self, energy_ev: f64) -> f64 {
        let y = energy_ev / self.e0_ev;
        let fall = verner_fall(y, self.ya, self.p, 5.5 + f64::from(self.l));
        1e-18 * self.sigma0_mb * ((y - 1.0).powi(2) + self.yw * self.yw) * fall
    }
}

/// σ₀ ((x-1)² + y_w²) y^(P/2-5.5) (1 + √(y/y_a))^-P, with x = E/E₀ - y₀ and y = √(x² + y₁²).
/// The fit is continued past the next inner edge, where it ends: capture still fills the outer shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verner1996 {
    /// E₀.
    pub e0_ev: f64,
    /// σ₀ in 1e-18 cm².
    pub sigma0_mb: f64,
    /// y_a.
    pub ya: f64,
    /// P.
    pub p: f64,
    /// y_w.
    pub yw: f64,
    /// y₀.
    pub y0: f64,
    /// y₁.
    pub y1: f64,
}

impl Verner1996 {
    /// The cross section in cm².
    pub fn at(&self, energy_ev: f64) -> f64 {
        let x = energy_ev / self.e0_ev - self.y0;
        let y = (x * x + self.y1 * self.y1).sqrt();
        let fall = verner_fall(y, self.ya, self.p, 5.5);
        1e-18 * self.sigma0_mb * ((x - 1.0).powi(2) + self.yw * self.yw) * fall
    }
}

/// y^(P/2-power) (1 + √(y/y_a))^-P, in logarithms because each factor alone can overflow.
fn verner_fall(y: f64, ya: f64, p: f64, power: f64) -> f64 {
    ((0.5 * p - power) * y.ln() - p * (1.0 + (y / ya).sqrt()).ln()).exp()
}

/// A bound-free Gaunt factor as a function of E/I: a spline in log-log, and a power law beyond it.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundFreeGaunt(Spline);

impl BoundFreeGaunt {
    /// From increasing ratios E/I and the factors there, all positive.
    pub fn from_table(energy_ratios: &[f64], factors: &[f64]) -> Result<Self, InvalidData> {
        require(
            energy_ratios
                .iter()
                .chain(factors)
                .all(|number| *number > 0.0),
            "Gaunt factors and their energies must be positive",
        )?;
        let logarithms = |numbers: &[f64]| numbers.iter().map(|x| x.ln()).collect::<Vec<_>>();
        Spline::not_a_knot(&logarithms(energy_ratios), &logarithms(factors)).map(Self)
    }

    /// The factor at E/I.
    pub fn at(&self, energy_ratio: f64) -> f64 {
        self.0.continued(energy_ratio.ln()).exp()
    }
}
