//! Events from `.npy` files of gensteps and input photons: one a file, or cut from one by an index.

use std::collections::BTreeMap;
use std::path::{Path as FilePath, PathBuf};

use photora_formats::NpyFile;
use photora_optical::{Genstep, Light, PhotonRow};

use super::events::{COUNT, Events, Index, MOST_EVENTS, read_index, too_many_events};
use crate::case::kinds::{OneOrMore, Path};
use crate::case::{Item, Table};
use crate::error::Result;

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
    check_size(
        source,
        [("gensteps", &step_files), ("input_photons", &photon_files)],
    )?;
    let content = |event: usize| -> Result<_> {
        Ok((
            read_rows(step_files.get(event), "gensteps", false)?,
            read_rows(photon_files.get(event), "photons", true)?,
        ))
    };
    let (contents, mut events) = match table.item("index") {
        Some(item) if count == 1 => {
            let numbers = read_index(&item)?;
            let (mut cut, index) = cut_into_events(content(0)?, numbers, &item)?;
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

fn check_size(source: &Table<'_>, lists: [(&str, &[PathBuf]); 2]) -> Result<()> {
    let mut bytes = 0_u64;
    for (key, files) in lists {
        for file in files {
            bytes = bytes.saturating_add(file.metadata().map_or(0, |metadata| metadata.len()));
            if bytes > MOST_INPUT_BYTES {
                let (most, file) = (MOST_INPUT_BYTES >> 30, file.display());
                let fault = format!(
                    "a run reads at most {most} GiB of gensteps and photons, and with {file} they are more"
                );
                return Err(source.error_at(key, fault).help("split the events among runs; with their numbers kept, the photons stay the same"));
            }
        }
    }
    Ok(())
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
        let room = MOST_EVENTS.saturating_sub(files.len());
        let found = (files_in(&path, key == "gensteps", room).map_err(|error| fault(&error))?)
            .ok_or_else(|| too_many_events(&item))?;
        if found.is_empty() {
            return Err(fault(&"this folder has no .npy files"));
        }
        found.iter().for_each(|file| item.note_input(file.clone()));
        files.extend(found);
    }
    match files.len() > MOST_EVENTS {
        true => Err(too_many_events(&item)),
        false => Ok(files),
    }
}

/// The files of events in `folder`, unless they are more than `most`.
fn files_in(
    folder: &FilePath,
    for_gensteps: bool,
    most: usize,
) -> std::io::Result<Option<Vec<PathBuf>>> {
    let of_opticks = |folder: &FilePath| {
        Some(folder.join(OPTICKS_GENSTEPS)).filter(|file| for_gensteps && file.is_file())
    };
    if let Some(file) = of_opticks(folder) {
        return Ok(Some(vec![file]));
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
            files.extend(file.map(|file| (name, file)));
        }
        if files.len() > most {
            return Ok(None);
        }
    }
    let keyed = files
        .into_iter()
        .map(|(name, file)| (natural_order(&name), file));
    let mut files: Vec<_> = keyed.collect();
    files.sort();
    Ok(Some(files.into_iter().map(|(_, file)| file).collect()))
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

/// `numbers` has the event of each genstep or, without gensteps, of each photon.
fn cut_into_events(
    (gensteps, photons): Content,
    numbers: Vec<u32>,
    item: &Item<'_>,
) -> Result<(BTreeMap<u32, Content>, Index)> {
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
    }
    match unused.len() {
        0 => Ok((events, Index { row_name, numbers })),
        left => Err(item.error(format!("no genstep takes the last {left} input photons"))),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_folder_is_listed_up_to_a_limit() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["e2.npy", "e10.npy"].map(|name| folder.path().join(name));
        files
            .iter()
            .for_each(|file| std::fs::write(file, "").unwrap());
        let listed = |most| super::files_in(folder.path(), true, most).unwrap();
        assert_eq!([listed(1), listed(2)], [None, Some(files.into())]);
    }
}
