//! How the photons ended: the verdict, the warnings and the tables of ends and histories.

use photora_optical::{Flag, Tally};
use photora_report::{Balance, Section, Table, count, percent};

use super::Traced;
use crate::solver::{Output, Picture};

const MOST_ROWS_SHOWN: usize = 15;
const MOST_HISTORIES_PRINTED: usize = 8;
/// About what a fast photosensor resolves. Single precision is coarser from 1 ms on.
const COARSEST_TIME_NS: f32 = 0.1;

/// The flags with which photons ended, and how many did.
fn counts(tally: &Tally) -> impl Iterator<Item = (Flag, u64)> {
    let counts = Flag::ALL.map(|flag| (flag, tally.end_flags[flag as usize]));
    counts.into_iter().filter(|&(_, count)| count > 0)
}

fn meaning(flag: Flag) -> &'static str {
    match flag {
        Flag::Detected => "detected",
        Flag::Absorbed => "absorbed in the bulk",
        Flag::SurfaceAbsorbed => "absorbed at a surface",
        Flag::Missed => "left the world",
        Flag::CutOff => "cut off or lost",
        other => other.name(),
    }
}

pub(super) fn judge(output: &mut Output, traced: &Traced<'_>) {
    let tally = traced.tally;
    let max_steps = traced.job.settings.max_steps;
    let troubles = [
        (
            tally.cut_off,
            format!(
                "cut off after {max_steps} steps; light may be trapped, and --max-steps sets the limit"
            ),
        ),
        (
            tally.lost,
            "lost by the navigator; --check looks for overlaps, the usual cause".into(),
        ),
        (tally.born_outside, "born outside the world".into()),
        (
            tally.dropped_secondaries,
            "emitted by a wavelength shifter but not followed".into(),
        ),
    ];
    let mut unfinished = 0;
    for (number, what) in troubles.into_iter().filter(|trouble| trouble.0 > 0) {
        unfinished += number;
        let share = percent(number as f64 / tally.ends as f64, 2);
        let subject = if number == 1 { "photon" } else { "photons" };
        let verb = if number == 1 { "was" } else { "were" };
        output.warnings.push(format!(
            "{} {subject} ({share}) {verb} {what}",
            count(number)
        ));
    }
    if let unnamed @ 1.. = traced.hits.without_sensor() {
        output.warnings.push(format!(
            "{} hits have no sensor: as in Geant4 they are booked to the volume being entered, and the surface belongs to the one being left",
            count(unnamed)
        ));
    }
    let times = traced.hits.samples.iter().map(|hit| hit.time_ns.abs());
    let latest_ns = times.fold(0.0, f32::max);
    let resolution_ns = latest_ns.next_up() - latest_ns;
    if resolution_ns > COARSEST_TIME_NS {
        output.warnings.push(format!(
            "hit times reach {latest_ns:.1e} ns, where single precision has steps of {resolution_ns:.1e} ns; count times from each event's origin, and give that with --event-origins"
        ));
    }
    if tally.photons == 0 {
        output.warnings.push("the source has no photons".into());
    } else if tally.hits == 0 && 2 * tally.killed_no_index > tally.ends {
        let share = percent(tally.killed_no_index as f64 / tally.ends as f64, 3);
        output.warnings.push(format!(
            "there are no hits, and {share} of the photons were killed at a material without RINDEX, as in Geant4"
        ));
    }
    output.verdict = match unfinished {
        0 => "Every photon was followed to its end.".into(),
        _ => format!(
            "All photons but {} were followed to their end.",
            count(unfinished)
        ),
    };
}

pub(super) fn add(output: &mut Output, traced: &Traced<'_>) {
    let tally = traced.tally;
    let mut parts = Vec::new();
    for (flag, mut number) in counts(tally) {
        if flag == Flag::SurfaceAbsorbed && tally.killed_no_index > 0 {
            parts.push((
                "SA, killed for lack of RINDEX".into(),
                tally.killed_no_index,
            ));
            number -= tally.killed_no_index;
        }
        if number > 0 {
            parts.push((format!("{}, {}", flag.name(), meaning(flag)), number));
        }
    }
    let mut lines = listing("Ends", &parts, tally.ends);
    let parts = parts
        .into_iter()
        .map(|(name, number)| (name, number as f64));
    let balance = Balance::new("Ends", "").bar("Photons", Vec::from_iter(parts));
    let mut section = Section::new("How the photons ended").with(balance);
    if let Some(histories) = &tally.histories {
        let commonest = &histories.rows[..histories.rows.len().min(MOST_HISTORIES_PRINTED)];
        lines.extend(listing("Commonest histories", commonest, tally.ends));
        let volumes = &traced.simulation.detector().volumes;
        let ends = histories
            .ends_by_volume
            .iter()
            .map(|&(flag, volume, number)| {
                let name = volumes.get(volume).map_or("", |volume| &volume.name);
                (format!("{} in {name}", flag.name()), number)
            });
        let rows = histories.rows.iter().cloned();
        section = section
            .with(table("End, by volume", ends, tally.ends))
            .with(table("History, up to 32 flags", rows, tally.ends));
        let lines = histories
            .rows
            .iter()
            .map(|(flags, number)| format!("{flags},{number}\n"));
        let text: String = std::iter::once("history,photons\n".into())
            .chain(lines)
            .collect();
        output.file("histories.csv", move |file| std::fs::write(file, &text));
    }
    output.sections.push(section);
    let pictures = output
        .picture
        .take()
        .into_iter()
        .chain([Picture::Lines(lines)]);
    output.picture = Some(Picture::Several(pictures.collect()));
}

/// The first counts and their shares of `total`, for the report.
fn table(title: &str, rows: impl Iterator<Item = (String, u64)>, total: u64) -> Table {
    let cells = |(name, number)| {
        [
            name,
            count(number),
            percent(number as f64 / total as f64, 3),
        ]
    };
    (rows.take(MOST_ROWS_SHOWN).map(cells))
        .fold(Table::new([title, "Photons", "Share"]), Table::row)
}

/// The same for the terminal.
fn listing(title: &str, rows: &[(String, u64)], total: u64) -> Vec<String> {
    let width = count(total).chars().count();
    let line = |(name, number): &(String, u64)| {
        let share = 100.0 * *number as f64 / total as f64;
        format!("  {:>width$}  {share:6.2}%  {name}", count(*number))
    };
    let lines = std::iter::once(title.to_owned()).chain(rows.iter().map(line));
    lines.chain([String::new()]).collect()
}
