//! The plasma solver, through the command line.

mod bad_input;
mod cells;
mod commands;
mod references;

use crate::harness::Workplace;

const EV_PER_KELVIN: f64 = 8.617_333_262e-5;
const ERG_PER_EV: f64 = 1.602_176_634e-12;

impl Workplace {
    fn save(&self, name: &str, shape: &[usize], values: &[f64]) {
        photora_formats::write_npy(&self.path(name), shape, values).unwrap();
    }

    /// Writes `case.toml`.
    fn plasma_case(&self, tables: &str) {
        self.write("case.toml", format!("solver = \"plasma\"\n{tables}"));
    }
}

/// The largest absolute difference.
#[track_caller]
fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().chain(expected).all(|value| value.is_finite()));
    let differences = found.iter().zip(expected).map(|(a, b)| (a - b).abs());
    differences.fold(0.0, f64::max)
}

#[track_caller]
fn assert_all_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        crate::harness::assert_close(*found, *expected, tolerance);
    }
}
