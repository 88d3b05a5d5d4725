//! Convex polygons in the plane across a beam, and linear functions on that plane.

use std::ops::Deref;

use crate::vector::{Vector, along, cross, dot};

pub type Point = [f64; 2];
pub type Triangle = [Point; 3];
/// The least and the greatest label along each axis.
pub type Extent = [[f64; 2]; 2];

const MOST_CORNERS: usize = 16;
/// Parts below this share of a triangle are rounding errors.
pub const SLIVER: f64 = 1e-7;
/// A side below this share of a polygon's width has no direction but for rounding.
const SHORTEST_SIDE: f64 = 1e-7;

/// The function c₀ + c₁ u + c₂ v.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear(pub [f64; 3]);

impl Linear {
    /// The function with these values at a triangle's corners.
    pub fn through([a, b, c]: Triangle, values: [f64; 3]) -> Self {
        let determinant = twice_area(a, b, c);
        let (to_b, to_c) = (values[1] - values[0], values[2] - values[0]);
        let by_u = (to_b * (c[1] - a[1]) - to_c * (b[1] - a[1])) / determinant;
        let by_v = (to_c * (b[0] - a[0]) - to_b * (c[0] - a[0])) / determinant;
        Self([values[0] - by_u * a[0] - by_v * a[1], by_u, by_v])
    }

    pub fn at(self, [u, v]: Point) -> f64 {
        self.0[0] + self.0[1] * u + self.0[2] * v
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self(self.0.map(|coefficient| coefficient * factor))
    }

    /// `self + factor × other`.
    pub fn plus(self, other: Self, factor: f64) -> Self {
        Self(along(self.0, other.0, factor))
    }
}

/// A point in space that depends linearly on u and v.
#[derive(Clone, Copy, Debug)]
pub struct Position(pub [Linear; 3]);

impl Position {
    /// The distance from the plane normal · x = offset.
    pub fn height(&self, normal: Vector, offset: f64) -> Linear {
        (0..3).fold(Linear([-offset, 0.0, 0.0]), |sum, axis| {
            sum.plus(self.0[axis], normal[axis])
        })
    }

    pub fn moved(&self, direction: Vector, distance: Linear) -> Self {
        Self(std::array::from_fn(|axis| {
            self.0[axis].plus(distance, direction[axis])
        }))
    }

    /// The area, as seen along `direction`, that a unit of area in u and v covers.
    pub fn area_scale(&self, direction: Vector) -> f64 {
        let [by_u, by_v] = [1, 2].map(|term| self.0.map(|axis| axis.0[term]));
        dot(cross(by_u, by_v), direction).abs()
    }
}

/// Positive if the corners run counter-clockwise.
pub fn twice_area(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

pub fn area([a, b, c]: Triangle) -> f64 {
    0.5 * twice_area(a, b, c).abs()
}

pub fn between(a: Point, b: Point, share: f64) -> Point {
    [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])]
}

pub fn extent(points: &[Point]) -> Extent {
    [0, 1].map(|axis| {
        let places = || points.iter().map(|point| point[axis]);
        [
            places().fold(f64::INFINITY, f64::min),
            places().fold(f64::NEG_INFINITY, f64::max),
        ]
    })
}

/// A convex polygon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Polygon {
    corners: [Point; MOST_CORNERS],
    count: usize,
}

impl Deref for Polygon {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.corners[..self.count]
    }
}

impl FromIterator<Point> for Polygon {
    fn from_iter<Points: IntoIterator<Item = Point>>(points: Points) -> Self {
        let mut polygon = Self::default();
        points.into_iter().for_each(|point| polygon.push(point));
        polygon
    }
}

