//! Cerenkov gensteps, and the refractive indices that they need.

use super::genstep::CerenkovStep;
use super::{Checked, check_wavelength, require, table, unit};
use photora_detector::Material;
use photora_kernel_base::View;
use photora_kernel_optical::HC_EV_NM;
use photora_kernel_optical::source::{CerenkovSource, Emission, IndexKnot, Radiation, Track};
use std::ops::Range;

/// Beyond all wavelengths that a genstep may ask for.
const TOP_EV: f64 = 1e20;

/// A material with a refractive index.
pub(super) struct Radiator {
    name: String,
    /// Its table, between knots at 0 and [`TOP_EV`] that keep it flat beyond its ends.
    knots: Range<usize>,
}

impl Radiator {
    pub fn new(material: &Material, knots: &mut Vec<IndexKnot>) -> Checked<Self> {
        let name = material.name.clone();
        let rows = table(material, "RINDEX")?.ok_or_else(|| {
            format!("material '{name}' has no RINDEX, which Cerenkov light needs")
        })?;
        let start = knots.len();
        let mut last = IndexKnot {
            energy_ev: 0.0,
            excess: (rows[0][1] - 1.0) as f32,
            integral_ev: 0.0,
        };
        knots.push(last);
        for &[energy_ev, index] in rows.iter().chain([&[TOP_EV, rows[rows.len() - 1][1]]]) {
            // Rows of equal energy make a jump, here one rounding step wide.
            let energy_ev = (energy_ev as f32).max(last.energy_ev.next_up().max(1e-10));
            let excess = (index - 1.0) as f32;
            // Where n < 1 nothing shines and the integral is never used; this keeps it finite.
            let [from, to] = [last.excess, excess].map(|excess| f64::from(excess).max(0.0) + 1.0);
            let width_ev = f64::from(energy_ev) - f64::from(last.energy_ev);
            last = IndexKnot {
                energy_ev,
                excess,
                integral_ev: last.integral_ev + width_ev / (from * to),
            };
            knots.push(last);
        }
        Ok(Self {
            name,
            knots: start..knots.len(),
        })
    }

    /// The energies between which the material's own table runs.
    pub fn range_ev(&self, knots: &[IndexKnot]) -> [f32; 2] {
        [self.knots.start + 1, self.knots.end - 2].map(|knot| knots[knot].energy_ev)
    }

    /// The greatest refractive index.
    pub fn greatest_index(&self, knots: &[IndexKnot]) -> f32 {
        let excesses = knots[self.knots.clone()].iter().map(|knot| knot.excess);
        1.0 + excesses.fold(-1.0, f32::max)
    }

    /// The light of a particle on `track`, unless it is below the threshold.
    pub fn source(
        &self,
        knots: &[IndexKnot],
        radiation: Radiation,
        track: Track,
    ) -> Option<CerenkovSource> {
        let own = &knots[self.knots.clone()];
        let [least, greatest] = radiation.window_ev;
        let first = own.partition_point(|knot| knot.energy_ev <= least) - 1;
        let end = own
            .partition_point(|knot| knot.energy_ev < greatest)
            .max(first + 1);
        let mut intervals = self.knots.start + first..self.knots.start + end;

        let band = |knot: usize| radiation.band(View::new(knots), knot as u32);
        let above = |knot: &IndexKnot| knot.excess > radiation.threshold;
        let shines =
            |&knot: &usize| knots[knot..=knot + 1].iter().any(above) && band(knot).brightness > 0.0;
        let first = intervals.find(shines)?;
        let last = intervals.rfind(shines).unwrap_or(first);

        let light_ev = |knot| f64::from(band(knot).light_ev());
        let unbroken = first < last && knots[first + 1..=last].iter().all(above);
        let (first_light_ev, total_ev) = if unbroken {
            let [from, to] = [first + 1, last].map(|knot| radiation.light_to_ev(knots[knot]));
            (
                light_ev(first),
                light_ev(first) + (to - from) + light_ev(last),
            )
        } else {
            (f64::INFINITY, (first..=last).map(light_ev).sum())
        };
        Some(CerenkovSource {
            track,
            radiation,
            knots: [first as u32, last as u32],
            light_ev: total_ev as f32,
            first_light_ev: first_light_ev as f32,
        })
    }

    /// The emission of a genstep in this material.
    pub fn emission(
        &self,
        knots: &[IndexKnot],
        step: &CerenkovStep,
        (radiation, track): (Radiation, Track),
    ) -> Checked<Emission> {
        let source = self.source(knots, radiation, track).ok_or_else(|| {
            let [least, greatest] = step.wavelength_nm;
            format!(
                "the particle is below the Cerenkov threshold: the RINDEX of material '{}' does \
                 not exceed 1/beta = {} between {least} and {greatest} nm",
                self.name, step.inverse_beta
            )
        })?;
        Ok(Emission::cerenkov(
            step.head.position(),
            step.head.time_ns,
            &source,
        ))
    }
}

impl CerenkovStep {
    /// Checks all that does not depend on the material.
    pub(super) fn check(&self) -> Checked<(Radiation, Track)> {
        unit(
            self.motion.step(),
            "step vector, which gives the cone's axis,",
        )?;
        require(self.inverse_beta > 0.999_99, || {
            format!("1/beta is {}, which is below 1", self.inverse_beta)
        })?;
        let [least, greatest] = self.wavelength_nm.map(f64::from);
        check_wavelength(least)?;
        check_wavelength(greatest)?;
        require(least <= greatest, || {
            format!("the least wavelength, {least} nm, exceeds the greatest, {greatest} nm")
        })?;
        let radiation = Radiation {
            threshold: (self.inverse_beta - 1.0).max(0.0),
            window_ev: [greatest, least].map(|wavelength_nm| (HC_EV_NM / wavelength_nm) as f32),
        };
        let speeds = [self.motion.speed_mm_per_ns, self.end_speed_mm_per_ns];
        let mut track = self.motion.track(speeds)?;

        // Near the threshold Geant4's yield can be negative at one end. That part stays dark.
        let [start, end] = self.yields_per_mm.map(f64::from);
        if [start, end] != [0.0; 2] {
            require(start > 0.0 || end > 0.0, || {
                format!("the mean yields, {start} and {end} per mm, are negative")
            })?;
            let zero = (start / (start - end)) as f32;
            track.lit = [
                if start < 0.0 { zero } else { 0.0 },
                if end < 0.0 { zero } else { 1.0 },
            ];
            track.first_share = (start.max(0.0) / (start.max(0.0) + end.max(0.0))) as f32;
        }
        Ok((radiation, track))
    }
}
