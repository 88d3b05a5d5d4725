//! A detector's geometry as flat tables for the kernels (internal).
