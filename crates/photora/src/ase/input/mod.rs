//! From the tables of a case to a medium, its excitation, and what is to be done with it.

mod amplifier;
mod beams;
mod excitation;
mod fields;
mod geometry;
mod materials;
mod pump;
mod settings;
mod shape;
mod stack;
mod surfaces;

pub(super) use excitation::Excited;
pub(super) use fields::MeshValues;
pub(super) use settings::TOLERANCE;
pub(super) use surfaces::faces_named;

use photora_formats::Loaded;
use photora_medium::{Medium, MediumParts};

use self::shape::LastPlane;
use self::stack::{Stack, Unfilled};
use super::{Evolution, Steady};
use crate::case::Table;
use crate::case::kinds::Measure;
use crate::error::Result;
use crate::solver::Job;

pub(super) const KEYS: &[&str] = &[
    "geometry",
    "cladding",
    "caps",
    "material",
    "domain",
    "surface",
    "excitation",
    "ase",
    "time",
    "pump",
    "probe",
    "extraction",
];

// These bounds are far beyond any laser; they catch a wrong unit, and keep products finite.
const LENGTH: Measure = Measure::new("cm", 1e-6, 1e5);
const LENGTH_OR_ZERO: Measure = Measure::new("cm", 0.0, 1e5);
const POSITION: Measure = Measure::new("cm", -1e5, 1e5);
const WAVELENGTH: Measure = Measure::new("nm", 10.0, 1e6);
const DURATION: Measure = Measure::new("s", 1e-15, 1e6);
const MOMENT: Measure = Measure::new("s", 0.0, 1e6);
const INDEX: Measure = Measure::new("", 1.0, 10.0);
const LOSS: Measure = Measure::new("/cm", 0.0, 1e6);

/// A run checks its beams. Above so many cells, that is also done before they are filled.
const MANY_CELLS: usize = 1_000_000;

/// What the user should know about how the input was read.
#[derive(Default)]
pub(super) struct Remarks {
    pub warnings: Vec<String>,
    /// How accurate the built-in materials are.
    pub notes: Vec<String>,
}

impl Remarks {
    fn take<T>(&mut self, loaded: Loaded<T>) -> T {
        self.warnings.extend(loaded.warnings);
        loaded.value
    }
}

pub(super) enum Problem {
    Steady(Box<Steady>),
    Evolution(Box<Evolution>),
}

pub(super) fn read(root: &Table<'_>) -> Result<Box<dyn Job>> {
    match read_problem(root)? {
        Problem::Evolution(evolution) => Ok(evolution),
        Problem::Steady(steady) if steady.excited.is_empty() => Err(root
            .error("the case needs an [excitation], or a [pump] and a [time]")
            .help("for an even excited fraction of 20%, add [excitation] with fraction = 0.2")),
        Problem::Steady(steady) => Ok(steady),
    }
}

/// Checks the limits of one shape after another, without filling any cell.
#[derive(Default)]
pub(crate) struct SizeCheck(LastPlane);

impl SizeCheck {
    pub fn check(&mut self, root: &Table<'_>) -> Result<()> {
        let geometry = root.table("geometry", geometry::KEYS)?;
        if geometry.is_some_and(|table| table.has("shape")) {
            let remarks = &mut Remarks::default();
            Meshed::read(root, &mut self.0, remarks)?.unfilled(root, 0, remarks)?;
        }
        Ok(())
    }
}

/// A case, as far as its mesh.
struct Meshed<'a> {
    settings: settings::Settings<'a>,
    schedule: Option<amplifier::Schedule<'a>>,
    excitation: excitation::Plan<'a>,
    geometry: geometry::Geometry<'a>,
}

impl<'a> Meshed<'a> {
    fn read(root: &Table<'a>, last: &mut LastPlane, remarks: &mut Remarks) -> Result<Self> {
        let is_timed = root.has("time");
        if let Some(item) = ["pump", "probe", "extraction"]
            .iter()
            .find_map(|key| root.item(key))
            .filter(|_| !is_timed)
        {
            let error = item.key_error(format!("[{}] needs a [time] table", item.name()));
            return Err(error.help("add [time] with a `duration`"));
        }
        let settings = settings::Settings::read(root, is_timed)?;
        // Pumps and profiles come first, since the mesh follows their edges.
        let mut schedule = amplifier::Schedule::read(root, remarks)?;
        let excitation = excitation::Plan::read(root)?;
        let edges = |middle_cm| {
            let of_pumps = schedule.iter_mut().flat_map(|schedule| {
                schedule.centre_on(middle_cm);
                schedule.pump_edges()
            });
            of_pumps.chain(excitation.sharp_edge()).collect()
        };
        let geometry = geometry::read(root, edges, last, settings.weighting, remarks)?;
        if let Some(schedule) = &schedule {
            schedule.check_numbers(geometry.mesh.cell_count())?;
        }
        Ok(Self {
            settings,
            schedule,
            excitation,
            geometry,
        })
    }

    /// The parts of the medium, the stack that is to fill a shape's cells, and the edges of the bands.
    /// The beams are checked if a shape has more than `few_cells`.
    fn unfilled(
        &self,
        root: &Table<'_>,
        few_cells: usize,
        remarks: &mut Remarks,
    ) -> Result<(MediumParts, Option<Stack<'_>>, Vec<f64>)> {
        let Self {
            settings, geometry, ..
        } = self;
        let (mut parts, stack) = materials::read(root, geometry, remarks)?;
        surfaces::read(root, geometry, &mut parts)?;
        let Some(schedule) = &self.schedule else {
            let band_edges_nm = settings.band_edges_nm(&geometry.mesh, &parts.materials)?;
            return Ok((parts, stack, band_edges_nm));
        };
        schedule.check_faces(&geometry.mesh)?;
        if let Some(stack) = stack
            .as_ref()
            .filter(|_| geometry.mesh.cell_count() > few_cells)
        {
            schedule.check_paths(&Unfilled::new(&parts, stack, settings.reflections))?;
        }
        Ok((parts, stack, Vec::new()))
    }
}

pub(super) fn read_problem(root: &Table<'_>) -> Result<Problem> {
    let mut remarks = Remarks::default();
    let meshed = Meshed::read(root, &mut LastPlane::default(), &mut remarks)?;
    let (mut parts, stack, band_edges_nm) = meshed.unfilled(root, MANY_CELLS, &mut remarks)?;
    if let Some(stack) = stack {
        stack.fill(&mut parts);
    }
    let Meshed {
        settings,
        schedule,
        excitation,
        geometry,
    } = meshed;
    let medium = Medium::new(parts).map_err(|error| root.error_at("material", error))?;
    let medium = if settings.reflections {
        medium
    } else {
        medium.without_reflections()
    };
    remarks.warnings.extend(medium.warnings());
    let excited = excitation.fill(&geometry, &medium, &mut remarks)?;

    if let Some(schedule) = schedule {
        let excited = excited.map(|excited| excited.in_cells);
        let evolution = schedule.finish(root, medium, &settings, excited, remarks)?;
        return Ok(Problem::Evolution(Box::new(evolution)));
    }
    let excited = excited
        .or_else(|| geometry.folder_excitation())
        .unwrap_or_default();
    let sites = settings.sites(&medium.mesh)?;
    Ok(Problem::Steady(Box::new(Steady {
        band_edges_nm,
        medium,
        reflections: settings.reflections,
        excited: excited.in_cells,
        point_excited: excited.at_points,
        sites,
        weighting: settings.weighting,
        sampling: settings.sampling,
        remarks,
    })))
}
