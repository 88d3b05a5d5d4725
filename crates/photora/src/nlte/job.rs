//! The job: chunks of zones go through their steps, and on to the result.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Instant;

use photora_nlte::Step;
use photora_runtime::{Progress, packed};
use serde::{Deserialize, Serialize};

use super::conditions::{Condition, Conditions};
use super::doubts::Doubts;
use super::engine::Engine;
use super::input::{Problem, Start, Time};
use super::output::{self, Rows, Sample};
use super::pace::Pace;
use super::substeps::Stepper;
use crate::error::Result;
use crate::results::{Kept, Planned};
use crate::solver::{Job, Output, Session};

/// The conditions and results of one chunk: 32 MiB, or enough zones to fill a GPU.
const CPU_CHUNK_VALUES: usize = 1 << 22;
const GPU_CHUNK_VALUES: usize = 1 << 26;
/// The ionized share of a neutral gas of given mass density. Without any electrons, collisions
/// would never ionize it.
const SEED: f64 = 1e-6;
const LESS_ROOM: &str =
    "fewer groups, `time.every` and `output.populations = false` need less room";

impl Job for Problem {
    fn run(self: Box<Self>, session: &Session<'_>) -> Result<Output> {
        let start = Instant::now();
        let engine = Engine::new(session.device, self.material.clone())?;
        let (kept, earlier) = Kept::open("zones", self.planned(&engine), LESS_ROOM, session)?;
        let most_zones = self.chunk_zones(&engine, session.device.is_gpu());
        let zone_seconds = self.core_seconds() / (self.zones.count() * self.step_count()) as f64;
        let mut run = Run {
            problem: &self,
            engine: &engine,
            kept,
            chunk: Chunk::default(),
            sample: Sample::new(&self),
            doubts: Doubts::default(),
            pace: Pace::new(most_zones, zone_seconds, session),
            progress: session.progress,
        };
        if let Some(Saved::<_, Rows, _> {
            chunk,
            sample,
            doubts,
        }) = earlier
        {
            (run.chunk, run.sample.rows, run.doubts) = (chunk, sample, doubts);
        }
        let mut output = Output {
            setup_time: start.elapsed(),
            ..Output::default()
        };

        let start = Instant::now();
        let outcome = run.follow();
        run.offer(|kept, count, state| kept.offer_last(outcome.as_ref().err(), count, state));
        outcome?;
        let elapsed = start.elapsed();
        run.kept.finish(&mut output)?;
        output.solved_in(elapsed);
        output::describe(&mut output, &self, &engine, &run.sample, &run.doubts)?;
        Ok(output)
    }

    fn core_seconds(&self) -> f64 {
        let material = &self.material;
        // Each level is eliminated against those of its own ion and the next.
        let ions = material.models.iter().flat_map(|model| model.ions());
        let cubes: f64 = ions
            .map(|ion| (ion.levels.len() as f64 + 8.0).powi(3))
            .sum();
        let solves =
            1.0 + 2.0 * f64::from(material.eos) + 2.0 * f64::from(material.groups.is_some());
        let steps = self.time.as_ref().map_or(1.0, |time| {
            let parts =
                time.ends_s.len() as f64 + time.ne_change.map_or(0.0, |change| 3.0 / change);
            // With thick lines, a part is solved three times and the last part of a step once.
            let thick = |tolerance: f64| 4.0 * (parts + 3.0 / tolerance.sqrt());
            2.0 * time.escape_tolerance.map_or(parts, thick)
        });
        1e-9 * cubes * solves * steps * self.zones.count() as f64
    }
}

impl Problem {
    pub fn writes(&self, array: &Planned) -> bool {
        let is_by_level = array.axes.iter().any(|axis| axis.0 == "level");
        !is_by_level
            || self.writes_populations
            || (self.matrix_zone.is_some() && array.name != "populations")
    }

    pub fn stop_count(&self) -> usize {
        self.time.as_ref().map_or(1, |time| time.stops.len())
    }

    fn step_count(&self) -> usize {
        self.time.as_ref().map_or(1, |time| time.ends_s.len())
    }

    fn planned(&self, engine: &Engine) -> Vec<Planned> {
        let mut leading = self.zones.axes();
        leading.extend(self.time.as_ref().map(|time| ("time", time.stops.len())));
        let whole = |array: &Planned| Planned {
            axes: [&leading[..], &array.axes].concat(),
            ..*array
        };
        engine
            .arrays
            .iter()
            .filter(|array| self.writes(array))
            .map(whole)
            .collect()
    }

    fn chunk_zones(&self, engine: &Engine, on_gpu: bool) -> usize {
        let copies = |array| 2 + usize::from(self.writes(array)) * self.stop_count();
        let results: usize = engine
            .arrays
            .iter()
            .map(|array| array.count() * copies(array))
            .sum();
        let conditions =
            Condition::ALL.len() * self.zones.history + self.material.radiation_edges_ev.len();
        let values = if on_gpu {
            GPU_CHUNK_VALUES
        } else {
            CPU_CHUNK_VALUES
        };
        (values / (results + conditions)).max(1)
    }
}

/// The chunk under way, between two of its steps.
#[derive(Default, Serialize, Deserialize)]
struct Chunk {
    /// Empty until it is begun.
    zones: Range<usize>,
    /// The steps that are done, and those of them whose results are kept.
    steps: usize,
    stops: usize,
    /// Those from which the next step starts; empty until they are known, and in a steady state.
    #[serde(with = "packed")]
    populations: Vec<f64>,
    /// Its part of each array that is written, by name.
    arrays: BTreeMap<String, Values>,
}

