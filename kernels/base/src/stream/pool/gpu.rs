//! A block's pool, in the shared memory that the launch gives it: counts, then items, then lists.

use super::{FINISHED, HEAD_BYTES, MOST_STAGES, Stages, stride};
use crate::Lanes;
use core::arch::nvptx::{_block_dim_x, _thread_idx_x};
use core::arch::{asm, global_asm};

global_asm!(".extern .shared .align 16 .b8 pool[];");

/// Waits for all threads of the block, which then see what the others have written.
#[inline(always)]
fn meet() {
    // SAFETY: only waits.
    unsafe { asm!("barrier.sync 0;", options(nostack)) }
}

/// Starts `places` items as `blank` in stage 0, and works on them until all are finished. All threads
/// of the block must call this, and the launch must have given it room for them.
#[inline(always)]
pub fn work_through<S: Stages, const STAGES: usize>(stages: &mut S, places: u32, blank: S::Item) {
    const { assert!(STAGES <= MOST_STAGES && align_of::<S::Item>() <= 8) };
    let start: *mut u8;
    // SAFETY: takes an address, and reads special registers.
    let (thread, threads) = unsafe {
        asm!("cvta.shared.u64 {}, pool;", out(reg64) start, options(nostack, nomem, pure));
        (_thread_idx_x() as u32, _block_dim_x() as u32)
    };
    let at = |offset: u32| start.wrapping_add(HEAD_BYTES + offset as usize);
    let item = |place: u32| at(place * stride::<S::Item>() as u32).cast::<S::Item>();
    let entry = |index: u32| at(places * stride::<S::Item>() as u32 + 2 * index).cast::<u16>();
    // Each list is a stack, whose height is what has been added less what has been taken. Every
    // thread counts the latter for itself.
    let added = start.cast::<u32>();
    let mut taken = [0_u32; STAGES];
    // SAFETY: within the pool, and each is written by one thread.
    unsafe {
        if thread < STAGES as u32 {
            *added.add(thread as usize) = if thread == 0 { places } else { 0 };
        }
        let mut place = thread;
        while place < places {
            *item(place) = blank;
            *entry(place) = place as u16;
            place += threads;
        }
    }
    loop {
        meet();
        let (mut counts, mut total, mut fullest) = ([0; STAGES], 0, 0);
        for stage in 0..STAGES {
            // SAFETY: nothing is added between the two meetings.
            counts[stage] = unsafe { *added.add(stage) }.wrapping_sub(taken[stage]);
            total += counts[stage];
            fullest = fullest.max(counts[stage] << 4 | stage as u32);
        }
        if total == 0 {
            return;
        }
        // The last items all run at once, which ends the slowest soonest.
        let (mut own, mut index, mut rank) = (FINISHED, 0, thread);
        for stage in 0..STAGES {
            let runs = (total <= threads) | (stage as u32 == fullest & 15);
            let count = u32::from(runs) * counts[stage].min(threads);
            taken[stage] = taken[stage].wrapping_add(count);
            if rank < count {
                (own, index) = (
                    stage as u32,
                    stage as u32 * places + counts[stage] - 1 - rank,
                );
            }
            rank = rank.wrapping_sub(count);
        }
        // SAFETY: an entry of the lists, if not one that is in use.
        let place = unsafe { *entry(index) };
        meet();
        if own == FINISHED {
            continue;
        }
        // SAFETY: each item is in one entry of the lists, and each entry goes to one thread.
        let next = stages.run::<Lanes<8>>(own, unsafe { &mut *item(place.into()) });
        if next != FINISHED {
            let (mut before, height): (u32, u32);
            before = taken[0];
            for stage in 1..STAGES {
                before =
                    core::hint::select_unpredictable(next == stage as u32, taken[stage], before);
            }
            // SAFETY: a count, and then an entry that no other thread has. A list has room for all.
            unsafe {
                asm!("atom.add.u32 {}, [{}], 1;", out(reg32) height,
                    in(reg64) added.add(next as usize), options(nostack));
                *entry(next * places + height.wrapping_sub(before)) = place;
            }
        }
    }
}
