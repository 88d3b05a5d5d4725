//! An element's model as the kernels read it.

use crate::NlteError;
use photora_atomic::kinetic::{
    InShellTransition, IonModel, KineticModel, Process, RateFit, Transitions,
};
use photora_kernel_base::launch::WARP_THREADS;
use photora_kernel_nlte::model::{
    COLUMN_PADDING, Ion, Level, Model, QUADRATURE_NODES, Run, process,
};
use photora_runtime::{Device, Table};

/// The lower half of Gauss and Legendre's rule on 0 to 1: nodes and weights.
const HALF_RULE: [[f64; 2]; QUADRATURE_NODES as usize / 2] = [
    [0.009_219_682_876_640_378, 0.023_587_668_193_255_706],
    [0.047_941_371_814_762_6, 0.053_469_662_997_659_53],
    [0.115_048_662_902_847_65, 0.080_039_164_271_673_21],
    [0.206_341_022_856_691_26, 0.101_583_713_361_532_87],
    [0.316_084_250_500_909_94, 0.116_746_268_269_177_3],
    [0.437_383_295_744_265_54, 0.124_573_522_906_701_34],
];

/// The small tables of a model, which always stay on the device.
pub(crate) struct Tables {
    pub ions: Table<Ion>,
    pub levels: Table<Level>,
    pub runs: Table<Run>,
    pub numbers: Table<f64>,
    first_charge: u32,
    atomic_number: u32,
    mass_amu: f64,
}

impl Tables {
    /// The tables, and the words of all runs.
    pub fn new(device: &Device, model: &KineticModel) -> Result<(Self, Vec<u32>), NlteError> {
        let mirrored = HALF_RULE
            .iter()
            .rev()
            .map(|&[node, weight]| [1.0 - node, weight]);
        let mut packer = Packer {
            numbers: HALF_RULE.into_iter().chain(mirrored).flatten().collect(),
            ..Packer::default()
        };
        let (mut ions, mut levels) = (Vec::new(), Vec::new());
        let (ground_ev, mut first_factor, mut below) = (model.ions()[0].levels[0].energy_ev, 0, 0);
        let end = IonModel::default();
        for (index, ion) in model.ions().iter().chain([&end]).enumerate() {
            let (first_run, first_word) = (packer.runs.len(), packer.words.len());
            let next_jump = model.ions().get(index + 1).and_then(|next| next.in_shell);
            packer.add_ion(ion, next_jump, (model.first_charge() + index + 1) as f64);
            ions.push(Ion {
                first_level: levels.len() as u32,
                levels: ion.levels.len() as u32,
                first_run: first_run as u32,
                runs: (packer.runs.len() - first_run) as u32,
                first_word: first_word as u64,
                first_factor,
                in_shell_ev: ion.in_shell.map_or(0.0, |jump| jump.energy_ev),
                in_shell_strength: ion.in_shell.map_or(0.0, |jump| jump.strength),
            });
            if u32::try_from(packer.words.len() - first_word).is_err() {
                return Err(NlteError::Input(format!(
                    "an ion of {} has more than 16 GB of transitions",
                    model.symbol()
                )));
            }
            levels.extend(ion.levels.iter().map(|level| Level {
                energy_ev: level.energy_ev - ground_ev,
                weight: level.weight,
                binding_ev: level.binding_ev,
                ion: index as u64,
            }));
            let count = ion.levels.len() as u64;
            (first_factor, below) = (first_factor + count * (count + 2 * below), count);
        }
        let tables = Self {
            ions: Table::new(device, ions)?,
            levels: Table::new(device, levels)?,
            runs: Table::new(device, packer.runs)?,
            numbers: Table::new(device, packer.numbers)?,
            first_charge: model.first_charge() as u32,
            atomic_number: model.atomic_number() as u32,
            mass_amu: model.mass_amu(),
        };
        Ok((tables, packer.words))
    }

    /// The tables, as a kernel reads them.
    pub fn model(&self) -> Model<'_> {
        Model {
            ions: self.ions.view(),
            levels: self.levels.view(),
            runs: self.runs.view(),
            numbers: self.numbers.view(),
            nodes: QUADRATURE_NODES,
            first_charge: self.first_charge,
            atomic_number: self.atomic_number,
            mass_amu: self.mass_amu,
        }
    }
}

