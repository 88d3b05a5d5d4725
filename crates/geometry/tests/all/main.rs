//! The geometry's tests.

#[path = "../../../photora/tests/common/mod.rs"]
mod common;
mod display;
mod navigation;
