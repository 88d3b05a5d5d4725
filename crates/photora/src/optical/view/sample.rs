//! Chooses the photons of a 3D view, and follows them again, since steps are costly to record.

use photora_optical::{Event, Flag, OpticalError, PhotonRow, Simulation, Tally};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The rows of each table of a view.
pub(super) const TABLE_ROWS: usize = 60;
/// The least and most photons that are surveyed for their sequences, and their steps in all.
const SURVEYED: [u64; 2] = [100, 20_000];
const SURVEYED_STEPS: u64 = 400_000;
/// The photons that are drawn as a fair sample, and the points of their paths.
const FAIR_PHOTONS: u64 = 1000;
const FAIR_POINTS: u64 = 50_000;
/// More are drawn until each row of a table has so many, and until there are so many hits.
const PER_ROW: usize = 2;
const HITS: usize = 50;
/// The points of one path, and of all. Each takes 25 bytes of the page.
pub(super) const PATH_POINTS: u32 = 500;
const MOST_POINTS: usize = 100_000;
/// The nibbles of a sequence.
const SEQUENCE_LENGTH: u32 = 32;

/// A photon's flags and its materials, as nibbles.
pub(super) type Sequences = [[u64; 2]; 2];

/// A photon that is drawn.
pub(super) struct Drawn {
    pub points: Vec<(PhotonRow, Flag)>,
    pub sequences: Sequences,
}

/// Photons of a run, the same that it followed.
pub(super) struct Sample {
    /// Spread evenly over the run.
    pub surveyed: Vec<Sequences>,
    /// Some of those: a fair sample, and examples of what is rare.
    pub drawn: Vec<Drawn>,
}

impl Sample {
    /// `photons` has the number of photons of each event.
    pub fn new(
        simulation: &Simulation,
        events: &[Event],
        photons: &[u64],
        tally: &Tally,
        seed: u64,
    ) -> Result<Self, OpticalError> {
        let mean_points = 1 + tally.steps / tally.photons.max(1);
        let wanted = (SURVEYED_STEPS / mean_points).clamp(SURVEYED[0], SURVEYED[1]);
        let spread = spread_over(photons, wanted);
        let (_, surveyed) = simulation.replay(events, &spread, 1, seed)?;
        let surveyed: Vec<Sequences> = bytemuck::cast_slice(&surveyed).to_vec();

        let fair = FAIR_PHOTONS.min(FAIR_POINTS / mean_points.min(PATH_POINTS.into()));
        let chosen = choose(&surveyed, fair);
        let is_full =
            |&index: &usize| nibbles(surveyed[index][0]).count() as u32 == SEQUENCE_LENGTH;
        let most = match chosen.iter().any(is_full) {
            true => PATH_POINTS,
            false => SEQUENCE_LENGTH,
        };
        let places = Vec::from_iter(chosen.iter().map(|&index| spread[index]));
        let (steps, _) = simulation.replay(events, &places, most, seed)?;
        let paths = steps.chunks(most as usize).zip(chosen);
        let mut drawn = Vec::from_iter(paths.map(|(steps, index)| Drawn {
            points: steps.iter().map_while(flagged).collect(),
            sequences: surveyed[index],
        }));
        let mut points = 0;
        drawn.retain(|photon| {
            points += photon.points.len();
            points <= MOST_POINTS
        });
        Ok(Self { surveyed, drawn })
    }
}

/// The nibbles of a sequence, up to its end.
pub(super) fn nibbles([low, high]: [u64; 2]) -> impl Iterator<Item = usize> {
    let all = u128::from(high) << 64 | u128::from(low);
    (0..SEQUENCE_LENGTH)
        .map(move |index| (all >> (4 * index) & 0xf) as usize)
        .take_while(|&nibble| nibble > 0)
}

