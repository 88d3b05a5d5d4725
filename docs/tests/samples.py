"""The files that the manual expects its reader to have. Each is made when it is first named."""

import itertools
import os
import re
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from pages import FILES, REPOSITORY
from shell import Shell

SHARED = REPOSITORY.parent / "shared"
Maker = Callable[[Path], object]


def lacking(what: str, variable: str) -> None:
    """Skips the test, or fails it if the variable forbids that."""
    assert variable not in os.environ, f"{what} is missing, and {variable} is set"
    pytest.skip(f"{what} is missing")


def need_gfortran() -> None:
    if not shutil.which("gfortran"):
        lacking("gfortran", "PHOTORA_REQUIRE_FORTRAN")


def need_mpi(shell: Shell) -> None:
    if "MPI" not in shell.run("photora --version"):
        lacking("a build with MPI", "PHOTORA_REQUIRE_MPI")


def shared(name: str) -> Path:
    if not (SHARED / name).exists():
        lacking(f"../shared/{name}", "PHOTORA_REQUIRE_SHARED")
    return SHARED / name


def published(name: str) -> Maker:
    return lambda path: shutil.copy(shared(f"plasma/{name}"), path)


def example(name: str) -> Maker:
    return lambda path: shutil.copy(REPOSITORY / "examples" / name, path)


def array(values: object) -> Maker:
    return lambda path: np.save(path, np.asarray(values))


