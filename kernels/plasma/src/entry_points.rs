//! The GPU's entry points. The runtime compiles only those that a run uses.

// Ion fractions.

// Spectra.
photora_kernel_base::map_entry_points! {
    plasma_continuum: crate::continuum::Continuum => crate::continuum::run_thread;
}
