"""Checks the table model that table_model.rs writes against OGIP memo 92-009."""

import sys
import warnings

from astropy.io import fits  # type: ignore[import-untyped]


def check(path: str) -> None:
    warnings.simplefilter("error")
    with fits.open(path) as units:
        units.verify("exception")
        primary, parameters, energies, spectra = units
        for unit in units:
            assert unit.header["HDUCLASS"] == "OGIP"
            assert unit.header["HDUCLAS1"] == "XSPEC TABLE MODEL"
        assert [(unit.name, unit.header["HDUCLAS2"]) for unit in units[1:]] == [
            ("PARAMETERS", "PARAMETERS"),
            ("ENERGIES", "ENERGIES"),
            ("SPECTRA", "MODEL SPECTRA"),
        ]
        assert primary.header["MODLNAME"] == "it's_hot"
        assert primary.header["MODLUNIT"] == "photons/cm^2/s"
        assert primary.header["ADDMODEL"] is True
        assert primary.header["REDSHIFT"] is True
        assert primary.header["COMMENT"][0].startswith("No lines;?? No")

        assert (parameters.header["NINTPARM"], parameters.header["NADDPARM"]) == (2, 0)
        expected = {
            "NAME": ("12A", ["kT", "twelve_chars"]),
            "METHOD": ("1J", [1, 0]),
            "INITIAL": ("1E", [2, 10]),
            "DELTA": ("1E", [0.01, 0.1]),
            "MINIMUM": ("1E", [1, 0]),
            "BOTTOM": ("1E", [1, 0]),
            "TOP": ("1E", [4, 10]),
            "MAXIMUM": ("1E", [4, 10]),
            "NUMBVALS": ("1J", [3, 2]),
            "VALUE": ("3E", [[1, 2, 4], [0, 10, 0]]),
        }
        assert parameters.columns.names == list(expected)
        for name, (form, values) in expected.items():
            assert parameters.columns[name].format == form, name
            column = parameters.data[name]
            if form.endswith("E"):
                assert abs(column - values).max() < 1e-8, name
            else:
                assert list(column) == values, name

        assert energies.columns.units == ["keV", "keV"]
        assert energies.data["ENERG_LO"].tolist() == [0, 0.5]
        assert energies.data["ENERG_HI"].tolist() == [0.5, 2]

        grid = [[first, last] for first in (1, 2, 4) for last in (0, 10)]
        assert spectra.data["PARAMVAL"].tolist() == grid
        assert spectra.data["INTPSPEC"].tolist() == [[a + b, 0.5] for a, b in grid]


if __name__ == "__main__":
    check(sys.argv[1])
