//! The built-in model: levels of principal shells, with screened hydrogenic energies and rates.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::{Collisions, IonModel, KineticModel, Level, MAX_ION_LEVELS, RateFit, Transitions};
use crate::builtin::tables::{number, rows};
use crate::constants::{FINE_STRUCTURE, RYDBERG_EV};
use crate::shells::{Limits, Occupation, ShellAtom, ShellLevel, places};
use crate::{InvalidData, require};

/// The heaviest element of the built-in model.
pub const MAX_BUILT_IN_ATOMIC_NUMBER: usize = 79;

/// Each level brings some 60 transitions, so this is about a gigabyte.
const MAX_BUILT_IN_LEVELS: usize = 1_000_000;

/// The choices of the built-in model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelOptions {
    /// Which levels an ion gets.
    pub limits: Limits,
    /// Whether ground levels get their Δn = 0 transition.
    pub in_shell: bool,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            in_shell: true,
        }
    }
}

impl KineticModel {
    /// The screened hydrogenic model of an element from H to Au, with all its ions.
    pub fn built_in(atomic_number: usize, options: ModelOptions) -> Result<Self, InvalidData> {
        let model = ModelPlan::new(atomic_number, options)?.build(None, &AtomicBool::new(false))?;
        Ok(model.expect("nothing interrupts it"))
    }
}

/// A built-in model whose levels have been counted. To make a large one takes much longer.
pub struct ModelPlan {
    atom: ShellAtom,
    in_shell: bool,
    level_counts: Vec<usize>,
}

impl ModelPlan {
    /// Refuses an element above Au, and too many levels.
    pub fn new(atomic_number: usize, options: ModelOptions) -> Result<Self, InvalidData> {
        require(
            (1..=MAX_BUILT_IN_ATOMIC_NUMBER).contains(&atomic_number),
            &format!("the built-in model covers Z = 1 to 79 (H to Au), not {atomic_number}"),
        )?;
        let atom = ShellAtom::new(ionization_energies_ev(atomic_number), options.limits)?;
        let (mut level_counts, mut count) = (Vec::new(), 0);
        for electrons in (0..=atomic_number).rev() {
            let of_ion = atom.level_count(electrons);
            count += of_ion;
            require(
                of_ion <= MAX_ION_LEVELS && count <= MAX_BUILT_IN_LEVELS,
                &format!(
                    "these options give more than the limit of {MAX_BUILT_IN_LEVELS} levels, \
                     or of {MAX_ION_LEVELS} an ion"
                ),
            )?;
            level_counts.push(of_ion);
        }
        Ok(Self {
            atom,
            in_shell: options.in_shell,
            level_counts,
        })
    }

    /// The levels of each ion, from the neutral atom on.
    pub fn level_counts(&self) -> &[usize] {
        &self.level_counts
    }

    /// Makes the model on this many threads, or else on one for each core. Once `interrupt` is set,
    /// it starts no further ion, and gives `None`.
    pub fn build(
        &self,
        threads: Option<usize>,
        interrupt: &AtomicBool,
    ) -> Result<Option<KineticModel>, InvalidData> {
        let (atom, atomic_number) = (&self.atom, self.atom.atomic_number());
        let goes_on = || !interrupt.load(Ordering::Relaxed);
        let ions = (0..=atomic_number).rev();
        let levels = ions.map(|electrons| goes_on().then(|| atom.levels(electrons)));
        let Some(levels) = levels.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let ion = |charge: usize| {
            let residues = levels.get(charge + 1).map(Vec::as_slice);
            goes_on().then(|| self.ion_of(charge, &levels[charge], residues))
        };
        // Not Rayon's global threads, for which the child of a `fork` would wait for ever.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
        let ions: Option<Vec<IonModel>> = match pool.build() {
            Ok(pool) => pool.install(|| (0..=atomic_number).into_par_iter().map(ion).collect()),
            Err(_) => (0..=atomic_number).map(ion).collect(),
        };
        let source = "built-in screened hydrogenic model";
        let model = ions.map(|ions| KineticModel::new(atomic_number, 0, ions, source));
        Ok(model.transpose()?)
    }

    /// Makes one ion of the model alone. Its charge is at most the atomic number.
    pub fn ion(&self, charge: usize) -> IonModel {
        let electrons = self.atom.atomic_number() - charge;
        let residues = electrons.checked_sub(1).map(|left| self.atom.levels(left));
        self.ion_of(charge, &self.atom.levels(electrons), residues.as_deref())
    }

    /// `residues` are the levels of the next ion.
    fn ion_of(
        &self,
        charge: usize,
        levels: &[ShellLevel],
        residues: Option<&[ShellLevel]>,
    ) -> IonModel {
        let atom = &self.atom;
        let mut ion = bound_part(atom, levels, charge);
        if let Some(residues) = residues {
            add_ionization(&mut ion, atom, levels, residues);
        }
        if self.in_shell && charge > 0 {
            let jump = atom.in_shell_transition(atom.atomic_number() - charge);
            ion.in_shell = jump.filter(|jump| jump.strength > 0.0);
        }
        ion.sort();
        ion
    }
}

/// NIST's ionization energies of an element, the neutral atom's first.
fn ionization_energies_ev(atomic_number: usize) -> &'static [f64] {
    static ENERGIES_EV: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let table = rows(include_str!("../../data/ionization_energies.csv"));
        table.map(|row| number(row[2])).collect()
    });
    &ENERGIES_EV[atomic_number * (atomic_number - 1) / 2..][..atomic_number]
}

