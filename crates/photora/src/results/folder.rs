//! The result folder. A result appears whole or not at all, and replaces nothing but the files that
//! an earlier result lists as its own.

use std::cell::OnceCell;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::summary::{self, SUMMARY_FILE};
use crate::error::{Error, Result};

/// Where a result is to go, and on which terms.
pub(crate) struct Destination<'a> {
    pub folder: &'a Path,
    /// Whether an earlier result there may be replaced.
    pub replace: bool,
    /// The files that the run read, which must survive it.
    pub inputs: &'a [PathBuf],
}

/// The hidden folder in which a result is put together. It is made when it is first needed, and
/// goes away when this is dropped.
pub(crate) struct Stage<'a> {
    pub destination: Destination<'a>,
    scratch: OnceCell<TempDir>,
}

impl<'a> Stage<'a> {
    pub fn new(destination: Destination<'a>) -> Result<Self> {
        destination.check()?;
        Ok(Self {
            destination,
            scratch: OnceCell::new(),
        })
    }

    /// The folder that becomes `subfolder` of the result; that may be empty.
    pub fn folder(&self, subfolder: &str) -> Result<PathBuf> {
        let scratch = match self.scratch.get() {
            Some(scratch) => scratch,
            None => {
                let made = self.destination.scratch()?;
                self.scratch.get_or_init(|| made)
            }
        };
        let folder = scratch.path().join(FRESH).join(subfolder);
        fs::create_dir_all(&folder).map_err(|error| self.destination.failure(&error))?;
        Ok(folder)
    }

    /// Moves these files, which have been written to [`Self::folder`], into place.
    pub fn commit(self, files: &[String]) -> Result<()> {
        self.scratch
            .into_inner()
            .map_or(Ok(()), |scratch| self.destination.commit(files, scratch))
    }
}

