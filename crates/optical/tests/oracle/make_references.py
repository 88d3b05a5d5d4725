#!/usr/bin/env python3
"""Writes the cases beside this file, and their references by Geant4.

usage: make_references.py G4OPTICAL [TEXT]    Only the cases whose names contain TEXT are run.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

# A number is a flat table, a list has rows of energy in eV and value, and a text is a constant.
Properties = Mapping[str, float | list[tuple[float, float]] | str]

GLASS: Properties = {"RINDEX": [(2, 1.5), (3, 1.53), (4, 1.6)], "ABSLENGTH": 200}
AIR: Properties = {"RINDEX": 1.0003}
AROUND = "--source ball --radius 45 --pos 10,5,-15 --wavelength 350,550"
POLARISED = "--source pencil --pos 3,2,1 --dir 1,2,3 --pol 1,1,-1 --wavelength 420"
INSIDE = "--pos 10,5,-15 --wavelength 330,450"

LOSSY: Properties = {
    "REFLECTIVITY": [(2, 0.9), (4, 0.7)],
    "TRANSMITTANCE": [(2, 0.02), (4, 0.1)],
    "EFFICIENCY": [(2.5, 0.1), (3.2, 0.6)],
}
KINDS: Properties = {
    "SPECULARSPIKECONSTANT": [(2, 0.3), (4, 0.1)],
    "SPECULARLOBECONSTANT": 0.45,
    "BACKSCATTERCONSTANT": 0.1,
}
METAL: Properties = {
    "REALRINDEX": [(2, 0.6), (4, 1.4)],
    "IMAGINARYRINDEX": [(2, 3.5), (4, 2.2)],
    "EFFICIENCY": 0.4,
}
SHIFTER: Properties = {
    "WLSABSLENGTH": [(2.6, 1e4), (2.8, 100), (3.1, 10)],
    "WLSCOMPONENT": [(1.5, 0), (2.3, 0), (2.6, 1), (2.9, 0.3), (3.2, 0)],
    "WLSTIMECONSTANT": "2*ns",
}


@dataclass
class Case:
    """A turned block with a skin, in air, among six sensors."""

    name: str
    source: str = AROUND
    # Model, finish, type without `dielectric_`, and value.
    finish: str = ""
    surface: Properties = field(default_factory=dict)
    block: Properties = field(default_factory=lambda: GLASS)
    block_is_air: bool = False
    photons: int = 100_000


def finishes() -> Iterator[Case]:
    works, paints = ("polished", "ground"), ("", "frontpainted", "backpainted")
    models = (("glisur", 0.6), ("unified", 0.25))
    for (model, value), work, paint, kind in product(
        models, works, paints, ("dielectric", "metal")
    ):
        yield Case(
            f"{model}_{work}{paint}_{kind}",
            finish=f"{model} {work}{paint} {kind} {value}",
            surface={**LOSSY, **KINDS, "RINDEX": [(2, 1.1), (4, 1.3)]},
        )


def surfaces() -> Iterator[Case]:
    rough: Properties = {"SURFACEROUGHNESS": "25*nm"}
    gap: Properties = {"REFLECTIVITY": 0.9, "RINDEX": 1.0}
    opaque: Properties = {"ABSLENGTH": 200}
    yield Case("complex_polished", POLARISED, "unified polished metal 0", METAL)
    yield Case("complex_glisur_ground", POLARISED, "glisur ground metal 0.5", METAL)
    yield Case("complex_lambertian", POLARISED, "unified ground metal 0.3", METAL)
    yield Case("complex_dielectric", AROUND, "glisur polished dielectric 1", METAL)
    yield Case(
        "complex_overruled", AROUND, "glisur polished metal 1", {**METAL, **LOSSY}
    )
    yield Case(
        "complex_transmitting",
        finish="glisur polished metal 1",
        surface={**METAL, "TRANSMITTANCE": 0.2},
        block={**GLASS, "REALRINDEX": 2.2, "IMAGINARYRINDEX": 0.3},
    )
    yield Case("polarised_bare", POLARISED)
    yield Case("polarised_glisur", POLARISED, "glisur ground dielectric 0.9")
    yield Case("polarised_kinds", POLARISED, "unified ground dielectric 0.1", KINDS)
    yield Case(
        "polarised_gap",
        POLARISED,
        "unified polishedbackpainted dielectric 0.1",
        {**gap, **KINDS},
    )
    yield Case("widest_glisur", AROUND, "glisur ground dielectric 0", LOSSY)
    yield Case("widest_unified", AROUND, "unified ground dielectric 1", KINDS)
    yield Case("smooth_gap", AROUND, "unified polishedbackpainted dielectric 0", gap)
    yield Case(
        "dense_gap", AROUND, "unified groundbackpainted dielectric 0.4", {"RINDEX": 1.8}
    )
    yield Case("plain_ground", AROUND, "unified ground dielectric 0.2")
    yield Case("plain_paint", AROUND, "unified groundfrontpainted dielectric 0")
    yield Case("roughness_polished", AROUND, "unified polished dielectric 0", rough)
    yield Case("roughness_glisur", AROUND, "glisur ground dielectric 0.7", rough)
    yield Case(
        "roughness_unified", AROUND, "unified ground dielectric 0.1", {**rough, **KINDS}
    )
    yield Case(
        "no_gap_index", AROUND, "unified groundbackpainted dielectric 0.1", LOSSY
    )
    yield Case(
        "no_index_ground", AROUND, "unified ground dielectric 0.1", LOSSY, opaque
    )
    yield Case(
        "no_index_paint",
        AROUND,
        "glisur groundfrontpainted dielectric 1",
        LOSSY,
        opaque,
    )
    yield Case(
        "no_index_gap", AROUND, "glisur groundbackpainted dielectric 1", gap, opaque
    )
    for paint in ("frontpainted", "backpainted"):
        yield Case(
            f"same_material_{paint}",
            finish=f"unified ground{paint} dielectric 0.1",
            surface={**gap, **LOSSY},
            block_is_air=True,
        )


def materials() -> Iterator[Case]:
    mie: Properties = {
        "MIEHG": [(2, 60), (4, 20)],
        "MIEHG_FORWARD": "0.8",
        "MIEHG_BACKWARD": "0.4",
        "MIEHG_FORWARD_RATIO": "0.7",
    }
    second: Properties = {
        "WLSABSLENGTH2": [(2.3, 1e4), (2.5, 60), (3.5, 40)],
        "WLSCOMPONENT2": [(1.5, 0), (1.9, 0.2), (2.1, 1), (2.4, 0)],
        "WLSTIMECONSTANT2": "5*ns",
    }
    apart: Properties = {**SHIFTER, "WLSABSLENGTH": [(3.25, 1e9), (3.3, 20)]}
    velocity: Properties = {"GROUPVEL": [(2, 120), (4, 60)]}
    fluid: Properties = {"ISOTHERMAL_COMPRESSIBILITY": "5e-11", "RS_SCALE_FACTOR": "2"}
    anomalous = [(2.0, 1.4), (2.5, 1.7), (2.8, 1.3), (3.0, 1.35), (3.3, 1.6)]
    yield Case("mie", POLARISED, block={**GLASS, **mie})
    yield Case("rayleigh", POLARISED, block={**GLASS, "RAYLEIGH": 40})
    yield Case("compressible", block={**GLASS, **fluid})
    yield Case("two_shifters", INSIDE, block={**GLASS, **SHIFTER, **second})
    yield Case(
        "second_shifter_poisson",
        INSIDE,
        block={**GLASS, **second, "WLSMEANNUMBERPHOTONS2": "0.7"},
    )
    yield Case(
        "shifter_cascade",
        INSIDE,
        block={**GLASS, **SHIFTER, "WLSMEANNUMBERPHOTONS": "1.2"},
    )
    yield Case(
        "shifter_gaussian",
        "--wavelength 330",
        block={**GLASS, **apart, "WLSMEANNUMBERPHOTONS": "20"},
        photons=5000,
    )
    yield Case("shifter_without_spectrum", INSIDE, block={**GLASS, "WLSABSLENGTH": 50})
    yield Case("velocity_after_index", block={**GLASS, **velocity})
    yield Case("velocity_before_index", block={**velocity, **GLASS})
    yield Case("anomalous_dispersion", block={**GLASS, "RINDEX": anomalous})
    step = [(2.0, 500.0), (3.0, 200.0), (3.0, 10.0), (4.0, 50.0)]
    yield Case("odd_equal_energies", block={**GLASS, "ABSLENGTH": step})
    yield Case("odd_tiny_length", block={**GLASS, "ABSLENGTH": [(2.7, 1e-6), (3, 100)]})
    yield Case("odd_index_below_one", block={**GLASS, "RINDEX": [(2, 0.8), (4, 1.2)]})
    yield Case(
        "odd_probabilities",
        finish="unified ground metal 0.2",
        surface={"REFLECTIVITY": [(2, -0.5), (3.5, 1.5)], "EFFICIENCY": 30},
    )
    yield Case(
        "odd_single_number",
        finish="glisur polished metal 1",
        surface={"REFLECTIVITY": "0.5"},
    )
    yield Case("born_in_sensitive", f"{AROUND} --sensitive block")


def gdml(case: Case) -> str:
    matrices: list[str] = []

    def listed(owner: str, properties: Properties) -> str:
        for key, value in properties.items():
            if isinstance(value, str):
                columns, text = 1, value
            else:
                rows = value if isinstance(value, list) else [(1, value), (9, value)]
                columns, text = 2, " ".join(f"{energy}*eV {y}" for energy, y in rows)
            matrices.append(
                f'<matrix name="{owner}_{key}" coldim="{columns}" values="{text}"/>'
            )
        return "".join(
            f'<property name="{key}" ref="{owner}_{key}"/>' for key in properties
        )

    def material(name: str, properties: Properties) -> str:
        body = listed(name, properties) + '<D value="1"/><atom value="16"/>'
        return f'<material name="{name}" Z="8">{body}</material>'

    def surface(name: str, finish: str, properties: Properties) -> str:
        model, work, kind, value = finish.split()
        return (
            f'<opticalsurface name="{name}" model="{model}" finish="{work}" '
            f'type="dielectric_{kind}" value="{value}">{listed(name, properties)}</opticalsurface>'
        )

    def volume(name: str, filling: str, daughters: str = "") -> str:
        references = f'<materialref ref="{filling}"/><solidref ref="{name}"/>'
        return f'<volume name="{name}">{references}{daughters}</volume>'

    def placed(name: str, copy: int, position: str, rotation: str) -> str:
        return (
            f'\n<physvol name="{name}" copynumber="{copy}"><volumeref ref="{name}"/>'
            f'<position name="p{copy}" {position}/>'
            f'<rotation name="r{copy}" unit="deg" {rotation}/></physvol>'
        )

    def skin(name: str, coated: str) -> str:
        inner = f'<volumeref ref="{coated}"/>'
        return f'<skinsurface name="{coated}" surfaceproperty="{name}">{inner}</skinsurface>'

    daughters = placed("block", 0, 'x="0"', 'x="10" y="20" z="30"')
    axes = (("x", 'y="90"'), ("y", 'x="90"'), ("z", 'z="0"'))
    for copy, ((axis, rotation), offset) in enumerate(product(axes, (-100, 100)), 1):
        daughters += placed("wall", copy, f'{axis}="{offset}"', rotation)
    fillings = [material("Air", AIR), material("Glass", case.block)]
    solids = [
        '<box name="block" x="60" y="40" z="80"/>',
        '<box name="wall" x="160" y="160" z="1"/>',
        '<box name="world" x="220" y="220" z="220"/>',
        surface(
            "cathode", "unified polished metal 0", {"REFLECTIVITY": 0, "EFFICIENCY": 1}
        ),
    ]
    structure = [
        volume("block", "Air" if case.block_is_air else "Glass"),
        volume("wall", "Air"),
        volume("world", "Air", daughters),
        skin("cathode", "wall"),
    ]
    if case.finish:
        solids.append(surface("coat", case.finish, case.surface))
        structure.append(skin("coat", "block"))
    parts = {
        "define": matrices,
        "materials": fillings,
        "solids": solids,
        "structure": structure,
    }
    lines = [
        line for tag, rows in parts.items() for line in (f"<{tag}>", *rows, f"</{tag}>")
    ]
    setup = '<setup name="Default" version="1.0"><world ref="world"/></setup>'
    return "\n".join(['<?xml version="1.0"?>', "<gdml>", *lines, setup, "</gdml>\n"])


def run(driver: str, file: Path, options: str, reference: Path) -> None:
    command = [driver, "run", str(file), *options.split(), "--time", "0"]
    subprocess.run([*command, "--out", str(reference)], check=True, capture_output=True)
    tables = json.loads(reference.read_text())
    untimed = {key: value for key, value in tables.items() if "cpu" not in key}
    reference.write_text(json.dumps(untimed) + "\n")


def correct_zoo(driver: str, folder: Path) -> None:
    """Runs the shared zoo with its hemisphere written as a cut ellipsoid.

    Geant4 lets many rays pass through the flat face of a `sphere` unseen:
    see docs/optical-methods.md.
    """
    zoo = folder.resolve().parents[4] / "shared/optical/cases/zoo_common.gdml"
    same = '<ellipsoid name="sphere_half" ax="120" by="120" cz="120" zcut1="0" zcut2="120"/>'
    options = "--n 1e6 --source ball --radius 450 --wavelength 380,550"
    with TemporaryDirectory() as scratch:
        file = Path(scratch) / zoo.name
        file.write_text(
            re.sub('<sphere name="sphere_half"[^>]*>', same, zoo.read_text())
        )
        run(driver, file, options, folder / "corrected/zoo_common.json")


def main(driver: str, only: str = "") -> None:
    folder, runs = Path(__file__).parent, []
    for case in (*finishes(), *surfaces(), *materials()):
        file, options = f"cases/{case.name}.gdml", f"--n {case.photons} {case.source}"
        runs.append(f"{case.name} {file} {options}\n")
        (folder / file).write_text(gdml(case))
        if only in case.name:
            run(driver, folder / file, options, folder / f"references/{case.name}.json")
    (folder / "runs.txt").write_text("".join(runs))
    if only in "zoo_common":
        correct_zoo(driver, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
