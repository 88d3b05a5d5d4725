//! The checks of a run that come before anything large is built, the cheapest first.

use std::cmp::Reverse;

use photora_medium::Material;
use photora_runtime::Progress;

use crate::beam::Beam;
use crate::error::{AmplifierError, Fault, Subject, require};
use crate::input::Amplifier;
use crate::optics::{
    Body, Draft, Purpose, check_entries, expected_entries, least_entries, rough_size,
};
use crate::{extraction, gain, pumping};

const MOST_SAMPLES: usize = 1_000_001;
/// The memory that all snapshots together may take.
const MOST_SNAPSHOT_BYTES: f64 = 2e9;

/// Checks all that needs no more of the medium than the number of its cells.
pub fn check_numbers(amplifier: &Amplifier, cells: usize) -> Result<(), AmplifierError> {
    check_run(amplifier, cells).map_err(|fault| fault.of(Subject::Run))?;
    for (index, pump) in amplifier.pumps.iter().enumerate() {
        pumping::check(pump, amplifier.duration_s)
            .map_err(|fault| fault.of(Subject::Pump(index)))?;
    }
    gain::checked_direction(&amplifier.probe).map_err(|fault| fault.of(Subject::Probe))?;
    if let Some(seed) = &amplifier.seed {
        check_times("time_s", &[seed.time_s], amplifier)
            .and_then(|()| extraction::check(seed))
            .map_err(|fault| fault.of(Subject::Seed))?;
    }
    Ok(())
}

/// Checks, after [`check_numbers`], that the probe and the beams fit the mesh and will not cross
/// too many of its cells.
pub fn check_paths(
    body: &dyn Body,
    amplifier: &Amplifier,
    progress: &Progress,
) -> Result<(), AmplifierError> {
    gain::check_lines(body.mesh(), &amplifier.probe).map_err(|fault| fault.of(Subject::Probe))?;
    let beams = beams(body, amplifier)?;
    let check = |subject, entries: Result<f64, Fault>| -> Result<(), AmplifierError> {
        entries
            .and_then(check_entries)
            .map_err(|fault| fault.of(subject))?;
        Ok(progress.check()?)
    };
    if let Some(draft) = Draft::of(body) {
        for &(subject, beam, purpose) in &beams {
            check(subject, least_entries(&draft, beam, purpose))?;
        }
    }
    for (subject, beam, purpose) in beams {
        check(subject, expected_entries(body, beam, purpose))?;
    }
    Ok(())
}

/// The largest first, since they are the likeliest to be refused.
fn beams<'a>(
    body: &dyn Body,
    amplifier: &'a Amplifier,
) -> Result<Vec<(Subject, &'a Beam, Purpose<'a>)>, AmplifierError> {
    let mut beams = Vec::new();
    for (index, pump) in amplifier.pumps.iter().enumerate() {
        let subject = Subject::Pump(index);
        let purpose =
            pumping::purpose(body.materials(), pump).map_err(|fault| fault.of(subject))?;
        beams.push((subject, &pump.beam, purpose));
    }
    beams.extend(amplifier.seed.as_ref().and_then(|seed| {
        let given_nm = seed.wavelength_nm.or(amplifier.probe.wavelength_nm);
        let wavelength_nm = given_nm.or_else(|| any_emission_peak_nm(body.materials()))?;
        Some((
            Subject::Seed,
            &seed.beam,
            extraction::purpose(wavelength_nm),
        ))
    }));
    // Positive numbers have the order of their bits.
    beams.sort_by_cached_key(|&(_, beam, purpose)| {
        Reverse(rough_size(body.mesh(), beam, purpose).to_bits())
    });
    // Sizes compare well only among beams that take like paths, so the kinds take turns.
    let mut turns = [0; 3];
    let mut take_turn = |beam: &Beam| {
        let is_tilted = beam.direction.is_some() || beam.incidence_deg != 0.0;
        let is_at_end = matches!(beam.face.as_str(), "bottom" | "top");
        let turn = &mut turns[if is_at_end { usize::from(is_tilted) } else { 2 }];
        *turn += 1;
        *turn
    };
    let mut beams = Vec::from_iter(beams.into_iter().map(|beam| (take_turn(beam.1), beam)));
    beams.sort_by_key(|&(turn, _)| turn);
    Ok(beams.into_iter().map(|(_, beam)| beam).collect())
}

/// Near enough to the probe's default for an estimate, on which it acts only through coatings.
fn any_emission_peak_nm(materials: &[Material]) -> Option<f64> {
    let mut active = materials.iter().filter(|material| !material.cladding);
    let (_, spectrum) = &active
        .find_map(|material| material.ions.as_ref())?
        .spectra()[0];
    Some(spectrum.wavelength_nm()[spectrum.peak_row()])
}

fn check_run(amplifier: &Amplifier, cells: usize) -> Result<(), Fault> {
    let Amplifier {
        duration_s,
        step_tolerance,
        ..
    } = *amplifier;
    require(
        "duration_s",
        duration_s,
        (1e-18..=1e9).contains(&duration_s),
        "from 1e-18 to 1e9",
    )?;
    require(
        "step_tolerance",
        step_tolerance,
        (1e-8..=0.1).contains(&step_tolerance),
        "from 1e-8 to 0.1",
    )?;
    if amplifier.sample_times_s.len() > MOST_SAMPLES {
        return Err(Fault::new(
            "sample_times_s",
            format!("a run has at most {MOST_SAMPLES} samples"),
        ));
    }
    let snapshot_bytes =
        8.0 * (3.0 * cells as f64 + (amplifier.probe.map_pixels.min(1024) as f64).powi(2));
    let most_snapshots = (MOST_SNAPSHOT_BYTES / snapshot_bytes) as usize;
    if amplifier.snapshot_times_s.len() > most_snapshots {
        return Err(Fault::new(
            "snapshot_times_s",
            format!("at most {most_snapshots} snapshots of this mesh fit in 2 GB"),
        ));
    }
    check_times("sample_times_s", &amplifier.sample_times_s, amplifier)?;
    check_times("snapshot_times_s", &amplifier.snapshot_times_s, amplifier)
}

fn check_times(field: &'static str, times_s: &[f64], amplifier: &Amplifier) -> Result<(), Fault> {
    let within_run = 0.0..=amplifier.duration_s + amplifier.resolution_s();
    if let Some(time_s) = times_s.iter().find(|time_s| !within_run.contains(time_s)) {
        return Err(Fault::new(
            field,
            format!(
                "the time {time_s:e} s lies outside the run, which lasts {:e} s",
                amplifier.duration_s
            ),
        ));
    }
    if !times_s.is_sorted() {
        return Err(Fault::new(field, "the times must ascend"));
    }
    Ok(())
}
