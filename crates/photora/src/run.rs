//! From a case to its result: reading, the device, the solver, sweeps and saving.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use photora_runtime::{DeviceChoice, Progress, RuntimeError};

use crate::case::kinds::{Choice, Count, Text};
use crate::case::{Case, Node, Reading, Resolved};
use crate::error::{Error, ErrorKind, Result, printable};
use crate::options::{Device, Options};
use crate::results::{Destination, Results, Seconds, Stage, Summary, SweepRun, subfolder};
use crate::solver::{Job, SOLVERS, Session};

const COMMON_KEYS: [&str; 4] = ["solver", "title", "seed", "sweep"];
const MOST_THREADS: usize = 4096;

/// Solves a case, or each case of a sweep.
///
/// A result that is not to be trusted is no error: see [`Results::status`].
pub fn run(case: &Case, options: &Options) -> Result<Results> {
    let start = Instant::now();
    check_threads(options.threads)?;
    let case = match options.seed {
        Some(seed) => case.clone().set("seed", &seed.to_string())?,
        None => case.clone(),
    };
    let destination = |inputs| {
        options.out.as_deref().map(|folder| Destination {
            folder,
            replace: options.force,
            inputs,
        })
    };
    destination(&[])
        .as_ref()
        .map_or(Ok(()), Destination::check)?;

    let (device, checked) =
        open_device_while(options.device, options.threads, || check(&case, options));
    let ((first, inputs), device) = (checked?, device?);
    let stage = destination(&inputs).map(Stage::new).transpose()?;
    if let Some(note) = device.note().filter(|_| options.progress) {
        let _ =
            std::io::Write::write_all(&mut std::io::stderr(), format!("note: {note}\n").as_bytes());
    }

    let runner = Runner {
        case: &case,
        options,
        device,
        stage: stage.as_ref(),
    };
    let mut results = runner.run_all(first, start.elapsed() + case.loading_time)?;
    results.summary.seconds.total = (start.elapsed() + case.loading_time).as_secs_f64();
    results.inputs.clone_from(&inputs);
    if let Some(stage) = stage {
        let folder = stage.destination.folder;
        results.summary.seconds.total = results.write(stage, &progress(options, None))?;
        results.moved_to(folder);
    }
    Ok(results)
}

pub(crate) fn check_threads(threads: Option<usize>) -> Result<()> {
    match threads {
        None | Some(1..=MOST_THREADS) => Ok(()),
        Some(_) => Err(Error::input(format!(
            "the number of threads must be from 1 to {MOST_THREADS}"
        ))),
    }
}

/// A GPU takes a few tenths of a second to start, which hides the reading.
pub(crate) fn open_device_while<T>(
    device: Device,
    threads: Option<usize>,
    read: impl FnOnce() -> T,
) -> (Result<photora_runtime::Device, RuntimeError>, T) {
    std::thread::scope(|scope| {
        let opening = scope.spawn(|| photora_runtime::Device::open(choice(device), threads));
        let read = read();
        let opened = opening.join();
        (
            opened.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            read,
        )
    })
}

/// One case that has been read and found sound.
struct Plan {
    job: Box<dyn Job>,
    solver: &'static str,
    title: String,
    seed: u64,
    resolved: Resolved,
}

/// Reads every case of a sweep, so that none fails on its input after hours. Only the first is kept,
/// since meshes can be large. Also gives all the files read.
fn check(case: &Case, options: &Options) -> Result<(Plan, Vec<PathBuf>)> {
    let values = case.sweep.as_ref().map_or(&[][..], |sweep| &sweep.values);
    let first = read(case, values.first()).map_err(in_sweep(values.first()))?;
    let mut inputs: Vec<_> = case
        .file
        .iter()
        .chain(&first.resolved.paths)
        .cloned()
        .collect();
    for value in values.iter().skip(1) {
        progress(options, None).check()?;
        inputs.extend(
            read(case, Some(value))
                .map_err(in_sweep(Some(value)))?
                .resolved
                .paths,
        );
    }
    Ok((first, inputs))
}

/// Says in an error which value of a sweep met it.
fn in_sweep(value: Option<&Node>) -> impl Fn(Error) -> Error {
    move |error| match value.filter(|_| error.kind() != ErrorKind::Interrupted) {
        Some(value) => error.help(format!("the sweep's value was {}", value.label())),
        None => error,
    }
}

