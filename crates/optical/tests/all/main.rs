//! Tests of the optical solver.

#[path = "../../../photora/tests/common/mod.rs"]
mod common;
mod engine;
mod pictures;
