//! Ladders of quadrature rules, from which the kernel picks the cheapest that is good enough.

use super::Quadrature;
use photora_kernel_plasma::continuum::{Node, Rule};
use std::f64::consts::PI;

/// The relative error of a rule at its reach.
const TOLERANCE: f64 = 2e-7;
/// No step varies more: 24 kT, and the 12th power of the energy over an octave.
const MOST_VARIATION: f64 = 36.0;

/// The rules of a family, by growing reach, and their nodes.
pub(super) fn ladder(quadrature: Quadrature) -> (Vec<Rule>, Vec<Node>) {
    let (mut rules, mut nodes) = (Vec::new(), Vec::new());
    for rung in 1.. {
        let own = match quadrature {
            Quadrature::Gauss | Quadrature::Adaptive => gauss(rung),
            Quadrature::Simpson => extrapolated(rung, 1),
            Quadrature::Romberg => extrapolated(rung, rung),
        };
        let reach = reach(&own);
        let is_last = reach >= MOST_VARIATION;
        rules.push(Rule {
            reach: if is_last { f64::INFINITY } else { reach },
            first_node: nodes.len() as u32,
            end_node: (nodes.len() + own.len()) as u32,
        });
        nodes.extend(own);
        if is_last {
            break;
        }
    }
    (rules, nodes)
}

/// The largest z, within 5%, up to which `nodes` integrate exp(−z x) within the tolerance.
fn reach(nodes: &[Node]) -> f64 {
    let holds = |z: f64| {
        let terms = nodes.iter().map(|n| n.weight * (-z * n.position).exp());
        (terms.sum::<f64>() * z / -(-z).exp_m1() - 1.0).abs() <= TOLERANCE
    };
    let mut z = 1e-3;
    while z < MOST_VARIATION && holds(1.05 * z) {
        z *= 1.05;
    }
    z
}

/// The Gauss-Legendre rule of `count` nodes, by Newton's method on the Legendre polynomial.
fn gauss(count: u32) -> Vec<Node> {
    let order = f64::from(count);
    let node = |index: u32| {
        let mut x = (PI * (f64::from(index) + 0.75) / (order + 0.5)).cos();
        let mut slope = 1.0;
        for _ in 0..8 {
            let (mut below, mut value) = (1.0, x);
            for k in (2..=count).map(f64::from) {
                (below, value) = (value, ((2.0 * k - 1.0) * x * value - (k - 1.0) * below) / k);
            }
            slope = order * (x * value - below) / (x * x - 1.0);
            x -= value / slope;
        }
        Node {
            position: 0.5 * (1.0 - x),
            weight: 1.0 / ((1.0 - x * x) * slope * slope),
        }
    };
    (0..count).map(node).collect()
}

/// Trapezoids on 2^`halvings` intervals after `steps` of Richardson's extrapolation: Simpson's
/// rule after one, and Romberg's after all.
fn extrapolated(halvings: u32, steps: u32) -> Vec<Node> {
    let intervals = 1_u32 << halvings;
    let node = |index: u32| {
        let end = if index.is_multiple_of(intervals) {
            0.5
        } else {
            1.0
        };
        // The node's weight among trapezoids of 1, 2, 4 ... intervals each.
        let mut weights: Vec<f64> = (0..=steps)
            .map(|coarser| 1 << coarser)
            .map(|stride| f64::from(stride * u32::from(index.is_multiple_of(stride))))
            .collect();
        for step in 1..=steps {
            let gain = 4.0_f64.powi(step as i32) - 1.0;
            let pairs = weights.windows(2);
            weights = pairs.map(|w| w[0] + (w[0] - w[1]) / gain).collect();
        }
        Node {
            position: f64::from(index) / f64::from(intervals),
            weight: end * weights[0] / f64::from(intervals),
        }
    };
    (0..=intervals).map(node).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_have_their_textbook_weights() {
        let expect = |nodes: Vec<Node>, parts: &[f64]| {
            assert_eq!(nodes.len(), parts.len());
            for (node, part) in nodes.iter().zip(parts) {
                assert!((node.weight - part / parts.iter().sum::<f64>()).abs() < 1e-15);
            }
        };
        expect(gauss(1), &[1.0]);
        expect(gauss(3), &[5.0, 8.0, 5.0]);
        expect(extrapolated(2, 1), &[1.0, 4.0, 2.0, 4.0, 1.0]);
        expect(extrapolated(2, 2), &[7.0, 32.0, 12.0, 32.0, 7.0]);
    }
}
