//! Photora's solver for optical photons in a detector (internal).

mod engine;
mod error;
mod optics;
mod render;
mod sources;

pub use engine::{
    Event, Histories, HitRule, MOST_RECORDED_STEPS, Milestone, Moment, Piece, Recording, Settings,
    Simulation, StepRecording, Tally, to_opticks_history,
};
pub use error::OpticalError;
pub use optics::{
    OpticsTables, PhysicsOptions, check_cascades, describe_material, describe_surface, unsupported,
};
pub use photora_kernel_optical::transport::records::StepScale;
pub use photora_kernel_optical::{Flag, HC_EV_NM};
pub use render::{Appearance, Camera, Cut, Picture, Rgb, Role, render};
pub use sources::{
    Beam, BeamShape, Genstep, Light, Muon, MuonLight, PhotonRow, Prepared, Seam, SourceTables,
    muon_gensteps,
};

/// Adds this solver's kernels, so that a rank can run them for another.
pub fn add_kernels(catalogue: photora_runtime::Catalogue) -> photora_runtime::Catalogue {
    use photora_kernel_optical::{render::Render, transport::Transport};
    catalogue
        .stream::<Transport<'static>>()
        .batches::<Render<'static>>()
}