/// What an ion takes of the database, but for the few words of the next ion's Δn = 0 transition.
pub(crate) fn database_bytes(ion: &IonModel) -> usize {
    let mut packer = Packer::default();
    packer.add_ion(ion, None, 0.0);
    size_of_val(&packer.words[..])
}

#[derive(Default)]
struct Packer {
    runs: Vec<Run>,
    words: Vec<u32>,
    numbers: Vec<f64>,
}

impl Packer {
    /// Each wave has a run within the ion and one to the next, as long as both kinds last.
    fn add_ion(&mut self, ion: &IonModel, next_jump: Option<InShellTransition>, next_charge: f64) {
        let start = self.words.len();
        let (mut within, mut between) = (Vec::new(), Vec::new());
        let mut last_joins_grounds = false;
        for (process, fit, transitions) in ion.blocks() {
            let code = match process {
                Process::Line => process::LINE,
                Process::TwoPhoton => process::TWO_PHOTON,
                Process::Excitation => process::EXCITATION,
                Process::Ionization => process::IONIZATION,
                Process::Photoionization => process::PHOTOIONIZATION,
                Process::Autoionization => process::AUTOIONIZATION,
                Process::Recombination => process::RECOMBINATION,
                Process::InnerShell => continue,
            };
            let numbers: Vec<f64> = match fit {
                Some(RateFit::Table { temperatures_ev }) => {
                    temperatures_ev.iter().map(|node| node.ln()).collect()
                }
                _ => Vec::new(),
            };
            let run = self.pack(code, transitions, &numbers, start);
            if process == Process::Autoionization {
                last_joins_grounds = transitions.pairs().next() == Some((0, 0));
            }
            if run.ionizes() {
                &mut between
            } else {
                &mut within
            }
            .push(run);
        }
        between.sort_by_key(|run| run.process);
        let mut waves = vec![Vec::new(); within.len().max(between.len())];
        for runs in [within, between] {
            waves
                .iter_mut()
                .zip(runs)
                .for_each(|(wave, run)| wave.push(run));
        }
        if let Some(jump) = next_jump {
            let mut grounds = Transitions::default();
            grounds.push(0, 0, &[]);
            let run = self.pack(
                process::IN_SHELL,
                &grounds,
                &burgess(jump, next_charge),
                start,
            );
            let is_free = |other: &Run| {
                !other.ionizes() || other.process == process::AUTOIONIZATION && !last_joins_grounds
            };
            match waves.last_mut().filter(|wave| wave.iter().all(is_free)) {
                Some(wave) => wave.push(run),
                None => waves.push(vec![run]),
            }
        }
        for wave in waves {
            let mut place = 0;
            for (index, run) in wave.iter().enumerate() {
                self.runs.push(Run {
                    place_in_wave: place,
                    ends_wave: (index + 1 == wave.len()).into(),
                    ..*run
                });
                place += run.count.next_multiple_of(WARP_THREADS);
            }
        }
    }

    /// Appends a run's words and numbers. Its ion's words begin at `start`.
    fn pack(
        &mut self,
        process: u32,
        transitions: &Transitions,
        numbers: &[f64],
        start: usize,
    ) -> Run {
        let count = transitions.len() as u32;
        let run = Run {
            process,
            count,
            columns: transitions.columns.len() as u32,
            first_word: (self.words.len() - start) as u32,
            first_number: if numbers.is_empty() {
                0
            } else {
                self.numbers.len() as u32
            },
            stride: count.next_multiple_of(COLUMN_PADDING),
            ..Run::default()
        };
        self.numbers.extend(numbers);
        let pad = |words: &mut Vec<u32>| {
            let last = words[words.len() - 1];
            words.extend((count..run.stride).map(|_| last));
        };
        let pairs = transitions.pairs();
        (self.words).extend(pairs.map(|(lower, upper)| (lower | upper << 16) as u32));
        pad(&mut self.words);
        for column in &transitions.columns {
            self.words
                .extend(column.iter().map(|value| value.to_bits()));
            pad(&mut self.words);
        }
        run
    }
}

/// The numbers of [`process::IN_SHELL`], for a recombining ion of charge `q`.
fn burgess(jump: InShellTransition, q: f64) -> [f64; 3] {
    let [of_charge, of_energy, energy_ratio] = jump.burgess_factors(q);
    [
        2.4e-9 * jump.strength * of_charge * of_energy,
        1.0 / energy_ratio,
        (1.51e17 * q.powi(6)).powf(1.0 / 7.0),
    ]
}
