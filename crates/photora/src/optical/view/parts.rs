//! A detector's volumes as the parts of a 3D view, within limits of size and time.

use glam::{DMat3, DQuat, DVec3};
use photora_detector::{Detector, Placement, VolumeId};
use photora_geometry::Scene;
use photora_geometry::display::{DisplayMesh, Effort};
use photora_optical::{Appearance, Role};
use photora_report::{Look, Mesh, Part, Placed, Viewer, count};
use std::collections::{HashMap, VecDeque};

/// Logical volumes, and their placements, in a view. A placement takes 32 bytes of the page.
const MOST_PARTS: usize = 3000;
const MOST_PLACEMENTS: usize = 150_000;
/// Triangles of all meshes; each takes about 30 bytes of the page.
const MOST_TRIANGLES: usize = 150_000;
/// The work for the meshes of all solids: about a third of a second.
const EFFORT: u64 = 40_000_000;
/// A volume placed more often than this is opaque at first, and has a second, coarse mesh.
const NUMEROUS: u64 = 200;

/// A view of the geometry, to which photons will be added if `is_lit`. Its caption says what had
/// to be left out.
pub(super) fn geometry(detector: &Detector, scene: &Scene, is_lit: bool) -> (Viewer, Appearance) {
    let appearance = Appearance::new(detector, scene);
    let (volumes, is_complete) = outermost_volumes(detector);
    let part_of: HashMap<VolumeId, usize> =
        volumes.iter().map(|&(volume, _)| volume).zip(0..).collect();
    let mut meshes = Meshes::new(detector, scene, &appearance, part_of.keys().copied());
    let mut parts = Vec::new();
    for &(id, is_open) in &volumes {
        let volume = &detector.volumes[id];
        let daughters = volume.daughters.iter().filter(|_| is_open);
        let daughters = daughters.map(|&daughter| &detector.placements[daughter]);
        parts.push(Part {
            name: volume.name.clone(),
            note: detector.materials[volume.material].name.clone(),
            colour: appearance.colours[volume.material],
            look: look(detector, &appearance, id, is_lit),
            meshes: meshes.of(id),
            contents: daughters
                .filter_map(|daughter| Some(placed(daughter, *part_of.get(&daughter.volume)?)))
                .collect(),
        });
    }
    let mut caption = String::new();
    if !is_complete {
        caption += "The detector is too large to show whole: some inner volumes are left out. ";
    }
    if meshes.boxed > 0 {
        caption += &format!(
            "Solids too intricate to draw are shown as boxes: {}. ",
            count(meshes.boxed)
        );
    }
    let is_crowd = |(part, (id, _)): (&Part, &(VolumeId, bool))| {
        part.look == Look::Solid && appearance.copies[*id] > 10 * NUMEROUS
    };
    let size = appearance.frame_mm[1] - appearance.frame_mm[0];
    let viewer = Viewer {
        // A crowd of opaque things that fills space hides the photons within it.
        cut: parts.iter().zip(&volumes).any(is_crowd)
            && size.min_element() > 0.3 * size.max_element(),
        meshes: meshes.list,
        parts,
        frame_mm: appearance.frame_mm.map(single),
        from: single(appearance.from),
        up: appearance.up,
        caption,
        ..Viewer::default()
    };
    (viewer, appearance)
}

fn single(vector: DVec3) -> [f32; 3] {
    vector.to_array().map(|x| x as f32)
}

/// The volumes that fit, mothers first, each with whether its daughters do; and whether that is all.
fn outermost_volumes(detector: &Detector) -> (Vec<(VolumeId, bool)>, bool) {
    let world = detector.placements[detector.world].volume;
    let mut is_met = vec![false; detector.volumes.len()];
    let (mut queue, mut volumes, mut placements) = (VecDeque::from([world]), Vec::new(), 0);
    while volumes.len() < MOST_PARTS
        && let Some(volume) = queue.pop_front()
    {
        let daughters = &detector.volumes[volume].daughters;
        let is_open = placements + daughters.len() <= MOST_PLACEMENTS;
        volumes.push((volume, is_open));
        if is_open {
            placements += daughters.len();
            let inner = daughters
                .iter()
                .map(|&daughter| detector.placements[daughter].volume);
            queue.extend(inner.filter(|&inner| !std::mem::replace(&mut is_met[inner], true)));
        }
    }
    let is_complete = queue.is_empty() && volumes.iter().all(|&(_, is_open)| is_open);
    volumes.sort_by(|a, b| b.cmp(a));
    (volumes, is_complete)
}

