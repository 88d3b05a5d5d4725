//! Ion fractions, in equilibrium and along histories. `docs/ionization-methods.md` has the method.

pub mod exact;
mod history;
mod plan;
mod series;
mod solver;
mod table;
pub mod workloads;

pub use history::{History, Series, Start};
pub use solver::{DEFAULT_TOLERANCE, IonSolver, Receiver};
