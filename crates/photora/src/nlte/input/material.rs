//! Reads all that holds for every zone.

use std::sync::Arc;

use photora_atomic::kinetic::KineticModel;
use photora_nlte::opacity::{Groups, MAX_BINS};
use photora_nlte::{LineRates, Lowering, Settings};
use serde_json::{Value as Json, json};

use super::elements::{self, Element};
use crate::case::kinds::{Choice, Flag, Kind, Measure, unit_error};
use crate::case::{Item, Table};
use crate::cells::{Column, ENERGY, read_edges};
use crate::error::Result;
use crate::nlte::conditions::Condition;

const KINETICS_KEYS: &[&str] = &[
    "lowering",
    "line_rates",
    "tolerance",
    "step_tolerance",
    "negligible_fraction",
];
const MOST_RADIATION_GROUPS: usize = 10_000;

pub struct Material {
    pub models: Vec<Arc<KineticModel>>,
    /// Of the ions, by number. Their sum is 1.
    pub shares: Vec<f64>,
    pub settings: Settings,
    /// Empty unless the radiation comes in groups.
    pub radiation_edges_ev: Vec<f64>,
    /// Those of the opacities.
    pub groups: Option<Groups>,
    pub eos: bool,
    /// Whether a solve yields the derivative of the energy by density.
    pub compression: bool,
    /// Whether it yields the populations.
    pub populations: bool,
}

impl Material {
    /// `eos` is the default of that key.
    pub fn read(
        root: &Table<'_>,
        output: &Table<'_>,
        eos: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut material, elements) = Self::read_keys(root, output, eos)?;
        material.models = elements::make_models(root, &elements, &material.settings, warnings)?;
        Ok(material)
    }

    /// The material as yet without its models, and the elements to make them from.
    pub(super) fn read_keys<'a>(
        root: &Table<'a>,
        output: &Table<'_>,
        eos: bool,
    ) -> Result<(Self, Vec<Element<'a>>)> {
        let (settings, eos) = (read_settings(root)?, output.or("eos", Flag, eos)?);
        let radiation = root.table("radiation", &["energy"])?;
        let radiation = radiation.as_ref().map(read_radiation_edges);
        let radiation_edges_ev = radiation.transpose()?.unwrap_or_default();
        let opacity = root.table("opacity", &["energy", "bins_per_decade"])?;
        let groups = opacity.as_ref().map(read_groups).transpose()?;
        let (elements, shares) = elements::read(root, &settings)?;
        let material = Self {
            models: Vec::new(),
            shares,
            settings,
            radiation_edges_ev,
            groups,
            eos,
            compression: false,
            populations: true,
        };
        Ok((material, elements))
    }

    pub fn level_count(&self) -> usize {
        self.models.iter().map(|model| model.level_count()).sum()
    }

    /// The length of a row of fractions: the charges 0 to Z of each element in turn.
    pub fn ion_count(&self) -> usize {
        self.models
            .iter()
            .map(|model| model.atomic_number() + 1)
            .sum()
    }

    /// Empty without opacities.
    pub fn edges_ev(&self) -> &[f64] {
        self.groups.as_ref().map_or(&[], Groups::edges_ev)
    }

    pub fn group_count(&self) -> Option<usize> {
        self.edges_ev().len().checked_sub(1)
    }

    /// The values that a zone has of a condition; none for intensities without groups.
    pub fn width(&self, condition: Condition) -> Option<usize> {
        match condition {
            Condition::Shares => Some(self.shares.len()),
            Condition::Intensity => self.radiation_edges_ev.len().checked_sub(1),
            _ => Some(1),
        }
    }

    /// The fraction of each ion of the models, from a row of populations of any scale.
    pub fn ion_fractions(&self, mut populations: &[f64]) -> Vec<f64> {
        let mut fractions = Vec::new();
        for model in &self.models {
            let total: f64 = populations[..model.level_count()].iter().sum();
            for ion in model.ions() {
                let own;
                (own, populations) = populations.split_at(ion.levels.len());
                fractions.push(own.iter().sum::<f64>() / total);
            }
        }
        fractions
    }

    /// Each element in its first level, and the share `seed` of a neutral one in its first ion.
    pub fn ground_populations(&self, seed: f64) -> Vec<f64> {
        let of_element = |model: &Arc<KineticModel>| {
            let mut populations = vec![0.0; model.level_count()];
            populations[0] = 1.0;
            if let Some(level) = model
                .levels()
                .position(|(charge, _)| charge > 0)
                .filter(|&level| level > 0)
            {
                (populations[0], populations[level]) = (1.0 - seed, seed);
            }
            populations
        };
        self.models.iter().flat_map(of_element).collect()
    }
}

