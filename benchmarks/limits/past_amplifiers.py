"""ASE cases past their limits, on meshes as large as the other limits allow."""

import math
from collections.abc import Iterator

from trial import Trial, case

MATERIAL = 'material = { name = "Yb:YAG", doping = "2 at%" }\n'
STATIC = "excitation.fraction = 0.2\n"
TIMED = 'time = { duration = "2 ms", snapshots = 0 }\nprobe.pixels = 2\n'
CROSSINGS = "200000000 cells"
SIDE = 'face = "side"\ndirection = [1, 0.2, 0]'


def star(corners: int) -> str:
    polar = [(5 - k % 2, math.tau * k / corners) for k in range(corners)]
    points = [[r * math.cos(angle), r * math.sin(angle)] for r, angle in polar]
    return f'shape = "polygon"\nlength_unit = "mm"\ncorners = {points}'


def refinements(count: int, finest_um: float) -> str:
    """Nested disks, of which only the innermost is fine."""
    sizes_um = [*(490 - k for k in range(count - 1)), finest_um]
    return "".join(
        f'[[geometry.refine]]\nradius = "{4 * 0.998**k} mm"\nmesh_size = "{size} um"\n'
        for k, size in enumerate(sizes_um)
    )


def geometry(outline: str, mesh_um: float, layers: int) -> str:
    return (
        f'[geometry]\n{outline}\nthickness = "2 mm"\n'
        f'mesh_size = "{mesh_um} um"\nlayers = {layers}\n'
    )


def pump(keys: str = "") -> str:
    return (
        f'[[pump]]\nwavelength = "940 nm"\npower = "1 kW"\nduration = "1 ms"\n{keys}\n'
    )


DISK = 'shape = "disk"\nradius = "5 mm"'
STRIP = 'shape = "rectangle"\nwidth = "0.2 mm"\nheight = "400 mm"'
SMALL = geometry(DISK, 1000, 4)
# Each has between 50 and 100 million cells.
LARGE = {
    "disk": geometry(DISK, 14, 100),
    "clad": geometry(DISK, 17, 100)
    + '[cladding]\nwidth = "1 mm"\nabsorption = "5 /cm"\n',
    "strip": geometry(STRIP, 15, 100),
    "star": geometry(star(2000), 20, 100),
    "nested": geometry(DISK, 500, 120) + refinements(64, 10.5),
    "middle": geometry(DISK, 140, 10_000),
    "deep": geometry(DISK, 500, 100_000),
}
BEAMS = {
    "passes-just": "passes = 4",
    "passes-far": "passes = 1000",
    "spot": 'passes = 1000\nradius = "0.5 mm"\nprofile = "gaussian"',
    "tilted": 'passes = 20\nangle = "60 deg"',
    "divergent": 'passes = 20\ndivergence = "30 deg"',
    "side": f"passes = 1000\n{SIDE}",
    "side-narrow": f'passes = 1000\n{SIDE}\nradius = "0.9 mm"',
}


def on_large(name: str, shape: str) -> Iterator[Trial]:
    def trial(kind: str, text: str, cause: str, *flags: str) -> Trial:
        return case(f"ase/{name}/{kind}", MATERIAL + text, cause, *flags)

    timed = TIMED + shape
    for kind, keys in BEAMS.items():
        yield trial(kind, timed + pump(keys), CROSSINGS)
    polished = '[surface.side]\nreflectivity = "fresnel"\n'
    yield trial("polished", timed + pump(BEAMS["side"]) + polished, CROSSINGS)
    for kind in ("passes-far", "tilted", "side"):
        many = timed + 12 * pump() + pump(BEAMS[kind])
        yield trial(f"among-pumps-{kind}", many, CROSSINGS)
    for values in ("1,1,1,8", "8,1,1,1", "1,1,8,1"):
        sweep = ("--sweep", f"pump.0.passes={values}")
        yield trial(f"sweep-{values}", timed + pump(), CROSSINGS, *sweep)
    pumped = timed + pump()
    yield trial("snapshots", pumped, "at most 0 snapshots", "--set", "time.snapshots=1")
    along = "[0,0,1]" if name in ("middle", "deep") else "[0,1,0]"
    probe = f"probe={{pixels=1024,direction={along}}}"
    yield trial("gain-map", pumped, "gain map", "--set", probe)
    yield trial("bands", STATIC + shape, "bands", "--set", "ase.bands=rows")
    cells = "100000000 cells|100000 layers"
    yield trial("caps", STATIC + shape + '[caps]\ntop = "2 mm"\n', cells)


def on_small() -> Iterator[Trial]:
    def trial(kind: str, text: str, cause: str, *settings: str) -> Trial:
        flags = [word for setting in settings for word in ("--set", setting)]
        return case(f"ase/{kind}", MATERIAL + text, cause, *flags)

    timed = TIMED + SMALL + pump()
    seeded = timed + '[extraction]\ntime = "1 ms"\nenergy = "1 J"\n'
    for text, key, most in [
        (timed, "geometry.layers", 100_000),
        (timed, "time.snapshots", 1000),
        (timed, "pump.0.passes", 1000),
        (timed, "probe.pixels", 1024),
        (seeded, "extraction.passes", 10_000),
    ]:
        for value in (most + 1, most * 10**6):
            yield trial(f"{key}-{value}", text, str(most), f"{key}={value}")
    for far, factor in [("just", 1.01), ("far", 5)]:
        rings = refinements(int(64 * factor) + 1, 500)
        spots = (pump(f'radius = "{1 + k / 100} mm"') for k in range(int(65 * factor)))
        outline = geometry(star(int(1000 * factor) * 2), 500, 4)
        yield trial(f"corners-{far}", STATIC + outline, "2000")
        yield trial(f"refinements-{far}", STATIC + SMALL + rings, "limit is 64")
        yield trial(f"edges-{far}", TIMED + SMALL + "".join(spots), "limit is 64")
        pumps = TIMED + SMALL + int(1000 * factor) * pump()
        yield trial(f"pumps-{far}", pumps, "1000 pumps")
        factor **= 4
        fine = geometry(DISK, 13.46 / factor**0.5, 1)
        yield trial(f"triangles-{far}", STATIC + fine, "limit is 1000000")
        deep = geometry(DISK, 140, int(min(11_000 * factor, 100_000)))
        yield trial(f"cells-{far}", STATIC + deep, "100000000 cells")
        step = f"time.output_step={20 / factor}ns"
        yield trial(f"steps-{far}", timed, "output_step", step)
        train = (f"pump.0.period={2 / factor}ns", "pump.0.duration=1ps")
        yield trial(f"pulses-{far}", timed, "pulses", *train)
        bands = f"ase.bands=900nm:1100nm:{int(4097 * factor**0.5 + 1)}"
        yield trial(f"bands-{far}", STATIC + SMALL, "409[67]", bands)
    for name, outline in [("disk", DISK), ("star", star(2000))]:
        wide = geometry(outline, 14 if name == "disk" else 20, 100_000)
        yield trial(f"cells-of-fine-{name}", STATIC + wide, "100000000 cells")


def trials() -> list[Trial]:
    large = [trial for item in LARGE.items() for trial in on_large(*item)]
    return [*on_small(), *large]
