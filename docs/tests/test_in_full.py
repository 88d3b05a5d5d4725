"""Every command of the manual runs at its full size: builds, installations, Geant4 and benchmarks.

`.ci/manual` starts these tests. With a release build in PHOTORA_BUILD they build nothing and skip
the commands that do, which suits a GPU node without Rust.
"""

import os
import re
import shlex

import pytest
from checkout import CLONE, GEANT4, Checkout
from deferred import BUILDS, starts_with
from reader import PAGES_WITH_CODE, Reader, expected_status
from samples import lacking, need_gfortran, provide, shared
from shell import Shell

pytestmark = pytest.mark.in_full

# They ask for a GPU or check one, or trace more photons than a CPU does in minutes.
FOR_A_GPU = r"--(device|against) gpu|devices --check|--photons 1e9"
# What the reader fills in.
PLACEHOLDERS = {
    "~/": "./",
    "URL": CLONE.as_uri(),
    "G4OPTICAL": shlex.quote(str(GEANT4 / "bin/g4optical")),
    "/path/to/detector.gdml": shlex.quote(str(CLONE / "examples/muon-sphere.gdml")),
}
# What the reader has done before a command that names this.
PREPARATIONS = {
    "photora-*.whl": "maturin build --release --out .",
    "G4OPTICAL": "sh ../shared/optical/oracle/build.sh $PWD/target/geant4",
}


@pytest.fixture(scope="session")
def checkout():
    return None if "PHOTORA_BUILD" in os.environ else Checkout()


def unattended(command: str) -> str:
    """Answers apt's question. Root may have no `sudo`."""
    command = command.replace("apt install ", "apt install --yes ")
    return command.removeprefix("sudo ") if os.geteuid() == 0 else command


def check_needs(command: str, shell: Shell) -> None:
    if starts_with(BUILDS, command) and not isinstance(shell, Checkout):
        pytest.skip("PHOTORA_BUILD is set, so nothing is built")
    if re.search(FOR_A_GPU, command) and "gpu0" not in shell.run("photora devices"):
        lacking("a GPU", "PHOTORA_REQUIRE_GPU")
    if command.startswith("gfortran"):
        need_gfortran()
    if "../shared/optical" in command:
        shared("optical")


def run_in_full(command: str, shell: Shell) -> str:
    if command.startswith("srun "):
        return "in test_slurm.py"
    check_needs(command, shell)
    for name, preparation in PREPARATIONS.items():
        if name in command:
            shell.run(preparation)
    for name, value in PLACEHOLDERS.items():
        command = command.replace(name, value)
    if " cylindrical" in command and not (shell.folder / "cylindrical").exists():
        (shell.folder / "cylindrical").symlink_to(shared("ase/inputs/cylindrical"))
    provide(command, shell.folder)
    printed = shell.run(unattended(command), expected_status(command))
    with (shell.folder / "target/manual.log").open("a") as log:
        print(f"$ {command}\n{printed}", file=log)
    if starts_with("cargo test", command):
        assert re.search(r"ok\. [1-9]\d* passed", printed), "no test has this name"
    return "as written"


@pytest.mark.parametrize("page", PAGES_WITH_CODE)
def test_the_pages_code_runs_in_full(page, checkout, tmp_path, monkeypatch):
    if checkout:
        checkout.tidy()
    shell = checkout or Shell(tmp_path, in_full=True)
    monkeypatch.chdir(shell.folder)
    Reader(shell, run_in_full).follow(page)
