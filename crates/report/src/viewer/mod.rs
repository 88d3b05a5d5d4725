//! The 3D view: nested volumes, photon paths that move in time, and tables that select photons.

mod markup;
mod pack;

use crate::colour::Rgb;

pub(crate) use markup::{SCRIPT, STYLE};

/// A surface to look at. Triangles may face either way.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// Corners, in mm.
    pub points: Vec<[f32; 3]>,
    /// A unit normal for each corner.
    pub normals: Vec<[f32; 3]>,
    /// Indices of corners.
    pub triangles: Vec<[u32; 3]>,
    /// Sharp edges, as indices of corners.
    pub edges: Vec<[u32; 2]>,
}

/// How a volume is first shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Not at all. What it holds is still shown.
    Hidden,
    /// See-through, with its edges.
    Glass,
    /// Opaque.
    Solid,
}

/// A body, and the parts placed in it. It is stored once, however often it is placed.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its name.
    pub name: String,
    /// Small print, such as its material.
    pub note: String,
    /// Its colour, as red, green and blue.
    pub colour: Rgb,
    /// How it is first shown.
    pub look: Look,
    /// Its meshes for near and for far, as indices into [`Viewer::meshes`].
    pub meshes: [usize; 2],
    /// What it holds.
    pub contents: Vec<Placed>,
}

/// A part within another: it is mirrored in z if `mirrored`, then turned, then shifted.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// An index into [`Viewer::parts`], above that of the part that holds it.
    pub part: usize,
    /// Whether z changes sign.
    pub mirrored: bool,
    /// A unit quaternion: x, y, z, w.
    pub turn: [f32; 4],
    /// The shift.
    pub shift_mm: [f32; 3],
}

/// One point of a photon's path.
#[derive(Clone, Copy, Debug)]
pub struct PathPoint {
    /// Where.
    pub position_mm: [f32; 3],
    /// When.
    pub time_ns: f32,
    /// The wavelength from here on.
    pub wavelength_nm: f32,
    /// What happened here, as an index into [`Viewer::flags`].
    pub flag: u8,
}

/// Something that can happen to a photon.
#[derive(Clone, Debug)]
pub struct PathFlag {
    /// Its short name, as in the rows of a [`Selector`].
    pub name: String,
    /// What it means.
    pub meaning: String,
    /// Its colour.
    pub colour: Rgb,
    /// Whether a path that ends so leaves a bright mark.
    pub is_hit: bool,
}

/// A table whose rows select photons.
#[derive(Clone, Debug)]
pub struct Selector {
    /// The heading of its first column.
    pub title: String,
    /// The number that shares refer to.
    pub total: u64,
    /// Its rows.
    pub rows: Vec<SelectorRow>,
}

/// Photons that have something in common.
#[derive(Clone, Debug)]
pub struct SelectorRow {
    /// A sequence of names, each with its colour.
    pub words: Vec<(String, Rgb)>,
    /// How many photons of the run it stands for.
    pub count: u64,
    /// Those that are drawn, as indices into [`Viewer::paths`].
    pub paths: Vec<usize>,
}

/// A view that can be turned. It uses WebGL 2, and draws outlines where there is none.
///
/// What cannot be shown (an index out of range, a number that is not finite) is left out.
#[derive(Clone, Debug, Default)]
pub struct Viewer {
    /// The meshes of the parts.
    pub meshes: Vec<Mesh>,
    /// The parts; the first holds all others.
    pub parts: Vec<Part>,
    /// The least and greatest corner of what the first view shows, in mm.
    pub frame_mm: [[f32; 3]; 2],
    /// The direction from its centre to the eye.
    pub from: [f32; 3],
    /// The axis that points up: 0, 1 or 2.
    pub up: usize,
    /// Whether the first view has the near half cut away.
    pub cut: bool,
    /// What can happen to a photon.
    pub flags: Vec<PathFlag>,
    /// The photons' paths.
    pub paths: Vec<Vec<PathPoint>>,
    /// The tables under the view.
    pub selectors: Vec<Selector>,
    /// Small print.
    pub caption: String,
}

impl Viewer {
    /// How often each part is placed, in all.
    fn copies(&self) -> Vec<u64> {
        let mut copies = vec![0u64; self.parts.len()];
        if let Some(first) = copies.first_mut() {
            *first = 1;
        }
        for holder in 0..self.parts.len() {
            for placed in self.contents(holder) {
                copies[placed.part] = copies[placed.part].saturating_add(copies[holder]);
            }
        }
        copies
    }

    /// The contents of a part that can be shown.
    fn contents(&self, holder: usize) -> impl Iterator<Item = &Placed> {
        self.parts[holder].contents.iter().filter(move |placed| {
            (holder + 1..self.parts.len()).contains(&placed.part)
                && are_finite(&placed.turn)
                && are_finite(&placed.shift_mm)
        })
    }
}

fn are_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}
