"""One input past a documented limit, and how the program takes it."""

import os
import re
import resource
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 10**9
MOST_SECONDS = 2.0
# A program that accepts the input is stopped after this.
PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Trial:
    name: str
    #: Fills an empty folder with the inputs, and gives the arguments to run there.
    write: Callable[[Path], Sequence[str]]
    #: A pattern that the error must hold, so that another error does not pass for it.
    cause: str


@dataclass(frozen=True)
class Outcome:
    status: int
    message: str
    cpu_seconds: float
    resident_bytes: int

    def fault(self, cause: str) -> str | None:
        if self.status < 0:
            return f"ended by signal {-self.status}"
        if self.status == 0:
            return "accepted"
        if "panicked" in self.message or not re.search(cause, self.message):
            return "another error"
        return "slow" if self.cpu_seconds > MOST_SECONDS else None


def case(name: str, text: str, cause: str, *flags: str) -> Trial:
    """A trial that needs only a case file."""

    def write(folder: Path) -> list[str]:
        (folder / "case.toml").write_text(text)
        return ["run", "case.toml", *flags]

    return Trial(name, write, cause)


def confine() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE_SECONDS, PATIENCE_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def attempt(photora: Path, arguments: Sequence[str], folder: Path) -> Outcome:
    flags = ["--device", "cpu", "--threads", "1", "--quiet", "--force", "--out", "out"]
    with subprocess.Popen(
        [photora, *arguments, *flags],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=confine,  # noqa: PLW1509 (there is one thread)
    ) as process:
        assert process.stderr
        message = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    return Outcome(
        os.waitstatus_to_exitcode(status),
        message,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * 1024,
    )
