//! Compiles C against the header and the shared library, and runs it.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

const WATER_SPHERE: &str = "../photora/src/cli/bench/detectors/water_sphere.gdml";

/// Cargo builds no `cdylib` for a test, so this builds it as a user does.
static LIBRARY_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--package",
        "photora-capi",
        "--message-format=json",
    ]);
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    let messages = succeed(&mut cargo);
    let library = messages
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
        .find(|message| {
            message["reason"] == "compiler-artifact" && message["target"]["kind"][0] == "cdylib"
        });
    let file = PathBuf::from(library.unwrap()["filenames"][0].as_str().unwrap());
    file.parent().unwrap().into()
});

fn output(command: &mut Command) -> Output {
    let output = command.output();
    output.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"))
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = output(command);
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(status.success(), "{command:?}: {status}\n{stderr}");
    String::from_utf8(stdout).unwrap()
}

/// Builds `source` into `folder`, and gives the program.
fn compile(source: &str, folder: &Path) -> PathBuf {
    let program = folder.join("program");
    succeed(
        Command::new(std::env::var_os("CC").unwrap_or("cc".into()))
            .args([
                "-std=c11",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-pedantic",
                "-pthread",
                "-Iinclude",
                source,
            ])
            .arg("-L")
            .arg(&*LIBRARY_FOLDER)
            .args(["-Xlinker", "-rpath", "-Xlinker"])
            .arg(&*LIBRARY_FOLDER)
            .args(["-lphotora", "-lm", "-o"])
            .arg(&program),
    );
    program
}

#[test]
fn the_interface_does_what_the_header_says() {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("tests/interface.c", folder.path());
    let version = succeed(Command::new(program).arg(WATER_SPHERE));
    assert_eq!(version.trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_example_prints_hits_or_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("examples/hits.c", folder.path());
    let hits = succeed(Command::new(&program).args([WATER_SPHERE, "seed=3"]));
    assert!(
        hits.lines().any(|line| line.starts_with("/up#1  ")),
        "{hits}"
    );

    let blind = folder.path().join("blind.gdml");
    let text = std::fs::read_to_string(WATER_SPHERE).unwrap();
    std::fs::write(
        &blind,
        text.replace(r#"name="EFFICIENCY""#, r#"name="PRIVATE""#),
    )
    .unwrap();
    let Output {
        status,
        stdout,
        stderr,
    } = output(Command::new(&program).arg(blind));
    assert!(status.success() && stdout.is_empty());
    assert!(String::from_utf8(stderr).unwrap().contains("hit"));
}

#[test]
fn latency_is_measured_for_its_own_events_and_for_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("examples/latency.c", folder.path());
    let latency = || {
        let mut command = Command::new(&program);
        command.arg(WATER_SPHERE).env("EVENTS", "2");
        command
    };
    let lines = succeed(latency().arg("threads=1"));
    assert_eq!(lines.matches(": 10000 photons").count(), 2, "{lines}");

    let mut torch = [0.0_f32; 24];
    for (index, integer) in [(0, 6), (3, 21), (23, 3)] {
        torch[index] = f32::from_bits(integer);
    }
    (torch[10], torch[15]) = (1.0, 420.0);
    let file = folder.path().join("gensteps.npy");
    photora_formats::write_npy(&file, &[2, 6, 4], &torch.repeat(2)).unwrap();
    assert!(succeed(latency().arg(&file)).contains(": 42 photons"));
    photora_formats::write_npy(&file, &[3, 4, 4], &torch.repeat(2)).unwrap();
    assert_eq!(output(latency().arg(&file)).status.code(), Some(2));
}
