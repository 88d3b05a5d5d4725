//! One detector on two devices, and the ways in which they are compared.

use std::collections::HashSet;
use std::sync::Arc;

use photora::optical::Photon;
use photora_detector::Detector;
use photora_optical::{Camera, Event, Flag, Light, Recording, Settings, Simulation, render};
use photora_runtime::{Device, Progress};

use super::comparison::{Comparison, Run};
use crate::cli::bench::detectors::{BuiltIn, WATER_SPHERE};
use crate::cli::bench::{Outcome, lights};

const SEED: u64 = 1;
const LEAST_SHARE_IN_WATER: f64 = 0.99;
/// Every curved mirror and every reflection of a long path magnifies a rounding difference.
pub const LEAST_SHARE: f64 = 0.9;
/// Only a ray that grazes an edge can end elsewhere.
const LEAST_SHARE_OF_PIXELS: f64 = 0.98;
/// Of 255, in each colour.
const MOST_LEVELS_APART: u8 = 3;

/// The first of each two is tested against the second.
pub struct Pair<'a> {
    pub name: &'static str,
    devices: [&'a Device; 2],
    pub simulations: [Simulation; 2],
    least_share: f64,
}

impl<'a> Pair<'a> {
    /// `change` turns the default settings into those wanted.
    pub fn new(
        devices: [&'a Device; 2],
        built_in: &BuiltIn,
        change: fn(&mut Settings, &Detector),
    ) -> Outcome<Self> {
        let name = built_in.name;
        let detector = photora_formats::parse_gdml(&(built_in.gdml)(), name.as_ref())?.value;
        let (detector, mut settings) = (Arc::new(detector), Settings::default());
        change(&mut settings, &detector);
        let [tested, reference] =
            devices.map(|device| Simulation::new(device, detector.clone(), &settings));
        Ok(Self {
            name,
            devices,
            simulations: [tested?, reference?],
            least_share: match name == WATER_SPHERE.name {
                true => LEAST_SHARE_IN_WATER,
                false => LEAST_SHARE,
            },
        })
    }

    /// Compares all that a run yields.
    pub fn runs(&self, events: &[Event], recording: &Recording) -> Outcome<Comparison> {
        let run = |simulation| Run::new(simulation, events, recording, SEED);
        let [tested, reference] = self.simulations.each_ref().map(run);
        let mut comparison = Comparison::new(self.least_share);
        comparison.runs([&tested?, &reference?], recording);
        Ok(comparison)
    }

    /// On one device an event's hits are the same to the bit, whether it is traced in one run with
    /// the others or on a thread of its own beside them.
    pub fn together_and_apart(
        &self,
        events: &[Event],
        recording: &Recording,
    ) -> Outcome<Comparison> {
        let run = |events| Run::new(&self.simulations[0], events, recording, SEED);
        let together = run(events)?.hits;
        let runs: Vec<_> = std::thread::scope(|scope| {
            let start = |event| scope.spawn(move || run(event));
            let threads: Vec<_> = events.chunks(1).map(start).collect();
            threads.into_iter().map(|thread| thread.join()).collect()
        });
        let mut apart = Vec::new();
        for (event, run) in runs.into_iter().enumerate() {
            let run = run.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            apart.extend(run.hits.into_iter().map(|(_, hit)| (event, hit)));
        }
        let mut comparison = Comparison::new(1.0);
        comparison.rows("hits", [&apart, &together], together.len(), PartialEq::eq);
        Ok(comparison)
    }

    /// In the water sphere, `skipped` photons leave at once and then come those of a track. The
    /// reference follows only the latter, by their numbers.
    pub fn late_photons(&self, skipped: u64, photons: u64) -> Outcome<Comparison> {
        let leaving = Photon::new([0.0, 0.0, 1200.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], 420.0);
        let halves = [skipped / 2, skipped - skipped / 2];
        let mut gensteps = halves
            .map(|half| lights::copies(leaving, half as u32))
            .to_vec();
        gensteps.extend(lights::cerenkov_track([0.0; 3], photons));
        let light = Light::Steps {
            gensteps,
            photons: Vec::new(),
        };
        let events = [Event { number: 0, light }];
        let run = Run::new(&self.simulations[0], &events, &Recording::default(), SEED)?;
        let tested: HashSet<_> = run.hits.iter().map(|(_, hit)| hit.index()).collect();

        let chosen: Vec<_> = (skipped..skipped + photons)
            .map(|photon| (0, photon))
            .collect();
        let (_, sequences) = self.simulations[1].replay(&events, &chosen, 1, SEED)?;
        let is_detected = |sequence: &[u64; 4]| {
            let nibble = |place: usize| sequence[place / 16] >> (4 * (place % 16)) & 0xf;
            (0..32).any(|place| nibble(place) == Flag::Detected as u64)
        };
        let detected = (skipped..)
            .zip(&sequences)
            .filter(|(_, sequence)| is_detected(sequence));
        let expected: HashSet<_> = detected.map(|(photon, _)| photon).collect();

        let mut comparison = Comparison::new(self.least_share);
        let alike = tested.intersection(&expected).count();
        comparison.share("hits", alike, tested.len().max(expected.len()));
        comparison.require(run.tally.ends == skipped + photons, || {
            format!("{} of {} photons ended", run.tally.ends, skipped + photons)
        });
        Ok(comparison)
    }

    /// Compares the renderer's pictures of about so many pixels.
    pub fn pictures(&self, pixels: u32) -> Outcome<Comparison> {
        let camera = Camera {
            size: [pixels.isqrt(); 2],
            ..Camera::default()
        };
        let [tested, expected] = [0, 1].map(|side| {
            let (device, simulation) = (self.devices[side], &self.simulations[side]);
            render(
                device,
                simulation.detector(),
                simulation.scene(),
                &camera,
                &Progress::silent(),
            )
        });
        let (tested, expected) = (tested?.pixels, expected?.pixels);
        let mut comparison = Comparison::new(LEAST_SHARE_OF_PIXELS);
        comparison.rows("pixels", [&tested, &expected], expected.len(), |a, b| {
            (0..3).all(|colour| a[colour].abs_diff(b[colour]) <= MOST_LEVELS_APART)
        });
        let drawn = tested.iter().filter(|&&pixel| pixel != tested[0]).count();
        comparison.require(drawn > tested.len() / 20, || "the picture is blank".into());
        Ok(comparison)
    }
}
