//! The database of a collisional-radiative model: one element's ions, levels and transitions.
//!
//! Only one direction of a process is stored; its inverse follows from the same energies and
//! weights. The formulas on the fields of [`IonModel`] give rates in 1/s between a lower level l
//! and an upper level u, **each still to be multiplied by the share w of its destination that is
//! bound**. Temperatures are in eV here. They use:
//!
//! - T and nₑ, the electrons' temperature and density, and S = 6.0371e21 T^1.5 / nₑ;
//! - n(E), the photon occupation number, and e₁(y) = exp(y) E₁(y);
//! - within an ion, ΔE = E_u - E_l;
//! - between ions, I₀ = E_u - E_l, Iₑ = I₀ - D with the lowering D of the lower ion,
//!   I = max(Iₑ, 0.1 I₀), and R = g_l / (g_u S) exp((Iₑ - I) / T).

mod check;
mod elements;
mod generator;
pub mod reference;
mod transitions;

pub use check::{Flaw, MAX_COEFFICIENTS, MAX_ION_LEVELS, MAX_TEMPERATURES, MAX_TRANSITIONS, Place};
pub use elements::{MAX_ATOMIC_NUMBER, atomic_number, mass_amu, symbol};
pub use generator::{MAX_BUILT_IN_ATOMIC_NUMBER, ModelOptions, ModelPlan};
pub use transitions::{Collisions, Process, RateFit, Transitions};

use std::ops::RangeInclusive;

pub use crate::shells::{InShellTransition, Limits};
use crate::{InvalidData, require};

/// A level, a term, a configuration or a group of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// The energy. All ions of a model share one zero, which may lie anywhere.
    pub energy_ev: f64,
    /// The statistical weight g.
    pub weight: f64,
    /// The binding energy B of the outermost electron: positive, and infinite for a level that
    /// never fades. A lowering D leaves the share w = max(x² (3 - 2x), 1e-12) bound, with
    /// x = clamp(2 B/D - 1.5, 0, 1).
    pub binding_ev: f64,
    /// The name, for people.
    pub label: String,
}

