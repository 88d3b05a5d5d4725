//! Geant4's rays through placed solids, and random walks through the reference detectors.

use super::build::scene;
use super::overlaps::overlaps;
use super::random_walks::photons;
use super::walk::{Walks, exact, step, vector};
use crate::common::shared;
use glam::DVec3;
use photora_detector::Detector;
use photora_kernel_geometry::{Arrival, OUTSIDE};

fn read(name: &str) -> Option<Detector> {
    let path = shared(&format!("optical/{name}.gdml"))?;
    Some(photora_formats::read_gdml(&path).unwrap().value)
}

#[test]
fn rays_through_the_zoos_are_those_of_geant4() {
    for zoo in ["zoo_common", "zoo_boolean", "zoo_rare"] {
        let Some(detector) = read(&format!("cases/{zoo}")) else {
            return;
        };
        let table =
            std::fs::read_to_string(shared(&format!("optical/rays/{zoo}.world.csv")).unwrap())
                .unwrap();
        let scene = scene(&detector);
        let name = |node| {
            if node == OUTSIDE {
                ""
            } else {
                &detector.volumes[scene.volume(node)].name
            }
        };
        let rows: Vec<_> = table.lines().skip(1).collect();
        let differing = rows.iter().filter_map(|row| {
            let fields: Vec<_> = row.split(',').collect();
            let number = |column: usize| fields[column].parse::<f64>().unwrap();
            let triple = |first| DVec3::new(number(first), number(first + 1), number(first + 2));
            let mut vectors = [vector(triple(3).normalize()); 2];
            let mut place = scene.locate(triple(0).to_array(), &mut vectors).unwrap();
            let (distance, arrival) =
                step(&scene.host_view(), &mut place, vectors[0], f32::INFINITY);
            let Arrival::Boundary(boundary) = arrival else {
                return Some(format!("{row}: lost"));
            };
            let normal = scene
                .to_world(place.node)
                .transform_vector3(exact(boundary.normal));
            let names = [name(place.node), name(boundary.next_node)];
            let agrees = names == [fields[6], fields[8]]
                && (f64::from(distance) - number(7)).abs() <= 1e-3 + 1e-5 * number(7)
                && normal.distance(triple(9)) <= 1e-3;
            (!agrees).then(|| format!("{row}: {names:?} {distance} {normal}"))
        });
        let differing: Vec<_> = differing.collect();
        println!(
            "{zoo}: {} of {} rays differ {differing:#?}",
            differing.len(),
            rows.len()
        );
        assert!(rows.len() >= 1000 && differing.len() * 1000 <= rows.len());
    }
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
            ..Walks::new(radius_mm, photons(1000))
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
