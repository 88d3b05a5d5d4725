"""Times recombination spectra on one core: SciPy's `quad` and Photora, per level and bin.

    python benchmarks/spectrum_against_scipy.py [path of photora]

Both work on the same 100,000 bins from 0.1 to 15 keV. SciPy integrates one level, capture by bare
oxygen into 1s, to Photora's relative error of 1e-5. Photora computes every level of every ion, with
the ion fractions. The script fails if Photora is not 1,000 times faster, its set-up included.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy.integrate import quad  # type: ignore[import-untyped, import-not-found, unused-ignore]

BINS = 100_000
CELLS = 64
LOWEST_EV = 100.0
HIGHEST_EV = 15_000.0
TARGET = 1000.0

BOLTZMANN_EV_PER_K = 8.617333262e-5
ELECTRON_MASS_EV = 510_998.95
LIGHT_CM_PER_S = 2.99792458e10
BINDING_EV = 871.409747


def photons_in_bin(lower_ev: float, upper_ev: float, temperature_k: float) -> float:
    """The Milne relation with the cross section of O VIII by Verner et al. (1996), in cm³/s."""
    kt = BOLTZMANN_EV_PER_K * temperature_k
    factor = (
        math.sqrt(2 / math.pi) * LIGHT_CM_PER_S * 2 * (ELECTRON_MASS_EV * kt) ** -1.5
    )

    def integrand(energy_ev: float) -> float:
        y = energy_ev / 27.54
        shape = (
            (y - 1) ** 2
            * math.pow(y, -4.0185)
            * math.pow(1 + math.sqrt(y / 32.88), -2.963)
        )
        return (
            energy_ev**2 * 8.554e-16 * shape * math.exp((BINDING_EV - energy_ev) / kt)
        )

    integral, _ = quad(
        integrand, max(lower_ev, BINDING_EV), upper_ev, epsabs=0, epsrel=1e-5
    )
    return float(factor * integral)


def scipy_seconds_per_pair() -> float:
    """The best of three passes over the bins that reach above the level's edge."""
    edges = [
        LOWEST_EV * (HIGHEST_EV / LOWEST_EV) ** (i / BINS) for i in range(BINS + 1)
    ]
    bins = [(edges[i], edges[i + 1]) for i in range(BINS) if edges[i + 1] > BINDING_EV]
    best = math.inf
    for _ in range(3):
        start = time.perf_counter()
        for lower, upper in bins:
            photons_in_bin(lower, upper, 1e7)
        best = min(best, time.perf_counter() - start)
    return best / len(bins)


def photora_seconds_per_pair(program: str) -> tuple[float, float]:
    """Without and with the set-up."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "spectra"
        command = [
            program,
            "plasma",
            "spectrum",
            "--temperature",
            f"1e6K:1e8K:{CELLS}:log",
        ]
        command += ["--energy", f"{LOWEST_EV}eV:{HIGHEST_EV}eV:{BINS + 1}:log"]
        command += ["--processes", "rrc", "--abundances", "angr"]
        command += ["--device", "cpu", "--threads", "1", "--quiet", "--out", str(out)]
        subprocess.run(command, check=True)
        summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    pairs = CELLS * int(summary["level_bin_pairs"])
    solve, setup = (
        float(summary["seconds"]["solve"]),
        float(summary["seconds"]["setup"]),
    )
    return solve / pairs, (solve + setup) / pairs


def main() -> int:
    """Prints both times and their ratio."""
    if not math.isclose(
        photons_in_bin(900, 910, 1e6), 8.138027650332e-14, rel_tol=1e-6
    ):
        sys.exit("SciPy's integral is not the one that Photora's tests expect")
    scipy = scipy_seconds_per_pair()
    solve, whole = photora_seconds_per_pair(
        sys.argv[1] if len(sys.argv) > 1 else "photora"
    )
    print(f"SciPy's quad         {scipy:.2e} s per level and bin")
    print(f"Photora              {solve:.2e} s, {scipy / solve:,.0f} times faster")
    print(f"Photora with set-up  {whole:.2e} s, {scipy / whole:,.0f} times faster")
    return 0 if scipy / whole >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
