//! The result of `--check`: each list once, for the terminal, the report and the summary.

use photora_detector::{Detector, DetectorError, Origin, PlacementId, Shape};
use photora_geometry::Overlap;
use photora_optical::{describe_material, describe_surface};
use photora_report::{Section, Table, number};
use serde_json::{Map, Value, json};

use crate::solver::{Output, Picture};

/// The terminal and the report show this many rows of a list, and the summary ten times as many.
const MOST_ROWS: usize = 1000;
/// A wider cell pushes the rest of its own line aside.
const WIDEST_COLUMN: usize = 36;

/// What is wrong with a detector.
pub(in crate::optical) struct Findings {
    /// Each would stop a run.
    pub faults: Vec<DetectorError>,
    /// `None` if a fault of the geometry prevented the search.
    pub overlaps: Option<Vec<Overlap>>,
    /// Their number, if a run could start.
    pub sensors: Option<usize>,
}

impl Findings {
    pub fn is_clean(&self) -> bool {
        self.faults.is_empty() && self.overlaps.as_ref().is_some_and(Vec::is_empty)
    }
}

/// Rows of cells under the keys that they have in the summary.
struct List {
    key: &'static str,
    title: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<Value>>,
}

pub(in crate::optical) fn describe(output: &mut Output, detector: &Detector, findings: &Findings) {
    let overlaps = findings.overlaps.as_deref();
    let faults = findings.faults.iter();
    let lists = [
        volumes(detector),
        materials(detector),
        surfaces(detector),
        list_overlaps(detector, overlaps.unwrap_or_default()),
        List {
            key: "unsupported",
            title: "Unsupported or wrong",
            columns: &["where", "cause"],
            rows: faults
                .map(|fault| vec![place(&fault.origin), json!(fault.cause)])
                .collect(),
        },
    ];
    let lines = lists.iter().flat_map(List::lines);
    output.picture = Some(Picture::Lines(lines.collect()));
    let shown = lists.iter().rev().filter(|list| !list.rows.is_empty());
    output.sections.extend(shown.map(List::section));
    let entries = lists.iter().map(|list| (list.key.into(), list.json()));
    output
        .details
        .insert("check".into(), Value::Object(entries.collect()));

    let figures = [
        (
            "faults",
            "Unsupported or wrong",
            Some(findings.faults.len()),
        ),
        ("overlaps", "Overlaps", overlaps.map(<[_]>::len)),
        ("sensors", "Sensors", findings.sensors),
    ];
    for (name, description, value) in figures {
        output.figure(
            name,
            description,
            value.map_or(f64::NAN, |value| value as f64),
            "1",
        );
    }
    output.verdict = match (findings.faults.first(), overlaps) {
        (Some(first), None) => format!("Photons cannot be followed, nor overlaps sought: {first}"),
        (Some(first), _) => format!("Photons cannot be followed: {first}"),
        (None, Some([_, ..])) => "Volumes overlap, so what light does there is not defined.".into(),
        (None, _) => "Everything is supported, and sampling found no overlap.".into(),
    };
}

fn volumes(detector: &Detector) -> List {
    // A volume's daughters come before it.
    let mut copies = vec![0u64; detector.volumes.len()];
    copies[detector.placements[detector.world].volume] = 1;
    for (mother, volume) in detector.volumes.iter().enumerate().rev() {
        for &daughter in &volume.daughters {
            let daughter = detector.placements[daughter].volume;
            copies[daughter] = copies[daughter].saturating_add(copies[mother]);
        }
    }
    let placed = detector
        .volumes
        .iter()
        .zip(copies)
        .rev()
        .filter(|(_, copies)| *copies > 0);
    let rows = placed.map(|(volume, copies)| {
        let solid = &detector.solids[volume.solid];
        vec![
            json!(volume.name),
            json!(copies),
            json!(format!("{} ({})", solid.name, shape_name(&solid.shape))),
            json!(detector.materials[volume.material].name),
            json!(volume.skin.map(|skin| &detector.surfaces[skin].name)),
            json!(volume.is_sensitive().then_some("SensDet")),
        ]
    });
    List {
        key: "volumes",
        title: "Volumes",
        columns: &["name", "copies", "solid", "material", "skin", "tag"],
        rows: rows.collect(),
    }
}

fn shape_name(shape: &Shape) -> &str {
    match shape {
        Shape::Box { .. } => "box",
        Shape::Cone { inner, outer, .. } if inner[0] == inner[1] && outer[0] == outer[1] => "tube",
        Shape::Cone { .. } => "cone",
        Shape::CutTube { .. } => "cut tube",
        Shape::Sphere { .. } => "sphere",
        Shape::Torus { .. } => "torus",
        Shape::Ellipsoid { .. } => "ellipsoid",
        Shape::EllipticalTube { .. } => "elliptical tube",
        Shape::EllipticalCone { .. } => "elliptical cone",
        Shape::Paraboloid { .. } => "paraboloid",
        Shape::Hyperboloid { .. } => "hyperboloid",
        Shape::Revolved { sides: None, .. } => "polycone",
        Shape::Revolved { .. } => "polyhedra",
        Shape::Trapezoid { .. } => "trapezoid",
        Shape::Extruded { .. } => "extrusion",
        Shape::Tessellated { .. } => "tessellated",
        Shape::Boolean { .. } => "Boolean",
        Shape::Transformed(_) => "scaled or reflected",
        Shape::Unsupported(tag) => tag,
    }
}

