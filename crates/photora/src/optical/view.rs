//! A detector and its photons as the report's 3D view, and a traced picture as a file.

use super::view_parts::geometry;
use super::view_paths::add_photons;
use photora_detector::Detector;
use photora_geometry::Scene;
use photora_optical::{Histories, PhotonRow, Picture, Simulation};
use photora_report::{Plate, Section};

const TITLE: &str = "3D view";
const CONTROLS: &str = "Drag to turn; hold Shift or use two fingers to move. \
    Click the view, then scroll to zoom. ";

/// The geometry with the paths of some photons: `most` rows of `steps` and one of `sequences` each.
/// The tables count the whole run if there are `histories`, and otherwise these photons.
pub(crate) fn section(
    simulation: &Simulation,
    steps: &[PhotonRow],
    most: u32,
    sequences: &[[u64; 4]],
    histories: Option<&Histories>,
) -> Section {
    let (mut viewer, appearance) = geometry(simulation.detector(), simulation.scene());
    viewer.caption.insert_str(0, CONTROLS);
    let photons = steps
        .chunks(most.max(1) as usize)
        .zip(sequences.iter().copied());
    let photons = Vec::from_iter(photons);
    if !photons.is_empty() {
        add_photons(&mut viewer, simulation, &appearance, &photons, histories);
    }
    Section::new(TITLE).with(viewer)
}

/// The geometry alone.
pub(crate) fn geometry_section(detector: &Detector, scene: &Scene) -> Section {
    let (mut viewer, _) = geometry(detector, scene);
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
