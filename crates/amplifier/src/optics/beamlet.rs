//! The traced path of a narrow part of a beam, in the form in which it is marched.

use super::pass::Pass;
use super::tube::Chunk;
use crate::exponential::{lanes, mean_exponential};

/// Rays that stay close enough to share one attenuation at each distance along their path.
#[derive(Clone, Debug, Default)]
pub struct Beamlet {
    /// Its share of the whole beam's power, just inside the medium.
    pub share: f64,
    pub stages: Vec<Stage>,
    /// The entries of all stages, in order.
    pub entries: Vec<Entry>,
    /// The part of the last stage's power that reaches a far face.
    pub through: f64,
    /// The part of its share that coatings would reflect after the first pass, were nothing absorbed.
    pub mirrored: f64,
    /// The part of its share that is reflected in cells too coarse to show where it crosses itself.
    pub coarsely_folded: f64,
}

/// A range of distance along a beamlet.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The part of the power that faces and mirrors have left since the stage before.
    pub kept: f64,
    /// The number of its entries.
    pub count: u32,
}

/// What a stage shares with one cell.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub cell: u32,
    /// The length in the cell, as a mean over all the stage's power.
    pub length_cm: f32,
    /// Where that length lies: −½ is the stage's start, and ½ its end.
    pub place: f32,
    pub volume_cm3: f32,
}

impl Beamlet {
    /// `passes` must not be empty. Their powers are shares of the whole beam's.
    pub fn new(passes: Vec<Pass>) -> Self {
        let mut beamlet = Self {
            share: passes[0].power,
            mirrored: passes[0].mirrored / passes[0].power.max(f64::MIN_POSITIVE),
            coarsely_folded: (passes[0].coarsely_folded / passes[0].power).min(1.0),
            ..Self::default()
        };
        let (mut power, mut through) = (beamlet.share, 0.0);
        for pass in passes {
            through = pass.through;
            beamlet.append(pass, &mut power);
        }
        beamlet.through = (through / power).min(1.0);
        beamlet.stages.shrink_to_fit();
        beamlet.entries.shrink_to_fit();
        beamlet
    }

    /// Cuts a pass into stages. `last_power` is that of the last stage so far, were nothing absorbed.
    fn append(&mut self, mut pass: Pass, last_power: &mut f64) {
        let cuts_cm = cuts_cm(&pass);
        let mut pieces = Vec::new();
        for chunk in &pass.chunks {
            split(chunk, &cuts_cm, &mut pieces);
        }
        pieces.sort_unstable_by_key(|piece| (piece.stage as u64) << 32 | u64::from(piece.cell));
        pass.losses.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut losses = pass.losses.iter().peekable();
        let mut remaining = pass.power;

        for stage in pieces.chunk_by(|a, b| a.stage == b.stage) {
            let (from_cm, to_cm) = (cuts_cm[stage[0].stage], cuts_cm[stage[0].stage + 1]);
            // Power that is lost within a stage still counts there, and is missing from the next.
            while let Some((_, lost)) =
                losses.next_if(|loss| loss.0 < from_cm + 0.01 * (to_cm - from_cm))
            {
                remaining -= lost;
            }
            // The blurred ends of chunks can reach beyond the loss of their light.
            let track_cm: f64 = stage.iter().map(|piece| piece.track_cm).sum();
            let power = remaining
                .max(0.5 * track_cm / (to_cm - from_cm))
                .min(*last_power);
            let before = self.entries.len();
            for cell in stage.chunk_by(|a, b| a.cell == b.cell) {
                let sum = |term: fn(&Piece) -> f64| cell.iter().map(term).sum::<f64>();
                let track_cm = sum(|piece| piece.track_cm);
                self.entries.push(Entry {
                    cell: cell[0].cell,
                    length_cm: (track_cm / power) as f32,
                    place: (sum(|piece| piece.track_cm * piece.place) / track_cm) as f32,
                    volume_cm3: sum(|piece| piece.volume_cm3) as f32,
                });
            }
            self.stages.push(Stage {
                kept: power / *last_power,
                count: (self.entries.len() - before) as u32,
            });
            *last_power = power;
        }
    }

    /// Each stage with its entries.
    pub fn stages(&self) -> impl Iterator<Item = (f64, &[Entry])> {
        let mut rest = &self.entries[..];
        self.stages.iter().map(move |stage| {
            let (entries, later) = rest.split_at(stage.count as usize);
            rest = later;
            (stage.kept, entries)
        })
    }

