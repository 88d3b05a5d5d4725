//! Solids that are given by their corners: `tet` and `tessellated`.

use std::collections::HashMap;

use glam::DVec3;
use photora_detector::{Shape, enclosed_volume};

use super::Reader;
use super::define::Vector;
use super::values::LENGTH;
use crate::error::excerpt;
use crate::gdml::Result;
use crate::gdml::xml::Element;

type Triangle = [DVec3; 3];

/// The memory that a facet and its edges take while they are checked.
pub(super) const FACET_BYTES: usize = 256;

impl Reader<'_> {
    pub(super) fn tetrahedron(&self, element: Element) -> Result<Shape> {
        let [a, b, c, d] = self.vertices(element)?;
        let mut triangles = vec![[a, c, b], [a, b, d], [b, c, d], [c, a, d]];
        face_outwards(&mut triangles);
        Ok(Shape::Tessellated { triangles })
    }

    pub(super) fn tessellated(&mut self, element: Element, name: &str) -> Result<Shape> {
        let mut triangles = Vec::new();
        self.each_child(element, &mut |reader, facet| {
            if reader.loops.passes.is_some() {
                reader.count_copied(facet, FACET_BYTES)?;
            }
            if facet.tag() == "triangular" {
                triangles.push(reader.vertices(facet)?);
            } else if facet.tag() == "quadrangular" {
                triangles.extend(halves(reader.vertices(facet)?));
            }
            Ok(())
        })?;
        let about = |fault: &str| format!("the tessellated solid {} {fault}", excerpt(name));
        triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
        if let Some(fault) = opening(&triangles) {
            return Err(element.error(about(&fault)));
        }
        triangles.retain(|&triangle| twice_area(triangle) != DVec3::ZERO);
        if face_outwards(&mut triangles) {
            self.warn(
                element,
                about("is inside out, so its facets are turned over; Geant4 would not do that"),
            );
        }
        if LENGTH.of(element, "lunit")? != 1.0 {
            self.warn(element, "as in Geant4, the `lunit` of a tessellated solid is ignored: its positions have their own");
        }
        Ok(Shape::Tessellated { triangles })
    }

    fn vertices<const N: usize>(&self, element: Element) -> Result<[DVec3; N]> {
        let unit = LENGTH.of(element, "lunit")?;
        let mut vertices = [DVec3::ZERO; N];
        for (vertex, name) in vertices
            .iter_mut()
            .zip(["vertex1", "vertex2", "vertex3", "vertex4"])
        {
            *vertex = self.defined_vector(element, name, Vector::Position)? * unit;
        }
        match element.get("type") {
            None | Some("ABSOLUTE") => {}
            Some("RELATIVE") => (1..N).for_each(|i| vertices[i] += vertices[0]),
            Some(other) => {
                return Err(element.error(format!(
                    "a facet's type is ABSOLUTE or RELATIVE, not {}",
                    excerpt(other)
                )));
            }
        }
        Ok(vertices)
    }
}

fn twice_area([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

/// A quadrangle, cut along a diagonal that lies within it.
fn halves([a, b, c, d]: [DVec3; 4]) -> [Triangle; 2] {
    if twice_area([a, b, c]).dot(twice_area([a, c, d])) >= 0.0 {
        [[a, b, c], [a, c, d]]
    } else {
        [[a, b, d], [b, c, d]]
    }
}

/// Turns all triangles over if they face inwards, and says whether they did.
fn face_outwards(triangles: &mut [Triangle]) -> bool {
    let inverted = enclosed_volume(triangles) < 0.0;
    if inverted {
        triangles
            .iter_mut()
            .for_each(|triangle| triangle.swap(1, 2));
    }
    inverted
}

/// Why the triangles are not a closed surface with one outside, if they are not.
///
/// On such a surface each edge is run through as often forwards as backwards. Edges that fail this may still be
/// sound: a corner may lie on another facet's edge, or differ from its twin by rounding. Then they bound no area,
/// which the moments of the whole surface show.
fn opening(triangles: &[Triangle]) -> Option<String> {
    let bits = |corner: DVec3| (corner + 0.0).to_array().map(f64::to_bits);
    let sides = || {
        triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
    };
    let mut balance = HashMap::new();
    for [a, b] in sides().map(|side| side.map(bits)) {
        *balance.entry([a.min(b), a.max(b)]).or_insert(0_i32) += if a < b { 1 } else { -1 };
    }
    let surplus = |side: [DVec3; 2]| {
        let [a, b] = side.map(bits);
        balance[&[a.min(b), a.max(b)]].abs()
    };
    let [from, to] = sides()
        .max_by_key(|&side| surplus(side))
        .filter(|&side| surplus(side) > 0)?;

    // Over a closed surface ∮ n dA = 0, and ∮ r nᵀ dA is the volume times the unit matrix.
    let (mut total, mut sum, mut moment, mut reach) = (0.0, DVec3::ZERO, [DVec3::ZERO; 3], 0.0_f64);
    for &triangle in triangles {
        let (area, centre) = (
            twice_area(triangle),
            triangle.iter().sum::<DVec3>() / 3.0 - from,
        );
        total += area.length();
        sum += area;
        reach = reach.max(centre.length());
        (0..3).for_each(|axis| moment[axis] += area * centre[axis]);
    }
    let mean = (moment[0].x + moment[1].y + moment[2].z) / 3.0;
    let skew: f64 = (0..3)
        .map(|axis| (moment[axis] - mean * DVec3::AXES[axis]).length())
        .sum();
    let fault = if surplus([from, to]) > 1 {
        "has facets that face opposite ways"
    } else {
        "is not closed"
    };
    (sum.length() + skew / reach > 1e-7 * total)
        .then(|| format!("{fault}, at the edge from {from} to {to} mm"))
}
