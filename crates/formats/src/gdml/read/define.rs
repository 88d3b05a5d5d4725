//! The `define` section, and positions, rotations and scales wherever they stand.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat3, DVec3};
use photora_detector::MAX_LENGTH_MM;
use photora_units::Evaluator;

use super::Reader;
use super::values::{ANGLE, LENGTH, unusable};
use crate::error::excerpt;
use crate::gdml::Result;
use crate::gdml::xml::{Element, TEXT};

#[derive(Default)]
pub(super) struct Definitions {
    pub evaluator: Evaluator,
    /// The names that a loop may count with.
    pub variables: HashSet<String>,
    pub matrices: HashMap<String, Matrix>,
    /// By [`Vector`]. A later definition replaces an earlier one.
    vectors: [HashMap<String, DVec3>; 3],
}

pub(super) struct Matrix {
    pub columns: usize,
    /// Row by row, at least one.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) enum Vector {
    Position,
    Rotation,
    Scale,
}

const VECTORS: [(&str, Vector); 3] = [
    ("position", Vector::Position),
    ("rotation", Vector::Rotation),
    ("scale", Vector::Scale),
];

/// A position, three angles and a scale, by [`Vector`].
pub(super) struct Pose(pub [DVec3; 3]);

impl Default for Pose {
    fn default() -> Self {
        Self([DVec3::ZERO, DVec3::ZERO, DVec3::ONE])
    }
}

impl Pose {
    /// A placed volume is turned by the inverse of R = Rz Ry Rx.
    pub fn of_volume(&self) -> DAffine3 {
        self.transform(self.rotation().transpose())
    }

    /// A part of a solid is turned by R itself.
    pub fn of_operand(&self) -> DAffine3 {
        self.transform(self.rotation())
    }

    fn rotation(&self) -> DMat3 {
        let angles = self.0[Vector::Rotation as usize];
        DMat3::from_rotation_z(angles.z)
            * DMat3::from_rotation_y(angles.y)
            * DMat3::from_rotation_x(angles.x)
    }

    fn transform(&self, rotation: DMat3) -> DAffine3 {
        let [position, _, scale] = self.0;
        DAffine3::from_mat3_translation(rotation * DMat3::from_diagonal(scale), position)
    }
}

/// What a matrix unrolls to: each of its values gets a name.
pub(in crate::gdml) fn matrix_bytes(name: &str, values: usize) -> usize {
    values * (name.len() + size_of::<(String, f64)>())
}

