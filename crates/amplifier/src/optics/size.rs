//! How many cells a beam will cross, before it is traced.

use super::body::{Body, Draft};
use super::patches::Job;
use super::{Launcher, Purpose};
use crate::beam::Beam;
use crate::error::Fault;

/// The most entries that the beamlets of one beam may have: 3.2 GB.
const MOST_ENTRIES: usize = 200_000_000;
/// By these factors a draft's estimate may exceed the body's. Through the bottom or top, both
/// sample the same faces; through the side they cannot.
const DOUBT_AT_ENDS: f64 = 1.1;
const DOUBT_AT_SIDE: f64 = 2.0;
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

/// About how many entries a beam will have.
pub fn expected_entries(body: &dyn Body, beam: &Beam, purpose: Purpose) -> Result<f64, Fault> {
    let launcher = Launcher::new(body, beam)?;
    let job = Job::new(&launcher, purpose);
    Ok(job.expected_entries(&job.lit_faces(), 1.0))
}

/// Somewhat less than the [`expected_entries`] in the body of a draft, and found much sooner.
pub fn least_entries(draft: &Draft, beam: &Beam, purpose: Purpose) -> Result<f64, Fault> {
    let launcher = Launcher::new(draft, beam)?;
    let job = Job::new(&launcher, purpose);
    let lit = job.lit_faces();
    Ok(if beam.face != "side" {
        job.expected_entries(&lit, draft.scale) / DOUBT_AT_ENDS
    } else if lit.len() >= LEAST_LIT_LAYERS * draft.side_faces {
        job.expected_entries(&lit, 1.0) * draft.scale / DOUBT_AT_SIDE
    } else {
        0.0
    })
}

#[cfg(test)]
mod tests {
    use photora_medium::{
        Medium, MediumParts, MeshPlan, Outline, PrismMesh, Reflectance, Surface, builtin,
    };

    use super::*;
    use crate::beam::Divergence;
    use crate::input::ReturnPath;

    #[test]
    fn a_draft_expects_somewhat_fewer_entries_than_its_body() {
        let plane = MeshPlan::new(Outline::Disk { radius_cm: 0.5 }, 0.3).mesh();
        let mesh = PrismMesh::new(plane.unwrap().mesh, 4000, 0.4 / 4000.0).unwrap();
        let material = builtin::find("Yb:YAG").unwrap().material;
        let mut parts = MediumParts::uniform(mesh.into(), material, 1e20);
        let side = parts.mesh.face_group("side").unwrap();
        parts.set_surface(&side, Surface::polished(Reflectance::Fresnel, 1.0));
        let medium = Medium::new(parts).unwrap();
        let draft = Draft::of(&medium).unwrap();
        let purpose = Purpose {
            wavelength_nm: 940.0,
            returns: &[1.0; 3],
            return_path: ReturnPath::Mirror,
            resolves_profile: false,
        };
        for (face, incidence_deg, half_angle_deg, least_share) in [
            ("bottom", 0.0, 0.0, 0.85),
            ("top", 60.0, 0.0, 0.85),
            ("bottom", 0.0, 20.0, 0.85),
            ("side", 0.0, 0.0, 0.3),
            ("side", 20.0, 0.0, 0.3),
        ] {
            let beam = Beam {
                direction: (face == "side").then_some([1.0, 0.2, 0.0]),
                incidence_deg,
                divergence: Divergence::Cone { half_angle_deg },
                ..Beam::new(face, None)
            };
            let share = least_entries(&draft, &beam, purpose).unwrap()
                / expected_entries(&medium, &beam, purpose).unwrap();
            assert!((least_share..1.0).contains(&share), "{share} for {beam:?}");
        }
    }
}
