//! Photons that are given one by one.

use super::genstep::check_numbers;
use super::{BeamShape, Checked, Genstep, PhotonRow, check_wavelength, require, unit};
use glam::{DVec3, Vec4};
use photora_kernel_optical::source::{BeamSource, Emission};

fn vector(row: [f32; 4]) -> DVec3 {
    Vec4::from(row).truncate().as_dvec3()
}

/// Refuses a polarisation with no part across the direction. Both are unit vectors.
pub(super) fn check_across(direction: DVec3, polarisation: DVec3) -> Checked<()> {
    require(
        direction.cross(polarisation).length_squared() > 1e-8,
        || "the polarisation is along the direction".into(),
    )
}

/// Checks a photon, and gives its position. A zero polarisation asks for a random one.
pub(super) fn check_photon(photon: &PhotonRow) -> Checked<DVec3> {
    check_numbers(&photon[..3], |row, column| (row, column) == (1, 3))?;
    check_wavelength(photon[2][3].into())?;
    let (direction, polarisation) = (vector(photon[1]), vector(photon[2]));
    // The kernel normalises in single precision.
    let vanishes = |vector: DVec3| vector.length_squared() < 1e-20;
    require(!vanishes(direction), || "the direction is zero".into())?;
    if !vanishes(polarisation) {
        check_across(direction.normalize(), polarisation.normalize())?;
    }
    Ok(vector(photon[0]))
}

/// A carrier genstep, as a pencil beam of copies of its photon, and where that starts.
pub(super) fn carrier(&[_, _, photon @ ..]: &Genstep) -> Checked<(Emission, DVec3)> {
    let position = check_photon(&photon)?;
    let source = BeamSource {
        direction: unit(vector(photon[1]), "direction")?.to_array().into(),
        shape: BeamShape::Pencil as u32,
        polarisation: vector(photon[2]).to_array().into(),
        radius_mm: 0.0,
        wavelength_nm: [photon[2][3]; 2],
    };
    let emission = Emission::beam(position.into(), photon[0][3], &source);
    Ok((emission, position))
}
