//! A run over time: `[time]`, `[pump]`, `[probe]` and `[extraction]`.

use photora_amplifier::{
    Amplifier, Ase, Beam, BeamProfile, Body, Probe, Pulse, PulseShape, Seed, SeedStrength, Subject,
    equally_spaced,
};
use photora_medium::{Medium, Mesh, Profile, Region};
use photora_runtime::Progress;

use super::beams::{BEAM_KEYS, DIRECTION, PROFILE_KEYS, read_beam, read_point};
use super::pump::{PUMP_KEYS, read_pump};
use super::settings::Settings;
use super::{DURATION, MOMENT, Remarks, WAVELENGTH};
use crate::ase::{Evolution, Places};
use crate::case::Table;
use crate::case::kinds::{Count, FRACTION, Flag, List, Measure};
use crate::error::{Result, suggestion};

const TIME_KEYS: &[&str] = &["duration", "output_step", "snapshots", "tolerance"];
const SEED_KEYS: &[&str] = &[
    "time",
    "energy",
    "fluence",
    "wavelength",
    "passes",
    "loss_per_pass",
    "alternate",
];
/// The fields that only a run can find at fault, each with the keys that may have set it.
const KEYS_OF_FIELDS: &[(&str, &str)] = &[
    ("position_cm", "position"),
    ("centre_cm", "centre"),
    ("direction", "direction"),
    ("direction", "face"),
    ("period_s", "period"),
    ("count", "period"),
    ("pulse", "pulse_file"),
    ("pulse", "duration"),
    ("snapshot_times_s", "snapshots"),
];
const MOST_PUMPS: usize = 1000;
const MOST_SAMPLES: f64 = 1e5;
const MOST_SNAPSHOTS: u64 = 1000;
/// Snapshots times cells; each takes about 50 bytes until the result is written.
const MOST_SNAPSHOT_VALUES: usize = 50_000_000;

/// An amplifier, before there is a medium.
pub(super) struct Schedule<'a> {
    amplifier: Amplifier,
    tables: Vec<(Subject, Table<'a>)>,
}

impl<'a> Schedule<'a> {
    pub fn read(root: &Table<'a>, remarks: &mut Remarks) -> Result<Option<Self>> {
        let Some(time) = root.table("time", TIME_KEYS)? else {
            return Ok(None);
        };
        let mut amplifier = read_times(&time)?;
        let mut tables = vec![(Subject::Run, time)];
        for (index, table) in root
            .tables("pump", &[PUMP_KEYS, BEAM_KEYS, PROFILE_KEYS].concat())?
            .into_iter()
            .enumerate()
        {
            if index == MOST_PUMPS {
                return Err(table.error(format!("a case may have at most {MOST_PUMPS} pumps")));
            }
            amplifier.pumps.push(read_pump(&table, remarks)?);
            tables.push((Subject::Pump(index), table));
        }
        let probe =
            root.table_or_empty("probe", &["wavelength", "position", "direction", "pixels"])?;
        amplifier.probe = read_probe(&probe)?;
        tables.push((Subject::Probe, probe));
        if let Some(table) =
            root.table("extraction", &[SEED_KEYS, BEAM_KEYS, PROFILE_KEYS].concat())?
        {
            amplifier.seed = Some(read_seed(&table, amplifier.duration_s, remarks)?);
            tables.push((Subject::Seed, table));
        }
        if amplifier.pumps.is_empty() && !root.has("excitation") {
            return Err(tables[0]
                .1
                .error("a run over time needs a [pump], or an [excitation] to start from"));
        }
        Ok(Some(Self { amplifier, tables }))
    }

    /// Aims the beams on the bottom and top that have no centre at the middle of a shape.
    pub fn centre_on(&mut self, [x, y]: [f64; 2]) {
        let Amplifier { pumps, seed, .. } = &mut self.amplifier;
        let beams = pumps
            .iter_mut()
            .map(|pump| &mut pump.beam)
            .chain(seed.as_mut().map(|seed| &mut seed.beam));
        for beam in beams.filter(|beam| {
            matches!(beam.face.as_str(), "bottom" | "top") && beam.direction.is_none()
        }) {
            beam.centre_cm.get_or_insert([x, y, 0.0]);
        }
    }

