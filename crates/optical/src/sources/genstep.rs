//! Opticks' gensteps, with names for their fields. `docs/geant4.md` describes them.

use super::{Checked, Genstep, LARGEST, require};
use bytemuck::{Pod, Zeroable};

/// The kinds of genstep, by the number that Photora writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Scintillation = 5,
    Torch = 6,
    Carrier = 14,
    Cerenkov = 18,
    Input = 19,
}

/// Rows 0 and 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Head {
    pub kind: u32,
    pub track_id: u32,
    pub material_line: u32,
    pub photons: u32,
    pub position_mm: [f32; 3],
    pub time_ns: f32,
}

/// Rows 2 and 3 of a particle's step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Motion {
    pub step_mm: [f32; 3],
    pub length_mm: f32,
    pub pdg_code: i32,
    pub charge: f32,
    pub weight: f32,
    /// At the start for Cerenkov light, but the mean for scintillation.
    pub speed_mm_per_ns: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct CerenkovStep {
    pub head: Head,
    pub motion: Motion,
    pub inverse_beta: f32,
    pub wavelength_nm: [f32; 2],
    /// The least cos θ and the greatest sin²θ, which only a rejection sampler needs.
    pub bounds: [f32; 2],
    pub yields_per_mm: [f32; 2],
    pub end_speed_mm_per_ns: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct ScintillationStep {
    pub head: Head,
    pub motion: Motion,
    pub component: i32,
    pub unused: [f32; 3],
    pub decay_ns: f32,
    /// Spare in Opticks. 0 takes the material's, and −1 means none.
    pub rise_ns: f32,
    /// Spare in Opticks.
    pub speed_change_mm_per_ns: f32,
    pub spare: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct TorchStep {
    pub head: Head,
    pub direction: [f32; 3],
    pub weight: f32,
    pub polarisation: [f32; 3],
    pub wavelength_nm: f32,
    pub zenith: [f32; 2],
    pub azimuth: [f32; 2],
    pub radius_mm: f32,
    pub distance: f32,
    pub mode: u32,
    pub shape: u32,
}

impl Head {
    pub fn of(genstep: &Genstep) -> Self {
        bytemuck::cast([genstep[0], genstep[1]])
    }

    pub fn position(&self) -> [f64; 3] {
        self.position_mm.map(f64::from)
    }
}

impl Kind {
    /// The kind of a genstep whose numbers are all finite.
    pub fn of(genstep: &Genstep) -> Checked<Self> {
        let kind = match Head::of(genstep).kind {
            5 | 16 => Self::Scintillation,
            6 => Self::Torch,
            14 => Self::Carrier,
            15 | 18 => Self::Cerenkov,
            19 => Self::Input,
            _ if (1.0..100.0).contains(&genstep[0][0]) => {
                return Err(format!(
                    "unknown type: it is the float {:?}, but integer fields hold an integer's bits",
                    genstep[0][0]
                ));
            }
            other => {
                return Err(format!(
                    "unknown type {other}; known are 15 and 18 (Cerenkov), 5 and 16 \
                     (scintillation), 6 (torch), 14 (carrier) and 19 (input photons)"
                ));
            }
        };
        check_count(genstep[0][3])?;
        check_numbers(genstep, |row, column| kind.holds_integer(row, column))?;
        Ok(kind)
    }

    /// The bits of an integer, such as the PDG code −13, may read as NaN.
    fn holds_integer(self, row: usize, column: usize) -> bool {
        matches!(
            (self, row, column),
            (_, 0, _)
                | (Self::Cerenkov, 3, 0)
                | (Self::Scintillation, 3 | 4, 0)
                | (Self::Torch, 5, 2 | 3)
                | (Self::Carrier, 3, 3)
                | (Self::Carrier, 5, _)
        )
    }
}

/// Refuses a number of photons that was stored as a float: the bits of 1.0 ask for 1.07e9 photons.
/// Such bits that are a round number themselves, as 2³⁰ and 1.2e9 are, were meant.
fn check_count(field: f32) -> Checked<()> {
    let photons = field.to_bits();
    let is_round = photons.is_power_of_two() || photons.is_multiple_of(1_000_000);
    let is_float = (1.0..=1e6).contains(&field) && field.fract() == 0.0;
    require(is_round || !is_float, || {
        format!(
            "the number of photons is the float {field:?}, but integer fields hold an integer's \
             bits; for {photons} photons, use two gensteps"
        )
    })
}

/// Refuses NaN, infinity and what would overflow, in all but the integer fields.
pub(super) fn check_numbers(
    rows: &[[f32; 4]],
    holds_integer: impl Fn(usize, usize) -> bool,
) -> Checked<()> {
    for (index, &value) in rows.as_flattened().iter().enumerate() {
        let (row, column) = (index / 4, index % 4);
        if (value.is_nan() || value.abs() >= LARGEST as f32) && !holds_integer(row, column) {
            return Err(format!(
                "row {row}, column {column} is {value:e}; it must be finite and below {LARGEST:e}"
            ));
        }
    }
    Ok(())
}
