//! One `f64` for each of a few cells: vector registers on the CPU, one register on the GPU.

use core::ops::{Add, Mul};

/// 1/n!.
const TAYLOR: [f64; 14] = {
    let mut series = [1.0; 14];
    let mut power = 1;
    while power < series.len() {
        series[power] = series[power - 1] / power as f64;
        power += 1;
    }
    series
};
/// Exponentials are 0 below this, just before they would be subnormal.
const LEAST_EXPONENT: f64 = -700.0;

#[derive(Clone, Copy)]
pub(super) struct Doubles<const N: usize>(pub [f64; N]);

#[inline(always)]
fn fma(a: f64, b: f64, c: f64) -> f64 {
    #[cfg(target_os = "cuda")]
    return core::f64::math::mul_add(a, b, c);
    #[cfg(not(target_os = "cuda"))]
    a.mul_add(b, c)
}

macro_rules! lanes {
    ($lane:ident => $value:expr) => {
        Self::from_fn(
            #[inline(always)]
            |$lane| $value,
        )
    };
}

impl<const N: usize> Doubles<N> {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    pub fn from_fn(value_of: impl Fn(usize) -> f64) -> Self {
        let mut values = [0.0; N];
        for lane in 0..N {
            values[lane] = value_of(lane);
        }
        Self(values)
    }

    /// self × factor + addend, rounded once.
    #[inline(always)]
    pub fn fma(self, factor: Self, addend: Self) -> Self {
        lanes!(lane => fma(self.0[lane], factor.0[lane], addend.0[lane]))
    }

    #[inline(always)]
    pub fn min(self, limit: f64) -> Self {
        lanes!(lane => if limit < self.0[lane] { limit } else { self.0[lane] })
    }

    #[inline(always)]
    pub fn max(self, limit: f64) -> Self {
        lanes!(lane => if limit > self.0[lane] { limit } else { self.0[lane] })
    }

    #[inline(always)]
    pub fn largest(self) -> f64 {
        let mut largest = self.0[0];
        for lane in 1..N {
            largest = largest.max(self.0[lane]);
        }
        largest
    }

    /// eˣ to rounding, for x below 700.
    #[inline(always)]
    pub fn exp(self) -> Self {
        self.exp_by_pairs::<7>()
    }

    /// eˣ to 1e-8, for x below 700.
    #[inline(always)]
    pub fn quick_exp(self) -> Self {
        self.exp_by_pairs::<4>()
    }

    /// eˣ = 2ⁿ eʳ with |r| ≤ ln 2 / 2, and the Taylor series of eʳ.
    #[inline(always)]
    fn exp_by_pairs<const PAIRS: usize>(self) -> Self {
        use core::f64::consts::{LN_2, LOG2_E};
        /// Adding this rounds to an integer, and leaves it in the low bits with an exponent's bias.
        const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64 + 1023.0;
        let limited = self.max(LEAST_EXPONENT);
        let shifted = limited.fma(Self::splat(LOG2_E), Self::splat(ROUNDER));
        let rest = (shifted + Self::splat(-ROUNDER)).fma(Self::splat(-LN_2), limited);
        // In pairs of terms, which halves the chain of operations that wait for each other.
        let square = rest * rest;
        let mut series = rest.pair(PAIRS - 1);
        for done in 1..PAIRS {
            series = series.fma(square, rest.pair(PAIRS - 1 - done));
        }
        let power = lanes!(lane => {
            let keep = u64::from(self.0[lane] > LEAST_EXPONENT).wrapping_neg();
            f64::from_bits((shifted.0[lane].to_bits() << 52) & keep)
        });
        series * power
    }

    /// The Taylor terms 2 `number` and the next, without their common power of x.
    #[inline(always)]
    fn pair(self, number: usize) -> Self {
        let (even, odd) = (TAYLOR[2 * number], TAYLOR[2 * number + 1]);
        self.fma(Self::splat(odd), Self::splat(even))
    }
}

impl<const N: usize> Add for Doubles<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        lanes!(lane => self.0[lane] + other.0[lane])
    }
}

impl<const N: usize> Mul for Doubles<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        lanes!(lane => self.0[lane] * other.0[lane])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponentials_keep_their_stated_errors() {
        for step in 0..7000 {
            let x = -0.099_99 * f64::from(step);
            let error = |value: Doubles<1>| (value.0[0] / x.exp() - 1.0).abs();
            assert!(error(Doubles([x]).exp()) < 1e-15 * (1.0 - x), "{x}");
            assert!(error(Doubles([x]).quick_exp()) < 1e-8, "{x}");
        }
        assert_eq!(Doubles([0.0, -701.0, -1e300]).exp().0, [1.0, 0.0, 0.0]);
    }
}
