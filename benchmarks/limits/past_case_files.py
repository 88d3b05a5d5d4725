"""Case files past the limits that docs/case-files.md gives for every solver."""

from contents import MIB, Content, fill, past_size, with_files
from trial import Trial, case

DISK = """
geometry = { shape = "disk", radius = "5 mm", thickness = "1 mm" }
material = { name = "Yb:YAG", doping = "2 at%" }
excitation.fraction = 0.1
"""
SWEEP = "a sweep has from 1 to 1000 values"


def trials() -> list[Trial]:
    sizes: dict[str, Content] = past_size(1, "# a remark\n", DISK)
    sizes["just"] = [DISK, fill("# a remark\n", MIB - len(DISK))]
    found = [
        with_files(
            f"case-size-{form}", "run a.toml", {"a.toml": text}, "a.toml.* 1 MiB"
        )
        for form, text in sizes.items()
    ]
    for far, depth in [("just", 81), ("far", 100_000)]:
        for form, text in {
            "lists": "a = " + "[" * depth + "]" * depth,
            "tables": "a = " + "{a=" * depth + "1" + "}" * depth,
            "keys": "a." * depth + "a = 1",
            "heading": "[" + "a." * depth + "a]",
        }.items():
            found.append(case(f"case-depth-{form}-{far}", text, "at most 80 deep"))
    deep = "seed=" + "[" * 81 + "]" * 81
    found.append(case("case-depth-flag", DISK, "at most 80 deep", "--set", deep))
    for far, listed, ranged in [("just", 1001, 1001), ("far", 500_000, 10**6)]:
        for form, values in {
            "list": "[" + "1," * listed + "]",
            "text": '"' + "1," * (listed - 1) + '1"',
            "range": f'"1:{ranged}:{ranged}"',
        }.items():
            text = f'{DISK}[sweep]\nkey = "seed"\nvalues = {values}'
            found.append(case(f"case-sweep-{form}-{far}", text, SWEEP))
    for far, count in [("just", 1001), ("far", 10**15)]:
        flag = f"seed=1:{count}:{count}"
        found.append(case(f"case-sweep-flag-{far}", DISK, SWEEP, "--sweep", flag))
    return found
