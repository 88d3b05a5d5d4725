//! The outer edge of a cladding, where moved sides overlap or meet in one point.

use std::collections::HashSet;
use std::f64::consts::TAU;

use photora_medium::*;
use proptest::prelude::*;

use crate::seeded;

/// One way to write down an outline.
#[derive(Clone, Copy, Debug, Default)]
struct Listing {
    first: usize,
    is_reversed: bool,
    turn_deg: f64,
    shift_cm: [f64; 2],
}

impl Listing {
    fn of(self, corners: &[[f64; 2]]) -> Vec<[f64; 2]> {
        let (sine, cosine) = self.turn_deg.to_radians().sin_cos();
        let [right, up] = self.shift_cm;
        let moved =
            |&[x, y]: &[f64; 2]| [x * cosine - y * sine + right, x * sine + y * cosine + up];
        let mut listed = Vec::from_iter(corners.iter().map(moved));
        listed.rotate_left(self.first % corners.len());
        if self.is_reversed {
            listed.reverse();
        }
        listed
    }
}

fn listing() -> impl Strategy<Value = Listing> {
    let turn_deg = prop_oneof![
        (0..4).prop_map(|quarters| f64::from(90 * quarters)),
        (0..24).prop_map(|steps| f64::from(15 * steps)),
        0.0..360.0
    ];
    let shift_cm = prop_oneof![Just([0.0; 2]), [-9.0..9.0, -9.0..9.0]];
    (0..1000_usize, any::<bool>(), turn_deg, shift_cm).prop_map(
        |(first, is_reversed, turn_deg, shift_cm)| Listing {
            first,
            is_reversed,
            turn_deg,
            shift_cm,
        },
    )
}

/// The area of the medium and its cladding together.
#[track_caller]
fn clad_area(corners: &[[f64; 2]], cladding_width_cm: f64) -> f64 {
    let corners_cm = corners.to_vec();
    let plan = MeshPlan {
        cladding_width_cm,
        ..MeshPlan::new(Outline::Polygon { corners_cm }, 10.0)
    };
    let mesh = match plan.mesh() {
        Ok(plane) => plane.mesh,
        Err(error) => panic!("{}: {corners:?}, {cladding_width_cm}", error.cause),
    };
    (0..mesh.triangles().len())
        .map(|triangle| mesh.area_cm2(triangle))
        .sum()
}

#[track_caller]
fn assert_area(corners: &[[f64; 2]], width_cm: f64, exact: f64, tolerance: f64) {
    let area = clad_area(corners, width_cm);
    assert!(
        (area / exact - 1.0).abs() < tolerance,
        "{area}, expected {exact}: {corners:?}, {width_cm}"
    );
}

/// Columns of unit width side by side, each from its floor to its roof. They make combs, stairs, L, U, T and H.
fn columns() -> impl Strategy<Value = Vec<[i32; 2]>> {
    prop::collection::vec([-3..=0, 1..=4], 2..9)
}

fn outline_of(columns: &[[i32; 2]]) -> Vec<[f64; 2]> {
    let edge = |end: usize| {
        let sides = (0..)
            .zip(columns)
            .flat_map(|(x, column)| [[x, column[end]], [x + 1, column[end]]]);
        Vec::from_iter(sides.map(|corner| corner.map(f64::from)))
    };
    edge(0)
        .into_iter()
        .chain(edge(1).into_iter().rev())
        .collect()
}

/// The area of the columns, each grown by `quarters` / 4 on all sides, from a count of small squares.
fn grown_area(columns: &[[i32; 2]], quarters: i32) -> f64 {
    let mut squares = HashSet::new();
    for (x, &[floor, roof]) in (0..).zip(columns) {
        for across in 4 * x - quarters..4 * (x + 1) + quarters {
            squares.extend((4 * floor - quarters..4 * roof + quarters).map(|up| [across, up]));
        }
    }
    squares.len() as f64 / 16.0
}

/// A square of side 2 with a notch in its left side, whose mouth is 0.2 wide.
fn notched(notch: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let square = [
        [-1.0, -0.1],
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
        [-1.0, 0.1],
    ];
    [&square, notch].concat()
}

#[test]
fn a_filled_notch_leaves_a_square_however_it_is_listed() {
    let slot = notched(&[[-0.4, 0.1], [-0.4, -0.1]]);
    let wedge = notched(&[[-0.6, 0.0]]);
    let dovetail = notched(&[[-0.8, 0.2], [-0.8, -0.2]]);
    // Its mouth closes over a cavity, which is filled.
    let keyhole = notched(&[
        [-0.8, 0.1],
        [-0.8, 0.6],
        [0.4, 0.6],
        [0.4, -0.6],
        [-0.8, -0.6],
        [-0.8, -0.1],
    ]);
    for (corners, least_cm) in [(slot, 0.1), (wedge, 0.13), (dovetail, 0.1), (keyhole, 0.1)] {
        for first in 0..corners.len() {
            for (is_reversed, turn_deg) in [
                (false, 0.0),
                (true, 0.0),
                (false, 90.0),
                (true, 180.0),
                (false, 270.0),
                (true, 30.0),
            ] {
                let listing = Listing {
                    first,
                    is_reversed,
                    turn_deg,
                    ..Listing::default()
                };
                for width_cm in [least_cm, 0.2, 0.4, 0.6, 0.7, 1.0] {
                    let side_cm = 2.0 + 2.0 * width_cm;
                    assert_area(&listing.of(&corners), width_cm, side_cm * side_cm, 1e-10);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn right_angled_outlines_have_the_exact_area(columns in columns(), quarters in 1..13, listing in listing()) {
        let corners = listing.of(&outline_of(&columns));
        assert_area(&corners, 0.25 * f64::from(quarters), grown_area(&columns, quarters), 1e-10);
    }

    /// Rounded corners leave slivers and steps of any fineness where sides would have coincided.
    #[test]
    fn outlines_written_with_few_digits_are_clad(columns in columns(), quarters in 1..13, listing in listing(), digits in 5..14) {
        let unit = 10.0_f64.powi(digits);
        let mut corners = listing.of(&outline_of(&columns));
        corners.iter_mut().flatten().for_each(|x| *x = (*x * unit).round() / unit);
        assert_area(&corners, 0.25 * f64::from(quarters), grown_area(&columns, quarters), 1e-4);
    }

    #[test]
    fn saws_are_clad_alike_however_they_are_listed(heights in prop::collection::vec(1..5, 3..10), quarters in 1..13, listing in listing()) {
        let teeth = (0..).zip(&heights).map(|(x, &y)| [x, y]);
        let corners = teeth.chain([[heights.len() as i32 - 1, 0], [0, 0]]);
        let corners = Vec::from_iter(corners.map(|corner| corner.map(f64::from)));
        let width_cm = 0.25 * f64::from(quarters);
        assert_area(&listing.of(&corners), width_cm, clad_area(&corners, width_cm), 1e-10);
    }

    #[test]
    fn stars_are_clad_alike_however_they_are_listed(radii in prop::collection::vec(1..4, 4..17), quarters in 1..13, listing in listing()) {
        let corner = |(index, &radius): (i32, &i32)| {
            let (sine, cosine) = (TAU * f64::from(index) / radii.len() as f64).sin_cos();
            [cosine, sine].map(|x| x * f64::from(radius))
        };
        let corners = Vec::from_iter((0..).zip(&radii).map(corner));
        let width_cm = 0.25 * f64::from(quarters);
        assert_area(&listing.of(&corners), width_cm, clad_area(&corners, width_cm), 1e-10);
    }
}
