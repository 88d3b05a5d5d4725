//! Against CHIANTI, fiasco, ChiantiPy, an exact solution, and a folded power law.

use std::path::Path;
use std::process::Command;

use super::{ERG_PER_EV, distance};
use crate::common::shared;
use crate::harness::{Workplace, assert_close, values};

/// The rows of a CSV file, without its header.
fn table(path: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let cells = |line: &str| line.split(',').map(String::from).collect();
    text.lines().skip(1).map(cells).collect()
}

fn column(rows: &[Vec<String>], column: usize) -> Vec<f64> {
    rows.iter()
        .map(|row| row[column].parse().unwrap())
        .collect()
}

/// A workplace with the directory `chianti`, and the rows of `chianti.ioneq` from 1e4 to 1e9 K by 0.05 dex.
fn with_chianti(plasma: &Path) -> (Workplace, Vec<Vec<f64>>) {
    let place = Workplace::new();
    let mut tar = Command::new("tar");
    tar.arg("-xzf")
        .arg(plasma.join("formats/chianti-10.1-subset.tar.gz"));
    assert!(tar.current_dir(place.path("")).status().unwrap().success());
    let text = std::fs::read_to_string(plasma.join("reference/chianti.ioneq")).unwrap();
    let at = |temperature: usize| {
        let fraction = |line: &str| line[6 + 10 * temperature..][..10].trim().parse().unwrap();
        text.lines().skip(2).take(495).map(fraction).collect()
    };
    (place, (0..101).map(at).collect())
}

#[test]
fn chianti_gives_its_own_equilibrium_and_continua() {
    let Some(plasma) = shared("plasma") else {
        return;
    };
    let (place, ioneq) = with_chianti(&plasma);
    let mut command = place
        .command("plasma ions --element all --temperature 1e6:1e9:61:log --device cpu --out out");
    assert!(
        command
            .env("XUVTOP", place.path("chianti"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let results = photora::Results::open(place.path("out")).unwrap();
    assert!(distance(values(&results, "fractions"), &ioneq[40..].concat()) < 0.04);
    assert_eq!(place.summary("out")["approximate"], false);

    place.solve("plasma spectrum --element O --temperature 1e6 --energy 1,2 --processes rrc --atomic-data chianti");
    assert_eq!(
        place.summary("out")["approximate"],
        true,
        "the built-in model adds the higher shells"
    );

    // The references are point values, so each of their energies gets a narrow bin.
    const WIDTH: f64 = 1e-7;
    let [bound, free] = ["fiasco_freebound", "chiantipy_freefree"]
        .map(|name| table(&plasma.join(format!("reference/{name}_xray.csv"))));
    let energies = column(&bound, 0);
    let edges = Vec::from_iter(
        energies
            .iter()
            .flat_map(|&energy| [energy, energy * (1.0 + WIDTH)]),
    );
    place.save("edges.npy", &[edges.len()], &edges);
    let command = format!(
        "plasma spectrum --temperature 1e6:1e8:5:log --energy edges.npy --atomic-data chianti --levels listed \
         --abundances chianti/abundance/sun_photospheric_2021_asplund.abund --equilibrium {}",
        plasma.join("reference/chianti.ioneq").display()
    );
    for (process, reference) in [("rrc", bound), ("ff", free)] {
        let results = place.solve(&format!("{command} --processes {process}"));
        let (mut near, mut all) = (0, 0);
        for (index, bins) in values(&results, "spectrum")
            .chunks(edges.len() - 1)
            .enumerate()
        {
            let expected = column(&reference, index + 1);
            let peak = expected.iter().copied().fold(0.0, f64::max);
            let kt_ev = super::EV_PER_KELVIN * 10f64.powf(6.0 + 0.5 * index as f64);
            for ((photons, expected), energy) in bins.iter().step_by(2).zip(expected).zip(&energies)
            {
                let found = photons * ERG_PER_EV / WIDTH;
                if process == "ff" && *energy < 10.0 * kt_ev {
                    assert_close(found, expected, 0.01);
                } else if process == "rrc" && expected > 1e-6 * peak {
                    (near, all) = (
                        near + u32::from((found / expected - 1.0).abs() < 1e-3),
                        all + 1,
                    );
                }
            }
        }
        assert!(
            process == "ff" || (all > 0 && f64::from(near) >= 0.97 * f64::from(all)),
            "{near} of {all}"
        );
    }
}

const TOLERANCES: [(&str, f64); 2] = [("", 1e-4), ("--set ions.tolerance=1e-9", 1e-8)];

#[test]
fn constant_temperatures_follow_the_exact_solution() {
    let Some(folder) = shared("plasma/reference") else {
        return;
    };
    let (place, rates) = (Workplace::new(), folder.join("rates_chiantipy.csv"));
    let rows = table(&folder.join("nei_constant_T.csv"));
    let power = |text: &str| {
        text.parse().map_or(text.into(), |exponent| {
            format!("{:e}", 10f64.powf(exponent))
        })
    };
    for case in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        let taus = Vec::from_iter(
            case.iter()
                .filter(|row| row[4] == "0")
                .map(|row| power(&row[3])),
        );
        let (element, from, temperature) = (
            &case[0][0],
            power(case[0][1].trim_start_matches("cie_")),
            power(&case[0][2]),
        );
        for (flag, limit) in [("", 1e-4), ("--tolerance 1e-9", 1e-8)] {
            let results = place.solve(&format!(
                "plasma ions --element {element} --temperature {temperature} --from {from} --tau {} --atomic-data {} {flag}",
                taus.join(","),
                rates.display()
            ));
            let error = distance(values(&results, "fractions"), &column(case, 5));
            assert!(error < limit, "{error:e} for {:?} {flag}", case[0]);
        }
    }
}

#[test]
fn a_history_follows_the_exact_solution() {
    let Some(folder) = shared("plasma/reference") else {
        return;
    };
    let (place, rates) = (Workplace::new(), folder.join("rates_chiantipy.csv"));
    let temperatures =
        Vec::from_iter((0..1000).map(|step| 10f64.powf(7.5 - 0.05 * f64::from(step / 25))));
    place.save("history.npy", &[1000], &temperatures);
    place.plasma_case("cells = { history = true, temperature = \"history.npy\", tau = \"1e9 s/cm^3\" }\nions.every = 50");
    for element in table(&folder.join("nei_history.csv")).chunk_by(|a, b| a[0] == b[0]) {
        for (flag, limit) in TOLERANCES {
            let (number, rates) = (&element[0][0], rates.display());
            let results = place.solve(&format!(
                "run case.toml --set ions.elements='{number}' --set atomic.data={rates} {flag}"
            ));
            let error = distance(values(&results, "fractions"), &column(element, 3));
            assert!(error < limit, "{error:e} for Z = {number} {flag}");
        }
    }
}

#[test]
fn a_power_law_folds_to_the_reference_and_a_plasma_likewise() {
    let Some(folder) = shared("plasma/xspec") else {
        return;
    };
    let place = Workplace::new();
    let response = format!("--rmf {0}/3c273.rmf --arf {0}/3c273.arf", folder.display());
    let plasma = format!(
        "plasma spectrum --element H,O --temperature 1keV {response} --set response.norm=0.5"
    );
    let (own, other_bins) = (
        place.solve(&plasma),
        place.solve(&format!("{plasma} --energy 1,2")),
    );
    assert_eq!(values(&own, "counts"), values(&other_bins, "counts"));
    let fold = |flux: Vec<f64>| {
        place.save("flux.npy", &[flux.len()], &flux);
        values(
            &place.solve(&format!("plasma fold flux.npy {response}")),
            "counts",
        )
        .to_vec()
    };
    let counts = fold(
        values(&own, "spectrum")
            .iter()
            .map(|bin| 0.5e14 * bin)
            .collect(),
    );
    assert!(distance(&counts, values(&own, "counts")) < 1e-12 && counts[100] > 0.0);

    let counts = fold(
        values(&own, "edges")
            .windows(2)
            .map(|bin| 1e3 / bin[0] - 1e3 / bin[1])
            .collect(),
    );
    let expected = column(&table(&folder.join("powerlaw_folded.csv")), 1);
    assert_eq!(counts.len(), expected.len());
    for (found, expected) in counts.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= 1e-5 * expected,
            "{found} against {expected}"
        );
    }
}

