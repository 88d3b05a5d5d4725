//! Makes a placement of each copy in an assembly, replica or parameterisation, named and numbered as by Geant4.

use std::collections::HashMap;

use glam::DAffine3;
use photora_detector::{
    MaterialId, Origin, Placement, PlacementId, Shape, Solid, SolidId, Volume, VolumeId,
};

use super::parts::{Parts, Source};
use super::slices::{Slice, slices};
use crate::error::excerpt;
use crate::gdml::Result;
use crate::gdml::draft::{Arrangement, Axis, Daughter, VolumeDraft};
use crate::gdml::notes::Warnings;

/// The deepest nesting of assemblies in assemblies, or of slices in slices.
pub(super) const MAX_DEPTH: usize = 64;

/// What the names in a draft of a volume mean.
pub(super) struct Links {
    pub body: Option<(SolidId, MaterialId)>,
    /// Indices of drafts.
    pub daughters: Vec<usize>,
}

/// The volume whose daughters are being placed.
struct Mother {
    source: Source,
    solid: SolidId,
    daughters: Vec<PlacementId>,
    /// How many daughters Geant4 counts: a replica is one.
    count: usize,
}

/// An assembly, numbered from 1 in the order of the file.
#[derive(Clone, Copy, Default)]
struct Assembly {
    number: usize,
    imprints: usize,
    depth: usize,
}

pub(super) struct Unfolder<'a> {
    drafts: &'a [VolumeDraft],
    links: &'a [Links],
    warnings: &'a mut Warnings,
    pub parts: Parts,
    /// The volume of each draft, unless it is an assembly.
    pub built: Vec<Option<VolumeId>>,
    assemblies: HashMap<usize, Assembly>,
}

impl<'a> Unfolder<'a> {
    pub fn new(
        drafts: &'a [VolumeDraft],
        links: &'a [Links],
        solids: Vec<Solid>,
        warnings: &'a mut Warnings,
    ) -> Self {
        Self {
            drafts,
            links,
            warnings,
            parts: Parts::new(solids),
            built: vec![None; drafts.len()],
            assemblies: HashMap::new(),
        }
    }

    /// Builds a draft, after all that it holds.
    pub fn add(&mut self, index: usize) -> Result<()> {
        let Some((solid, material)) = self.links[index].body else {
            return self.add_assembly(index);
        };
        let draft = &self.drafts[index];
        let source = Source {
            draft: index,
            reflected: false,
        };
        let volume = Volume {
            name: draft.name.clone(),
            origin: draft.origin.clone(),
            solid,
            material,
            daughters: self.daughters(source, solid, 0)?,
            skin: None,
            auxiliaries: draft.auxiliaries.clone(),
        };
        self.built[index] = Some(self.parts.push_volume(volume, source));
        Ok(())
    }

    fn add_assembly(&mut self, index: usize) -> Result<()> {
        let mut assembly = Assembly {
            number: self.assemblies.len() + 1,
            ..Assembly::default()
        };
        for part in &self.links[index].daughters {
            let part = self.assemblies.get(part).copied().unwrap_or_default();
            assembly.depth = assembly.depth.max(part.depth + 1);
        }
        if let Some(cause) = assembly_fault(assembly.depth) {
            return Err(self.drafts[index].origin.error(cause));
        }
        self.assemblies.insert(index, assembly);
        Ok(())
    }

