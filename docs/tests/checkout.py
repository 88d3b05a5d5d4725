"""A reader's own clone of the last commit, in which the manual's builds and installations run."""

import os
import shutil
import subprocess
import sys

from pages import REPOSITORY
from samples import SHARED
from shell import LOCAL_OPEN_MPI, TARGET, Shell

# It stays between runs, so that only what has changed is built again.
PLACE = (TARGET / "manual").resolve()
CLONE = PLACE / "photora"
TOOLS = PLACE / "tools"
GEANT4 = CLONE / "target/geant4"
PYTHON_PACKAGES = "maturin matplotlib numpy scipy pytest astropy nvidia-cuda-nvcc-cu12"


class Checkout(Shell):
    """Installations go into a new virtual environment, and the programs are release builds."""

    timeout_s = 3600

    def __init__(self) -> None:
        self.folder = CLONE
        self.environment = {
            name: value
            for name, value in (os.environ | LOCAL_OPEN_MPI).items()
            if not name.startswith(("PHOTORA_", "PYTEST_", "PYTHONPATH", "XUVTOP"))
            and name not in ("CARGO_TARGET_DIR", "GEANT4_PREFIX", "PWD")
        }
        path = [CLONE / "target/release", TOOLS / "bin", os.environ["PATH"]]
        self.environment |= {
            "PATH": os.pathsep.join(map(str, path)),
            "CARGO_INSTALL_ROOT": str(PLACE / "installed"),
            "PIP_FORCE_REINSTALL": "1",  # since a page installs in several ways
            "BROWSER": "true",  # of `cargo doc --open`
        }
        if "PHOTORA_REQUIRE_SHARED" in os.environ:
            self.environment["PHOTORA_REQUIRE_SHARED"] = "1"
        self.clone()
        self.install_tools()
        self.run("cargo build --release")

    def clone(self) -> None:
        subprocess.run(["git", "init", "--quiet", CLONE], check=True)
        for step in (["fetch", REPOSITORY, "HEAD"], ["reset", "--hard", "FETCH_HEAD"]):
            subprocess.run(["git", *step, "--quiet"], check=True, cwd=CLONE)
        (PLACE / "shared").unlink(missing_ok=True)
        (PLACE / "shared").symlink_to(SHARED)

    def install_tools(self) -> None:
        shutil.rmtree(PLACE / "installed", ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", TOOLS], check=True)
        self.run(f"pip install --quiet {PYTHON_PACKAGES}")
        ptxas = next(TOOLS.glob("lib/**/bin/ptxas"))
        (TOOLS / "bin/ptxas").symlink_to(ptxas)

    def tidy(self) -> None:
        """Removes what the last page left, but for its builds."""
        self.run("git reset --hard && git clean -dxf --exclude=/target")
