//! The cells of a simulation, from arrays.

use super::{EV_PER_KELVIN, assert_all_close, distance};
use crate::harness::{Workplace, assert_close, values};

const OXYGEN: &str = "[ions]\nelements = [\"H\", \"O\"]\ntolerance = 1e-9\n";

#[test]
fn a_sum_is_the_cells_by_their_emission_measures() {
    let place = Workplace::new();
    let temperatures = [1e6, 2e6, 3e6, 5e6, 1e7, 4e7];
    let in_kev = temperatures.map(|temperature| 1e-3 * EV_PER_KELVIN * temperature);
    let measures = [6e55, 0.0, 4e55, 3e55, 2e55, 1e55];
    place.save("kT.npy", &[2, 3], &in_kev);
    place.save("em.npy", &[2, 3], &measures);
    let cells = "[cells]\ntemperature = { file = \"kT.npy\", unit = \"keV\" }\nemission_measure = \"em.npy\"\n";
    for (keys, flags) in [
        ("", ""),
        (
            "density = \"2e6 /m^3\"\ntime = \"100 yr\"\n",
            "--tau 6.31152e9",
        ),
    ] {
        let grid = place.solve(&format!(
            "plasma spectrum --element H,O --temperature 1e6,2e6,3e6,5e6,1e7,4e7 --energy 500:1500:5 --losses --tolerance 1e-9 {flags}"
        ));
        place.plasma_case(&format!(
            "{cells}{keys}{OXYGEN}[spectrum]\nenergy = \"0.5keV:1.5keV:5\"\nlosses = true"
        ));
        let (summed, each) = (
            place.solve("run case.toml"),
            place.solve("run case.toml --set spectrum.sum=false"),
        );
        assert_eq!(summed.array("spectrum").unwrap().unit(), "photons/s");
        assert!(summed.array("fractions").is_none());
        assert!(distance(values(&each, "fractions"), values(&grid, "fractions")) < 1e-8);
        for (name, width) in [("spectrum", 4), ("losses", 2)] {
            let column = |rows: &[f64], weights: &[f64], column: usize| -> f64 {
                rows.chunks(width)
                    .zip(weights)
                    .map(|(row, weight)| row[column] * weight)
                    .sum()
            };
            let expected = Vec::from_iter(
                (0..width).map(|index| column(values(&grid, name), &measures, index)),
            );
            let by_cell = Vec::from_iter(
                (0..width).map(|index| column(values(&each, name), &[1.0; 6], index)),
            );
            assert_all_close(values(&summed, name), &expected, 1e-4);
            assert_all_close(&by_cell, &expected, 1e-6);
        }
    }
}

#[test]
fn histories_agree_however_they_are_given() {
    let place = Workplace::new();
    place.save("own.npy", &[2, 3], &[1e7, 3e6, 1e6, 2e7, 6e6, 2e6]);
    place.save("density.npy", &[2, 1], &[1.0, 1.0]);
    let fractions = |keys: &str, more: &str| {
        place.plasma_case(&format!("[cells]\n{keys}\n{OXYGEN}{more}"));
        values(&place.solve("run case.toml"), "fractions").to_vec()
    };
    let own = "history = true\ntemperature = \"own.npy\"\ndensity = \"density.npy\"\ntime = \"1e9s,2e9s,4e9s\"";
    let whole = fractions(own, "");
    let scaled = "history = true\ntemperature = \"1e7K,3e6K,1e6K\"\ntemperature_factor = [1, 2]\ntau = \"1e9s/cm3:4e9s/cm3:3:log\"";
    assert!(distance(&fractions(scaled, ""), &whole) < 1e-8);

    let snapshots = fractions(own, "every = 2");
    let rows: Vec<_> = snapshots.chunks(11).collect();
    assert!(distance(&[rows[1], rows[3]].concat(), &whole) < 1e-8);
    place.save("earlier.npy", &[2, 11], &[rows[0], rows[2]].concat());
    let last_step =
        "temperature = \"1e6K,2e6K\"\ntau = \"4e9 s/cm^3\"\nfractions = \"earlier.npy\"";
    assert!(distance(&fractions(last_step, ""), &whole) < 1e-8);
}

