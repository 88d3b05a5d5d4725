//! The optical solver on a GPU against the CPU: every kernel, with every recording and source.

use photora_detector::Detector;
use photora_optical::{Beam, BeamShape, Event, HitRule, Light, Recording, Settings, StepRecording};
use photora_runtime::Device;

use super::comparison::Comparison;
use super::pair::Pair;
use crate::cli::bench::detectors::{
    self, BuiltIn, PLAIN_TANK, TANK, TANK_NO_CASCADES, WATER_SPHERE,
};
use crate::cli::bench::{Outcome, lights};

/// The photons of one comparison.
pub const PHOTONS: u32 = 100_000;
/// So many times more photons do not fit into the launches that a GPU has under way at once.
const LONG_RUN: u32 = 30;

/// Tests the first device against the second, and gives `report` each verdict with its finding.
/// A run that fails is a disagreement.
pub fn check(devices: [&Device; 2], photons: u32, report: &mut dyn FnMut(bool, &str)) {
    let mut check = Check {
        devices,
        photons,
        report,
    };
    for built_in in &detectors::ALL {
        check.with(
            built_in,
            |_, _| (),
            |check, pair| {
                check.recordings(pair, built_in);
                check.tell(pair.name, "picture", pair.pictures(photons));
            },
        );
    }
    for tank in [&TANK, &TANK_NO_CASCADES, &PLAIN_TANK] {
        check.sources_and_settings(tank);
    }
    check.with(&WATER_SPHERE, |_, _| (), Check::long_runs);
}

struct Check<'a> {
    devices: [&'a Device; 2],
    photons: u32,
    report: &'a mut dyn FnMut(bool, &str),
}

type Change = fn(&mut Settings, &Detector);

