//! The `[events]` table: each event's number, which seeds its photons, and its origin in time.

use std::collections::HashSet;
use std::path::PathBuf;

use photora_formats::{Array, NpyFile, least_values_in_text, read_array, watch_reads};

use crate::case::kinds::{Count, List, Measure, Path};
use crate::case::{Item, Table};
use crate::cells::Scale;
use crate::error::{Error, Result};

pub(super) const KEYS: &[&str] = &["count", "first", "numbers", "index", "origins", "spacing"];
pub(super) const MOST_EVENTS: usize = 1_000_000;
pub(super) const COUNT: Count = Count(1, MOST_EVENTS as u64);
const NUMBERS_PER_READ: usize = 1 << 18;
const NUMBER: Count = Count(0, u32::MAX as u64);
const TIME: Measure = Measure::new("ns", -1e30, 1e30);
const ORIGIN: Scale = Scale::new("origin", "ns", -1e30, 1e30);

/// All about the events but their light.
pub(in crate::optical) struct Events {
    pub numbers: Vec<u32>,
    pub origins_ns: Vec<f64>,
    /// The file of each event, or one for all of them, or none.
    pub files: Vec<PathBuf>,
    /// If they were cut from one file.
    pub index: Option<Index>,
}

/// The event of each row of a file.
pub(in crate::optical) struct Index {
    /// What the solver's messages call a row.
    pub row_name: &'static str,
    pub numbers: Vec<u32>,
}

impl Index {
    /// The solver refuses a row by its place in its event; the user needs that in the file.
    pub fn recount(&self, refusal: &str, event_number: u32) -> Option<String> {
        let (place, cause) = refusal.strip_prefix(self.row_name)?.split_once(':')?;
        let mut rows = (0..self.numbers.len()).filter(|&row| self.numbers[row] == event_number);
        let row = rows.nth(place.trim().parse().ok()?)?;
        Some(format!("{} {row}:{cause}", self.row_name))
    }
}

impl Events {
    pub(super) fn read(table: &Table<'_>, count: usize) -> Result<Self> {
        let numbers = match table.item("numbers") {
            Some(item) => listed_numbers(&item, count)?,
            None => {
                let first = table.or("first", NUMBER, 0)?;
                let numbers = (first..first + count as u64).map(u32::try_from);
                numbers.collect::<Result<_, _>>().map_err(|_| {
                    table.error_at("first", format!("event numbers end at {}", u32::MAX))
                })?
            }
        };
        Self::numbered(table, numbers)
    }

    /// Events whose numbers are known.
    pub(super) fn numbered(table: &Table<'_>, numbers: Vec<u32>) -> Result<Self> {
        let origins_ns = match table.item("origins") {
            Some(item) => {
                let origins = match item.is_list() {
                    true => item.read(List(TIME))?,
                    false => {
                        check_length(&item, numbers.len())?;
                        let list = read_list(&item)?;
                        let conversion = ORIGIN.array_conversion(&list, &item.read(Path)?)?;
                        list.values
                            .iter()
                            .map(|&value| conversion.apply(value))
                            .collect()
                    }
                };
                let lacks_dark_events =
                    origins.len() > numbers.len() && table.has("index") && !table.has("count");
                one_each(&item, origins, numbers.len()).map_err(|error| match lacks_dark_events {
                    true => error.help(
                        "an index cannot name events without light; to keep them, give `count` (--events)",
                    ),
                    false => error,
                })?
            }
            None => {
                let spacing = table.or("spacing", Measure { least: 0.0, ..TIME }, 0.0)?;
                let origin = |&number| f64::from(number) * spacing;
                numbers.iter().map(origin).collect()
            }
        };
        Ok(Self {
            numbers,
            origins_ns,
            files: Vec::new(),
            index: None,
        })
    }
}