#[test]
fn many_cells_are_streamed_in_their_order() {
    // More than one chunk, and more than is held in memory.
    const CELLS: usize = 280_000;
    let place = Workplace::new();
    let temperatures = Vec::from_iter((0..CELLS).map(|cell| [1e6, 1e7, 3e7][cell % 3]));
    place.save("t.npy", &[CELLS], &temperatures);
    place.plasma_case(
        "[cells]\ntemperature = \"t.npy\"\nfractions = \"f.npy\"\n[ions]\nelements = \"Zn\"",
    );
    place.save("f.npy", &[31], &[1.0 / 31.0; 31]);
    let case = photora::Case::from_file(place.path("case.toml")).unwrap();
    let options = photora::Options::new()
        .device(photora::Device::Cpu)
        .out(place.path("large"));
    let results = photora::run(&case.set("atomic.data", "built-in").unwrap(), &options).unwrap();
    let fractions = results.array("fractions").unwrap();
    assert_eq!(
        (fractions.shape(), fractions.as_f64()),
        (&[CELLS, 31][..], None)
    );
    assert_close(
        fractions.read::<f64>(CELLS - 1..).unwrap()[30],
        1.0 / 31.0,
        1e-15,
    );

    place.plasma_case("[cells]\ntemperature = \"t.npy\"\n[ions]\nelements = \"H\"");
    let results = place.solve("run case.toml");
    let three = place.solve("plasma ions --element H --temperature 1e6,1e7,3e7");
    for rows in values(&results, "fractions").chunks_exact(6).step_by(997) {
        assert_all_close(rows, values(&three, "fractions"), 1e-5);
    }
}

#[test]
fn arrays_read_alike_in_any_order_type_and_format() {
    let place = Workplace::new();
    place.plasma_case("[cells]\ntemperature = \"plain.npy\"\n[ions]\nelements = \"He\"");
    let temperatures = [1e4, 2e4, 3e4, 4e4, 5e4, 6e4];
    place.save("plain.npy", &[2, 3], &temperatures);
    let expected = place.solve("run case.toml");
    let whole = temperatures.map(|temperature| temperature as i32);
    photora_formats::write_npy(&place.path("1.npy"), &[2, 3], &whole).unwrap();
    place.save("fortran.npy", &[2, 3], &[1e4, 4e4, 2e4, 5e4, 3e4, 6e4]);
    let mut bytes = std::fs::read(place.path("fortran.npy")).unwrap();
    let flag = bytes.windows(5).position(|word| word == b"False").unwrap();
    bytes[flag..][..5].copy_from_slice(b"True ");
    place.write("fortran.npy", bytes);
    place.write(
        "text.csv",
        "\u{feff}T\r\n1e4\r\n2e4\r\n3e4\r\n4e4\r\n5e4\r\n6e4\r\n",
    );
    for (file, shape) in [
        ("1.npy", &[2, 3][..]),
        ("fortran.npy", &[2, 3]),
        ("text.csv", &[6]),
    ] {
        let results = place.solve(&format!("run case.toml --set cells.temperature={file}"));
        assert_eq!(
            values(&results, "fractions"),
            values(&expected, "fractions"),
            "{file}"
        );
        assert_eq!(place.summary("out")["cell_shape"], serde_json::json!(shape));
    }
}

#[test]
fn the_summarys_input_runs_again() {
    let place = Workplace::new();
    let flags =
        "--set ions.elements=H,O --set spectrum.energy=1A:20A:5 --set spectrum.relative.O=2";
    let first = place.solve(&format!("run --example cooling-gas {flags}"));
    place.write(
        "again.toml",
        toml::to_string(&place.summary("out")["input"]).unwrap(),
    );
    assert_eq!(place.solve("run again.toml").arrays(), first.arrays());
}

#[test]
fn a_file_may_be_in_a_simulations_own_units() {
    let place = Workplace::new();
    place.save("code.npy", &[2], &[0.5, 4.0]);
    let spectrum = |temperature: &str, measure: &str| {
        place.plasma_case(&format!(
            "[cells]\ntemperature = {temperature}\nemission_measure = {measure}\n[ions]\nelements = \"H\"\n[spectrum]\nenergy = \"1keV,2keV\""
        ));
        values(&place.solve("run case.toml"), "spectrum").to_vec()
    };
    let in_unit = |unit: &str| format!("{{ file = \"code.npy\", unit = \"{unit}\" }}");
    for (temperature, measure, plain) in [
        ("2 keV", "1e56 /m^3", "\"5e49/cm^3,4e50/cm^3\""),
        ("2e3 eV", "1/cm^3", "\"0.5/cm^3,4/cm^3\""),
    ] {
        let found = spectrum(&in_unit(temperature), &in_unit(measure));
        assert_all_close(&found, &spectrum("\"1keV,8keV\"", plain), 1e-9);
    }
}

#[test]
fn a_cell_without_emission_has_a_mean_charge() {
    let place = Workplace::new();
    place.plasma_case(
        "[cells]\ntemperature = \"1e8 K\"\nemission_measure = 0\n[ions]\nelements = \"He\"",
    );
    place.solve("run case.toml");
    let charge = &place.summary("out")["results"]["mean_charge"]["value"];
    assert_close(charge.as_f64().unwrap(), 2.0, 1e-5);
}
