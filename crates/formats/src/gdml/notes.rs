//! Warnings, and suggestions for misspelt words.

use photora_detector::{DetectorError, Origin, without_address};

/// How many warnings are given in full.
const MAX_WARNINGS: usize = 50;

/// Each cause once, at its first place.
#[derive(Default)]
pub(super) struct Warnings {
    given: Vec<DetectorError>,
    left_out: usize,
}

impl Warnings {
    pub fn add(&mut self, origin: &Origin, cause: impl Into<String>) {
        let warning = origin.error(cause);
        if self.given.iter().any(|given| given.cause == warning.cause) {
            return;
        }
        if self.given.len() < MAX_WARNINGS {
            self.given.push(warning);
        } else {
            self.left_out += 1;
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        let mut lines: Vec<_> = self.given.iter().map(ToString::to_string).collect();
        if self.left_out > 0
            && let Some(file) = &self.given[0].origin.file
        {
            lines.push(format!(
                "{}: and {} more warnings",
                file.display(),
                self.left_out
            ));
        }
        lines
    }
}

/// The word of `known` that `written` most probably means, if any is near.
pub(super) fn nearest<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let plain = |word: &str| without_address(word).to_lowercase().replace("g4_", "");
    let meant = plain(written);
    if meant.len() > 100 {
        return None;
    }
    let allowed = ((meant.len() + 1) / 4).min(2);
    let distances = known.into_iter().filter_map(|word| {
        let other = plain(word);
        (other.len().abs_diff(meant.len()) <= allowed)
            .then(|| (strsim::osa_distance(&meant, &other), word))
    });
    distances
        .min()
        .filter(|near| near.0 <= allowed)
        .map(|near| near.1)
}

/// The end of a message that offers the nearest word, or nothing.
pub(super) fn suggestion<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(written, known).map_or_else(String::new, |word| {
        format!("; did you mean {}?", crate::error::excerpt(word))
    })
}
