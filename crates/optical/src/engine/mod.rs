//! A detector that is ready on a device, and runs of events through it.

mod borders;
mod delivery;
mod job;
mod reference;
mod sensors;
mod settings;
mod tally;
mod trial;

pub use delivery::{Milestone, Piece, to_opticks_history};
pub use settings::{Event, HitRule, MOST_RECORDED_STEPS, Recording, Settings, StepRecording};
pub use tally::{Histories, Moment, Tally};

use crate::{
    Light, OpticalError, OpticsTables, PhotonRow, PhysicsOptions, Seam, SourceTables,
    check_cascades,
};
use delivery::Delivery;
use job::{Job, Schedule};
use photora_detector::{Detector, MaterialId};
use photora_geometry::Scene;
use photora_kernel_base::stream::StreamKernel;
use photora_kernel_optical::transport::Transport;
use photora_kernel_optical::transport::records::{StepScale, Wanted};
use photora_runtime::{Device, Progress, Stream, Table};
use sensors::Sensors;
use std::sync::Arc;

/// A sequence has a nibble for each material. Those beyond the fourteenth share the last.
const OTHER_MATERIALS: u32 = 15;

/// A detector with its tables on a device. Several threads may run events through it at once.
pub struct Simulation {
    device: Device,
    detector: Arc<Detector>,
    scene: Scene,
    optics: OpticsTables,
    sources: SourceTables,
    sensors: Sensors,
    material_codes: Table<u32>,
    coded_materials: Vec<MaterialId>,
    max_steps: u32,
    warnings: Vec<String>,
}

impl Simulation {
    /// Checks `detector`, and builds its tables on `device`.
    pub fn new(
        device: &Device,
        detector: Arc<Detector>,
        settings: &Settings,
    ) -> Result<Self, OpticalError> {
        settings.check()?;
        let options = PhysicsOptions {
            opticks_surfaces: settings.hit_rule == HitRule::Opticks,
            reemission: settings.reemission,
        };
        let optics = OpticsTables::new(device, &detector, &options)?;
        let sources = SourceTables::new(device, &detector)?;
        let scene = Scene::new(device, &detector)?;
        let (is_idle, rule) = (borders::idle(&detector, &scene), &settings.hit_rule);
        let sensors = Sensors::new(device, &detector, &scene, &optics, &is_idle, rule)?;
        let mut warnings = [scene.warnings(), optics.warnings()].concat();
        warnings.extend(check_cascades(&detector, &scene)?);
        warnings.extend(borders::warning(&detector, &is_idle));
        warnings.extend(sensors.warning.clone());

        let used = detector.used().materials;
        let mut coded_materials: Vec<MaterialId> =
            (0..used.len()).filter(|&material| used[material]).collect();
        // Light is mostly in materials with an index, so they get nibbles of their own first.
        coded_materials.sort_by_key(|&material| {
            detector.materials[material]
                .properties
                .get("RINDEX")
                .is_none()
        });
        coded_materials.truncate(OTHER_MATERIALS as usize - 1);
        let mut codes = vec![OTHER_MATERIALS; used.len()];
        for (code, &material) in (1..).zip(&coded_materials) {
            codes[material] = code;
        }
        let simulation = Self {
            material_codes: Table::new(device, codes)?,
            device: device.clone(),
            max_steps: settings.max_steps,
            detector,
            scene,
            optics,
            sources,
            sensors,
            coded_materials,
            warnings,
        };
        simulation.try_cascades()?;
        Ok(simulation)
    }

