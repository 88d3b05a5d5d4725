//! From a folder to a medium.

use std::collections::HashMap;
use std::path::Path;

use photora_medium::{
    Ions, MAX_CELLS, Material, Medium, MediumError, MediumParts, Mesh, Part, PrismMesh,
    Reflectance, Surface, TriangleMesh,
};

use super::list::List;
use super::{Folder, FolderOptions, doubts, spectrum};
use crate::error::{FormatError, Result};

const PER_TRIANGLE: &str = "one for each triangle of numberOfTriangles.txt";
const THREE_PER_TRIANGLE: &str = "three for each triangle of numberOfTriangles.txt";

/// Reads and checks an input folder.
///
/// No memory is set aside for a count until a file has shown that many values.
pub fn read_folder(folder: &Path, options: &FolderOptions) -> Result<Folder> {
    if !folder.is_dir() {
        let cause = if folder.exists() {
            "this is a file; expected a HASEonGPU input folder"
        } else {
            "the folder is missing"
        };
        return Err(FormatError::new(folder, cause));
    }
    let count = |name: &str, what: &str, least: f64| -> Result<usize> {
        Ok(List::single(folder, name)?
            .whole(what)?
            .within(what, least, i32::MAX.into())?
            .first() as usize)
    };
    let points = count("numberOfPoints", "the number of points", 3.0)?;
    let triangles = count("numberOfTriangles", "the number of triangles", 1.0)?;
    let planes = count(
        "numberOfLevels",
        "the number of levels (planes, one more than layers)",
        2.0,
    )?;
    if triangles
        .saturating_mul(planes - 1)
        .max(points.saturating_mul(planes))
        > MAX_CELLS
    {
        let cause = format!(
            "numberOfLevels.txt, numberOfTriangles.txt and numberOfPoints.txt give {planes} levels of \
             {triangles} triangles and {points} points: more than the limit of {MAX_CELLS} cells or points"
        );
        return Err(FormatError::new(folder, cause));
    }
    let base = read_base(folder, points, triangles)?;
    let fractions = |name: &str, shape: [usize; 2], reason: String| -> Result<Vec<f64>> {
        Ok(List::matrix(folder, name, shape, &reason)?
            .within("an excited fraction", 0.0, 1.0)?
            .into_values())
    };
    let excited = fractions(
        "betaVolume",
        [triangles, planes - 1],
        format!(
            "{triangles} triangles x {} layers, one less than numberOfLevels.txt",
            planes - 1
        ),
    )?;
    let point_excited = fractions(
        "betaCells",
        [points, planes],
        format!("{points} points x {planes} levels"),
    )?;

    let mut warnings = Vec::new();
    check_derivable_files(folder, &base, &mut warnings)?;
    let thickness = List::single(folder, "thickness")?.positive("the thickness of a layer")?;
    let mesh = PrismMesh::new(base, planes - 1, thickness.first())
        .map_err(|error| thickness.error(0, error.cause))?;

    let spectrum = spectrum::read(folder, options, &mut warnings)?;
    let lifetime = List::single(folder, "crystalTFluo")?.positive("the fluorescence lifetime")?;
    let ions = Ions::new(lifetime.first(), spectrum).map_err(|error| match error.part {
        Part::Spectrum => FormatError::new(&folder.join("sigmaE.txt"), error.cause),
        _ => lifetime.error(0, error.cause),
    })?;
    let density = List::single(folder, "nTot")?.positive("the density of ions")?;
    let indices = List::matrix(
        folder,
        "refractiveIndices",
        [4, 1],
        "inside and outside the bottom, then the top",
    )?
    .positive("a refractive index")?;
    warnings.extend(doubts::lifetime(&lifetime));
    warnings.extend(doubts::density(&density));
    warnings.extend(doubts::indices(&indices));
    let gain = Material {
        name: "gain".into(),
        refractive_index: indices.first(),
        loss_per_cm: 0.0,
        ions: Some(ions),
        cladding: false,
    };

    let mut parts = MediumParts::uniform(Mesh::Prisms(mesh), gain, density.first());
    add_cladding(folder, triangles, &mut parts)?;
    add_mirrors(folder, triangles, indices.values(), &mut parts)?;
    let medium = Medium::new(parts).map_err(|error| match error.part {
        Part::Material | Part::Surface => FormatError::new(indices.file(), error.cause),
        Part::Cell => density.error(0, error.cause),
        _ => FormatError::new(folder, error.to_string()),
    })?;
    Ok(Folder {
        medium,
        excited,
        point_excited,
        warnings,
    })
}

