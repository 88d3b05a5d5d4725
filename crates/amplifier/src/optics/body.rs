//! A medium as a beam's path sees it, which takes no value for each cell.

use photora_medium::{Material, Medium, Mesh, PrismMesh, Surface};

/// A [`Draft`] keeps at least so many layers, and so many to the width of the least triangle.
const LEAST_LAYERS: usize = 1000;
const LAYERS_PER_WIDTH: f64 = 8.0;

/// What decides where light goes in a medium.
pub trait Body: Sync {
    /// The cells.
    fn mesh(&self) -> &Mesh;
    /// What they are made of.
    fn materials(&self) -> &[Material];
    /// A cell's refractive index.
    fn index_of(&self, cell: usize) -> f64;
    /// A boundary face's surface.
    fn surface_of(&self, face: usize) -> &Surface;
}

impl Body for Medium {
    fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    fn materials(&self) -> &[Material] {
        &self.materials
    }

    fn index_of(&self, cell: usize) -> f64 {
        Medium::index_of(self, cell)
    }

    fn surface_of(&self, face: usize) -> &Surface {
        Medium::surface_of(self, face)
    }
}

/// An extruded body in fewer cells, from which the crossings of paths can be scaled up.
pub struct Draft<'a> {
    body: &'a dyn Body,
    mesh: Mesh,
    triangles: usize,
    /// The side faces of one layer.
    pub side_faces: usize,
    /// The body's layers for each of the draft's.
    pub scale: f64,
}

impl<'a> Draft<'a> {
    /// A deep body in at most half of its layers. They are still thin against its triangles, so a
    /// beam crosses cells in proportion to their number.
    pub fn of(body: &'a dyn Body) -> Option<Self> {
        let Mesh::Prisms(prisms) = body.mesh() else {
            return None;
        };
        let (base, height_cm) = (prisms.base(), prisms.height_cm());
        let triangles = base.triangles().len();
        let areas_cm2 = (0..triangles).map(|triangle| base.area_cm2(triangle));
        let width_cm = areas_cm2.fold(f64::INFINITY, f64::min).sqrt();
        let layers = LEAST_LAYERS.max((LAYERS_PER_WIDTH * height_cm / width_cm) as usize);
        if layers > prisms.layers() / 2 {
            return None;
        }
        let mesh = PrismMesh::new(base.clone(), layers, height_cm / layers as f64).ok()?;
        Some(Self {
            body,
            mesh: mesh.into(),
            triangles,
            side_faces: base.boundary_edges().len(),
            scale: prisms.layers() as f64 / layers as f64,
        })
    }

    /// The body's cell or side face in the middle of one of the draft's.
    fn within(&self, item: usize, per_layer: usize) -> usize {
        let layer = ((item / per_layer) as f64 + 0.5) * self.scale;
        item % per_layer + per_layer * layer as usize
    }
}

impl Body for Draft<'_> {
    fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    fn materials(&self) -> &[Material] {
        self.body.materials()
    }

    fn index_of(&self, cell: usize) -> f64 {
        self.body.index_of(self.within(cell, self.triangles))
    }

    fn surface_of(&self, face: usize) -> &Surface {
        let ends = 2 * self.triangles;
        let side = |side| ends + self.within(side, self.side_faces);
        self.body
            .surface_of(face.checked_sub(ends).map_or(face, side))
    }
}
