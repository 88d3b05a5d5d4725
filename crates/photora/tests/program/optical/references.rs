//! The command against Geant4, with the driver's own flags and `compare.py`.

use std::path::Path;
use std::process::Command;

use crate::common::shared;
use crate::harness::Workplace;

fn python(script: &Path, arguments: &[&Path]) -> Result<(), String> {
    let output = Command::new("python3").arg(script).args(arguments).output();
    let output = output.map_err(|error| format!("python3: {error}"))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()),
    }
}

/// Runs the chosen lines of `runs.txt` with this share of their photons.
fn compare(is_chosen: fn(&str) -> bool, share: f64, device: &str) {
    let Some(folder) = shared("optical") else {
        return;
    };
    let place = Workplace::new();
    let juno = place.path("juno_like.gdml");
    if is_chosen("juno_like") {
        python(&folder.join("oracle/make_juno.py"), &[&juno]).unwrap();
    }
    let runs = std::fs::read_to_string(folder.join("oracle/runs.txt")).unwrap();
    let mut failures = Vec::new();
    for line in runs.lines().filter(|line| is_chosen(line)) {
        let words: Vec<_> = line.split_whitespace().collect();
        let [name, file, flags @ ..] = &words[..] else {
            continue;
        };
        let mut command = place.command("optical --histories --no-hits --out out --force");
        command.args(["--device", device]).arg(match *name {
            "juno_like" => juno.clone(),
            _ => folder.join(file),
        });
        for flag in flags.chunks(2) {
            match flag {
                ["--n", count] => {
                    let count = (count.parse::<f64>().unwrap() * share).round();
                    command.arg(format!("--photons={count}"))
                }
                // The driver's own limit on its time.
                ["--time", _] => continue,
                flag => command.args(flag),
            };
        }
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{name}: {message}");
        let reference = folder.join(format!("references/{name}.json"));
        let files = [&*place.path("out/summary.json"), &reference];
        if let Err(lines) = python(&folder.join("oracle/compare.py"), &files) {
            failures.push(format!("{name}:\n{lines}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The solver's own tests cover the other references.
#[test]
fn the_summary_passes_the_comparison_with_each_kind_of_flag() {
    const NAMES: [&str; 3] = ["water_box", "probe_fresnel_p", "real_pfrich_sensitive"];
    compare(
        |line| NAMES.iter().any(|name| line.starts_with(name)),
        0.05,
        "cpu",
    );
}

/// In `zoo_common` Geant4 misses part of a hemisphere's flat face, so the solver's own tests judge
/// it by a corrected reference.
#[test]
#[ignore = "takes minutes without a GPU"]
fn all_references_agree_at_their_own_photon_counts() {
    compare(|line| !line.starts_with("zoo_common"), 1.0, "auto");
}

#[test]
fn files_that_geant4_cannot_run_are_refused_with_the_cause() {
    let Some(folder) = shared("optical/real") else {
        return;
    };
    let place = Workplace::new();
    for (file, cause) in [
        ("NoviceExample.gdml", "DAVIS"),
        ("lar-sphere.gdml", "WLSMEANNUMBERPHOTONS"),
    ] {
        let output = place.command("optical").arg(folder.join(file)).output();
        let output = output.unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}
