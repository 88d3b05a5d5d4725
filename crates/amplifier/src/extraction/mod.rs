//! Extraction by a short pulse, after Frantz and Nodvik.
//!
//! A beamlet that brings n photons to a part of a cell takes n' = nₛ ln(1 + G (exp(n / nₛ) − 1))
//! on, with the small-signal gain G and the saturation fluence hν / (σₑ + σₐ) times its area as nₛ.
//! The ions lose exactly n' − n.

mod fluence;

use std::rc::Rc;

use photora_medium::{CrossSections, Medium, Shade, photon_energy_j};
use photora_runtime::Progress;

use crate::beam::Divergence;
use crate::cells::{Cell, Cells};
use crate::error::{
    AmplifierError, Fault, Subject, check_strength, check_wavelength, require, share,
};
use crate::history::Extraction;
use crate::input::{ReturnPath, Seed, SeedStrength};
use crate::optics::{Beamlet, Entry, Launcher, Patch, Purpose, Traced, check_beam};

const MOST_PASSES: f64 = 10_000.0;
/// Where beamlets cross each other, the pulse is cut into so many slices in time, and they take turns.
const SLICES: usize = 64;
/// Where they do not, so many at a time go through all passes, which bounds the memory.
const BEAMLETS_AT_A_TIME: usize = 256;
/// Beamlets cross in a cell if their volumes in it add up to more than this many of its own.
const CROSSING: f64 = 1.001;

/// A seed, traced through a medium.
pub struct Extractor<'a> {
    seed: &'a Seed,
    cells: &'a Cells<'a>,
    launcher: Launcher<'a>,
    traced: Traced,
    wavelength_nm: f64,
    sigma: Vec<CrossSections>,
    is_shared: Vec<bool>,
    map_pixels: usize,
}

/// An extraction, and what it adds to the balance of energy.
pub struct Extracted {
    pub extraction: Extraction,
    /// The heat that each cell received.
    pub heat_j: Vec<f64>,
    /// What the pulse gained in the cells.
    pub gained_j: f64,
}

/// An evenly bright part of a beamlet, while the pulse passes.
#[derive(Clone)]
struct Path<'a> {
    entries: &'a [Entry],
    /// Its share of the beamlet's cross section, and so of each entry's volume.
    area_share: f64,
    /// What faces leave of the light before each entry, and after the last.
    kept: Rc<[f64]>,
    /// Each entry keeps its own part of a cell from pass to pass, since ions do not move.
    excited: Vec<f64>,
}

impl<'a> Path<'a> {
    fn new(beamlet: &'a Beamlet, excited: &[f64]) -> Self {
        let at_first = |(kept, entries): (f64, &[Entry])| {
            std::iter::once(kept)
                .chain(std::iter::repeat(1.0))
                .take(entries.len())
        };
        Self {
            entries: &beamlet.entries,
            area_share: 1.0,
            kept: beamlet
                .stages()
                .flat_map(at_first)
                .chain([beamlet.through])
                .collect(),
            excited: beamlet
                .entries
                .iter()
                .map(|entry| excited[entry.cell as usize])
                .collect(),
        }
    }
}

/// The photons of one path.
struct Light<'a> {
    path: Path<'a>,
    /// The index of its patch.
    patch: usize,
    /// One number for each slice in time.
    photons: Vec<f64>,
}

/// The cells while the pulse passes.
#[derive(Clone)]
struct State {
    excited: Vec<f64>,
    /// The photons that each cell's bulk loss has taken.
    absorbed: Vec<f64>,
    gained: f64,
}

impl<'a> Extractor<'a> {
    pub fn new(
        medium: &'a Medium,
        cells: &'a Cells,
        seed: &'a Seed,
        probe_nm: f64,
        map_pixels: usize,
        progress: &Progress,
        warnings: &mut Vec<String>,
    ) -> Result<Self, AmplifierError> {
        let blame = |fault: Fault| fault.of(Subject::Seed);
        let wavelength_nm = seed.wavelength_nm.unwrap_or(probe_nm);
        let launcher = Launcher::new(medium, &seed.beam).map_err(blame)?;
        let traced = launcher.trace(purpose(wavelength_nm), Subject::Seed, progress)?;
        if traced.patches.is_empty() {
            return Err(blame(Fault::new("centre_cm", "it misses the medium")));
        }
        traced.warn_of_entry("the seed", warnings);
        let mut covered_cm3 = vec![0.0; cells.all.len()];
        let mut is_shared = vec![false; cells.all.len()];
        for entry in traced
            .patches
            .iter()
            .flat_map(|patch| &patch.beamlets)
            .flat_map(|beamlet| &beamlet.entries)
        {
            let cell = entry.cell as usize;
            covered_cm3[cell] += f64::from(entry.volume_cm3);
            is_shared[cell] = covered_cm3[cell] > CROSSING * cells.all[cell].volume_cm3;
        }
        Ok(Self {
            seed,
            cells,
            launcher,
            traced,
            wavelength_nm,
            sigma: cells.cross_sections(wavelength_nm),
            is_shared,
            map_pixels,
        })
    }

