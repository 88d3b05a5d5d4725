//! Cells in the lanes of the CPU's vectors.

use super::{Ionization, MOST_STAGES, Real};
use photora_kernel_base::View;
use photora_kernel_base::dispatch::with_best_instructions;

/// Two vectors of single precision, so that one works while the other waits for its last result.
pub const MOST_LANES: usize = 16;

/// Writes the outputs of the cells with these inputs.
pub fn run<T: Real>(kernel: &Ionization<T>, inputs: &[f64], outputs: &mut [f64]) {
    if T::IS_SINGLE {
        in_lanes::<T, MOST_LANES>(kernel, inputs, outputs);
    } else {
        in_lanes::<T, { MOST_LANES / 2 }>(kernel, inputs, outputs);
    }
}

fn in_lanes<T: Real, const L: usize>(kernel: &Ionization<T>, inputs: &[f64], outputs: &mut [f64]) {
    let count = inputs.len() as u32 / kernel.inputs;
    for index in 0..kernel.elements.count() {
        let element = kernel.elements.at(index);
        for first in (0..count).step_by(L) {
            // Spare lanes repeat the last cell.
            let cells = std::array::from_fn(|lane| (first + lane as u32).min(count - 1));
            with_best_instructions(
                #[inline(always)]
                || {
                    kernel.evolve::<MOST_STAGES, L>(
                        element,
                        element.edges as usize,
                        View::new(inputs),
                        cells,
                        #[inline(always)]
                        |index, value| outputs[index as usize] = value,
                    );
                },
            );
        }
    }
}
