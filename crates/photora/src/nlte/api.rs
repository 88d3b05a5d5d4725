//! The public interface: a solver that stays open, and zones that it steps.

use std::sync::Arc;

use photora_nlte::Step;
use photora_runtime::Warnings;

use super::SOLVER;
use super::conditions::{Condition, Conditions, POPULATION};
use super::doubts::{Doubt, Doubts};
use super::engine::{Engine, Solved};
use super::input::Material;
use crate::case::{Case, Table};
use crate::cells::Scale;
use crate::device::DeviceInUse;
use crate::error::{Error, Result, printable, suggestion};
use crate::open::{Opened, open};
use crate::options::Options;
use crate::results::{Planned, Status};

const MOST_ZONES: usize = 1_000_000_000;
/// With thick lines, a step that changes an ion's fraction by more gets a warning.
const MOST_FRACTION_CHANGE: f64 = 0.1;

/// The atomic models of a material, ready on their device. Any number of threads may share one.
///
/// ```
/// use photora::nlte::Solver;
/// use photora::{Case, Options, Status};
///
/// let case = Case::from_text("carbon", "element.symbol = 'C'")?;
/// let solver = Solver::open(&case, &Options::new())?;
///
/// let mut zones = solver.zones(2)?;
/// zones.set("te", &[10.0, 30.0])?;
/// zones.set("ne", &[1e20])?;
/// assert_eq!(zones.steady()?, Status::Ok);
/// let cold = zones.get("zbar")?.to_vec();
///
/// zones.set("te", &[300.0])?;
/// zones.step(1e-11)?;
/// assert!(zones.get("zbar")?[0] > cold[0]);
/// # Ok::<(), photora::Error>(())
/// ```
#[derive(Clone)]
pub struct Solver(Arc<Shared>);

struct Shared {
    engine: Engine,
    opened: Opened,
    warnings: Warnings,
}

impl Solver {
    /// Prepares the material of a case that has no `[grid]`, `[zones]` or `[time]`.
    ///
    /// Of the options, the device, the threads and the interrupt count.
    pub fn open(case: &Case, options: &Options) -> Result<Self> {
        let ((material, warnings), opened) = open(case, options, &SOLVER, read)?;
        Ok(Self(Arc::new(Shared {
            engine: Engine::new(&opened.device, Arc::new(material))?,
            warnings: Warnings::new(
                &opened.device,
                warnings.iter().map(|text| printable(text)).collect(),
            ),
            opened,
        })))
    }

    /// A new set of zones, such as one patch of a mesh, without conditions or populations.
    pub fn zones(&self, count: usize) -> Result<Zones> {
        if count > MOST_ZONES {
            return Err(Error::input(format!(
                "{count} zones are beyond the limit of {MOST_ZONES} in one set"
            )));
        }
        Ok(Zones {
            solver: self.clone(),
            count,
            conditions: Conditions::default(),
            solved: Solved::default(),
            verdict: String::new(),
            warnings: Vec::new(),
        })
    }

    /// Where it computes.
    pub fn device(&self) -> &DeviceInUse {
        &self.0.opened.in_use
    }

    /// Doubts about the atomic data, each of one line. Show them to the user.
    ///
    /// A GPU that fails later adds a line, and its work runs on the other devices.
    pub fn warnings(&self) -> &[String] {
        self.0.warnings.lines()
    }
}

fn read(root: &Table<'_>) -> Result<(Material, Vec<String>)> {
    if let Some(item) = ["grid", "zones", "time"]
        .into_iter()
        .find_map(|key| root.item(key))
    {
        return Err(
            item.key_error("a solver that stays open gets its zones and steps from its caller")
        );
    }
    let output = root.table_or_empty("output", &["eos"])?;
    let mut warnings = Vec::new();
    let material = Material::read(root, &output, false, &mut warnings)?;
    Ok((material, warnings))
}

/// The conditions, populations and results of some zones.
///
/// Arrays go by name, zone after zone, in eV, cm, g, s and erg. `docs/libraries.md` lists the
/// conditions, and `docs/outputs.md` the results.
#[derive(Clone)]
pub struct Zones {
    solver: Solver,
    count: usize,
    conditions: Conditions,
    solved: Solved,
    verdict: String,
    warnings: Vec<String>,
}

impl Zones {
    /// Sets a condition, or the `populations` that the next step starts from.
    ///
    /// `values` is one row for all zones or a row for each, and holds until it is set again.
    /// Of `ne` and `density`, and of `trad` and `intensity`, the one that was set last counts.
    /// `dilution` applies to `trad` alone.
    pub fn set(&mut self, name: &str, values: &[f64]) -> Result<()> {
        let material = &self.solver.0.engine.material;
        if name == "populations" {
            let levels = material.level_count();
            self.check(name, POPULATION, levels, values)?;
            let copies = if values.len() == levels {
                self.count
            } else {
                1
            };
            return self.solved.set_populations(values, copies);
        }
        let condition = Condition::ALL.into_iter().find(|known| known.key() == name);
        let condition = condition.ok_or_else(|| {
            let names = [&Condition::ALL.map(Condition::key)[..], &["populations"]].concat();
            Error::input(printable(&format!("`{name}` cannot be set")))
                .help(suggestion(name, &names))
        })?;
        let width = (material.width(condition)).ok_or_else(|| {
            Error::input("`intensity` needs the edges of its groups in `radiation.energy`")
        })?;
        self.check(name, condition.scale(), width, values)?;
        values.clone_into(&mut self.conditions[condition]);
        if let Some(rival) = condition.rival() {
            self.conditions[rival].clear();
        }
        Ok(())
    }