    pub fn time_s(&self) -> f64 {
        self.seed.time_s
    }

    pub fn extract(
        &self,
        excited: &[f64],
        progress: &Progress,
    ) -> Result<Extracted, AmplifierError> {
        let photon_j = photon_energy_j(self.wavelength_nm);
        let input_energy_j = match self.seed.strength {
            SeedStrength::PeakFluence(fluence_j_per_cm2) => {
                fluence_j_per_cm2 * self.traced.area_cm2
            }
            SeedStrength::Energy(energy_j) => energy_j,
        };
        // A collimated beam has one beamlet in each patch that lets light in.
        let (patches, beamlets): (Vec<&Patch>, Vec<&Beamlet>) = self
            .traced
            .patches
            .iter()
            .filter_map(|patch| Some((patch, patch.beamlets.first()?)))
            .unzip();
        let slices = if self.is_shared.contains(&true) {
            SLICES
        } else {
            1
        };
        let slice_of =
            |beamlet: &&Beamlet| beamlet.share * input_energy_j / photon_j / slices as f64;
        let lights_of = |patch: usize| {
            let parts = self.paths(patches[patch], Path::new(beamlets[patch], excited));
            let photons = slice_of(&beamlets[patch]);
            parts.into_iter().map(move |(path, share)| Light {
                path,
                patch,
                photons: vec![share * photons; slices],
            })
        };
        let mut state = State {
            excited: excited.to_vec(),
            absorbed: vec![0.0; excited.len()],
            gained: 0.0,
        };

        let mut pass_energies_j = vec![0.0; self.seed.passes];
        let mut outputs_j = vec![0.0; patches.len()];
        let at_a_time = match slices {
            1 => BEAMLETS_AT_A_TIME,
            _ => patches.len(),
        };
        for first in (0..patches.len()).step_by(at_a_time) {
            let group = (first..patches.len()).take(at_a_time);
            let mut lights = Vec::from_iter(group.flat_map(lights_of));
            for (pass, energy_j) in pass_energies_j.iter_mut().enumerate() {
                for slice in 0..slices {
                    progress.check()?;
                    for Light { path, photons, .. } in &mut lights {
                        photons[slice] = self.cross(path, pass, photons[slice], &mut state);
                        *energy_j += photon_j * photons[slice];
                    }
                }
            }
            for light in lights {
                outputs_j[light.patch] += photon_j * light.photons.iter().sum::<f64>();
            }
        }

        // What a patch would put out, were it as bright as one of its points.
        let mut unused = state.clone();
        let mut output_j = |patch: usize, brightness: f64| {
            if slices > 1 {
                return brightness * outputs_j[patch];
            }
            let mut path = Path::new(beamlets[patch], excited);
            let pass = |photons, pass| self.cross(&mut path, pass, photons, &mut unused);
            photon_j * (0..self.seed.passes).fold(brightness * slice_of(&beamlets[patch]), pass)
        };
        let fluence_map = self.fluence_map(&patches, &mut output_j);
        let has_cut_wings = self.has_cut_wings(&patches, &outputs_j, output_j);

        let cells = &self.cells.all;
        let heat_of = |(index, cell): (usize, &Cell)| {
            cell.ions * (excited[index] - state.excited[index]) * (cell.stored_j - photon_j)
                + state.absorbed[index] * photon_j
        };
        let heat_j = cells.iter().enumerate().map(heat_of).collect();
        let (stored_before_j, missed_energy_j) = (
            self.cells.stored_energy_j(excited),
            input_energy_j * self.traced.missed,
        );
        let added_j = pass_energies_j[self.seed.passes - 1] - (input_energy_j - missed_energy_j);
        let extraction = Extraction {
            time_s: self.seed.time_s,
            wavelength_nm: self.wavelength_nm,
            input_energy_j,
            missed_energy_j,
            pass_energies_j,
            stored_before_j,
            stored_after_j: self.cells.stored_energy_j(&state.excited),
            efficiency: if stored_before_j > 0.0 {
                added_j / stored_before_j
            } else {
                0.0
            },
            fluence_map,
            excited: state.excited,
            has_cut_wings,
        };
        Ok(Extracted {
            extraction,
            heat_j,
            gained_j: state.gained * photon_j,
        })
    }

