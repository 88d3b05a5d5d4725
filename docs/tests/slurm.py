"""A private Slurm cluster of one node, in a temporary folder and on the loopback address."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from samples import lacking
from shell import Shell

ADDRESS = "127.0.0.1"
DAEMONS = ("munged", "slurmctld", "slurmd")
MUNGE_FILES = ("key", "pid", "seed")
PATIENCE_S = 120
# Without cgroups or a database, and with two cores whatever the machine has.
CONFIGURATION = """\
ClusterName=photora
SlurmctldHost={host}({address})
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
TmpFS={folder}
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr={address} CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def wait_until(is_reached: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not is_reached():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)


def two_free_ports() -> tuple[int, int]:
    with (
        socket.create_server((ADDRESS, 0)) as first,
        socket.create_server((ADDRESS, 0)) as second,
    ):
        return first.getsockname()[1], second.getsockname()[1]


def find(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path="/usr/sbin")


@contextmanager
def daemon(command: list[str], folder: Path) -> Iterator[None]:
    """Stops it at the end, and prints its log, which pytest shows after a failure."""
    log = folder / f"{command[0]}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [find(command[0]), *command[1:]],
            cwd=folder,
            env={"PATH": os.environ["PATH"], "SLURM_CONF": str(folder / "slurm.conf")},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Ctrl-C must not end it before the jobs are cancelled.
            start_new_session=True,
        )
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        print(log.read_text())


def cancel_jobs(shell: Shell) -> None:
    """A job would outlive the daemons."""
    shell.run("scancel --partition=all")
    wait_until(lambda: not shell.run("squeue --noheader"), "the jobs to end")


@contextmanager
def cluster(shell: Shell) -> Iterator[None]:
    """Meanwhile, `sbatch` and Slurm's other commands in this shell reach a new cluster."""
    if not all(map(find, [*DAEMONS, "sbatch"])):
        lacking("Slurm", "PHOTORA_REQUIRE_SLURM")
    # Slurm listens either on all addresses or on that of the host's name.
    if socket.gethostbyname(socket.gethostname()) != ADDRESS:
        lacking(f"a host name that stands for {ADDRESS}", "PHOTORA_REQUIRE_SLURM")
    with ExitStack() as stack:
        # Munge wants a short path to its socket, through folders that all may enter.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        folder.chmod(0o711)
        (folder / "spool").mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        controller_port, node_port = two_free_ports()
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(
                host=socket.gethostname().partition(".")[0],
                address=ADDRESS,
                controller_port=controller_port,
                node_port=node_port,
                user=getpass.getuser(),
                folder=folder,
            )
        )
        # The test may itself be a job of a real cluster.
        shell.environment = {
            name: value
            for name, value in shell.environment.items()
            if not name.startswith(("SLURM", "SBATCH_", "SRUN_", "SCANCEL_", "SQUEUE_"))
        } | {"SLURM_CONF": str(folder / "slurm.conf")}

        munged = ["munged", "--foreground", f"--origin={ADDRESS}"]
        munged += [f"--socket={folder}/munge.socket"]
        munged += [f"--{kind}-file={folder}/munge.{kind}" for kind in MUNGE_FILES]
        stack.enter_context(daemon(munged, folder))
        wait_until((folder / "munge.socket").exists, "munged")
        stack.enter_context(daemon(["slurmctld", "-D"], folder))
        stack.enter_context(daemon(["slurmd", "-D"], folder))
        wait_until(lambda: "idle" in shell.run("sinfo || true"), "the node")
        stack.callback(cancel_jobs, shell)
        yield
