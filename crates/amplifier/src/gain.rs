//! Small-signal gain along the probe, and across the medium.

use std::f64::consts::TAU;

use photora_medium::{CrossSections, Medium, Mesh, photon_energy_j};
use photora_runtime::Progress;
use rayon::prelude::*;

use crate::cells::Cells;
use crate::columns::total;
use crate::error::{AmplifierError, Fault, Subject, check_wavelength, finite, require};
use crate::history::Map;
use crate::input::Probe;
use crate::sample;
use crate::vector::{Frame, Vector, along, dot, length, scaled, unit};

/// The probe is the mean of so many lines on a tiny circle, so that on an edge it favours no cell.
const LINES_AROUND: usize = 60;
/// That circle's radius, relative to the mesh.
const CIRCLE: f64 = 1e-6;
const MOST_PIXELS: f64 = 1024.0;
/// The cells on all the lines of the map, at 16 bytes each.
const MOST_CROSSINGS: usize = 100_000_000;
/// So many are traced between two looks at the interrupt, and at most so many for the estimate.
const CROSSINGS_AT_A_TIME: usize = 1 << 18;

/// The cells on a line, with the length in each.
type Chord = Vec<(u32, f64)>;

/// The lines on which the gain is taken.
pub struct GainProbe<'a> {
    cells: &'a Cells<'a>,
    pub wavelength_nm: f64,
    pub position_cm: Vector,
    sigma: Vec<CrossSections>,
    /// The excited fraction at which each cell's ions neither absorb nor amplify.
    transparent: Vec<f64>,
    axis: Chord,
    grid: Map,
    pixels: Vec<Chord>,
}

impl<'a> GainProbe<'a> {
    pub fn new(
        medium: &Medium,
        cells: &'a Cells,
        probe: &Probe,
        progress: &Progress,
        warnings: &mut Vec<String>,
    ) -> Result<Self, AmplifierError> {
        let of_probe = |fault: Fault| fault.of(Subject::Probe);
        let sight = Sight::new(&medium.mesh, probe).map_err(of_probe)?;
        let wavelength_nm = probe
            .wavelength_nm
            .unwrap_or_else(|| emission_peak_nm(medium, cells));
        check_wavelength(wavelength_nm).map_err(of_probe)?;
        let sigma = cells.cross_sections(wavelength_nm);
        if sigma.iter().all(|sigma| sigma.emission_cm2 == 0.0) {
            warnings.push(format!(
                "no ion has an emission cross section at the probe's {wavelength_nm} nm"
            ));
        }

        let position_cm = probe
            .position_cm
            .unwrap_or_else(|| default_position_cm(medium, cells, &sight, warnings));
        let chords: Vec<Chord> = sight.around(position_cm).map_err(of_probe)?.collect();
        let mut parts = chords.concat();
        parts.sort_by_key(|part| part.0);
        let mean = |parts: &[(u32, f64)]| {
            (
                parts[0].0,
                parts.iter().map(|part| part.1).sum::<f64>() / chords.len() as f64,
            )
        };
        let axis = parts.chunk_by(|a, b| a.0 == b.0).map(mean).collect();

        let grid = sight.grid(probe.map_pixels);
        let pixels = map_chords(
            grid.values.len(),
            |pixel| sight.chord(grid.centre_cm(pixel)),
            progress,
        )?;
        let transparency = |sigma: CrossSections| {
            if sigma.emission_cm2 > 0.0 {
                sigma.absorption_cm2 / (sigma.absorption_cm2 + sigma.emission_cm2)
            } else {
                1.0
            }
        };
        let transparent = cells
            .all
            .iter()
            .map(|cell| transparency(sigma[cell.kind as usize]))
            .collect();
        Ok(Self {
            cells,
            wavelength_nm,
            position_cm,
            sigma,
            transparent,
            axis,
            grid,
            pixels,
        })
    }

    fn gain_along(&self, chord: &Chord, excited: &[f64]) -> f64 {
        let part = |&(index, length_cm): &(u32, f64)| {
            let cell = &self.cells.all[index as usize];
            length_cm * cell.gain_per_cm(self.sigma[cell.kind as usize], excited[index as usize])
        };
        chord.iter().map(part).sum::<f64>().exp().min(f64::MAX)
    }

    pub fn gain(&self, excited: &[f64]) -> f64 {
        self.gain_along(&self.axis, excited)
    }

    pub fn map(&self, excited: &[f64]) -> Map {
        Map {
            values: self
                .pixels
                .iter()
                .map(|chord| self.gain_along(chord, excited))
                .collect(),
            ..self.grid.clone()
        }
    }

