//! What a source asks of the geometry.

use super::{Checked, require};
use glam::DVec3;
use photora_detector::{Detector, MaterialId};
use photora_geometry::Scene;

#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub detector: &'a Detector,
    pub scene: &'a Scene,
}

/// A point, then others around it that rounding to single precision could have moved it from.
fn within_rounding(point: DVec3) -> impl Iterator<Item = DVec3> {
    let reach_mm = 1e-6 + 4.0 * f64::from(f32::EPSILON) * point.abs().max_element();
    let corner =
        |bits: u8| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    std::iter::once(point).chain((0..8).map(move |bits| point + reach_mm * corner(bits)))
}

fn outside(name: &str, point: DVec3) -> String {
    let [x, y, z] = point.as_vec3().to_array();
    format!("the {name} ({x}, {y}, {z}) mm is outside the world")
}

impl World<'_> {
    pub fn material_at(&self, point: DVec3) -> Option<MaterialId> {
        let node = self.scene.node_at(point.into())?;
        Some(self.detector.volumes[self.scene.volume(node)].material)
    }

    /// Refuses a position that is outside the world by more than rounding.
    pub fn check_inside(&self, point: DVec3) -> Checked<()> {
        let solids = self.scene.solids();
        let solid = solids.index(self.detector.volumes[self.scene.volume(0)].solid);
        let contains = |point: DVec3| {
            solids
                .host_view()
                .contains::<true>(solid, point.to_array().into())
        };
        require(within_rounding(point).any(contains), || {
            outside("position", point)
        })
    }

    /// What `make` gives for the material at a step's midpoint.
    ///
    /// A step along a face, or a tiny one beside it, can be rounded into the next volume. So if the
    /// material there is refused, one that is no further away than rounding may stand in.
    pub fn in_material<T>(
        &self,
        midpoint: DVec3,
        make: impl Fn(MaterialId) -> Checked<T>,
    ) -> Checked<T> {
        let mut refusal = None;
        for material in within_rounding(midpoint).filter_map(|point| self.material_at(point)) {
            match make(material) {
                Ok(made) => return Ok(made),
                Err(cause) => refusal = refusal.or(Some(cause)),
            }
        }
        Err(refusal.unwrap_or_else(|| outside("step's midpoint", midpoint)))
    }
}
