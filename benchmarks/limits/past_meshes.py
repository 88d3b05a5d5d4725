"""Mesh files past the limits of docs/file-formats.md, and past the limit on cells."""

import base64
import io
import itertools
import struct
import zlib

from contents import (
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
from trial import Trial

CELLS = 10**8
VALUES = 2**27
CASE = """
geometry = { mesh = "data", length_unit = "mm" }
material = { name = "Yb:YAG", doping = "2 at%" }
excitation.fraction = 0.1
"""
GMSH_2 = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
GMSH_4 = GMSH_2.replace("2.2", "4.1")
NODES_2 = "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n"
NODES_4 = (
    "$Nodes\n1 4 1 4\n3 1 0 4\n1\n2\n3\n4\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n$EndNodes\n"
)
VTK = "# vtk DataFile Version 2.0\nmesh\nBINARY\nDATASET UNSTRUCTURED_GRID\n"
TYPES = {1: "UInt8", 4: "Float32"}


def vtu(form: str, width: int, *counts: int, cells: int = 1) -> list[Part]:
    """Points and connectivity with so many values, of `width` bytes each."""
    arrays: list[list[Part]] = []
    lengths = []
    for size in (count * width for count in counts):
        head = struct.pack("<Q", size)
        if form == "zlib":
            block, blocks = zlib.compress(bytes(2**15)), -(-size // 2**15)
            head = struct.pack("<3Q", blocks, 2**15, size % 2**15)
            head += struct.pack("<Q", len(block)) * blocks
            last = zlib.compress(bytes(size % 2**15 or 2**15))
            head = head[:-8] + struct.pack("<Q", len(last))
            arrays.append([head, repeat(block, blocks - 1), last])
            lengths.append(len(head) + len(block) * (blocks - 1) + len(last))
        elif form == "raw":
            arrays.append([head, zeros(size)])
            lengths.append(8 + size)
        else:
            arrays.append([base64.b64encode(head), repeat("AAAA", -(-size // 3))])
            lengths.append(12 + 4 * -(-size // 3))
    compressor = "vtkZLibDataCompressor" if form == "zlib" else ""
    parts: list[Part] = [
        '<VTKFile type="UnstructuredGrid" header_type="UInt64" ',
        f'compressor="{compressor}">\n<UnstructuredGrid>\n',
        f'<Piece NumberOfPoints="{counts[0] // 3}" NumberOfCells="{cells}">\n',
    ]
    offsets = itertools.accumulate(lengths, initial=0)
    for section, array, offset in zip(["Points", "Cells"], arrays, offsets):
        parts.append(f'<{section}><DataArray type="{TYPES[width]}" Name="connectivity"')
        if form == "inline":
            parts += [' format="binary">\n', *array, "\n</DataArray>"]
        else:
            parts.append(f' format="appended" offset="{offset}"/>')
        parts.append(f"</{section}>\n")
    parts.append("</Piece></UnstructuredGrid>\n")
    if form != "inline":
        encoding = "base64" if form == "base64" else "raw"
        parts.append(f'<AppendedData encoding="{encoding}">_')
        parts += [*itertools.chain(*arrays), "</AppendedData>"]
    return [*parts, "</VTKFile>\n"]


def views(count: int, cells: int, listed: int) -> list[Part]:
    """Views that each give values for `listed` of the cells."""

    def write(file: io.BufferedIOBase) -> None:
        values = "".join(f"{cell + 1} 0.5\n" for cell in range(listed))
        for view in range(count):
            head = f'$ElementData\n1\n"v{view}"\n1\n0\n3\n0\n1\n{listed}\n'
            file.write(f"{head}{values}$EndElementData\n".encode())

    return [
        f"{GMSH_4}{NODES_4}$Elements\n1 {cells} 1 {cells}\n3 1 4 {cells}\n",
        numbered("{0} 1 2 3 4\n", cells),
        "$EndElements\n",
        write,
    ]


def too_many_cells(form: str, count: int) -> dict[str, Content]:
    """No more than the start of such a mesh fits the limit on a file's size."""
    rest = zeros(NEARLY_GIB)
    starts = {
        "gmsh2-nodes": f"{GMSH_2}$Nodes\n{count}\n",
        "gmsh2": f"{GMSH_2}{NODES_2}$Elements\n{count}\n",
        "gmsh4-nodes": f"{GMSH_4}$Nodes\n1 {count} 1 {count}\n3 1 0 {count}\n",
        "gmsh4": f"{GMSH_4}{NODES_4}$Elements\n1 {count} 1 {count}\n3 1 4 {count}\n",
        "vtk-points": f"{VTK}POINTS {count} short\n",
        "vtk": f"{VTK}POINTS 0 float\nCELLS {count} {5 * count}\n",
    }
    forms: dict[str, Content] = {f"{k}-{form}": [v, rest] for k, v in starts.items()}
    return forms | {f"vtu-{form}": vtu("zlib", 1, 12, 4 * CELLS, cells=count)}


def trials() -> list[Trial]:
    half = VALUES // 2 + 2
    values: dict[str, Content] = {
        f"{form}-{name}": vtu(form, *sizes)
        for form in ["raw", "zlib", "base64", "inline"]
        for name, sizes in [("just", (1, 12, VALUES - 11)), ("sum", (4, half, half))]
    }
    values["raw-far"] = vtu("raw", 1, 12, NEARLY_GIB)
    values["zlib-far"] = vtu("zlib", 1, 12, 10**10)
    values["gzip-sum"] = Packed(vtu("inline", 4, half, half))
    limits: dict[str, tuple[str, dict[str, Content]]] = {
        "size": ("1024 MiB", past_size(1024, "1 0 0 0\n", GMSH_2)),
        "values": (f"{VALUES} values", values),
        "cells": (
            str(CELLS),
            too_many_cells("just", CELLS + 1) | too_many_cells("far", 10**12),
        ),
        "depth": (
            "32",
            {
                "just": ["<a>" * 33, "</a>" * 33],
                "far": Packed([fill("<a>", NEARLY_GIB)]),
            },
        ),
        "views": (
            "256 views",
            {
                "just": views(257, 1, 1),
                "just-many-cells": views(257, 10**6, 1),
                "just-full": views(257, 200_000, 200_000),
                "far": views(10**6, 1, 1),
            },
        ),
    }
    return [
        with_files(
            f"mesh-{name}-{form}",
            "run case.toml",
            {"case.toml": [CASE], "data": content},
            f"(?s)data.*limit of {limit}",
        )
        for name, (limit, forms) in limits.items()
        for form, content in forms.items()
    ]
