//! The plasma solver's kernels on one GPU, against the CPU and the reference.

use photora_atomic::AtomicData;
use photora_plasma::ions::workloads::Agreement;
use photora_plasma::spectrum::workloads::Comparison;
use photora_plasma::{ions, spectrum};
use photora_runtime::{Device, Progress};

/// A kernel that fails is a finding, and does not keep the others from being checked.
pub fn check(device: &Device, report: &mut dyn FnMut(bool, &str)) {
    let (data, progress) = (AtomicData::built_in(), Progress::silent());
    let mut judge = |name: &str, error: f64, limit: f64| {
        report(
            error <= limit,
            &format!("plasma, {name}: {error:.1e}, where {limit:.0e} is allowed"),
        );
    };
    let of_ions = ions::workloads::check_device(device, &data, &progress).map(|agreements| {
        for Agreement {
            name,
            difference,
            limit,
        } in agreements
        {
            judge(&name, difference, limit);
        }
    });
    let of_spectra =
        spectrum::workloads::check_device(device, &data, &progress).map(|comparisons| {
            for Comparison { name, error, limit } in comparisons {
                judge(&name, error, limit);
            }
        });
    for (name, outcome) in [("ions", of_ions), ("spectra", of_spectra)] {
        if let Err(error) = outcome {
            report(false, &format!("plasma, {name}: {error}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use photora_runtime::{Device, DeviceChoice};

    #[test]
    fn the_cpu_passes_in_place_of_a_gpu() {
        let (cpu, mut findings) = (Device::open(DeviceChoice::Cpu, None).unwrap(), 0);
        super::check(&cpu, &mut |agrees, finding| {
            assert!(agrees, "{finding}");
            findings += 1;
        });
        assert!(findings >= 12);
    }
}
