//! The functions of `include/photora.h`: thin callers of the `photora` crate.