    /// The sharp edges of the pumps that run along z.
    pub fn pump_edges(&self) -> Vec<Region> {
        let edge = |beam: &Beam| {
            let is_along_z = matches!(beam.face.as_str(), "bottom" | "top")
                && beam.incidence_deg == 0.0
                && beam.direction.is_none();
            let Some(BeamProfile::Shape(shape)) = beam.profile.as_ref().filter(|_| is_along_z)
            else {
                return None;
            };
            let [x, y, _] = beam.centre_cm.unwrap_or_default();
            Profile::new(*shape, [x, y]).ok()?.sharp_edge()
        };
        let mut edges = Vec::new();
        for edge in self
            .amplifier
            .pumps
            .iter()
            .filter_map(|pump| edge(&pump.beam))
        {
            if !edges.contains(&edge) {
                edges.push(edge);
            }
        }
        edges
    }

    pub fn check_numbers(&self, cells: usize) -> Result<()> {
        let most = MOST_SNAPSHOT_VALUES / cells;
        if self.amplifier.snapshot_times_s.len() > most {
            let cause = format!("this mesh can have at most {most} snapshots");
            return Err(self.tables[0].1.error_at("snapshots", cause));
        }
        photora_amplifier::check_numbers(&self.amplifier, cells)
            .map_err(|error| self.places().explain(error))
    }

    pub fn check_faces(&self, mesh: &Mesh) -> Result<()> {
        let groups = mesh.face_group_names();
        for (subject, table) in &self.tables {
            let face = match (subject, &self.amplifier.seed) {
                (&Subject::Pump(index), _) => &self.amplifier.pumps[index].beam.face,
                (Subject::Seed, Some(seed)) => &seed.beam.face,
                _ => continue,
            };
            if !groups.contains(&face.as_str()) {
                return Err(table
                    .error_at("face", format!("the mesh has no faces named `{face}`"))
                    .help(suggestion(face, &groups)));
            }
        }
        Ok(())
    }

    pub fn check_paths(&self, body: &dyn Body) -> Result<()> {
        let progress = Progress::silent().with_interrupt(self.tables[0].1.interrupt().clone());
        photora_amplifier::check_paths(body, &self.amplifier, &progress)
            .map_err(|error| self.places().explain(error))
    }

    fn places(&self) -> Places {
        let mut places = Vec::new();
        for (subject, table) in &self.tables {
            for &(field, key) in KEYS_OF_FIELDS {
                places.extend(
                    table
                        .place_of(key)
                        .map(|place| (*subject, Some(field), place.clone())),
                );
            }
            places.push((*subject, None, table.place().clone()));
        }
        Places(places)
    }

    pub fn finish(
        self,
        root: &Table<'_>,
        medium: Medium,
        settings: &Settings<'_>,
        excited: Option<Vec<f64>>,
        remarks: Remarks,
    ) -> Result<Evolution> {
        let places = self.places();
        let mut amplifier = self.amplifier;
        if medium.ions_per_cm3.iter().all(|&ions| ions == 0.0) {
            return Err(root.error_at(
                "material",
                "a run over time needs a material with ions, and a `doping` above zero",
            ));
        }
        amplifier.initial_excited = excited;
        amplifier.weighting = settings.weighting;
        amplifier.ase = settings.enabled.then(|| Ase {
            sampling: settings.sampling.clone(),
        });
        let output_times_s = amplifier.sample_times_s.clone();
        amplifier.sample_times_s.extend(corners_s(&amplifier));
        amplifier.sample_times_s.sort_by(f64::total_cmp);
        amplifier.sample_times_s.dedup();
        Ok(Evolution {
            medium,
            amplifier,
            output_times_s,
            places,
            remarks,
        })
    }
}

/// The seed's arrival, and the times within each pulse at which the gain may peak. It does so in a
/// corner, or too briefly for the output times.
fn corners_s(amplifier: &Amplifier) -> Vec<f64> {
    let mut times_s = Vec::from_iter(amplifier.seed.as_ref().map(|seed| seed.time_s));
    for Pulse { shape, repetition } in amplifier.pumps.iter().map(|pump| &pump.pulse) {
        let first_s = match shape {
            PulseShape::Continuous => continue,
            PulseShape::Rectangular {
                start_s,
                duration_s,
            } => vec![start_s + duration_s],
            PulseShape::Gaussian { centre_s, fwhm_s } => (0..=16)
                .map(|tenths| centre_s + 0.1 * f64::from(tenths) * fwhm_s)
                .collect(),
            PulseShape::Table { time_s, .. } => time_s.clone(),
        };
        let (period_s, count) = repetition.map_or((0.0, 1), |train| {
            (train.period_s, train.count.unwrap_or(u64::MAX))
        });
        let all_s = (0..count)
            .map(|pulse| pulse as f64 * period_s)
            .take_while(|delay_s| first_s[0] + delay_s < amplifier.duration_s)
            .flat_map(|delay_s| first_s.iter().map(move |time_s| time_s + delay_s));
        let most = MOST_SAMPLES as usize / amplifier.pumps.len();
        times_s.extend(
            all_s
                .take(most)
                .filter(|time_s| (0.0..amplifier.duration_s).contains(time_s)),
        );
    }
    times_s
}

