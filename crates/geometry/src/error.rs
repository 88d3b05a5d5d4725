//! Why a geometry's tables cannot be made.

use photora_detector::DetectorError;
use photora_runtime::RuntimeError;

/// Why a geometry's tables cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GeometryError {
    /// The detector is wrong, or beyond a limit.
    #[error(transparent)]
    Detector(#[from] DetectorError),
    /// The device failed.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}
