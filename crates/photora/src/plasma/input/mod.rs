//! Reads a case with `solver = "plasma"`.

mod atomic;
mod cells;
pub(super) mod quantities;
mod spectrum;

use photora_atomic::{AtomicData, Element};
use photora_plasma::ions::DEFAULT_TOLERANCE;
use photora_plasma::spectrum::SpectrumSettings;

pub(super) use atomic::Tabulated;
pub(super) use cells::{Cells, Start, fault_in_sums};
pub(super) use spectrum::Spectrum;

use crate::case::Table;
use crate::case::kinds::{Count, Flag, Measure, OneOrMore, Text};
use crate::error::{Error, Result};
use crate::solver::Job;

pub(super) const KEYS: &[&str] = &["grid", "cells", "ions", "spectrum", "response", "atomic"];
const ION_KEYS: &[&str] = &["elements", "tolerance", "every", "write"];
const TOLERANCE: Measure = Measure::new("", 1e-10, 0.1);
/// The default for the spectra of a grid. The error leaves traces of high ions in gas that has
/// recombined, whose edges outshine the true tail. Cells keep the default that is several times faster.
const GRID_SPECTRUM_TOLERANCE: f64 = 1e-10;
/// Those written for one cell.
const MOST_FRACTIONS: usize = 1 << 24;

/// A case that has been read.
pub(super) struct Problem {
    pub cells: Cells,
    /// By rising atomic number, which is their order in a row of fractions.
    pub elements: Vec<Element>,
    pub data: AtomicData,
    /// Stands in for the equilibrium of the rates.
    pub equilibrium: Option<Tabulated>,
    pub tolerance: f64,
    /// The fractions are kept after each so many steps, and not only at the end.
    pub every: Option<usize>,
    pub writes_fractions: bool,
    pub spectrum: Option<Spectrum>,
    pub warnings: Vec<String>,
}

impl Problem {
    /// The length of a row of fractions.
    pub fn ion_count(&self) -> usize {
        self.elements
            .iter()
            .map(|element| element.ions().len())
            .sum()
    }

    /// Whether the fractions come from the rates, and not from a file.
    pub fn needs_rates(&self) -> bool {
        self.cells.steps > 0 || (self.cells.start.is_none() && self.equilibrium.is_none())
    }

    /// The last axis of the fractions.
    pub fn ion_axis(&self) -> (&'static str, usize) {
        (
            if self.elements.len() == 1 {
                "charge"
            } else {
                "ion"
            },
            self.ion_count(),
        )
    }

    /// Those of the spectrum and of the losses.
    pub fn units(&self) -> [&'static str; 2] {
        match self.cells.emission_measure {
            Some(_) => ["photons/s", "erg/s"],
            None => ["photons cm^3/s", "erg cm^3/s"],
        }
    }

    /// The steps after which the fractions are kept, counted from 1; just 0 without steps.
    pub fn stops(&self) -> Vec<usize> {
        let steps = self.cells.steps;
        let every = self.every.unwrap_or(steps).max(1);
        (every..steps).step_by(every).chain([steps]).collect()
    }
}

pub(super) fn read(root: &Table<'_>) -> Result<Box<dyn Job>> {
    let response = root.table("response", spectrum::RESPONSE_KEYS)?;
    if let Some(table) = response.filter(|table| table.has("flux")) {
        return Ok(Box::new(spectrum::read_fold(&table)?));
    }
    let table = root.table_or_empty("ions", ION_KEYS)?;
    let (cells, mut warnings) = (Cells::read(root)?, Vec::new());
    let mut spectrum = (root.has("spectrum") || root.has("response"))
        .then(|| spectrum::read(root, &cells, &mut warnings))
        .transpose()?;
    let default_tolerance = match spectrum.is_some() && cells.grid.is_some() && cells.steps > 0 {
        true => GRID_SPECTRUM_TOLERANCE,
        false => DEFAULT_TOLERANCE,
    };
    let tolerance = table.or("tolerance", TOLERANCE, default_tolerance)?;
    let every = (cells.steps > 1).then(|| table.get("every", Count(1, cells.steps as u64)));
    let is_summed = spectrum.as_ref().is_some_and(|spectrum| spectrum.is_summed);
    let settings = spectrum.as_mut().map(|spectrum| &mut spectrum.settings);
    let elements = read_elements(&table, settings)?;
    let atomic = root.table_or_empty("atomic", atomic::KEYS)?;
    let problem = Problem {
        equilibrium: (cells
            .start
            .is_none()
            .then(|| atomic::read_equilibrium(&atomic, &elements)))
        .transpose()?
        .flatten(),
        elements,
        tolerance,
        every: every.transpose()?.flatten().map(|every| every as usize),
        writes_fractions: table.or(
            "write",
            Flag,
            !is_summed || cells.count() == 1 || table.has("every"),
        )?,
        data: atomic::read_data(&atomic, spectrum.is_some(), &mut warnings)?,
        cells,
        spectrum,
        warnings,
    };
    if !problem.writes_fractions && problem.spectrum.is_none() {
        return Err(table.error_at(
            "write",
            "without fractions or a [spectrum] there is no result",
        ));
    }
    let times = problem
        .every
        .map_or(1, |every| problem.cells.steps.div_ceil(every));
    let ions = problem.ion_count();
    if times * ions > MOST_FRACTIONS {
        let fault = format!(
            "at most {MOST_FRACTIONS} fractions are written for a cell, not {ions} at each of {times} times"
        );
        return Err(table
            .error_at("every", fault)
            .help("raise `every`, or take fewer elements"));
    }
    if let Some(Start::Fractions(field)) = &problem.cells.start {
        cells::check_fractions(field, &problem.elements)?;
    }
    Ok(Box::new(problem))
}

