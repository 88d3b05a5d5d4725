//! Streams: jobs of numbered items that yield a varying number of records.

mod cpu;
mod layout;
#[cfg(test)]
mod tests;

pub(crate) use cpu::on_cpu;
pub(crate) use layout::{Layout, Part, Room};

use photora_kernel_base::stream::{Keyed, Quad, Record, StreamKernel, Tag};
use std::ops::Range;

/// A job for [`crate::Device::stream`]. What it yields must not depend on how it is cut into batches.
pub trait Stream: Sync {
    /// Its kernel.
    type Kernel: StreamKernel;

    /// The kernel, with its tables.
    fn kernel(&self) -> &Self::Kernel;

    /// The number of items.
    fn items(&self) -> u64;

    /// The counters that the kernel adds to.
    fn counters(&self) -> u32;

    /// The rows that the kernel may store for each item.
    fn rows_per_item(&self) -> u32;

    /// The batch of the first of `items`: at least one, and all unless their description is too long.
    fn batch(&self, items: Range<u64>) -> Batch<<Self::Kernel as StreamKernel>::Span>;
}

/// Consecutive items, which the kernel numbers from 0.
pub struct Batch<Span> {
    /// How many.
    pub items: u32,
    /// What they are.
    pub spans: Vec<Span>,
    /// Records that the spans refer to.
    pub inputs: Vec<Record>,
}

/// What one batch yields.
pub struct Yield<'a> {
    /// Its items.
    pub items: Range<u64>,
    /// The counters.
    pub counters: &'a [u64],
    /// The keyed counts, in no particular order.
    pub keyed: &'a [Keyed],
    /// The records, in the order of their items unless they are merged.
    pub records: &'a [Record],
    /// Where each record comes from, counted from the first of `items`.
    pub tags: &'a [Tag],
    /// The rows of all items; zero where none was stored.
    pub rows: &'a [Quad],
}
