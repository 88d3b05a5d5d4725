//! An order of points that keeps neighbours together.

use crate::mesh::boxes::Bounds;

/// The numbers of the points in Morton's order, which interleaves the bits of x and y.
pub(super) fn along_z_curve(
    points: impl Iterator<Item = [f64; 2]>,
    bounds: &Bounds<2>,
) -> Vec<u32> {
    let spread = |value: u32| {
        let masks = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        let step = |bits: u64, (shift, mask): (u32, u64)| (bits | bits << shift) & mask;
        masks.into_iter().fold(u64::from(value), step)
    };
    let scale = f64::from(u32::MAX) / bounds.diagonal();
    let key = |point: [f64; 2]| {
        let bits = |axis: usize| spread(((point[axis] - bounds.least[axis]) * scale) as u32);
        bits(0) | bits(1) << 1
    };
    let mut keys: Vec<(u64, u32)> = points.map(key).zip(0..).collect();
    keys.sort_by_key(|&(key, _)| key);
    keys.into_iter().map(|(_, point)| point).collect()
}
