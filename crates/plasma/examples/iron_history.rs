//! Times iron cells on one core, and prints JSON for `benchmarks/ions_against_scipy.py`.

use photora_atomic::{AtomicData, Element};
use photora_plasma::ions::{exact, workloads};
use photora_runtime::{Device, DeviceChoice, Progress};

const CELLS: usize = 2048;
const STEPS: usize = 1000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::open(DeviceChoice::Cpu, Some(1))?;
    let data = AtomicData::built_in();
    let iron = Element::from_symbol("Fe").ok_or("iron is missing")?;
    let timing =
        workloads::time_history(&device, &data, &[iron], CELLS, STEPS, &Progress::silent())?;
    let samples = timing.samples.iter().map(|(cell, fractions)| {
        let factor = workloads::temperature_factor(*cell);
        let rates: Vec<_> = workloads::cooling_temperatures_k(STEPS)
            .into_iter()
            .map(|temperature_k| exact::edge_rates(&data, iron, temperature_k * factor))
            .collect();
        format!(r#"{{"fractions": {fractions:?}, "rates": {rates:?}}}"#)
    });
    println!(
        r#"{{"device": "{}", "seconds_per_step": {:e}, "tau": {:e}, "samples": [{}]}}"#,
        device.name(),
        timing.seconds / (CELLS * STEPS) as f64,
        workloads::STEP_TAU_S_PER_CM3,
        samples.collect::<Vec<_>>().join(", ")
    );
    Ok(())
}
