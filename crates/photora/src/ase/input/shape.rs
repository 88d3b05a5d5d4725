//! The mesh of a shape, with the extent of its `[cladding]` and `[caps]`.

use photora_medium::{MAX_CELLS, MeshPlan, Outline, PlaneMesh, PrismMesh, Refinement, Region};

use super::geometry::{Geometry, Origin, Shape, length_unit_cm, radius_cm};
use super::{LENGTH, LENGTH_OR_ZERO, POSITION};
use crate::case::Table;
use crate::case::kinds::{Choice, Count, List, Measure, Tuple};
use crate::error::Result;

const REFINE_KEYS: &[&str] = &[
    "mesh_size",
    "centre",
    "radius",
    "diameter",
    "inner_radius",
    "width",
    "height",
];
const DEFAULT_LAYERS: u64 = 8;
const MOST_LAYERS: u64 = 100_000;
/// The default mesh has this many edges across its greatest extent.
const DEFAULT_EDGES_ACROSS: f64 = 20.0;

/// The mesh that was made last, which the cases of a sweep mostly share.
#[derive(Default)]
pub(super) struct LastPlane(Option<(MeshPlan, PlaneMesh)>);

impl LastPlane {
    fn mesh(&mut self, plan: MeshPlan, table: &Table<'_>) -> Result<&PlaneMesh> {
        let plane = match self.0.take().filter(|(last, _)| *last == plan) {
            Some((_, plane)) => plane,
            None => plan.mesh().map_err(|error| table.error(error))?,
        };
        Ok(&self.0.insert((plan, plane)).1)
    }
}

pub(super) fn read<'a>(
    root: &Table<'a>,
    table: &Table<'a>,
    edges: impl FnOnce([f64; 2]) -> Vec<Region>,
    last: &mut LastPlane,
) -> Result<Geometry<'a>> {
    let (outline, extent_cm) = read_outline(table)?;
    let thickness_cm = table.need("thickness", LENGTH)?;
    let cladding = root.table("cladding", &["width", "absorption", "index"])?;
    let caps = root.table("caps", &["bottom", "top", "index", "loss"])?;
    let caps_cm = match &caps {
        Some(caps) if !caps.has("bottom") && !caps.has("top") => {
            return Err(caps.missing("top", "a thickness, and so is `bottom`"));
        }
        Some(caps) => [
            caps.or("bottom", LENGTH_OR_ZERO, 0.0)?,
            caps.or("top", LENGTH_OR_ZERO, 0.0)?,
        ],
        None => [0.0; 2],
    };
    let plan = MeshPlan {
        conforming: edges(centroid_cm(&outline)),
        outline,
        edge_length_cm: table.or("mesh_size", LENGTH, extent_cm / DEFAULT_EDGES_ACROSS)?,
        refinements: table
            .tables("refine", REFINE_KEYS)?
            .iter()
            .map(read_refinement)
            .collect::<Result<_>>()?,
        cladding_width_cm: cladding
            .as_ref()
            .map_or(Ok(0.0), |cladding| cladding.need("width", LENGTH_OR_ZERO))?,
    };
    let layers = read_layers(table, caps_cm.map(|cap_cm| cap_cm / thickness_cm))?;
    let layer_cm = thickness_cm / layers as f64;
    let cap_layers = caps_cm.map(|cap_cm| (cap_cm / layer_cm).round() as usize);
    let all_layers = layers
        .saturating_add(cap_layers[0])
        .saturating_add(cap_layers[1]);
    if all_layers > MOST_LAYERS as usize {
        let cause = format!("with its caps, the mesh would have more than {MOST_LAYERS} layers");
        return Err(table.error_at("layers", cause));
    }
    let plane = last.mesh(plan, table)?;
    if all_layers.saturating_mul(plane.is_cladding.len()) > MAX_CELLS {
        let cause = format!("the mesh would have more than {MAX_CELLS} cells");
        return Err(table.error_at("layers", cause));
    }
    let prisms = |layers| {
        PrismMesh::new(plane.mesh.clone(), layers, layer_cm)
            .map_err(|error| table.error_at("thickness", error))
    };
    let (mesh, uncapped) = (prisms(all_layers)?.into(), prisms(layers)?.into());
    let origin = Origin::Shape(Shape {
        cladding,
        is_cladding: plane.is_cladding.clone(),
        caps,
        cap_layers,
        uncapped,
    });
    Ok(Geometry { mesh, origin })
}

