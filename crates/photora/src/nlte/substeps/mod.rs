//! Cuts a step into parts that follow what the solver takes to be constant: the electron density
//! at a given mass density, and the escape of thick lines.

mod thick;

use std::ops::Range;

use photora_nlte::{Status, Step, Wanted, ZoneResult};
use photora_runtime::Progress;

use super::conditions::{Condition, Conditions};
use super::doubts::{Doubt, Doubts};
use super::engine::Engine;
use super::input::Time;
use crate::error::Result;

/// Changes of a mean charge below this do not count, so that a gas can leave or reach 0.
const LEAST_CHARGE: f64 = 1e-12;
/// A zone's trials, times the change that is allowed. From [`LEAST_CHARGE`] to 92 takes about 40.
const MOST_TRIALS_TIMES_CHANGE: f64 = 500.0;

/// The last part of each zone's step.
pub struct LastParts {
    seconds: Vec<f64>,
    /// Those at its start.
    populations: Vec<f64>,
    levels: usize,
}

impl LastParts {
    pub fn step(&self) -> Step<'_> {
        Step {
            seconds: &self.seconds,
            populations: &self.populations,
        }
    }

    fn rows(&self, places: &[usize]) -> Vec<f64> {
        let row = |&zone: &usize| &self.populations[zone * self.levels..][..self.levels];
        Vec::from_iter(places.iter().map(row)).concat()
    }

    fn row_mut(&mut self, zone: usize) -> &mut [f64] {
        &mut self.populations[zone * self.levels..][..self.levels]
    }
}

/// Consecutive zones, under the conditions of one step.
pub struct Stepper<'a> {
    pub engine: &'a Engine,
    pub numbers: Range<usize>,
    pub conditions: &'a Conditions,
    pub progress: &'a Progress,
}

/// Where a part ends in some zones.
struct Ends {
    zones: Vec<ZoneResult>,
    populations: Vec<f64>,
}

impl Stepper<'_> {
    /// Takes the zones through all but the last part of `whole`, which has one length for all.
    /// There are no parts if `time` sets no limit on them.
    pub fn lead_in(
        &self,
        whole: Step<'_>,
        time: &Time,
        doubts: &mut Doubts,
    ) -> Result<Option<LastParts>> {
        if time.ne_change.is_none() && time.escape_tolerance.is_none() {
            return Ok(None);
        }
        let (count, levels) = (self.numbers.len(), self.engine.material.level_count());
        let mut last = LastParts {
            seconds: whole.seconds.repeat(count),
            populations: (whole.populations).repeat(count * levels / whole.populations.len()),
            levels,
        };
        let sizes_cm = &self.conditions[Condition::Size];
        let (thick, thin): (Vec<_>, Vec<_>) = (0..count).partition(|zone| {
            time.escape_tolerance.is_some() && sizes_cm[zone % sizes_cm.len()] > 0.0
        });
        if let Some(most_change) = time.ne_change {
            self.follow_electrons(&thin, most_change, &mut last, doubts)?;
        }
        if let Some(tolerance) = time.escape_tolerance {
            self.follow_escape(&thick, tolerance, time.ne_change, &mut last, doubts)?;
        }
        Ok(Some(last))
    }

    /// In no part does ln ⟨q⟩ change by more than `most_change`. A zone that runs out of trials is
    /// left with a longer last part, which the solver flags.
    fn follow_electrons(
        &self,
        places: &[usize],
        most_change: f64,
        last: &mut LastParts,
        doubts: &mut Doubts,
    ) -> Result<()> {
        // The zones that have not reached their last part, with the length to try next.
        let mut open = Vec::from_iter(places.iter().map(|&zone| (zone, last.seconds[zone])));
        for _ in 0..(MOST_TRIALS_TIMES_CHANGE / most_change) as usize {
            let (places, seconds): (Vec<_>, Vec<_>) = open.drain(..).unzip();
            if places.is_empty() {
                break;
            }
            let ends = self.part(&places, &seconds, &last.rows(&places))?;
            let ends = ends.zones.iter().zip(ends.populations.chunks(last.levels));
            for ((zone, tried_s), (result, new)) in places.into_iter().zip(seconds).zip(ends) {
                let change = charge_change(result);
                let is_short = change <= most_change;
                let is_last = is_short && tried_s >= last.seconds[zone];
                if result.status == Status::Disconnected || is_last {
                    continue;
                }
                if is_short {
                    last.seconds[zone] -= tried_s;
                    last.row_mut(zone).copy_from_slice(new);
                    self.note(result.status, zone, doubts);
                }
                let factor = (0.8 * most_change / change).clamp(0.01, 5.0);
                open.push((zone, last.seconds[zone].min(factor * tried_s)));
            }
        }
        Ok(())
    }

    /// Solves one part in the zones at these places.
    fn part(&self, places: &[usize], seconds: &[f64], populations: &[f64]) -> Result<Ends> {
        let (engine, first) = (self.engine, self.numbers.start);
        let some = (self.conditions).of_zones(places, |condition| engine.material.width(condition));
        let step = Step {
            seconds,
            populations,
        };
        let zones = engine.zones(first..first + places.len(), &some, Some(step))?;
        let results = (engine.solver).solve(&zones, Wanted::POPULATIONS, &self.progress.child())?;
        let mut populations = Vec::with_capacity(populations.len());
        for index in 0..places.len() {
            for element in 0..engine.material.models.len() {
                populations.extend_from_slice(results.element(index, element).populations);
            }
        }
        Ok(Ends {
            zones: results.zones,
            populations,
        })
    }

    fn note(&self, status: Status, zone: usize, doubts: &mut Doubts) {
        if status != Status::Converged {
            doubts.note(Doubt::Fault(status), self.numbers.start + zone);
        }
    }
}

/// That of ln ⟨q⟩.
fn charge_change(result: &ZoneResult) -> f64 {
    let ratio = (result.mean_charge + LEAST_CHARGE) / (result.old_mean_charge + LEAST_CHARGE);
    ratio.ln().abs()
}
