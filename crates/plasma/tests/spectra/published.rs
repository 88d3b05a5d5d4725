//! Spectra from CHIANTI's data against those of fiasco, ChiantiPy and CHIANTI's own programs.

use crate::{DEVICE, assert_within, logarithmic};
use photora_atomic::constants::{BOLTZMANN_EV_PER_K, ERG_PER_EV};
use photora_atomic::{Abundances, AtomicData};
use photora_formats::{ChiantiLevels, read_abundances, read_atomic_data, read_ion_fractions};
use photora_plasma::spectrum::workloads::largest_error;
use photora_plasma::spectrum::{
    Bolometer, Cells, Processes, Quadrature, Spectrometer, SpectrumSettings,
};
use photora_runtime::Progress;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const PHOTOSPHERIC: &str = "sun_photospheric_2021_asplund.abund";

/// The reference data, and CHIANTI with its listed levels only.
struct Chianti {
    shared: PathBuf,
    root: PathBuf,
    data: AtomicData,
}

fn chianti() -> Option<&'static Chianti> {
    static CHIANTI: OnceLock<Chianti> = OnceLock::new();
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/plasma");
    if !shared.exists() {
        let is_required = std::env::var_os("PHOTORA_REQUIRE_SHARED").is_some();
        assert!(
            !is_required,
            "../shared/plasma is missing, and PHOTORA_REQUIRE_SHARED is set"
        );
        // Written past the test harness's capture, so that a passing run shows it too.
        let _ = std::io::stderr().write_all(b"skipped: ../shared/plasma is missing\n");
        return None;
    }
    Some(CHIANTI.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("spectra-chianti");
        std::fs::create_dir_all(&folder).unwrap();
        let mut tar = std::process::Command::new("tar");
        tar.arg("-xzf")
            .arg(shared.join("formats/chianti-10.1-subset.tar.gz"));
        assert!(tar.arg("-C").arg(&folder).status().unwrap().success());
        let root = folder.join("chianti");
        let data = read_atomic_data(&[folder], ChiantiLevels::Listed)
            .unwrap()
            .value;
        Chianti { shared, root, data }
    }))
}

impl Chianti {
    fn abundances(&self, name: &str) -> Abundances {
        read_abundances(&self.root.join("abundance").join(name))
            .unwrap()
            .value
    }

    fn fractions(&self, abundances: &Abundances, temperatures_k: &[f64]) -> Vec<f64> {
        let table = read_ion_fractions(&self.root.join("ioneq/chianti.ioneq")).unwrap();
        let mut fractions = Vec::new();
        for &temperature_k in temperatures_k {
            for element in abundances.elements() {
                fractions.extend(table.at(element, temperature_k));
            }
        }
        fractions
    }

    fn rows(&self, name: &str) -> Vec<Vec<f64>> {
        let text = std::fs::read_to_string(self.shared.join("reference").join(name)).unwrap();
        let row = |line: &str| line.split(',').map(|x| x.parse().unwrap()).collect();
        text.lines().skip(1).map(row).collect()
    }

    /// For each point of a reference spectrum: E/kT, its share of the peak and our relative error.
    fn compare(&self, name: &str, processes: Processes) -> Vec<[f64; 3]> {
        let (rows, abundances) = (self.rows(name), self.abundances(PHOTOSPHERIC));
        let temperatures_k = logarithmic(1e6, 1e8, 5);
        let fractions = self.fractions(&abundances, &temperatures_k);
        // A narrow bin at each point, and one between each two.
        let edges_ev = rows.iter().flat_map(|row| [row[0], row[0] + 1e-6]);
        let mut settings = SpectrumSettings::new(edges_ev.collect(), abundances);
        settings.processes = processes;
        let bins = settings.bins();
        let spectrometer = Spectrometer::new(&DEVICE, &self.data, settings).unwrap();
        let cells = Cells::with_fractions(&temperatures_k, &fractions);
        let spectra = spectrometer.spectra(cells, &Progress::silent()).unwrap();
        let mut points = Vec::new();
        for (column, spectrum) in (1..).zip(spectra.chunks(bins)) {
            let kt = BOLTZMANN_EV_PER_K * temperatures_k[column - 1];
            let peak = rows.iter().map(|row| row[column]).fold(0.0, f64::max);
            for (row, photons) in rows.iter().zip(spectrum.iter().step_by(2)) {
                let power = photons / 1e-6 * row[0] * ERG_PER_EV;
                let error = (power / row[column] - 1.0).abs();
                points.push([row[0] / kt, row[column] / peak, error]);
            }
        }
        points
    }
}

#[test]
fn recombination_is_that_of_fiasco() {
    let Some(chianti) = chianti() else { return };
    let mut points = chianti.compare("fiasco_freebound_xray.csv", Processes::RECOMBINATION);
    points.retain(|[_, share, _]| *share > 1e-6);
    let close = points.iter().filter(|[.., error]| *error < 1e-3).count();
    println!("{close} of {} points within 0.1%", points.len());
    assert!(points.len() > 3000 && close as f64 >= 0.97 * points.len() as f64);
}

#[test]
fn free_free_is_that_of_chiantipy() {
    let Some(chianti) = chianti() else { return };
    let mut points = chianti.compare("chiantipy_freefree_xray.csv", Processes::FREE_FREE);
    points.retain(|[energy_kt, ..]| *energy_kt < 10.0);
    let worst = points.iter().map(|[.., error]| *error).fold(0.0, f64::max);
    println!("free-free differs by {worst:.2e} at most");
    assert!(points.len() > 3000 && worst < 0.01);
}

#[test]
fn recombination_losses_are_those_of_the_published_recipe() {
    let Some(chianti) = chianti() else { return };
    let abundances = chianti.abundances("archive/sun_coronal_1992_feldman_ext.abund");
    let fractions = chianti.fractions(&abundances, &[1e6, 1e7]);
    let mut bolometer = Bolometer::new(&DEVICE, &chianti.data, &abundances).unwrap();
    let cells = Cells::with_fractions(&[1e6, 1e7], &fractions);
    let losses = bolometer.losses(cells, &Progress::silent()).unwrap();
    println!("{losses:?}");
    assert_within(losses[0].recombination, 1.556e-24, 0.005);
    assert_within(losses[1].recombination, 2.041e-24, 0.005);
}

#[test]
fn tabulated_cross_sections_follow_the_reference() {
    let Some(chianti) = chianti() else { return };
    let cells = Cells::in_equilibrium(&[3e4, 1e6, 1e8]);
    let [found, expected] = [Quadrature::Gauss, Quadrature::Adaptive].map(|quadrature| {
        let edges_ev = logarithmic(3.0, 3e4, 101);
        let mut settings = SpectrumSettings::new(edges_ev, chianti.abundances(PHOTOSPHERIC));
        (settings.processes, settings.quadrature) = (Processes::RECOMBINATION, quadrature);
        let spectrometer = Spectrometer::new(&DEVICE, &chianti.data, settings).unwrap();
        spectrometer.spectra(cells, &Progress::silent()).unwrap()
    });
    for (found, expected) in found.chunks(100).zip(expected.chunks(100)) {
        let error = largest_error(found, expected);
        println!("{error:.1e}");
        assert!(error < 1e-5);
    }
}
