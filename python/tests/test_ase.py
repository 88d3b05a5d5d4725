"""A medium that stays open gives the bits of the command line, whatever came before."""

import json
import os
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import photora
from photora import InputError, ResultWarning
from photora.ase import Solution, Solver

MEDIUM = """
geometry = { shape = "disk", radius = "5 mm", thickness = "2 mm", mesh_size = "3 mm", layers = 3 }
cladding = { width = "2 mm", absorption = "5 /cm" }
material = { name = "Yb:YAG", doping = "2 at%" }
ase.tolerance = "5%"
"""
CYLINDER = Path(__file__).parents[3] / "shared/ase/inputs/cylindrical"


@pytest.fixture
def solver() -> Solver:
    return Solver(MEDIUM, device="cpu")


def assert_same(solution: Solution, folder: Path) -> None:
    for name in "flux", "flux_error", "depletion", "depletion_error", "rays":
        expected = np.load(folder / f"{name}.npy")
        np.testing.assert_array_equal(getattr(solution, name), expected, strict=True)
    summary = json.loads((folder / "summary.json").read_text())
    assert (solution.status, solution.verdict) == (
        summary["status"],
        summary["verdict"],
    )
    assert solution.flux.max() > 0 and solution.solve_seconds > 0


@pytest.mark.parametrize("sites", ["points", "cells"])
def test_every_form_of_excited_fraction(
    command_line: Callable[..., Path], sites: str
) -> None:
    text = f"{MEDIUM}ase.sites = '{sites}'\n"
    Path("case.toml").write_text(f"{text}excitation.fraction.file = 'b.npy'")
    solver, random = Solver(text, device="cpu"), np.random.default_rng(1).random
    cells, (planes, points, _) = len(solver.cells), solver.points_cm.shape
    assert solver.shape == ((planes, points) if sites == "points" else (cells,))
    for excited in (
        0.3 * random((planes, points)),
        0.3 * random((planes, points)).T,
        0.3 * random(2 * cells)[::2].astype(">f4"),
        0.3 * random(cells // 3),
    ):
        np.save("b.npy", excited)
        folder = command_line("run", "case.toml", "--device=cpu")
        assert_same(solver.solve(excited), folder)
    for name, array in (
        ("points", solver.points_cm),
        ("cells", solver.cells),
        ("cell_centres", solver.cell_centres_cm),
        ("cell_volumes", solver.cell_volumes_cm3),
        ("excited", solver.excited),
    ):
        np.testing.assert_array_equal(array, np.load(folder / f"{name}.npy"))


def test_reflectivities_tolerance_and_seed(
    solver: Solver, command_line: Callable[..., Path]
) -> None:
    before = solver.solve(0.2)
    x_cm, _, z_cm = solver.face_centres_cm("top").T
    assert z_cm == pytest.approx(0.2)
    np.save("r.npy", reflectivity := np.where(x_cm > 0, 0.9, 0.0))
    solver.set_reflectivity("top", reflectivity)
    solver.set_reflectivity("bottom", 0.1)
    solver.set_tolerance(0.02)
    solver.set_seed(2**63 - 1)
    Path("case.toml").write_text(
        f"{MEDIUM.replace('5%', '2%')}seed = {2**63 - 1}\nexcitation.fraction = 0.2\n"
        "surface = { top.reflectivity.file = 'r.npy', bottom.reflectivity = 0.1 }"
    )
    after = solver.solve()
    assert_same(after, command_line("run", "case.toml", "--device=cpu"))
    gained, is_right = after.flux - before.flux, solver.points_cm[..., 0] > 0
    assert gained[is_right].mean() > 2 * gained[~is_right].mean()


@pytest.mark.skipif(
    not (CYLINDER.exists() or "PHOTORA_REQUIRE_SHARED" in os.environ),
    reason="needs ../shared",
)
@pytest.mark.filterwarnings("ignore::photora.ResultWarning")
def test_a_haseongpu_folder(command_line: Callable[..., Path]) -> None:
    solver = Solver(CYLINDER, set={"ase.tolerance": 0.2}, device="cpu")
    folder = command_line("ase", CYLINDER, "--tolerance=20%", "--device=cpu")
    assert_same(solver.solve(), folder)


def test_doubtful_results_warn_and_lasing_has_no_flux(solver: Solver) -> None:
    for surface in "top", "bottom":
        solver.set_reflectivity(surface, 0.99)
    with pytest.warns(ResultWarning, match="parasitic_lasing"):
        lasing = solver.solve(0.5)
    assert lasing.lasing_ratio and lasing.lasing_ratio > 1
    with pytest.raises(photora.Error, match="lases by itself"):
        lasing.flux.max()
    assert not solver.solve(0).flux.any()

    with pytest.warns(ResultWarning, match="missed the tolerance"):
        rough = Solver(MEDIUM, set={"ase.max_rays": 64, "ase.tolerance": 1e-4}).solve(
            0.2
        )
    assert rough.status == "not_converged"


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("solve", [1.5], "is 1.5, but must lie between 0 and 1"),
        ("solve", [[[0.1, 0.1], [np.nan, 0.1]]], r"at index \[1, 0\]"),
        ("solve", [[0.1, 0.2]], "do not fit the mesh"),
        ("solve", [np.zeros((0, 3))], "do not fit the mesh"),
        ("solve", ["20%"], "not text"),
        ("solve", [[0.1j]], "real numbers"),
        ("set_reflectivity", ["topp", 0.1], "did you mean `top`"),
        ("set_reflectivity", ["top", [0.1, 0.2]], "one for each face"),
        ("set_reflectivity", ["top", np.eye(2)], "one list"),
        ("set_reflectivity", ["top", -0.1], "between 0 and 1"),
        ("set_tolerance", [1], "between"),
        ("set_seed", [-1], "from 0"),
    ],
)
def test_a_refusal_changes_nothing(
    solver: Solver, method: str, arguments: list[Any], cause: str
) -> None:
    before = solver.solve(0.2)
    with pytest.raises(InputError, match=cause):
        getattr(solver, method)(*arguments)
    np.testing.assert_array_equal(solver.solve().flux, before.flux)


