//! The `[ase]` table: what is computed, and how closely.

use photora_ase::{Sampling, Sites};
use photora_medium::{Material, Mesh, Weighting};

use super::WAVELENGTH;
use crate::ase::rows::Rows;
use crate::case::kinds::{Choice, Count, Flag, Kind, List, Measure, Text, unit_error};
use crate::case::{Item, Table};
use crate::error::Result;

const KEYS: &[&str] = &[
    "tolerance",
    "reflections",
    "spectrum",
    "min_rays",
    "max_rays",
    "sites",
    "bands",
    "enabled",
];
const WEIGHTINGS: Choice<'_, Weighting> = Choice(&[
    ("weighted", Weighting::Weighted),
    ("flat", Weighting::Flat),
    ("flat-all", Weighting::FlatAllRows),
    ("mono", Weighting::Mono),
]);
pub(in crate::ase) const TOLERANCE: Measure = Measure::new("", 1e-6, 0.5);
const MOST_BANDS: usize = 4096;
/// Each takes some 70 bytes while the bands are solved.
const MOST_BAND_VALUES: usize = 20_000_000;

pub(super) struct Settings<'a> {
    table: Table<'a>,
    pub enabled: bool,
    pub reflections: bool,
    pub weighting: Weighting,
    pub sampling: Sampling,
}

impl<'a> Settings<'a> {
    pub fn read(root: &Table<'a>, is_timed: bool) -> Result<Self> {
        let table = root.table_or_empty("ase", KEYS)?;
        let mut sampling = if is_timed {
            photora_amplifier::Ase::default().sampling
        } else {
            Sampling::default()
        };
        sampling.tolerance = table.or("tolerance", TOLERANCE, sampling.tolerance)?;
        sampling.least_rays = table.or(
            "min_rays",
            Count(0, Sampling::MOST_RAYS),
            sampling.least_rays,
        )?;
        sampling.greatest_rays = table.or(
            "max_rays",
            Count(1, Sampling::MOST_RAYS),
            sampling.greatest_rays.max(sampling.least_rays),
        )?;
        if sampling.greatest_rays < sampling.least_rays {
            return Err(table.error_at("max_rays", "`max_rays` is less than `min_rays`"));
        }
        Ok(Self {
            enabled: !is_timed || table.or("enabled", Flag, true)?,
            reflections: table.or("reflections", Flag, true)?,
            weighting: table.or("spectrum", WEIGHTINGS, Weighting::Weighted)?,
            sampling,
            table,
        })
    }

    pub fn sites(&self, mesh: &Mesh) -> Result<Sites> {
        let is_extruded = matches!(mesh, Mesh::Prisms(_));
        match self.table.or(
            "sites",
            Choice(&[("points", true), ("cells", false)]),
            is_extruded,
        )? {
            true if !is_extruded => Err(self
                .table
                .error_at("sites", "a mesh of tetrahedra has its results in cells")),
            true => Ok(Sites::Points),
            false => Ok(Sites::Cells),
        }
    }

    /// Empty if the flux is not to be resolved by wavelength.
    pub fn band_edges_nm(&self, mesh: &Mesh, materials: &[Material]) -> Result<Vec<f64>> {
        let sites = self.sites(mesh)?;
        let Some(item) = self.table.item("bands") else {
            return Ok(Vec::new());
        };
        let edges = match item.as_text() {
            Some("rows") => item.read(Text).map(|_| Rows::of(materials).edges_nm)?,
            Some(_) => edges_from_text(&item)?,
            None => item.read(List(WAVELENGTH))?,
        };
        if edges.len() < 2 || edges.windows(2).any(|pair| pair[0] >= pair[1]) {
            return Err(item.error("bands need at least two edges, in ascending order"));
        }
        let sites = if matches!(sites, Sites::Points) {
            mesh.point_count()
        } else {
            mesh.cell_count()
        };
        let bands = edges.len() - 1;
        if bands > MOST_BANDS.min(MOST_BAND_VALUES / sites) {
            let room = match bands > MOST_BANDS {
                true => format!("a case can have at most {MOST_BANDS}"),
                false => format!("this mesh can have at most {}", MOST_BAND_VALUES / sites),
            };
            return Err(item
                .error(format!("these are {bands} bands, and {room}"))
                .help("give fewer edges, as in \"900nm:1100nm:21\""));
        }
        Ok(edges)
    }
}

fn edges_from_text(item: &Item<'_>) -> Result<Vec<f64>> {
    let text = item.read(Text)?;
    let edges = photora_units::parse_list(&text, "nm").map_err(|error| {
        unit_error(item, error).help("`bands` is \"rows\", or edges such as \"900nm:1100nm:21\"")
    })?;
    match edges.iter().all(|&edge| WAVELENGTH.admits(edge)) {
        true => Ok(edges),
        false => Err(item.error(format!(
            "each edge must be {}, {}",
            WAVELENGTH.expected(),
            WAVELENGTH.bounds()
        ))),
    }
}
