//! From a case to its result: reading, the device, the solver, sweeps and saving.

use std::sync::Arc;
use std::time::{Duration, Instant};

use photora_formats::watch_reads;
use photora_runtime::{Checkpoint, Ends, Progress};

use crate::case::kinds::{Choice, Count, Text};
use crate::case::{Case, Node, Reading, Resolved, Table};
use crate::checkpoint::{Input, Saver};
use crate::error::{Error, ErrorKind, Result, printable};
use crate::results::{Destination, Results, Seconds, Stage, Summary, SweepRun, subfolder};
use crate::solver::{Job, SOLVERS, Session, Solver};
use crate::startup::{check_threads, open_device_while};
use crate::{Options, ase};

const COMMON_KEYS: [&str; 4] = ["solver", "title", "seed", "sweep"];
const TINY_CORE_SECONDS: f64 = 1.0;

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
    let mut stage = open_stage(options)?;
    let read = || check(&case, options);
    let is_tiny = |checked: &Result<(Plan, Input)>| match checked {
        Ok((first, _)) => is_tiny(&case, first),
        Err(_) => true,
    };
    let (device, checked) =
        open_device_while(options.device, options.threads, read, Some(&is_tiny));
    let ((first, input), device) = (checked?, device?);
    let inputs = Vec::from_iter(case.file.iter().chain(&input.paths).cloned());
    let mut saver = None;
    if let Some(stage) = &mut stage {
        stage.destination.inputs.clone_from(&inputs);
        let input = Arc::new(input);
        input.start_checksums();
        let resumes = options.resume && stage.has_checkpoint();
        if options.resume && !resumes {
            let finished = Results::open(stage.destination.folder).ok();
            if let Some(mut results) = finished.filter(|results| input.has_led_to(results)) {
                note(options, "this run has already ended; here is its result");
                results.inputs = inputs;
                return Ok(results);
            }
        }
        stage.destination.check()?;
        if !resumes {
            stage.clear()?;
        }
        let opened = Saver::open(stage.path().into(), input, options.checkpoint_every)?;
        saver = Some(Arc::new(opened));
        if resumes {
            note(
                options,
                &format!("going on from {}", stage.path().display()),
            );
        }
    }
    device.note().inspect(|text| note(options, text));

    let runner = Runner {
        case: &case,
        options,
        device,
        stage: stage.as_ref(),
        saver: saver.clone(),
    };
    let results = runner.run_all(first, start.elapsed() + case.loading_time);
    let results = results.and_then(|mut results| {
        results.inputs = inputs;
        results.summary.seconds.total = (start.elapsed() + case.loading_time).as_secs_f64();
        if let Some(stage) = &stage {
            results.summary.seconds.total = results.write(stage)?;
            results.moved_to(stage.destination.folder);
        }
        Ok(results)
    });
    results.map_err(|error| match &saver {
        Some(saver) => saver.stopped(error),
        None => error,
    })
}

/// Takes the result folder, and refuses at once one that cannot be used.
fn open_stage(options: &Options) -> Result<Option<Stage<'_>>> {
    let Some(folder) = &options.out else {
        return match options.resume {
            true => Err(Error::input("a run can only be resumed in a result folder")
                .help("name it with --out or, in a library, the option `out`")),
            false => Ok(None),
        };
    };
    let stage = Stage::open(Destination {
        folder,
        replace: options.force,
        inputs: Vec::new(),
    })?;
    if !options.resume {
        stage.check_afresh()?;
    }
    Ok(Some(stage))
}

fn note(options: &Options, text: &str) {
    if options.progress {
        let line = format!("note: {text}\n");
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }
}

