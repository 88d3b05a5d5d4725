//! Values that are the same everywhere, or come from an array.

use photora_formats::{Array, FormatError};
use photora_medium::Mesh;

use super::geometry::Geometry;
use crate::case::kinds::{self, Measure, Path, UnitLike};
use crate::case::{Item, Table};
use crate::error::{Error, Result};

pub(super) const ARRAY_KEYS: &[&str] = &["file", "mesh_array", "unit"];

/// The values of an array, one for each cell or for each point of the mesh.
pub(in crate::ase) enum MeshValues {
    InCells(Vec<f64>),
    AtPoints(Vec<f64>),
}

impl MeshValues {
    /// Finds from an array's shape where its values lie.
    pub fn new(
        values: Vec<f64>,
        shape: &[usize],
        mesh: &Mesh,
        error: &dyn Fn(String) -> Error,
    ) -> Result<Self> {
        let shape: Vec<_> = shape
            .iter()
            .copied()
            .filter(|&length| length != 1)
            .collect();
        let (cells, points) = (mesh.cell_count(), mesh.point_count());
        let mut expected =
            format!("{cells} values, one for each cell, or {points}, one for each point");
        match mesh {
            _ if shape.len() <= 1 && values.len() == cells => return Ok(Self::InCells(values)),
            _ if shape == [points] => return Ok(Self::AtPoints(values)),
            Mesh::Tetrahedra(_) => {}
            Mesh::Prisms(prisms) => {
                let (layers, triangles, per_plane) = (
                    prisms.layers(),
                    prisms.base().triangles().len(),
                    prisms.base().points_cm().len(),
                );
                let transposed = || {
                    (0..values.len())
                        .map(|index| values[index % shape[0] * shape[1] + index / shape[0]])
                        .collect()
                };
                match shape[..] {
                    [count] if count == triangles => {
                        return Ok(Self::InCells(values.repeat(layers)));
                    }
                    [a, b] if [a, b] == [layers, triangles] => return Ok(Self::InCells(values)),
                    [a, b] if [a, b] == [layers + 1, per_plane] => {
                        return Ok(Self::AtPoints(values));
                    }
                    [a, b] if [b, a] == [layers, triangles] => {
                        return Ok(Self::InCells(transposed()));
                    }
                    [a, b] if [b, a] == [layers + 1, per_plane] => {
                        return Ok(Self::AtPoints(transposed()));
                    }
                    _ => {
                        expected += &format!(
                            "; as a matrix, {layers} x {triangles} or {} x {per_plane}",
                            layers + 1
                        )
                    }
                }
            }
        }
        let found = shape
            .iter()
            .map(usize::to_string)
            .reduce(|a, b| format!("{a} x {b}"))
            .unwrap_or("1".into());
        Err(error(format!(
            "this array has {found} values, which do not fit the mesh"
        ))
        .help(format!("it needs {expected}")))
    }
}

/// A value in every cell.
pub(super) enum Field {
    Even(f64),
    Each(Vec<f64>),
}

impl Field {
    /// From a constant, or from `{ file = ... }` or `{ mesh_array = ... }`.
    pub fn read(item: &Item<'_>, measure: Measure, geometry: &Geometry<'_>) -> Result<Self> {
        if !item.is_table() {
            return item.read(measure).map(Self::Even);
        }
        Ok(Self::Each(match on_mesh(item, measure, geometry)? {
            MeshValues::InCells(values) => values,
            MeshValues::AtPoints(values) => geometry.mesh.means_in_cells(&values),
        }))
    }

    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Even(value) => Self::Even(value * factor),
            Self::Each(values) => {
                Self::Each(values.into_iter().map(|value| value * factor).collect())
            }
        }
    }

    pub fn at(&self, cell: usize) -> f64 {
        match self {
            Self::Even(value) => *value,
            Self::Each(values) => values[cell],
        }
    }

    pub fn in_cells(self, cells: usize) -> Vec<f64> {
        match self {
            Self::Even(value) => vec![value; cells],
            Self::Each(values) => values,
        }
    }
}

/// Reads the array that `item` names.
pub(super) fn on_mesh(
    item: &Item<'_>,
    measure: Measure,
    geometry: &Geometry<'_>,
) -> Result<MeshValues> {
    let table = item.table(ARRAY_KEYS)?;
    let source = table.need_one_of(&["file", "mesh_array"])?;
    let array = match source.name() {
        "file" => photora_formats::read_array(&source.read(Path)?)?,
        _ => geometry.mesh_array(&source)?,
    };
    let Array { shape, values, .. } = converted(array, item.name(), &table, measure)?;
    MeshValues::new(values, &shape, &geometry.mesh, &|cause| source.error(cause))
}

/// One value for each of `count` faces, from a constant or from `{ file = ... }`.
pub(super) fn on_faces(item: &Item<'_>, measure: Measure, count: usize) -> Result<Field> {
    if !item.is_table() {
        return item.read(measure).map(Field::Even);
    }
    let table = item.table(&["file"])?;
    let path = table.need("file", Path)?;
    let array = converted(
        photora_formats::read_array(&path)?,
        item.name(),
        &table,
        measure,
    )?;
    if array.values.len() != count || array.shape.iter().filter(|&&length| length > 1).count() > 1 {
        let cause = format!(
            "expected one list of {count} values, one for each face, but found {}",
            array.values.len()
        );
        return Err(FormatError::new(&path, cause).into());
    }
    Ok(Field::Each(array.values))
}

/// Converts from the table's `unit`, which all but pure numbers must have, and checks the bounds.
fn converted(mut array: Array, name: &str, table: &Table<'_>, measure: Measure) -> Result<Array> {
    if !measure.unit.is_empty() || table.has("unit") {
        let unit = table.need("unit", UnitLike(measure.unit))?;
        let convert = |value| {
            kinds::convert(value, &unit, measure.unit)
                .map_err(|error| table.error_at("unit", error))
        };
        // Degrees Celsius have an offset.
        let (zero, one) = (convert(0.0)?, convert(1.0)?);
        array
            .values
            .iter_mut()
            .for_each(|value| *value = zero + *value * (one - zero));
    }
    match array
        .values
        .iter()
        .position(|&value| !measure.admits(value))
    {
        Some(index) => {
            let cause = format!(
                "`{name}` must lie {}, not {}",
                measure.bounds(),
                measure.spell(array.values[index])
            );
            Err(array.error_at(index, cause).into())
        }
        None => Ok(array),
    }
}
