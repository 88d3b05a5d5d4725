//! Tables of absorption and emission cross sections.

use std::path::Path;

use photora_medium::{MAX_SPECTRUM_ROWS, Spectrum};

use crate::Loaded;
use crate::curve::{Curve, WAVELENGTH, check_wavelengths, remove_noise};
use crate::error::{FormatError, Result, Short};
use crate::table::{Column, Layout, Role, Table};

/// Thirty times that of a laser dye.
pub(crate) const GREATEST_CM2: f64 = 1e-14;
/// Weak laser lines peak near 1e-21 cm²; the strongest of doped crystals near 2e-18 cm², which is 2e-22 m².
pub(crate) const LEAST_PEAK_CM2: f64 = 3e-22;

const ABSORPTION: Role = Role {
    name: "absorption cross section",
    words: &[
        "abs*", "sigma a", "sig a", "s a", "sa", "siga*", "sabs", "gsa",
    ],
    unit: Some("cm2"),
};
const EMISSION: Role = Role {
    name: "emission cross section",
    words: &[
        "emi*", "émi*", "em", "ems", "stim*", "sigma e", "sig e", "s e", "se", "sige*", "sem",
        "sems",
    ],
    unit: Some("cm2"),
};

/// Reads wavelength, absorption and emission cross section from one table: nm and cm², unless its header says otherwise.
pub fn read_spectrum(file: &Path) -> Result<Loaded<Spectrum>> {
    let table = Table::read_at_most(MAX_SPECTRUM_ROWS, file, Layout::Columns)?;
    let [wavelength, absorption, emission] =
        table.columns([&WAVELENGTH, &ABSORPTION, &EMISSION])?;
    let mut warnings = Vec::new();
    let absorption = cross_sections(&table, &wavelength, absorption, &ABSORPTION, &mut warnings)?;
    let emission = cross_sections(&table, &wavelength, emission, &EMISSION, &mut warnings)?;
    check_not_tiny([&absorption, &emission], file)?;
    Ok(Loaded {
        value: on_grid(emission.0.x.clone(), &absorption.0, &emission.0, file)?,
        warnings,
    })
}

/// Reads a table of absorption and one of emission, each against its own wavelengths. The result has the rows of both.
pub fn read_spectrum_pair(
    absorption_file: &Path,
    emission_file: &Path,
) -> Result<Loaded<Spectrum>> {
    let mut warnings = Vec::new();
    let mut read = |file: &Path, role: &Role, other: &Role| {
        let table = Table::read_at_most(MAX_SPECTRUM_ROWS, file, Layout::Columns)?;
        if table.names(&WAVELENGTH, other) && !table.names(&WAVELENGTH, role) {
            return Err(FormatError::new(
                file,
                format!(
                    "its header names the {}, but it is given as the {}",
                    other.name, role.name
                ),
            ));
        }
        let [wavelength, column] = table.columns([&WAVELENGTH, role])?;
        cross_sections(&table, &wavelength, column, role, &mut warnings)
    };
    let absorption = read(absorption_file, &ABSORPTION, &EMISSION)?;
    let emission = read(emission_file, &EMISSION, &ABSORPTION)?;
    check_not_tiny([&absorption, &emission], emission_file)?;
    let (absorption, emission) = (absorption.0, emission.0);
    let ([from, to], [first, last]) = (absorption.range(), emission.range());
    if from > first || to < last {
        warnings.push(format!(
            "{}: covers {from} to {to} nm, but the emission covers {first} to {last} nm; the absorption is taken as zero outside its table",
            absorption_file.display()
        ));
    }
    Ok(Loaded {
        value: on_grid(
            merged_grid(&absorption, &emission),
            &absorption,
            &emission,
            emission_file,
        )?,
        warnings,
    })
}

/// A checked curve, and whether the header stated its unit.
fn cross_sections(
    table: &Table,
    wavelength: &Column,
    mut column: Column,
    role: &Role,
    warnings: &mut Vec<String>,
) -> Result<(Curve, bool)> {
    let in_row = |(row, cause): (usize, String)| table.row_error(row, cause);
    check_wavelengths(wavelength).map_err(in_row)?;
    if let Some(row) = column.values.iter().position(|&value| value > GREATEST_CM2) {
        let value = Short(column.values[row]);
        return Err(table.row_error(row, format!("an {} of {value} cm2 is not plausible; state the unit in the header, as in `emission (1e-20 cm2)`", role.name)));
    }
    warnings.extend(remove_noise(&mut column.values, role.name, &table.file).map_err(in_row)?);
    let curve = Curve::ordered(
        wavelength.values.clone(),
        column.values,
        WAVELENGTH.name,
        false,
    )
    .map_err(in_row)?;
    Ok((curve, column.has_unit))
}

/// Refuses a table without units whose values are surely in m².
fn check_not_tiny(curves: [&(Curve, bool); 2], file: &Path) -> Result<()> {
    let peak = curves
        .iter()
        .flat_map(|(curve, _)| &curve.y)
        .copied()
        .fold(0.0, f64::max);
    if peak < LEAST_PEAK_CM2 && !curves.iter().all(|(_, has_unit)| *has_unit) {
        let cause = format!(
            "the largest cross section, {} cm2, is not plausible; state the unit in the header, as in `emission (m2)` or `emission (cm2)`",
            Short(peak)
        );
        return Err(FormatError::new(file, cause));
    }
    Ok(())
}

/// The wavelengths of both curves, in order.
pub(crate) fn merged_grid(absorption: &Curve, emission: &Curve) -> Vec<f64> {
    let mut grid = [&absorption.x[..], &emission.x[..]].concat();
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    grid
}

pub(crate) fn on_grid(
    grid: Vec<f64>,
    absorption: &Curve,
    emission: &Curve,
    file: &Path,
) -> Result<Spectrum> {
    let [absorption, emission] = [absorption, emission].map(|curve| {
        grid.iter()
            .map(|&wavelength| curve.at(wavelength))
            .collect()
    });
    Spectrum::new(grid, absorption, emission).map_err(|error| FormatError::new(file, error.cause))
}
