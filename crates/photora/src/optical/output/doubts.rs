//! Warnings about a run that is valid, but probably not the one that was meant.

use photora_detector::{Property, Surface};
use photora_optical::{Beam, HC_EV_NM, HitRule, Seam, Settings, Simulation};
use photora_report::{count, number};

use crate::optical::input::Source;

/// The energies in files are rounded, so a source may pass a table's end by this share.
const ROUNDING: f64 = 0.01;

/// For a detector without a sensor, the flags that would give it some.
pub(in crate::optical) fn other_rules(
    simulation: &Simulation,
    settings: &Settings,
) -> Option<String> {
    if !simulation.sensors().is_empty() {
        return None;
    }
    let (detector, used) = (simulation.detector(), simulation.detector().used());
    let is_efficient =
        |(surface, is_used): (&Surface, bool)| match surface.properties.get("EFFICIENCY") {
            Some(Property::Table(rows)) => is_used && rows.iter().any(|row| row[1] > 0.0),
            _ => false,
        };
    let suits_opticks = settings.hit_rule != HitRule::Opticks
        && detector
            .surfaces
            .iter()
            .zip(used.surfaces)
            .any(is_efficient);
    let mut volumes = detector.volumes.iter().zip(used.volumes);
    let is_tagged = volumes.any(|(volume, is_used)| is_used && volume.is_sensitive());
    let flags = [
        suits_opticks.then_some("--hit-rule opticks"),
        is_tagged.then_some("--hit-rule arrival"),
        Some("--sensitive VOLUME"),
    ];
    let flags = Vec::from_iter(flags.into_iter().flatten());
    Some(format!("to get hits, add {}", flags.join(" or ")))
}

/// For a source whose wavelengths lie beyond a table of the material at its centre.
pub(super) fn beyond_tables(simulation: &Simulation, beam: &Beam) -> Option<String> {
    let (detector, scene) = (simulation.detector(), simulation.scene());
    let volume = scene.volume(scene.node_at(beam.position_mm)?);
    let material = &detector.materials[detector.volumes[volume].material];
    let [shortest, longest] = beam.wavelength_nm;
    ["RINDEX", "ABSLENGTH", "RAYLEIGH"].iter().find_map(|name| {
        let Property::Table(rows) = material.properties.get(name)? else {
            return None;
        };
        let [low, high] = [rows.last()?, rows.first()?].map(|row| HC_EV_NM / row[0]);
        let varies = rows.iter().any(|row| row[1] != rows[0][1]);
        let is_beyond = shortest < low * (1.0 - ROUNDING) || longest > high * (1.0 + ROUNDING);
        (varies && is_beyond).then(|| {
            format!(
                "the source has wavelengths beyond the {name} of `{}`, which spans {} to {} nm; as in Geant4, the nearest value is used",
                material.name,
                number(low, 4),
                number(high, 4)
            )
        })
    })
}

/// For a source that lay in a face or an edge.
pub(in crate::optical) fn in_seam(simulation: &Simulation, source: &Source, seam: &Seam) -> String {
    let volume = &simulation.detector().volumes[simulation.scene().volume(seam.node)];
    let subject = match source {
        Source::Beam { .. } => "the beam",
        Source::Muon { .. } => "the muon",
        Source::Files(_) => "the light of a torch or carrier genstep",
    };
    let outcome = match seam.shift_mm {
        Some(shift_mm) => {
            let [x, y, z] = shift_mm.map(|value| number(value, 2));
            format!("it was moved sideways by ({x}, {y}, {z}) mm")
        }
        None => "no small move frees it, so it may miss material: move or tilt it".into(),
    };
    format!(
        "{subject} runs within a face of `{}` or through an edge, where its volume is not defined; {outcome}",
        volume.name
    )
}

/// For the photons that a muon's gensteps lack.
pub(in crate::optical) fn left_out(photons: u64) -> Option<String> {
    (photons > 0).then(|| {
        format!(
            "{} of the muon's photons are left out of each event: their layers are too thin to hold a genstep so far from the origin",
            count(photons)
        )
    })
}
