//! Reads a case with `solver = "optical"`.

mod camera;
mod events;
mod files;
mod source;

use std::path::Path as FilePath;
use std::sync::Arc;

use photora_detector::Detector;
use photora_formats::Loaded;
use photora_optical::{HitRule, MOST_RECORDED_STEPS, Recording, Settings, StepRecording};

pub(super) use events::Events;
pub(super) use source::Source;

use super::MERGE_WINDOW_NS;
use super::detector::{namesakes, sensitive_volumes};
use super::inspect::Inspection;
use super::trace::Trace;
use crate::Example;
use crate::case::Table;
use crate::case::kinds::{Choice, Count, Flag, Measure, OneOrMore, Path, Text, Tuple};
use crate::error::Result;
use crate::solver::Job;

pub(super) const KEYS: &[&str] = &[
    "detector", "source", "events", "optical", "record", "camera",
];
const OPTICAL_KEYS: &[&str] = &[
    "hit_rule",
    "sensitive",
    "reemission",
    "max_steps",
    "merge_window",
    "check",
    "render",
];
const RECORD_KEYS: &[&str] = &[
    "hits",
    "histories",
    "photons",
    "sequences",
    "steps",
    "most_steps",
];

const POINT: Tuple<3> = Tuple(Measure::new("mm", -1e12, 1e12));
const VECTOR: Tuple<3> = Tuple(Measure::new("", -1e12, 1e12));

/// A detector that has been read.
pub(super) struct Described {
    /// The name of its file.
    pub name: String,
    pub detector: Arc<Detector>,
    pub warnings: Vec<String>,
}

pub(super) fn read(root: &Table<'_>) -> Result<Box<dyn Job>> {
    let table = root.table_or_empty("optical", OPTICAL_KEYS)?;
    let (source, events) = source::read(root)?;
    let (keeps_hits, recording) = read_recording(root, &table)?;
    let check = table.or("check", Flag, false)?;
    let camera = (table.or("render", Flag, false)?)
        .then(|| camera::read(root))
        .transpose()?;
    // This takes the longest, so a slip in the keys above is reported at once.
    let mut described = read_detector(root)?;
    let defaults = Settings::default();
    let settings = Settings {
        hit_rule: read_hit_rule(&table, &mut described)?,
        reemission: table.or("reemission", Flag, defaults.reemission)?,
        max_steps: table.or("max_steps", Count(1, 10_000_000), defaults.max_steps.into())? as u32,
    };
    if check || camera.is_some() {
        return Ok(Box::new(Inspection {
            described,
            settings,
            check,
            camera,
        }));
    }
    described.warnings.extend(source.doubt());
    Ok(Box::new(Trace {
        described,
        settings,
        source,
        events,
        recording,
        keeps_hits,
    }))
}

fn read_detector(root: &Table<'_>) -> Result<Described> {
    let table = root.table_or_empty("detector", &["file", "example"])?;
    let item = table.need_one_of(&["file", "example"])?;
    let (name, Loaded { value, warnings }) = if item.name() == "file" {
        let path = item.read(Path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (name.into(), photora_formats::read_gdml(&path)?)
    } else {
        let examples: Vec<_> = Example::all()
            .iter()
            .filter_map(|example| Some((example.name(), (example.name(), example.gdml()?))))
            .collect();
        let (name, text) = item.read(Choice(&examples))?;
        let name = format!("{name}.gdml");
        let loaded = photora_formats::parse_gdml(text, FilePath::new(&name))?;
        (name, loaded)
    };
    Ok(Described {
        name,
        detector: Arc::new(value),
        warnings,
    })
}

fn read_hit_rule(table: &Table<'_>, described: &mut Described) -> Result<HitRule> {
    const WORDS: [&str; 3] = ["geant4", "opticks", "arrival"];
    let names = table.get("sensitive", OneOrMore(Text))?;
    let default = if names.is_some() { "arrival" } else { "geant4" };
    let words = WORDS.map(|word| (word, word));
    match (table.or("hit_rule", Choice(&words), default)?, names) {
        ("arrival", names) => {
            let place = table.place_of("sensitive").or(table.place_of("hit_rule"));
            let (detector, names) = (&described.detector, names.unwrap_or_default());
            let doubts = names.iter().filter_map(|name| namesakes(detector, name));
            described.warnings.extend(doubts);
            sensitive_volumes(detector, &names)
                .map(HitRule::Arrival)
                .map_err(|error| error.at(place.unwrap_or(table.place())))
        }
        (_, Some(_)) => Err(table
            .error_at(
                "hit_rule",
                "`sensitive` names volumes for the rule \"arrival\"",
            )
            .help("leave one of the two out")),
        ("opticks", None) => Ok(HitRule::Opticks),
        (_, None) => Ok(HitRule::Geant4),
    }
}

/// Whether the hits are kept, and what else is recorded.
fn read_recording(root: &Table<'_>, optical: &Table<'_>) -> Result<(bool, Recording)> {
    const STEPS: Choice<'_, Option<bool>> = Choice(&[
        ("none", None),
        ("full", Some(false)),
        ("compressed", Some(true)),
    ]);
    let table = root.table_or_empty("record", RECORD_KEYS)?;
    let keeps_hits = table.or("hits", Flag, true)?;
    let steps = |compressed| -> Result<_> {
        let most = table.or("most_steps", Count(2, MOST_RECORDED_STEPS.into()), 32)? as u32;
        Ok(StepRecording { most, compressed })
    };
    let recording = Recording {
        histories: table.or("histories", Flag, false)?,
        photons: table.or("photons", Flag, false)?,
        sequences: table.or("sequences", Flag, false)?,
        steps: table.or("steps", STEPS, None)?.map(steps).transpose()?,
        merge_window_ns: optical.get(
            "merge_window",
            Measure::new("ns", MERGE_WINDOW_NS[0], MERGE_WINDOW_NS[1]),
        )?,
    };
    Ok((keeps_hits, recording))
}
