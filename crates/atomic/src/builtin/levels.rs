//! The levels into which an ion captures, and the radiative recombination rate that they give.

use std::sync::{Arc, LazyLock};

use super::{bound_free, ground, tables};
use crate::constants::{BOLTZMANN_EV_PER_K, RYDBERG_EV};
use crate::shells::{Occupation, SHELLS, ShellAtom};
use crate::{CrossSection, Ion, Level, Rate, Spline};

/// The last shell of each bundle of the high-n tail, which starts above [`SHELLS`].
const BUNDLE_ENDS: [usize; 12] = [12, 15, 20, 28, 40, 60, 90, 140, 230, 400, 800, 2000];

/// The highest shell that holds electrons in a ground level.
const OPEN_SHELLS: usize = 4;

fn hydrogenic(n: f64, l: Option<usize>) -> CrossSection {
    CrossSection::Hydrogenic {
        n,
        gaunt: Arc::new(bound_free::table(n.round() as usize, l)),
    }
}

/// One electron's cross section in a subshell.
fn subshell_cross_section(n: usize, l: usize) -> CrossSection {
    static ALL: LazyLock<Vec<Vec<CrossSection>>> = LazyLock::new(|| {
        (1..=OPEN_SHELLS)
            .map(|n| (0..n).map(|l| hydrogenic(n as f64, Some(l))).collect())
            .collect()
    });
    ALL[n - 1][l].clone()
}

/// Hydrogen's shells from n = 1, then the bundles.
///
/// A shell emits in proportion to n⁻³, and in a cold plasma captures in proportion to 1/n. One
/// level with n² = Σ n⁻¹ / Σ n⁻³ and the weight 2 n⁵ Σ n⁻³ keeps both sums of a bundle.
static HYDROGEN: LazyLock<Vec<Level>> = LazyLock::new(|| {
    let mut first = 1;
    let bundle = |last: usize| {
        let sum = |power: i32| (first..=last).map(|n| (n as f64).powi(power)).sum::<f64>();
        let n = if first == last {
            last as f64
        } else {
            (sum(-1) / sum(-3)).sqrt()
        };
        let weight_ratio = 2.0 * n.powi(5) * sum(-3);
        first = last + 1;
        Level {
            binding_ev: RYDBERG_EV / (n * n),
            weight_ratio,
            cross_section: hydrogenic(n, None),
        }
    };
    (1..=SHELLS).chain(BUNDLE_ENDS).map(bundle).collect()
});

/// The subshell that capture into an ion's ground level adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroundSubshell {
    /// The principal quantum number.
    pub n: usize,
    /// The orbital quantum number.
    pub l: usize,
    /// How many electrons it holds after the capture.
    pub electrons: usize,
}

impl GroundSubshell {
    pub(super) fn vacancies_before(self) -> f64 {
        (4 * self.l + 3 - self.electrons) as f64
    }

    /// g/g₊ for a cross section of all its electrons together, as Verner's are.
    pub fn weight_ratio(self) -> f64 {
        self.vacancies_before() / self.electrons as f64
    }
}

fn subshells() -> impl Iterator<Item = (usize, usize)> {
    (1..=OPEN_SHELLS).flat_map(|n| (0..n).map(move |l| (n, l)))
}

/// The subshell of the electron that `product` gained last; none for a bare nucleus.
pub fn ground_subshell(product: Ion) -> Option<GroundSubshell> {
    let before = tables::ground_subshells(product.ionized()?);
    let after = tables::ground_subshells(product);
    let (n, l) =
        subshells().max_by_key(|&(n, l)| after[n - 1][l].saturating_sub(before[n - 1][l]))?;
    Some(GroundSubshell {
        n,
        l,
        electrons: after[n - 1][l],
    })
}

/// The ground level, the other open subshells, the empty shells up to n = 10, and the tail.
pub fn levels(ion: Ion) -> Vec<Level> {
    let Some(product) = ion.recombined() else {
        return Vec::new();
    };
    let before = tables::ground_subshells(ion);
    let ground = ground_subshell(product).expect("the product has an electron");
    let (ground_n, ground_l) = (ground.n, ground.l);
    let ground_ev = tables::ionization_energy_ev(product);
    let squared = ion.charge().pow(2) as f64;
    // Screening is never more than complete, and no level lies below the ground level.
    let bounded = |binding_ev: f64, n: usize| {
        binding_ev
            .max(squared * RYDBERG_EV / (n * n) as f64)
            .min(ground_ev)
    };

    let mut levels = vec![ground_level(product, ground)];
    let in_shell = ShellAtom::of(ion.element()).in_shell_transition(product.electrons());
    for (n, l) in subshells().filter(|&(n, l)| n <= ground_n && (n, l) != (ground_n, ground_l)) {
        // Each step in l costs the ion's in-shell energy; next to 4s there is no such estimate.
        let binding_ev = match in_shell {
            Some(jump) if ground_n < OPEN_SHELLS => {
                ground_ev - l.abs_diff(ground_l) as f64 * jump.energy_ev
            }
            _ => 0.0,
        };
        let vacancies = 4 * l + 2 - before[n - 1][l];
        if vacancies > 0 {
            levels.push(Level {
                binding_ev: bounded(binding_ev, n),
                weight_ratio: vacancies as f64,
                cross_section: subshell_cross_section(n, l),
            });
        }
    }
    let core = Occupation::ground(ion.electrons());
    for (n, shell) in (1..).zip(HYDROGEN.iter()).skip(ground_n) {
        let binding_ev = match core.with(n) {
            Some(level) => bounded(level.screened_binding_ev(ion.element().atomic_number()), n),
            None => squared * shell.binding_ev,
        };
        levels.push(Level {
            binding_ev,
            ..shell.clone()
        });
    }
    levels
}

fn ground_level(product: Ion, subshell: GroundSubshell) -> Level {
    let fitted =
        tables::verner_fit(product).and_then(|fit| ground::verner_ground_level(product, fit));
    fitted.unwrap_or_else(|| Level {
        binding_ev: tables::ionization_energy_ev(product),
        weight_ratio: subshell.vacancies_before(),
        cross_section: subshell_cross_section(subshell.n, subshell.l),
    })
}

/// The Milne relation integrated over all `levels`, from 10 K to 1e10 K.
///
/// The trapezoid rule in the logarithm of the free electron's energy converges exponentially, and
/// its nodes serve every temperature.
pub fn radiative_rate(levels: &[Level]) -> Rate {
    const STEP: f64 = 0.5;
    let node = |step: i32| {
        let free_ev = (STEP * f64::from(step)).exp();
        let sum: f64 = levels
            .iter()
            .map(|level| level.milne_factor(level.binding_ev + free_ev))
            .sum();
        (free_ev, STEP * free_ev * sum)
    };
    let nodes: Vec<(f64, f64)> = (-42..=35).map(node).collect();
    let log_rate = |log_t: &f64| {
        let kt = BOLTZMANN_EV_PER_K * log_t.exp();
        let reached = nodes.iter().take_while(|(free_ev, _)| *free_ev < 40.0 * kt);
        let sum: f64 = reached
            .map(|(free_ev, weight)| weight * (-free_ev / kt).exp())
            .sum();
        sum.ln() - 1.5 * kt.ln()
    };
    let log_temperatures: Vec<f64> = (5..=50)
        .map(|i| 0.2 * f64::from(i) * std::f64::consts::LN_10)
        .collect();
    let log_rates: Vec<f64> = log_temperatures.iter().map(log_rate).collect();
    Rate::Spline(Spline::not_a_knot(&log_temperatures, &log_rates).expect("the rates are positive"))
}
