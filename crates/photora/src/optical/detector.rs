//! Finds the volumes of a detector that a user names.

use photora_detector::{Detector, VolumeId, without_address};

use crate::error::{Error, Result, suggestion};

/// A longer list of names is no help in a message.
const MOST_NAMES_OFFERED: usize = 40;

/// The placed volumes with these names or, without names, those tagged `SensDet`.
pub(crate) fn sensitive_volumes(detector: &Detector, names: &[String]) -> Result<Vec<VolumeId>> {
    let is_placed = detector.used().volumes;
    let placed = || (0..is_placed.len()).filter(|&volume| is_placed[volume]);
    if names.is_empty() {
        let tagged: Vec<_> = placed()
            .filter(|&volume| detector.volumes[volume].is_sensitive())
            .collect();
        return match tagged.is_empty() {
            true => Err(Error::input("no placed volume is tagged SensDet")
                .help("name the volumes in which an arrival is a hit, with --sensitive VOLUME")),
            false => Ok(tagged),
        };
    }
    let mut volumes = Vec::new();
    for name in names {
        let stem = without_address(name);
        let mut named = detector.volumes_named(stem);
        if named.is_empty() {
            let known = placed().map(|volume| detector.volumes[volume].name.as_str());
            return Err(
                Error::input(format!("there is no logical volume `{name}`")).help(advice(
                    detector,
                    stem,
                    known.collect(),
                )),
            );
        }
        named.retain(|&volume| is_placed[volume]);
        if named.is_empty() {
            let message = format!("the volume `{name}` is not placed in the world");
            return Err(Error::input(message));
        }
        volumes.extend(named);
    }
    volumes.sort_unstable();
    volumes.dedup();
    Ok(volumes)
}

/// The warning for a name that seems to pick one volume, like `cell_10x20`, but stands for several.
pub(super) fn namesakes(detector: &Detector, name: &str) -> Option<String> {
    let (stem, count) = (without_address(name), detector.volumes_named(name).len());
    (stem != name && count > 1).then(|| {
        format!("as in Geant4, names end before `0x`, so `{name}` makes all {count} volumes called `{stem}` sensitive")
    })
}

fn advice(detector: &Detector, name: &str, mut known: Vec<&str>) -> String {
    let mut placements = detector.placements.iter();
    if let Some(placement) = placements.find(|placement| placement.name == name) {
        let volume = &detector.volumes[placement.volume].name;
        return format!("that is a placement of the logical volume `{volume}`");
    }
    known.sort_unstable();
    known.dedup();
    match suggestion(name, &known) {
        all if known.len() > MOST_NAMES_OFFERED && !all.ends_with('?') => {
            "--check lists the volumes".into()
        }
        advice => advice,
    }
}
