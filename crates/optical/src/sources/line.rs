//! A straight line through the detector.

use glam::DVec3;
use photora_geometry::Scene;
use photora_kernel_base::{Lanes, Vector};
use photora_kernel_geometry::{Arrival, OUTSIDE};

const MOST_CROSSINGS: usize = 1_000_000;

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start_mm: DVec3,
    /// Of unit length.
    pub direction: DVec3,
}

/// The part of a line in one node, as distances from its start.
pub(super) struct Stretch {
    pub node: u32,
    pub from_mm: f64,
    pub length_mm: f64,
}

/// All that a line passes through. It is empty if the line starts outside the world.
#[derive(Default)]
pub(super) struct Route {
    pub stretches: Vec<Stretch>,
    /// How far it went.
    pub length_mm: f64,
    /// Whether it ended before the end of the world.
    pub is_lost: bool,
}

impl Route {
    /// The node at this distance, unless the route has ended before.
    pub fn node_at(&self, distance_mm: f64) -> Option<u32> {
        let ended = |stretch: &Stretch| stretch.from_mm + stretch.length_mm < distance_mm;
        let stretch = self.stretches.get(self.stretches.partition_point(ended))?;
        Some(stretch.node)
    }
}

impl Line {
    pub fn at(&self, distance_mm: f64) -> DVec3 {
        self.start_mm + distance_mm * self.direction
    }

    pub fn moved(self, shift_mm: DVec3) -> Self {
        let start_mm = self.start_mm + shift_mm;
        Self { start_mm, ..self }
    }

    /// Follows it as a photon that nothing deflects.
    pub fn route(&self, scene: &Scene) -> Route {
        let geometry = scene.view();
        let mut vectors = [Vector::from(self.direction.to_array()); 2];
        let mut route = Route::default();
        let Some(mut place) = geometry.locate(self.start_mm.into(), &mut vectors) else {
            return route;
        };
        while route.stretches.len() < MOST_CROSSINGS {
            let node = place.node;
            let (length_mm, arrival) =
                geometry.step::<Lanes<8>>(&mut place, vectors[0], f32::INFINITY);
            let Arrival::Boundary(boundary) = arrival else {
                break;
            };
            route.stretches.push(Stretch {
                node,
                from_mm: route.length_mm,
                length_mm: length_mm.into(),
            });
            route.length_mm += f64::from(length_mm);
            if boundary.next_node == OUTSIDE {
                return route;
            }
            geometry.cross(&mut place, &boundary, &mut vectors);
        }
        route.is_lost = true;
        route
    }
}
