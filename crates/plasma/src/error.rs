//! Why the solver could not give a result.

use photora_runtime::RuntimeError;

/// Why the solver could not give a result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlasmaError {
    /// A setting that cannot be used.
    #[error("{0}")]
    Input(String),
    /// A cell that cannot be used.
    #[error("cell {index}: {cause}")]
    Cell {
        /// Its place among the cells, from 0.
        index: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// The caller's source of cells, or its receiver of results, failed.
    #[error("{0}")]
    Stream(String),
    /// The device failed, or the user interrupted.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}
