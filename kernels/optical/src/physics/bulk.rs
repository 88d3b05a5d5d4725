//! A photon within a material: how far and how fast it goes, and which process stops it.

use super::dice::Choice;
use super::{Optics, Segment, material_column as column, process, scattering};
use crate::Photon;
use photora_kernel_base::math::{max, reciprocal};

/// Lengths of zero are taken as this, so that rates and their sum stay finite.
const SHORTEST_MM: f32 = 1e-20;

/// A material at one energy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    /// The rate of all processes together; it may be 0.
    pub attenuation_per_mm: f32,
    /// One over the group velocity.
    pub slowness_ns_per_mm: f32,
    /// The refractive index, or 0 if the material has none.
    pub index: f32,
    segment: u32,
}

/// What happened to a photon in the bulk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interaction {
    /// It is gone.
    Absorbed,
    /// It has a new direction and polarisation.
    Scattered,
    /// It is absorbed, but left as it was for [`Optics::reemit`].
    Shifted {
        /// The process that emits.
        process: u32,
        /// How many photons it emits: at least one.
        count: u32,
    },
}

/// Geant4 interpolates lengths, not rates.
#[inline(always)]
fn rate_per_mm(segment: &Segment, column: usize, energy_ev: f32) -> f32 {
    reciprocal(max(segment.column(column, energy_ev), SHORTEST_MM))
}

impl Optics<'_> {
    /// The properties of `material` at `energy_ev`.
    #[inline(always)]
    pub fn bulk(&self, material: u32, energy_ev: f32) -> Bulk {
        let index = self
            .curves
            .search(&self.materials.at(material).curve, energy_ev);
        let segment = self.curves.segments.at(index);
        // Alike for all four, so that they are one vector on the CPU.
        let mut inverses = [0.0; 4];
        for column in 0..4 {
            inverses[column] = rate_per_mm(segment, column, energy_ev);
        }
        let mut attenuation_per_mm = inverses[column::ABSORPTION_MM]
            + inverses[column::RAYLEIGH_MM]
            + inverses[column::FIRST_SHIFTER_MM];
        if self.has_rare_processes {
            attenuation_per_mm += rate_per_mm(segment, column::SECOND_SHIFTER_MM, energy_ev)
                + rate_per_mm(segment, column::MIE_MM, energy_ev);
        }
        Bulk {
            attenuation_per_mm,
            slowness_ns_per_mm: inverses[column::GROUP_VELOCITY_MM_PER_NS],
            index: segment.leading(energy_ev),
            segment: index,
        }
    }

    /// Picks the process that ends a free path, by its rate, and applies it. `bulk` is that of
    /// `material` at the photon's energy, and `uniforms` are unused numbers between 0 and 1.
    #[inline(always)]
    pub fn interact(
        &self,
        material: u32,
        bulk: &Bulk,
        photon: &mut Photon,
        uniforms: [f32; 3],
    ) -> Interaction {
        let segment = self.curves.segments.at(bulk.segment);
        let (row, energy_ev) = (self.materials.at(material), photon.energy_ev);
        let (mut choice, pair) = (Choice::new(uniforms[0]), [uniforms[1], uniforms[2]]);
        // Rounded up, so that the shares of a material that does not absorb leave nothing over.
        let free_path_mm = reciprocal(bulk.attenuation_per_mm) * (1.0 + 4.0 * f32::EPSILON);
        macro_rules! acts {
            ($column:expr) => {
                choice.share(rate_per_mm(segment, $column, energy_ev), free_path_mm)
            };
        }

        let process = if acts!(column::RAYLEIGH_MM) {
            scattering::rayleigh(photon, choice, pair);
            return Interaction::Scattered;
        } else if acts!(column::FIRST_SHIFTER_MM) {
            process::FIRST_SHIFTER
        } else if self.has_rare_processes && acts!(column::SECOND_SHIFTER_MM) {
            process::SECOND_SHIFTER
        } else if self.has_rare_processes && acts!(column::MIE_MM) {
            scattering::mie(photon, &row.mie, choice, pair);
            return Interaction::Scattered;
        } else if choice.chance(segment.column(column::REEMISSION_PROBABILITY, energy_ev)) {
            return Interaction::Shifted {
                process: process::SCINTILLATOR,
                count: 1,
            };
        } else {
            return Interaction::Absorbed;
        };
        match row.emitters[process as usize].count(energy_ev, pair) {
            0 => Interaction::Absorbed,
            count => Interaction::Shifted { process, count },
        }
    }
}
