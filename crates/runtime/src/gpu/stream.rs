//! Streams on the GPU: a few launches of resident threads under way, sized to what they yield.

use super::blocks::Blocks;
use super::slot::{start, start_blocks};
use super::{Gpu, GpuMemory, lock};
use crate::stream::{Layout, Part, Room};
use crate::{Batch, Progress, RuntimeError, Stream, Yield};
use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use cudarc::driver::{CudaContext, CudaEvent, CudaFunction, CudaStream, PinnedHostSlice, result};
use photora_kernel_base::launch::{BLOCK_THREADS, EntryPoint};
use photora_kernel_base::stream::{
    Header, MOST_ITEMS, Pass, Record, STRIPES, StreamKernel, StreamLaunch, TIDY_ENTRY,
};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// Launches under way at a time. One that waits for its last slow items leaves the GPU to the others.
const BAYS: usize = 4;
/// All that a multiprocessor holds of a kernel with 128 registers.
const LARGE_BLOCK_WARPS: u32 = 16;
/// A launch ends with a few slow items on a nearly idle GPU, so launches are large: sized to yield
/// about this many records, or keys, which is 64 MiB to download.
const LAUNCH_RECORDS: u32 = 1 << 20;
/// A launch that yields more than this is cut up, and not given more room.
const MOST_RECORDS: u32 = 2 * LAUNCH_RECORDS;
/// Launches cannot be interrupted, so they should not take longer than this.
const LAUNCH_SECONDS: f64 = 0.25;
const LAUNCH_ROW_BYTES: usize = 1 << 25;
/// The threads that sort a launch's records, at most.
const TIDY_THREADS: u32 = 1 << 17;

type SpanOf<S> = <<S as Stream>::Kernel as StreamKernel>::Span;

/// What one stream at a time uses. Its memory grows as needed, so that small events reserve little.
pub(super) struct Channel {
    bays: Vec<Bay>,
    downloaded: Pinned,
}

/// The streams and memory of one launch at a time.
struct Bay {
    tracing: Arc<CudaStream>,
    /// Sorts and downloads. It has priority, or the other bays' kernels would hold it up.
    collecting: Arc<CudaStream>,
    traced: CudaEvent,
    memory: GpuMemory,
}

/// Page-locked host memory, which the GPU writes at the full speed of its link.
struct Pinned(PinnedHostSlice<u64>);

impl Pinned {
    fn new(context: &Arc<CudaContext>, bytes: usize) -> Result<Self, RuntimeError> {
        // SAFETY: only what has been downloaded is read. No flags: the default is slow to read.
        Ok(Self(unsafe {
            context.alloc_pinned_with_flags(bytes.div_ceil(8), 0)
        }?))
    }

    /// Copies `ranges` of the bay's memory here, once its launch has ended.
    fn download<const N: usize>(
        &mut self,
        bay: &Bay,
        ranges: [Range<usize>; N],
    ) -> Result<[&[u8]; N], RuntimeError> {
        let mut length = 0;
        let places = ranges.clone().map(|range| {
            let start = length;
            length += range.len().next_multiple_of(size_of::<Record>());
            start..start + range.len()
        });
        if length > self.0.num_bytes() {
            *self = Self::new(bay.tracing.context(), length + length / 2)?;
        }
        let bytes: &mut [u8] = cast_slice_mut(self.0.as_mut_slice()?);
        for (range, place) in ranges.into_iter().zip(places.clone()) {
            if !range.is_empty() {
                assert!(range.end <= bay.memory.length());
                let address = bay.memory.address + range.start as u64;
                // SAFETY: both ranges are checked, and nothing reads the copy before the wait below.
                unsafe {
                    result::memcpy_dtoh_async(
                        &mut bytes[place],
                        address,
                        bay.collecting.cu_stream(),
                    )
                }?;
            }
        }
        bay.collecting.synchronize()?;
        let bytes = &*bytes;
        Ok(places.map(|place| &bytes[place]))
    }
}

/// A stream's code on the GPU.
struct Code {
    trace: CudaFunction,
    tidy: CudaFunction,
    /// Blocks of one warp.
    small: Blocks,
    /// Blocks whose warps share their instruction fetches.
    large: Blocks,
}

