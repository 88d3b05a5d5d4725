"""Cases past the limits of the optical, plasma and nlte solvers."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
from contents import GIB, Content, npy, numbered, repeat, save, zeros
from trial import Trial

#: Makes a file or a folder at a path.
Maker = Callable[[Path], object]

#: Nearly as many values as any text may have.
ONES = [repeat("1\n", 49_000_000)]
#: What each solver needs. A trial's keys replace those of the same name.
BASES = {
    "optical": {"detector.example": "'crystal'"},
    "plasma": {"ions.elements": "'Fe'"},
    # The model that takes longest to make, of those with a name.
    "nlte": {"element.symbol": "'Au'", "model.size": "'huge'"},
}
ZONE = "zones.te='10eV'; zones.ne='1e20/cm^3'"
CELL = "cells.temperature='1e7K'"
HISTORY = f"{CELL}; cells.history=true; cells.tau='a.npy'"
RENDER = "optical.render=true"
BOUNDS = "must lie between"

#: The solver, the other keys, the key, its values past each bound, and the cause.
VALUES = [
    ("optical", "", "source.photons", "1099511627777 1e30", "1 to 1099511627776"),
    ("optical", "", "events.count", "1000001 1e18", "1 to 1e6"),
    ("optical", "", "events.first", "4294967296 1e30", "0 to 4294967295"),
    ("optical", "events.count=1e6", "events.first", "4293967297 4294967295", "end at 4294967295"),
    ("optical", "", "events.numbers", "[4294967296] [1e30]", "0 to 4294967295"),
    ("optical", "", "optical.max_steps", "10000001 1e18", "1 to 1e7"),
    ("optical", "record.steps='full'", "record.most_steps", "100001 1e18", "2 to 100000"),
    ("optical", RENDER, "camera.width", "15 0 8193 1e9", "16 to 8192"),
    ("optical", RENDER, "camera.height", "15 0 8193 1e9", "16 to 8192"),
    ("plasma", "", "cells.temperature", "'0.99K' '0K' '1.01e12K' '1e300K'", BOUNDS),
    ("plasma", CELL, "cells.temperature_factor", "1.01e5 1e12", BOUNDS),
    ("plasma", "", "grid.temperature", "'1e6K:1e7K:1000001' '1e6K:1e7K:1e15'", "1e6|1000000"),
    ("plasma", "grid.temperature='1e6K:1e7K:1e6'", "grid.tau", "'0:1e9s/cm^3:11' '0:1e9s/cm^3:1e6'", "at most 1e7 points"),
    ("plasma", CELL, "cells.tau", "'-1s/cm^3' '1.01e25s/cm^3' '1e300s/cm^3'", BOUNDS),
    ("plasma", f"{CELL}; cells.time='1e10s'", "cells.density", "'1.01e15/cm^3' '1e30/cm^3'", "1e25"),
    ("plasma", CELL, "ions.tolerance", "0.99e-10 0 0.101 1e9", BOUNDS),
    ("plasma", CELL, "spectrum.energy", "'-1eV,1eV' '1eV,1.01e9eV' '1eV,1e300eV'", BOUNDS),
    ("plasma", CELL, "spectrum.energy", "'1eV'", "1 to 2e6 bins"),
    ("plasma", f"{CELL}; spectrum.redshift=9", "spectrum.energy", "'1eV,1.01e8eV' '1eV,1e9eV'", "0 to 1.000e8 eV"),
    ("nlte", ZONE, "element.symbol", "80 92", "1 to 79"),
    ("nlte", ZONE, "model.excited_electrons", "7 1e9", "1 to 6"),
    ("nlte", ZONE, "model.core_depth", "6 1e9", "1 to 5"),
    ("nlte", ZONE, "model.highest_shell", "11 1e9", "2 to 10"),
    ("nlte", ZONE, "zones.te", "'0.0099eV' '0eV' '1.01e6eV' '1e300eV'", BOUNDS),
    ("nlte", ZONE, "zones.ne", "'0.99/cm^3' 0 '1.01e28/cm^3' '1e300/cm^3'", BOUNDS),
    ("nlte", "zones.te='1eV'", "zones.density", "'0.99e-24g/cc' 0 '1.01e4g/cc' '1e300g/cc'", BOUNDS),
    ("nlte", ZONE, "zones.ti", "'0.99e-4eV' '0eV' '1.01e7eV' '1e300eV'", BOUNDS),
    ("nlte", ZONE, "zones.trad", "'-1eV' '1.01e6eV' '1e300eV'", BOUNDS),
    ("nlte", f"{ZONE}; zones.trad='te'", "zones.dilution", "-0.01 1.01 1e300", BOUNDS),
    ("nlte", "grid.te='1eV:9eV:1e6'", "grid.ne", "'1/cm^3:9/cm^3:11' '1/cm^3:9/cm^3:1e6'", "at most 1e7 points"),
    ("nlte", ZONE, "time.ends", "'1ps:1ns:1000001' '1ps:1ns:1e15'", "1e6|1000000"),
    ("nlte", ZONE, "kinetics.negligible_fraction", "1.01e-6 1", BOUNDS),
    ("nlte", ZONE, "radiation.energy", "'1eV:9eV:10002' '1eV:9eV:1e6'", "1 to 10000 bins"),
    ("nlte", ZONE, "opacity.energy", "'1eV:9eV:65538' '1eV:9eV:1e6'", "1 to 65536 bins"),
    ("nlte", f"{ZONE}; opacity.energy='1eV,1keV'", "opacity.bins_per_decade", "21846 1e5", "65536"),
    ("nlte", ZONE, "memory.workspace", "'1408.33MB' '1kB'", "budget for the workspace"),
    ("nlte", ZONE, "memory.database", "'1.053MB' '1kB'", "budget for the database"),
]  # fmt: skip

#: The solver, its keys, the least length of `a.npy` that is too much, and the cause.
LENGTHS = [
    ("optical", "events.count=1e6; events.numbers='a.npy'", 10**6 + 1, "at most 1000000"),
    ("optical", "events.count=1e6; events.origins='a.npy'", 10**6 + 1, "at most 1000000"),
    ("plasma", "grid.temperature='a.npy'", 10**7 + 1, "at most 1e7 points"),
    ("plasma", "grid.temperature='1e7K'; grid.tau='a.npy'", 10**7 + 1, "at most 1e7 points"),
    ("plasma", HISTORY, 2**24 + 1, "at most 16777216 steps"),
    ("plasma", f"{CELL}; spectrum.energy='a.npy'", 2 * 10**6 + 2, "1 to 2e6 bins"),
    ("nlte", "grid.te='1eV'; grid.ne='a.npy'", 10**7 + 1, "at most 1e7 points"),
    ("nlte", f"{ZONE}; time.ends='a.npy'", 10**6 + 1, "at most 1e6 times"),
    ("nlte", f"{ZONE}; time.ends='1ns'; zones.history=true; zones.trad='a.npy'", 10**6 + 1, "at most 1000000 steps"),
    ("nlte", f"{ZONE}; radiation.energy='a.npy'", 10**4 + 2, "1 to 10000 bins"),
    ("nlte", f"{ZONE}; opacity.energy='a.npy'", 2**16 + 2, "1 to 65536 bins"),
]  # fmt: skip


def run(
    name: str,
    solver: str,
    keys: str,
    cause: str,
    files: Mapping[str, Maker] | None = None,
) -> Trial:
    """The error must also name a line of the case, unless it names a file of data."""
    given = (pair.strip().split("=", 1) for pair in keys.split(";") if pair.strip())
    pairs = {"solver": f"'{solver}'", **BASES[solver], **dict(given)}

    def write(folder: Path) -> list[str]:
        lines = (f"{key} = {value}\n" for key, value in pairs.items())
        (folder / "case.toml").write_text("".join(lines))
        for file, make in (files or {}).items():
            make(folder / file)
        return ["run", "case.toml"]

    place = r"case\.toml:\d+|a\.(npy|txt): "
    return Trial(f"{solver}-{name}", write, f"(?s)(?=.*({place})).*({cause})")


def holding(content: Content) -> Maker:
    return lambda path: save(path, content)


def array(*shape: int, fortran: bool = False) -> Maker:
    return holding(npy("<f4", *shape, fortran=fortran))


def rising(count: int) -> Maker:
    return lambda path: np.save(path, np.arange(1, count + 1, dtype=np.uint32))


def rising_text(count: int) -> Maker:
    return holding([numbered("{0}\n", count)])


def saved(*values: float) -> Maker:
    return lambda path: np.save(path, values)


def events(count: int, gensteps: int = 1) -> Maker:
    """A folder of so many files. Most are links, which take no room."""

    def make(path: Path) -> None:
        path.mkdir()
        for event in range(count):
            if event % 1000:
                os.link(path / f"{event - event % 1000}.npy", path / f"{event}.npy")
            else:
                array(gensteps, 6, 4)(path / f"{event}.npy")

    return make


def from_tables() -> Iterator[Trial]:
    for solver, others, key, values, cause in VALUES:
        for value in values.split():
            name = re.sub(r"[^\w.+-]+", "_", f"{key}-{value.strip(chr(39))}")
            yield run(name, solver, f"{others}; {key}={value}", cause)
    for solver, keys, length, cause in LENGTHS:
        key = keys.split()[-1].split("=")[0]
        yield run(f"{key}-npy-just", solver, keys, cause, {"a.npy": rising(length)})
        yield run(f"{key}-npy-far", solver, keys, cause, {"a.npy": array(10**11)})
        as_text = keys.replace(".npy", ".txt")
        yield run(
            f"{key}-text-just", solver, as_text, cause, {"a.txt": rising_text(length)}
        )
        yield run(f"{key}-text-far", solver, as_text, cause, {"a.txt": holding(ONES)})


def optical() -> Iterator[Trial]:
    steps, most = "source.gensteps='g.npy'", "at most 1000000 events"
    for past, count in [("just", 10**6 + 1), ("far", 10**8)]:
        files = {"g.npy": array(count, 6, 4), "a.npy": rising(count)}
        keys = f"{steps}; events.index='a.npy'"
        yield run(f"index-{past}", "optical", keys, most, files)
    files = {"g.npy": array(10**7, 6, 4), "a.txt": rising_text(10**7)}
    yield run("index-text", "optical", f"{steps}; events.index='a.txt'", most, files)
    for past, count in [("just", 10**6 + 1), ("far", 2 * 10**6)]:
        files = {"g": events(count)}
        yield run(f"files-{past}", "optical", "source.gensteps='g'", most, files)
    keys = f"source.gensteps={['g'] * 1001}"
    yield run("folders", "optical", keys, most, {"g": events(1000)})
    most = "at most 16 GiB"
    for past, count in [("just", 16 * GIB // 96), ("far", 10**10)]:
        yield run(
            f"bytes-{past}", "optical", steps, most, {"g.npy": array(count, 6, 4)}
        )
    files = {"g.npy": array(10**8, 6, 4), "p.npy": array(12 * 10**7, 4, 4)}
    keys = f"{steps}; source.input_photons='p.npy'"
    yield run("bytes-with-photons", "optical", keys, most, files)
    files = {"g": events(10**5, 1789)}
    yield run("bytes-in-files", "optical", "source.gensteps='g'", most, files)


def plasma() -> Iterator[Trial]:
    keys, most = f"{HISTORY}; ions.every=1", "at most 16777216 fractions"
    for past, steps in [("just", 2**24 // 27 + 1), ("far", 2**24)]:
        yield run(f"written-{past}", "plasma", keys, most, {"a.npy": array(steps)})
    keys = f"{CELL}; ions.elements='H'; cells.fractions='a.npy'"
    for name, make, cause in [
        ("sum-low", saved(0.5, 0.489), "sum to 0.989"),
        ("sum-high", saved(0.5, 0.511), "sum to 1.01"),
        ("sum-far", saved(0, 0), "sum to 0,"),
        ("negative", saved(1, -1e-9), BOUNDS),
    ]:
        yield run(f"fractions-{name}", "plasma", keys, cause, {"a.npy": make})
    most = "limit of (1024 MiB|1 GiB)"
    for past, size in [("just", GIB + 8), ("far", 1 << 40)]:
        for form, file, make in [
            ("text", "a.txt", holding([zeros(size)])),
            ("fortran", "a.npy", array(2, size // 8, fortran=True)),
        ]:
            keys = f"cells.temperature='{file}'"
            yield run(f"{form}-size-{past}", "plasma", keys, most, {file: make})


def mixture(past: str, count: int) -> Trial:
    def write(folder: Path) -> list[str]:
        symbols = [f"{{ symbol = {79 - index % 79} }}" for index in range(count)]
        lines = ["solver = 'nlte'", f"element = [{', '.join(symbols)}]"]
        (folder / "case.toml").write_text("\n".join(lines + ZONE.split("; ")))
        return ["run", "case.toml"]

    return Trial(f"nlte-elements-{past}", write, "at most 32 elements")


def trials() -> list[Trial]:
    mixtures = [mixture("just", 33), mixture("far", 50_000)]
    return [*from_tables(), *optical(), *plasma(), *mixtures]
