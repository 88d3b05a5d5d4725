//! The solids, volumes and placements made so far, and which of Geant4's each is.

use std::collections::{HashMap, HashSet};

use photora_detector::{Detector, Origin, Placement, PlacementId, Solid, Volume, VolumeId};

use crate::gdml::{Result, placements_fault};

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

#[derive(Default)]
pub(super) struct Parts {
    pub solids: Vec<Solid>,
    pub volumes: Vec<Volume>,
    pub placements: Vec<Placement>,
    pub sources: Sources,
    /// The drafts that hold slices along z.
    pub sliced_in_z: HashSet<usize>,
    /// Both ways between a volume and its mirror image.
    twins: HashMap<VolumeId, VolumeId>,
}

impl Parts {
    pub fn new(solids: Vec<Solid>) -> Self {
        Self {
            solids,
            ..Self::default()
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

    /// Geant4 gives a reflected volume and all within it twins, to which surfaces do not carry over. Ours keep
    /// their solids, since the placement's transform reflects.
    pub fn mirror_image(&mut self, top: VolumeId) -> Result<VolumeId> {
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
            let last_copy = volume.daughters.len() as i32 - 1;
            for daughter in &mut volume.daughters {
                let mut placement = self.placements[*daughter].clone();
                placement.volume = self.twins[&placement.volume];
                // Geant4's twin is reflected in z, and still counts its slices from its own −z.
                if self.sliced_in_z.contains(&source.draft) {
                    placement.copy_number = last_copy - placement.copy_number;
                }
                *daughter =
                    self.push_placement(placement, (source, self.sources.placements[*daughter].1))?;
            }
            let twin = self.push_volume(volume, source);
            self.twins.extend([(original, twin), (twin, original)]);
        }
        Ok(self.twins[&top])
    }

    pub fn push_volume(&mut self, volume: Volume, source: Source) -> VolumeId {
        self.volumes.push(volume);
        self.sources.volumes.push(source);
        self.volumes.len() - 1
    }

    pub fn push_placement(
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

pub(super) fn within_limit(placements: usize, at: &Origin) -> Result<()> {
    placements_fault(placements).map_or(Ok(()), |cause| Err(at.error(cause)))
}
