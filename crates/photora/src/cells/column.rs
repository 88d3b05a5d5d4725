//! The values of one key for all cells: written in the case, or in a file that is read by parts.

use std::ops::Range;
use std::path::PathBuf;

use photora_formats::NpyFile;

use super::scale::{Conversion, ENERGY, Scale};
use crate::case::kinds::{Path, Text, shortest};
use crate::case::{Item, Place, Table};
use crate::error::{Error, Result};

const VALUES_PER_READ: usize = 1 << 18;

type ShapeCheck<'a> = &'a dyn Fn(&[usize]) -> Result<()>;

enum Store {
    Held(Vec<f64>),
    File(NpyFile, Conversion),
}

/// An array whose every value has been checked.
pub struct Column {
    /// Empty for a single value.
    pub shape: Vec<usize>,
    /// The least and the greatest value.
    pub range: [f64; 2],
    pub place: Place,
    store: Store,
}

impl Column {
    pub fn held(values: Vec<f64>, place: &Place) -> Self {
        Self {
            shape: Vec::from_iter(Some(values.len()).filter(|&length| length > 1)),
            range: widened([f64::INFINITY, 0.0], &values),
            place: place.clone(),
            store: Store::Held(values),
        }
    }

    /// Reads quantities, a path, or `{ file, unit }`.
    pub fn read(item: &Item<'_>, scale: Scale) -> Result<Self> {
        Self::read_shaped(item, scale, &|_| Ok(()))
    }

    /// The same, but `check` may refuse the shape, before a large file is gone through.
    pub fn read_shaped(item: &Item<'_>, scale: Scale, check: ShapeCheck<'_>) -> Result<Self> {
        let (path, conversion) = if item.is_table() {
            let table = item.table(&["file", "unit"])?;
            let unit = table.or("unit", Text, scale.measure.unit.into())?;
            let conversion = scale.conversion(&unit);
            let conversion = conversion.map_err(|error| table.error_at("unit", error.cause))?;
            (
                table.need("file", Path)?,
                table.has("unit").then_some(conversion),
            )
        } else if item.as_text().is_some_and(names_a_file) {
            (item.read(Path)?, None)
        } else {
            let column = Self::held(item.read(scale)?.values, &item.node.place);
            return check(&column.shape).map(|()| column);
        };
        Self::open(path, conversion, scale, check, &item.node.place)
    }

    /// Goes through the whole file once, so that no bad cell is met after hours.
    fn open(
        path: PathBuf,
        stated: Option<Conversion>,
        scale: Scale,
        check: ShapeCheck<'_>,
        place: &Place,
    ) -> Result<Self> {
        let held = |array: photora_formats::Array| {
            // The columns of a text are more often other quantities, or an index, than further cells.
            if array.is_text() && array.shape.len() > 1 && !scale.has_rows {
                let (file, columns, name) = (path.display(), array.shape[1], scale.name);
                return Err(place
                    .error(format!(
                        "{file} has {columns} columns, but must hold the {name} alone"
                    ))
                    .help("give one column, or a .npy file, which may have any shape"));
            }
            check(&array.shape)?;
            let conversion = stated.map_or_else(|| scale.array_conversion(&array, &path), Ok)?;
            let values = array.values.iter().map(|&value| conversion.apply(value));
            Ok((array.shape.clone(), Store::Held(values.collect())))
        };
        let is_npy = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("npy"));
        let file = is_npy.then(|| NpyFile::open(&path)).transpose()?;
        file.as_ref().map_or(Ok(()), |file| check(file.shape()))?;
        if !is_npy && !scale.has_rows {
            // The count is a lower bound, so it must not fail for being too small.
            photora_formats::least_values_in_text(&path)?
                .filter(|&count| count > 1)
                .map_or(Ok(()), |count| check(&[count]))?;
        }
        let (shape, store) = match file {
            Some(file) if file.is_row_major() => (file.shape().into(), Store::File(file, stated.unwrap_or(Conversion::Times(1.0)))),
            Some(_) => held(photora_formats::read_npy(&path).map_err(|error| {
                Error::from(error).help("an array in Fortran order is read whole; numpy.ascontiguousarray makes one that is streamed")
            })?)?,
            None => held(photora_formats::read_array(&path)?)?,
        };
        let mut column = Self {
            shape,
            range: [f64::INFINITY, 0.0],
            place: place.clone(),
            store,
        };
        let count = column.count();
        if count == 0 {
            return Err(place.error(format!("{} holds no values", path.display())));
        }
        for start in (0..count).step_by(VALUES_PER_READ) {
            let values = column.part(start..count.min(start + VALUES_PER_READ))?;
            if let Some(offset) = values
                .iter()
                .position(|&value| !scale.measure.admits(value))
            {
                let index = numpy_index(start + offset, &column.shape);
                let fault = scale.fault(values[offset]).unwrap_or_default();
                return Err(place
                    .error(format!("{}, index {index}: {fault}", path.display()))
                    .help("indices count from 0, as in NumPy"));
            }
            column.range = widened(column.range, &values);
        }
        Ok(column)
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The values at these positions, with the last axis fastest.
    pub fn part(&self, part: Range<usize>) -> Result<Vec<f64>> {
        match &self.store {
            Store::Held(values) => Ok(values[part].to_vec()),
            Store::File(file, conversion) => {
                let mut values = file.read_values(part)?;
                for value in &mut values {
                    *value = conversion.apply(*value);
                }
                Ok(values)
            }
        }
    }

