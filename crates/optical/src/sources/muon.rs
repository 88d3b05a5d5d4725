//! The gensteps of a muon, for trying a detector without Geant4.

use super::cerenkov::Radiator;
use super::genstep::{CerenkovStep, Head, Kind, Motion, ScintillationStep};
use super::line::{Line, Stretch};
use super::scintillation::COMPONENTS;
use super::world::World;
use super::{Checked, Genstep, LARGEST, Seam, constant, require, unit};
use crate::OpticalError;
use photora_detector::{Detector, Material, MaterialId};
use photora_geometry::Scene;
use photora_kernel_optical::source::Radiation;
use photora_kernel_optical::{HC_EV_NM, LIGHT_SPEED_MM_PER_NS};
use std::collections::HashMap;

const MUON_MASS_MEV: f64 = 105.658_375_5;
const MUON_PDG_CODE: i32 = 13;
/// α / ħc, the factor of the Frank–Tamm formula.
const PHOTONS_PER_EV_MM: f64 = 36.981_02;
/// A stretch is cut into steps of about this many photons, and into no more than [`MOST_STEPS`].
const PHOTONS_PER_STEP: u64 = 10_000;
const MOST_STEPS: u64 = 1000;

/// A muon that goes straight, at constant speed, from time 0 until it leaves the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Muon {
    /// Where it starts.
    pub start_mm: [f64; 3],
    /// Where it goes; of any length.
    pub direction: [f64; 3],
    /// Its kinetic energy, which sets its speed.
    pub energy_mev: f64,
    /// What it deposits in every scintillator.
    pub loss_mev_per_mm: f64,
}

impl Default for Muon {
    /// Downwards from the origin at 4 GeV, the mean at sea level, with the loss in water or plastic.
    fn default() -> Self {
        Self {
            start_mm: [0.0; 3],
            direction: [0.0, 0.0, -1.0],
            energy_mev: 4000.0,
            loss_mev_per_mm: 0.2,
        }
    }
}

/// What a muon makes.
#[derive(Clone, Debug, PartialEq)]
pub struct MuonLight {
    /// In the order of its track.
    pub gensteps: Vec<Genstep>,
    /// The face or edge that its track lay in.
    pub seam: Option<Seam>,
    /// The photons of layers that are thinner than the rounding of their position, and so cannot
    /// hold a genstep.
    pub photons_left_out: u64,
}

/// The Cerenkov and scintillation steps of a muon, for each volume that it crosses.
///
/// Photon counts are the means: the Frank–Tamm integral over the material's RINDEX, and
/// SCINTILLATIONYIELD times the energy lost. Fractions of a photon are carried on, so that the sum for
/// each process is rounded once, and that for each material is within one photon of its mean.
pub fn muon_gensteps(
    detector: &Detector,
    scene: &Scene,
    muon: &Muon,
) -> Result<MuonLight, OpticalError> {
    muon.gensteps(World { detector, scene })
        .map_err(|cause| OpticalError::Input(format!("the muon: {cause}")))
}

/// Cerenkov light, and each component of scintillation.
const PROCESSES: usize = 1 + COMPONENTS.len();

/// The light of one process in one material.
struct Glow {
    kind: Kind,
    /// Rows 4 and 5 of its gensteps.
    pattern: Genstep,
    photons_per_mm: f64,
    /// The running sum of mean photons, less those handed out.
    remainder: f64,
}

impl Glow {
    /// The whole photons of the next stretch.
    fn take(&mut self, length_mm: f64) -> u64 {
        let mean = self.remainder + self.photons_per_mm * length_mm;
        let photons = mean.round().max(0.0);
        self.remainder = mean - photons;
        photons as u64
    }
}

impl Muon {
    fn beta(&self) -> f64 {
        let gamma = 1.0 + self.energy_mev / MUON_MASS_MEV;
        (1.0 - gamma.powi(-2)).sqrt()
    }

