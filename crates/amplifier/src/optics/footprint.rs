//! A beam's brightness across its axis, with a peak of 1.

use photora_medium::Profile;

use super::polygon::{Linear, Point, Polygon, Triangle};
use crate::beam::{BeamImage, BeamProfile};
use crate::error::{Fault, not_negative, positive};

/// The greatest number of pixels in an image of a beam.
const MOST_PIXELS: usize = 1 << 25;

pub enum Footprint<'a> {
    Even,
    Shape(Profile),
    Image { image: &'a BeamImage, peak: f64 },
}

impl<'a> Footprint<'a> {
    pub fn new(profile: Option<&'a BeamProfile>) -> Result<Self, Fault> {
        let image = match profile {
            None => return Ok(Self::Even),
            Some(&BeamProfile::Shape(shape)) => {
                return Profile::new(shape, [0.0; 2])
                    .map(Self::Shape)
                    .map_err(|error| Fault::new("profile", error.cause));
            }
            Some(BeamProfile::Image(image)) => image,
        };
        positive("width_cm", image.width_cm)?;
        positive("height_cm", image.height_cm)?;
        let (pixels, columns) = (image.values.len(), image.columns);
        if pixels == 0 || pixels > MOST_PIXELS || !pixels.is_multiple_of(columns) {
            let cause = format!(
                "an image needs whole rows and 1 to {MOST_PIXELS} pixels, not {pixels} in rows of {columns}"
            );
            return Err(Fault::new("profile", cause));
        }
        image
            .values
            .iter()
            .try_for_each(|&value| not_negative("profile", value))?;
        let peak = image.values.iter().copied().fold(0.0, f64::max);
        if peak == 0.0 {
            return Err(Fault::new("profile", "the image is dark everywhere"));
        }
        Ok(Self::Image { image, peak })
    }

    /// The integral over the plane, if it is finite.
    pub fn area_cm2(&self) -> Option<f64> {
        match self {
            Self::Even => None,
            Self::Shape(profile) => Some(profile.integral_cm2()),
            Self::Image { image, peak } => {
                let sum: f64 = image.values.iter().map(|value| value / peak).sum();
                Some(image.width_cm * image.height_cm * sum / image.values.len() as f64)
            }
        }
    }

    /// Beyond these distances along the two axes it is below `least`, if it ever is.
    pub fn reach_cm(&self, least: f64) -> Option<[f64; 2]> {
        match self {
            Self::Even => None,
            Self::Shape(profile) => Some(profile.reach_cm(least)),
            Self::Image { image, .. } => Some([0.5 * image.width_cm, 0.5 * image.height_cm]),
        }
    }

    pub fn value(&self, point: Point) -> f64 {
        match self {
            Self::Even => 1.0,
            Self::Shape(profile) => profile.value_at(point[0], point[1]),
            Self::Image { image, peak } => {
                let ([column, row], [columns, rows]) = (in_pixels(image, point), size(image));
                let is_inside = (0.0..columns).contains(&column) && (0.0..rows).contains(&row);
                if is_inside {
                    image.values[column as usize + image.columns * row as usize] / peak
                } else {
                    0.0
                }
            }
        }
    }

    pub fn mean(&self, triangle: Triangle) -> f64 {
        match self {
            Self::Even => 1.0,
            Self::Shape(profile) => profile.mean_over(&triangle),
            Self::Image { image, peak } => {
                let whole: Polygon = triangle
                    .iter()
                    .map(|&corner| in_pixels(image, corner))
                    .collect();
                let [columns, rows] = size(image);
                let mut sum = 0.0;
                for (row, strip) in strips(whole, 1, rows) {
                    for (column, pixel) in strips(strip, 0, columns) {
                        sum += image.values[column + image.columns * row] / peak * pixel.area();
                    }
                }
                sum / whole.area()
            }
        }
    }
}

fn size(image: &BeamImage) -> [f64; 2] {
    [
        image.columns as f64,
        (image.values.len() / image.columns) as f64,
    ]
}

fn in_pixels(image: &BeamImage, [u, v]: Point) -> Point {
    let [columns, rows] = size(image);
    [
        (u / image.width_cm + 0.5) * columns,
        (v / image.height_cm + 0.5) * rows,
    ]
}

/// The parts of a polygon between whole numbers from 0 to `count` along one axis.
fn strips(polygon: Polygon, axis: usize, count: f64) -> impl Iterator<Item = (usize, Polygon)> {
    let least = polygon
        .iter()
        .map(|corner| corner[axis])
        .fold(count, f64::min);
    let greatest = polygon
        .iter()
        .map(|corner| corner[axis])
        .fold(0.0, f64::max);
    (least as usize..greatest.min(count).ceil() as usize).map(move |strip| {
        let above = |level: usize| {
            let mut height = [-(level as f64), 0.0, 0.0];
            height[1 + axis] = 1.0;
            Linear(height)
        };
        let mut part = polygon;
        part.clip(above(strip).scaled(-1.0), 0.0);
        part.clip(above(strip + 1), 0.0);
        (strip, part)
    })
}
