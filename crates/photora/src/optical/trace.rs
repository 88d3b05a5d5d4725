//! The job that follows photons, and takes their records as they arrive.

use std::io;
use std::time::Instant;

use bytemuck::cast_slice;
use photora_optical::{
    Event, Light, Milestone, OpticalError, Piece, Recording, Settings, Simulation, muon_gensteps,
    to_opticks_history,
};
use photora_runtime::Reached;
use serde::{Deserialize, Serialize};

use super::hits::Hits;
use super::input::{Described, Events, Source};
use super::output::{self, Traced, doubts};
use crate::error::{Error, Result};
use crate::results::{Layout, Spool};
use crate::solver::{Job, Output, Session};

/// Each takes some 300 bytes while the events are followed.
const MOST_MUON_GENSTEPS: usize = 20_000_000;

pub(super) struct Trace {
    pub described: Described,
    pub settings: Settings,
    pub source: Source,
    pub events: Events,
    pub recording: Recording,
    pub keeps_hits: bool,
}

/// The state of a run between two batches, beside its spool.
#[derive(Serialize, Deserialize)]
struct Saved<M, H> {
    milestone: M,
    hits: H,
}

impl Job for Trace {
    fn core_seconds(&self) -> f64 {
        let photons: f64 = match &self.source {
            Source::Beam { photons, .. } => *photons as f64 * self.events.numbers.len() as f64,
            Source::Files(lights) => lights.iter().map(|light| photon_count(light) as f64).sum(),
            Source::Muon { .. } => f64::INFINITY,
        };
        // As in a large detector.
        2.5e-6 * photons
    }

    fn run(mut self: Box<Self>, session: &Session<'_>) -> Result<Output> {
        let start = Instant::now();
        let detector = self.described.detector.clone();
        let simulation = Simulation::new(session.device, detector, &self.settings)?;
        simulation.prepare(&self.recording)?;
        let (events, source_warnings) = self.make_events(&simulation)?;
        let photons: Vec<_> = events
            .iter()
            .map(|event| photon_count(&event.light))
            .collect();
        let failure = |error: io::Error| match session.stage {
            Some(stage) => stage
                .destination
                .failure(&error)
                .help("an earlier result is as it was; --merge-window or --no-hits need less room"),
            None => Error::other(format!(
                "the records of the photons cannot be kept: {error}"
            ))
            .help("with a result folder they go to disk as they arrive"),
        };
        let keeper = session.keeper("photons");
        let saved = keeper.checkpoint.restore()?;
        let layouts = self.layouts(photons.iter().sum::<u64>() as usize);
        let mut spool = session.spool(layouts, saved.is_some())?.map_err(failure)?;
        let Saved {
            mut milestone,
            mut hits,
        } = saved.unwrap_or_else(|| Saved {
            milestone: Milestone::default(),
            hits: Hits::new(simulation.sensors().len(), events.len()),
        });
        let setup_time = start.elapsed();

        let start = Instant::now();
        let mut spoiled = None;
        let mut receive = |piece: Piece<'_>| {
            if let Piece::Milestone(milestone) = piece
                && keeper.checkpoint.is_due()
            {
                let (reached, hits) = (Reached::Count(milestone.photons()), &hits);
                keeper.keep(reached, &Saved { milestone, hits }, Some(&mut spool));
            }
            take(piece, &mut hits, &mut spool).map_err(|error| {
                let stop = OpticalError::Output(error.to_string());
                spoiled = Some(error);
                stop
            })
        };
        let (seed, progress) = (session.seed, session.progress);
        let tally = simulation.run_from(
            &mut milestone,
            &events,
            &self.recording,
            seed,
            progress,
            &mut receive,
        );
        hits.finish();
        let elapsed = start.elapsed();
        let tally = tally.map_err(|error| spoiled.map_or_else(|| self.explain(error), failure));
        if let Some(reached) = keeper.to_keep(tally.as_ref().err(), milestone.photons()) {
            let hits = &hits;
            keeper.keep(reached, &Saved { milestone, hits }, Some(&mut spool));
        }
        let tally = tally?;
        let (arrays, disk_times) = spool.finish(failure)?;

        let mut output = Output {
            arrays,
            setup_time,
            disk_times,
            ..Output::default()
        };
        output.solved_in(elapsed);
        let traced = Traced {
            job: &self,
            simulation: &simulation,
            events: &events,
            photons: &photons,
            tally: &tally,
            hits: &hits,
        };
        output::describe(&mut output, &traced, seed)?;
        output.warnings.extend(source_warnings);
        Ok(output)
    }
}