#[derive(Serialize, Deserialize)]
struct Values(#[serde(with = "packed")] Vec<f64>);

/// The state of the job, as a checkpoint holds it. A step that was interrupted may have noted
/// doubts, which it notes again.
#[derive(Serialize, Deserialize)]
struct Saved<C, S, D> {
    chunk: C,
    sample: S,
    doubts: D,
}

struct Run<'a> {
    problem: &'a Problem,
    engine: &'a Engine,
    kept: Kept<'a>,
    chunk: Chunk,
    sample: Sample,
    doubts: Doubts,
    pace: Pace,
    progress: &'a Progress,
}

impl<'a> Run<'a> {
    /// Does all steps and zones from the chunk under way on.
    fn follow(&mut self) -> Result<()> {
        let (count, steps) = (self.problem.zones.count(), self.problem.step_count());
        while self.chunk.zones.start < count {
            if self.chunk.zones.is_empty() {
                self.chunk.zones.end += self.pace.next(count - self.chunk.zones.start);
            }
            let zones = self.chunk.zones.clone();
            let conditions = self.problem.zones.conditions(&zones)?;
            let inner = self.progress.child();
            let is_whole = steps == 1 && zones.len() == count;
            let progress = if is_whole { self.progress } else { &inner };
            if let Some(time) =
                (self.problem.time.as_ref()).filter(|_| self.chunk.populations.is_empty())
            {
                self.chunk.populations = self.start(time, &zones, conditions(0), &inner)?;
            }
            for index in self.chunk.steps..steps {
                self.offer(|kept, count, state| kept.offer(count, state));
                progress.check()?;
                let done = zones.start as f64 + (zones.len() * index) as f64 / steps as f64;
                self.progress.report(done / count as f64, "zones");
                let start = Instant::now();
                self.step(&conditions(index), progress)?;
                self.pace.note(zones.len(), start.elapsed().as_secs_f64());
            }
            self.doubts.close_chunk();
            for (name, Values(values)) in std::mem::take(&mut self.chunk).arrays {
                self.kept.push(&name, &values)?;
            }
            self.chunk.zones = zones.end..zones.end;
        }
        Ok(())
    }

    /// Calls `keep` with the steps of zones that are done, and the state.
    fn offer(&mut self, keep: impl FnOnce(&mut Kept<'a>, u64, &Saved<&Chunk, &Rows, &Doubts>)) {
        let (chunk, sample, doubts) = (&self.chunk, &self.sample.rows, &self.doubts);
        let count = chunk.zones.start * self.problem.step_count() + chunk.zones.len() * chunk.steps;
        keep(
            &mut self.kept,
            count as u64,
            &Saved {
                chunk,
                sample,
                doubts,
            },
        );
    }

    /// The chunk's next step, or its steady state.
    fn step(&mut self, conditions: &Conditions, progress: &Progress) -> Result<()> {
        let (problem, engine, chunk) = (self.problem, self.engine, &mut self.chunk);
        let time = problem.time.as_ref();
        let seconds = time.map(|time| [time.length_s(chunk.steps)]);
        let step = seconds.as_ref().map(|seconds| Step {
            seconds,
            populations: &chunk.populations,
        });
        let stepper = Stepper {
            engine,
            numbers: chunk.zones.clone(),
            conditions,
            progress,
        };
        let last_parts = match step.zip(time) {
            Some((whole, time)) => stepper.lead_in(whole, time, &mut self.doubts)?,
            None => None,
        };
        let last = last_parts.as_ref().map(|last| last.step()).or(step);
        let zones = engine.zones(chunk.zones.clone(), conditions, last)?;
        if time.is_some_and(|time| time.stops[chunk.stops] != chunk.steps) {
            chunk.populations = engine.populations(&zones, &mut self.doubts, progress)?;
            chunk.steps += 1;
            return Ok(());
        }
        let mut solved = engine.solve(
            &zones,
            step,
            conditions.is_trad_te,
            &mut self.doubts,
            progress,
        )?;
        self.sample
            .add(&chunk.zones, chunk.stops, conditions, &solved);
        for array in engine.arrays.iter().filter(|array| problem.writes(array)) {
            let (width, rows) = (array.count(), solved.get(array.name).unwrap_or_default());
            let zone_width = problem.stop_count() * width;
            let Values(values) = (chunk.arrays.entry(array.name.into()))
                .or_insert_with(|| Values(vec![0.0; chunk.zones.len() * zone_width]));
            for (all, row) in values.chunks_mut(zone_width).zip(rows.chunks(width)) {
                all[chunk.stops * width..][..width].copy_from_slice(row);
            }
        }
        chunk.populations = solved.take("populations").unwrap_or_default();
        (chunk.steps, chunk.stops) = (chunk.steps + 1, chunk.stops + 1);
        Ok(())
    }

    /// The populations at time 0.
    fn start(
        &mut self,
        time: &Time,
        chunk: &Range<usize>,
        mut conditions: Conditions,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        match &time.start {
            Start::Neutral => {
                let seed = time.ne_change.map_or(0.0, |_| SEED);
                Ok(self.problem.material.ground_populations(seed))
            }
            Start::Populations(field) => Ok(field.rows(chunk)?.values),
            Start::Steady(temperatures) => {
                if let Some(field) = temperatures {
                    conditions[Condition::Te] = field.each(chunk)?;
                }
                let zones = self.engine.zones(chunk.clone(), &conditions, None)?;
                self.engine.populations(&zones, &mut self.doubts, progress)
            }
        }
    }
}