impl Destination<'_> {
    /// Refuses now what [`Stage::commit`] would refuse after the work is done.
    pub fn check(&self) -> Result<()> {
        self.replaceable_files()?;
        self.scratch().map(drop)
    }

    /// Moves `files` from `scratch` into place.
    fn commit(&self, files: &[String], scratch: TempDir) -> Result<()> {
        let fresh = scratch.path().join(FRESH);
        // Looked at anew, since another run may have finished meanwhile.
        let earlier = self.replaceable_files()?;
        if !self.folder.exists() {
            return rename(&fresh, self.folder).map_err(|error| self.failure(&error));
        }
        if let Some(file) = files
            .iter()
            .find(|file| !earlier.contains(file) && self.is_taken(file))
        {
            let path = self.folder.join(file);
            return Err(Error::input(format!(
                "{} is in the way, and is no part of a result",
                path.display()
            ))
            .help("move it, or choose another folder"));
        }
        self.exchange(&earlier, files, scratch)
    }

    /// Swaps the files one by one, or undoes it all. The summary leaves first and comes last, so that
    /// a folder with a summary always holds the whole result.
    fn exchange(&self, earlier: &[String], files: &[String], scratch: TempDir) -> Result<()> {
        let (old, new) = (scratch.path().join("old"), scratch.path().join(FRESH));
        let leaving = earlier
            .iter()
            .rev()
            .map(|file| (self.folder.join(file), old.join(file)));
        let coming = files
            .iter()
            .map(|file| (new.join(file), self.folder.join(file)));
        let moves: Vec<_> = leaving.chain(coming).collect();
        for (done, (from, to)) in moves.iter().enumerate() {
            let Err(error) = rename(from, to) else {
                continue;
            };
            let restored = moves[..done]
                .iter()
                .rev()
                .all(|(from, to)| rename(to, from).is_ok());
            return Err(match restored {
                true => self.failure(&error),
                false => self.failure(&error).help(format!(
                    "the earlier files are in {}",
                    scratch.keep().display()
                )),
            });
        }
        for subfolder in earlier
            .iter()
            .filter_map(|file| Some(file.rsplit_once('/')?.0))
        {
            // This succeeds only for a folder that is now empty.
            let _ = fs::remove_dir(self.folder.join(subfolder));
        }
        Ok(())
    }

    /// The files of the earlier result, the summary last; an error if the folder may not be written to.
    fn replaceable_files(&self) -> Result<Vec<String>> {
        let shown = self.folder.display();
        if self.folder.as_os_str().is_empty() {
            return Err(Error::input("the result folder needs a name"));
        }
        if self.folder.symlink_metadata().is_err() {
            return Ok(Vec::new());
        }
        let mut entries = fs::read_dir(self.folder).map_err(|error| {
            Error::input(format!("{shown} cannot be the result folder: {error}"))
        })?;
        if !entries.any(|entry| !entry.is_ok_and(|entry| is_scratch(&entry))) {
            return Ok(Vec::new());
        }
        let listed = summary::read(self.folder).map(|summary| summary.files);
        if !self.replace {
            return Err(match listed {
                Ok(_) => Error::input(format!("{shown} already holds a result"))
                    .help("add --force to replace it, or choose another folder with --out"),
                Err(_) => Error::input(format!("{shown} exists and is not empty")).help(
                    "choose another folder with --out, or add --force to write beside its files",
                ),
            });
        }
        let mut files = listed.unwrap_or_default();
        files.retain(|file| self.is_plain_file(file));
        if let Some(file) = [SUMMARY_FILE, "report.html"]
            .iter()
            .find(|file| self.is_taken(file) && files.is_empty())
        {
            return Err(Error::input(format!(
                "{shown} holds a {file} that is no part of a Photora result"
            ))
            .help("move it, or choose another folder"));
        }
        let inputs: Vec<_> = self
            .inputs
            .iter()
            .filter_map(|input| input.canonicalize().ok())
            .collect();
        let is_input = |file: &&String| {
            self.folder
                .join(file)
                .canonicalize()
                .is_ok_and(|path| inputs.contains(&path))
        };
        if let Some(file) = files.iter().find(is_input) {
            return Err(Error::input(format!(
                "this run reads {file} from the result that it would replace in {shown}"
            ))
            .help("choose another folder with --out"));
        }
        Ok(files)
    }

    /// Whether `file` is a regular file, reached through no link.
    fn is_plain_file(&self, file: &str) -> bool {
        let kind = |path: &Path| {
            self.folder
                .join(path)
                .symlink_metadata()
                .map(|metadata| metadata.file_type())
        };
        let mut subfolders = Path::new(file)
            .ancestors()
            .skip(1)
            .filter(|path| !path.as_os_str().is_empty());
        kind(Path::new(file)).is_ok_and(|kind| kind.is_file())
            && subfolders.all(|path| kind(path).is_ok_and(|kind| kind.is_dir()))
    }

    fn is_taken(&self, file: &str) -> bool {
        self.folder.join(file).symlink_metadata().is_ok()
    }

    /// A hidden folder on the result's file system, which goes away when it is dropped.
    fn scratch(&self) -> Result<TempDir> {
        let nearest = self
            .folder
            .ancestors()
            .find(|path| path.exists())
            .unwrap_or(Path::new("."));
        tempfile::Builder::new()
            .prefix(SCRATCH_PREFIX)
            .tempdir_in(nearest)
            .map_err(|error| {
                Error::input(format!(
                    "cannot write to {}: {}",
                    self.folder.display(),
                    error.kind()
                ))
            })
    }

    pub fn failure(&self, error: &io::Error) -> Error {
        let failure = Error::other(format!(
            "cannot write the result to {}: {error}",
            self.folder.display()
        ));
        match error.kind() {
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => failure
                .help("there is no room for it; free some, or choose another disk with --out"),
            _ => failure,
        }
    }
}

const SCRATCH_PREFIX: &str = ".photora-";
/// The part of the hidden folder that holds the new result.
const FRESH: &str = "new";

fn is_scratch(entry: &fs::DirEntry) -> bool {
    entry
        .file_name()
        .to_string_lossy()
        .starts_with(SCRATCH_PREFIX)
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if let Some(parent) = to.parent() {
        fs::create_dir_all(parent)?;
    }
    fs::rename(from, to)
}