/// An ion's levels, the transitions among them, and those to the ion with one electron less.
///
/// Levels are counted from 0 within their ion. In the processes between ions, `lower` is a level of
/// this ion and `upper` one of the next. The energy rises from `lower` to `upper`, except in
/// [`autoionization`](Self::autoionization) and [`inner_shells`](Self::inner_shells).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IonModel {
    /// The ground level, then the others in any order.
    pub levels: Vec<Level>,
    /// Columns: the absorption oscillator strength f, and the standard deviation in eV of the
    /// array of lines that this one stands for (0 for a single line).
    ///
    /// A = 4.3392e7 ΔE² f g_l/g_u. Down A (1 + n(ΔE)), up A n(ΔE) g_u/g_l.
    pub lines: Transitions,
    /// Column: the decay rate A in 1/s.
    ///
    /// With m = n(ΔE/2): down A (1 + m)², up A m² g_u/g_l.
    pub two_photon: Transitions,
    /// Collisional excitation. With y = ΔE/T and K from the [`RateFit`], c = nₑ K / √T.
    ///
    /// Up c exp(-y), down c g_l/g_u.
    pub excitation: Vec<Collisions>,
    /// Collisional ionization. With y = I/T and K from the [`RateFit`], c = nₑ K (I₀/I) / √T.
    ///
    /// Up c exp(-y), down c R.
    pub ionization: Vec<Collisions>,
    /// Columns: the cross section σ₀ at I₀ in cm², then 0 to 7 coefficients a₁, a₂, ... of its shape.
    ///
    /// Above I, σ(E) = σ₀ (I₀/E)³ G, with G = exp(a₁ v + a₂ v² + ...) and v = max(1 - I₀/E, 0);
    /// one column is Kramers' form. With k = 3.9533e23 σ₀ I₀³ and integrals from I to ∞:
    /// up k ∫ G n dE/E, down k R ∫ G (1 + n) exp(-(E - I)/T) dE/E.
    pub photoionization: Transitions,
    /// `lower` is the level that autoionizes, `upper` its residue. Columns: the capture strength K
    /// in cm³ eV^1.5 / s, and the positive spread h in eV of the level's states.
    ///
    /// With ε = -Iₑ, e = max(ε, 0) and r = nₑ K T^-1.5 clamp(ε/h + 0.5, 0, 1):
    /// capture (down) r exp(-e/T), autoionization (up) r S (g_u/g_l) exp((ε - e)/T).
    pub autoionization: Transitions,
    /// Recombination known only by its coefficient (the R lines of adf04). With y = I/T and K from
    /// the [`RateFit`], r = nₑ K / √T.
    ///
    /// Down r (1 + n(I)), up r n(I) / R. It has no spectrum.
    pub recombination: Vec<Collisions>,
    /// Absorption edges of levels whose residue is no level: for opacity only, with no rate.
    /// Columns: the edge I₀ in eV, and the cross section σ₀ there in cm². Above
    /// max(I₀ - D, 0.1 I₀), σ(E) = σ₀ (I₀/E)³.
    ///
    /// `upper` is the level that the same process leaves of this ion's *ground* level 0, and the
    /// outer electrons only look on. So the residue departs from equilibrium with l as u does with
    /// the ground level, by β = (N_u w₀ g₀) / (N₀ w_u g_u S) exp((E_u - E₀ - D)/T), which is 1 in
    /// LTE. Absorption σ N_l w_u (1 - β exp(-E/T)), emission 5.040e10 E³ σ N_l w_u β exp(-E/T).
    pub inner_shells: Transitions,
    /// The Δn = 0 transition of the ground level, of energy e and strength f. It radiates, and
    /// recombines this ion's ground level into that of the ion *before*, of charge q - 1.
    ///
    /// With y = e/T, A = 4.3392e7 e² f, c = 1.578e-5 nₑ f (0.6 + 0.276 e₁(y)) / (e √T),
    /// x = e / ((q + 1) Ry) and m = (1.51e17 q⁶ √T / nₑ)^(1/7), Burgess's formula is
    /// r = 2.4e-9 nₑ T^-1.5 √(q / (q² + 13.4)) (q + 1)^2.5 f √x / (1 + 0.105 x + 0.015 x²)
    /// × exp(-y / (1 + 0.015 q³/(q + 1)²)) × m/(200 + m) × A/(A + c).
    /// Down r (1 + n(e)), up r n(e) exp(y) S (g_u/g_l) exp(-Iₑ/T).
    pub in_shell: Option<InShellTransition>,
}

impl IonModel {
    /// Every list of transitions that is not empty, with its process and, if it has one, its fit.
    pub fn blocks(&self) -> impl Iterator<Item = (Process, Option<&RateFit>, &Transitions)> {
        let plain = [
            (Process::Line, &self.lines),
            (Process::TwoPhoton, &self.two_photon),
            (Process::Photoionization, &self.photoionization),
            (Process::Autoionization, &self.autoionization),
            (Process::InnerShell, &self.inner_shells),
        ];
        let fitted = [
            (Process::Excitation, &self.excitation),
            (Process::Ionization, &self.ionization),
            (Process::Recombination, &self.recombination),
        ];
        let fitted = fitted.into_iter().flat_map(|(process, blocks)| {
            (blocks.iter()).map(move |block| (process, Some(&block.fit), &block.transitions))
        });
        (plain.into_iter())
            .map(|(process, transitions)| (process, None, transitions))
            .chain(fitted)
            .filter(|(_, _, transitions)| !transitions.is_empty())
    }

    fn sort(&mut self) {
        for blocks in [
            &mut self.excitation,
            &mut self.ionization,
            &mut self.recombination,
        ] {
            blocks.retain(|block| !block.transitions.is_empty());
            blocks.iter_mut().for_each(|block| block.transitions.sort());
        }
        self.lines.sort();
        self.two_photon.sort();
        self.photoionization.sort();
        self.autoionization.sort();
        self.inner_shells.sort();
    }
}

