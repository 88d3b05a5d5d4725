//! Tori and general quadrics, which a ray may enter twice. Rare, so in `f64` and out of line.

use super::convex::{Ray, Span};
use super::program::{Finding, Question};
use super::{BOX_SIDES, Quad};
use photora_kernel_base::{Vector, View};

type Triple = [f64; 3];

/// Coefficients, from the constant up.
type Quartic = [f64; 5];

/// What the piece says about a point of the ray, given the `span` of its box.
#[inline(never)]
pub fn ask(torus: bool, rows: View<Quad>, ray: Ray, span: Span, question: Question) -> Finding {
    let holds_inside = question.holds_inside;
    if span.ahead {
        // Start at the box, so that the polynomial is well conditioned.
        let at_box = Question {
            distance: span.entry,
            slack: 0.0,
            ..question
        };
        let finding = ask_within_box(torus, rows, ray, span, at_box);
        let (change, wall) = (span.entry, span.entry_wall);
        return if finding.inside == holds_inside {
            finding
        } else {
            Finding {
                inside: holds_inside,
                change,
                wall,
            }
        };
    }
    ask_within_box(torus, rows, ray, span, question)
}

#[inline(never)]
fn ask_within_box(
    torus: bool,
    rows: View<Quad>,
    ray: Ray,
    span: Span,
    question: Question,
) -> Finding {
    let (start, holds_inside) = (f64::from(question.distance), question.holds_inside);
    let (origin, direction) = (widen(ray.origin), widen(ray.direction));
    let point = [0, 1, 2].map(|axis| origin[axis] + start * direction[axis]);
    let (mut along, gradient) = expand(torus, rows, point, direction);
    // From here on it is negative where the piece holds.
    if !holds_inside {
        along = along.map(|coefficient| -coefficient);
    }
    let within =
        |slack: f32| along[0] * along[0] < f64::from(slack * slack) * dot(gradient, gradient);
    let holds = if along[1] < 0.0 {
        along[0] <= 0.0 || within(question.slack)
    } else {
        along[0] < 0.0 && !within(question.stopping_slack)
    };
    let wall = BOX_SIDES;
    if !holds {
        let passed = start - along[0] / along[1];
        let change = if along[1] > 0.0 {
            passed as f32
        } else {
            f32::NEG_INFINITY
        };
        return Finding {
            inside: !holds_inside,
            change,
            wall,
        };
    }
    // A point that is excused follows the level surface through it, which it cannot miss.
    along[0] = along[0].min(0.0);
    let length = f64::from(span.exit.min(question.horizon)) - start;
    let (change, wall) = match first_rise(along, if torus { 4 } else { 2 }, length) {
        // Rounded up, so that the next pass is beyond the root.
        Some(root) => (((start + root) as f32).next_up(), wall),
        None if holds_inside => (span.exit, span.exit_wall),
        None => (f32::INFINITY, wall),
    };
    Finding {
        inside: holds_inside,
        change,
        wall,
    }
}

/// The value and gradient of the surface's function, scaled alike.
#[inline(never)]
pub fn wall_function(torus: bool, rows: View<Quad>, point: Vector) -> (f32, Vector) {
    let (along, gradient) = expand(torus, rows, widen(point), [0.0; 3]);
    let size = gradient[0].abs() + gradient[1].abs() + gradient[2].abs();
    if size > 0.0 {
        (
            (along[0] / size) as f32,
            gradient.map(|part| part / size).into(),
        )
    } else {
        (0.0, Vector::new(0.0, 0.0, 1.0))
    }
}

/// The surface's function as a polynomial in the distance from `point`, and its gradient there.
#[inline(always)]
fn expand(torus: bool, rows: View<Quad>, point: Triple, direction: Triple) -> (Quartic, Triple) {
    let ([x, y, z], dz) = (point, direction[2]);
    if torus {
        // (p² + R² − r²)² − 4 R² (x² + y²), or (p² − R² − r²)² + 4 R² (z² − r²), which cancels less.
        let [swept, tube] = rows.get(0).doubles();
        let ring = 4.0 * swept * swept;
        let (a, b) = (dot(direction, direction), 2.0 * dot(point, direction));
        let c = dot(point, point) - swept * swept - tube * tube;
        let along = [
            c * c + ring * (z * z - tube * tube),
            2.0 * (b * c + ring * z * dz),
            b * b + 2.0 * a * c + ring * dz * dz,
            2.0 * a * b,
            a * a,
        ];
        return (
            along,
            [4.0 * c * x, 4.0 * c * y, (4.0 * c + 2.0 * ring) * z],
        );
    }
    let [[xx, yy], [zz, xy], [yz, zx], [lx, ly], [lz, constant]] =
        rows.window(0).map(Quad::doubles);
    let form =
        |[x, y, z]: Triple| x * (xx * x + xy * y) + y * (yy * y + yz * z) + z * (zz * z + zx * x);
    let gradient = [
        2.0 * xx * x + xy * y + zx * z + lx,
        2.0 * yy * y + xy * x + yz * z + ly,
        2.0 * zz * z + yz * y + zx * x + lz,
    ];
    let value = form(point) + dot([lx, ly, lz], point) + constant;
    (
        [value, dot(gradient, direction), form(direction), 0.0, 0.0],
        gradient,
    )
}

/// The first place in 0..`length` where a polynomial that starts at or below zero rises above it.
///
/// The roots of each derivative bracket those of the one before, so no root is missed.
#[inline(always)]
fn first_rise(polynomial: Quartic, degree: usize, length: f64) -> Option<f64> {
    if length <= 0.0 {
        return None;
    }
    let mut turns = [length; 4];
    for order in (0..degree).rev() {
        let mut derivative = polynomial;
        for _ in 0..order {
            let [_, a, b, c, d] = derivative;
            derivative = [a, 2.0 * b, 3.0 * c, 4.0 * d, 0.0];
        }
        let (mut low, mut low_value) = (0.0, derivative[0]);
        for turn in turns.iter_mut().take(degree - order) {
            let (high, high_value) = (*turn, evaluate(derivative, *turn).0);
            // A bracket with no root passes on its end, which keeps the list in order.
            if (low_value > 0.0) != (high_value > 0.0) {
                *turn = root_between(derivative, low, high, high_value > 0.0);
                if order == 0 {
                    return Some(*turn);
                }
            }
            (low, low_value) = (high, high_value);
        }
    }
    None
}

/// Newton's method, which bisects whenever it would leave the bracket.
#[inline(always)]
fn root_between(polynomial: Quartic, mut low: f64, mut high: f64, rises: bool) -> f64 {
    let precision = 1e-10 * high;
    let mut root = 0.5 * (low + high);
    for _ in 0..60 {
        let (value, slope) = evaluate(polynomial, root);
        if (value > 0.0) == rises {
            high = root;
        } else {
            low = root;
        }
        let newton = root - value / slope;
        let next = if low <= newton && newton <= high {
            newton
        } else {
            0.5 * (low + high)
        };
        if (next - root).abs() <= precision {
            return next;
        }
        root = next;
    }
    root
}

/// The value and the slope.
#[inline(always)]
fn evaluate(polynomial: Quartic, at: f64) -> (f64, f64) {
    let (mut value, mut slope) = (polynomial[4], 0.0);
    for power in (0..4).rev() {
        slope = slope * at + value;
        value = value * at + polynomial[power];
    }
    (value, slope)
}

#[inline(always)]
fn widen(vector: Vector) -> Triple {
    [vector.x.into(), vector.y.into(), vector.z.into()]
}

#[inline(always)]
fn dot(a: Triple, b: Triple) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