fn take(piece: Piece<'_>, hits: &mut Hits, spool: &mut Spool) -> io::Result<()> {
    match piece {
        Piece::Hits { event, rows } => {
            hits.add(event, rows, || spool.push("hits", cast_slice(rows)))
        }
        Piece::Photons(rows) => spool.push("photons", cast_slice(rows)),
        Piece::Sequences(sequences) => sequences.iter().try_for_each(|&[low, high, a, b]| {
            spool.push(
                "sequences",
                cast_slice(&[to_opticks_history([low, high]), [a, b]]),
            )
        }),
        Piece::Milestone(_) => Ok(()),
        Piece::Steps(rows) => spool.push("steps", cast_slice(rows)),
        Piece::CompressedSteps(rows) => spool.push("compressed_steps", cast_slice(rows)),
    }
}

impl Trace {
    /// The events, and warnings about what was done to their light.
    fn make_events(&mut self, simulation: &Simulation) -> Result<(Vec<Event>, Vec<String>)> {
        let count = self.events.numbers.len();
        let mut warnings = Vec::new();
        let (lights, seam) = match &mut self.source {
            &mut Source::Beam { beam, photons } => {
                let mut light = Light::Beam { beam, photons };
                let seam = simulation.leave_seams([&mut light]);
                (vec![light; count], seam)
            }
            Source::Files(lights) => {
                let seam = simulation.leave_seams(&mut *lights);
                (std::mem::take(lights), seam)
            }
            Source::Muon { muon, place } => {
                let (detector, scene) = (simulation.detector(), simulation.scene());
                let light = muon_gensteps(detector, scene, muon)
                    .map_err(|error| Error::from(error).at(place))?;
                warnings.extend(doubts::left_out(light.photons_left_out));
                let gensteps = light.gensteps;
                let most = MOST_MUON_GENSTEPS / gensteps.len().max(1);
                if count > most {
                    return Err(
                        Error::input(format!("a run can have {most} events of this muon"))
                            .help("go on in another run with a later `events.first`"),
                    );
                }
                let photons = Vec::new();
                (vec![Light::Steps { gensteps, photons }; count], light.seam)
            }
        };
        warnings.extend(seam.map(|seam| doubts::in_seam(simulation, &self.source, &seam)));
        let numbered = self.events.numbers.iter().zip(lights);
        let events = numbered.map(|(&number, light)| Event { number, light });
        Ok((events.collect(), warnings))
    }

    /// The arrays that grow during the run.
    fn layouts(&self, photons: usize) -> Vec<Layout> {
        const UNITS: &str = "mm, ns, nm";
        let (photon, [row, column]) = (("photon", photons), [("row", 4), ("column", 4)]);
        let steps = self.recording.steps.as_ref().map(|steps| {
            let step = ("step", steps.most as usize);
            match steps.compressed {
                true => Layout::of::<u16>("compressed_steps", "1", &[photon, step, ("field", 8)]),
                false => Layout::of::<f32>("steps", UNITS, &[photon, step, row, column]),
            }
        });
        let sequence = [photon, ("flags_or_materials", 2), ("word", 2)];
        let layouts = [
            (self.keeps_hits).then(|| Layout::of::<f32>("hits", UNITS, &[("hit", 0), row, column])),
            (self.recording.photons)
                .then(|| Layout::of::<f32>("photons", UNITS, &[photon, row, column])),
            (self.recording.sequences).then(|| Layout::of::<u64>("sequences", "1", &sequence)),
            steps,
        ];
        layouts.into_iter().flatten().collect()
    }

    /// Says where a refused source came from.
    fn explain(&self, error: OpticalError) -> Error {
        let OpticalError::InEvent { event, cause } = error else {
            return error.into();
        };
        let Events {
            numbers,
            files,
            index,
            ..
        } = &self.events;
        match (index, files.get(event), files.first()) {
            (Some(index), _, Some(file)) => {
                let (file, number) = (file.display(), numbers[event]);
                let cause = index.recount(&cause, number).unwrap_or(cause);
                Error::input(format!("{file}, in event {number}: {cause}"))
            }
            (None, Some(file), _) => Error::input(format!("{}: {cause}", file.display())),
            _ => Error::input(cause),
        }
    }
}

/// The photons that `light` asks for, whether or not it is sound.
fn photon_count(light: &Light) -> u64 {
    match light {
        Light::Beam { photons, .. } => *photons,
        Light::Steps { gensteps, photons } if gensteps.is_empty() => photons.len() as u64,
        Light::Steps { gensteps, .. } => {
            let counts = gensteps.iter().map(|genstep| genstep[0][3].to_bits());
            counts.map(u64::from).sum()
        }
    }
}
