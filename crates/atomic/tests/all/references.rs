//! The built-in model against other people's results, which are read from `../shared`.

use photora_atomic::constants::{BOLTZMANN_EV_PER_K, RYDBERG_EV};
use photora_atomic::{AtomicData, Element, Rate};

use crate::common::{assert_close, ion, numbers, shared};

fn mean_charge(fractions: &[f64]) -> f64 {
    let moment: f64 = fractions
        .iter()
        .zip(0..)
        .map(|(fraction, q)| fraction * f64::from(q))
        .sum();
    moment / fractions.iter().sum::<f64>()
}

/// A row of an `.ioneq` file, whose fields can touch.
fn fractions(line: &str) -> Vec<f64> {
    let field = |start: usize| line[start..start + 10].trim().parse().unwrap();
    (6..line.trim_end().len()).step_by(10).map(field).collect()
}

/// Equilibrium populations, the largest being 1.
fn equilibrium(data: &AtomicData, element: Element, temperature_k: f64) -> Vec<f64> {
    let mut logarithms = vec![0.0];
    for (lower, upper) in element.ions().zip(element.ions().skip(1)) {
        let ratio = data.ionization_rate(lower, temperature_k)
            / data.recombination_rate(upper, temperature_k);
        logarithms.push(logarithms[lower.charge()] + ratio.ln());
    }
    let largest = logarithms.iter().copied().fold(0.0, f64::max);
    logarithms
        .iter()
        .map(|logarithm| (logarithm - largest).exp())
        .collect()
}

/// With `--nocapture` this prints the table of all elements.
#[test]
fn the_mean_charge_is_close_to_chiantis() {
    let Some(text) = shared("reference/chianti.ioneq") else {
        return;
    };
    let (data, mut lines) = (AtomicData::built_in(), text.lines().skip(1));
    let log_temperatures = numbers(lines.next().unwrap());
    for element in Element::all() {
        let rows: Vec<Vec<f64>> = element
            .ions()
            .map(|_| fractions(lines.next().unwrap()))
            .collect();
        let error = |(column, log_t): (usize, &f64)| {
            let theirs: Vec<f64> = rows.iter().map(|row| row[column]).collect();
            (mean_charge(&equilibrium(&data, element, 10f64.powf(*log_t))) - mean_charge(&theirs))
                .abs()
        };
        let hot = log_temperatures
            .iter()
            .enumerate()
            .filter(|(_, log_t)| (6.0..=8.0).contains(*log_t));
        let errors: Vec<f64> = hot.map(error).collect();
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        println!(
            "{element:2} mean {mean:.3}, worst {:.2}",
            errors.iter().copied().fold(0.0, f64::max)
        );
        assert!(errors.len() == 41 && mean < 0.3, "{element}: {mean}");
    }
}

#[test]
fn radiative_recombination_follows_badnells() {
    let Some(text) = shared("formats/badnell_rr.dat") else {
        return;
    };
    let (data, mut compared) = (AtomicData::built_in(), 0);
    for row in text.lines().map(numbers) {
        let [z, electrons, 1.0, _, a, b, t0_k, t1_k, ref rest @ ..] = row[..] else {
            continue;
        };
        let (c, t2_k) = if let [c, t2_k] = *rest {
            (c, t2_k)
        } else {
            (0.0, 0.0)
        };
        let (badnell, charge) = (
            Rate::BadnellRadiative {
                a,
                b,
                t0_k,
                t1_k,
                c,
                t2_k,
            },
            z - electrons,
        );
        if z > 30.0 || electrons > 10.0 || (electrons > 0.0 && charge < 8.0) {
            continue;
        }
        // Bare nuclei test the tail, which holds half of the rate when cold.
        let (tolerance, hottest) = if electrons == 0.0 {
            (0.025, 1e6)
        } else {
            (0.3, 1e4)
        };
        for scaled_k in [1e1, 1e2, 1e3, 1e4, hottest] {
            let temperature_k = scaled_k * charge * charge;
            let rate = data.radiative_rate(ion(z as usize, charge as usize), temperature_k);
            assert_close(rate, badnell.at(temperature_k), tolerance);
        }
        compared += 1;
    }
    assert_eq!(compared, 205);
}

#[test]
fn the_free_free_factor_is_van_hoofs() {
    let Some(text) = shared("formats/gauntff_merged_Z01.dat") else {
        return;
    };
    let data = AtomicData::built_in();
    let rows: Vec<Vec<f64>> = text
        .lines()
        .map(numbers)
        .filter(|row| row.len() == 81)
        .collect();
    // From 1.6e9 K to 0.16 K, and from 1e-14 kT to 100 kT.
    for (row, values) in (0..).zip(&rows).take(91).skip(10) {
        for (column, &value) in (0..).zip(values).take(61).skip(10) {
            let kt = RYDBERG_EV / 10f64.powf(-6.0 + 0.2 * f64::from(column));
            let energy_ev = kt * 10f64.powf(-16.0 + 0.2 * f64::from(row));
            assert_close(
                data.free_free().at(1, kt / BOLTZMANN_EV_PER_K, energy_ev),
                value,
                2e-3,
            );
        }
    }
    assert!(rows.len() >= 146);
}
