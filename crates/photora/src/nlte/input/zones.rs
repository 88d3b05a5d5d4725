//! The zones of a case: a `[grid]` of temperatures and densities, or the `[zones]` of a simulation.

use std::ops::Range;

use super::Material;
use super::time::MOST_STEPS;
use crate::case::kinds::{Flag, Path, Text};
use crate::case::{Item, Place, Table};
use crate::cells::{Agreement, Column, Field, history_check};
use crate::error::{Error, Result};
use crate::nlte::conditions::{Condition, Conditions, spell};

const MOST_GRID_POINTS: usize = 10_000_000;

/// The axes of a `[grid]`.
pub struct Grid {
    /// `Ne` or `Density`.
    pub density: Condition,
    pub densities: Vec<f64>,
    pub temperatures_ev: Vec<f64>,
}

pub struct ZoneSet {
    pub grid: Option<Grid>,
    /// As in the files. Unless they are a grid, the results have the zones along one axis.
    pub shape: Vec<usize>,
    /// The steps of the conditions' histories; 1 if they are constant.
    pub history: usize,
    fields: Vec<(Condition, Field)>,
    /// Whether the radiation is at the electrons' temperature.
    is_trad_te: bool,
}

impl ZoneSet {
    pub fn read(root: &Table<'_>, material: &Material, warnings: &mut Vec<String>) -> Result<Self> {
        let item = root.need_one_of(&["grid", "zones"])?;
        let is_grid = item.name() == "grid";
        let own_keys: &[_] = if is_grid { &[] } else { &["file", "history"] };
        let table = item.table(&[&Condition::ALL.map(Condition::key), own_keys].concat())?;
        let is_trad_te = table
            .item("trad")
            .is_some_and(|item| item.as_text() == Some("te"));
        if is_trad_te {
            table.need("trad", Text)?;
        }
        let may_change = !is_grid && root.has("time") && !table.has("file");
        let is_history = may_change && table.or("history", Flag, false)?;
        let read = |item: &Item<'_>, condition: Condition| {
            let scale = condition.scale();
            Column::read_shaped(item, scale, &|shape| match scale.has_rows {
                false if is_history => history_check(item, MOST_STEPS)(shape),
                false if is_grid && shape.iter().product::<usize>() > MOST_GRID_POINTS => {
                    Err(no_grid(&item.node.place))
                }
                _ => Ok(()),
            })
        };
        let mut columns = read_columns(&table, is_trad_te, &read, warnings)?;
        check_choices(&table, &columns, is_trad_te)?;
        let grid = is_grid.then(|| spread(&mut columns)).transpose()?;

        let (mut agreement, mut fields) = (Agreement::default(), Vec::new());
        for (condition, column) in columns {
            let field = match condition.scale().has_rows {
                true => agreement.field(column, material.width(condition) != Some(1))?,
                false => agreement.stepped(column, is_history)?,
            };
            check_field(condition, &field, material, is_grid)?;
            fields.push((condition, field));
        }
        let has_groups = fields.iter().any(|field| field.0 == Condition::Intensity);
        if let Some(item) = root.item("radiation").filter(|_| !has_groups) {
            return Err(item
                .key_error("the groups of `radiation.energy` need the zones' `intensity`")
                .help("a Planck field needs only `trad`, and the opacities' groups are `opacity.energy`"));
        }
        Ok(Self {
            shape: match &grid {
                Some(grid) => vec![grid.densities.len(), grid.temperatures_ev.len()],
                None => agreement.shape.unwrap_or(vec![1]),
            },
            history: agreement.steps.unwrap_or(1),
            grid,
            fields,
            is_trad_te,
        })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The leading axes of the results.
    pub fn axes(&self) -> Vec<(&'static str, usize)> {
        match &self.grid {
            Some(grid) => vec![(grid.density.key(), self.shape[0]), ("te", self.shape[1])],
            None => vec![("zone", self.count())],
        }
    }

    /// The least and the greatest value of a condition, if it is given.
    pub fn range(&self, condition: Condition) -> Option<[f64; 2]> {
        let (_, field) = self.fields.iter().find(|field| field.0 == condition)?;
        Some(field.column.range)
    }

    /// The conditions of these zones, as a function of the step.
    pub fn conditions(
        &self,
        zones: &Range<usize>,
    ) -> Result<impl Fn(usize) -> Conditions + use<'_>> {
        let rows = (self.fields.iter())
            .map(|(condition, field)| Ok((*condition, field.rows(zones)?)))
            .collect::<Result<Vec<_>>>()?;
        let count = zones.len();
        Ok(move |step| {
            let mut conditions = Conditions::default();
            conditions.is_trad_te = self.is_trad_te;
            for (condition, rows) in &rows {
                conditions[*condition] = match condition.scale().has_rows {
                    true => rows.values.clone(),
                    false => (0..count).map(|zone| rows.at(zone, step)).collect(),
                };
            }
            conditions
        })
    }

    /// `zone 17`, or a grid's conditions there.
    pub fn label(&self, zone: usize) -> String {
        let Some(grid) = &self.grid else {
            return format!("zone {zone}");
        };
        let width = grid.temperatures_ev.len();
        let te = spell(Condition::Te, grid.temperatures_ev[zone % width]);
        format!(
            "{te}, {}",
            spell(grid.density, grid.densities[zone / width])
        )
    }
}

