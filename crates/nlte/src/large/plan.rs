//! How a large model uses its two budgets of memory.

use super::band::Band;
use crate::NlteError;
use photora_kernel_nlte::large::tiles::TILE;
use photora_kernel_nlte::large::zones::ION_THREADS;
use photora_kernel_nlte::model::{Ion, Run};
use photora_kernel_nlte::rates::LANES;
use photora_kernel_nlte::solved::Record;
use std::ops::Range;

/// More zones than this side by side gain nothing.
const MOST_SLOTS: usize = 2048;
/// The most blocks that share an ion's transitions.
const MOST_SHARES: u32 = 32;
/// Allowed for each ion's sums and for the small parts of a zone's workspace.
const BYTES_PER_ION: usize = 16 * MOST_SHARES as usize + 256;

/// What follows from the model's sizes alone.
pub(super) struct Plan<'a> {
    /// The ions, and an empty one after them.
    pub ions: &'a [Ion],
    /// The layout of a matrix.
    pub band: Band,
    /// The most waves of an ion.
    pub waves: u32,
    /// The blocks that share an ion's transitions.
    pub shares: u32,
}

impl<'a> Plan<'a> {
    pub fn new(ions: &'a [Ion], runs: &[Run]) -> Self {
        let waves = ions.iter().map(|ion| {
            let own = &runs[ion.first_run as usize..][..ion.runs as usize];
            own.iter().map(|run| run.ends_wave).sum()
        });
        let longest = runs.iter().map(|run| run.count).max().unwrap_or(0);
        Self {
            ions,
            band: Band::new(ions[..ions.len() - 1].iter().map(|ion| ion.levels)),
            waves: waves.max().unwrap_or(0),
            shares: (longest / (4 * ION_THREADS * LANES as u32)).clamp(1, MOST_SHARES),
        }
    }

    pub fn level_count(&self) -> u32 {
        self.ions[self.band.ions()].first_level
    }

    /// The workspace of one zone that is under way.
    pub fn zone_bytes(&self, groups: u32) -> usize {
        zone_bytes(&self.band, self.level_count(), groups)
    }

    /// The zones that go side by side in a workspace of `bytes`; at least one. An observer takes
    /// `observer_words` more for each.
    pub fn slots(&self, bytes: usize, groups: u32, observer_words: usize) -> usize {
        (bytes / (self.zone_bytes(groups) + 8 * observer_words)).clamp(1, MOST_SLOTS)
    }

    /// The words of some ions.
    pub fn words(&self, ions: &Range<usize>) -> Range<usize> {
        self.ions[ions.start].first_word as usize..self.ions[ions.end].first_word as usize
    }

    /// The ions in the fewest pieces of at most `bytes`, unless one alone has more.
    pub fn pieces(&self, bytes: usize) -> Vec<Range<usize>> {
        // A piece's words are counted in 32 bits.
        let most_words = (bytes / 4).min(u32::MAX as usize);
        let mut pieces: Vec<Range<usize>> = Vec::new();
        for ion in 0..self.band.ions() {
            match pieces.last_mut() {
                Some(last) if self.words(&(last.start..ion + 1)).len() <= most_words => {
                    last.end += 1
                }
                _ => pieces.push(ion..ion + 1),
            }
        }
        pieces
    }

    /// Fails if a zone does not fit the workspace, or an ion the window through which it streams.
    pub fn check(
        &self,
        symbol: &str,
        workspace_bytes: usize,
        database_bytes: usize,
    ) -> Result<(), NlteError> {
        check_zone(symbol, &self.band, self.level_count(), workspace_bytes)?;
        let ion_bytes = (0..self.band.ions()).map(|ion| 4 * self.words(&(ion..ion + 1)).len());
        check_window(
            symbol,
            self.level_count() as usize,
            ion_bytes,
            database_bytes,
        )
    }

    /// The multiply-adds of one plain elimination of `ions`, without padding.
    pub fn multiply_adds(&self, ions: Range<usize>) -> f64 {
        let sizes = self.ions[ions].iter().map(|ion| f64::from(ion.levels));
        let befores = [0.0].into_iter().chain(sizes.clone());
        let cubes = sizes
            .zip(befores)
            .map(|(own, before)| (own + before).powi(3) - before.powi(3));
        cubes.sum::<f64>() / 3.0
    }
}

fn zone_bytes(band: &Band, levels: u32, groups: u32) -> usize {
    let record = Record::length(band.ions() as u32, levels);
    let numbers = band.tiles * TILE as usize + 5 * band.places + record + 3 * groups as usize;
    8 * numbers + BYTES_PER_ION * (band.ions() + 1)
}

/// Fails if one zone does not fit the workspace.
pub(super) fn check_zone(
    symbol: &str,
    band: &Band,
    levels: u32,
    workspace_bytes: usize,
) -> Result<(), NlteError> {
    let needed = zone_bytes(band, levels, 0);
    if needed <= workspace_bytes {
        return Ok(());
    }
    let what = format!("one zone of {symbol} with {levels} levels");
    Err(over_budget(&what, needed, "workspace", workspace_bytes))
}

/// Fails if ions of these sizes neither fit the database together nor can stream through it.
pub(super) fn check_window(
    symbol: &str,
    levels: usize,
    ion_bytes: impl Iterator<Item = usize>,
    database_bytes: usize,
) -> Result<(), NlteError> {
    let (largest, all) = ion_bytes.fold((0, 0), |(largest, all), bytes| {
        (bytes.max(largest), all + bytes)
    });
    let least = all.min(2 * largest);
    if least <= database_bytes {
        return Ok(());
    }
    let what = format!("streaming the transitions of {symbol} with {levels} levels");
    Err(over_budget(&what, least, "database", database_bytes))
}

fn over_budget(what: &str, needed: usize, budget: &str, bytes: usize) -> NlteError {
    let (needed, bytes) = (
        needed.div_ceil(1000) as f64 / 1e3,
        (bytes / 1000) as f64 / 1e3,
    );
    NlteError::Input(format!(
        "{what} needs {needed} MB, but the budget for the {budget} is {bytes} MB: \
         raise memory.{budget}, or use a smaller model"
    ))
}