/// Falling edges would leave the order of the intensities in doubt.
fn read_radiation_edges(table: &Table<'_>) -> Result<Vec<f64>> {
    let edges_ev = read_edges(table, "energy", MOST_RADIATION_GROUPS)?;
    match table.item("energy") {
        Some(item) if Column::read(&item, ENERGY)?.whole()? != edges_ev => {
            Err(item.error("the groups of the radiation must rise in energy"))
        }
        _ => Ok(edges_ev),
    }
}

fn read_groups(table: &Table<'_>) -> Result<Groups> {
    let groups = Groups::new(read_edges(table, "energy", MAX_BINS)?)
        .map_err(|error| table.error_at("energy", error))?;
    let bins = table.or(
        "bins_per_decade",
        Measure::new("", 10.0, 1e5),
        Groups::BINS_PER_DECADE,
    )?;
    (groups.with_bins_per_decade(bins)).map_err(|error| table.error_at("bins_per_decade", error))
}

fn read_settings(root: &Table<'_>) -> Result<Settings> {
    const LOWERINGS: Choice<'_, Lowering> = Choice(&[
        ("stewart-pyatt", Lowering::StewartPyatt),
        ("ecker-kroll", Lowering::EckerKroll),
        ("none", Lowering::None),
    ]);
    const LINE_RATES: Choice<'_, LineRates> = Choice(&[
        ("centre", LineRates::Centre),
        ("center", LineRates::Centre),
        ("profile", LineRates::Profile),
    ]);
    let (kinetics, default) = (
        root.table_or_empty("kinetics", KINETICS_KEYS)?,
        Settings::default(),
    );
    let memory = root.table_or_empty("memory", &["workspace", "database"])?;
    let number =
        |key, least, most, default| kinetics.or(key, Measure::new("", least, most), default);
    Ok(Settings {
        lowering: kinetics.or("lowering", LOWERINGS, default.lowering)?,
        line_rates: kinetics.or("line_rates", LINE_RATES, default.line_rates)?,
        tolerance: number("tolerance", 1e-12, 0.1, default.tolerance)?,
        step_tolerance: number("step_tolerance", 1e-9, 1.0, default.step_tolerance)?,
        negligible_fraction: number(
            "negligible_fraction",
            0.0,
            1e-6,
            default.negligible_fraction,
        )?,
        workspace_bytes: memory.or("workspace", Bytes, default.workspace_bytes)?,
        database_bytes: memory.or("database", Bytes, default.database_bytes)?,
    })
}

/// An amount of memory, such as `500 MB` or `2 GiB`.
struct Bytes;

const BYTE_UNITS: [(&str, usize); 9] = [
    ("TiB", 1 << 40),
    ("TB", 1_000_000_000_000),
    ("GiB", 1 << 30),
    ("GB", 1_000_000_000),
    ("MiB", 1 << 20),
    ("MB", 1_000_000),
    ("KiB", 1 << 10),
    ("kB", 1000),
    ("B", 1),
];

impl Kind for Bytes {
    type Value = usize;

    fn expected(&self) -> String {
        "an amount of memory from 1 kB to 1000 TB, such as \"500 MB\" or \"2 GiB\"".into()
    }

    fn read(&self, item: &Item<'_>) -> Result<usize> {
        let quantity = photora_units::Quantity::parse(&item.node.label())
            .map_err(|error| unit_error(item, error))?;
        let unit = BYTE_UNITS
            .iter()
            .find(|(unit, _)| unit.eq_ignore_ascii_case(quantity.unit()));
        match unit.map(|&(_, bytes)| bytes as f64 * quantity.number()) {
            Some(bytes @ 1e3..=1e15) => Ok(bytes as usize),
            _ => Err(item.error(format!("`{}` must be {}", item.name(), self.expected()))),
        }
    }

    fn show(&self, &value: &usize) -> Json {
        let whole = BYTE_UNITS
            .into_iter()
            .find(|&(_, bytes)| value.is_multiple_of(bytes));
        json!(whole.map(|(unit, bytes)| format!("{} {unit}", value / bytes)))
    }
}
