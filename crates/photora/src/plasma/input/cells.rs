//! The cells of a case: a `[grid]` of temperatures and ionization ages, or the `[cells]` of a simulation.

use std::ops::Range;

use photora_atomic::Element;

use super::quantities::{DENSITY, EMISSION_MEASURE, FACTOR, ION_FRACTION, TAU, TEMPERATURE, TIME};
use crate::case::kinds::{Choice, Flag};
use crate::case::{Place, Table};
use crate::cells::{Agreement, Column, Field, Scale, history_check, numpy_index};
use crate::error::Result;

const GRID_KEYS: &[&str] = &["temperature", "tau", "from"];
const CELL_KEYS: &[&str] = &[
    "temperature",
    "temperature_factor",
    "density",
    "time",
    "tau",
    "history",
    "from",
    "fractions",
    "emission_measure",
];
const MOST_GRID_POINTS: usize = 10_000_000;
const TOO_MANY_POINTS: &str = "a grid has at most 1e7 points";
const MOST_STEPS: usize = 1 << 24;

/// The ions before the first step.
pub enum Start {
    Neutral,
    Bare,
    /// At these temperatures.
    Equilibrium(Field),
    Fractions(Field),
}

/// The axes of a `[grid]`.
pub struct Grid {
    pub temperatures: Vec<f64>,
    pub taus: Option<Vec<f64>>,
}

pub struct Cells {
    pub grid: Option<Grid>,
    /// As in the files. The results have the cells along one axis, with the last of these fastest.
    pub shape: Vec<usize>,
    /// Of each cell's history; 0 if the ions do not evolve.
    pub steps: usize,
    pub temperature: Field,
    pub temperature_factor: Option<Field>,
    /// Their product is each step's nₑ t.
    pub tau_factors: Vec<Field>,
    /// None in equilibrium.
    pub start: Option<Start>,
    pub emission_measure: Option<Field>,
}

