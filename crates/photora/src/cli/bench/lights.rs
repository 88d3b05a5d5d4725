//! Light of every kind of source, for the built-in detectors.

use photora::optical::Photon;
use photora_optical::{Beam, BeamShape, Genstep, Light, PhotonRow};

const SPEED_MM_PER_NS: f32 = 299.0;
const STEP_MM: f32 = 0.5;
/// The gensteps of a track.
pub const TRACK_STEPS: u32 = 100;

/// The Cerenkov light of a short track, as gensteps.
pub fn cerenkov_track(start_mm: [f64; 3], photons: u64) -> Vec<Genstep> {
    track(start_mm, photons, cerenkov)
}

/// A genstep that carries one photon, and emits so many copies of it.
pub fn copies(photon: Photon, count: u32) -> Genstep {
    let [first, second, third, fourth] = PhotonRow::from(photon);
    [head(14, count), [0.0; 4], first, second, third, fourth]
}

/// A track along z, whose `step`s share the photons.
fn track(start_mm: [f64; 3], photons: u64, step: fn(u32, u32) -> Genstep) -> Vec<Genstep> {
    let born_before = |index: u32| photons * u64::from(index) / u64::from(TRACK_STEPS);
    let placed = |index| {
        let mut genstep = step(index, (born_before(index + 1) - born_before(index)) as u32);
        for (coordinate, start) in genstep[1].iter_mut().zip(start_mm) {
            *coordinate += start as f32;
        }
        genstep
    };
    (0..TRACK_STEPS).map(placed).collect()
}

/// Each kind about the centre of the tank, with its name and about so many photons.
pub fn every_kind(photons: u32) -> Vec<(String, Light)> {
    let beams = [BeamShape::Ball, BeamShape::Pencil, BeamShape::Disc].map(|shape| {
        let beam = Beam {
            shape,
            direction: [0.3, 0.1, 1.0],
            radius_mm: 60.0,
            polarisation: (shape == BeamShape::Pencil).then_some([0.0, 1.0, 0.0]),
            ..Beam::default()
        };
        let photons = photons.into();
        (
            format!("{shape:?} beam").to_lowercase(),
            Light::Beam { beam, photons },
        )
    });
    let track = |step| track([0.0; 3], photons.into(), step);
    let given: Vec<_> = (0..photons).map(input_photon).collect();
    let carrier = copies(input_photon(1).into(), photons / 2);
    let taking = |photons| {
        let mut genstep = Genstep::default();
        genstep[0] = head(19, photons);
        genstep
    };
    let mixed = vec![taking(3), carrier, cerenkov(0, 100), taking(photons - 3)];
    let steps = [
        ("Cerenkov", track(cerenkov), vec![]),
        ("scintillation", track(scintillation), vec![]),
        (
            "torches",
            (1..=7).map(|shape| torch(shape, photons / 7)).collect(),
            vec![],
        ),
        ("input photons", vec![], given.clone()),
        ("input photons among gensteps", mixed, given),
    ]
    .map(|(name, gensteps, photons)| (name.to_owned(), Light::Steps { gensteps, photons }));
    beams.into_iter().chain(steps).collect()
}

fn head(kind: u32, photons: u32) -> [f32; 4] {
    [kind, 0, 0, photons].map(f32::from_bits)
}

/// A step of a track along z, with the two rows that its kind of light needs.
fn charged_step(head: [f32; 4], index: u32, light: [[f32; 4]; 2]) -> Genstep {
    let z_mm = STEP_MM * index as f32;
    let start = [0.0, 0.0, z_mm, z_mm / SPEED_MM_PER_NS];
    let particle = [0.0, -1.0, 1.0, SPEED_MM_PER_NS];
    [
        head,
        start,
        [0.0, 0.0, STEP_MM, STEP_MM],
        particle,
        light[0],
        light[1],
    ]
}

fn cerenkov(index: u32, photons: u32) -> Genstep {
    let light = [
        [1.003, 320.0, 650.0, 0.0],
        [1.0, 30.0, 25.0, SPEED_MM_PER_NS],
    ];
    charged_step(head(18, photons), index, light)
}

/// The fast and the slow component in turn.
fn scintillation(index: u32, photons: u32) -> Genstep {
    let (component, decay_ns) = [(1, 4.0), (2, 20.0)][index as usize % 2];
    let light = [
        [f32::from_bits(component), 0.0, 0.0, 0.0],
        [decay_ns, 0.0, 0.0, 0.0],
    ];
    charged_step(head(5, photons), index, light)
}

fn torch(shape: u32, photons: u32) -> Genstep {
    [
        head(6, photons),
        [0.0; 4],
        [0.0, 0.0, 1.0, 1.0],
        [1.0, 0.0, 0.0, 420.0],
        [0.0, 1.0, 0.0, 1.0],
        [50.0, 0.25, 0.0, f32::from_bits(shape)],
    ]
}

/// A fan of directions, a radian apart.
fn input_photon(index: u32) -> PhotonRow {
    let (sine, cosine) = (index as f32).sin_cos();
    Photon::new(
        [5.0; 3],
        [0.6 * sine, 0.8 * sine, cosine],
        [0.8, -0.6, 0.0],
        410.0,
    )
    .into()
}
