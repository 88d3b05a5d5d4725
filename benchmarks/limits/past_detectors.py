"""Detectors past the limits of docs/gdml.md and docs/geometry.md."""

from collections.abc import Callable, Iterator, Mapping

from contents import (
    MIB,
    Packed,
    Part,
    Writer,
    joined,
    numbered,
    repeat,
    with_files,
    zeros,
)
from trial import Trial

PLACEMENTS = 4_000_000
TRIANGLES = 1 << 22
CUBE = "<physvol><volumeref ref='cube'/></physvol>\n"
FACET = "<triangular vertex1='a' vertex2='b' vertex3='c'/>\n"
NODE = "<multiUnionNode name='n'><solid ref='cube'/></multiUnionNode>\n"
COMMENT = f"<!--{' ' * 1016}-->\n"
MIRROR = "<scale name='s' z='-1'/>"
SKELETON = """<!DOCTYPE gdml [@doctype@]><gdml>
<define><variable name='i' value='0'/><variable name='j' value='0'/>
<position name='a'/><position name='b' x='1'/><position name='c' y='1'/>
@define@</define>
<materials>@materials@</materials>
<solids><box name='world' x='9e3' y='9e3' z='9e3'/><box name='cube' x='8' y='8' z='8'/>
<tube name='rod' rmax='8' z='8' deltaphi='2*pi'/>
@solids@</solids>
<structure>
<volume name='cube'><materialref ref='G4_AIR'/><solidref ref='cube'/></volume>
@structure@
<volume name='world'><materialref ref='G4_AIR'/><solidref ref='world'/>
@world@</volume></structure>
<setup name='Default' version='1.0'><world ref='world'/></setup></gdml>
"""


def gdml(**sections: Part) -> Writer:
    pieces = enumerate(SKELETON.split("@"))
    return joined(*(sections.get(text, "") if at % 2 else text for at, text in pieces))


def files(name: str, cause: str, texts: Mapping[str, Part]) -> Trial:
    """The first file is the detector."""
    contents = {
        file: Packed([text]) if file.endswith(".gz") else [text]
        for file, text in texts.items()
    }
    return with_files(f"gdml-{name}", f"optical {next(iter(texts))}", contents, cause)


def detector(name: str, cause: str, **sections: Part) -> Trial:
    return files(name, rf"d\.gdml, line \d+: .*{cause}", {"d.gdml": gdml(**sections)})


def physvol(volume: str, pose: str = "") -> str:
    return f"<physvol><volumeref ref='{volume}'/>{pose}</physvol>\n"


def module(file: str) -> str:
    return f"<physvol><file name='{file}'/></physvol>\n"


def entities(*names: str) -> str:
    return "".join(f"<!ENTITY {name} SYSTEM '{name}.xml'>" for name in names)


def volume(name: str, content: str = "", solid: str = "cube") -> str:
    body = f"<materialref ref='G4_AIR'/><solidref ref='{solid}'/>"
    return f"<volume name='{name}'>{body}{content}</volume>\n"


def assembly(name: str, content: Part) -> Writer:
    return joined(f"<assembly name='{name}'>", content, "</assembly>\n")


def loop(passes: int, content: str, variable: str = "i") -> str:
    return f"<loop for='{variable}' from='1' to='{passes}' step='1'>{content}</loop>\n"


def division(part: str, count: int, axis: str = "kXAxis") -> str:
    rule = f"axis='{axis}' number='{count}' width='0' offset='0' unit='mm'"
    return f"<divisionvol {rule}><volumeref ref='{part}'/></divisionvol>"


def union(name: str, first: str, second: str = "cube") -> str:
    operands = f"<first ref='{first}'/><second ref='{second}'/>"
    return f"<union name='{name}'>{operands}</union>\n"


def mesh(name: str, facets: Part) -> Writer:
    return joined(f"<tessellated name='{name}'>", facets, "</tessellated>\n")


def solid(name: str, cause: str, solids: Part, placed: str = "s") -> Trial:
    held = volume("v", solid=placed)
    return detector(name, cause, solids=solids, structure=held, world=physvol("v"))


