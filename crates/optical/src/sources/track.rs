//! The step of a particle that makes light.

use super::genstep::{Head, Motion};
use super::{Checked, require};
use glam::{DVec3, Vec3};
use photora_kernel_optical::LIGHT_SPEED_MM_PER_NS;
use photora_kernel_optical::source::Track;

/// Lets 300 mm/ns pass for the speed of light.
const FASTEST_MM_PER_NS: f32 = 1.001 * LIGHT_SPEED_MM_PER_NS as f32;

impl Motion {
    pub(super) fn step(&self) -> DVec3 {
        Vec3::from(self.step_mm).as_dvec3()
    }

    pub(super) fn midpoint(&self, head: &Head) -> DVec3 {
        DVec3::from(head.position()) + 0.5 * self.step()
    }

    /// Whether the path is longer than its chord, by more than rounding.
    pub(super) fn is_curved(&self) -> bool {
        f64::from(self.length_mm) > (1.0 + 1e-6) * self.step().length()
    }

    /// A track that shines evenly, with these speeds at its start and end.
    pub(super) fn track(&self, [start, end]: [f32; 2]) -> Checked<Track> {
        let length_mm = self.length_mm;
        require(length_mm >= 0.0, || {
            format!("the step length {length_mm} mm is negative")
        })?;
        for speed in [start, end] {
            require((0.0..=FASTEST_MM_PER_NS).contains(&speed), || {
                format!("the speed {speed} mm/ns is not between 0 and that of light")
            })?;
        }
        require(length_mm == 0.0 || start + end > 1e-12, || {
            format!("the speed is 0, but the step is {length_mm} mm long")
        })?;
        let (direction, chord_mm) = self.step().normalize_and_length();
        Ok(Track {
            direction: direction.to_array().into(),
            chord_mm: chord_mm as f32,
            length_mm,
            // A particle at rest takes no time, whatever speed divides its zero length.
            speed_mm_per_ns: if length_mm == 0.0 { 1.0 } else { start },
            speed_change_mm_per_ns: if length_mm == 0.0 { 0.0 } else { end - start },
            lit: [0.0, 1.0],
            first_share: 0.5,
        })
    }
}
