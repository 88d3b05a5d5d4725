//! From conditions to named arrays, for a case and for a solver that stays open.

use std::ops::Range;
use std::sync::Arc;

use photora_atomic::kinetic::KineticModel;
use photora_nlte::opacity::{Opacities, OpacityTables};
use photora_nlte::{Density, Matrix, Results, Solver, Status, Step, Variable, Wanted, Zones};
use photora_runtime::{Device, Progress};

use super::arrays::{self, Kinetics, Optics, Source};
use super::conditions::{Condition, Conditions, MOST_GRAMS_PER_CM3};
use super::doubts::{Doubt, Doubts};
use super::input::Material;
use crate::error::{Error, Result};
use crate::results::Planned;

pub struct Engine {
    pub material: Arc<Material>,
    /// What a solve gives, with the axes of one zone's row.
    pub arrays: Vec<Planned>,
    pub constants: Vec<(Planned, Vec<f64>)>,
    pub solver: Solver,
    sources: Vec<Source>,
    opacity: Option<OpacityTables>,
}

/// Arrays by name, each with a row for each zone.
#[derive(Clone, Default)]
pub struct Solved(Vec<(&'static str, Vec<f64>)>);

impl Solved {
    pub fn arrays(&self) -> impl Iterator<Item = (&'static str, &[f64])> {
        self.0.iter().map(|(name, values)| (*name, &values[..]))
    }

    pub fn get(&self, name: &str) -> Option<&[f64]> {
        self.arrays()
            .find_map(|array| (array.0 == name).then_some(array.1))
    }

    pub fn take(&mut self, name: &str) -> Option<Vec<f64>> {
        let index = self.0.iter().position(|array| array.0 == name)?;
        Some(self.0.remove(index).1)
    }

    /// So many copies of `rows`, one after the other.
    pub fn set_populations(&mut self, rows: &[f64], copies: usize) -> Result<()> {
        let mut values = room("populations", rows.len() * copies)?;
        (0..copies).for_each(|_| values.extend_from_slice(rows));
        self.take("populations");
        self.0.push(("populations", values));
        Ok(())
    }
}

fn room(name: &str, count: usize) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    match values.try_reserve_exact(count) {
        Ok(()) => Ok(values),
        Err(_) => Err(Error::other(format!(
            "there is no memory for the {count} values of `{name}`"
        ))),
    }
}

impl Engine {
    pub fn new(device: &Device, material: Arc<Material>) -> Result<Self> {
        let solver = Solver::new(device, material.models.clone(), material.settings)?;
        let opacity =
            (material.groups.clone()).map(|groups| OpacityTables::new(device, &solver, groups));
        let (arrays, sources) = arrays::of_zones(&material);
        Ok(Self {
            opacity: opacity.transpose()?,
            constants: arrays::constants(&material),
            material,
            arrays,
            sources,
            solver,
        })
    }

    /// The zones of these numbers, as the solver takes them.
    pub fn zones<'a>(
        &'a self,
        numbers: Range<usize>,
        conditions: &'a Conditions,
        step: Option<Step<'a>>,
    ) -> Result<Zones<'a>> {
        let is_neutral = |model: &Arc<KineticModel>| model.levels().all(|level| level.0 == 0);
        if !conditions[Condition::Density].is_empty() && self.material.models.iter().all(is_neutral)
        {
            return Err(Error::input(
                "neutral atoms alone give no electrons, so a mass `density` cannot set theirs",
            )
            .help("give `ne`"));
        }
        conditions.zones(
            numbers,
            &self.material.shares,
            &self.material.radiation_edges_ev,
            step,
        )
    }

    /// Empty arrays, with room for so many zones.
    pub fn room(&self, zones: usize) -> Result<Solved> {
        let empty = |array: &Planned| Ok((array.name, room(array.name, zones * array.count())?));
        self.arrays
            .iter()
            .map(empty)
            .collect::<Result<_>>()
            .map(Solved)
    }

    /// All arrays. `is_trad_te` says that the radiation follows a change of temperature.
    /// If the zones take only the last part of a step, derivatives are those of the `whole` one.
    pub fn solve(
        &self,
        zones: &Zones<'_>,
        whole: Option<Step<'_>>,
        is_trad_te: bool,
        doubts: &mut Doubts,
        progress: &Progress,
    ) -> Result<Solved> {
        let (material, mut solved) = (&self.material, self.room(zones.count)?);
        let (mut states, mut statuses) = (Vec::new(), Vec::new());
        let mut receive = |results: &Results, opacities: Option<&Opacities<'_>>| {
            doubts.note_all(zones.first_index, results);
            for (index, state) in self.solver.states(zones, results).into_iter().enumerate() {
                let elements = Vec::from_iter(
                    (0..material.models.len()).map(|element| results.element(index, element)),
                );
                let kinetics = Kinetics {
                    zone: &results.zones[index],
                    state: &state,
                    elements: &elements,
                };
                let optics = opacities.map(|opacities| Optics {
                    opacity: opacities.zone(index),
                    edges_ev: material.edges_ev(),
                    grams_per_cm3: state.grams_per_cm3,
                });
                for (source, (_, values)) in self.sources.iter().zip(&mut solved.0) {
                    match (source, &optics) {
                        (Source::Kinetics(fill), _) => fill(&kinetics, values),
                        (Source::Optics(fill), Some(optics)) => fill(optics, values),
                        _ => {}
                    }
                }
                if let Some(optics) = optics {
                    doubts.note_opacity(zones.first_index + results.first + index, &optics.opacity);
                }
                if matches!(zones.density, Density::Electrons(_))
                    && state.mean_charge > 0.0
                    && state.grams_per_cm3 > MOST_GRAMS_PER_CM3
                {
                    doubts.note(Doubt::TooDense, zones.first_index + results.first + index);
                }
                statuses.push(kinetics.zone.status);
                states.push(state);
            }
            Ok(())
        };
        let wanted = Wanted {
            populations: material.populations,
        };
        match &self.opacity {
            Some(tables) => tables.stream(
                &self.solver,
                zones,
                wanted,
                progress,
                &mut |results, opacities| receive(results, Some(opacities)),
            ),
            None => (self.solver).stream(zones, wanted, progress, &mut |results| {
                receive(results, None)
            }),
        }?;

        let uncut = Zones {
            step: whole.or(zones.step),
            ..*zones
        };
        let slopes = |is_wanted, variable| match is_wanted {
            true => self.solver.slopes(&uncut, &states, variable, progress),
            false => Ok(Vec::new()),
        };
        let temperature = if is_trad_te {
            Variable::TemperatureWithRadiation
        } else {
            Variable::Temperature
        };
        let (heated, compressed) = (
            slopes(material.eos, temperature)?,
            slopes(material.compression, Variable::Density)?,
        );
        for (index, slopes) in heated
            .iter()
            .enumerate()
            .chain(compressed.iter().enumerate())
        {
            if statuses[index] == Status::Converged && slopes.status != Status::Converged {
                statuses[index] = slopes.status;
                doubts.note(Doubt::Fault(slopes.status), zones.first_index + index);
            }
        }
        for (source, (_, values)) in self.sources.iter().zip(&mut solved.0) {
            match source {
                Source::Eos(value) => values.extend(
                    states
                        .iter()
                        .zip(&heated)
                        .map(|(state, slopes)| value(state, slopes)),
                ),
                Source::Compression(value) => values.extend(compressed.iter().map(value)),
                Source::Status(value) => values.extend(statuses.iter().copied().map(value)),
                Source::Kinetics(_) | Source::Optics(_) => {}
            }
        }
        Ok(solved)
    }

    /// The populations alone, for a step whose results are not kept.
    pub fn populations(
        &self,
        zones: &Zones<'_>,
        doubts: &mut Doubts,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut values = room("populations", zones.count * self.material.level_count())?;
        self.solver
            .stream(zones, Wanted::POPULATIONS, progress, &mut |results| {
                doubts.note_all(zones.first_index, results);
                for index in 0..results.zones.len() {
                    for element in 0..self.material.models.len() {
                        values.extend_from_slice(results.element(index, element).populations);
                    }
                }
                Ok(())
            })?;
        Ok(values)
    }

    /// The rates of an element in the first of these zones.
    pub fn matrix(&self, zones: &Zones<'_>, element: usize) -> Result<Matrix> {
        Ok(self.solver.matrix(zones, 0, element)?)
    }
}
