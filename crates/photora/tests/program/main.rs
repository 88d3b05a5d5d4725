//! The program and the library, used as their users do. One executable, since each costs link time.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod bench;
mod cases;
#[cfg(unix)]
mod checkpoints;
mod contract;
mod examples;
mod excitation;
mod folders;
mod harness;
mod interface;
mod limits;
mod mutation;
#[cfg(unix)]
mod names;
mod nlte;
mod open;
mod optical;
mod optical_library;
mod plasma;
mod pumps;
mod ranks;
mod sweeps;
mod view;
