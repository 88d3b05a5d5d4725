//! Sums over cells by emission measure.

use crate::{DEVICE, assert_within, built_in, logarithmic, only};
use photora_atomic::AtomicData;
use photora_plasma::spectrum::workloads::{largest_error, time_sum};
use photora_plasma::spectrum::{Bolometer, Cells, EmissionSum, SpectrumSettings};
use photora_runtime::Progress;

#[test]
fn a_sum_of_one_cell_is_its_spectrum_and_its_losses() {
    let (abundances, progress) = (only(&["H", "Si"]), Progress::silent());
    let edges_ev = logarithmic(10.0, 2e4, 300);
    let spectrometer = built_in(SpectrumSettings::new(edges_ev, abundances.clone()));
    let mut bolometer = Bolometer::new(&DEVICE, &AtomicData::built_in(), &abundances).unwrap();
    for temperature_k in logarithmic(1e9, 1e4, 48) {
        let cell = Cells::in_equilibrium(std::slice::from_ref(&temperature_k));
        let mut sum = EmissionSum::new(&abundances);
        sum.add(cell, &[1.0]).unwrap();
        let found = spectrometer.summed(&sum, &progress).unwrap();
        let error = largest_error(&found, &spectrometer.spectra(cell, &progress).unwrap());
        assert!(error < 1e-4, "{temperature_k:e} K: {error:e}");
        let found = bolometer.summed(&sum, &progress).unwrap();
        let expected = bolometer.losses(cell, &progress).unwrap()[0];
        assert_within(found.recombination, expected.recombination, 1e-5);
        assert_within(found.free_free, expected.free_free, 1e-5);
    }
}

#[test]
fn chunks_of_both_kinds_add_up_however_they_are_cut() {
    let (abundances, progress) = (only(&["He"]), Progress::silent());
    let edges_ev = logarithmic(1.0, 1e3, 40);
    let spectrometer = built_in(SpectrumSettings::new(edges_ev, abundances.clone()));
    let (temperatures_k, measures) = (logarithmic(1e5, 1.1e5, 60), logarithmic(1e60, 1e64, 60));
    let fractions = [0.2, 0.5, 0.3, 0.0, 0.1, 0.9].repeat(30);
    let [whole, cut] = [60, 7].map(|size| {
        let mut sum = EmissionSum::new(&abundances);
        let chunks = temperatures_k.chunks(size).zip(fractions.chunks(3 * size));
        for ((temperatures_k, fractions), measures) in chunks.zip(measures.chunks(size)) {
            let given = Cells::with_fractions(temperatures_k, fractions);
            sum.add(given, measures).unwrap();
            let settled = Cells::in_equilibrium(temperatures_k);
            sum.add(settled, measures).unwrap();
        }
        spectrometer.summed(&sum, &progress).unwrap()
    });
    assert_eq!(whole, cut);
    let mut expected = vec![0.0; whole.len()];
    for cells in [
        Cells::with_fractions(&temperatures_k, &fractions),
        Cells::in_equilibrium(&temperatures_k),
    ] {
        let spectra = spectrometer.spectra(cells, &progress).unwrap();
        for (index, bin) in spectra.iter().enumerate() {
            expected[index % whole.len()] += measures[index / whole.len()] * bin;
        }
    }
    assert!(largest_error(&whole, &expected) < 1e-4);
    let nothing = spectrometer.summed(&EmissionSum::new(&abundances), &progress);
    assert_eq!(nothing.unwrap(), vec![0.0; whole.len()]);
}

#[test]
fn the_summed_benchmark_is_right() {
    let timing = time_sum(
        &DEVICE,
        &AtomicData::built_in(),
        300,
        20,
        &Progress::silent(),
    )
    .unwrap();
    assert!(timing.error < 1e-4, "{timing:?}");
}
