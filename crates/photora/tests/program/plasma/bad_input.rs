//! Slips in flags, cases and arrays are refused with their cause, and leave nothing behind.

use crate::harness::Workplace;

#[test]
fn slips_in_flags_are_explained() {
    let place = Workplace::new();
    let (ions, spectrum) = (
        "ions --element O --temperature",
        "spectrum --temperature 1e7 --energy",
    );
    for (command, flags, cause) in [
        ("ions --temperature 1e7", "--element Xe", "not an element"),
        ("ions", "--example clad-disk", "no plasma"),
        (ions, "-1e7", "must lie between"),
        (ions, "nan", "nan"),
        (ions, "1,2,4keV", "needs a unit"),
        (ions, "1e6,inf", "`inf` does not start"),
        (ions, "2kev", "\"2 keV\""),
        (ions, "1e7 --tau 1e9 --tolerance 1e-11", "1e-10"),
        (spectrum, "1KEV,2KEV", "\"1 keV\""),
        (ions, "2cm", "a temperature"),
        (ions, "1e6:1e8", "FROM:TO:COUNT"),
        (ions, "1e7 --from bare", "--tau"),
        (ions, "1e7 --tau -1", "must lie between"),
        (ions, "1e7 --tau 1e9 --from naked", "neutral"),
        (ions, "1e7 --tau 1e9 --tolerance 0", "tolerance"),
        (ions, "1e7 --atomic-data nowhere", "cannot read nowhere"),
        (ions, "1e7 --atomic-data chianti", "XUVTOP"),
        (spectrum, "100", "edges"),
        (spectrum, "100,300,200", "index 2"),
        (spectrum, "0A:10A:5", "must lie between"),
        (spectrum, "100,200 --abundances agnr", "angr"),
        (spectrum, "100,200 --table-model", "at least two"),
        (
            spectrum,
            "100,200 --element Li --abundances wilm",
            "abundance",
        ),
    ] {
        place
            .photora(&format!("plasma {command} {flags}"))
            .refused(&[cause]);
    }
    assert!(place.list("").is_empty());
}

#[test]
fn bad_cells_are_refused_by_index() {
    let place = Workplace::new();
    let keys = ["temperature", "density", "time", "emission_measure"];
    let lines = keys.map(|key| format!("{key} = \"{key}.npy\"\n")).concat();
    place.plasma_case(&format!("[cells]\n{lines}[ions]\nelements = \"H\""));
    for (key, bad) in keys.into_iter().zip([f64::NAN, -1.0, f64::INFINITY, -2.0]) {
        for other in keys {
            let value = if other == key { bad } else { 1e6 };
            place.save(
                &format!("{other}.npy"),
                &[2, 3],
                &[1e6, 1e6, 1e6, 1e6, value, 1e6],
            );
        }
        place
            .photora("run case.toml")
            .refused(&[&format!("{key}.npy, index [1, 1]")]);
    }
    place.save("emission_measure.npy", &[3, 2], &[1.0; 6]);
    place
        .photora("run case.toml")
        .refused(&["[3, 2]", "[2, 3]"]);
    place.save("temperature.npy", &[6], &[1e6; 6]);
    place
        .photora("run case.toml")
        .refused(&["[3, 2]", "[2, 3]"]);
    place.save("emission_measure.npy", &[2, 3], &[1.0; 6]);
    place.save("f.npy", &[6, 2], &[[0.5; 6], [0.4; 6]].concat());
    place
        .photora("run case.toml --set cells.fractions=f.npy")
        .refused(&["index [3]", "sum to 0.8"]);
    assert!(!place.path("results").exists());
}

#[test]
fn a_tables_columns_are_not_taken_for_cells() {
    let place = Workplace::new();
    place.write("table.csv", "cell,T\n1,1e6\n2,3e6\n3,1e7\n");
    place.plasma_case("[cells]\ntemperature = \"table.csv\"\n[ions]\nelements = \"H\"");
    place
        .photora("run case.toml")
        .refused(&["table.csv has 2 columns"]);
}
