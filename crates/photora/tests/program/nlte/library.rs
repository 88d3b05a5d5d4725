//! A solver that stays open.

use photora::nlte::Solver;
use photora::{Case, Device, Options, Status};

use crate::harness::values;

#[test]
fn the_hydro_example_runs() {
    super::hydro::main().unwrap();
}

#[test]
fn zones_on_several_threads_get_all_that_a_case_does() {
    let text = "solver = 'nlte'\nelement.symbol = 'Li'\nopacity.energy = '5eV:500eV:4:log'\noutput.eos = true\n";
    let options = Options::new().device(Device::Cpu);
    let whole = format!(
        "{text}output.populations = true\nzones = {{ te = '5eV,20eV', density = '1e-5 g/cc', trad = '9 eV' }}\n\
         time = {{ from = 'steady', ends = '1 ps' }}"
    );
    let expected = photora::run(&Case::from_text("whole", &whole).unwrap(), &options).unwrap();
    let solver = Solver::open(&Case::from_text("open", text).unwrap(), &options).unwrap();
    let step = || {
        let mut zones = solver.zones(2).unwrap();
        for (name, values) in [
            ("ne", &[1e9][..]),
            ("te", &[5.0, 20.0]),
            ("density", &[1e-5]),
            ("trad", &[9.0]),
        ] {
            zones.set(name, values).unwrap();
        }
        assert_eq!(
            (zones.steady().unwrap(), zones.step(1e-12).unwrap()),
            (Status::Ok, Status::Ok)
        );
        for name in zones.names() {
            let (array, found) = (expected.array(name).unwrap(), zones.get(name).unwrap());
            assert_eq!(zones.unit(name).unwrap(), array.unit());
            assert_eq!(
                zones.shape(name).unwrap().iter().product::<usize>(),
                found.len()
            );
            assert!(
                array.as_i64().is_some() || values(&expected, name) == found,
                "{name}"
            );
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(step);
        scope.spawn(step);
    });

    let mut dark = solver.zones(1).unwrap();
    for name in ["te", "ne", "dilution"] {
        dark.set(name, &[1.0]).unwrap();
    }
    assert!(dark.steady().unwrap_err().to_string().contains("`trad`"));

    let mut none = solver.zones(0).unwrap();
    none.set("te", &[]).unwrap();
    assert_eq!(none.steady().unwrap(), Status::Ok);
    assert!(none.step(1.0).is_ok() && none.get("zbar").unwrap().is_empty());
}

#[test]
fn a_long_step_with_thick_lines_gets_a_warning() {
    let case = Case::from_text("open", "element.symbol = 'H'").unwrap();
    let solver = Solver::open(&case, &Options::new().device(Device::Cpu)).unwrap();
    let mut zones = solver.zones(3).unwrap();
    for (name, values) in [
        ("te", &[10.0][..]),
        ("ne", &[1e16]),
        ("size", &[0.0, 1.0, 1.0]),
    ] {
        zones.set(name, values).unwrap();
    }
    zones.steady().unwrap();
    zones.set("te", &[0.8, 0.8, 10.0]).unwrap();
    zones.step(1e-9).unwrap();
    assert!(zones.warnings().is_empty(), "{:?}", zones.warnings());
    zones.step(1e-5).unwrap();
    let warnings = zones.warnings();
    assert!(
        warnings.len() == 1 && warnings[0].ends_with("lines as constant, in zone 1"),
        "{warnings:?}"
    );
}
