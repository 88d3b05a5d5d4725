//! Counts the placements that unfolding will make, since too many of them would fill the memory.

use photora_detector::{Origin, Shape, Solid};

use super::parts::within_limit;
use super::slices::slices;
use super::unfold::{Links, MAX_DEPTH};
use crate::gdml::Result;
use crate::gdml::draft::{Arrangement, Daughter, VolumeDraft};

/// `order` has parts before what holds them. Other faults are left to the unfolding.
pub(super) fn check(
    drafts: &[VolumeDraft],
    links: &[Links],
    solids: &[Solid],
    order: &[usize],
) -> Result<()> {
    let mut counter = Counter {
        drafts,
        links,
        solids,
        sizes: vec![Size::default(); drafts.len()],
        placements: 0,
        imprinted: 0,
    };
    for &index in order {
        counter.add(index)?;
    }
    counter.add_mirror_images(order)
}

#[derive(Clone, Copy, Default)]
struct Size {
    /// Those of a volume's daughters, or those that one use of an assembly makes.
    placements: usize,
    /// An assembly's parts, with assemblies within it and theirs.
    parts: usize,
}

struct Counter<'a> {
    drafts: &'a [VolumeDraft],
    links: &'a [Links],
    solids: &'a [Solid],
    sizes: Vec<Size>,
    placements: usize,
    /// The parts of all imprints so far, which may hold only empty assemblies.
    imprinted: usize,
}

impl<'a> Counter<'a> {
    fn contents(&self, index: usize) -> impl Iterator<Item = (&'a Daughter, usize)> + use<'a> {
        let parts = self.links[index].daughters.iter().copied();
        self.drafts[index].daughters.iter().zip(parts)
    }

    /// An assembly has none.
    fn shape(&self, index: usize) -> Option<&'a Shape> {
        let (solid, _) = self.links[index].body?;
        Some(&self.solids[solid].shape)
    }

    fn is_sliced(&self, index: usize) -> bool {
        let daughters = &self.drafts[index].daughters[..];
        matches!(daughters, [only] if matches!(only.arrangement, Arrangement::Slices(_)))
    }

    fn count(&mut self, placements: usize, at: &Origin) -> Result<usize> {
        self.placements = self.placements.saturating_add(placements);
        within_limit(self.placements, at).map(|()| placements)
    }

    fn add(&mut self, index: usize) -> Result<()> {
        let mut size = Size::default();
        if let Some(shape) = self.shape(index) {
            size.placements = self.daughters(index, shape, 0)?;
        } else {
            for &part in &self.links[index].daughters {
                let Size { placements, parts } = self.size_in_place(part);
                size.placements = size.placements.saturating_add(placements);
                size.parts = size.parts.saturating_add(parts).saturating_add(1);
            }
        }
        self.sizes[index] = size;
        Ok(())
    }

    /// What a `physvol` of it adds to its mother.
    fn size_in_place(&self, part: usize) -> Size {
        match self.links[part].body {
            Some(_) => Size {
                placements: 1,
                parts: 0,
            },
            None => self.sizes[part],
        }
    }

    /// Counts the daughters of a volume that has this shape, and gives their number.
    fn daughters(&mut self, index: usize, shape: &Shape, depth: usize) -> Result<usize> {
        let mut count = 0;
        for (daughter, part) in self.contents(index) {
            let at = &daughter.origin;
            count += match &daughter.arrangement {
                Arrangement::Single { .. } => {
                    let Size { placements, parts } = self.size_in_place(part);
                    self.imprinted = self.imprinted.saturating_add(parts);
                    within_limit(self.imprinted, at)?;
                    self.count(placements, at)?
                }
                Arrangement::Slices(slicing) => match slices(shape, slicing, &mut |_| {}) {
                    Ok(copies) => self.series(part, copies.map(|copy| copy.1), at, depth)?,
                    Err(_) => 0,
                },
                Arrangement::Parameterised(copies) => {
                    self.series(part, copies.iter().map(|copy| copy.1.clone()), at, depth)?
                }
            };
        }
        Ok(count)
    }

    /// A copy whose shape differs from that of the one before gets daughters of its own.
    fn series(
        &mut self,
        part: usize,
        shapes: impl ExactSizeIterator<Item = Option<Shape>>,
        at: &Origin,
        depth: usize,
    ) -> Result<usize> {
        let count = self.count(shapes.len(), at)?;
        let has_daughters = self.sizes[part].placements > 0;
        let Some(own) = (self.shape(part)).filter(|_| has_daughters && depth < MAX_DEPTH) else {
            return Ok(count);
        };
        let mut previous = None;
        for shape in shapes {
            match &shape {
                Some(shape) if shape == previous.as_ref().unwrap_or(own) => 0,
                Some(shape) if self.is_sliced(part) => self.daughters(part, shape, depth + 1)?,
                Some(_) => self.count(self.sizes[part].placements, at)?,
                None => 0,
            };
            previous = shape;
        }
        Ok(count)
    }

    /// A volume that is reflected anywhere gets a twin, with daughters of its own.
    fn add_mirror_images(&mut self, order: &[usize]) -> Result<()> {
        // Whether each is placed as it is, and whether as its mirror image.
        let mut senses = vec![[false; 2]; order.len()];
        for &index in order.iter().rev() {
            let (is_volume, [is_upright, is_mirrored]) =
                (self.links[index].body.is_some(), senses[index]);
            if is_volume && is_mirrored {
                self.count(self.sizes[index].placements, &self.drafts[index].origin)?;
            }
            for (daughter, part) in self.contents(index) {
                let reflects = match &daughter.arrangement {
                    Arrangement::Single { transform, .. } => transform.matrix3.determinant() < 0.0,
                    // Cut anew, it may hold fewer slices than were counted.
                    _ if self.is_sliced(part) => continue,
                    _ => false,
                };
                senses[part][usize::from(reflects)] |= is_upright || is_volume;
                senses[part][usize::from(!reflects)] |= is_mirrored;
            }
        }
        Ok(())
    }
}
