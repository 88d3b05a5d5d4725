//! Closed outlines in a plane.

use glam::DVec2;

fn edges(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..corners.len()).map(|i| [corners[i], corners[(i + 1) % corners.len()]])
}

/// The area, positive for a counter-clockwise outline.
pub(crate) fn area(corners: &[DVec2]) -> f64 {
    edges(corners)
        .map(|[a, b]| (a - corners[0]).perp_dot(b - corners[0]) / 2.0)
        .sum()
}

/// Whether two edges pass through each other. They may touch, or run along each other.
pub(crate) fn crosses_itself(corners: &[DVec2]) -> bool {
    let straddles = |[a, b]: [DVec2; 2], ends: [DVec2; 2]| {
        let [left, right] = ends.map(|end| (b - a).perp_dot(end - a));
        left * right < 0.0 && left.abs().min(right.abs()) > 1e-6 * a.distance(b)
    };
    // A sweep upwards compares only edges that share some height.
    let mut edges: Vec<_> = edges(corners)
        .map(|[a, b]| if a.y <= b.y { [a, b] } else { [b, a] })
        .collect();
    edges.sort_by(|first, second| first[0].y.total_cmp(&second[0].y));
    edges.iter().enumerate().any(|(i, &edge)| {
        edges[i + 1..]
            .iter()
            .take_while(|other| other[0].y <= edge[1].y)
            .any(|&other| straddles(edge, other) && straddles(other, edge))
    })
}
