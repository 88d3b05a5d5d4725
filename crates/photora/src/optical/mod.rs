//! The optical solver's part: its case keys, its jobs, and its results.
