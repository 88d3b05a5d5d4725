//! The verbose text tables of the Flexible Atomic Code: a set for each ion, or one for all.

mod fits;
mod levels;
mod parse;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use photora_atomic::kinetic::{KineticModel, MAX_ATOMIC_NUMBER, Process, RateFit};

use fits::Averager;
use levels::Places;
use parse::{Block, Kind, Table, parse};
pub(super) use parse::{check_levels, is_header};

use super::draft::{Draft, oscillator_strength};
use super::{Line, Source, describe};
use crate::Loaded;
use crate::binary::whole;
use crate::error::{FormatError, Result};

/// S nₑ / T^1.5.
const SAHA_PER_CM3: f64 = 6.0371e21;
/// The spread of a single autoionizing level.
const SHARP_EV: f64 = 1e-6;

pub(super) fn read(sources: &[Source], whole: &Path) -> Result<Loaded<KineticModel>> {
    let mut tables = Vec::new();
    for source in sources {
        tables.push(parse(source).map_err(|error| source.blame_truncation(error))?);
    }
    let z = tables[0].atomic_number;
    if !(1..=MAX_ATOMIC_NUMBER).contains(&z) {
        let cause = format!("Z must be 1 to {MAX_ATOMIC_NUMBER}, not {z}");
        return Err(FormatError::new(tables[0].file, cause));
    } else if let Some(other) = tables.iter().find(|table| table.atomic_number != z) {
        let cause = format!("{} is of another element", tables[0].file.display());
        return Err(FormatError::new(other.file, cause));
    }
    let (level_tables, others): (Vec<&Table>, Vec<&Table>) =
        tables.iter().partition(|table| table.kind == Kind::Levels);
    let sets: Vec<usize> = (others.iter())
        .map(|table| set_of(table, &level_tables))
        .collect::<Result<_>>()?;
    let mut builder = Builder {
        draft: Draft::default(),
        averager: Averager::new(),
        decays: BTreeMap::new(),
    };
    let blame = |error| {
        sources
            .iter()
            .fold(error, |error, source| source.blame_truncation(error))
    };
    let mut warnings = Vec::new();
    let places = levels::add(&mut builder.draft, &level_tables, &mut warnings).map_err(blame)?;
    for charge in Vec::from_iter(builder.draft.ions.keys().copied()) {
        for process in [Process::Excitation, Process::Ionization] {
            let temperatures_ev = builder.averager.temperatures_ev.clone();
            (builder.draft).open(charge, process, RateFit::Table { temperatures_ev });
        }
    }
    for (table, &set) in others.iter().zip(&sets) {
        for block in &table.blocks {
            for record in block.records() {
                builder
                    .add(table.kind, block, record, &places[set])
                    .map_err(blame)?;
            }
        }
    }
    let Builder {
        mut draft, decays, ..
    } = builder;
    for ((charge, pair), (decay_per_s, line)) in decays {
        let [lower, upper] = pair.map(|place| &draft.levels(charge)[place]);
        let strength = oscillator_strength(decay_per_s, lower, upper);
        draft.add(charge, Process::Line, pair, &[strength, 0.0], line);
    }
    for (set, levels) in level_tables.iter().enumerate() {
        for (kind, name) in [
            (Kind::Lines, "lines (.tr)"),
            (Kind::Excitation, "collisional excitation (.ce)"),
            (Kind::Ionization, "collisional ionization (.ci)"),
            (Kind::Photoionization, "photoionization (.rr)"),
        ] {
            if !(others.iter().zip(&sets)).any(|(table, &own)| own == set && table.kind == kind) {
                let file = levels.file.display();
                warnings.push(format!("{file}: these levels have no table of {name}"));
            }
        }
    }
    let value = draft.finish(z, &describe("FAC", sources), whole)?;
    Ok(Loaded { value, warnings })
}

/// The table of levels that a table's indices refer to: the only one, or that of the same name.
fn set_of(table: &Table, level_tables: &[&Table]) -> Result<usize> {
    fn stem(file: &Path) -> Option<&OsStr> {
        match file.extension().is_some_and(|extension| extension == "gz") {
            true => Path::new(file.file_stem()?).file_stem(),
            false => file.file_stem(),
        }
    }
    let named = |set: &usize| stem(level_tables[*set].file) == stem(table.file);
    let mut sets: Vec<usize> = (0..level_tables.len()).filter(named).collect();
    if sets.len() > 1 {
        sets.retain(|&set| level_tables[set].file.parent() == table.file.parent());
    }
    match (&sets[..], level_tables.len()) {
        (&[set], _) => Ok(set),
        (_, 1) => Ok(0),
        _ => Err(FormatError::new(
            table.file,
            "its table of levels is missing: give that too, with the same name before the dot",
        )),
    }
}

