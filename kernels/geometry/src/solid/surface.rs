//! Normals, and putting a point back on its face.

use super::{BOX_SIDES, Face, Piece, Quad, Solids, curved, mesh, shortcuts};
use core::hint::select_unpredictable as select;
use photora_kernel_base::Vector;
use photora_kernel_base::math::{fma, reciprocal, sqrt};

/// A point is moved by at most this many tolerances. One farther off is in an overlap.
const FARTHEST_MOVE: f32 = 16.0;

impl Solids<'_> {
    /// The outward unit normal of `face` at `point`, and the nearest point of that face.
    ///
    /// A ray that goes on from the second cannot drift off a face over many grazing reflections.
    #[inline(always)]
    pub fn surface<const RARE: bool>(
        &self,
        solid: u32,
        face: Face,
        point: Vector,
    ) -> (Vector, Vector) {
        let piece = self.pieces.at(solid + face.piece);
        if piece.has(Piece::WHOLE_BOX | Piece::WHOLE_ORB) {
            let (normal, height) = shortcuts::normal_and_height(piece, face.wall, point);
            return (normal, onto_face(piece, point, normal, height));
        }
        let mut local = point;
        if piece.has(Piece::FRAMED) {
            let [x, y, z] = self.rows.window(piece.first_row);
            local = Vector::new(x.at(point), y.at(point), z.at(point));
        }
        let (value, mut gradient) = self.wall_function::<RARE>(piece, face.wall, local);
        if piece.has(Piece::FRAMED) {
            let [x, y, z] = self.rows.window(piece.first_row);
            let along_x = x.vector.scaled(gradient.x);
            gradient = along_x
                .plus(gradient.y, y.vector)
                .plus(gradient.z, z.vector);
        }
        let (mut normal, mut height) = (gradient, value);
        if face.wall >= BOX_SIDES || piece.has(Piece::FRAMED) {
            let inverse_length = reciprocal(sqrt(gradient.dot(gradient)));
            (normal, height) = (gradient.scaled(inverse_length), value * inverse_length);
        }
        let outwards = select(piece.has(Piece::REMOVED), -1.0, 1.0);
        (
            normal.scaled(outwards),
            onto_face(piece, point, normal, height),
        )
    }

    /// The value and gradient of a function that is zero on a wall and rises out of the piece.
    #[inline(always)]
    fn wall_function<const RARE: bool>(
        &self,
        piece: &Piece,
        wall: u32,
        point: Vector,
    ) -> (f32, Vector) {
        if wall < BOX_SIDES {
            let (normal, height) = shortcuts::of_side(piece, wall, point);
            return (height, normal);
        }
        let rows = self.rows.skip(piece.first_wall() + wall - BOX_SIDES);
        if RARE && piece.has(Piece::MESH) {
            mesh::wall_function(rows, point)
        } else if RARE && piece.has(Piece::RARE) {
            curved::wall_function(piece.has(Piece::TORUS), rows, point)
        } else if wall - BOX_SIDES < piece.rounds() {
            round_function(rows.get(0), point)
        } else {
            (rows.at(0).at(point), rows.at(0).vector)
        }
    }
}

#[inline(always)]
fn onto_face(piece: &Piece, point: Vector, normal: Vector, height: f32) -> Vector {
    let is_near = height.abs() <= FARTHEST_MOVE * piece.tolerance;
    point.plus(-select(is_near, height, 0.0), normal)
}

#[inline(always)]
fn round_function(round: Quad, Vector { x, y, z }: Vector) -> (f32, Vector) {
    let (slope, sign) = (round.vector.x, round.vector.z);
    let w = fma(slope, z, round.vector.y);
    let value = fma(x, x, fma(y, y, fma(sign * w, w, -round.scalar)));
    // The tip of a cone takes the normal of its axis.
    let w = select(sign < 0.0, w.abs() + 1e-12, w);
    (0.5 * value, Vector::new(x, y, sign * slope * w))
}
