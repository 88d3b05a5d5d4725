//! A tally as the tables that our Geant4 driver writes, so that the two can be compared.

use super::{Histories, Simulation, Tally, sensors};
use photora_kernel_optical::Flag;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// The table of histories has at most this many rows, each of at least `LEAST_COUNT` photons.
const HISTORY_ROWS: usize = 200;
const LEAST_COUNT: u64 = 30;
/// With more sensors hit than this, hits are listed by copy number instead of by path.
const MOST_PATHS: usize = 1000;
/// Copy numbers that encode an address would make that list endless.
const GREATEST_LISTED_COPY: i32 = 1 << 20;

impl Tally {
    /// The counts, and with recorded histories also their tables and moments.
    pub fn reference_tables(&self, simulation: &Simulation) -> Map<String, Value> {
        let mut tables = Map::new();
        let mut put = |key: &str, value| drop(tables.insert(key.to_owned(), value));
        put("photons", json!(self.photons));
        put("max_steps", json!(simulation.max_steps));
        put("ends", json!(self.ends));
        put("hits", json!(self.hits));
        put("killed_no_rindex", json!(self.killed_no_index));
        put("end_flags", by_flag(&self.end_flags));
        let Some(histories) = &self.histories else {
            return tables;
        };
        for (name, moment) in &histories.moments {
            put(name, json!({ "mean": moment.mean, "rms": moment.rms }));
        }
        put("hit_time_deciles", json!(histories.time_deciles));
        put(
            "hit_wavelength_deciles",
            json!(histories.wavelength_deciles),
        );
        put("flag_totals", by_flag(&histories.flag_totals));

        let ends = histories.ends_by_volume.iter();
        let ends = ends
            .map(|&(flag, volume, count)| (flag, &simulation.detector.volumes[volume].name, count));
        let named = ends
            .clone()
            .map(|(flag, name, count)| (format!("{} {name}", flag.name()), count));
        put("end_flag_by_volume", json!(summed(named)));
        let hits = ends.filter(|&(flag, ..)| flag == Flag::Detected);
        put(
            "hits_by_logical_volume",
            json!(summed(hits.map(|(_, name, count)| (name, count)))),
        );
        let (key, hits) = hits_by_sensor(histories, simulation);
        put(key, hits);

        let rows = histories
            .rows
            .iter()
            .take(HISTORY_ROWS)
            .filter(|(_, count)| *count >= LEAST_COUNT);
        let listed: u64 = rows.clone().map(|(_, count)| count).sum();
        put(
            "histories",
            rows.map(|(history, count)| (history.clone(), *count))
                .collect(),
        );
        put("histories_other", json!(self.ends - listed));
        tables
    }
}

fn hits_by_sensor(histories: &Histories, simulation: &Simulation) -> (&'static str, Value) {
    let (detector, scene) = (simulation.detector(), simulation.scene());
    let nodes = || histories.hits_by_node.iter();
    if nodes().len() > MOST_PATHS {
        let copies = summed(
            nodes().map(|&(node, count)| (sensors::copy_number(detector, scene, node), count)),
        );
        if copies
            .keys()
            .all(|copy| (0..=GREATEST_LISTED_COPY).contains(copy))
        {
            let greatest = copies.keys().max().copied().unwrap_or(0);
            let list = (0..=greatest).map(|copy| copies.get(&copy).copied().unwrap_or(0));
            return ("hits_by_copy_number", list.collect());
        }
    }
    let paths = nodes().map(|&(node, count)| (sensors::path(detector, scene, node), count));
    ("hits_per_sensor", json!(summed(paths)))
}

fn by_flag(counts: &[u64; 16]) -> Value {
    let named = Flag::ALL.map(|flag| (flag.name(), counts[flag as usize]));
    named.into_iter().filter(|&(_, count)| count > 0).collect()
}

/// Names need not be unique.
fn summed<K: Ord>(counts: impl Iterator<Item = (K, u64)>) -> BTreeMap<K, u64> {
    let mut sums = BTreeMap::new();
    counts.for_each(|(key, count)| *sums.entry(key).or_default() += count);
    sums
}