    /// hν Σ N V (β − σₐ / (σₑ + σₐ)), over the cells that are above transparency.
    pub fn extractable_energy_j(&self, excited: &[f64]) -> f64 {
        let above = total(
            [&self.cells.columns.ions, excited, &self.transparent],
            |[ions, excited, transparent]| ions * (excited - transparent).max(0.0),
        );
        photon_energy_j(self.wavelength_nm) * above
    }
}

/// The lines through a mesh in the direction of a probe.
struct Sight<'a> {
    mesh: &'a Mesh,
    direction: Vector,
    frame: Frame,
    size_cm: f64,
}

impl<'a> Sight<'a> {
    fn new(mesh: &'a Mesh, probe: &Probe) -> Result<Self, Fault> {
        let direction = checked_direction(probe)?;
        let [least, greatest] = mesh.bounds_cm();
        Ok(Self {
            mesh,
            direction,
            frame: Frame::around(direction),
            size_cm: length(along(greatest, least, -1.0)),
        })
    }

    fn chord(&self, [u, v]: [f64; 2]) -> Chord {
        let Self {
            mesh,
            direction,
            frame,
            size_cm,
        } = *self;
        let before = scaled(
            direction,
            dot(mesh.bounds_cm()[0], direction) - 2.0 * size_cm,
        );
        let origin = along(along(before, frame.u, u), frame.v, v);
        mesh.trace_line(origin, direction)
            .iter()
            .map(|crossing| (crossing.cell, crossing.length_cm))
            .collect()
    }

    /// The chords on a tiny circle around a point: at least one.
    fn around(&self, position_cm: Vector) -> Result<impl Iterator<Item = Chord>, Fault> {
        let ([u, v], radius_cm) = (self.frame.across(position_cm), CIRCLE * self.size_cm);
        let mut chords = (0..LINES_AROUND)
            .map(|line| (TAU * (line as f64 + 0.5) / LINES_AROUND as f64).sin_cos())
            .map(move |(sine, cosine)| self.chord([u + radius_cm * cosine, v + radius_cm * sine]))
            .filter(|chord| !chord.is_empty())
            .peekable();
        if chords.peek().is_none() {
            let direction = self.direction;
            let cause = format!(
                "the line through {position_cm:?} cm along {direction:?} misses the medium"
            );
            return Err(Fault::new("position_cm", cause));
        }
        Ok(chords)
    }

    fn grid(&self, pixels: usize) -> Map {
        let Self { mesh, frame, .. } = *self;
        let corners: Vec<u32> = match mesh {
            // The rims of the bottom and the top reach as far as all prisms.
            Mesh::Prisms(prisms) => {
                let base = prisms.base();
                let top = (base.points_cm().len() * prisms.layers()) as u32;
                let rim = base.boundary_edges().iter();
                rim.map(|&(triangle, edge)| base.triangles()[triangle as usize][usize::from(edge)])
                    .flat_map(|point| [point, point + top])
                    .collect()
            }
            Mesh::Tetrahedra(_) => (0..mesh.cell_count())
                .flat_map(|cell| mesh.cell_points(cell))
                .collect(),
        };
        let across = |point: u32| frame.across(mesh.point_cm(point as usize));
        Map::covering(frame, corners.into_iter().map(across), pixels)
    }
}

/// Refuses a probe that is placed beside the mesh, or whose map would be too large.
pub fn check_lines(mesh: &Mesh, probe: &Probe) -> Result<(), Fault> {
    let sight = Sight::new(mesh, probe)?;
    if let Some(position_cm) = probe.position_cm {
        sight.around(position_cm).map(drop)?;
    }
    let grid = sight.grid(probe.map_pixels);
    let chord = |pixel| sight.chord(grid.centre_cm(pixel));
    crossings_per_pixel(grid.values.len(), chord).map(drop)
}

/// Checks the numbers of a probe, and gives its direction as a unit vector.
pub fn checked_direction(probe: &Probe) -> Result<Vector, Fault> {
    let direction = unit(probe.direction)
        .ok_or_else(|| Fault::new("direction", "the direction must be finite and not zero"))?;
    for &coordinate in probe.position_cm.iter().flatten() {
        finite("position_cm", coordinate)?;
    }
    let pixels = probe.map_pixels as f64;
    let is_allowed = (1.0..=MOST_PIXELS).contains(&pixels);
    require("map_pixels", pixels, is_allowed, "from 1 to 1024")?;
    probe.wavelength_nm.map_or(Ok(()), check_wavelength)?;
    Ok(direction)
}

