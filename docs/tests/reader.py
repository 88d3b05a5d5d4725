"""Goes through a page's code in order, as a reader would."""

import re
import time
from collections.abc import Callable

import pytest
import tomllib
from pages import PAGES, Code, code
from samples import provide
from shell import Shell

NAME_OR_FORM = (
    r"python -m photora|photora (run|bench|ase|optical|nlte|plasma( \w+)?)"
    r"|photora .* (NAME|FILE|…|\.\.\.).*"
)
# It is there to show this status.
LASING = "photora run --example bare-edge --set pump.intensity=16kW/cm2"
# It looks like a command, but is the first line of a file.
CHECKPOINT_HEADER = "photora checkpoint "
# The package's own tests run this page's Python.
PACKAGE_PAGE = "docs/python.md"

# Runs a command, and gives how it did.
Runner = Callable[[str, Shell], str]


def expected_status(command: str) -> int:
    return 3 if command == LASING else 0


def pieces(page: str) -> list[Code]:
    left_out = ["word", "python"] if page == PACKAGE_PAGE else ["word"]
    return [
        piece
        for piece in code(page)
        if piece.kind not in left_out and not piece.text.startswith(CHECKPOINT_HEADER)
    ]


PAGES_WITH_CODE = [page for page in PAGES if pieces(page)]


class Reader:
    def __init__(self, shell: Shell, run_command: Runner) -> None:
        self.shell = shell
        self.run_command = run_command
        self.variables: dict = {}

    def follow(self, page: str) -> None:
        """Prints how each piece was run. A failure or a skip is raised after the last."""
        failures, skips = [], []
        for piece in pieces(page):
            start = time.monotonic()
            try:
                how = self.run_piece(piece)
            except pytest.skip.Exception as skip:
                how = "skipped"
                skips.append(f"line {piece.line}: {skip}")
            except Exception as error:  # noqa: BLE001
                how = "FAILED"
                cause = f"{type(error).__name__}: {error}"
                failures.append(f"{page}:{piece.line}: {piece.text}\n{cause}")
            if how:
                seconds = time.monotonic() - start
                place, first_line = f"{page}:{piece.line}", piece.text.splitlines()[0]
                print(f"{seconds:6.1f} s | {how} | {place} | {first_line}", flush=True)
        if failures:
            pytest.fail("\n\n".join(failures), pytrace=False)
        if skips:
            pytest.skip("; ".join(skips))

    def run_piece(self, piece: Code) -> str | None:
        if piece.file_name:
            (self.shell.folder / piece.file_name).write_text(piece.text)
        match piece.kind:
            case "command":
                return self.run_command(piece.text, self.shell)
            case "inline":
                return self.run_inline(piece.text)
            case "toml":
                return self.run_toml(piece.text)
            case "python":
                exec(piece.text, self.variables)  # noqa: S102
                return "as written"
        assert piece.kind in ("text", "rust", "c", "cpp", "fortran"), "unknown language"
        return None

    def run_inline(self, command: str) -> str:
        """Prose also names a command, or gives its form with words in capitals."""
        command = command.replace("SHELL", "bash").replace("CASE.toml", "case.toml")
        if not re.fullmatch(NAME_OR_FORM, command):
            return self.run_command(command, self.shell)
        self.shell.run(re.sub(r" (…|\.\.\.)", " 1", command) + " --help")
        return "only named"

    def run_toml(self, text: str) -> str:
        if not re.search(r"^(solver =|\[?geometry\b)", text, re.MULTILINE):
            # Part of a case, which may give one key in several ways.
            for line in text.splitlines() if text[0] != "[" else [text]:
                tomllib.loads(line)
            return "only named"
        (self.shell.folder / "block.toml").write_text(text)
        provide(text, self.shell.folder)
        return self.run_command("photora run block.toml", self.shell)
