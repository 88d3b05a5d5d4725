//! The arrays and key results of a run over time.

use photora_amplifier::{
    Amplifier, Extraction, History, Map, Sample, Snapshot, Status as RunStatus,
};
use photora_medium::Medium;
use photora_report::count;
use serde_json::json;

use super::{FLUX_UNIT, add_vtk, add_worst_path, charts, greatest, path_in_words};
use crate::ase::Evolution;
use crate::results::{Array, Status, pretty_quantity};
use crate::solver::Output;

type Column = (&'static str, &'static str, fn(&Sample) -> f64);

/// The arrays along `time`.
const COLUMNS: [Column; 23] = [
    ("time", "s", |sample| sample.time_s),
    ("gain", "1", |sample| sample.gain),
    ("stored_energy", "J", |sample| sample.stored_energy_j),
    ("extractable_energy", "J", |sample| {
        sample.extractable_energy_j
    }),
    ("mean_excited", "1", |sample| sample.mean_excited),
    ("greatest_excited", "1", |sample| sample.greatest_excited),
    ("pump_power", "W", |sample| sample.power_w.pump),
    ("absorbed_power", "W", |sample| sample.power_w.pump_absorbed),
    ("heat_power", "W", |sample| sample.power_w.heat),
    ("cladding_heat_power", "W", |sample| {
        sample.power_w.cladding_heat
    }),
    ("pump_energy", "J", |sample| sample.energy_j.pump),
    ("absorbed_energy", "J", |sample| {
        sample.energy_j.pump_absorbed
    }),
    ("heat", "J", |sample| sample.energy_j.heat),
    ("cladding_heat", "J", |sample| sample.energy_j.cladding_heat),
    ("radiated_energy", "J", |sample| sample.energy_j.radiated),
    ("extracted_energy", "J", |sample| sample.energy_j.extracted),
    ("photons_spontaneous", "photons", |sample| {
        sample.photons.spontaneous
    }),
    ("photons_stimulated", "photons", |sample| {
        sample.photons.stimulated
    }),
    ("photons_reabsorbed", "photons", |sample| {
        sample.photons.reabsorbed
    }),
    ("photons_cladding", "photons", |sample| {
        sample.photons.cladding
    }),
    ("photons_bulk_loss", "photons", |sample| {
        sample.photons.bulk_loss
    }),
    ("photons_escaped", "photons", |sample| {
        sample.photons.escaped
    }),
    ("photon_closure", "1", |sample| sample.photons.closure()),
];

type CellField = (&'static str, &'static str, fn(&Snapshot) -> &Vec<f64>);

const CELL_FIELDS: [CellField; 3] = [
    ("excited", "1", |snapshot| &snapshot.excited),
    ("flux", FLUX_UNIT, |snapshot| &snapshot.ase_flux),
    ("heat_power_density", "W/cm^3", |snapshot| {
        &snapshot.heat_w_per_cm3
    }),
];

pub(in crate::ase) fn describe_history(output: &mut Output, case: &Evolution, history: &History) {
    let Evolution {
        medium,
        amplifier,
        output_times_s,
        ..
    } = case;
    judge(output, history);
    add_figures(output, amplifier, history);
    let mesh_arrays = std::mem::take(&mut output.arrays);
    let end_s = history.samples.last().map(|sample| sample.time_s);
    let is_output = |sample: &&Sample| {
        Some(sample.time_s) == end_s
            || output_times_s
                .binary_search_by(|time_s| time_s.total_cmp(&sample.time_s))
                .is_ok()
    };
    let samples: Vec<_> = history.samples.iter().filter(is_output).collect();
    for (name, unit, value) in COLUMNS {
        output.arrays.push(Array::along(
            name,
            unit,
            "time",
            samples.iter().copied().map(value).collect(),
        ));
    }
    if amplifier.ase.is_some() {
        let (times, ratios) = history
            .margins
            .iter()
            .map(|margin| (margin.time_s, margin.ratio))
            .unzip();
        output
            .arrays
            .push(Array::along("step_time", "s", "step", times));
        output
            .arrays
            .push(Array::along("lasing_ratio", "1", "step", ratios));
    }
    add_fields(output, medium, history);
    if let Some(extraction) = &history.extraction {
        add_extraction(output, extraction);
    }
    output.arrays.extend(mesh_arrays);

    let work = history.work;
    let probe = json!({ "wavelength_nm": history.probe_wavelength_nm, "position_cm": history.probe_position_cm });
    output.details.insert("probe".into(), probe);
    let steps = json!({ "steps": work.steps, "rejected_steps": work.rejected_steps, "solves": work.solves, "rays": work.rays });
    output.details.insert("work".into(), steps);
    charts::add_charts(output, medium, amplifier, history);
}

fn judge(output: &mut Output, history: &History) {
    output.warnings.clone_from(&history.warnings);
    let work = history.work;
    let worst = history.worst_path.as_ref();
    (output.status, output.verdict) = match history.status {
        RunStatus::Ok => (
            Status::Ok,
            match work.steps as u64 {
                1 => "The run met its tolerances, in one step.".into(),
                steps => format!("The run met its tolerances, in {} steps.", count(steps)),
            },
        ),
        RunStatus::NotConverged => {
            let (missed, all) = (work.unconverged_solves, work.solves);
            (
                Status::NotConverged,
                format!("{missed} of {all} ASE solves missed their tolerance; raise max_rays."),
            )
        }
        RunStatus::ParasiticLasing { time_s } => {
            let place = worst.map_or(String::new(), |(_, path)| {
                format!(": {}", path_in_words(path))
            });
            let time = pretty_quantity(time_s, "s");
            (
                Status::ParasiticLasing,
                format!(
                    "The medium starts to lase by itself at {time}, where the run ends{place}."
                ),
            )
        }
    };
}

