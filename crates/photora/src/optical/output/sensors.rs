//! The sensor table: what the ids in the hits stand for.

use std::fmt::Write;

use photora_report::{Section, Table, count, number};

use super::Traced;
use crate::results::Array;
use crate::solver::Output;

const MOST_SHOWN: usize = 20;

pub(super) fn add(output: &mut Output, traced: &Traced<'_>) {
    let (simulation, hits) = (traced.simulation, traced.hits.by_sensor());
    let (scene, nodes) = (simulation.scene(), simulation.sensors());
    let volume = |id: usize| &simulation.detector().volumes[scene.volume(nodes[id])].name;
    let position = |&node: &u32| scene.to_world(node).translation.to_array();
    let positions: Vec<_> = nodes.iter().map(position).collect();
    let copy_number = |id: usize| i64::from(simulation.sensor_copy_number(id as u32));
    let copy_numbers: Vec<_> = (0..nodes.len()).map(copy_number).collect();

    let mut text = String::from("id,path,volume,copy_number,x_mm,y_mm,z_mm,hits\n");
    for (id, [x, y, z]) in positions.iter().enumerate() {
        let (path, volume) = (field(&simulation.sensor_path(id as u32)), field(volume(id)));
        let (copy, hits) = (copy_numbers[id], hits[id]);
        // Writing to a string cannot fail.
        let _ = writeln!(
            text,
            "{id},{path},{volume},{copy},{x:.4},{y:.4},{z:.4},{hits}"
        );
    }
    output.file("sensors.csv", move |file| std::fs::write(file, &text));

    let mut busiest: Vec<_> = (0..nodes.len()).filter(|&id| hits[id] > 0).collect();
    busiest.sort_by_key(|&id| std::cmp::Reverse(hits[id]));
    let header = ["Id", "Path", "Volume", "x, mm", "y, mm", "z, mm", "Hits"];
    let table = busiest
        .iter()
        .take(MOST_SHOWN)
        .fold(Table::new(header), |table, &id| {
            let [x, y, z] = positions[id].map(|value| number((value * 1e3).round() / 1e3, 5));
            let path = simulation.sensor_path(id as u32);
            table.row([
                id.to_string(),
                path,
                volume(id).clone(),
                x,
                y,
                z,
                count(hits[id]),
            ])
        });
    if !busiest.is_empty() {
        let (lit, all) = (count(busiest.len() as u64), count(nodes.len() as u64));
        let sentence = format!(
            "Of {all} sensors, {lit} were hit. These had the most hits; sensors.csv lists all."
        );
        output
            .sections
            .push(Section::new("Sensors").text(sentence).with(table));
    }

    let sensor = ("sensor", nodes.len());
    let hits: Vec<_> = hits.iter().map(|&hits| hits as i64).collect();
    output.arrays.extend([
        Array::new("sensor_hits", "1", &[sensor], hits),
        Array::new("sensor_copy_numbers", "1", &[sensor], copy_numbers),
        Array::new(
            "sensor_positions",
            "mm",
            &[sensor, ("xyz", 3)],
            positions.into_flattened(),
        ),
    ]);
}

/// A name as one field of RFC 4180, which a spreadsheet does not take for a formula.
fn field(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        "'"
    } else {
        ""
    };
    match name.contains([',', '"', '\n', '\r']) {
        true => format!("\"{guard}{}\"", name.replace('"', "\"\"")),
        false => format!("{guard}{name}"),
    }
}
