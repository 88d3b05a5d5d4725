"""Compares Photora with SciPy's LSODA on one core, per iron cell and step, at equal error.

    cargo build --release -p photora-plasma --example iron_history
    python benchmarks/ions_against_scipy.py target/release/examples/iron_history

Both take neutral iron through the benchmark's 1,000 steps with the same rates. LSODA runs through
`odeint`, its quickest interface, with a banded Jacobian and matrices built beforehand; Photora's
time includes looking its rates up. Errors are against SciPy's matrix exponential.
"""

import argparse
import json
import os
import subprocess
import time
from dataclasses import dataclass

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import odeint  # type: ignore[import-untyped, import-not-found, unused-ignore]
from scipy.linalg import expm  # type: ignore[import-untyped, import-not-found, unused-ignore]

Array = NDArray[np.float64]

REPEATS = 3
DEFAULT_TOLERANCE = 1e-4


@dataclass
class Step:
    """The rate matrix times the step's tau, in full and as LSODA's three bands."""

    matrix: Array
    bands: Array

    @classmethod
    def from_rates(cls, rates: Array) -> "Step":
        up, down = rates.T
        loss = np.append(up, 0.0) + np.append(0.0, down)
        matrix = np.diag(up, -1) + np.diag(down, 1) - np.diag(loss)
        return cls(matrix, np.array([np.append(0.0, down), -loss, np.append(up, 0.0)]))


def neutral(history: list[Step]) -> Array:
    fractions = np.zeros(len(history[0].matrix))
    fractions[0] = 1.0
    return fractions


def by_exponential(history: list[Step]) -> Array:
    fractions = neutral(history)
    for step in history:
        fractions = expm(step.matrix) @ fractions
    return fractions


def by_lsoda(history: list[Step], tolerance: float) -> Array:
    fractions = neutral(history)
    ends = np.array([0.0, 1.0])
    for step in history:
        fractions = odeint(
            lambda f, _, matrix=step.matrix: matrix.dot(f),
            fractions,
            ends,
            Dfun=lambda _f, _t, bands=step.bands: bands,
            ml=1,
            mu=1,
            rtol=tolerance,
            atol=tolerance,
            mxstep=100_000,
        )[-1]
    return fractions


def largest_error(results: list[Array], exact: list[Array]) -> float:
    return float(np.abs(np.array(results) - np.array(exact)).max())


def time_lsoda(
    histories: list[list[Step]], exact: list[Array], error: float
) -> tuple[float, float]:
    """Seconds per step and error, at the loosest tolerance that keeps within `error`."""
    for tolerance in 10.0 ** np.arange(-3.0, -13.0, -0.5):
        reached = largest_error([by_lsoda(one, tolerance) for one in histories], exact)
        if reached <= error:
            break
    else:
        raise SystemExit(f"LSODA does not reach an error of {error:.1e}")
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for history in histories:
            by_lsoda(history, tolerance)
        seconds.append(time.perf_counter() - start)
    return min(seconds) / sum(map(len, histories)), reached


def main() -> None:
    parser = argparse.ArgumentParser(description="Time ion fractions against LSODA.")
    parser.add_argument("program", help="the built example iron_history")
    program = parser.parse_args().program
    runs = [json.loads(subprocess.check_output([program])) for _ in range(REPEATS)]
    run = min(runs, key=lambda one: float(one["seconds_per_step"]))
    histories = [
        [Step.from_rates(rates) for rates in run["tau"] * np.array(sample["rates"])]
        for sample in run["samples"]
    ]
    exact = [by_exponential(history) for history in histories]
    error = largest_error([np.array(one["fractions"]) for one in run["samples"]], exact)
    ours = run["seconds_per_step"]
    print(f"Photora ({run['device']}): {ours * 1e6:.3f} µs a step, error {error:.1e}")
    for name, limit in [("Photora's error", error), ("1e-4", DEFAULT_TOLERANCE)]:
        seconds, reached = time_lsoda(histories, exact, limit)
        print(
            f"LSODA within {name}: {seconds * 1e6:.1f} µs a step, error {reached:.1e}; "
            f"Photora is {seconds / ours:.0f} times as fast"
        )


if __name__ == "__main__":
    main()
