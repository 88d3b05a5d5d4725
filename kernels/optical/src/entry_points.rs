//! The GPU's entry points. The runtime compiles only those that a run uses.

use crate::render::Render;
use crate::transport::{CASCADE_DEPTH, Transport, follow};

photora_kernel_base::stream_entry_points! {
    photon_hits: Transport<'static> => follow::<0, false, 0>;
    photon_hits_rare: Transport<'static> => follow::<0, true, 0>;
    photon_records: Transport<'static> => follow::<1, true, 0>;
    photon_cascades: Transport<'static> => follow::<1, true, CASCADE_DEPTH>;
}

photora_kernel_base::entry_points! {
    render_geometry: Render => Render::run_task;
}
