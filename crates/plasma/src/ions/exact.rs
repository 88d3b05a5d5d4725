//! Fractions of one cell straight from the atomic data, without tables: the solver's reference.

use photora_atomic::{AtomicData, Element};

/// The expected jumps in one piece of a uniformised step. Its series starts at exp(−this).
const PIECE_JUMPS: f64 = 64.0;
/// With more pieces than this, squaring a matrix is quicker than taking them in turn.
const MOST_PIECES: f64 = 64.0;

/// The ionization and the recombination rate, in cm³/s, between each stage and the next.
pub fn edge_rates(data: &AtomicData, element: Element, temperature_k: f64) -> Vec<[f64; 2]> {
    let pairs = element.ions().zip(element.ions().skip(1));
    pairs
        .map(|(lower, upper)| {
            [
                data.ionization_rate(lower, temperature_k),
                data.recombination_rate(upper, temperature_k),
            ]
        })
        .collect()
}

/// The fractions in equilibrium, by charge: f(q+1) / f(q) = S(q) / a(q+1).
pub fn equilibrium(data: &AtomicData, element: Element, temperature_k: f64) -> Vec<f64> {
    let logarithm = |rate: f64| rate.max(f64::MIN_POSITIVE).ln();
    let mut fractions = vec![0.0];
    for (edge, [up, down]) in edge_rates(data, element, temperature_k)
        .into_iter()
        .enumerate()
    {
        fractions.push(fractions[edge] + (logarithm(up) - logarithm(down)));
    }
    let peak = fractions.iter().copied().fold(0.0, f64::max);
    for fraction in &mut fractions {
        *fraction = (*fraction - peak).exp();
    }
    normalised(fractions)
}

/// `fractions` after a finite `tau_s_per_cm3` at these [`edge_rates`], exact to rounding and slow.
///
/// Uniformisation (Jensen 1953): exp(τA) is a Poisson mixture of the powers of 1 + A/Λ, which has
/// no negative entry if Λ is the fastest loss rate. Nothing cancels.
pub fn advance(rates: &[[f64; 2]], fractions: &[f64], tau_s_per_cm3: f64) -> Vec<f64> {
    let fastest = |process: usize| rates.iter().map(|pair| pair[process]).fold(0.0, f64::max);
    let speed = fastest(0) + fastest(1);
    let jumps = speed * tau_s_per_cm3;
    let pieces = (jumps / PIECE_JUMPS).ceil();
    if pieces <= MOST_PIECES {
        return (0..pieces as usize).fold(fractions.to_vec(), |fractions, _| {
            mix_powers(rates, speed, fractions, jumps / pieces)
        });
    }
    let squarings = pieces.log2().ceil();
    let column = |stage: usize| {
        let mut unit = vec![0.0; fractions.len()];
        unit[stage] = 1.0;
        mix_powers(rates, speed, unit, jumps / squarings.exp2())
    };
    let mut columns: Vec<Vec<f64>> = (0..fractions.len()).map(column).collect();
    for _ in 0..squarings as usize {
        columns = columns.iter().map(|one| product(&columns, one)).collect();
    }
    product(&columns, fractions)
}

fn mix_powers(rates: &[[f64; 2]], speed: f64, mut power: Vec<f64>, jumps: f64) -> Vec<f64> {
    let shares: Vec<[f64; 2]> = rates
        .iter()
        .map(|pair| pair.map(|rate| rate / speed))
        .collect();
    let mut sum = vec![0.0; power.len()];
    let (mut weight, mut count) = ((-jumps).exp(), 0.0);
    while count <= jumps || weight > 1e-20 {
        let (mut from_below, mut leaving_down) = (0.0, 0.0);
        for stage in 0..power.len() {
            let [up, down] = shares.get(stage).copied().unwrap_or_default();
            let (own, above) = (power[stage], power.get(stage + 1).copied().unwrap_or(0.0));
            sum[stage] += weight * own;
            power[stage] = from_below + (1.0 - up - leaving_down).max(0.0) * own + down * above;
            (from_below, leaving_down) = (up * own, down);
        }
        count += 1.0;
        weight *= jumps / count;
    }
    normalised(sum)
}

fn product(columns: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; weights.len()];
    for (column, weight) in columns.iter().zip(weights) {
        for (total, entry) in sum.iter_mut().zip(column) {
            *total += weight * entry;
        }
    }
    normalised(sum)
}

fn normalised(mut fractions: Vec<f64>) -> Vec<f64> {
    let sum: f64 = fractions.iter().sum();
    fractions.iter_mut().for_each(|fraction| *fraction /= sum);
    fractions
}
