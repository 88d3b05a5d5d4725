//! A photon, and the names of what can happen to it.

use bytemuck::{Pod, Zeroable};
use photora_kernel_base::Vector;

/// Energy times wavelength.
pub const HC_EV_NM: f64 = 1_239.841_984_332;
/// The speed of light in vacuum.
pub const LIGHT_SPEED_MM_PER_NS: f64 = 299.792_458;

/// A photon, apart from where it is. Its vectors have unit length, in whichever frame it is in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Photon {
    /// Where it is going.
    pub direction: Vector,
    /// Its electric field.
    pub polarisation: Vector,
    /// Its energy.
    pub energy_ev: f32,
    /// The time since its event's origin.
    pub time_ns: f32,
}

/// One entry of a photon's history, as a nibble. Those up to 12 are Opticks' own.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flag {
    /// CK: born as Cerenkov light.
    Cerenkov = 1,
    /// SI: born as scintillation light.
    Scintillation = 2,
    /// TO: born from any other source.
    Torch = 3,
    /// AB: absorbed in the bulk.
    Absorbed = 4,
    /// RE: absorbed and emitted again.
    Reemitted = 5,
    /// SC: Rayleigh or Mie scattering.
    Scattered = 6,
    /// SD: detected.
    Detected = 7,
    /// SA: absorbed at a surface, or killed for lack of a refractive index.
    SurfaceAbsorbed = 8,
    /// DR: Lambertian or lobe reflection.
    DiffuselyReflected = 9,
    /// SR: spike reflection or backscatter.
    SpecularlyReflected = 10,
    /// BR: Fresnel or total reflection.
    BoundaryReflected = 11,
    /// BT: transmitted.
    Transmitted = 12,
    /// XX: cut off, or lost by the navigator. Opticks calls it NA, for aborted.
    CutOff = 13,
    /// MI: left the world.
    Missed = 14,
}

impl Flag {
    /// All flags, in the order of their nibbles.
    pub const ALL: [Self; 14] = [
        Self::Cerenkov,
        Self::Scintillation,
        Self::Torch,
        Self::Absorbed,
        Self::Reemitted,
        Self::Scattered,
        Self::Detected,
        Self::SurfaceAbsorbed,
        Self::DiffuselyReflected,
        Self::SpecularlyReflected,
        Self::BoundaryReflected,
        Self::Transmitted,
        Self::CutOff,
        Self::Missed,
    ];

    /// Its two letters.
    pub fn name(self) -> &'static str {
        [
            "CK", "SI", "TO", "AB", "RE", "SC", "SD", "SA", "DR", "SR", "BR", "BT", "XX", "MI",
        ][self as usize - 1]
    }

    /// Whether a history ends with it.
    #[inline(always)]
    pub fn is_end(self) -> bool {
        use Flag::*;
        matches!(
            self,
            Absorbed | Detected | SurfaceAbsorbed | CutOff | Missed
        )
    }

    /// Its bit in Opticks' mask of flags, where MI has bit 15 and no nibble.
    #[inline(always)]
    pub fn mask(self) -> u32 {
        Self::mask_of(self as u32)
    }

    /// The same for the flag with this nibble.
    #[inline(always)]
    pub fn mask_of(nibble: u32) -> u32 {
        if nibble == Self::Missed as u32 {
            1 << 15
        } else {
            1 << (nibble - 1)
        }
    }
}
