//! Sums of `f32`s without rounding, so that their order cannot matter.
//!
//! A number is its 24-bit significand times a power of two. Eight neighbouring powers share an
//! integer counter, which has room for 2³² terms (a superaccumulator: Kulisch, 1976).

/// The counters that one sum takes.
pub const COUNTERS: u32 = 32;

/// The counter that `value` goes to, and the amount to add there in two's complement.
#[inline(always)]
pub fn split(value: f32) -> (u32, u64) {
    let exponent = (value.to_bits() >> 23) & 0xff;
    // Subnormal numbers count as zero, as in the GPU's arithmetic.
    let significand = match exponent {
        0 => 0,
        _ => i64::from(value.to_bits() & 0x7f_ffff | 0x80_0000) << (exponent & 7),
    };
    let signed = if value < 0.0 {
        -significand
    } else {
        significand
    };
    (exponent >> 3, signed as u64)
}

/// The sum that these [`COUNTERS`] counters hold.
#[cfg(not(target_os = "cuda"))]
pub fn total(counters: &[i128]) -> f64 {
    let powers = (0..).map(|counter| 2.0_f64.powi(8 * counter - 150));
    let terms = counters.iter().zip(powers);
    terms.map(|(&count, power)| count as f64 * power).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_terms_survive_between_large_ones_that_cancel() {
        let mut counters = [0; COUNTERS as usize];
        for value in [3e30, 0.375, 0.0, -3e30, -1e-3, 1e-3, 1024.0] {
            let (counter, amount) = split(value);
            counters[counter as usize] += i128::from(amount as i64);
        }
        assert_eq!(total(&counters), 1024.375);
    }
}
