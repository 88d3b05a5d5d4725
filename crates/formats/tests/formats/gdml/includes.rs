//! Files as people save them, and files within files.

use std::path::Path;

use photora_detector::{Detector, Shape};
use photora_formats::{FormatError, Loaded, read_gdml};

use super::{Gdml, in_world, physvol, shape, solids, structure, volume, world};
use crate::{assert_refused, encodings};

/// Reads the first of `files`.
fn read_in(folder: &Path, files: &[(&str, &[u8])]) -> Result<Loaded<Detector>, FormatError> {
    for (name, bytes) in files {
        let file = folder.join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }
    read_gdml(&folder.join(files[0].0))
}

fn read(files: &[(&str, &[u8])]) -> Result<Loaded<Detector>, FormatError> {
    read_in(tempfile::tempdir().unwrap().path(), files)
}

fn including_solids() -> String {
    Gdml {
        doctype: "<!ENTITY part SYSTEM 'parts/solids.xml'>",
        ..solids("&part;")
    }
    .text()
}

#[test]
fn every_encoding_and_line_end_gives_the_same_detector_and_lines() {
    let folder = tempfile::tempdir().unwrap();
    let head = "<?xml version='1.0' encoding='ISO-8859-1'?>\n<!-- 5 µm -->\n";
    let main = format!("{head}{}", including_solids());
    let part = format!("{head}<orb name='Küvette'\nr='2'/>\n");
    let files = |main: &[u8], part: &[u8]| {
        read_in(
            folder.path(),
            &[("a.gdml", main), ("parts/solids.xml", part)],
        )
    };
    let clean = files(main.as_bytes(), part.as_bytes()).unwrap().value;
    assert!(matches!(
        shape(&clean, "Küvette"),
        Shape::Sphere { outer: 2.0, .. }
    ));
    for (main, part) in encodings(&main).iter().zip(encodings(&part)) {
        let loaded = files(main, &part).unwrap();
        assert_eq!((&loaded.value, loaded.warnings.len()), (&clean, 0));
    }
}

#[test]
fn an_error_names_the_included_file_and_its_line() {
    let main = including_solids();
    for (part, cause) in [
        ("\n<orb name='a' r='-1'/>", "negative"),
        ("\n<union name='a'>", "truncated"),
    ] {
        let result = read(&[
            ("a.gdml", main.as_bytes()),
            ("parts/solids.xml", part.as_bytes()),
        ]);
        assert!(
            result
                .as_ref()
                .is_err_and(|error| error.file.ends_with("parts/solids.xml"))
        );
        assert_refused(result, Some(2), cause);
    }
    assert_refused(
        read(&[("a.gdml", main.as_bytes())]),
        Some(4),
        "solids.xml: the file is missing",
    );
    assert_refused(
        read(&[("a.gdml", main.as_bytes()), ("parts/solids.xml", b"&part;")]),
        Some(1),
        "contains itself",
    );
    assert_refused(
        read(&[("a.gdml", main.as_bytes()), ("parts/solids.xml/b", b"")]),
        Some(4),
        "not a plain file",
    );
}

#[test]
fn an_include_is_found_beside_the_file_that_declares_it() {
    let main = Gdml {
        doctype: "<!ENTITY % list SYSTEM 'parts/list.ent'> %list;",
        ..solids("&ball;")
    }
    .text();
    let files: [(_, &[u8]); 3] = [
        ("a.gdml", main.as_bytes()),
        (
            "parts/list.ent",
            b"<!-- it's a list --><!ENTITY ball SYSTEM 'ball.xml'><!ENTITY radius '7'>",
        ),
        ("parts/ball.xml", b"<orb name='ball' r='&radius;'/>"),
    ];
    assert!(matches!(
        shape(&read(&files).unwrap().value, "ball"),
        Shape::Sphere { outer: 7.0, .. }
    ));
}

#[test]
fn an_address_is_refused_though_it_leads_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let part = folder.path().join("part.xml").display().to_string();
    let with = |written: &str| {
        let main = Gdml {
            doctype: &format!("<!ENTITY part SYSTEM '{written}'>"),
            ..solids("&part;")
        }
        .text();
        read_in(
            folder.path(),
            &[
                ("a.gdml", main.as_bytes()),
                ("part.xml", b"<orb name='a' r='1'/>"),
            ],
        )
    };
    assert_eq!(with(&part).unwrap().value.solids.len(), 3);
    assert_refused(
        with(&format!("scheme://{part}")),
        Some(4),
        "not a local file",
    );
    assert_refused(with(&format!("//{part}")), Some(4), "not a local file");
}

#[test]
fn a_module_is_read_once_and_may_give_any_of_its_volumes() {
    let module = structure(&volume("pmt", "cube", ""))
        .text()
        .replace("cube", "bulb")
        .replace("'world'", "'tank'");
    let main = world(
        "<physvol><file name='m/b.gdml'/></physvol><physvol><file name='m/../m/b.gdml' volname='pmt'/></physvol>",
    );
    let loaded = read(&[
        ("a.gdml", main.text().as_bytes()),
        ("m/b.gdml", module.as_bytes()),
    ])
    .unwrap();
    let names: Vec<_> = in_world(&loaded.value)
        .iter()
        .map(|placement| &placement.name)
        .collect();
    assert_eq!(names, ["tank_PV", "pmt_PV"]);
    assert_eq!((loaded.value.volumes.len(), loaded.warnings.len()), (5, 0));
}

#[test]
fn modules_cannot_nest_for_ever() {
    let placing = |name: usize| {
        world(&physvol("", "").replace("volumeref ref=''", &format!("file name='{name}'"))).text()
    };
    assert_refused(
        read(&[("0", placing(1).as_bytes()), ("1", placing(0).as_bytes())]),
        Some(6),
        "`0` contains itself",
    );
    let chain: Vec<_> = (0..12).map(|n| (n.to_string(), placing(n + 1))).collect();
    let files: Vec<_> = chain
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_bytes()))
        .collect();
    assert_refused(read(&files), Some(6), "nested deeper than the limit of 8");
}
