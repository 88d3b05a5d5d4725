//! What fills a shape that we meshed, before there is a value for each of its cells.

use std::ops::Range;

use photora_amplifier::Body;
use photora_medium::{Material, MediumParts, Mesh, Surface};

use super::fields::Field;

/// Material 0, between caps and within a cladding.
pub(super) struct Stack<'a> {
    pub ions_per_cm3: Field,
    pub temperature_k: Field,
    /// The material of the caps, and the cells between them.
    pub caps: Option<(u32, Range<usize>)>,
    /// The material of the cladding, and whether each triangle belongs to it.
    pub cladding: Option<(u32, &'a [bool])>,
}

impl Stack<'_> {
    fn material_of(&self, cell: usize) -> u32 {
        match (self.cladding, &self.caps) {
            (Some((material, is_cladding)), _) if is_cladding[cell % is_cladding.len()] => material,
            (_, Some((material, between))) if !between.contains(&cell) => *material,
            _ => 0,
        }
    }

    /// Gives each cell its values.
    pub fn fill(self, parts: &mut MediumParts) {
        let cells = parts.mesh.cell_count();
        parts.cell_material = (0..cells).map(|cell| self.material_of(cell)).collect();
        parts.temperature_k = self.temperature_k.in_cells(cells);
        parts.ions_per_cm3 = self.ions_per_cm3.in_cells(cells);
        for (ions, &material) in parts.ions_per_cm3.iter_mut().zip(&parts.cell_material) {
            if material != 0 {
                *ions = 0.0;
            }
        }
    }
}

/// The parts of a medium that a stack is yet to fill, as beams will see them.
pub(super) struct Unfilled<'a> {
    parts: &'a MediumParts,
    stack: &'a Stack<'a>,
    /// What replaces every surface, if reflections are off.
    all_surfaces: Option<Surface>,
}

impl<'a> Unfilled<'a> {
    pub fn new(parts: &'a MediumParts, stack: &'a Stack<'a>, reflections: bool) -> Self {
        Self {
            parts,
            stack,
            all_surfaces: (!reflections).then(Surface::absorbing),
        }
    }
}

impl Body for Unfilled<'_> {
    fn mesh(&self) -> &Mesh {
        &self.parts.mesh
    }

    fn materials(&self) -> &[Material] {
        &self.parts.materials
    }

    fn index_of(&self, cell: usize) -> f64 {
        self.parts.materials[self.stack.material_of(cell) as usize].refractive_index
    }

    fn surface_of(&self, face: usize) -> &Surface {
        let own = &self.parts.surfaces[self.parts.boundary_surface[face] as usize];
        self.all_surfaces.as_ref().unwrap_or(own)
    }
}
