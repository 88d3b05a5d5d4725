//! Maps of where the hits are.

use glam::{DVec2, Vec3};
use photora_report::{Axis, Domain, FieldMap, percent};

use super::plots::sampling;
use super::projection::{Panel, Projection};
use crate::optical::hits::{Hits, Sample};

/// The shape is judged from about this many hits.
const FITTED_HITS: usize = 4000;
/// A side with a smaller share of the hits gets no map.
const LEAST_SHARE: f64 = 0.005;
const HITS_PER_PIXEL: f64 = 12.0;

/// The busiest first; none without hits.
pub(super) fn draw(hits: &Hits) -> Vec<FieldMap> {
    let position = |sample: &Sample| Vec3::from(sample.position_mm).as_dvec3();
    let samples = &hits.samples;
    if samples.is_empty() {
        return Vec::new();
    }
    let fitted = samples.iter().step_by(samples.len().div_ceil(FITTED_HITS));
    let projection = Projection::fit(&Vec::from_iter(fitted.map(position)));
    let mut maps = Vec::new();
    for (number, panel) in projection.panels().into_iter().enumerate() {
        let place = |sample: &Sample| {
            let weight = f64::from(sample.count) * hits.stride as f64;
            Some((projection.place(number, position(sample))?, weight))
        };
        let points: Vec<_> = samples.iter().filter_map(place).collect();
        let share = points.len() as f64 / samples.len() as f64;
        if share >= LEAST_SHARE {
            let part = (share < 1.0).then(|| format!("{} of the hits.", percent(share, 3)));
            let caption: Vec<_> = part.into_iter().chain(sampling(hits)).collect();
            maps.push((
                points.len(),
                map(&projection, panel, &points).caption(caption.join(" ")),
            ));
        }
    }
    maps.sort_by_key(|(points, _)| std::cmp::Reverse(*points));
    maps.into_iter().map(|(_, map)| map).collect()
}

/// Counts weighted points in square pixels, as many as the points can fill.
fn map(projection: &Projection, panel: Panel, points: &[(DVec2, f64)]) -> FieldMap {
    let [low, high] = projection.frame().unwrap_or_else(|| {
        let places = points.iter().map(|point| point.0);
        [
            places.clone().fold(DVec2::INFINITY, DVec2::min),
            places.fold(DVec2::NEG_INFINITY, DVec2::max),
        ]
    });
    // A line of hits, or a single spot, still gets an area.
    let extent = (high - low).max(DVec2::splat(((high - low).max_element() / 8.0).max(0.1)));
    let pixels = (points.len() as f64 / HITS_PER_PIXEL).clamp(200.0, 16_000.0);
    let side = (extent.element_product() / pixels).sqrt();
    let counts = (extent / side).ceil();
    let corner = (low + high - counts * side) / 2.0;
    let (columns, rows) = (counts.x as usize, counts.y as usize);
    let mut values = vec![0.0; columns * rows];
    for (place, weight) in points {
        let pixel = ((*place - corner) / side).min(counts - 1.0);
        values[pixel.x as usize + columns * pixel.y as usize] += weight;
    }
    for (index, value) in values.iter_mut().enumerate() {
        let pixel = DVec2::new((index % columns) as f64, (index / columns) as f64);
        if *value == 0.0 && !projection.covers(corner + (pixel + 0.5) * side) {
            *value = f64::NAN;
        }
    }
    let far = corner + counts * side;
    let domain = Domain::grid(columns, rows, [corner.x, far.x], [corner.y, far.y]);
    FieldMap::new(panel.title, domain, colour_axis(&values))
        .coordinates(panel.coordinates[0], panel.coordinates[1], panel.unit)
        .frame("", values)
}

/// Logarithmic where a bright spot would leave the rest dark.
fn colour_axis(values: &[f64]) -> Axis {
    let axis = Axis::new("Hits per pixel", "");
    let mut lit: Vec<_> = values
        .iter()
        .copied()
        .filter(|&value| value > 0.0)
        .collect();
    lit.sort_by(f64::total_cmp);
    match lit.last() {
        Some(&most) if most > 20.0 * lit[lit.len() / 2] => axis.log(),
        _ => axis.including(0.0),
    }
}
