//! Capture into a ground level for which Verner et al. (1996) give a cross section.

use std::sync::Arc;

use super::bound_free::subshell_shares;
use super::{ground_subshell, tables};
use crate::constants::{KRAMERS_CM2_EV, RYDBERG_EV};
use crate::shells::{Occupation, ShellAtom};
use crate::{BoundFreeGaunt, CrossSection, Ion, Level, Verner1996};

/// The ground level of `product` from its 1996 fit.
///
/// A fit sums all subshells of the outer shell, but capture fills only one. For 1s, 2s and 3s that
/// is the same. A p or d subshell takes its hydrogenic share, the deeper subshells setting in over
/// the ion's in-shell energy. The fits for 4s include shell 3, which outweighs it a hundredfold,
/// and give no level.
pub fn verner_ground_level(product: Ion, fit: Verner1996) -> Option<Level> {
    let subshell = ground_subshell(product)?;
    let (n, l) = (subshell.n, subshell.l);
    let electrons = tables::ground_subshells(product)[n - 1];
    let binding_ev = tables::ionization_energy_ev(product);
    if l == 0 {
        let weight_ratio = subshell.weight_ratio();
        return (n < 4).then_some(Level {
            binding_ev,
            weight_ratio,
            cross_section: CrossSection::Verner1996(fit),
        });
    }
    // A closed shell has no in-shell transition, so the one with a hole stands in.
    let atom = ShellAtom::of(product.element());
    let jump = (0..2).find_map(|holes| atom.in_shell_transition(product.electrons() - holes))?;
    // The shares depend on the charge that the shell sees, which binds more than I suggests.
    let charge = Occupation::ground(product.electrons()).screened_charge(atom.atomic_number(), n);
    let hydrogenic_ev = RYDBERG_EV * (charge / n as f64).powi(2);
    let one_electron_gaunt = |&ratio: &f64| {
        let energy_ev = ratio * binding_ev;
        let shares = subshell_shares(n, 1.0 + (energy_ev - binding_ev) / hydrogenic_ev);
        let gaunt = |l: usize| shares[l] / (2 * l + 1) as f64;
        let deeper = |inner: usize| {
            let onset =
                -((binding_ev - energy_ev) / ((l - inner) as f64 * jump.energy_ev)).exp_m1();
            onset * electrons[inner] as f64 * gaunt(inner) / gaunt(l)
        };
        let absorbing = electrons[l] as f64 + (0..l).map(deeper).sum::<f64>();
        let kramers_cm2 = KRAMERS_CM2_EV / (n as f64 * ratio * ratio * energy_ev);
        fit.at(energy_ev) / (absorbing * kramers_cm2)
    };
    // The nodes crowd at the edge, where the share changes fastest.
    let ratios: Vec<f64> = (0..=100)
        .map(|node| (1.5e-3 * f64::from(node * node)).exp())
        .collect();
    let factors: Vec<f64> = ratios.iter().map(one_electron_gaunt).collect();
    let gaunt = Arc::new(BoundFreeGaunt::from_table(&ratios, &factors).ok()?);
    Some(Level {
        binding_ev,
        weight_ratio: subshell.vacancies_before(),
        cross_section: CrossSection::Hydrogenic { n: n as f64, gaunt },
    })
}
