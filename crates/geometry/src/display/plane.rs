//! Cutting convex polygons by a plane.

use super::{Corner, area_vector};
use glam::DVec3;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: DVec3,
    point: DVec3,
    /// Points closer than this are in the plane.
    tolerance: f64,
}

impl Plane {
    pub fn through(points: [DVec3; 3], tolerance: f64) -> Self {
        let normal = area_vector(points).normalize_or_zero();
        Self {
            normal,
            point: points[0],
            tolerance,
        }
    }

    /// Exactly 0 within the tolerance.
    pub fn height(&self, point: DVec3) -> f64 {
        let height = self.normal.dot(point - self.point);
        if height.abs() > self.tolerance {
            height
        } else {
            0.0
        }
    }

    /// The ends, along `along`, of the line in which a convex polygon meets the plane.
    pub fn section(&self, polygon: &[DVec3], along: DVec3) -> Option<[DVec3; 2]> {
        let mut ends: Option<[DVec3; 2]> = None;
        for (index, &from) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % polygon.len()];
            let [a, b] = [from, to].map(|point| self.height(point));
            if a == 0.0 || a * b < 0.0 {
                let point = if a == 0.0 {
                    from
                } else {
                    from.lerp(to, a / (a - b))
                };
                let [first, last] = ends.get_or_insert([point; 2]);
                if (point - *first).dot(along) < 0.0 {
                    *first = point;
                } else if (point - *last).dot(along) > 0.0 {
                    *last = point;
                }
            }
        }
        ends
    }

    /// The part within a convex polygon of a line that lies in its plane and in this one.
    pub fn overlap(&self, polygon: &[Corner], [from, to]: [DVec3; 2]) -> Option<[DVec3; 2]> {
        let along = (to - from).try_normalize()?;
        let points = Vec::from_iter(polygon.iter().map(|corner| corner.point));
        let [first, last] = self.section(&points, along)?;
        let from = if (first - from).dot(along) > 0.0 {
            first
        } else {
            from
        };
        let to = if (last - to).dot(along) < 0.0 {
            last
        } else {
            to
        };
        ((to - from).dot(along) > self.tolerance).then_some([from, to])
    }

    /// The one or two parts of a convex polygon.
    pub fn split(&self, polygon: Vec<Corner>) -> Vec<Vec<Corner>> {
        let heights = Vec::from_iter(polygon.iter().map(|corner| self.height(corner.point)));
        if heights.iter().all(|&height| height >= 0.0)
            || heights.iter().all(|&height| height <= 0.0)
        {
            return vec![polygon];
        }
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (index, from) in polygon.iter().enumerate() {
            let next = (index + 1) % polygon.len();
            let (a, b, to) = (heights[index], heights[next], &polygon[next]);
            above.extend((a >= 0.0).then_some(*from));
            below.extend((a <= 0.0).then_some(*from));
            if a * b < 0.0 {
                let crossing = Corner {
                    point: from.point.lerp(to.point, a / (a - b)),
                    normal: from
                        .normal
                        .lerp(to.normal, a / (a - b))
                        .normalize_or(from.normal),
                };
                above.push(crossing);
                below.push(crossing);
            }
        }
        vec![above, below]
    }
}
