//! HASEonGPU's input folder and result files.

use photora_formats::FormatError;
use photora_formats::haseongpu::{
    Folder, FolderOptions, Pairing, read_folder, write_folder, write_result, write_result_counts,
};
use photora_medium::{Reflectance, Spectrum};
use tempfile::TempDir;

use crate::{assert_close, encodings};

/// A unit square of two triangles, the second of cladding, in two layers. Spaces stand for line ends.
pub const FILES: [(&str, &str); 19] = [
    ("numberOfPoints", "4"),
    ("numberOfTriangles", "2"),
    ("numberOfLevels", "3"),
    ("thickness", "0.25"),
    ("nTot", "2e20"),
    ("crystalTFluo", "0.001"),
    ("points", "0 1 1 0 0 0 1 1"),
    ("trianglePointIndices", "0 0 1 2 2 3"),
    ("betaVolume", "0.1 0.2 0.3 0.4"),
    ("betaCells", "0 0 0 0 0.5 0.5 0.5 0.5 1 1 1 1"),
    ("claddingCellTypes", "1 3"),
    ("claddingNumber", "3"),
    ("claddingAbsorption", "5.5"),
    ("refractiveIndices", "1.8 1.3 1.7 1"),
    ("reflectivities", "0.5 0.5 0 0.5"),
    ("lambdaA", "1000 1040"),
    ("sigmaA", "4e-21 0"),
    ("lambdaE", "1000 1010 1040"),
    ("sigmaE", "1e-20 4e-20 1e-20"),
];

pub fn folder_with(changes: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES.iter().chain(changes) {
        std::fs::write(
            folder.path().join(format!("{name}.txt")),
            text.replace(' ', "\n") + "\n",
        )
        .unwrap();
    }
    folder
}

fn read(folder: &TempDir) -> Result<Folder, FormatError> {
    read_folder(folder.path(), &FolderOptions::default())
}

fn spectrum(folder: &Folder) -> &Spectrum {
    &folder.medium.materials[0].ions.as_ref().unwrap().spectra()[0].1
}

#[track_caller]
fn assert_is_the_square(folder: &Folder) {
    let medium = &folder.medium;
    assert_eq!(folder.excited, [0.1, 0.2, 0.3, 0.4]);
    assert_eq!(
        (medium.mesh.point_cm(7), folder.point_excited[7]),
        ([0.0, 1.0, 0.25], 0.5)
    );
    assert_close(
        &medium.mesh.cell_centre_cm(3),
        &[1.0 / 3.0, 2.0 / 3.0, 0.375],
    );
    assert_close(
        &[2, 3].map(|cell| medium.gain_per_cm(cell, 0.5, 1010.0)),
        &[2e20 * (2e-20 - 1.5e-21), -5.5],
    );
    let cladding = medium.material_of(1);
    assert!(cladding.cladding && cladding.ions.is_some() && cladding.refractive_index == 1.8);
    // At 40 degrees the top (critical angle 36) reflects all, and the bottom (46) does not.
    let reflectances = |cosine: f64| {
        [0, 1, 2, 3].map(|face| medium.surface_of(face).reflectance(cosine, 1010.0, 1.8))
    };
    assert_eq!(reflectances(35f64.to_radians().cos()), [0.5, 0.5, 0.0, 0.5]);
    assert_eq!(reflectances(40f64.to_radians().cos()), [0.5, 0.5, 1.0, 1.0]);
    assert_eq!(medium.boundary_surface[0], medium.boundary_surface[1]);
    assert!(matches!(
        medium.surface_of(4).reflectance,
        Reflectance::Absorbing
    ));
    assert_eq!(folder.warnings, [""; 0]);
}

#[test]
fn a_folder_becomes_its_medium_and_is_written_back() {
    let folder = read(&folder_with(&[])).unwrap();
    assert_is_the_square(&folder);
    let copy = tempfile::tempdir().unwrap();
    write_folder(
        copy.path(),
        &folder.medium,
        &folder.excited,
        &folder.point_excited,
    )
    .unwrap();
    assert_eq!(copy.path().read_dir().unwrap().count(), 27);
    assert_is_the_square(&read(&copy).unwrap());
    let text = |name: &str| {
        std::fs::read_to_string(copy.path().join(name))
            .unwrap()
            .replace('\n', " ")
    };
    assert_eq!(text("triangleNeighbors.txt"), "-1 0 1 -1 -1 -1 ");
    assert_eq!(text("forbiddenEdge.txt"), "-1 1 0 -1 -1 -1 ");
    assert!(write_folder(copy.path(), &folder.medium, &[0.0], &[]).is_err());
}

#[test]
fn other_spellings_read_alike() {
    let folder = folder_with(&[
        ("points", "0\t0 1\t0 1\t1 0\t1"),
        ("trianglePointIndices", "0,1,2 0,2,3.0"),
        ("thickness", "0,25"),
    ]);
    for text in [
        "0.1\n0.2\n0.3\n0.4\n",
        "beta\n0,1\n\n0,2\n0,3\n0,4\n",
        "0.1 0.2 0.3\n0.4",
        "0.1;0.3\n0.2;0.4",
    ] {
        for bytes in encodings(text) {
            std::fs::write(folder.path().join("betaVolume.txt"), bytes).unwrap();
            assert_is_the_square(&read(&folder).unwrap());
        }
    }
}

