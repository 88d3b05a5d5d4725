//! Recorded steps as the paths and tables of a 3D view.

use photora_optical::{Appearance, Flag, Histories, PhotonRow, Rgb, Simulation};
use photora_report::{PathFlag, PathPoint, Selector, SelectorRow, Viewer, count};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Photons in a view, and their points, each of which takes 25 bytes of the page.
const MOST_PHOTONS: usize = 5000;
const MOST_POINTS: usize = 100_000;
const TABLE_ROWS: usize = 60;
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

/// Adds an even sample of the recorded photons, and the tables that select them.
pub(super) fn add_photons(
    viewer: &mut Viewer,
    simulation: &Simulation,
    appearance: &Appearance,
    photons: &[(&[PhotonRow], [u64; 4])],
    histories: Option<&Histories>,
) {
    let points: usize = photons
        .iter()
        .map(|(steps, _)| recorded(steps).count())
        .sum();
    let stride = points
        .div_ceil(MOST_POINTS)
        .max(photons.len().div_ceil(MOST_PHOTONS))
        .max(1);
    let drawn = Vec::from_iter(photons.iter().step_by(stride));
    viewer.paths = drawn.iter().map(|(steps, _)| path(steps)).collect();
    viewer.flags = Vec::from(Flag::ALL.map(|flag| PathFlag {
        name: flag.name().into(),
        meaning: describe(flag).0.into(),
        colour: describe(flag).1,
        is_hit: flag == Flag::Detected,
    }));

    let codes = simulation.material_codes();
    let flag_name = |nibble: usize| Some(Flag::ALL.get(nibble - 1)?.name().to_owned());
    let flags = drawn.iter().map(|(_, words)| {
        nibbles([words[0], words[1]])
            .filter_map(flag_name)
            .collect()
    });
    let materials = drawn.iter().map(|(_, words)| {
        nibbles([words[2], words[3]])
            .map(|code| codes[code].clone())
            .collect()
    });
    let ends = Vec::from_iter(
        drawn
            .iter()
            .map(|(steps, _)| Vec::from_iter(end(steps).map(|flag| flag.name().to_owned()))),
    );
    let unfinished = ends.iter().filter(|end| end.is_empty()).count();

    let flag_colour = |name: &str| {
        Flag::ALL
            .into_iter()
            .find(|flag| flag.name() == name)
            .map(|flag| describe(flag).1)
    };
    let material_colour = |name: &str| {
        let mut materials = simulation
            .detector()
            .materials
            .iter()
            .zip(&appearance.colours);
        materials
            .find(|(material, _)| material.name == name)
            .map(|(_, colour)| *colour)
    };
    let mut tables = [Rows::of(flags), Rows::of(materials), Rows::of(ends)];
    let mut total = drawn.len() as u64;
    if let Some(run) = histories {
        let split = |(history, count): &(String, u64)| {
            (history.split(' ').map(String::from).collect(), *count)
        };
        tables[0].recount(run.rows.iter().map(split));
        tables[1].recount(run.materials.iter().cloned());
        tables[2].recount(
            run.ends_by_volume
                .iter()
                .map(|(flag, _, count)| (vec![flag.name().into()], *count)),
        );
        total = run.ends_by_volume.iter().map(|(_, _, count)| count).sum();
    }
    let [by_history, by_materials, by_end] = tables;
    viewer.selectors = vec![
        by_history.selector("History", total, flag_colour),
        by_materials.selector("Materials", total, material_colour),
        by_end.selector("End", total, flag_colour),
    ];

    viewer.caption += "Click a row to see its photons; hold Ctrl to combine rows. ";
    viewer.caption += match histories {
        Some(_) => "The tables count the whole run. ",
        None => "The tables count the drawn photons; --histories counts the whole run. ",
    };
    if unfinished > 0 {
        let most = count(photons[0].0.len() as u64);
        viewer.caption += &format!(
            "Paths that go on beyond the {most} points drawn: {}.",
            count(unfinished as u64)
        );
    }
}

fn nibbles([low, high]: [u64; 2]) -> impl Iterator<Item = usize> {
    let all = u128::from(high) << 64 | u128::from(low);
    (0..32)
        .map(move |index| (all >> (4 * index) & 0xf) as usize)
        .take_while(|&nibble| nibble > 0)
}

/// The rows that were written, each with its flag.
fn recorded(steps: &[PhotonRow]) -> impl Iterator<Item = (&PhotonRow, Flag)> {
    steps.iter().map_while(|row| {
        let last = row[3][0].to_bits() & 0xffff;
        Some((row, Flag::ALL.into_iter().find(|flag| flag.mask() == last)?))
    })
}

/// How a photon ended, if that was recorded.
fn end(steps: &[PhotonRow]) -> Option<Flag> {
    use Flag::{Absorbed, CutOff, Detected, Missed, SurfaceAbsorbed};
    let last = recorded(steps).last()?.1;
    matches!(
        last,
        Absorbed | Detected | SurfaceAbsorbed | CutOff | Missed
    )
    .then_some(last)
}

fn path(steps: &[PhotonRow]) -> Vec<PathPoint> {
    let points = Vec::from_iter(recorded(steps).map(|(row, flag)| PathPoint {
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
struct Rows(BTreeMap<Vec<String>, (u64, Vec<usize>)>);

impl Rows {
    fn of(sequences: impl IntoIterator<Item = Vec<String>>) -> Self {
        let mut rows = Self(BTreeMap::new());
        for (photon, names) in sequences
            .into_iter()
            .enumerate()
            .filter(|(_, names)| !names.is_empty())
        {
            let (count, photons) = rows.0.entry(names).or_default();
            *count += 1;
            photons.push(photon);
        }
        rows
    }

    /// Takes the counts of the whole run instead.
    fn recount(&mut self, counts: impl Iterator<Item = (Vec<String>, u64)>) {
        self.0.values_mut().for_each(|row| row.0 = 0);
        counts.for_each(|(names, count)| self.0.entry(names).or_default().0 += count);
        self.0.retain(|_, row| row.0 > 0);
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
