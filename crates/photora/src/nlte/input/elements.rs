//! Reads `[[element]]` and `[model]`.

use std::cmp::Reverse;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use photora_atomic::kinetic::{self, KineticModel, Limits, ModelOptions, ModelPlan};
use photora_nlte::Settings;
use photora_nlte::large::{check_database, check_workspace};

use crate::case::Table;
use crate::case::kinds::{Choice, Count, Flag, Measure, OneOrMore, Path, Text};
use crate::error::{Error, Result};

const KEYS: &[&str] = &["symbol", "share", "data", "charges"];
const MODEL_KEYS: &[&str] = &[
    "size",
    "dn0",
    "highest_shell",
    "excited_electrons",
    "core_reach",
    "core_depth",
];
const MOST_ELEMENTS: usize = 32;
/// Far more than the transitions of a built-in level take in the database: it has some 60.
const MOST_BYTES_PER_LEVEL: usize = 16 << 10;

/// An element whose keys have been read. To make or read its model may take seconds.
pub struct Element<'a> {
    table: Table<'a>,
    source: Source,
    charges: Option<RangeInclusive<usize>>,
}

enum Source {
    BuiltIn(Box<ModelPlan>),
    /// With the atomic number that the case names.
    Files(Vec<PathBuf>, Option<usize>),
}

/// The elements and their shares of the ions, in the order of the case.
pub fn read<'a>(root: &Table<'a>, settings: &Settings) -> Result<(Vec<Element<'a>>, Vec<f64>)> {
    let tables = root.tables("element", KEYS)?;
    if tables.is_empty() {
        return Err(root.missing(
            "element",
            "a table such as { symbol = \"Fe\" }, or a list of them",
        ));
    }
    if let Some(table) = tables.get(MOST_ELEMENTS) {
        return Err(table.error(format!("a mixture has at most {MOST_ELEMENTS} elements")));
    }
    let (mut elements, mut shares) = (Vec::new(), Vec::new());
    for table in tables {
        let charges = read_charges(&table)?;
        let source = read_source(root, &table, charges.clone(), settings)?;
        shares.push(table.or("share", Measure::new("", 1e-30, 1e30), 1.0)?);
        elements.push(Element {
            table,
            source,
            charges,
        });
    }
    let total: f64 = shares.iter().sum();
    Ok((elements, shares.iter().map(|share| share / total).collect()))
}

pub fn make_models(
    root: &Table<'_>,
    elements: &[Element<'_>],
    settings: &Settings,
    warnings: &mut Vec<String>,
) -> Result<Vec<Arc<KineticModel>>> {
    for element in elements {
        element.check_database(root, settings)?;
    }
    let mut models = Vec::<Arc<KineticModel>>::new();
    for element in elements {
        let (table, mut model) = (&element.table, element.model(root, warnings)?);
        if let Some(charges) = element.charges.clone() {
            model =
                (model.with_charges(charges)).map_err(|error| table.error_at("charges", error))?;
        }
        if models.iter().any(|known| known.symbol() == model.symbol()) {
            return Err(table.error_at("symbol", format!("{} is given twice", model.symbol())));
        }
        models.push(Arc::new(model));
    }
    Ok(models)
}

impl Element<'_> {
    fn model(&self, root: &Table<'_>, warnings: &mut Vec<String>) -> Result<KineticModel> {
        match &self.source {
            Source::BuiltIn(plan) => {
                let model = plan.build(root.threads(), root.interrupt());
                (model.map_err(|error| model_error(root, &self.table, error))?)
                    .ok_or_else(Error::interrupted)
            }
            Source::Files(paths, named) => {
                let loaded = photora_formats::read_kinetic_model(paths)?;
                if named.is_some_and(|number| number != loaded.value.atomic_number()) {
                    let symbol = loaded.value.symbol();
                    return Err(self
                        .table
                        .error_at("symbol", format!("the `data` are of {symbol}")));
                }
                warnings.extend(loaded.warnings);
                Ok(loaded.value)
            }
        }
    }

    /// If the database's budget may be too small, makes only the ions with the most levels to find out.
    fn check_database(&self, root: &Table<'_>, settings: &Settings) -> Result<()> {
        const IONS: usize = 3;
        let Source::BuiltIn(plan) = &self.source else {
            return Ok(());
        };
        let counts = plan.level_counts();
        let kept = self.charges.clone().unwrap_or(0..=counts.len() - 1);
        let (Some(symbol), Some(kept_counts)) =
            (kinetic::symbol(counts.len() - 1), counts.get(kept.clone()))
        else {
            return Ok(());
        };
        // The last ion that is kept loses its ionization.
        let mut charges: Vec<_> = (*kept.start()..*kept.end()).collect();
        charges.sort_by_key(|&charge| Reverse(counts[charge]));
        charges
            .retain(|&charge| 2 * counts[charge] * MOST_BYTES_PER_LEVEL > settings.database_bytes);
        let ions = charges.iter().take(IONS).map(|&charge| plan.ion(charge));
        check_database(symbol, kept_counts.iter().sum(), ions, settings).map_err(|error| match root
            .item("memory")
        {
            Some(item) => item.error(error),
            None => model_error(root, &self.table, error),
        })
    }
}

