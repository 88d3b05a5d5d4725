//! The `[camera]` table: how `render` looks at the detector.

use photora_optical::{Camera, Cut};

use super::POINT;
use super::source::read_vector;
use crate::case::Table;
use crate::case::kinds::{Choice, Count, Measure};
use crate::error::Result;

const KEYS: &[&str] = &["width", "height", "from", "zoom", "centre", "cut"];
const PIXELS: Count = Count(16, 8192);

pub(super) fn read(root: &Table<'_>) -> Result<Camera> {
    let table = root.table_or_empty("camera", KEYS)?;
    let defaults = Camera::default();
    let cuts = Choice(&[
        ("auto", Cut::Auto),
        ("none", Cut::None),
        ("wedge", Cut::Wedge),
    ]);
    Ok(Camera {
        size: [
            table.or("width", PIXELS, defaults.size[0].into())? as u32,
            table.or("height", PIXELS, defaults.size[1].into())? as u32,
        ],
        from: table
            .has("from")
            .then(|| read_vector(&table, "from", [0.0; 3]))
            .transpose()?,
        zoom: table.or("zoom", Measure::new("", 1e-2, 1e6), defaults.zoom)?,
        centre_mm: table.get("centre", POINT)?,
        cut: match table.item("cut") {
            Some(item) if item.is_list() => Cut::Half(read_vector(&table, "cut", [0.0; 3])?),
            _ => table.or("cut", cuts, defaults.cut)?,
        },
    })
}