#[test]
fn a_table_model_holds_the_spectra_for_apecs_norm() {
    let place = Workplace::new();
    let results = place.solve("plasma spectrum --element H,O --temperature 1keV,2keV --tau 1e9,1e10,1e11 --energy 500:900:5 --table-model");
    let bytes = std::fs::read(place.path("out/table_model.fits")).unwrap();
    // The last extension, SPECTRA, is one block of rows: two parameters and four bins, as big-endian floats.
    let floats = bytes[bytes.len() - 2880..]
        .chunks(4)
        .map(|bytes| f32::from_be_bytes(bytes.try_into().unwrap()));
    let found = Vec::from_iter(floats.take(36).map(f64::from));
    for (cell, (row, bins)) in found
        .chunks(6)
        .zip(values(&results, "spectrum").chunks(4))
        .enumerate()
    {
        let parameters = [[1.0, 2.0][cell / 3], [1e9, 1e10, 1e11][cell % 3]];
        let expected = Vec::from_iter(
            parameters
                .into_iter()
                .chain(bins.iter().map(|bin| 1e14 * bin)),
        );
        super::assert_all_close(row, &expected, 1e-6);
    }
}

#[test]
fn a_table_model_says_what_it_was_made_with() {
    let place = Workplace::new();
    place.solve("plasma spectrum --element H,O --temperature 1keV,2keV --tau 1e10 --from 2e4 --redshift 0.5 --energy 500,900 --table-model");
    let bytes = std::fs::read(place.path("out/table_model.fits")).unwrap();
    let comments = bytes
        .chunks(80)
        .filter_map(|card| card.strip_prefix(b"COMMENT "));
    let lines = Vec::from_iter(comments.map(|text| str::from_utf8(text).unwrap().trim()));
    let text = lines.join(" ");
    for fact in [
        "redshift is fixed at 0.5",
        "Tau is fixed at 1e10",
        "equilibrium at 2.0000e4 K",
        "H=1.000e0 O=8.510e-4",
        "ionization: built-in",
        "lines are not included",
        "--atomic-data",
    ] {
        assert!(text.contains(fact), "{fact} is not in {text}");
    }
}
