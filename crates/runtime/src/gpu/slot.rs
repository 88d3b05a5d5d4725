//! The streams and buffers of one launch at a time.

use super::GpuMemory;
use crate::RuntimeError;
use cudarc::driver::{
    CudaEvent, CudaFunction, CudaStream, DeviceRepr, LaunchConfig, PinnedHostSlice, PushKernelArg,
    result,
};
use photora_kernel_base::Kernel;
use photora_kernel_base::launch::{BLOCK_THREADS, Launch, Tiles};
use std::sync::Arc;

/// Room for the tiles of a launch: about a million threads, enough to fill any GPU.
const TILE_WORDS: usize = 1 << 25;
/// Room for its results.
const BATCH_WORDS: usize = 1 << 19;
/// Room for its list of batches.
const BATCH_LIST_BYTES: usize = 1 << 20;

/// A `#[repr(C)]` struct passed by value to an entry point.
#[repr(transparent)]
struct Argument<T>(T);

// SAFETY: only the launch structs of `kernels/base` are wrapped, which entry points take alike.
unsafe impl<T: Copy> DeviceRepr for Argument<T> {}

pub(super) struct Slot {
    tracing: Arc<CudaStream>,
    /// Adds up and downloads. It has priority, or the other slots' kernels would hold it up.
    collecting: Arc<CudaStream>,
    traced: CudaEvent,
    batch_list: GpuMemory,
    tile_words: GpuMemory,
    batch_words: GpuMemory,
    downloaded: PinnedHostSlice<f32>,
    /// The words that the last launch yields.
    expected_words: usize,
}

impl Slot {
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self, RuntimeError> {
        let context = stream.context();
        let tracing = context.new_stream()?;
        // SAFETY: floats need no initial value. No flags: the default is slow for the host to read.
        let downloaded = unsafe { context.alloc_pinned_with_flags(BATCH_WORDS, 0) }?;
        let slot = Self {
            collecting: context.new_stream_with_priority(-1)?,
            traced: context.new_event(None)?,
            batch_list: GpuMemory::new(&tracing, BATCH_LIST_BYTES)?,
            tile_words: GpuMemory::new(&tracing, 4 * TILE_WORDS)?,
            batch_words: GpuMemory::new(&tracing, 4 * BATCH_WORDS)?,
            tracing,
            downloaded,
            expected_words: 0,
        };
        slot.tracing.synchronize()?;
        Ok(slot)
    }

    /// Goes through an empty launch, since the driver sets streams and copies up on first use.
    pub fn warm_up(&mut self, add_up: &CudaFunction) -> Result<(), RuntimeError> {
        self.downloaded.as_mut_slice()?.fill(0.0);
        self.batch_list.upload(&[0; 4])?;
        let tiles = self.tiles(0, 0, 1);
        start(&self.tracing, add_up, tiles, 1)?;
        self.collect(add_up, 0, 0, 1)?;
        self.results().map(drop)
    }

    /// Starts as many of the leading `batches` as fit, and returns their number.
    pub fn launch<K: Kernel>(
        &mut self,
        [trace, add_up]: &[CudaFunction; 2],
        kernel: &K,
        batches: &[K::Batch],
    ) -> Result<usize, RuntimeError> {
        let first_tile = first_tiles(kernel, batches)?;
        let count = first_tile.len() - 1;
        let mut list: Vec<u8> = bytemuck::cast_slice(&batches[..count]).to_vec();
        let tiles_offset = list.len();
        list.extend_from_slice(bytemuck::cast_slice(&first_tile));
        self.batch_list.upload(&list)?;

        let tiles = self.tiles(tiles_offset, count, kernel.words());
        let launch = Launch {
            kernel: *kernel,
            batches: self.batch_list.view(0, count),
            tiles,
        };
        start(
            &self.tracing,
            trace,
            launch,
            first_tile[count] * kernel.threads_per_tile(),
        )?;
        self.collect(add_up, tiles_offset, count, kernel.words())?;
        Ok(count)
    }

    /// The tiles of `batches` batches, whose first tiles are listed from the byte `offset` on.
    fn tiles(&self, offset: usize, batches: usize, words: u32) -> Tiles<'_> {
        Tiles {
            first_tile: self.batch_list.view(offset, batches + 1),
            words,
            tile_words: self.tile_words.address,
            batch_words: self.batch_words.address,
        }
    }

    /// Starts to add up and download those tiles, once they are traced.
    fn collect(
        &mut self,
        add_up: &CudaFunction,
        offset: usize,
        batches: usize,
        words: u32,
    ) -> Result<(), RuntimeError> {
        self.expected_words = batches.max(1) * words as usize;
        self.traced.record(&self.tracing)?;
        self.collecting.wait(&self.traced)?;
        start(
            &self.collecting,
            add_up,
            self.tiles(offset, batches, words),
            self.expected_words as u32,
        )?;
        let results = &mut self.downloaded.as_mut_slice()?[..self.expected_words];
        // SAFETY: both ranges hold these words, and `results` waits before anything reads them.
        Ok(unsafe {
            result::memcpy_dtoh_async(
                results,
                self.batch_words.address,
                self.collecting.cu_stream(),
            )
        }?)
    }

    /// Waits for the launch, and returns the words of its batches.
    pub fn results(&self) -> Result<&[f32], RuntimeError> {
        self.collecting.synchronize()?;
        Ok(&self.downloaded.as_slice()?[..self.expected_words])
    }
}

pub(super) fn start<T: Copy>(
    stream: &CudaStream,
    function: &CudaFunction,
    argument: T,
    threads: u32,
) -> Result<(), RuntimeError> {
    let shape = LaunchConfig {
        grid_dim: (threads.div_ceil(BLOCK_THREADS), 1, 1),
        block_dim: (BLOCK_THREADS, 1, 1),
        shared_mem_bytes: 0,
    };
    start_blocks(stream, function, argument, shape)
}

/// The same for blocks of any shape.
pub(super) fn start_blocks<T: Copy>(
    stream: &CudaStream,
    function: &CudaFunction,
    argument: T,
    shape: LaunchConfig,
) -> Result<(), RuntimeError> {
    // SAFETY: the entry point takes this argument, whose views outlive the launch because the job
    // waits for it; a test keeps the PTX in step with the source.
    unsafe {
        stream
            .launch_builder(function)
            .arg(&Argument(argument))
            .launch(shape)
    }?;
    Ok(())
}

/// The first tile of each of the leading batches that fit one launch, then their number of tiles.
fn first_tiles<K: Kernel>(kernel: &K, batches: &[K::Batch]) -> Result<Vec<u32>, RuntimeError> {
    let words = kernel.words() as usize;
    let most_batches =
        (BATCH_WORDS / words).min(BATCH_LIST_BYTES / (size_of::<K::Batch>() + 4) - 1);
    let mut first_tile = vec![0];
    let mut tiles = 0;
    for batch in batches.iter().take(most_batches) {
        tiles += kernel.tiles(batch);
        if tiles as usize * words > TILE_WORDS {
            break;
        }
        first_tile.push(tiles);
    }
    if first_tile.len() == 1 {
        return Err(RuntimeError::Gpu(
            "one batch has more results than a launch can hold".to_owned(),
        ));
    }
    Ok(first_tile)
}
