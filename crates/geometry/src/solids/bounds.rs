//! Boxes along the axes, and half-spaces.

use glam::{DAffine3, DVec3};
use photora_kernel_geometry::solid::Piece;

/// Stands for infinity, in arithmetic that must stay finite.
pub const FAR: f64 = Piece::FAR as f64;

/// Lengths that differ by less than this, in mm, are the same: Geant4's surface tolerance.
pub const SAME_MM: f64 = 1e-9;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub const EVERYWHERE: Self = Self {
        low: DVec3::splat(-FAR),
        high: DVec3::splat(FAR),
    };
    pub const NOWHERE: Self = Self {
        low: DVec3::splat(FAR),
        high: DVec3::splat(-FAR),
    };

    pub fn about_origin(half: DVec3) -> Self {
        Self {
            low: -half,
            high: half,
        }
    }

    /// About a cylinder on the z axis.
    pub fn about_axis(radius: f64, [low, high]: [f64; 2]) -> Self {
        Self {
            low: DVec3::new(-radius, -radius, low),
            high: DVec3::new(radius, radius, high),
        }
    }

    pub fn of_points(points: impl IntoIterator<Item = DVec3>) -> Self {
        Self::of_all(points.into_iter().map(|point| Self {
            low: point,
            high: point,
        }))
    }

    pub fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::NOWHERE, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
        }
    }

    /// Whether it has no volume.
    pub fn is_empty(self) -> bool {
        self.size().min_element() <= SAME_MM
    }

    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    pub fn centre(self) -> DVec3 {
        0.5 * (self.low + self.high)
    }

    /// Half its surface, which is in proportion to the rays that meet it.
    pub fn area(self) -> f64 {
        let DVec3 { x, y, z } = self.size();
        x * y + y * z + z * x
    }

    /// The distance from the origin to its farthest corner.
    pub fn reach(self) -> f64 {
        self.low.abs().max(self.high.abs()).length()
    }

    pub fn grown(self, margin: f64) -> Self {
        Self {
            low: self.low - margin,
            high: self.high + margin,
        }
    }

    /// The box about its image. Absent sides stay absent.
    pub fn transformed(self, transform: &DAffine3) -> Self {
        let (mut low, mut high) = (transform.translation, transform.translation);
        for axis in 0..3 {
            let column = transform.matrix3.col(axis);
            let (a, b) = (column * self.low[axis], column * self.high[axis]);
            (low, high) = (low + a.min(b), high + a.max(b));
        }
        let limit = |value: f64| {
            if is_far(value) {
                FAR.copysign(value)
            } else {
                value
            }
        };
        Self {
            low: low.map(limit),
            high: high.map(limit),
        }
    }

    /// The sides that it has.
    pub fn sides(self) -> impl Iterator<Item = Plane> {
        (0..3)
            .flat_map(move |axis| {
                let normal = DVec3::AXES[axis];
                [
                    Plane {
                        normal: -normal,
                        offset: self.low[axis],
                    },
                    Plane {
                        normal,
                        offset: -self.high[axis],
                    },
                ]
            })
            .filter(|side| !is_far(side.offset))
    }
}

/// Whether a coordinate comes from an absent side, however that was scaled.
fn is_far(value: f64) -> bool {
    value.abs() > 1e-4 * FAR
}

/// Puts the lower half of `items`, along the axis where their centres spread most, first.
pub fn split_in_half<T>(items: &mut [T], centre: impl Fn(&T) -> DVec3) -> (&mut [T], &mut [T]) {
    let axis = Bounds::of_points(items.iter().map(&centre))
        .size()
        .max_position();
    let half = items.len() / 2;
    items.select_nth_unstable_by(half, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    items.split_at_mut(half)
}

/// The half-space normal·p + offset ≤ 0, with a unit normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, outwards: DVec3) -> Self {
        let normal = outwards.normalize();
        Self {
            normal,
            offset: -normal.dot(point),
        }
    }

    pub fn height_of(self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.offset
    }

    pub fn flipped(self) -> Self {
        Self {
            normal: -self.normal,
            offset: -self.offset,
        }
    }

    pub fn transformed(self, transform: &DAffine3) -> Self {
        let point = transform.transform_point3(-self.offset * self.normal);
        Self::through(point, transform.matrix3.inverse().transpose() * self.normal)
    }

    /// Whether all of the box is in the half-space.
    pub fn holds(self, bounds: Bounds) -> bool {
        let normal = without_noise(self.normal);
        let highest = (normal * bounds.low)
            .max(normal * bounds.high)
            .element_sum();
        highest + self.offset <= SAME_MM
    }

    pub fn is_same(self, other: Self) -> bool {
        without_noise(self.normal - other.normal) == DVec3::ZERO
            && (self.offset - other.offset).abs() <= SAME_MM
    }
}

/// Zeroes what the sines and cosines of right angles leave in a vector of about unit length.
pub fn without_noise(vector: DVec3) -> DVec3 {
    vector.map(|part| if part.abs() < 1e-12 { 0.0 } else { part })
}
