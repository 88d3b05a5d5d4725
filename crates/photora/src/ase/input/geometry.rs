//! The `[geometry]` table: a shape, a mesh file or a HASEonGPU folder.

use photora_formats::haseongpu::{self, Folder, FolderOptions};
use photora_formats::{Array, MeshFile};
use photora_medium::{Mesh, Region, Weighting};

use super::excitation::Excited;
use super::shape::LastPlane;
use super::{LENGTH, Remarks, shape};
use crate::case::kinds::{Count, Path, Text, UnitLike};
use crate::case::{Item, Table};
use crate::error::{Result, suggestion};

pub(super) const KEYS: &[&str] = &[
    "shape",
    "radius",
    "diameter",
    "width",
    "height",
    "corners",
    "thickness",
    "mesh_size",
    "layers",
    "refine",
    "mesh",
    "length_unit",
    "folder",
    "spectral_resolution",
];

pub(super) struct Geometry<'a> {
    pub mesh: Mesh,
    pub origin: Origin<'a>,
}

pub(super) enum Origin<'a> {
    Shape(Shape<'a>),
    File(MeshFile),
    Folder(Folder),
}

/// A shape that we meshed.
pub(super) struct Shape<'a> {
    pub cladding: Option<Table<'a>>,
    /// For each triangle.
    pub is_cladding: Vec<bool>,
    pub caps: Option<Table<'a>>,
    /// The layers of the bottom cap and of the top cap.
    pub cap_layers: [usize; 2],
    /// The layers between the caps.
    pub uncapped: Mesh,
}

/// `edges` takes the middle of a shape, and gives the borders for its mesh to follow.
pub(super) fn read<'a>(
    root: &Table<'a>,
    edges: impl FnOnce([f64; 2]) -> Vec<Region>,
    last: &mut LastPlane,
    weighting: Weighting,
    remarks: &mut Remarks,
) -> Result<Geometry<'a>> {
    let table = root.table("geometry", KEYS)?.ok_or_else(|| {
        root.error("the case needs a [geometry]")
            .help("`photora example` lists cases to start from")
    })?;
    let source = table.need_one_of(&["shape", "mesh", "folder"])?;
    match source.name() {
        "shape" => shape::read(root, &table, edges, last),
        "mesh" => {
            let path = source.read(Path)?;
            let mut file = photora_formats::read_mesh(&path, length_unit_cm(&table)?)?;
            remarks.warnings.append(&mut file.warnings);
            Ok(Geometry {
                mesh: file.mesh.clone().into(),
                origin: Origin::File(file),
            })
        }
        _ => {
            let path = source.read(Path)?;
            let resolution = table.get(
                "spectral_resolution",
                Count(1, haseongpu::MAX_SPECTRAL_RESOLUTION as u64),
            )?;
            // A flat spectrum weights all rows alike, so they must be equally spaced.
            let least = matches!(weighting, Weighting::Flat | Weighting::FlatAllRows).then_some(0);
            let spectral_resolution = resolution.map(|rows| rows as usize).or(least);
            let mut folder = haseongpu::read_folder(
                &path,
                &FolderOptions {
                    spectral_resolution,
                    ..FolderOptions::default()
                },
            )?;
            remarks.warnings.append(&mut folder.warnings);
            Ok(Geometry {
                mesh: folder.medium.mesh.clone(),
                origin: Origin::Folder(folder),
            })
        }
    }
}

impl Geometry<'_> {
    /// The array that came with the mesh under the name in `item`.
    pub fn mesh_array(&self, item: &Item<'_>) -> Result<Array> {
        let name = item.read(Text)?;
        let known = match &self.origin {
            Origin::File(file) => file.cell_array_names(),
            _ => Vec::new(),
        };
        match &self.origin {
            Origin::File(file) if known.contains(&name.as_str()) => Ok(file.cell_array(&name)?),
            _ => Err(item
                .error(format!("the mesh has no array `{name}`"))
                .help(suggestion(&name, &known))),
        }
    }

    /// The excited fraction that a HASEonGPU folder holds.
    pub fn folder_excitation(self) -> Option<Excited> {
        let Origin::Folder(folder) = self.origin else {
            return None;
        };
        Some(Excited {
            in_cells: folder.excited,
            at_points: Some(folder.point_excited),
        })
    }
}

/// `radius`, or half of `diameter`.
pub(super) fn radius_cm(table: &Table<'_>) -> Result<f64> {
    let item = table.need_one_of(&["radius", "diameter"])?;
    Ok(item.read(LENGTH)? * if item.name() == "radius" { 1.0 } else { 0.5 })
}

pub(super) fn length_unit_cm(table: &Table<'_>) -> Result<f64> {
    let unit = table.need("length_unit", UnitLike("cm"))?;
    photora_units::convert(1.0, &unit, "cm").map_err(|error| table.error_at("length_unit", error))
}
