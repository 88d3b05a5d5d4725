//! The local files that a file includes, within one limit on the size of all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use photora_detector::Origin;

use crate::error::excerpt;
use crate::gdml::{MAX_BYTES, Result};

/// Not an `Rc<str>`, to make which would copy a large text.
pub(in crate::gdml) type Text = Rc<String>;

pub(in crate::gdml) struct Includes {
    /// The size of the outermost file and of all that have been included.
    bytes: usize,
    /// What has been read in looking ahead, so that no file is read twice.
    kept: HashMap<PathBuf, Text>,
    is_looking_ahead: bool,
}

impl Includes {
    pub fn new(outermost_bytes: usize) -> Self {
        Self {
            bytes: outermost_bytes,
            kept: HashMap::new(),
            is_looking_ahead: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether a file has been refused for the size of all.
    pub fn are_too_large(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    /// Does `work`, whose files are kept and will count anew when they are included again.
    pub fn looking_ahead<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let bytes = self.bytes;
        self.is_looking_ahead = true;
        let value = work(self);
        (self.bytes, self.is_looking_ahead) = (bytes, false);
        value
    }

    /// The text of a file that is included at `at`.
    pub fn text(&mut self, file: &Path, at: &Origin) -> Result<Text> {
        let text = match self.kept.remove(file) {
            Some(text) => Some(text),
            None => read_within(file, MAX_BYTES.saturating_sub(self.bytes), at)?,
        };
        self.bytes += text.as_ref().map_or(MAX_BYTES + 1, |text| text.len());
        let Some(text) = text.filter(|_| !self.are_too_large()) else {
            return Err(at.error(format!(
                "cannot include {}: with it, the files are larger than the limit of {} MiB",
                file.display(),
                MAX_BYTES >> 20
            )));
        };
        if self.is_looking_ahead {
            self.kept.insert(file.into(), text.clone());
        }
        Ok(text)
    }
}

/// The text of `file`, unless it has more than `most_bytes`.
fn read_within(file: &Path, most_bytes: usize, at: &Origin) -> Result<Option<Text>> {
    // Reading a pipe or a device might never end.
    if file.exists() && !file.is_file() {
        return Err(at.error(format!(
            "cannot include {}: it is not a plain file",
            file.display()
        )));
    }
    match crate::read_text(file, most_bytes as u64) {
        Ok(text) => Ok(Some(text.into())),
        Err(error) if error.is_about_size() => Ok(None),
        Err(error) => Err(at.error(format!("cannot include {error}"))),
    }
}

/// The file that a `<file>` at `at` names, and a path that is the same however it is named.
pub(in crate::gdml) fn module_paths(written: &str, at: &Origin) -> Result<[PathBuf; 2]> {
    let mut file = local_path(written, at)?;
    // Geant4 looks in the working folder only.
    if !file.exists() && Path::new(written).exists() {
        file = written.into();
    }
    let identity = file.canonicalize().unwrap_or_else(|_| file.clone());
    Ok([file, identity])
}

/// The file that `written` means in the file of `at`. Nothing is fetched from a network.
pub(super) fn local_path(written: &str, at: &Origin) -> Result<PathBuf> {
    let path = written
        .strip_prefix("file://")
        .filter(|path| path.starts_with('/'))
        .unwrap_or(written);
    let names_a_host = path
        .bytes()
        .take_while(|byte| b"/\\".contains(byte))
        .count()
        >= 2;
    if path.contains("://") || names_a_host {
        return Err(at.error(format!(
            "{} is not a local file; download it, and give its path",
            excerpt(written)
        )));
    }
    let folder = at.file.as_deref().and_then(Path::parent);
    Ok(folder.unwrap_or(Path::new("")).join(path))
}
