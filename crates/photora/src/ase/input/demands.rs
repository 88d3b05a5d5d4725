//! What the rest of a case asks of its mesh: edges to follow, and a size that its limits allow.

use photora_medium::{Mesh, Region};

use super::amplifier::Schedule;
use super::excitation::Plan;
use super::settings::Settings;
use crate::error::Result;

/// The size of a mesh; before it is made, the least that it will have.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub cells: usize,
    pub points: usize,
    pub is_extruded: bool,
}

impl Size {
    pub fn of(mesh: &Mesh) -> Self {
        Self {
            cells: mesh.cell_count(),
            points: mesh.point_count(),
            is_extruded: matches!(mesh, Mesh::Prisms(_)),
        }
    }
}

pub(super) struct Demands<'a, 'b> {
    pub settings: &'b Settings<'a>,
    pub schedule: Option<&'b mut Schedule<'a>>,
    pub excitation: &'b Plan<'a>,
}

impl Demands<'_, '_> {
    /// Takes the middle of a shape, and gives the borders for its mesh to follow.
    pub fn edges(&mut self, middle_cm: [f64; 2]) -> Vec<Region> {
        let of_pumps = self.schedule.iter_mut().flat_map(|schedule| {
            schedule.centre_on(middle_cm);
            schedule.pump_edges()
        });
        of_pumps.chain(self.excitation.sharp_edge()).collect()
    }

    /// Checks every limit that needs no more of the medium than its size.
    pub fn check(&self, size: Size) -> Result<()> {
        match &self.schedule {
            Some(schedule) => schedule.check_numbers(size.cells),
            None => self.settings.band_edges_nm(size, None).map(drop),
        }
    }
}
