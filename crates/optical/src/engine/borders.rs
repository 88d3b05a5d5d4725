//! Border surfaces that no photon can meet, because their volumes share no face.

use photora_detector::Detector;
use photora_geometry::Scene;
use std::collections::HashMap;

/// Each pair of volumes costs a pass over the placements. Pairs beyond this much work are taken to touch.
const MOST_WORK: usize = 20_000_000;

/// For each border, whether it is sure to have no effect although both its placements are in the world.
pub(super) fn idle(detector: &Detector, scene: &Scene) -> Vec<bool> {
    let is_placed = detector.used().placements;
    let most_pairs = MOST_WORK / (detector.placements.len() + detector.volumes.len());
    let mut known = HashMap::new();
    let borders = detector.borders.iter().map(|border| {
        let [from, to] = [border.from, border.to].map(|id| detector.placements[id].volume);
        let may_ask = known.len() < most_pairs;
        is_placed[border.from]
            && is_placed[border.to]
            && *(known.entry([from, to])).or_insert_with(|| may_ask && !scene.may_touch(from, to))
    });
    borders.collect()
}

/// Names the first idle border, and counts the others.
pub(super) fn warning(detector: &Detector, is_idle: &[bool]) -> Option<String> {
    let mut idle = (detector.borders.iter().zip(is_idle)).filter(|(_, is_idle)| **is_idle);
    let (border, _) = idle.next()?;
    let [from, to] = [border.from, border.to].map(|id| &detector.placements[id].name);
    let others = match idle.count() {
        0 => String::new(),
        count => format!("; so it is with {count} more"),
    };
    let surface = &detector.surfaces[border.surface];
    let cause = format!(
        "surface `{}`: its border from `{from}` to `{to}` has no effect, since they do not touch{others}",
        surface.name
    );
    Some(surface.origin.error(cause).to_string())
}
