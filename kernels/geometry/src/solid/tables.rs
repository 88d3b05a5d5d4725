//! The rows that describe solids.

use bytemuck::{Pod, Zeroable};
use photora_kernel_base::Vector;
use photora_kernel_base::math::fma;

/// One step of a solid's program: a region, and where to go on from inside and outside it.
///
/// The region is a box cut by walls. Its rows are, in this order:
/// - if [`Self::FRAMED`], three rows that map the solid's frame to the piece's, and one whose
///   `scalar` is the most that this map stretches a length;
/// - round walls (s, w₀, σ; C), which keep x² + y² + σ w² ≤ C, where w = s z + w₀: a spheroid or
///   cylinder for σ = 1, or the half w ≥ 0 of a cone for σ = −1 and C = 0;
/// - planes (n; c), which keep n·p + c ≤ 0.
///
/// A rare shape has its own rows in place of walls.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Piece {
    /// The lower corner of the box. Sides that are not faces stand clear of the walls.
    pub low: Vector,
    /// The constants of this type, and the counts of [`Self::wall_counts`].
    pub flags: u32,
    /// The upper corner of the box.
    pub high: Vector,
    /// The index of its first row.
    pub first_row: u32,
    /// The next piece, counted from the solid's first, or the verdict, for a point in the region.
    pub if_inside: u32,
    /// The same for a point that is not.
    pub if_outside: u32,
    /// How far rounding may put a point from a face of the solid, in mm.
    pub tolerance: f32,
    /// The radius about the origin that holds the solid.
    pub reach: f32,
}

impl Piece {
    /// The verdict that a point is in the solid.
    pub const INSIDE: u32 = u32::MAX;
    /// The verdict that it is not.
    pub const OUTSIDE: u32 = u32::MAX - 1;
    /// Stands for a side of the box that is absent.
    pub const FAR: f32 = 1e15;

    /// The solid is this box alone.
    pub const WHOLE_BOX: u32 = 1;
    /// The solid is a ball about the origin, with this piece's one wall.
    pub const WHOLE_ORB: u32 = 1 << 1;
    /// The piece has a frame of its own.
    pub const FRAMED: u32 = 1 << 2;
    /// The region is taken away from the solid.
    pub const REMOVED: u32 = 1 << 3;
    /// The box only bounds the pieces that `if_inside` leads to.
    pub const GUARD: u32 = 1 << 4;
    /// Crossing this piece's surface from within the solid always leaves the solid.
    pub const DECIDES_EXIT: u32 = 1 << 5;
    /// Crossing it from without always enters the solid.
    pub const DECIDES_ENTRY: u32 = 1 << 6;
    /// Any quadric: ten `f64`, two to a row, for xx, yy, zz, xy, yz, zx, x, y, z and 1.
    pub const QUADRIC: u32 = 1 << 7;
    /// A torus about the z axis: the swept radius and that of the tube, as `f64` in one row.
    pub const TORUS: u32 = 1 << 8;
    /// A closed mesh, as a tree in depth-first order. A node is the rows (low; the row after its
    /// subtree) and (high; its number of triangles), and then three rows for each triangle.
    pub const MESH: u32 = 1 << 9;
    /// Any of the rare shapes.
    pub const RARE: u32 = Self::QUADRIC | Self::TORUS | Self::MESH;

    /// The number of rows of a frame.
    pub const FRAME_ROWS: u32 = 4;
    /// The most round walls of a piece.
    pub const MOST_ROUNDS: usize = 63;
    /// The most planes of a piece.
    pub const MOST_PLANES: usize = 65_535;

    /// The flags that state the numbers of round walls and planes.
    pub const fn wall_counts(rounds: usize, planes: usize) -> u32 {
        (rounds as u32) << 10 | (planes as u32) << 16
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    #[inline(always)]
    pub(super) fn rounds(&self) -> u32 {
        self.flags >> 10 & Self::MOST_ROUNDS as u32
    }

    #[inline(always)]
    pub(super) fn planes(&self) -> u32 {
        self.flags >> 16
    }

    #[inline(always)]
    pub(super) fn first_wall(&self) -> u32 {
        self.first_row + Self::FRAME_ROWS * u32::from(self.has(Self::FRAMED))
    }
}

/// Four numbers that load together.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Quad {
    /// The first three.
    pub vector: Vector,
    /// The last, or the bits of an index.
    pub scalar: f32,
}

impl Quad {
    /// As an affine function of a point.
    #[inline(always)]
    pub(super) fn at(&self, point: Vector) -> f32 {
        let Vector { x, y, z } = self.vector;
        fma(x, point.x, fma(y, point.y, fma(z, point.z, self.scalar)))
    }

    /// As two `f64`.
    #[inline(always)]
    pub(super) fn doubles(self) -> [f64; 2] {
        bytemuck::cast(self)
    }
}
