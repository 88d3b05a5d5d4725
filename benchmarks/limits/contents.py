"""Large files, described by their parts so that a table of trials can list them."""

import gzip
import io
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np
from trial import Trial

MIB = 2**20
GIB = 2**30
# Within the limit on a file's size, but more than the program may hold.
NEARLY_GIB = 1000 * MIB

#: Writes a part of a file.
Writer = Callable[[io.BufferedIOBase], None]
Part = str | bytes | Writer


@dataclass(frozen=True)
class Packed:
    """Gzip of these parts, as so many files that are joined."""

    parts: Sequence[Part]
    copies: int = 1


Content = Sequence[Part] | Packed


def repeat(piece: str | bytes, count: int) -> Writer:
    data = piece.encode() if isinstance(piece, str) else piece

    def write(file: io.BufferedIOBase) -> None:
        step = max(1, MIB // len(data))
        file.writelines(
            data * min(step, count - start) for start in range(0, count, step)
        )

    return write


def fill(piece: str, size: int) -> Writer:
    """Copies of `piece`, just more than `size` bytes of them."""
    return repeat(piece, size // len(piece.encode()) + 1)


def numbered(template: str, count: int) -> Writer:
    """Copies of `template` with `{0}` counting from 1, and `{1}` from 0."""

    def write(file: io.BufferedIOBase) -> None:
        texts = map(template.format, range(1, count + 1), range(count))
        while batch := "".join(itertools.islice(texts, 1000)):
            file.write(batch.encode())

    return write


def zeros(count: int) -> Writer:
    """A hole, which takes no space on the disk."""

    def write(file: io.BufferedIOBase) -> None:
        if isinstance(file, gzip.GzipFile) or count == 0:
            repeat(b"\0", count)(file)
        else:
            file.seek(count - 1, io.SEEK_CUR)
            file.write(b"\0")

    return write


def joined(*parts: Part) -> Writer:
    def write(file: io.BufferedIOBase) -> None:
        for part in parts:
            if isinstance(part, str | bytes):
                file.write(part.encode() if isinstance(part, str) else part)
            else:
                part(file)

    return write


def npy(kind: str, *shape: int, fortran: bool = False) -> Content:
    """An array of zeros."""
    head = io.BytesIO()
    fields = {"descr": kind, "fortran_order": fortran, "shape": shape}
    np.lib.format.write_array_header_1_0(head, fields)
    return [head.getvalue(), zeros(prod(shape) * np.dtype(kind).itemsize)]


def save(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    is_packed = isinstance(content, Packed)
    with gzip.open(path, "wb", 3) if is_packed else path.open("wb") as file:
        joined(*(content.parts if isinstance(content, Packed) else content))(file)
    if isinstance(content, Packed):
        path.write_bytes(path.read_bytes() * content.copies)


def with_files(
    name: str, arguments: str, files: Mapping[str, Content], cause: str
) -> Trial:
    def write(folder: Path) -> list[str]:
        for path, content in files.items():
            save(folder / path, content)
        return arguments.split()

    return Trial(name, write, cause)


def past_size(mebibytes: int, row: str, head: str = "") -> dict[str, Content]:
    """Files that are past a limit on their size, plain and gzipped."""
    size = mebibytes * MIB
    return {
        "just": [head, row * 2000, zeros(size + 1 - len(head) - 2000 * len(row))],
        "far": [head, row * 2000, zeros(50 * GIB)],
        "gzip-just": Packed([head, fill(row, size)]),
        # Blank, so that no other limit comes first.
        "gzip-joined-far": Packed([head, row, fill(" ", size // 8)], copies=400),
    }