/// The checked model of one element: ions of consecutive charges, all levels connected.
///
/// Each list of transitions is ordered by `lower`, then `upper`, and holds a pair at most once.
/// An empty list may have no columns.
#[derive(Clone, Debug, PartialEq)]
pub struct KineticModel {
    atomic_number: usize,
    first_charge: usize,
    ions: Vec<IonModel>,
    source: String,
}

impl KineticModel {
    /// Orders the transitions and checks everything. `ions` go up in charge from `first_charge`,
    /// and `source` tells people where the data came from.
    pub fn new(
        atomic_number: usize,
        first_charge: usize,
        mut ions: Vec<IonModel>,
        source: impl Into<String>,
    ) -> Result<Self, Flaw> {
        ions.iter_mut().for_each(IonModel::sort);
        let model = Self {
            atomic_number,
            first_charge,
            ions,
            source: source.into(),
        };
        check::model(&model)?;
        Ok(model)
    }

    /// Z.
    pub fn atomic_number(&self) -> usize {
        self.atomic_number
    }

    /// The chemical symbol.
    pub fn symbol(&self) -> &'static str {
        symbol(self.atomic_number).expect("the atomic number is checked")
    }

    /// The standard atomic weight.
    pub fn mass_amu(&self) -> f64 {
        mass_amu(self.atomic_number).expect("the atomic number is checked")
    }

    /// The charge of the first ion; 0 if the model starts at the neutral atom.
    pub fn first_charge(&self) -> usize {
        self.first_charge
    }

    /// The ions, by rising charge. A model's levels are theirs, in this order.
    pub fn ions(&self) -> &[IonModel] {
        &self.ions
    }

    /// The ions, to be changed and checked anew.
    pub fn into_ions(self) -> Vec<IonModel> {
        self.ions
    }

    /// The model with the ions of these charges only; one charge gives that ion alone. The last
    /// ion has no continuum then, so its levels neither ionize nor fade.
    pub fn with_charges(mut self, charges: RangeInclusive<usize>) -> Result<Self, InvalidData> {
        let (first, last) = (self.first_charge, self.first_charge + self.ions.len() - 1);
        let (low, high) = charges.into_inner();
        require(
            first <= low && low <= high && high <= last,
            &format!("the model has the charges {first} to {last}, not {low} to {high}"),
        )?;
        let mut ions: Vec<IonModel> = self.ions.drain(low - first..=high - first).collect();
        ions[0].in_shell = None;
        let top = &mut ions[high - low];
        top.ionization.clear();
        top.recombination.clear();
        top.photoionization = Transitions::default();
        top.autoionization = Transitions::default();
        top.inner_shells = Transitions::default();
        (top.levels.iter_mut()).for_each(|level| level.binding_ev = f64::INFINITY);
        Ok(Self::new(self.atomic_number, low, ions, self.source)?)
    }

    /// Where the data came from.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Every level, with its ion's charge.
    pub fn levels(&self) -> impl Iterator<Item = (usize, &Level)> {
        (self.ions.iter().zip(self.first_charge..))
            .flat_map(|(ion, charge)| ion.levels.iter().map(move |level| (charge, level)))
    }

    /// The place of each ion's ground level among all levels, and then their number.
    pub fn level_offsets(&self) -> Vec<usize> {
        let mut offsets = vec![0];
        for (index, ion) in self.ions.iter().enumerate() {
            offsets.push(offsets[index] + ion.levels.len());
        }
        offsets
    }

    /// The number of levels.
    pub fn level_count(&self) -> usize {
        self.ions.iter().map(|ion| ion.levels.len()).sum()
    }

    /// The number of transitions of all processes.
    pub fn transition_count(&self) -> usize {
        let blocks = self.ions.iter().flat_map(IonModel::blocks);
        blocks.map(|(_, _, transitions)| transitions.len()).sum()
    }
}
