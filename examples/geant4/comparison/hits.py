"""The application's hits with Photora, against those with Geant4 following the photons."""

from pathlib import Path

import numpy as np
from programs import EXAMPLES, Case, Programs, Rows, read_events
from verdicts import Values, Verdicts

SPHERE, CRYSTAL = EXAMPLES / "muon-sphere.gdml", EXAMPLES / "crystal.gdml"
# The mean of fewer events is too far from normal.
LEAST_EVENTS = 20

CASES = [
    Case("A muon through the scintillator", SPHERE, 1, "--position 950,0,2100"),
    Case(
        "3 MeV electrons in the scintillator",
        SPHERE,
        20,
        "--particle e- --energy 3 --position 300,0,500 --direction random",
    ),
    Case("Muons in the water", SPHERE, 20, "--position 1300,0,-600 --energy 400"),
    Case(
        "Cerenkov light of 8 MeV electrons in the wrapped crystal",
        CRYSTAL,
        500,
        "--particle e- --energy 8 --position 3,-2,6 --direction random --sensitive pixel",
    ),
]


def distributions(events: list[Rows]) -> dict[str, Values]:
    hits = np.concatenate(events)[:, :3]
    position, time_ns = hits[:, 0, :3].astype(float), hits[:, 0, 3].astype(float)
    return {
        "hit time": time_ns,
        "hit wavelength": hits[:, 2, 3].astype(float),
        "hit position x and y": position[:, :2].T,
        "hit position y and time": np.stack([position[:, 1], time_ns]),
        "hit direction z": hits[:, 1, 2].astype(float),
    }


def by_event(events: list[Rows]) -> dict[str, Values]:
    times = [hits[:, 0, 3].astype(float) for hits in events if len(hits)]
    return {
        "hits of an event": np.array([len(hits) for hits in events], dtype=float),
        "median hit time of an event": np.array([np.median(each) for each in times]),
        "first hit time of an event": np.array([each.min() for each in times]),
    }


def compare(programs: Programs, folder: Path, verdicts: Verdicts) -> None:
    for number, case in enumerate(CASES):
        # The hits of an event are correlated through its steps, so chi-square needs both sides
        # to start from the same steps.
        out = folder / f"both{number}"
        both = programs.simulate(case, "both", out)
        geant4, photora = (
            read_events(out / "geant4_hits"),
            read_events(out / "photora_hits"),
        )
        print(f"\n{case.title}: {both['photons']} photons\n from the same steps")
        verdicts.same_count(
            "hits", both["geant4_hits"], both["photora_hits"], both["photons"]
        )
        ours = distributions(photora)
        for name, values in distributions(geant4).items():
            verdicts.same_distribution(name, values, ours[name])

        out = folder / f"offload{number}"
        offload = programs.simulate(case, "offload", out)
        if len(geant4) >= LEAST_EVENTS:
            print(" from another run, in which Geant4 makes no photons")
            ours = by_event(read_events(out / "photora_hits"))
            for name, values in by_event(geant4).items():
                verdicts.same_mean(name, values, ours[name])

        seconds = offload["seconds"]
        whole = seconds["geant4"] + seconds["photora"]
        alone = both["seconds"]["geant4"] * offload["photons"] / both["photons"]
        print(
            f" speed-up of the whole: {alone / whole:.1f}; for as many photons, Geant4 alone"
            f" {alone:.3g} s, offloading {whole:.3g} s ({seconds['geant4']:.2g} s in Geant4)"
        )
