//! The optical solver on a GPU against the CPU, with every kind of recording and source.

use std::sync::Arc;

use photora_detector::Detector;
use photora_optical::{Event, HitRule, Light, Recording, Settings, Simulation, StepRecording};
use photora_runtime::Device;

use super::comparison::{Comparison, Run};
use super::report;
use crate::cli::bench::detectors::{
    self, BuiltIn, PLAIN_TANK, TANK, TANK_NO_CASCADES, WATER_SPHERE,
};
use crate::cli::bench::{Outcome, lights};

/// The photons of one comparison.
pub const PHOTONS: u32 = 100_000;
const SEED: u64 = 1;
const LEAST_SHARE_IN_WATER: f64 = 0.99;
/// Every curved mirror and every reflection of a long path magnifies a rounding difference.
const LEAST_SHARE: f64 = 0.9;

/// Whether `tested` agrees with `reference` in everything. A run that fails is a disagreement.
pub fn check(tested: &Device, reference: &Device, photons: u32) -> bool {
    let devices = [tested, reference];
    let mut all_agree = true;
    for built_in in &detectors::ALL {
        all_agree &= or_report(built_in.name, recordings(devices, built_in, photons));
    }
    for tank in [&TANK, &TANK_NO_CASCADES, &PLAIN_TANK] {
        all_agree &= or_report(tank.name, sources_and_settings(devices, tank, photons));
    }
    all_agree
}

fn or_report(name: &str, outcome: Outcome<bool>) -> bool {
    outcome.unwrap_or_else(|error| report(false, &format!("optical, {name}: {error}")))
}

fn recordings(devices: [&Device; 2], built_in: &BuiltIn, photons: u32) -> Outcome<bool> {
    let pair = Pair::new(devices, built_in, |_| Settings::default())?;
    // Of unequal sizes, so that launches and warps hold parts of several.
    let sizes = [photons - photons / 3 - 7, 0, 7, photons / 3];
    let events = events(sizes.map(|size| Light::Beam {
        beam: built_in.beam(),
        photons: size.into(),
    }));
    let recording = |change: fn(&mut Recording)| {
        let mut recording = Recording::default();
        change(&mut recording);
        recording
    };
    let kinds = [
        ("hits only", Recording::default()),
        (
            "merged hits",
            recording(|it| it.merge_window_ns = Some(2.0)),
        ),
        ("history table", recording(|it| it.histories = true)),
        ("sequences", recording(|it| it.sequences = true)),
        ("final photons", recording(|it| it.photons = true)),
        ("steps", recording(|it| it.steps = Some(steps(false)))),
        (
            "compressed steps",
            recording(|it| it.steps = Some(steps(true))),
        ),
        ("all records", all_records()),
    ];
    let verdicts = kinds.map(|(name, recording)| pair.compare(name, &events, &recording));
    Ok(verdicts.iter().all(|&agrees| agrees))
}

fn sources_and_settings(devices: [&Device; 2], tank: &BuiltIn, photons: u32) -> Outcome<bool> {
    let mut all_agree = true;
    let pair = Pair::new(devices, tank, |_| Settings::default())?;
    for (name, light) in lights::every_kind(photons) {
        all_agree &= pair.compare_both_ways(&name, light);
    }
    type Change = fn(&mut Settings, &Detector);
    let changes: [(&str, Change); 4] = [
        ("Opticks' rule", |it, _| it.hit_rule = HitRule::Opticks),
        ("arrival", |it, tank| {
            it.hit_rule = HitRule::Arrival(tank.volumes_named("sensor"))
        }),
        ("re-emission", |it, _| it.reemission = true),
        ("3 steps at most", |it, _| it.max_steps = 3),
    ];
    for (name, change) in changes {
        let pair = Pair::new(devices, tank, |detector| {
            let mut settings = Settings::default();
            change(&mut settings, detector);
            settings
        })?;
        let (beam, photons) = (tank.beam(), photons.into());
        all_agree &= pair.compare_both_ways(name, Light::Beam { beam, photons });
    }
    Ok(all_agree)
}

fn events<const N: usize>(lights: [Light; N]) -> Vec<Event> {
    let numbered = (40..).zip(lights);
    numbered
        .map(|(number, light)| Event { number, light })
        .collect()
}

fn steps(compressed: bool) -> StepRecording {
    StepRecording {
        most: 4,
        compressed,
    }
}

fn all_records() -> Recording {
    Recording {
        histories: true,
        photons: true,
        sequences: true,
        steps: Some(steps(false)),
        ..Recording::default()
    }
}

/// One detector on both devices.
struct Pair {
    name: &'static str,
    simulations: [Simulation; 2],
}

impl Pair {
    fn new(
        devices: [&Device; 2],
        built_in: &BuiltIn,
        settings: impl FnOnce(&Detector) -> Settings,
    ) -> Outcome<Self> {
        let name = built_in.name;
        let detector =
            Arc::new(photora_formats::parse_gdml(&(built_in.gdml)(), name.as_ref())?.value);
        let settings = settings(&detector);
        let [tested, reference] =
            devices.map(|device| Simulation::new(device, detector.clone(), &settings));
        Ok(Self {
            name,
            simulations: [tested?, reference?],
        })
    }

    fn compare(&self, what: &str, events: &[Event], recording: &Recording) -> bool {
        let name = format!("{}, {what}", self.name);
        let least_share = if self.name == WATER_SPHERE.name {
            LEAST_SHARE_IN_WATER
        } else {
            LEAST_SHARE
        };
        let compare = || {
            let [tested, reference] = self
                .simulations
                .each_ref()
                .map(|simulation| Run::new(simulation, events, recording, SEED));
            let comparison = Comparison::new([&tested?, &reference?], recording, least_share);
            let findings = comparison.findings.join(", ");
            Ok(report(
                comparison.agrees,
                &format!("optical, {name}: {findings}"),
            ))
        };
        or_report(&name, compare())
    }

    /// With hits only and with records, which take different kernels.
    fn compare_both_ways(&self, what: &str, light: Light) -> bool {
        let events = events([light]);
        self.compare(what, &events, &Recording::default())
            & self.compare(&format!("{what}, all records"), &events, &all_records())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use photora_runtime::DeviceChoice;

    #[test]
    fn the_best_device_agrees_with_one_thread() {
        let tested = Device::open(DeviceChoice::Auto, Some(2)).unwrap();
        let reference = Device::open(DeviceChoice::Cpu, Some(1)).unwrap();
        assert!(check(&tested, &reference, 5000));
    }

    /// The counts of another seed are within errors, so only the rows can tell.
    #[test]
    fn another_seed_disagrees_in_every_kind_of_row() {
        let cpu = Device::open(DeviceChoice::Cpu, Some(1)).unwrap();
        let pair = Pair::new([&cpu; 2], &WATER_SPHERE, |_| Settings::default()).unwrap();
        let (beam, photons) = (WATER_SPHERE.beam(), 2000);
        let events = events([Light::Beam { beam, photons }]);
        let run = |seed| Run::new(&pair.simulations[0], &events, &all_records(), seed).unwrap();
        let comparison = Comparison::new([&run(1), &run(2)], &all_records(), LEAST_SHARE);
        assert!(!comparison.agrees);
        for kind in ["hits", "histories", "final photons", "steps"] {
            let ending = format!("% of {kind} alike");
            let percent = comparison
                .findings
                .iter()
                .find_map(|finding| finding.strip_suffix(&ending));
            assert!(
                percent.unwrap().parse::<f64>().unwrap() < 50.0,
                "{kind}: {percent:?}"
            );
        }
    }
}