impl<'a> Check<'a> {
    fn with(
        &mut self,
        built_in: &BuiltIn,
        change: Change,
        work: impl FnOnce(&mut Self, &Pair<'a>),
    ) {
        match Pair::new(self.devices, built_in, change) {
            Ok(pair) => work(self, &pair),
            Err(error) => self.tell(built_in.name, "set-up", Err(error)),
        }
    }

    fn tell(&mut self, detector: &str, what: &str, outcome: Outcome<Comparison>) {
        let (agrees, findings) = match outcome {
            Ok(comparison) => (comparison.agrees, comparison.findings.join(", ")),
            Err(error) => (false, error.to_string()),
        };
        (self.report)(agrees, &format!("optical, {detector}, {what}: {findings}"));
    }

    fn compare(&mut self, pair: &Pair<'_>, what: &str, events: &[Event], recording: &Recording) {
        let kernel = pair.simulations[0]
            .kernel_name(recording)
            .unwrap_or_default();
        self.tell(
            pair.name,
            &format!("{what} [{kernel}]"),
            pair.runs(events, recording),
        );
    }

    /// With hits only and with records, which take different kernels.
    fn compare_both_ways(&mut self, pair: &Pair<'_>, what: &str, light: Light) {
        let events = events([light]);
        self.compare(pair, what, &events, &Recording::default());
        self.compare(
            pair,
            &format!("{what}, all records"),
            &events,
            &all_records(),
        );
    }

    fn recordings(&mut self, pair: &Pair<'_>, built_in: &BuiltIn) {
        // Of unequal sizes, so that launches and warps hold parts of several.
        let (third, fifth) = (self.photons / 3, self.photons / 5);
        let sizes = [self.photons - third - fifth - 7, 0, 7, third, fifth];
        let events = events(sizes.map(|size| light(built_in, size)));
        let kinds = [
            ("hits only", Recording::default()),
            ("merged hits", merging()),
            ("history table", recording(|it| it.histories = true)),
            ("sequences", recording(|it| it.sequences = true)),
            ("final photons", recording(|it| it.photons = true)),
            ("steps", recording(|it| it.steps = steps(false))),
            ("compressed steps", recording(|it| it.steps = steps(true))),
            ("all records", all_records()),
        ];
        for (what, recording) in &kinds {
            self.compare(pair, what, &events, recording);
        }
        for (what, recording) in &kinds[..2] {
            let what = format!("{what}, in one run and on several threads");
            self.tell(
                pair.name,
                &what,
                pair.together_and_apart(&events, recording),
            );
        }
    }

    fn sources_and_settings(&mut self, tank: &BuiltIn) {
        self.with(
            tank,
            |_, _| (),
            |check, pair| {
                for (what, light) in lights::every_kind(check.photons) {
                    check.compare_both_ways(pair, &what, light);
                }
            },
        );
        let changes: [(&str, Change); 4] = [
            ("Opticks' rule", |it, _| it.hit_rule = HitRule::Opticks),
            ("arrival", |it, tank| {
                it.hit_rule = HitRule::Arrival(tank.volumes_named("sensor"))
            }),
            ("re-emission", |it, _| it.reemission = true),
            ("3 steps at most", |it, _| it.max_steps = 3),
        ];
        for (what, change) in changes {
            self.with(tank, change, |check, pair| {
                check.compare_both_ways(pair, what, light(tank, check.photons));
            });
        }
    }

    fn long_runs(&mut self, pair: &Pair<'_>) {
        let events = events([light(&WATER_SPHERE, LONG_RUN * self.photons)]);
        self.compare(pair, "a long run", &events, &Recording::default());
        self.compare(pair, "a long run, merged hits", &events, &merging());

        // A launch that is sized by the dark event yields too much, and is cut anew.
        let pencil = |direction| Light::Beam {
            beam: Beam {
                shape: BeamShape::Pencil,
                position_mm: [0.0, 0.0, 1200.0],
                direction,
                ..Beam::default()
            },
            photons: (2 * LONG_RUN * self.photons).into(),
        };
        let events = self::events([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(pencil));
        let what = "a bright event after a dark one";
        self.compare(pair, what, &events, &Recording::default());

        // On a GPU the numbers of the photons that matter straddle 2³². A CPU would take minutes.
        let photons = u64::from(self.photons);
        let middle = if self.devices[0].is_gpu() {
            1 << 32
        } else {
            photons
        };
        let what = format!("photons numbered about {middle}");
        self.tell(
            pair.name,
            &what,
            pair.late_photons(middle - photons / 2, photons),
        );
    }
}

fn light(built_in: &BuiltIn, photons: u32) -> Light {
    let (beam, photons) = (built_in.beam(), photons.into());
    Light::Beam { beam, photons }
}

fn events<const N: usize>(lights: [Light; N]) -> Vec<Event> {
    let numbered = (40..).zip(lights);
    numbered
        .map(|(number, light)| Event { number, light })
        .collect()
}

fn recording(change: fn(&mut Recording)) -> Recording {
    let mut recording = Recording::default();
    change(&mut recording);
    recording
}

fn merging() -> Recording {
    recording(|it| it.merge_window_ns = Some(2.0))
}

fn steps(compressed: bool) -> Option<StepRecording> {
    Some(StepRecording {
        most: 4,
        compressed,
    })
}

fn all_records() -> Recording {
    Recording {
        histories: true,
        photons: true,
        sequences: true,
        steps: steps(false),
        ..Recording::default()
    }
}

#[cfg(test)]
mod tests {
    use photora_runtime::DeviceChoice;

    use super::super::comparison::Run;
    use super::super::pair::LEAST_SHARE;
    use super::*;

    #[test]
    fn the_best_device_agrees_with_one_thread_in_every_kernel() {
        let tested = Device::open(DeviceChoice::Auto, Some(2)).unwrap();
        let reference = Device::open(DeviceChoice::Cpu, Some(1)).unwrap();
        let photons = if tested.is_gpu() { PHOTONS } else { 2000 };
        let mut findings = String::new();
        check([&tested, &reference], photons, &mut |agrees, finding| {
            assert!(agrees, "{finding}");
            findings += finding;
        });

        let source = include_str!("../../../../../kernels/optical/src/entry_points.rs");
        let kernels = source
            .lines()
            .filter_map(|line| line.split_once(": Transport<"));
        let kernels: Vec<_> = kernels.map(|(name, _)| name.trim()).collect();
        assert!(!kernels.is_empty());
        for kernel in kernels {
            let is_compared = findings.contains(&format!("[{kernel}]"));
            assert!(is_compared, "no built-in detector takes {kernel}");
        }
    }

    fn runs(seeds: [u64; 2], recording: &Recording) -> [Run; 2] {
        let cpu = Device::open(DeviceChoice::Cpu, Some(1)).unwrap();
        let pair = Pair::new([&cpu; 2], &WATER_SPHERE, |_, _| ()).unwrap();
        let events = events([light(&WATER_SPHERE, 2000)]);
        seeds.map(|seed| Run::new(&pair.simulations[0], &events, recording, seed).unwrap())
    }

    fn compared(runs: &[Run; 2], recording: &Recording) -> Comparison {
        let mut comparison = Comparison::new(LEAST_SHARE);
        comparison.runs(runs.each_ref(), recording);
        comparison
    }

    /// The counts of another seed are within errors, so only the rows can tell.
    #[test]
    fn another_seed_disagrees_in_every_kind_of_row() {
        let comparison = compared(&runs([1, 2], &all_records()), &all_records());
        assert!(!comparison.agrees);
        for kind in ["hits", "histories", "final photons", "steps"] {
            let ending = format!("% of {kind} alike");
            let mut findings = comparison.findings.iter();
            let percent = findings.find_map(|finding| finding.strip_suffix(&ending));
            let percent: f64 = percent.unwrap().parse().unwrap();
            assert!(percent < 50.0, "{kind}: {percent}");
        }
    }

    #[test]
    fn hits_of_the_right_photons_at_wrong_times_disagree() {
        for recording in [Recording::default(), merging()] {
            let mut runs = runs([1, 1], &recording);
            assert!(compared(&runs, &recording).agrees);
            for (_, hit) in &mut runs[0].hits {
                hit.time_ns += 2.0;
            }
            assert!(!compared(&runs, &recording).agrees);
        }
    }
}
