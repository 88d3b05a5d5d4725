"""Amplified spontaneous emission in a laser medium that stays open, for thermal and pump loops."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import reals, thread_count, whole
from ._case import Case, Overrides, native_case
from ._errors import Error, InputError, no_array, warn
from ._open import OpenSolver

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Solution", "Solver"]

_UNITS = {
    "flux": "photons/cm²/s",
    "flux_error": "photons/cm²/s",
    "depletion": "1/s",
    "depletion_error": "1/s",
    "rays": "",
}


class Solver(OpenSolver):
    """A medium, meshed and ready on its device. A setting holds until it is set again.

    The case has no `[time]`, and need not have an `[excitation]`. It may be a HASEonGPU folder.
    The other arguments are those of `photora.run`.
    """

    _native: _native.AseSolver
    shape: tuple[int, ...]
    """That of the flux: (plane, point), or (cell,)."""
    points_cm: NDArray[np.float64]
    """(plane, point, xyz), or (point, xyz) for tetrahedra."""
    cells: NDArray[np.int64]
    """(cell, corner): indices into the points, counted plane after plane."""
    cell_centres_cm: NDArray[np.float64]
    """(cell, xyz)"""
    cell_volumes_cm3: NDArray[np.float64]
    """(cell,)"""

    def __init__(
        self,
        case: Case,
        *,
        set: Overrides | None = None,
        seed: int | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        loaded = native_case(case, set)
        self._native = _native.AseSolver(loaded, device, thread_count(threads))
        if seed is not None:
            self.set_seed(seed)
        self.shape = tuple(self._native.shape())
        mesh = self._native.mesh()
        for array in mesh.values():
            array.flags.writeable = False
        self.points_cm, self.cells = mesh["points"], mesh["cells"]
        self.cell_centres_cm = mesh["cell_centres"]
        self.cell_volumes_cm3 = mesh["cell_volumes"]
        warn(self.warnings)

    @property
    def excited(self) -> NDArray[np.float64]:
        """A copy of the excited fraction in each cell; empty until there is one."""
        return self._native.excited()

    def face_centres_cm(self, surface: str) -> NDArray[np.float64]:
        """(face, xyz), for a group of outer faces such as `top`, `bottom` or `side`."""
        return self._native.face_centres(surface)

    def set_reflectivity(self, surface: str, reflectivity: ArrayLike) -> None:
        """Sets it below the critical angle: one number, or one for each of `face_centres_cm`.

        The faces keep their refractive indices and roughness.
        """
        values = reals("reflectivity", reflectivity, most=self.cells.size)
        if values.ndim > 1:
            raise InputError(
                f"`reflectivity` must be one number or one list, not of shape {values.shape}"
            )
        self._native.set_reflectivity(surface, values)

    def set_tolerance(self, tolerance: float) -> None:
        """Sets the relative standard error that every site must reach, such as 0.01."""
        self._native.set_tolerance(float(reals("tolerance", tolerance, ())))

    def set_seed(self, seed: int) -> None:
        """Picks other random numbers. Solves with one seed have correlated errors."""
        self._native.set_seed(whole("seed", seed, 64))

    def solve(self, excited: ArrayLike | None = None) -> "Solution":
        """Finds the flux for an excited fraction; by default the last one, or the case's.

        `excited` is one number, or an array whose shape tells where its values lie: at the points,
        in the cells, or in the triangles of an extruded mesh. A status other than `ok` is a warning.
        """
        # Points may lie outside all cells.
        most = max(self.cells.size, len(self.points_cm))
        values = None if excited is None else reals("excited", excited, most=most)
        solution = Solution(self, self._native.solve(values))
        warn(solution.warnings, solution.status, solution.verdict)
        return solution

    def __repr__(self) -> str:
        return f"<photora.ase.Solver: {len(self.cells)} cells on {self.device}>"


class Solution:
    """The flux for one excited fraction. Its arrays have the solver's `shape`.

    They also go by name, as in `solution["band_flux"]`. If the medium lases, asking for one is an error.
    """

    status: str
    """`ok`, `not_converged` or `parasitic_lasing`."""
    verdict: str
    """The status in a sentence, with where the medium lases if it does."""
    warnings: list[str]
    """Doubts about this solve, such as rays that were cut off."""
    lasing_ratio: float | None
    """Gain over loss on the worst trapped path, if there is one. The medium lases from 1 on."""
    solve_seconds: float
    """The time that a summary calls `solve`."""

    def __init__(self, solver: Solver, native: "_native.AseSolution") -> None:
        self.status, self.verdict = native.status, native.verdict
        self.warnings, self.lasing_ratio = native.warnings, native.lasing_ratio
        self.solve_seconds = native.seconds
        self._arrays = native.arrays
        # Not the solver, so that a solution can be pickled and holds no device.
        self._mesh = solver.points_cm, solver.cells, solver.cell_centres_cm

    def __getitem__(self, name: str) -> NDArray[Any]:
        if not self._arrays:
            raise Error(self.verdict)
        if name not in self._arrays:
            raise KeyError(no_array(name, self))
        return self._arrays[name]

    def keys(self) -> list[str]:
        """The names of the arrays, so that `dict(solution)` has all; none if the medium lases."""
        return list(self._arrays)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    @property
    def flux(self) -> NDArray[np.float64]:
        """Photons/cm²/s, from all directions."""
        return self["flux"]

    @property
    def flux_error(self) -> NDArray[np.float64]:
        """The standard error of the flux."""
        return self["flux_error"]

    @property
    def depletion(self) -> NDArray[np.float64]:
        """The loss of excited fraction per s; negative where more ASE is absorbed than stimulated."""
        return self["depletion"]

    @property
    def depletion_error(self) -> NDArray[np.float64]:
        """The standard error of the depletion."""
        return self["depletion_error"]

    @property
    def rays(self) -> NDArray[np.int64]:
        """The rays that went into each site's result."""
        return self["rays"]

    def plot(self, name: str = "flux", *, ax: "Axes | None" = None) -> "Axes":
        """Draws an array from above, in the plane or layer of its greatest value."""
        from . import _plot

        if name not in _UNITS:
            raise InputError(f"there are pictures of {', '.join(_UNITS)}, not `{name}`")
        values, ax = self[name], _plot.axes_or_new(ax)
        places, is_at_points = [], values.ndim == 2
        if is_at_points:
            plane = int(values.max(axis=1).argmax())
            values, places = values[plane], [f"plane {plane}"]
        label = f"{name.replace('_', ' ')} ({_UNITS[name]})".removesuffix(" ()")
        places += _plot.on_mesh(ax, self._mesh, values, is_at_points, label)
        ax.set_title(", ".join(places))
        return ax

    def __repr__(self) -> str:
        return f"<photora.ase.Solution: {self.verdict}>"