/// Opaque are only things that photons are not expected in, and crowds.
fn look(detector: &Detector, appearance: &Appearance, id: VolumeId, is_lit: bool) -> Look {
    let volume = &detector.volumes[id];
    let is_dark = !is_lit
        || detector.materials[volume.material]
            .properties
            .get("RINDEX")
            .is_none();
    match appearance.roles[id] {
        Role::Envelope => Look::Hidden,
        Role::Body
            if appearance.copies[id] > NUMEROUS || (is_dark && volume.daughters.is_empty()) =>
        {
            Look::Solid
        }
        Role::Body | Role::Container => Look::Glass,
    }
}

fn placed(placement: &Placement, part: usize) -> Placed {
    let matrix = placement.transform.matrix3;
    let mirrored = matrix.determinant() < 0.0;
    let turn = DMat3 {
        z_axis: if mirrored {
            -matrix.z_axis
        } else {
            matrix.z_axis
        },
        ..matrix
    };
    Placed {
        part,
        mirrored,
        turn: DQuat::from_mat3(&turn).to_array().map(|x| x as f32),
        shift_mm: single(placement.transform.translation),
    }
}

/// Makes the meshes of each distinct solid once, from a fair share of the effort and triangles left.
struct Meshes<'a> {
    detector: &'a Detector,
    scene: &'a Scene,
    list: Vec<Mesh>,
    /// The copies of each solid that has no meshes yet.
    waiting: HashMap<u32, u64>,
    made: HashMap<u32, [usize; 2]>,
    effort: u64,
    triangles: usize,
    /// The number of solids that are shown as their boxes.
    boxed: u64,
}

impl<'a> Meshes<'a> {
    fn new(
        detector: &'a Detector,
        scene: &'a Scene,
        appearance: &Appearance,
        volumes: impl Iterator<Item = VolumeId>,
    ) -> Self {
        let mut waiting = HashMap::new();
        for volume in volumes {
            let copies: &mut u64 = waiting
                .entry(scene.solids().index(detector.volumes[volume].solid))
                .or_default();
            *copies = copies.saturating_add(appearance.copies[volume]);
        }
        Self {
            detector,
            scene,
            list: Vec::new(),
            waiting,
            made: HashMap::new(),
            effort: EFFORT,
            triangles: MOST_TRIANGLES,
            boxed: 0,
        }
    }

    fn of(&mut self, volume: VolumeId) -> [usize; 2] {
        let key = self
            .scene
            .solids()
            .index(self.detector.volumes[volume].solid);
        if let Some(copies) = self.waiting.remove(&key) {
            let solids = self.waiting.len() + self.made.len();
            let segments = match solids {
                ..40 if copies <= NUMEROUS => 64,
                ..200 => 32,
                200..1000 => 16,
                _ => 8,
            };
            let attempts = Vec::from_iter([64, 32, 16, 8].into_iter().filter(|&n| n <= segments));
            let fine = self.add(volume, &attempts, usize::MAX);
            let fine = fine.unwrap_or_else(|| {
                self.boxed += 1;
                self.push(DisplayMesh::of_box(self.scene.bounds(volume)))
            });
            let coarse = match copies {
                ..=NUMEROUS if segments == 8 => None,
                ..=NUMEROUS if solids < 200 => self.add(volume, &[16], 2000),
                ..=5000 => self.add(volume, &[8], 400),
                _ => self.add(volume, &[6], 200),
            };
            self.made.insert(key, [fine, coarse.unwrap_or(fine)]);
        }
        self.made[&key]
    }

    /// Adds the mesh with the first number of segments that can be afforded.
    fn add(&mut self, volume: VolumeId, segments: &[u32], most_triangles: usize) -> Option<usize> {
        // Most solids need far less than their share, so each may take more.
        let shares = 2 + self.waiting.len() / 16;
        let mesh = segments.iter().find_map(|&segments| {
            let granted = self.effort / shares as u64;
            let mut effort = Effort(granted);
            let mesh = DisplayMesh::of_solid(
                self.detector,
                self.detector.volumes[volume].solid,
                segments,
                &mut effort,
            );
            self.effort -= granted - effort.0;
            mesh
        })?;
        Some(self.push(mesh.thinned((self.triangles / shares).min(most_triangles).max(24))))
    }

    fn push(&mut self, mesh: DisplayMesh) -> usize {
        let DisplayMesh {
            points,
            normals,
            triangles,
            edges,
        } = mesh;
        self.triangles = self.triangles.saturating_sub(triangles.len());
        self.list.push(Mesh {
            points,
            normals,
            triangles,
            edges,
        });
        self.list.len() - 1
    }
}
