//! The GPU's entry points. The runtime compiles only those that a run uses.

// Ion fractions.
photora_kernel_base::map_entry_points! {
    ions_single: crate::ions::Ionization<f32> => crate::ions::Ionization::run_unrolled;
    ions_double: crate::ions::Ionization<f64> => crate::ions::Ionization::run_unrolled;
}

// Spectra.
photora_kernel_base::map_entry_points! {
    plasma_continuum: crate::continuum::Continuum => crate::continuum::run_thread;
}