impl Polygon {
    /// Beyond its capacity a polygon loses the corner, and with it a sliver of its area.
    fn push(&mut self, corner: Point) {
        if self.count < MOST_CORNERS {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    /// Keeps the part where `height` ≤ 0. Heights within `rounding` of zero count as zero.
    pub fn clip(&mut self, height: Linear, rounding: f64) {
        if self.iter().all(|&corner| height.at(corner) <= rounding) {
            return;
        }
        let whole = *self;
        self.count = 0;
        let mut previous = whole[whole.count - 1];
        for &corner in whole.iter() {
            let (before, now) = (height.at(previous), height.at(corner));
            if before.min(now) < -rounding && before.max(now) > rounding {
                self.push(between(previous, corner, before / (before - now)));
            }
            if now <= rounding {
                self.push(corner);
            }
            previous = corner;
        }
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> + '_ {
        (2..self.count).map(|corner| [self[0], self[corner - 1], self[corner]])
    }

    pub fn area(&self) -> f64 {
        self.triangles().map(area).sum()
    }

    /// Calls `visit` with points and areas that integrate any quadratic function exactly.
    pub fn integrate(&self, mut visit: impl FnMut(Point, f64)) {
        for [a, b, c] in self.triangles() {
            let area = twice_area(a, b, c).abs() / 6.0;
            let sixth = [(a[0] + b[0] + c[0]) / 6.0, (a[1] + b[1] + c[1]) / 6.0];
            for corner in [a, b, c] {
                visit(
                    [sixth[0] + 0.5 * corner[0], sixth[1] + 0.5 * corner[1]],
                    area,
                );
            }
        }
    }

    pub fn integral(&self, function: impl Fn(Point) -> f64) -> f64 {
        let mut sum = 0.0;
        self.integrate(|point, area| sum += area * function(point));
        sum
    }

    /// The same shape, smaller by `factor` about its centroid.
    pub fn shrunk(&self, factor: f64) -> Self {
        let centre = [0, 1].map(|axis| self.integral(|point| point[axis]) / self.area());
        self.iter()
            .map(|&corner| between(centre, corner, factor))
            .collect()
    }

    /// Its parts on either side of a cut through the middle of its greater extent.
    pub fn halves(&self) -> [Self; 2] {
        let [across, up] =
            extent(self).map(|[least, greatest]| (greatest - least, 0.5 * (least + greatest)));
        let cut = match across.0 > up.0 {
            true => Linear([-across.1, 1.0, 0.0]),
            false => Linear([-up.1, 0.0, 1.0]),
        };
        [1.0, -1.0].map(|side| {
            let mut half = *self;
            half.clip(cut.scaled(side), 0.0);
            half
        })
    }

    /// The part of a triangle that lies within it, and the rest.
    pub fn cut(&self, triangle: Triangle) -> (Self, Vec<Triangle>) {
        let twice_areas = self.triangles().map(|[a, b, c]| twice_area(a, b, c));
        let turn = twice_areas.sum::<f64>().signum();
        let (mut within, mut beside) = (Self::from_iter(triangle), Vec::new());
        let least_cm = SHORTEST_SIDE * self.area().sqrt();
        for (from, to) in self.iter().zip(self.iter().cycle().skip(1)) {
            let [by_u, by_v] = [to[1] - from[1], from[0] - to[0]];
            if by_u.hypot(by_v) <= least_cm {
                continue;
            }
            let outwards = Linear([-by_u * from[0] - by_v * from[1], by_u, by_v]).scaled(turn);
            let mut outside = within;
            outside.clip(outwards.scaled(-1.0), 0.0);
            beside.extend(outside.triangles());
            within.clip(outwards, 0.0);
        }
        (within, beside)
    }

    /// The union of polygons that do not overlap, if it is convex.
    pub fn union<'a>(parts: impl Iterator<Item = &'a Polygon> + Clone) -> Option<Self> {
        let area: f64 = parts.clone().map(Polygon::area).sum();
        let mut points: Vec<Point> = parts.flat_map(|part| part.iter().copied()).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));

        // The convex hull, by Andrew's monotone chain.
        let chain = |points: &mut dyn Iterator<Item = &Point>| {
            let mut chain: Vec<Point> = Vec::new();
            for &point in points {
                while matches!(chain[..], [.., a, b] if twice_area(a, b, point) <= 0.0) {
                    chain.pop();
                }
                chain.push(point);
            }
            chain.pop();
            chain
        };
        let mut hull = [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat();

        // Rounding leaves corners on straight edges.
        let mut corner = 0;
        while corner < hull.len() && hull.len() > 3 {
            let [a, b, c] = [hull.len() - 1, 0, 1].map(|shift| hull[(corner + shift) % hull.len()]);
            if twice_area(a, b, c) < 1e-8 * area {
                hull.remove(corner);
            } else {
                corner += 1;
            }
        }
        let union: Self = hull.iter().copied().collect();
        (hull.len() <= MOST_CORNERS / 2 && (union.area() - area).abs() < 1e-6 * area)
            .then_some(union)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipped_parts_join_again_only_if_convex() {
        let square: Polygon = [[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]]
            .into_iter()
            .collect();
        let mut quarters = Vec::new();
        for (by_u, by_v) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            let mut quarter = square;
            quarter.clip(Linear([-1.0, 1.0, 0.1]).scaled(by_u), 1e-12);
            quarter.clip(Linear([-1.0, 0.2, 1.0]).scaled(by_v), 1e-12);
            quarters.push(quarter);
        }
        let whole = Polygon::union(quarters.iter()).unwrap();
        assert_eq!(whole.len(), 4);
        assert!((whole.integral(|[u, v]| u * u + u * v) - (16.0 / 3.0 + 4.0)).abs() < 1e-12);
        assert!(Polygon::union(quarters[1..].iter()).is_none());
    }
}
