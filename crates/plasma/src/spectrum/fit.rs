//! Polynomials in a panel's variable that stand for smooth functions of energy.

use photora_kernel_plasma::continuum::COEFFICIENTS;
use std::f64::consts::PI;

/// Coefficients, from the constant upwards.
pub(super) type Polynomial = [f64; COEFFICIENTS];

/// Samples of a piece: one more than is kept, to estimate the error.
const SAMPLES: usize = COEFFICIENTS + 1;
/// A short piece's coefficients may exceed its values by this factor, which costs as many digits.
const MOST_GROWTH: f64 = 1e4;
/// A piece is not halved below this width, of the panel's 2. Only a jump gets so far.
const LEAST_HALF_WIDTH: f64 = 1e-11;
/// Bounds the work on a function that is rough everywhere.
const MOST_PIECES: usize = 512;
/// Near a zero, errors are measured against this share of the piece's largest value.
const LEAST_SHARE: f64 = 1e-4;

/// Chebyshev interpolation.
pub(super) struct Fitter {
    /// The extrema of T₈, from 1 down to −1.
    extrema: [f64; SAMPLES],
    /// From the values there to Chebyshev coefficients.
    transform: [[f64; SAMPLES]; SAMPLES],
    /// The zeros of T₈.
    pub zeros: [f64; COEFFICIENTS],
    /// For each of them, the polynomial that is 1 there and 0 at the others.
    cardinals: [Polynomial; COEFFICIENTS],
}

impl Fitter {
    pub fn new() -> Self {
        use std::array::from_fn;
        let degree = COEFFICIENTS as f64;
        let halved = |index: usize| {
            if index.is_multiple_of(COEFFICIENTS) {
                0.5
            } else {
                1.0
            }
        };
        let angle_of_zero = |index: usize| PI * (index as f64 + 0.5) / degree;
        Self {
            extrema: from_fn(|index| (PI * index as f64 / degree).cos()),
            transform: from_fn(|order| {
                from_fn(|index| {
                    let cosine = (PI * (order * index) as f64 / degree).cos();
                    2.0 / degree * halved(order) * halved(index) * cosine
                })
            }),
            zeros: from_fn(|index| angle_of_zero(index).cos()),
            cardinals: from_fn(|index| {
                let series = from_fn(|order| {
                    2.0 / degree * halved(order) * (order as f64 * angle_of_zero(index)).cos()
                });
                in_powers(&series, 1.0, 0.0)
            }),
        }
    }

    /// The polynomial with these values at [`Self::zeros`].
    pub fn through(&self, values: &[f64; COEFFICIENTS]) -> Polynomial {
        let mut polynomial = [0.0; COEFFICIENTS];
        for (value, cardinal) in values.iter().zip(&self.cardinals) {
            for (sum, coefficient) in polynomial.iter_mut().zip(cardinal) {
                *sum += value * coefficient;
            }
        }
        polynomial
    }

    /// Covers `from..1` with pieces within a relative `tolerance` of `function`, and hands each
    /// one's start and polynomial to `accept`, upwards. One piece is the rule.
    pub fn cover(
        &self,
        function: &dyn Fn(f64) -> f64,
        from: f64,
        tolerance: f64,
        accept: &mut dyn FnMut(f64, Polynomial),
    ) {
        let (mut lower, mut upper, mut pieces) = (from, 1.0, 0);
        let mut later_uppers = Vec::new();
        loop {
            let (middle, half_width) = (0.5 * (lower + upper), 0.5 * (upper - lower));
            let (polynomial, error) = self.piece(function, middle, half_width);
            if error > tolerance && half_width > LEAST_HALF_WIDTH && pieces < MOST_PIECES {
                later_uppers.push(upper);
                upper = middle;
                continue;
            }
            accept(lower, polynomial);
            let Some(next) = later_uppers.pop() else {
                return;
            };
            (lower, upper, pieces) = (upper, next, pieces + 1);
        }
    }

    /// The polynomial of one piece, and its relative error.
    fn piece(
        &self,
        function: &dyn Fn(f64) -> f64,
        middle: f64,
        half_width: f64,
    ) -> (Polynomial, f64) {
        let values = self.extrema.map(|x| function(middle + half_width * x));
        let series = self.transform.each_ref().map(|row| {
            let products = row.iter().zip(&values).map(|(a, b)| a * b);
            products.sum::<f64>()
        });
        let (least, most) = values.iter().fold((f64::MAX, 0.0_f64), |(least, most), v| {
            (least.min(v.abs()), most.max(v.abs()))
        });
        // The last coefficient can be small by chance, so the one before it counts too.
        let mut error = series[COEFFICIENTS]
            .abs()
            .max(series[COEFFICIENTS - 1].abs() / 16.0);
        let scale = 1.0 / half_width.max(LEAST_HALF_WIDTH);
        let (mut kept, mut growth) = ([0.0; COEFFICIENTS], 1.0);
        for (kept, coefficient) in kept.iter_mut().zip(series) {
            if coefficient.abs() * growth <= MOST_GROWTH * most {
                *kept = coefficient;
            } else {
                error += coefficient.abs();
            }
            growth *= 4.0 * scale;
        }
        let size = least.max(LEAST_SHARE * most).max(f64::MIN_POSITIVE);
        (in_powers(&kept, scale, -middle * scale), error / size)
    }
}

/// Σ seriesₖ Tₖ(`scale` x + `shift`) in powers of x, by Clenshaw's recurrence on polynomials.
fn in_powers(series: &Polynomial, scale: f64, shift: f64) -> Polynomial {
    let (mut current, mut previous) = ([0.0; COEFFICIENTS], [0.0; COEFFICIENTS]);
    for order in (0..COEFFICIENTS).rev() {
        let factor = if order == 0 { 1.0 } else { 2.0 };
        let mut next: Polynomial = std::array::from_fn(|power| {
            let below = if power == 0 { 0.0 } else { current[power - 1] };
            factor * (scale * below + shift * current[power]) - previous[power]
        });
        next[0] += series[order];
        (previous, current) = (current, next);
    }
    current
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_follow_smooth_kinked_and_broken_functions() {
        let cases: [(&dyn Fn(f64) -> f64, usize); 4] = [
            (&|x| (x + 5.83).powf(-1.5), 1),
            (&|x| (x - 0.2).powi(2) * x.exp() + 1e-3, 12),
            (&|x| 1.0 + 0.1 * (x - 0.123).abs(), 30),
            (&|x| if x < 0.377_123 { 0.0 } else { x.exp() }, 50),
        ];
        for (function, most_pieces) in cases {
            for from in [-1.0, 0.1, 1.0 - 1e-9, 1.0] {
                let mut pieces = Vec::new();
                Fitter::new().cover(function, from, 5e-7, &mut |x, fit| pieces.push((x, fit)));
                assert!(pieces.len() <= most_pieces, "{}", pieces.len());
                for x in (0..=2000).map(|step| from + (1.0 - from) * f64::from(step) / 2000.0) {
                    let (_, fit) = pieces.iter().rfind(|(start, _)| *start <= x).unwrap();
                    let value = fit.iter().rfold(0.0, |sum, next| sum * x + next);
                    assert!((value - function(x)).abs() <= 2e-6 * function(x), "{x}");
                }
            }
        }
    }
}
