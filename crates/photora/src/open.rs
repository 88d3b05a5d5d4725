//! What solvers that stay open have in common: a case that is read while a device starts.

use photora_runtime::{Device, Progress};

use crate::case::kinds::{Choice, Count, Text};
use crate::case::{Case, Reading, Table};
use crate::device::DeviceInUse;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::solver::Solver;
use crate::startup::{check_threads, open_device_while};

/// What an open solver runs with.
pub(crate) struct Opened {
    pub device: Device,
    pub in_use: DeviceInUse,
    pub progress: Progress,
    pub seed: u64,
}

/// Reads the common keys of a case for `solver`, leaves its own to `read`, and refuses any that stay unread.
pub(crate) fn open<T>(
    case: &Case,
    options: &Options,
    solver: &Solver,
    read: fn(&Table<'_>) -> Result<T>,
) -> Result<(T, Opened)> {
    check_threads(options.threads)?;
    if case.sweep.is_some() {
        return Err(Error::input("a solver that stays open has no sweep"));
    }
    let read_all = || -> Result<(T, u64)> {
        let reading = Reading::new(None, options);
        let root = reading.root(&case.document)?;
        root.get("solver", Choice(&[(solver.name, ())]))?;
        let root = root.only(&[solver.keys, &["solver", "title", "seed"]].concat())?;
        root.get("title", Text)?;
        let seed = root.or("seed", Count(0, u64::MAX), 0)?;
        let own = read(&root)?;
        reading.finish(&case.document)?;
        Ok((own, seed))
    };
    let (device, all) = open_device_while(options.device, options.threads, read_all, None);
    let ((own, seed), device) = (all?, device?);
    let opened = Opened {
        in_use: DeviceInUse::of(&device),
        device,
        progress: Progress::silent().with_interrupt(options.interrupt.clone()),
        seed: options.seed.unwrap_or(seed),
    };
    Ok((own, opened))
}
