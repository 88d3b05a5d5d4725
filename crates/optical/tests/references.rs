//! Photora against Geant4, on the GPU if there is one and on the CPU.
//!
//! The shared `zoo_common.json` carries a fault of Geant4, which lets many rays through the flat
//! face of a hemisphere. That case is judged by `oracle/corrected/zoo_common.json` instead: Geant4's
//! answer for the same hemisphere written as a cut ellipsoid. Both differences are printed.
//!
//! | Variable | Effect |
//! |---|---|
//! | `PHOTORA_FULL_REFERENCES=1` | Each shared reference's own photon count, instead of a tenth |
//! | `PHOTORA_REFERENCE_ONLY=TEXT` | Only the references whose names contain this |
//! | `PHOTORA_REFERENCE_OUT=DIR` | Writes `DIR/cpu/NAME.json` and `DIR/gpu/NAME.json`, for `compare.py` |
//! | `PHOTORA_JUNO_LIKE=FILE` | The JUNO-like file, which is otherwise made with `make_juno.py` |

#[path = "../../photora/tests/common/mod.rs"]
mod common;
mod oracle;

use photora_detector::Detector;
use photora_optical::{
    Beam, BeamShape, Event, HitRule, Light, OpticalError, Recording, Settings, Simulation, Tally,
};
use photora_runtime::{Device, DeviceChoice, Progress};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

const GREATEST_SIGMA: f64 = 5.0;

/// The GPU if there is one, and the CPU, each with the name of its folder.
fn devices() -> Vec<(&'static str, Device)> {
    let best = Device::open(DeviceChoice::Auto, None).unwrap();
    let cpu = ("cpu", best.host());
    if best.is_gpu() {
        vec![("gpu", best), cpu]
    } else {
        vec![cpu]
    }
}

fn own_folder() -> PathBuf {
    common::repository().join("crates/optical/tests/oracle")
}

fn read_json(file: &Path) -> Option<Value> {
    Some(serde_json::from_slice(&fs::read(file).ok()?).unwrap())
}

fn read(file: &Path) -> Arc<Detector> {
    Arc::new(photora_formats::read_gdml(file).unwrap().value)
}

fn read_case(folder: &Path, file: &str) -> Arc<Detector> {
    if !file.ends_with("juno_like.gdml") {
        return read(&folder.join(file));
    }
    if let Some(file) = env::var_os("PHOTORA_JUNO_LIKE") {
        return read(file.as_ref());
    }
    let made = tempfile::NamedTempFile::new().unwrap();
    let mut python = Command::new("python3");
    python.arg("-B").arg(folder.join("oracle/make_juno.py"));
    assert!(python.arg(made.path()).status().unwrap().success());
    read(made.path())
}

fn beam(source: &Value) -> Beam {
    let vector = |key: &str| serde_json::from_value::<[f64; 3]>(source[key].clone()).ok();
    let wavelengths: Vec<f64> = serde_json::from_value(source["wavelength"].clone()).unwrap();
    Beam {
        shape: match source["kind"].as_str().unwrap() {
            "point" => BeamShape::Point,
            "ball" => BeamShape::Ball,
            "pencil" => BeamShape::Pencil,
            "disc" => BeamShape::Disc,
            other => panic!("unknown source {other}"),
        },
        position_mm: vector("pos").unwrap(),
        direction: vector("dir").unwrap(),
        radius_mm: source["radius"].as_f64().unwrap(),
        wavelength_nm: [wavelengths[0], wavelengths[wavelengths.len() - 1]],
        polarisation: vector("pol"),
    }
}