    fn check(&self, name: &str, scale: Scale, width: usize, values: &[f64]) -> Result<()> {
        let (found, all) = (values.len(), width * self.count);
        if found != width && found != all {
            return Err(Error::input(match self.count {
                1 => format!("`{name}` takes {width} values for a zone, not {found}"),
                _ => format!("`{name}` takes {all} values, or {width} for all zones, not {found}"),
            }));
        }
        scale.check_rows("zone", values, width)
    }

    /// Finds the steady state. After an error the zones are as before.
    ///
    /// Zones that do not converge are no error: see the status, and [`Self::verdict`].
    pub fn steady(&mut self) -> Result<Status> {
        self.solve(None)
    }

    /// Advances the populations by `dt_s` under the present conditions. It ends as [`Self::steady`] does.
    ///
    /// The step is taken whole: the electron density and the escape of lines have their final values
    /// throughout. With `density` or `size`, keep it so short that the ions change little.
    pub fn step(&mut self, dt_s: f64) -> Result<Status> {
        if !(dt_s > 0.0 && dt_s.is_finite()) {
            return Err(Error::input(format!(
                "a step must last more than 0 s, not {dt_s} s"
            )));
        }
        self.solve(Some(dt_s))
    }

    fn solve(&mut self, dt_s: Option<f64>) -> Result<Status> {
        let Shared { engine, opened, .. } = &*self.solver.0;
        let step = dt_s.as_ref().map(|dt_s| {
            let populations = self.solved.get("populations").ok_or_else(|| {
                Error::input("a step needs populations to start from")
                    .help("find the steady state first, or set `populations`")
            });
            populations.map(|populations| Step {
                seconds: std::slice::from_ref(dt_s),
                populations,
            })
        });
        let mut doubts = Doubts::default();
        self.solved = match self.count {
            0 => engine.room(0)?,
            count => {
                let zones = engine.zones(0..count, &self.conditions, step.transpose()?)?;
                let solved = engine.solve(&zones, None, false, &mut doubts, &opened.progress)?;
                if let Some((step, new)) = zones.step.zip(solved.get("populations")) {
                    self.note_thick_steps(step.populations, new, &mut doubts);
                }
                solved
            }
        };
        let name = |zone| format!("zone {zone}");
        (self.verdict, self.warnings) = (doubts.verdict(self.count, &name), doubts.warnings(&name));
        Ok(doubts.status())
    }

    /// Notes the zones with a size whose ions differ much between these populations.
    fn note_thick_steps(&self, old: &[f64], new: &[f64], doubts: &mut Doubts) {
        let material = &self.solver.0.engine.material;
        let levels = material.level_count();
        let rows = old.chunks(levels).zip(new.chunks(levels));
        let sizes_cm = self.conditions[Condition::Size].iter().cycle();
        for (zone, (&size_cm, (old, new))) in sizes_cm.zip(rows).enumerate() {
            if size_cm > 0.0 {
                let [old, new] = [old, new].map(|row| material.ion_fractions(row));
                let mut changes = old.iter().zip(new).map(|(old, new)| (new - old).abs());
                if changes.any(|change| change > MOST_FRACTION_CHANGE) {
                    doubts.note(Doubt::LongThickStep, zone);
                }
            }
        }
    }

    /// A result of the last solve, or an array that describes the levels, the ions or the groups.
    pub fn get(&self, name: &str) -> Result<&[f64]> {
        self.planned(name)?;
        let mut constants = self.solver.0.engine.constants.iter();
        let constant =
            constants.find_map(|(array, values)| (array.name == name).then_some(&values[..]));
        (constant.or_else(|| self.solved.get(name))).ok_or_else(|| {
            Error::input(format!("there is no `{name}` before the zones are solved"))
        })
    }

    /// The names that [`Self::get`] takes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let engine = &self.solver.0.engine;
        let constants = engine.constants.iter().map(|(array, _)| array);
        engine
            .arrays
            .iter()
            .chain(constants)
            .map(|array| array.name)
    }

    /// The length of each axis of what [`Self::get`] gives. It is known before a solve.
    pub fn shape(&self, name: &str) -> Result<Vec<usize>> {
        let (array, zones) = self.planned(name)?;
        Ok(zones
            .into_iter()
            .chain(array.axes.iter().map(|axis| axis.1))
            .collect())
    }

    /// The unit of what [`Self::get`] gives; `1` for pure numbers.
    pub fn unit(&self, name: &str) -> Result<&str> {
        Ok(self.planned(name)?.0.unit)
    }

    /// With the number of zones, if it has a row for each.
    fn planned(&self, name: &str) -> Result<(&Planned, Option<usize>)> {
        let engine = &self.solver.0.engine;
        let results = engine.arrays.iter().map(|array| (array, Some(self.count)));
        let constants = engine.constants.iter().map(|(array, _)| (array, None));
        (results
            .chain(constants)
            .find(|(array, _)| array.name == name))
        .ok_or_else(|| {
            Error::input(printable(&format!("there is no result `{name}`")))
                .help(suggestion(name, &Vec::from_iter(self.names())))
                .help("opacities need `opacity.energy`, and the equation of state `output.eos`")
        })
    }

    /// How the last solve ended, with the zones that did not converge. They count from 0.
    pub fn verdict(&self) -> &str {
        &self.verdict
    }

    /// Doubts about the last solve, such as negative absorption, each of one line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (formatter.debug_struct("Solver"))
            .field("device", &self.device().name())
            .finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Zones {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (formatter.debug_struct("Zones"))
            .field("count", &self.count)
            .finish_non_exhaustive()
    }
}
