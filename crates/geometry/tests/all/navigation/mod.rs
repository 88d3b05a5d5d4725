//! Navigation, the scene and the overlap check.

pub mod build;
mod crossings;
mod files;
mod judge;
mod overlaps;
mod random_walks;
mod scenes;
mod touching;
pub mod walk;
