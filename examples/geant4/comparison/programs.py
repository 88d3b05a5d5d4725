"""Runs the example application and the photora command, and reads what they write."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]

EXAMPLES = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Case:
    """A detector and a gun."""

    title: str
    gdml: Path
    events: int
    flags: str
    commands: Sequence[str] = ()


def run(*words: object) -> str:
    command = [str(word) for word in words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: {' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def read_events(folder: Path) -> list[Rows]:
    return [np.load(file) for file in sorted(folder.glob("*.npy"))]


@dataclass(frozen=True)
class Programs:
    """The two programs, and the settings that all their runs share."""

    application: Path
    photora: Path
    device: str
    threads: int
    seed: int
    scale: int

    def simulate(self, case: Case, mode: str, out: Path) -> dict[str, Any]:
        """Runs the application, and returns its totals."""
        words = [*case.flags.split(), "--mode", mode, "--out", out]
        words += ["--events", case.events * self.scale, "--threads", self.threads]
        # Runs in different modes are to be independent.
        words += ["--seed", 2 * self.seed + (mode == "offload")]
        for option in (f"device={self.device}", f"threads={self.threads}"):
            words += ["--photora", option]
        for command in case.commands:
            words += ["--command", command]
        printed = run(self.application, case.gdml, *words)
        totals: dict[str, Any] = json.loads(
            printed[printed.rindex('{"mode"') :].splitlines()[0]
        )
        return totals

    def births(self, gdml: Path, gensteps: Path, out: Path) -> Rows:
        """Photora's photons as they are born, in the order of the gensteps."""
        words = ["--gensteps", gensteps, "--out", out, "--max-steps", 1]
        words += ["--record", "steps", "--record-length", 2]
        words += ["--device", self.device, "--seed", self.seed]
        run(self.photora, "optical", gdml, *words)
        return np.asarray(np.load(out / "steps.npy")[:, 0])
