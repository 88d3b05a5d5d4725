//! The rows of the navigation's tables.

use crate::bvh::Daughters;
use bytemuck::{Pod, Zeroable};
use photora_kernel_base::Vector;

/// One place in the unfolded tree of placements. Nodes are numbered depth first, so a node's
/// descendants follow it.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Node {
    /// Its mother, or [`super::OUTSIDE`].
    pub parent: u32,
    /// How it lies in its mother.
    pub link: u32,
    /// Its shape and daughters.
    pub interior: u32,
    /// Its placement.
    pub placement: u32,
}

/// A solid with its daughters, shared by all equal subtrees.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Interior {
    /// Its daughters.
    pub daughters: Daughters,
    /// The rounding of a point on it, along each of its axes.
    pub rounding_mm: Vector,
    /// Its solid.
    pub solid: u32,
}

/// Which code a step in an [`Interior`] mostly runs. It only serves to run like steps together.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Effort(pub u32);

impl Effort {
    /// A box or ball without daughters.
    pub const EMPTY: Self = Self(0);
    /// A box or ball with a list of others.
    pub const LIST: Self = Self(1);
    /// A hierarchy of daughters.
    pub const HIERARCHY: Self = Self(2);
    /// Other solids.
    pub const PROGRAMS: Self = Self(3);
    /// How many there are.
    pub const KINDS: u32 = 4;
}

/// A daughter in an [`Interior`].
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Link {
    /// The daughter's origin in the mother's frame.
    pub translation_mm: [f64; 3],
    /// The daughter's solid.
    pub solid: u32,
    /// [`Link::ROTATED`], [`Link::CONVEX`] and three sets of sides.
    pub flags: u32,
    /// The daughter's axes in the mother's frame.
    pub axes: [Vector; 3],
    /// The rounding of a point on the daughter, along each of the mother's axes.
    pub rounding_mm: Vector,
    /// The daughter's node less the mother's.
    pub node_offset: u32,
    /// A branch with the siblings that it may touch, or [`crate::bvh::NONE`] if it has none of its own.
    pub neighbours: u32,
    /// Unused.
    pub padding: [u32; 2],
}

impl Link {
    /// Where in the flags the daughter's sides start that may touch a sibling. See [`side`].
    pub const SIBLING_SIDES: u32 = 0;
    /// Likewise, those that may be flush with the mother or outside it.
    pub const MOTHER_SIDES: u32 = 8;
    /// Likewise, those that its own daughters may reach.
    pub const DAUGHTER_SIDES: u32 = 16;
    /// All three sets.
    pub const ANY_SIDES: u32 = (1 << 24) - 1;
    /// The axes are not the mother's.
    pub const ROTATED: u32 = 1 << 24;
    /// A ray that leaves the daughter cannot meet it again.
    pub const CONVEX: u32 = 1 << 25;

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// A vector of the mother's frame in the daughter's.
    #[inline(always)]
    pub fn turn_in(&self, vector: Vector) -> Vector {
        if !self.has(Self::ROTATED) {
            return vector;
        }
        let [x, y, z] = self.axes;
        Vector::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    /// A vector of the daughter's frame in the mother's.
    #[inline(always)]
    pub fn turn_out(&self, vector: Vector) -> Vector {
        if !self.has(Self::ROTATED) {
            return vector;
        }
        let [x, y, z] = self.axes;
        x.scaled(vector.x).plus(vector.y, y).plus(vector.z, z)
    }

    /// A point of the mother's frame in the daughter's. It is rounded after the translation, so
    /// its error does not grow with the mother.
    #[inline(always)]
    pub fn rounded_in(&self, point: Point) -> Vector {
        self.turn_in(point.less(self.translation_mm).rounded())
    }

    /// A point of the mother's frame in the daughter's.
    #[inline(always)]
    pub fn move_in(&self, point: Point) -> Point {
        if self.has(Self::ROTATED) {
            self.rounded_in(point).into()
        } else {
            point.less(self.translation_mm)
        }
    }

    /// A point of the daughter's frame in the mother's.
    #[inline(always)]
    pub fn move_out(&self, mut point: Point) -> Point {
        if self.has(Self::ROTATED) {
            point = self.turn_out(point.rounded()).into();
        }
        let [x, y, z] = self.translation_mm;
        point.less([-x, -y, -z])
    }
}

/// The set of all six sides, which holds every normal.
pub const ALL_SIDES: u32 = 0x3f;

/// The bit of the side of a solid's bounding box that an outward normal faces most: −x, +x, −y and
/// so on.
#[inline(always)]
pub fn side(normal: Vector) -> u32 {
    // Magnitudes order like their bits. The side goes in the lowest three, and the greatest wins.
    let key = |part: f32, axis: u32| {
        part.abs().to_bits() & !7 | (2 * axis + u32::from(part.is_sign_positive()))
    };
    1 << (key(normal.x, 0).max(key(normal.y, 1)).max(key(normal.z, 2)) & 7)
}

/// What light finds in a placement and on its faces.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Contents {
    /// Its logical volume.
    pub volume: u32,
    /// That volume's material.
    pub material: u32,
    /// That volume's skin, or [`super::NO_SURFACE`].
    pub skin: u32,
    /// The first border that leads out of it. The next row's ends them.
    pub first_border: u32,
}

/// A border surface. Those out of one placement are sorted by `to`.
#[repr(C, align(8))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Border {
    /// The placement being entered.
    pub to: u32,
    /// The surface.
    pub surface: u32,
}

/// A position in mm, in double precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point(pub [f64; 3]);

impl Point {
    /// In single precision.
    #[inline(always)]
    pub fn rounded(self) -> Vector {
        Vector::new(self.0[0] as f32, self.0[1] as f32, self.0[2] as f32)
    }

    /// The point `distance_mm` along `direction`.
    #[inline(always)]
    pub fn advanced(self, distance_mm: f64, direction: Vector) -> Self {
        Self([
            self.0[0] + distance_mm * f64::from(direction.x),
            self.0[1] + distance_mm * f64::from(direction.y),
            self.0[2] + distance_mm * f64::from(direction.z),
        ])
    }

    #[inline(always)]
    fn less(self, [x, y, z]: [f64; 3]) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl From<Vector> for Point {
    #[inline(always)]
    fn from(vector: Vector) -> Self {
        Self([vector.x.into(), vector.y.into(), vector.z.into()])
    }
}