fn materials(detector: &Detector) -> List {
    let used = detector
        .materials
        .iter()
        .zip(detector.used().materials)
        .filter(|(_, is_used)| *is_used);
    let rows =
        used.map(|(material, _)| vec![json!(material.name), json!(describe_material(material))]);
    List {
        key: "materials",
        title: "Materials",
        columns: &["name", "optics"],
        rows: rows.collect(),
    }
}

fn surfaces(detector: &Detector) -> List {
    let mut uses = vec![[0usize; 2]; detector.surfaces.len()];
    for skin in detector.volumes.iter().filter_map(|volume| volume.skin) {
        uses[skin][0] += 1;
    }
    for border in &detector.borders {
        uses[border.surface][1] += 1;
    }
    let is_used = detector.used().surfaces;
    let rows = (0..uses.len()).filter(|&id| is_used[id]).map(|id| {
        let (surface, [skins, borders]) = (&detector.surfaces[id], uses[id]);
        vec![
            json!(surface.name),
            json!(skins),
            json!(borders),
            json!(describe_surface(surface)),
        ]
    });
    List {
        key: "surfaces",
        title: "Surfaces",
        columns: &["name", "skins", "borders", "optics"],
        rows: rows.collect(),
    }
}

fn list_overlaps(detector: &Detector, overlaps: &[Overlap]) -> List {
    let name = |placement: PlacementId| {
        let placement = &detector.placements[placement];
        json!(format!("{}#{}", placement.name, placement.copy_number))
    };
    let row = |overlap: &Overlap| {
        vec![
            name(overlap.placement),
            json!(if overlap.with_mother {
                "sticks out of"
            } else {
                "overlaps"
            }),
            name(overlap.other),
            json!(overlap.depth_mm),
            json!(overlap.point_mm),
            place(&detector.placements[overlap.placement].origin),
        ]
    };
    List {
        key: "overlaps",
        title: "Overlaps",
        columns: &["placement", "how", "other", "depth_mm", "point_mm", "where"],
        rows: overlaps.iter().map(row).collect(),
    }
}

fn place(origin: &Origin) -> Value {
    let file = origin.file.as_ref().and_then(|file| file.file_name());
    json!(file.map(|file| format!("{}, line {}", file.display(), origin.line)))
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(real) if real.is_f64() => number(real.as_f64().unwrap_or_default(), 5),
        Value::Array(values) => Vec::from_iter(values.iter().map(cell)).join(", "),
        other => other.to_string(),
    }
}

impl List {
    /// The header, and the rows that are shown.
    fn cells(&self) -> Vec<Vec<String>> {
        let header = self
            .columns
            .iter()
            .map(|column| column.replace('_', ", "))
            .collect();
        let rows = self
            .rows
            .iter()
            .take(MOST_ROWS)
            .map(|row| row.iter().map(cell).collect());
        std::iter::once(header).chain(rows).collect()
    }

    fn heading(&self) -> String {
        match self.rows.len() {
            0 => format!("{}: none", self.title),
            rows @ ..=MOST_ROWS => format!("{}: {rows}", self.title),
            rows => format!("{}: the first {MOST_ROWS} of {rows}", self.title),
        }
    }

    fn lines(&self) -> Vec<String> {
        let cells = if self.rows.is_empty() {
            Vec::new()
        } else {
            self.cells()
        };
        let width = |column: usize| {
            let widths = cells.iter().map(|row| row[column].chars().count());
            widths
                .filter(|&width| width <= WIDEST_COLUMN)
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.columns.len()).map(width).collect();
        let line = |row: &Vec<String>| {
            let padded = row
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| format!("  {cell:width$}"));
            padded.collect::<String>().trim_end().to_owned()
        };
        let lines = std::iter::once(self.heading()).chain(cells.iter().map(line));
        lines.chain([String::new()]).collect()
    }

    fn section(&self) -> Section {
        let mut cells = self.cells().into_iter();
        let table = Table::new(cells.next().unwrap_or_default());
        Section::new(self.heading()).with(cells.fold(table, Table::row))
    }

    fn json(&self) -> Value {
        let object = |row: &Vec<Value>| {
            let keys = self.columns.iter().map(|&column| column.to_owned());
            Value::Object(Map::from_iter(keys.zip(row.iter().cloned())))
        };
        self.rows.iter().take(10 * MOST_ROWS).map(object).collect()
    }
}