def sizes() -> Iterator[Trial]:
    cause = "larger than the limit of 512 MiB"
    half = repeat(COMMENT, 256 * 1024)
    yield files("size-just", cause, {"d.gdml": zeros(512 * MIB + 1)})
    yield files("size-far", cause, {"d.gdml": zeros(1 << 40)})
    yield files("size-gzip", cause, {"d.gdml.gz": joined(half, half, gdml())})
    cause = rf"d\.gdml, line \d+: .*{cause}"
    two = gdml(doctype=entities("a", "b"), world="&a;&b;")
    yield files("size-entities", cause, {"d.gdml": two, "a.xml": half, "b.xml": half})
    yield files("size-entity-far", cause, {"d.gdml": two, "a.xml": zeros(1 << 40)})
    dense = repeat("<position name='p' x='1' y='2' z='3'/>\n", 13_000_000)
    main = gdml(doctype=entities("a"), define=joined(dense, "&a;"))
    yield files(
        "size-dense-and-entity", cause, {"d.gdml": main, "a.xml": zeros(32 * MIB)}
    )
    main, part = gdml(world=module("a.gz") + module("b.gz")), gdml(define=half)
    yield files("size-modules", cause, {"d.gdml": main, "a.gz": part, "b.gz": part})


def nests(past: str, pick: Callable[[int, int], int]) -> Iterator[Trial]:
    """What lies inside each other, and other small counts."""
    count = pick(62, 10_000_000)
    deep = joined(repeat("<a>", count), repeat("</a>", count))
    yield detector(f"elements-{past}", "deeper than the limit of 64", world=deep)
    many = joined("<box", numbered(" a{0}='1'", pick(257, 5_000_000)), "/>")
    yield detector(f"attributes-{past}", "attributes .* limit of 256", solids=many)
    count = pick(16, 500_000)
    yield detector(
        f"entity-depth-{past}",
        "deeper than the limit of 16",
        doctype=joined("<!ENTITY e0 ' '>", numbered("<!ENTITY e{0} '&e{1};'>", count)),
        world=f"&e{count};",
    )
    cause = "limit of 1000000 uses or 32 MiB"
    uses = repeat("&e;", pick(1_000_001, 100_000_000))
    yield detector(f"entity-uses-{past}", cause, doctype="<!ENTITY e ''>", world=uses)
    text = joined('<!ENTITY e "', repeat(COMMENT, 1024), '">')
    uses = repeat("&e;", pick(33, 900_000))
    yield detector(f"entity-text-{past}", cause, doctype=text, world=uses)
    count = pick(9, 1000)
    texts = {f"{n}.gdml": gdml(world=module(f"{n + 1}.gdml")) for n in range(count)}
    cause = r"8\.gdml, line \d+: .*deeper than the limit of 8"
    yield files(f"modules-{past}", cause, {**texts, f"{count}.gdml": gdml()})
    count = pick(201, 20_000_000)
    value = joined(repeat("(", count), "1", repeat(")", count))
    constant = joined("<constant name='k' value='", value, "'/>")
    yield detector(f"brackets-{past}", "limit of 200", define=constant)
    count = pick(64, 2_000_000)
    link = "<assembly name='a{0}'>" + physvol("a{1}") + "</assembly>"
    yield detector(
        f"assembly-depth-{past}",
        "assemblies are nested deeper than the limit of 64",
        structure=joined(assembly("a0", CUBE), numbered(link, count)),
        world=physvol(f"a{count}"),
    )
    count = pick(65, 250)
    link = volume("v{0}", division("v{1}", 1), "s{0}")
    yield detector(
        f"replica-depth-{past}",
        "replicas are nested deeper than the limit of 64",
        solids=numbered("<box name='s{0}' x='8' y='8' z='8+{0}/1000'/>", count),
        structure=joined(volume("v0"), numbered(link, count)),
        world=physvol(f"v{count}"),
    )
    count = pick(254, 2_000_000)
    yield detector(
        f"volume-depth-{past}",
        "nested more than 256 deep",
        structure=joined(
            volume("v0"), numbered(volume("v{0}", physvol("v{1}")), count + 1)
        ),
        world=physvol(f"v{count + 1}"),
    )
    count = pick(24, 60)
    yield detector(
        f"nodes-{past}",
        "the limit is 33554432",
        structure=joined(
            volume("v0"), numbered(volume("v{0}", 2 * physvol("v{1}")), count)
        ),
        world=physvol(f"v{count}") + CUBE,
    )


