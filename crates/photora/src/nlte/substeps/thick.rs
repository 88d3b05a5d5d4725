//! The parts of a zone with thick lines.
//!
//! The solver holds the escape at its final value, an error of first order. So each part is taken
//! whole and in halves: the difference is the error of the halves, and is then taken off them
//! (Richardson's extrapolation). Where the escape does not matter, the two agree.

use photora_nlte::Status;

use super::{LastParts, MOST_TRIALS_TIMES_CHANGE, Stepper, charge_change};
use crate::error::Result;
use crate::nlte::doubts::Doubts;

/// Errors are relative to a population plus this.
const LEAST_POPULATION: f64 = 1e-6;
/// The most that the logarithm of an ion's fraction plus [`LEAST_FRACTION`] may change in half a
/// part. A part and its halves would also agree if all of them leapt to the steady state.
const MOST_ION_CHANGE: f64 = 1.0;
const LEAST_FRACTION: f64 = 1e-3;
/// The last part is not extrapolated, so the one before it takes this share of what is left.
const LEADING_SHARE: f64 = 15.0 / 16.0;
/// What is left stays whole if it is below this share of the longest part that is allowed.
const NEGLIGIBLE_EXCESS: f64 = 0.02;
/// A zone's trials for each of its ions, times the root of the tolerance.
const MOST_TRIALS_TIMES_ROOT: f64 = 50.0;
/// A part whose lines do not settle is tried shorter, so many times in a step.
const MOST_FAILURES: u32 = 30;

/// A zone that has not reached its last part.
struct Open {
    zone: usize,
    /// The length to try next.
    seconds: f64,
    failures: u32,
}

impl Stepper<'_> {
    /// No part has a relative error above `tolerance` in any population, and in no half does ln ⟨q⟩
    /// change by more than `ne_change`. A zone in which that fails is noted as not converged.
    pub(super) fn follow_escape(
        &self,
        places: &[usize],
        tolerance: f64,
        ne_change: Option<f64>,
        last: &mut LastParts,
        doubts: &mut Doubts,
    ) -> Result<()> {
        let (material, levels) = (&self.engine.material, last.levels);
        let most_change = ne_change.unwrap_or(f64::INFINITY);
        let most_trials = MOST_TRIALS_TIMES_ROOT * material.ion_count() as f64 / tolerance.sqrt()
            + MOST_TRIALS_TIMES_CHANGE / most_change;
        let mut open = Vec::from_iter(places.iter().map(|&zone| Open {
            zone,
            seconds: LEADING_SHARE * last.seconds[zone],
            failures: 0,
        }));
        for _ in 0..most_trials as usize {
            if open.is_empty() {
                break;
            }
            let places = Vec::from_iter(open.iter().map(|open| open.zone));
            let whole_s = Vec::from_iter(open.iter().map(|open| open.seconds));
            let half_s = Vec::from_iter(whole_s.iter().map(|seconds| 0.5 * seconds));
            let start = last.rows(&places);
            let whole = self.part(&places, &whole_s, &start)?;
            let mut first = self.part(&places, &half_s, &start)?;
            // A disconnected zone has no populations to go on from.
            for (index, result) in first.zones.iter().enumerate() {
                if result.status == Status::Disconnected {
                    let row = index * levels..(index + 1) * levels;
                    first.populations[row.clone()].copy_from_slice(&start[row]);
                }
            }
            let second = self.part(&places, &half_s, &first.populations)?;

            for (index, mut trial) in std::mem::take(&mut open).into_iter().enumerate() {
                let (zone, parts) = (trial.zone, [&whole, &first, &second]);
                let statuses = parts.map(|part| part.zones[index].status);
                if statuses.contains(&Status::Disconnected) {
                    continue;
                }
                if statuses.contains(&Status::NotConverged) {
                    (trial.seconds, trial.failures) = (0.25 * trial.seconds, trial.failures + 1);
                    match trial.failures < MOST_FAILURES {
                        true => open.push(trial),
                        false => self.note(Status::NotConverged, zone, doubts),
                    }
                    continue;
                }
                let row = index * levels..(index + 1) * levels;
                let [coarse, middle, fine] = parts.map(|part| &part.populations[row.clone()]);
                let ions = [&start[row], middle, fine].map(|row| material.ion_fractions(row));
                // The part's length over the longest that each limit allows.
                let excess = [
                    (largest_change(coarse, fine, LEAST_POPULATION) / tolerance).sqrt(),
                    largest_change(&ions[0], &ions[1], LEAST_FRACTION) / MOST_ION_CHANGE,
                    largest_change(&ions[1], &ions[2], LEAST_FRACTION) / MOST_ION_CHANGE,
                    charge_change(&first.zones[index]) / most_change,
                    charge_change(&second.zones[index]) / most_change,
                ];
                let excess = excess.into_iter().fold(0.0, f64::max);
                if excess <= 1.0 {
                    self.note(statuses[1].max(statuses[2]), zone, doubts);
                    let leads = trial.seconds >= LEADING_SHARE * last.seconds[zone];
                    if !leads || excess > NEGLIGIBLE_EXCESS {
                        last.seconds[zone] -= trial.seconds;
                        extrapolate(coarse, fine, last.row_mut(zone));
                    }
                    if leads {
                        continue;
                    }
                }
                let factor = (0.8 / excess).clamp(0.01, 5.0);
                trial.seconds = (LEADING_SHARE * last.seconds[zone]).min(factor * trial.seconds);
                open.push(trial);
            }
        }
        for trial in open {
            self.note(Status::StepNotConverged, trial.zone, doubts);
        }
        Ok(())
    }
}

/// That of the logarithm of any value plus `least`.
fn largest_change(old: &[f64], new: &[f64], least: f64) -> f64 {
    let ratios =
        (old.iter().zip(new)).map(|(old, new)| (old.max(*new) + least) / (old.min(*new) + least));
    ratios.fold(1.0, f64::max).ln()
}

/// Takes the error off the `fine` populations. A trace, whose relative error has no limit, loses at
/// most half, so that it stays positive.
fn extrapolate(coarse: &[f64], fine: &[f64], best: &mut [f64]) {
    for ((best, coarse), fine) in best.iter_mut().zip(coarse).zip(fine) {
        *best = (2.0 * fine - coarse).max(0.5 * fine);
    }
}
