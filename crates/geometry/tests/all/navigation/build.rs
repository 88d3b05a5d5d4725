//! Small detectors, made in code.

use glam::{DAffine3, DQuat, DVec3};
use photora_detector::{
    Detector, Origin, Placement, PlacementId, Sector, Shape, Solid, SolidId, Volume, VolumeId,
};
use photora_geometry::{GeometryError, Scene};
use photora_runtime::{Device, DeviceChoice};
use std::f64::consts::{PI, TAU};

const FULL: Sector = Sector {
    start: 0.0,
    width: TAU,
};

pub fn cuboid(x: f64, y: f64, z: f64) -> Shape {
    let half = 0.5 * DVec3::new(x, y, z);
    Shape::Box { half }
}

pub fn cube(side: f64) -> Shape {
    cuboid(side, side, side)
}

pub fn shell(inner: f64, outer: f64) -> Shape {
    let (phi, theta) = (FULL, Sector { width: PI, ..FULL });
    Shape::Sphere {
        inner,
        outer,
        phi,
        theta,
    }
}

pub fn orb(radius: f64) -> Shape {
    shell(0.0, radius)
}

pub fn tube(inner: f64, outer: f64, length: f64) -> Shape {
    Shape::Cone {
        inner: [inner; 2],
        outer: [outer; 2],
        half_z: 0.5 * length,
        phi: FULL,
    }
}

pub fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

pub const HERE: DAffine3 = DAffine3::IDENTITY;

/// A move of 30 m with a turn about no special axis.
pub fn far_and_turned() -> DAffine3 {
    let turn = DQuat::from_axis_angle(DVec3::new(0.3, -0.5, 0.8).normalize(), 0.9);
    DAffine3::from_rotation_translation(turn, DVec3::new(20_000.3, -14_000.7, 17_435.9))
}

/// A detector to which volumes are added, daughters first. The last is the world.
pub struct Builder(pub Detector);

impl Builder {
    pub fn new() -> Self {
        Self(Detector {
            solids: Vec::new(),
            materials: Vec::new(),
            surfaces: Vec::new(),
            volumes: Vec::new(),
            placements: Vec::new(),
            borders: Vec::new(),
            world: 0,
        })
    }

    pub fn solid(&mut self, shape: Shape) -> SolidId {
        let (name, origin) = (String::new(), Origin::default());
        self.0.solids.push(Solid {
            name,
            origin,
            shape,
        });
        self.0.solids.len() - 1
    }

    /// A volume whose material has the same number.
    pub fn volume(
        &mut self,
        name: &str,
        shape: Shape,
        daughters: &[(VolumeId, DAffine3)],
    ) -> VolumeId {
        let volume = Volume {
            name: name.to_owned(),
            origin: Origin::default(),
            solid: self.solid(shape),
            material: self.0.volumes.len(),
            daughters: daughters
                .iter()
                .map(|&(volume, to)| self.place(volume, to))
                .collect(),
            skin: None,
            auxiliaries: Vec::new(),
        };
        self.0.volumes.push(volume);
        self.0.volumes.len() - 1
    }

    fn place(&mut self, volume: VolumeId, transform: DAffine3) -> PlacementId {
        self.0.placements.push(Placement {
            name: format!("{}_pv", self.0.volumes[volume].name),
            origin: Origin::default(),
            copy_number: 0,
            volume,
            transform,
        });
        self.0.placements.len() - 1
    }

    pub fn world(mut self, shape: Shape, daughters: &[(VolumeId, DAffine3)]) -> Detector {
        let world = self.volume("world", shape, daughters);
        self.0.world = self.place(world, HERE);
        self.0
    }
}

/// The whole detector as one subtree of a larger world.
pub fn moved_whole(detector: &Detector, transform: DAffine3) -> Detector {
    let old_world = detector.placements[detector.world].volume;
    Builder(detector.clone()).world(cube(200_000.0), &[(old_world, transform)])
}

/// Each of the world's daughters moved alike, in a larger world.
pub fn moved_apart(detector: &Detector, transform: DAffine3) -> Detector {
    let mut builder = Builder(detector.clone());
    let (solid, world) = (
        builder.solid(cube(200_000.0)),
        detector.placements[detector.world].volume,
    );
    builder.0.volumes[world].solid = solid;
    for &daughter in &detector.volumes[world].daughters {
        builder.0.placements[daughter].transform =
            transform * detector.placements[daughter].transform;
    }
    builder.0
}

pub fn try_scene(detector: &Detector) -> Result<Scene, GeometryError> {
    Scene::new(&Device::open(DeviceChoice::Cpu, Some(1)).unwrap(), detector)
}

pub fn scene(detector: &Detector) -> Scene {
    try_scene(detector).unwrap()
}
