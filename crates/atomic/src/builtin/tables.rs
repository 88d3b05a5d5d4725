//! The published tables of `data/`, read on first use.

use std::sync::LazyLock;

use crate::{DereFit, Element, Ion, Rate, Spline};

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

/// NIST's ionization energy; zero for a bare nucleus.
pub fn ionization_energy_ev(of: Ion) -> f64 {
    static ENERGIES: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let mut energies = vec![0.0; Ion::COUNT];
        for row in rows(include_str!("../../data/nist_ions.csv")) {
            energies[ion(number(row[0]), number(row[1])).index()] = number(row[2]);
        }
        energies
    });
    ENERGIES[of.index()]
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
