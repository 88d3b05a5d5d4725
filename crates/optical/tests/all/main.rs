//! Tests of the optical solver.

mod chi_square;
#[path = "../../../photora/tests/common/mod.rs"]
mod common;
mod engine;
mod pictures;
mod sources;
