//! A pump's spectrum as a few lines.
//!
//! Absorption depends on the wavelength only through the cross sections. Wavelengths at which
//! they are nearly equal, in every kind of ion, are therefore marched as one line.

use std::collections::BTreeMap;

use photora_medium::{CrossSections, Material, Medium, Spectrum, photon_energy_j};

use crate::cells::Cells;
use crate::error::{Fault, check_wavelength, not_negative, positive, require};
use crate::input::{Pump, PumpSpectrum};

/// The levels of √(σ / greatest σ) that are told apart. They lie closest at small σ, which reaches deepest.
const LEVELS: f64 = 16.0;
/// The least number of samples across a broad spectrum.
const LEAST_SAMPLES: usize = 400;
/// A Gaussian spectrum ends this many standard deviations from its centre.
const GAUSSIAN_REACH: f64 = 5.0;

/// A part of a pump's spectrum.
pub struct Line {
    /// Its photons per joule of the whole pump.
    pub photons_per_j: f64,
    /// Their mean energy.
    pub photon_j: f64,
    /// Their mean cross sections in each kind of cell.
    pub sigma: Vec<CrossSections>,
}

/// The spectra that a pump's samples must resolve.
fn tables<'a>(materials: &'a [Material], pump: &Pump) -> Result<Vec<&'a Spectrum>, Fault> {
    let ions = materials
        .iter()
        .filter(|material| !material.cladding)
        .filter_map(|material| material.ions.as_ref());
    let mut tables: Vec<&Spectrum> = ions
        .flat_map(|ions| ions.spectra())
        .map(|(_, spectrum)| spectrum)
        .collect();
    if let Some(sigma) = pump.cross_sections {
        for value in [sigma.absorption_cm2, sigma.emission_cm2] {
            require(
                "cross_sections",
                value,
                (0.0..1e-10).contains(&value),
                "from 0 to 1e-10 cm²",
            )?;
        }
        tables.clear();
    }
    Ok(tables)
}

/// The wavelength at which a pump is traced. This checks its spectrum.
pub fn mean_wavelength_nm(materials: &[Material], pump: &Pump) -> Result<f64, Fault> {
    let samples = samples(&pump.spectrum, &tables(materials, pump)?)?;
    Ok(samples
        .iter()
        .map(|(wavelength_nm, share)| wavelength_nm * share)
        .sum())
}

/// A pump's lines.
pub fn lines(medium: &Medium, cells: &Cells, pump: &Pump) -> Result<Vec<Line>, Fault> {
    let tables = tables(&medium.materials, pump)?;
    let samples = samples(&pump.spectrum, &tables)?;
    let sigma_at = |wavelength_nm: f64| match pump.cross_sections {
        Some(sigma) => cells
            .kinds
            .iter()
            .map(|kind| kind.map(|_| sigma).unwrap_or_default())
            .collect(),
        None => cells.cross_sections(wavelength_nm),
    };

    let sum = |sigma: CrossSections| sigma.absorption_cm2 + sigma.emission_cm2;
    let scale = |table: &&Spectrum| {
        samples
            .iter()
            .map(|sample| sum(table.at(sample.0)))
            .fold(f64::MIN_POSITIVE, f64::max)
    };
    let scales: Vec<f64> = tables.iter().map(scale).collect();
    let mut groups: BTreeMap<Vec<[u8; 2]>, Vec<(f64, f64)>> = BTreeMap::new();
    for &(wavelength_nm, share) in &samples {
        let levels = |(table, scale): (&&Spectrum, &f64)| {
            let sigma = table.at(wavelength_nm);
            [
                (sigma.absorption_cm2 / scale).sqrt(),
                sigma.emission_cm2 / scale,
            ]
            .map(|level| (LEVELS * level).round() as u8)
        };
        groups
            .entry(tables.iter().zip(&scales).map(levels).collect())
            .or_default()
            .push((wavelength_nm, share));
    }

    let line = |group: Vec<(f64, f64)>| {
        let photons = |&(wavelength_nm, share): &(f64, f64)| share / photon_energy_j(wavelength_nm);
        let photons_per_j: f64 = group.iter().map(photons).sum();
        let mut sigma = vec![CrossSections::default(); cells.kinds.len()];
        for sample in &group {
            let weight = photons(sample) / photons_per_j;
            for (mean, value) in sigma.iter_mut().zip(sigma_at(sample.0)) {
                mean.absorption_cm2 += weight * value.absorption_cm2;
                mean.emission_cm2 += weight * value.emission_cm2;
            }
        }
        Line {
            photons_per_j,
            photon_j: group.iter().map(|sample| sample.1).sum::<f64>() / photons_per_j,
            sigma,
        }
    };
    Ok(groups.into_values().map(line).collect())
}

