//! The crate's tests, in one program so that they link once.

mod cladding;
mod materials;
mod meshes;
mod meshing;
mod optics;
mod profiles;

use photora_medium::{Mesh, MeshPlan, Outline, PrismMesh};
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

const HOSTILE_NUMBERS: [f64; 9] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    0.0,
    -1.0,
    5e-324,
    1e-300,
    1e300,
    -1e300,
];

#[track_caller]
fn assert_close(got: f64, expected: f64, relative: f64) {
    assert!(
        (got - expected).abs() <= relative * expected.abs(),
        "{got:e}, expected {expected:e}"
    );
}

fn extruded(outline: Outline, edge_length_cm: f64, layers: usize, height_cm: f64) -> PrismMesh {
    let base = MeshPlan::new(outline, edge_length_cm).mesh().unwrap().mesh;
    PrismMesh::new(base, layers, height_cm / layers as f64).unwrap()
}

/// The same solid as prisms and as tetrahedra.
fn both_kinds(prisms: PrismMesh) -> [Mesh; 2] {
    [
        prisms.clone().into(),
        prisms.to_tetrahedra().unwrap().into(),
    ]
}

fn integral(mesh: &Mesh, value_in: impl Fn(usize) -> f64) -> f64 {
    (0..mesh.cell_count())
        .map(|cell| mesh.cell_volume_cm3(cell) * value_in(cell))
        .sum()
}
