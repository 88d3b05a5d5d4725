//! The four files of a folder's spectrum.

use std::path::Path;

use photora_medium::{MAX_SPECTRUM_ROWS, Spectrum};

use super::list::List;
use super::{FolderOptions, MAX_SPECTRAL_RESOLUTION, Pairing, doubts};
use crate::curve::Curve;
use crate::error::{FormatError, Result};
use crate::spectrum::{merged_grid, on_grid};

pub(super) fn read(
    folder: &Path,
    options: &FolderOptions,
    warnings: &mut Vec<String>,
) -> Result<Spectrum> {
    if options
        .spectral_resolution
        .is_some_and(|rows| rows > MAX_SPECTRAL_RESOLUTION)
    {
        return Err(FormatError::new(
            folder,
            format!("the spectral resolution is above the limit of {MAX_SPECTRAL_RESOLUTION}"),
        ));
    }
    // Folders of HASEonGPU 1.0 have no wavelengths, which pairing by index does not need.
    let numbered = options.pairing == Pairing::ByIndex
        && ["lambdaA.txt", "lambdaE.txt"]
            .iter()
            .all(|name| !folder.join(name).exists());
    let absorption = curve(folder, "lambdaA", "sigmaA", numbered, warnings)?;
    let emission = curve(folder, "lambdaE", "sigmaE", numbered, warnings)?;
    let file = folder.join("sigmaE.txt");
    warnings.extend(doubts::cross_sections(&absorption, &emission, &file));
    let ([from, to], [first, last]) = (absorption.range(), emission.range());
    let same_range = (from - first).abs().max((to - last).abs()) <= 1e-9 * last;
    let by_index = options.pairing == Pairing::ByIndex || absorption.x.len() == 1;
    if !same_range && !numbered {
        let pairing = match options.pairing {
            _ if absorption.x.len() == 1 => {
                "the one absorption cross section is used at every wavelength"
            }
            Pairing::ByIndex => {
                "as in HASEonGPU, the two tables are paired row by row, and so at different wavelengths"
            }
            Pairing::ByWavelength => {
                "the tables are paired by wavelength, each being zero outside its range, whereas HASEonGPU pairs them row by row"
            }
        };
        warnings.push(format!(
            "lambdaA.txt covers {from} to {to} nm, but lambdaE.txt {first} to {last} nm: {pairing}"
        ));
    }
    let rows = absorption.x.len().max(emission.x.len());
    let count = if rows == 1 {
        1
    } else {
        rows.max(options.spectral_resolution.unwrap_or(0))
    };
    if by_index {
        let resampled = |curve: &Curve| {
            spaced(curve.range(), count)
                .into_iter()
                .map(|wavelength| curve.at(wavelength))
                .collect()
        };
        let grid = spaced(
            if emission.x.len() > 1 || rows == 1 {
                [first, last]
            } else {
                [from, to]
            },
            count,
        );
        return Spectrum::new(grid, resampled(&absorption), resampled(&emission))
            .map_err(|error| FormatError::new(&file, error.cause));
    }
    let grid = match options.spectral_resolution {
        _ if emission.x.len() == 1 => emission.x.clone(),
        Some(_) if same_range => spaced([from.max(first), to.min(last)], count),
        Some(_) => spaced([from.min(first), to.max(last)], count),
        None => merged_grid(&absorption, &emission),
    };
    on_grid(grid, &absorption, &emission, &file)
}

fn curve(
    folder: &Path,
    wavelength_name: &str,
    name: &str,
    numbered: bool,
    warnings: &mut Vec<String>,
) -> Result<Curve> {
    let cross_sections =
        List::read(folder, name, MAX_SPECTRUM_ROWS)?.within("a cross section", 0.0, f64::MAX)?;
    if numbered {
        const NOMINAL_NM: f64 = 1000.0;
        let y = cross_sections.into_values();
        return Ok(Curve {
            x: (0..y.len()).map(|row| NOMINAL_NM + row as f64).collect(),
            y,
        });
    }
    let wavelengths =
        List::read(folder, wavelength_name, MAX_SPECTRUM_ROWS)?.positive("a wavelength")?;
    warnings.extend(doubts::wavelengths(&wavelengths));
    // The shorter of the two files is the likelier to be damaged.
    wavelengths.check_length(
        cross_sections
            .values()
            .len()
            .max(wavelengths.values().len()),
        &format!("one for each value of {name}.txt"),
    )?;
    cross_sections.check_length(
        wavelengths.values().len(),
        &format!("one for each value of {wavelength_name}.txt"),
    )?;
    Curve::ordered(
        wavelengths.values().to_vec(),
        cross_sections.into_values(),
        "wavelength",
        false,
    )
    .map_err(|(row, cause)| wavelengths.error(row, cause))
}

fn spaced([first, last]: [f64; 2], count: usize) -> Vec<f64> {
    (0..count)
        .map(|row| {
            if row + 1 == count {
                last
            } else {
                first + (last - first) * row as f64 / (count - 1) as f64
            }
        })
        .collect()
}