    fn contents(&self, index: usize) -> impl Iterator<Item = (&'a Daughter, usize)> + use<'a> {
        self.drafts[index]
            .daughters
            .iter()
            .zip(self.links[index].daughters.iter().copied())
    }

    fn daughters(
        &mut self,
        source: Source,
        solid: SolidId,
        depth: usize,
    ) -> Result<Vec<PlacementId>> {
        let mut mother = Mother {
            source,
            solid,
            daughters: Vec::new(),
            count: 0,
        };
        for (daughter, part) in self.contents(source.draft) {
            match (self.built[part], &daughter.arrangement) {
                (Some(volume), _) => self.place_copies(&mut mother, daughter, volume, depth)?,
                (None, Arrangement::Single { transform, .. }) => {
                    self.imprint(&mut mother, part, part, *transform, 0)?;
                }
                (None, _) => {
                    return Err(daughter
                        .origin
                        .error("only a `physvol` can place an assembly"));
                }
            }
        }
        Ok(mother.daughters)
    }

    fn place_copies(
        &mut self,
        mother: &mut Mother,
        daughter: &Daughter,
        volume: VolumeId,
        depth: usize,
    ) -> Result<()> {
        match &daughter.arrangement {
            &Arrangement::Single {
                copy_number,
                transform,
            } => self.place(mother, copy_of(daughter, volume, copy_number, transform))?,
            Arrangement::Slices(slicing) => {
                let (draft, origin) = (&self.drafts[mother.source.draft], &daughter.origin);
                let about =
                    |cause: &str| format!("in the volume {}, {cause}", excerpt(&draft.name));
                if draft.daughters.len() > 1 {
                    return Err(
                        origin.error(about("a replica or division must be the only daughter"))
                    );
                }
                if slicing.axis == Axis::Straight(2) {
                    self.parts.sliced_in_z.insert(mother.source.draft);
                }
                let whole = self.parts.solids[mother.solid].shape.clone();
                let warn = &mut |cause: &str| self.warnings.add(origin, about(cause));
                let copies =
                    slices(&whole, slicing, warn).map_err(|cause| origin.error(about(&cause)))?;
                self.place_series(mother, daughter, volume, copies, depth)?;
            }
            Arrangement::Parameterised(copies) => {
                self.place_series(mother, daughter, volume, copies.iter().cloned(), depth)?;
            }
        }
        mother.count += 1;
        Ok(())
    }

    /// Numbers the copies from 0. Neighbours of one shape share a volume.
    fn place_series(
        &mut self,
        mother: &mut Mother,
        daughter: &Daughter,
        volume: VolumeId,
        copies: impl Iterator<Item = Slice>,
        depth: usize,
    ) -> Result<()> {
        let mut sized = volume;
        for (copy_number, (transform, shape)) in (0..).zip(copies) {
            let previous = &self.parts.solids[self.parts.volumes[sized].solid].shape;
            sized = match shape {
                None => volume,
                Some(shape) if shape == *previous => sized,
                Some(shape) => self.reshaped(volume, shape, &daughter.origin, depth)?,
            };
            self.place(mother, copy_of(daughter, sized, copy_number, transform))?;
        }
        Ok(())
    }

    /// Places the parts of `assembly`, which is or lies within `outermost`.
    fn imprint(
        &mut self,
        mother: &mut Mother,
        outermost: usize,
        assembly: usize,
        frame: DAffine3,
        base: usize,
    ) -> Result<()> {
        let first_copy = 1 + if base == 0 { mother.count } else { base };
        self.assemblies.entry(outermost).or_default().imprints += 1;
        for (position, (daughter, part)) in self.contents(assembly).enumerate() {
            let Arrangement::Single { transform, .. } = daughter.arrangement else {
                continue;
            };
            let transform = frame * transform;
            let Some(volume) = self.built[part] else {
                self.imprint(mother, outermost, part, transform, 100 * position + base)?;
                continue;
            };
            let Assembly {
                number, imprints, ..
            } = self.assemblies[&outermost];
            let name = format!(
                "av_{number}_impr_{imprints}_{}_pv_{position}",
                self.parts.volumes[volume].name
            );
            let (origin, copy_number) = (daughter.origin.clone(), (first_copy + position) as i32);
            self.place(
                mother,
                Placement {
                    name,
                    origin,
                    copy_number,
                    volume,
                    transform,
                },
            )?;
            mother.count += 1;
        }
        Ok(())
    }

    fn place(&mut self, mother: &mut Mother, mut placement: Placement) -> Result<()> {
        if placement.transform.matrix3.determinant() < 0.0 {
            placement.volume = self.parts.mirror_image(placement.volume)?;
        }
        if placement.name.is_empty() {
            placement.name = format!("{}_PV", self.parts.volumes[placement.volume].name);
        }
        mother.daughters.push(
            self.parts
                .push_placement(placement, (mother.source, mother.count))?,
        );
        Ok(())
    }

    /// A copy of `original` with another shape. Slices within it are cut anew.
    fn reshaped(
        &mut self,
        original: VolumeId,
        shape: Shape,
        at: &Origin,
        depth: usize,
    ) -> Result<VolumeId> {
        if depth >= MAX_DEPTH {
            return Err(at.error(format!(
                "replicas are nested deeper than the limit of {MAX_DEPTH}"
            )));
        }
        shape
            .check()
            .map_err(|cause| at.error(format!("in a slice, {cause}")))?;
        let (mut volume, source) = (
            self.parts.volumes[original].clone(),
            self.parts.sources.volumes[original],
        );
        let name = self.parts.solids[volume.solid].name.clone();
        volume.solid = self.parts.solids.len();
        self.parts.solids.push(Solid {
            name,
            origin: at.clone(),
            shape,
        });
        if let [
            Daughter {
                arrangement: Arrangement::Slices(_),
                ..
            },
        ] = self.drafts[source.draft].daughters[..]
        {
            volume.daughters = self.daughters(source, volume.solid, depth + 1)?;
        } else {
            for daughter in &mut volume.daughters {
                *daughter = self.parts.push_placement(
                    self.parts.placements[*daughter].clone(),
                    self.parts.sources.placements[*daughter],
                )?;
            }
        }
        Ok(self.parts.push_volume(volume, source))
    }
}

pub(in crate::gdml) fn assembly_fault(depth: usize) -> Option<String> {
    (depth > MAX_DEPTH)
        .then(|| format!("assemblies are nested deeper than the limit of {MAX_DEPTH}"))
}

fn copy_of(
    daughter: &Daughter,
    volume: VolumeId,
    copy_number: i32,
    transform: DAffine3,
) -> Placement {
    Placement {
        name: daughter.name.clone(),
        origin: daughter.origin.clone(),
        copy_number,
        volume,
        transform,
    }
}
