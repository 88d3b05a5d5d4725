//! Amplified spontaneous emission in a laser medium.
//!
//! A thermal or pump loop opens a [`Solver`] once, and solves it for one excited fraction after
//! another. For a result folder with a report, [`run`](crate::run) a case instead.

mod api;
mod input;
mod output;
mod rows;

use std::time::{Duration, Instant};

pub use api::{Solution, Solver};
pub(crate) use input::SizeCheck;

use input::Remarks;
use photora_amplifier::{Amplifier, AmplifierError, Subject};
use photora_ase::{AseError, FluxSolver, LasingPath, Sampling, Sites};
use photora_medium::{Medium, Weighting};
use photora_runtime::{Ends, Progress};

use crate::case::Place;
use crate::error::{Cause, Error, Result};
use crate::solver::{Job, Output, Session};

pub(crate) const SOLVER: crate::solver::Solver = crate::solver::Solver {
    name: "ase",
    keys: input::KEYS,
    read: input::read,
};

/// The flux for one given excited fraction.
struct Steady {
    medium: Medium,
    reflections: bool,
    /// Empty until a solver that stays open is given one.
    excited: Vec<f64>,
    point_excited: Option<Vec<f64>>,
    sites: Sites,
    weighting: Weighting,
    sampling: Sampling,
    /// Empty unless the flux is to be resolved by wavelength.
    band_edges_nm: Vec<f64>,
    remarks: Remarks,
}

/// An amplifier over time.
struct Evolution {
    medium: Medium,
    amplifier: Amplifier,
    /// The times of the arrays. The amplifier samples these and the moments at which peaks are likely.
    output_times_s: Vec<f64>,
    places: Places,
    remarks: Remarks,
}

/// Where each part of an amplifier is described: some of its fields, and then the whole.
struct Places(Vec<(Subject, Option<&'static str>, Place)>);

impl Steady {
    /// The flux, or the path that lases, with the time that the summary calls `solve`.
    fn solve(
        &self,
        solver: &mut FluxSolver,
        progress: &Progress,
    ) -> Result<(Result<output::Solved, LasingPath>, Duration)> {
        if matches!(self.sites, Sites::Points) {
            solver.set_point_excitation(self.point_excited.clone());
        }
        let start = Instant::now();
        let solved = solver
            .solve(&self.excited, &self.sampling, progress)
            .and_then(|flux| {
                let bands = match &self.band_edges_nm[..] {
                    [] => Vec::new(),
                    edges => solver.solve_bands(&self.excited, edges, &self.sampling, progress)?,
                };
                Ok((flux, bands))
            });
        let solve_time = start.elapsed();

        let solved = match solved {
            Ok((flux, bands)) => Ok(output::Solved {
                flux,
                bands,
                worst_path: solver.lasing_margin(&self.excited)?,
            }),
            Err(AseError::ParasiticLasing(path)) => Err(path),
            Err(error) => return Err(error.into()),
        };
        Ok((solved, solve_time))
    }
}

impl Job for Steady {
    fn core_seconds(&self) -> f64 {
        let solves = self.band_edges_nm.len().max(1) as f64;
        solves * FluxSolver::core_seconds(&self.medium, self.sites, &self.sampling)
    }

    fn run(mut self: Box<Self>, session: &Session<'_>) -> Result<Output> {
        self.sampling.seed = session.seed;
        let start = Instant::now();
        let mut solver = FluxSolver::new(&self.medium, self.sites, self.weighting, session.device)?;
        let setup_time = start.elapsed();

        let mut progress = session.progress.clone();
        if !self.band_edges_nm.is_empty() {
            progress =
                progress.with_checkpoint(session.progress.checkpoint().with_ends(Ends::Kept));
        }
        let (solved, solve_time) = self.solve(&mut solver, &progress)?;
        let warnings = solver.warnings().to_vec();
        // The solver's tables make room for the output.
        drop(solver);
        let mut output = Output {
            setup_time,
            solve_time,
            warnings,
            ..output::describe_medium(&self.medium)
        };
        match solved {
            Ok(solved) => output::describe_flux(&mut output, &self, solved),
            Err(path) => output::describe_lasing(&mut output, &self, &path),
        }
        Ok(self.remarks.added_to(output))
    }
}

impl Job for Evolution {
    fn run(mut self: Box<Self>, session: &Session<'_>) -> Result<Output> {
        if let Some(ase) = &mut self.amplifier.ase {
            ase.sampling.seed = session.seed;
        }
        let start = Instant::now();
        let history = photora_amplifier::run(
            &self.medium,
            &self.amplifier,
            session.device,
            session.progress,
        );
        let solve_time = start.elapsed();
        let history = history.map_err(|error| self.places.explain(error))?;
        let mut output = Output {
            solve_time,
            ..output::describe_medium(&self.medium)
        };
        output::describe_history(&mut output, &self, &history);
        Ok(self.remarks.added_to(output))
    }
}

impl Places {
    fn explain(&self, error: AmplifierError) -> Error {
        match error {
            AmplifierError::Input {
                subject,
                field,
                ref cause,
            } => {
                match self.0.iter().find(|(part, name, _)| {
                    *part == subject && name.is_none_or(|name| name == field)
                }) {
                    Some((.., place)) => place.error(cause),
                    None => Error::input(error),
                }
            }
            AmplifierError::Ase(error) => error.into(),
            AmplifierError::Runtime(error) => error.into(),
            AmplifierError::Stalled { .. } => Error::other(error),
        }
    }
}

impl Remarks {
    fn added_to(mut self, mut output: Output) -> Output {
        output.warnings.splice(..0, self.warnings);
        let mut seen = std::collections::HashSet::new();
        output
            .warnings
            .retain(|warning| seen.insert(warning.clone()));
        self.notes.retain(|note| seen.insert(note.clone()));
        output.notes = self.notes;
        output
    }
}

impl Cause for AseError {
    fn into_error(self) -> Error {
        match self {
            Self::Runtime(error) => error.into(),
            Self::Input(cause) => Error::input(cause),
            error => Error::other(error),
        }
    }
}
