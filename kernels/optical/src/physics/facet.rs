//! The facets of a rough surface.

use super::dice::Dice;
use super::reflection::perpendiculars;
use super::{SurfaceRow, Traits};
use core::f32::consts::LN_2;
use photora_kernel_base::Vector;
use photora_kernel_base::math::{
    exp2, fma, log2, max, min, reciprocal, sin_cos, sin_cos_turns, sqrt,
};

/// At least three tries in ten succeed, so this many fail less than once in 10¹⁹ times.
const MOST_TRIES: u32 = 128;

impl SurfaceRow {
    /// The normal of a facet that faces a photon going along `direction`. Like `normal`, that of
    /// the mean surface, it points the photon's way.
    #[inline(always)]
    pub(super) fn facet(&self, normal: Vector, direction: Vector, dice: &mut Dice) -> Vector {
        if self.spread == 0.0 {
            return normal;
        }
        for _ in 0..MOST_TRIES {
            let (facet, accepted) = if self.traits.has(Traits::GLISUR) {
                (self.glisur_facet(normal, dice), true)
            } else {
                self.unified_facet(normal, dice)
            };
            if accepted && facet.dot(direction) > 0.0 {
                return facet;
            }
        }
        normal
    }

    /// The normal plus a uniform point of a ball of radius 1 − polish.
    #[inline(always)]
    fn glisur_facet(&self, normal: Vector, dice: &mut Dice) -> Vector {
        let radius = self.spread * exp2(log2(dice.renew()) * (1.0 / 3.0));
        let [azimuth, polar] = dice.pair();
        let sum = normal.plus(radius, Vector::isotropic(azimuth, polar));
        sum.scaled(reciprocal(sqrt(max(sum.dot(sum), 1e-30))))
    }

    /// A proposal for the slope α, and whether it is accepted.
    ///
    /// Geant4's density is exp(−α²/2σ²) min(sin α, 4σ) up to a right angle. With α in place of the
    /// second factor that is Rayleigh's, which inverts; about σ²/3 of its draws are refused.
    #[inline(always)]
    fn unified_facet(&self, normal: Vector, dice: &mut Dice) -> (Vector, bool) {
        let [azimuth, radial] = dice.pair();
        let tail = fma(-radial, self.upright_share, 1.0);
        let slope = self.spread * sqrt(max(-2.0 * LN_2 * log2(tail), 1e-12));
        let (across, along) = sin_cos(slope);
        let accepted = dice
            .choice
            .chance(min(across, 4.0 * self.spread) * reciprocal(slope));
        let (sine, cosine) = sin_cos_turns(azimuth);
        let [first, second] = perpendiculars(normal);
        let facet = normal
            .scaled(along)
            .plus(across * cosine, first)
            .plus(across * sine, second);
        (facet, accepted)
    }
}
