//! The zones whose numbers are wrong or doubtful, by cause.

use std::collections::{BTreeMap, BTreeSet};

use photora_nlte::opacity::ZoneOpacity;
use photora_nlte::{Results, Status as Fault};
use photora_report::count;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::results::Status;

const MOST_NAMED: usize = 5;
const MOST_LISTED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    Fault(#[serde(with = "FaultName")] Fault),
    NegativeAbsorption,
    Degenerate,
    LongStep,
    FewGroups,
    TooDense,
    LongThickStep,
}

/// A fault as a checkpoint names it.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Fault")]
enum FaultName {
    Converged,
    NotConverged,
    StepNotConverged,
    Disconnected,
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    /// The zones of earlier chunks.
    closed: usize,
    first: Vec<usize>,
    /// Those of this chunk, which every step may note again.
    open: BTreeSet<usize>,
}

impl Tally {
    fn zones(&self) -> impl Iterator<Item = usize> {
        self.first
            .iter()
            .chain(&self.open)
            .copied()
            .take(MOST_LISTED)
    }

    fn count(&self) -> usize {
        self.closed + self.open.len()
    }

    fn spell(&self, name: &dyn Fn(usize) -> String) -> String {
        let named = Vec::from_iter(self.zones().take(MOST_NAMED).map(name)).join("; ");
        match self.count().saturating_sub(MOST_NAMED) {
            0 => named,
            more => format!("{named} and {} more", count(more as u64)),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Doubts(BTreeMap<Doubt, Tally>);

impl Doubts {
    pub fn note(&mut self, doubt: Doubt, zone: usize) {
        self.0.entry(doubt).or_default().open.insert(zone);
    }

    /// For results of a call whose zones are numbered from `first`.
    pub fn note_all(&mut self, first: usize, results: &Results) {
        for (result, zone) in results.zones.iter().zip(first + results.first..) {
            self.note_if(
                result.status != Fault::Converged,
                Doubt::Fault(result.status),
                zone,
            );
            self.note_if(result.is_degenerate, Doubt::Degenerate, zone);
            self.note_if(result.is_step_long, Doubt::LongStep, zone);
        }
    }

    pub fn note_opacity(&mut self, zone: usize, opacity: &ZoneOpacity<'_>) {
        self.note_if(
            opacity.has_negative_absorption(),
            Doubt::NegativeAbsorption,
            zone,
        );
        self.note_if(!opacity.covers_planck(), Doubt::FewGroups, zone);
    }

    fn note_if(&mut self, holds: bool, doubt: Doubt, zone: usize) {
        if holds {
            self.note(doubt, zone);
        }
    }

    /// Says that none of the zones so far comes again, so that only the first need be remembered.
    pub fn close_chunk(&mut self) {
        for tally in self.0.values_mut() {
            (tally.first, tally.closed) = (tally.zones().collect(), tally.count());
            tally.open.clear();
        }
    }

    fn faults(&self) -> impl Iterator<Item = (Fault, &Tally)> {
        self.0.iter().filter_map(|(doubt, tally)| match doubt {
            Doubt::Fault(fault) => Some((*fault, tally)),
            _ => None,
        })
    }

    pub fn status(&self) -> Status {
        self.faults()
            .next()
            .map_or(Status::Ok, |_| Status::NotConverged)
    }

    pub fn verdict(&self, zones: usize, name: &dyn Fn(usize) -> String) -> String {
        let spell = |(fault, tally): (Fault, &Tally)| format!("In {}, {fault}.", tally.spell(name));
        match (self.status(), zones) {
            (Status::Ok, 1) => "The zone converged.".into(),
            (Status::Ok, _) => format!("All {} zones converged.", count(zones as u64)),
            _ => Vec::from_iter(self.faults().map(spell)).join(" "),
        }
    }

    pub fn warnings(&self, name: &dyn Fn(usize) -> String) -> Vec<String> {
        let warning = |(doubt, tally): (&Doubt, &Tally)| {
            let cause = match doubt {
                Doubt::Fault(_) => return None,
                Doubt::NegativeAbsorption => {
                    "inverted populations give negative absorption, which is kept as it is"
                }
                Doubt::Degenerate => {
                    "the electrons are degenerate (te is below the Fermi energy), but are taken as Maxwellian"
                }
                Doubt::FewGroups => {
                    "the mean opacities are over groups that leave out more than 1% of a Planck field"
                }
                Doubt::TooDense => {
                    "the charge is so low that `ne` implies more than 1e4 g/cm³ (give the mass `density` instead)"
                }
                Doubt::LongStep => {
                    "the electron density, which a step takes as constant, changes by more than 10% in one"
                }
                Doubt::LongThickStep => {
                    "an ion's fraction changes by more than 0.1 in one step, which takes the escape of its lines as constant"
                }
            };
            Some(format!("{cause}, in {}", tally.spell(name)))
        };
        self.0.iter().filter_map(warning).collect()
    }

    /// For the summary: each cause of failure, with its count and its first zones.
    pub fn listed(&self) -> Value {
        let entry = |(fault, tally): (Fault, &Tally)| json!({"cause": fault.to_string(), "count": tally.count(), "zones": Vec::from_iter(tally.zones())});
        self.faults().map(entry).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_counts_once_however_many_of_its_steps_fail() {
        let mut doubts = Doubts::default();
        for chunk in [0..700, 700..1500] {
            for zone in chunk.clone().rev().chain(chunk) {
                doubts.note(Doubt::Fault(Fault::StepNotConverged), zone);
            }
            doubts.close_chunk();
        }
        let verdict = doubts.verdict(2000, &|zone| zone.to_string());
        assert!(
            verdict.starts_with("In 0; 1; 2; 3; 4 and 1,495 more, the time step"),
            "{verdict}"
        );
        assert_eq!(
            doubts.listed()[0]["zones"],
            json!(Vec::from_iter(0..MOST_LISTED))
        );
    }
}
