//! A model while it is read, which remembers the line that each of its parts came from.

use std::collections::BTreeMap;
use std::path::Path;

use photora_atomic::kinetic::{
    Collisions, IonModel, KineticModel, Level, MAX_ION_LEVELS, MAX_TEMPERATURES, Place, Process,
    RateFit, Transitions,
};

use super::Line;
use crate::error::{FormatError, Result};

/// K over Υ/g: 2.1716e-8 √Ry.
pub(super) const RATE_PER_STRENGTH: f64 = 8.0101e-8;

/// What a table of rates holds for K, which may be 0.
pub(super) fn table_entry(rate: f64) -> f64 {
    rate.ln().max(-150.0)
}

/// The oscillator strength of a line with this Einstein coefficient.
pub(super) fn oscillator_strength(decay_per_s: f64, lower: &Level, upper: &Level) -> f64 {
    let energy_ev = upper.energy_ev - lower.energy_ev;
    decay_per_s * upper.weight / (4.3392e7 * energy_ev * energy_ev * lower.weight)
}

/// Parts levels of the same energy by a microvolt each, since a transition needs a gap.
pub(super) fn part_degenerate(levels: &mut [Level]) {
    let mut order: Vec<usize> = (0..levels.len()).collect();
    order.sort_by(|&a, &b| levels[a].energy_ev.total_cmp(&levels[b].energy_ev));
    for pair in order.windows(2) {
        let least_ev = levels[pair[0]].energy_ev + 1e-6;
        levels[pair[1]].energy_ev = levels[pair[1]].energy_ev.max(least_ev);
    }
}

pub(super) fn too_many_levels(line: Line) -> FormatError {
    line.error(format!(
        "more than the limit of {MAX_ION_LEVELS} levels an ion"
    ))
}

pub(super) fn too_many_temperatures(line: Line) -> FormatError {
    line.error(format!(
        "more than the limit of {MAX_TEMPERATURES} temperatures"
    ))
}

#[derive(Default)]
pub(super) struct Draft<'a> {
    /// By charge.
    pub ions: BTreeMap<usize, IonModel>,
    origins: Vec<(usize, Place, &'a Path, usize)>,
}

impl<'a> Draft<'a> {
    pub fn ion(&mut self, charge: usize) -> &mut IonModel {
        self.ions.entry(charge).or_default()
    }

    pub fn levels(&self, charge: usize) -> &[Level] {
        self.ions.get(&charge).map_or(&[], |ion| &ion.levels)
    }

    pub fn note(&mut self, charge: usize, place: Place, line: Line<'a>) {
        self.origins.push((charge, place, line.file, line.number));
    }

    /// Returns the level's place in its ion.
    pub fn add_level(&mut self, charge: usize, level: Level, line: Line<'a>) -> Result<usize> {
        let place = self.levels(charge).len();
        if place == MAX_ION_LEVELS {
            return Err(too_many_levels(line));
        }
        self.ion(charge).levels.push(level);
        self.note(charge, Place::Level(place), line);
        Ok(place)
    }

    /// The ion's list for this process; for collisions, the last one.
    pub fn list(&mut self, charge: usize, process: Process) -> &mut Transitions {
        let ion = self.ion(charge);
        let blocks = match process {
            Process::Line => return &mut ion.lines,
            Process::TwoPhoton => return &mut ion.two_photon,
            Process::Photoionization => return &mut ion.photoionization,
            Process::Autoionization => return &mut ion.autoionization,
            Process::InnerShell => return &mut ion.inner_shells,
            Process::Excitation => &mut ion.excitation,
            Process::Ionization => &mut ion.ionization,
            Process::Recombination => &mut ion.recombination,
        };
        &mut blocks
            .last_mut()
            .expect("a list is opened first")
            .transitions
    }

    /// Starts a new list of collisions, and returns its place; other processes have just one list.
    pub fn open(&mut self, charge: usize, process: Process, fit: RateFit) -> Place {
        let ion = self.ion(charge);
        let blocks = match process {
            Process::Excitation => &mut ion.excitation,
            Process::Ionization => &mut ion.ionization,
            Process::Recombination => &mut ion.recombination,
            _ => return Place::List(process, 0),
        };
        blocks.pop_if(|block| block.transitions.is_empty());
        blocks.push(Collisions {
            fit,
            transitions: Transitions::default(),
        });
        Place::List(process, blocks.len() - 1)
    }

    pub fn add(
        &mut self,
        charge: usize,
        process: Process,
        [lower, upper]: [usize; 2],
        coefficients: &[f64],
        line: Line<'a>,
    ) {
        self.list(charge, process).push(lower, upper, coefficients);
        self.note(charge, Place::Transition(process, lower, upper), line);
    }

    /// The checked model. An error that lies on no line names `whole`.
    pub fn finish(self, atomic_number: usize, source: &str, whole: &Path) -> Result<KineticModel> {
        let first_charge = self.ions.keys().next().copied().unwrap_or(0);
        if let Some((_, missing)) = (self.ions.keys().zip(first_charge..)).find(|(a, b)| *a != b) {
            let cause =
                format!("the model is disconnected: the ion of charge {missing} is missing");
            return Err(FormatError::new(whole, cause));
        }
        let ions = self.ions.into_values().collect();
        KineticModel::new(atomic_number, first_charge, ions, source).map_err(|flaw| {
            let is_at_fault = |origin: &&(_, _, _, _)| flaw.place == Some((origin.0, origin.1));
            match self.origins.iter().rfind(is_at_fault) {
                Some(&(_, _, file, line)) => FormatError::new(file, flaw.message).on_line(line),
                None => FormatError::new(whole, flaw.message),
            }
        })
    }
}
