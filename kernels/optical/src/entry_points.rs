//! The GPU's entry points. The runtime compiles only those that a run uses.

use crate::render::Render;
use crate::transport::{CASCADE_DEPTH, Transport, follow};
use photora_kernel_base::Lanes;

photora_kernel_base::stream_entry_points! {
    photon_hits: Transport<'static> => follow::<Lanes<8>, false, false, 0>;
    photon_hits_rare: Transport<'static> => follow::<Lanes<8>, false, true, 0>;
    photon_records: Transport<'static> => follow::<Lanes<8>, true, true, 0>;
    photon_cascades: Transport<'static> => follow::<Lanes<8>, true, true, CASCADE_DEPTH>;
}

photora_kernel_base::entry_points! {
    render_geometry: Render => Render::run_task;
}
