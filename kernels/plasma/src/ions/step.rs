//! One attempt at f ← exp(hA) f, for the tridiagonal rate matrix A of one element.
//!
//! With W = 1 − (1 − hA/[`POLE`])⁻¹, exp(hA) = g(W) for g(w) = exp(−POLE w / (1 − w)), and the
//! eigenvalues of W lie in 0..1 however stiff A is. Newton's series for g needs one factorisation
//! and one solve for each term, and each term bounds what is left. The unknowns are the *transfers*
//! across the edges between neighbouring stages, so the sum of the fractions cannot drift.

use super::Real;
use photora_kernel_base::View;

/// hA at the series' only pole.
pub const POLE: f64 = 8.0;

/// The error allowed for each unit of the first term's transfer, as a share of the tolerance. That
/// transfer is 1/[`POLE`] of a slow change, and all of a fast one.
const SHARE_OF_CHANGE: f64 = 0.5;
/// The most that this adds.
const LARGEST_SHARE: f64 = 0.02;

/// The fractions of up to `N` stages in `L` cells, and room for a step.
pub struct Chain<T, const N: usize, const L: usize> {
    /// By stage and cell.
    pub fractions: [[T; L]; N],
    inverse_pivot: [[T; L]; N],
    lower: [[T; L]; N],
    upper: [[T; L]; N],
    forward: [[T; L]; N],
    term: [[T; L]; N],
    transfer: [[T; L]; N],
}

/// The error that an attempt may make.
#[derive(Clone, Copy)]
pub struct Budget<T, const L: usize> {
    tolerance: T,
    /// The share of the tolerance that each leg has, whatever changes.
    least_share: T,
    /// The largest first transfer of this leg so far.
    change: [T; L],
}

impl<T: Real, const L: usize> Budget<T, L> {
    /// The budget at the start of a leg.
    #[inline(always)]
    pub fn new(tolerance: f64, least_share: f64) -> Self {
        Self {
            tolerance: T::narrow(tolerance),
            least_share: T::narrow(least_share),
            change: [T::ZERO; L],
        }
    }

    #[inline(always)]
    fn allowed(&self, change: T) -> T {
        let (share, most) = (
            change * T::narrow(SHARE_OF_CHANGE),
            T::narrow(LARGEST_SHARE),
        );
        self.tolerance * (self.least_share + if share < most { share } else { most })
    }
}

impl<T: Real, const N: usize, const L: usize> Chain<T, N, L> {
    /// All zero.
    #[inline(always)]
    pub fn empty() -> Self {
        let zeros = [[T::ZERO; L]; N];
        Self {
            fractions: zeros,
            inverse_pivot: zeros,
            lower: zeros,
            upper: zeros,
            forward: zeros,
            term: zeros,
            transfer: zeros,
        }
    }

    /// Tries a step in each cell whose `size`, h/[`POLE`], is not zero, and says where it was taken.
    ///
    /// `rates(edge)` gives the ionization and the recombination rates across an edge. `series` has
    /// 1 − the previous node, the coefficient and the bound of each term after the first.
    #[inline(always)]
    pub fn attempt(
        &mut self,
        edges: usize,
        rates: impl Fn(usize) -> [[T; L]; 2],
        size: [T; L],
        series: View<T::Quad>,
        budget: &mut Budget<T, L>,
    ) -> [bool; L] {
        assert!(edges < N);
        let mut change = self.factorise(edges, rates, size);
        let mut allowed = [T::ZERO; L];
        for lane in 0..L {
            change[lane] = change[lane].larger(budget.change[lane]);
            allowed[lane] = budget.allowed(change[lane]);
        }

        // A cell that has converged takes no more terms, so its neighbours do not affect its bits.
        let mut open = [T::ONE; L];
        for index in 0..series.count() {
            let [keep, coefficient, bound, _] = T::unpack(series.get(index));
            let mut weight = open;
            for lane in 0..L {
                weight[lane] = weight[lane] * coefficient;
            }
            let largest = self.add_term(edges, keep, weight);
            let mut any_open = false;
            for lane in 0..L {
                let is_small = bound * largest[lane] <= allowed[lane];
                open[lane] = if is_small { T::ZERO } else { open[lane] };
                any_open |= open[lane] > T::ZERO;
            }
            if !any_open {
                break;
            }
        }

        let (mut taken, mut weight) = ([false; L], [T::ZERO; L]);
        for lane in 0..L {
            taken[lane] = open[lane] == T::ZERO && size[lane] > T::ZERO;
            if taken[lane] {
                weight[lane] = T::ONE;
                budget.change[lane] = change[lane];
            }
        }
        self.apply(edges, weight);
        taken
    }

