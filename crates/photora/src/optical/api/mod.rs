//! The public interface: a detector that stays open and traces events.

mod detector;
mod event;
mod settings;
mod traced;

pub use detector::{Detector, Sensor};
pub use event::{Event, Genstep, Photon};
pub use settings::{HitRule, Settings};
pub use traced::{Counts, Traced};
