//! Simple sources, for tests and calibration.

use super::{Draft, energy_ev};
use bytemuck::{Pod, Zeroable};
use photora_kernel_base::Vector;
use photora_kernel_base::math::{exp2, fma, log2, sin_cos_turns, sqrt};

/// Where a beam's photons start, and where they go.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BeamShape {
    /// From one point, in all directions.
    #[default]
    Point,
    /// From a uniform ball, in all directions.
    Ball,
    /// From one point, in one direction.
    Pencil,
    /// From a uniform disc, along its normal.
    Disc,
}

/// A beam.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct BeamSource {
    /// The unit direction of a pencil or disc.
    pub direction: Vector,
    /// A [`BeamShape`].
    pub shape: u32,
    /// Its part across the direction is the polarisation; zero for a random one.
    pub polarisation: Vector,
    /// Of a ball or disc; otherwise 0.
    pub radius_mm: f32,
    /// The spectrum is flat in wavelength between these.
    pub wavelength_nm: [f32; 2],
}

impl BeamSource {
    #[inline(always)]
    pub(super) fn is_ball(&self) -> bool {
        self.shape == BeamShape::Ball as u32
    }

    /// A ball, and only a ball, takes `more`.
    #[inline(always)]
    pub(super) fn draft(
        &self,
        uniforms: [f32; 3],
        more: Option<[f32; 4]>,
        azimuth: (f32, f32),
    ) -> Draft {
        let [turns, height, colour] = uniforms;
        let [least, greatest] = self.wavelength_nm;
        let energy_ev = energy_ev(fma(colour, greatest - least, least));
        let mut draft = Draft::along(self.direction, energy_ev, azimuth);
        draft.polarisation = self.polarisation;
        if self.shape <= BeamShape::Ball as u32 {
            draft.axis = Vector::isotropic(turns, height);
        } else if self.shape == BeamShape::Disc as u32 {
            let (sine, cosine) = sin_cos_turns(turns);
            let radius = self.radius_mm * sqrt(height);
            draft.sideways_mm = [radius * cosine, radius * sine];
        }
        if let Some(more) = more {
            let radius = self.radius_mm * exp2(log2(more[2]) * (1.0 / 3.0));
            draft.offset_mm = Vector::isotropic(more[0], more[1]).scaled(radius);
        }
        draft
    }
}