/// An error about the built-in model of the element in `table`.
fn model_error(root: &Table<'_>, table: &Table<'_>, cause: impl Display) -> Error {
    match root.item("model") {
        Some(item) => item.error(cause),
        None => table.error_at("symbol", cause),
    }
}

fn read_charges(table: &Table<'_>) -> Result<Option<RangeInclusive<usize>>> {
    let charges = OneOrMore(Count(0, kinetic::MAX_ATOMIC_NUMBER as u64));
    match table.get("charges", charges)?.as_deref() {
        None => Ok(None),
        Some(&[least @ most] | &[least, most]) => Ok(Some(least as usize..=most as usize)),
        Some(_) => Err(table.error_at(
            "charges",
            "`charges` is one charge, or the least and the greatest",
        )),
    }
}

fn read_source(
    root: &Table<'_>,
    table: &Table<'_>,
    charges: Option<RangeInclusive<usize>>,
    settings: &Settings,
) -> Result<Source> {
    let named = table
        .has("symbol")
        .then(|| read_symbol(table))
        .transpose()?;
    let Some(paths) = table.get("data", OneOrMore(Path))? else {
        let number =
            named.ok_or_else(|| table.missing("symbol", "such as \"Fe\"; or give `data` files"))?;
        let is_covered = number <= kinetic::MAX_BUILT_IN_ATOMIC_NUMBER;
        let plan =
            ModelPlan::new(number, read_options(root)?).map_err(|error| match is_covered {
                true => model_error(root, table, error),
                false => table.error_at("symbol", error),
            })?;
        let counts = plan.level_counts().get(charges.unwrap_or(0..=number));
        if let (Some(symbol), Some(counts)) = (kinetic::symbol(number), counts) {
            check_workspace(symbol, counts, settings)
                .map_err(|error| model_error(root, table, error))?;
        }
        return Ok(Source::BuiltIn(plan.into()));
    };
    Ok(Source::Files(paths, named))
}

/// The atomic number, which may also stand for the symbol.
fn read_symbol(table: &Table<'_>) -> Result<usize> {
    let numbers = Count(1, kinetic::MAX_ATOMIC_NUMBER as u64);
    if table.item("symbol").is_some_and(|item| !item.is_word()) {
        return Ok(table.need("symbol", numbers)? as usize);
    }
    let symbol = table.need("symbol", Text)?;
    kinetic::atomic_number(symbol.trim()).ok_or_else(|| {
        (table.error_at("symbol", format!("`{symbol}` is not an element from H to U")))
            .help("write a symbol such as Fe; a mixture has an [[element]] for each, or --element C:1,H:2")
    })
}

fn read_options(root: &Table<'_>) -> Result<ModelOptions> {
    let table = root.table_or_empty("model", MODEL_KEYS)?;
    let size = table.or("size", Choice(&Limits::sizes()), Limits::default())?;
    let limit = |key, least, most, default| {
        Ok::<_, crate::Error>(table.or(key, Count(least, most), default as u64)? as usize)
    };
    Ok(ModelOptions {
        limits: Limits {
            highest_shell: limit("highest_shell", 2, 10, size.highest_shell)?,
            excited_electrons: limit("excited_electrons", 1, 6, size.excited_electrons)?,
            core_reach: limit("core_reach", 0, 9, size.core_reach)?,
            core_depth: limit("core_depth", 1, 5, size.core_depth)?,
        },
        in_shell: table.or("dn0", Flag, true)?,
    })
}