/// The levels, their lines, and van Regemorter's excitation along each line.
fn bound_part(atom: &ShellAtom, levels: &[ShellLevel], charge: usize) -> IonModel {
    let gaunt_at_threshold = if charge == 0 { 0.0 } else { 0.15 };
    let (mut lines, mut excitation) = (Transitions::default(), Transitions::default());
    for line in atom.lines(levels) {
        let [low, high] = [line.lower, line.upper].map(|index| levels[index].occupation);
        let width_ev = array_width_ev(atom.atomic_number(), low, high, line.energy_ev);
        lines.push(line.lower, line.upper, &[line.strength, width_ev]);
        let scale = 1.578e-5 * line.strength / line.energy_ev;
        let series = [0.276 * scale, gaunt_at_threshold * scale];
        excitation.push(line.lower, line.upper, &series);
    }
    let level = |level: &ShellLevel| Level {
        energy_ev: level.energy_ev,
        weight: level.weight,
        binding_ev: match level.occupation.electrons() {
            0 => f64::INFINITY,
            _ => atom.binding_ev(level.occupation),
        },
        label: level.occupation.to_string(),
    };
    IonModel {
        levels: levels.iter().map(level).collect(),
        lines,
        excitation: vec![series(excitation)],
        ..IonModel::default()
    }
}

/// The spread of the lines between two shells: an estimate from the spread of each shell's
/// subshells, by fine structure and by their different screening.
fn array_width_ev(z: usize, lower: Occupation, upper: Occupation, energy_ev: f64) -> f64 {
    let variance = |level: Occupation, other: Occupation| {
        let jumps = |&n: &usize| level.in_shell(n) > other.in_shell(n);
        let Some(shell) = level.occupied().find(jumps).filter(|&shell| shell > 1) else {
            return 0.0;
        };
        let (charge, n) = (level.screened_charge(z, shell), shell as f64);
        // Dirac's term, Ry α² Q⁴ / (n³ k), over the states of the shell: 4k have j + 1/2 = k < n,
        // and 2n have k = n.
        let mean = |power| {
            let states = |k| if k < shell { 4 * k } else { 2 * k };
            let sum: f64 = (1..=shell)
                .map(|k| states(k) as f64 / (k as f64).powi(power))
                .sum();
            sum / (2.0 * n * n)
        };
        let fine_ev = RYDBERG_EV * (FINE_STRUCTURE * charge * charge).powi(2) / n.powi(3);
        // A quantum defect δ shifts a subshell by 2 Ry Q² δ / n³. To first order, s electrons have
        // δ ≈ (electrons of the same and lower shells) / 2Q. It falls quickly with l, and its
        // standard deviation over the shell is about half that, over n.
        // A jump from the K shell reaches p states only, so its partner there spreads nothing.
        let partner = usize::from(other.in_shell(1) > level.in_shell(1)) * level.in_shell(1);
        let others = (1..=shell).map(|m| level.in_shell(m)).sum::<usize>() - 1 - partner;
        let defect = (others as f64 / (2.0 * charge)).min(n / 2.0) / (2.0 * n);
        let screening_ev = 2.0 * RYDBERG_EV * charge * charge * defect / n.powi(3);
        fine_ev * fine_ev * (mean(2) - mean(1).powi(2)) + screening_ev * screening_ev
    };
    // A wider Gaussian would reach below zero energy.
    (variance(lower, upper) + variance(upper, lower))
        .sqrt()
        .min(energy_ev / 5.0)
}

/// Lotz's and Kramers' ionization from each shell, and autoionization.
fn add_ionization(
    ion: &mut IonModel,
    atom: &ShellAtom,
    levels: &[ShellLevel],
    residues: &[ShellLevel],
) {
    let places = places(residues);
    let residue = |level: &ShellLevel, shell| places.get(&level.occupation.without(shell)?);
    let mut lotz = Transitions::default();
    for (lower, level) in levels.iter().enumerate() {
        for shell in level.occupation.occupied() {
            let rest = level.occupation.without(shell).expect("it is occupied");
            let edge_ev = atom.energy_ev(rest) - level.energy_ev;
            if edge_ev <= 0.0 {
                continue;
            }
            let electrons = level.occupation.in_shell(shell) as f64;
            let charge = level
                .occupation
                .screened_charge(atom.atomic_number(), shell);
            let edge_cm2 = 7.907e-18 * electrons * (RYDBERG_EV / edge_ev).sqrt() / charge;
            if let Some(&upper) = residue(level, shell) {
                lotz.push(lower, upper, &[3.0e-6 * electrons / edge_ev]);
                ion.photoionization.push(lower, upper, &[edge_cm2]);
            } else if let Some(&upper) = residue(&levels[0], shell) {
                ion.inner_shells.push(lower, upper, &[edge_ev, edge_cm2]);
            }
        }
    }
    ion.ionization = vec![series(lotz)];
    for resonance in atom.resonances(residues, levels) {
        let columns = [resonance.strength, resonance.spread_ev];
        (ion.autoionization).push(resonance.excited, resonance.target, &columns);
    }
}

fn series(transitions: Transitions) -> Collisions {
    Collisions {
        fit: RateFit::Series,
        transitions,
    }
}
