//! Turns rows of samples into pixels, and draws a line wherever neighbouring samples differ.

use super::appearance::Rgb;
use photora_kernel_base::Vector;
use photora_kernel_optical::render::Sample;

/// Rays along each side of a pixel.
pub(super) const RAYS_PER_SIDE: u32 = 2;
/// The colour of lines.
const INK: Vector = Vector::new(0.1, 0.12, 0.17);
/// The lines of a volume that is fewer rays wide are fainter, or a crowd of them would be black.
const FULL_LINE_RAYS: f64 = 40.0;

pub(super) struct Film {
    pub pixels: Vec<Rgb>,
    /// The rays that ended on each volume.
    pub rays_on_volume: Vec<u64>,
    pub lost_rays: u64,
    /// The distance between rays.
    pitch_mm: f32,
    /// The strength of the lines of each [`Sample::volume`].
    strengths: Vec<f32>,
    /// The sums for the row of pixels being made.
    sums: Vec<Vector>,
    /// The last two rows, the later one first.
    above: [Vec<Sample>; 2],
}

impl Film {
    /// `widths_mm` has the width of each volume.
    pub fn new(width: u32, pitch_mm: f64, widths_mm: &[f64]) -> Self {
        let strength = |width_mm| f64::min(width_mm / pitch_mm / FULL_LINE_RAYS, 1.0) as f32;
        let strengths = widths_mm.iter().copied().map(strength);
        Self {
            pixels: Vec::new(),
            rays_on_volume: vec![0; widths_mm.len()],
            strengths: [1.0].into_iter().chain(strengths).collect(),
            lost_rays: 0,
            pitch_mm: pitch_mm as f32,
            sums: vec![Vector::default(); width as usize],
            above: [Vec::new(), Vec::new()],
        }
    }

    /// How strong a line lies between a sample and the last of the two before it.
    fn line(&self, sample: &Sample, before: &Sample, earlier: &Sample) -> f32 {
        // On a smooth face, however slanted, each value goes on as it went.
        let jump = |value: fn(&Sample) -> f32| {
            let step = value(sample) - value(before);
            step.abs()
                .min((step - (value(before) - value(earlier))).abs())
        };
        let turn = sample.normal - before.normal;
        let strength = |at: &Sample| self.strengths[at.volume as usize];
        let strength = strength(sample).min(strength(before));
        if sample.node != before.node {
            0.7 * strength
        } else if turn.dot(turn) > 0.15
            || jump(|at| at.depth_mm) > 6.0 * self.pitch_mm + 1e-5 * sample.depth_mm
        {
            0.55 * strength
        } else if jump(|at| at.glass) > 0.12 {
            0.36
        } else {
            0.0
        }
    }

    /// Takes the rows in order.
    pub fn expose(&mut self, row: usize, samples: &[Sample]) {
        for (column, sample) in samples.iter().enumerate() {
            let left = |by: usize| &samples[column.saturating_sub(by)];
            let above = |by: usize| self.above[by - 1].get(column).unwrap_or(sample);
            let line =
                (self.line(sample, left(1), left(2))).max(self.line(sample, above(1), above(2)));
            let on_white = sample.colour.plus(sample.clear, Vector::new(1.0, 1.0, 1.0));
            let sum = &mut self.sums[column / RAYS_PER_SIDE as usize];
            *sum = sum.plus(1.0 - line, on_white).plus(line, INK);
            self.lost_rays += sample.lost as u64;
            if let Some(volume) = (sample.volume as usize).checked_sub(1) {
                self.rays_on_volume[volume] += 1;
            }
        }
        self.above.swap(0, 1);
        samples.clone_into(&mut self.above[0]);
        if (row + 1).is_multiple_of(RAYS_PER_SIDE as usize) {
            let scale = 255.0 / RAYS_PER_SIDE.pow(2) as f32;
            self.pixels.extend(self.sums.iter_mut().map(|sum| {
                let Vector { x, y, z } = std::mem::take(sum).scaled(scale);
                [x, y, z].map(|value| (value + 0.5) as u8)
            }));
        }
    }
}