impl Bay {
    fn new(context: &Arc<CudaContext>) -> Result<Self, RuntimeError> {
        let tracing = context.new_stream()?;
        Ok(Self {
            collecting: context.new_stream_with_priority(-1)?,
            traced: context.new_event(None)?,
            memory: GpuMemory::new(&tracing, 0)?,
            tracing,
        })
    }

    fn launch<S: Stream>(
        &mut self,
        code: &Code,
        stream: &S,
        batch: &Batch<SpanOf<S>>,
        room: Room,
    ) -> Result<Layout, RuntimeError> {
        let layout = Layout::new(stream, batch.items, STRIPES, room);
        let (spans, inputs): (&[u8], &[u8]) = (cast_slice(&batch.spans), cast_slice(&batch.inputs));
        let (inputs_start, spans_start) = (layout.length(), layout.length() + inputs.len());
        let length = spans_start + spans.len();
        if length > self.memory.length() {
            self.memory = GpuMemory::new(&self.tracing, length + length / 4)?;
        }
        // Uploads first: they wait for all that is before them in the stream.
        self.memory.upload_at(spans_start, spans)?;
        if !inputs.is_empty() {
            self.memory.upload_at(inputs_start, inputs)?;
        }
        self.memory.clear(layout.start(Part::Unsorted))?;

        let is_few = batch.items < code.large.capacity();
        let blocks = if is_few { code.small } else { code.large }.sharing(batch.items);
        // SAFETY: reserved and cleared above, and the bay is not used again before the launch ends.
        let outbox = unsafe { layout.outbox(self.memory.address, blocks.places) };
        let launch = StreamLaunch {
            kernel: *stream.kernel(),
            spans: self.memory.view(spans_start, batch.spans.len()),
            inputs: self.memory.view(inputs_start, batch.inputs.len()),
            outbox,
        };
        start_blocks(&self.tracing, &code.trace, launch, blocks.config())?;
        self.traced.record(&self.tracing)?;
        self.collecting.wait(&self.traced)?;
        let threads = batch
            .items
            .next_multiple_of(BLOCK_THREADS)
            .min(TIDY_THREADS);
        start(
            &self.collecting,
            &code.tidy,
            Pass { outbox, threads },
            threads,
        )?;
        Ok(layout)
    }
}

/// Records and keys for each item, as the last launch yielded them.
#[derive(Clone, Copy)]
struct Rates {
    records: f64,
    keys: f64,
    /// The time for each item so far.
    seconds: f64,
}

impl Rates {
    fn items(self) -> u64 {
        let items = f64::from(LAUNCH_RECORDS) / self.records.max(self.keys);
        let items = items.min(LAUNCH_SECONDS / self.seconds);
        (items as u64).clamp(1, MOST_ITEMS.into())
    }

    /// Room with a margin. Keys grow more slowly than items, so they need less of one.
    fn room(self, items: u32) -> Room {
        let expected = |rate: f64| (rate * f64::from(items)) as u32 + 1024;
        Room {
            records: (expected(self.records) / 2 * 3).max(items.min(LAUNCH_RECORDS)),
            keys: (expected(self.keys) / 4 * 5).next_power_of_two(),
        }
    }
}

