"""The commands that only test_in_full.py runs, and what the quick test checks of them."""

import functools
import json
import re
import shlex
import subprocess

from pages import REPOSITORY, read
from shell import Shell


@functools.cache
def packages() -> dict[str, dict]:
    command = ["cargo", "metadata", "--no-deps", "--offline", "--format-version=1"]
    metadata = json.loads(subprocess.check_output(command, cwd=REPOSITORY))
    return {package["name"]: package for package in metadata["packages"]}


def values(flag: str, command: str) -> list[str]:
    return re.findall(rf" {flag} (\S+)", command)


def names_what_exists(command: str, shell: Shell) -> None:
    """Cargo accepts the flags, and the workspace has the packages, features and tests."""
    words = shlex.split(command[command.index("cargo ") :].split(" -- ")[0])
    subprocess.run([*words, "--help"], check=True, capture_output=True)
    chosen = [packages()[name] for name in values("-p", command) or ["photora"]]
    targets = [target["name"] for package in chosen for target in package["targets"]]
    assert set(values("--test", command)) <= set(targets)
    for feature in values("--features", command):
        assert feature.split("/")[-1] in chosen[0]["features"]
    for path in values("--path", command):
        assert (REPOSITORY / path / "Cargo.toml").exists()
    for variable in re.findall(r"(\w+)=", command):
        search = ["git", "grep", "--quiet", variable, "--", "*.rs"]
        subprocess.run(search, check=True, cwd=REPOSITORY)


def is_in_ci(command: str, shell: Shell) -> None:
    """The scripts of `.ci` have the program, its first word, and any system packages."""
    scripts = read(".ci/run") + read(".ci/installs")
    words = re.sub(r"^(\w+=\S+ |sudo )*", "", command).split()
    needed = words[1:] if words[0] in ("apt", "rustup") else words[:2]
    assert [word for word in needed if word not in scripts] == []


def has_its_flags(command: str, shell: Shell) -> None:
    """The script or the application exists, and its source has the flags."""
    program = command.removeprefix("python ").split()[0]
    if program.endswith("photora-geant4"):
        program = "examples/geant4/Options.hh"
    source = read(program)
    if program.endswith(".sh"):
        subprocess.run(["bash", "-n", REPOSITORY / program], check=True)
    elif program.endswith(".py"):
        compile(source, program, "exec")
    for flag in re.findall(r" (--[\w-]+)", command):
        assert flag in source


def is_parsed(command: str, shell: Shell) -> None:
    """Photora knows the flags and accepts their values."""
    shell.run(f"{command} --help")


def lacks_only_a_gpu(command: str, shell: Shell) -> None:
    shell.check_input(command)


def starts_with(pattern: str, command: str) -> bool:
    return bool(re.match(rf"(\w+=\S+ |sudo )*({pattern})", command))


TOOLS = r"pip install|maturin|apt install|rustup|cargo xtask|ptxas|pytest"
# Applications and scripts that need a build of their own, or a peer.
SCRIPTS = r"(examples|target)/geant4/|(python )?benchmarks/(?!python_ase_loop)"
# All that builds or installs, or needs what was built so.
BUILDS = rf"cargo|{TOOLS}|{SCRIPTS}"
DEFERRED = [
    (r"cargo (build|test|doc|install)", names_what_exists),
    (TOOLS, is_in_ci),
    (SCRIPTS, has_its_flags),
    (r"photora bench (scheduler|.*--against)", is_parsed),
    (r"photora .*--device gpu", lacks_only_a_gpu),
]
