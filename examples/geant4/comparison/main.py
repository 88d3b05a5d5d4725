"""Compares Photora with Geant4, in the birth of photons and in the example's hits."""

import argparse
import sys
import tempfile
from pathlib import Path

import births
import hits
from programs import Programs
from verdicts import Verdicts

PARTS = {"births": births.compare, "hits": hits.compare}


def positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="compare.sh", description=__doc__)
    parser.add_argument(
        "--application", type=Path, required=True, help=argparse.SUPPRESS
    )
    parser.add_argument("--photora", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    parser.add_argument(
        "--threads", type=positive, default=1, help="for each of the two"
    )
    parser.add_argument("--seed", type=positive, default=1)
    parser.add_argument(
        "--scale", type=positive, default=1, help="multiplies the events"
    )
    settings = vars(parser.parse_args())
    only = settings.pop("only")

    verdicts = Verdicts()
    for name, compare in PARTS.items():
        if only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                compare(Programs(**settings), Path(folder), verdicts)
    print(
        f"\n{verdicts.failures} failed. The worst of {len(verdicts.sigmas)} statistical tests"
        f" is at {max(verdicts.sigmas, default=0):.1f} sigma."
    )
    return int(verdicts.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
