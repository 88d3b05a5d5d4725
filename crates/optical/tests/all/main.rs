//! Tests of the optical solver.

mod chi_square;
#[path = "../../../photora/tests/common/mod.rs"]
mod common;
mod engine;
mod physics;
mod pictures;
mod sources;
