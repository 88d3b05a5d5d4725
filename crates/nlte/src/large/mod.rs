//! Models too large for one block: see `docs/nlte-large-models.md`.

mod band;
mod pass;
mod plan;
mod search;
pub mod workloads;

use crate::tables::{Tables, database_bytes};
use crate::{NlteError, Settings};
use pass::{Slots, Words};
use photora_atomic::kinetic::IonModel;
use photora_kernel_base::block::Grid;
use photora_kernel_base::map::MapShape;
use photora_kernel_base::sequence::{Halt, Items, Queue, Sequence};
use photora_kernel_base::{Buffer, HostView, View};
use photora_kernel_nlte::large::start::Guess;
use photora_kernel_nlte::large::tiles::{Matrices, TILE};
use photora_kernel_nlte::large::zones::Zones;
use photora_kernel_nlte::model::{Ion, Model, Run};
use photora_kernel_nlte::row::{Options, Outputs};
use photora_kernel_nlte::solved::{Observer, Record, Solved};
use photora_kernel_nlte::zone::GPU_ION_LEVELS;
use plan::Plan;
use search::Search;

/// Whether a model's `words` exceed their budget, so that they stay on the host.
pub(crate) fn streams(words: &[u32], settings: &Settings) -> bool {
    size_of_val(words) > settings.database_bytes
}

/// Fails if a zone of a model with these levels in its ions will not fit the workspace. The model
/// need not have been made.
pub fn check_workspace(
    symbol: &str,
    level_counts: &[usize],
    settings: &Settings,
) -> Result<(), NlteError> {
    let levels = level_counts.iter().map(|&count| count as u32);
    if levels.clone().all(|count| count <= GPU_ION_LEVELS) {
        return Ok(());
    }
    let band = band::Band::new(levels.clone());
    plan::check_zone(symbol, &band, levels.sum(), settings.workspace_bytes)
}

/// Fails if some `ions` of a model with so many levels show that it will not fit the database.
pub fn check_database(
    symbol: &str,
    levels: usize,
    ions: impl Iterator<Item = IonModel>,
    settings: &Settings,
) -> Result<(), NlteError> {
    let ion_bytes = ions.map(|ion| database_bytes(&ion));
    plan::check_window(symbol, levels, ion_bytes, settings.database_bytes)
}

/// Whether a model must take this path. Fails if it must, and the budgets do not allow that.
pub(crate) fn is_needed(
    symbol: &str,
    tables: &Tables,
    words: &[u32],
    settings: &Settings,
) -> Result<bool, NlteError> {
    let ions = tables.ions.values();
    let is_needed = streams(words, settings) || ions.iter().any(|ion| ion.levels > GPU_ION_LEVELS);
    if is_needed {
        Plan::new(ions, tables.runs.values()).check(
            symbol,
            settings.workspace_bytes,
            settings.database_bytes,
        )?;
    }
    Ok(is_needed)
}

/// The map from rows of inputs to rows of outputs.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Large<'a, O> {
    kinetics: Kinetics<'a>,
    observer: O,
}

photora_kernel_base::views!(impl[O: Observer] Large<'_, O> { kinetics, observer; });

/// All but the observer, so that it is compiled once.
#[repr(C)]
#[derive(Clone, Copy)]
struct Kinetics<'a> {
    model: Model<'a>,
    edges_ev: View<'a, f64>,
    /// The host's copies of the model's ions and runs.
    ions: HostView<'a, Ion>,
    runs: HostView<'a, Run>,
    /// One of these two holds the words of the runs, and the other is empty.
    resident: View<'a, u32>,
    streamed: HostView<'a, u32>,
    options: Options,
    workspace_bytes: usize,
    database_bytes: usize,
}

photora_kernel_base::views!(Kinetics<'_> {
    model, edges_ev, ions, runs, resident, streamed;
    options, workspace_bytes, database_bytes
});

impl<'a, O> Large<'a, O> {
    pub fn new(
        tables: &'a Tables,
        words: &'a [u32],
        edges_ev: View<'a, f64>,
        options: Options,
        settings: &Settings,
        observer: O,
    ) -> Self {
        let (resident, streamed) = words.split_at(if streams(words, settings) {
            0
        } else {
            words.len()
        });
        let kinetics = Kinetics {
            model: tables.model(),
            edges_ev,
            ions: HostView::new(tables.ions.values()),
            runs: HostView::new(tables.runs.values()),
            resident: View::new(resident),
            streamed: HostView::new(streamed),
            options,
            workspace_bytes: settings.workspace_bytes,
            database_bytes: settings.database_bytes,
        };
        Self { kinetics, observer }
    }
}

