//! CHIANTI's scaled splines for ionization.

use crate::DereFit;

/// Direct ionization and excitation-autoionization of one ion.
#[derive(Clone, Debug, PartialEq)]
pub struct ChiantiIonization(pub DereFit);

impl ChiantiIonization {
    /// The rate in cm³/s.
    pub fn at(&self, temperature_k: f64) -> f64 {
        self.0.at(temperature_k)
    }
}