impl Reader<'_> {
    pub(super) fn define(&mut self, section: Element) -> Result<()> {
        self.each_child(section, &mut |reader, element| match element.tag() {
            "constant" => reader.define_number(element, reader.number(element, "value")?),
            "expression" if element.get(TEXT).is_none() => {
                Err(element.error("the expression is empty"))
            }
            "expression" => reader.define_number(element, reader.number(element, TEXT)?),
            "quantity" => {
                let [value] = reader.numbers(element, ["value"], reader.any_unit(element)?)?;
                reader.define_number(element, value)
            }
            "variable" => {
                reader.define_number(element, reader.number(element, "value")?)?;
                reader
                    .definitions
                    .variables
                    .insert(reader.name(element, "name")?.trim().into());
                Ok(())
            }
            "matrix" => reader.matrix(element),
            tag => {
                if let Some(&(_, kind)) = VECTORS.iter().find(|row| row.0 == tag) {
                    let (name, vector) = (
                        reader.name(element, "name")?,
                        reader.vector(element, kind, &Pose::default())?,
                    );
                    reader.definitions.vectors[kind as usize].insert(name, vector);
                }
                Ok(())
            }
        })
    }

    /// The unit of a `quantity`, which may be of any kind.
    fn any_unit(&self, element: Element) -> Result<f64> {
        match element.get("unit") {
            Some("meV") => Ok(1e-9),
            Some("") => Err(element.error("the quantity's unit is empty")),
            unit => unit
                .and_then(|unit| LENGTH.value(unit))
                .map_or_else(|| self.number_or(element, "unit", 1.0), Ok),
        }
    }

    fn define_number(&mut self, element: Element, value: f64) -> Result<()> {
        self.set_once(element, self.name(element, "name")?.trim(), value)
    }

    fn set_once(&mut self, at: Element, name: &str, value: f64) -> Result<()> {
        match self.definitions.evaluator.get(name) {
            None => self.definitions.evaluator.set(name, value),
            // Such as a file's own `pi`.
            Some(known) if (known - value).abs() <= 1e-6 * known.abs() => {}
            Some(known) => {
                let what = if Evaluator::default().get(name).is_some() {
                    "a built-in unit or constant"
                } else {
                    "already defined"
                };
                return Err(at.error(format!(
                    "{} is {what}, with the value {known:?}; choose another name",
                    excerpt(name)
                )));
            }
        }
        Ok(())
    }

    fn matrix(&mut self, element: Element) -> Result<()> {
        let (name, columns) = (self.name(element, "name")?, self.count(element, "coldim")?);
        let evaluate = |text: &str| {
            self.definitions.evaluator.evaluate(text).map_err(|error| {
                let mut error = unusable(element, "values", text, error);
                if text.starts_with(['*', '/']) || text.ends_with(['*', '/', '+', '-', ',', ';']) {
                    error.cause += "; only spaces separate entries, as in 2*eV 1.33 3*eV 1.34";
                }
                error
            })
        };
        let entries = element.get("values").unwrap_or("").split_whitespace();
        let mut values = entries.map(evaluate).collect::<Result<Vec<_>>>()?;
        if values.is_empty() && columns == 1 {
            self.warn(
                element,
                format!(
                    "the matrix {} has no `values` (in the plural); as in Geant4, it is 0",
                    excerpt(&name)
                ),
            );
            values.push(0.0);
        }
        if values.is_empty() || !values.len().is_multiple_of(columns) {
            return Err(element.error(format!(
                "the {} values of the matrix {} do not fill rows of {columns}",
                values.len(),
                excerpt(&name)
            )));
        }
        self.count_copied(element, matrix_bytes(&name, values.len()))?;
        for (index, &value) in values.iter().enumerate() {
            let entry = if columns == 1 || columns == values.len() {
                format!("{name}_{index}")
            } else {
                format!("{name}_{}_{}", index / columns, index % columns)
            };
            self.set_once(element, &entry, value)?;
        }
        self.definitions
            .matrices
            .insert(name, Matrix { columns, values });
        Ok(())
    }

    /// As in Geant4, what the element leaves out is taken from `before`.
    fn vector(&self, element: Element, kind: Vector, before: &Pose) -> Result<DVec3> {
        let unit = match kind {
            Vector::Position => LENGTH.of(element, "unit")?,
            Vector::Rotation => ANGLE.of(element, "unit")?,
            Vector::Scale => 1.0,
        };
        let [x, y, z] = [0, 1, 2].map(|axis| {
            self.number_or(
                element,
                ["x", "y", "z"][axis],
                before.0[kind as usize][axis],
            )
        });
        let vector = DVec3::new(x?, y?, z?) * unit;
        if vector.abs().max_element() > MAX_LENGTH_MM {
            return Err(element.error(format!(
                "the {} is beyond the limit of {MAX_LENGTH_MM:e}",
                element.tag()
            )));
        }
        Ok(vector)
    }

    /// The position, rotation or scale that an attribute names.
    pub(super) fn defined_vector(
        &self,
        element: Element,
        attribute: &str,
        kind: Vector,
    ) -> Result<DVec3> {
        let reference = self.reference(element, attribute)?;
        let defined = &self.definitions.vectors[kind as usize];
        defined.get(&reference.name).copied().ok_or_else(|| {
            reference.undefined_above(VECTORS[kind as usize].0, defined.keys().map(String::as_str))
        })
    }

    /// Takes `element` into `pose`, if `tag` is that of a position, rotation or scale, or of a reference to one.
    pub(super) fn add_to_pose(&self, element: Element, tag: &str, pose: &mut Pose) -> Result<()> {
        for (name, kind) in VECTORS {
            pose.0[kind as usize] = match tag.strip_prefix(name) {
                Some("") => self.vector(element, kind, pose)?,
                Some("ref") => self.defined_vector(element, "ref", kind)?,
                _ => continue,
            };
        }
        Ok(())
    }

    /// The pose that the children of `parent` give.
    pub(super) fn pose(&mut self, parent: Element) -> Result<Pose> {
        let mut pose = Pose::default();
        self.each_child(parent, &mut |reader, child| {
            reader.add_to_pose(child, child.tag(), &mut pose)
        })?;
        Ok(pose)
    }
}