type Columns = Vec<(Condition, Column)>;

/// Those of the file and those of the keys, in the order of [`Condition::ALL`].
fn read_columns(
    table: &Table<'_>,
    is_trad_te: bool,
    read: &dyn Fn(&Item<'_>, Condition) -> Result<Column>,
    warnings: &mut Vec<String>,
) -> Result<Columns> {
    let mut columns = Columns::new();
    if let Some(item) = table.item("file") {
        let path = item.read(Path)?;
        if path.extension().is_some_and(|end| end == "npy") {
            return Err(item
                .error("`file` is a text table with a header")
                .help("each .npy file has a key of its own, as in te = \"te.npy\""));
        }
        for (condition, values) in super::table::read(&path, warnings)? {
            if let Some(item) = table.item(condition.key()) {
                return Err(item.key_error(format!("{} has this column too", path.display())));
            }
            columns.push((condition, Column::held(values, &item.node.place)));
        }
    }
    for condition in Condition::ALL {
        if let Some(item) = table.item(condition.key())
            && !(is_trad_te && condition == Condition::Trad)
        {
            columns.push((condition, read(&item, condition)?));
        }
    }
    columns.sort_by_key(|column| column.0 as usize);
    Ok(columns)
}

fn check_choices(table: &Table<'_>, columns: &Columns, is_trad_te: bool) -> Result<()> {
    let has = |condition| {
        columns.iter().any(|column| column.0 == condition)
            || (is_trad_te && condition == Condition::Trad)
    };
    if !has(Condition::Te) {
        return Err(table.missing(
            "te",
            "the electron temperature, such as \"10eV:10keV:31:log\"",
        ));
    }
    if !has(Condition::Ne) && !has(Condition::Density) {
        return Err(table
            .missing("ne", "the electron density, such as \"1e20 /cm^3\"")
            .help("or give the mass `density`, and the electron density is found"));
    }
    for (condition, column) in columns {
        if let Some(rival) = condition.rival().filter(|&rival| has(rival)) {
            let (one, other) = (condition.key(), rival.key());
            return Err(column
                .place
                .error(format!("give `{one}` or `{other}`, not both")));
        }
        if *condition == Condition::Dilution && !has(Condition::Trad) {
            return Err(column.place.error("`dilution` needs `trad`"));
        }
    }
    Ok(())
}

fn check_field(
    condition: Condition,
    field: &Field,
    material: &Material,
    is_grid: bool,
) -> Result<()> {
    let (key, place) = (condition.key(), &field.column.place);
    let is_axis = matches!(
        condition,
        Condition::Te | Condition::Ne | Condition::Density
    );
    if is_grid && !is_axis && !field.is_shared {
        return Err(place
            .error(format!("all points of a grid have the same `{key}`"))
            .help(format!("use [zones], or --sweep grid.{key}=VALUES")));
    }
    match material.width(condition) {
        None => Err(place.error("`intensity` needs the edges of its groups in `radiation.energy`")),
        Some(width) if condition.scale().has_rows && width != field.width => {
            let what = if condition == Condition::Shares {
                "elements"
            } else {
                "groups"
            };
            let found = field.width;
            Err(place.error(format!(
                "the last axis of `{key}` has {found} values, but there are {width} {what}"
            )))
        }
        _ => Ok(()),
    }
}

fn no_grid(place: &Place) -> Error {
    (place.error("a grid has two lists for its axes, and at most 1e7 points"))
        .help("a simulation's arrays go in the [zones] of a case file")
}

/// Takes the temperatures and densities as a grid's axes, and gives them a value for each point.
fn spread(columns: &mut Columns) -> Result<Grid> {
    let is_density =
        |column: &(Condition, Column)| matches!(column.0, Condition::Ne | Condition::Density);
    let [te, density] = [0, columns.iter().position(is_density).unwrap_or(0)];
    let mut points = 1_usize;
    for (_, column) in [&columns[te], &columns[density]] {
        points = points.saturating_mul(column.count());
        if column.shape.len() > 1 || points > MOST_GRID_POINTS {
            return Err(no_grid(&column.place));
        }
    }
    let (temperatures_ev, densities) = (columns[te].1.whole()?, columns[density].1.whole()?);
    let repeated =
        (densities.iter()).flat_map(|&value| std::iter::repeat_n(value, temperatures_ev.len()));
    for (index, values) in [
        (te, temperatures_ev.repeat(densities.len())),
        (density, repeated.collect()),
    ] {
        columns[index].1 = Column::held(values, &columns[index].1.place);
    }
    Ok(Grid {
        density: columns[density].0,
        densities,
        temperatures_ev,
    })
}