def loops(past: str, pick: Callable[[int, int], int]) -> Iterator[Trial]:
    cause = "passes, more than the limit of 2000000"
    yield detector(f"passes-{past}", cause, world=loop(pick(2_000_001, 2**31 - 1), ""))
    nested = loop(pick(1000, 2_000_000), loop(pick(2001, 2_000_000), "", "j"))
    yield detector(f"passes-nested-{past}", cause, world=nested)
    cause = "unroll to more than the limit of 512 MiB"
    one = loop(2_000_000, CUBE * pick(1, 1000))
    yield detector(f"unrolled-{past}", cause, world=one)
    several = repeat(loop(100_000, CUBE), pick(17, 10_000))
    yield detector(f"unrolled-placements-{past}", cause, world=several)
    several = repeat(loop(2_000_000, ""), pick(9, 10_000))
    yield detector(f"unrolled-empty-{past}", cause, world=several)
    orbs = numbered(loop(1_000_000, "<orb name='o{0}[i]' r='1'/>"), pick(8, 1000))
    yield detector(f"unrolled-solids-{past}", cause, solids=orbs)
    facets = mesh("s", repeat(loop(100_000, FACET), pick(15, 1000)))
    yield solid(f"unrolled-facets-{past}", cause, facets)
    head, count = "<matrix name='m' coldim='1' values='", pick(16_268_816, 200_000_000)
    yield detector(
        f"matrix-{past}", cause, define=joined(head, repeat("1 ", count), "'/>")
    )
    matrix = "<matrix name='m{0}' coldim='1' values='" + "1 " * 100_000 + "'/>\n"
    yield detector(f"matrices-{past}", cause, define=numbered(matrix, pick(153, 1000)))


def placements(past: str, pick: Callable[[int, int], int]) -> Iterator[Trial]:
    cause = f"than the limit of {PLACEMENTS}"

    def trial(name: str, structure: Part, world: Part) -> Trial:
        name = f"placements-{name}-{past}"
        return detector(name, cause, structure=structure, world=world)

    count = pick(PLACEMENTS + 1, 12_000_000)
    yield trial("written", "", repeat(CUBE, count))
    yield trial("written-assembly", assembly("a", repeat(CUBE, count)), physvol("a"))
    yield trial("slices", "", division("cube", pick(PLACEMENTS + 1, 2**31 - 1)))
    thousand = assembly("a", CUBE * 1000)
    yield trial("assemblies", thousand, repeat(physvol("a"), pick(4001, 1_000_000)))
    mothers = numbered(volume("v{0}", division("cube", 1_000_000)), pick(4, 10_000))
    yield trial("mothers", mothers, CUBE)
    # Each ring has another shape, and so daughters of its own.
    rings = volume("rings", division("ring", pick(4000, 4_000_000), "kRho"), "rod")
    yield trial("rings", volume("ring", CUBE * 999, "rod") + rings, physvol("rings"))
    full = volume("v", division("cube", pick(2_000_000, 3_999_999)))
    yield trial("mirrored", full, physvol("v", MIRROR))
    full = volume("v", division("cube", 2_000_000))
    yield trial("written-and-slices", full, repeat(CUBE, pick(2_000_001, 8_000_000)))
    count = pick(2_000_000, 3_999_999)
    main = gdml(world=module("a.gdml") + module("b.gdml"))
    part = gdml(world=repeat(CUBE, count))
    texts = {"d.gdml": main, "a.gdml": part, "b.gdml": part}
    yield files(f"placements-modules-{past}", rf"\.gdml, line \d+: .*{cause}", texts)


