//! Streams on CPU threads.

use super::{Layout, Part, Room, Stream, Yield};
use crate::{Progress, RuntimeError};
use bytemuck::{cast_slice, pod_read_unaligned};
use photora_kernel_base::View;
use photora_kernel_base::stream::{Header, Pass, Quad, StreamKernel, StreamLaunch};
use rayon::ThreadPool;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};

/// A few milliseconds of work, whose results stay in the cache.
const BATCH_ITEMS: u64 = 8192;
/// A small stream is still shared out, but not more finely than this.
const LEAST_BATCH_ITEMS: u64 = 64;
const BATCH_ROW_BYTES: usize = 1 << 20;
/// Shares under way for each thread, so that one slow share does not hold up the others.
const SHARES_PER_THREAD: usize = 4;

/// The memory of a finished batch.
struct Finished {
    items: Range<u64>,
    layout: Layout,
    header: Header,
    memory: Vec<Quad>,
}

impl Finished {
    fn as_yield(&self, counters: u32) -> Yield<'_> {
        let bytes: &[u8] = cast_slice(&self.memory);
        let [keyed, records, tags, rows] = self.layout.results(&self.header);
        Yield {
            items: self.items.clone(),
            counters: cast_slice(
                &bytes[self.layout.start(Part::Counters)..][..8 * counters as usize],
            ),
            keyed: cast_slice(&bytes[keyed]),
            records: cast_slice(&bytes[records]),
            tags: cast_slice(&bytes[tags]),
            rows: cast_slice(&bytes[rows]),
        }
    }
}

/// Runs the first batch of `items`, in `memory`. `room` grows as needed.
fn run_batch<S: Stream>(
    stream: &S,
    items: Range<u64>,
    room: &mut Room,
    mut memory: Vec<Quad>,
) -> Finished {
    let batch = stream.batch(items.clone());
    loop {
        let layout = Layout::new(stream, batch.items, 1, *room);
        let quads = |bytes| bytes / size_of::<Quad>();
        memory.resize(memory.len().max(quads(layout.length())), Quad::default());
        memory[..quads(layout.start(Part::Unsorted))].fill(Quad::default());
        // SAFETY: prepared just above, and not touched until the pass has ended.
        let outbox = unsafe { layout.outbox(memory.as_mut_ptr() as u64, batch.items) };
        S::Kernel::run_on_cpu(&StreamLaunch {
            kernel: *stream.kernel(),
            spans: View::new(&batch.spans),
            inputs: View::new(&batch.inputs),
            outbox,
        });
        // SAFETY: the launch has ended, and this is the pass's only thread.
        unsafe { Pass { outbox, threads: 1 }.run(0) };
        let header = pod_read_unaligned(&cast_slice(&memory)[..size_of::<Header>()]);
        match room.after_overflow(&header) {
            Some(more) => *room = more,
            None => {
                let items = items.start..items.start + u64::from(batch.items);
                return Finished {
                    items,
                    layout,
                    header,
                    memory,
                };
            }
        }
    }
}

/// The pool's threads run shares of the items, and the calling thread receives them in order.
pub(crate) fn on_cpu<S: Stream, E: From<RuntimeError>>(
    threads: &ThreadPool,
    stream: &S,
    progress: &Progress,
    mut receive: impl FnMut(Yield<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let window = SHARES_PER_THREAD * threads.current_num_threads();
    let share = (stream.items() / window as u64)
        .clamp(LEAST_BATCH_ITEMS, BATCH_ITEMS)
        .min(Layout::items_within(stream, BATCH_ROW_BYTES));
    let spare = Mutex::new((
        Room {
            records: share as u32,
            keys: 64,
        },
        Vec::new(),
    ));
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    // Set to 0 once nothing more will be received.
    let end = AtomicU64::new(stream.items());
    let run_share = |first: u64| {
        let mut finished: Vec<Finished> = Vec::new();
        let mut next = first;
        while next < end.load(Ordering::Relaxed).min(first + share) {
            let (mut room, memory) = {
                let mut spare = spare();
                (spare.0, spare.1.pop().unwrap_or_default())
            };
            let batch = run_batch(
                stream,
                next..stream.items().min(first + share),
                &mut room,
                memory,
            );
            spare().0 = room;
            next = batch.items.end;
            finished.push(batch);
        }
        finished
    };
    threads.in_place_scope_fifo(|scope| {
        let mut firsts = (0..stream.items()).step_by(share as usize);
        let mut under_way = std::collections::VecDeque::new();
        let mut work = || loop {
            progress.check()?;
            for first in firsts.by_ref().take(window - under_way.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                let run_share = &run_share;
                scope.spawn_fifo(move |_| drop(sender.send(run_share(first))));
                under_way.push_back(receiver);
            }
            let Some(receiver) = under_way.pop_front() else {
                return Ok(());
            };
            for batch in wait(threads, &receiver) {
                receive(batch.as_yield(stream.counters()))?;
                spare().1.push(batch.memory);
            }
        };
        let outcome = work();
        end.store(0, Ordering::Relaxed);
        outcome
    })
}

/// The batches of a share, or none if its thread panicked, which the scope then passes on.
fn wait(threads: &ThreadPool, receiver: &mpsc::Receiver<Vec<Finished>>) -> Vec<Finished> {
    // A caller that is one of the pool's threads must help, or a pool of one would never start.
    while threads.yield_now() == Some(rayon::Yield::Executed) {
        if let Ok(batches) = receiver.try_recv() {
            return batches;
        }
    }
    receiver.recv().unwrap_or_default()
}
