//! The `structure` section: volumes, assemblies, placements, and where surfaces lie.

use glam::DVec3;
use photora_detector::Auxiliary;

use super::Reader;
use super::define::{Pose, Vector};
use crate::gdml::Result;
use crate::gdml::draft::{Arrangement, Body, Coating, Daughter, VolumeDraft};
use crate::gdml::xml::Element;

impl Reader<'_> {
    pub(super) fn structure(&mut self, section: Element) -> Result<()> {
        self.each_child(section, &mut |reader, element| {
            match element.tag() {
                "volume" | "assembly" => reader.volume(element)?,
                "skinsurface" => {
                    let skin = reader.coating(element, "volumeref")?;
                    reader.draft.skins.push(skin);
                }
                "bordersurface" => {
                    let border = reader.coating(element, "physvolref")?;
                    reader.draft.borders.push(border);
                }
                _ => {}
            }
            Ok(())
        })
    }

    fn coating<const N: usize>(&mut self, element: Element, tag: &str) -> Result<Coating<N>> {
        Ok(Coating {
            surface: self.reference(element, "surfaceproperty")?,
            on: self.references(element, tag)?,
        })
    }

    fn volume(&mut self, element: Element) -> Result<()> {
        let name = self.name(element, "name")?;
        let (mut solid, mut material) = (None, None);
        let (mut daughters, mut auxiliaries) = (Vec::new(), Vec::new());
        self.each_child(element, &mut |reader, child| {
            match child.tag() {
                "solidref" => solid = Some(reader.reference(child, "ref")?),
                "materialref" => material = Some(reader.reference(child, "ref")?),
                "physvol" => daughters.push(reader.placement(child)?),
                "replicavol" | "divisionvol" | "paramvol" => {
                    daughters.push(reader.repeated(child)?)
                }
                "auxiliary" => {
                    let [kind, value] =
                        ["auxtype", "auxvalue"].map(|name| child.get(name).unwrap_or("").into());
                    auxiliaries.push(Auxiliary { kind, value });
                }
                _ => {}
            }
            Ok(())
        })?;
        if element.tag() == "assembly" && !auxiliaries.is_empty() {
            self.warn(
                element,
                "as in Geant4, an assembly's `auxiliary` is ignored; tag its volumes",
            );
        }
        let body = match (element.tag(), solid, material) {
            ("assembly", ..) => None,
            (_, Some(solid), Some(material)) => Some(Body { solid, material }),
            (_, None, _) => return Err(element.error("the volume has no `solidref`")),
            (_, _, None) => return Err(element.error("the volume has no `materialref`")),
        };
        let volume = VolumeDraft {
            name: name.clone(),
            origin: element.origin(),
            body,
            daughters,
            auxiliaries,
        };
        self.draft.volumes.add(name, element.origin(), volume);
        Ok(())
    }

    fn placement(&mut self, element: Element) -> Result<Daughter> {
        if self.loops.passes.is_some() {
            self.count_copied(element, size_of::<Daughter>())?;
        }
        let (mut volume, mut pose) = (None, Pose::default());
        self.each_child(element, &mut |reader, child| {
            let placed = match child.tag() {
                "volumeref" => reader.reference(child, "ref")?,
                "file" => reader.module(child)?,
                tag => return reader.add_to_pose(child, tag, &mut pose),
            };
            match volume.replace(placed) {
                Some(_) => {
                    Err(child.error("a `physvol` places one volume, and this is its second"))
                }
                None => Ok(()),
            }
        })?;
        let scale = &mut pose.0[Vector::Scale as usize];
        if !scale.abs().abs_diff_eq(DVec3::ONE, 1e-6) {
            return Err(element.error(format!(
                "a placement's scale can only reflect, with 1 or -1, but is {scale}; use a `scaledSolid`"
            )));
        }
        *scale = scale.signum();
        Ok(Daughter {
            name: self.name(element, "name")?,
            origin: element.origin(),
            volume: volume.ok_or_else(|| element.error("the `physvol` has no `volumeref`"))?,
            arrangement: Arrangement::Single {
                copy_number: self.integer(element, "copynumber")?,
                transform: pose.of_volume(),
            },
        })
    }
}
