//! Scintillation light: isotropic, with a tabulated spectrum and a delay.

use super::{Draft, Track};
use bytemuck::{Pod, Zeroable};
use core::f32::consts::LN_2;
use photora_kernel_base::math::{fma, log2};
use photora_kernel_base::{Vector, View};

/// One interval of a spectrum, as a cell of Walker's alias table. Within it the density is flat,
/// because Geant4 inverts its cumulative spectrum linearly.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SpectrumCell {
    /// Where it starts.
    pub from_ev: f32,
    /// How wide it is.
    pub width_ev: f32,
    /// The chance that a draw of this cell stays here.
    pub keep: f32,
    /// The cell that takes the other draws.
    pub alias: u32,
}

/// One decay component of a step's scintillation.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ScintillationSource {
    /// The step.
    pub track: Track,
    /// The first cell of the spectrum.
    pub first_cell: u32,
    /// The number of its cells.
    pub cells: u32,
    /// The means of two exponential delays that add up. The pulse exp(−t/τ) (1 − exp(−t/ρ)), of
    /// decay time τ and rise time ρ, is the sum of delays with means τ and τρ / (τ + ρ).
    pub delays_ns: [f32; 2],
}

impl ScintillationSource {
    #[inline(always)]
    pub(super) fn draft(
        &self,
        spectra: View<SpectrumCell>,
        [turns, height, along]: [f32; 3],
        [which, within, decay, rise]: [f32; 4],
        azimuth: (f32, f32),
    ) -> Draft {
        let scaled = which * self.cells as f32;
        let drawn = (scaled as u32).min(self.cells - 1);
        let mut cell = spectra.get(self.first_cell + drawn);
        if scaled - drawn as f32 >= cell.keep {
            cell = spectra.get(cell.alias);
        }
        let energy_ev = fma(within, cell.width_ev, cell.from_ev);
        let mut draft = Draft::along(Vector::isotropic(turns, height), energy_ev, azimuth);
        self.track.place(&mut draft, along);
        let [slow, fast] = self.delays_ns;
        draft.delay_ns -= LN_2 * fma(slow, log2(decay), fast * log2(rise));
        draft
    }
}
