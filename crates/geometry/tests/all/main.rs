//! The geometry's tests.

#[path = "../../../photora/tests/common/mod.rs"]
mod common;
mod display;
mod geant4;
mod navigation;
mod solids;

/// `usual` times `PHOTORA_TEST_EFFORT`, for longer searches.
fn effort(usual: usize) -> usize {
    let factor = std::env::var("PHOTORA_TEST_EFFORT").map(|text| text.parse::<usize>().unwrap());
    usual * factor.unwrap_or(1)
}