/// Repeats the run that made `reference`, with `thinning` times fewer photons.
fn repeat(
    device: &Device,
    detector: &Arc<Detector>,
    reference: &Value,
    thinning: u64,
) -> Result<(Tally, Value), OpticalError> {
    let settings = Settings {
        hit_rule: match reference["sensitive"].as_str() {
            Some(name) => HitRule::Arrival(detector.volumes_named(name)),
            None => HitRule::Geant4,
        },
        max_steps: reference["max_steps"].as_u64().unwrap() as u32,
        ..Settings::default()
    };
    let light = Light::Beam {
        beam: beam(&reference["source"]),
        photons: reference["photons"].as_u64().unwrap() / thinning,
    };
    let recording = Recording {
        histories: true,
        ..Recording::default()
    };
    let simulation = Simulation::new(device, detector.clone(), &settings)?;
    let events = [Event { number: 0, light }];
    let tally = simulation.run(&events, &recording, 1, &Progress::silent(), &mut |_| Ok(()))?;
    let tables = tally.reference_tables(&simulation).into();
    Ok((tally, tables))
}

/// Repeats and judges each line of `runs`, whose files and references lie in `folder`.
fn check_runs(folder: &Path, runs: &str, thinning: u64) {
    let only = env::var("PHOTORA_REFERENCE_ONLY").unwrap_or_default();
    let out = env::var_os("PHOTORA_REFERENCE_OUT").map(PathBuf::from);
    let (devices, mut failures) = (devices(), Vec::new());
    let (mut photons, mut lost) = (0, 0);
    for line in runs.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (name, file) = (words[0], format!("{}.json", words[0]));
        if !name.contains(&only) {
            continue;
        }
        let reference = read_json(&folder.join("references").join(&file)).unwrap();
        let corrected = read_json(&own_folder().join("corrected").join(&file));
        let detector = read_case(folder, words[1]);
        for (kind, device) in &devices {
            let (tally, ours) = match repeat(device, &detector, &reference, thinning) {
                Ok(result) => result,
                Err(error) => {
                    failures.push(format!("{name} on the {kind}: {error}"));
                    continue;
                }
            };
            if let Some(out) = &out {
                fs::create_dir_all(out.join(kind)).unwrap();
                fs::write(out.join(kind).join(&file), format!("{ours:#}\n")).unwrap();
            }
            let mut worst = oracle::worst_pull(&ours, &reference);
            if let Some(corrected) = &corrected {
                println!(
                    "{name:<38} {kind} is {:+.1} sigma from the faulty reference at {}; from the corrected one:",
                    worst.sigma, worst.place
                );
                worst = oracle::worst_pull(&ours, corrected);
            }
            let verdict = format!(
                "{name:<38} {kind} {:>7} photons, {} lost, worst {:+.1} sigma at {}",
                tally.photons, tally.lost, worst.sigma, worst.place
            );
            println!("{verdict}");
            if worst.sigma.abs() > GREATEST_SIGMA || worst.sigma.is_nan() {
                failures.push(verdict);
            }
            (photons, lost) = (photons + tally.photons, lost + tally.lost);
        }
    }
    println!("{lost} of {photons} photons lost");
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    assert!(lost <= photons / 1_000_000, "{lost} of {photons} lost");
}

#[test]
fn the_shared_references_are_met() {
    let Some(folder) = common::shared("optical") else {
        return;
    };
    let runs = fs::read_to_string(folder.join("oracle/runs.txt")).unwrap();
    assert!(runs.lines().count() >= 41);
    let is_full = env::var_os("PHOTORA_FULL_REFERENCES").is_some_and(|value| value != "0");
    check_runs(&folder, &runs, if is_full { 1 } else { 10 });
}

/// Those of `oracle/make_references.py`: every finish, and the rarer processes.
#[test]
fn our_own_references_are_met() {
    let folder = own_folder();
    check_runs(
        &folder,
        &fs::read_to_string(folder.join("runs.txt")).unwrap(),
        1,
    );
}

#[test]
fn files_that_cannot_be_simulated_are_refused_with_the_cause() {
    let Some(folder) = common::shared("optical/real") else {
        return;
    };
    let device = Device::open(DeviceChoice::Cpu, Some(1)).unwrap();
    for (file, cause) in [
        ("NoviceExample.gdml", "model DAVIS"),
        ("lar-sphere.gdml", "WLSMEANNUMBERPHOTONS"),
    ] {
        let refusal = Simulation::new(&device, read(&folder.join(file)), &Settings::default());
        let message = refusal.err().expect(file).to_string();
        println!("{message}");
        assert!(message.contains(file) && message.contains(cause));
    }
}
