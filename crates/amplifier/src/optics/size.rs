//! How many cells a beam will cross, before it is traced.

use photora_medium::BoundaryFace;

use super::body::{Body, Draft};
use super::patches::Job;
use super::{Launcher, Purpose};
use crate::beam::Beam;
use crate::error::Fault;

/// The most entries that the beamlets of one beam may have: 3.2 GB.
const MOST_ENTRIES: usize = 200_000_000;
/// A draft's estimate is divided by these. Through the bottom or top of a deep body, both sample
/// the same faces; through the side they cannot.
pub const DOUBT_AT_ENDS: f64 = 1.1;
const DOUBT_AT_SIDE: f64 = 2.0;
/// Of coarser triangles, a greater share lies near a border, where oblique tubes are halved.
const DOUBT_IF_COARSE: f64 = 1.25;
/// An estimate that passes this is refused whatever its doubt, and need not be finished.
pub const HOPELESS_ENTRIES: f64 = DOUBT_AT_SIDE * (MOST_ENTRIES + 1) as f64;
/// A draft does not resolve a beam that lights fewer layers of its side.
const LEAST_LIT_LAYERS: usize = 10;
/// Nor does one with coarser triangles resolve a beam that lights fewer faces.
const LEAST_LIT_FACES: usize = 100;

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
    let job = Job::for_estimate(&launcher, purpose);
    Ok(job.expected_entries(&job.lit_faces(), 1.0))
}

/// Somewhat less than the [`expected_entries`] in the body of a draft, and found much sooner.
pub fn least_entries(draft: &Draft, beam: &Beam, purpose: Purpose) -> Result<f64, Fault> {
    let launcher = Launcher::new(draft, beam)?;
    let job = Job::for_estimate(&launcher, purpose);
    let (scale, coarsening) = (draft.scale, draft.coarsening);
    let mut lit = job.lit_faces();
    if coarsening > 1.0 {
        // A face that a beam only grazes stands for an unknown number of lit ones.
        lit.retain(|face| job.is_wholly_lit(face));
    }
    Ok(match (coarsening > 1.0, beam.face == "side") {
        (false, false) => job.expected_entries(&lit, scale) / DOUBT_AT_ENDS,
        (false, true) if lit.len() < LEAST_LIT_LAYERS * draft.side_faces => 0.0,
        (false, true) => job.expected_entries(&lit, 1.0) * scale / DOUBT_AT_SIDE,
        (true, _) if lit.len() < LEAST_LIT_FACES => 0.0,
        (true, false) => {
            // Triangles that a narrow spot has forced to be small are not finer in the true mesh.
            let share = mean_area_cm2(lit.iter().copied()) / mean_area_cm2(&launcher.aim.faces);
            let faces = coarsening.powi(2) * share.min(1.0);
            job.expected_entries(&lit, scale) * faces / DOUBT_IF_COARSE
        }
        (true, true) => job.expected_entries(&lit, scale) * coarsening * scale / DOUBT_AT_SIDE,
    })
}

fn mean_area_cm2<'a>(faces: impl IntoIterator<Item = &'a (u32, BoundaryFace)>) -> f64 {
    let areas = faces.into_iter().map(|(_, face)| face.area_cm2);
    let (sum, count) = areas.fold((0.0, 0.0), |(sum, count), area| (sum + area, count + 1.0));
    sum / count
}

#[cfg(test)]
mod tests {
    use photora_medium::{
        Medium, MediumParts, MeshPlan, Outline, PlaneMesh, PrismMesh, ProfileShape, Reflectance,
        Surface, builtin,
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

    fn disk(plane: PlaneMesh, layers: usize, surface: Surface) -> Medium {
        let mesh = PrismMesh::new(plane.mesh, layers, 0.4 / layers as f64).unwrap();
        let material = builtin::find("Yb:YAG").unwrap().material;
        let mut parts = MediumParts::uniform(mesh.into(), material, 1e20);
        let side = parts.mesh.face_group("side").unwrap();
        parts.set_surface(&side, surface);
        Medium::new(parts).unwrap()
    }

    #[test]
    fn a_deep_bodys_draft_expects_somewhat_fewer_entries() {
        let plan = MeshPlan::new(Outline::Disk { radius_cm: 0.5 }, 0.3);
        let side = Surface::polished(Reflectance::Fresnel, 1.0);
        let medium = disk(plan.mesh().unwrap(), 4000, side);
        compare(&Draft::of(&medium).unwrap(), &medium, 0.85);
    }

    #[test]
    fn a_wide_bodys_draft_expects_somewhat_fewer_entries() {
        let plan = MeshPlan::new(Outline::Disk { radius_cm: 0.5 }, 0.01);
        // A polished side traps a few rays for long, so that no two samples agree.
        let coarse = disk(plan.draft(2.0).unwrap().plane, 12, Surface::absorbing());
        let medium = disk(plan.mesh().unwrap(), 12, Surface::absorbing());
        let draft = Draft::of_coarse(&coarse, 2.0).unwrap();
        compare(&draft, &medium, 0.7);

        // A line lights faces in proportion to the coarsening, and not to its square.
        let line = BeamProfile::Shape(ProfileShape::Rectangle {
            width_cm: 0.9,
            height_cm: 0.002,
        });
        let beam = Beam::new("top", Some(line));
        assert!(
            least_entries(&draft, &beam, PURPOSE).unwrap()
                < expected_entries(&medium, &beam, PURPOSE).unwrap()
        );
    }

    fn compare(draft: &Draft, medium: &Medium, least_at_ends: f64) {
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
            let share = least_entries(draft, &beam, PURPOSE).unwrap()
                / expected_entries(medium, &beam, PURPOSE).unwrap();
            let least = if face == "side" { 0.3 } else { least_at_ends };
            assert!((least..1.0).contains(&share), "{share} for {beam:?}");
        }
    }
}