def test_cases_that_cannot_do_what_is_asked(solver: Solver) -> None:
    with pytest.raises(InputError, match="no excited fraction"):
        solver.solve()
    with pytest.raises(InputError, match="leaves time to its caller"):
        Solver(photora.example("pumped-disk"))
    with pytest.raises(InputError, match="reflections turned off"):
        Solver(MEDIUM, set={"ase.reflections": False}).set_reflectivity("top", 0.1)


def test_ctrl_c_stops_a_solve_and_leaves_the_solver_usable(ctrl_c: Any) -> None:
    solver = Solver(MEDIUM, set={"ase.max_rays": 2**36}, device="cpu")
    before = solver.solve(0.2)
    solver.set_tolerance(1e-6)
    with ctrl_c("_native.solve("):
        solver.solve()
    solver.set_tolerance(0.05)
    np.testing.assert_array_equal(solver.solve().flux, before.flux)


def test_threads_take_turns(solver: Solver) -> None:
    fractions = np.linspace(0.1, 0.3, 6)
    with ThreadPoolExecutor(3) as pool:
        found = [solution.flux for solution in pool.map(solver.solve, fractions)]
    np.testing.assert_array_equal(found, [solver.solve(b).flux for b in fractions])


@pytest.mark.parametrize(("sites", "part"), [("points", "plane"), ("cells", "layer")])
def test_a_solution_outlives_its_solver_and_plots(sites: str, part: str) -> None:
    solution = Solver(MEDIUM, set={"ase.sites": sites}).solve(0.2)
    ax = pickle.loads(pickle.dumps(solution)).plot("depletion")
    assert ax.get_title().startswith(part)
    assert ax.collections[0].get_array().max() == solution.depletion.max()


def test_a_solution_has_its_arrays_by_name() -> None:
    solution = Solver(MEDIUM).solve(0.2)
    assert "flux" in solution and dict(solution)["rays"] is solution.rays
    with pytest.raises(KeyError, match="there are .*flux"):
        solution["fluxx"]


def test_points_outside_all_cells_take_values_too() -> None:
    points = "".join(f"{x} 2 2\n" for x in range(20))
    Path("one.vtk").write_text(
        "# vtk DataFile Version 3.0\none\nASCII\nDATASET UNSTRUCTURED_GRID\n"
        f"POINTS 24 double\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n{points}"
        "CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n10\n"
    )
    solver = Solver(
        "geometry = { mesh = 'one.vtk', length_unit = 'mm' }\n"
        "material = { name = 'Yb:YAG', doping = '2 at%' }\n",
        device="cpu",
    )
    assert len(solver.points_cm) == 24
    solver.solve(np.full(24, 0.25))
    np.testing.assert_array_equal(solver.excited, [0.25])
