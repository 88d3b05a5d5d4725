//! `plasma ions` and `plasma spectrum` with the built-in model.

use photora::{Example, Results};

use super::{ERG_PER_EV, EV_PER_KELVIN, assert_all_close, distance};
use crate::harness::{Workplace, assert_close, values};

#[track_caller]
fn assert_layout(results: &Results, name: &str, unit: &str, axes: &[&str], shape: &[usize]) {
    let array = results.array(name).unwrap();
    assert_eq!((array.unit(), array.shape()), (unit, shape));
    assert_eq!(array.axes(), axes);
}

#[test]
fn ions_start_where_they_are_told_and_end_in_equilibrium() {
    let place = Workplace::new();
    let settled = place.solve("plasma ions --element O --temperature 1e6,3e6");
    assert_layout(
        &settled,
        "fractions",
        "1",
        &["temperature", "charge"],
        &[2, 9],
    );
    let summary = place.summary("out");
    assert_eq!(summary["approximate"], true);
    assert_eq!(summary["atomic_data"][0]["ions"], "O I-VIII");
    let settled = values(&settled, "fractions");
    let pure = |charge| Vec::from_iter((0..9).map(|stage| f64::from(stage == charge)));
    for (from, start) in [
        ("neutral", pure(0)),
        ("bare", pure(8)),
        ("3e6", settled[9..].into()),
    ] {
        let results = place.solve(&format!(
            "plasma ions --element o --temperature 1MK,3e6K --from {from} --tau 0,1e10,1e16"
        ));
        assert_layout(
            &results,
            "fractions",
            "1",
            &["temperature", "tau", "charge"],
            &[2, 3, 9],
        );
        let rows: Vec<_> = values(&results, "fractions").chunks(9).collect();
        assert!(distance(rows[0], &start) < 1e-5 && distance(rows[3], &start) < 1e-5);
        assert!(distance(&[rows[2], rows[5]].concat(), settled) < 1e-4);
        for row in rows {
            assert!(row.iter().all(|&fraction| fraction >= 0.0));
            assert_close(row.iter().sum(), 1.0, 1e-12);
        }
    }
}

#[test]
fn temperatures_and_edges_take_astronomers_units() {
    let place = Workplace::new();
    let spectrum = |flags: &str| place.solve(&format!("plasma spectrum --element H,O {flags}"));
    let plain = spectrum(&format!(
        "--temperature {} --energy 619.920992,826.561322666667,1239.841984",
        2e3 / EV_PER_KELVIN
    ));
    assert_layout(
        &plain,
        "spectrum",
        "photons cm^3/s",
        &["temperature", "bin"],
        &[1, 2],
    );
    assert_eq!(place.summary("out")["lines_included"], false);
    assert!(
        place
            .read("out/report.html")
            .contains("lines are not included")
    );
    place.write("edges.txt", "619.920992\n826.561322666667\n1239.841984\n");
    for edges in ["10A:20Angstrom:3", "2nm,1.5nm,1.239841984keV", "edges.txt"] {
        let other = spectrum(&format!("--temperature 2keV --energy {edges}"));
        for name in ["temperature", "edges", "spectrum"] {
            assert_all_close(values(&other, name), values(&plain, name), 1e-9);
        }
    }
}

#[test]
fn processes_elements_and_bins_add_up() {
    let place = Workplace::new();
    let photons = |flags: &str| -> f64 {
        let results = place.solve(&format!("plasma spectrum --temperature 3e6 {flags}"));
        values(&results, "spectrum").iter().sum()
    };
    let whole = photons("--element H,O --energy 500,2000");
    let hydrogen = photons("--element H --energy 500:2000:7");
    let oxygen = "--element O --energy 500:2000:30:log";
    let recombination = photons(&format!("{oxygen} --processes rrc --quadrature simpson"));
    let free_free = photons(&format!("{oxygen} --processes ff --quadrature romberg"));
    assert_close(hydrogen + recombination + free_free, whole, 1e-5);
    // Asplund et al. have 4.90e-4 of oxygen, and Anders & Grevesse 8.51e-4. Wilms et al. have no lithium.
    let poorer =
        photons("--element H,O --energy 500,2000 --abundances aspl --set spectrum.metallicity=0.5");
    assert_close(
        (poorer - hydrogen) / (whole - hydrogen),
        0.5 * 4.90 / 8.51,
        1e-4,
    );
    assert_close(
        photons("--element H,Li --energy 500,2000 --abundances wilm"),
        hydrogen,
        1e-5,
    );
    assert_close(
        photons("--element H,O --energy 250,1000 --redshift 1"),
        whole / 2.0,
        1e-5,
    );
}

#[test]
fn a_grid_from_zero_holds_the_losses() {
    let results = Workplace::new()
        .solve("plasma spectrum --element H --temperature 1e7 --energy 0:20keV:2001 --losses");
    assert!(
        values(&results, "spectrum")
            .iter()
            .all(|bin| bin.is_finite() && *bin > 0.0)
    );
    let losses = values(&results, "losses");
    // Gnat & Ferland (2012) give 5.75e-24 erg cm³/s for ionized hydrogen.
    assert_close(losses[0] + losses[1], 5.75e-24, 0.03);
    let bins = values(&results, "spectrum").iter().zip(0..).skip(1);
    let power: f64 = bins
        .map(|(photons, bin)| photons * (10.0 * f64::from(bin) + 5.0) * ERG_PER_EV)
        .sum();
    assert_close(power, losses[0] + losses[1], 0.05);
}

#[test]
fn temperatures_beyond_the_fits_warn_and_stay_finite() {
    let results = Workplace::new()
        .solve("plasma spectrum --element O --temperature 10,1e11 --energy 1:1e4:9:log");
    assert!(
        results
            .warnings()
            .iter()
            .any(|warning| warning.contains("range"))
    );
    for name in ["fractions", "spectrum"] {
        assert!(
            values(&results, name)
                .iter()
                .all(|value| value.is_finite() && *value >= 0.0)
        );
    }
}

#[test]
fn the_examples_run_and_plot() {
    let place = Workplace::new();
    for example in Example::all()
        .iter()
        .filter(|example| example.text().contains("\"plasma\""))
    {
        let few = "--set ions.elements=H,O --set spectrum.energy=0.5keV:2keV:9";
        place.solve(&format!("run --example {} {few}", example.name()));
        let report = place.read("out/report.html");
        assert!(report.contains("Continuum, without lines") && report.contains("Ion fraction"));
    }
}

#[test]
fn gas_that_has_recombined_has_the_hard_tail_of_equilibrium() {
    let place = Workplace::new();
    let gas = "plasma spectrum --element H,O,Si --temperature 3e5,1e6 --energy 500,1000,2000,4000";
    let equilibrium = values(&place.solve(gas), "spectrum").to_vec();
    for tau in ["1e14", "1e15"] {
        let recombined = place.solve(&format!("{gas} --from 1e7K --tau {tau}"));
        for (found, exact) in values(&recombined, "spectrum").iter().zip(&equilibrium) {
            assert!(
                (found / exact - 1.0).abs() < 0.01,
                "{tau}: {found:e}, not {exact:e}"
            );
        }
    }
}
