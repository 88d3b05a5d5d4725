"""Atomic data, responses and table models past the limits of docs/plasma-files.md."""

import struct
from collections.abc import Iterator

from contents import (
    MIB,
    NEARLY_GIB,
    Content,
    Packed,
    Part,
    fill,
    numbered,
    past_size,
    repeat,
    with_files,
    zeros,
)
from trial import Trial, case

BINS = 2**22
ELEMENTS = 2**28
PLASMA = 'solver = "plasma"\ngrid.temperature = "1e7 K"\nions.elements = "O"\n'
# What a case needs besides the plasma in order to read `data`.
USES = {
    "atomic": 'atomic.data = "data"',
    "ioneq": 'atomic.equilibrium = "data"',
    "abundances": 'spectrum = { energy = "1keV:2keV:3", abundances = "data" }',
    "rmf": 'response.rmf = "data"',
    "arf": 'response = { rmf = "small.rmf", arf = "data" }',
}
VORONOV = "0 0 13.6 0 2.91e-8 0.232 0.39\n"
BOUNDS = {"ENERG_LO": "E", "ENERG_HI": "E"}
MATRIX = BOUNDS | {"N_GRP": "J", "N_CHAN": "J", "F_CHAN": "J", "MATRIX": "E"}


def header(**keywords: object) -> str:
    cards = (f"{key:8}= {value!r:70}" for key, value in keywords.items())
    text = "".join(cards) + "END"
    return text + " " * (-len(text) % 2880)


PRIMARY = header(SIMPLE=1, BITPIX=8, NAXIS=0)