    /// Follows Beer and Lambert's law, and adds ∫ P dl to each cell's `track_cm`, for a beam of unit power.
    ///
    /// The power that a stage gains is exactly the sum of its cells' gain times their track.
    /// Each lane is a line of the spectrum.
    #[inline(always)]
    pub fn march<const L: usize>(&self, gain_per_cm: &[[f64; L]], track_cm: &mut [[f64; L]]) {
        let mut power = [self.share; L];
        for (kept, entries) in self.stages() {
            if let [entry] = entries {
                let (cell, length_cm) = (entry.cell as usize, f64::from(entry.length_cm));
                let exponent: [f64; L] = lanes(|lane| gain_per_cm[cell][lane] * length_cm);
                let factor = mean_exponential(exponent);
                track_cm[cell] = lanes(|lane| {
                    track_cm[cell][lane] + power[lane] * (kept * length_cm * factor[lane])
                });
                power = lanes(|lane| {
                    power[lane] * (kept * (1.0 + exponent[lane] * factor[lane]).max(0.0))
                });
                continue;
            }
            let [mut exponent, mut moment, mut size] = [[0.0; L]; 3];
            for entry in entries {
                let gain_per_cm = gain_per_cm[entry.cell as usize];
                let part: [f64; L] = lanes(|lane| gain_per_cm[lane] * f64::from(entry.length_cm));
                exponent = lanes(|lane| exponent[lane] + part[lane]);
                moment = lanes(|lane| moment[lane] + part[lane] * f64::from(entry.place));
                size = lanes(|lane| size[lane] + part[lane].abs());
            }
            let factor = mean_exponential(exponent);
            let mean: [f64; L] = lanes(|lane| power[lane] * (kept * factor[lane]));
            power =
                lanes(|lane| power[lane] * (kept * (1.0 + exponent[lane] * factor[lane]).max(0.0)));
            // The power falls linearly across the stage. Damping keeps it positive in thick ones.
            let damped: [f64; L] = lanes(|lane| mean[lane] / (1.0 + size[lane] * size[lane]));
            let middle: [f64; L] = lanes(|lane| mean[lane] - damped[lane] * moment[lane]);
            let slope: [f64; L] = lanes(|lane| damped[lane] * exponent[lane]);
            for entry in entries {
                let (sum_cm, place) = (&mut track_cm[entry.cell as usize], f64::from(entry.place));
                *sum_cm = lanes(|lane| {
                    sum_cm[lane] + f64::from(entry.length_cm) * (middle[lane] + slope[lane] * place)
                });
            }
        }
    }
}

/// Whether all the light crosses the same cells, one after the other.
pub fn is_single_file(pass: &Pass) -> bool {
    let is_whole = |chunk: &Chunk| (chunk.power / pass.power - 1.0).abs() < 1e-6;
    pass.chunks.iter().all(is_whole)
}

/// The distances between which stages lie: ends of chunks, about a cell apart.
fn cuts_cm(pass: &Pass) -> Vec<f64> {
    let width_cm = |chunk: &Chunk| chunk.span_cm[1] - chunk.span_cm[0];
    let sum = |term: &dyn Fn(&Chunk) -> f64| pass.chunks.iter().map(term).sum::<f64>();
    let usual_cm = sum(&|chunk| chunk.track_cm * width_cm(chunk)) / sum(&|chunk| chunk.track_cm);
    let least_cm = if is_single_file(pass) {
        0.0
    } else {
        0.6 * usual_cm
    };
    let ends = pass.chunks.iter().flat_map(|chunk| {
        chunk
            .span_cm
            .map(|end| (end, least_cm.max(0.8 * width_cm(chunk))))
    });
    let mut ends: Vec<(f64, f64)> = ends.collect();
    ends.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut cuts_cm: Vec<f64> = Vec::new();
    for &(end_cm, gap_cm) in &ends {
        if cuts_cm
            .last()
            .is_none_or(|last_cm| end_cm - last_cm >= gap_cm)
        {
            cuts_cm.push(end_cm);
        }
    }
    if let Some(&(end_cm, _)) = ends.last() {
        cuts_cm.truncate((cuts_cm.len() - 1).max(1));
        cuts_cm.push(end_cm);
    }
    cuts_cm
}

/// The part of a chunk in one stage.
struct Piece {
    stage: usize,
    cell: u32,
    track_cm: f64,
    place: f64,
    volume_cm3: f64,
}

fn split(chunk: &Chunk, cuts_cm: &[f64], pieces: &mut Vec<Piece>) {
    let [from_cm, to_cm] = chunk.span_cm;
    let first = cuts_cm.partition_point(|&cut_cm| cut_cm <= from_cm) - 1;
    for (stage, pair) in cuts_cm
        .windows(2)
        .enumerate()
        .skip(first)
        .take_while(|(_, pair)| pair[0] < to_cm)
    {
        let (start_cm, end_cm) = (pair[0].max(from_cm), pair[1].min(to_cm));
        let share = (end_cm - start_cm) / (to_cm - from_cm);
        if share > 1e-9 {
            pieces.push(Piece {
                stage,
                cell: chunk.cell,
                track_cm: share * chunk.track_cm,
                place: (0.5 * (start_cm + end_cm) - pair[0]) / (pair[1] - pair[0]) - 0.5,
                volume_cm3: share * chunk.volume_cm3,
            });
        }
    }
}
