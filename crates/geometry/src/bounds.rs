//! Boxes along the axes.

use glam::{DAffine3, DVec3};

/// A box along the axes, in mm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: DVec3::INFINITY,
        high: DVec3::NEG_INFINITY,
    };

    pub fn centre(&self) -> DVec3 {
        0.5 * (self.low + self.high)
    }

    pub fn size(&self) -> DVec3 {
        self.high - self.low
    }

    /// The greatest magnitude of each coordinate.
    pub fn reach(&self) -> DVec3 {
        self.low.abs().max(self.high.abs())
    }

    /// Half its surface, which is proportional to the chance that a ray meets it.
    pub fn half_area(&self) -> f64 {
        let size = self.size().max(DVec3::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    pub fn joined(self, other: &Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn grown(&self, margin: DVec3) -> Self {
        Self {
            low: self.low - margin,
            high: self.high + margin,
        }
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    /// The box around its image.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        let centre = transform.transform_point3(self.centre());
        Self::from([centre; 2]).grown(transform.matrix3.abs() * (0.5 * self.size()))
    }

    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let is_high = [1, 2, 4].map(|bit| corner & bit != 0);
            DVec3::select(is_high.into(), self.high, self.low)
        })
    }
}

impl From<[DVec3; 2]> for Bounds {
    fn from([low, high]: [DVec3; 2]) -> Self {
        Self { low, high }
    }
}
