//! Spectra and losses against the adaptive reference, closed forms and published results.

mod accuracy;
mod input;
mod published;
mod sums;

use photora_atomic::{Abundances, AtomicData, Element, Ion};
use photora_plasma::spectrum::{Cells, Spectrometer, SpectrumSettings};
use photora_runtime::{Device, DeviceChoice, Progress};
use std::sync::LazyLock;

/// The GPU if there is one.
static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::open(DeviceChoice::Auto, None).unwrap());

/// These elements, each as abundant as hydrogen.
fn only(symbols: &[&str]) -> Abundances {
    let mut abundances = Abundances::NONE;
    for symbol in symbols {
        let element = Element::from_symbol(symbol).unwrap();
        abundances.set(element, 1.0).unwrap();
    }
    abundances
}

/// The fractions of an element that is all this ion.
fn pure(ion: Ion) -> Vec<f64> {
    let stages = ion.element().ions();
    stages.map(|stage| f64::from(stage == ion)).collect()
}

fn logarithmic(first: f64, last: f64, count: u32) -> Vec<f64> {
    let number = |index| first * (last / first).powf(f64::from(index) / f64::from(count - 1));
    (0..count).map(number).collect()
}

fn built_in(settings: SpectrumSettings) -> Spectrometer {
    Spectrometer::new(&DEVICE, &AtomicData::built_in(), settings).unwrap()
}

fn spectra(settings: SpectrumSettings, cells: Cells<'_>) -> Vec<f64> {
    let spectrometer = built_in(settings);
    spectrometer.spectra(cells, &Progress::silent()).unwrap()
}

#[track_caller]
fn assert_within(found: f64, expected: f64, relative: f64) {
    assert!(
        (found - expected).abs() <= relative * expected.abs(),
        "{found:e}, expected {expected:e}"
    );
}
