//! `replicavol`, `divisionvol` and `paramvol`.

use glam::DAffine3;
use photora_detector::Shape;

use super::Reader;
use super::values::{ANGLE, LENGTH};
use crate::error::excerpt;
use crate::gdml::draft::{Arrangement, Axis, Daughter, Slicing};
use crate::gdml::xml::Element;
use crate::gdml::{Result, schema};

/// The names of each axis in a replica and in a division.
const AXES: [(&str, &str, Axis); 5] = [
    ("x", "kXAxis", Axis::Straight(0)),
    ("y", "kYAxis", Axis::Straight(1)),
    ("z", "kZAxis", Axis::Straight(2)),
    ("rho", "kRho", Axis::Rho),
    ("phi", "kPhi", Axis::Phi),
];

impl Reader<'_> {
    pub(super) fn repeated(&mut self, element: Element) -> Result<Daughter> {
        let [volume] = self.references(element, "volumeref")?;
        let (name, arrangement) = match element.tag() {
            "replicavol" => (String::new(), Arrangement::Slices(self.replica(element)?)),
            "divisionvol" => (
                self.name(element, "name")?,
                Arrangement::Slices(self.division(element)?),
            ),
            _ => (
                format!("{}_param", volume.name),
                self.parameterised(element)?,
            ),
        };
        Ok(Daughter {
            name,
            origin: element.origin(),
            volume,
            arrangement,
        })
    }

    fn replica(&mut self, element: Element) -> Result<Slicing> {
        let rule = child(element, "replicate_along_axis")?;
        let direction = child(rule, "direction")?;
        let mut axes = Vec::new();
        for (name, _, axis) in AXES {
            if self.number(direction, name)? == 1.0 {
                axes.push(axis);
            }
        }
        let [axis] = axes[..] else {
            return Err(
                direction.error("the direction needs exactly one of x, y, z, rho and phi to be 1")
            );
        };
        let measure = |element| Ok(self.numbers(element, ["value"], unit(element, axis)?)?[0]);
        let slicing = Slicing {
            is_division: false,
            axis,
            count: self.count(element, "number")?,
            width: measure(child(rule, "width")?)?,
            offset: child(rule, "offset").map_or(Ok(0.0), measure)?,
        };
        if slicing.count == 0 || slicing.width <= 0.0 {
            return Err(element.error("a replica's number or width is 0 or negative"));
        }
        if slicing.offset != 0.0 && matches!(axis, Axis::Straight(_)) {
            self.warn(
                element,
                "as in Geant4, replicas along x, y or z ignore their offset",
            );
        }
        if self.pose(rule)?.of_volume() != DAffine3::IDENTITY {
            self.warn(
                rule,
                "as in Geant4, replicas ignore their position and rotation",
            );
        }
        if self.number(element, "copy_num_start")? != 0.0
            || self.number_or(element, "copy_num_step", 1.0)? != 1.0
        {
            self.warn(
                element,
                "as in Geant4, replicas are numbered from 0 in steps of 1",
            );
        }
        Ok(slicing)
    }

    fn division(&self, element: Element) -> Result<Slicing> {
        let written = element.get("axis").unwrap_or("");
        let Some(&(.., axis)) = AXES.iter().find(|row| row.1 == written) else {
            let axes = AXES.map(|row| row.1).join(", ");
            return Err(element.error(format!(
                "{} is not an axis; use one of {axes}",
                excerpt(written)
            )));
        };
        let count = self.count(element, "number")?;
        // Geant4 insists on a unit of angle along the radius, so files written for it say `rad` and mean mm.
        let unit = match (axis, element.get("unit")) {
            (Axis::Rho, Some("rad" | "radian")) => 1.0,
            _ => unit(element, axis)?,
        };
        let [width, offset] = self.numbers(element, ["width", "offset"], unit)?;
        if width < 0.0 || offset < 0.0 {
            return Err(element.error("a division's width or offset is negative"));
        }
        if count == 0 && width == 0.0 {
            return Err(element.error("a division needs a number or a width"));
        }
        Ok(Slicing {
            is_division: true,
            axis,
            count,
            width,
            offset,
        })
    }

    fn parameterised(&mut self, element: Element) -> Result<Arrangement> {
        let mut copies = Vec::new();
        self.each_child(element, &mut |reader, list| match list.tag() {
            "parameterised_position_size" => reader.each_child(list, &mut |reader, parameters| {
                if parameters.tag() == "parameters" {
                    copies.push((
                        reader.pose(parameters)?.of_volume(),
                        reader.dimensions(parameters)?,
                    ));
                }
                Ok(())
            }),
            _ => Ok(()),
        })?;
        if copies.is_empty() {
            return Err(element.error("the `paramvol` has no `parameters`"));
        }
        if element.get("ncopies").is_some() && self.count(element, "ncopies")? != copies.len() {
            self.warn(
                element,
                format!(
                    "`ncopies` is ignored: there are parameters for {} copies",
                    copies.len()
                ),
            );
        }
        Ok(Arrangement::Parameterised(copies))
    }

    fn dimensions(&mut self, parameters: Element) -> Result<Option<Shape>> {
        let is_size =
            |tag: &str| tag.ends_with("_dimensions") && schema::belongs(tag, "parameters");
        let Some(size) = parameters.children().find(|child| is_size(child.tag())) else {
            return Ok(None);
        };
        let shape = self.primitive(size)?;
        shape
            .as_ref()
            .map_or(Ok(()), Shape::check)
            .map_err(|cause| size.error(format!("in `{}`, {cause}", size.tag())))?;
        Ok(shape)
    }
}

fn child<'a>(parent: Element<'a>, tag: &str) -> Result<Element<'a>> {
    let found = parent.children().find(|child| child.tag() == tag);
    found.ok_or_else(|| parent.error(format!("`{}` needs a `{tag}`", parent.tag())))
}

fn unit(element: Element, axis: Axis) -> Result<f64> {
    if axis == Axis::Phi { ANGLE } else { LENGTH }.of(element, "unit")
}
