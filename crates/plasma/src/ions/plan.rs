//! A checked history as the kernel reads it: legs for all cells, and a row of inputs for each.

use super::history::{History, Series, Start, of_cell};
use photora_atomic::Element;
use photora_kernel_plasma::ions::{Leg, Origin, RATE_UNIT};
use rayon::prelude::*;

/// A row has the cell's start, its temperatures and its ages. Each part is as short as it can be.
pub(super) struct Plan<'a> {
    history: &'a History<'a>,
    pub origin: Origin,
    pub shared_start: Vec<f64>,
    first_temperature: usize,
    first_age: usize,
    pub inputs: usize,
}

impl Series<'_> {
    fn inputs(self, steps: usize) -> usize {
        match self {
            Self::Shared { .. } => 1,
            Self::Own(_) => steps.max(1),
        }
    }

    /// What all cells share of a step, and which of this series' inputs multiplies it.
    fn in_step(self, step: usize) -> (f64, usize) {
        match self {
            Self::Shared { values, .. } => (values[step], 0),
            Self::Own(_) => (1.0, step),
        }
    }

    fn fill(self, cell: usize, inputs: &mut [f64]) {
        match self {
            Self::Shared { values: [], .. } | Self::Own([]) => inputs.fill(1.0),
            Self::Shared { factors, .. } => inputs[0] = of_cell(factors, cell),
            Self::Own(values) => {
                inputs.copy_from_slice(&values[cell * inputs.len()..][..inputs.len()]);
            }
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(history: &'a History<'a>, elements: &[Element]) -> Self {
        let ions = || elements.iter().flat_map(|element| element.ions());
        let (stages, share) = (ions().count(), |is_all: bool| f64::from(u8::from(is_all)));
        let shared = |fractions: Vec<f64>| (Origin::Shared, fractions, 0);
        let (origin, shared_start, first_temperature) = match history.start {
            Start::Neutral => shared(ions().map(|ion| share(ion.charge() == 0)).collect()),
            Start::Bare => shared(ions().map(|ion| share(ion.electrons() == 0)).collect()),
            Start::Given(fractions) if fractions.len() == stages => shared(fractions.to_vec()),
            Start::Given(_) => (Origin::Given, Vec::new(), stages),
            Start::Equilibrium(_) => (Origin::Equilibrium, Vec::new(), 1),
        };
        let first_age = first_temperature + history.temperature_k.inputs(history.steps);
        Self {
            history,
            origin,
            shared_start,
            first_temperature,
            first_age,
            inputs: first_age + history.tau_s_per_cm3.inputs(history.steps),
        }
    }

    /// The steps up to the last output, cut where an output falls inside one.
    pub fn legs(&self) -> Vec<Leg> {
        let mut outputs: Vec<(f64, u32)> = self.history.outputs.iter().copied().zip(0..).collect();
        outputs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let pause = Leg {
            log_temperature: 0.0,
            age: 0.0,
            temperature_input: self.first_temperature as u32,
            age_input: self.first_age as u32,
            output: Leg::NO_OUTPUT,
            padding: 0,
        };
        let (mut legs, mut now) = (Vec::new(), 0.0);
        for (time, output) in outputs {
            if time == now {
                legs.push(pause);
            }
            while now < time {
                let (step, end) = (now as usize, time.min(f64::floor(now) + 1.0));
                let (temperature_k, own_temperature) = self.history.temperature_k.in_step(step);
                let (tau, own_age) = self.history.tau_s_per_cm3.in_step(step);
                legs.push(Leg {
                    log_temperature: temperature_k.log2(),
                    age: (end - now) * tau * RATE_UNIT,
                    temperature_input: pause.temperature_input + own_temperature as u32,
                    age_input: pause.age_input + own_age as u32,
                    ..pause
                });
                now = end;
            }
            if let Some(last) = legs.last_mut() {
                last.output = output;
            }
        }
        legs
    }

    /// Writes the rows of the cells from `first` on.
    pub fn fill(&self, first: usize, rows: &mut [f64]) {
        let rows = rows.par_chunks_mut(self.inputs).enumerate();
        let least_rows = 4096_usize.div_ceil(self.inputs);
        rows.with_min_len(least_rows).for_each(|(place, row)| {
            let cell = first + place;
            let (row, ages) = row.split_at_mut(self.first_age);
            let (start, temperatures) = row.split_at_mut(self.first_temperature);
            match self.history.start {
                Start::Equilibrium(all_k) => start[0] = of_cell(all_k, cell).log2(),
                Start::Given(all) => {
                    start.copy_from_slice(&all[cell * start.len()..][..start.len()])
                }
                Start::Neutral | Start::Bare => {}
            }
            self.history.temperature_k.fill(cell, temperatures);
            temperatures
                .iter_mut()
                .for_each(|value| *value = value.log2());
            self.history.tau_s_per_cm3.fill(cell, ages);
        });
    }
}
