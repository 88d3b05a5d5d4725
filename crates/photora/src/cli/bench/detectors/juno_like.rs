//! The 43,212 photomultipliers of a JUNO-like detector, as GDML.

use std::f64::consts::{PI, TAU};

const LARGE: usize = 17_612;
const SMALL: usize = 25_600;
/// The radius of the sphere that they sit on.
const RADIUS_MM: f64 = 19_520.0;
/// The least distance between large ones.
const PITCH_MM: f64 = 518.0;
/// How far above and below a ring of large ones the small ones sit.
const SMALL_OFFSET_MM: f64 = 172.0;
/// The least distance between a large and a small one.
const CLEARANCE_MM: f64 = 303.0;

/// The whole file. Copy numbers below 17,612 are 20-inch tubes, and the rest 3-inch ones.
pub fn gdml() -> String {
    let (large, small) = positions_mm();
    let large = large.into_iter().map(|at| ("large_module", at));
    let small = small.into_iter().map(|at| ("small_glass", at));
    let placements: String = large.chain(small).enumerate().map(placement).collect();
    include_str!("juno_like.gdml").replacen("<!-- photomultipliers -->", &placements, 1)
}

/// Rings of large tubes with an opening at the top, and small ones spread over the gaps.
fn positions_mm() -> (Vec<[f64; 3]>, Vec<[f64; 3]>) {
    let at = |theta: f64, phi: f64| {
        let from_axis = RADIUS_MM * theta.sin();
        [
            from_axis * phi.cos(),
            from_axis * phi.sin(),
            RADIUS_MM * theta.cos(),
        ]
    };
    let (mut large, mut gaps) = (Vec::new(), Vec::new());
    let rings = (PI * RADIUS_MM / PITCH_MM) as u32;
    for ring in 1..rings {
        let theta = PI * f64::from(ring) / f64::from(rings);
        let places = (PI / (PITCH_MM / (2.0 * RADIUS_MM * theta.sin())).asin()).floor();
        for place in 0..places as u32 {
            let phi = TAU * (f64::from(place) + 0.5 * f64::from(ring % 2)) / places;
            let tube = at(theta, phi);
            let is_clear = |gap: &[f64; 3]| {
                let squares = (0..3).map(|axis| (gap[axis] - tube[axis]).powi(2));
                squares.sum::<f64>().sqrt() > CLEARANCE_MM
            };
            let beside = |side: f64| {
                at(
                    theta + side * SMALL_OFFSET_MM / RADIUS_MM,
                    phi + PI / places,
                )
            };
            gaps.extend([-1.0, 1.0].map(beside).into_iter().filter(is_clear));
            large.push(tube);
        }
    }
    large.drain(..large.len() - LARGE);
    gaps.retain(|gap| gap[2] < large[0][2]);
    let small = (0..SMALL).map(|index| gaps[index * gaps.len() / SMALL]);
    (large, small.collect())
}

/// A tube whose own +z looks at the centre.
fn placement((number, (volume, [x, y, z])): (usize, (&str, [f64; 3]))) -> String {
    let about_x = (-y).atan2(-z).to_degrees();
    let about_y = (x / RADIUS_MM).asin().to_degrees();
    format!(
        r#"<physvol name="pmt{number}" copynumber="{number}"><volumeref ref="{volume}"/><position name="pmt{number}_p" unit="mm" x="{x:.3}" y="{y:.3}" z="{z:.3}"/><rotation name="pmt{number}_r" unit="deg" x="{about_x:.5}" y="{about_y:.5}" z="0"/></physvol>
"#
    )
}

#[cfg(test)]
mod tests {
    /// The first and last tubes of the file that Geant4's reference was made from.
    #[test]
    fn tubes_are_where_geant4_had_them() {
        let gdml = super::gdml();
        let tubes: Vec<_> = gdml.split(r#"<physvol name="pmt"#).skip(1).collect();
        assert_eq!(tubes.len(), 43_212);
        assert!(tubes[0].contains(r#"x="131.777" y="-3102.122" z="19271.478""#));
        assert!(tubes[43_211].contains(r#"x="345.775" y="-598.899" z="-19507.746""#));
    }
}
