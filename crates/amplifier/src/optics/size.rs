//! How many cells a beam will cross, before it is traced.

use photora_medium::Mesh;

use super::aim::sine_of;
use super::body::{Body, Draft};
use super::footprint::Footprint;
use super::patches::Job;
use super::{Launcher, Purpose};
use crate::beam::Beam;
use crate::error::Fault;
use crate::vector::along;

/// The most entries that the beamlets of one beam may have: 3.2 GB.
const MOST_ENTRIES: usize = 200_000_000;
/// A draft's estimate is divided by these. Through the bottom or top of a deep body, both sample
/// the same faces; through the side they cannot.
const DOUBT_AT_ENDS: f64 = 1.1;
const DOUBT_AT_SIDE: f64 = 2.0;
/// An estimate that passes this is refused whatever its doubt, and need not be finished.
pub const HOPELESS_ENTRIES: f64 = DOUBT_AT_SIDE * (MOST_ENTRIES + 1) as f64;
/// A draft does not resolve a beam that lights fewer layers of its side.
const LEAST_LIT_LAYERS: usize = 10;

pub fn check_entries(entries: f64) -> Result<(), Fault> {
    if entries as usize <= MOST_ENTRIES {
        return Ok(());
    }
    let cause = format!(
        "its paths cross more than {MOST_ENTRIES} cells in all: use fewer passes, less divergence or a coarser mesh"
    );
    Err(Fault::new("beam", cause))
}

/// A measure of [`expected_entries`] that takes no tracing, and serves to rank the beams of one mesh:
/// lit area × passes × directions × a factor for slanting through the cells.
pub fn rough_size(mesh: &Mesh, beam: &Beam, purpose: Purpose) -> f64 {
    let [least, greatest] = mesh.bounds_cm();
    let [x_cm, y_cm, depth_cm] = along(greatest, least, -1.0);
    let own_cm2 = Footprint::new(beam.profile.as_ref()).map_or(None, |shape| shape.area_cm2());
    let area_cm2 = own_cm2.unwrap_or(f64::INFINITY).min(x_cm * y_cm);
    let passes = 1.0 + purpose.returns.len() as f64;
    let cell_cm = (x_cm * y_cm * depth_cm / mesh.cell_count() as f64).cbrt();
    let divergence = sine_of(beam.divergence);
    let directions = (passes * depth_cm * divergence / cell_cm).clamp(1.0, 6.0);
    let slant = 1.0 + 10.0 * (divergence + beam.incidence_deg.to_radians().sin().abs());
    area_cm2 * passes * directions * slant
}

/// About how many entries a beam will have.
pub fn expected_entries(body: &dyn Body, beam: &Beam, purpose: Purpose) -> Result<f64, Fault> {
    let launcher = Launcher::new(body, beam)?;
    let job = Job::for_estimate(&launcher, purpose);
    Ok(job.expected_entries(&job.lit_faces(), 1.0))
}

/// Somewhat less than the [`expected_entries`] in the body of a draft, and found much sooner.
pub fn least_entries(draft: &Draft, beam: &Beam, purpose: Purpose) -> Result<f64, Fault> {
    let launcher = Launcher::new(draft, beam)?;
    let job = Job::for_estimate(&launcher, purpose);
    let lit = job.lit_faces();
    Ok(if beam.face != "side" {
        job.expected_entries(&lit, draft.scale) / DOUBT_AT_ENDS
    } else if lit.count >= LEAST_LIT_LAYERS * draft.side_faces {
        job.expected_entries(&lit, 1.0) * draft.scale / DOUBT_AT_SIDE
    } else {
        0.0
    })
}

#[cfg(test)]
mod tests {
    use photora_medium::{
        Medium, MediumParts, MeshPlan, Outline, PrismMesh, ProfileShape, Reflectance, Surface,
        builtin,
    };

    use super::*;
    use crate::beam::{BeamProfile, Divergence};
    use crate::input::ReturnPath;

    const PURPOSE: Purpose = Purpose {
        wavelength_nm: 940.0,
        returns: &[1.0; 3],
        return_path: ReturnPath::Mirror,
        resolves_profile: false,
    };

    #[test]
    fn rough_sizes_rank_beams_as_their_estimates_do() {
        let plane = MeshPlan::new(Outline::Disk { radius_cm: 0.5 }, 0.02).mesh();
        let mesh = PrismMesh::new(plane.unwrap().mesh, 10, 0.02).unwrap();
        let material = builtin::find("Yb:YAG").unwrap().material;
        let medium = Medium::new(MediumParts::uniform(mesh.into(), material, 1e20)).unwrap();
        let beam = |radius_cm, incidence_deg, half_angle_deg| Beam {
            incidence_deg,
            divergence: Divergence::Cone { half_angle_deg },
            ..Beam::new(
                "top",
                Some(BeamProfile::Shape(ProfileShape::Disk { radius_cm })),
            )
        };
        let ascending = [
            beam(0.1, 0.0, 0.0),
            beam(0.4, 0.0, 0.0),
            beam(0.4, 40.0, 0.0),
            beam(0.4, 40.0, 20.0),
        ];
        assert!(
            ascending.is_sorted_by_key(|beam| expected_entries(&medium, beam, PURPOSE).unwrap())
        );
        assert!(ascending.is_sorted_by_key(|beam| rough_size(&medium.mesh, beam, PURPOSE)));
    }

    #[test]
    fn a_deep_bodys_draft_expects_somewhat_fewer_entries() {
        let plane = MeshPlan::new(Outline::Disk { radius_cm: 0.5 }, 0.3).mesh();
        let mesh = PrismMesh::new(plane.unwrap().mesh, 4000, 1e-4).unwrap();
        let material = builtin::find("Yb:YAG").unwrap().material;
        let mut parts = MediumParts::uniform(mesh.into(), material, 1e20);
        let side = parts.mesh.face_group("side").unwrap();
        parts.set_surface(&side, Surface::polished(Reflectance::Fresnel, 1.0));
        let medium = Medium::new(parts).unwrap();
        let draft = Draft::of(&medium).unwrap();
        for (face, incidence_deg, half_angle_deg) in [
            ("bottom", 0.0, 0.0),
            ("top", 60.0, 0.0),
            ("bottom", 0.0, 20.0),
            ("side", 0.0, 0.0),
            ("side", 20.0, 0.0),
        ] {
            let beam = Beam {
                direction: (face == "side").then_some([1.0, 0.2, 0.0]),
                incidence_deg,
                divergence: Divergence::Cone { half_angle_deg },
                ..Beam::new(face, None)
            };
            let share = least_entries(&draft, &beam, PURPOSE).unwrap()
                / expected_entries(&medium, &beam, PURPOSE).unwrap();
            let least = if face == "side" { 0.3 } else { 0.85 };
            assert!((least..1.0).contains(&share), "{share} for {beam:?}");
        }
    }
}
