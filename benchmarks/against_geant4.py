#!/usr/bin/env python3
"""Photons a second on one core: Photora beside the Geant4 driver, case by case."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CASES = ["water_sphere", "bar_ground", "real_8x8SiPM", "juno_like"]


def run(command: list[str | Path], result: Path) -> Any:
    """The JSON that a command writes."""
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return json.loads(result.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photora", type=Path, help="a release build")
    parser.add_argument("driver", type=Path, help="g4optical, from oracle/build.sh")
    parser.add_argument("data", type=Path, help="the folder with oracle/ and cases/")
    parser.add_argument("cases", nargs="*", default=CASES, help="of oracle/runs.txt")
    arguments = parser.parse_args()
    oracle = arguments.data / "oracle"
    lines = [line.split() for line in (oracle / "runs.txt").read_text().splitlines()]
    runs = {words[0]: words[1:] for words in lines if words}
    # The programs inherit this, so that Photora's helper threads share the one core.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    print("case                 Geant4/s  set-up s   Photora/s  set-up s  ratio")
    for case in arguments.cases:
        file, *words = runs[case]
        options = dict(zip(words[::2], words[1::2]))
        photons, seconds = options.pop("--n"), options.pop("--time", "2")
        source = [word for option in options.items() for word in option]
        with tempfile.TemporaryDirectory() as name:
            folder, gdml = Path(name), arguments.data / file
            if case == "juno_like":
                gdml = folder / "juno_like.gdml"
                maker: list[str | Path] = [
                    sys.executable,
                    oracle / "make_juno.py",
                    gdml,
                ]
                subprocess.run(maker, check=True, stdout=subprocess.DEVNULL)
            # The driver times its rate apart from the photons that it records.
            theirs = run(
                [arguments.driver, "run", gdml, *source, "--n", "100"]
                + ["--time", seconds, "--out", folder / "geant4.json"],
                folder / "geant4.json",
            )
            ours = run(
                [arguments.photora, "optical", gdml, *source, "--photons", photons]
                + ["--device", "cpu", "--threads", "1", "--out", folder / "photora"],
                folder / "photora" / "summary.json",
            )["seconds"]
        rate, their_rate = float(photons) / ours["solve"], theirs["photons_per_cpu_s"]
        their_setup = theirs["load_cpu_s"] + theirs["voxel_cpu_s"]
        print(
            f"{case:18} {their_rate:10.0f} {their_setup:9.2f} "
            f"{rate:11.0f} {ours['setup']:9.2f} {rate / their_rate:6.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
