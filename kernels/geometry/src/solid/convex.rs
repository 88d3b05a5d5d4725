//! The one stretch of a ray that lies in a convex piece.

use super::{BOX_SIDES, Piece, Quad};
use core::hint::select_unpredictable as select;
use photora_kernel_base::math::{fma, max, min, reciprocal, sqrt};
use photora_kernel_base::{Vector, View};

/// Added to directions, so that no ray is parallel to an axis. A ray that runs in a face then
/// belongs to the same side of it for every solid that has this face.
const TILT: Vector = Vector::new(1.0e-12, 1.37e-12, 1.73e-12);
/// Added again in a piece's frame. It is far smaller, since a turn can reverse the first.
const FAINT_TILT: Vector = Vector::new(1e-19, 1e-19, 1e-19);

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vector,
    pub direction: Vector,
    pub inverse: Vector,
}

impl Ray {
    #[inline(always)]
    pub fn new(origin: Vector, direction: Vector) -> Self {
        Self::along(origin, direction + TILT)
    }

    #[inline(always)]
    fn along(origin: Vector, direction: Vector) -> Self {
        let Vector { x, y, z } = direction;
        Self {
            origin,
            direction,
            inverse: Vector::new(reciprocal(x), reciprocal(y), reciprocal(z)),
        }
    }

    /// The same ray in another frame. Distances along it keep their values.
    #[inline(always)]
    pub fn in_frame(&self, [x, y, z]: [Quad; 3]) -> Self {
        let (origin, along) = (self.origin, self.direction);
        Self::along(
            Vector::new(x.at(origin), y.at(origin), z.at(origin)),
            Vector::new(
                x.vector.dot(along),
                y.vector.dot(along),
                z.vector.dot(along),
            ) + FAINT_TILT,
        )
    }
}

/// A point of the ray, and how near to a wall, in mm, it must be to count as having crossed it.
#[derive(Clone, Copy)]
pub struct Probe {
    pub distance: f32,
    pub entry_slack: f32,
    pub exit_slack: f32,
}

/// A stretch of the ray, which is empty unless `entry < exit`, and where the probe is.
#[derive(Clone, Copy)]
pub struct Span {
    pub entry: f32,
    pub exit: f32,
    pub entry_wall: u32,
    pub exit_wall: u32,
    /// The probe has yet to cross some wall inwards.
    pub ahead: bool,
    /// The probe has crossed some wall outwards.
    pub behind: bool,
}

impl Span {
    /// The stretch within the piece's box.
    #[inline(always)]
    pub fn of_box(piece: &Piece, ray: &Ray, probe: Probe) -> Self {
        let (low, high, origin, inverse) = (piece.low, piece.high, ray.origin, ray.inverse);
        let mut span = Self::of_slab(0, [low.x, high.x], origin.x, inverse.x, probe);
        span.narrow(Self::of_slab(
            2,
            [low.y, high.y],
            origin.y,
            inverse.y,
            probe,
        ));
        span.narrow(Self::of_slab(
            4,
            [low.z, high.z],
            origin.z,
            inverse.z,
            probe,
        ));
        span
    }

    /// Narrows it to the inner side of every wall.
    #[inline(always)]
    pub fn cut_by_walls(&mut self, piece: &Piece, rows: View<Quad>, ray: &Ray, probe: Probe) {
        let (first, rounds) = (piece.first_wall(), piece.rounds());
        for row in 0..rounds {
            self.narrow(Self::of_round(
                BOX_SIDES + row,
                rows.get(first + row),
                ray,
                probe,
            ));
        }
        for row in rounds..rounds + piece.planes() {
            self.narrow(Self::of_plane(
                BOX_SIDES + row,
                rows.get(first + row),
                ray,
                probe,
            ));
        }
    }

    #[inline(always)]
    fn narrow(&mut self, other: Self) {
        self.entry_wall = select(other.entry > self.entry, other.entry_wall, self.entry_wall);
        self.exit_wall = select(other.exit < self.exit, other.exit_wall, self.exit_wall);
        self.entry = max(other.entry, self.entry);
        self.exit = min(other.exit, self.exit);
        self.ahead |= other.ahead;
        self.behind |= other.behind;
    }

