//! A thread's pool.

use super::{MOST_STAGES, Stages};
use crate::Row;
use crate::dispatch::{Work, run_vectorised};

/// Enough that a stage runs dozens of items, and few enough for the first-level cache.
const PLACES: usize = 64;
/// The last list collects the finished items, which spares a branch.
const LISTS: usize = (MOST_STAGES + 1).next_power_of_two();

struct Pool<Item> {
    items: [Item; PLACES],
    /// The places that wait for each stage.
    lists: [[u8; PLACES]; LISTS],
    counts: [u8; LISTS],
}

/// Starts at most `places` items as `blank` in stage 0, and works on them until all are finished.
pub fn work_through<S: Stages, const STAGES: usize>(stages: &mut S, places: u32, blank: S::Item) {
    const { assert!(STAGES <= MOST_STAGES) };
    let pool = &mut Pool {
        items: [blank; PLACES],
        lists: [core::array::from_fn(|place| place as u8); LISTS],
        counts: [0; LISTS],
    };
    pool.counts[0] = PLACES.min(places as usize) as u8;
    loop {
        let mut fullest = 0;
        for stage in 0..STAGES {
            fullest = fullest.max(usize::from(pool.counts[stage]) * LISTS + stage);
        }
        macro_rules! run {
            ($($stage:literal)+) => {
                match fullest % LISTS {
                    // The constant condition keeps stages that do not exist from being compiled.
                    $($stage => if const { $stage < STAGES } {
                        run_vectorised(Round::<S, $stage>(stages, pool));
                    })+
                    _ => unreachable!(),
                }
            };
        }
        if fullest < LISTS {
            return;
        }
        run!(0 1 2 3 4 5 6 7 8 9 10 11);
    }
}

/// The work on all items that wait for one stage.
struct Round<'a, S: Stages, const STAGE: usize>(&'a mut S, &'a mut Pool<S::Item>);

impl<S: Stages, const STAGE: usize> Work for Round<'_, S, STAGE> {
    type Output = ();

    #[inline(always)]
    fn run<Four: Row, Eight: Row>(self) {
        let Self(stages, pool) = self;
        // An item that stays in this stage goes to a part of the list that has been read.
        for index in 0..usize::from(core::mem::take(&mut pool.counts[STAGE])) {
            let place = pool.lists[STAGE][index % PLACES];
            let item = &mut pool.items[usize::from(place) % PLACES];
            let next = stages.run::<Eight>(STAGE as u32, item) as usize % LISTS;
            let count = pool.counts[next];
            pool.lists[next][usize::from(count) % PLACES] = place;
            pool.counts[next] = count + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::FINISHED;
    use super::*;

    /// Numbers walk down to 1 by Collatz's rule: stage 1 halves one, and stage 2 triples it.
    struct Collatz {
        numbers: core::ops::Range<u32>,
        steps: usize,
    }

    impl Stages for Collatz {
        type Item = u32;

        fn run<Eight: Row>(&mut self, stage: u32, number: &mut u32) -> u32 {
            *number = match stage {
                0 => match self.numbers.next() {
                    Some(next) if *number == 1 => next,
                    _ => return FINISHED,
                },
                1 => *number / 2,
                _ => 3 * *number + 1,
            };
            self.steps += usize::from(stage > 0);
            if *number == 1 { 0 } else { 1 + *number % 2 }
        }
    }

    #[test]
    fn every_item_goes_through_its_own_stages() {
        let next = |&n: &u32| Some([n / 2, 3 * n + 1][n as usize % 2]).filter(|&n| n != 1);
        let walk = |number| std::iter::successors(Some(number), next).count();
        for places in [1, 11, 1000] {
            let numbers = 2..500;
            let mut collatz = Collatz { numbers, steps: 0 };
            work_through::<_, 3>(&mut collatz, places, 1);
            assert_eq!(collatz.steps, (2..500).map(walk).sum());
        }
    }
}