    fn gensteps(&self, world: World) -> Checked<MuonLight> {
        let vectors = [self.start_mm, self.direction];
        require(
            vectors
                .as_flattened()
                .iter()
                .all(|value| value.abs() < LARGEST),
            || "its start and direction must be finite".into(),
        )?;
        require((1e-6..LARGEST).contains(&self.energy_mev), || {
            format!(
                "the energy {} MeV is not finite and at least 1 eV",
                self.energy_mev
            )
        })?;
        require((0.0..LARGEST).contains(&self.loss_mev_per_mm), || {
            format!(
                "the energy loss {} MeV/mm is negative or not finite",
                self.loss_mev_per_mm
            )
        })?;
        let direction = unit(self.direction.into(), "direction")?;
        world.check_inside(self.start_mm.into())?;

        let mut line = Line {
            start_mm: self.start_mm.into(),
            direction,
        };
        let seam = Seam::of(world.scene, &[line]);
        if let Some(seam) = seam {
            line.start_mm = seam.moved(self.start_mm).into();
        }
        let route = line.route(world.scene);
        require(!route.is_lost, || {
            format!(
                "it was lost {} mm from its start; check the geometry for overlaps",
                route.length_mm
            )
        })?;

        let mut glows = self.glows(world, &route.stretches)?;
        let (mut gensteps, mut photons_left_out) = (Vec::new(), 0);
        for stretch in &route.stretches {
            let material = world.material_of(stretch.node);
            for glow in glows.entry(material).or_default() {
                let photons = glow.take(stretch.length_mm);
                for (head, motion) in self.steps(&line, stretch, glow.kind, photons)? {
                    if world.material_at(motion.midpoint(&head)) == Some(material) {
                        let mut genstep = glow.pattern;
                        [genstep[0], genstep[1]] = bytemuck::cast(head);
                        [genstep[2], genstep[3]] = bytemuck::cast(motion);
                        gensteps.push(genstep);
                    } else {
                        photons_left_out += u64::from(head.photons);
                    }
                }
            }
        }
        Ok(MuonLight {
            gensteps,
            seam,
            photons_left_out,
        })
    }

    /// The processes of each material on the track. Each starts with the fraction of a photon that
    /// the materials met before it will leave over in all.
    fn glows(
        &self,
        world: World,
        stretches: &[Stretch],
    ) -> Checked<HashMap<MaterialId, Vec<Glow>>> {
        let mut lengths_mm = HashMap::<_, f64>::new();
        for stretch in stretches {
            *lengths_mm
                .entry(world.material_of(stretch.node))
                .or_default() += stretch.length_mm;
        }
        let mut remainders = [0.0; PROCESSES];
        let mut glows = HashMap::new();
        for stretch in stretches {
            let id = world.material_of(stretch.node);
            let Some(length_mm) = lengths_mm.remove(&id) else {
                continue;
            };
            let material = &world.detector.materials[id];
            let cerenkov = (self.cerenkov(material))
                .map(|(step, per_mm)| (Kind::Cerenkov, 0, bytemuck::cast(step), per_mm));
            let scintillation =
                (self.scintillation(material)?.into_iter()).map(|(step, per_mm)| {
                    let process = step.component as usize;
                    (Kind::Scintillation, process, bytemuck::cast(step), per_mm)
                });
            let glow = |(kind, process, pattern, photons_per_mm): (Kind, usize, Genstep, f64)| {
                let remainder = remainders[process];
                let mean: f64 = remainder + photons_per_mm * length_mm;
                remainders[process] = mean - mean.round();
                Glow {
                    kind,
                    pattern,
                    photons_per_mm,
                    remainder,
                }
            };
            let all = cerenkov.into_iter().chain(scintillation).map(glow);
            glows.insert(id, all.collect());
        }
        Ok(glows)
    }