/// Wavelengths with their shares of the power, which resolve the spectrum and the rows of `tables`.
fn samples(spectrum: &PumpSpectrum, tables: &[&Spectrum]) -> Result<Vec<(f64, f64)>, Fault> {
    match spectrum {
        &PumpSpectrum::Line { wavelength_nm } => {
            check_wavelength(wavelength_nm)?;
            Ok(vec![(wavelength_nm, 1.0)])
        }
        &PumpSpectrum::Gaussian { centre_nm, fwhm_nm } => {
            check_wavelength(centre_nm)?;
            require(
                "fwhm_nm",
                fwhm_nm,
                (0.0..0.4 * centre_nm).contains(&fwhm_nm),
                "from 0 to 40% of the wavelength",
            )?;
            if fwhm_nm < 1e-9 * centre_nm {
                return Ok(vec![(centre_nm, 1.0)]);
            }
            let deviation_nm = fwhm_nm / (8.0 * std::f64::consts::LN_2).sqrt();
            let ends_nm =
                [-GAUSSIAN_REACH, GAUSSIAN_REACH].map(|reach| centre_nm + reach * deviation_nm);
            sampled(&ends_nm, tables, |wavelength_nm| {
                (-0.5 * ((wavelength_nm - centre_nm) / deviation_nm).powi(2)).exp()
            })
        }
        PumpSpectrum::Table {
            wavelength_nm,
            power,
        } => {
            if wavelength_nm.len() != power.len() || power.is_empty() {
                return Err(Fault::new(
                    "spectrum",
                    "a spectrum needs at least one row, each with a wavelength and a power",
                ));
            }
            wavelength_nm
                .iter()
                .try_for_each(|&wavelength_nm| check_wavelength(wavelength_nm))?;
            power
                .iter()
                .try_for_each(|&value| not_negative("power", value))?;
            if let Some(row) = wavelength_nm.windows(2).position(|pair| pair[1] <= pair[0]) {
                return Err(Fault::new(
                    "spectrum",
                    format!(
                        "the wavelengths of a spectrum must ascend, but row {} does not",
                        row + 2
                    ),
                ));
            }
            if let ([wavelength_nm], [power]) = (&wavelength_nm[..], &power[..]) {
                positive("power", *power)?;
                return Ok(vec![(*wavelength_nm, 1.0)]);
            }
            sampled(wavelength_nm, tables, |at_nm| {
                let row = wavelength_nm
                    .partition_point(|&row_nm| row_nm < at_nm)
                    .max(1);
                let share = (at_nm - wavelength_nm[row - 1])
                    / (wavelength_nm[row] - wavelength_nm[row - 1]);
                (1.0 - share) * power[row - 1] + share * power[row]
            })
        }
    }
}

/// The midpoint rule on intervals that end at every knot and at every row of the tables.
fn sampled(
    knots_nm: &[f64],
    tables: &[&Spectrum],
    density: impl Fn(f64) -> f64,
) -> Result<Vec<(f64, f64)>, Fault> {
    let (from_nm, to_nm) = (knots_nm[0], knots_nm[knots_nm.len() - 1]);
    let mut edges_nm = knots_nm.to_vec();
    edges_nm.extend(
        (1..LEAST_SAMPLES)
            .map(|step| from_nm + (to_nm - from_nm) * step as f64 / LEAST_SAMPLES as f64),
    );
    edges_nm.extend(
        tables
            .iter()
            .flat_map(|table| table.wavelength_nm())
            .filter(|row_nm| (from_nm..to_nm).contains(row_nm)),
    );
    edges_nm.sort_by(f64::total_cmp);
    let middle = |pair: &[f64]| (0.5 * (pair[0] + pair[1]), pair[1] - pair[0]);
    let mut samples: Vec<(f64, f64)> = edges_nm
        .windows(2)
        .map(middle)
        .map(|(at_nm, width_nm)| (at_nm, width_nm * density(at_nm)))
        .collect();
    let total: f64 = samples.iter().map(|sample| sample.1).sum();
    require(
        "spectrum",
        total,
        total > 0.0,
        "of a total power above zero",
    )?;
    samples.iter_mut().for_each(|sample| sample.1 /= total);
    samples.retain(|sample| sample.1 > 0.0);
    Ok(samples)
}