/// The greatest of 1, 2 and 5 times a power of ten that gives at least 200 steps.
fn round_step_s(duration_s: f64) -> f64 {
    let most_s = duration_s / 200.0 * (1.0 + 1e-9);
    let exponent = most_s.log10().floor();
    let mut steps_s = [5, 2, 1]
        .into_iter()
        .filter_map(|digit| format!("{digit}e{exponent}").parse().ok());
    steps_s.find(|&step_s| step_s <= most_s).unwrap_or(most_s)
}

fn read_times(table: &Table<'_>) -> Result<Amplifier> {
    let duration_s = table.need("duration", DURATION)?;
    let mut amplifier = Amplifier::new(duration_s);
    let step_s = table.or(
        "output_step",
        Measure::new("s", duration_s / MOST_SAMPLES, duration_s),
        round_step_s(duration_s),
    )?;
    // Each time is rounded as if it had been typed, so that one at 1 ms meets a pulse that ends then.
    let time_s = |index: usize| {
        format!("{:.13e}", index as f64 * step_s)
            .parse()
            .unwrap_or(duration_s)
    };
    let steps = (duration_s / step_s - 1e-6).ceil() as usize;
    amplifier.sample_times_s = (0..steps).map(time_s).chain([duration_s]).collect();
    amplifier.snapshot_times_s = match table.item("snapshots").filter(|item| item.is_list()) {
        Some(item) => {
            let mut times_s = item.read(List(Measure {
                most: duration_s,
                ..MOMENT
            }))?;
            times_s.sort_by(f64::total_cmp);
            times_s.dedup();
            if times_s.len() as u64 > MOST_SNAPSHOTS {
                let cause = format!("a run has at most {MOST_SNAPSHOTS} snapshots");
                return Err(table.error_at("snapshots", cause));
            }
            times_s
        }
        None => {
            let count = table.or("snapshots", Count(0, MOST_SNAPSHOTS), 6)? as usize;
            equally_spaced(duration_s, count)
                .into_iter()
                .skip(1)
                .take(count)
                .collect()
        }
    };
    amplifier.step_tolerance = table.or(
        "tolerance",
        Measure::new("", 1e-7, 0.1),
        amplifier.step_tolerance,
    )?;
    Ok(amplifier)
}

fn read_probe(table: &Table<'_>) -> Result<Probe> {
    let default = Probe::default();
    Ok(Probe {
        wavelength_nm: table.get("wavelength", WAVELENGTH)?,
        position_cm: read_point(table, "position")?,
        direction: table.or("direction", DIRECTION, default.direction)?,
        map_pixels: table.or("pixels", Count(2, 1024), default.map_pixels as u64)? as usize,
    })
}

fn read_seed(table: &Table<'_>, duration_s: f64, remarks: &mut Remarks) -> Result<Seed> {
    let time_s = table.need(
        "time",
        Measure {
            most: duration_s,
            ..MOMENT
        },
    )?;
    let strength = match table.need_one_of(&["energy", "fluence"])? {
        item if item.name() == "energy" => {
            SeedStrength::Energy(item.read(Measure::new("J", 0.0, 1e9))?)
        }
        item => SeedStrength::PeakFluence(item.read(Measure::new("J/cm^2", 0.0, 1e6))?),
    };
    Ok(Seed {
        wavelength_nm: table.get("wavelength", WAVELENGTH)?,
        passes: table.or("passes", Count(1, 10_000), 1)? as usize,
        loss_per_pass: table.or("loss_per_pass", FRACTION, 0.0)?,
        alternate: table.or("alternate", Flag, true)?,
        ..Seed::new(time_s, read_beam(table, remarks)?, strength)
    })
}
