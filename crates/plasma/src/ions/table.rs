//! Tabulates the rates of the elements as finely as a tolerance needs.

use crate::PlasmaError;
use photora_atomic::{AtomicData, Element};
use photora_kernel_plasma::ions::{ElementPlace, RATE_UNIT, Real, padded_edges};
use photora_runtime::{Device, Progress, Table};
use rayon::prelude::*;
use std::f64::consts::LOG2_10;

/// The width in log₂ T of the widest intervals: 0.1 dex. They start at its multiples, so a cell's
/// rates do not depend on the range of the others.
const WIDEST: f64 = 0.1 * LOG2_10;
/// Rates are constant beyond 1e-3 and 1e15 K: these multiples of [`WIDEST`].
const LIMITS: [f64; 2] = [-30.0, 150.0];
/// A rate's relative error, as a share of the tolerance.
const SHARE: f64 = 0.05;
/// The rounding of log₂ T, which a steep rate magnifies, and of log₂ of a rate.
const ROUNDING: f64 = 3e-14;
/// Slower rates, in [`RATE_UNIT`], are held to an absolute error. They take 1e24 s/cm³ to matter.
const SLOW_RATE: f64 = 1e-14;
/// The most pieces that one interval is cut into.
const MOST_PIECES: usize = 1 << 13;

/// The multiples of [`WIDEST`] that enclose a range of temperatures, with a margin for rounding.
pub(super) fn span_of(range_k: [f64; 2]) -> [i32; 2] {
    let [low, high] = range_k.map(|temperature_k| temperature_k.log2() / WIDEST);
    [
        (low - 1e-6).floor().clamp(LIMITS[0], LIMITS[1] - 1.0) as i32,
        (high + 1e-6).ceil().clamp(LIMITS[0] + 1.0, LIMITS[1]) as i32,
    ]
}

/// The rates of some elements on a device.
pub(super) struct RateTables<T: Real> {
    pub span: [i32; 2],
    pub elements: Table<ElementPlace>,
    pub knots: Table<f64>,
    pub cubics: Table<[T::Quad; 2]>,
    pub series: Table<T::Quad>,
}

impl<T: Real> RateTables<T> {
    pub fn new(
        device: &Device,
        data: &AtomicData,
        elements: &[Element],
        span: [i32; 2],
        tolerance: f64,
        progress: &Progress,
    ) -> Result<Self, PlasmaError> {
        let (mut places, mut knots, mut cubics) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_stage = 0;
        for &element in elements {
            let fitter = Fitter {
                data,
                element,
                error: SHARE * tolerance,
                least: T::LEAST_LOG_RATE,
            };
            let pieces = device.install(|| fitter.pieces(span, progress))?;
            let edges = element.atomic_number() as u32;
            places.push(ElementPlace {
                edges,
                padded_edges: padded_edges(edges),
                first_stage,
                intervals: pieces.len() as u32,
                first_knot: knots.len() as u32,
                first_cubic: cubics.len() as u32,
            });
            first_stage += edges + 1;
            knots.extend(pieces.iter().map(|piece| piece.start));
            knots.push(f64::from(span[1]) * WIDEST);
            for edge in 0..padded_edges(edges) as usize {
                cubics.extend(pieces.iter().map(|piece| {
                    let cubic = |process| piece.cubics.get(2 * edge + process).copied();
                    let padding = [T::LEAST_LOG_RATE, 0.0, 0.0, 0.0];
                    [0, 1].map(|process| T::pack(cubic(process).unwrap_or(padding)))
                }));
            }
        }
        Ok(Self {
            span,
            elements: Table::new(device, places)?,
            knots: Table::new(device, knots)?,
            cubics: Table::new(device, cubics)?,
            series: Table::new(device, super::series::for_kernel::<T>())?,
        })
    }
}

/// An interval of log₂ T with the cubic of each rate: ionization, then recombination, edge by edge.
struct Piece {
    start: f64,
    cubics: Vec<[f64; 4]>,
}

struct Fitter<'a> {
    data: &'a AtomicData,
    element: Element,
    error: f64,
    least: f64,
}