/// All of a case but its cells: what a solver that stays open is made from.
pub(super) struct Gas {
    pub elements: Vec<Element>,
    pub data: AtomicData,
    pub equilibrium: Option<Tabulated>,
    pub tolerance: f64,
    pub spectrum: Option<SpectrumSettings>,
    pub warnings: Vec<String>,
}

pub(super) fn read_gas(root: &Table<'_>) -> Result<Gas> {
    if let Some(item) = root.item("grid").or_else(|| root.item("cells")) {
        return Err(item.key_error("a solver that stays open gets its cells from its caller"));
    }
    if let Some(item) = root.item("response") {
        return Err(item.key_error("a solver that stays open folds no response"));
    }
    let mut warnings = Vec::new();
    let mut spectrum = (root.table("spectrum", spectrum::SETTING_KEYS)?)
        .map(|table| spectrum::read_settings(&table, None, &mut warnings))
        .transpose()?;
    let ions = root.table_or_empty("ions", &["elements", "tolerance"])?;
    let elements = read_elements(&ions, spectrum.as_mut())?;
    let atomic = root.table_or_empty("atomic", atomic::KEYS)?;
    Ok(Gas {
        tolerance: ions.or("tolerance", TOLERANCE, DEFAULT_TOLERANCE)?,
        equilibrium: atomic::read_equilibrium(&atomic, &elements)?,
        data: atomic::read_data(&atomic, spectrum.is_some(), &mut warnings)?,
        elements,
        spectrum,
        warnings,
    })
}

/// Also takes all other elements out of the spectrum.
fn read_elements(
    table: &Table<'_>,
    spectrum: Option<&mut SpectrumSettings>,
) -> Result<Vec<Element>> {
    let symbols = match &spectrum {
        Some(spectrum) if !table.has("elements") => {
            let present = spectrum.abundances.elements();
            return match present.is_empty() {
                true => Err(Error::input("every abundance is zero")),
                false => Ok(present),
            };
        }
        _ => table.need("elements", OneOrMore(Text))?,
    };
    let mut elements = Vec::new();
    for symbol in symbols.iter().flat_map(|symbols| symbols.split(',')) {
        match symbol.trim() {
            "all" => elements.extend(Element::all()),
            symbol => {
                elements.push(read_element(symbol).map_err(|error| {
                    error.at(table.place_of("elements").unwrap_or(table.place()))
                })?)
            }
        }
    }
    elements.sort();
    elements.dedup();
    if let Some(SpectrumSettings { abundances, .. }) = spectrum {
        for element in Element::all().filter(|element| !elements.contains(element)) {
            abundances.set(element, 0.0).map_err(Error::input)?;
        }
        if abundances.elements().is_empty() {
            return Err(table.error_at("elements", "none of these elements has an abundance"));
        }
    }
    Ok(elements)
}

/// By its symbol or its atomic number.
fn read_element(name: &str) -> Result<Element> {
    let found = Element::from_symbol(name).or_else(|| Element::new(name.parse().ok()?));
    found.ok_or_else(|| {
        let symbols: Vec<_> = Element::all().map(Element::symbol).collect();
        Error::input(format!("`{name}` is not an element from H to Zn"))
            .help(format!("the choices are {}", symbols.join(", ")))
    })
}