def solids(past: str, pick: Callable[[int, int], int]) -> Iterator[Trial]:
    cause = f"246723 primitives or {TRIANGLES} triangles"
    facets = repeat(FACET, pick(TRIANGLES + 1, 10_000_000))
    yield solid(f"triangles-{past}", cause, mesh("s", facets))
    facets = repeat(FACET, pick(TRIANGLES // 2 + 1, TRIANGLES - 16))
    pair = joined(mesh("a", facets), mesh("b", facets), union("s", "a", "b"))
    yield solid(f"triangles-operands-{past}", cause, pair)
    twice = joined(mesh("a", facets), union("s", "a", "a"))
    yield solid(f"triangles-shared-{past}", cause, twice)
    main = gdml(doctype=entities("a", "b"), solids="&a;&b;" + union("s", "a", "b"))
    texts = {"d.gdml": main, "a.xml": mesh("a", facets), "b.xml": mesh("b", facets)}
    yield files(f"triangles-entities-{past}", rf"d\.gdml, line \d+: .*{cause}", texts)
    for name, nodes in [
        ("written", repeat(NODE, pick(262_144, 8_000_000))),
        ("loop", joined(loop(pick(262_144, 2_000_000), NODE))),
    ]:
        whole = joined("<multiUnion name='s'>", nodes, "</multiUnion>")
        yield solid(f"operands-{name}-{past}", cause, whole)
    first, count = "<orb name='s0' r='1'/><orb name='s_0' r='1'/>", pick(18, 1000)
    doubling = joined(first, numbered(union("s{0}", "s{1}", "s{1}"), count))
    yield solid(f"operands-doubling-{past}", cause, doubling, f"s{count}")
    cause, count = "nested more than 100000 deep", pick(100_001, 5_000_000)
    unions = joined(first, numbered(union("s{0}", "s{1}"), count))
    yield solid(f"operand-depth-{past}", cause, unions, f"s{count}")
    count = pick(100_001, 1_000_000)
    unions = joined(first, loop(count, union("s[i+1]", "s[i]")))
    yield solid(f"operand-depth-loop-{past}", cause, unions, f"s_{count}")
    cause = "more corners than the limit of 20000"
    point, plane = "<rzpoint r='1' z='1'/>", "<zplane rmax='1' z='i'/>"
    for name, tag, corners in [
        ("points", "genericPolycone", repeat(point, pick(20_001, 20_000_000))),
        ("planes", "polycone", repeat(plane, pick(10_001, 20_000_000))),
        ("loop", "polycone", joined(loop(pick(10_001, 2_000_000), plane))),
    ]:
        whole = joined(f"<{tag} name='s' deltaphi='1'>", corners, f"</{tag}>")
        yield solid(f"corners-{name}-{past}", cause, whole)


def lengths() -> Iterator[Trial]:
    for name, radius, cause in [
        ("length-just", "1.01e15", "limit of 1e15"),
        ("length-far", "1e300", "limit of 1e15"),
        ("reach-just", "1.01e10", "1e-5 and 1e10 mm"),
        ("reach-far", "1e15", "1e-5 and 1e10 mm"),
        ("small-just", "0.99e-5", "1e-5 and 1e10 mm"),
        ("small-far", "1e-8", "1e-5 and 1e10 mm"),
    ]:
        yield solid(name, cause, f"<orb name='s' r='{radius}'/>")
    for name, x in [("just", "1.01e15"), ("far", "1e300")]:
        moved = physvol("cube", f"<position name='p' x='{x}'/>")
        yield detector(f"position-{name}", "limit of 1e15", world=moved)
    moved = NODE.replace("/>", "/><position name='p' x='1.01e10'/>")
    far_out = f"<multiUnion name='s'>{moved}</multiUnion>"
    yield solid("reach-moved", "1e-5 and 1e10 mm", far_out)


def shifter(
    name: str,
    cause: str,
    mean: str,
    spectrum: str,
    lengths: str = "1*eV 1*km 1.9*eV 1*km 2*eV 1e-3 4*eV 1e-3",
    solids: str = "",
    skin: str = "",
) -> Trial:
    """A cube that, by default, absorbs light of 2 to 4 eV within a micrometre, and shifts it."""
    values = {
        "RINDEX": "1*eV 1.5 5*eV 1.5",
        "WLSABSLENGTH": lengths,
        "WLSCOMPONENT": spectrum,
        "WLSTIMECONSTANT": "1",
        "WLSMEANNUMBERPHOTONS": mean,
    }
    matrices = (
        f"<matrix name='{key}' coldim='{1 + (' ' in text)}' values='{text}'/>"
        for key, text in values.items()
    )
    properties = "".join(f"<property name='{key}' ref='{key}'/>" for key in values)
    return detector(
        name,
        cause,
        define="".join(matrices)
        + "<matrix name='one' coldim='2' values='1*eV 1 5*eV 1'/>",
        solids=solids,
        materials=f"<material name='dye' Z='1'>{properties}</material>",
        structure=volume("v").replace("G4_AIR", "dye") + skin,
        world=physvol("v"),
    )


def mirrored(name: str, mean: str) -> Trial:
    """A weak shifter, whose cascade only a perfect mirror sustains."""
    mirror = "<property name='REFLECTIVITY' ref='one'/>"
    return shifter(
        name,
        "more than 65536",
        mean,
        "2*eV 1 3*eV 1",
        lengths="1*eV 100 5*eV 100",
        solids=f"<opticalsurface name='m' type='dielectric_metal'>{mirror}</opticalsurface>",
        skin="<skinsurface name='k' surfaceproperty='m'><volumeref ref='v'/></skinsurface>",
    )


def shifters() -> Iterator[Trial]:
    """The limits of docs/optical-methods.md."""
    for past, mean in [("just", "1001"), ("far", "1e18")]:
        yield shifter(f"shifted-{past}", "at most 1000", mean, "1*eV 1 1.5*eV 1")
    for past, mean in [("just", "1.1"), ("far", "1000")]:
        yield shifter(f"cascade-{past}", "without end", mean, "2*eV 1 3*eV 1")
    for mean in ["1.5", "2", "10"]:
        yield mirrored(f"descendants-{mean}", mean)


def trials() -> list[Trial]:
    found = [*sizes(), *lengths(), *shifters()]
    for group in [nests, loops, placements, solids]:
        # Each count is given as the one just past the limit, and a greater one.
        found += [*group("just", min), *group("far", max)]
    return found
