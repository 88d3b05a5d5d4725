//! Single-precision primitives: one instruction each on the GPU, vectorisable on the CPU.

use crate::Row;
pub use primitives::{exp2, fma, log2, reciprocal, sin_cos, sqrt};

#[cfg(target_os = "cuda")]
mod primitives {
    macro_rules! instruction {
        ($(#[$doc:meta])* $visibility:vis $name:ident, $text:literal, $($argument:ident),+) => {
            $(#[$doc])*
            #[inline(always)]
            $visibility fn $name($($argument: f32),+) -> f32 {
                let result;
                // SAFETY: arithmetic on registers.
                unsafe {
                    core::arch::asm!($text, out(reg32) result, $(in(reg32) $argument),+,
                        options(pure, nomem, nostack));
                }
                result
            }
        };
    }

    instruction!(#[doc = "a b + c, rounded once."] pub fma, "fma.rn.f32 {}, {}, {}, {};", a, b, c);
    instruction!(#[doc = "1 / x."] pub reciprocal, "rcp.approx.ftz.f32 {}, {};", x);
    instruction!(#[doc = "√x."] pub sqrt, "sqrt.approx.ftz.f32 {}, {};", x);
    instruction!(#[doc = "2ˣ."] pub exp2, "ex2.approx.ftz.f32 {}, {};", x);
    instruction!(#[doc = "log₂ x."] pub log2, "lg2.approx.ftz.f32 {}, {};", x);
    instruction!(sin, "sin.approx.ftz.f32 {}, {};", x);
    instruction!(cos, "cos.approx.ftz.f32 {}, {};", x);

    /// Sine and cosine of an angle in −π..π.
    #[inline(always)]
    pub fn sin_cos(angle: f32) -> (f32, f32) {
        (sin(angle), cos(angle))
    }
}

#[cfg(not(target_os = "cuda"))]
mod primitives {
    /// a b + c, rounded once. Fast only inside [`crate::dispatch::run_vectorised`].
    #[inline(always)]
    pub fn fma(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    /// 1 / x.
    #[inline(always)]
    pub fn reciprocal(x: f32) -> f32 {
        1.0 / x
    }

    /// √x.
    #[inline(always)]
    pub fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    /// 2ˣ to 3e-7, without a library call so that it vectorises. Zero below 2⁻¹⁰⁰, which keeps
    /// products clear of the slow subnormal range, and infinite from 2¹²⁸.
    #[inline(always)]
    pub fn exp2(x: f32) -> f32 {
        /// Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let limited = super::min(super::max(x, -101.0), 128.0);
        let shifted = limited + ROUNDER;
        let y = (limited - (shifted - ROUNDER)) * core::f32::consts::LN_2;
        let mut series = 1.0 / 720.0;
        for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = fma(series, y, coefficient);
        }
        let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
        if x < -100.0 { 0.0 } else { series * power }
    }

    /// log₂ x to a relative 3e-7. A library call would spill every vector register.
    #[inline(always)]
    pub fn log2(x: f32) -> f32 {
        if !(f32::MIN_POSITIVE..f32::INFINITY).contains(&x) {
            return x.log2();
        }
        // x = m 2ᵉ with m in √½..√2, and ln m = 2 artanh((m − 1) / (m + 1)).
        let exponent =
            (x.to_bits() as i32 - core::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
        let mantissa = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let series = polynomial(ratio * ratio, [1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0]);
        fma(
            series,
            ratio * (2.0 * core::f32::consts::LOG2_E),
            exponent as f32,
        )
    }

    /// Sine and cosine of an angle in −π..π, to 3e-7: Taylor series about 0 or ±π.
    #[inline(always)]
    pub fn sin_cos(angle: f32) -> (f32, f32) {
        use core::f32::consts::{FRAC_PI_2, PI};
        let near = super::min(angle.abs(), PI - angle.abs()) * 1.0_f32.copysign(angle);
        let square = near * near;
        let sine = [
            -1.0 / 39_916_800.0,
            1.0 / 362_880.0,
            -1.0 / 5040.0,
            1.0 / 120.0,
            -1.0 / 6.0,
            1.0,
        ];
        let cosine = [
            1.0 / 479_001_600.0,
            -1.0 / 3_628_800.0,
            1.0 / 40_320.0,
            -1.0 / 720.0,
            1.0 / 24.0,
            -0.5,
            1.0,
        ];
        (
            near * polynomial(square, sine),
            polynomial(square, cosine).copysign(FRAC_PI_2 - angle.abs()),
        )
    }

    /// Horner's rule, from the highest coefficient.
    #[inline(always)]
    fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
        let mut sum = coefficients[0];
        for power in 1..N {
            sum = fma(sum, x, coefficients[power]);
        }
        sum
    }
}

/// The smaller of two numbers, in one instruction. Unspecified for NaN.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if cfg!(target_os = "cuda") {
        a.min(b)
    } else if a < b {
        a
    } else {
        b
    }
}

/// The larger of two numbers, in one instruction. Unspecified for NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if cfg!(target_os = "cuda") {
        a.max(b)
    } else if a > b {
        a
    } else {
        b
    }
}

/// 2²³: a float with these bits and an integer in its mantissa is 2²³ + that integer.
pub const BIAS: f32 = 8_388_608.0;

/// [`BIAS`] plus one of `halves`, which spares the GPU a slow conversion.
#[inline(always)]
pub fn biased_half(halves: &[u16; 8], index: usize) -> f32 {
    #[cfg(target_os = "cuda")]
    {
        let word = bytemuck::cast::<_, [u32; 4]>(*halves)[index / 2];
        let bytes: u32 = if index % 2 == 0 { 0x7610 } else { 0x7632 };
        let result;
        // SAFETY: picks bytes of registers.
        unsafe {
            core::arch::asm!("prmt.b32 {}, {}, {}, {};", out(reg32) result, in(reg32) word,
                in(reg32) BIAS.to_bits(), in(reg32) bytes, options(pure, nomem, nostack));
        }
        result
    }
    #[cfg(not(target_os = "cuda"))]
    f32::from_bits(BIAS.to_bits() | u32::from(halves[index]))
}

/// Sine and cosine of `turns` (0..1) of a full circle, counted from the negative x axis.
#[inline(always)]
pub fn sin_cos_turns(turns: f32) -> (f32, f32) {
    sin_cos((turns - 0.5) * core::f32::consts::TAU)
}

/// The arc cosine of `cosine` in 0..1, to 3e-7 rad: Abramowitz and Stegun, formula 4.4.46.
#[inline(always)]
pub fn acos(cosine: f32) -> f32 {
    const COEFFICIENTS: [f32; 7] = [
        0.006_670_09,
        -0.017_088_126,
        0.030_891_88,
        -0.050_174_303,
        0.088_978_99,
        -0.214_598_8,
        core::f32::consts::FRAC_PI_2,
    ];
    let mut series = -0.001_262_491_1;
    for coefficient in COEFFICIENTS {
        series = fma(series, cosine, coefficient);
    }
    sqrt(max(1.0 - cosine, 0.0)) * series
}

/// The largest |x| for which [`small_exprel`] holds.
pub const SMALL_EXPONENT: f32 = 0.35;

/// (eˣ − 1) / x for |x| ≤ [`SMALL_EXPONENT`], to 4e-5 at worst and exact at 0.
///
/// The Taylor series, with its x⁴ term folded into x² by Chebyshev economisation.
#[inline(always)]
pub fn small_exprel<R: Row>(x: R) -> R {
    const SQUARE: f32 = SMALL_EXPONENT * SMALL_EXPONENT;
    const SECOND: f32 = 1.0 / 6.0 + 0.828 * SQUARE / 120.0;
    const THIRD: f32 = 1.0 / 24.0 + SQUARE / 720.0;
    x.fma(THIRD, SECOND).fma(x, 0.5).fma(x, 1.0)
}

/// eˣ and (eˣ − 1) / x, for any x.
#[inline(always)]
pub fn exp_and_exprel<R: Row>(x: R) -> (R, R) {
    let exponential = x.scaled(core::f32::consts::LOG2_E).map(exp2);
    let (difference, series) = (exponential - 1.0.into(), small_exprel(x));
    let exprel = R::from_fn(
        #[inline(always)]
        |lane| {
            // The difference loses digits near 0, where the series is at its best.
            let quotient = difference.lane(lane) * reciprocal(x.lane(lane));
            core::hint::select_unpredictable(x.lane(lane).abs() < 0.05, series.lane(lane), quotient)
        },
    );
    (exponential, exprel)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst_error(from: f32, to: f32, error_at: impl Fn(f32) -> f64) -> f64 {
        let errors = (0..=10_001).map(|i| error_at(from + (to - from) * i as f32 / 10_001.0).abs());
        errors.fold(
            0.0,
            |worst, error| if error <= worst { worst } else { error },
        )
    }

    fn exprel(x: f32) -> f64 {
        f64::from(x).exp_m1() / f64::from(x)
    }

    #[test]
    fn approximations_keep_their_stated_errors() {
        let relative = |value: f32, exact: f64| f64::from(value) / exact - 1.0;
        assert!(worst_error(-100.0, 127.0, |x| relative(exp2(x), f64::from(x).exp2())) < 3e-7);
        for (from, to) in [(1e-30, 1e-6), (1e-3, 0.999_999), (1.000_001, 1e4)] {
            assert!(worst_error(from, to, |x| relative(log2(x), f64::from(x).log2())) < 3e-7);
        }
        let pi = core::f32::consts::PI;
        assert!(worst_error(-pi, pi, |x| f64::from(sin_cos(x).0) - f64::from(x).sin()) < 3e-7);
        assert!(worst_error(-pi, pi, |x| f64::from(sin_cos(x).1) - f64::from(x).cos()) < 3e-7);
        let limit = SMALL_EXPONENT;
        assert!(worst_error(-limit, limit, |x| relative(small_exprel(x), exprel(x))) < 4e-5);
        assert!(worst_error(-30.0, 30.0, |x| relative(exp_and_exprel(x).1, exprel(x))) < 1e-5);
        assert!(worst_error(0.0, 1.0, |x| f64::from(acos(x)) - f64::from(x).acos()) < 3e-7);
    }

    #[test]
    fn exponentials_saturate() {
        assert_eq!(exp_and_exprel(0.0_f32), (1.0, 1.0));
        assert_eq!(exp_and_exprel(-1e6_f32), (0.0, 1e-6));
        assert_eq!(exp2(500.0), f32::INFINITY);
    }
}