impl<O: Observer> Sequence for Large<'_, O> {
    type Input = f64;
    type Output = f64;

    fn shape(&self) -> MapShape {
        let Kinetics {
            model,
            options,
            workspace_bytes,
            ..
        } = &self.kinetics;
        let levels = model.levels.count();
        MapShape {
            inputs: options.inputs(levels),
            outputs: options.outputs(model.atomic_number, levels),
            cpu_items: 1,
            gpu_items: self.kinetics.plan().slots(
                *workspace_bytes,
                options.groups,
                self.observer.workspace(),
            ),
        }
    }

    fn spreads_over_threads(&self) -> bool {
        true
    }

    fn drive<'a>(&self, items: Items<'a, f64, f64>, queue: &mut Queue<'a>) -> Result<(), Halt> {
        let Kinetics { model, options, .. } = &self.kinetics;
        let (ions, levels) = (model.ion_count(), model.levels.count());
        let records = queue.reserve(items.count as usize * Record::length(ions, levels))?;
        self.kinetics.solve(items, records, queue)?;
        if options.observed == 0 {
            return Ok(());
        }
        let solved = Solved {
            records,
            outputs: items.outputs,
            zones: items.count,
            ions,
            levels,
            row: options.outputs(model.atomic_number, levels) as u32,
            observed: options.observed,
        };
        self.observer.observe(solved, queue)
    }
}

impl<'a> Kinetics<'a> {
    fn plan(&self) -> Plan<'a> {
        Plan::new(self.ions.values(), self.runs.values())
    }

    /// Writes the rows of outputs, but for an observer's part, and the `records`.
    fn solve(
        &self,
        items: Items<f64, f64>,
        records: Buffer<f64>,
        queue: &mut Queue,
    ) -> Result<(), Halt> {
        let (plan, Self { model, options, .. }) = (self.plan(), self);
        // A budget may be meant for a larger GPU than this one.
        let room = queue
            .capacity()
            .memory_bytes
            .map_or(usize::MAX, |bytes| bytes / 2);
        let width = plan
            .slots(self.workspace_bytes.min(room), options.groups, 0)
            .min(items.count as usize);
        let mut slots = self.reserve(&plan, width, items, records, queue)?;

        let guess = Guess {
            zones: slots.zones,
            starts: queue.reserve(items.count as usize)?,
        };
        queue.launch(
            &guess,
            Grid {
                blocks: items.count,
                ..guess.zones.grid(1)
            },
        )?;
        let mut searches: Vec<Search> = (queue.read(guess.starts)?.iter().enumerate())
            .map(|(zone, start)| Search::new(zone, start, model, options))
            .collect();
        // The zones of a pass must take the same number of substitutions.
        while let Some(substeps) = searches
            .iter()
            .filter(|zone| !zone.is_done)
            .map(|zone| zone.substeps)
            .min()
        {
            let mut chosen: Vec<&mut Search> = (searches.iter_mut())
                .filter(|zone| !zone.is_done && zone.substeps == substeps)
                .take(width)
                .collect();
            slots.assign(chosen.iter().map(|zone| zone.task()), queue)?;
            for (zone, found) in chosen.iter_mut().zip(slots.solve(substeps, queue)?) {
                zone.advance(found, &plan, model, options);
            }
        }
        for some in searches.chunks(width) {
            slots.assign(some.iter().map(Search::task), queue)?;
            let powers = if options.is_trial == 0 {
                slots.power(queue)?
            } else {
                Vec::new()
            };
            let heads = (some.iter().enumerate())
                .flat_map(|(slot, zone)| zone.head(powers.get(slot).copied(), model));
            slots.finish(&heads.collect::<Vec<_>>(), items.outputs, queue)?;
        }
        Ok(())
    }

    /// The workspace for `width` zones side by side; see [`Plan::zone_bytes`].
    fn reserve<'s, 'q: 's>(
        &'s self,
        plan: &'s Plan,
        width: usize,
        items: Items<'s, f64, f64>,
        records: Buffer<'s, f64>,
        queue: &mut Queue<'q>,
    ) -> Result<Slots<'s>, Halt> {
        let (band, options) = (&plan.band, self.options);
        let (windows, tasks) = (queue.reserve(band.windows.len())?, queue.reserve(width)?);
        let solved = queue.reserve(width)?;
        queue.write(windows, &band.windows)?;
        let mut vector = || queue.reserve(width * band.places);
        let (leaks, vectors, series) = (vector()?, vector()?, [vector()?, vector()?]);
        let head = Record::length(0, 0) + Outputs::LENGTH + self.model.atomic_number as usize + 1;
        Ok(Slots {
            plan,
            words: match self.streamed.values() {
                [] => Words::Resident(self.resident),
                words => Words::Streamed(words, plan.pieces(self.database_bytes / 2)),
            },
            zones: Zones {
                model: self.model,
                options,
                edges_ev: self.edges_ev,
                windows: windows.view(),
                inputs: items.inputs,
                records,
                absorbers: queue.reserve(items.count as usize * plan.level_count() as usize)?,
                tasks: tasks.view(),
                tails: queue.reserve(width * options.groups as usize)?,
                vectors,
                matrices: Matrices {
                    tiles: queue.reserve(width * band.tiles * TILE as usize)?,
                    leaks,
                    disconnected: queue.reserve(width)?,
                    ions: solved.view(),
                    slot_tiles: band.tiles as u32,
                    places: band.places as u32,
                    slots: width as u32,
                },
            },
            tasks,
            solved,
            ions: Vec::new(),
            series,
            totals: queue.reserve(width * band.ions())?,
            sent: queue.reserve(width * head)?,
            sums: queue.reserve(width * band.ions() * plan.shares as usize)?,
        })
    }
}
