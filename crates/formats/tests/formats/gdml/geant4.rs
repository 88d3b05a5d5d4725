//! Against Geant4's reading of the same files, which `files/locate.cc` prints, and on files that others wrote.

use glam::DVec3;
use photora_detector::{Detector, PlacementId, SurfaceId};
use photora_formats::read_gdml;

use super::inside::holds;
use super::{assert_sound, fixture};

/// The innermost placement that holds a point, the path to it, and the point in its frame.
fn locate(detector: &Detector, mut point: DVec3) -> (PlacementId, String, DVec3) {
    let (mut here, mut path) = (detector.world, String::from("/"));
    loop {
        let daughters = &detector.volumes[detector.placements[here].volume].daughters;
        let within = daughters.iter().find_map(|&id| {
            let placement = &detector.placements[id];
            let local = placement.transform.inverse().transform_point3(point);
            holds(detector, detector.volumes[placement.volume].solid, local).then_some((id, local))
        });
        let Some(daughter) = within else {
            return (here, path, point);
        };
        (here, point) = daughter;
        let placement = &detector.placements[here];
        path += &format!("{}#{}/", placement.name, placement.copy_number);
    }
}

fn assert_as_geant4(name: &str, warnings: &[&str]) {
    let loaded = read_gdml(&fixture(&format!("{name}.gdml"))).unwrap();
    let detector = &loaded.value;
    assert_sound(detector);
    let surface = |id: Option<SurfaceId>| id.map_or("-", |id| &detector.surfaces[id].name);
    let point =
        |words: &[&str]| DVec3::from([0, 1, 2].map(|axis| words[axis].parse::<f64>().unwrap()));
    let text = std::fs::read_to_string(fixture(&format!("{name}.txt"))).unwrap();
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
    let mut differences = String::new();
    for (index, row) in rows.iter().enumerate() {
        let (from, path, local) = locate(detector, point(row));
        let (to, ..) = locate(detector, point(&rows[index ^ 1]));
        let volume = &detector.volumes[detector.placements[from].volume];
        let border = detector
            .borders
            .iter()
            .find(|border| (border.from, border.to) == (from, to));
        let ours = [
            &path,
            &volume.name,
            surface(volume.skin),
            surface(border.map(|border| border.surface)),
        ];
        if ours != row[6..] || !local.abs_diff_eq(point(&row[3..]), 1e-3) {
            differences += &format!(
                "Geant4: {}\n  ours: {local:.3} {}\n",
                row.join(" "),
                ours.join(" ")
            );
        }
    }
    assert!(rows.len() > 30 && differences.is_empty(), "{differences}");
    let mut pairs = loaded.warnings.iter().zip(warnings);
    assert!(
        loaded.warnings.len() == warnings.len()
            && pairs.all(|(given, expected)| given.contains(expected)),
        "{:#?}",
        loaded.warnings
    );
}

#[test]
fn placements_assemblies_and_mirror_images_are_geant4s() {
    let warnings = [
        "`bead` already has a skin surface",
        "mirror image of this volume lacks its skin",
        "already a border surface",
    ];
    assert_as_geant4("placements", &warnings);
}

#[test]
fn replicas_divisions_and_parameterisations_are_geant4s() {
    assert_as_geant4(
        "repeats",
        &[
            "ignore their offset",
            "`nut`, the replicas keep their own solid",
        ],
    );
}

#[test]
fn defaults_units_and_modules_are_geant4s() {
    assert_as_geant4(
        "solids",
        &[
            "the `y` of `position` is empty",
            "`lunit` of a tessellated solid",
            "`wedge` is defined again",
        ],
    );
}

#[test]
fn all_reference_cases_and_real_files_are_read() {
    let Some(shared) = crate::shared("optical") else {
        return;
    };
    let mut count = 0;
    for folder in ["cases", "real"] {
        for entry in shared.join(folder).read_dir().unwrap() {
            let file = entry.unwrap().path();
            if file
                .extension()
                .is_some_and(|extension| extension == "gdml")
            {
                let loaded = read_gdml(&file).unwrap();
                assert_sound(&loaded.value);
                assert!(
                    folder == "real" || loaded.warnings.is_empty(),
                    "{:?}",
                    loaded.warnings
                );
                count += 1;
            }
        }
    }
    assert!(count >= 38);
}
