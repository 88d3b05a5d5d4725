//! Simple sources, for tests and calibration.

use super::{BeamShape, Checked, LARGEST, check_wavelength, given, require, unit};
use glam::DVec3;
use photora_kernel_optical::source::{BeamSource, Emission};

/// A simple source. Its photons start at time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    /// Where its photons start, and where they go.
    pub shape: BeamShape,
    /// Its centre.
    pub position_mm: [f64; 3],
    /// Of a pencil or disc, of any length.
    pub direction: [f64; 3],
    /// Of a ball or disc.
    pub radius_mm: f64,
    /// The spectrum is flat in wavelength between these.
    pub wavelength_nm: [f64; 2],
    /// A vector whose part across each photon is its polarisation; with none, that is linear at a
    /// uniform angle.
    pub polarisation: Option<[f64; 3]>,
}

impl Default for Beam {
    fn default() -> Self {
        Self {
            shape: BeamShape::Point,
            position_mm: [0.0; 3],
            direction: [0.0, 0.0, 1.0],
            radius_mm: 0.0,
            wavelength_nm: [420.0; 2],
            polarisation: None,
        }
    }
}

impl Beam {
    pub(super) fn emission(&self) -> Checked<Emission> {
        for (name, values) in [
            ("position", &self.position_mm[..]),
            ("direction", &self.direction),
            ("radius", &[self.radius_mm]),
            ("polarisation", &self.polarisation.unwrap_or_default()),
        ] {
            require(values.iter().all(|value| value.abs() < LARGEST), || {
                format!("the {name} {values:?} is not finite, or is too large")
            })?;
        }
        require(self.radius_mm >= 0.0, || {
            format!("the radius {} mm is negative", self.radius_mm)
        })?;
        self.wavelength_nm
            .into_iter()
            .try_for_each(check_wavelength)?;
        let direction = match self.shape {
            BeamShape::Point | BeamShape::Ball => DVec3::ZERO,
            BeamShape::Pencil | BeamShape::Disc => unit(self.direction.into(), "direction")?,
        };
        let mut polarisation = DVec3::ZERO;
        if let Some(vector) = self.polarisation {
            polarisation = unit(vector.into(), "polarisation")?;
            if direction != DVec3::ZERO {
                given::check_across(direction, polarisation)?;
            }
        }
        let source = BeamSource {
            direction: direction.to_array().into(),
            shape: self.shape as u32,
            polarisation: polarisation.to_array().into(),
            radius_mm: self.radius_mm as f32,
            wavelength_nm: self.wavelength_nm.map(|wavelength| wavelength as f32),
        };
        Ok(Emission::beam(self.position_mm, 0.0, &source))
    }
}
