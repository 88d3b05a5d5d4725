//! Vectors in space.

use crate::math::{fma, max, reciprocal, sin_cos_turns, sqrt};
use bytemuck::{Pod, Zeroable};
use core::ops::{Add, Neg, Sub};

/// A position or direction.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[allow(missing_docs, reason = "coordinates")]
pub struct Vector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vector {
    /// From coordinates.
    #[inline(always)]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        fma(self.x, other.x, fma(self.y, other.y, self.z * other.z))
    }

    /// The vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            fma(self.y, other.z, -(self.z * other.y)),
            fma(self.z, other.x, -(self.x * other.z)),
            fma(self.x, other.y, -(self.y * other.x)),
        )
    }

    /// self × factor.
    #[inline(always)]
    pub fn scaled(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }

    /// self + factor × step.
    #[inline(always)]
    pub fn plus(self, factor: f32, step: Self) -> Self {
        Self::new(
            fma(factor, step.x, self.x),
            fma(factor, step.y, self.y),
            fma(factor, step.z, self.z),
        )
    }

    /// The unit vector along this one.
    #[inline(always)]
    pub fn normalised(self) -> Self {
        self.scaled(reciprocal(sqrt(self.dot(self))))
    }

    /// The mirror image in a plane with the unit normal `normal`.
    #[inline(always)]
    pub fn reflected(self, normal: Self) -> Self {
        self.plus(-2.0 * self.dot(normal), normal)
    }

    /// A direction that is uniform on the sphere for uniform arguments in 0..1.
    #[inline(always)]
    pub fn isotropic(azimuth_turns: f32, polar: f32) -> Self {
        let (sine, cosine) = sin_cos_turns(azimuth_turns);
        let z = fma(2.0, polar, -1.0);
        let radius = sqrt(max(fma(-z, z, 1.0), 0.0));
        Self::new(radius * cosine, radius * sine, z)
    }

    /// A direction with Lambert's cosine law about this unit vector, for uniform arguments in 0..1.
    ///
    /// The chords of a sphere from one of its points to uniform others follow that law.
    #[inline(always)]
    pub fn lambertian(self, azimuth_turns: f32, polar: f32) -> Self {
        // Just inside the sphere, so that the chord never vanishes.
        self.plus(0.999_99, Self::isotropic(azimuth_turns, polar))
            .normalised()
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl From<[f64; 3]> for Vector {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self::new(x as f32, y as f32, z as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn lambertian_directions_have_the_moments_of_the_cosine_law() {
        let normal = Vector::new(1.0, -2.0, 0.5).normalised();
        let mut random = Random::new(1, [0; 3]);
        let cosines: Vec<f64> = (0..200_000)
            .map(|_| {
                normal
                    .lambertian(random.uniform(), random.uniform())
                    .dot(normal)
                    .into()
            })
            .collect();
        assert!(cosines.iter().all(|&cosine| cosine > 0.0));
        for power in 1..4 {
            let moment = cosines.iter().map(|cosine| cosine.powi(power)).sum::<f64>() / 2e5;
            assert!(
                (moment - 2.0 / f64::from(power + 2)).abs() < 3e-3,
                "{power}: {moment}"
            );
        }
    }
}