#[test]
fn a_fault_names_its_file_line_and_entry() {
    for (name, text, line, cause) in [
        (
            "betaVolume",
            "0.1 0.2 1.5 0.4",
            3,
            "must lie in 0..1, not 1.5",
        ),
        ("betaVolume", "0.1 abc 0.3 0.4", 2, "`abc` is not a number"),
        ("betaVolume", "abc 0.2 0.3 0.4", 1, "`abc` is not a number"),
        ("betaVolume", "nan 0.2 0.3 0.4", 1, "not a finite number"),
        (
            "betaVolume",
            "0.1 0.2 0.3 0.4 0.5",
            5,
            "too long: it has 5 values, expected 4",
        ),
        (
            "betaCells",
            "0 -0.1 0 0 0 0 0 0 0 0 0 0",
            2,
            "must lie in 0..1",
        ),
        ("reflectivities", "0 0 0 99", 4, "must lie in 0..1"),
        (
            "trianglePointIndices",
            "0 0 1 2 2 7",
            6,
            "must lie in 0..3, not 7",
        ),
        (
            "trianglePointIndices",
            "1 1 2 3 3 4",
            6,
            "indices start at 0",
        ),
        ("trianglePointIndices", "0 0 1 2.5 2 3", 4, "whole number"),
        ("trianglePointIndices", "0 0 1 2 2 2", 2, "triangle 1"),
        (
            "triangleNeighbors",
            "-1 0 2 -1 -1 -1",
            3,
            "must lie in -1..1",
        ),
        ("forbiddenEdge", "-1 3 0 -1 -1 -1", 2, "must lie in -1..2"),
        ("triangleCenterX", "0.5 x", 2, "not a number"),
        ("numberOfLevels", "1", 1, "number of levels"),
        ("numberOfPoints", "1e18", 1, "number of points"),
        ("thickness", "0", 1, "above zero"),
        ("nTot", "many", 1, "`many` is not"),
        ("sigmaE", "1e-20 -4e-20 1e-20", 2, "at least 0"),
        ("lambdaE", "1000 1000 1040", 2, "once"),
    ] {
        let error = read(&folder_with(&[(name, text)])).unwrap_err();
        assert!(
            error.file.ends_with(format!("{name}.txt")) && error.cause.contains(cause),
            "{error}"
        );
        assert_eq!(
            (error.line, error.entry),
            (Some(line), Some(line)),
            "{error}"
        );
    }
}

#[test]
fn every_needed_file_is_missed_when_absent_or_short() {
    for (name, text) in FILES {
        let folder = folder_with(&[(name, text.rsplit_once(' ').map_or("", |(start, _)| start))]);
        let file = folder.path().join(format!("{name}.txt"));
        assert_eq!(read(&folder).unwrap_err().file, file);
        std::fs::remove_file(&file).unwrap();
        assert_eq!(
            read(&folder).unwrap_err(),
            FormatError::new(&file, "the file is missing")
        );
    }
}

#[test]
fn a_huge_count_is_checked_against_its_file_and_the_limit() {
    for name in ["numberOfPoints", "numberOfTriangles", "numberOfLevels"] {
        for (count, cause) in [
            ("20000000", "too short"),
            ("2000000000", "limit of 100000000 cells"),
        ] {
            let error = read(&folder_with(&[(name, count)])).unwrap_err();
            assert!(error.cause.contains(cause), "{error}");
        }
    }
}

#[test]
fn too_many_rows_of_a_spectrum_are_refused_by_a_count() {
    let error = read(&folder_with(&[("sigmaE", &"0 ".repeat(1_000_001))])).unwrap_err();
    assert!(error.cause.contains("limit of 1000000 values"), "{error}");
}

#[test]
fn spectra_are_paired_by_wavelength_or_by_index() {
    let options = |spectral_resolution, pairing| FolderOptions {
        spectral_resolution,
        pairing,
    };
    for pairing in [Pairing::ByIndex, Pairing::ByWavelength] {
        let folder = read_folder(folder_with(&[]).path(), &options(Some(0), pairing)).unwrap();
        assert_close(spectrum(&folder).emission_cm2(), &[1e-20, 3e-20, 1e-20]);
        assert_close(spectrum(&folder).absorption_cm2(), &[4e-21, 2e-21, 0.0]);
    }
    let shifted = folder_with(&[("lambdaA", "980 1020")]);
    let by_index = read_folder(shifted.path(), &options(Some(5), Pairing::ByIndex)).unwrap();
    assert_close(
        spectrum(&by_index).wavelength_nm(),
        &[1000.0, 1010.0, 1020.0, 1030.0, 1040.0],
    );
    assert_close(
        spectrum(&by_index).absorption_cm2(),
        &[4e-21, 3e-21, 2e-21, 1e-21, 0.0],
    );
    let by_wavelength = read(&shifted).unwrap();
    assert_close(
        &[spectrum(&by_wavelength).at(1010.0).absorption_cm2],
        &[1e-21],
    );
    assert!(
        by_index.warnings[0].contains("row by row")
            && by_wavelength.warnings[0].contains("by wavelength")
    );

    let single = folder_with(&[
        ("lambdaA", "1030"),
        ("lambdaE", "1030"),
        ("sigmaA", "1e-21"),
        ("sigmaE", "2e-20"),
    ]);
    let single = read_folder(single.path(), &options(Some(1000), Pairing::ByIndex)).unwrap();
    assert_eq!(spectrum(&single).emission_cm2(), [2e-20]);
}

#[test]
fn results_have_the_peers_layout() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_result(file.path(), 1, &[0.5, 100000.0]).unwrap();
    let text = || std::fs::read_to_string(file.path()).unwrap();
    assert_eq!(
        text(),
        "1 2 1\n0.50000000000000000000 , 100000.00000000000000000000 , \n"
    );
    write_result_counts(file.path(), 2, &[7, 0]).unwrap();
    assert_eq!(text(), "2 1 1\n7 , 0 , \n");
}