impl Cells {
    pub fn read(root: &Table<'_>) -> Result<Self> {
        let item = root.need_one_of(&["grid", "cells"])?;
        match item.name() {
            "grid" => read_grid(&item.table(GRID_KEYS)?),
            _ => read_cells(&item.table(CELL_KEYS)?),
        }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The leading axes of the results.
    pub fn axes(&self) -> Vec<(&'static str, usize)> {
        match self.grid {
            Some(_) => ["temperature", "tau"]
                .into_iter()
                .zip(self.shape.clone())
                .collect(),
            None => vec![("cell", self.count())],
        }
    }

    /// Whether the cells' histories differ by more than a factor.
    pub fn have_own_histories(&self) -> bool {
        let mut fields = self.tau_factors.iter().chain([&self.temperature]);
        fields.any(|field| !field.is_shared && field.width > 1)
    }

    /// Bounds on the temperatures that the cells go through, without those of the start.
    pub fn temperature_range(&self) -> [f64; 2] {
        let [least, most] = self.temperature.column.range;
        let factors = self.temperature_factor.as_ref();
        let [lowest, highest] = factors.map_or([1.0; 2], |field| field.column.range);
        [least * lowest, most * highest]
    }

    /// The same with those of the start.
    pub fn range_of_rates(&self) -> [f64; 2] {
        let [least, most] = self.temperature_range();
        let [lowest, highest] = match &self.start {
            Some(Start::Equilibrium(field)) => field.column.range,
            _ => [least, most],
        };
        [least.min(lowest), most.max(highest)]
    }

    /// The emission measures of these cells, or ones.
    pub fn weights(&self, cells: &Range<usize>) -> Result<Vec<f64>> {
        match &self.emission_measure {
            Some(field) => field.each(cells),
            None => Ok(vec![1.0; cells.len()]),
        }
    }

    /// The temperatures of these cells in their last step.
    pub fn final_temperatures(&self, cells: &Range<usize>) -> Result<Vec<f64>> {
        let rows = self.temperature.rows(cells)?;
        let mut temperatures: Vec<_> = (0..cells.len())
            .map(|cell| rows.at(cell, usize::MAX))
            .collect();
        if let Some(factors) = &self.temperature_factor {
            for (temperature, factor) in temperatures.iter_mut().zip(factors.each(cells)?) {
                *temperature *= factor;
            }
        }
        Ok(temperatures)
    }
}

fn read_grid(table: &Table<'_>) -> Result<Cells> {
    let axis = |key: &str, scale| -> Result<Option<Vec<f64>>> {
        let Some(item) = table.item(key) else {
            return Ok(None);
        };
        let column = Column::read_shaped(&item, scale, &|shape| {
            let fault = match shape {
                [_, _, ..] => {
                    format!("an axis of a grid is one list, not an array of shape {shape:?}")
                }
                [length] if *length > MOST_GRID_POINTS => TOO_MANY_POINTS.into(),
                _ => return Ok(()),
            };
            Err(item
                .error(fault)
                .help("a simulation's arrays go in the [cells] of a case file"))
        })?;
        column.whole().map(Some)
    };
    let temperatures = axis("temperature", TEMPERATURE)?
        .ok_or_else(|| table.missing("temperature", "a list such as \"1e6K:1e8K:21:log\""))?;
    let taus = axis("tau", TAU)?;
    let ages = taus.as_ref().map_or(1, Vec::len);
    if temperatures.len() * ages > MOST_GRID_POINTS {
        return Err(table.error_at("tau", TOO_MANY_POINTS));
    }
    let field = |values| Field {
        column: Column::held(values, table.place()),
        is_shared: false,
        width: 1,
    };
    let repeated = temperatures
        .iter()
        .flat_map(|&temperature| std::iter::repeat_n(temperature, ages));
    let start = (taus.is_some())
        .then(|| {
            read_start(table, &mut |column| match column.count() {
                1 => Ok(Field {
                    column,
                    is_shared: true,
                    width: 1,
                }),
                _ => Err(column.place.error("a grid starts from one temperature")),
            })
        })
        .transpose()?;
    Ok(Cells {
        shape: [temperatures.len()]
            .into_iter()
            .chain(taus.as_ref().map(Vec::len))
            .collect(),
        steps: taus.is_some().into(),
        temperature: field(repeated.collect()),
        temperature_factor: None,
        tau_factors: Vec::from_iter(
            taus.as_ref()
                .map(|taus| field(taus.repeat(temperatures.len()))),
        ),
        start,
        emission_measure: None,
        grid: Some(Grid { temperatures, taus }),
    })
}

fn read_cells(table: &Table<'_>) -> Result<Cells> {
    let item = |key: &str| {
        (table.item(key)).ok_or_else(|| table.missing(key, "a quantity, a list or a .npy file"))
    };
    let tau_keys: &[_] = match table.one_of(&["tau", "time"])? {
        Some(item) if item.name() == "tau" => &[("tau", TAU)],
        Some(_) => &[("density", DENSITY), ("time", TIME)],
        None => &[],
    };
    let evolves = !tau_keys.is_empty();
    let is_history = evolves && table.or("history", Flag, false)?;
    let mut agreement = Agreement::default();
    let most_steps = if is_history { MOST_STEPS } else { usize::MAX };
    let mut stepped = |key: &str, scale: Scale| {
        let item = item(key)?;
        let column = Column::read_shaped(&item, scale, &history_check(&item, most_steps))?;
        agreement.stepped(column, is_history)
    };
    let temperature = stepped("temperature", TEMPERATURE)?;
    let tau_factors = (tau_keys.iter())
        .map(|&(key, scale)| stepped(key, scale))
        .collect::<Result<_>>()?;
    let mut optional = |key, scale, has_rows| {
        (table
            .has(key)
            .then(|| agreement.field(Column::read(&item(key)?, scale)?, has_rows)))
        .transpose()
    };
    let temperature_factor = optional("temperature_factor", FACTOR, false)?;
    let emission_measure = optional("emission_measure", EMISSION_MEASURE, false)?;
    table.one_of(&["from", "fractions"])?;
    let start = match optional("fractions", ION_FRACTION, true)? {
        Some(fractions) => Some(Start::Fractions(fractions)),
        None if evolves => Some(read_start(table, &mut |column| {
            agreement.field(column, false)
        })?),
        None if table.has("from") => {
            return Err(table.error_at("from", "`from` needs `tau`, or `density` and `time`"));
        }
        None => None,
    };
    let cells = Cells {
        grid: None,
        shape: agreement.shape.unwrap_or(vec![1]),
        steps: if evolves {
            agreement.steps.unwrap_or(1)
        } else {
            0
        },
        temperature,
        temperature_factor,
        tau_factors,
        start,
        emission_measure,
    };
    check_scaled(&cells, table.place_of("temperature_factor"))?;
    check_taus(&cells)?;
    Ok(cells)
}

/// A density and a time that are each within their bounds may give a tau that is not.
fn check_taus(cells: &Cells) -> Result<()> {
    const VALUES_PER_READ: usize = 1 << 18;
    let [density, time] = &cells.tau_factors[..] else {
        return Ok(());
    };
    if TAU
        .measure
        .admits(density.column.range[1] * time.column.range[1])
    {
        return Ok(());
    }
    let count = if density.is_shared && time.is_shared {
        1
    } else {
        cells.count()
    };
    let cells_per_read = VALUES_PER_READ.div_ceil(cells.steps);
    for first in (0..count).step_by(cells_per_read) {
        let part = first..count.min(first + cells_per_read);
        let (densities, times) = (density.rows(&part)?, time.rows(&part)?);
        for cell in 0..part.len() {
            let tau = |step| densities.at(cell, step) * times.at(cell, step);
            if let Some(fault) = (0..cells.steps).find_map(|step| TAU.fault(tau(step))) {
                let index = numpy_index(first + cell, &cells.shape);
                return Err(time
                    .column
                    .place
                    .error(format!("cell {index}, density × time: {fault}")));
            }
        }
    }
    Ok(())
}

fn check_scaled(cells: &Cells, factor: Option<&Place>) -> Result<()> {
    let fault = cells
        .temperature_range()
        .into_iter()
        .find_map(|end| TEMPERATURE.fault(end));
    match (fault, factor) {
        (Some(fault), Some(place)) => Err(place.error(format!("with these factors {fault}"))),
        _ => Ok(()),
    }
}

fn read_start(table: &Table<'_>, field: &mut dyn FnMut(Column) -> Result<Field>) -> Result<Start> {
    const WORDS: Choice<'_, bool> = Choice(&[("neutral", false), ("bare", true)]);
    let is_word = |text: &str| text.chars().all(char::is_alphabetic);
    match table.item("from") {
        Some(item) if !item.as_text().is_some_and(is_word) => {
            field(Column::read(&item, TEMPERATURE)?).map(Start::Equilibrium)
        }
        _ => {
            let is_bare = (table.or("from", WORDS, false))
                .map_err(|error| error.help("a temperature stands for its equilibrium"))?;
            Ok(if is_bare { Start::Bare } else { Start::Neutral })
        }
    }
}

/// Makes sure that each row holds the ions of `elements`, and that those of each element sum to one.
pub fn check_fractions(field: &Field, elements: &[Element]) -> Result<()> {
    const ROWS_PER_READ: usize = 1024;
    let (place, width) = (&field.column.place, field.width);
    let ions: usize = elements.iter().map(|element| element.ions().len()).sum();
    if width != ions {
        return Err(place
            .error(format!(
                "the last axis of the fractions has {width} ions, but the elements have {ions}"
            ))
            .help("it has the charges 0 to Z of each of `ions.elements`, by rising Z"));
    }
    let count = field.column.count() / width;
    for first in (0..count).step_by(ROWS_PER_READ) {
        let rows = field.rows(&(first..count.min(first + ROWS_PER_READ)))?;
        for (cell, row) in (first..).zip(rows.values.chunks(width)) {
            if let Some(fault) = fault_in_sums(row, elements) {
                let shape = &field.column.shape;
                let index = numpy_index(cell, &shape[..shape.len() - 1]);
                return Err(place.error(format!("index {index}: {fault}")));
            }
        }
    }
    Ok(())
}

/// Names the first element whose fractions in a row do not sum to one.
pub fn fault_in_sums(mut row: &[f64], elements: &[Element]) -> Option<String> {
    elements.iter().find_map(|element| {
        let sum: f64 = row.split_off(..element.ions().len())?.iter().sum();
        ((sum - 1.0).abs() > 0.01)
            .then(|| format!("the fractions of {element} sum to {sum}, not 1"))
    })
}
