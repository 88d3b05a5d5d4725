//! The limits of a case are checked before a large mesh is filled or a large model is made.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use photora::{Case, ErrorKind, Options};

use crate::harness::Workplace;

/// Its excitation, which is the last thing to be filled in, is faulty too.
const LATE_FAULT: &str = r#"geometry = { shape = "disk", radius = "5 mm", thickness = "2 mm" }
material = { name = "Yb:YAG", doping = "2 at%" }
excitation.fraction.file = "short.txt"
"#;
const PUMPED: &str = r#"time = { duration = "2 ms", snapshots = 0 }
pump = { wavelength = "940 nm", power = "1 kW", duration = "1 ms" }
probe.pixels = 2
"#;
const DEEP: &str = "geometry.mesh_size=0.5mm geometry.layers=100000";
const WIDE: &str = "geometry.mesh_size=50um geometry.layers=1000";

fn assert_refused(rest: &str, mesh: &str, settings: &str, cause: &str) {
    let place = Workplace::with_case(&format!("{LATE_FAULT}{rest}"));
    place.write("short.txt", "0 0 0");
    let settings = format!("{mesh} {settings}").replace(' ', " --set ");
    place
        .photora(&format!("run case.toml --set {settings}"))
        .refused(&[cause]);
}

#[test]
fn the_paths_through_a_deep_mesh_are_counted_before_it_is_filled() {
    for (settings, cause) in [
        ("pump.passes=4", "200000000 cells"),
        ("pump.passes=2 pump.divergence=20deg", "200000000 cells"),
        (
            "pump.passes=9 pump.face=side pump.direction=[1,0,0]",
            "200000000 cells",
        ),
        ("probe.pixels=64", "gain map"),
    ] {
        assert_refused(PUMPED, DEEP, settings, cause);
    }
    let small = "geometry.layers=2";
    assert_refused(PUMPED, small, "pump.passes=4", "do not fit the mesh");
}

#[test]
fn limits_on_numbers_are_checked_before_a_mesh_is_filled() {
    for mesh in [DEEP, WIDE] {
        assert_refused(PUMPED, mesh, "time.snapshots=1", "at most 0 snapshots");
        let train = "pump.period=1ns pump.duration=0.1ns";
        assert_refused(PUMPED, mesh, train, "pulses");
        assert_refused("", mesh, "ase.bands=1um:1.1um:3", "2 bands");
        assert_refused("", mesh, "ase.bands=rows", "bands, and this mesh");
    }
    assert_refused("", WIDE, "geometry.layers=1400", "100000000 cells");
}

#[test]
fn the_paths_through_a_wide_mesh_are_counted_before_it_is_filled() {
    assert_refused(PUMPED, WIDE, "pump.passes=3", "200000000 cells");
    assert_refused(PUMPED, WIDE, "probe.pixels=1024", "gain map");
}

#[test]
fn the_layers_of_caps_count_towards_the_limit() {
    let mesh = "geometry.layers=60000 caps.top=2mm";
    assert_refused("", mesh, "caps.loss=0", "more than 100000 layers");
}

#[test]
fn every_value_of_a_sweep_is_sized_before_any_is_filled() {
    let case = format!("{LATE_FAULT}{PUMPED}");
    for (mesh, passes) in [
        (DEEP, "4,1,1"),
        (DEEP, "1,4,1"),
        (DEEP, "1,1,4"),
        ("geometry.layers=500", "1,1000,2"),
    ] {
        let settings = mesh.replace(' ', " --set ");
        let place = Workplace::with_case(&case);
        place.write("short.txt", "0 0 0");
        let command = format!("run case.toml --set {settings} --sweep pump.passes={passes}");
        (place.photora(&command)).refused(&["200000000 cells", "the sweep's value was"]);
    }
}

#[test]
fn a_narrow_beam_is_sized_among_millions_of_side_faces() {
    let strip = "geometry={shape='rectangle',width='1mm',height='40mm',thickness='2mm'}";
    let mesh = format!("{strip} geometry.mesh_size=0.25mm geometry.layers=40000");
    let pump = "pump.face=side pump.direction=[1,0,0] pump.radius=0.5mm pump.passes=1000";
    assert_refused(PUMPED, &mesh, pump, "200000000 cells");
}

#[test]
fn light_that_a_polished_side_traps_is_not_followed_to_its_end() {
    let mesh = "geometry.mesh_size=50um geometry.layers=24 geometry.thickness=4mm";
    let pump = "pump.face=side pump.direction=[1,0.2,0] surface.side.reflectivity=fresnel";
    assert_refused(PUMPED, mesh, pump, "200000000 cells");
}

/// It has 235,830 levels, which would take minutes to make in a test.
const GOLD: &str = "solver = 'nlte'
element.symbol = 'Au'
model = { excited_electrons = 6, core_reach = 9, core_depth = 5, highest_shell = 7 }
";

#[test]
fn the_workspace_of_a_built_in_model_is_checked_before_it_is_made() {
    // The missing [grid] would be found next.
    Workplace::with_case(GOLD)
        .photora("run case.toml")
        .refused(&["235830 levels needs 18944.922 MB", "case.toml:3"]);
}

