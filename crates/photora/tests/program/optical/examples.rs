//! The starter detectors.

use photora::Example;

use super::*;

#[test]
fn every_example_is_sound_and_sees_light() {
    let place = Workplace::new();
    for example in Example::all() {
        let (name, Some(gdml)) = (example.name(), example.gdml()) else {
            continue;
        };
        let printed = place.photora(&format!("example {name} --gdml")).stdout;
        assert_eq!(printed, gdml);
        place.write("mine.gdml", gdml);
        place.photora("optical mine.gdml --check").expect(0);
        let fewer = match name {
            "muon-sphere" => "--set source.energy_loss=0.001MeV/mm",
            _ => "--photons 1000",
        };
        let results = place.solve(&format!("optical --example {name} {fewer}"));
        assert_eq!(results.warnings(), [""; 0], "{name}");
        assert!(results.value("detected_fraction").unwrap() > 1.0, "{name}");
        let report = place.read("out/report.html");
        for title in ["Where the hits are", "Time of the hits", "3D"] {
            assert!(report.contains(title), "{name} lacks `{title}`");
        }
    }
}

#[test]
fn no_light_of_the_muon_outruns_it() {
    let place = Workplace::new();
    let results = place.solve("run --example muon-sphere --set source.energy_loss=0.001MeV/mm");
    let mut births = 0;
    for hit in photons(&results, "hits") {
        let [x, y, z, time_ns] = hit[0];
        let distance_mm = (x - 700.0).hypot(y - 200.0).hypot(z - 2100.0);
        assert!(time_ns * LIGHT_SPEED_MM_PER_NS > distance_mm);
        births |= hit[3][3].to_bits() & 0b111;
    }
    assert_eq!(births, 0b011, "CK and SI, but not TO");
}

#[test]
fn an_example_lends_its_detector_to_another_source() {
    let place = Workplace::new();
    save(&place, "steps.npy", &[torch(30, 1.0)]);
    for flags in [
        "crystal --gensteps steps.npy",
        "muon-sphere --source point --photons 30",
    ] {
        let results = place.solve(&format!("optical --example {flags}"));
        assert_eq!(integers(&results, "photon_offsets"), [0, 30]);
        assert_eq!(results.warnings(), [""; 0]);
    }
}
