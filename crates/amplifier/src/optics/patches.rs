//! Cuts the lit faces into patches whose light may share one attenuation, and traces them.

use std::ops::ControlFlow::{self, Break, Continue};

use photora_medium::{Beyond, BoundaryFace, fresnel_reflectance};

use super::aim::{self, GRAZING};
use super::beamlet::{self, Beamlet};
use super::pass::{Leg, Pass, Tracer};
use super::polygon::{Linear, Point, SLIVER, Triangle, area, between};
use super::shadows::Shadows;
use super::size::HOPELESS_ENTRIES;
use super::tube::{Door, Tube};
use super::{Launcher, Patch, Purpose};
use crate::beam::EntryLoss;
use crate::input::ReturnPath;
use crate::sample;
use crate::vector::{Vector, along, dot, length, refracted, scaled};

/// Patches darker than this share of the peak are left out.
pub const DARK: f64 = 1e-7;
/// The profile at a corner is taken this share of the way to the centroid.
const INSIDE: f64 = 1e-7;
/// A face is halved at most this often to match the cells behind it.
const MOST_HALVINGS_FOR_CELLS: u32 = 8;
/// A seed's patch is cut at most this often along the edges of what faces clip from it.
const MOST_CUTS: u32 = 4;
/// A clip does not count below this share of the patch, or this of the whole beam.
const LEAST_CLIP: [f64; 2] = [1e-4, 1e-7];
/// The most rings of directions that stand for a divergence: 150 directions.
const MOST_RINGS: f64 = 5.0;
/// The size of a beam is estimated from so many faces, or from fewer if they have so many entries.
const SAMPLED_FACES: usize = 256;
const SAMPLED_ENTRIES: f64 = 1e5;
/// The lit share of the faces near a beam is taken when so many lit ones are found.
const COUNTED_FACES: usize = 4096;

/// The tracing of one beam.
pub struct Job<'a> {
    launcher: &'a Launcher<'a>,
    purpose: Purpose<'a>,
    tracer: Tracer<'a>,
    /// The directions outside the medium.
    directions: Vec<Vector>,
    /// How far divergence takes a ray from its beamlet's axis.
    spread_cm: f64,
    /// The square root of the beam's area.
    width_cm: f64,
}

/// About how many faces a beam lights, and some that are evenly spread among them.
pub struct LitFaces {
    sample: Vec<(u32, BoundaryFace)>,
    pub count: usize,
}

/// A triangle on a lit face, before it is traced.
struct Source<'a> {
    number: u32,
    face: &'a BoundaryFace,
    corners: Triangle,
    cuts: u32,
}

/// A triangle that needs no more halving, with its light just inside the face.
struct Scouted {
    corners: Triangle,
    brightness: f64,
    /// One for each direction.
    legs: Vec<Leg>,
    /// The first two passes of the first direction.
    passes: Vec<Pass>,
    /// Whether all directions stay close enough to be one beamlet.
    is_narrow: bool,
}

/// Takes the parts of a triangle, until it wants no more.
type Taker<'a> = dyn FnMut(Scouted) -> ControlFlow<()> + 'a;

impl<'a> Job<'a> {
    pub fn new(launcher: &'a Launcher<'a>, purpose: Purpose<'a>) -> Self {
        let Launcher {
            medium,
            beam,
            aim,
            footprint,
        } = launcher;
        let [least, greatest] = medium.mesh().bounds_cm();
        let depth_cm = dot(along(greatest, least, -1.0), aim.heading().map(f64::abs));
        let index = medium.index_of(launcher.face(aim.aperture.face(0)).1.cell as usize);
        let passes = if purpose.return_path == ReturnPath::Mirror {
            1 + purpose.returns.len()
        } else {
            1
        };
        let spread_cm = depth_cm * passes as f64 * aim::sine_of(beam.divergence) / index;
        let lit_cm2: f64 = (aim.aperture.sheets().iter().map(|sheet| sheet.area_cm2)).sum();
        let width_cm = footprint.area_cm2().unwrap_or(lit_cm2).min(lit_cm2).sqrt();
        // The images of the beam in neighbouring directions must overlap, or share a cell.
        let blur_cm = (0.2 * width_cm).max((lit_cm2 / aim.aperture.face_count() as f64).sqrt());
        let rings = (spread_cm / blur_cm).ceil().clamp(1.0, MOST_RINGS) as usize;
        let mut tracer = Tracer::new(*medium, purpose.wavelength_nm, purpose.return_path);
        tracer.seed_width_cm = purpose.resolves_profile.then(|| {
            let reach_cm = footprint.reach_cm((-2.0_f64).exp());
            reach_cm.map_or(f64::INFINITY, |[across, up]| 2.0 * across.min(up))
        });
        Self {
            launcher,
            purpose,
            tracer,
            directions: aim.directions(beam.divergence, rings),
            spread_cm,
            width_cm,
        }
    }

