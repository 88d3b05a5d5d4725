//! Exact non-relativistic bound-free Gaunt factors of hydrogen.

use std::f64::consts::{PI, TAU};

use crate::BoundFreeGaunt;

/// The factor of subshell `l` of shell `n`, or the mean of the whole shell, tabulated up to 1e7
/// times the energy of the ground level. Beyond that it is a power law.
pub fn table(n: usize, l: Option<usize>) -> BoundFreeGaunt {
    const STEP: f64 = 0.1;
    let steps = ((1e7 * (n * n) as f64).ln() / STEP) as u32;
    let ratios: Vec<f64> = (0..=steps)
        .map(|step| (STEP * f64::from(step)).exp())
        .collect();
    let factor = |&ratio: &f64| {
        let shares = subshell_shares(n, ratio);
        match l {
            Some(l) => shares[l] / (2 * l + 1) as f64,
            None => shares.iter().sum::<f64>() / (n * n) as f64,
        }
    };
    let factors: Vec<f64> = ratios.iter().map(factor).collect();
    BoundFreeGaunt::from_table(&ratios, &factors).expect("Gaunt factors are positive")
}

/// (2l + 1) G for each l at E/I = `x`, by Burgess's (1965, Mem. RAS 69, 1) recurrences for the
/// radial integrals, which are stable from l = n - 1 down.
pub fn subshell_shares(shell: usize, x: f64) -> Vec<f64> {
    let n = shell as f64;
    let k2 = (x - 1.0) / (n * n);
    let free = |l: f64| 1.0 + l * l * k2;
    let bound = |l: f64| n * n - l * l;
    // The integrals span more than the range of f64, so their common factor is kept apart.
    let mut log_scale =
        2.0 * log_first_integral(shell, k2) + (3f64.sqrt() / 16.0 * n).ln() + 4.0 * x.ln();
    let mut scale = log_scale.exp();
    // From l to l + 1 and from l to l - 1, each with that of the l above.
    let mut up = [1.0, 0.0];
    let mut down = [(x / free(n - 1.0)).sqrt() / (2.0 * n), 0.0];
    let mut shares = vec![0.0; shell];
    for index in (0..shell).rev() {
        let l = index as f64;
        shares[index] = scale * ((l + 1.0) * up[0] * up[0] + l * down[0] * down[0]);
        let m = l + 1.0;
        let next_up = (4.0 * bound(m) + m * (2.0 * m - 1.0) * x) / (2.0 * n) * up[0]
            - (bound(m) * free(m + 1.0)).sqrt() * up[1];
        let next_down = (4.0 * bound(l) + l * (2.0 * l + 1.0) * x) / (2.0 * n) * down[0]
            - (bound(m) * free(l)).sqrt() * down[1];
        up = [next_up / (bound(l) * free(m)).sqrt(), up[0]];
        down = [next_down / (bound(l) * free(l - 1.0)).sqrt(), down[0]];
        if up[0] > 1e50 {
            (up, down) = (up.map(|g| g * 1e-50), down.map(|g| g * 1e-50));
            log_scale += 1e100_f64.ln();
            scale = log_scale.exp();
        }
    }
    shares
}

/// ln of the radial integral from l = n - 1 to a free electron with l = n and energy `k2` Ry.
fn log_first_integral(shell: usize, k2: f64) -> f64 {
    let (n, k) = (shell as f64, k2.sqrt());
    // Π (1 + s² k²) over (2n - 1)!, the factorial taken two factors at a time.
    let factor = |s: f64| ((1.0 + s * s * k2) / (2.0 * s * (2.0 * s - 1.0))).ln();
    let product = (1..=shell).map(|s| factor(s as f64)).sum::<f64>() + (2.0 * n).ln();
    let phase = if k > 0.0 {
        2.0 * (n * k).atan() / k
    } else {
        2.0 * n
    };
    0.5 * ((8.0 * PI).ln() + product - (-(-TAU / k).exp_m1()).ln()) + n * (4.0 * n).ln()
        - phase
        - (n + 2.0) * (n * n * k2).ln_1p()
}