    pub fn whole(&self) -> Result<Vec<f64>> {
        self.part(0..self.count())
    }
}

/// Refuses the shape of a history with more than `most` steps.
pub fn history_check(item: &Item<'_>, most: usize) -> impl Fn(&[usize]) -> Result<()> {
    move |shape| match shape.last() {
        Some(&steps) if steps > most => Err(item.error(format!(
            "a history has at most {most} steps, and this has {steps}"
        ))),
        _ => Ok(()),
    }
}

/// The rising edges of at most `most` bins of photon energy, in eV.
pub fn read_edges(table: &Table<'_>, key: &str, most: usize) -> Result<Vec<f64>> {
    let expected = "the edges of the bins, such as \"0.1keV:10keV:1001:log\"";
    let item = table
        .item(key)
        .ok_or_else(|| table.missing(key, expected))?;
    let column = Column::read_shaped(&item, ENERGY, &|shape| match shape {
        [edges] if (2..=most + 1).contains(edges) => Ok(()),
        _ => Err(item.error(format!(
            "`{key}` must be one list of edges, for 1 to {} bins",
            shortest(most as f64)
        ))),
    })?;
    let mut edges_ev = column.whole()?;
    let falls = edges_ev[0] > edges_ev[edges_ev.len() - 1];
    let is_out_of_order = |pair: &[f64]| pair[0] == pair[1] || (pair[0] > pair[1]) != falls;
    if let Some(index) = edges_ev.windows(2).position(is_out_of_order) {
        let [before, after] = [index, index + 1].map(|index| ENERGY.measure.spell(edges_ev[index]));
        let index = index + 1;
        return Err(item.error(format!(
            "the edges must all rise or all fall, but {after} at index {index} follows {before}"
        )));
    }
    if falls {
        edges_ev.reverse();
    }
    Ok(edges_ev)
}

/// A quantity starts with its number, and a file whose name does has an extension of letters.
fn names_a_file(text: &str) -> bool {
    let text = text.trim();
    // Such as `nan`, which is then refused as a number.
    if text.is_empty() || text.parse::<f64>().is_ok() {
        return false;
    }
    let is_extension = |end: &str| ["npy", "npz", "txt", "csv", "tsv", "dat"].contains(&end);
    let is_numeric = text
        .trim_start_matches(['+', '-', '−', '.'])
        .starts_with(|c: char| c.is_ascii_digit());
    !is_numeric || (text.rsplit_once('.')).is_some_and(|(_, end)| is_extension(&end.to_lowercase()))
}

fn widened(range: [f64; 2], values: &[f64]) -> [f64; 2] {
    (values.iter()).fold(range, |[least, most], &value| {
        [least.min(value), most.max(value)]
    })
}

/// `[3, 0, 17]`, for a position in an array of this shape.
pub fn numpy_index(mut position: usize, shape: &[usize]) -> String {
    let mut index = vec![0; shape.len().max(1)];
    for (place, length) in index.iter_mut().zip(shape).rev() {
        (*place, position) = (position % length, position / length);
    }
    format!("{index:?}")
}
