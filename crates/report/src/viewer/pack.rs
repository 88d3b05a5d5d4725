//! The view's numbers as one run of little-endian bytes, which `model.js` reads in the same order.

use super::{Look, Mesh, PathPoint, Viewer, are_finite};

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn count(&mut self, count: usize) {
        self.0.extend((count as u32).to_le_bytes());
    }

    fn floats(&mut self, values: &[f32]) {
        for value in values {
            let value = if value.is_finite() { *value } else { 0.0 };
            self.0.extend(value.to_le_bytes());
        }
    }

    /// Values in −1..1, in 16 bits each.
    fn fractions(&mut self, values: &[f32]) {
        for value in values {
            self.0
                .extend(((value * 32767.0).round() as i16).to_le_bytes());
        }
    }

    /// Groups of indices below `limit`, in 16 bits each where that is enough.
    fn indices<const N: usize>(&mut self, groups: &[[u32; N]], limit: usize) {
        let valid = groups
            .iter()
            .filter(|group| group.iter().all(|&index| (index as usize) < limit));
        self.count(N * valid.clone().count());
        let width = if limit <= 1 << 16 { 2 } else { 4 };
        for index in valid.flatten() {
            self.0.extend(&index.to_le_bytes()[..width]);
        }
    }

    fn mesh(&mut self, mesh: &Mesh) {
        let corners = mesh.points.len().min(mesh.normals.len());
        self.count(corners);
        self.floats(mesh.points[..corners].as_flattened());
        let normals = mesh.normals[..corners].as_flattened().iter();
        self.0
            .extend(normals.map(|value| (value * 127.0).round() as i8 as u8));
        self.indices(&mesh.triangles, corners);
        self.indices(&mesh.edges, corners);
    }

    fn path(&mut self, path: &[PathPoint], flags: usize) {
        let points = path.iter().take_while(|point| {
            are_finite(&point.position_mm)
                && point.time_ns.is_finite()
                && usize::from(point.flag) < flags
        });
        self.count(points.clone().count());
        for point in points {
            self.floats(&point.position_mm);
            self.floats(&[point.time_ns]);
            self.0
                .extend((point.wavelength_nm.round() as u16).to_le_bytes());
            self.0.push(point.flag);
        }
    }
}

impl Viewer {
    pub(super) fn packed(&self) -> Vec<u8> {
        let mut bytes = Bytes::default();
        bytes.floats(self.frame_mm.as_flattened());
        bytes.floats(&self.from);
        bytes.count(self.up.min(2));
        // One more mesh, an empty one, stands in for any that is missing.
        bytes.count(self.meshes.len() + 1);
        for mesh in self.meshes.iter().chain([&Mesh::default()]) {
            bytes.mesh(mesh);
        }
        bytes.count(self.parts.len());
        for (index, part) in self.parts.iter().enumerate() {
            bytes.0.extend(part.colour);
            bytes.0.push(u8::from(part.look != Look::Hidden));
            bytes.0.push(u8::from(part.look == Look::Solid));
            for mesh in part.meshes {
                bytes.count(mesh.min(self.meshes.len()));
            }
            bytes.count(self.contents(index).count());
            for placed in self.contents(index) {
                bytes.count(2 * placed.part + usize::from(placed.mirrored));
                bytes.fractions(&placed.turn);
                bytes.floats(&placed.shift_mm);
            }
        }
        bytes.count(self.flags.len());
        for flag in &self.flags {
            bytes.0.extend(flag.colour);
            bytes.0.push(u8::from(flag.is_hit));
        }
        bytes.count(self.paths.len());
        for path in &self.paths {
            bytes.path(path, self.flags.len());
        }
        bytes.0
    }
}
