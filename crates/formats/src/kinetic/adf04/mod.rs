//! ADAS's adf04 files, one for each ion, joined through their R and S lines.

mod parse;

use std::cmp::Ordering;
use std::path::Path;

use photora_atomic::kinetic::{KineticModel, Level, Process, RateFit};

use parse::IonFile;
pub(super) use parse::{has_header, parse};

use super::draft::{Draft, RATE_PER_STRENGTH, oscillator_strength, part_degenerate, table_entry};
use super::{Source, describe};
use crate::Loaded;
use crate::error::Result;

/// The A of a transition without a line is 1e-30.
const LEAST_DECAY_PER_S: f64 = 1e-29;

pub(super) fn read(sources: &[Source], whole: &Path) -> Result<Loaded<KineticModel>> {
    let mut warnings = Vec::new();
    let mut files = Vec::new();
    for source in sources {
        files.push(parse(source, &mut warnings).map_err(|error| source.blame_truncation(error))?);
    }
    files.sort_by_key(|file| file.charge);
    for pair in files.windows(2) {
        let other = pair[0].header.file.display();
        if pair[0].atomic_number != pair[1].atomic_number {
            return Err((pair[1].header).error(format!("{other} is of another element")));
        } else if pair[0].charge == pair[1].charge {
            return Err((pair[1].header).error(format!("{other} is of the same ion")));
        }
    }
    let mut draft = Draft::default();
    let mut grounds_ev = vec![0.0];
    for (index, file) in files.iter().enumerate() {
        let edges_ev = || file.parents.iter().map(|parent| parent.energy_ev);
        for (level, line) in &file.levels {
            let above = edges_ev().filter(|&edge_ev| edge_ev > level.energy_ev);
            let level = Level {
                energy_ev: grounds_ev[index] + level.energy_ev,
                binding_ev: above.fold(f64::INFINITY, f64::min) - level.energy_ev,
                ..level.clone()
            };
            draft.add_level(file.charge, level, *line)?;
        }
        part_degenerate(&mut draft.ion(file.charge).levels);
        grounds_ev.push(grounds_ev[index] + edges_ev().reduce(f64::min).unwrap_or(0.0));
    }
    for (file, &ground_ev) in files.iter().zip(&grounds_ev) {
        for process in [
            Process::Excitation,
            Process::Ionization,
            Process::Recombination,
        ] {
            let temperatures_ev = file.temperatures_ev.clone();
            let list = draft.open(file.charge, process, RateFit::Table { temperatures_ev });
            draft.note(file.charge, list, file.temperatures);
        }
        add_excitation(&mut draft, file);
        add_links(&mut draft, file, ground_ev, &mut warnings)?;
    }
    if let Some(mut last) = draft.ions.last_entry() {
        (last.get_mut().levels.iter_mut()).for_each(|level| level.binding_ev = f64::INFINITY);
    }
    let value = draft.finish(files[0].atomic_number, &describe("adf04", sources), whole)?;
    Ok(Loaded { value, warnings })
}

fn add_excitation<'a>(draft: &mut Draft<'a>, file: &IonFile<'a>) {
    for (&(process, mut pair), (values, line)) in &file.rows {
        if process != Process::Excitation {
            continue;
        }
        let levels = draft.levels(file.charge);
        pair.sort_by(|&a, &b| levels[a].energy_ev.total_cmp(&levels[b].energy_ev));
        let [lower, upper] = pair.map(|place| &levels[place]);
        let entry = |strength: &f64| table_entry(RATE_PER_STRENGTH * strength / lower.weight);
        let entries: Vec<f64> = values[1..].iter().map(entry).collect();
        if values[0] > LEAST_DECAY_PER_S {
            let strength = oscillator_strength(values[0], lower, upper);
            draft.add(file.charge, Process::Line, pair, &[strength, 0.0], *line);
        }
        draft.add(file.charge, process, pair, &entries, *line);
    }
}

/// The R and S lines.
fn add_links<'a>(
    draft: &mut Draft<'a>,
    file: &IonFile<'a>,
    ground_ev: f64,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let links = || (file.rows.iter()).filter(|((process, _), _)| *process != Process::Excitation);
    let mut used: Vec<usize> = links().map(|((_, [_, parent]), _)| *parent).collect();
    used.sort_by(|&a, &b| {
        (file.parents[a]
            .energy_ev
            .total_cmp(&file.parents[b].energy_ev))
        .then(a.cmp(&b))
    });
    used.dedup();
    let mut residues = vec![None; file.parents.len()];
    for parent in used {
        residues[parent] = Some(residue(draft, file, parent, ground_ev, &residues)?);
    }
    let (mut mended, mut unbound) = (None, None);
    for (&(process, [level, parent]), (values, line)) in links() {
        let residue = residues[parent].expect("every parent in use has a level");
        let edge_ev = draft.levels(file.charge + 1)[residue].energy_ev
            - draft.levels(file.charge)[level].energy_ev;
        if edge_ev <= 0.0 {
            unbound.get_or_insert(line);
            continue;
        }
        let temperatures_ev = &file.temperatures_ev;
        let mut rates: Vec<f64> = (values.iter().zip(temperatures_ev))
            .map(|(value, t)| value * t.sqrt())
            .collect();
        // Where exp(I/T) overflowed, files hold numbers up to 1, which would give an enormous
        // three-body rate. Far below the edge K is proportional to T.
        for k in (1..rates.len())
            .rev()
            .filter(|_| process == Process::Ionization)
        {
            let [cold, warm] = [temperatures_ev[k - 1], temperatures_ev[k]];
            if edge_ev > 20.0 * cold && rates[k] > 0.0 && rates[k - 1] > 5.0 * rates[k] {
                rates[k - 1] = rates[k] * cold / warm;
                mended.get_or_insert(line);
            }
        }
        let entries: Vec<f64> = rates.into_iter().map(table_entry).collect();
        draft.add(file.charge, process, [level, residue], &entries, *line);
    }
    for (line, cause) in [
        (
            mended,
            "S values that soar at the lowest temperatures are replaced by an extrapolation",
        ),
        (
            unbound,
            "R and S lines of levels above their parent are not used",
        ),
    ] {
        warnings.extend(line.map(|line| line.error(cause).to_string()));
    }
    Ok(())
}

/// The level of the next ion that a parent stands for: of those not `taken` whose energy above the
/// ground level agrees within 2%, the nearest, and one of its weight before others. Without such a
/// level, the parent becomes one.
fn residue<'a>(
    draft: &mut Draft<'a>,
    file: &IonFile<'a>,
    parent: usize,
    ground_ev: f64,
    taken: &[Option<usize>],
) -> Result<usize> {
    let level = Level {
        energy_ev: ground_ev + file.parents[parent].energy_ev,
        ..file.parents[parent].clone()
    };
    let levels = draft.levels(file.charge + 1);
    let distance_ev = |place: usize| (levels[place].energy_ev - level.energy_ev).abs();
    let is_near = |&place: &usize| {
        distance_ev(place) <= 0.02 * (level.energy_ev - levels[0].energy_ev) + 1e-3
    };
    let rank = |place: usize| (levels[place].weight != level.weight, distance_ev(place));
    let nearest = (0..levels.len())
        .filter(|&place| !taken.contains(&Some(place)))
        .filter(is_near)
        .min_by(|&a, &b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
    match nearest {
        Some(place) => Ok(place),
        None if level.weight.is_nan() => Err(file.header.error(format!(
            "parent {} needs its term, such as (2S), after its energy",
            parent + 1
        ))),
        None => draft.add_level(file.charge + 1, level, file.header),
    }
}
