//! Extraction by a short pulse.

mod fluence;
mod paths;

use photora_medium::{Medium, photon_energy_j};
use photora_runtime::Progress;

use self::paths::{Course, Path, State};
use crate::beam::Divergence;
use crate::cells::{Cell, Cells};
use crate::error::{
    AmplifierError, Fault, Subject, check_strength, check_wavelength, require, share,
};
use crate::history::Extraction;
use crate::input::{ReturnPath, Seed, SeedStrength};
use crate::optics::{Beamlet, Launcher, Patch, Purpose, Traced, check_beam};

const MOST_PASSES: f64 = 10_000.0;
/// Where beamlets cross each other, the pulse is cut into so many slices in time, and they take turns.
const SLICES: usize = 64;
/// Where they do not, so many at a time go through all passes, which bounds the memory.
const BEAMLETS_AT_A_TIME: usize = 256;
/// A run warns if more than this share of the seed is reflected in coarse cells.
const COARSELY_FOLDED: f64 = 0.05;

/// A seed, traced through a medium.
pub struct Extractor<'a> {
    seed: &'a Seed,
    cells: &'a Cells<'a>,
    launcher: Launcher<'a>,
    traced: Traced,
    wavelength_nm: f64,
    course: Course<'a>,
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

/// The photons of one path.
struct Light<'a> {
    path: Path<'a>,
    /// The index of its patch.
    patch: usize,
    /// One number for each slice in time.
    photons: Vec<f64>,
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
        let beamlets = || traced.patches.iter().flat_map(|patch| &patch.beamlets);
        let folded = beamlets().map(|beamlet| beamlet.share * beamlet.coarsely_folded);
        if folded.sum::<f64>() > COARSELY_FOLDED {
            warnings.push("the seed crosses itself in cells that are too coarse for it: where faces reflect it, make them a third of its width or less".into());
        }
        let course = Course::new(seed, cells, wavelength_nm, beamlets());
        Ok(Self {
            seed,
            cells,
            launcher,
            traced,
            wavelength_nm,
            course,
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
        let photons_of = |patch: usize| beamlets[patch].share * input_energy_j / photon_j;
        let path_of = |patch: usize| Path::new(beamlets[patch], excited);
        let lights_of = |patch: usize, slices: usize| {
            let parts = self.shades(patches[patch], path_of(patch));
            parts.into_iter().map(move |(path, share)| Light {
                path,
                patch,
                photons: vec![share * photons_of(patch) / slices as f64; slices],
            })
        };
        let (crossed, apart): (Vec<usize>, Vec<usize>) =
            (0..patches.len()).partition(|&patch| self.course.is_crossed(beamlets[patch]));
        let groups = apart.chunks(BEAMLETS_AT_A_TIME).map(|group| (group, 1));

        let mut state = State::new(excited, !crossed.is_empty());
        let mut pass_energies_j = vec![0.0; self.seed.passes];
        let mut outputs_j = vec![0.0; patches.len()];
        for (group, slices) in groups.chain([(&crossed[..], SLICES)]) {
            let mut lights =
                Vec::from_iter(group.iter().flat_map(|&patch| lights_of(patch, slices)));
            for (pass, energy_j) in pass_energies_j.iter_mut().enumerate() {
                for slice in 0..slices {
                    progress.check()?;
                    for Light { path, photons, .. } in &mut lights {
                        photons[slice] = self.course.cross(path, pass, photons[slice], &mut state);
                        *energy_j += photon_j * photons[slice];
                    }
                }
            }
            for light in lights {
                outputs_j[light.patch] += photon_j * light.photons.iter().sum::<f64>();
            }
        }

        let mut unused = State::new(excited, false);
        let mut alone_j = |mut path: Path, photons: f64| {
            let pass = |photons, pass| self.course.cross(&mut path, pass, photons, &mut unused);
            photon_j * (0..self.seed.passes).fold(photons, pass)
        };
        // What crossing light leaves of each patch's output.
        let mut left = vec![1.0; patches.len()];
        for patch in crossed {
            let alone = lights_of(patch, 1).map(|light| alone_j(light.path, light.photons[0]));
            left[patch] = outputs_j[patch] / alone.sum::<f64>().max(f64::MIN_POSITIVE);
        }
        // What a patch would put out, were it as bright as one of its points.
        let mut output_j = |patch: usize, brightness: f64| {
            left[patch] * alone_j(path_of(patch), brightness * photons_of(patch))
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
    fn shades<'p>(&self, patch: &Patch, whole: Path<'p>) -> Vec<(Path<'p>, f64)> {
        let shades = self.launcher.shades(patch);
        let light: f64 = shades.iter().map(|shade| shade.share * shade.value).sum();
        if !light.is_normal() {
            return vec![(whole, 1.0)];
        }
        (shades.into_iter())
            .map(|shade| {
                (
                    whole.narrowed(shade.share),
                    shade.share * shade.value / light,
                )
            })
            .collect()
    }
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
