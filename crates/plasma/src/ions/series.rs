//! Newton's series for g(w) = exp(−8 w / (1 − w)) on 0..1, which the kernel sums.

use photora_kernel_plasma::ions::Real;

/// For each term k: the node ξₖ, the divided difference cₖ = g[ξ₀, …, ξₖ], and a bound on
/// |g[ξ₀, …, ξₖ₋₁, w] − cₖ|, which times the term's product is the error of stopping there.
///
/// The nodes 0 and 1 make the slowest and the fastest modes exact. The next ones rise from 0, so
/// that a mild step stops early. From the fourteenth on they are Leja points, which converge evenly.
const TERMS: [(f64, f64, f64); 26] = [
    (0.0, 1.0, 1.01),
    (1.0, -1.0, 7.07),
    (0.0, 7.0, 6.06),
    (0.0, -17.0, 11.1),
    (0.03, 12.615867510999463, 1.67),
    (0.08, 8.676588201607487, 10.4),
    (0.16, -11.173970765749129, 2.56),
    (0.27, -10.525092933706306, 10.5),
    (0.4, 12.221221373648548, 7.09),
    (0.55, 14.644313393661049, 11.3),
    (0.7, -26.19120030086046, 21.1),
    (0.83, -3.0935234535151928, 28.2),
    (0.93, 50.08096972742794, 18.0),
    (0.975, -71.04006103908053, 91.1),
    (0.77, -15.651336047659, 88.1),
    (0.62, 280.78869858330415, 183.0),
    (0.89, -230.03193263462626, 544.0),
    (0.335, -938.2975291641482, 602.0),
    (0.99, 886.3812465850903, 2100.0),
    (0.21, 2642.602657075272, 1690.0),
    (0.48, 3937.379405730357, 6120.0),
    (0.955, -12246.716121082572, 13800.0),
    (0.115, -15693.560838849633, 29300.0),
    (0.66, 13830.467672608323, 26500.0),
    (0.055, 43316.87140668851, 80400.0),
    (0.86, 61345.40818078592, 75100.0),
];

/// The terms after the backward Euler step, as the kernel reads them. Its terms have the opposite sign.
pub(super) fn for_kernel<T: Real>() -> Vec<T::Quad> {
    let pairs = TERMS[1..].windows(2);
    pairs
        .map(|pair| T::pack([1.0 - pair[0].0, -pair[1].1, pair[1].2, 0.0]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::TERMS;
    use photora_kernel_plasma::ions::POLE;

    #[test]
    fn every_partial_sum_is_within_its_bound() {
        for w in (0..2000).map(|point| f64::from(point) / 2000.0) {
            let exact = (-POLE * w / (1.0 - w)).exp();
            let (mut sum, mut product) = (0.0, 1.0);
            for (node, coefficient, bound) in TERMS {
                sum += coefficient * product;
                assert!((sum - exact).abs() <= bound * f64::abs(product) + 1e-14);
                product *= w - node;
            }
            assert!((sum - exact).abs() < 1e-9);
        }
    }
}
