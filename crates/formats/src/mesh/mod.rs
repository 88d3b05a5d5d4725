//! Meshes of tetrahedra from gmsh and VTK files.

mod gmsh;
mod grid;
pub(crate) mod scanner;
mod vtk;
mod vtu;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use photora_medium::{MAX_CELLS, Part, TetrahedralMesh};

use crate::array::Array;
use crate::error::{FormatError, Result, Short, excerpt};
use crate::preview::{Preview, only_limits};
use crate::text::{MAX_FILE_BYTES, decode, line_at, read_bytes, utf16_order};

/// A mesh, and the values that its file gives for its cells.
#[derive(Clone, Debug)]
pub struct MeshFile {
    /// The tetrahedra in the file's order, with its domains and groups of faces. One without a name has its number.
    pub mesh: TetrahedralMesh,
    /// What the user should know about the mesh.
    pub warnings: Vec<String>,
    cell_arrays: BTreeMap<String, Vec<f64>>,
    file: PathBuf,
}

impl MeshFile {
    /// The names of the arrays that have one value for each cell.
    pub fn cell_array_names(&self) -> Vec<&str> {
        self.cell_arrays.keys().map(String::as_str).collect()
    }

    /// One finite value for each tetrahedron. An error lists the arrays that the file has.
    pub fn cell_array(&self, name: &str) -> Result<Array> {
        let Some(values) = self.cell_arrays.get(name) else {
            let names: Vec<String> = self.cell_arrays.keys().map(|name| excerpt(name)).collect();
            let known = if names.is_empty() {
                "none".to_owned()
            } else {
                names.join(", ")
            };
            return Err(FormatError::new(
                &self.file,
                format!(
                    "no array {} with one value per cell; the file has: {known}",
                    excerpt(name)
                ),
            ));
        };
        let array = Array::binary(&self.file, vec![values.len()], values.clone());
        match values.iter().position(|value| !value.is_finite()) {
            Some(cell) => Err(array.error_at(
                cell,
                format!("{} has no finite value for this tetrahedron", excerpt(name)),
            )),
            None => Ok(array),
        }
    }
}

/// What all three readers produce: unchecked, and in the file's unit of length.
#[derive(Default)]
struct Content {
    points: Vec<[f64; 3]>,
    tetrahedra: Vec<[u32; 4]>,
    /// For each tetrahedron, the file's own number for it, and its byte offset if the file is plain text.
    origins: Vec<(usize, Option<usize>)>,
    domains: BTreeMap<String, Vec<u32>>,
    face_groups: BTreeMap<String, Vec<[u32; 3]>>,
    cell_arrays: BTreeMap<String, Vec<f64>>,
}

/// Reads a gmsh (2.2, 4.1), legacy VTK or `.vtu` file, gzipped or not, whose kind is known by its content.
///
/// `length_unit_cm` is the length of the file's unit: 0.1 for a mesh in mm.
pub fn read_mesh(file: &Path, length_unit_cm: f64) -> Result<MeshFile> {
    if !(length_unit_cm > 0.0 && length_unit_cm.is_finite()) {
        return Err(FormatError::new(
            file,
            format!(
                "the unit of length must be above zero, not {}",
                Short(length_unit_cm)
            ),
        ));
    }
    let mut bytes = read_bytes(file, MAX_FILE_BYTES, |preview| check_size(preview, file))?;
    // Binary blocks must stay as they are, and always hold a zero byte.
    if utf16_order(&bytes).is_some() || !bytes.contains(&0) {
        bytes = decode(bytes, file)?.into_bytes();
    }
    let content = match bytes.trim_ascii_start() {
        [b'$', ..] => gmsh::parse(&bytes, file)?,
        [b'#', ..] => vtk::parse(&bytes, file)?.into_content(file)?,
        [b'<', ..] => vtu::parse(bytes.trim_ascii_start(), file)?.into_content(file)?,
        _ => {
            return Err(FormatError::new(
                file,
                "expected a mesh from gmsh (.msh 2.2 or 4.1) or VTK (.vtk or .vtu)",
            ));
        }
    };
    build(content, &bytes, file, length_unit_cm)
}

fn check_size(preview: &mut Preview, file: &Path) -> Result<()> {
    let is_held = preview.is_held();
    let start = preview.peek(1 << 16);
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    match start.trim_ascii_start() {
        [b'$', ..] if is_held => gmsh::check_views(preview, file),
        [b'$', ..] => {
            only_limits(gmsh::parse(start, file))?;
            gmsh::check_views(preview, file)
        }
        [b'#', ..] if !is_held => only_limits(vtk::parse(start, file)),
        [b'<', ..] => vtu::check_size(preview, file),
        _ => Ok(()),
    }
}

/// Refuses the number of points or cells that a file announces, before they are read.
fn check_count(count: usize, what: &str) -> std::result::Result<usize, String> {
    match count {
        ..=MAX_CELLS => Ok(count),
        _ => Err(format!(
            "{count} {what} are more than the limit of {MAX_CELLS}"
        )),
    }
}

fn build(content: Content, bytes: &[u8], file: &Path, length_unit_cm: f64) -> Result<MeshFile> {
    if content.tetrahedra.is_empty() {
        return Err(FormatError::new(
            file,
            "the file has no tetrahedra; mesh the volume (gmsh -3), and put it in a physical group if there are any",
        ));
    }
    let warnings = Vec::from_iter(unmerged_points(&content).map(|[x, y, z]| {
        format!(
            "{}: cells use two different points at ({x}, {y}, {z}); parts that touch without sharing points are separated by outer faces (merge them with Coherence in gmsh, or Clean to Grid in ParaView)",
            file.display()
        )
    }));
    let refused = |error: photora_medium::MediumError| match (
        error.part,
        error.index.and_then(|index| content.origins.get(index)),
    ) {
        (Part::Tetrahedron, Some(&(number, offset))) => {
            FormatError::new(file, format!("element {number}: {}", error.cause))
                .on_line(offset.map(|offset| line_at(bytes, offset)))
        }
        _ => FormatError::new(file, error.to_string()),
    };
    let points_cm = content
        .points
        .into_iter()
        .map(|point| point.map(|coordinate| coordinate * length_unit_cm))
        .collect();
    let mut mesh = TetrahedralMesh::new(points_cm, content.tetrahedra).map_err(refused)?;
    for (name, mut cells) in content.domains {
        cells.sort_unstable();
        cells.dedup();
        mesh = mesh.with_domain(&name, cells).map_err(refused)?;
    }
    for (name, faces) in content.face_groups {
        mesh = mesh.with_face_group(&name, faces).map_err(refused)?;
    }
    Ok(MeshFile {
        mesh,
        warnings,
        cell_arrays: content.cell_arrays,
        file: file.to_owned(),
    })
}

/// A place where the cells use two points. Light would end at the false outer faces there.
fn unmerged_points(content: &Content) -> Option<[f64; 3]> {
    let mut used = vec![false; content.points.len()];
    content
        .tetrahedra
        .as_flattened()
        .iter()
        .for_each(|&point| used[point as usize] = true);
    let mut places = HashMap::new();
    let mut points = content
        .points
        .iter()
        .zip(used)
        .filter_map(|(&point, used)| used.then_some(point));
    points.find(|point| {
        places
            .insert(point.map(|coordinate| (coordinate + 0.0).to_bits()), ())
            .is_some()
    })
}

fn other_volume_element(name: &str) -> String {
    format!(
        "the mesh has {name}, but only tetrahedra are read; mesh it without recombining, or apply Tetrahedralize in ParaView"
    )
}
