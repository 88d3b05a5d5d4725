//! The two-sample test of the oracle's `compare.py`.

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const TABLES: [&str; 5] = [
    "end_flags",
    "end_flag_by_volume",
    "hits_per_sensor",
    "hits_by_copy_number",
    "histories",
];
const MOMENTS: [&str; 8] = [
    "steps",
    "path_mm",
    "end_time_ns",
    "end_x_mm",
    "end_y_mm",
    "end_z_mm",
    "hit_time_ns",
    "hit_wavelength_nm",
];

/// The difference in one row or mean.
pub struct Pull {
    pub sigma: f64,
    pub place: String,
}

/// The largest difference between two results. It is infinite if `ours` lacks a key.
pub fn worst_pull(ours: &Value, reference: &Value) -> Pull {
    let mut pulls = Vec::new();
    for key in TABLES.into_iter().chain(MOMENTS) {
        match (ours.get(key), reference.get(key)) {
            (_, None) => {}
            (None, _) => pulls.push(Pull {
                sigma: f64::INFINITY,
                place: format!("{key} is missing"),
            }),
            _ if TABLES.contains(&key) => pulls.extend(table_pulls(key, [ours, reference])),
            _ => pulls.extend(moment_pull(key, [ours, reference])),
        }
    }
    let by_size = |a: &Pull, b: &Pull| a.sigma.abs().total_cmp(&b.sigma.abs());
    pulls.into_iter().max_by(by_size).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A list is compared a hundred entries at a time.
fn rows(table: &Value) -> BTreeMap<String, f64> {
    match table {
        Value::Array(counts) => (0..)
            .step_by(100)
            .zip(counts.chunks(100))
            .map(|(first, counts)| (format!("{first}+"), counts.iter().map(number).sum()))
            .collect(),
        _ => (table.as_object().unwrap().iter())
            .map(|(name, count)| (name.clone(), number(count)))
            .collect(),
    }
}

fn table_pulls(key: &str, results: [&Value; 2]) -> Vec<Pull> {
    let [ours, theirs] = results.map(|result| rows(&result[key]));
    let [our_total, their_total] = results.map(|result| number(&result["photons"]));
    let least = |table: &BTreeMap<_, f64>| table.values().copied().reduce(f64::min).unwrap_or(30.0);
    // Tables of histories are cut short, so a rare row may be absent; a common one may not.
    let floor = 2.0 * (least(&ours) / our_total).max(least(&theirs) / their_total);
    let names: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    let pulls = names.into_iter().filter_map(|name| {
        let [x, y] = [&ours, &theirs].map(|table| table.get(name).copied().unwrap_or(0.0));
        let is_cut_short =
            key == "histories" && x * y == 0.0 && (x / our_total).max(y / their_total) <= floor;
        // For equal samples this is compare.py's 60 in both together.
        let expected = (x + y) * our_total.min(their_total) / (our_total + their_total);
        (expected >= 30.0 && !is_cut_short).then(|| Pull {
            sigma: (x / our_total - y / their_total) / ((x + y) / (our_total * their_total)).sqrt(),
            place: format!("{key}: {name}"),
        })
    });
    pulls.collect()
}

fn moment_pull(key: &str, results: [&Value; 2]) -> Option<Pull> {
    let sample = if key.starts_with("hit") {
        "hits"
    } else {
        "ends"
    };
    let counts = results.map(|result| number(&result[sample]));
    if counts[0].min(counts[1]) < 100.0 {
        return None;
    }
    let [means, spreads] =
        ["mean", "rms"].map(|part| results.map(|result| number(&result[key][part])));
    let variance = spreads[0].powi(2) / counts[0]
        + spreads[1].powi(2) / counts[1]
        + (1e-5 * means[0]).powi(2)
        + 1e-12;
    Some(Pull {
        sigma: (means[0] - means[1]) / variance.sqrt(),
        place: key.to_owned(),
    })
}
