//! From an event's light to checked emissions.

use super::genstep::{CerenkovStep, Head, Kind, ScintillationStep, TorchStep};
use super::world::World;
use super::{Checked, Genstep, Light, PhotonRow, Prepared, SourceTables, given};
use crate::OpticalError;
use photora_detector::Detector;
use photora_geometry::Scene;
use photora_kernel_optical::source::Emission;
use photora_runtime::Device;
use rayon::prelude::*;

/// Up to this many rows are checked sooner than other threads can wake.
const ROWS_PER_THREAD: usize = 2048;

fn refusal(what: impl std::fmt::Display, cause: String) -> OpticalError {
    OpticalError::Input(format!("{what}: {cause}"))
}

/// What `check` gives for each row, or the refusal of the first bad one.
fn check_all<Row: Sync, T: Send>(
    device: &Device,
    name: &str,
    rows: &[Row],
    check: impl Fn(&Row) -> Checked<T> + Sync,
) -> Result<impl Iterator<Item = T>, OpticalError> {
    let check_chunk = |(chunk, rows): (usize, &[Row])| -> Result<Vec<T>, OpticalError> {
        (chunk * ROWS_PER_THREAD..)
            .zip(rows)
            .map(|(index, row)| {
                check(row).map_err(|cause| refusal(format!("{name} {index}"), cause))
            })
            .collect()
    };
    let chunks: Vec<_> = if rows.len() <= ROWS_PER_THREAD {
        vec![check_chunk((0, rows))]
    } else {
        let chunks = rows.par_chunks(ROWS_PER_THREAD).enumerate();
        device.install(|| chunks.map(check_chunk).collect())
    };
    let chunks: Vec<_> = chunks.into_iter().collect::<Result<_, _>>()?;
    Ok(chunks.into_iter().flatten())
}

impl SourceTables {
    /// The sources of one event, in order, without those of no photons. A bad genstep or input
    /// photon is refused by its index, counted from 0.
    pub fn prepare(
        &self,
        detector: &Detector,
        scene: &Scene,
        light: &Light,
    ) -> Result<Vec<Prepared>, OpticalError> {
        let world = World { detector, scene };
        let mut prepared = match light {
            Light::Beam { beam, photons } => {
                let refuse = |cause| refusal("the source", cause);
                let emission = beam.emission().map_err(refuse)?;
                world
                    .check_inside(beam.position_mm.into())
                    .map_err(refuse)?;
                vec![Prepared {
                    emission,
                    photons: *photons,
                    first_input: None,
                }]
            }
            Light::Steps { gensteps, photons } => self.prepare_steps(world, gensteps, photons)?,
        };
        prepared.retain(|source| source.photons > 0);
        Ok(prepared)
    }

    fn prepare_steps(
        &self,
        world: World,
        gensteps: &[Genstep],
        photons: &[PhotonRow],
    ) -> Result<Vec<Prepared>, OpticalError> {
        let mut prepared: Vec<_> = check_all(&self.device, "genstep", gensteps, |genstep| {
            self.prepare_step(world, genstep)
        })?
        .collect();
        if gensteps.is_empty() {
            prepared.push(Prepared {
                emission: Emission::input(),
                photons: photons.len() as u64,
                first_input: Some(0),
            });
        }
        let mut taken = 0;
        for (index, source) in prepared.iter_mut().enumerate() {
            if let Some(first) = &mut source.first_input {
                let (wanted, left) = (source.photons as usize, photons.len() - taken);
                if wanted > left {
                    let cause = format!("it takes {wanted} input photons, but {left} are left");
                    return Err(refusal(format!("genstep {index}"), cause));
                }
                *first = taken;
                taken += wanted;
            }
        }
        if taken < photons.len() {
            let cause = format!(
                "no genstep takes it: those of type 19 take {taken} of the {} photons",
                photons.len()
            );
            return Err(refusal(format!("input photon {taken}"), cause));
        }
        let check = |photon: &PhotonRow| world.check_inside(given::check_photon(photon)?);
        check_all(&self.device, "input photon", photons, check).map(|_| prepared)
    }

    fn prepare_step(&self, world: World, genstep: &Genstep) -> Checked<Prepared> {
        let (kind, head) = (Kind::of(genstep)?, Head::of(genstep));
        let inside = |(emission, position)| world.check_inside(position).map(|()| emission);
        let emission = match kind {
            _ if head.photons == 0 => Emission::input(),
            Kind::Input => Emission::input(),
            Kind::Carrier => inside(given::carrier(genstep)?)?,
            Kind::Torch => inside(bytemuck::cast_ref::<_, TorchStep>(genstep).emission()?)?,
            Kind::Cerenkov => {
                let step: &CerenkovStep = bytemuck::cast_ref(genstep);
                let checked = step.check()?;
                world.in_material(&head, &step.motion, |material| {
                    let radiator = self.radiators[material].as_ref()?;
                    radiator.emission(self.indices.values(), step, checked)
                })?
            }
            Kind::Scintillation => {
                let step: &ScintillationStep = bytemuck::cast_ref(genstep);
                let track = step.check()?;
                world.in_material(&head, &step.motion, |material| {
                    self.scintillators[material].as_ref()?.emission(step, track)
                })?
            }
        };
        Ok(Prepared {
            emission,
            photons: head.photons.into(),
            first_input: (kind == Kind::Input).then_some(0),
        })
    }
}
