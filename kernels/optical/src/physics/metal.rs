//! Metals and front paint, which reflect all that they do not intercept.

use super::boundary::{Outcome, Visit};
use super::dice::Dice;
use super::dielectric::NORMAL_INCIDENCE;
use super::reflection::Reflection;
use super::{Segment, Traits, surface_column as column};
use crate::{Flag, Photon};
use photora_kernel_base::Vector;
use photora_kernel_base::math::{fma, max, min, reciprocal, sqrt};

/// A lobe sends at most about half of its photons into the surface again.
const MOST_BOUNCES: u32 = 128;

#[derive(Clone, Copy)]
struct Complex(f32, f32);

impl Complex {
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self(
            fma(self.0, other.0, -(self.1 * other.1)),
            fma(self.0, other.1, self.1 * other.0),
        )
    }

    #[inline(always)]
    fn scaled(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    #[inline(always)]
    fn norm_squared(self) -> f32 {
        max(fma(self.0, self.0, self.1 * self.1), 1e-30)
    }

    #[inline(always)]
    fn over(self, other: Self) -> Self {
        self.times(Self(other.0, -other.1))
            .scaled(reciprocal(other.norm_squared()))
    }

    /// The root whose real part is not negative.
    #[inline(always)]
    fn root(self) -> Self {
        let larger = sqrt(0.5 * (sqrt(self.norm_squared()) + self.0.abs()));
        let smaller = 0.5 * self.1.abs() * reciprocal(larger);
        if self.0 >= 0.0 {
            Self(larger, smaller.copysign(self.1))
        } else {
            Self(smaller, larger.copysign(self.1))
        }
    }

    /// |(self − other) / (self + other)|².
    #[inline(always)]
    fn contrast(self, other: Self) -> f32 {
        Self(self.0 - other.0, self.1 - other.1).norm_squared()
            * reciprocal(Self(self.0 + other.0, self.1 + other.1).norm_squared())
    }
}

/// A photon's meeting with a facet of a metal of complex index.
#[derive(Clone, Copy)]
pub struct MetalFacet<'a> {
    /// The chance that it is reflected.
    pub reflectance: f32,
    /// The share of that which is due to s polarisation.
    s_share: f32,
    normal: Vector,
    /// The index in front of the metal.
    near: &'a Segment,
}

impl Visit<'_> {
    /// Draws a facet, and applies Fresnel's equations for complex indices to it
    /// (Born and Wolf, Principles of Optics, section 14.2).
    #[inline(always)]
    pub(super) fn meet_metal<'a>(
        &self,
        near: &'a Segment,
        mut normal: Vector,
        photon: &Photon,
        dice: &mut Dice,
    ) -> MetalFacet<'a> {
        if self.has(Traits::GROUND) {
            normal = self.surface.facet(normal, photon.direction, dice);
        }
        let across = normal.cross(photon.direction);
        let (cosine, sine_squared) = (normal.dot(photon.direction), across.dot(across));
        let s_field = across.dot(photon.polarisation);
        let s_power = min(
            s_field * s_field * reciprocal(max(sine_squared, NORMAL_INCIDENCE)),
            1.0,
        );

        let front = Complex(near.leading(self.energy_ev), near.column(0, self.energy_ev));
        let metal = Complex(
            self.value(column::REAL_INDEX),
            self.value(column::IMAGINARY_INDEX),
        );
        let ratio = front.over(metal);
        let bent = ratio.times(ratio).scaled(sine_squared);
        let refracted = Complex(1.0 - bent.0, -bent.1).root();
        let s = s_power * front.scaled(cosine).contrast(metal.times(refracted));
        let p = (1.0 - s_power) * metal.scaled(cosine).contrast(front.times(refracted));
        MetalFacet {
            reflectance: s + p,
            s_share: s * reciprocal(max(s + p, 1e-30)),
            normal,
            near,
        }
    }

    /// Reflects a photon that the surface has not intercepted, again and again while a facet
    /// sends it into the surface. Only a metal of complex index may absorb it on the way.
    #[inline(always)]
    pub(super) fn reflect_opaque(
        &self,
        mut metal: Option<MetalFacet>,
        normal: Vector,
        photon: &mut Photon,
        dice: &mut Dice,
    ) -> Outcome {
        let kind = if self.has(Traits::FOUR_KINDS) {
            Reflection::draw(self.values, self.energy_ev, &mut dice.choice)
        } else if self.has(Traits::GROUND) {
            Reflection::Lobe
        } else if self.has(Traits::MATT_PAINT) {
            Reflection::Lambertian
        } else {
            Reflection::Spike
        };
        let is_rough = kind == Reflection::Lobe && self.surface.spread > 0.0;
        for bounce in 0..MOST_BOUNCES {
            let facet = match metal {
                _ if !is_rough => normal,
                Some(metal) => metal.normal,
                None => self.surface.facet(normal, photon.direction, dice),
            };
            let incoming = photon.direction;
            kind.apply(photon, normal, facet, dice);
            if let Some(metal) = metal
                && self.has(Traits::FOUR_KINDS)
                && (bounce > 0 || self.has(Traits::COMPUTED))
                && matches!(kind, Reflection::Spike | Reflection::Lobe)
            {
                collapse_field(photon, facet.cross(incoming), metal.s_share, dice);
            }
            if !is_rough || photon.direction.dot(normal) < 0.0 {
                return Outcome::new(kind.flag(), false);
            }
            if let Some(last) = metal {
                let next = self.meet_metal(last.near, normal, photon, dice);
                if !dice.choice.chance(next.reflectance) {
                    return self.absorb(dice);
                }
                metal = Some(next);
            }
        }
        Outcome::new(Flag::CutOff, false)
    }
}

/// The unified model keeps the s and the p part of a mirrored field each with its share of the
/// reflectance, and at least one of them. `across` is normal to the plane of incidence.
#[inline(always)]
fn collapse_field(photon: &mut Photon, across: Vector, s_share: f32, dice: &mut Dice) {
    if across.dot(across) < NORMAL_INCIDENCE {
        return;
    }
    let p_share = 1.0 - s_share;
    let whole = dice.choice.whole() * reciprocal(fma(-s_share, p_share, 1.0));
    if dice.choice.share(s_share * s_share, whole) {
        photon.polarisation = -across.normalised();
    } else if dice.choice.share(p_share * p_share, whole) {
        photon.polarisation = across.cross(photon.direction).normalised();
    }
}
