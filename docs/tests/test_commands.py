"""Every command, case and Python block of the manual runs, page by page and in order.

Heavy runs are made smaller, and builds are deferred to test_in_full.py. `pytest docs -rP` lists how
each was run. It needs the workspace's debug build, or the folder of another in PHOTORA_BUILD, and
the Python package.
"""

import re

import pytest
from deferred import DEFERRED, starts_with
from pages import PAGES, PROGRAMS, code, is_data, read
from reader import PAGES_WITH_CODE, Reader, expected_status
from samples import need_gfortran, need_mpi, provide
from shell import Shell

# The build under test stands for cargo's, and two ranks of Open MPI for a Slurm job.
STAND_INS = [
    (r"^cargo run --release -- ", "photora "),
    (r"^cargo run --release --example ", "target/release/examples/"),
    (r"^srun .*?(?=photora )", "mpirun -n 2 "),
]
# Benchmarks that run with less work.
LIGHTER = [
    (r"^(photora bench optical .*?)( --photons \S+|$)", r"\1 --photons 1e4"),
    (r"^(python benchmarks/python_ase_loop.*) --device gpu", r"\1 --tolerance 20%"),
]


def run_command(command: str, shell: Shell) -> str:
    """Gives how it was run."""
    written = command
    for pattern, replacement in STAND_INS:
        command = re.sub(pattern, replacement, command)
    for pattern, check in DEFERRED:
        if starts_with(pattern, command):
            if command.startswith("photora"):
                provide(command, shell.folder)
            check(command, shell)
            return "deferred"
    if command.startswith("mpirun"):
        need_mpi(shell)
    if command.startswith("gfortran"):
        need_gfortran()
    provide(command, shell.folder)
    for pattern, replacement in LIGHTER:
        if re.match(pattern, command):
            shell.run(re.sub(pattern, replacement, command))
            return "shrunk"
    status = expected_status(command)
    if settings := shell.shrinking(command):
        shell.check_input(command)
        shell.run(" --set ".join([command, *settings]), status)
        return "shrunk"
    shell.run(command, status)
    return "as written" if command == written else "through a stand-in"


@pytest.mark.parametrize("page", PAGES_WITH_CODE)
def test_the_pages_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Reader(Shell(tmp_path), run_command).follow(page)


def test_every_flag_in_the_prose_exists(tmp_path):
    shell = Shell(tmp_path)
    commands = ["run", "ase", "optical", "nlte", "bench", "devices", "example"]
    commands += ["plasma ions", "plasma spectrum", "plasma fold"]
    helps = [shell.run(f"photora {command} --help") for command in commands]
    helps += [shell.run("calcPhiASE --help")]
    helps += [read(f"examples/geant4/{name}") for name in ("Options.hh", "compare.sh")]
    # Those of cargo and mpirun, and the aliases that `photora optical --help` hides.
    helps += ["--features --bind-to --n --pos --dir --pol"]
    known = set(re.findall(r"--[\w-]+", " ".join(helps)))
    unknown = [
        f"{page}:{piece.line}: {flag}"
        for page in PAGES
        for piece in code(page)
        if piece.kind == "word" and re.match(r"--\w", piece.text)
        for flag in re.findall(r"--[\w-]+", piece.text)
        if flag not in known
    ]
    assert not unknown


@pytest.mark.parametrize("page", PAGES)
def test_no_command_hides_in_a_block_of_another_kind(page):
    found = {piece.line for piece in code(page) if piece.kind == "command"}
    lines = ["", *read(page).splitlines()]
    hidden = [
        line
        for number, line in enumerate(lines)
        if re.match(rf" *(?!source)({PROGRAMS}) [^=]", line)
        and number not in found
        and not lines[number - 1].endswith("\\")
    ]
    assert not hidden


@pytest.mark.parametrize(
    "block",
    ["sbatch job.sh", "./new-program", "A=1 make -j", "# first\nls", "photora run 1"],
)
def test_an_unknown_program_counts_as_a_command(block):
    assert not is_data(block)
