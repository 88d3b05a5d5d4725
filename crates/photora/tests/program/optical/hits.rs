//! Sources, the rules for a hit, and what is written of the hits.

use std::collections::BTreeMap;

use super::*;
use crate::harness::{assert_close, is_png, values};

/// It meets the top plate once, and after a reflection misses the other.
const OBLIQUE: &str = "optical plates.gdml --source pencil --direction 0.6,0,1 --photons 2e4";

#[test]
fn a_flash_lights_each_face_of_a_cube_with_a_sixth_of_its_photons() {
    let place = with_plates();
    let results = place.solve("optical plates.gdml --hit-rule arrival");
    let hits = photons(&results, "hits");
    assert_eq!(integers(&results, "sensor_copy_numbers"), [7, 9]);
    assert_eq!(
        values(&results, "sensor_positions"),
        [0.0, 0.0, 205.0, 0.0, 0.0, -205.0]
    );
    let mut counts = [0; 2];
    for hit in &hits {
        let [x, y, z, time_ns] = hit[0];
        assert!((z - [200.0, -200.0][sensor(hit)]).abs() < 1e-3);
        assert!((time_ns * LIGHT_SPEED_MM_PER_NS - x.hypot(y).hypot(z)).abs() < 1e-2);
        assert!((hit[2][3] - 420.0).abs() < 1e-3);
        // TO and SD.
        assert_eq!(hit[3][3].to_bits(), 1 << 2 | 1 << 6);
        counts[sensor(hit)] += 1;
    }
    assert!(hits.is_sorted_by(|a, b| a[3][2].to_bits() < b[3][2].to_bits()));
    for count in counts {
        assert_share(count as usize, 100_000, 1.0 / 6.0);
    }
    assert_eq!(integers(&results, "sensor_hits"), counts);
    let top = format!("0,/top#7,plate,7,0.0000,0.0000,205.0000,{}", counts[0]);
    assert_eq!(place.read("out/sensors.csv").lines().nth(1), Some(&*top));
    let time_sum_ns: f64 = hits.iter().map(|hit| f64::from(hit[0][3])).sum();
    let mean_ns = results.value("mean_hit_time").unwrap();
    assert_close(mean_ns, time_sum_ns / hits.len() as f64, 1e-12);

    let summary = place.summary("out");
    let ends = serde_json::json!({ "SD": hits.len(), "MI": 100_000 - hits.len() });
    assert_eq!(summary["end_flags"], ends);
    for part in ["setup", "solve", "disk", "total"] {
        assert!(summary["seconds"][part].as_f64().unwrap() > 0.0, "{part}");
    }
    assert!(is_png(&place.path("out/hit_map.png")) && results.warnings().is_empty());
}

#[test]
fn each_rule_has_its_own_meaning_of_a_hit() {
    let place = with_plates();
    for (flag, chance) in [
        ("", 0.5 * 0.4),
        ("--hit-rule opticks", 0.4),
        ("--hit-rule arrival", 1.0),
        ("--sensitive plate", 1.0),
    ] {
        let results = place.solve(&format!("{OBLIQUE} {flag}"));
        assert_share(photons(&results, "hits").len(), 20_000, chance);
    }
}

#[test]
fn a_rule_that_allows_no_hit_is_warned_of_with_those_that_do() {
    let place = with_mirrors();
    let results = place.solve(OBLIQUE);
    assert_eq!(results.array("hits").unwrap().shape(), [0, 4, 4]);
    let warnings = results.warnings().join("\n");
    for part in [
        "no hit is possible",
        "--hit-rule opticks",
        "--hit-rule arrival",
    ] {
        assert!(warnings.contains(part), "{warnings}");
    }
    let results = place.solve(&format!("{OBLIQUE} --hit-rule opticks"));
    assert!(results.warnings().is_empty());
}

#[test]
fn trapped_light_is_cut_off_and_counted() {
    let place = with_mirrors();
    let results = place.solve("optical plates.gdml --source pencil --photons 50 --max-steps 40");
    let summary = place.summary("out");
    assert!(summary["cut_off"] == 50 && summary["end_flags"]["XX"] == 50 && summary["lost"] == 0);
    let warnings = results.warnings().join("\n");
    assert!(warnings.contains("cut off after 40 steps"), "{warnings}");
}

