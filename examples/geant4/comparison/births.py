"""Photora's photons against those that Geant4 makes from the very same steps."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from programs import EXAMPLES, Case, Programs, Rows, read_events
from verdicts import Values, Verdicts

MEDIA = EXAMPLES / "geant4" / "media.gdml"
HC_EV_NM = 1239.841984
# Along a shorter step, a position in single precision does not tell how far a photon is.
LEAST_CHORD_MM = 0.1

RISE = "/process/optical/scintillation/setFiniteRiseTime true"
LONG_STEPS = (
    "/process/optical/cerenkov/setMaxPhotons 100000",
    "/process/optical/cerenkov/setMaxBetaChange 50",
)
FLINT, RESONANT = "--position -1500,0,0", "--position 1500,0,0"


def gun(title: str, events: int, flags: str, *commands: str) -> Case:
    return Case(title, MEDIA, events, f"{flags} --direction random", commands)


# Each with the name of its refractive index, if it makes Cerenkov light.
CASES = [
    (gun("Cerenkov, 4 GeV muons in flint", 12, FLINT), "flint_index"),
    (
        gun(
            "Cerenkov, protons that fall below the threshold in long steps",
            1000,
            f"{FLINT} --particle proton --energy 300",
            *LONG_STEPS,
        ),
        "flint_index",
    ),
    (
        gun(
            "Cerenkov, 1 MeV electrons in a medium with two resonances",
            1500,
            f"{RESONANT} --particle e- --energy 1",
        ),
        "resonant_index",
    ),
    (
        gun(
            "Scintillation with rise times, 40 MeV protons",
            20,
            "--particle proton --energy 40",
            RISE,
        ),
        None,
    ),
    (
        gun(
            "Scintillation without rise times, 1 MeV gamma rays",
            1000,
            "--particle gamma --energy 1",
        ),
        None,
    ),
]


def dot(first: Values, second: Values) -> Values:
    return np.asarray((first * second).sum(axis=-1))


def unit(vectors: Values) -> Values:
    return np.asarray(
        vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-300)[:, None]
    )


def azimuth(vectors: Values, axes: Values, zeros: Values) -> Values:
    """The angle about `axes`, from the plane that holds `zeros`."""
    side = unit(np.cross(axes, zeros))
    return np.asarray(
        np.arctan2(dot(vectors, side), dot(vectors, np.cross(side, axes)))
    )


@dataclass
class Births:
    """Photons, each beside its genstep."""

    photons: Values
    steps: Values

    def __post_init__(self) -> None:
        self.direction, self.polarisation = (
            self.photons[:, 1, :3],
            self.photons[:, 2, :3],
        )
        self.wavelength_nm = self.photons[:, 2, 3]
        self.delay_ns = self.photons[:, 0, 3] - self.steps[:, 1, 3]
        self.offset_mm = self.photons[:, 0, :3] - self.steps[:, 1, :3]
        chord = self.steps[:, 2, :3]
        chord_mm = np.sqrt(dot(chord, chord))
        self.axis = np.where(chord_mm[:, None] > 0, unit(chord), [0.0, 0.0, 1.0])
        self.cosine = dot(self.direction, self.axis)
        self.resolved = chord_mm > LEAST_CHORD_MM
        self.along_mm = dot(self.offset_mm, self.axis)
        self.fraction = self.along_mm[self.resolved] / chord_mm[self.resolved]

    def distributions(self, scintillates: bool) -> dict[str, Values]:
        """All relative to the step: the spread of the shared steps would hide a difference."""
        # Rounded, since a neutral particle's photons are all at 1, but for rounding errors.
        fraction = self.fraction.round(2)
        anywhere = np.broadcast_to([0.36, 0.48, 0.8], self.axis.shape)
        found = {
            "wavelength": self.wavelength_nm,
            "angle to the step": self.cosine,
            "azimuth about the step": azimuth(self.direction, self.axis, anywhere),
            "polarisation along the step": dot(self.polarisation, self.axis),
            "polarisation x and z": self.polarisation[:, ::2].T,
            "position along the step": fraction,
            "time since the step began": self.delay_ns,
            "position and time": np.stack([fraction, self.delay_ns[self.resolved]]),
            "wavelength and angle": np.stack([self.wavelength_nm, self.cosine]),
        }
        if scintillates:
            found["polarisation angle"] = azimuth(
                self.polarisation, self.direction, self.axis
            )
        return found

    def errors(self, index: Values | None) -> dict[str, tuple[Values, float]]:
        """What must vanish for each photon, and what single precision may leave of it."""
        aside = self.offset_mm - self.along_mm[:, None] * self.axis
        found = {
            "on the step, mm": (aside, 1e-3),
            "transverse polarisation": (dot(self.direction, self.polarisation), 1e-5),
        }
        if index is not None:
            refraction = np.interp(HC_EV_NM / self.wavelength_nm, *index)
            found["on the cone"] = (
                self.cosine - self.steps[:, 4, 0] / refraction,
                1e-5,
            )
            across = np.cross(self.axis, self.direction)
            found["polarised in the step's plane"] = (
                dot(self.polarisation, across),
                1e-5,
            )
            steps = self.steps[self.resolved]
            speed = (
                steps[:, 3, 3] + self.fraction * (steps[:, 5, 3] - steps[:, 3, 3]) / 2
            )
            flight_ns = self.fraction * steps[:, 2, 3] / speed
            found["with the particle, ns"] = (
                self.delay_ns[self.resolved] - flight_ns,
                1e-5,
            )
        return found


def refractive_index(name: str) -> Values:
    """The energies in eV and the values of a matrix of media.gdml."""
    matrix = ElementTree.parse(MEDIA).findall(f".//matrix[@name='{name}']")[0]
    words = matrix.attrib["values"].replace("*eV", "").split()
    return np.array(words, dtype=float).reshape(-1, 2).T


def compare_photons(
    geant4: Rows, photora: Rows, steps: Rows, index: Values | None, verdicts: Verdicts
) -> None:
    with np.errstate(invalid="ignore"):  # the bits of an integer may read as NaN
        wide_steps = steps.astype(float)
        first, second = (
            Births(each.astype(float), wide_steps) for each in (geant4, photora)
        )
    theirs, ours = (
        first.distributions(index is None),
        second.distributions(index is None),
    )
    for name, values in theirs.items():
        verdicts.same_distribution(name, values, ours[name])
    our_errors = second.errors(index)
    for name, (values, most) in first.errors(index).items():
        verdicts.both_vanish(name, values, our_errors[name][0], most)


def compare(programs: Programs, folder: Path, verdicts: Verdicts) -> None:
    for number, (case, index_name) in enumerate(CASES):
        out = folder / f"births{number}"
        programs.simulate(case, "dump", out)
        gensteps = np.concatenate(read_events(out / "gensteps"))
        geant4 = np.concatenate(read_events(out / "geant4_photons"))
        photora = programs.births(case.gdml, out / "gensteps", out / "photora")
        steps = np.repeat(gensteps, gensteps.view(np.int32)[:, 0, 3], axis=0)
        print(f"\n{case.title}: {len(gensteps)} gensteps")
        complete = len(geant4) == len(photora) == len(steps)
        verdicts.require(
            "photons", complete, f"Geant4 {len(geant4)}, Photora {len(photora)}"
        )
        if not complete:
            continue
        if index_name:
            compare_photons(
                geant4, photora, steps, refractive_index(index_name), verdicts
            )
            continue
        for component in (1, 2, 3):
            own = steps.view(np.int32)[:, 4, 0] == component
            print(f" component {component}: {own.sum()} photons")
            compare_photons(geant4[own], photora[own], steps[own], None, verdicts)
