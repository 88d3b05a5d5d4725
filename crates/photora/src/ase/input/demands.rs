//! What the rest of a case asks of its mesh: edges to follow, and a size that its limits allow.

use photora_medium::{Mesh, Region};

use super::amplifier::Schedule;
use super::excitation::Plan;
use super::geometry::Geometry;
use super::settings::Settings;
use super::stack::Unfilled;
use super::{Remarks, materials, surfaces};
use crate::case::Table;
use crate::error::Result;

/// The size of a mesh; before it is made, the least that it will have.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub cells: usize,
    pub points: usize,
    pub is_extruded: bool,
    pub is_exact: bool,
}

impl Size {
    pub fn of(mesh: &Mesh) -> Self {
        Self {
            cells: mesh.cell_count(),
            points: mesh.point_count(),
            is_extruded: matches!(mesh, Mesh::Prisms(_)),
            is_exact: true,
        }
    }

    /// Says how many `things` there is room for, if each takes a value at `count` of its `places`.
    pub fn room(&self, things: &str, most_values: usize, count: usize, places: &str) -> String {
        match self.is_exact {
            true => format!(
                "this mesh can have at most {} {things}",
                most_values / count
            ),
            false => format!(
                "this mesh of more than {count} {places} is too large for so many {things}: \
                 the limit is {most_values} {things} × {places}"
            ),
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
            Some(schedule) => schedule.check_numbers(size),
            None => self.settings.band_edges_nm(size, None).map(drop),
        }
    }

    /// Checks the limits of a mesh of at least `size` on its draft, and the paths too if its
    /// edges are all `coarsening` times as long.
    pub fn check_draft(
        &self,
        root: &Table<'_>,
        draft: &Geometry<'_>,
        coarsening: Option<f64>,
        size: Size,
    ) -> Result<()> {
        self.check(size)?;
        // A file of values does not fit a draft. Faults are left for the true mesh to show.
        let Ok((mut parts, Some(stack))) = materials::read(root, draft, &mut Remarks::default())
        else {
            return Ok(());
        };
        match (&self.schedule, coarsening) {
            (Some(schedule), Some(coarsening))
                if surfaces::read(root, draft, &mut parts).is_ok() =>
            {
                let body = Unfilled::new(&parts, &stack, self.settings.reflections);
                schedule.check_coarse_paths(&body, coarsening)
            }
            (Some(_), _) => Ok(()),
            (None, _) => (self.settings.band_edges_nm(size, Some(&parts.materials))).map(drop),
        }
    }
}
