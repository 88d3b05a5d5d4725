//! The four kinds of reflection of the unified model (Levin and Moisan, IEEE NSS 1996).

use super::dice::{Choice, Dice};
use super::{Segment, surface_column as column};
use crate::{Flag, Photon};
use photora_kernel_base::Vector;
use photora_kernel_base::math::{fma, max, reciprocal};

/// How a photon is reflected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reflection {
    /// In the mean surface.
    Spike,
    /// In a facet.
    Lobe,
    /// Back the way it came.
    Backscatter,
    /// By the cosine law.
    Lambertian,
}

impl Reflection {
    /// Draws a kind by a surface's constants. What they leave over is Lambertian.
    #[inline(always)]
    pub fn draw(values: &Segment, energy_ev: f32, choice: &mut Choice) -> Self {
        let whole = choice.whole();
        if choice.share(values.column(column::SPIKE, energy_ev), whole) {
            Self::Spike
        } else if choice.share(values.column(column::LOBE, energy_ev), whole) {
            Self::Lobe
        } else if choice.share(values.column(column::BACKSCATTER, energy_ev), whole) {
            Self::Backscatter
        } else {
            Self::Lambertian
        }
    }

    /// Its entry in a history.
    #[inline(always)]
    pub fn flag(self) -> Flag {
        match self {
            Self::Spike | Self::Backscatter => Flag::SpecularlyReflected,
            Self::Lobe | Self::Lambertian => Flag::DiffuselyReflected,
        }
    }

    /// Reflects `photon`, with its field as a perfect mirror would. Both normals point its way.
    #[inline(always)]
    pub fn apply(self, photon: &mut Photon, normal: Vector, facet: Vector, dice: &mut Dice) {
        let (direction, field) = (photon.direction, photon.polarisation);
        match self {
            Self::Spike | Self::Lobe => {
                let mirror = if self == Self::Lobe { facet } else { normal };
                photon.direction = direction.reflected(mirror);
                photon.polarisation = -field.reflected(mirror);
            }
            Self::Backscatter => {
                photon.direction = -direction;
                photon.polarisation = -field;
            }
            Self::Lambertian => {
                let [azimuth, polar] = dice.pair();
                photon.direction = (-normal).lambertian(azimuth, polar);
                // The mirror that would have turned the photon so.
                let mirror = photon.direction - direction;
                let inverse = reciprocal(max(mirror.dot(mirror), 1e-30));
                photon.polarisation = (-field).plus(2.0 * field.dot(mirror) * inverse, mirror);
            }
        }
    }
}

/// Takes the rounding out of the lengths of a photon's vectors, by one step of Newton's method.
#[inline(always)]
pub fn restore_lengths(photon: &mut Photon) {
    let (direction, field) = (photon.direction, photon.polarisation);
    photon.direction = direction.scaled(fma(-0.5, direction.dot(direction), 1.5));
    photon.polarisation = field.scaled(fma(-0.5, field.dot(field), 1.5));
}

/// Two unit vectors at right angles to each other and to the unit vector `axis`
/// (Duff and others, JCGT 6, 2017).
#[inline(always)]
pub fn perpendiculars(axis: Vector) -> [Vector; 2] {
    let sign = 1.0_f32.copysign(axis.z);
    let scale = -reciprocal(sign + axis.z);
    let mixed = axis.x * axis.y * scale;
    [
        Vector::new(
            fma(sign * axis.x, axis.x * scale, 1.0),
            sign * mixed,
            -sign * axis.x,
        ),
        Vector::new(mixed, fma(axis.y, axis.y * scale, sign), -axis.y),
    ]
}

/// Keeps only the part of a photon's field that is at right angles to its direction.
#[inline(always)]
pub fn make_transverse(photon: &mut Photon) {
    let (direction, field) = (photon.direction, photon.polarisation);
    let transverse = field.plus(-field.dot(direction), direction);
    photon.polarisation = if transverse.dot(transverse) > 1e-4 {
        transverse.normalised()
    } else {
        perpendiculars(direction)[0]
    };
}