    /// Cuts a stretch into steps that share its photons.
    fn steps(
        &self,
        line: &Line,
        stretch: &Stretch,
        kind: Kind,
        photons: u64,
    ) -> Checked<Vec<(Head, Motion)>> {
        require(photons / MOST_STEPS < u64::from(u32::MAX), || {
            format!("it would make {photons} photons in one volume")
        })?;
        let steps = photons.div_ceil(PHOTONS_PER_STEP).min(MOST_STEPS);
        let speed = self.beta() * LIGHT_SPEED_MM_PER_NS;
        let length_mm = stretch.length_mm / steps as f64;
        let motion = Motion {
            step_mm: (length_mm * line.direction).as_vec3().into(),
            length_mm: length_mm as f32,
            pdg_code: MUON_PDG_CODE,
            charge: -1.0,
            weight: 1.0,
            speed_mm_per_ns: speed as f32,
        };
        let head = |step: u64| {
            let distance_mm = stretch.from_mm + step as f64 * length_mm;
            Head {
                kind: kind as u32,
                track_id: 1,
                material_line: 0,
                photons: ((step + 1) * photons / steps - step * photons / steps) as u32,
                position_mm: line.at(distance_mm).as_vec3().into(),
                time_ns: (distance_mm / speed) as f32,
            }
        };
        Ok((0..steps).map(|step| (head(step), motion)).collect())
    }

    /// Rows 4 and 5 of its Cerenkov steps in `material`, and the photons per mm, if it shines.
    fn cerenkov(&self, material: &Material) -> Option<(CerenkovStep, f64)> {
        let mut knots = Vec::new();
        let radiator = Radiator::new(material, &mut knots).ok()?;
        let inverse_beta = self.beta().recip() as f32;
        let window_ev = radiator
            .range_ev(&knots)
            .map(|energy_ev| energy_ev.clamp(1e-3, 1e5));
        let radiation = Radiation {
            threshold: inverse_beta - 1.0,
            window_ev,
        };
        let source = radiator.source(&knots, radiation, bytemuck::Zeroable::zeroed())?;
        let photons_per_mm = PHOTONS_PER_EV_MM * f64::from(source.light_ev);
        let least_cosine = inverse_beta / radiator.greatest_index(&knots);
        let step = CerenkovStep {
            inverse_beta,
            wavelength_nm: [1, 0].map(|end| HC_EV_NM as f32 / window_ev[end]),
            bounds: [least_cosine, 1.0 - least_cosine * least_cosine],
            yields_per_mm: [photons_per_mm as f32; 2],
            end_speed_mm_per_ns: (self.beta() * LIGHT_SPEED_MM_PER_NS) as f32,
            ..Default::default()
        };
        Some((step, photons_per_mm))
    }

    /// Rows 4 and 5 of each decay component in `material`, and its photons per mm.
    fn scintillation(&self, material: &Material) -> Checked<Vec<(ScintillationStep, f64)>> {
        let need = |names: &[&str]| {
            constant(material, names)?.ok_or_else(|| {
                format!(
                    "material '{}' has a scintillation spectrum but no {}",
                    material.name, names[0]
                )
            })
        };
        let mut components = Vec::new();
        for (index, names) in COMPONENTS.iter().enumerate() {
            if names.spectrum_in(material)?.is_none() {
                continue;
            }
            let fast_share = constant(material, &["YIELDRATIO"])?.unwrap_or(1.0).min(1.0);
            let share = constant(material, &[names.share])?;
            let step = ScintillationStep {
                component: index as i32 + 1,
                decay_ns: need(names.decay)? as f32,
                ..Default::default()
            };
            components.push((
                step,
                share.unwrap_or([fast_share, 1.0 - fast_share, 0.0][index]),
            ));
        }
        if let [(_, sole)] = &mut components[..] {
            *sole = 1.0;
        }
        let sum: f64 = components.iter().map(|(_, share)| share).sum();
        components.retain(|&(_, share)| share > 0.0);
        for (_, share) in &mut components {
            *share *= need(&["SCINTILLATIONYIELD"])? * self.loss_mev_per_mm / sum;
        }
        Ok(components)
    }
}