/// Reads the case, with its sweep's key set to `swept`.
fn read(case: &Case, swept: Option<&Node>) -> Result<Plan> {
    let mut document = case.document.clone();
    if let (Some(sweep), Some(value)) = (&case.sweep, swept) {
        document.set(&sweep.path, value.clone())?;
    }
    let reading = Reading::watching(swept.map(|value| &value.place));
    let root = reading.root(&document)?;
    let names: Vec<_> = SOLVERS.iter().map(|solver| solver.name).zip(0..).collect();
    let solver = &SOLVERS[root.or("solver", Choice(&names), 0)?];
    let root = root.only(&[solver.keys, &COMMON_KEYS].concat())?;
    let title = root.or("title", Text, case.name().into())?;
    let seed = root.or("seed", Count(0, u64::MAX), 0)?;
    let job = (solver.read)(&root)?;
    Ok(Plan {
        job,
        solver: solver.name,
        title,
        seed,
        resolved: reading.finish(&document)?,
    })
}

struct Runner<'a> {
    case: &'a Case,
    options: &'a Options,
    device: photora_runtime::Device,
    stage: Option<&'a Stage<'a>>,
}

impl Runner<'_> {
    /// `setup` is the time spent so far.
    fn run_all(&self, first: Plan, setup: Duration) -> Result<Results> {
        let Some(sweep) = &self.case.sweep else {
            let title = first.title.clone();
            return self.run_one(first, title, "solving", "", setup);
        };
        let (title, mut first) = (first.title.clone(), Some(first));
        let mut runs = Vec::new();
        for (index, node) in sweep.values.iter().enumerate() {
            let start = Instant::now();
            let (plan, earlier) = match first.take() {
                Some(plan) => (plan, setup),
                None => (read(self.case, Some(node))?, Duration::ZERO),
            };
            let (label, value) = (node.label(), plan.resolved.watched.clone());
            let title = format!("{}, {} = {label}", plan.title, sweep.key());
            let step = format!(
                "{}/{} ({})",
                index + 1,
                sweep.values.len(),
                printable(&label)
            );
            let folder = subfolder(index, sweep.values.len());
            let results = self.run_one(plan, title, &step, &folder, earlier + start.elapsed());
            runs.push(SweepRun {
                label,
                value,
                results: results.map_err(in_sweep(Some(node)))?,
            });
        }
        Ok(Results::of_sweep(&title, &sweep.key(), runs))
    }

    fn run_one(
        &self,
        plan: Plan,
        title: String,
        step: &str,
        subfolder: &str,
        setup: Duration,
    ) -> Result<Results> {
        let (start, progress) = (Instant::now(), progress(self.options, Some(step)));
        progress.check()?;
        let output = plan.job.run(&Session {
            device: &self.device,
            progress: &progress,
            seed: plan.seed,
            stage: self.stage,
            subfolder,
        });
        progress.finish();
        let output = output?;
        let mut summary = Summary::new(
            plan.solver,
            title,
            self.device.name(),
            plan.seed,
            plan.resolved.input,
        );
        summary.device_note = self.device.note().map(String::from);
        summary.seconds = Seconds {
            setup: (setup + output.setup_time).as_secs_f64(),
            solve: output.solve_time.as_secs_f64(),
            disk: output.disk_times.map(|[busy, _]| busy.as_secs_f64()),
            disk_wait: output.disk_times.map(|[_, waited]| waited.as_secs_f64()),
            total: (setup + start.elapsed()).as_secs_f64(),
        };
        Ok(Results::new(summary, output))
    }
}

fn progress(options: &Options, label: Option<&str>) -> Progress {
    let shown = label
        .filter(|_| options.progress)
        .map_or_else(Progress::silent, Progress::on_stderr);
    shown.with_interrupt(options.interrupt.clone())
}

fn choice(device: Device) -> DeviceChoice {
    match device {
        Device::Auto => DeviceChoice::Auto,
        Device::Cpu => DeviceChoice::Cpu,
        Device::Gpu => DeviceChoice::Gpu,
        Device::All => DeviceChoice::All,
    }
}
