//! Torch gensteps.

use super::genstep::TorchStep;
use super::{Checked, check_wavelength, require, unit};
use glam::{DVec3, Vec3};
use photora_kernel_optical::HC_EV_NM;
use photora_kernel_optical::source::{Emission, TorchShape, TorchSource};
use std::f64::consts::TAU;

impl TorchStep {
    /// Its emission, and the centre of that.
    pub(super) fn emission(&self) -> Checked<(Emission, DVec3)> {
        use TorchShape::{Disc, Line, MarsagliaSphere, Point, Sphere};
        let mut shapes = TorchShape::ALL.into_iter();
        let shape = shapes
            .find(|&shape| shape as u32 == self.shape)
            .ok_or_else(|| {
                format!(
                    "unknown torch shape {}; known are 1 (disc), 2 (line), 3 (point), 4 (circle), \
                 5 (rectangle), 6 and 7 (sphere)",
                    self.shape
                )
            })?;
        check_wavelength(self.wavelength_nm.into())?;
        let mut centre = DVec3::from(self.head.position());
        let mut source = TorchSource {
            direction: Default::default(),
            shape: self.shape,
            zenith: self.zenith,
            azimuth: self.azimuth,
            radius_mm: self.radius_mm,
            energy_ev: (HC_EV_NM / f64::from(self.wavelength_nm)) as f32,
            phase: [-1.0, 0.0],
            photons: self.head.photons,
        };
        if matches!(shape, Disc | Line | Point) {
            let direction = unit(Vec3::from(self.direction).as_dvec3(), "direction")?;
            source.direction = direction.to_array().into();
        }
        if matches!(shape, Disc | TorchShape::Circle | Sphere) {
            require(self.azimuth.iter().all(|turns| turns.abs() <= 1e3), || {
                format!("the azimuth range {:?} is not in turns", self.azimuth)
            })?;
        }
        if shape == Disc {
            let reach_mm = self.radius_mm.abs() * self.zenith[0].abs().max(self.zenith[1].abs());
            require(f64::from(reach_mm) < super::LARGEST, || {
                "the disc is too large".into()
            })?;
        }
        if matches!(shape, Sphere | MarsagliaSphere) {
            require(
                self.zenith.iter().all(|part| (0.0..=1.0).contains(part)),
                || {
                    format!(
                        "the zenith range {:?} of a sphere is not within 0 to 1",
                        self.zenith
                    )
                },
            )?;
            centre = DVec3::ZERO;
            let (sine, cosine) = (TAU * f64::from(self.distance)).sin_cos();
            source.phase = [sine as f32, cosine as f32];
        }
        if shape == MarsagliaSphere {
            source.zenith = within_disc(self.zenith, self.azimuth)?;
            source.azimuth = within_disc(self.azimuth, self.zenith)?;
        }
        Ok((
            Emission::torch(centre.into(), self.head.time_ns, &source),
            centre,
        ))
    }
}

/// The part of `range` in which a point of the `other` range is in the disc that fits the unit
/// square.
fn within_disc(range: [f32; 2], other: [f32; 2]) -> Checked<[f32; 2]> {
    let sorted = |[from, to]: [f32; 2]| (from.min(to), from.max(to));
    let ((from, to), (other_from, other_to)) = (sorted(range), sorted(other));
    let nearest = 0.5_f32.clamp(other_from, other_to) - 0.5;
    let square = 0.25 - nearest * nearest;
    let (from, to) = (from.max(0.5 - square.sqrt()), to.min(0.5 + square.sqrt()));
    require(square >= 0.0 && from <= to, || {
        "the zenith and azimuth ranges hold no direction of this sphere".into()
    })?;
    Ok([from, to])
}
