//! A whole run: checks, set-up, steps and the history.

use photora_medium::Medium;
use photora_runtime::{Device, Progress, Reached};

use crate::cells::{Cell, Cells};
use crate::error::{AmplifierError, Fault, Subject};
use crate::extraction::Extractor;
use crate::gain::GainProbe;
use crate::history::{History, Photons, Status, Work};
use crate::input::Amplifier;
use crate::limits::{check_numbers, check_paths};
use crate::march::Marcher;
use crate::outer::Stepper;
use crate::pumping::Pumps;
use crate::recorder::Recorder;
use crate::solver::Solver;

/// A photon balance that is open by more than this earns a warning.
const OPEN_BALANCE: f64 = 0.005;

/// Follows a medium through time. The result has the same bits for any number of threads.
pub fn run(
    medium: &Medium,
    amplifier: &Amplifier,
    device: &Device,
    progress: &Progress,
) -> Result<History, AmplifierError> {
    let checkpoint = progress.checkpoint().part(|| "amplifier");
    let progress = progress.clone().with_checkpoint(checkpoint);
    device.install(|| run_here(medium, amplifier, device, &progress))
}

fn run_here(
    medium: &Medium,
    amplifier: &Amplifier,
    device: &Device,
    progress: &Progress,
) -> Result<History, AmplifierError> {
    check_numbers(amplifier, medium.mesh.cell_count())?;
    check_paths(medium, amplifier, progress)?;
    let cells = Cells::new(medium, amplifier.weighting);
    if !cells.all.iter().any(Cell::is_active) {
        return Err(
            Fault::new("medium", "no cell outside the cladding holds ions").of(Subject::Run),
        );
    }
    let excited = initial_excited(amplifier, &cells).map_err(|fault| fault.of(Subject::Run))?;
    // The pumps take longest to trace, so they come last. Their warnings are listed first.
    let (mut warnings, mut later) = (Vec::new(), Vec::new());
    let probe = GainProbe::new(medium, &cells, &amplifier.probe, progress, &mut later)?;
    let mut extractor = None;
    if let Some(seed) = &amplifier.seed {
        extractor = Some(Extractor::new(
            medium,
            &cells,
            seed,
            probe.wavelength_nm,
            amplifier.probe.map_pixels,
            progress,
            &mut later,
        )?);
    }
    let pumps = Pumps::new(
        medium,
        &cells,
        &amplifier.pumps,
        amplifier.duration_s,
        progress,
        &mut warnings,
    )?;
    warnings.append(&mut later);
    let solver = amplifier
        .ase
        .as_ref()
        .map(|ase| Solver::new(medium, &cells, ase, amplifier.weighting, device, progress))
        .transpose()?;
    warnings.extend(solver.iter().flat_map(Solver::warnings).cloned());

    let (marcher, recorder) = (
        Marcher::new(&cells, amplifier, pumps, progress),
        Recorder::new(&cells, amplifier, probe, &excited),
    );
    let mut stepper = Stepper::new(&cells, amplifier, marcher, recorder, solver);
    let checkpoint = progress.checkpoint();
    match checkpoint.restore()? {
        Some(saved) => stepper.restore(saved),
        None => stepper.start(excited)?,
    }
    if let Some(extractor) = extractor.filter(|_| stepper.extraction.is_none()) {
        advance_to(
            &mut stepper,
            extractor.time_s().min(amplifier.duration_s),
            amplifier,
            progress,
        )?;
        if !stepper.is_lasing {
            let extracted = extractor.extract(&stepper.excited, progress)?;
            stepper.recorder.extraction(&extracted);
            stepper.jump_to(extracted.extraction.excited.clone())?;
            stepper.extraction = Some(extracted.extraction);
        }
    }
    advance_to(&mut stepper, amplifier.duration_s, amplifier, progress)?;
    if checkpoint.wants_end() {
        checkpoint.keep(Reached::End, &stepper.saved());
    }

    let last = stepper.finish();
    let Stepper {
        marcher,
        recorder,
        time_s,
        margins,
        worst_path,
        is_lasing,
        work,
        extraction,
        ..
    } = stepper;
    warnings.extend(doubts(&work, &recorder.photons()));
    if extraction.as_ref().is_some_and(|seed| seed.has_cut_wings) {
        warnings.push(
            "even the seed's wings at 1e-7 of its peak saturate, so its energy depends on where they end: use fewer passes or a profile with an edge".into(),
        );
    }
    let status = match (is_lasing, work.unconverged_solves) {
        (true, _) => Status::ParasiticLasing { time_s },
        (false, 0) => Status::Ok,
        (false, _) => Status::NotConverged,
    };
    Ok(History {
        status,
        samples: recorder.samples,
        snapshots: recorder.snapshots,
        peak: recorder.peak,
        last,
        heat_j_per_cm3: recorder
            .ledger
            .heat_j
            .iter()
            .zip(&cells.all)
            .map(|(heat_j, cell)| heat_j / cell.volume_cm3)
            .collect(),
        margins,
        worst_path,
        pumps: marcher.pumps.deliveries(),
        extraction,
        probe_wavelength_nm: recorder.probe.wavelength_nm,
        probe_position_cm: recorder.probe.position_cm,
        work,
        warnings,
    })
}