fn add_figures(output: &mut Output, amplifier: &Amplifier, history: &History) {
    let samples = &history.samples;
    let (Some(best), Some(last)) = (
        samples
            .iter()
            .rev()
            .max_by(|a, b| a.gain.total_cmp(&b.gain)),
        samples.last(),
    ) else {
        return;
    };
    if let Some(extraction) = &history.extraction {
        let energy_j = extraction
            .pass_energies_j
            .last()
            .copied()
            .unwrap_or(f64::NAN);
        output.figure("output_energy", "Output energy", energy_j, "J");
        output.figure(
            "extraction_efficiency",
            "Share of stored energy extracted",
            100.0 * extraction.efficiency,
            "%",
        );
    }

    output.figure("peak_gain", "Peak single-pass gain", best.gain, "1");
    output.figure("peak_gain_time", "Time of peak gain", best.time_s, "s");
    let peak = |value: fn(&Sample) -> f64| greatest(samples.iter().map(value));
    output.figure(
        "peak_stored_energy",
        "Peak stored energy",
        peak(|sample| sample.stored_energy_j),
        "J",
    );
    output.figure(
        "peak_extractable_energy",
        "Peak extractable energy",
        peak(|sample| sample.extractable_energy_j),
        "J",
    );
    output.figure(
        "total_absorbed_energy",
        "Pump energy absorbed",
        last.energy_j.pump_absorbed,
        "J",
    );
    output.figure("total_heat", "Heat", last.energy_j.heat, "J");
    if last.energy_j.cladding_heat > 0.0 {
        output.figure(
            "total_cladding_heat",
            "Heat in the cladding",
            last.energy_j.cladding_heat,
            "J",
        );
    }
    if let Some((time_s, path)) = &history.worst_path {
        add_worst_path(output, path, Some(*time_s));
    }
    if amplifier.ase.is_some() {
        output.figure(
            "photon_imbalance",
            "Photon imbalance",
            100.0 * last.photons.closure(),
            "%",
        );
    }
}

fn add_fields(output: &mut Output, medium: &Medium, history: &History) {
    let (snapshots, peak) = (&history.snapshots, &history.peak);
    let (frames, cells) = (
        ("snapshot", snapshots.len()),
        ("cell", medium.mesh.cell_count()),
    );
    output.arrays.push(Array::along(
        "snapshot_time",
        "s",
        "snapshot",
        snapshots.iter().map(|s| s.time_s).collect(),
    ));
    let mut shown = vec![("heat_density", history.heat_j_per_cm3.clone())];
    for (name, unit, field) in CELL_FIELDS {
        let values: Vec<_> = snapshots.iter().flat_map(field).copied().collect();
        output
            .arrays
            .push(Array::new(name, unit, &[frames, cells], values));
        output.arrays.push(Array::new(
            &format!("{name}_at_peak"),
            unit,
            &[cells],
            field(peak).clone(),
        ));
        shown.push((name, field(peak).clone()));
    }
    output.arrays.push(Array::new(
        "heat_density",
        "J/cm^3",
        &[cells],
        history.heat_j_per_cm3.clone(),
    ));
    add_vtk(output, medium, Vec::new(), shown);

    let [rows, columns] = add_map_axes(output, "gain_map", &peak.gain_map);
    let maps: Vec<_> = snapshots
        .iter()
        .flat_map(|snapshot| &snapshot.gain_map.values)
        .copied()
        .collect();
    output
        .arrays
        .push(Array::new("gain_map", "1", &[frames, rows, columns], maps));
    output.arrays.push(Array::new(
        "gain_map_at_peak",
        "1",
        &[rows, columns],
        peak.gain_map.values.clone(),
    ));
}

fn add_extraction(output: &mut Output, extraction: &Extraction) {
    let energies = [
        &[extraction.input_energy_j],
        &extraction.pass_energies_j[..],
    ]
    .concat();
    output
        .arrays
        .push(Array::along("seed_energy", "J", "pass", energies));
    let axes = add_map_axes(output, "output_fluence", &extraction.fluence_map);
    output.arrays.push(Array::new(
        "output_fluence",
        "J/cm^2",
        &axes,
        extraction.fluence_map.values.clone(),
    ));
}

/// Adds the coordinates of a map's pixels, and gives its two axes.
fn add_map_axes(output: &mut Output, name: &str, map: &Map) -> [(&'static str, usize); 2] {
    output.arrays.push(Array::along(
        &format!("{name}_x"),
        "cm",
        "column",
        map.u_cm.clone(),
    ));
    output.arrays.push(Array::along(
        &format!("{name}_y"),
        "cm",
        "row",
        map.v_cm.clone(),
    ));
    // Adding zero turns -0 into 0.
    let [x, y] = [map.u_axis, map.v_axis].map(|axis| axis.map(|part| part + 0.0));
    let directions = json!({ "x": x, "y": y });
    output.details.insert(format!("{name}_axes"), directions);
    [("row", map.v_cm.len()), ("column", map.u_cm.len())]
}
