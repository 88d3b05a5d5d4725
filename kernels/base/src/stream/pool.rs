//! A pool of items in flight, worked on one stage at a time.
//!
//! Each item says which stage it needs next, and the stage that most items wait for runs. On the
//! GPU, each warp has a pool in shared memory, so that its threads take the same branches. On the
//! CPU, the items of a stage do not wait for each other's results, so the core overlaps them.

/// The stage of an item that needs no more work.
pub const FINISHED: u32 = u32::MAX;

/// Starts `places` items as `blank` in stage 0, and calls `work` on each with its stage, until it
/// returns [`FINISHED`] in place of the next. At most `PLACES` are started.
#[cfg(not(target_os = "cuda"))]
#[inline(always)]
pub fn work_through<T: Copy, const PLACES: usize, const STAGES: usize>(
    places: u32,
    blank: T,
    mut work: impl FnMut(u32, &mut T) -> u32,
) {
    const { assert!(PLACES <= 256 && STAGES < 16) };
    let mut items = [blank; PLACES];
    // The last list collects the finished items, which spares a branch.
    let mut lists = [[0_u8; PLACES]; 16];
    let mut counts = [0; 16];
    lists[0] = core::array::from_fn(|place| place as u8);
    counts[0] = PLACES.min(places as usize);
    loop {
        let mut stage = 0;
        for other in 1..STAGES {
            stage = core::hint::select_unpredictable(counts[other] > counts[stage], other, stage);
        }
        let count = core::mem::take(&mut counts[stage]);
        if count == 0 {
            return;
        }
        // An item that stays in this stage goes to a part of the list that has been read.
        for index in 0..count {
            let place = lists[stage][index % PLACES];
            let next = work(stage as u32, &mut items[usize::from(place) % PLACES]) as usize % 16;
            lists[next][counts[next] % PLACES] = place;
            counts[next] += 1;
        }
    }
}

/// The same for a warp, all of whose threads must call it. Their block must have no other warp.
#[cfg(target_os = "cuda")]
#[inline(always)]
pub fn work_through<T: Copy, const PLACES: usize, const STAGES: usize>(
    places: u32,
    blank: T,
    mut work: impl FnMut(u32, &mut T) -> u32,
) {
    use crate::warp::{self, WARP_THREADS};

    const { assert!(PLACES <= 256 && PLACES % 8 == 0 && align_of::<T>() <= 8) };
    let lists: *mut u8;
    // SAFETY: declares the block's memory. An odd number of 8-byte words between items spreads them
    // over the banks.
    unsafe {
        core::arch::asm!(
            "{{ .shared .align 16 .b8 pool[{bytes}]; cvta.shared.u64 {address}, pool; }}",
            bytes = const PLACES * (STAGES + 8 * (size_of::<T>().div_ceil(8) | 1)),
            address = out(reg64) lists,
            options(nostack),
        );
    }
    let item = |place: u32| {
        let stride = 8 * (size_of::<T>().div_ceil(8) | 1) as u32;
        let offset = (PLACES * STAGES) as u32 + place * stride;
        lists.wrapping_add(offset as usize).cast::<T>()
    };
    let lane = crate::launch::thread_index() % WARP_THREADS;
    let mut counts = [0; STAGES];
    counts[0] = places.min(PLACES as u32);
    let mut place = lane;
    while place < counts[0] {
        // SAFETY: within the pool, and written by this thread alone.
        unsafe {
            item(place).write(blank);
            lists.add(place as usize).write(place as u8);
        }
        place += WARP_THREADS;
    }
    loop {
        let (mut total, mut fullest) = (0, 0);
        for stage in 0..STAGES {
            total += counts[stage];
            fullest = fullest.max(counts[stage] << 4 | stage as u32);
        }
        if total == 0 {
            return;
        }
        // The last few items all run at once, which ends the slowest soonest.
        let (mut own, mut entry, mut rank) = (FINISHED, 0, lane);
        for stage in 0..STAGES {
            let runs = (total <= WARP_THREADS) | (stage as u32 == fullest & 15);
            let taken = u32::from(runs) * counts[stage].min(WARP_THREADS);
            counts[stage] -= taken;
            if rank < taken {
                (own, entry) = (stage as u32, (stage * PLACES) as u32 + counts[stage] + rank);
            }
            rank = rank.wrapping_sub(taken);
        }
        warp::meet();
        if own != FINISHED {
            // SAFETY: each item is in one entry of the lists, and each entry goes to one thread.
            unsafe {
                place = lists.add(entry as usize).read().into();
                own = work(own, &mut *item(place));
            }
        }
        warp::meet();
        for stage in 0..STAGES {
            let voters = warp::vote(own == stage as u32);
            if own == stage as u32 {
                let rank = (voters & ((1 << lane) - 1)).count_ones();
                entry = (stage * PLACES) as u32 + counts[stage] + rank;
            }
            counts[stage] += voters.count_ones();
        }
        if own != FINISHED {
            // SAFETY: a list has room for all items.
            unsafe { lists.add(entry as usize).write(place as u8) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_goes_through_its_own_stages() {
        // A number walks down to 1 by Collatz's rule: stage 1 halves it, and stage 2 triples it.
        let (mut numbers, mut steps) = (2..500_u32, 0);
        work_through::<u32, 16, 3>(11, 1, |stage, number| {
            *number = match stage {
                0 => match numbers.next() {
                    Some(next) if *number == 1 => next,
                    _ => return FINISHED,
                },
                1 => *number / 2,
                _ => 3 * *number + 1,
            };
            steps += usize::from(stage > 0);
            if *number == 1 { 0 } else { 1 + *number % 2 }
        });
        let next = |&n: &u32| Some([n / 2, 3 * n + 1][n as usize % 2]).filter(|&n| n != 1);
        let walk = |number| std::iter::successors(Some(number), next).count();
        assert_eq!(steps, (2..500).map(walk).sum());
    }
}
