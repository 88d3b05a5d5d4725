//! Makes a placement of each copy in an assembly, replica or parameterisation, named and numbered as by Geant4.

use std::collections::HashMap;

use glam::DAffine3;
use photora_detector::{
    Detector, MaterialId, Origin, Placement, PlacementId, Shape, Solid, SolidId, Volume, VolumeId,
};

use super::slices::slices;
use crate::error::excerpt;
use crate::gdml::draft::{Arrangement, Daughter, VolumeDraft};
use crate::gdml::{MAX_PLACEMENTS, Result};

/// The deepest nesting of assemblies in assemblies, or of slices in slices.
const MAX_DEPTH: usize = 64;

/// What the names in a draft of a volume mean.
pub(super) struct Links {
    pub body: Option<(SolidId, MaterialId)>,
    /// Indices of drafts.
    pub daughters: Vec<usize>,
}

/// Which of Geant4's logical volumes a volume is. Geant4 changes one for each copy where we make several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub draft: usize,
    /// Whether it is the mirror image that Geant4 calls `NAME_refl`.
    pub reflected: bool,
}

/// Which of Geant4's volumes each of ours is.
#[derive(Default)]
pub(super) struct Sources {
    pub volumes: Vec<Source>,
    /// The mother, and the position among Geant4's daughters of it.
    pub placements: Vec<(Source, usize)>,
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
    /// How many parts it has, with those of assemblies within it.
    size: usize,
    depth: usize,
}

pub(super) struct Unfolder<'a> {
    drafts: &'a [VolumeDraft],
    links: &'a [Links],
    solids: Vec<Solid>,
    volumes: Vec<Volume>,
    placements: Vec<Placement>,
    sources: Sources,
    /// The volume of each draft, unless it is an assembly.
    pub built: Vec<Option<VolumeId>>,
    assemblies: HashMap<usize, Assembly>,
    /// Both ways between a volume and its mirror image.
    twins: HashMap<VolumeId, VolumeId>,
    /// The parts of all imprints so far, which may hold only empty assemblies.
    imprinted: usize,
}

impl<'a> Unfolder<'a> {
    pub fn new(drafts: &'a [VolumeDraft], links: &'a [Links], solids: Vec<Solid>) -> Self {
        Self {
            drafts,
            links,
            solids,
            volumes: Vec::new(),
            placements: Vec::new(),
            sources: Sources::default(),
            built: vec![None; drafts.len()],
            assemblies: HashMap::new(),
            twins: HashMap::new(),
            imprinted: 0,
        }
    }

    /// The detector, as yet without materials and surfaces.
    pub fn finish(mut self, world: Placement) -> (Detector, Sources) {
        self.sources
            .placements
            .push((self.sources.volumes[world.volume], usize::MAX));
        self.placements.push(world);
        let detector = Detector {
            world: self.placements.len() - 1,
            solids: self.solids,
            materials: Vec::new(),
            surfaces: Vec::new(),
            volumes: self.volumes,
            placements: self.placements,
            borders: Vec::new(),
        };
        (detector, self.sources)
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
        self.built[index] = Some(self.push_volume(volume, source));
        Ok(())
    }

