//! Photora's kernels for optical photons (internal): how they are born, travel and end.

#![cfg_attr(target_os = "cuda", no_std)]
#![allow(
    clippy::needless_range_loop,
    reason = "indexed loops of fixed length unroll reliably"
)]

mod photon;
pub mod physics;
pub mod source;

pub use photon::{Flag, HC_EV_NM, LIGHT_SPEED_MM_PER_NS, Photon};
