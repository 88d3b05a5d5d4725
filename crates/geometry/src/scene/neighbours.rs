//! Which logical volumes can share a face.

use super::subtrees::Subtrees;
use photora_detector::{Detector, VolumeId};
use photora_kernel_geometry::tables::{ALL_SIDES, Link};

/// The ways in which a volume is placed in a mother.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Relation {
    mother: VolumeId,
    daughter: VolumeId,
    may_touch_sibling: bool,
    may_be_flush: bool,
}

/// All distinct relations, those within a volume before those around it.
pub(super) struct Neighbours {
    relations: Vec<Relation>,
    volume_count: usize,
}

impl Neighbours {
    pub fn new(detector: &Detector, subtrees: &Subtrees, volumes: &[VolumeId]) -> Self {
        let mut relations = Vec::new();
        for &mother in volumes {
            let links = &subtrees.links[subtrees.of_volume(mother).first_link as usize..];
            let daughters = detector.volumes[mother].daughters.iter().zip(links);
            relations.extend(daughters.map(|(&placement, link)| Relation {
                mother,
                daughter: detector.placements[placement].volume,
                may_touch_sibling: link.has(ALL_SIDES << Link::SIBLING_SIDES),
                may_be_flush: link.has(ALL_SIDES << Link::MOTHER_SIDES),
            }));
        }
        relations.sort_unstable();
        relations.dedup();
        Self {
            relations,
            volume_count: detector.volumes.len(),
        }
    }

    pub fn may_touch(&self, a: VolumeId, b: VolumeId) -> bool {
        let (shows_a, shows_b) = (self.showing(a), self.showing(b));
        let mut families = self
            .relations
            .chunk_by(|one, next| one.mother == next.mother);
        families.any(|family| {
            let any = |shows: &[bool], at_sibling: bool| {
                (family.iter())
                    .any(|row| shows[row.daughter] && (row.may_touch_sibling || !at_sibling))
            };
            let mother = family[0].mother;
            (mother == a && any(&shows_b, false))
                || (mother == b && any(&shows_a, false))
                || (any(&shows_a, true) && any(&shows_b, true))
        })
    }

    /// For each volume, whether some of its outer face may be that of `volume`.
    fn showing(&self, volume: VolumeId) -> Vec<bool> {
        let mut shows = vec![false; self.volume_count];
        shows[volume] = true;
        for relation in &self.relations {
            shows[relation.mother] |= relation.may_be_flush && shows[relation.daughter];
        }
        shows
    }
}
