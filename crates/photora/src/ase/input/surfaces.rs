//! The `[surface.NAME]` tables: how each group of outer faces reflects.

use std::collections::HashMap;
use std::sync::Arc;

use photora_medium::{MediumParts, Mesh, Reflectance, Surface};

use super::fields::Field;
use super::geometry::{Geometry, Origin};
use super::{INDEX, fields};
use crate::case::Table;
use crate::case::kinds::{Choice, FRACTION, Path};
use crate::error::{Error, Result, printable, suggestion};

const KEYS: &[&str] = &[
    "reflectivity",
    "coating",
    "outside_index",
    "inside_index",
    "roughness",
];
const LAWS: Choice<'_, Law> = Choice(&[("fresnel", Law::Fresnel), ("absorbing", Law::Absorbing)]);

#[derive(Clone, Copy, PartialEq)]
enum Law {
    Fresnel,
    Absorbing,
}

/// By default the top and bottom are perfectly anti-reflection coated, so that only total internal
/// reflection is left, and the side absorbs. A HASEonGPU folder brings its own surfaces.
pub(super) fn read(
    root: &Table<'_>,
    geometry: &Geometry<'_>,
    parts: &mut MediumParts,
) -> Result<()> {
    let mesh = &geometry.mesh;
    let surfaces = root.item("surface").map_or_else(
        || root.table_or_empty("surface", &[]),
        |item| item.open_table(),
    )?;
    if !matches!(geometry.origin, Origin::Folder(_)) {
        for name in ["bottom", "top"]
            .into_iter()
            .filter(|name| !surfaces.has(name))
        {
            apply(
                &surfaces.table_or_empty(name, KEYS)?,
                &mesh.face_group(name).unwrap_or_default(),
                parts,
            )?;
        }
        if !surfaces.has("side") {
            surfaces
                .table_or_empty("side", KEYS)?
                .or("reflectivity", LAWS, Law::Absorbing)?;
        }
    }
    for item in surfaces.items() {
        let faces = faces_named(mesh, item.name(), &|cause| item.key_error(cause))?;
        apply(&item.table(KEYS)?, &faces, parts)?;
    }
    Ok(())
}

/// The boundary faces of a group that has some.
pub(in crate::ase) fn faces_named(
    mesh: &Mesh,
    name: &str,
    error: &dyn Fn(String) -> Error,
) -> Result<Vec<u32>> {
    match (mesh.face_group(name), printable(name)) {
        (None, shown) => Err(error(format!("the mesh has no faces named `{shown}`"))
            .help(suggestion(name, &mesh.face_group_names()))),
        (Some(faces), shown) if faces.is_empty() => Err(error(format!(
            "the group `{shown}` has no face on the outside of the mesh"
        ))),
        (Some(faces), _) => Ok(faces),
    }
}

fn apply(table: &Table<'_>, faces: &[u32], parts: &mut MediumParts) -> Result<()> {
    let count = faces.len();
    let (law, constants) = match table.one_of(&["reflectivity", "coating"])? {
        Some(item) if item.name() == "coating" => (
            Some(Reflectance::Coating(Arc::new(
                photora_formats::read_coating(&item.read(Path)?)?,
            ))),
            Field::Even(0.0),
        ),
        Some(item) if item.is_word() => match item.read(LAWS)? {
            Law::Fresnel => (Some(Reflectance::Fresnel), Field::Even(0.0)),
            Law::Absorbing => {
                parts.set_surface(faces, Surface::absorbing());
                return Ok(());
            }
        },
        Some(item) => (None, fields::on_faces(&item, FRACTION, count)?),
        None => (None, Field::Even(table.or("reflectivity", FRACTION, 0.0)?)),
    };
    let outside = match table.item("outside_index") {
        Some(item) => fields::on_faces(&item, INDEX, count)?,
        None => Field::Even(table.or("outside_index", INDEX, 1.0)?),
    };
    let inside = table
        .item("inside_index")
        .map(|item| fields::on_faces(&item, INDEX, count))
        .transpose()?;
    let roughness = table.or("roughness", FRACTION, 0.0)?;

    // Faces with the same numbers share one surface.
    let mut numbers = HashMap::new();
    let mut number_at = |position| {
        let (constant, outside_index) = (constants.at(position), outside.at(position));
        let inside_index = inside.as_ref().map(|inside| inside.at(position));
        let key = [constant, outside_index, inside_index.unwrap_or(0.0)].map(f64::to_bits);
        let add = || {
            let reflectance = law.clone().unwrap_or(Reflectance::Constant(constant));
            parts.surfaces.push(Surface {
                reflectance,
                outside_index,
                inside_index,
                roughness,
            });
            parts.surfaces.len() as u32 - 1
        };
        *numbers.entry(key).or_insert_with(add)
    };
    let mut fields = [&constants, &outside].into_iter().chain(&inside);
    let is_even = count > 0 && fields.all(|field| matches!(field, Field::Even(_)));
    let of_all = is_even.then(|| number_at(0));
    for (position, &face) in faces.iter().enumerate() {
        parts.boundary_surface[face as usize] = of_all.unwrap_or_else(|| number_at(position));
    }
    Ok(())
}