#[test]
fn an_interrupt_stops_the_making_of_a_model() {
    let place = Workplace::with_case(&format!("{GOLD}memory.workspace = '20 GB'"));
    let case = Case::from_file(place.path("case.toml")).unwrap();
    let options = Options::new().interrupt(Arc::new(AtomicBool::new(true)));
    let error = photora::nlte::Solver::open(&case, &options).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}

#[test]
fn an_interrupt_stops_the_estimates_of_beams() {
    let place = Workplace::with_case(&format!("{LATE_FAULT}{PUMPED}"));
    let case = Case::from_file(place.path("case.toml")).unwrap();
    let case = case.set("geometry.layers", "2000").unwrap();
    let options = Options::new().interrupt(Arc::new(AtomicBool::new(true)));
    let error = photora::run(&case, &options).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}

#[test]
fn zones_times_and_the_database_are_checked_before_a_model_is_made() {
    let place = Workplace::with_case(&format!(
        "{GOLD}memory.workspace = '20 GB'\nzones = {{ te = '1 eV', ne = '1e20 /cm^3' }}"
    ));
    for (setting, cause) in [
        ("zones.te=1.01e6eV", "must lie between"),
        ("time.ends=2ns,1ns", "must rise"),
        ("memory.database=1MB", "the budget for the database is 1 MB"),
    ] {
        (place.photora(&format!("run case.toml --set {setting}"))).refused(&[cause]);
    }
}

/// Writes a sparse array of zeros in single precision.
fn save_zeros(place: &Workplace, name: &str, shape: &[u64]) {
    let axes: String = shape.iter().map(|length| format!("{length},")).collect();
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({axes})}}");
    place.write(
        name,
        [
            b"\x93NUMPY\x01\x00\x76\x00",
            format!("{header:117}\n").as_bytes(),
        ]
        .concat(),
    );
    let file = std::fs::File::options().write(true).open(place.path(name));
    (file
        .unwrap()
        .set_len(128 + 4 * shape.iter().product::<u64>()))
    .unwrap();
}

#[track_caller]
fn assert_case_refused(place: &Workplace, solver: &str, keys: &str, cause: &str) {
    let needed = match solver {
        "optical" => "detector.example = 'crystal'",
        "plasma" => "ions.elements = 'Fe'",
        _ => "element.symbol = 'H'",
    };
    place.write(
        "case.toml",
        format!("solver = '{solver}'\n{needed}\n{keys}"),
    );
    place
        .photora("run case.toml")
        .refused(&[cause, "case.toml:3"]);
}

#[test]
fn the_length_of_an_array_is_checked_before_its_values() {
    let place = Workplace::new();
    // Zero is no temperature, density or time, and no two events have one number.
    save_zeros(&place, "a.npy", &[(1 << 24) + 1]);
    let zone = "te = '1 eV', ne = '1e20 /cm^3'";
    for (solver, keys, cause) in [
        (
            "optical",
            "events.numbers = 'a.npy'",
            "a run has at most 1000000",
        ),
        ("plasma", "grid.temperature = 'a.npy'", "at most 1e7 points"),
        (
            "plasma",
            "cells = { temperature = 'a.npy', tau = 0, history = true }",
            "at most 16777216 steps",
        ),
        ("nlte", "grid.te = 'a.npy'", "at most 1e7 points"),
        (
            "nlte",
            "zones = { te = 'a.npy', history = true }\ntime.ends = '1 ns'",
            "at most 1000000 steps",
        ),
        (
            "nlte",
            &format!("time.ends = 'a.npy'\nzones = {{ {zone} }}"),
            "at most 1e6 times",
        ),
    ] {
        assert_case_refused(&place, solver, keys, cause);
    }
}

#[test]
fn limits_of_a_plasma_are_laid_to_their_keys() {
    let place = Workplace::new();
    save_zeros(&place, "a.npy", &[(1 << 24) / 27 + 1]);
    let keys = "ions.every = 1\ncells = { temperature = '1 keV', tau = 'a.npy', history = true }";
    assert_case_refused(&place, "plasma", keys, "at most 16777216 fractions");
    let cells = |times| {
        format!(
            "cells = {{ temperature = '1 keV', density = ['1 /cm^3', '1e20 /cm^3'], time = {times} }}"
        )
    };
    assert_case_refused(
        &place,
        "plasma",
        &cells("['1 s', '1e6 s']"),
        "cell [1], density × time",
    );
    place.write(
        "case.toml",
        format!(
            "solver = 'plasma'\nions.elements = 'H'\n{}",
            cells("['1e6 s', '1 s']")
        ),
    );
    place.photora("run case.toml --device cpu").expect(0);
}

#[test]
fn limits_of_events_are_laid_to_their_keys() {
    let place = Workplace::new();
    save_zeros(&place, "large.npy", &[(16 << 30) / 96, 6, 4]);
    // The gensteps, which are none, would be refused next.
    place.write("none.npy", "");
    let numbers = Vec::from_iter((0..=1_000_000).map(f64::from));
    place.save("index.npy", &[numbers.len()], &numbers);
    for (keys, cause) in [
        ("source.gensteps = 'large.npy'", "at most 16 GiB"),
        (
            "events.index = 'index.npy'\nsource.gensteps = 'none.npy'",
            "at most 1000000 events",
        ),
        ("events.first = 4294967296", "from 0 to 4294967295"),
    ] {
        assert_case_refused(&place, "optical", keys, cause);
    }
}
