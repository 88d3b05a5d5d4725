//! Where and when along a particle's step a photon starts.

use super::Draft;
use bytemuck::{Pod, Zeroable};
use photora_kernel_base::Vector;
use photora_kernel_base::math::{fma, reciprocal, sqrt};

/// One step of a particle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Track {
    /// The unit vector from its start to its end.
    pub direction: Vector,
    /// The distance from its start to its end.
    pub chord_mm: f32,
    /// The length of its path, which may be curved.
    pub length_mm: f32,
    /// The speed at its start.
    pub speed_mm_per_ns: f32,
    /// The speed at its end, less that at its start.
    pub speed_change_mm_per_ns: f32,
    /// The fractions of the step between which it shines.
    pub lit: [f32; 2],
    /// The yield at the first of those over the sum at both; the yield is linear between them.
    pub first_share: f32,
}

impl Track {
    /// Moves a photon to its place on the step, for `uniform` in 0..1.
    ///
    /// A yield that goes from a to b has its square uniform between a² and b². The particle covers
    /// the fraction f at the mean speed v + f Δv / 2, as in Geant4.
    #[inline(always)]
    pub(super) fn place(&self, draft: &mut Draft, uniform: f32) {
        let first = self.first_share;
        let here = sqrt(fma(uniform, fma(-2.0, first, 1.0), first * first));
        let [from, to] = self.lit;
        let fraction = fma(uniform * reciprocal(first + here), to - from, from);
        let speed = fma(
            0.5 * fraction,
            self.speed_change_mm_per_ns,
            self.speed_mm_per_ns,
        );
        draft.offset_mm = self.direction.scaled(fraction * self.chord_mm);
        draft.delay_ns = fraction * self.length_mm * reciprocal(speed);
    }
}