#[test]
fn a_disc_has_the_place_spectrum_and_polarisation_of_its_flags() {
    let place = with_plates();
    let results = place.solve(
        "optical plates.gdml --sensitive plate --source disc --radius 5cm --pos -0.1m,2cm,0 \
         --dir 0,0,-1 --wavelength 400nm,0.6um --pol 0,1,1 --n 1e4",
    );
    let hits = photons(&results, "hits");
    let radius = |hit: &Photon| (hit[0][0] + 100.0).hypot(hit[0][1] - 20.0);
    let count = |is_in: &dyn Fn(&Photon) -> bool| hits.iter().filter(|hit| is_in(hit)).count();
    assert_eq!(integers(&results, "sensor_hits"), [0, 10_000]);
    assert_eq!(count(&|hit| radius(hit) < 50.001), 10_000);
    assert_eq!(count(&|hit| hit[2][1] > 0.9999), 10_000);
    assert_share(count(&|hit| radius(hit) < 25.0), 10_000, 0.25);
    assert_share(count(&|hit| hit[2][3] < 450.0), 10_000, 0.25);
}

#[test]
fn merged_hits_are_the_earliest_of_each_event_sensor_and_time_bin() {
    let place = with_plates();
    let run = "optical plates.gdml --photons 2e4 --events 2";
    let plain = place.solve(run);
    let (hits, offsets) = (photons(&plain, "hits"), integers(&plain, "hit_offsets"));
    let mut bins = BTreeMap::new();
    for (index, hit) in (0..).zip(&hits) {
        let key = (index >= offsets[1], sensor(hit), (hit[0][3] * 4.0) as u32);
        let (time_ns, count) = bins.entry(key).or_insert((f32::INFINITY, 0));
        (*time_ns, *count) = (time_ns.min(hit[0][3]), *count + 1);
    }
    let merged = place.solve(&format!("{run} --merge-window 0.25"));
    let rows = photons(&merged, "hits");
    let found = rows
        .iter()
        .map(|hit| (hit[0][3], hit[1][3].to_bits() >> 16));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(bins.into_values()));
    assert_eq!(merged.array("sensor_hits"), plain.array("sensor_hits"));
}

#[test]
fn time_bins_keep_their_edges_far_from_the_origin() {
    let place = with_plates();
    // Hits at 10,000, 10,000.05 and 10,000.1 ns, rounded to single precision: the last is just early.
    let start = |time_ns: f32| {
        let mut photon = photon(0.0, time_ns);
        photon[0][2] = 199.99;
        photon
    };
    save(&place, "late.npy", &[1e4, 10_000.05, 10_000.1].map(start));
    let run = "optical plates.gdml --sensitive plate --input-photons late.npy --merge-window 0.1";
    let hits = photons(&place.solve(run), "hits");
    let found = hits
        .iter()
        .map(|hit| (hit[0][3], hit[1][3].to_bits() >> 16));
    assert_eq!(Vec::from_iter(found), [(1e4, 3)]);
}

#[test]
fn without_their_file_the_hits_are_still_counted() {
    let place = with_plates();
    let (kept, counted) = (
        place.solve(OBLIQUE),
        place.solve(&format!("{OBLIQUE} --no-hits")),
    );
    assert!(counted.array("hits").is_none() && !place.path("out/hits.npy").exists());
    assert_eq!(counted.array("sensor_hits"), kept.array("sensor_hits"));
    assert_eq!(counted.value("mean_hit_time"), kept.value("mean_hit_time"));
}

#[test]
fn a_sweep_keeps_the_hits_of_each_run() {
    let place = with_plates();
    let results = place.solve(
        "optical plates.gdml --sensitive plate --source pencil --sweep source.photons=10,30",
    );
    assert_eq!(values(&results, "total_hits"), [10.0, 30.0]);
    assert_eq!(photons(&results.runs()[1], "hits").len(), 30);
}