/// From a sample of the pixels. A map that would be too large is refused.
fn crossings_per_pixel(pixels: usize, chord: impl Fn(usize) -> Chord) -> Result<usize, Fault> {
    let (mut sampled, mut crossings) = (0, 0);
    for pixel in sample::evenly(pixels).take(256) {
        sampled += 1;
        crossings += chord(pixel).len();
        if crossings >= CROSSINGS_AT_A_TIME {
            break;
        }
    }
    let per_pixel = crossings.div_ceil(sampled.max(1)).max(1);
    if per_pixel * pixels > MOST_CROSSINGS {
        let cause = format!(
            "the lines of the gain map cross more than {MOST_CROSSINGS} cells in all: use fewer pixels or a coarser mesh"
        );
        return Err(Fault::new("map_pixels", cause));
    }
    Ok(per_pixel)
}

/// The chord of each pixel.
fn map_chords(
    pixels: usize,
    chord: impl Fn(usize) -> Chord + Sync,
    progress: &Progress,
) -> Result<Vec<Chord>, AmplifierError> {
    let per_pixel =
        crossings_per_pixel(pixels, &chord).map_err(|fault| fault.of(Subject::Probe))?;
    let mut chords = Vec::with_capacity(pixels);
    while chords.len() < pixels {
        progress.check()?;
        let end = pixels.min(chords.len() + CROSSINGS_AT_A_TIME.div_ceil(per_pixel));
        chords.par_extend((chords.len()..end).into_par_iter().map(&chord));
    }
    Ok(chords)
}

/// The centre of the active ions or, if the line through it meets none, that of the nearest active cell.
fn default_position_cm(
    medium: &Medium,
    cells: &Cells,
    sight: &Sight,
    warnings: &mut Vec<String>,
) -> Vector {
    let centre_cm = centre_of_ions_cm(medium, cells);
    let is_active = |cell: usize| cells.all[cell].is_active();
    let mut crossed = sight.around(centre_cm).into_iter().flatten().flatten();
    if crossed.any(|(cell, _)| is_active(cell as usize)) {
        return centre_cm;
    }
    let distance_cm = |point: &Vector| length(along(*point, centre_cm, -1.0));
    let nearest_cm = (0..cells.all.len())
        .filter(|&cell| is_active(cell))
        .map(|cell| medium.mesh.cell_centre_cm(cell))
        .min_by(|a, b| distance_cm(a).total_cmp(&distance_cm(b)))
        .unwrap_or(centre_cm);
    warnings.push(format!(
        "the line through the centre of the gain medium misses it, so the gain is taken through {nearest_cm:.4?} cm: give the probe a position"
    ));
    nearest_cm
}

/// The medium has active ions.
fn centre_of_ions_cm(medium: &Medium, cells: &Cells) -> Vector {
    let active = || {
        cells
            .all
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.is_active())
    };
    let volume_cm3: f64 = active().map(|(_, cell)| cell.volume_cm3).sum();
    active().fold([0.0; 3], |sum, (index, cell)| {
        along(
            sum,
            medium.mesh.cell_centre_cm(index),
            cell.volume_cm3 / volume_cm3,
        )
    })
}

/// The emission peak of the material with the most active ions, in the table nearest to their mean temperature.
fn emission_peak_nm(medium: &Medium, cells: &Cells) -> f64 {
    let mut sums = vec![(0.0, 0.0); medium.materials.len()];
    for (index, cell) in cells
        .all
        .iter()
        .enumerate()
        .filter(|(_, cell)| cell.is_active())
    {
        let (ions, warmth) = &mut sums[medium.cell_material[index] as usize];
        *ions += cell.ions;
        *warmth += cell.ions * medium.temperature_k[index];
    }
    let with_ions = medium
        .materials
        .iter()
        .zip(sums)
        .filter_map(|(material, sums)| Some((material.ions.as_ref()?, sums)));
    let (ions, (count, warmth)) = with_ions
        .max_by(|a, b| a.1.0.total_cmp(&b.1.0))
        .expect("the medium has active ions");
    let (table, share) = ions.bracket(warmth / count);
    let spectrum = &ions.spectra()[table + usize::from(share > 0.5)].1;
    spectrum.wavelength_nm()[spectrum.peak_row()]
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use super::{Progress, map_chords};

    #[test]
    fn a_map_is_traced_in_order_unless_it_is_too_large_or_interrupted() {
        let chord = |pixel: usize| vec![(pixel as u32, 1.0); 100];
        let chords = map_chords(6000, chord, &Progress::silent()).unwrap();
        assert_eq!(chords, Vec::from_iter((0..6000).map(chord)));

        let refused = map_chords(1 << 20, chord, &Progress::silent()).unwrap_err();
        assert!(refused.to_string().contains("use fewer pixels"));

        let stopped = Progress::silent().with_interrupt(Arc::new(AtomicBool::new(true)));
        assert!(map_chords(6000, chord, &stopped).is_err());
    }
}
