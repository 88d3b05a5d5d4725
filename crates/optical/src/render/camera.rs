//! Where a picture is taken from, and what is cut away.

use super::appearance::{Appearance, corners, sides};
use crate::OpticalError;
use glam::{DAffine3, DVec3};
use photora_kernel_base::View;
use photora_kernel_geometry::Geometry;
use photora_kernel_optical::render::{CutPlane, Paint, Render};

/// The longest side of a picture, in pixels.
const MOST_PIXELS: u32 = 8192;
/// A longer thing, relative to its width, is seen more nearly end on.
const MOST_SLENDERNESS: f64 = 14.0;

/// What is removed to show the inside. Cuts go through the centre of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cut {
    /// A wedge, if that shows a volume that would be hidden.
    #[default]
    Auto,
    /// Nothing.
    None,
    /// The quarter that faces the eye.
    Wedge,
    /// The half that this vector points to.
    Half([f64; 3]),
}

/// A parallel projection.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// The direction from the detector to the eye. By default it suits the detector's shape.
    pub from: Option<[f64; 3]>,
    /// At 1, the detector fills the picture.
    pub zoom: f64,
    /// The point in the middle of the picture. By default it is the detector's centre.
    pub centre_mm: Option<[f64; 3]>,
    /// The cut-away.
    pub cut: Cut,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            size: [1600, 1200],
            from: None,
            zoom: 1.0,
            centre_mm: None,
            cut: Cut::Auto,
        }
    }
}

impl Camera {
    /// Refuses what cannot be drawn.
    pub fn check(&self) -> Result<(), OpticalError> {
        let is_direction = |vector: [f64; 3]| DVec3::from(vector).try_normalize().is_some();
        let [width, height] = self.size;
        let cause = if !self
            .size
            .iter()
            .all(|side| (1..=MOST_PIXELS).contains(side))
        {
            format!("a picture has 1 to {MOST_PIXELS} pixels on a side, not {width} × {height}")
        } else if !(1e-3..=1e6).contains(&self.zoom) {
            format!("the zoom must be from 0.001 to 1e6, not {}", self.zoom)
        } else if !self.from.is_none_or(is_direction) {
            "the direction of view must be finite and not zero".into()
        } else if matches!(self.cut, Cut::Half(side) if !is_direction(side)) {
            "the direction of the cut must be finite and not zero".into()
        } else if !self
            .centre_mm
            .is_none_or(|centre| centre.iter().all(|x| x.abs() < 1e12))
        {
            "the centre of the picture must be within 1e12 mm of the origin".into()
        } else {
            return Ok(());
        };
        Err(OpticalError::Input(cause))
    }
}

/// A camera with all its choices made.
#[derive(Clone, Debug)]
pub(super) struct Aim {
    pub right: DVec3,
    pub up: DVec3,
    back: DVec3,
    /// What the cuts go through.
    pub centre_mm: DVec3,
    /// The middle of the picture, in the plane through the centre.
    pub middle_mm: DVec3,
    /// The width and height of the picture.
    pub span_mm: [f64; 2],
    /// The distances from the centre, towards the eye, between which the detector lies.
    depths_mm: [f64; 2],
    /// The axis along the edge of a wedge.
    hinge: usize,
}

impl Aim {
    pub fn new(camera: &Camera, appearance: &Appearance) -> Self {
        let frame = appearance.frame_mm;
        let (size, [length, width, _]) = (frame[1] - frame[0], sides(frame));
        let end_on = (size / (MOST_SLENDERNESS * width)).max(DVec3::ONE);
        let back = camera
            .from
            .map_or(appearance.from * end_on, DVec3::from)
            .normalize();
        let vertical = DVec3::AXES[appearance.up];
        // Seen from straight above, the axis before the vertical one points up.
        let right = vertical
            .cross(back)
            .try_normalize()
            .unwrap_or(DVec3::AXES[(appearance.up + 1) % 3]);
        let centre_mm = camera
            .centre_mm
            .map_or(frame[0].midpoint(frame[1]), DVec3::from);
        let offsets = corners(frame, DAffine3::from_translation(-centre_mm));
        let depths = offsets.map(|offset| offset.dot(back));
        let up = back.cross(right);
        let mut aim = Self {
            right,
            up,
            back,
            centre_mm,
            middle_mm: centre_mm,
            span_mm: camera.size.map(f64::from),
            depths_mm: [
                depths.into_iter().fold(f64::MAX, f64::min) - 0.01 * length,
                depths.into_iter().fold(f64::MIN, f64::max) + 0.01 * length,
            ],
            hinge: if length > 2.5 * width {
                size.max_position()
            } else {
                appearance.up
            },
        };
        aim.fit([right, up].map(|axis| size.dot(axis.abs())));
        aim
    }

    /// Makes the picture just large enough for this width and height.
    pub fn fit(&mut self, [width, height]: [f64; 2]) {
        let factor = (width / self.span_mm[0]).max(height / self.span_mm[1]);
        self.span_mm = self.span_mm.map(|span| span * factor);
    }

    fn light(&self) -> DVec3 {
        (-0.45 * self.right + 0.7 * self.up + 0.55 * self.back).normalize()
    }

    /// The kernel for so many columns and rows of rays.
    pub fn kernel<'a>(
        &self,
        geometry: Geometry<'a>,
        paints: View<'a, Paint>,
        cut: Cut,
        [columns, rows]: [u32; 2],
    ) -> Render<'a> {
        let right = self.right * self.span_mm[0] / f64::from(columns);
        let down = -self.up * self.span_mm[1] / f64::from(rows);
        let corner = self.middle_mm + self.back * self.depths_mm[1]
            - right * f64::from(columns - 1) / 2.0
            - down * f64::from(rows - 1) / 2.0;
        let length_mm = self.depths_mm[1] - self.depths_mm[0];
        let plane = |normal: DVec3| CutPlane {
            // A little off the centre, where faces tend to lie.
            height: (corner - self.centre_mm).dot(normal) - 1e-3 * right.length(),
            per_column: right.dot(normal),
            per_row: down.dot(normal),
            per_mm: -self.back.dot(normal),
            brightness: 0.97 + 0.11 * normal.dot(self.light()) as f32,
        };
        let towards_eye = |step: usize| {
            let axis = (self.hinge + step) % 3;
            DVec3::AXES[axis] * if self.back[axis] < 0.0 { -1.0 } else { 1.0 }
        };
        // Along an axis a wedge would show no more than half of the section, so the half is cut.
        let is_square_on = |step: usize| self.back.dot(towards_eye(step)) < 1e-3;
        let planes = match cut {
            Cut::Auto | Cut::None => [CutPlane::default(); 2],
            Cut::Half(side) => [plane(DVec3::from(side).normalize()); 2],
            Cut::Wedge if is_square_on(1) || is_square_on(2) => {
                let axis = self.back.abs().max_position();
                [plane(DVec3::AXES[axis] * self.back[axis].signum()); 2]
            }
            Cut::Wedge => [plane(towards_eye(1)), plane(towards_eye(2))],
        };
        Render {
            geometry,
            paints,
            corner_mm: corner.into(),
            right_mm: right.into(),
            down_mm: down.into(),
            planes,
            direction: (-self.back).to_array().into(),
            light: self.light().to_array().into(),
            length_mm: length_mm as f32,
            columns,
        }
    }
}