def chianti(path: Path) -> None:
    with tarfile.open(shared("plasma/formats/chianti-10.1-subset.tar.gz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(path)


def badnell_dielectronic(path: Path) -> None:
    """His coefficients, and beside them his energies, which Photora finds by their name."""
    for name in ("badnell_dr_C.dat", "badnell_dr_E.dat"):
        shutil.copy(shared(f"plasma/formats/{name}"), path.parent)


def haseongpu_folder(path: Path) -> None:
    """A hexagonal disk of six triangles and two layers."""
    angles = np.arange(6) * np.pi / 3
    rim = np.arange(6)
    wavelengths_nm = np.linspace(900, 1100, 21)
    files = {
        "numberOfPoints": 7,
        "numberOfTriangles": 6,
        "numberOfLevels": 3,
        "points": [[*np.cos(angles), 0], [*np.sin(angles), 0]],
        "trianglePointIndices": [[6] * 6, rim, (rim + 1) % 6],
        "thickness": 0.3,
        "nTot": 2.76e20,
        "crystalTFluo": 9.5e-4,
        "betaVolume": [0.2] * 12,
        "betaCells": [0.2] * 21,
        "claddingCellTypes": [0] * 6,
        "claddingNumber": 1,
        "claddingAbsorption": 5.5,
        "refractiveIndices": [1.83, 1, 1.83, 1],
        "reflectivities": [0] * 12,
        "lambdaA": wavelengths_nm,
        "lambdaE": wavelengths_nm,
        "sigmaA": 8e-21 * np.exp(-(((wavelengths_nm - 940) / 50) ** 2)),
        "sigmaE": 2e-20 * np.exp(-(((wavelengths_nm - 1030) / 20) ** 2)),
    }
    path.mkdir()
    for name, values in files.items():
        np.savetxt(path / f"{name}.txt", np.ravel(values), "%.9g")


def laser_head(path: Path) -> None:
    """A crystal between two rims, in mm: three boxes of six tetrahedra, in gmsh's format 2.2."""
    points = list(itertools.product([-9, -6, 6, 9], [-6, 6], [0, 4]))
    elements = []
    for box, steps in itertools.product(range(3), itertools.permutations([4, 2, 1])):
        corners = list(itertools.accumulate(steps, initial=4 * box + 1))
        elements.append([4, 2, 1 if box == 1 else 2, 1, *corners])
        for group, z in ((3, 0), (4, 4)):
            face = [corner for corner in corners if points[corner - 1][2] == z]
            if len(face) == 3:
                elements.append([2, 2, group, 1, *face])

    def section(name: str, rows: list) -> str:
        lines = [" ".join(map(str, [n, *row])) for n, row in enumerate(rows, 1)]
        return "\n".join([f"${name}", str(len(rows)), *lines, f"$End{name}\n"])

    path.write_text(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n4\n"
        '3 1 "crystal"\n3 2 "rim"\n2 3 "window"\n2 4 "mirror"\n$EndPhysicalNames\n'
        + section("Nodes", points)
        + section("Elements", elements)
    )


def gensteps(count: int) -> np.ndarray:
    """Steps of 1 mm from the origin, with 100 Cerenkov photons each."""
    steps = np.zeros((count, 6, 4), np.float32)
    steps.view(np.uint32)[:, 0] = 18, 0, 0, 100
    steps[:, 2:] = [0, 0, 1, 1], [0, -1, 1, 299], [1, 390, 460, 0], [1, 9, 9, 299]
    return steps


def events(path: Path) -> None:
    path.mkdir(parents=True)
    for event in range(2):
        np.save(path / f"{event}.npy", gensteps(3))


SAMPLES: dict[str, Maker] = {
    "case.toml": example("clad-disk.toml"),
    "disk.toml": example("pumped-disk.toml"),
    "detector.gdml": example("muon-sphere.gdml"),
    # Amplifiers
    "FOLDER": haseongpu_folder,
    "input": haseongpu_folder,
    "cylindrical": haseongpu_folder,
    "output": Path.mkdir,
    "head.msh": laser_head,
    "hr-coating.csv": lambda path: path.write_text(
        "angle,900,1100\n0,0.99,0.99\n30,0.1,0.1\n90,0.1,0.1\n"
    ),
    # Detectors
    "dune_mock_wls_detector_box.gdml": lambda path: shutil.copy(
        shared(f"optical/real/{path.name}"), path
    ),
    "run7": events,
    "muons/gensteps": events,
    "all.npy": array(gensteps(4)),
    "gensteps.npy": array(gensteps(4)),
    "index.npy": array([0, 0, 7, 499]),
    "t0.npy": array(np.arange(500) * 1e3),
    # Hot plasmas
    "kT.npy": array([[0.5, 1], [2, 4]]),
    "em.npy": array(np.full((2, 2), 1e56)),
    "ne.npy": array(np.ones((2, 2))),
    "age.npy": array(np.full((2, 2), 300)),
    "my-flux.npy": array(np.full(1090, 1e-5)),
    "acis.rmf": published("xspec/3c273.rmf"),
    "acis.arf": published("xspec/3c273.arf"),
    "chianti": chianti,
    "badnell_rr.dat": published("formats/badnell_rr.dat"),
    "badnell_dr_C.dat": badnell_dielectronic,
    "coll_ion.dat": published("formats/coll_ion.dat"),
    "mazzotta_etal_dr.dat": published("formats/mazzotta_etal_dr.dat"),
    # Dense plasmas
    "te.npy": array([5e5, 2e6]),
    "rho.npy": array([1e-3, 1e-2]),
    "shares.npy": array([[1, 2], [1, 1]]),
    "radiation.npy": array(np.full((2, 40), 1e10)),
}


def provide(code: str, folder: Path) -> None:
    """Puts into the folder the samples that the code names, and the checkout's folders."""
    written = re.findall(r"> *(\S+)", code)
    for name, make in SAMPLES.items():
        named = re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", code)
        if named and name not in written and not (folder / name).exists():
            make(folder / name)
    for name in {file.split("/")[0] for file in FILES if "/" in file}:
        if f"{name}/" in code and not (folder / name).exists():
            # Without links, such as the package's to its build.
            ignored = shutil.ignore_patterns("*.so")
            shutil.copytree(REPOSITORY / name, folder / name, ignore=ignored)
