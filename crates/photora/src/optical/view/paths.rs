//! Recorded steps as the paths and tables of a 3D view.

use super::sample::{Drawn, PATH_POINTS, Sample, Sequences, TABLE_ROWS, nibbles};
use photora_optical::{Appearance, Flag, Rgb, Simulation, Tally};
use photora_report::{PathFlag, PathPoint, Selector, SelectorRow, Viewer, count};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const GREY: Rgb = [150, 156, 168];

fn describe(flag: Flag) -> (&'static str, Rgb) {
    match flag {
        Flag::Cerenkov => ("Cerenkov light", [90, 160, 255]),
        Flag::Scintillation => ("scintillation", [170, 140, 255]),
        Flag::Torch => ("source", [160, 190, 230]),
        Flag::Absorbed => ("absorbed", [240, 90, 90]),
        Flag::Reemitted => ("re-emitted", [90, 225, 120]),
        Flag::Scattered => ("scattered", [245, 120, 220]),
        Flag::Detected => ("detected", [255, 215, 60]),
        Flag::SurfaceAbsorbed => ("absorbed at a surface", [200, 125, 95]),
        Flag::DiffuselyReflected => ("diffusely reflected", [255, 160, 70]),
        Flag::SpecularlyReflected => ("mirrored", [190, 220, 90]),
        Flag::BoundaryReflected => ("Fresnel or total reflection", [60, 215, 205]),
        Flag::Transmitted => ("transmitted", [80, 125, 235]),
        Flag::CutOff => ("cut off or lost", [255, 60, 150]),
        Flag::Missed => ("left the world", GREY),
    }
}

/// Adds the drawn photons, and the tables that select them.
pub(super) fn add_photons(
    viewer: &mut Viewer,
    simulation: &Simulation,
    appearance: &Appearance,
    sample: &Sample,
    tally: &Tally,
) {
    viewer.paths = sample.drawn.iter().map(path).collect();
    viewer.flags = Vec::from(Flag::ALL.map(|flag| PathFlag {
        name: flag.name().into(),
        meaning: describe(flag).0.into(),
        colour: describe(flag).1,
        is_hit: flag == Flag::Detected,
    }));

    let codes = simulation.material_codes();
    let flag_name = |nibble: usize| Flag::ALL[nibble - 1].name().to_owned();
    let flags = |words: &Sequences| Vec::from_iter(nibbles(words[0]).map(flag_name));
    let materials = |words: &Sequences| Vec::from_iter(nibbles(words[1]).map(|i| codes[i].clone()));
    let (mut by_history, mut by_materials, mut by_end) = <(Rows, Rows, Rows)>::default();
    let mut total = tally.ends;
    if let Some(run) = &tally.histories {
        for (history, count) in &run.rows {
            by_history.count(history.split(' ').map(String::from).collect(), *count);
        }
        for (names, count) in &run.materials {
            by_materials.count(names.clone(), *count);
        }
    } else {
        for words in &sample.surveyed {
            by_history.count(flags(words), 1);
            by_materials.count(materials(words), 1);
        }
        total = sample.surveyed.len() as u64;
    }
    for flag in Flag::ALL {
        by_end.count(vec![flag.name().into()], tally.end_flags[flag as usize]);
    }
    let mut unfinished = 0;
    for (index, photon) in sample.drawn.iter().enumerate() {
        by_history.draw(&flags(&photon.sequences), index);
        by_materials.draw(&materials(&photon.sequences), index);
        match photon.points.last() {
            Some((_, flag)) if flag.is_end() => by_end.draw(&[flag.name().into()], index),
            _ => unfinished += 1,
        }
    }

    let flag_colour = |name: &str| {
        let flag = Flag::ALL.into_iter().find(|flag| flag.name() == name)?;
        Some(describe(flag).1)
    };
    let material_colour = |name: &str| {
        let mut materials = simulation.detector().materials.iter();
        Some(appearance.colours[materials.position(|material| material.name == name)?])
    };
    viewer.selectors = vec![
        by_history.selector("History", total, flag_colour),
        by_materials.selector("Materials", total, material_colour),
        by_end.selector("End", tally.ends, flag_colour),
    ];

    viewer.caption += "Click a row to see its photons; hold Ctrl to combine rows. ";
    if (sample.drawn.len() as u64) < tally.photons {
        viewer.caption += "Drawn are an even sample and a few more of the rare kinds. ";
    }
    if total < tally.ends {
        viewer.caption += &format!(
            "Histories and materials count a sample of {}; --histories counts the whole run. ",
            count(total)
        );
    }
    if unfinished > 0 {
        viewer.caption += &format!(
            "Paths that go on beyond the {PATH_POINTS} points drawn: {}.",
            count(unfinished)
        );
    }
}

