//! From a beam to beamlets: the paths that its light takes, traced once.

mod aim;
mod aperture;
mod beamlet;
mod body;
mod footprint;
mod pass;
mod patches;
mod polygon;
mod shadows;
mod size;
mod tube;

use photora_medium::{BoundaryFace, Reflectance, Shade};
use photora_runtime::Progress;
use rayon::prelude::*;

use aim::Aim;
pub use beamlet::{Beamlet, Entry};
pub use body::{Body, Draft};
use footprint::Footprint;
pub use patches::DARK;
use patches::Job;
pub use polygon::{Point, Triangle, area, twice_area};
use shadows::Shadows;
pub use size::{check_entries, expected_entries, least_entries, rough_size};

use crate::beam::{Beam, EntryLoss};
use crate::error::{AmplifierError, Fault, Subject};
use crate::input::ReturnPath;
use crate::vector::{Frame, dot, refracted, scaled};

/// Faces traced between two looks at the interrupt and at the size.
const FACES_PER_ROUND: usize = 256;

/// What a beam is traced for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub wavelength_nm: f64,
    pub returns: &'a [f64],
    pub return_path: ReturnPath,
    /// Whether the profile must be resolved within a cell, as for a seed, which saturates point by point.
    pub resolves_profile: bool,
}

/// A triangle across the beam, with the light that passes through it.
pub struct Patch {
    pub corners: Triangle,
    /// The mean of the profile over it.
    pub brightness: f64,
    /// One for each group of directions.
    pub beamlets: Vec<Beamlet>,
}

/// A beam that has passed [`check_beam`], aimed at a medium.
pub struct Launcher<'a> {
    medium: &'a dyn Body,
    beam: &'a Beam,
    aim: Aim,
    footprint: Footprint<'a>,
}

/// A traced beam.
pub struct Traced {
    pub patches: Vec<Patch>,
    /// The whole beam's power over its peak intensity.
    pub area_cm2: f64,
    /// The share of its power that does not meet the face.
    pub missed: f64,
    /// The share that the face turns away.
    pub reflected: f64,
    /// Whether a single cell of the face takes most of a beam that has a profile.
    pub is_unresolved: bool,
    /// The share that bare or coated faces would turn away, if the beam states no entry loss.
    pub ignored_at_entry: f64,
    /// The share that coatings would reflect after the first pass, were nothing absorbed.
    pub mirrored: f64,
}

impl Traced {
    /// Warns of light that misses the medium, or that its entry face would turn away.
    pub fn warn_of_entry(&self, name: &str, warnings: &mut Vec<String>) {
        if self.missed > 0.01 {
            warnings.push(format!(
                "{:.1}% of {name} misses the medium",
                100.0 * self.missed
            ));
        }
        if self.reflected > 0.5 {
            warnings.push(format!(
                "the entry face turns away {:.1}% of {name}",
                100.0 * self.reflected
            ));
        }
        if self.ignored_at_entry > 0.02 {
            warnings.push(format!(
                "all of {name} enters, although its face reflects {:.1}%: give it entry_loss = \"surface\", or 0",
                100.0 * self.ignored_at_entry
            ));
        }
    }
}

/// Checks what needs no medium.
pub fn check_beam(beam: &Beam) -> Result<(), Fault> {
    aim::check(beam)?;
    Footprint::new(beam.profile.as_ref()).map(drop)
}

impl<'a> Launcher<'a> {
    pub fn new(medium: &'a dyn Body, beam: &'a Beam) -> Result<Self, Fault> {
        Ok(Self {
            medium,
            beam,
            aim: Aim::new(medium.mesh(), beam)?,
            footprint: Footprint::new(beam.profile.as_ref())?,
        })
    }

    pub fn frame(&self) -> Frame {
        self.aim.frame
    }

    /// The components of the label (0, 0) along the frame's axes.
    pub fn origin_cm(&self) -> Point {
        self.aim.frame.across(self.aim.centre_cm)
    }

    pub fn brightness(&self, label: Point) -> f64 {
        self.footprint.value(label)
    }

