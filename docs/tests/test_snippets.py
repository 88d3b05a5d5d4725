"""The manual's Rust, C, Fortran and C++ compile against the real interfaces.

A block is a few lines out of a reader's program. The frame of its language is the rest of that
program: add to it any variable that a new block takes for granted.
"""

import os
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import checkout
import pytest
from pages import PAGES, REPOSITORY, Code, code
from samples import lacking, need_gfortran
from shell import BUILD

INCLUDE = f"-I{REPOSITORY}/crates/capi/include"
GEANT4 = Path(os.environ.get("GEANT4_PREFIX", checkout.GEANT4)).resolve()

RUST = """
#![deny(warnings)]
#![allow(unused_imports, unused_variables)]
use photora::{Case, Options, Status};

pub fn reader(
    number: u32,
    gensteps: Vec<photora::optical::Genstep>,
    excited: Vec<f64>,
    temperatures_k: Vec<f64>,
    taus_s_per_cm3: Vec<f64>,
    te: Vec<f64>,
    density: Vec<f64>,
    dt: f64,
) -> Result<(), photora::Error> {
BLOCK
    Ok(())
}
"""
C = """
#include <photora.h>

void fail(const char *cause);

void reader(uint32_t event, const photora_optical_genstep *gensteps, size_t genstep_count) {
BLOCK
}
"""
FORTRAN = """
subroutine reader(te, density, dt, absorption)
  use, intrinsic :: iso_fortran_env, only: real64
  use photora
  implicit none
  real(real64) :: te(:), density(:), dt, absorption(:, :)
  type(photora_nlte_solver) :: solver
  type(photora_nlte_zones) :: zones
BLOCK
end subroutine
"""
# Each paragraph of the block goes to the place that its comment names.
CPP = """
#include <G4Event.hh>
#include <G4UserEventAction.hh>
#include <G4VModularPhysicsList.hh>

#include "PhotoraOffload.hh"

struct PhysicsList : G4VModularPhysicsList {
  PhysicsList() {
BLOCK
  }
};

BLOCK

struct EventAction : G4UserEventAction {
BLOCK
};
"""


@dataclass(frozen=True)
class Language:
    frame: str
    file_name: str
    compiler: list[str]


LANGUAGES = {
    "rust": Language(
        RUST,
        "reader.rs",
        ["rustc", "--edition=2024", "--crate-type=lib", "--emit=metadata"]
        + [f"--extern=photora={BUILD}/libphotora.rlib", f"-Ldependency={BUILD}/deps"],
    ),
    "c": Language(C, "reader.c", ["cc", "-fsyntax-only", "-Wall", "-Werror", INCLUDE]),
    "fortran": Language(
        FORTRAN,
        "reader.f90",
        ["gfortran", "-fsyntax-only", "-std=f2018"]
        + [f"{REPOSITORY}/crates/capi/fortran/photora.f90"],
    ),
    "cpp": Language(
        CPP,
        "reader.cc",
        ["c++", "-fsyntax-only", "-std=c++17", "-Wall", "-Werror", "-Wno-unused"]
        + [INCLUDE, f"-I{REPOSITORY}/examples/geant4"]
        + [f"-isystem{GEANT4}/include/Geant4", f"-isystem{GEANT4}/include"],
    ),
}
BLOCKS = {
    f"{page}:{block.line}": block
    for page in PAGES
    for block in code(page)
    if block.kind in LANGUAGES
}


def case(value: object, language: str, name: str) -> object:
    marks = [pytest.mark.in_full] if language == "cpp" else []
    return pytest.param(value, id=name, marks=marks)


def compile_block(block: Code, folder: Path) -> subprocess.CompletedProcess[str]:
    if block.kind == "fortran":
        need_gfortran()
    if block.kind == "cpp" and not (GEANT4 / "include/Geant4").is_dir():
        lacking("Geant4", "PHOTORA_REQUIRE_GEANT4")
    language = LANGUAGES[block.kind]
    source = language.frame
    for part in block.text.split("\n\n", source.count("BLOCK") - 1):
        source = source.replace("BLOCK", part, 1)
    (folder / language.file_name).write_text(source, encoding="utf-8")
    return subprocess.run(
        [*language.compiler, language.file_name],
        check=False,
        cwd=folder,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "block", [case(block, block.kind, place) for place, block in BLOCKS.items()]
)
def test_the_block_compiles(block, tmp_path):
    done = compile_block(block, tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("language", [case(name, name, name) for name in LANGUAGES])
def test_a_misspelt_call_does_not(language, tmp_path):
    block = next(block for block in BLOCKS.values() if block.kind == language)
    text = re.sub(r"(trace|step)\(", r"\1_misspelt(", block.text, flags=re.IGNORECASE)
    done = compile_block(replace(block, text=text), tmp_path)
    assert done.returncode != 0
    assert re.search("error.*_misspelt", done.stderr, re.IGNORECASE), done.stderr