impl Fitter<'_> {
    /// The temperatures of rate tables are ends of intervals. Between them such a rate is a power
    /// law, which a cubic holds exactly.
    fn pieces(&self, span: [i32; 2], progress: &Progress) -> Result<Vec<Piece>, PlasmaError> {
        let mut knots: Vec<f64> = (span[0]..=span[1]).map(|n| f64::from(n) * WIDEST).collect();
        let inside = knots[0]..knots[knots.len() - 1];
        let listed = self.data.tabulated_temperatures_k(self.element);
        knots.extend(listed.into_iter().map(f64::log2).filter(|knot| {
            let is_multiple = (knot - (knot / WIDEST).round() * WIDEST).abs() < 1e-13;
            inside.contains(knot) && !is_multiple
        }));
        knots.sort_by(f64::total_cmp);
        knots.dedup();
        let groups = knots.par_windows(2).map(|ends| {
            progress.check()?;
            let (start, width) = (ends[0], ends[1] - ends[0]);
            let samples =
                [0.0, 1.0, 2.0, 3.0].map(|third| self.sample(start + width * third / 3.0));
            let mut pieces = Vec::new();
            self.refine(
                start,
                width,
                samples.each_ref().map(Vec::as_slice),
                &mut pieces,
            )?;
            Ok(pieces)
        });
        let groups: Vec<Vec<Piece>> = groups.collect::<Result<_, PlasmaError>>()?;
        Ok(groups.into_iter().flatten().collect())
    }

    /// log₂ of every rate, which is at most 1 cm³/s.
    fn sample(&self, log_temperature: f64) -> Vec<f64> {
        let temperature_k = log_temperature.exp2();
        super::exact::edge_rates(self.data, self.element, temperature_k)
            .into_iter()
            .flatten()
            .map(|rate| (rate.min(1.0) / RATE_UNIT).log2().max(self.least))
            .collect()
    }

    /// Fits through four evenly spaced `samples`, and halves the interval unless the fit holds
    /// midway between them.
    fn refine(
        &self,
        start: f64,
        width: f64,
        samples: [&[f64]; 4],
        pieces: &mut Vec<Piece>,
    ) -> Result<(), PlasmaError> {
        // So narrow an interval hides a kink or a jump.
        let is_narrow = width < 0.01 * self.error;
        let fit = |rate: usize| {
            let values = samples.map(|sample| sample[rate]);
            if is_narrow || values.contains(&self.least) {
                [values[0], (values[3] - values[0]) / width, 0.0, 0.0]
            } else {
                cubic_through(values, width / 3.0)
            }
        };
        let cubics: Vec<[f64; 4]> = (0..samples[0].len()).map(fit).collect();
        let offsets = [1.0, 3.0, 5.0].map(|sixth| width * sixth / 6.0);
        let tests = offsets.map(|offset| self.sample(start + offset));
        let holds = offsets.iter().zip(&tests).all(|(x, test)| {
            cubics.iter().zip(test).all(|([c0, c1, c2, c3], exact)| {
                let (fitted, exact) = ((c0 + x * (c1 + x * (c2 + x * c3))).exp2(), exact.exp2());
                (fitted - exact).abs() <= (self.error + ROUNDING * c1.abs()) * (exact + SLOW_RATE)
            })
        });
        if holds || is_narrow {
            pieces.push(Piece { start, cubics });
            return Ok(());
        }
        if pieces.len() > MOST_PIECES {
            return Err(PlasmaError::Input(format!(
                "the rates of {} are too rough near {:.3e} K for this tolerance; use a larger one",
                self.element,
                start.exp2()
            )));
        }
        let half = width / 2.0;
        self.refine(
            start,
            half,
            [samples[0], &tests[0], samples[1], &tests[1]],
            pieces,
        )?;
        self.refine(
            start + half,
            half,
            [&tests[1], samples[2], &tests[2], samples[3]],
            pieces,
        )
    }
}

/// The cubic through values at 0, 1, 2 and 3 times `spacing`, from forward differences.
fn cubic_through([y0, y1, y2, y3]: [f64; 4], spacing: f64) -> [f64; 4] {
    let first = y1 - y0;
    let second = (y2 - y1) - first;
    let third = (y3 - y2) - (y2 - y1) - second;
    [
        y0,
        (first - second / 2.0 + third / 3.0) / spacing,
        (second - third) / (2.0 * spacing * spacing),
        third / (6.0 * spacing.powi(3)),
    ]
}
