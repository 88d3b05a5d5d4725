//! Finds wavelength shifting that multiplies photons without end.
//!
//! A shifted photon never gains energy, so a cascade that lasts gathers at the lowest energy of a
//! spectrum. There it is a chain reaction at one energy: each photon that is stopped yields k∞ new
//! ones on average. In a finite volume, the growth per generation is at least k∞ times the chance
//! that an isotropic photon from a uniform point is stopped before it reaches a boundary (the
//! variational bound; Case, de Hoffmann and Placzek, Introduction to the Theory of Neutron
//! Diffusion, 1953). Reflections only add to that, so no cascade that dies out is refused.

use super::function::Function;
use super::material::MaterialOptics;
use super::{PhysicsOptions, among};
use glam::{DVec3, Vec3};
use photora_detector::{Detector, DetectorError, VolumeId};
use photora_geometry::Scene;
use photora_kernel_base::random::Random;
use photora_kernel_base::{Lanes, Vector};
use photora_kernel_optical::HC_EV_NM;

/// Points tried in the box around a volume.
const SAMPLES: u32 = 8192;
/// So many of a material's volumes are sampled, the largest first.
const MOST_VOLUMES: usize = 8;

/// A shifter at the lowest energy that it emits.
struct ChainReaction {
    energy_ev: f64,
    /// Of absorption and shifting together.
    stopping_per_mm: f64,
    /// k∞.
    yield_per_stop: f64,
}

/// Refuses a detector in which shifted photons are sure to multiply without end, and warns of
/// those in which they may.
pub fn check_cascades(detector: &Detector, scene: &Scene) -> Result<Vec<String>, DetectorError> {
    let (used, mut warnings) = (detector.used(), Vec::new());
    for (id, material) in among(&detector.materials, &used.materials) {
        let optics = MaterialOptics::read(material, &PhysicsOptions::default(), &mut Vec::new())?;
        let diagonal_mm = |volume| {
            let [low, high] = scene.bounds(volume);
            low.distance(high)
        };
        for chain in chain_reactions(&optics) {
            let filled = among(&detector.volumes, &used.volumes).filter(|(_, v)| v.material == id);
            let mut volumes: Vec<VolumeId> = filled.map(|(volume, _)| volume).collect();
            volumes
                .retain(|&volume| chain.yield_per_stop * chain.stopped(diagonal_mm(volume)) > 1.0);
            volumes.sort_by(|&a, &b| diagonal_mm(b).total_cmp(&diagonal_mm(a)));
            let cause = format!(
                "at {:.0} nm, the end of its emission spectrum, it absorbs its own light within \
                 {:.3} mm and emits {:.2} photons for each (WLSMEANNUMBERPHOTONS)",
                HC_EV_NM / chain.energy_ev,
                chain.stopping_per_mm.recip(),
                chain.yield_per_stop,
            );
            let name = &material.name;
            for &volume in volumes.iter().take(MOST_VOLUMES) {
                let growth = chain.yield_per_stop * least_stopped_share(&chain, scene, volume);
                if growth > 1.0 {
                    return Err(material.origin.error(format!(
                        "material `{name}`: wavelength shifting multiplies photons without end: \
                         {cause}, and too few escape from volume `{}`, where each generation is at \
                         least {growth:.2} times the last. Lower WLSMEANNUMBERPHOTONS, or make \
                         WLSABSLENGTH long where WLSCOMPONENT emits",
                        detector.volumes[volume].name
                    )));
                }
            }
            if !volumes.is_empty() {
                let warning = format!(
                    "material `{name}`: wavelength shifting may multiply photons without end, \
                     unless enough of them escape: {cause}"
                );
                warnings.push(material.origin.error(warning).to_string());
            }
        }
    }
    warnings.dedup();
    Ok(warnings)
}

/// Those of a material's shifters that would multiply photons in an infinite medium.
fn chain_reactions(optics: &MaterialOptics) -> impl Iterator<Item = ChainReaction> {
    let emissions = optics.shifters.iter().flat_map(|shifter| &shifter.emission);
    let chains = emissions.map(|emission| {
        let energy_ev = emission.lowest_emitted_ev();
        let rate = |length_mm: &Function| length_mm.at(energy_ev).max(1e-20).recip();
        let (mut stopping_per_mm, mut yield_per_mm) = (rate(&optics.absorption_mm), 0.0);
        for shifter in &optics.shifters {
            stopping_per_mm += rate(&shifter.length_mm);
            if let Some(other) = &shifter.emission
                && other.lowest_emitted_ev() == energy_ev
            {
                yield_per_mm += other.mean_count.unwrap_or(1.0) * rate(&shifter.length_mm);
            }
        }
        ChainReaction {
            energy_ev,
            stopping_per_mm,
            yield_per_stop: yield_per_mm / stopping_per_mm,
        }
    });
    chains.filter(|chain| chain.yield_per_stop > 1.0)
}

impl ChainReaction {
    /// The chance that a photon is stopped within `distance_mm`.
    fn stopped(&self, distance_mm: f64) -> f64 {
        -(-self.stopping_per_mm * distance_mm).exp_m1()
    }
}

/// The share of photons that `volume` stops on their first flight, less four standard errors.
fn least_stopped_share(chain: &ChainReaction, scene: &Scene, volume: VolumeId) -> f64 {
    let Some(node) = (0..scene.node_count()).find(|&node| scene.volume(node) == volume) else {
        return 0.0;
    };
    let ([low, high], to_world) = (scene.bounds(volume), scene.to_world(node));
    let mut random = Random::new(0, [0; 3]);
    let (mut count, mut sum, mut squares) = (0.0_f64, 0.0, 0.0);
    for _ in 0..SAMPLES {
        let ([x, y, z, _], [azimuth, polar, ..]) = (random.uniforms(), random.uniforms());
        let point = low + (high - low) * DVec3::from(Vec3::new(x, y, z));
        let mut vectors = [Vector::isotropic(azimuth, polar); 2];
        let place = scene.locate(to_world.transform_point3(point).into(), &mut vectors);
        if let Some(mut place) = place.filter(|place| place.node == node) {
            let geometry = scene.host_view();
            let (distance_mm, _) = geometry.step::<Lanes<8>>(&mut place, vectors[0], f32::INFINITY);
            let stopped = chain.stopped(distance_mm.into());
            (count, sum, squares) = (count + 1.0, sum + stopped, squares + stopped * stopped);
        }
    }
    if count < 30.0 {
        return 0.0;
    }
    let mean = sum / count;
    mean - 4.0 * ((squares / count - mean * mean).max(0.0) / count).sqrt()
}
