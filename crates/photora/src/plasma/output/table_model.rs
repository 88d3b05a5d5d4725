//! The spectra of a grid as an XSPEC table model.

use std::io;

use photora_atomic::constants::BOLTZMANN_EV_PER_K;
use photora_formats::{TableModel, TableParameter, write_table_model};

use crate::plasma::FLUX_PER_NORM;
use crate::plasma::input::{Problem, Spectrum, Start};
use crate::solver::Output;

/// Takes the spectra, the sources and the notes from `output`.
pub fn add(output: &mut Output, problem: &Problem, spectrum: &Spectrum) {
    let spectra = output
        .arrays
        .iter()
        .find(|array| array.name() == "spectrum");
    let (Some(grid), Some(spectra)) = (&problem.cells.grid, spectra.cloned()) else {
        return;
    };
    let in_kev = |values: &[f64], factor: f64| {
        Vec::from_iter(values.iter().map(|value| 1e-3 * factor * value))
    };
    let axes = [
        ("kT", in_kev(&grid.temperatures, BOLTZMANN_EV_PER_K)),
        ("Tau", grid.taus.clone().unwrap_or_default()),
    ];
    let parameters: Vec<_> = (axes.into_iter().filter(|(_, values)| values.len() > 1))
        .map(|(name, values)| TableParameter {
            name: name.into(),
            logarithmic: values[0] > 0.0,
            values,
        })
        .collect();
    let edges_kev = in_kev(&spectrum.settings.edges_ev, 1.0);
    let units = "kT is in keV and Tau in s/cm^3; the norm is APEC's";
    let comments = [
        &[output.description.clone(), units.into()],
        &fixed_inputs(output, problem, spectrum)[..],
        &output.notes[..],
        &output.warnings[..],
    ]
    .concat();
    let comments: Vec<_> = comments
        .iter()
        .map(|comment| photora_report::ascii(comment))
        .collect();
    let redshift = spectrum.settings.redshift == 0.0;
    output.file("table_model.fits", move |file| {
        let mut fluxes = spectra.read::<f64>(..).map_err(io::Error::other)?;
        fluxes.iter_mut().for_each(|flux| *flux *= FLUX_PER_NORM);
        let model = TableModel {
            name: "photora",
            parameters: &parameters,
            edges_kev: &edges_kev,
            spectra: &fluxes,
            redshift,
            comments: &comments,
        };
        write_table_model(file, &model)
    });
}

/// What is no parameter of the table. The file is passed on without its summary.
fn fixed_inputs(output: &Output, problem: &Problem, spectrum: &Spectrum) -> Vec<String> {
    let (cells, settings) = (&problem.cells, &spectrum.settings);
    let mut lines = Vec::new();
    if settings.redshift != 0.0 {
        lines.push(format!("the redshift is fixed at {}", settings.redshift));
    }
    if let Some([tau]) = cells.grid.as_ref().and_then(|grid| grid.taus.as_deref()) {
        lines.push(format!("Tau is fixed at {tau:e}"));
    }
    let start = match &cells.start {
        Some(Start::Neutral) => Some("neutral".into()),
        Some(Start::Bare) => Some("bare".into()),
        Some(Start::Equilibrium(at)) => {
            Some(format!("in equilibrium at {:.4e} K", at.column.range[0]))
        }
        Some(Start::Fractions(_)) | None => None,
    };
    lines.extend(start.map(|start: String| format!("the ions start {start}")));
    let ratio = |element| format!("{element}={:.3e}", settings.abundances.of(element));
    let ratios = Vec::from_iter(settings.abundances.elements().into_iter().map(ratio));
    lines.push(format!("abundances by number: {}", ratios.join(" ")));
    let sources = output
        .details
        .get("atomic_data")
        .and_then(|list| list.as_array());
    for entry in sources.into_iter().flatten() {
        let text = |key: &str| entry[key].as_str().unwrap_or_default();
        lines.push(format!("{}: {}", text("quantity"), text("source")));
    }
    lines
}
