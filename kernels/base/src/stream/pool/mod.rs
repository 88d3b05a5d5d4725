//! A pool of items in flight, worked on one stage at a time.
//!
//! Each item says which stage it needs next, and the stage that most items wait for runs.
//!
//! On the GPU a block has a pool in shared memory. The threads of a warp then take the same
//! branches, and the warps fetch the same instructions, of which far more are in use than a
//! multiprocessor's cache holds. On the CPU each stage is a small function of its own, and the items
//! in it do not wait for each other's results.

#[cfg(not(target_os = "cuda"))]
mod cpu;
#[cfg(target_os = "cuda")]
mod gpu;

#[cfg(not(target_os = "cuda"))]
pub use cpu::work_through;
#[cfg(target_os = "cuda")]
pub use gpu::work_through;

use crate::Row;

/// The stage of an item that needs no more work.
pub const FINISHED: u32 = u32::MAX;
/// The most stages.
pub const MOST_STAGES: usize = 12;
/// The bytes before a GPU's pool: a count for each stage.
pub const HEAD_BYTES: usize = 4 * MOST_STAGES;

/// The work on items.
pub trait Stages {
    /// An item in flight, or a place for one.
    type Item: Copy;

    /// Works on an item that waits for `stage`, and gives its next stage, or [`FINISHED`].
    fn run<Eight: Row>(&mut self, stage: u32, item: &mut Self::Item) -> u32;
}

/// The bytes from one item to the next on the GPU. An odd number of 8-byte words spreads them over
/// the banks of shared memory.
const fn stride<Item>() -> usize {
    8 * (size_of::<Item>().div_ceil(8) | 1)
}

/// The shared memory that each place of a GPU's pool takes: its item, and an entry for each stage.
pub const fn place_bytes<Item>(stages: usize) -> usize {
    stride::<Item>() + size_of::<u16>() * stages
}