fn read_base(folder: &Path, points: usize, triangles: usize) -> Result<TriangleMesh> {
    let coordinates = List::matrix(
        folder,
        "points",
        [points, 2],
        "all x, then all y, for the points of numberOfPoints.txt",
    )?;
    let corners = List::matrix(
        folder,
        "trianglePointIndices",
        [triangles, 3],
        THREE_PER_TRIANGLE,
    )?
    .indices("a point index", 0.0, points)?;
    let point = |point: usize| [0, 1].map(|axis| coordinates.values()[point + points * axis]);
    let triangle = |triangle: usize| {
        [0, 1, 2].map(|corner| corners.values()[triangle + triangles * corner] as u32)
    };
    TriangleMesh::new(
        (0..points).map(point).collect(),
        (0..triangles).map(triangle).collect(),
    )
    .map_err(|error| match error {
        MediumError {
            part: Part::Point,
            index: Some(index),
            cause,
        } => coordinates.error(index, format!("point {index}: {cause}")),
        MediumError {
            part: Part::Triangle,
            index: Some(index),
            cause,
        } => corners.error(
            index,
            format!(
                "triangle {index}, with the points {:?} of points.txt: {cause}",
                triangle(index)
            ),
        ),
        MediumError { cause, .. } => FormatError::new(corners.file(), cause),
    })
}

/// The result does not depend on these files, but a damaged one hints at a damaged folder.
fn check_derivable_files(
    folder: &Path,
    base: &TriangleMesh,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (points, triangles) = (base.points_cm().len(), base.triangles().len());
    let read = |name: &str, columns: usize| {
        let reason = if columns == 1 {
            PER_TRIANGLE
        } else {
            THREE_PER_TRIANGLE
        };
        folder
            .join(format!("{name}.txt"))
            .exists()
            .then(|| List::matrix(folder, name, [triangles, columns], reason))
            .transpose()
    };
    for (name, columns) in [
        ("triangleCenterX", 1),
        ("triangleCenterY", 1),
        ("triangleNormalsX", 3),
        ("triangleNormalsY", 3),
    ] {
        read(name, columns)?;
    }
    for (name, what, least, count) in [
        (
            "triangleNeighbors",
            "a triangle index (-1 at the wall)",
            -1.0,
            triangles,
        ),
        ("triangleNormalPoint", "a point index", 0.0, points),
        ("forbiddenEdge", "an edge number (-1 at the wall)", -1.0, 3),
    ] {
        read(name, 3)?
            .map(|list| list.indices(what, least, count))
            .transpose()?;
    }
    if let Some(areas) = read("triangleSurfaces", 1)? {
        let areas = areas.within("an area", 0.0, f64::MAX)?;
        let differs = |&triangle: &usize| {
            (areas.values()[triangle] / base.area_cm2(triangle) - 1.0).abs() > 0.01
        };
        if let Some(triangle) = (0..triangles).find(differs) {
            let cause = format!(
                "the points of triangle {triangle} give an area of {:.4e} cm2, which is used instead",
                base.area_cm2(triangle)
            );
            warnings.push(areas.error(triangle, cause).to_string());
        }
    }
    Ok(())
}

fn add_cladding(folder: &Path, triangles: usize, parts: &mut MediumParts) -> Result<()> {
    let types = List::matrix(folder, "claddingCellTypes", [triangles, 1], PER_TRIANGLE)?
        .whole("a cell type")?;
    let cladding_type = List::single(folder, "claddingNumber")?
        .whole("a cell type")?
        .first();
    let loss_per_cm = List::single(folder, "claddingAbsorption")?
        .within("the absorption coefficient", 0.0, 1e15)?
        .first();
    if types.values().contains(&cladding_type) {
        parts.materials.push(Material {
            name: "cladding".into(),
            loss_per_cm,
            cladding: true,
            ..parts.materials[0].clone()
        });
        for (material, &kind) in parts
            .cell_material
            .iter_mut()
            .zip(types.values().iter().cycle())
        {
            *material = u32::from(kind == cladding_type);
        }
    }
    Ok(())
}

/// The file's order, T faces at the bottom and then T at the top, is that of the mesh's first boundary faces.
fn add_mirrors(
    folder: &Path,
    triangles: usize,
    indices: &[f64],
    parts: &mut MediumParts,
) -> Result<()> {
    let reflectivities = List::matrix(
        folder,
        "reflectivities",
        [triangles, 2],
        "one for each triangle at the bottom, then at the top",
    )?
    .within("a reflectivity", 0.0, 1.0)?;
    let mut known = HashMap::new();
    for (face, &reflectivity) in reflectivities.values().iter().enumerate() {
        let [inside, outside] = [0, 1].map(|side| indices[2 * (face / triangles) + side]);
        parts.boundary_surface[face] = *known
            .entry([reflectivity, inside, outside].map(f64::to_bits))
            .or_insert_with(|| {
                parts.surfaces.push(Surface {
                    reflectance: Reflectance::Constant(reflectivity),
                    outside_index: outside,
                    inside_index: (inside != indices[0]).then_some(inside),
                    roughness: 0.0,
                });
                parts.surfaces.len() as u32 - 1
            });
    }
    Ok(())
}
