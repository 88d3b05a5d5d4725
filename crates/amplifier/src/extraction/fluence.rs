//! The fluence across a seed after its last pass.

use super::Extractor;
use crate::history::Map;
use crate::optics::{DARK, Patch, area, twice_area};

/// The wings that are cut off count if their output is above this share of the greatest fluence.
const BRIGHT_WINGS: f64 = 0.01;

impl Extractor<'_> {
    /// Whether light that is just too dark to be traced would have come out bright.
    pub(super) fn has_cut_wings(
        &self,
        patches: &[&Patch],
        outputs_j: &[f64],
        mut output_j: impl FnMut(usize, f64) -> f64,
    ) -> bool {
        let fluence = |(patch, energy_j): (&&Patch, &f64)| energy_j / area(patch.corners);
        let greatest = patches
            .iter()
            .zip(outputs_j)
            .map(fluence)
            .fold(0.0, f64::max);
        let is_faint =
            |corner| (f64::MIN_POSITIVE..DARK).contains(&self.launcher.brightness(corner));
        patches.iter().enumerate().any(|(index, patch)| {
            patch.corners.into_iter().any(is_faint)
                && output_j(index, DARK / patch.brightness)
                    > BRIGHT_WINGS * greatest * area(patch.corners)
        })
    }

    /// `output_j` takes the index of a patch, and a pixel's brightness over that of the patch.
    pub(super) fn fluence_map(
        &self,
        patches: &[&Patch],
        mut output_j: impl FnMut(usize, f64) -> f64,
    ) -> Map {
        let [origin_u, origin_v] = self.launcher.origin_cm();
        let brightest = self
            .traced
            .patches
            .iter()
            .map(|patch| patch.brightness)
            .fold(0.0, f64::max);
        let visible = self
            .traced
            .patches
            .iter()
            .filter(|patch| patch.brightness >= 1e-5 * brightest);
        let corners = visible
            .flat_map(|patch| patch.corners)
            .map(|[u, v]| [origin_u + u, origin_v + v]);
        let mut map = Map::covering(self.launcher.frame(), corners, self.map_pixels);
        for (index, patch) in patches.iter().enumerate() {
            let [a, b, c] = patch.corners;
            let area_cm2 = area(patch.corners);
            let within = |centres_cm: &[f64], origin_cm: f64, axis: usize| {
                let below = |edge_cm: f64| {
                    centres_cm.partition_point(|centre_cm| centre_cm - origin_cm < edge_cm)
                };
                below(a[axis].min(b[axis]).min(c[axis]))
                    ..(below(a[axis].max(b[axis]).max(c[axis])) + 1).min(centres_cm.len())
            };
            for row in within(&map.v_cm, origin_v, 1) {
                for column in within(&map.u_cm, origin_u, 0) {
                    let label = [map.u_cm[column] - origin_u, map.v_cm[row] - origin_v];
                    if [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| {
                        twice_area(from, to, label) / twice_area(a, b, c) > -1e-9
                    }) {
                        map.values[column + map.u_cm.len() * row] =
                            output_j(index, self.launcher.brightness(label) / patch.brightness)
                                / area_cm2;
                    }
                }
            }
        }
        map
    }
}