fn listed_numbers(item: &Item<'_>, count: usize) -> Result<Vec<u32>> {
    let numbers = match item.is_list() {
        true => Vec::from_iter(
            item.read(List(NUMBER))?
                .into_iter()
                .map(|number| number as u32),
        ),
        false => check_length(item, count).and_then(|()| read_numbers(item))?,
    };
    let numbers = one_each(item, numbers, count)?;
    let mut seen = HashSet::new();
    match numbers.iter().find(|&&number| !seen.insert(number)) {
        Some(number) => Err(item
            .error(format!("two events have the number {number}"))
            .help("the number seeds an event's photons, so each needs its own")),
        None => Ok(numbers),
    }
}

pub(super) fn too_many_events(item: &Item<'_>) -> Error {
    item.error(format!("a run has at most {MOST_EVENTS} events"))
}

/// The file that `item` names, if it is a `.npy` list with more values than a run has events.
fn long_list(item: &Item<'_>) -> Result<Option<(NpyFile, usize)>> {
    let path = item.read(Path)?;
    // A result is bound to the reading of the whole file, not to this glance.
    let (file, _) = watch_reads(|| NpyFile::open(&path));
    Ok(file.ok().and_then(|file| {
        let length = file.shape().iter().product();
        (length > MOST_EVENTS && file.shape().contains(&length)).then_some((file, length))
    }))
}

/// Refuses a file with a value for each of too many events, before it is read.
fn check_length(item: &Item<'_>, count: usize) -> Result<()> {
    let length = match long_list(item)? {
        Some((_, length)) => Some(length),
        None => least_values_in_text(&item.read(Path)?)?.filter(|&length| length > MOST_EVENTS),
    };
    length.map_or(Ok(()), |length| Err(mismatch(item, length, count)))
}

/// The event number of each row, from the file that `item` names.
pub(super) fn read_index(item: &Item<'_>) -> Result<Vec<u32>> {
    let (mut seen, mut last) = (HashSet::new(), None);
    let mut note = |number: u32| {
        if last.replace(number) != Some(number) && seen.insert(number) && seen.len() > MOST_EVENTS {
            return Err(too_many_events(item));
        }
        Ok(())
    };
    // By parts, since the whole may not fit the memory.
    if let Some((file, length)) = long_list(item)? {
        for start in (0..length).step_by(NUMBERS_PER_READ) {
            let part = file.read_values(start..length.min(start + NUMBERS_PER_READ))?;
            part.into_iter().try_for_each(|value| note(value as u32))?;
        }
        return read_numbers(item);
    }
    let numbers = read_numbers(item)?;
    if numbers.len() > MOST_EVENTS {
        numbers.iter().copied().try_for_each(note)?;
    }
    Ok(numbers)
}

/// The event numbers in the file that `item` names.
fn read_numbers(item: &Item<'_>) -> Result<Vec<u32>> {
    let array = read_list(item)?;
    array.check_range("an event number", 0.0, u32::MAX.into())?;
    match array.values.iter().position(|value| value.fract() != 0.0) {
        Some(index) => Err(array
            .error_at(index, "an event number must be whole")
            .into()),
        None => Ok(array.values.iter().map(|&value| value as u32).collect()),
    }
}

fn read_list(item: &Item<'_>) -> Result<Array> {
    let array = read_array(&item.read(Path)?)?;
    match array.shape.iter().filter(|&&length| length != 1).count() {
        0 | 1 => Ok(array),
        _ => Err(item.error(format!(
            "`{}` needs a list of numbers, but this array has the shape {:?}",
            item.name(),
            array.shape
        ))),
    }
}

fn one_each<T>(item: &Item<'_>, values: Vec<T>, count: usize) -> Result<Vec<T>> {
    match values.len() == count {
        true => Ok(values),
        false => Err(mismatch(item, values.len(), count)),
    }
}

fn mismatch(item: &Item<'_>, length: usize, count: usize) -> Error {
    let fault = format!("`{}` has {length} values, for {count} events", item.name());
    match length > MOST_EVENTS {
        true => item.error(format!("{fault}; a run has at most {MOST_EVENTS}")),
        false => item.error(fault),
    }
}