/// By the shoelace formula. An outline without area gets the origin, and is refused when it is meshed.
fn centroid_cm(outline: &Outline) -> [f64; 2] {
    let Outline::Polygon { corners_cm } = outline else {
        return [0.0; 2];
    };
    let (mut twice_area, mut moments) = (0.0, [0.0; 2]);
    for (from, to) in corners_cm.iter().zip(corners_cm.iter().cycle().skip(1)) {
        let cross = from[0] * to[1] - to[0] * from[1];
        twice_area += cross;
        moments = [0, 1].map(|axis| moments[axis] + cross * (from[axis] + to[axis]));
    }
    if twice_area.is_normal() {
        moments.map(|moment| moment / (3.0 * twice_area))
    } else {
        [0.0; 2]
    }
}

/// The outline and its greatest extent along x or y.
fn read_outline(table: &Table<'_>) -> Result<(Outline, f64)> {
    match table.need(
        "shape",
        Choice(&["disk", "rectangle", "polygon"].map(|word| (word, word))),
    )? {
        "disk" => radius_cm(table).map(|radius_cm| (Outline::Disk { radius_cm }, 2.0 * radius_cm)),
        "rectangle" => {
            let (width_cm, height_cm) =
                (table.need("width", LENGTH)?, table.need("height", LENGTH)?);
            Ok((
                Outline::Rectangle {
                    width_cm,
                    height_cm,
                },
                width_cm.max(height_cm),
            ))
        }
        _ => {
            let (coordinate, unit_cm) = match table.has("length_unit") {
                true => (Measure::new("", -1e12, 1e12), length_unit_cm(table)?),
                false => (POSITION, 1.0),
            };
            let corners = table.need("corners", List(Tuple::<2>(coordinate)))?;
            if corners.len() < 3 {
                return Err(table.error_at("corners", "a polygon needs at least 3 corners"));
            }
            let corners_cm: Vec<_> = corners
                .iter()
                .map(|corner| corner.map(|value| value * unit_cm))
                .collect();
            let extent = |axis: usize| {
                let values = corners_cm.iter().map(|corner| corner[axis]);
                values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
            };
            let extent_cm = extent(0).max(extent(1));
            Ok((Outline::Polygon { corners_cm }, extent_cm))
        }
    }
}

fn read_refinement(table: &Table<'_>) -> Result<Refinement> {
    let centre_cm = table.or("centre", Tuple(POSITION), [0.0; 2])?;
    let region = if table.has("width") || table.has("height") {
        Region::Rectangle {
            centre_cm,
            width_cm: table.need("width", LENGTH)?,
            height_cm: table.need("height", LENGTH)?,
        }
    } else {
        let radius_cm = radius_cm(table)?;
        match table.get(
            "inner_radius",
            Measure {
                most: radius_cm,
                ..LENGTH
            },
        )? {
            Some(inner_radius_cm) => Region::Ring {
                centre_cm,
                inner_radius_cm,
                outer_radius_cm: radius_cm,
            },
            None => Region::Disk {
                centre_cm,
                radius_cm,
            },
        }
    };
    Ok(Refinement {
        region,
        edge_length_cm: table.need("mesh_size", LENGTH)?,
    })
}

/// All layers are equally thick, so each cap, given as a share of the thickness, must be a whole number of them.
fn read_layers(table: &Table<'_>, caps: [f64; 2]) -> Result<usize> {
    let fits = |layers: &u64| {
        caps.iter()
            .map(|cap| cap * *layers as f64)
            .all(|count| (count - count.round()).abs() <= 1e-6 * count)
    };
    let first_fit = |from: u64| (from..=from + 200).find(fits);
    let layers = table.or(
        "layers",
        Count(1, MOST_LAYERS),
        first_fit(DEFAULT_LAYERS).unwrap_or(DEFAULT_LAYERS),
    )?;
    if fits(&layers) {
        return Ok(layers as usize);
    }
    let error = table.error_at(
        "layers",
        format!("with {layers} layers, a cap is not a whole number of layers thick"),
    );
    Err(match first_fit(layers) {
        Some(layers) => error.help(format!("layers = {layers} would fit")),
        None => error.help("round the caps' thickness to a simple fraction of `thickness`"),
    })
}
