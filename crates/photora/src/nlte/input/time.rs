//! Reads `[time]`.

use super::ZoneSet;
use crate::case::Table;
use crate::case::kinds::{Choice, Count, Measure};
use crate::cells::{Agreement, Column, Field, Scale};
use crate::error::Result;
use crate::nlte::conditions::{Condition, POPULATION};

pub const KEYS: &[&str] = &[
    "ends",
    "from",
    "populations",
    "every",
    "ne_change",
    "escape_tolerance",
];
const TIME: Scale = Scale::new("time", "s", 1e-24, 1e20);
pub(super) const MOST_STEPS: usize = 1_000_000;

/// The populations at time 0.
pub enum Start {
    /// Each element in the ground level of its least charged ion.
    Neutral,
    /// The steady state of the first step's conditions, or of those at other electron temperatures.
    Steady(Option<Field>),
    Populations(Field),
}

pub struct Time {
    /// Of each step. The first starts at 0.
    pub ends_s: Vec<f64>,
    pub start: Start,
    /// The steps whose results are kept, counted from 0.
    pub stops: Vec<usize>,
    /// The most that ln nₑ may change in a part of a step; none if nₑ is given.
    pub ne_change: Option<f64>,
    /// The relative error that a part may make by its constant escape; none if no line is thick, or
    /// if the escape is not to be followed.
    pub escape_tolerance: Option<f64>,
}

impl Time {
    pub fn read(table: &Table<'_>, zones: &ZoneSet) -> Result<Self> {
        let expected = "the end of each step, such as \"1ps:1ns:31:log\"";
        let item = table
            .item("ends")
            .ok_or_else(|| table.missing("ends", expected))?;
        let column = Column::read_shaped(&item, TIME, &|shape| match shape {
            [] | [0..=MOST_STEPS] => Ok(()),
            _ => Err(item.error("`ends` must be one list of at most 1e6 times")),
        });
        let column = column.map_err(|error| error.help("the first step starts at 0"))?;
        let steps = column.count();
        let ends_s = column.whole()?;
        if let Some(index) = ends_s.windows(2).position(|pair| pair[0] >= pair[1]) {
            let [before, after] = [index, index + 1].map(|index| TIME.measure.spell(ends_s[index]));
            return Err(item.error(format!("the times must rise, but {after} follows {before}")));
        }
        if ![1, steps].contains(&zones.history) {
            let history = zones.history;
            return Err(item.error(format!(
                "these are {steps} steps, but the zones' history has {history}"
            )));
        }
        let every = table.or("every", Count(1, MOST_STEPS as u64), 1)? as usize;
        Ok(Self {
            stops: (every - 1..steps - 1)
                .step_by(every)
                .chain([steps - 1])
                .collect(),
            start: read_start(table, zones)?,
            ne_change: (zones.range(Condition::Density))
                .map(|_| table.or("ne_change", Measure::new("", 1e-3, 100.0), 0.05))
                .transpose()?,
            escape_tolerance: (zones.range(Condition::Size))
                .map(|_| table.or("escape_tolerance", Measure::new("", 1e-4, 1.0), 3e-3))
                .transpose()?
                .filter(|&tolerance| tolerance < 1.0),
            ends_s,
        })
    }

    /// Makes sure that given populations are those of models with so many levels.
    pub fn check_levels(&self, levels: usize) -> Result<()> {
        match &self.start {
            Start::Populations(Field { column, width, .. }) if *width != levels => Err((column
                .place)
                .error(format!(
                    "the last axis has {width} populations, but there are {levels} levels"
                ))
                .help("`output.populations = true` writes them in the right order")),
            _ => Ok(()),
        }
    }

    pub fn length_s(&self, step: usize) -> f64 {
        self.ends_s[step]
            - step
                .checked_sub(1)
                .map_or(0.0, |before| self.ends_s[before])
    }

    /// The times whose results are kept.
    pub fn kept_s(&self) -> Vec<f64> {
        self.stops.iter().map(|&step| self.ends_s[step]).collect()
    }
}

fn read_start(table: &Table<'_>, zones: &ZoneSet) -> Result<Start> {
    const WORDS: Choice<'_, bool> = Choice(&[("neutral", false), ("steady", true)]);
    let is_word = |text: &str| text.chars().all(char::is_alphabetic);
    let mut agreement = Agreement {
        shape: Some(vec![zones.count()]),
        steps: None,
    };
    match table.one_of(&["from", "populations"])? {
        Some(item) if item.name() == "populations" => {
            let field = agreement.field(Column::read(&item, POPULATION)?, true);
            let field =
                field.map_err(|error| error.help("of a run with several times, take the last"))?;
            Ok(Start::Populations(field))
        }
        Some(item) if !item.as_text().is_some_and(is_word) => {
            let column = Column::read(&item, Condition::Te.scale())?;
            Ok(Start::Steady(Some(agreement.field(column, false)?)))
        }
        _ => match table.or("from", WORDS, false) {
            Ok(is_steady) => Ok(if is_steady {
                Start::Steady(None)
            } else {
                Start::Neutral
            }),
            Err(error) => Err(error.help("a temperature stands for its steady state")),
        },
    }
}
