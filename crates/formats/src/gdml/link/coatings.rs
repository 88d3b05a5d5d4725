//! Puts skin and border surfaces on all the copies that are one volume to Geant4.

use std::collections::{HashMap, HashSet};

use photora_detector::{Border, Detector, PlacementId};

use super::parts::{Source, Sources};
use crate::error::excerpt;
use crate::gdml::draft::Draft;
use crate::gdml::{MAX_PLACEMENTS, Result};

pub(super) fn apply(draft: &mut Draft, sources: &Sources, detector: &mut Detector) -> Result<()> {
    skins(draft, sources, detector)?;
    borders(draft, sources, detector)
}

fn skins(draft: &mut Draft, sources: &Sources, detector: &mut Detector) -> Result<()> {
    let Draft {
        volumes,
        surfaces,
        warnings,
        ..
    } = draft;
    let mut skins = HashMap::new();
    for skin in &draft.skins {
        let [volume] = &skin.on;
        let surface = surfaces.find("optical surface", &skin.surface, warnings)?;
        let original = volume
            .name
            .strip_suffix("_refl")
            .and_then(|name| volumes.get(name));
        let source = match original {
            Some(draft) if volumes.get(&volume.name).is_none() => Source {
                draft,
                reflected: true,
            },
            _ => Source {
                draft: volumes.find("volume", volume, warnings)?,
                reflected: false,
            },
        };
        if volumes.items[source.draft].body.is_none() {
            return Err(volume
                .origin
                .error("an assembly cannot have a skin surface"));
        }
        if *skins.entry(source).or_insert(surface) != surface {
            let cause = format!(
                "{} already has a skin surface; as in Geant4, the first counts",
                excerpt(&volume.name)
            );
            warnings.add(&volume.origin, cause);
        }
    }
    for (volume, source) in detector.volumes.iter_mut().zip(&sources.volumes) {
        volume.skin = skins.get(source).copied();
        if volume.skin.is_none()
            && skins.contains_key(&Source {
                reflected: false,
                ..*source
            })
        {
            let name = excerpt(&volume.name);
            let cause = format!(
                "as in Geant4, the mirror image of this volume lacks its skin surface; give {name} one too"
            );
            warnings.add(&volume.origin, cause);
        }
    }
    Ok(())
}

/// The placements that a name means: the copies of the first physical volume so called.
#[derive(Default)]
struct Named {
    copies: Vec<PlacementId>,
    is_ambiguous: bool,
}

fn borders(draft: &mut Draft, sources: &Sources, detector: &mut Detector) -> Result<()> {
    let sides = draft.borders.iter().flat_map(|border| &border.on);
    let mut named: HashMap<_, _> = sides
        .map(|side| (side.name.as_str(), Named::default()))
        .collect();
    for (id, placement) in detector.placements.iter().enumerate() {
        if let Some(named) = named.get_mut(placement.name.as_str()) {
            if named
                .copies
                .first()
                .is_none_or(|&first| sources.placements[first] == sources.placements[id])
            {
                named.copies.push(id);
            } else {
                named.is_ambiguous = true;
            }
        }
    }
    let mut pairs = HashMap::new();
    for border in &draft.borders {
        let surface =
            draft
                .surfaces
                .find("optical surface", &border.surface, &mut draft.warnings)?;
        let [from, to] = border.on.each_ref().map(|side| &named[side.name.as_str()]);
        for (side, named) in border.on.iter().zip([from, to]) {
            if named.copies.is_empty() {
                let known: HashSet<_> = detector
                    .placements
                    .iter()
                    .map(|placement| placement.name.as_str())
                    .collect();
                return Err(side.undefined("physvol", known));
            }
            if named.is_ambiguous {
                let name = excerpt(&side.name);
                let cause = format!(
                    "several placements are called {name}; as in Geant4, only the first has the border surface"
                );
                draft.warnings.add(&side.origin, cause);
            }
        }
        let origin = &border.surface.origin;
        if let Some(&first) = pairs.get(&(from.copies[0], to.copies[0])) {
            if first != surface {
                let [from, to] = border.on.each_ref().map(|side| excerpt(&side.name));
                let cause = format!(
                    "there is already a border surface from {from} to {to}; as in Geant4, the first counts"
                );
                draft.warnings.add(origin, cause);
            }
            continue;
        }
        pairs.insert((from.copies[0], to.copies[0]), surface);
        if detector.borders.len() + from.copies.len() * to.copies.len() > MAX_PLACEMENTS {
            return Err(origin.error(format!(
                "border surfaces join more pairs of copies than the limit of {MAX_PLACEMENTS}"
            )));
        }
        for &from in &from.copies {
            detector
                .borders
                .extend(to.copies.iter().map(|&to| Border { from, to, surface }));
        }
    }
    Ok(())
}
