//! The plasma solver's benchmarks, with the built-in atomic model. Each is printed as it ends, with its error.

use photora_atomic::AtomicData;
use photora_plasma::ions::workloads::{benchmark_elements, time_history};
use photora_plasma::spectrum::workloads::{Timing, time_batch, time_sum};
use photora_runtime::{Device, Progress};

use super::flags::BenchFlags;
use super::{Figures, Outcome, peak_memory_megabytes};

const BATCH_BINS: usize = 100_000;
const STEPS: usize = 1000;
const SUM_BINS: usize = 10_000;
const SUM_SIDE: usize = 128;

/// A workload that fails does not keep the others from being measured.
pub fn measure(flags: &BenchFlags, figures: &mut Figures) -> Outcome {
    let (device, data) = (flags.open_device()?, AtomicData::built_in());
    let outcomes = [batch, history, sum].map(|workload| workload(&device, &data, figures));
    if let Some(megabytes) = peak_memory_megabytes() {
        figures.add(
            "peak memory of this process",
            &device.name(),
            megabytes,
            "MB",
        );
    }
    outcomes.into_iter().collect()
}

fn batch(device: &Device, data: &AtomicData, figures: &mut Figures) -> Outcome {
    let cells = if device.is_gpu() { 2048 } else { 256 };
    let timing = time_batch(device, data, BATCH_BINS, cells, &Progress::silent())?;
    let pairs = timing.level_bin_pairs as f64;
    let name = format!("{cells} spectra of {BATCH_BINS} bins and {pairs:.2e} level-bin pairs");
    figures.add(
        &format!("{name}, each"),
        &device.name(),
        1e3 * timing.solve_s / cells as f64,
        "ms",
    );
    add_details(&name, &timing, device, figures);
    Ok(())
}

fn history(device: &Device, data: &AtomicData, figures: &mut Figures) -> Outcome {
    let (cells, elements) = (
        if device.is_gpu() { 1_000_000 } else { 2048 },
        benchmark_elements(),
    );
    let timing = time_history(device, data, &elements, cells, STEPS, &Progress::silent())?;
    let name = format!(
        "{cells} cells of {} elements over {STEPS} steps",
        elements.len()
    );
    figures.add(&name, &device.name(), timing.seconds, "s");
    figures.add(
        &format!("{name}, tables"),
        &device.name(),
        timing.setup_seconds,
        "s",
    );
    figures.add(
        &format!("{name}, largest error of a fraction"),
        &device.name(),
        1e6 * timing.worst_error,
        "ppm",
    );
    Ok(())
}

fn sum(device: &Device, data: &AtomicData, figures: &mut Figures) -> Outcome {
    let timing = time_sum(device, data, SUM_BINS, SUM_SIDE.pow(3), &Progress::silent())?;
    let name = format!("sum of {SUM_SIDE}^3 cells on {SUM_BINS} bins");
    figures.add(&name, &device.name(), timing.solve_s, "s");
    add_details(&name, &timing, device, figures);
    Ok(())
}

fn add_details(name: &str, timing: &Timing, device: &Device, figures: &mut Figures) {
    figures.add(
        &format!("{name}, tables"),
        &device.name(),
        timing.setup_s,
        "s",
    );
    figures.add(
        &format!("{name}, largest relative error"),
        &device.name(),
        1e6 * timing.error,
        "ppm",
    );
}
