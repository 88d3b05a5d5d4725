//! Unusual and unusable input.

use crate::{DEVICE, assert_within, built_in, only, spectra};
use photora_atomic::AtomicData;
use photora_plasma::PlasmaError;
use photora_plasma::spectrum::{
    Bolometer, Cells, EmissionSum, LOWEST_PHOTON_EV, Spectrometer, SpectrumSettings,
};
use photora_runtime::Progress;

#[track_caller]
fn assert_refused<T>(outcome: Result<T, PlasmaError>, words: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn unusable_settings_are_refused() {
    let new = |edges_ev: &[f64], redshift, symbols: &[&str]| {
        let mut settings = SpectrumSettings::new(edges_ev.to_vec(), only(symbols));
        settings.redshift = redshift;
        Spectrometer::new(&DEVICE, &AtomicData::built_in(), settings)
    };
    assert_refused(new(&[1.0], 0.0, &["H"]), "has 0 bins");
    assert_refused(new(&[1.0, 2.0, 2.0], 0.0, &["H"]), "edge 2 is 2.0 eV");
    assert_refused(new(&[-1.0, 2.0], 0.0, &["H"]), "edge 0 is -1.0 eV");
    assert_refused(new(&[1.0, f64::NAN], 0.0, &["H"]), "edge 1 is NaN");
    assert_refused(new(&[1.0, 1e300], 0.0, &["H"]), "edge 1 is 1e300");
    assert_refused(new(&[1.0, 2.0], -1.0, &["H"]), "redshift is -1");
    assert_refused(new(&[1.0, 2.0], 0.0, &[]), "abundances are zero");
}

#[test]
fn unusable_cells_are_refused_by_index() {
    let spectrometer = built_in(SpectrumSettings::new(vec![1.0, 2.0], only(&["H"])));
    let run = |cells| spectrometer.spectra(cells, &Progress::silent());
    let temperatures_k = [f64::NAN, -1e6, 0.0, f64::INFINITY].map(|bad| [1e6, bad]);
    for temperatures_k in &temperatures_k {
        let mut cells = Cells::in_equilibrium(temperatures_k);
        cells.first_index = 40;
        assert_refused(run(cells), "cell 41: the temperature");
    }
    let negative = Cells::with_fractions(&[1e6], &[1.0, -0.1]);
    assert_refused(run(negative), "cell 0: the fraction of H II is -0.1");
    assert_refused(run(Cells::with_fractions(&[1e6], &[1.0])), "not 2 for each");
    assert_eq!(run(Cells::in_equilibrium(&[])), Ok(Vec::new()));

    let (mut sum, two) = (
        EmissionSum::new(&only(&["He"])),
        Cells::in_equilibrium(&[1e6, 1e7]),
    );
    assert_refused(sum.add(two, &[1.0, -1.0]), "cell 1: the emission measure");
    assert_refused(sum.add(two, &[1.0]), "1 emission measures for 2 cells");
    assert_eq!(sum.emission_measure(), 0.0);
    assert_refused(
        spectrometer.summed(&sum, &Progress::silent()),
        "other elements",
    );
}

#[test]
fn a_grid_from_zero_is_finite_and_warns() {
    let cells = Cells::in_equilibrium(&[1e7]);
    let from_zero = SpectrumSettings::new(vec![0.0, 1e-9, 10.0], only(&["H"]));
    let from_cut = SpectrumSettings::new(vec![LOWEST_PHOTON_EV, 10.0], only(&["H"]));
    assert_eq!(
        (from_zero.warnings().len(), from_cut.warnings().len()),
        (1, 0)
    );
    let found = spectra(from_zero, cells);
    assert_eq!(found[0], 0.0);
    assert_within(found[1], spectra(from_cut, cells)[0], 1e-12);
}

#[test]
fn extreme_temperatures_give_finite_numbers() {
    let (abundances, progress) = (only(&["H", "O"]), Progress::silent());
    let cells = Cells::in_equilibrium(&[1e-3, 1.0, 100.0, 1e12]);
    let edges_ev = vec![0.0, 1.0, 1e3, 1e9];
    let spectrometer = built_in(SpectrumSettings::new(edges_ev, abundances.clone()));
    let mut numbers = spectrometer.spectra(cells, &progress).unwrap();
    let mut sum = EmissionSum::new(&abundances);
    sum.add(cells, &[1.0; 4]).unwrap();
    numbers.extend(spectrometer.summed(&sum, &progress).unwrap());
    let mut bolometer = Bolometer::new(&DEVICE, &AtomicData::built_in(), &abundances).unwrap();
    for losses in bolometer.losses(cells, &progress).unwrap() {
        numbers.extend([losses.recombination, losses.free_free]);
    }
    assert!(
        numbers.iter().all(|x| x.is_finite() && *x >= 0.0),
        "{numbers:?}"
    );
}
