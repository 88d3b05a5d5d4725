#!/usr/bin/env python3
"""Gives the program inputs past its documented limits, under a cap on its memory."""

import argparse
import importlib
import json
import multiprocessing
import re
import shutil
import sys
import tempfile
from pathlib import Path

from trial import Trial, attempt

ARGUMENTS = "arguments.json"


def all_trials() -> list[Trial]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("past_*.py"))
    return [trial for name in names for trial in importlib.import_module(name).trials()]


def write(trial: Trial, folder: Path) -> None:
    (folder / ARGUMENTS).write_text(json.dumps(list(trial.write(folder))))


def arguments_of(trial: Trial, folder: Path) -> list[str]:
    if not (folder / ARGUMENTS).exists():
        folder.mkdir(parents=True, exist_ok=True)
        # A child's peak memory starts from its parent's, so the parent stays small.
        writer = multiprocessing.get_context("fork").Process(
            target=write, args=(trial, folder)
        )
        writer.start()
        writer.join()
    return list(json.loads((folder / ARGUMENTS).read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photora", type=Path, help="a release build")
    parser.add_argument("pattern", nargs="?", default="", help="of the trials' names")
    parser.add_argument("--keep", type=Path, help="a folder for inputs to use again")
    options = parser.parse_args()

    trials = [each for each in all_trials() if re.search(options.pattern, each.name)]
    outcomes, failures = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        for trial in trials:
            folder = Path(options.keep or scratch, trial.name).resolve()
            arguments = arguments_of(trial, folder)
            outcome = attempt(options.photora.resolve(), arguments, folder)
            if not options.keep:
                shutil.rmtree(folder)
            fault = outcome.fault(trial.cause)
            outcomes.append(outcome)
            failures += fault is not None
            print(
                f"{trial.name:52} {outcome.cpu_seconds:5.2f} s",
                f"{outcome.resident_bytes / 1e6:4.0f} MB",
                f"{fault}: {outcome.message[:300]!r}" if fault else "",
                flush=True,
            )
    seconds = max((outcome.cpu_seconds for outcome in outcomes), default=0)
    megabytes = max((outcome.resident_bytes for outcome in outcomes), default=0) / 1e6
    print(
        f"{len(trials)} inputs, {failures} failed;",
        f"at most {seconds:.2f} s and {megabytes:.0f} MB",
    )
    return 1 if failures or not trials else 0


if __name__ == "__main__":
    sys.exit(main())
