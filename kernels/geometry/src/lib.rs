//! Photora's exact solids, and navigation from volume to volume (internal).

#![cfg_attr(target_os = "cuda", no_std)]
#![allow(
    clippy::needless_range_loop,
    reason = "indexed loops of fixed length unroll reliably"
)]

pub mod bvh;
mod navigation;
pub mod solid;

pub use navigation::{Arrival, Boundary, Geometry, NO_SURFACE, OUTSIDE, Place, Sighting, tables};
