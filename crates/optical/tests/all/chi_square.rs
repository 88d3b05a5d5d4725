//! Pearson's test of samples against their distribution.

/// Bins are pooled until they expect this many.
const LEAST_EXPECTED: f64 = 20.0;
/// Beyond this, a right sampler fails less than once in 10⁵ seeds.
const MOST_SIGMA: f64 = 4.5;

/// Asserts that `counts` are in the proportions of `weights`.
#[track_caller]
pub fn assert_counts(name: &str, counts: &[u64], weights: &[f64]) {
    assert_eq!(counts.len(), weights.len(), "{name}");
    let scale = counts.iter().sum::<u64>() as f64 / weights.iter().sum::<f64>();
    let mut pools = vec![(0.0, 0.0)];
    for (bin, (&count, &weight)) in counts.iter().zip(weights).enumerate() {
        assert!(
            weight > 0.0 || count == 0,
            "{name}: {count} in the impossible bin {bin}"
        );
        let (seen, expected) = pools.last_mut().unwrap();
        *seen += count as f64;
        *expected += weight * scale;
        if *expected >= LEAST_EXPECTED {
            pools.push((0.0, 0.0));
        }
    }
    let rest = pools.pop().unwrap();
    assert!(pools.len() > 1, "{name}: too few samples or bins to judge");
    let last = pools.last_mut().unwrap();
    *last = (last.0 + rest.0, last.1 + rest.1);

    let terms = pools
        .iter()
        .map(|(seen, expected)| (seen - expected).powi(2) / expected);
    let (chi_square, freedom) = (terms.sum::<f64>(), pools.len() as f64 - 1.0);
    // The cube root is nearly normal (Wilson and Hilferty, PNAS 17, 684).
    let variance = 2.0 / (9.0 * freedom);
    let sigma = ((chi_square / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    assert!(
        sigma < MOST_SIGMA,
        "{name}: chi-square {chi_square:.1} for {freedom} degrees of freedom; (seen, expected): {pools:.0?}"
    );
}

/// Asserts that `samples` lie in `range` and follow `density`, which need not be normalised.
#[track_caller]
pub fn assert_density(
    name: &str,
    samples: impl IntoIterator<Item = f64>,
    [from, to]: [f64; 2],
    density: impl Fn(f64) -> f64,
) {
    const BINS: usize = 50;
    const POINTS: usize = 200;
    let mut counts = [0; BINS];
    for sample in samples {
        let position = (sample - from) / (to - from);
        assert!(
            (-1e-5..1.0 + 1e-5).contains(&position),
            "{name}: {sample} is out of range"
        );
        counts[((position * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    let at =
        |point: usize| density(from + (to - from) * (point as f64 + 0.5) / (BINS * POINTS) as f64);
    let weights: [f64; BINS] =
        std::array::from_fn(|bin| (bin * POINTS..(bin + 1) * POINTS).map(at).sum());
    assert_counts(name, &counts, &weights);
}
