"""The job script of docs/clusters.md runs under a real Slurm, as that page says."""

import hashlib
import json
import re
from pathlib import Path

import pytest
from pages import read
from samples import need_mpi
from shell import Shell
from slurm import cluster, wait_until

pytestmark = pytest.mark.in_full

SMALLER = "--nodes=1 --ntasks-per-node=2 --cpus-per-task=1 --gpus-per-node=0"
# Some seconds of work, whose hits reach the disk in several parts.
EVENTS = 100
NPY_HEADER_BYTES = 128
INTERRUPTED = 4


def arrays(result: Path) -> dict[str, str]:
    files = list(result.glob("*.npy"))
    assert files
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def summary(result: Path) -> dict:
    return json.loads((result / "summary.json").read_text())


def shares(result: Path) -> list[float]:
    return [device["share"] for device in summary(result)["devices"]]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("slurm"))
    need_mpi(shell)
    script = re.search(
        r"^#!/bin/bash\n#SBATCH[^`]*", read("docs/clusters.md"), re.MULTILINE
    )
    (shell.folder / "job.sh").write_text(script[0])
    case = shell.run("photora example crystal")
    case = re.sub(r"count = \d+", f"count = {EVENTS}", case)
    (shell.folder / "case.toml").write_text(case)
    with cluster(shell):
        yield shell


@pytest.fixture(scope="module")
def one_process(shell):
    shell.run("photora run case.toml --threads 1 --out alone")
    return arrays(shell.folder / "alone")


@pytest.fixture
def result(shell):
    """The script's `--out`, which is not there yet."""
    shell.run("rm -rf result")
    return shell.folder / "result"


def submit(shell: Shell) -> int:
    return int(shell.run(f"sbatch --parsable {SMALLER} job.sh"))


def has_ended(job: int, shell: Shell) -> bool:
    return str(job) not in shell.run("squeue --noheader --format=%i").split()


def finish(job: int, shell: Shell, status: int = 0) -> str:
    """Waits for the job, demands its exit status, and gives its log."""
    wait_until(lambda: has_ended(job, shell), f"job {job}")
    log = (shell.folder / f"slurm-{job}.out").read_text()
    assert f" ExitCode={status}:0" in shell.run(f"scontrol show job {job}"), log
    return log


def test_two_ranks_give_the_bits_of_one_process(shell, result, one_process):
    log = finish(submit(shell), shell)
    assert log.count("report.html") == 1, log
    assert [share > 0 for share in shares(result)] == [True, True]
    assert arrays(result) == one_process


def test_the_same_script_goes_on_after_the_signal(shell, result, one_process):
    job = submit(shell)
    hits = result / "checkpoint/new/hits.npy"
    wait_until(
        lambda: (
            (hits.exists() and hits.stat().st_size > NPY_HEADER_BYTES)
            or has_ended(job, shell)
        ),
        "the first hits",
    )
    # It takes the way of `#SBATCH --signal`, for which Slurm looks only twice a minute.
    name = re.search(r"--signal=(\w+)@", (shell.folder / "job.sh").read_text())[1]
    shell.run(f"scancel --signal={name} {job}")
    assert "the work so far is saved" in finish(job, shell, INTERRUPTED)
    assert (result / "checkpoint/index").exists()
    assert not (result / "summary.json").exists()

    finish(submit(shell), shell)
    assert summary(result)["resumed"]["times"] == 1
    assert arrays(result) == one_process
    assert not (result / "checkpoint").exists()


@pytest.mark.parametrize("mpi", ["pmix", "none"])
def test_tasks_without_mpi_solve_separate_cases(shell, mpi):
    run = "photora run case.toml --set events.count=1 --threads 1"
    task = f"{run} --seed $SLURM_PROCID --out {mpi}-$SLURM_PROCID"
    shell.run(f"PHOTORA_NO_MPI=1 srun --mpi={mpi} --ntasks=2 sh -c '{task}'")
    for seed in range(2):
        shell.run(f"{run} --seed {seed} --out {mpi}-alone-{seed}")
        result = shell.folder / f"{mpi}-{seed}"
        assert shares(result) == [1]
        assert arrays(result) == arrays(shell.folder / f"{mpi}-alone-{seed}")
