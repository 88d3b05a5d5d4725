"""Tables, arrays, images and HASEonGPU folders past the limits of docs/file-formats.md."""

import struct
import zlib
from collections.abc import Iterator

from contents import (
    MIB,
    NEARLY_GIB,
    Content,
    Packed,
    fill,
    npy,
    numbered,
    past_size,
    repeat,
    with_files,
    zeros,
)
from trial import Trial

VALUES = 50_000_000
PIXELS = 2**25
ROWS = 1_000_000
DISK = """
geometry = { shape = "disk", radius = "5 mm", thickness = "1 mm", layers = 1 }
material.name = "Yb:YAG"
material.doping = "2 at%"
"""
EXCITED = "excitation.fraction = 0.1\n"
PUMP = 'time.duration = "1 ms"\npump.intensity = "1 kW/cm^2"\n'
LINE = 'pump.wavelength = "940 nm"\n'
# What a case needs besides the disk in order to read the file `data`.
USES = {
    "spectrum": EXCITED + 'material.spectrum = "data"',
    "pair": EXCITED + 'material.spectrum = { absorption = "data", emission = "data" }',
    "coating": EXCITED + 'surface.top.coating = "data"',
    "pump-spectrum": PUMP + 'pump.spectrum = "data"',
    "pulse": PUMP + LINE + 'pump.pulse_file = "data"',
    "array": 'excitation.fraction.file = "data"',
    "image": PUMP + LINE + 'pump.image = "data"\npump.width = "5 mm"',
}
SAVETXT = "1.250000000000000000e-01\n"
# One triangle in one layer.
FOLDER = {
    "numberOfPoints": "3",
    "numberOfTriangles": "1",
    "numberOfLevels": "2",
    "points": "0 1 0 0 0 1",
    "trianglePointIndices": "0 1 2",
    "thickness": "0.1",
    "betaVolume": "0.1",
    "betaCells": "0.1 " * 6,
    "lambdaA": "900 1100",
    "lambdaE": "900 1100",
    "sigmaA": "1e-21 1e-21",
    "sigmaE": "1e-20 1e-20",
}


def each(use: str, limit: str, cause: str, forms: dict[str, Content]) -> list[Trial]:
    return [
        with_files(
            f"{use}-{limit}-{form}",
            "run case.toml",
            {"case.toml": [DISK, USES[use]], "data": content},
            f"(?s)data.*{cause}",
        )
        for form, content in forms.items()
    ]


def packed(content: Content) -> Packed:
    assert not isinstance(content, Packed)
    return Packed(content)


def png(width: int, height: int, size: int) -> Content:
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    return [b"\x89PNG\r\n\x1a\n", chunk, struct.pack(">I", size), b"IDAT", zeros(size)]


def pgm(width: int, height: int) -> Content:
    return [f"P5\n# a beam\n{width} {height}\n255\n", zeros(width * height)]


def utf16(encoding: str, row: str, count: int) -> Content:
    return ["\ufeff".encode(encoding), repeat(row.encode(encoding), count)]


