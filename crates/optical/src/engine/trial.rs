//! A few photons, followed beforehand, find the endless cascades that only reflections sustain.

use super::job::{Job, Schedule};
use super::{Event, Milestone, Recording, Simulation};
use crate::optics::suspects;
use crate::{Light, OpticalError};
use photora_kernel_optical::transport::CASCADE_ENDS;
use photora_runtime::Progress;

/// Photons tried in each volume. If one in ten starts an endless cascade, 99.9% of trials find it.
const SPARKS: usize = 64;
/// The limit of steps with which each is tried first.
const FIRST_STEPS: u32 = 16;

impl Simulation {
    /// Refuses the detector if one photon's descendants outgrow what the kernel follows.
    pub(super) fn try_cascades(&self) -> Result<(), OpticalError> {
        if !self.optics.multiplies() {
            return Ok(());
        }
        for suspect in suspects(&self.detector, &self.scene)? {
            for (number, beam) in (0..).zip(suspect.sparks(&self.scene).take(SPARKS)) {
                let light = Light::Beam { beam, photons: 1 };
                if self.outgrows(Event { number, light })? {
                    let evidence = format!("one photon became more than {CASCADE_ENDS}");
                    return Err(suspect.refusal(&evidence).into());
                }
            }
        }
        Ok(())
    }

    /// The limit of steps doubles until it cuts nothing off, since a fast cascade shows within a
    /// few generations, and would else follow each of its lines to the full limit.
    fn outgrows(&self, spark: Event) -> Result<bool, OpticalError> {
        let wanted = Recording::default().wanted(self.step_scale())?;
        let (host, progress, events) = (self.device.host(), Progress::silent(), [spark]);
        let mut steps = FIRST_STEPS;
        loop {
            let mut kernel = self.kernel(wanted, 0);
            kernel.max_steps = steps.min(self.max_steps);
            let job = Job {
                kernel,
                schedule: Schedule::new(self, &events)?,
                skipped: 0,
            };
            let start = &mut Milestone::default();
            let tally = self.run_job(&host, &job, start, &progress, &mut |_| Ok(()))?;
            let outgrows = tally.ends >= CASCADE_ENDS.into();
            if outgrows || tally.cut_off == 0 || steps >= self.max_steps {
                return Ok(outgrows);
            }
            steps *= 2;
        }
    }
}
