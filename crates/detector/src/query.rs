//! Questions about a detector as a whole.

use crate::{Detector, Operand, Shape, Volume, VolumeId};

/// For each part of a detector, whether the world holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Used {
    /// By [`VolumeId`].
    pub volumes: Vec<bool>,
    /// By [`crate::SolidId`], with operands.
    pub solids: Vec<bool>,
    /// By [`crate::MaterialId`].
    pub materials: Vec<bool>,
    /// By [`crate::SurfaceId`]: skins of used volumes, and borders between used placements.
    pub surfaces: Vec<bool>,
    /// By [`crate::PlacementId`].
    pub placements: Vec<bool>,
}

impl Detector {
    /// What can be reached from the world.
    pub fn used(&self) -> Used {
        let mut used = Used {
            volumes: vec![false; self.volumes.len()],
            solids: vec![false; self.solids.len()],
            materials: vec![false; self.materials.len()],
            surfaces: vec![false; self.surfaces.len()],
            placements: vec![false; self.placements.len()],
        };
        used.placements[self.world] = true;
        used.volumes[self.placements[self.world].volume] = true;
        // A whole comes after its parts, so one pass backwards reaches them all.
        for (id, volume) in self.volumes.iter().enumerate().rev() {
            if !used.volumes[id] {
                continue;
            }
            used.solids[volume.solid] = true;
            used.materials[volume.material] = true;
            if let Some(skin) = volume.skin {
                used.surfaces[skin] = true;
            }
            for &daughter in &volume.daughters {
                used.placements[daughter] = true;
                used.volumes[self.placements[daughter].volume] = true;
            }
        }
        for (id, solid) in self.solids.iter().enumerate().rev() {
            for operand in solid.shape.operands() {
                used.solids[operand.solid] |= used.solids[id];
            }
        }
        for border in &self.borders {
            used.surfaces[border.surface] |=
                used.placements[border.from] && used.placements[border.to];
        }
        used
    }

    /// The volumes called `name`, which may have a `0x` suffix.
    pub fn volumes_named(&self, name: &str) -> Vec<VolumeId> {
        let name = without_address(name);
        (0..self.volumes.len())
            .filter(|&id| self.volumes[id].name == name)
            .collect()
    }
}

impl Volume {
    /// Whether it is tagged `SensDet`.
    pub fn is_sensitive(&self) -> bool {
        self.auxiliaries.iter().any(|tag| tag.kind == "SensDet")
    }
}

impl Shape {
    /// The solids that it is made of.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Boolean { operands, .. } => operands,
            Self::Transformed(operand) => std::slice::from_ref(operand),
            _ => &[],
        }
    }
}

/// `name` up to its first `0x`, where Geant4's writer appends an address.
pub fn without_address(name: &str) -> &str {
    name.split_once("0x").map_or(name, |(stem, _)| stem)
}
