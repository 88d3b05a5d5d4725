//! The conditions of many zones, as the caller's arrays.

/// The conditions of many zones. Each array has one value (or row) for each zone, or one for all.
#[derive(Clone, Copy, Debug)]
pub struct Zones<'a> {
    /// The number of zones.
    pub count: usize,
    /// The number that messages give to the first.
    pub first_index: usize,
    /// The temperature of the electrons.
    pub electron_temperature_ev: &'a [f64],
    /// That of the ions. If empty, the electrons'.
    pub ion_temperature_ev: &'a [f64],
    /// How dense the plasma is.
    pub density: Density<'a>,
    /// Rows of the elements' shares of the ions, by number, to any scale. If empty, equal shares.
    pub shares: &'a [f64],
    /// The radiation field.
    pub radiation: Radiation<'a>,
    /// The mean chord of the plasma, for the escape of line photons. If empty or 0, all escape.
    pub size_cm: &'a [f64],
    /// A time step from given populations. Without one, the steady state.
    pub step: Option<Step<'a>>,
}

/// How dense the plasma is.
#[derive(Clone, Copy, Debug)]
pub enum Density<'a> {
    /// Free electrons in a cm³.
    Electrons(&'a [f64]),
    /// Grams in a cm³. The electron density follows from the charges.
    Mass(&'a [f64]),
}

/// The radiation field.
#[derive(Clone, Copy, Debug, Default)]
pub enum Radiation<'a> {
    /// No photons.
    #[default]
    None,
    /// A Planck field times a factor.
    Planck {
        /// Its temperature; 0 for no photons.
        temperature_ev: &'a [f64],
        /// The factor.
        dilution: &'a [f64],
    },
    /// Groups of photon energy. There are no photons outside them.
    Groups {
        /// Their rising edges, the same for all zones.
        edges_ev: &'a [f64],
        /// Rows of the groups' mean intensities, in erg/(cm² s sr eV).
        intensities: &'a [f64],
    },
}

/// A time step at constant conditions. The densities, the lowering and the escape of lines have
/// their final values throughout.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its length.
    pub seconds: &'a [f64],
    /// Rows of the populations at its start: the levels of each element in turn, each element to
    /// any scale.
    pub populations: &'a [f64],
}

impl<'a> Zones<'a> {
    /// Thin zones without radiation, in a steady state.
    pub fn new(count: usize, electron_temperature_ev: &'a [f64], density: Density<'a>) -> Self {
        Self {
            count,
            first_index: 0,
            electron_temperature_ev,
            ion_temperature_ev: &[],
            density,
            shares: &[],
            radiation: Radiation::None,
            size_cm: &[],
            step: None,
        }
    }
}
