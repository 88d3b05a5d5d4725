//! Functions that are linear between rows and flat beyond them, and their packing for the kernels.

use photora_kernel_optical::physics::{Curve, Segment};

/// Values are limited to this, so that they and their slopes fit in single precision.
const LARGEST: f64 = 1e28;
/// With so many cells for each knot, few searches go past their first segment.
const CELLS_PER_KNOT: usize = 8;

/// Rows of (argument, value) in order of argument: at least one. Equal arguments make a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Function(pub Vec<[f64; 2]>);

impl Function {
    pub fn constant(value: f64) -> Self {
        Self(vec![[0.0, value]])
    }

    /// The value just above `x`.
    pub fn at(&self, x: f64) -> f64 {
        self.before_row(self.0.partition_point(|row| row[0] <= x), x)
    }

    /// The value just below `x`.
    fn below(&self, x: f64) -> f64 {
        self.before_row(self.0.partition_point(|row| row[0] < x), x)
    }

    fn before_row(&self, row: usize, x: f64) -> f64 {
        let [x0, y0] = self.0[row.saturating_sub(1)];
        let [x1, y1] = self.0[row.min(self.0.len() - 1)];
        if y0 == y1 {
            return y0;
        }
        let weight = (x - x0) / (x1 - x0);
        (1.0 - weight) * y0 + weight * y1
    }

    pub fn least(&self) -> f64 {
        self.0.iter().fold(f64::INFINITY, |y, row| y.min(row[1]))
    }

    pub fn greatest(&self) -> f64 {
        self.0.iter().fold(-f64::INFINITY, |y, row| y.max(row[1]))
    }

    /// The arguments of the rows at which it changes.
    fn knots(&self) -> impl Iterator<Item = f64> {
        let changes = self.0.windows(2).filter(|rows| rows[0][1] != rows[1][1]);
        changes.flat_map(|rows| [rows[0][0], rows[1][0]])
    }
}

/// The knots of all `functions`, in order. Constants get one above every argument.
pub fn common_knots<'a>(functions: impl IntoIterator<Item = &'a Function>) -> Vec<f64> {
    let mut knots: Vec<f64> = functions.into_iter().flat_map(Function::knots).collect();
    knots.sort_by(f64::total_cmp);
    knots.dedup();
    if knots.is_empty() {
        knots.push(LARGEST);
    }
    knots
}

/// The cells and segments of all curves so far.
pub struct CurveStore {
    pub cells: Vec<u32>,
    pub segments: Vec<Segment>,
}

impl CurveStore {
    /// A store in which the default [`Curve`] is zero everywhere.
    pub fn new() -> Self {
        let mut store = Self {
            cells: Vec::new(),
            segments: Vec::new(),
        };
        store.add(&Function::constant(0.0), &[]);
        store
    }

    /// Adds a curve of a `leading` function and of others by their columns; the rest are zero.
    pub fn add(&mut self, leading: &Function, columns: &[(usize, &Function)]) -> Curve {
        let knots = common_knots(
            columns
                .iter()
                .map(|(_, function)| *function)
                .chain([leading]),
        );
        let first_segment = self.segments.len() as u32;
        let bounds = [&[-f64::INFINITY], knots.as_slice(), &[f64::INFINITY]].concat();
        let stretches = bounds.windows(2).map(|pair| [pair[0], pair[1]]);
        let segments: Vec<Segment> = stretches
            .filter(|&[start, end]| (start as f32) < end as f32)
            .map(|stretch| segment(stretch, leading, columns))
            .collect();
        let ends: Vec<f32> = segments.iter().map(|segment| segment.end).collect();
        let ends = &ends[..ends.len() - 1];
        self.segments.extend(segments);

        let span = ends[ends.len() - 1] - ends[0];
        let cell_count = CELLS_PER_KNOT * (ends.len() - 1) + 1;
        let curve = Curve {
            first: ends[0],
            cells_per_unit: cell_count as f32 / span.max(1e-6),
            last_cell: (cell_count - 1) as f32,
            cells: self.cells.len() as u32,
        };
        let skipped = |cell| ends.partition_point(|&end| curve.cell(end) < cell) as u32;
        self.cells
            .extend((0..cell_count as u32).map(|cell| first_segment + skipped(cell)));
        curve
    }
}

fn segment([start, end]: [f64; 2], leading: &Function, columns: &[(usize, &Function)]) -> Segment {
    let limited = |value: f64| match value.is_finite() {
        true => value.clamp(-LARGEST, LARGEST),
        false => value,
    };
    let width = f64::from(end as f32) - f64::from(start as f32);
    let line = |function: &Function| {
        let (left, right) = (limited(function.at(start)), limited(function.below(end)));
        let slope = if left == right {
            0.0
        } else {
            (right - left) / width
        };
        (left as f32, slope.clamp(-1e38, 1e38) as f32)
    };
    let (value, slope) = line(leading);
    let mut segment = Segment {
        start: if start.is_finite() { start } else { end } as f32,
        end: if end.is_finite() { end } else { f64::NAN } as f32,
        value,
        slope,
        ..Segment::default()
    };
    for &(column, function) in columns {
        let (four, lane) = (&mut segment.columns[column / 4], column % 4);
        (four.values[lane], four.slopes[lane]) = line(function);
    }
    segment
}
