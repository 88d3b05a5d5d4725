"""A reader's shell: an empty folder, with the built programs on the path."""

import os
import re
import subprocess
import sys
from pathlib import Path

import tomllib
from pages import REPOSITORY

TARGET = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target")
BUILD = Path(os.environ.get("PHOTORA_BUILD", TARGET / "debug")).resolve()
# Open MPI then starts any number of ranks, as any user, and talks within this machine only.
LOCAL_OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_orte_tmpdir_base": "/tmp",
}
MOST_PHOTONS, FEWER_PHOTONS = 1e6, 1e5


class Shell:
    timeout_s = 600

    def __init__(self, folder: Path, in_full: bool = False) -> None:
        """Unless `in_full`, no GPU is seen, and the C example `latency` has few events."""
        assert (BUILD / "photora").exists(), f"build the workspace into {BUILD}"
        self.folder = folder
        (folder / "target").mkdir()
        (folder / "target/release").symlink_to(BUILD)
        path = [str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]]
        self.environment = {
            **os.environ,
            **LOCAL_OPEN_MPI,
            "PATH": os.pathsep.join(path),
            "PYTHONPATH": str(REPOSITORY / "python"),
        }
        if not in_full:
            quick = {"HOME": str(folder), "CUDA_VISIBLE_DEVICES": "", "EVENTS": "3"}
            self.environment |= quick
        for variable in ("XUVTOP", "PWD"):
            self.environment.pop(variable, None)

    def run(self, command: str, status: int = 0) -> str:
        """Demands the exit status, and gives all that was printed."""
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            check=False,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=self.timeout_s,
        )
        assert done.returncode == status, f"{command}\n{done.stdout}"
        return done.stdout

    def check_input(self, command: str) -> None:
        """Photora reads and checks a case and its files before it looks for a GPU."""
        on_gpu = command if "--device gpu" in command else f"{command} --device gpu"
        assert "no GPU" in self.run(on_gpu, status=1)

    def shrinking(self, command: str) -> list[str]:
        """Settings that lighten the two heavy kinds of run: many photons, and a pump."""
        photons, events = (
            float(found[1]) if (found := re.search(rf"{flag} (\S+)", command)) else 1
            for flag in ("--photons", "--events")
        )
        if photons * events > MOST_PHOTONS:
            return [f"source.photons={FEWER_PHOTONS // events:.0f}"]
        case = self.case(command)
        if "pump" not in case:
            return []
        mesh = ["geometry.mesh_size=8mm", "geometry.layers=2"]
        return ["ase.tolerance=20%"] + (mesh if "shape" in case["geometry"] else [])

    def case(self, command: str) -> dict:
        if found := re.match(r"photora run .*--example (\S+)", command):
            return tomllib.loads(self.run(f"photora example {found[1]}"))
        if found := re.match(r"photora run (\S+\.toml)", command):
            return tomllib.loads((self.folder / found[1]).read_text())
        return {}
