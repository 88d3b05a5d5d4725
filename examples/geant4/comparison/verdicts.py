"""Tests of two samples, Geant4's and Photora's, and the table of their results."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

# Samples of one distribution exceed this in a few of 100,000 tests.
MOST_SIGMA = 4.0
MOST_BINS = 50
LEAST_IN_BIN = 100


def bin_numbers(values: Values, bins: int) -> NDArray[np.intp]:
    """Bins of equal population. Equal values share a bin."""
    edges = np.quantile(values, np.arange(1, bins) / bins, method="lower")
    return np.searchsorted(np.unique(edges), values)


def chi_square(first: Values, second: Values) -> tuple[float, int]:
    """Pearson's test of homogeneity, and its degrees of freedom. Rows are dimensions."""
    pooled = np.atleast_2d(np.concatenate([first, second], axis=-1))
    dimensions, total = pooled.shape
    bins = min(MOST_BINS * dimensions, total // LEAST_IN_BIN)
    side = max(2, round(bins ** (1 / dimensions)))
    cells = sum(bin_numbers(row, side) * side**axis for axis, row in enumerate(pooled))
    seen = np.bincount(cells)
    in_first = np.bincount(np.asarray(cells)[: first.shape[-1]], minlength=len(seen))
    # Nearly empty cells are judged as one.
    rare = seen < LEAST_IN_BIN / 5
    seen, in_first = (np.append(n[~rare], n[rare].sum()) for n in (seen, in_first))
    seen, in_first = seen[seen > 0], in_first[seen > 0]
    share = first.shape[-1] / total
    terms = (in_first - share * seen) ** 2 / (seen * share * (1 - share))
    return float(terms.sum()), len(seen) - 1


@dataclass
class Verdicts:
    """Prints each result as it comes, and keeps count."""

    sigmas: list[float] = field(default_factory=list)
    failures: int = 0

    def require(self, name: str, holds: bool, detail: str) -> None:
        self.failures += not holds
        print(f"  {'ok  ' if holds else 'FAIL'} {name:<34} {detail}", flush=True)

    def judge(self, name: str, sigma: float, detail: str) -> None:
        self.sigmas.append(sigma)
        self.require(name, sigma < MOST_SIGMA, f"{sigma:5.1f} sigma  {detail}")

    def same_distribution(self, name: str, geant4: Values, photora: Values) -> None:
        if min(geant4.shape[-1], photora.shape[-1]) < 10 * LEAST_IN_BIN:
            self.require(name, False, "too few photons to judge")
            return
        value, freedom = chi_square(geant4, photora)
        # The cube root is nearly normal (Wilson and Hilferty, PNAS 17, 684).
        variance = 2 / (9 * max(freedom, 1))
        sigma = ((value / max(freedom, 1)) ** (1 / 3) - 1 + variance) / variance**0.5
        self.judge(name, sigma, f"chi-square {value:.1f} / {freedom}")

    def same_mean(self, name: str, geant4: Values, photora: Values) -> None:
        """Welch's test, of one value for each event."""
        error = math.sqrt(
            sum(each.var(ddof=1) / len(each) for each in (geant4, photora))
        )
        first, second = geant4.mean(), photora.mean()
        detail = f"Geant4 {first:.5g}, Photora {second:.5g}"
        self.judge(name, abs(first - second) / error, detail)

    def same_count(self, name: str, geant4: int, photora: int, trials: int) -> None:
        """Two binomial counts."""
        total = geant4 + photora
        error = math.sqrt(max(total * (1 - total / (2 * trials)), 1))
        detail = f"Geant4 {geant4}, Photora {photora}"
        self.judge(name, abs(geant4 - photora) / error, detail)

    def both_vanish(
        self, name: str, geant4: Values, photora: Values, most: float
    ) -> None:
        """A relation that each single photon must obey."""
        first, second = (float(np.abs(each).max()) for each in (geant4, photora))
        detail = f"worst error: Geant4 {first:.1e}, Photora {second:.1e}"
        self.require(name, first <= most and second <= most, detail)
