//! What a shifter or scintillator emits for an absorbed photon.

use super::function::{CurveStore, Function};
use photora_kernel_optical::physics::Emitter;

/// A spectrum, with the number and delay of its photons.
pub struct Emission {
    /// The share of the spectrum below each energy of its table, by trapezoids. It is linear in
    /// between, as in Geant4, so the density is flat within each interval.
    share_below: Function,
    /// The mean of a Poisson number; without it, exactly one.
    pub mean_count: Option<f64>,
    delay_ns: f64,
}

impl Emission {
    /// The most photons that a shifter may emit for one, on average.
    pub const LARGEST_MEAN_COUNT: f64 = 1000.0;

    pub fn new(spectrum: &Function, mean_count: Option<f64>, delay_ns: f64) -> Self {
        let peak = spectrum.greatest().max(f64::MIN_POSITIVE);
        let (mut rows, mut area) = (vec![[spectrum.0[0][0], 0.0]], 0.0);
        for pair in spectrum.0.windows(2) {
            let ([e0, y0], [e1, y1]) = (pair[0], pair[1]);
            area += (e1 - e0) * (y0 / peak + y1 / peak);
            rows.push([e1, area]);
        }
        for row in &mut rows {
            row[1] /= area.max(f64::MIN_POSITIVE);
        }
        Self {
            share_below: Function(rows),
            mean_count,
            delay_ns,
        }
    }

    /// The lowest energy that it emits, at which repeated shifting ends up.
    pub fn lowest_emitted_ev(&self) -> f64 {
        let rows = &self.share_below.0;
        let first_lit = rows.iter().position(|row| row[1] > 0.0).unwrap_or(1);
        rows[first_lit - 1][0]
    }

    /// The kernels' row for `emission`, or for a process that emits nothing.
    pub fn row(emission: Option<&Self>, store: &mut CurveStore) -> Emitter {
        let Some(emission) = emission else {
            return Emitter {
                lowest_ev: f32::INFINITY,
                ..Emitter::default()
            };
        };
        let rows = &emission.share_below.0;
        let inverse = rows.iter().map(|&[energy, share]| [share, energy]);
        Emitter {
            share_below: store.add(&emission.share_below, &[]),
            energy_of_share: store.add(&Function(inverse.collect()), &[]),
            lowest_ev: rows[0][0] as f32,
            mean_count: emission
                .mean_count
                .map_or(Emitter::EXACTLY_ONE, |mean| mean as f32),
            delay_ns: emission.delay_ns.min(1e30) as f32,
            padding: 0.0,
        }
    }
}
