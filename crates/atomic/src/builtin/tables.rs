//! The published tables of `data/`, read on first use.

use std::sync::LazyLock;

use crate::{DereFit, Element, Ion, Rate, Spline, Verner1996};

/// The rows of numbers of an embedded table, without its comments and heading.
pub fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines()
        .filter(|line| line.trim_start().starts_with(|c: char| c.is_ascii_digit()))
        .map(|line| {
            line.split([',', ' '])
                .filter(|field| !field.is_empty())
                .collect()
        })
}

/// A number of an embedded table.
pub fn number(field: &str) -> f64 {
    field.parse().expect("the embedded tables hold numbers")
}

fn ion(atomic_number: f64, charge: f64) -> Ion {
    Ion::new(atomic_number as usize, charge as usize).expect("the embedded tables end at zinc")
}

/// One of the sets of [`crate::Abundances::NAMED`], which are the table's columns.
pub fn abundances(set: usize) -> [f64; Element::COUNT] {
    let mut ratios = [0.0; Element::COUNT];
    for (ratio, row) in ratios
        .iter_mut()
        .zip(rows(include_str!("../../data/abundances.csv")))
    {
        *ratio = number(row[set + 1]);
    }
    ratios
}

/// The electrons of a ground level, by n - 1 and l.
pub type Subshells = [[usize; 4]; 4];

/// NIST's ionization energies and ground levels; zero for bare nuclei.
static GROUND_LEVELS: LazyLock<Vec<(f64, Subshells)>> = LazyLock::new(|| {
    let mut levels = vec![Default::default(); Ion::COUNT];
    for row in rows(include_str!("../../data/nist_ions.csv")) {
        levels[ion(number(row[0]), number(row[1])).index()] = (number(row[2]), subshells(row[3]));
    }
    levels
});

/// Reads a configuration such as `[Ar].3d6.4s`.
fn subshells(configuration: &str) -> Subshells {
    let mut electrons = Subshells::default();
    let in_full = configuration
        .replace("[Ar]", "[Ne].3s2.3p6")
        .replace("[Ne]", "1s2.2s2.2p6");
    for part in in_full.split('.') {
        let l = "spdf".find(&part[1..2]).expect("a subshell has a letter");
        electrons[number(&part[..1]) as usize - 1][l] = part[2..].parse().unwrap_or(1);
    }
    electrons
}

/// NIST's ionization energy; zero for a bare nucleus.
pub fn ionization_energy_ev(of: Ion) -> f64 {
    GROUND_LEVELS[of.index()].0
}

/// NIST's ground configuration.
pub fn ground_subshells(of: Ion) -> Subshells {
    GROUND_LEVELS[of.index()].1
}

/// Verner's fit to the photoionization of an ion's ground level, if there is one.
pub fn verner_fit(of: Ion) -> Option<Verner1996> {
    static FITS: LazyLock<Vec<Option<Verner1996>>> = LazyLock::new(|| {
        let mut fits = vec![None; Ion::COUNT];
        for row in rows(include_str!("../../data/Verner.csv")) {
            let [z, electrons, _, _, e0_ev, sigma0_mb, ya, p, yw, y0, y1] =
                std::array::from_fn(|column| number(row[column]));
            fits[ion(z, z - electrons).index()] = Some(Verner1996 {
                e0_ev,
                sigma0_mb,
                ya,
                p,
                yw,
                y0,
                y1,
            });
        }
        fits
    });
    FITS[of.index()]
}

/// Dere's ionization rate.
pub fn ionization_rate(of: Ion) -> &'static Rate {
    static RATES: LazyLock<Vec<Rate>> = LazyLock::new(|| {
        let mut rates = vec![Rate::Zero; Ion::COUNT];
        for row in rows(include_str!("../../data/dere_table29.dat")) {
            let row: Vec<f64> = row.into_iter().map(number).collect();
            let (nodes, values) = row[5..].split_at(row[2] as usize);
            rates[ion(row[0], row[1] - 1.0).index()] = Rate::Dere(DereFit {
                energy_ev: row[3],
                lowest_k: row[4],
                scaled_rate: Spline::not_a_knot(nodes, values).expect("Dere's nodes increase"),
            });
        }
        rates
    });
    &RATES[of.index()]
}
