"""A plasma that stays open gives the numbers of the command line."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from photora import InputError
from photora.plasma import Solver

EDGES_EV = np.array([100.0, 500.0, 2000.0, 9000.0])
TEMPERATURES_K = np.array([1e6, 4e6, 3e7])
FLAGS = ["--element=Fe,O", "--temperature=1e6,4e6,3e7", "--energy=100,500,2000,9000"]


@pytest.fixture(scope="module")
def solver() -> Solver:
    return Solver(elements=["Fe", "O"], edges_ev=EDGES_EV, device="cpu")


def command(command_line: Callable[..., Path], *flags: str) -> dict[str, Any]:
    folder = command_line("plasma", "spectrum", "--device=cpu", *FLAGS, *flags)
    return {file.stem: np.load(file) for file in folder.glob("*.npy")}


def test_equilibrium(solver: Solver, command_line: Callable[..., Path]) -> None:
    expected = command(command_line)
    assert_array_equal(solver.equilibrium(TEMPERATURES_K), expected["fractions"])
    assert_array_equal(solver.spectrum(TEMPERATURES_K), expected["spectrum"])
    assert_array_equal(solver.edges_ev, expected["edges"])
    assert_array_equal(solver.charge, expected["charge"])
    assert_array_equal(solver.atomic_number, expected["atomic_number"])
    assert solver.ions == {"O": slice(0, 9), "Fe": slice(9, 36)}


def test_steps_broadcast_to_a_grid(
    solver: Solver, command_line: Callable[..., Path]
) -> None:
    # The spectra of a grid have a tighter default.
    flags = ["--tau=1e9,1e11", "--from=neutral", "--tolerance=1e-4"]
    expected = command(command_line, *flags)
    column = TEMPERATURES_K[:, None]
    fractions = solver.step(solver.charge == 0, column, [1e9, 1e11])
    assert_array_equal(fractions, expected["fractions"], strict=True)
    assert_array_equal(solver.spectrum(column, fractions), expected["spectrum"])
    # Without their colder neighbours, cells take other rules, whose error is 2e-7.
    assert_allclose(solver.spectrum(3e7, fractions[2]), expected["spectrum"][2], 2e-7)


def test_an_equilibrium_from_a_file(tmp_path: Path) -> None:
    file = tmp_path / "helium.ioneq"
    rows = ["  2  1 1.000e+00 0.000e+00", "  2  2 0.000e+00 0.000e+00"]
    file.write_text(
        "\n".join(
            [" 2 2", "  4.00  8.00", *rows, "  2  3 0.000e+00 1.000e+00", "-1", ""]
        )
    )
    solver = Solver(elements="He", edges_ev=EDGES_EV, set={"atomic.equilibrium": file})
    assert_allclose(solver.equilibrium([1e4, 1e8]), [[1, 0, 0], [0, 0, 1]], atol=1e-9)
    listed = solver.equilibrium(1e6)
    assert_array_equal(solver.spectrum(1e6), solver.spectrum(1e6, listed))
    with pytest.warns(UserWarning, match="outside the range") as shown:
        [solver.equilibrium(temperature_k) for temperature_k in (2e8, 3e8)]
    assert len(shown) == 1


def test_many_steps_make_one_long_one(solver: Solver) -> None:
    fractions = start = solver.equilibrium(1e4)
    for _ in range(300):
        fractions = solver.step(fractions, TEMPERATURES_K, 1e8)
    assert_allclose(fractions, solver.step(start, TEMPERATURES_K, 3e10), atol=1e-4)
    assert np.abs(fractions - start).max() > 0.9


def test_one_cell_and_none(solver: Solver) -> None:
    assert solver.equilibrium(1e7).shape == (36,)
    assert solver.spectrum(1e7).shape == (3,)
    assert solver.step(solver.equilibrium([]), 1e7, 1.0).shape == (0, 36)
    assert solver.spectrum(np.ones((2, 0))).shape == (2, 0, 3)
    assert solver.spectrum([], solver.charge == 0).shape == (0, 3)


def test_bad_arrays(solver: Solver) -> None:
    two = solver.equilibrium([1e6, 1e7])
    bad: list[tuple[str, list[Any], str]] = [
        ("equilibrium", [[1e6, np.nan]], "cell 1: the temperature"),
        ("equilibrium", ["1 keV"], "not text"),
        ("spectrum", [0], "must lie between"),
        ("spectrum", [1e6, two / 2], "fractions of O sum to"),
        ("spectrum", [1e6, two * np.nan], "ion fraction"),
        ("step", [two, 1e6, -1], "the tau"),
        ("step", [two.T, 1e6, 1], "36 ions of O, Fe"),
        ("step", [1.0, 1e6, 1], "36 ions of O, Fe"),
        ("step", [two, TEMPERATURES_K, 1], r"\(3,\) in `temperature_k`"),
        ("step", [two, np.ones((10**5, 1, 1)), np.ones((10**5, 1))], "limit"),
    ]
    for method, arguments, cause in bad:
        with pytest.raises(InputError, match=cause):
            getattr(solver, method)(*arguments)
    assert_array_equal(solver.equilibrium([1e6, 1e7]), two)


def test_bad_cases() -> None:
    with pytest.raises(InputError, match="edges of its bins"):
        Solver(elements="O").spectrum(1e6)
    for edges_ev in ([1, 3, 2, 4], [3, 2, 1], [1, np.nan], [], 5, [[1, 2], [3, 4]]):
        with pytest.raises(InputError, match="`edges_ev` must"):
            Solver(elements="O", edges_ev=edges_ev)
    with pytest.raises(InputError, match="from its caller"):
        Solver({"grid.temperature": "1 keV"}, elements="O")
    with pytest.raises(InputError, match="not an element"):
        Solver(elements="Au")


def test_plots(solver: Solver) -> None:
    fractions = solver.equilibrium(TEMPERATURES_K)
    lines = solver.plot_fractions(TEMPERATURES_K, fractions, "O").lines
    assert_array_equal(
        np.transpose([line.get_ydata() for line in lines]), fractions[:, :9]
    )
    assert len(solver.plot_spectrum(solver.spectrum(TEMPERATURES_K)).patches) == 3
