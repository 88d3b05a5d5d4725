//! Cerenkov light.
//!
//! By Frank and Tamm the spectrum in energy is sin²θ = 1 − b²/n², where b = 1/β, wherever n > b.
//! The index n is linear between its knots, so the integral over an interval of width W is
//! W (1 − b² / (n₀ n₁)) and its inverse is the root of a quadratic. Nothing is rejected, and a
//! photon costs the same however near the threshold is.

use super::{Draft, Track};
use bytemuck::{Pod, Zeroable};
use photora_kernel_base::View;
use photora_kernel_base::math::{fma, max, min, reciprocal, sqrt};

/// One point of a material's refractive index.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct IndexKnot {
    /// Greater than that of the knot before.
    pub energy_ev: f32,
    /// n − 1, which keeps the digits of a gas.
    pub excess: f32,
    /// ∫ dE / n² up to here. Near the threshold its differences cancel, hence the precision.
    pub integral_ev: f64,
}

/// What a particle can radiate.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Radiation {
    /// 1/β − 1.
    pub threshold: f32,
    /// The least and greatest energy.
    pub window_ev: [f32; 2],
}

/// The part of one interval of the index that is in the window and above the threshold.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    from_ev: f32,
    width_ev: f32,
    /// n − b at both ends.
    margins: [f32; 2],
    /// The mean of sin²θ.
    pub brightness: f32,
}

impl Band {
    /// ∫ sin²θ dE.
    #[inline(always)]
    pub fn light_ev(&self) -> f32 {
        self.width_ev * self.brightness
    }
}

impl Radiation {
    /// The band of the interval that starts at `knot`, which must touch the window.
    #[inline(always)]
    pub fn band(&self, indices: View<IndexKnot>, knot: u32) -> Band {
        let [low, high] = indices.window(knot);
        let slope = (high.excess - low.excess) * reciprocal(high.energy_ev - low.energy_ev);
        let from = max(low.energy_ev, self.window_ev[0]);
        let to = min(high.energy_ev, self.window_ev[1]);
        let first = (low.excess - self.threshold) + slope * (from - low.energy_ev);
        let last = (high.excess - self.threshold) - slope * (high.energy_ev - to);
        let margins = [max(first, 0.0), max(last, 0.0)];
        let mut width_ev = to - from;
        if (first < 0.0) != (last < 0.0) {
            width_ev *= (margins[0] + margins[1]) * reciprocal((last - first).abs());
        }
        let b = 1.0 + self.threshold;
        let surplus = margins[0] * margins[1] + b * (margins[0] + margins[1]);
        Band {
            from_ev: if first < 0.0 { to - width_ev } else { from },
            width_ev,
            margins,
            brightness: surplus * reciprocal(surplus + b * b),
        }
    }

    /// E − b² ∫ dE / n² at a knot. Its differences are ∫ sin²θ dE, if n > b all the way.
    #[inline(always)]
    pub fn light_to_ev(&self, knot: IndexKnot) -> f64 {
        let b = 1.0 + f64::from(self.threshold);
        f64::from(knot.energy_ev) - b * b * knot.integral_ev
    }
}

/// The Cerenkov light of one step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CerenkovSource {
    /// The step.
    pub track: Track,
    /// Its threshold and window.
    pub radiation: Radiation,
    /// The knots that start the first and the last interval with light.
    pub knots: [u32; 2],
    /// ∫ sin²θ dE over all the intervals.
    pub light_ev: f32,
    /// That over the first. Infinite if the index dips below the threshold further on: the
    /// intervals are then added up one by one instead of being bisected.
    pub first_light_ev: f32,
}

impl CerenkovSource {
    /// The band in which the share `uniform` of the light is reached.
    #[inline(always)]
    fn choose_band(&self, indices: View<IndexKnot>, uniform: f32) -> Band {
        let [mut knot, mut last] = self.knots;
        let mut rest = uniform * self.light_ev;
        if rest > self.first_light_ev && knot < last {
            knot += 1;
            let light_to = |knot| self.radiation.light_to_ev(indices.get(knot));
            let target = light_to(knot) + f64::from(rest - self.first_light_ev);
            while knot < last {
                let middle = (knot + last).div_ceil(2);
                if light_to(middle) <= target {
                    knot = middle;
                } else {
                    last = middle - 1;
                }
            }
        }
        loop {
            let band = self.radiation.band(indices, knot);
            rest -= band.light_ev();
            if rest <= 0.0 || knot >= last {
                return band;
            }
            knot += 1;
        }
    }

    #[inline(always)]
    pub(super) fn draft(
        &self,
        indices: View<IndexKnot>,
        [which, within, along]: [f32; 3],
        azimuth: (f32, f32),
    ) -> Draft {
        let band = self.choose_band(indices, which);
        let b = 1.0 + self.radiation.threshold;
        let [margin, last_margin] = band.margins;
        let (index, rise) = (b + margin, last_margin - margin);

        // Solves y (1 − b² / (n₀ (n₀ + y Δn))) = within × brightness for the fraction y of the band.
        let target = within * band.brightness * index;
        let linear = fma(margin, index + b, -target * rise);
        let constant = target * index;
        let root = sqrt(max(fma(4.0 * index * rise, constant, linear * linear), 0.0));
        let fraction = min(2.0 * constant * reciprocal(linear + root), 1.0);

        let margin = max(fma(fraction, rise, margin), 0.0);
        let inverse_index = reciprocal(b + margin);
        let energy_ev = fma(fraction, band.width_ev, band.from_ev);
        let mut draft = Draft::along(self.track.direction, energy_ev, azimuth);
        draft.cone = (
            sqrt(margin * fma(2.0, b, margin)) * inverse_index,
            b * inverse_index,
        );
        self.track.place(&mut draft, along);
        draft
    }
}