    fn add_assembly(&mut self, index: usize) -> Result<()> {
        let mut assembly = Assembly {
            number: self.assemblies.len() + 1,
            ..Assembly::default()
        };
        for part in &self.links[index].daughters {
            let part = self.assemblies.get(part).copied().unwrap_or_default();
            assembly.size = assembly.size.saturating_add(part.size).saturating_add(1);
            assembly.depth = assembly.depth.max(part.depth + 1);
        }
        if assembly.depth > MAX_DEPTH {
            return Err(self.drafts[index].origin.error(format!(
                "assemblies are nested deeper than the limit of {MAX_DEPTH}"
            )));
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
                    self.imprinted = self.imprinted.saturating_add(self.assemblies[&part].size);
                    within_limit(self.imprinted, &daughter.origin)?;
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
        let origin = &daughter.origin;
        let name = match daughter.name.as_str() {
            "" => format!("{}_PV", self.volumes[volume].name),
            name => name.into(),
        };
        let copies = match &daughter.arrangement {
            &Arrangement::Single {
                copy_number,
                transform,
            } => {
                self.place(
                    mother,
                    Placement {
                        name,
                        origin: origin.clone(),
                        copy_number,
                        volume,
                        transform,
                    },
                )?;
                mother.count += 1;
                return Ok(());
            }
            Arrangement::Slices(slicing) => {
                let mother_draft = &self.drafts[mother.source.draft];
                let about = |cause| {
                    origin.error(format!(
                        "in the volume {}, {cause}",
                        excerpt(&mother_draft.name)
                    ))
                };
                if mother_draft.daughters.len() > 1 && !slicing.is_division {
                    return Err(about("a replica must be the only daughter".into()));
                }
                &slices(&self.solids[mother.solid].shape, slicing).map_err(about)?
            }
            Arrangement::Parameterised(copies) => copies,
        };
        within_limit(self.placements.len() + copies.len(), origin)?;
        let mut sized = volume;
        for (copy_number, (transform, shape)) in (0..).zip(copies) {
            sized = match shape {
                None => volume,
                Some(shape) if *shape == self.solids[self.volumes[sized].solid].shape => sized,
                Some(shape) => self.reshaped(volume, shape, origin, depth)?,
            };
            let (name, origin) = (name.clone(), origin.clone());
            self.place(
                mother,
                Placement {
                    name,
                    origin,
                    copy_number,
                    volume: sized,
                    transform: *transform,
                },
            )?;
        }
        mother.count += 1;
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
                self.volumes[volume].name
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
            placement.volume = self.mirror_image(placement.volume)?;
        }
        mother
            .daughters
            .push(self.push_placement(placement, (mother.source, mother.count))?);
        Ok(())
    }

    /// A copy of `original` with another shape. Slices within it are cut anew.
    fn reshaped(
        &mut self,
        original: VolumeId,
        shape: &Shape,
        at: &Origin,
        depth: usize,
    ) -> Result<VolumeId> {
        if depth >= MAX_DEPTH {
            return Err(at.error(format!(
                "replicas are nested deeper than the limit of {MAX_DEPTH}"
            )));
        }
        let (mut volume, source) = (
            self.volumes[original].clone(),
            self.sources.volumes[original],
        );
        let name = self.solids[volume.solid].name.clone();
        volume.solid = self.solids.len();
        self.solids.push(Solid {
            name,
            origin: at.clone(),
            shape: shape.clone(),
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
                *daughter = self.push_placement(
                    self.placements[*daughter].clone(),
                    self.sources.placements[*daughter],
                )?;
            }
        }
        Ok(self.push_volume(volume, source))
    }

    /// Geant4 gives a reflected volume and all within it twins, to which surfaces do not carry over. Ours keep
    /// their solids, since the placement's transform reflects.
    fn mirror_image(&mut self, top: VolumeId) -> Result<VolumeId> {
        let mut pending = vec![top];
        while let Some(&original) = pending.last() {
            if self.twins.contains_key(&original) {
                pending.pop();
                continue;
            }
            let waiting = pending.len();
            let within = self.volumes[original]
                .daughters
                .iter()
                .map(|&daughter| self.placements[daughter].volume);
            pending.extend(within.filter(|volume| !self.twins.contains_key(volume)));
            if pending.len() > waiting {
                continue;
            }
            let mut volume = self.volumes[original].clone();
            let source = Source {
                reflected: true,
                ..self.sources.volumes[original]
            };
            volume.name.push_str("_refl");
            for daughter in &mut volume.daughters {
                let mut placement = self.placements[*daughter].clone();
                placement.volume = self.twins[&placement.volume];
                *daughter =
                    self.push_placement(placement, (source, self.sources.placements[*daughter].1))?;
            }
            let twin = self.push_volume(volume, source);
            self.twins.extend([(original, twin), (twin, original)]);
        }
        Ok(self.twins[&top])
    }

    fn push_volume(&mut self, volume: Volume, source: Source) -> VolumeId {
        self.volumes.push(volume);
        self.sources.volumes.push(source);
        self.volumes.len() - 1
    }

    fn push_placement(
        &mut self,
        placement: Placement,
        source: (Source, usize),
    ) -> Result<PlacementId> {
        within_limit(self.placements.len() + 1, &placement.origin)?;
        self.placements.push(placement);
        self.sources.placements.push(source);
        Ok(self.placements.len() - 1)
    }
}

fn within_limit(placements: usize, at: &Origin) -> Result<()> {
    if placements > MAX_PLACEMENTS {
        return Err(at.error(format!(
            "this makes more placements than the limit of {MAX_PLACEMENTS}"
        )));
    }
    Ok(())
}
