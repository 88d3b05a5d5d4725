"""Non-LTE populations, opacities and equation of state, for the zones of a hydro code."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import reals, thread_count, whole
from ._case import Case, Overrides, native_case
from ._errors import InputError, no_array, warn
from ._open import OnDevice, OpenSolver

__all__ = ["Solver", "Zones"]


class Solver(OpenSolver):
    """The atomic models of a material, ready on their device. Threads may share one.

    The case has no `[grid]`, `[zones]` or `[time]`. The other arguments are those of `photora.run`.
    """

    _native: _native.NlteSolver

    def __init__(
        self,
        case: Case,
        *,
        set: Overrides | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        loaded = native_case(case, set)
        self._native = _native.NlteSolver(loaded, device, thread_count(threads))
        warn(self.warnings)

    def zones(self, count: int) -> "Zones":
        """A new set of zones, such as one patch of a mesh, without conditions or populations."""
        return Zones(self._native, whole("count", count))

    def __repr__(self) -> str:
        return f"<photora.nlte.Solver on {self.device}>"


class Zones(OnDevice):
    """The conditions and populations of some zones, and their results, as in `zones["zbar"]`.

    A result is a new array, from the last `steady` or `step`. docs/outputs.md lists them.
    """

    verdict: str
    """How the last solve ended, with the zones that did not converge. They count from 0."""
    warnings: list[str]
    """Doubts about the last solve, such as negative absorption."""

    def __init__(self, solver: _native.NlteSolver, count: int) -> None:
        self._solver, self._count = solver, count
        self._native = solver.zones(count)
        self.verdict, self.warnings = "", []

    def set(
        self,
        *,
        te_ev: ArrayLike | None = None,
        ti_ev: ArrayLike | None = None,
        ne_per_cm3: ArrayLike | None = None,
        density_g_per_cm3: ArrayLike | None = None,
        trad_ev: ArrayLike | None = None,
        dilution: ArrayLike | None = None,
        size_cm: ArrayLike | None = None,
        intensity_erg_per_cm2_s_sr_ev: ArrayLike | None = None,
        shares: ArrayLike | None = None,
        populations: ArrayLike | None = None,
    ) -> None:
        """Sets conditions, which hold until they are set again.

        Each is one value for all zones or a value for each. The last three are rows, by group,
        element or level: one for all zones, or one for each. Of the two densities, and of
        `trad_ev` and the intensity, the one that was set last counts. If one is refused, none is set.
        """
        if ne_per_cm3 is not None and density_g_per_cm3 is not None:
            raise InputError("give `ne_per_cm3` or `density_g_per_cm3`, not both")
        if trad_ev is not None and intensity_erg_per_cm2_s_sr_ev is not None:
            raise InputError(
                "give `trad_ev` or `intensity_erg_per_cm2_s_sr_ev`, not both"
            )
        given = {}
        for key, name, values, is_rows in (
            ("te", "te_ev", te_ev, False),
            ("ti", "ti_ev", ti_ev, False),
            ("ne", "ne_per_cm3", ne_per_cm3, False),
            ("density", "density_g_per_cm3", density_g_per_cm3, False),
            ("trad", "trad_ev", trad_ev, False),
            ("dilution", "dilution", dilution, False),
            ("size", "size_cm", size_cm, False),
            (
                "intensity",
                "intensity_erg_per_cm2_s_sr_ev",
                intensity_erg_per_cm2_s_sr_ev,
                True,
            ),
            ("shares", "shares", shares, True),
            ("populations", "populations", populations, True),
        ):
            if values is not None and is_rows:
                given[key] = self._rows(key, name, values)
            elif values is not None:
                given[key] = reals(name, values, (), (self._count,))
        # The library takes one at a time, so several are first tried on other zones.
        trials = [self._solver.zones(self._count)] if len(given) > 1 else []
        for zones in (*trials, self._native):
            for key, array in given.items():
                zones.set(key, array)

    def _rows(self, key: str, name: str, values: ArrayLike) -> NDArray[np.float64]:
        array = reals(name, values)
        if array.ndim != 1 and array.shape[:-1] != (self._count,):
            raise InputError(
                f"`{name}` must be one row, or a row for each of the {self._count} zones, "
                f"not of shape {array.shape}"
            )
        # The library sees flat values, so the length of a row is tried on a single zone.
        for row in np.atleast_2d(array)[:1]:
            self._solver.zones(1).set(key, row)
        return array

    def steady(self) -> str:
        """Finds the steady state. It gives `ok` or, with a warning, `not_converged`."""
        doubts, status, verdict = self._solve(None)
        warn(doubts, status, verdict)
        return status

    def step(self, dt_s: float) -> str:
        """Advances the populations under the present conditions. It ends as `steady` does.

        The step is taken whole: the electron density and the escape of lines have their final
        values throughout. With `density` or `size`, keep it so short that the ions change little.
        """
        doubts, status, verdict = self._solve(float(reals("dt_s", dt_s, ())))
        warn(doubts, status, verdict)
        return status

    def _solve(self, dt_s: float | None) -> tuple[list[str], str, str]:
        known = len(self._solver.warnings())
        doubts, status, verdict = self._native.solve(dt_s)
        self.verdict, self.warnings = verdict, doubts
        # A GPU that has failed meanwhile adds to the solver's warnings.
        return doubts + self._solver.warnings()[known:], status, verdict

    @property
    def units(self) -> dict[str, str]:
        """The unit of each result; `1` for pure numbers."""
        return dict(self._native.units())

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        if name not in self.units:
            raise KeyError(no_array(name, self))
        return self._native.get(name)

    def keys(self) -> list[str]:
        """The names of the results, so that `dict(zones)` has all."""
        return list(self.units)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __repr__(self) -> str:
        return f"<photora.nlte.Zones: {self._count} zones>"