    /// Factorises the equations of a backward Euler step, solves them for the first term, and
    /// returns that term's largest transfer.
    ///
    /// With S and a the rates across the edge q times the size, its transfer is
    /// y(q) = S [f(q) + y(q−1) − y(q)] − a [f(q+1) + y(q) − y(q+1)]. The elimination only adds
    /// positive numbers (Grassmann, Taksar & Heyman 1985), so stiffness costs no digits.
    #[inline(always)]
    fn factorise(
        &mut self,
        edges: usize,
        rates: impl Fn(usize) -> [[T; L]; 2],
        size: [T; L],
    ) -> [T; L] {
        // 1 − upper, and the transfer if the stages above were empty.
        let (mut kept, mut upward) = ([T::ONE; L], [T::ZERO; L]);
        for edge in 0..edges {
            let [ionization, recombination] = rates(edge);
            for lane in 0..L {
                let up = ionization[lane] * size[lane];
                let down = recombination[lane] * size[lane];
                let excess = up.fma(kept[lane], T::ONE);
                let inverse = (excess + down).reciprocal();
                let supply = kept[lane].fma(self.fractions[edge][lane], upward[lane]);
                upward[lane] = (up * inverse).fma(supply, T::TINY);
                kept[lane] = excess * inverse;
                self.inverse_pivot[edge][lane] = inverse;
                self.lower[edge][lane] = up * inverse;
                self.upper[edge][lane] = down * inverse;
            }
            self.forward[edge] = upward;
        }
        let (mut solution, mut largest) = ([T::ZERO; L], [T::ZERO; L]);
        for from_top in 0..edges {
            let edge = edges - 1 - from_top;
            for lane in 0..L {
                let above = solution[lane] - self.fractions[edge + 1][lane];
                solution[lane] = self.upper[edge][lane].fma(above, self.forward[edge][lane]);
                largest[lane] = largest[lane].larger(solution[lane].magnitude());
            }
            self.term[edge] = solution;
            self.transfer[edge] = solution;
        }
        largest
    }

    /// Multiplies the term by W − node, adds `weight` times that to the transfers, and returns its
    /// largest entry.
    #[inline(always)]
    fn add_term(&mut self, edges: usize, keep: T, weight: [T; L]) -> [T; L] {
        let mut partial = [T::ZERO; L];
        for edge in 0..edges {
            for lane in 0..L {
                let own = self.inverse_pivot[edge][lane].fma(self.term[edge][lane], T::TINY);
                partial[lane] = self.lower[edge][lane].fma(partial[lane], own);
            }
            self.forward[edge] = partial;
        }
        let (mut solution, mut largest) = ([T::ZERO; L], [T::ZERO; L]);
        for from_top in 0..edges {
            let edge = edges - 1 - from_top;
            let (mut term, mut transfer) = (self.term[edge], self.transfer[edge]);
            for lane in 0..L {
                solution[lane] =
                    self.upper[edge][lane].fma(solution[lane], self.forward[edge][lane]);
                term[lane] = keep.fma(term[lane], -solution[lane]);
                transfer[lane] = weight[lane].fma(term[lane], transfer[lane]);
                largest[lane] = largest[lane].larger(term[lane].magnitude());
            }
            (self.term[edge], self.transfer[edge]) = (term, transfer);
        }
        largest
    }

    /// Moves `weight` times the transfers. Raising a negative fraction to zero brings it nearer to
    /// the true one.
    #[inline(always)]
    fn apply(&mut self, edges: usize, weight: [T; L]) {
        let mut from_below = [T::ZERO; L];
        for stage in 0..edges + 1 {
            let to_above = if stage < edges {
                self.transfer[stage]
            } else {
                [T::ZERO; L]
            };
            let mut fractions = self.fractions[stage];
            for lane in 0..L {
                let gain = from_below[lane] - to_above[lane];
                fractions[lane] = weight[lane].fma(gain, fractions[lane]).larger(T::ZERO);
            }
            (self.fractions[stage], from_below) = (fractions, to_above);
        }
    }
}
