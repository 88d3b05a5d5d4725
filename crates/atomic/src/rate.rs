//! Rate coefficients as functions of temperature, in their published forms.

use crate::chianti::ChiantiIonization;
use crate::constants::BOLTZMANN_EV_PER_K;
use crate::{InvalidData, Spline, require, scaled_e1};

/// An ionization or recombination rate coefficient.
#[derive(Clone, Debug, PartialEq)]
pub enum Rate {
    /// No such process.
    Zero,
    /// Ionization after Dere (2007).
    Dere(DereFit),
    /// Ionization from CHIANTI's scaled splines.
    Chianti(ChiantiIonization),
    /// Ionization after Voronov (1997): A (1 + P √U) U^K exp(-U) / (X + U), U = dE/kT.
    Voronov {
        /// dE.
        energy_ev: f64,
        /// P.
        p: f64,
        /// A in cm³/s.
        a: f64,
        /// X.
        x: f64,
        /// K.
        k: f64,
    },
    /// Radiative recombination after Badnell (2006): A / (u (1+u)^(1-b) (1+v)^(1+b)), with
    /// b = B + C exp(-T2/T), u = √(T/T0) and v = √(T/T1).
    BadnellRadiative {
        /// A in cm³/s.
        a: f64,
        /// B.
        b: f64,
        /// T0.
        t0_k: f64,
        /// T1.
        t1_k: f64,
        /// C, zero in the short form.
        c: f64,
        /// T2, zero in the short form.
        t2_k: f64,
    },
    /// Dielectronic recombination after Badnell et al. (2003): T^-1.5 Σ c exp(-E/T), as pairs of
    /// c in cm³ K^1.5 / s and E in K.
    BadnellDielectronic(Vec<(f64, f64)>),
    /// Dielectronic recombination after Mazzotta et al. (1998): (kT)^-1.5 Σ c exp(-E/kT), as pairs
    /// of c in cm³ eV^1.5 / s and E in eV.
    Mazzotta(Vec<(f64, f64)>),
    /// Dielectronic recombination after Shull & Van Steenberg (1982):
    /// A T^-1.5 exp(-T0/T) (1 + B exp(-T1/T)).
    Shull {
        /// A in cm³ K^1.5 / s.
        a: f64,
        /// B.
        b: f64,
        /// T0.
        t0_k: f64,
        /// T1.
        t1_k: f64,
    },
    /// A (T / 1e4 K)^-exponent.
    PowerLaw {
        /// A in cm³/s.
        a: f64,
        /// The exponent, positive for a falling rate.
        exponent: f64,
    },
    /// Values at listed temperatures.
    Table(RateTable),
    /// A computed rate: its natural logarithm over that of T, and a power law beyond.
    Spline(Spline),
}

impl Rate {
    /// Every form is evaluated at a temperature within these, so that no power overflows.
    const LIMITS_K: [f64; 2] = [1e-3, 1e15];

    /// The rate in cm³/s: finite and never negative, also outside [`Rate::range_k`].
    pub fn at(&self, temperature_k: f64) -> f64 {
        let t = temperature_k.clamp(Self::LIMITS_K[0], Self::LIMITS_K[1]);
        let rate = match *self {
            Self::Zero => 0.0,
            Self::Dere(ref fit) => fit.at(t),
            Self::Chianti(ref fit) => fit.at(t),
            Self::Voronov {
                energy_ev,
                p,
                a,
                x,
                k,
            } => {
                let u = energy_ev / (BOLTZMANN_EV_PER_K * t);
                a * (1.0 + p * u.sqrt()) * u.powf(k) * (-u).exp() / (x + u)
            }
            Self::BadnellRadiative {
                a,
                b,
                t0_k,
                t1_k,
                c,
                t2_k,
            } => {
                let b = b + c * (-t2_k / t).exp();
                let (u, v) = ((t / t0_k).sqrt(), (t / t1_k).sqrt());
                a / (u * (1.0 + u).powf(1.0 - b) * (1.0 + v).powf(1.0 + b))
            }
            Self::BadnellDielectronic(ref terms) => resonances(terms, t),
            Self::Mazzotta(ref terms) => resonances(terms, BOLTZMANN_EV_PER_K * t),
            Self::Shull { a, b, t0_k, t1_k } => resonances(&[(a, t0_k), (a * b, t0_k + t1_k)], t),
            Self::PowerLaw { a, exponent } => a * (t / 1e4).powf(-exponent),
            Self::Table(ref table) => table.at(t),
            Self::Spline(ref spline) => spline.continued(t.ln()).exp(),
        };
        // Some published fits have negative terms, which win far outside their range.
        if rate > 0.0 { rate.min(f64::MAX) } else { 0.0 }
    }

