//! Reads a case with `solver = "nlte"`.

mod elements;
mod material;
mod table;
mod time;
mod zones;

use std::sync::Arc;

pub(super) use material::Material;
pub(super) use time::{Start, Time};
pub(super) use zones::{Grid, ZoneSet};

use super::conditions::Condition;
use crate::case::Table;
use crate::case::kinds::{Count, Flag};
use crate::error::Result;
use crate::solver::Job;

pub(super) const KEYS: &[&str] = &[
    "element",
    "model",
    "kinetics",
    "radiation",
    "opacity",
    "memory",
    "output",
    "grid",
    "zones",
    "time",
];
const OUTPUT_KEYS: &[&str] = &["eos", "populations", "matrix", "model", "ionmix"];
/// An IONMIX table is put together in memory.
const MOST_TABLE_VALUES: usize = 1 << 23;

/// A case that has been read.
pub(super) struct Problem {
    pub material: Arc<Material>,
    pub zones: ZoneSet,
    pub time: Option<Time>,
    pub writes_populations: bool,
    /// The zone whose rates are written.
    pub matrix_zone: Option<usize>,
    pub writes_models: bool,
    pub writes_ionmix: bool,
    pub warnings: Vec<String>,
}

pub(super) fn read(root: &Table<'_>) -> Result<Box<dyn Job>> {
    let output = root.table_or_empty("output", OUTPUT_KEYS)?;
    let writes_populations = output.or("populations", Flag, false)?;
    let writes_ionmix = output.or("ionmix", Flag, false)?;
    let (mut material, elements) = Material::read_keys(root, &output, writes_ionmix)?;
    material.populations = writes_populations || root.has("time");
    material.compression = writes_ionmix;
    let mut zone_warnings = Vec::new();
    let zones = ZoneSet::read(root, &material, &mut zone_warnings)?;
    let time = root.table("time", time::KEYS)?;
    let time = time.map(|table| Time::read(&table, &zones)).transpose()?;
    let matrix_zone = output.get("matrix", Count(0, zones.count() as u64 - 1))?;
    let writes_models = output.or("model", Flag, false)?;
    if matrix_zone.is_some() && time.is_some() {
        return Err(output.error_at(
            "matrix",
            "the rates are written for a steady state, without [time]",
        ));
    }
    if let Some(fault) = ionmix_fault(&material, &zones, time.is_none()).filter(|_| writes_ionmix) {
        return Err(output.error_at("ionmix", format!("an IONMIX table needs {fault}")));
    }
    // A large model takes seconds, so it comes after all that is quick to refuse.
    let mut warnings = Vec::new();
    material.models = elements::make_models(root, &elements, &material.settings, &mut warnings)?;
    warnings.extend(zone_warnings);
    if let Some(time) = &time {
        time.check_levels(material.level_count())?;
    }
    Ok(Box::new(Problem {
        material: Arc::new(material),
        zones,
        time,
        writes_populations,
        matrix_zone: matrix_zone.map(|zone| zone as usize),
        writes_models,
        writes_ionmix,
        warnings,
    }))
}

fn ionmix_fault(material: &Material, zones: &ZoneSet, is_steady: bool) -> Option<&'static str> {
    let rises = |axis: &[f64]| axis.len() > 1 && axis.is_sorted_by(|a, b| a < b);
    let Some(grid) = (zones.grid.as_ref()).filter(|grid| grid.density == Condition::Density) else {
        return Some("a [grid] of `te` and the mass `density`");
    };
    let Some(groups) = material.group_count() else {
        return Some("the groups of `opacity.energy`");
    };
    let needs = [
        (is_steady, "steady states, without [time]"),
        (material.eos, "`output.eos`"),
        (
            rises(&grid.temperatures_ev) && rises(&grid.densities),
            "at least two temperatures and two densities, all rising",
        ),
        (
            zones.count() * groups <= MOST_TABLE_VALUES,
            "at most 8388608 points × groups",
        ),
    ];
    needs
        .into_iter()
        .find_map(|(is_met, need)| (!is_met).then_some(need))
}
