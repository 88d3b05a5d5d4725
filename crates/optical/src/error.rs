//! Why photons could not be followed.

use photora_detector::DetectorError;
use photora_geometry::GeometryError;
use photora_runtime::RuntimeError;

/// Why photons could not be followed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpticalError {
    /// The detector is wrong, or asks for what Photora lacks.
    #[error(transparent)]
    Detector(#[from] DetectorError),
    /// A source or a setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The light of one event is wrong.
    #[error("{cause}")]
    InEvent {
        /// The event's index in the run's list.
        event: usize,
        /// What is wrong, and with which genstep or photon.
        cause: String,
    },
    /// The device failed, or the user interrupted.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    /// The caller could not take the results.
    #[error("{0}")]
    Output(String),
}

impl From<GeometryError> for OpticalError {
    fn from(error: GeometryError) -> Self {
        match error {
            GeometryError::Detector(error) => error.into(),
            GeometryError::Runtime(error) => error.into(),
        }
    }
}
