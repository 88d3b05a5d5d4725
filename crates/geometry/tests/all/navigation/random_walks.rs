//! No photon is lost or in the wrong volume, in detectors made to be hard.

use super::build::*;
use super::walk::Walks;
use glam::{DAffine3, DQuat, DVec3};
use photora_detector::{Operand, Operation, Shape, VolumeId};
use photora_kernel_base::random::Random;

/// A box cut at random into slices, some turned half round or mirrored, which are cut again.
fn sliced(builder: &mut Builder, size: DVec3, depth: u32, random: &mut Random) -> VolumeId {
    let [axis, count, stop, _] = random.uniforms();
    let shape = cuboid(size.x, size.y, size.z);
    if depth == 0 || (depth < 3 && stop < 0.2) {
        return builder.volume("piece", shape, &[]);
    }
    let axis = (3.0 * axis) as usize;
    let weights: Vec<f64> = (0..=(5.0 * count) as u32)
        .map(|_| 0.05 + f64::from(random.uniform()))
        .collect();
    let (mut slices, mut start) = (Vec::new(), -0.5 * size[axis]);
    for weight in &weights {
        let mut part = size;
        part[axis] *= weight / weights.iter().sum::<f64>();
        let turn = match random.uniform() {
            ..0.2 => DAffine3::from_rotation_y(std::f64::consts::PI),
            ..0.4 => DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)),
            _ => HERE,
        };
        let shift = DAffine3::from_translation(DVec3::AXES[axis] * (start + 0.5 * part[axis]));
        slices.push((sliced(builder, part, depth - 1, random), shift * turn));
        start += part[axis];
    }
    builder.volume("filled", shape, &slices)
}

#[test]
fn a_mother_that_its_daughters_fill_is_never_entered() {
    for seed in 0..6 {
        let mut builder = Builder::new();
        let block = sliced(
            &mut builder,
            DVec3::new(90.0, 70.0, 110.0),
            4,
            &mut Random::new(seed, [0; 3]),
        );
        let walks = Walks {
            filled: Some("filled"),
            ..Walks::new(60.0, 1000)
        };
        walks.check_everywhere("slices", &builder.world(cube(160.0), &[(block, HERE)]));
    }
}

#[test]
fn touching_shells_and_pipes_lose_nothing() {
    let mut builder = Builder::new();
    let radii = [0.0, 20.0, 20.002, 25.0, 25.1, 40.0];
    let mut layers = |shape: fn(f64, f64) -> Shape| {
        let parts: Vec<_> = (radii.windows(2))
            .map(|pair| (builder.volume("layer", shape(pair[0], pair[1]), &[]), HERE))
            .collect();
        builder.volume("filled", shape(0.0, 40.0), &parts)
    };
    let (onion, cable) = (
        layers(shell),
        layers(|inner, outer| tube(inner, outer, 80.0)),
    );
    let parts = [(onion, at(0.0, 0.0, -40.0)), (cable, at(0.0, 0.0, 40.0))];
    let walks = Walks {
        filled: Some("filled"),
        ..Walks::new(80.0, 6000)
    };
    walks.check_everywhere("layers", &builder.world(cube(200.0), &parts));
}

#[test]
fn turned_modules_with_boolean_parts_lose_nothing() {
    let mut builder = Builder::new();
    let [ball, half] = [orb(9.0), cube(30.0)].map(|shape| builder.solid(shape));
    let mut part = |operation| {
        let operands = [(ball, HERE), (half, at(0.0, 0.0, 15.0))];
        let operands = operands
            .map(|(solid, transform)| Operand { solid, transform })
            .to_vec();
        (
            builder.volume(
                "half",
                Shape::Boolean {
                    operation,
                    operands,
                },
                &[],
            ),
            HERE,
        )
    };
    let halves = [part(Operation::Intersection), part(Operation::Subtraction)];
    let bulb = builder.volume("bulb", orb(10.0), &halves);
    let module = builder.volume("module", tube(0.0, 10.5, 20.0), &[(bulb, HERE)]);
    let mut random = Random::new(5, [0; 3]);
    let modules: Vec<_> = (0..216)
        .map(|index| {
            let cell = DVec3::from([index % 6, index / 6 % 6, index / 36].map(f64::from));
            let turn = DQuat::from_array(random.uniforms().map(|u| f64::from(u) - 0.5)).normalize();
            (
                module,
                DAffine3::from_rotation_translation(turn, 29.1 * (cell - 2.5)),
            )
        })
        .collect();
    Walks::new(80.0, 6000).check_everywhere("modules", &builder.world(cube(200.0), &modules));
}

#[test]
fn a_film_on_a_huge_box_loses_nothing() {
    let mut builder = Builder::new();
    let mut nest = builder.volume("argon", cuboid(60_000.0, 13_500.0, 13_000.0), &[]);
    for more in [0.4, 12.4, 14.4] {
        let shape = cuboid(60_000.0 + more, 13_500.0 + more, 13_000.0 + more);
        nest = builder.volume("layer", shape, &[(nest, HERE)]);
    }
    let detector = builder.world(cuboid(70_000.0, 25_000.0, 25_000.0), &[(nest, HERE)]);
    let walks = Walks {
        centre: DVec3::new(27_000.0, 0.0, 0.0),
        ..Walks::new(3000.0, 6000)
    };
    walks.check_everywhere("film", &detector);
}
