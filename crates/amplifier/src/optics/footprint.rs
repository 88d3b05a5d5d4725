//! A beam's brightness across its axis, with a peak of 1.

use photora_medium::{Profile, Shade};

use super::polygon::{Linear, Point, Polygon, Triangle};
use crate::beam::{BeamImage, BeamProfile};
use crate::error::{Fault, not_negative, positive};

/// The greatest number of pixels in an image of a beam.
const MOST_PIXELS: usize = 1 << 25;

/// The span of a shade in the logarithm of the brightness. What a pulse extracts is concave in it,
/// so that a shade at its mean takes too much: by less than about 0.2² / 24 = 0.2%.
const SHADE_STEP: f64 = 0.2;
/// In an image, all light below e⁻²⁰ of the peak is one shade.
const MOST_SHADES: usize = 100;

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
                let light = pixels_in(image, triangle).map(|(value, share)| value / peak * share);
                light.sum()
            }
        }
    }

    /// The parts of a triangle that are about evenly bright, apart from the dark.
    pub fn shades(&self, triangle: Triangle) -> Vec<Shade> {
        match self {
            Self::Even => vec![Shade {
                share: 1.0,
                value: 1.0,
            }],
            Self::Shape(profile) => profile.shades_over(&triangle, SHADE_STEP),
            Self::Image { image, peak } => {
                let mut sums = [(0.0, 0.0); MOST_SHADES + 1];
                for (value, share) in pixels_in(image, triangle).filter(|pixel| pixel.0 > 0.0) {
                    let step = ((peak / value).ln() / SHADE_STEP) as usize;
                    let (shares, light) = &mut sums[step.min(MOST_SHADES)];
                    *shares += share;
                    *light += share * (value / peak);
                }
                let lit = sums.into_iter().filter(|&(_, light)| light > 0.0);
                lit.map(|(share, light)| Shade {
                    share,
                    value: light / share,
                })
                .collect()
            }
        }
    }
}

/// The value of each pixel under a triangle, and its share of the triangle.
fn pixels_in(image: &BeamImage, triangle: Triangle) -> impl Iterator<Item = (f64, f64)> {
    let whole = Polygon::from_iter(triangle.map(|corner| in_pixels(image, corner)));
    let ([columns, rows], area) = (size(image), whole.area());
    strips(whole, 1, rows).flat_map(move |(row, strip)| {
        strips(strip, 0, columns).map(move |(column, pixel)| {
            let value = image.values[column + image.columns * row];
            (value, pixel.area() / area)
        })
    })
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
