//! Rates as piecewise cubics of log₂ rate in log₂ T.

use super::{MOST_STAGES, Real};
use bytemuck::{Pod, Zeroable};
use photora_kernel_base::View;

/// Tables hold rates in units of this, in cm³/s, so that their logarithms are small and keep their
/// digits. Ionization ages are in its inverse.
pub const RATE_UNIT: f64 = 1e-10;

/// The edges that the GPU's code is unrolled for. Tables are padded to these.
const UNROLLED_EDGES: [u32; 7] = [2, 8, 12, 16, 20, 26, 30];

/// Where an element's numbers are.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ElementPlace {
    /// The edges between its stages: its atomic number.
    pub edges: u32,
    /// The edges in its table. Those beyond the last stage have the least rates.
    pub padded_edges: u32,
    /// Its neutral atom among the stages of all elements.
    pub first_stage: u32,
    /// Its intervals of temperature.
    pub intervals: u32,
    /// The first of their `intervals + 1` ends.
    pub first_knot: u32,
    /// Its first pair of cubics. They run by edge, then interval, so that a warp reads few lines.
    pub first_cubic: u32,
}

/// The edges in the table of an element with this atomic number.
pub fn padded_edges(edges: u32) -> u32 {
    let mut sizes = UNROLLED_EDGES.into_iter();
    sizes.find(|&size| size >= edges).unwrap_or(edges)
}

/// One element's table.
#[derive(Clone, Copy)]
pub struct Rates<'a, T: Real> {
    /// log₂ T at the ends of the intervals.
    pub knots: View<'a, f64>,
    /// Ionization and recombination, in rising powers of the offset from an interval's start.
    pub cubics: View<'a, [T::Quad; 2]>,
    /// The number of intervals.
    pub intervals: u32,
}

impl<T: Real> Rates<'_, T> {
    /// Moves `interval` to the one that holds this log₂ T, and returns the offset in it.
    #[inline(always)]
    pub fn locate(&self, log_temperature: f64, interval: &mut u32) -> T {
        let [start, end] = self.knots.window(*interval);
        if start <= log_temperature && log_temperature < end {
            return T::narrow(log_temperature - start);
        }
        let (mut low, mut high) = (0, self.intervals);
        while high - low > 1 {
            let middle = (low + high) / 2;
            if self.knots.get(middle) <= log_temperature {
                low = middle
            } else {
                high = middle
            }
        }
        *interval = low;
        let [start, end] = self.knots.window(low);
        T::narrow(log_temperature.max(start).min(end) - start)
    }

    /// log₂ of the ionization and the recombination rate across an edge.
    #[inline(always)]
    pub fn logarithms(&self, edge: usize, interval: u32, offset: T) -> [T; 2] {
        let pair = self.cubics.at(edge as u32 * self.intervals + interval);
        let mut values = [T::ZERO; 2];
        for process in 0..2 {
            let [c0, c1, c2, c3] = T::unpack(pair[process]);
            values[process] = c3.fma(offset, c2).fma(offset, c1).fma(offset, c0);
        }
        values
    }

    /// Both rates across an edge, in each of `L` cells.
    #[inline(always)]
    pub fn across<const L: usize>(
        &self,
        edge: usize,
        intervals: &[u32; L],
        offsets: &[T; L],
    ) -> [[T; L]; 2] {
        let mut rates = [[T::ZERO; L]; 2];
        for lane in 0..L {
            [rates[0][lane], rates[1][lane]] =
                self.logarithms(edge, intervals[lane], offsets[lane]);
        }
        for process in 0..2 {
            for lane in 0..L {
                rates[process][lane] = rates[process][lane].power_of_two();
            }
        }
        rates
    }

    /// Writes the equilibrium, f(q+1) / f(q) = S(q) / a(q+1), with its largest fraction as 1.
    #[inline(always)]
    pub fn equilibrium(&self, edges: usize, log_temperature: f64, out: &mut [f64; MOST_STAGES]) {
        let mut interval = 0;
        let offset = self.locate(log_temperature, &mut interval);
        let mut peak = 0.0;
        out[0] = 0.0;
        for edge in 0..edges {
            let [up, down] = self.logarithms(edge, interval, offset);
            out[edge + 1] = out[edge] + (up.widen() - down.widen());
            peak = out[edge + 1].larger(peak);
        }
        for stage in 0..edges + 1 {
            let depth = out[stage] - peak;
            // Deeper stages may hang on a rate that the table has raised to its least.
            out[stage] = if depth > 0.75 * T::LEAST_LOG_RATE {
                depth.power_of_two()
            } else {
                0.0
            };
        }
    }
}