    /// The parts of a patch that are about evenly bright, apart from the dark.
    pub fn shades(&self, patch: &Patch) -> Vec<Shade> {
        self.footprint.shades(patch.corners)
    }

    fn face(&self, number: usize) -> (u32, BoundaryFace) {
        (number as u32, self.medium.mesh().boundary_face(number))
    }

    /// What a bare or coated face reflects of a beam that states no entry loss. A constant
    /// reflectivity is left out, since it is seldom meant for the pump's wavelength.
    fn ignored_reflectance(&self, (number, face): &(u32, BoundaryFace), wavelength_nm: f64) -> f64 {
        let surface = self.medium.surface_of(*number as usize);
        if self.beam.entry_loss != EntryLoss::None
            || !matches!(
                surface.reflectance,
                Reflectance::Fresnel | Reflectance::Coating(_)
            )
        {
            return 0.0;
        }
        let index = surface
            .inside_index
            .unwrap_or(self.medium.index_of(face.cell as usize));
        let inward = scaled(face.normal, -1.0);
        refracted(
            self.aim.frame.direction,
            inward,
            surface.outside_index,
            index,
        )
        .map_or(0.0, |inside| {
            surface.reflectance(dot(inside, inward), wavelength_nm, index)
        })
    }

    pub fn trace(
        &self,
        purpose: Purpose,
        subject: Subject,
        progress: &Progress,
    ) -> Result<Traced, AmplifierError> {
        let job = Job::new(self, purpose);
        let shadows = Shadows::new(self.medium.mesh(), &self.aim);
        let (mut patches, mut lit_cm2, mut brightest_cm2, mut entries) =
            (Vec::new(), 0.0, 0.0_f64, 0);
        let mut ignored_cm2 = 0.0;
        let aperture = &self.aim.aperture;
        for first in (0..aperture.face_count()).step_by(FACES_PER_ROUND) {
            let ranks = (first..aperture.face_count()).take(FACES_PER_ROUND);
            let faces = Vec::from_iter(ranks.map(|rank| self.face(aperture.face(rank))));
            let of_faces: Vec<Vec<Patch>> = faces
                .par_iter()
                .map(|face| {
                    if progress.check().is_ok() {
                        job.patches(face, &shadows)
                    } else {
                        Vec::new()
                    }
                })
                .collect();
            progress.check()?;
            for (face, of_face) in faces.iter().zip(of_faces) {
                let face_cm2: f64 = of_face
                    .iter()
                    .map(|patch| patch.brightness * area(patch.corners))
                    .sum();
                lit_cm2 += face_cm2;
                ignored_cm2 += face_cm2 * self.ignored_reflectance(face, purpose.wavelength_nm);
                brightest_cm2 = brightest_cm2.max(face_cm2);
                entries += of_face
                    .iter()
                    .flat_map(|patch| &patch.beamlets)
                    .map(|beamlet| beamlet.entries.len())
                    .sum::<usize>();
                patches.extend(of_face);
            }
            check_entries(entries as f64).map_err(|fault| fault.of(subject))?;
        }
        // A shortfall within the error of the quadrature is no light that missed.
        let area_cm2 = self
            .footprint
            .area_cm2()
            .filter(|&area_cm2| area_cm2 > lit_cm2 * (1.0 + 1e-5))
            .unwrap_or(lit_cm2);
        let (mut entered, mut mirrored) = (0.0, 0.0);
        for beamlet in patches.iter_mut().flat_map(|patch| &mut patch.beamlets) {
            beamlet.share /= area_cm2;
            entered += beamlet.share;
            mirrored += beamlet.share * beamlet.mirrored;
        }
        let met = lit_cm2 / area_cm2;
        let is_unresolved = self.beam.profile.is_some() && brightest_cm2 > 0.5 * area_cm2;
        Ok(Traced {
            patches,
            area_cm2,
            missed: 1.0 - met,
            reflected: (met - entered).max(0.0),
            is_unresolved,
            ignored_at_entry: ignored_cm2 / area_cm2,
            mirrored,
        })
    }
}