def table(
    columns: dict[str, str],
    width: int,
    rows: int,
    *data: Part,
    heap: int = 0,
    channels: int = 1,
) -> list[Part]:
    """An extension whose rows and heap are `data`, or else zeros."""
    keywords: dict[str, object] = {"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2}
    keywords |= {"NAXIS1": width, "NAXIS2": rows, "PCOUNT": heap}
    keywords |= {"TFIELDS": len(columns), "DETCHANS": channels}
    for index, (name, form) in enumerate(columns.items(), 1):
        keywords |= {f"TTYPE{index}": name, f"TFORM{index}": form}
    size = width * rows + heap
    return [header(**keywords), *(data or [zeros(size)]), bytes(-size % 2880)]


def one_bin(channels: int = 1, heap: int = 0) -> list[Part]:
    row = struct.pack(">2f3if", 1, 2, 1, 1, 1, 1)
    return table(MATRIX, 24, 1, row, zeros(heap), heap=heap, channels=channels)


def grouped(rows: int, groups: int, length: int, form: str) -> list[Part]:
    """A matrix whose groups of channels are listed in its rows (`J`) or in its heap (`PJ`)."""
    columns = MATRIX | {"F_CHAN": f"{groups}J", "MATRIX": f"{groups * length}E"}
    columns["N_CHAN"] = f"{groups}J" if form == "J" else form
    lengths, rest = struct.pack(">i", length) * groups, 4 * groups * (1 + length)
    data: list[Part] = []
    for row in range(rows):
        cell = lengths if form == "J" else struct.pack(">2i", groups, 4 * row * groups)
        data += [struct.pack(">2fi", row + 1, row + 2, groups), cell, zeros(rest)]
    if form == "J":
        return table(columns, 12 + len(lengths) + rest, rows, *data)
    data.append(repeat(lengths, rows))
    return table(columns, 20 + rest, rows, *data, heap=rows * len(lengths))


def each(use: str, limit: str, cause: str, forms: dict[str, Content]) -> list[Trial]:
    files: dict[str, Content] = {"case.toml": [PLASMA, USES[use]]}
    files["small.rmf"] = [PRIMARY, *one_bin()]
    return [
        with_files(
            f"plasma-{use}-{limit}-{form}",
            "run case.toml",
            {**files, "data": content},
            f"(?s)data.*{cause}",
        )
        for form, content in forms.items()
    ]


def texts() -> Iterator[Trial]:
    for use, row in [("atomic", VORONOV), ("ioneq", "1 1\n"), ("abundances", "H 1\n")]:
        yield from each(use, "size", "limit of 32 MiB", past_size(32, row))
        lines: dict[str, Content] = {
            "just": [repeat(row, 100_001)],
            "far": [fill("1\n", 31 * MIB)],
            "far-commas": [fill("1,2\n", 31 * MIB)],
            "far-decimal-commas": [fill("1 2,5\r\n", 31 * MIB)],
        }
        yield from each(use, "lines", "line 100001.*limit of 100000 lines", lines)
    temperatures: dict[str, Content] = {
        form: [f"{count} 1\n", numbered("4.{0:07} ", count), "\n-1\n"]
        for form, count in [("just", 10_001), ("far", 3_000_000)]
    }
    yield from each("ioneq", "temperatures", "1 to 10000 temperatures", temperatures)
    folders: list[tuple[str, int, Content, str]] = [
        ("files-just", 101, [VORONOV], "100 files"),
        ("files-far", 20_000, [VORONOV], "100 files"),
        ("size", 1, [fill(VORONOV, 32 * MIB)], "32 MiB"),
    ]
    for form, count, content, limit in folders:
        files = {f"data/{index}": content for index in range(count)}
        files["case.toml"] = [PLASMA, USES["atomic"]]
        cause = f"data.*limit of {limit}"
        yield with_files(f"plasma-folder-{form}", "run case.toml", files, cause)


def responses() -> Iterator[Trial]:
    for use, columns, width in [
        ("rmf", MATRIX, 24),
        ("arf", BOUNDS | {"SPECRESP": "E"}, 12),
    ]:
        yield from each(use, "size", "limit of 1024 MiB", past_size(1024, " ", PRIMARY))
        far = [PRIMARY, *table(columns, width, NEARLY_GIB // width)]
        wide = table(columns | {"OTHER": f"{250 - width}B"}, 250, BINS + 1)
        bins: dict[str, Content] = {
            "just": [PRIMARY, *table(columns, width, BINS + 1)],
            "just-wide": [PRIMARY, *wide],
            "far": far,
            "gzip-far": Packed(far),
        }
        yield from each(use, "bins", f"energy bins; expected 1 to {BINS}", bins)
    empty = header(XTENSION="IMAGE", BITPIX=8, NAXIS=0)
    extensions: dict[str, Content] = {
        "just": [PRIMARY, *one_bin(), repeat(empty, 1000)],
        "just-large": [PRIMARY, *one_bin(heap=NEARLY_GIB), repeat(empty, 1000)],
        "far": Packed([PRIMARY, *one_bin(), fill(empty, NEARLY_GIB)]),
    }
    yield from each("rmf", "extensions", "limit of 1000 extensions", extensions)
    bounds = {"CHANNEL": "J", "E_MIN": "E", "E_MAX": "E"}
    channels: dict[str, Content] = {
        "just": [PRIMARY, *one_bin(), *table(bounds, 12, BINS + 1)],
        "far": [PRIMARY, *one_bin(), *table(bounds, 12, NEARLY_GIB // 12)],
        "stated-just": [PRIMARY, *one_bin(BINS + 1)],
        "stated-far": [PRIMARY, *one_bin(10**12, heap=NEARLY_GIB)],
    }
    yield from each("rmf", "channels", f"(channels|DETCHANS).* 1 to {BINS}", channels)
    elements: dict[str, Content] = {
        f"{name}-{form}": [PRIMARY, *grouped(*sizes, form)]
        for form in ["J", "PJ"]
        for name, sizes in [
            ("just", (1025, 2048, 120)),
            ("just-short-groups", (1024, 29_200, 1)),
            ("far", (1024, 80_000, 1)),
        ]
    }
    yield from each("rmf", "elements", f"limit of {ELEMENTS} elements", elements)


def table_models() -> Iterator[Trial]:
    for form, temperatures, edges in [("just", 1001, 10**5), ("far", 10**5, 10**6)]:
        text = PLASMA.replace("1e7 K", f"1e6K:1e8K:{temperatures}:log")
        text += f'spectrum = {{ energy = "0.1keV:10keV:{edges}", table_model = true }}'
        yield case(f"plasma-table-model-{form}", text, "at most 1e8 values")


def trials() -> list[Trial]:
    return [*texts(), *responses(), *table_models()]