    /// A job that serves only for [`Self::expected_entries`].
    pub fn for_estimate(launcher: &'a Launcher<'a>, purpose: Purpose<'a>) -> Self {
        let mut job = Self::new(launcher, purpose);
        job.tracer.is_estimate = true;
        job
    }

    pub fn patches(&self, face: &(u32, BoundaryFace), shadows: &Shadows) -> Vec<Patch> {
        let mut patches = Vec::new();
        let is_bright = |source: &Source| self.brightness(source.corners).is_some();
        for source in self.sources(face).filter(is_bright) {
            for corners in shadows.lit_parts(source.face, source.corners) {
                let _ = self.divide(&Source { corners, ..source }, 0, &mut |scouted| {
                    patches.push(self.patch(scouted));
                    Continue(())
                });
            }
        }
        patches
    }

    /// The faces that the profile does not leave dark.
    pub fn lit_faces(&self) -> LitFaces {
        // One value is much quicker than a mean.
        let is_lit = |corners: Triangle| {
            self.launcher.footprint.value(centroid(corners)) > DARK
                || self.brightness(corners).is_some()
        };
        let Launcher {
            medium,
            aim,
            footprint,
            ..
        } = self.launcher;
        let reach_cm = footprint.reach_cm(DARK);
        let near = (aim.aperture).near(medium.mesh(), |point| aim.label(point), reach_cm);
        let (mut sample, mut tried) = (Vec::new(), 0);
        for rank in sample::evenly(near.count) {
            let face = self.launcher.face(near.face(rank));
            tried += 1;
            if self.sources(&face).any(|source| is_lit(source.corners)) {
                sample.push(face);
            }
            if sample.len() == COUNTED_FACES {
                break;
            }
        }
        let count = (sample.len() as u64 * near.count as u64 / tried.max(1)) as usize;
        LitFaces { sample, count }
    }

    /// About how many entries the beam will have, from the first passes behind some of its `lit`
    /// faces. Each entry counts `scale` times.
    pub fn expected_entries(&self, lit: &LitFaces, scale: f64) -> f64 {
        let returns = self.purpose.returns.iter();
        let passes = 1 + returns.take_while(|&&kept| kept > 0.0).count();
        let (mut faces, mut seen, mut expected) = (0, 0.0, 0.0);
        while faces < (lit.count / 8).clamp(1, SAMPLED_FACES) && seen < SAMPLED_ENTRIES {
            let face = lit.sample.get(faces);
            faces += 1;
            for source in face.into_iter().flat_map(|face| self.sources(face)) {
                let rest = self.divide(&source, 0, &mut |scouted| {
                    let (scouted_passes, legs) = (scouted.passes.len(), scouted.legs.len());
                    if scouted_passes > 0 {
                        let entries = scale * Beamlet::new(scouted.passes).entries.len() as f64;
                        let beamlets = if scouted.is_narrow { 1 } else { legs };
                        seen += entries;
                        expected += entries * (beamlets * passes) as f64 / scouted_passes as f64;
                    }
                    // Behind one face, trapped light can have more entries than memory holds.
                    let all = expected * lit.count as f64 / faces as f64;
                    match seen >= SAMPLED_ENTRIES && all >= HOPELESS_ENTRIES {
                        true => Break(()),
                        false => Continue(()),
                    }
                });
                if rest.is_break() {
                    break;
                }
            }
        }
        expected * lit.count as f64 / faces as f64
    }

