//! Navigation, the scene and the overlap check.

mod build;
mod crossings;
mod files;
mod overlaps;
mod random_walks;
mod scenes;
mod walk;