    /// The temperatures between which the form holds for an ion of this charge.
    pub fn range_k(&self, charge: usize) -> [f64; 2] {
        let squared = charge.pow(2).max(1) as f64;
        match self {
            Self::Zero => [0.0, f64::INFINITY],
            Self::Spline(spline) => spline.range().map(f64::exp),
            Self::Table(table) => table.range_k(),
            Self::Voronov { .. } => [1e4, 2e4 / BOLTZMANN_EV_PER_K],
            Self::BadnellRadiative { .. } | Self::BadnellDielectronic(_) => {
                [10.0 * squared, 1e7 * squared]
            }
            // Dere's fits start where kT is about I/30. Below that their threshold law holds.
            Self::Dere(fit) => [fit.lowest_k.min(1e4), 1e9],
            Self::Chianti(_) | Self::Mazzotta(_) | Self::Shull { .. } | Self::PowerLaw { .. } => {
                [1e4, 1e9]
            }
        }
    }
}

/// t^-1.5 Σ c exp(-E/t), with E and t in one unit.
fn resonances(terms: &[(f64, f64)], t: f64) -> f64 {
    terms
        .iter()
        .map(|(c, energy)| c * (-energy / t).exp())
        .sum::<f64>()
        / (t * t.sqrt())
}

/// Dere's (2007) ionization rate: 1e-6 t^-½ I^-1.5 E₁(1/t) r(x), with t = kT/I and
/// x = 1 - ln 2 / ln(t + 2).
#[derive(Clone, Debug, PartialEq)]
pub struct DereFit {
    /// I.
    pub energy_ev: f64,
    /// The lowest temperature of the fit.
    pub lowest_k: f64,
    /// r(x), held at its end values beyond the nodes.
    pub scaled_rate: Spline,
}

impl DereFit {
    /// The rate in cm³/s.
    pub fn at(&self, temperature_k: f64) -> f64 {
        let t = BOLTZMANN_EV_PER_K * temperature_k / self.energy_ev;
        let x = 1.0 - std::f64::consts::LN_2 / (t + 2.0).ln();
        let e1 = scaled_e1(1.0 / t) * (-1.0 / t).exp();
        1e-6 * e1 * self.scaled_rate.clamped(x) / (self.energy_ev * (t * self.energy_ev).sqrt())
    }
}

/// Rates at listed temperatures: exact at those, a power law between them (linear in log T next
/// to a zero), and the end values beyond them.
#[derive(Clone, Debug, PartialEq)]
pub struct RateTable {
    temperatures_k: Vec<f64>,
    rates: Vec<f64>,
}

impl RateTable {
    /// A temperature this near to a listed one, relatively, is that one: `10^x` is not rounded
    /// alike everywhere.
    const SAME: f64 = 1e-13;

    /// A table from increasing temperatures and their rates in cm³/s.
    pub fn new(temperatures_k: Vec<f64>, rates: Vec<f64>) -> Result<Self, InvalidData> {
        require(
            !rates.is_empty(),
            "a rate table needs at least one temperature",
        )?;
        require(
            temperatures_k.len() == rates.len(),
            "a rate table needs one rate for each temperature",
        )?;
        require(
            temperatures_k.iter().all(|t| t.is_finite() && *t > 0.0),
            "a rate table's temperatures must be positive and finite",
        )?;
        require(
            temperatures_k.is_sorted_by(|a, b| a < b),
            "a rate table's temperatures must increase",
        )?;
        require(
            rates.iter().all(|rate| rate.is_finite() && *rate >= 0.0),
            "rates must be finite and not negative",
        )?;
        Ok(Self {
            temperatures_k,
            rates,
        })
    }

    /// The listed temperatures.
    pub fn temperatures_k(&self) -> &[f64] {
        &self.temperatures_k
    }

    /// The rate in cm³/s.
    pub fn at(&self, temperature_k: f64) -> f64 {
        let above = self
            .temperatures_k
            .partition_point(|&t| t <= temperature_k * (1.0 + Self::SAME));
        let below = above.saturating_sub(1);
        let start_k = self.temperatures_k[below];
        if above == 0 || above == self.rates.len() || temperature_k <= start_k * (1.0 + Self::SAME)
        {
            return self.rates[below];
        }
        let share = (temperature_k / start_k).ln() / (self.temperatures_k[above] / start_k).ln();
        let (start, end) = (self.rates[below], self.rates[above]);
        if start > 0.0 && end > 0.0 {
            (start.ln() + share * (end.ln() - start.ln())).exp()
        } else {
            start + share * (end - start)
        }
    }

    fn range_k(&self) -> [f64; 2] {
        [
            self.temperatures_k[0],
            self.temperatures_k[self.rates.len() - 1],
        ]
    }
}
