//! From a draft to a detector: names become indices, and parts come before what holds them.

mod coatings;
mod count;
mod order;
mod parts;
mod slices;
mod unfold;

use glam::DAffine3;
use photora_detector::{
    Detector, Material, MaterialId, Placement, Properties, Shape, Solid, SolidId, without_address,
};

use super::draft::{Draft, Reference};
use super::{ROOM_TEMPERATURE_K, Result};
use order::parts_first;
use unfold::{Links, Unfolder};

pub(super) use unfold::assembly_fault;

/// The names of Geant4's NIST database. None of these materials has optical properties.
const BUILT_IN_MATERIALS: &str = include_str!("built_in_materials.txt");

pub(super) fn link(draft: &mut Draft, world: &Reference) -> Result<Detector> {
    let (solids, solid_ids) = solids(draft)?;
    let mut links = Vec::new();
    for index in 0..draft.volumes.items.len() {
        links.push(links_of(draft, index, &solid_ids)?);
    }
    let drafts = &draft.volumes.items;
    let order = parts_first(links.len(), |index| &links[index].daughters).map_err(|cycle| {
        let (volume, daughter) = cycle.closing_link();
        let cause = cycle.describe("volume", |index| &drafts[index].name);
        drafts[volume].daughters[daughter]
            .volume
            .origin
            .error(cause)
    })?;
    count::check(drafts, &links, &solids, &order)?;
    let mut unfolder = Unfolder::new(drafts, &links, solids, &mut draft.warnings);
    for index in order {
        unfolder.add(index)?;
    }
    let Unfolder { parts, built, .. } = unfolder;

    // Geant4 finds the world after it has dropped the suffixes.
    let bare = |name| without_address(name) == without_address(&world.name);
    let index = match drafts.iter().position(|volume| bare(&volume.name)) {
        Some(index) if draft.volumes.get(&world.name).is_none() => index,
        _ => draft.volumes.find("volume", world, &mut draft.warnings)?,
    };
    let Some(volume) = built[index] else {
        return Err(world
            .origin
            .error("the world must be a volume, not an assembly"));
    };
    let placement = Placement {
        name: format!("{}_PV", without_address(&drafts[index].name)),
        origin: world.origin.clone(),
        copy_number: 0,
        volume,
        transform: DAffine3::IDENTITY,
    };
    let (mut detector, sources) = parts.finish(placement);
    coatings::apply(draft, &sources, &mut detector)?;

    detector.materials = std::mem::take(&mut draft.materials.items);
    detector.surfaces = std::mem::take(&mut draft.surfaces.items);
    let volume_names = detector.volumes.iter_mut().map(|volume| &mut volume.name);
    for name in volume_names.chain(
        detector
            .placements
            .iter_mut()
            .map(|placement| &mut placement.name),
    ) {
        name.truncate(without_address(name).len());
    }
    Ok(detector)
}

/// The solids with operands first, and the new index of each.
fn solids(draft: &mut Draft) -> Result<(Vec<Solid>, Vec<SolidId>)> {
    let drafts = &draft.solids.items;
    let mut operands = Vec::new();
    for solid in drafts {
        let found = solid
            .operands
            .iter()
            .map(|name| draft.solids.find("solid", name, &mut draft.warnings));
        operands.push(found.collect::<Result<Vec<_>>>()?);
    }
    let order = parts_first(drafts.len(), |index| &operands[index]).map_err(|cycle| {
        let (solid, operand) = cycle.closing_link();
        let cause = cycle.describe("solid", |index| &drafts[index].solid.name);
        drafts[solid].operands[operand].origin.error(cause)
    })?;
    let mut ids = vec![0; order.len()];
    for (id, &index) in order.iter().enumerate() {
        ids[index] = id;
    }
    let mut solids = Vec::new();
    for (index, item) in std::mem::take(&mut draft.solids.items)
        .into_iter()
        .enumerate()
    {
        let mut solid = item.solid;
        let slots = match &mut solid.shape {
            Shape::Boolean { operands, .. } => &mut operands[..],
            Shape::Transformed(operand) => std::slice::from_mut(operand),
            _ => &mut [],
        };
        for (slot, &operand) in slots.iter_mut().zip(&operands[index]) {
            slot.solid = ids[operand];
        }
        solids.push((ids[index], solid));
    }
    solids.sort_by_key(|pair| pair.0);
    Ok((solids.into_iter().map(|pair| pair.1).collect(), ids))
}

fn links_of(draft: &mut Draft, index: usize, solid_ids: &[SolidId]) -> Result<Links> {
    let volume = &draft.volumes.items[index];
    let daughters = volume.daughters.iter();
    let daughters = daughters.map(|daughter| {
        draft
            .volumes
            .find("volume", &daughter.volume, &mut draft.warnings)
    });
    let mut links = Links {
        daughters: daughters.collect::<Result<_>>()?,
        body: None,
    };
    if let Some(body) = &volume.body {
        let solid = solid_ids[draft
            .solids
            .find("solid", &body.solid, &mut draft.warnings)?];
        links.body = Some((solid, material(&body.material.clone(), draft)?));
    }
    Ok(links)
}

/// A material of the file or, failing that, a built-in one.
fn material(reference: &Reference, draft: &mut Draft) -> Result<MaterialId> {
    let Reference { name, origin } = reference.clone();
    let built_in = BUILT_IN_MATERIALS.split_whitespace();
    if draft.materials.get(&name).is_some() {
        return draft
            .materials
            .find("material", reference, &mut draft.warnings);
    }
    if !built_in.clone().any(|known| known == name) {
        let kind = if name.starts_with("G4_") {
            "built-in material"
        } else {
            "material"
        };
        return Err(reference.undefined(
            kind,
            draft
                .materials
                .names()
                .chain(built_in.map(|known| -> &str { known })),
        ));
    }
    let material = Material {
        name: name.clone(),
        origin: origin.clone(),
        temperature_k: ROOM_TEMPERATURE_K,
        properties: Properties::default(),
    };
    Ok(draft.materials.add(name, origin, material))
}
