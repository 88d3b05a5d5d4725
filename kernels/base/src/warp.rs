//! The threads that a GPU runs in step.

/// Threads in a warp.
pub const WARP_THREADS: u32 = 32;

/// A bit for each thread of this warp for which `condition` holds. All of them must call this.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub(crate) fn vote(condition: bool) -> u32 {
    let ballot: u32;
    // SAFETY: an exchange of registers, which waits for the whole warp.
    unsafe {
        core::arch::asm!(
            "{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, 0xffffffff; }}",
            out(reg32) ballot, in(reg32) u32::from(condition), options(nostack));
    }
    ballot
}

/// Waits for all threads of this warp, which then see what the others have written.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub(crate) fn meet() {
    // SAFETY: only waits.
    unsafe { core::arch::asm!("bar.warp.sync 0xffffffff;", options(nostack)) }
}