    #[inline(always)]
    fn of_slab(wall: u32, [low, high]: [f32; 2], origin: f32, inverse: f32, probe: Probe) -> Self {
        let (to_low, to_high) = ((low - origin) * inverse, (high - origin) * inverse);
        let (entry, exit) = (min(to_low, to_high), max(to_low, to_high));
        let falling = inverse.to_bits() >> 31;
        // However thin the slab, a probe on its entry face has not left it.
        let exit_slack = min(probe.exit_slack, 0.5 * (high - low));
        Self {
            entry,
            exit,
            entry_wall: wall + falling,
            exit_wall: wall + 1 - falling,
            ahead: fma(-probe.entry_slack, inverse.abs(), entry) > probe.distance,
            behind: fma(-exit_slack, inverse.abs(), exit) <= probe.distance,
        }
    }

    #[inline(always)]
    fn of_plane(wall: u32, plane: Quad, ray: &Ray, probe: Probe) -> Self {
        let slope = plane.vector.dot(ray.direction);
        let inverse = reciprocal(select(slope == 0.0, plane.vector.dot(TILT), slope));
        let distance = -plane.at(ray.origin) * inverse;
        let leaves = inverse > 0.0;
        Self {
            entry: select(leaves, f32::NEG_INFINITY, distance),
            exit: select(leaves, distance, f32::INFINITY),
            entry_wall: wall,
            exit_wall: wall,
            ahead: !leaves & (fma(probe.entry_slack, inverse, distance) > probe.distance),
            behind: leaves & (fma(-probe.exit_slack, inverse, distance) <= probe.distance),
        }
    }

    /// Solves f(t) = a t² + 2 b t + c = 0 for f = x² + y² + σ w² − C.
    #[inline(always)]
    fn of_round(wall: u32, round: Quad, ray: &Ray, probe: Probe) -> Self {
        let (slope, sign, constant) = (round.vector.x, round.vector.z, round.scalar);
        let (x, y) = (ray.origin.x, ray.origin.y);
        let w = fma(slope, ray.origin.z, round.vector.y);
        let (dx, dy, dw) = (ray.direction.x, ray.direction.y, slope * ray.direction.z);
        let a = fma(dx, dx, fma(dy, dy, sign * dw * dw)) + 1e-30;
        let b = fma(x, dx, fma(y, dy, sign * w * dw));
        let c = fma(x, x, fma(y, y, fma(sign * w, w, -constant)));

        // b² − a c by Lagrange's identity, whose error grows with the distance, not its square.
        let (xy, xw, yw) = (
            fma(x, dy, -y * dx),
            fma(x, dw, -w * dx),
            fma(y, dw, -w * dy),
        );
        let discriminant = fma(-sign, fma(xw, xw, yw * yw), fma(-xy, xy, a * constant));
        let q = -(b + sqrt(max(discriminant, 0.0)).copysign(b));
        let larger = q * reciprocal(a);
        let smaller = select(discriminant > 0.0, c * reciprocal(q), larger);
        let entry = select(b.is_sign_negative(), smaller, larger);
        let exit = select(b.is_sign_negative(), larger, smaller);
        // A ray steeper than a cone meets each half of it once.
        let (widens, narrows) = ((a < 0.0) & (dw > 0.0), (a < 0.0) & (dw <= 0.0));
        let entry = select(narrows, f32::NEG_INFINITY, entry);
        let exit = select(widens, f32::INFINITY, exit);

        // The probe is |f| / |∇f| from the wall.
        let t = probe.distance;
        let (x, y, w) = (fma(t, dx, x), fma(t, dy, y), fma(t, dw, w));
        let radius_squared = fma(x, x, y * y);
        let half_value = 0.5 * (fma(sign * w, w, -constant) + radius_squared);
        let gradient_squared = fma(slope * w, slope * w, radius_squared);
        let within = |slack: f32| half_value * half_value < slack * slack * gradient_squared;
        let rise = fma(a, t, b);
        // Just beyond the tip of a cone, f rises along a ray that is about to enter it.
        let enters = ((rise < 0.0) | widens) & within(probe.entry_slack);
        let leaves = (rise > 0.0) & !widens & within(probe.exit_slack);
        // A grazing ray from just outside may miss: give it the chord that it has from the wall.
        let grazes = enters & (4.0 * discriminant < rise * rise) & (a > 0.0);
        let exit = select(grazes, fma(-2.0 * rise, reciprocal(a), t), exit);
        Self {
            entry,
            exit,
            entry_wall: wall,
            exit_wall: wall,
            ahead: (entry > t) & !enters,
            behind: (exit <= t) | leaves,
        }
    }
}
