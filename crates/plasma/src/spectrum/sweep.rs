//! The kernel's tables on a device, and the stream of states through them.

use super::SpectrumSettings;
use super::cells::{Mixture, States};
use super::fit::Fitter;
use super::free_free::FreeFree;
use super::layout::{FIRST_ION_INPUT, Layout, Measure};
use super::quadrature::ladder;
use crate::PlasmaError;
use photora_atomic::constants::BOLTZMANN_EV_PER_K;
use photora_kernel_plasma::continuum::{
    COEFFICIENTS, Continuum, ENTRY_POINT, Node, Panel, Rule, Step, Term,
};
use photora_runtime::{Device, Progress, Table};
use rayon::prelude::*;
use std::ops::Range;

/// Takes a range of states and their bins, state after state.
pub(super) type Receive<'a> = &'a mut dyn FnMut(Range<usize>, &[f64]) -> Result<(), PlasmaError>;

pub(super) struct Sweep {
    device: Device,
    panels: Table<Panel>,
    terms: Table<Term>,
    steps: Table<Step>,
    runs: Table<u32>,
    rules: Table<Rule>,
    nodes: Table<Node>,
    fitter: Fitter,
    inputs: usize,
    bins: usize,
    /// 1 / (1 + z).
    dilation: f64,
}

impl Sweep {
    pub fn new(
        device: &Device,
        mixture: &Mixture,
        settings: &SpectrumSettings,
        measure: Measure,
    ) -> Result<Self, PlasmaError> {
        let layout = device.install(|| Layout::new(mixture, settings, measure));
        let (rules, nodes) = ladder(settings.quadrature);
        device.prepare_map(&photora_kernel_plasma::entry_point(ENTRY_POINT))?;
        Ok(Self {
            device: device.clone(),
            panels: Table::new(device, layout.panels)?,
            terms: Table::new(device, layout.terms)?,
            steps: Table::new(device, layout.steps)?,
            runs: Table::new(device, layout.runs)?,
            rules: Table::new(device, rules)?,
            nodes: Table::new(device, nodes)?,
            fitter: Fitter::new(),
            inputs: layout.inputs,
            bins: settings.bins(),
            dilation: 1.0 / (1.0 + settings.redshift),
        })
    }

    /// Hands the bins of all `states` to `receive`, in order.
    pub fn run(
        &self,
        mixture: &Mixture,
        states: &dyn States,
        progress: &Progress,
        receive: Receive<'_>,
    ) -> Result<(), PlasmaError> {
        let kernel = Continuum {
            panels: self.panels.view()?,
            terms: self.terms.view()?,
            steps: self.steps.view()?,
            runs: self.runs.view()?,
            rules: self.rules.view()?,
            nodes: self.nodes.view()?,
            floor: if states.is_signed() {
                f64::NEG_INFINITY
            } else {
                0.0
            },
            inputs: self.inputs as u32,
            bins: self.bins as u32,
        };
        let fill = |range: Range<usize>, inputs: &mut [f64]| {
            self.device.install(|| {
                let rows = inputs.par_chunks_mut(self.inputs).zip(range);
                rows.for_each(|(row, index)| self.write_inputs(mixture, states, index, row));
            });
            Ok(())
        };
        self.device
            .map(&kernel, states.count(), progress, fill, receive)
    }

    fn write_inputs(&self, mixture: &Mixture, states: &dyn States, index: usize, row: &mut [f64]) {
        let temperature_k = states.temperature_k(index);
        let kt = BOLTZMANN_EV_PER_K * temperature_k;
        row[0] = 1.0 / kt;
        let (weights, polynomials) = row[FIRST_ION_INPUT..].split_at_mut(mixture.ions.len());
        mixture.populations(states, index, weights);
        if !polynomials.is_empty() {
            let gaunt = mixture.data.free_free();
            let free_free = FreeFree::new(gaunt, temperature_k, &mixture.ions, weights);
            let photons = free_free.photons();
            let polynomials = polynomials.chunks_exact_mut(COEFFICIENTS);
            for (polynomial, panel) in polynomials.zip(self.panels.values()) {
                let energy_ev = |x| panel.centre_ev + x / panel.scale_per_ev;
                let values = self
                    .fitter
                    .zeros
                    .map(|x| self.dilation * photons(energy_ev(x)));
                polynomial.copy_from_slice(&self.fitter.through(&values));
            }
        }
        let factor = self.dilation / (kt * kt.sqrt());
        weights.iter_mut().for_each(|weight| *weight *= factor);
    }
}
