//! Tests of the optical solver.

mod engine;
