"""Atomic models and IONMIX tables past the limits of docs/nlte-models.md."""

from collections.abc import Iterator

from contents import (
    GIB,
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

LEVELS = 65_535
NLTE = 'solver = "nlte"\ngrid = { te = "10 eV", ne = "1e18 /cm^3" }\n'
TEXT = "photora-model 1\nelement C\nion 0\nlevels\n0 2 13.6 a\n10 8 3.4 b\n"
BINARY = TEXT.replace("model 1", "model 1 binary")
ADF04 = "C + 4 6 5 3162000.0(2S)\n"
ADF04_LEVEL = "{0:5} 1S1 2P1           (1)1( 1.0)  {0}.0\n"
ADF04_END = "-1\n5.0 3 1.00+05 1.00+06\n-1\n-1 -1\n"
FAC = "FAC 1.1.5\nType = 1\nVerbose = 1\nC Z = 6.0\nNBlocks = {}\nE0 = 0, -490.0\n"
FAC_LEVEL = "{0:6} -1 {0}.0E-03 0 200 1 2*1 2s1 2s+1(1)1\n"


def each(limit: str, cause: str, forms: dict[str, Content]) -> list[Trial]:
    return [in_folder(f"{limit}-{k}", cause, [v]) for k, v in forms.items()]


def in_folder(name: str, cause: str, contents: list[Content]) -> Trial:
    files = {f"data/{index}": content for index, content in enumerate(contents)}
    path = "data/0" if len(contents) == 1 else "data"
    files["case.toml"] = [NLTE, f'[[element]]\ndata = "{path}"']
    return with_files(f"model-{name}", "run case.toml", files, f"(?s)data.*{cause}")


def fac_block(count: int) -> list[Part]:
    return [f"NELE = 1\nNLEV = {count}\n", numbered(FAC_LEVEL, count)]


def levels() -> Iterator[Trial]:
    for far, count in [("just", LEVELS + 1), ("far", 4_000_000)]:
        forms: dict[str, Content] = {
            f"text-{far}": [TEXT, numbered("11.{0} 2 1 c\n", count - 2), "end\n"],
            f"adf04-{far}": [ADF04, numbered(ADF04_LEVEL, count), ADF04_END],
            f"fac-{far}": [FAC.format(1), *fac_block(count)],
            f"fac-blocks-{far}": [FAC.format(count // 512)]
            + fac_block(512) * (count // 512),
        }
        yield from each("levels", f"line \\d+.*limit of {LEVELS} levels", forms)
    forms = {
        f"{form}-gzip-far": Packed([head, fill(row.format(1), NEARLY_GIB), end])
        for form, head, row, end in [
            ("text", TEXT, "11 2 1 c\n", "end\n"),
            ("adf04", ADF04, ADF04_LEVEL, ADF04_END),
            ("fac", FAC.format(1) + "NELE = 1\nNLEV = 25000000\n", FAC_LEVEL, ""),
        ]
    }
    yield from each("levels", f"line \\d+.*limit of {LEVELS} levels", forms)


def arrays(heading: str, rows: int, columns: int) -> list[Part]:
    size = 4 * rows * (1 + columns)
    return [f"{heading} binary {rows} {columns}\n", zeros(size), "\n"]


def rows() -> Iterator[Trial]:
    transitions: dict[str, Content] = {
        "just": [BINARY, *arrays("lines", 200_000_001, 1), "end\n"],
        "just-sum": [BINARY, *arrays("lines", 1_000_001, 2) * 200, "end\n"],
        "far": [BINARY, *arrays("lines", 500_000_000, 1), "end\n"],
    }
    yield from each("transitions", "limit of 200000000 transitions", transitions)
    for far, count in [("just", 9), ("far", 50_000_000)]:
        series = TEXT + "excitation series\n0 1"
        coefficients: dict[str, Content] = {
            far: [series, repeat(" 1", count), "\nend\n"],
            f"commas-{far}": [series, repeat(", 1", count), "\nend\n"],
            f"arrays-{far}": [
                BINARY,
                *arrays("photoionization", NEARLY_GIB // 4 // (1 + count), count),
                "end\n",
            ],
        }
        yield from each("coefficients", "limit of 8 coefficients", coefficients)
    for far, count in [("just", 65), ("far", 10_000_000)]:
        grid = numbered(" {0}", count)
        temperatures: dict[str, Content] = {
            f"text-{far}": [TEXT, "excitation table", grid, "\nend\n"],
            f"adf04-{far}": [ADF04, ADF04_LEVEL.format(1), "-1\n5 3", grid, "\n-1\n"],
        }
        yield from each("temperatures", "limit of 64 temperatures", temperatures)


def sizes() -> Iterator[Trial]:
    gibibyte = "limit of (1 GiB|1024 MiB)"
    text = past_size(1024, "0 1 0.5\n", TEXT + "lines\n")
    text["far"] = [TEXT, "0 1 0.5\n" * 2000, zeros(3 * GIB)]
    text["gzip-stored-far"] = [b"\x1f\x8b\x08", zeros(3 * GIB)]
    text["gzip-two-joined"] = Packed([TEXT, fill("# a\n", NEARLY_GIB)], copies=2)
    yield from each("size", gibibyte, text)
    large: list[tuple[str, list[Content]]] = [
        ("just", [[ADF04, zeros(GIB)]] * 4),
        ("far", [[BINARY, zeros(50 * GIB)]]),
        ("gzip-just", [Packed([ADF04, fill("C\n", 820 * MIB)])] * 5),
    ]
    for form, contents in large:
        yield in_folder(f"together-{form}", "limit of 4 GiB", contents)
    for form, count in [("just", 1001), ("far", 20_000)]:
        yield in_folder(f"files-{form}", "limit of 1000 files", [[ADF04]] * count)


def elements() -> Iterator[Trial]:
    for far, symbol, z in [("just", "Np", 93), ("far", "Og", 118)]:
        forms: dict[str, Content] = {
            f"text-{far}": [TEXT.replace("element C", f"element {symbol}"), "end\n"],
            f"adf04-{far}": [f"{symbol}+ 4 {z} 5 3162000.0(2S)\n", ADF04_END],
            f"fac-{far}": [FAC.format(1).replace("6.0", str(z)), *fac_block(1)],
        }
        yield from each("element", "from H to U|Z must be 1 to 92", forms)


def built_in() -> Iterator[Trial]:
    def trial(name: str, symbol: str, model: str, cause: str) -> Trial:
        text = f'{NLTE}model = {{ {model} }}\n[[element]]\nsymbol = "{symbol}"'
        return case(f"model-built-in-{name}", text, cause)

    yield trial("element-just", "Hg", "", "H to Au")
    yield trial("element-far", "U", "", "H to Au")
    ranges = {"highest_shell": 10, "excited_electrons": 6}
    ranges |= {"core_reach": 9, "core_depth": 5}
    for key, most in ranges.items():
        for far, value in [("just", most + 1), ("far", 10**12)]:
            cause = f"{key}` .*(to|most|and) {most}\\b"
            yield trial(f"{key}-{far}", "Fe", f"{key} = {value}", cause)
    for far, model in [
        ("just", 'size = "huge", excited_electrons = 6, core_reach = 6'),
        ("far", ", ".join(f"{key} = {most}" for key, most in ranges.items())),
    ]:
        yield trial(f"levels-{far}", "Au", model, "limit of 1000000 levels")
    for far, points, edges in [("just", 1025, 4097), ("far", 100_000, 10_000)]:
        text = f"""
            solver = "nlte"
            element = [{{ symbol = "H" }}]
            grid.te = "5eV:2keV:{points}:log"
            grid.density = ["1e-6 g/cm^3", "1e-2 g/cm^3"]
            opacity.energy = "1eV:10keV:{edges}:log"
            output.ionmix = true
        """
        yield case(f"model-ionmix-{far}", text, "at most .* points × groups")


def trials() -> list[Trial]:
    return [*levels(), *rows(), *sizes(), *elements(), *built_in()]
