//! XSPEC table models, as Astropy reads them.

use std::process::Command;

use photora_formats::{TableModel, TableParameter, write_table_model};

fn parameter(name: &str, logarithmic: bool, values: &[f64]) -> TableParameter {
    TableParameter {
        name: name.into(),
        logarithmic,
        values: values.to_vec(),
    }
}

fn model<'a>(parameters: &'a [TableParameter], spectra: &'a [f64]) -> TableModel<'a> {
    TableModel {
        name: "it's_hot",
        parameters,
        edges_kev: &[0.0, 0.5, 2.0],
        spectra,
        redshift: true,
        comments: &[],
    }
}

#[test]
fn astropy_reads_the_layout_of_the_memo() {
    let python = std::env::var_os("PHOTORA_PYTHON").unwrap_or("python3".into());
    let found = Command::new(&python)
        .args(["-c", "import astropy"])
        .output();
    if !found.is_ok_and(|output| output.status.success()) {
        return crate::skip("Astropy", "PHOTORA_REQUIRE_ASTROPY");
    }
    let parameters = [
        parameter("kT", true, &[1.0, 2.0, 4.0]),
        parameter("twelve_chars", false, &[0.0, 10.0]),
    ];
    let spectra = [
        1.0, 0.5, 11.0, 0.5, 2.0, 0.5, 12.0, 0.5, 4.0, 0.5, 14.0, 0.5,
    ];
    let comments = ["No lines;\nµ ".repeat(10)];
    let file = tempfile::NamedTempFile::new().unwrap();
    write_table_model(
        file.path(),
        &TableModel {
            comments: &comments,
            ..model(&parameters, &spectra)
        },
    )
    .unwrap();
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/formats/plasma/check_table_model.py"
    );
    let output = Command::new(python)
        .arg(script)
        .arg(file.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn what_the_format_cannot_hold_is_refused_and_the_old_file_kept() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_table_model(
        file.path(),
        &model(&[parameter("kT", true, &[1.0])], &[1.0, 1e-300]),
    )
    .unwrap();
    let cases = [
        (
            parameter("kT", false, &[1.0, 1.0 + 1e-9]),
            [1.0; 4],
            "differ in single precision",
        ),
        (parameter("kT", false, &[2.0, 1.0]), [1.0; 4], "1 follows 2"),
        (parameter("kT", true, &[0.0, 1.0]), [1.0; 4], "positive"),
        (parameter("kT", false, &[]), [1.0; 4], "needs values"),
        (parameter("kT", false, &[1.0]), [1.0; 4], "its grid needs 2"),
        (
            parameter("thirteen_char", false, &[1.0, 2.0]),
            [1.0; 4],
            "1 to 12 ASCII",
        ),
        (
            parameter("kT", false, &[1.0, 2.0]),
            [1e39; 4],
            "cannot hold 1e39",
        ),
    ];
    for (parameter, spectra, cause) in cases {
        let error = write_table_model(file.path(), &model(&[parameter], &spectra)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(std::fs::read(file.path()).unwrap().len(), 7 * 2880);
}
