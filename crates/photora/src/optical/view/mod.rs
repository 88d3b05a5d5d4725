//! A detector and its photons as the report's 3D view, and a traced picture as a file.

mod parts;
mod paths;
mod sample;

use photora_detector::Detector;
use photora_geometry::Scene;
use photora_optical::Picture;
use photora_report::{Plate, Section};

use super::output::Traced;
use crate::error::Result;
use parts::geometry;
use sample::Sample;

const TITLE: &str = "3D view";
const CONTROLS: &str = "Drag to turn; hold Shift or use two fingers to move. \
    Click the view, then scroll to zoom. ";

/// The geometry with the paths of some of a run's photons.
pub(super) fn section(traced: &Traced<'_>, seed: u64) -> Result<Section> {
    let (simulation, tally) = (traced.simulation, traced.tally);
    let (mut viewer, appearance) = geometry(simulation.detector(), simulation.scene(), true);
    viewer.caption.insert_str(0, CONTROLS);
    if tally.photons > 0 {
        let sample = Sample::new(simulation, traced.events, traced.photons, tally, seed)?;
        paths::add_photons(&mut viewer, simulation, &appearance, &sample, tally);
    }
    Ok(Section::new(TITLE).with(viewer))
}

/// The geometry alone.
pub(crate) fn geometry_section(detector: &Detector, scene: &Scene) -> Section {
    let (mut viewer, _) = geometry(detector, scene, false);
    viewer.caption.insert_str(0, CONTROLS);
    Section::new(TITLE).with(viewer)
}

/// The PNG file of a picture, with its legend.
pub(crate) fn png(picture: &Picture, title: &str) -> Vec<u8> {
    let plate = Plate {
        size: picture.size.map(|side| side as usize),
        pixels: &picture.pixels,
        title,
        legend: &picture.legend,
        pixel_mm: picture.pixel_mm,
        axes: picture.axes,
    };
    plate.png()
}
