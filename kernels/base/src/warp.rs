//! The threads that a GPU runs in step. On the CPU a thread is a warp of its own.

/// Threads in a warp of the GPU.
pub const WARP_THREADS: u32 = 32;

/// The number of threads of this warp for which `condition` holds. All of them must call this, and
/// they leave it together.
#[inline(always)]
pub fn count(condition: bool) -> u32 {
    #[cfg(target_os = "cuda")]
    {
        let ballot: u32;
        // SAFETY: an exchange of registers, which waits for the whole warp.
        unsafe {
            core::arch::asm!(
                "{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, 0xffffffff; }}",
                out(reg32) ballot, in(reg32) u32::from(condition), options(nostack));
        }
        ballot.count_ones()
    }
    #[cfg(not(target_os = "cuda"))]
    u32::from(condition)
}
