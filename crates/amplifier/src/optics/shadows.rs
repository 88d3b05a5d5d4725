//! The shadows that a beam's entry faces cast on each other: a ray enters only the first that it meets.

use photora_medium::{BoundaryFace, Mesh};

use super::aim::Aim;
use super::polygon::{Extent, Polygon, SLIVER, Triangle, area, extent};
use crate::vector::{Vector, along, dot, length};

/// Distances below this share of the mesh's size are rounding errors.
const ROUNDING: f64 = 1e-10;

pub struct Shadows<'a> {
    aim: &'a Aim,
    /// In the order of their least first label.
    screens: Vec<Screen>,
    /// The greatest first label of each screen and all before it.
    reached_cm: Vec<f64>,
    rounding_cm: f64,
}

/// A flat part of the aperture, as the beam sees it.
struct Screen {
    outline: Polygon,
    extent: Extent,
    normal: Vector,
    offset_cm: f64,
}

impl<'a> Shadows<'a> {
    pub fn new(mesh: &Mesh, aim: &'a Aim) -> Self {
        let screen = |(normal, corners_cm): (Vector, Vec<Vector>)| {
            let outline = Polygon::from_iter(corners_cm.iter().map(|&corner| aim.label(corner)));
            Screen {
                extent: extent(&outline),
                outline,
                normal,
                offset_cm: dot(normal, corners_cm[0]),
            }
        };
        let mut screens = Vec::from_iter(aim.aperture.outlines(mesh).map(screen));
        screens.sort_by(|a, b| a.extent[0][0].total_cmp(&b.extent[0][0]));
        let reached_cm = screens.iter().scan(f64::NEG_INFINITY, |reached, screen| {
            *reached = screen.extent[0][1].max(*reached);
            Some(*reached)
        });
        let [least, greatest] = mesh.bounds_cm();
        Self {
            aim,
            reached_cm: reached_cm.collect(),
            screens,
            rounding_cm: ROUNDING * length(along(greatest, least, -1.0)),
        }
    }

    /// What no shadow covers of a triangle on a face.
    pub fn lit_parts(&self, face: &BoundaryFace, corners: Triangle) -> Vec<Triangle> {
        let [across, up] = extent(&corners);
        let first = (self.reached_cm).partition_point(|&reached| reached <= across[0]);
        let near = self.screens[first..]
            .iter()
            .take_while(|screen| screen.extent[0][0] < across[1])
            .filter(|screen| screen.extent[0][1] > across[0])
            .filter(|screen| screen.extent[1][0] < up[1] && screen.extent[1][1] > up[0]);
        let (position, least_cm2) = (self.aim.position_on(face), SLIVER * area(corners));
        let mut parts = vec![corners];
        for screen in near {
            let height_cm = position.height(screen.normal, screen.offset_cm);
            let mut lit = Vec::new();
            for part in parts {
                let (covered, beside) = screen.outline.cut(part);
                // Faces do not cross, so all that a screen covers is on one side of it.
                let covered_cm2 = covered.area();
                let mean_height_cm = covered.integral(|label| height_cm.at(label)) / covered_cm2;
                if covered_cm2 > least_cm2 && mean_height_cm < -self.rounding_cm {
                    lit.extend(beside.into_iter().filter(|&part| area(part) > least_cm2));
                } else {
                    lit.push(part);
                }
            }
            parts = lit;
        }
        parts
    }
}
