//! What a spectrum is asked for.

use crate::PlasmaError;
use photora_atomic::Abundances;

/// Photons below this energy in the plasma's frame are not counted, since the number of free-free
/// photons diverges towards 0. It is the plasma frequency of 7e8 electrons per cm³.
pub const LOWEST_PHOTON_EV: f64 = 1e-6;
/// The highest edge, in the plasma's frame.
const HIGHEST_PHOTON_EV: f64 = 1e9;
const MOST_BINS: usize = 2_000_000;

/// How a bin is integrated. The first three pick their order bin by bin, for an error of 2e-7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quadrature {
    /// Gauss-Legendre rules: the fastest.
    #[default]
    Gauss,
    /// Composite Simpson rules.
    Simpson,
    /// Romberg's extrapolation of trapezoids.
    Romberg,
    /// The reference: adaptive, level by level and bin by bin, on the CPU, and far slower.
    Adaptive,
}

/// The processes that emit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processes {
    /// The radiative recombination continuum.
    pub recombination: bool,
    /// Free-free emission.
    pub free_free: bool,
}

impl Processes {
    /// Both.
    pub const ALL: Self = Self {
        recombination: true,
        free_free: true,
    };
    /// Recombination alone.
    pub const RECOMBINATION: Self = Self {
        free_free: false,
        ..Self::ALL
    };
    /// Free-free alone.
    pub const FREE_FREE: Self = Self {
        recombination: false,
        ..Self::ALL
    };
}

/// All that spectra depend on, besides the atomic data and the cells.
#[derive(Clone, Debug, PartialEq)]
pub struct SpectrumSettings {
    /// The edges of the bins as observed, increasing, from 0 or above.
    pub edges_ev: Vec<f64>,
    /// The elements that emit.
    pub abundances: Abundances,
    /// The processes that emit.
    pub processes: Processes,
    /// z. Energies and the rate of photons are both divided by 1 + z, as in XSPEC's `apec`.
    pub redshift: f64,
    /// How bins are integrated.
    pub quadrature: Quadrature,
}

impl SpectrumSettings {
    /// Both processes, at rest, by Gauss's rules.
    pub fn new(edges_ev: Vec<f64>, abundances: Abundances) -> Self {
        Self {
            edges_ev,
            abundances,
            processes: Processes::ALL,
            redshift: 0.0,
            quadrature: Quadrature::Gauss,
        }
    }

    /// The number of bins.
    pub fn bins(&self) -> usize {
        self.edges_ev.len().saturating_sub(1)
    }

    /// What the user should know about spectra with these settings.
    pub fn warnings(&self) -> Vec<String> {
        let is_cut = |edge: &f64| edge * (1.0 + self.redshift) < LOWEST_PHOTON_EV;
        if !(self.processes.free_free && self.edges_ev.first().is_some_and(is_cut)) {
            return Vec::new();
        }
        vec![format!(
            "the number of free-free photons diverges towards 0 eV, so those below \
             {LOWEST_PHOTON_EV:e} eV are not counted; the lowest bin depends on that choice"
        )]
    }

    /// Refuses settings that cannot be used.
    pub fn check(&self) -> Result<(), PlasmaError> {
        let refuse = |cause| Err(PlasmaError::Input(cause));
        let (edges, bins) = (&self.edges_ev, self.bins());
        if !(self.redshift.is_finite() && self.redshift > -1.0) {
            return refuse(format!(
                "the redshift is {}; it must be finite and above -1",
                self.redshift
            ));
        }
        if !(1..=MOST_BINS).contains(&bins) {
            return refuse(format!(
                "the energy grid has {bins} bins; it must have 1 to {MOST_BINS}"
            ));
        }
        let highest_ev = HIGHEST_PHOTON_EV / (1.0 + self.redshift);
        for (index, &edge) in edges.iter().enumerate() {
            if !(0.0..=highest_ev).contains(&edge) {
                return refuse(format!(
                    "energy edge {index} is {edge:?} eV; it must be in 0 to {highest_ev:.3e} eV"
                ));
            }
            if index > 0 && edge <= edges[index - 1] {
                return refuse(format!(
                    "energy edge {index} is {edge:?} eV, not above the {:?} eV before it",
                    edges[index - 1]
                ));
            }
        }
        if !(self.processes.recombination || self.processes.free_free) {
            return refuse("no process is chosen".to_owned());
        }
        Ok(())
    }

    /// Where a bin starts in the plasma's frame, and its width there, without the uncounted photons.
    pub(super) fn emitted_bin_ev(&self, bin: usize) -> (f64, f64) {
        let (lower, upper) = (self.edges_ev[bin], self.edges_ev[bin + 1]);
        let stretch = 1.0 + self.redshift;
        if lower * stretch < LOWEST_PHOTON_EV {
            let width = upper * stretch - LOWEST_PHOTON_EV;
            return (LOWEST_PHOTON_EV, width.max(0.0));
        }
        // The difference comes first, which is exact for a narrow bin.
        (lower * stretch, (upper - lower) * stretch)
    }
}
