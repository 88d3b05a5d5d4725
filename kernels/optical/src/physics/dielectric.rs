//! The interface between two dielectrics: smooth or rough, and perhaps with paint behind a gap.

use super::Traits;
use super::boundary::{Outcome, Visit};
use super::dice::Dice;
use super::reflection::Reflection;
use crate::{Flag, Photon};
use core::f32::consts::LOG2_E;
use photora_kernel_base::Vector;
use photora_kernel_base::math::{exp2, fma, max, reciprocal, sqrt};

/// Below this square of its sine, an angle of incidence has no plane, as in Geant4.
pub const NORMAL_INCIDENCE: f32 = 2e-9;
/// After so many reflections from back paint, Geant4 lets a photon return unrefracted.
const MOST_PAINT_BOUNCES: u32 = 100;
/// Far more meetings with facets than those bounces need.
const MOST_MEETINGS: u32 = 2000;

/// What Fresnel's equations decide at a facet.
#[derive(Clone, Copy)]
enum Fresnel {
    TotallyReflected,
    /// With the field that the photon has if a facet or the mean surface mirrors it.
    Reflected(Field),
    Refracted,
}

/// A field by its parts across and within the plane of incidence, to any scale.
#[derive(Clone, Copy)]
struct Field {
    s: f32,
    p: f32,
    across: Vector,
}

impl Field {
    #[inline(always)]
    fn of_photon_along(self, direction: Vector) -> Vector {
        let within = direction.cross(self.across);
        let field = self.across.scaled(self.s).plus(self.p, within);
        field.normalised()
    }
}

/// Decides between reflection and refraction at `facet`, which points the photon's way, and
/// carries out the latter (Jackson, Classical Electrodynamics, section 7.3).
///
/// As in Geant4, the p part of the field enters by its magnitude, without its sign.
#[inline(always)]
fn fresnel([near, far]: [f32; 2], facet: Vector, photon: &mut Photon, dice: &mut Dice) -> Fresnel {
    // Each side's index times its cosine.
    let incident = near * max(facet.dot(photon.direction), 1e-7);
    let square = fma(incident, incident, (far - near) * (far + near));
    if square <= 0.0 {
        return Fresnel::TotallyReflected;
    }
    let refracted = sqrt(square);

    let mut across = facet.cross(photon.direction);
    let mut sine_squared = across.dot(across);
    let mut s = across.dot(photon.polarisation);
    if sine_squared < NORMAL_INCIDENCE {
        (across, sine_squared, s) = (photon.polarisation, 1.0, 1.0);
    }
    let p = sqrt(max(fma(-s, s, sine_squared), 0.0));

    let (p_incident, p_refracted) = (far * far * incident, near * near * refracted);
    let s_inverse = reciprocal(incident + refracted);
    let p_inverse = reciprocal(p_incident + p_refracted);
    let reflected = Field {
        s: s * (incident - refracted) * s_inverse,
        p: p * (p_incident - p_refracted) * p_inverse,
        across,
    };
    let power = fma(reflected.s, reflected.s, reflected.p * reflected.p);
    if dice.choice.chance(power * reciprocal(sine_squared)) {
        return Fresnel::Reflected(reflected);
    }
    let transmitted = Field {
        s: s * s_inverse,
        p: p * near * far * p_inverse,
        across,
    };
    let bent = photon.direction.scaled(near);
    photon.direction = bent
        .plus(refracted - incident, facet)
        .scaled(reciprocal(far));
    photon.polarisation = transmitted.of_photon_along(photon.direction);
    Fresnel::Refracted
}

impl Visit<'_> {
    /// Follows a photon until it leaves the interface between `indices`, on either side.
    #[inline(always)]
    pub(super) fn cross_dielectric(
        &self,
        mut indices: [f32; 2],
        mut normal: Vector,
        photon: &mut Photon,
        dice: &mut Dice,
    ) -> Outcome {
        let is_diffuse = self.roughness_diffuses(indices, normal, photon, dice);
        let mut is_beyond = false;
        // Geant4 tells the sides apart by the parity of the refractions since the last reflection.
        // Where that fails, a photon in the gap misses the paint.
        let mut odd_refractions = false;
        let mut paint_bounces = 0;
        // `normal` and `indices` always look from the photon's side to the other.
        for _ in 0..MOST_MEETINGS {
            let facet = self.surface.facet(normal, photon.direction, dice);
            let mut kind = Reflection::Lobe;
            let mut flag = Flag::BoundaryReflected;
            match fresnel(indices, facet, photon, dice) {
                Fresnel::Refracted => {
                    (indices, normal) = ([indices[1], indices[0]], -normal);
                    (is_beyond, odd_refractions) = (!is_beyond, !odd_refractions);
                    flag = Flag::Transmitted;
                }
                decision => {
                    odd_refractions = false;
                    if self.has(Traits::FOUR_KINDS) {
                        kind = Reflection::draw(self.values, self.energy_ev, &mut dice.choice);
                        flag = kind.flag();
                    } else if is_diffuse {
                        (kind, flag) = (Reflection::Lambertian, Flag::DiffuselyReflected);
                    }
                    kind.apply(photon, normal, facet, dice);
                    if let Fresnel::Reflected(field) = decision
                        && matches!(kind, Reflection::Spike | Reflection::Lobe)
                    {
                        photon.polarisation = field.of_photon_along(photon.direction);
                    }
                }
            }
            if self.surface.spread > 0.0 && photon.direction.dot(normal) > 0.0 {
                dice.renew();
                continue;
            }

            let misses_paint = flag == Flag::Transmitted && !odd_refractions;
            if !(is_beyond && self.has(Traits::BACK_PAINTED)) || misses_paint {
                return Outcome::new(flag, is_beyond);
            }
            if let Some(outcome) = self.intercept(dice) {
                return outcome;
            }
            let kind = self.reflect_from_paint(kind, -normal, photon, dice);
            paint_bounces += 1;
            if paint_bounces == MOST_PAINT_BOUNCES {
                return Outcome::new(kind.flag(), false);
            }
            dice.renew();
        }
        Outcome::new(Flag::CutOff, false)
    }

    /// Whether SURFACEROUGHNESS makes this visit's reflections Lambertian. From the denser side,
    /// the share exp(−(4π σ n cos θ / λ)²) stays specular (Bennett and Porteus, JOSA 51, 123).
    #[inline(always)]
    fn roughness_diffuses(
        &self,
        [near, far]: [f32; 2],
        normal: Vector,
        photon: &Photon,
        dice: &mut Dice,
    ) -> bool {
        if self.surface.roughness_per_ev == 0.0 || near <= far {
            return false;
        }
        let facet = self.surface.facet(normal, photon.direction, dice);
        let phase =
            self.surface.roughness_per_ev * self.energy_ev * near * facet.dot(photon.direction);
        !dice.choice.chance(exp2(-LOG2_E * phase * phase))
    }

    /// Turns a photon in the gap back to the interface. As in Geant4, its field stays as it was,
    /// and even glossy paint is Lambertian if the `last` reflection at the interface was.
    #[inline(always)]
    fn reflect_from_paint(
        &self,
        last: Reflection,
        normal: Vector,
        photon: &mut Photon,
        dice: &mut Dice,
    ) -> Reflection {
        if self.has(Traits::MATT_PAINT) || last == Reflection::Lambertian {
            let [azimuth, polar] = dice.pair();
            photon.direction = (-normal).lambertian(azimuth, polar);
            Reflection::Lambertian
        } else {
            photon.direction = photon.direction.reflected(normal);
            Reflection::Spike
        }
    }
}