    /// The parts of a patch's `whole` path that saturate alike, each with its share of the light.
    /// At its mean brightness, a patch on the edge of a beam would drain the ions outside.
    fn paths<'p>(&self, patch: &Patch, whole: Path<'p>) -> Vec<(Path<'p>, f64)> {
        let shades = self.launcher.shades(patch);
        let light: f64 = shades.iter().map(|shade| shade.share * shade.value).sum();
        if !light.is_normal() {
            return vec![(whole, 1.0)];
        }
        let part = |Shade { share, value }| {
            let path = Path {
                area_share: share,
                ..whole.clone()
            };
            (path, share * value / light)
        };
        shades.into_iter().map(part).collect()
    }

    /// Takes photons from the end of the last pass through this one.
    fn cross(&self, path: &mut Path, pass: usize, mut photons: f64, state: &mut State) -> f64 {
        if pass > 0 {
            photons *= 1.0 - self.seed.loss_per_pass;
        }
        let (is_backwards, count) = (self.seed.alternate && pass % 2 == 1, path.entries.len());
        for step in 0..count {
            let (index, before) = if is_backwards {
                (count - 1 - step, count - step)
            } else {
                (step, step)
            };
            photons = self.amplify(
                &path.entries[index],
                path.area_share,
                photons * path.kept[before],
                &mut path.excited[index],
                state,
            );
        }
        photons * path.kept[if is_backwards { 0 } else { count }]
    }

    /// One entry, with half of its bulk loss on either side.
    fn amplify(
        &self,
        entry: &Entry,
        area_share: f64,
        arriving: f64,
        part: &mut f64,
        state: &mut State,
    ) -> f64 {
        let index = entry.cell as usize;
        let (cell, length_cm, volume_cm3) = (
            &self.cells.all[index],
            f64::from(entry.length_cm),
            area_share * f64::from(entry.volume_cm3),
        );
        let sigma = self.sigma[cell.kind as usize];
        let half_kept = (-0.5 * cell.loss_per_cm * length_cm).exp();
        let entering = arriving * half_kept;
        let mut amplified = entering;
        let saturation = volume_cm3 / (length_cm * (sigma.emission_cm2 + sigma.absorption_cm2));
        if saturation.is_normal() {
            let excited = if self.is_shared[index] {
                state.excited[index]
            } else {
                *part
            };
            let exponent = (cell.gain_per_cm(sigma, excited) + cell.loss_per_cm) * length_cm;
            amplified = saturation * frantz_nodvik(entering / saturation, exponent);
            let emitted = amplified - entering;
            *part = (*part - emitted / (cell.ions_per_cm3 * volume_cm3)).clamp(0.0, 1.0);
            state.excited[index] = (state.excited[index] - emitted / cell.ions).clamp(0.0, 1.0);
        }
        state.absorbed[index] += (arriving + amplified) * (1.0 - half_kept);
        state.gained += amplified * half_kept - arriving;
        amplified * half_kept
    }
}

/// ln(1 + G (eˣ − 1)) for G = exp(`exponent`), free of overflow.
fn frantz_nodvik(x: f64, exponent: f64) -> f64 {
    let logarithm = exponent + x + (-(-x).exp_m1()).ln();
    logarithm.max(0.0) + (-logarithm.abs()).exp().ln_1p()
}

pub fn purpose(wavelength_nm: f64) -> Purpose<'static> {
    Purpose {
        wavelength_nm,
        returns: &[],
        return_path: ReturnPath::Retrace,
        resolves_profile: true,
    }
}

/// Checks what needs no medium.
pub fn check(seed: &Seed) -> Result<(), Fault> {
    let (SeedStrength::PeakFluence(strength) | SeedStrength::Energy(strength)) = seed.strength;
    check_strength(strength)?;
    let passes = seed.passes as f64;
    require(
        "passes",
        passes,
        (1.0..=MOST_PASSES).contains(&passes),
        "from 1 to 10000",
    )?;
    share("loss_per_pass", seed.loss_per_pass)?;
    if seed.beam.divergence != Divergence::None {
        return Err(Fault::new("divergence", "a seed must be collimated"));
    }
    seed.wavelength_nm.map_or(Ok(()), check_wavelength)?;
    check_beam(&seed.beam)
}
