//! Events from `.npy` files of gensteps and input photons: one a file, or cut from one by an index.

use std::collections::BTreeMap;
use std::path::{Path as FilePath, PathBuf};

use photora_formats::NpyFile;
use photora_optical::{Genstep, Light, PhotonRow};

use super::events::{COUNT, Events, Index, MOST_EVENTS, read_numbers};
use crate::case::kinds::{OneOrMore, Path};
use crate::case::{Item, Table};
use crate::error::{Error, Result};

/// All events are held in memory.
const MOST_INPUT_BYTES: u64 = 16 << 30;
/// Opticks keeps each event in a folder, with its gensteps in this file.
const OPTICKS_GENSTEPS: &str = "genstep.npy";
/// The type of a genstep that takes input photons.
const INPUT_PHOTON_TYPE: u32 = 19;

pub(super) fn read(source: &Table<'_>, table: &Table<'_>) -> Result<(Vec<Light>, Events)> {
    let (step_files, photon_files) = (list(source, "gensteps")?, list(source, "input_photons")?);
    let count = step_files.len().max(photon_files.len());
    if count == 0 {
        return Err(source.error("this source needs `gensteps` or `input_photons`"));
    }
    if !(step_files.is_empty() || photon_files.is_empty() || step_files.len() == photon_files.len())
    {
        let (steps, photons) = (step_files.len(), photon_files.len());
        let message =
            format!("{steps} files of gensteps cannot be paired with {photons} of photons");
        return Err(source.error_at("input_photons", message));
    }
    check_size(step_files.iter().chain(&photon_files))?;
    let content = |event: usize| -> Result<_> {
        Ok((
            read_rows(step_files.get(event), "gensteps", false)?,
            read_rows(photon_files.get(event), "photons", true)?,
        ))
    };
    let (contents, mut events) = match table.item("index") {
        Some(item) if count == 1 => {
            let (mut cut, index) = cut_into_events(content(0)?, &item)?;
            let mut events = match table.get("count", COUNT)? {
                Some(count) => Events::read(table, count as usize)?,
                None => Events::numbered(table, cut.keys().copied().collect())?,
            };
            events.index = Some(index);
            let take = |number| cut.remove(number).unwrap_or_default();
            let contents: Vec<_> = events.numbers.iter().map(take).collect();
            if let Some(number) = cut.keys().next() {
                return Err(item
                    .error(format!(
                        "the index has event {number}, which is not among the run's {}",
                        contents.len()
                    ))
                    .help("these are numbered from `first` (--first-event), by default 0"));
            }
            (contents, events)
        }
        Some(item) => {
            return Err(item.error(format!("an index cuts one file into events, not {count}")));
        }
        None => {
            let contents: Result<Vec<_>> = (0..count).map(content).collect();
            (contents?, Events::read(table, count)?)
        }
    };
    events.files = if step_files.is_empty() {
        photon_files
    } else {
        step_files
    };
    let light = |(gensteps, photons)| Light::Steps { gensteps, photons };
    Ok((contents.into_iter().map(light).collect(), events))
}

fn read_rows<const ROWS: usize>(
    file: Option<&PathBuf>,
    what: &str,
    may_round: bool,
) -> Result<Vec<[[f32; 4]; ROWS]>> {
    match file {
        Some(file) => Ok(NpyFile::open(file)?.read_quads(what, may_round)?),
        None => Ok(Vec::new()),
    }
}

fn check_size<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let sizes = files.filter_map(|file| Some(file.metadata().ok()?.len()));
    match sizes.fold(0, u64::saturating_add) > MOST_INPUT_BYTES {
        true => Err(Error::input(format!(
            "a run reads at most {} GiB of gensteps and photons",
            MOST_INPUT_BYTES >> 30
        ))
        .help("split the events among runs; with their numbers kept, the photons stay the same")),
        false => Ok(()),
    }
}

/// The files that `key` names, with each folder replaced by those in it.
fn list(source: &Table<'_>, key: &str) -> Result<Vec<PathBuf>> {
    let Some(item) = source.item(key) else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    for path in item.read(OneOrMore(Path))? {
        if !path.is_dir() {
            files.push(path);
            continue;
        }
        let fault =
            |cause: &dyn std::fmt::Display| item.error(format!("{}: {cause}", path.display()));
        let found = files_in(&path, key == "gensteps").map_err(|error| fault(&error))?;
        if found.is_empty() {
            return Err(fault(&"this folder has no .npy files"));
        }
        found.iter().for_each(|file| item.note_input(file.clone()));
        files.extend(found);
    }
    match files.len() > MOST_EVENTS {
        true => Err(item.error(TooManyEvents)),
        false => Ok(files),
    }
}

struct TooManyEvents;

impl std::fmt::Display for TooManyEvents {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "a run has at most {MOST_EVENTS} events")
    }
}

fn files_in(folder: &FilePath, for_gensteps: bool) -> std::io::Result<Vec<PathBuf>> {
    let of_opticks = |folder: &FilePath| {
        Some(folder.join(OPTICKS_GENSTEPS)).filter(|file| for_gensteps && file.is_file())
    };
    if let Some(file) = of_opticks(folder) {
        return Ok(vec![file]);
    }
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, path) = (
            entry.file_name().to_string_lossy().to_lowercase(),
            entry.path(),
        );
        // Hidden files are what editors and file managers leave behind.
        if !name.starts_with('.') {
            let file = if name.ends_with(".npy") {
                Some(path)
            } else {
                of_opticks(&path)
            };
            files.extend(file.map(|file| (natural_order(&name), file)));
        }
    }
    files.sort();
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

/// A key by which `event2` comes before `event10`.
fn natural_order(name: &str) -> Vec<u8> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.flat_map(|run| {
        let padding = if run[0].is_ascii_digit() {
            20usize.saturating_sub(run.len())
        } else {
            0
        };
        std::iter::repeat_n(b'0', padding).chain(run.iter().copied())
    })
    .collect()
}

type Content = (Vec<Genstep>, Vec<PhotonRow>);

/// `item` names the event number of each genstep or, without gensteps, of each photon.
fn cut_into_events(
    (gensteps, photons): Content,
    item: &Item<'_>,
) -> Result<(BTreeMap<u32, Content>, Index)> {
    let numbers = read_numbers(item)?;
    let (rows, row_name) = match gensteps.len() {
        0 => (photons.len(), "input photon"),
        count => (count, "genstep"),
    };
    if numbers.len() != rows {
        return Err(item
            .error(format!(
                "the index has {} values, for {rows} {row_name}s",
                numbers.len()
            ))
            .help("it gives the event number of each"));
    }
    let mut events: BTreeMap<u32, Content> = BTreeMap::new();
    let mut unused = &photons[..];
    for (row, &number) in numbers.iter().enumerate() {
        let event = events.entry(number).or_default();
        let taken = match gensteps.get(row) {
            Some(genstep) => {
                event.0.push(*genstep);
                let [kind, _, _, count] = genstep[0].map(f32::to_bits);
                if kind == INPUT_PHOTON_TYPE {
                    count as usize
                } else {
                    0
                }
            }
            None => 1,
        };
        let taken = unused.split_off(..taken).ok_or_else(|| {
            item.error(format!(
                "genstep {row} takes more input photons than are left"
            ))
        })?;
        event.1.extend_from_slice(taken);
        if events.len() > MOST_EVENTS {
            return Err(item.error(TooManyEvents));
        }
    }
    match unused.len() {
        0 => Ok((events, Index { row_name, numbers })),
        left => Err(item.error(format!("no genstep takes the last {left} input photons"))),
    }
}
