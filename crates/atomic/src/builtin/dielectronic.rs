//! Dielectronic recombination of ground levels in a thin plasma, from the shell model.

use crate::constants::RYDBERG_EV;
use crate::shells::{InShellTransition, Resonance, ShellAtom, ShellLevel};
use crate::{Ion, Rate};

/// Capture into each doubly excited level times its chance to end up bound, plus the in-shell
/// channel. Each is a term c (kT)^-1.5 exp(-E/kT).
pub fn rate(ion: Ion) -> Rate {
    let atom = ShellAtom::of(ion.element());
    let recombined = atom.levels(ion.electrons() + 1);
    let resonances = atom.resonances(&atom.levels(ion.electrons()), &recombined);
    let survival = survival(&atom, &recombined, &resonances);
    let term = |resonance: &Resonance| {
        let capture = resonance.strength * resonance.free_share();
        (
            capture * survival[resonance.excited],
            resonance.energy_ev.max(0.0),
        )
    };
    let mut terms: Vec<_> = resonances
        .iter()
        .filter(|resonance| resonance.target == 0)
        .map(term)
        .collect();
    terms.extend(
        atom.in_shell_transition(ion.electrons())
            .map(|jump| burgess(ion.charge() as f64, jump)),
    );
    terms.retain(|&(coefficient, _)| coefficient > 0.0);
    Rate::Mazzotta(terms)
}

/// Each level's radiative branching ratio: its chance to cascade down without autoionizing into
/// any level of the next ion.
fn survival(atom: &ShellAtom, levels: &[ShellLevel], resonances: &[Resonance]) -> Vec<f64> {
    let mut autoionization = vec![0.0; levels.len()];
    for resonance in resonances {
        autoionization[resonance.excited] +=
            resonance.autoionization_per_s * resonance.free_share();
    }
    let mut survival: Vec<f64> = autoionization
        .iter()
        .map(|&rate| f64::from(rate == 0.0))
        .collect();
    for lines in atom.lines(levels).chunk_by(|a, b| a.upper == b.upper) {
        let all: f64 = lines.iter().map(|line| line.decay_per_s).sum();
        let kept: f64 = lines
            .iter()
            .map(|line| line.decay_per_s * survival[line.lower])
            .sum();
        survival[lines[0].upper] = kept / (all + autoionization[lines[0].upper]);
    }
    survival
}

/// Burgess's (1965) general formula for an ion of charge q, at zero density.
fn burgess(q: f64, jump: InShellTransition) -> (f64, f64) {
    let x = jump.energy_ev / ((q + 1.0) * RYDBERG_EV);
    let of_charge = (q / (q * q + 13.4)).sqrt() * (q + 1.0).powf(2.5);
    let of_energy = x.sqrt() / (1.0 + 0.105 * x + 0.015 * x * x);
    let energy_ev = jump.energy_ev / (1.0 + 0.015 * q.powi(3) / (q + 1.0).powi(2));
    (2.4e-9 * of_charge * of_energy * jump.strength, energy_ev)
}
