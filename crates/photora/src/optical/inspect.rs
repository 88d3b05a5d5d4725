//! The job that looks at a detector and follows no photons: `--check` and `--render`.

use std::time::Instant;

use photora_geometry::{Scene, find_overlaps};
use photora_optical::{Camera, OpticalError, Settings, Simulation, render, unsupported};
use photora_report::count;

use super::input::Described;
use super::output::doubts::other_rules;
use super::output::inventory::{self, Findings};
use super::view;
use crate::Status;
use crate::error::Result;
use crate::solver::{Job, Output, Session};

pub(super) struct Inspection {
    pub described: Described,
    pub settings: Settings,
    pub check: bool,
    pub camera: Option<Camera>,
}

impl Job for Inspection {
    fn run(self: Box<Self>, session: &Session<'_>) -> Result<Output> {
        let (start, device) = (Instant::now(), session.device);
        let Described {
            name,
            detector,
            warnings,
        } = &self.described;
        let mut output = Output {
            warnings: warnings.clone(),
            verdict: "No photons were followed.".into(),
            description: name.clone(),
            ..Output::default()
        };
        let mut faults = Vec::new();
        // What stops a run is only listed by a check, which goes on with whatever can be built.
        let mut listed = |error| match error {
            OpticalError::Detector(fault) if self.check => {
                faults.push(fault);
                Ok(())
            }
            error => Err(error),
        };
        let (mut simulation, mut bare_scene) = (None, None);
        if self.check {
            match Simulation::new(device, detector.clone(), &self.settings) {
                Ok(made) => simulation = Some(made),
                Err(error) => listed(error)?,
            }
        }
        if simulation.is_none() {
            match Scene::new(device, detector) {
                Ok(made) => bare_scene = Some(made),
                Err(error) => listed(error.into())?,
            }
        }
        let scene = simulation
            .as_ref()
            .map(Simulation::scene)
            .or(bare_scene.as_ref());
        let remarks = simulation
            .as_ref()
            .map(Simulation::warnings)
            .or(scene.map(Scene::warnings));
        output
            .warnings
            .extend_from_slice(remarks.unwrap_or_default());
        let advice = simulation
            .iter()
            .filter_map(|made| other_rules(made, &self.settings));
        output.warnings.extend(advice);
        output.setup_time = start.elapsed();

        let start = Instant::now();
        if let Some(scene) = scene {
            let volumes = count(scene.node_count().into());
            output.description = format!("{name}, with {volumes} placed volumes");
            if let Some(camera) = &self.camera {
                let picture = render(device, detector, scene, camera, session.progress)?;
                if picture.lost_rays > 0 {
                    output.warnings.push(format!(
                        "{} of the picture's rays were lost or crossed too many faces, so parts may be missing from it; --check looks for overlaps",
                        count(picture.lost_rays)
                    ));
                }
                let png = view::png(&picture, name);
                output.file("geometry.png", move |file| std::fs::write(file, &png));
            }
        }
        if self.check {
            let (seed, progress) = (session.seed, session.progress);
            let search = |scene| device.install(|| find_overlaps(detector, scene, seed, progress));
            let overlaps = scene.map(search).transpose()?;
            for fault in unsupported(detector) {
                if !faults.contains(&fault) {
                    faults.push(fault);
                }
            }
            faults.sort_by_key(|fault| fault.origin.line);
            let findings = Findings {
                faults,
                overlaps,
                sensors: simulation
                    .as_ref()
                    .map(|simulation| simulation.sensors().len()),
            };
            if !findings.is_clean() {
                output.status = Status::FaultsFound;
            }
            inventory::describe(&mut output, detector, &findings);
        }
        output.solve_time = start.elapsed();
        if let Some(scene) = scene {
            output
                .sections
                .insert(0, view::geometry_section(detector, scene));
        }
        Ok(output)
    }
}
