//! Solids of every kind that touch over whole faces: nothing lies between them or overlaps.

use super::build::*;
use super::overlaps::overlaps;
use super::walk::Walks;
use crate::solids::Dice;
use crate::solids::shapes::{KINDS, Solids};
use glam::{DAffine3, DVec3};
use photora_detector::{Operand, Operation, Sector, Shape, SolidId, VolumeId};
use std::f64::consts::TAU;

fn boolean(operation: Operation, first: SolidId, second: SolidId, transform: DAffine3) -> Shape {
    let operands = [(first, HERE), (second, transform)];
    Shape::Boolean {
        operation,
        operands: (operands.map(|(solid, transform)| Operand { solid, transform })).to_vec(),
    }
}

/// Checks a volume that its daughters fill, as do those of any other named `filled`.
#[track_caller]
fn check(name: &str, builder: Builder, filled: VolumeId, radius_mm: f64, photons: u32) {
    let detector = builder.world(cube(6.0 * radius_mm), &[(filled, HERE)]);
    assert_eq!(overlaps(&detector), [], "{name}");
    let walks = Walks {
        filled: Some("filled"),
        ..Walks::new(radius_mm, photons)
    };
    walks.check_everywhere(name, &detector);
}

/// The last solid, cut in two by a slanted plane, in a mould that fits it.
#[track_caller]
fn check_cast(name: &str, solids: Solids, dice: &mut Dice) {
    let mut builder = Builder::new();
    let (solid, shape) = (solids.0.len() - 1, solids.0.last().unwrap().shape.clone());
    builder.0.solids = solids.0;
    let (block, cut) = (
        builder.solid(cube(800.0)),
        dice.motion() * at(0.0, 0.0, 400.0),
    );
    let halves = [Operation::Intersection, Operation::Subtraction].map(|operation| {
        let half = boolean(operation, solid, block, cut);
        (builder.volume("half", half, &[]), HERE)
    });
    let (cast, place) = (builder.volume("filled", shape, &halves), dice.motion());
    let mould = boolean(Operation::Subtraction, block, solid, place);
    let parts = [(builder.volume("mould", mould, &[]), HERE), (cast, place)];
    let filled = builder.volume("filled", cube(800.0), &parts);
    check(name, builder, filled, 150.0, 100);
}

#[test]
fn every_primitive_fits_its_mould() {
    for seed in 0..2 * KINDS {
        let (mut dice, mut solids) = (Dice::new(seed as u64), Solids::default());
        solids.add(dice.shape(seed % KINDS));
        check_cast(&format!("cast {seed}"), solids, &mut dice);
    }
}

#[test]
fn boolean_trees_fit_their_moulds() {
    for seed in 0..12 {
        let (mut dice, mut solids) = (Dice::new(seed as u64), Solids::default());
        if seed % 2 == 0 {
            dice.tree(&mut solids, 2);
        } else {
            dice.flush_tree(&mut solids, 3);
        }
        check_cast(&format!("tree {seed}"), solids, &mut dice);
    }
}

#[test]
fn wedges_about_an_axis_touch() {
    for count in [2, 3, 17] {
        let (mut builder, width) = (Builder::new(), TAU / f64::from(count));
        let wedge = Shape::Cone {
            inner: [0.0; 2],
            outer: [50.0; 2],
            half_z: 30.0,
            phi: Sector {
                start: -0.5 * width,
                width,
            },
        };
        let wedge = builder.volume("wedge", wedge, &[]);
        let wedges: Vec<_> = (0..count)
            .map(|copy| (wedge, DAffine3::from_rotation_z(f64::from(copy) * width)))
            .collect();
        let filled = builder.volume("filled", tube(0.0, 50.0, 60.0), &wedges);
        check(&format!("{count} wedges"), builder, filled, 50.0, 500);
    }
}

/// Such a face is rounded as its ball is, which is far larger than the lens.
#[test]
fn cemented_lenses_of_weak_curvature_touch() {
    for radius_mm in [100.0, 500.0, 2000.0] {
        let mut builder = Builder::new();
        let [blank, ball] =
            [tube(0.0, 12.0, 8.0), orb(radius_mm)].map(|shape| builder.solid(shape));
        let centre =
            DAffine3::from_translation(radius_mm * DVec3::new(0.06, 0.08, 1.0).normalize());
        let lenses = [Operation::Intersection, Operation::Subtraction].map(|operation| {
            let lens = boolean(operation, blank, ball, centre);
            (builder.volume("lens", lens, &[]), HERE)
        });
        let filled = builder.volume("filled", tube(0.0, 12.0, 8.0), &lenses);
        check(&format!("doublet {radius_mm}"), builder, filled, 12.0, 1000);
    }
}