    /// The triangles of a face.
    fn sources<'f>(
        &self,
        (number, face): &'f (u32, BoundaryFace),
    ) -> impl Iterator<Item = Source<'f>> {
        let label = |corner: usize| self.launcher.aim.label(face.corners_cm[corner]);
        (2..face.corners_cm.len()).map(move |last| Source {
            number: *number,
            face,
            corners: [0, last - 1, last].map(label),
            cuts: 0,
        })
    }

    /// The mean of the profile over a triangle, unless it is dark.
    fn brightness(&self, corners: Triangle) -> Option<f64> {
        let brightness = self.launcher.footprint.mean(corners);
        // A seed's wings may grow bright, and a patch there is far brighter at one end than on the mean.
        let dark = if self.purpose.resolves_profile {
            0.01 * DARK
        } else {
            DARK
        };
        let is_dark = brightness * area(corners) <= dark * area(corners).min(self.width_cm.powi(2));
        (!is_dark).then_some(brightness)
    }

    /// Halves a triangle until its light may share one attenuation, and hands on each part.
    fn divide(&self, source: &Source, halvings: u32, take: &mut Taker) -> ControlFlow<()> {
        let (footprint, corners) = (&self.launcher.footprint, source.corners);
        let Some(brightness) = self.brightness(corners) else {
            return Continue(());
        };
        // Just inside, so that rounding does not decide where a sharp edge runs through a corner.
        let middle = centroid(corners);
        let values = corners.map(|corner| footprint.value(between(corner, middle, INSIDE)));
        let brightest = values.into_iter().fold(brightness, f64::max);
        let contrast = brightest - values.into_iter().fold(brightness, f64::min);
        let (size_cm, halves) = halved(corners);
        let divide = |take: &mut Taker| {
            halves.into_iter().try_for_each(|corners| {
                self.divide(&Source { corners, ..*source }, halvings + 1, take)
            })
        };
        // A patch much wider than the beam could hold all of it unseen.
        let hides_beam = size_cm > self.width_cm && brightness < 0.999;
        let is_uneven = contrast > 0.3 * brightest + 0.003 && size_cm > self.width_cm / 40.0;
        if self.purpose.resolves_profile && (hides_beam || is_uneven) {
            return divide(take);
        }

        let sum: f64 = values.iter().sum();
        // All shades of a seed take the same lengths in the cells, so its brightness must not weight them.
        let density = if sum > 1e-3 * brightness && !self.purpose.resolves_profile {
            Linear::through(corners, values.map(|value| 3.0 * brightness * value / sum))
        } else {
            Linear([brightness, 0.0, 0.0])
        };
        let legs: Vec<Leg> = self
            .directions
            .iter()
            .filter_map(|&direction| self.enter(source, direction, density))
            .collect();
        let is_wide = |cell_cm: f64| size_cm > 2.0 * cell_cm && halvings < MOST_HALVINGS_FOR_CELLS;
        // One ray often shows what a scout would, in a hundredth of the cells.
        if let Some(leg) = legs.first().filter(|_| self.tracer.is_estimate)
            && is_wide(self.narrowest_cell_cm(&[self.tracer.along_axis(leg)]))
        {
            return divide(take);
        }
        let scouted = self.passes(
            Vec::from_iter(legs.first().cloned()),
            &self.purpose.returns[..self.purpose.returns.len().min(1)],
        );
        let is_cut_short = scouted.iter().any(|pass| self.tracer.is_cut_short(pass));
        if !is_cut_short && !scouted.iter().all(beamlet::is_single_file) {
            let cell_cm = self.narrowest_cell_cm(&scouted);
            if is_wide(cell_cm) || ((hides_beam || contrast > 0.3) && size_cm > 0.7 * cell_cm) {
                return divide(take);
            }
        }
        if let Some(parts) = scouted
            .first()
            .and_then(|pass| self.cut_at_clip(source, pass))
        {
            let cuts = source.cuts + 1;
            return parts.into_iter().try_for_each(|corners| {
                self.divide(
                    &Source {
                        corners,
                        cuts,
                        ..*source
                    },
                    halvings,
                    take,
                )
            });
        }
        take(Scouted {
            corners,
            brightness,
            legs,
            passes: scouted,
            is_narrow: self.spread_cm < 2.0 * size_cm,
        })
    }

    /// A triangle in parts, if a face takes light from only some of its rays. As one, the others
    /// would suffer that loss again in every pass.
    fn cut_at_clip(&self, source: &Source, pass: &Pass) -> Option<Vec<Triangle>> {
        let whole_cm2 = area(source.corners);
        let least_cm2 = (LEAST_CLIP[0] * whole_cm2).max(LEAST_CLIP[1] * self.width_cm.powi(2));
        let clipped = pass.clipped.as_ref().filter(|clipped| {
            clipped.weight_cm2 > least_cm2 && pass.through > 0.0 && source.cuts < MOST_CUTS
        })?;
        let (within, mut parts) = clipped.section.cut(source.corners);
        parts.extend(within.triangles());
        parts.retain(|&part| area(part) > SLIVER * whole_cm2);
        Some(parts)
    }

    /// Traces all directions and passes.
    fn patch(&self, scouted: Scouted) -> Patch {
        let legs = scouted.legs;
        let groups = if legs.is_empty() {
            Vec::new()
        } else if legs.len() == 1 && self.purpose.returns.len() <= 1 {
            vec![scouted.passes]
        } else if scouted.is_narrow {
            vec![self.passes(legs, self.purpose.returns)]
        } else {
            legs.into_iter()
                .map(|leg| self.passes(vec![leg], self.purpose.returns))
                .collect()
        };
        Patch {
            corners: scouted.corners,
            brightness: scouted.brightness,
            beamlets: groups.into_iter().map(Beamlet::new).collect(),
        }
    }

    /// The light of one direction just inside the face, if any enters.
    fn enter(&self, source: &Source, direction: Vector, density: Linear) -> Option<Leg> {
        let Launcher {
            medium, beam, aim, ..
        } = self.launcher;
        let inward = scaled(source.face.normal, -1.0);
        let surface = medium.surface_of(source.number as usize);
        let index = surface
            .inside_index
            .unwrap_or(medium.index_of(source.face.cell as usize));
        let inside = refracted(direction, inward, surface.outside_index, index)
            .filter(|_| dot(direction, inward) > GRAZING)?;
        let loss = match beam.entry_loss {
            EntryLoss::None => 0.0,
            EntryLoss::Fresnel => {
                fresnel_reflectance(dot(direction, inward), surface.outside_index, index)
            }
            EntryLoss::Surface => {
                surface.reflectance(dot(inside, inward), self.purpose.wavelength_nm, index)
            }
            EntryLoss::Constant(loss) => loss,
        };
        let tube = Tube {
            section: source.corners.into_iter().collect(),
            density: density.scaled((1.0 - loss) / self.directions.len() as f64),
            start: aim.position_on(source.face),
            direction: inside,
            travelled_cm: Linear::default(),
            doors: vec![Door {
                cell: source.face.cell,
                from: Beyond::Boundary(source.number),
            }],
        };
        (loss < 1.0).then(|| Leg::new(tube, inward))
    }

    fn passes(&self, mut legs: Vec<Leg>, returns: &[f64]) -> Vec<Pass> {
        let mut passes = Vec::new();
        while !legs.is_empty() {
            let pass;
            (pass, legs) = self
                .tracer
                .trace(legs, returns.get(passes.len()).copied().unwrap_or(0.0));
            passes.push(pass);
        }
        passes
    }

    /// The least width, across the beam, of the cells that some passes cross.
    fn narrowest_cell_cm(&self, passes: &[Pass]) -> f64 {
        let (mesh, frame) = (self.launcher.medium.mesh(), self.launcher.aim.frame);
        let mut cells: Vec<u32> = passes
            .iter()
            .flat_map(|pass| &pass.chunks)
            .map(|chunk| chunk.cell)
            .collect();
        cells.sort_unstable();
        cells.dedup();
        let width_cm = |&cell: &u32| {
            let points: Vec<Point> = mesh
                .cell_points(cell as usize)
                .into_iter()
                .map(|point| frame.across(mesh.point_cm(point as usize)))
                .collect();
            points
                .iter()
                .flat_map(|a| points.iter().map(|b| distance(*a, *b)))
                .fold(0.0, f64::max)
        };
        cells.iter().map(width_cm).fold(f64::INFINITY, f64::min)
    }
}

fn centroid([a, b, c]: Triangle) -> Point {
    between(between(a, b, 0.5), c, 1.0 / 3.0)
}

fn distance(a: Point, b: Point) -> f64 {
    length([a[0] - b[0], a[1] - b[1], 0.0])
}

/// A triangle's longest edge, and the two triangles that halve it.
fn halved(mut corners: Triangle) -> (f64, [Triangle; 2]) {
    let edge_cm = |first: usize| distance(corners[first], corners[(first + 1) % 3]);
    let longest = (1..3).fold(0, |longest, edge| {
        if edge_cm(edge) > edge_cm(longest) {
            edge
        } else {
            longest
        }
    });
    corners.rotate_left(longest);
    let [a, b, c] = corners;
    let middle = between(a, b, 0.5);
    (distance(a, b), [[a, middle, c], [middle, b, c]])
}
