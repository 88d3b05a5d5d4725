//! The exact non-relativistic free-free Gaunt factor of one electron (Sommerfeld 1931).

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

/// Series end where their terms fall below this share of the sum.
const TOLERANCE: f64 = 1e-10;

/// The factor, to about 3e-4, for an electron that keeps `final_energy` after emitting
/// `photon_energy`, both in q² Ry.
pub fn gaunt(final_energy: f64, photon_energy: f64) -> f64 {
    /// Above this Sommerfeld parameter the orbit is classical.
    const CLASSICAL: f64 = 30.0;
    let initial_energy = final_energy + photon_energy;
    let eta = initial_energy.sqrt().recip();
    // The square of the final over the initial speed.
    let r = final_energy / initial_energy;
    let hardness = eta * photon_energy / initial_energy;
    if hardness > 4.0 {
        // The expansion of Menzel & Pekeris (1935), as van Hoof et al. (2014) corrected it.
        let s = hardness.powf(-2.0 / 3.0);
        let second = 0.049_595_70 * (1.0 - 4.0 / 3.0 * r + r * r);
        let third = 0.017_142_86 * (1.0 - (r + r * r) / 3.0 + r.powi(3));
        return 1.0 + s * (0.172_826_04 * (1.0 + r) - s * (second + s * third));
    }
    // The rise of η, written without a difference. A classical orbit's factor depends on it alone.
    let rise = hardness / (r.sqrt() + r);
    exact(eta.min(CLASSICAL), rise)
}

/// √3 π z (1-z) d|F|²/dz / ((exp(2πη) - 1) (1 - exp(-2πη′))), with η′ = η + `rise`,
/// F = ₂F₁(iη, 1 - iη′; 1; z) and z = 4ηη′ / (η + η′)².
fn exact(eta: f64, rise: f64) -> f64 {
    let after = eta + rise;
    let (a, b) = (Complex64::new(0.0, eta), Complex64::new(1.0, -after));
    let z = 4.0 * eta * after / (eta + after).powi(2);
    let gap = (rise / (eta + after)).powi(2);
    let (mut value, mut slope) = series(a, b, z.min(0.5));
    // Soft photons lie next to the singularity at z = 1. Each step halves the distance to it.
    let mut distance = 0.5;
    while distance > gap {
        let next = gap.max(0.5 * distance);
        (value, slope) = taylor_step(a, b, distance, distance - next, value, slope);
        distance = next;
    }
    let growth = 2.0 * z * gap * (value.conj() * slope).re;
    3f64.sqrt() * PI * growth / ((TAU * eta).exp_m1() * -(-TAU * after).exp_m1())
}

/// ₂F₁(a, b; 1; z) and its derivative, for z up to ½.
fn series(a: Complex64, b: Complex64, z: f64) -> (Complex64, Complex64) {
    let (mut term, mut value, mut moment) = (Complex64::ONE, Complex64::ONE, Complex64::ZERO);
    for k in (0..1000).map(f64::from) {
        term *= (a + k) * (b + k) * (z / ((k + 1.0) * (k + 1.0)));
        value += term;
        moment += term * (k + 1.0);
        if term.norm_sqr() < 1e-6 * TOLERANCE * TOLERANCE * moment.norm_sqr() {
            break;
        }
    }
    (value, moment / z)
}

/// Carries a solution of the hypergeometric equation from z = 1 - `distance` on by `step`.
fn taylor_step(
    a: Complex64,
    b: Complex64,
    distance: f64,
    step: f64,
    value: Complex64,
    slope: Complex64,
) -> (Complex64, Complex64) {
    let z = 1.0 - distance;
    let drift = (a + b + 1.0) * z - 1.0;
    let mut terms = [value, slope * step];
    let (mut sum, mut moment) = (terms[0] + terms[1], terms[1]);
    for k in (0..1000).map(f64::from) {
        let next = ((drift + (z - distance) * k) * terms[1] * (k + 1.0)
            + (a + k) * (b + k) * terms[0] * step)
            * (step / (z * distance * (k + 1.0) * (k + 2.0)));
        terms = [terms[1], next];
        sum += next;
        moment += next * (k + 2.0);
        if next.norm_sqr() < TOLERANCE * TOLERANCE * moment.norm_sqr() {
            break;
        }
    }
    (sum, moment / step)
}

#[cfg(test)]
mod tests {
    /// The values are Sommerfeld's formula in mpmath with 30 digits.
    #[test]
    fn every_regime_matches_the_hypergeometric_function() {
        for (final_energy, photon_energy, exact) in [
            (1.0, 1.0, 1.314_929),
            (1e4, 1e-3, 9.650_61),
            (1e-4, 10.0, 0.954_648_2),
            (1e-2, 1e-3, 1.317_223),
            (1e-2, 3e-2, 1.082_222),
            (1e-3, 1e-3, 1.050_58),
            (1e-4, 1e-6, 1.306_208),
            (1e-4, 1e-10, 5.524_858),
            (1e2, 1e4, 0.143_725_3),
        ] {
            let gaunt = super::gaunt(final_energy, photon_energy);
            assert!((gaunt / exact - 1.0).abs() < 3e-4, "{gaunt} for {exact}");
        }
    }
}
