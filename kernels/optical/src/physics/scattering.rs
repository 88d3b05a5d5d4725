//! Rayleigh and Mie scattering, each drawn directly from two uniform numbers.

use super::dice::Choice;
use super::reflection::restore_lengths;
use crate::Photon;
use core::f32::consts::FRAC_PI_2;
use photora_kernel_base::math::{acos, fma, max, reciprocal, sin_cos, sin_cos_turns, sqrt};

/// Dipole radiation: the cosine μ between the new direction and the old field has the density
/// ¾ (1 − μ²), and the new field is the transverse part of the old one, with either sign.
///
/// The distribution function is the cubic of the sine's triple angle, so μ = 2 sin(⅓ asin(2u − 1)).
#[inline(always)]
pub fn rayleigh(photon: &mut Photon, mut choice: Choice, [polar, azimuth]: [f32; 2]) {
    let centred = fma(2.0, polar, -1.0);
    let third = (FRAC_PI_2 - acos(centred.abs())) * (1.0 / 3.0);
    let along = (2.0 * sin_cos(third).0).copysign(centred);
    let across = sqrt(max(fma(-along, along, 1.0), 0.0));
    let (sine, cosine) = sin_cos_turns(azimuth);
    let (direction, field) = (photon.direction, photon.polarisation);
    let radial = direction.scaled(cosine).plus(sine, field.cross(direction));
    let sign = if choice.chance(0.5) { 1.0 } else { -1.0 };
    photon.direction = field.scaled(along).plus(across, radial);
    photon.polarisation = field.scaled(sign * across).plus(-sign * along, radial);
    restore_lengths(photon);
}

/// A forward and a backward lobe of Henyey and Greenstein (ApJ 93, 70), whatever the field. The
/// new field is the transverse part of the old one, with either sign.
#[inline(always)]
pub fn mie(photon: &mut Photon, lobes: &[f32; 4], mut choice: Choice, [polar, azimuth]: [f32; 2]) {
    let (g, sense) = if choice.chance(lobes[2]) {
        (lobes[0], 1.0)
    } else {
        (lobes[1], -1.0)
    };
    // cos²(θ/2) and sin²(θ/2), each in a form that keeps its digits for g near 1.
    let scale = reciprocal(fma(2.0 * g, polar, 1.0 - g));
    let (wide, narrow) = ((1.0 + g) * scale, (1.0 - g) * scale);
    let ahead = polar * wide * wide * fma(g, polar, 1.0 - g);
    let behind = (1.0 - polar) * narrow * narrow * fma(g, polar, 1.0);
    let (along, across) = (sense * (ahead - behind), 2.0 * sqrt(ahead * behind));

    let (sine, cosine) = sin_cos_turns(azimuth);
    let (direction, field) = (photon.direction, photon.polarisation);
    let third = direction.cross(field);
    let radial = field.scaled(cosine).plus(sine, third);
    let tangent = third.scaled(cosine).plus(-sine, field);
    let meridian = radial.scaled(along).plus(-across, direction);
    let sign = if choice.chance(0.5) { 1.0 } else { -1.0 };
    // The tiny term gives a field to a photon that leaves exactly along the old one.
    let transverse = meridian
        .scaled(sign * along * cosine)
        .plus(-sign * (sine + 1e-12), tangent);
    photon.direction = direction.scaled(along).plus(across, radial);
    photon.polarisation = transverse.normalised();
    restore_lengths(photon);
}