    /// The model.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// Its geometry.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Moves light without spread off the faces that it lies in, as [`SourceTables::leave_seams`].
    pub fn leave_seams<'a>(&self, lights: impl IntoIterator<Item = &'a mut Light>) -> Option<Seam> {
        self.sources.leave_seams(&self.scene, lights)
    }

    /// What the user should know about the detector and the settings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The node of each sensor.
    pub fn sensors(&self) -> &[u32] {
        &self.sensors.nodes
    }

    /// The placements that lead from the world to a sensor, as `/name#copy/name#copy`.
    pub fn sensor_path(&self, sensor: u32) -> String {
        sensors::path(
            &self.detector,
            &self.scene,
            self.sensors.nodes[sensor as usize],
        )
    }

    /// The innermost copy number along that path that is not 0.
    pub fn sensor_copy_number(&self, sensor: u32) -> i32 {
        sensors::copy_number(
            &self.detector,
            &self.scene,
            self.sensors.nodes[sensor as usize],
        )
    }

    /// The names of the nibbles of material sequences, by their value. 0 ends a sequence.
    pub fn material_codes(&self) -> [String; 16] {
        std::array::from_fn(
            |code| match self.coded_materials.get(code.wrapping_sub(1)) {
                Some(&material) => self.detector.materials[material].name.clone(),
                None if code == OTHER_MATERIALS as usize => "(other)".to_owned(),
                None => String::new(),
            },
        )
    }

    /// What decodes compressed steps.
    pub fn step_scale(&self) -> StepScale {
        let [low, high] = self.scene.bounds(self.scene.volume(0));
        StepScale {
            centre_mm: (0.5 * (low + high)).to_array().into(),
            half_extent_mm: (0.5 * (high - low).max_element()) as f32,
        }
    }

    /// Compiles the GPU's code now, so that the first run need not.
    pub fn prepare(&self, recording: &Recording) -> Result<(), OpticalError> {
        let kernel = self.kernel(recording.wanted(self.step_scale())?, 0);
        Ok(self.device.prepare_stream(&kernel.entry_point())?)
    }

    /// The GPU's entry point that a run with this recording takes.
    pub fn kernel_name(&self, recording: &Recording) -> Result<String, OpticalError> {
        let kernel = self.kernel(recording.wanted(self.step_scale())?, 0);
        Ok(kernel.entry_point().name)
    }

    /// Follows the photons of `events`, and hands what they yield to `receive`.
    ///
    /// All events are checked before any photon is born.
    pub fn run(
        &self,
        events: &[Event],
        recording: &Recording,
        seed: u64,
        progress: &Progress,
        receive: &mut (dyn FnMut(Piece<'_>) -> Result<(), OpticalError> + Send),
    ) -> Result<Tally, OpticalError> {
        let start = &mut Milestone::default();
        self.run_from(start, events, recording, seed, progress, receive)
    }

    /// Does the rest of [`Self::run`] from `reached`, which moves on. After an interrupt it is
    /// where the last piece left off.
    pub fn run_from(
        &self,
        reached: &mut Milestone,
        events: &[Event],
        recording: &Recording,
        seed: u64,
        progress: &Progress,
        receive: &mut (dyn FnMut(Piece<'_>) -> Result<(), OpticalError> + Send),
    ) -> Result<Tally, OpticalError> {
        let job = Job {
            kernel: self.kernel(recording.wanted(self.step_scale())?, seed),
            schedule: Schedule::new(self, events)?,
            skipped: reached.photons,
        };
        self.run_job(&self.device, &job, reached, progress, receive)
    }

    /// Follows the `chosen` photons, each an index into `events` and a number in that event, as
    /// [`Self::run`] does with this seed, but on the CPU. Returns `most` steps and the sequences of each.
    pub fn replay(
        &self,
        events: &[Event],
        chosen: &[(usize, u64)],
        most: u32,
        seed: u64,
    ) -> Result<(Vec<PhotonRow>, Vec<[u64; 4]>), OpticalError> {
        let recording = Recording {
            sequences: true,
            steps: Some(StepRecording {
                most,
                compressed: false,
            }),
            ..Recording::default()
        };
        let kernel = self.kernel(recording.wanted(self.step_scale())?, seed);
        let schedule = Schedule::of_chosen(self, events, chosen)?;
        let (mut steps, mut sequences) = (Vec::new(), Vec::new());
        self.run_job(
            &self.device.host(),
            &Job {
                kernel,
                schedule,
                skipped: 0,
            },
            &mut Milestone::default(),
            &Progress::silent(),
            &mut |piece| {
                match piece {
                    Piece::Steps(rows) => steps.extend_from_slice(rows),
                    Piece::Sequences(rows) => sequences.extend_from_slice(rows),
                    _ => {}
                }
                Ok(())
            },
        )?;
        Ok((steps, sequences))
    }

    fn run_job(
        &self,
        device: &Device,
        job: &Job<'_>,
        reached: &mut Milestone,
        progress: &Progress,
        receive: &mut (dyn FnMut(Piece<'_>) -> Result<(), OpticalError> + Send),
    ) -> Result<Tally, OpticalError> {
        reached.sums.start(job.counters());
        let photons = job.skipped + job.items();
        let mut delivery = Delivery::new(job, reached, receive);
        device.stream(job, progress, |batch| {
            progress.report(
                (job.skipped + batch.items.end) as f64 / photons as f64,
                "following photons",
            );
            delivery.deliver(&batch)
        })?;
        delivery.flush()?;
        Ok(reached.sums.tally(photons, &self.material_codes()))
    }

    fn kernel(&self, wanted: Wanted, seed: u64) -> Transport<'_> {
        Transport {
            geometry: self.scene.view(),
            optics: self.optics.view(),
            sources: self.sources.view(),
            sensors: self.sensors.of_node.view(),
            material_codes: self.material_codes.view(),
            wanted,
            seed,
            max_steps: self.max_steps,
            any_catches: self.sensors.any_catches.into(),
            has_rare_shapes: self.scene.solids().has_rare_shapes().into(),
            multiplies: self.optics.multiplies().into(),
        }
    }
}