/// Whether a few cores would end before a GPU has started. The input alone decides, and neither a
/// clock nor the number of threads, so that `auto` gives the same bits every time.
fn is_tiny(case: &Case, first: &Plan) -> bool {
    let runs = case.sweep.as_ref().map_or(1, |sweep| sweep.values.len());
    runs as f64 * first.job.core_seconds() < TINY_CORE_SECONDS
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
/// since meshes can be large.
fn check(case: &Case, options: &Options) -> Result<(Plan, Input)> {
    let values = case.sweep.as_ref().map_or(&[][..], |sweep| &sweep.values);
    check_sizes(case, values, options)?;
    let mut input = Input::new(case);
    let mut read_one = |value| {
        let (plan, files) = watch_reads(|| read(case, value, options).map_err(in_sweep(value)));
        plan.inspect(|plan| input.add_run(&plan.resolved, files))
    };
    let first = read_one(values.first())?;
    for value in values.iter().skip(1) {
        progress(options, None).check()?;
        read_one(Some(value))?;
    }
    Ok((first, input))
}

/// Refuses a sweep whose shape is too large at any value, before the cells of another are filled.
/// The last value comes first, since most sweeps ascend.
fn check_sizes(case: &Case, values: &[Node], options: &Options) -> Result<()> {
    let mut sizes = ase::SizeCheck::default();
    let (earlier, last) = values.split_at(values.len().saturating_sub(1));
    for value in last.iter().chain(earlier) {
        progress(options, None).check()?;
        let mut check = || {
            let document = document_with(case, Some(value))?;
            let reading = Reading::new(None, options);
            match open_root(&reading, &document)? {
                (solver, root) if solver.name == ase::SOLVER.name => sizes.check(&root),
                _ => Ok(()),
            }
        };
        check().map_err(in_sweep(Some(value)))?;
    }
    Ok(())
}

/// Says in an error which value of a sweep met it.
fn in_sweep(value: Option<&Node>) -> impl Fn(Error) -> Error {
    move |error| match value.filter(|_| error.kind() != ErrorKind::Interrupted) {
        Some(value) => error.help(format!("the sweep's value was {}", value.label())),
        None => error,
    }
}

/// The case, with its sweep's key set to `swept`.
fn document_with(case: &Case, swept: Option<&Node>) -> Result<Node> {
    let mut document = case.document.clone();
    if let (Some(sweep), Some(value)) = (&case.sweep, swept) {
        document.set(&sweep.path, value.clone())?;
    }
    Ok(document)
}

fn open_root<'a>(reading: &'a Reading, document: &'a Node) -> Result<(&'static Solver, Table<'a>)> {
    let root = reading.root(document)?;
    let names: Vec<_> = SOLVERS.iter().map(|solver| solver.name).zip(0..).collect();
    let solver = &SOLVERS[root.or("solver", Choice(&names), 0)?];
    Ok((solver, root.only(&[solver.keys, &COMMON_KEYS].concat())?))
}

fn read(case: &Case, swept: Option<&Node>, options: &Options) -> Result<Plan> {
    let document = document_with(case, swept)?;
    let reading = Reading::new(swept.map(|value| &value.place), options);
    let (solver, root) = open_root(&reading, &document)?;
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
    saver: Option<Arc<Saver>>,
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
                None => (read(self.case, Some(node), self.options)?, Duration::ZERO),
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
        let start = Instant::now();
        let progress =
            progress(self.options, Some(step)).with_checkpoint(self.checkpoint(subfolder));
        progress.check()?;
        let output = plan.job.run(&Session {
            device: &self.device,
            progress: &progress,
            seed: plan.seed,
            stage: self.stage,
            subfolder,
            saver: self.saver.as_deref(),
        });
        progress.finish();
        let mut output = output?;
        let mut summary = Summary::new(
            plan.solver,
            title,
            self.device.name(),
            plan.seed,
            plan.resolved.input,
        );
        let usage = self.device.take_usage();
        summary.devices = usage.shares.into_iter().map(Into::into).collect();
        output.warnings.extend(usage.warnings);
        summary.device_note = self.device.note().map(String::from);
        summary.seconds = Seconds {
            setup: (setup + output.setup_time).as_secs_f64(),
            solve: output.solve_time.as_secs_f64(),
            disk: output.disk_times.map(|[busy, _]| busy.as_secs_f64()),
            disk_wait: output.disk_times.map(|[_, waited]| waited.as_secs_f64()),
            total: (setup + start.elapsed()).as_secs_f64(),
        };
        if let Some(saver) = &self.saver {
            saver.sign(&mut summary);
            output.warnings.extend(saver.warning());
        }
        Ok(Results::new(summary, output))
    }

    /// A finished run of a sweep keeps its last state, from which its result is made anew.
    fn checkpoint(&self, subfolder: &str) -> Checkpoint {
        match (self.saver.clone(), subfolder) {
            (None, _) => Checkpoint::default(),
            (Some(saver), "") => Checkpoint::new(saver, "run".into(), Ends::Dropped),
            (Some(saver), name) => Checkpoint::new(saver, name.into(), Ends::Kept),
        }
    }
}

fn progress(options: &Options, label: Option<&str>) -> Progress {
    let shown = label
        .filter(|_| options.progress)
        .map_or_else(Progress::silent, Progress::on_stderr);
    shown.with_interrupt(options.interrupt.clone())
}
