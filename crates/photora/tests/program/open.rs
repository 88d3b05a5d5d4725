//! Solvers that stay open give the bits of a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use photora::{Case, Device, ErrorKind, Options, Results, Status, ase, nlte, plasma};

use crate::harness::{DISK, pumped_disk, values};

fn cpu() -> Options {
    Options::new().device(Device::Cpu)
}

fn case(text: &str, settings: &[(&str, &str)]) -> Case {
    let set = |case: Case, (key, value): &(&str, &str)| case.set(key, value).unwrap();
    (settings.iter()).fold(Case::from_text("case", text).unwrap(), set)
}

fn run(text: &str, settings: &[(&str, &str)]) -> Results {
    photora::run(&case(text, settings), &cpu()).unwrap()
}

fn assert_solves_as(solver: &mut ase::Solver, settings: &[(&str, &str)]) {
    let (found, expected) = (solver.solve().unwrap(), run(DISK, settings));
    assert_eq!(found.verdict(), expected.verdict());
    assert_eq!(
        found.lasing_ratio(),
        expected.value("greatest_lasing_ratio")
    );
    assert_eq!(found.array("flux").is_some(), found.status() == Status::Ok);
    for array in found.arrays().iter().chain(solver.mesh()) {
        assert!(Some(array) == expected.array(array.name()), "{settings:?}");
    }
}

#[test]
fn each_change_of_a_medium_solves_as_its_case_does() {
    let mut settings = vec![("ase.bands", "900nm,1000nm,1100nm"), ("caps.top", "1 mm")];
    let mut solver = ase::Solver::open(&case(DISK, &settings), &cpu()).unwrap();
    assert_solves_as(&mut solver, &settings);

    solver.set_excited(&[0.3], &[]).unwrap();
    solver.set_seed(7);
    solver.set_tolerance(0.1).unwrap();
    settings.extend([
        ("excitation.fraction", "0.3"),
        ("seed", "7"),
        ("ase.tolerance", "0.1"),
    ]);
    assert_solves_as(&mut solver, &settings);
}

#[test]
fn new_reflectivities_solve_as_their_case_does() {
    let mut solver = ase::Solver::open(&case(DISK, &[]), &cpu()).unwrap();
    let mut settings = Vec::new();
    // The last needs the general kernel, and lases.
    for (surface, key, value) in [
        ("top", "surface.top.reflectivity", "0.5"),
        ("bottom", "surface.bottom.reflectivity", "0.9"),
        ("top", "surface.top.reflectivity", "0"),
        ("side", "surface.side.reflectivity", "0.1"),
    ] {
        (solver.set_reflectivity(surface, &[value.parse().unwrap()])).unwrap();
        settings.push((key, value));
        assert_solves_as(&mut solver, &settings);
    }
    assert_eq!(solver.solve().unwrap().status(), Status::ParasiticLasing);
}

#[test]
fn a_medium_outlives_refusals_and_interrupts() {
    let flag = Arc::new(AtomicBool::new(false));
    let mut solver = ase::Solver::open(&case(DISK, &[]), &cpu().interrupt(flag.clone())).unwrap();
    for refused in [
        solver.set_excited(&[f64::NAN], &[]),
        solver.set_excited(&[0.1; 2], &[2]),
        solver.set_excited(&[0.1; 2], &[usize::MAX, 4]),
        solver.set_excited(&[], &[0]),
        solver.set_reflectivity("top", &[1.5]),
        solver.set_reflectivity("top", &[]),
        solver.set_reflectivity("lid", &[0.5]),
        solver.set_tolerance(0.0),
        ase::Solver::open(&case(&pumped_disk(), &[]), &cpu()).map(drop),
    ] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::Input);
    }
    flag.store(true, Ordering::Relaxed);
    assert_eq!(solver.solve().unwrap_err().kind(), ErrorKind::Interrupted);
    flag.store(false, Ordering::Relaxed);
    assert_solves_as(&mut solver, &[]);
}

#[test]
fn an_open_plasma_gives_the_numbers_of_its_case() {
    // Lithium has fractions but does not emit.
    let gas = "solver = 'plasma'\nions.elements = ['O', 'H', 'Li']\n\
               spectrum = { energy = '0.1keV:2keV:9', relative.Li = 0 }";
    let mut solver = plasma::Solver::open(&case(gas, &[]), &cpu()).unwrap();
    let (temperatures_k, grid) = ([1e6, 3e7], ("grid.temperature", "1e6K,3e7K"));
    assert!(solver.elements().eq([("H", 1), ("Li", 3), ("O", 8)]));

    let expected = run(gas, &[grid]);
    assert_eq!(solver.edges_ev(), values(&expected, "edges"));
    assert_eq!(
        solver.equilibrium(&temperatures_k).unwrap(),
        values(&expected, "fractions")
    );
    assert_eq!(
        solver.spectrum(&temperatures_k, None).unwrap(),
        values(&expected, "spectrum")
    );
    assert_eq!(solver.warnings(), expected.warnings());

    // The spectra of a grid have a tighter default.
    let tolerance = ("ions.tolerance", "1e-4");
    let expected = run(gas, &[grid, ("grid.tau", "1e10 s/cm^3"), tolerance]);
    let mut neutral = [0.0; 15];
    (neutral[0], neutral[2], neutral[6]) = (1.0, 1.0, 1.0);
    let heated = solver.step(&neutral, &temperatures_k, &[1e10]).unwrap();
    assert_eq!(heated, values(&expected, "fractions"));
    assert_eq!(
        solver.spectrum(&temperatures_k, Some(&heated)).unwrap(),
        values(&expected, "spectrum")
    );

    assert_eq!(solver.step(&neutral, &[], &[1.0]).unwrap(), [0.0; 0]);
    for refused in [
        solver.step(&heated, &[1e6; 3], &[1.0]),
        solver.step(&neutral[1..], &[1e6], &[1.0]),
        solver.step(&neutral, &[1e6], &[-1.0]),
        solver.spectrum(&[1e6], Some(&[0.0; 15])),
        solver.equilibrium(&[f64::NAN]),
    ] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::Input);
    }
}

#[test]
fn each_solver_takes_the_common_keys_and_tells_its_device() {
    let common = [("seed", "5"), ("title", "open")];
    let [medium, gas, material] =
        [DISK, "ions.elements = 'H'", "element.symbol = 'H'"].map(|text| case(text, &common));
    let options = cpu().threads(1).seed(6);
    for device in [
        ase::Solver::open(&medium, &options).unwrap().device(),
        plasma::Solver::open(&gas, &options).unwrap().device(),
        nlte::Solver::open(&material, &options).unwrap().device(),
    ] {
        assert!(device.uses_cpu() && !device.uses_gpu());
        assert!(device.to_string().starts_with("CPU, 1 thread"));
    }
}
