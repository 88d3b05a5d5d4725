//! Choosing and opening a device, and running batches on it.

use crate::gpu::Gpu;
use crate::{Progress, RuntimeError, Stream, Yield, cpu};
use photora_kernel_base::launch::EntryPoint;
use photora_kernel_base::{Kernel, dispatch};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Arc;

/// More threads than this are a typing error, and would take minutes to start.
const MOST_THREADS: usize = 4096;

/// Which hardware the user asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The GPU if there is one, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The GPU, or an error.
    Gpu,
    /// All that is there. One device runs a job, so this picks as `Auto` does.
    All,
}

/// Where batches run. Clones share the device.
#[derive(Clone)]
pub struct Device {
    threads: Arc<ThreadPool>,
    pub(crate) gpu: Option<Arc<Gpu>>,
    note: Option<String>,
}

impl Device {
    /// Opens the device, with `threads` CPU threads (default: one for each core).
    pub fn open(choice: DeviceChoice, threads: Option<usize>) -> Result<Self, RuntimeError> {
        let count = threads.unwrap_or_else(cpu::core_count);
        if !(1..=MOST_THREADS).contains(&count) {
            return Err(RuntimeError::Threads(format!(
                "{count} is not in 1 to {MOST_THREADS}"
            )));
        }
        let threads = ThreadPoolBuilder::new()
            .num_threads(count)
            .build()
            .map_err(|error| RuntimeError::Threads(error.to_string()))?;
        let (gpu, note) = match choice {
            DeviceChoice::Cpu => (None, None),
            DeviceChoice::Gpu => (Some(Gpu::open(0)?), None),
            DeviceChoice::Auto | DeviceChoice::All => match Gpu::open(0) {
                Ok(gpu) => (Some(gpu), None),
                Err(error) => (None, Some(error.to_string())),
            },
        };
        Ok(Self {
            threads: Arc::new(threads),
            gpu: gpu.map(Arc::new),
            note,
        })
    }

    /// Opens the GPU with this number, counted from 0 in the order of [`list_devices`].
    pub fn open_gpu(number: usize) -> Result<Self, RuntimeError> {
        Ok(Self {
            gpu: Some(Arc::new(Gpu::open(number)?)),
            ..Self::open(DeviceChoice::Cpu, None)?
        })
    }

    /// This device's CPU threads alone, for small work on the host's copies of tables.
    pub fn host(&self) -> Self {
        Self {
            gpu: None,
            ..self.clone()
        }
    }

    /// The device's name, for the summary.
    pub fn name(&self) -> String {
        match (&self.gpu, self.threads.current_num_threads()) {
            (Some(gpu), _) => gpu.name().to_owned(),
            (None, 1) => format!("CPU, 1 thread, {}", dispatch::instruction_set()),
            (None, count) => format!("CPU, {count} threads, {}", dispatch::instruction_set()),
        }
    }

    /// Whether batches run on a GPU.
    pub fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// Why an automatic choice fell back to the CPU.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// Runs host code whose `rayon` calls should use this device's CPU threads.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.threads.install(work)
    }

    /// Compiles a kernel for the GPU now, so that the first [`Device::run`] need not.
    pub fn prepare(&self, entry_point: &EntryPoint) -> Result<(), RuntimeError> {
        self.gpu
            .as_ref()
            .map_or(Ok(()), |gpu| gpu.prepare(entry_point))
    }

    /// Runs `batches` and hands each one's number and words to `merge`, in order.
    ///
    /// The kernel's views must come from [`crate::Table`]s of this device. Only a bounded number of
    /// batches is unmerged at any time. `progress` is only checked for an interrupt.
    pub fn run<K: Kernel>(
        &self,
        kernel: &K,
        batches: &[K::Batch],
        progress: &Progress,
        merge: impl FnMut(usize, &[f32]) + Send,
    ) -> Result<(), RuntimeError> {
        match &self.gpu {
            Some(gpu) => gpu.run(kernel, batches, progress, merge),
            None => cpu::run(&self.threads, kernel, batches, progress, merge),
        }
    }

    /// Compiles a stream's kernel for the GPU now, so that the first [`Device::stream`] need not.
    pub fn prepare_stream(&self, entry_point: &EntryPoint) -> Result<(), RuntimeError> {
        self.gpu
            .as_ref()
            .map_or(Ok(()), |gpu| gpu.prepare_stream(entry_point))
    }

    /// Works through the items of `stream`, and hands what they yield to `receive`, in order.
    ///
    /// The kernel's views must come from [`crate::Table`]s of this device. Only a bounded amount is
    /// under way at any time, and several threads may stream at once. `progress` is only checked
    /// for an interrupt.
    pub fn stream<S: Stream, E: From<RuntimeError> + Send>(
        &self,
        stream: &S,
        progress: &Progress,
        receive: impl FnMut(Yield<'_>) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        match &self.gpu {
            Some(gpu) => gpu.stream(stream, progress, receive),
            None => crate::stream::on_cpu(&self.threads, stream, progress, receive),
        }
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name())
    }
}

/// A device of this machine.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// Its name.
    pub name: String,
    /// Whether it is a GPU.
    pub is_gpu: bool,
    /// Cores, memory and the like.
    pub detail: String,
}

/// The CPU, then every GPU.
pub fn list_devices() -> Vec<DeviceInfo> {
    let detail = format!(
        "{} cores, {}",
        cpu::core_count(),
        dispatch::instruction_set()
    );
    let mut devices = vec![DeviceInfo {
        name: "CPU".to_owned(),
        is_gpu: false,
        detail,
    }];
    devices.extend(Gpu::list());
    devices
}
