//! What a source asks of the geometry.

use super::genstep::{Head, Motion};
use super::{Checked, require};
use glam::DVec3;
use photora_detector::{Detector, MaterialId};
use photora_geometry::Scene;

/// Along no face that a designer would choose.
const OBLIQUE: DVec3 = DVec3::new(0.48, 0.6, 0.64);

#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub detector: &'a Detector,
    pub scene: &'a Scene,
}

/// The eight unit diagonals.
fn diagonals() -> impl Iterator<Item = DVec3> {
    let signs = |bits: u8| [1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 });
    (0..8).map(move |bits| DVec3::from(signs(bits)).normalize())
}

/// A point, then others around it that rounding to single precision could have moved it from. Each
/// comes with the way to look if it is on a face.
fn within_rounding(point: DVec3) -> impl Iterator<Item = (DVec3, DVec3)> {
    let reach_mm = 2e-6 + 7.0 * f64::from(f32::EPSILON) * point.abs().max_element();
    let around = diagonals().map(move |way| (point + reach_mm * way, way));
    std::iter::once((point, OBLIQUE)).chain(around)
}

fn outside(name: &str, point: DVec3) -> String {
    let [x, y, z] = point.as_vec3().to_array();
    format!("the {name} ({x}, {y}, {z}) mm is outside the world")
}

impl World<'_> {
    pub fn material_of(&self, node: u32) -> MaterialId {
        self.detector.volumes[self.scene.volume(node)].material
    }

    pub fn material_at(&self, point: DVec3) -> Option<MaterialId> {
        self.materials_near(point).next()
    }

    /// The material at a point, then those that are no further away than rounding.
    fn materials_near(&self, point: DVec3) -> impl Iterator<Item = MaterialId> {
        within_rounding(point).filter_map(|(point, way)| {
            let vectors = &mut [way.to_array().into(); 2];
            let node = self.scene.locate(point.into(), vectors)?.node;
            Some(self.material_of(node))
        })
    }

    /// Refuses a position that is outside the world by more than rounding.
    pub fn check_inside(&self, point: DVec3) -> Checked<()> {
        let solids = self.scene.solids();
        let solid = solids.index(self.detector.volumes[self.scene.volume(0)].solid);
        let contains = |(point, _): (DVec3, DVec3)| {
            solids
                .view()
                .contains::<true>(solid, point.to_array().into())
        };
        require(within_rounding(point).any(contains), || {
            outside("position", point)
        })
    }

    /// What `make` gives for the material at a step's midpoint.
    ///
    /// If that is refused, another may stand in. A step along a face, or a tiny one beside it, can
    /// be rounded into the next volume. And the chord of a curved step can cut through a volume
    /// that the particle went around, in a material that is then found at both ends.
    pub fn in_material<T>(
        &self,
        head: &Head,
        motion: &Motion,
        make: impl Fn(MaterialId) -> Checked<T>,
    ) -> Checked<T> {
        let (start, midpoint) = (DVec3::from(head.position()), motion.midpoint(head));
        self.check_inside(start)?;
        let at_end = |&material: &MaterialId| {
            let mut found = self.materials_near(start + motion.step());
            found.any(|other| other == material)
        };
        let at_both_ends = (motion.is_curved().then_some(start).into_iter())
            .flat_map(|start| self.materials_near(start).filter(at_end));
        let mut at_midpoint = self.materials_near(midpoint);
        let first = at_midpoint
            .next()
            .ok_or_else(|| outside("step's midpoint", midpoint))?;
        make(first).or_else(|refusal| {
            let mut others = at_midpoint.chain(at_both_ends);
            others.find_map(|other| make(other).ok()).ok_or(refusal)
        })
    }
}