/// A row with its flag, if it was written.
fn flagged(row: &PhotonRow) -> Option<(PhotonRow, Flag)> {
    let last = row[3][0].to_bits() & 0xffff;
    Some((
        *row,
        Flag::ALL.into_iter().find(|flag| flag.mask() == last)?,
    ))
}

/// One number from each of `wanted` equal parts of `0..total`. Its place in its part goes round by
/// the golden ratio: equal strides would meet the same photon of each of many equal events.
fn stratified(total: u64, wanted: u64) -> impl Iterator<Item = u64> {
    let parts = wanted.min(total);
    let start = move |part: u64| u128::from(part) * u128::from(total) / u128::from(parts);
    (0..parts).map(move |part| {
        let share = u128::from(part.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (start(part) + (((start(part + 1) - start(part)) * share) >> 64)) as u64
    })
}

/// Photons spread over all events, each as the index of its event and its number there.
fn spread_over(photons: &[u64], wanted: u64) -> Vec<(usize, u64)> {
    let (mut event, mut before) = (0, 0);
    let place = |photon: u64| {
        while photon >= before + photons[event] {
            before += photons[event];
            event += 1;
        }
        (event, photon - before)
    };
    stratified(photons.iter().sum(), wanted)
        .map(place)
        .collect()
}

/// The indices, in order, of a fair sample and of what the tables need besides.
fn choose(surveyed: &[Sequences], fair: u64) -> Vec<usize> {
    let mut is_chosen = vec![false; surveyed.len()];
    stratified(surveyed.len() as u64, fair).for_each(|index| is_chosen[index as usize] = true);
    let mut top_up = |group: &[usize], least: usize| {
        let (chosen, others): (Vec<usize>, _) = group.iter().partition(|&&index| is_chosen[index]);
        for index in stratified(
            others.len() as u64,
            least.saturating_sub(chosen.len()) as u64,
        ) {
            is_chosen[others[index as usize]] = true;
        }
    };
    let is_hit = |&i: &usize| nibbles(surveyed[i][0]).last() == Some(Flag::Detected as usize);
    top_up(&Vec::from_iter((0..surveyed.len()).filter(is_hit)), HITS);
    for table in 0..2 {
        let mut rows = BTreeMap::<_, Vec<usize>>::new();
        for (index, sequences) in surveyed.iter().enumerate() {
            rows.entry(sequences[table]).or_default().push(index);
        }
        let mut rows = Vec::from_iter(rows.into_values());
        rows.sort_by_key(|row| Reverse(row.len()));
        rows.truncate(TABLE_ROWS);
        rows.iter().for_each(|row| top_up(row, PER_ROW));
    }
    (0..surveyed.len()).filter(|&i| is_chosen[i]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_of_equal_events_covers_all_parts_of_an_event() {
        let mut tenths = [0; 10];
        for (_, photon) in spread_over(&[10_000; 2000], 1000) {
            tenths[photon as usize / 1000] += 1;
        }
        assert!(tenths.iter().all(|n| (95..=105).contains(n)), "{tenths:?}");
    }

    #[test]
    fn a_small_run_is_taken_whole_and_a_huge_one_does_not_overflow() {
        assert_eq!(spread_over(&[0, 2, 0, 1], 9), [(1, 0), (1, 1), (3, 0)]);
        assert_eq!(spread_over(&[0], 9), []);
        let (event, photon) = spread_over(&[1 << 62, 1 << 62], 2)[1];
        assert!(event == 1 && photon < 1 << 62);
    }

    #[test]
    fn rare_histories_and_hits_are_drawn_too() {
        let mut surveyed = vec![[[0x43, 0], [0x11, 0]]; 20_000];
        surveyed[777][0][0] = 0x4c3;
        surveyed[1001..1031].fill([[0x73, 0], [0x11, 0]]);
        let chosen = choose(&surveyed, 100);
        assert!(
            [777]
                .into_iter()
                .chain(1001..1031)
                .all(|i| chosen.contains(&i))
        );
        assert!(chosen.len() <= 131);
    }
}
