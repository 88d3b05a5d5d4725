//! The `solids` section, and solids that are made of others.

use glam::{DAffine3, DVec3};
use photora_detector::{Operand, Operation, Shape, Solid, without_address};

use super::Reader;
use super::define::Pose;
use super::values::{ANGLE, LENGTH};
use crate::error::excerpt;
use crate::gdml::draft::{Reference, SolidDraft};
use crate::gdml::weight::Weight;
use crate::gdml::xml::Element;
use crate::gdml::{Result, schema};

/// Among more solids than this, one that cannot be traced is refused at once, placed or not.
const MANY: usize = 100_000;

impl Reader<'_> {
    pub(super) fn solids(&mut self, section: Element) -> Result<()> {
        self.each_child(section, &mut |reader, element| match element.tag() {
            "define" => reader.define(element),
            "opticalsurface" => reader.surface(element),
            _ if element.get("name").is_some() => reader.solid(element),
            _ => Ok(()),
        })
    }

    fn solid(&mut self, element: Element) -> Result<()> {
        let name = self.name(element, "name")?;
        let mut operands = Vec::new();
        let mut operand = |reference: Reference, pose: Pose| {
            operands.push(reference);
            Operand {
                solid: 0,
                transform: pose.of_operand(),
            }
        };
        let shape = match element.tag() {
            tag if !schema::belongs(tag, "solids") => Shape::Unsupported(tag.into()),
            tag @ ("union" | "subtraction" | "intersection") => {
                let ([first], [second]) = (
                    self.references(element, "first")?,
                    self.references(element, "second")?,
                );
                let mut first_pose = Pose::default();
                self.each_child(element, &mut |reader, child| {
                    reader.add_to_pose(
                        child,
                        child.tag().strip_prefix("first").unwrap_or(""),
                        &mut first_pose,
                    )
                })?;
                let operation = match tag {
                    "union" => Operation::Union,
                    "subtraction" => Operation::Subtraction,
                    _ => Operation::Intersection,
                };
                let operands = vec![
                    operand(first, first_pose),
                    operand(second, self.pose(element)?),
                ];
                Shape::Boolean {
                    operation,
                    operands,
                }
            }
            "multiUnion" => {
                let (mut operands, mut weight) = (Vec::new(), Weight::OPERATION);
                self.each_child(element, &mut |reader, node| {
                    if node.tag() == "multiUnionNode" {
                        let [solid] = reader.references(node, "solid")?;
                        weight.add_operand(Weight::PRIMITIVE);
                        check_weight(element, &name, weight)?;
                        operands.push(operand(solid, reader.pose(node)?));
                    }
                    Ok(())
                })?;
                Shape::Boolean {
                    operation: Operation::Union,
                    operands,
                }
            }
            "scaledSolid" => {
                let [solid] = self.references(element, "solidref")?;
                Shape::Transformed(operand(solid, self.pose(element)?))
            }
            "reflectedSolid" => Shape::Transformed(operand(
                self.reference(element, "solid")?,
                self.reflection(element)?,
            )),
            "tet" => self.tetrahedron(element)?,
            "tessellated" => self.tessellated(element, &name)?,
            tag => self
                .primitive(element)?
                .unwrap_or_else(|| Shape::Unsupported(tag.into())),
        };
        shape.check().map_err(|cause| {
            element.error(format!(
                "in the {} {}, {cause}",
                element.tag(),
                excerpt(&name)
            ))
        })?;
        let weight = self.weight(&shape, &operands);
        if self.draft.solids.items.len() > MANY {
            check_weight(element, &name, weight)?;
        }
        let solid = Solid {
            name: without_address(&name).into(),
            origin: element.origin(),
            shape,
        };
        self.draft.solids.add(
            name,
            element.origin(),
            SolidDraft {
                solid,
                operands,
                weight,
            },
        );
        Ok(())
    }

    fn weight(&self, shape: &Shape, operands: &[Reference]) -> Weight {
        let mut weight = if operands.is_empty() {
            Weight::PRIMITIVE
        } else {
            Weight::OPERATION
        };
        if let Shape::Tessellated { triangles } = shape {
            weight.add_triangles(triangles.len());
        }
        let solids = &self.draft.solids;
        for operand in operands {
            let known = solids.get(&operand.name);
            weight.add_operand(known.map_or(Weight::PRIMITIVE, |index| solids.items[index].weight));
        }
        weight
    }

    fn reflection(&mut self, element: Element) -> Result<Pose> {
        let position = self.numbers(element, ["dx", "dy", "dz"], LENGTH.of(element, "lunit")?)?;
        let angles = self.numbers(element, ["rx", "ry", "rz"], ANGLE.of(element, "aunit")?)?;
        let [x, y, z] = ["sx", "sy", "sz"].map(|axis| self.number_or(element, axis, 1.0));
        let pose = Pose([position, angles, [x?, y?, z?]].map(DVec3::from));
        // Geant4 bounds the solid with the transform, but traces it with the inverse.
        if !(pose.of_operand() * pose.of_operand()).abs_diff_eq(DAffine3::IDENTITY, 1e-6) {
            self.warn(element, "Geant4 traces a `reflectedSolid` correctly only if it is a plain mirror image; here it is scaled, turned and then moved");
        }
        Ok(pose)
    }
}

fn check_weight(element: Element, name: &str, weight: Weight) -> Result<()> {
    weight
        .fault(name)
        .map_or(Ok(()), |cause| Err(element.error(cause)))
}