impl Channel {
    /// Keeps all bays busy, so that the host receives one launch while the GPU works on the next.
    fn run<S: Stream, E: From<RuntimeError>>(
        &mut self,
        code: &Code,
        stream: &S,
        progress: &Progress,
        mut receive: impl FnMut(Yield<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let most_items = Layout::items_within(stream, LAUNCH_ROW_BYTES);
        let mut rates = Rates {
            records: 1.0,
            keys: 0.25,
            seconds: 0.0,
        };
        let started = Instant::now();
        let mut launched = 0;
        let mut under_way = VecDeque::new();
        let mut free: Vec<&mut Bay> = self.bays.iter_mut().rev().collect();
        let mut counters = vec![0_u64; stream.counters() as usize];
        'launches: loop {
            progress.check()?;
            while launched < stream.items()
                && let Some(bay) = free.pop()
            {
                let end = stream.items().min(launched + rates.items().min(most_items));
                let batch = stream.batch(launched..end);
                let layout = bay.launch(code, stream, &batch, rates.room(batch.items))?;
                let items = launched..launched + u64::from(batch.items);
                launched = items.end;
                under_way.push_back((bay, batch, layout, items));
            }
            let Some((bay, batch, mut layout, items)) = under_way.pop_front() else {
                return Ok(());
            };
            let header = loop {
                let parts = [
                    0..size_of::<Header>(),
                    layout.start(Part::Counters)..layout.start(Part::Tree),
                ];
                let [header, stripes] = self.downloaded.download(bay, parts)?;
                let header: Header = pod_read_unaligned(header);
                if header.emitted > MOST_RECORDS && batch.items > 1 {
                    // Far brighter than the items before: all from here on is cut anew, smaller.
                    rates.records = f64::from(header.emitted) / f64::from(batch.items);
                    launched = items.start;
                    free.push(bay);
                    for (bay, ..) in under_way.drain(..) {
                        bay.collecting.synchronize().map_err(RuntimeError::from)?;
                        free.push(bay);
                    }
                    continue 'launches;
                }
                if let Some(room) = layout.room.after_overflow(&header) {
                    layout = bay.launch(code, stream, &batch, room)?;
                    continue;
                }
                let stripes: &[u64] = cast_slice(stripes);
                let count = counters.len();
                for (counter, sum) in counters.iter_mut().enumerate() {
                    let copies =
                        (0..STRIPES as usize).map(|stripe| stripes[stripe * count + counter]);
                    *sum = copies.fold(0, u64::wrapping_add);
                }
                break header;
            };
            rates = Rates {
                records: f64::from(header.emitted) / f64::from(layout.items),
                keys: f64::from(header.occupied) / f64::from(layout.items),
                seconds: started.elapsed().as_secs_f64() / items.end as f64,
            };
            let [keyed, records, tags, rows] =
                self.downloaded.download(bay, layout.results(&header))?;
            receive(Yield {
                items,
                counters: &counters,
                keyed: cast_slice(keyed),
                records: cast_slice(records),
                tags: cast_slice(tags),
                rows: cast_slice(rows),
            })?;
            free.push(bay);
        }
    }
}

impl Gpu {
    fn code(&self, kernel: &impl StreamKernel) -> Result<Code, RuntimeError> {
        let [trace, tidy] = self.functions(&kernel.entry_point(), TIDY_ENTRY)?;
        let place_bytes = kernel.place_bytes() as u32;
        let blocks = |warps| Blocks::resident(self.stream.context(), &trace, place_bytes, warps);
        Ok(Code {
            small: blocks(1)?,
            large: blocks(LARGE_BLOCK_WARPS)?,
            trace,
            tidy,
        })
    }

    fn channel(&self) -> Result<Channel, RuntimeError> {
        if let Some(channel) = lock(&self.channels).pop() {
            return Ok(channel);
        }
        let context = self.stream.context();
        Ok(Channel {
            bays: (0..BAYS)
                .map(|_| Bay::new(context))
                .collect::<Result<_, _>>()?,
            downloaded: Pinned::new(context, 1 << 20)?,
        })
    }

    pub(crate) fn prepare_stream(&self, entry_point: &EntryPoint) -> Result<(), RuntimeError> {
        self.functions(entry_point, TIDY_ENTRY)?;
        let channel = self.channel()?;
        lock(&self.channels).push(channel);
        Ok(())
    }

    pub(crate) fn stream<S: Stream, E: From<RuntimeError>>(
        &self,
        stream: &S,
        progress: &Progress,
        receive: impl FnMut(Yield<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let code = self.code(stream.kernel())?;
        let mut channel = self.channel()?;
        // The tables were uploaded on this stream, and the launches use others.
        self.stream.synchronize().map_err(RuntimeError::from)?;
        let outcome = channel.run(&code, stream, progress, receive);
        if outcome.is_err() {
            // Launches that are under way still read the tables.
            self.stream
                .context()
                .synchronize()
                .map_err(RuntimeError::from)?;
        }
        lock(&self.channels).push(channel);
        outcome
    }
}
