//! Which items of a large job are tried to estimate its size.

/// Each index below `count` once, in an order whose every start is spread evenly.
pub fn evenly(count: usize) -> impl Iterator<Item = usize> {
    // The lattice of two successive Fibonacci numbers, which have no common factor.
    let (mut stride, mut period) = (1, 1);
    while period < count {
        (stride, period) = (period, stride + period);
    }
    std::iter::successors(Some(0), move |index| Some((index + stride) % period))
        .skip(1)
        .take(period)
        .filter(move |&index| index < count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_index_comes_once_and_the_first_are_spread() {
        for count in (0..200).chain([6766, 10_000, 10_946]) {
            let mut indices = Vec::from_iter(evenly(count));
            if count > 1000 {
                let low = indices[..100].iter().filter(|&&index| index < count / 4);
                assert!((23..=27).contains(&low.count()));
            }
            indices.sort_unstable();
            assert_eq!(indices, Vec::from_iter(0..count));
        }
    }
}