fn path(photon: &Drawn) -> Vec<PathPoint> {
    let points = Vec::from_iter(photon.points.iter().map(|&(row, flag)| PathPoint {
        position_mm: [row[0][0], row[0][1], row[0][2]],
        time_ns: row[0][3],
        wavelength_nm: row[2][3],
        flag: flag as u8 - 1,
    }));
    let is_reemitted = |point: &PathPoint| point.flag == Flag::Reemitted as u8 - 1;
    let length = |pair: &[PathPoint]| {
        glam::DVec3::from(pair[0].position_mm.map(f64::from))
            .distance(pair[1].position_mm.map(f64::from).into()) as f32
    };
    let mut path = Vec::from_iter(points.first().copied());
    for (index, pair) in points.windows(2).enumerate() {
        // The time of a re-emission includes its delay, during which the photon should stand still.
        // It flew about as fast as on its next flight without one, which is in the same material.
        if is_reemitted(&pair[1])
            && let Some(next) = points[index + 1..]
                .windows(2)
                .find(|next| !is_reemitted(&next[1]))
        {
            let flight_ns = (next[1].time_ns - next[0].time_ns) * length(pair) / length(next);
            path.push(PathPoint {
                time_ns: pair[1].time_ns.min(pair[0].time_ns + flight_ns),
                ..pair[1]
            });
        }
        path.push(pair[1]);
    }
    path
}

/// For each sequence of names, its count and the drawn photons that have it.
#[derive(Default)]
struct Rows(BTreeMap<Vec<String>, (u64, Vec<usize>)>);

impl Rows {
    fn count(&mut self, names: Vec<String>, count: u64) {
        if count > 0 {
            self.0.entry(names).or_default().0 += count;
        }
    }

    fn draw(&mut self, names: &[String], photon: usize) {
        if let Some((_, photons)) = self.0.get_mut(names) {
            photons.push(photon);
        }
    }

    fn selector(self, title: &str, total: u64, colour: impl Fn(&str) -> Option<Rgb>) -> Selector {
        let mut rows = Vec::from_iter(self.0);
        rows.sort_by_key(|(names, (count, _))| (Reverse(*count), names.len()));
        let rows = rows
            .into_iter()
            .take(TABLE_ROWS)
            .map(|(names, (count, paths))| {
                let words = names.into_iter().map(|name| {
                    let colour = colour(&name).unwrap_or(GREY);
                    (name, colour)
                });
                SelectorRow {
                    words: words.collect(),
                    count,
                    paths,
                }
            });
        Selector {
            title: title.into(),
            total,
            rows: rows.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photon_stands_still_until_it_is_emitted_again() {
        let point = |x_mm, time_ns, flag| ([[x_mm, 0.0, 0.0, time_ns]; 4], flag);
        // At 200 mm/ns, with a delay of 7 ns.
        let points = vec![
            point(0.0, 0.0, Flag::Torch),
            point(400.0, 9.0, Flag::Reemitted),
            point(200.0, 10.0, Flag::Detected),
        ];
        let sequences = Sequences::default();
        let path = path(&Drawn { points, sequences });
        let found = Vec::from_iter(path.iter().map(|at| (at.position_mm[0], at.time_ns)));
        assert_eq!(
            found,
            [(0.0, 0.0), (400.0, 2.0), (400.0, 9.0), (200.0, 10.0)]
        );
    }
}