def too_many_values() -> dict[str, Content]:
    just = VALUES + 1
    return {
        "just": [repeat("0.1\n", just)],
        "far": [fill("0\n", NEARLY_GIB)],
        "header": ["fraction\n", repeat("0.1234567\n", just)],
        "header-latin-crlf": [b"\xb5 in 2 parts\r\n", repeat("0.123456789\r\n", just)],
        "header-whole-pairs": ["a,b\n", repeat("1,2\n", just // 2 + 1)],
        "utf16": utf16("utf-16-le", "0.12345\r\n", just),
        "utf16-big-endian": utf16("utf-16-be", "0\n", just),
        "savetxt-short": [repeat("1.250000000000e-001\n", just)],
        "one-row": [repeat("0.5,", just)],
        "decimal-commas": [repeat("0,5;0,25\n", just // 2 + 1)],
        "comments": [repeat("0.5 # cell 7\n", just)],
        "gzip-just": Packed([repeat("0.125000000e-001\n", just)]),
        "gzip-far": Packed([fill("0\n", NEARLY_GIB)]),
        "gzip-joined-far": Packed([fill("0\n", NEARLY_GIB // 10)], copies=10),
    }


def too_many_titles(row: str, size: int) -> dict[str, Content]:
    return {
        "just": ["a title\n" * 1001, row * 3],
        "just-many-rows": ["a title\n" * 1001, fill(row, 60 * MIB)],
        "far": [fill("a\n", size), row * 3],
        "far-fields": [fill("a,b;c\td\n", size), row * 3],
        "far-utf16": utf16("utf-16-le", "µ\r\n", size // 6),
    }


def tables() -> Iterator[Trial]:
    for use in ["spectrum", "coating", "pump-spectrum", "pulse"]:
        yield from each(use, "size", "limit of 64 MiB", past_size(64, "900 1 1\n"))
    titles = too_many_titles("900,1e-20,1e-20\n", 63 * MIB)
    for use in ["spectrum", "coating"]:
        yield from each(use, "titles", "after 1000 lines", titles)
    for use, rest in [("spectrum", " 0 1e-20\n"), ("pair", " 1e-20\n")]:
        rows: dict[str, Content] = {
            "just": [numbered("900.{0:07}" + rest, ROWS + 1)],
            "just-remarks": [
                numbered("900.{0:07}" + rest.replace(" ", ",")[:-1] + ",ok\n", ROWS + 1)
            ],
            "far": [numbered("900.{0:07}" + rest, 3 * ROWS)],
            "far-short": [fill("1 0 0\n", 63 * MIB)],
        }
        yield from each(use, "rows", f"limit of {ROWS} rows", rows)
    joined: dict[str, Content] = {
        name: [numbered(f"{start}.{{0:07}} 1e-20\n", ROWS // 2 + 1)]
        for name, start in [("data", 900), ("other", 901)]
    }
    joined["case.toml"] = [DISK, USES["pair"].replace("data", "other", 1)]
    cause = f"data.*between 1 and {ROWS}"
    yield with_files("pair-rows-joined", "run case.toml", joined, cause)


def arrays() -> Iterator[Trial]:
    sizes = past_size(1024, "0.125\n")
    yield from each("array", "size", "limit of 1024 MiB", sizes)
    # NumPy's default format passes the limit on size before that on values.
    savetxt: dict[str, Content] = {"savetxt": [SAVETXT * 99, zeros(25 * VALUES)]}
    yield from each("array", "size", "limit of 1024 MiB", savetxt)
    yield from each("array", "values", f"limit of {VALUES} values", too_many_values())
    titles = too_many_titles("0.1\n", 300 * MIB)
    titles["far"] = Packed([fill("a\n", NEARLY_GIB)])
    yield from each("array", "titles", "after 1000 lines", titles)
    binary = {
        "just": npy("|u1", 2**27 + 1),
        "just-single": npy("<f4", 2**27 + 1),
        "far": npy("|u1", NEARLY_GIB),
        "far-fortran": npy("<f2", 1000, MIB // 2, fortran=True),
        "gzip-far": packed(npy("|u1", NEARLY_GIB)),
    }
    yield from each("array", "npy", f"limit of {2**27} values", binary)


def images() -> Iterator[Trial]:
    sizes = past_size(1024, "1 2\n")
    yield from each("image", "size", "limit of 1024 MiB", sizes)
    pixels: dict[str, Content] = {
        "png-just": png(8192, 4097, 1000),
        "png-far": png(10**6, 10**6, NEARLY_GIB),
        "pgm-just": pgm(8192, 4097),
        "pgm-far": pgm(32_000, 32_000),
        "pgm-gzip-far": packed(pgm(32_000, 32_000)),
        "pgm-text-far": ["P2 20000 20000 255\n", repeat("1 " * 20_000, 20_000)],
        "npy-just": npy("<f8", 8192, 4097),
        "npy-far": npy("|u1", 32_000, 32_000),
        "text-just": [repeat(SAVETXT.replace("\n", " ") * 8192 + "\n", 4097)],
        "text-far": Packed([fill("1," * 9999 + "1\n", NEARLY_GIB)]),
    }
    yield from each("image", "pixels", f"(limit of|from 1 to) {PIXELS}", pixels)


def folder(name: str, cause: str, flags: str = "", **changes: Content) -> Trial:
    files = {key: [text] for key, text in FOLDER.items()} | changes
    paths = {f"input/{key}.txt": content for key, content in files.items()}
    return with_files(f"folder-{name}", f"ase input {flags}", paths, cause)


def folders() -> Iterator[Trial]:
    for form, content in past_size(1024, "0.125\n").items():
        yield folder(f"size-{form}", "points.txt.*limit of 1024 MiB", points=content)
    values = too_many_values()
    for form in ["just", "gzip-far", "utf16-big-endian"]:
        cause = f"betaVolume.txt.*limit of {VALUES} values"
        yield folder(f"values-{form}", cause, betaVolume=values[form])
    for form, count in [("just", ROWS + 1), ("far", VALUES - 1)]:
        cause = f"sigmaE.txt.*limit of {ROWS} "
        yield folder(f"rows-{form}", cause, sigmaE=[repeat("1e-20\n", count)])
    for form, count in [("just", ROWS + 1), ("far", 10**12)]:
        flags = f"--set geometry.spectral_resolution={count}"
        yield folder(f"resolution-{form}", f"(?s)resolution.*({ROWS}|1e6)", flags)
    for form, triangles, points, levels in [
        ("cells-just", 10_001, 5100, 10_001),
        ("cells-far", 10**9, 10**9, 10**9),
        ("points-just", 1, 3, 33_333_334),
    ]:
        yield folder(
            form,
            "limit of 100000000 cells or points",
            numberOfTriangles=[str(triangles)],
            numberOfPoints=[str(points)],
            numberOfLevels=[str(levels)],
        )


def trials() -> list[Trial]:
    return [*tables(), *arrays(), *images(), *folders()]