fn advance_to(
    stepper: &mut Stepper,
    stop_s: f64,
    amplifier: &Amplifier,
    progress: &Progress,
) -> Result<(), AmplifierError> {
    while stepper.time_s < stop_s && !stepper.is_lasing {
        if progress.checkpoint().wants_mark() {
            let tries = stepper.work.steps + stepper.work.rejected_steps;
            (progress.checkpoint()).keep(Reached::Count(tries as u64), &stepper.saved());
        }
        stepper.advance(stop_s)?;
        let message = format!("{:.3e} s, step {}", stepper.time_s, stepper.work.steps);
        progress.report(stepper.time_s / amplifier.duration_s, &message);
    }
    Ok(())
}

fn doubts(work: &Work, photons: &Photons) -> Vec<String> {
    let Work {
        unconverged_solves,
        solves,
        cut_off_rays,
        rays,
        ..
    } = *work;
    let mut doubts = Vec::new();
    if unconverged_solves > 0 {
        doubts.push(format!("{unconverged_solves} of {solves} ASE solves missed their tolerance at the greatest ray count"));
    }
    if cut_off_rays > 0 {
        doubts.push(format!(
            "{cut_off_rays} of {rays} ASE rays were cut off, so the flux may be too low"
        ));
    }
    if photons.closure().abs() > OPEN_BALANCE {
        doubts.push(format!(
            "the photon balance is open by {:.2}%: tighten the tolerance of ASE or of the steps",
            100.0 * photons.closure()
        ));
    }
    doubts
}

/// Cells without ions count as unexcited.
fn initial_excited(amplifier: &Amplifier, cells: &Cells) -> Result<Vec<f64>, Fault> {
    let count = cells.all.len();
    let Some(given) = &amplifier.initial_excited else {
        return Ok(vec![0.0; count]);
    };
    if given.len() != count {
        return Err(Fault::new(
            "initial_excited",
            format!(
                "there are {} excited fractions for {count} cells",
                given.len()
            ),
        ));
    }
    if let Some(cell) = given
        .iter()
        .position(|excited| !(0.0..=1.0).contains(excited))
    {
        return Err(Fault::new(
            "initial_excited",
            format!(
                "the excited fraction of cell {cell} is {}, not between 0 and 1",
                given[cell]
            ),
        ));
    }
    Ok(given
        .iter()
        .zip(&cells.all)
        .map(|(&excited, cell)| if cell.ions > 0.0 { excited } else { 0.0 })
        .collect())
}
