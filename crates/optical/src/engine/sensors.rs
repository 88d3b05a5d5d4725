//! Which nodes can have hits, and what they are called.

use super::HitRule;
use crate::{OpticalError, OpticsTables};
use photora_detector::{Detector, Placement, VolumeId};
use photora_geometry::Scene;
use photora_kernel_optical::transport::CATCHES;
use photora_runtime::{Device, Table};

/// A hit has 24 bits for its sensor's id + 1.
const MOST_SENSORS: usize = (1 << 24) - 1;

pub(super) struct Sensors {
    /// The node of each sensor.
    pub nodes: Vec<u32>,
    /// As the kernel reads it.
    pub of_node: Table<u32>,
    pub any_catches: bool,
    /// Why there can be no hit.
    pub warning: Option<String>,
}

impl Sensors {
    /// Like Geant4, we book a hit to the volume being entered. So a sensor is a node whose own skin
    /// detects, or that of its mother if it has none; one behind a border that detects; or one that
    /// catches all arrivals. `is_idle` marks the borders that no photon can meet.
    pub fn new(
        device: &Device,
        detector: &Detector,
        scene: &Scene,
        optics: &OpticsTables,
        is_idle: &[bool],
        rule: &HitRule,
    ) -> Result<Self, OpticalError> {
        let mut catches = vec![false; detector.volumes.len()];
        if let HitRule::Arrival(volumes) = rule {
            volumes.iter().for_each(|&volume| catches[volume] = true);
        }
        let mut behind_border = vec![false; detector.placements.len()];
        for (border, is_idle) in detector.borders.iter().zip(is_idle) {
            behind_border[border.to] |= !is_idle && optics.can_detect(border.surface);
        }
        let skin = |node| detector.volumes[scene.volume(node)].skin;
        let mut nodes = Vec::new();
        let mut of_node = vec![0; scene.node_count() as usize];
        for (node, entry) in (0..).zip(&mut of_node) {
            let coat = skin(node).or_else(|| scene.parent(node).and_then(skin));
            let catches = catches[scene.volume(node)];
            if catches
                || behind_border[scene.placement(node)]
                || coat.is_some_and(|coat| optics.can_detect(coat))
            {
                nodes.push(node);
                *entry = nodes.len() as u32 | if catches { CATCHES } else { 0 };
            }
        }
        if nodes.len() > MOST_SENSORS {
            let cause = format!(
                "the detector has {} sensors; a hit can name {MOST_SENSORS}",
                nodes.len()
            );
            return Err(OpticalError::Input(cause));
        }
        Ok(Self {
            warning: why_no_hit(detector, optics, rule, !nodes.is_empty()),
            any_catches: catches.contains(&true),
            of_node: Table::new(device, of_node)?,
            nodes,
        })
    }
}

fn why_no_hit(
    detector: &Detector,
    optics: &OpticsTables,
    rule: &HitRule,
    has_sensors: bool,
) -> Option<String> {
    let used = detector.used();
    let detects = (0..detector.surfaces.len())
        .any(|surface| used.surfaces[surface] && optics.can_detect(surface));
    let is_placed = |volume: &VolumeId| used.volumes[*volume];
    let cause = match rule {
        _ if has_sensors => return None,
        _ if detects => {
            return Some(
                "no hit is possible: no photon can meet a surface that detects".to_owned(),
            );
        }
        HitRule::Arrival(_) => {
            return Some("no hit is possible: no sensitive volume is placed".to_owned());
        }
        HitRule::Geant4 => {
            "by Geant4's rule a surface detects only photons that it absorbs, so it needs EFFICIENCY above 0 and REFLECTIVITY below its default of 1"
        }
        HitRule::Opticks => "by Opticks' rule a surface needs EFFICIENCY above 0",
    };
    let tagged = (0..detector.volumes.len())
        .filter(is_placed)
        .map(|volume| &detector.volumes[volume]);
    let hint = match tagged.into_iter().find(|volume| volume.is_sensitive()) {
        Some(volume) => format!(
            "; `{}` is tagged SensDet, and can be named as sensitive to count arrivals there",
            volume.name
        ),
        None => String::new(),
    };
    Some(format!(
        "no hit is possible: {cause}, and none has that{hint}"
    ))
}

/// The placements from `node` up to the world, which is left out.
fn ancestry<'a>(
    detector: &'a Detector,
    scene: &'a Scene,
    node: u32,
) -> impl Iterator<Item = &'a Placement> {
    let nodes = std::iter::successors(Some(node), |&node| scene.parent(node));
    nodes
        .filter(|&node| node != 0)
        .map(|node| &detector.placements[scene.placement(node)])
}

pub(super) fn path(detector: &Detector, scene: &Scene, node: u32) -> String {
    let mut names: Vec<String> = ancestry(detector, scene, node)
        .map(|placement| format!("{}#{}", placement.name, placement.copy_number))
        .collect();
    names.reverse();
    format!("/{}", names.join("/"))
}

pub(super) fn copy_number(detector: &Detector, scene: &Scene, node: u32) -> i32 {
    let mut numbers = ancestry(detector, scene, node).map(|placement| placement.copy_number);
    numbers.find(|&number| number != 0).unwrap_or(0)
}