struct Builder<'a> {
    draft: Draft<'a>,
    averager: Averager,
    /// By charge and levels; the multipoles of a line add up.
    decays: BTreeMap<(usize, [usize; 2]), (f64, Line<'a>)>,
}

impl<'a> Builder<'a> {
    fn add(
        &mut self,
        kind: Kind,
        block: &Block,
        record: &[Line<'a>],
        places: &Places,
    ) -> Result<()> {
        let line = record[0];
        let (charge, pair, energy_ev) = self.ends(kind, line, places)?;
        let weight = self.draft.levels(charge)[pair[0]].weight;
        // The rows' values by ln(E/ΔE), where E is the energy that comes in.
        let points = || {
            let offset_ev = if block.is_outgoing { energy_ev } else { 0.0 };
            let mut points: Vec<[f64; 2]> = Vec::new();
            for row in &record[block.heading..] {
                // The last column is not used, but shows that the one before it is whole.
                let [energy, value] = if kind == Kind::Photoionization {
                    let [energy, _, value, _] = row.leading("an energy and three numbers")?;
                    [energy, value]
                } else {
                    let [energy, value, _] = row.leading("an energy and two numbers")?;
                    [energy, value]
                };
                let x = ((energy + offset_ev) / energy_ev).ln();
                if !x.is_finite() || points.last().is_some_and(|last| last[0] >= x) {
                    return Err(row.error("the energies must be positive, and rise"));
                } else if kind == Kind::Photoionization && value < 0.0 {
                    return Err(row.error("the cross section is negative"));
                }
                points.push([x, value]);
            }
            Ok(points)
        };
        let (process, coefficients) = match kind {
            Kind::Levels => unreachable!("levels are read first"),
            Kind::Lines => {
                let what = "8 numbers: upper, 2J, lower, 2J, energy, gf, A, strength";
                let [.., decay_per_s, _] = line.leading::<8>(what)?;
                if line.text.split_whitespace().count() > 8 || decay_per_s < 0.0 {
                    return Err(line.expected(what));
                }
                self.decays.entry((charge, pair)).or_insert((0.0, line)).0 += decay_per_s;
                return Ok(());
            }
            Kind::Autoionization => {
                let [.., rate_per_s, _] = line.leading::<7>("7 numbers, the sixth a rate")?;
                let residue = self.draft.levels(charge + 1)[pair[1]].weight;
                let capture = rate_per_s * weight / (residue * SAHA_PER_CM3);
                (Process::Autoionization, vec![capture, SHARP_EV])
            }
            Kind::Excitation => {
                let ([bethe], points) = (record[1].leading("Bethe's coefficient")?, points()?);
                let strength = |outgoing_ev: f64| {
                    fits::excitation_strength(&points, bethe, (outgoing_ev / energy_ev).ln_1p())
                };
                (
                    Process::Excitation,
                    self.averager.table_row(weight, &strength),
                )
            }
            Kind::Ionization => {
                let fit = record[1].leading("the four parameters of a fit")?;
                let strength = |outgoing_ev| {
                    fits::ionization_strength(fit, energy_ev / (energy_ev + outgoing_ev))
                };
                (
                    Process::Ionization,
                    self.averager.table_row(weight, &strength),
                )
            }
            Kind::Photoionization => {
                let mut points = points()?;
                points.retain(|point| point[1] > 0.0);
                if points.len() < 2 {
                    return Ok(());
                }
                points
                    .iter_mut()
                    .for_each(|point| point[1] = (1e-20 * point[1]).ln());
                (Process::Photoionization, fits::photoionization_row(&points))
            }
        };
        self.draft.add(charge, process, pair, &coefficients, line);
        Ok(())
    }

    /// A record's charge, its lower and upper level, and its energy.
    fn ends(&self, kind: Kind, line: Line, places: &Places) -> Result<(usize, [usize; 2], f64)> {
        let [first, first_two_j, second, second_two_j, energy_ev] =
            line.leading("a transition: two levels with their 2J, and an energy")?;
        let find = |index: f64, two_j: f64| {
            let found = whole(index).and_then(|index| places.get(&index));
            let found =
                found.filter(|(q, place)| self.draft.levels(*q)[*place].weight == two_j + 1.0);
            let cause = || format!("the table of levels has no level {index} with 2J = {two_j}");
            found.copied().ok_or_else(|| line.error(cause()))
        };
        let ((charge, a), (other_charge, b)) =
            (find(first, first_two_j)?, find(second, second_two_j)?);
        let ionizes = !matches!(kind, Kind::Lines | Kind::Excitation);
        if other_charge != charge + usize::from(ionizes) {
            return Err(line.error("the charges of these levels do not fit this kind of table"));
        }
        let levels = self.draft.levels(charge);
        let pair = match !ionizes && levels[a].energy_ev > levels[b].energy_ev {
            true => [b, a],
            false => [a, b],
        };
        Ok((charge, pair, energy_ev.max(SHARP_EV)))
    }
}
