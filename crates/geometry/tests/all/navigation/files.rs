//! Random walks through the reference detectors.

use super::build::scene;
use super::overlaps::overlaps;
use super::walk::Walks;
use crate::common::shared;
use photora_detector::Detector;

fn read(name: &str) -> Option<Detector> {
    let path = shared(&format!("optical/{name}.gdml"))?;
    Some(photora_formats::read_gdml(&path).unwrap().value)
}

/// Each with the centre and radius of a ball that covers its parts.
const DETECTORS: [(&str, [f64; 3], f64); 12] = [
    ("cases/water_sphere", [0.0; 3], 1600.0),
    ("cases/bar_ground", [0.0, 0.0, 95.0], 20.0),
    ("cases/wls_fibre", [0.0; 3], 6.0),
    ("cases/zoo_common", [0.0; 3], 450.0),
    ("cases/zoo_boolean", [0.0; 3], 450.0),
    ("cases/zoo_rare", [0.0; 3], 450.0),
    ("real/8x8SiPM_w_CSI_optial_grease", [0.0, 0.0, 7.0], 9.0),
    ("real/apex", [0.0, 200.0, 254.0], 60.0),
    (
        "real/dune_mock_wls_detector_box",
        [27_000.0, 0.0, 0.0],
        3000.0,
    ),
    ("real/pfrich_min_FINAL", [0.0; 3], 600.0),
    ("real/simpleLArTPC", [0.0; 3], 500.0),
    ("real/opticks_raindrop", [0.0; 3], 100.0),
];

#[test]
fn the_reference_detectors_lose_nothing() {
    for (name, centre, radius_mm) in DETECTORS {
        let Some(detector) = read(name) else { return };
        let walks = Walks {
            centre: centre.into(),
            ..Walks::new(radius_mm, 1000)
        };
        walks.check_everywhere(name, &detector);
    }
}

#[test]
fn the_reference_cases_have_no_overlap_or_warning() {
    for (name, ..) in DETECTORS.iter().filter(|row| row.0.starts_with("cases")) {
        let Some(detector) = read(name) else { return };
        assert_eq!(overlaps(&detector), [], "{name}");
        assert_eq!(scene(&detector).warnings(), [""; 0], "{name}");
    }
}

#[test]
#[ignore = "checks the file that PHOTORA_TEST_GDML names"]
fn a_given_detector_loses_nothing() {
    let path = std::env::var("PHOTORA_TEST_GDML").unwrap();
    let detector = photora_formats::read_gdml(path.as_ref()).unwrap().value;
    let [low, high] = scene(&detector).bounds(detector.placements[detector.world].volume);
    Walks::new(0.5 * (high - low).min_element(), 1000).check_everywhere(&path, &detector);
}
