//! Every reader and writer, through the crate's public interface.

mod arrays;
mod folders;
mod gdml;
mod ionmix;
mod kinetic;
mod limits;
mod meshes;
mod mutations;
mod plasma;
mod tables;

use std::io::Write;
use std::path::{Path, PathBuf};

use photora_formats::FormatError;
use proptest::test_runner::{Config, RngSeed};

/// The same cases in every run, unless `PROPTEST_RNG_SEED` asks for others.
fn seeded(cases: u32) -> Config {
    let mut config = Config::with_cases(cases);
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.failure_persistence = None;
    config
}

/// Says that a test is skipped for lack of something, or fails if `variable` is set.
fn skip(lacking: &str, variable: &str) {
    assert!(
        std::env::var_os(variable).is_none(),
        "{lacking} is missing, and {variable} is set"
    );
    // Written past the test harness's capture, so that a passing run shows it too.
    let _ = writeln!(std::io::stderr(), "skipped: {lacking} is missing");
}

/// Reference data that may not be distributed, if they are there.
fn shared(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared")
        .join(relative);
    if !path.exists() {
        skip(&format!("../shared/{relative}"), "PHOTORA_REQUIRE_SHARED");
    }
    Some(path).filter(|path| path.exists())
}

/// Gives `bytes` to a reader as a file.
fn read_as<T>(
    bytes: impl AsRef<[u8]>,
    read: impl Fn(&Path) -> Result<T, FormatError>,
) -> Result<T, FormatError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    read(file.path())
}

/// Gives a reader a file too large to be checked in memory: `start`, and then a hole.
fn read_large<T>(
    start: impl AsRef<[u8]>,
    read: impl Fn(&Path) -> Result<T, FormatError>,
) -> Result<T, FormatError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), start).unwrap();
    file.as_file().set_len(1000 << 20).unwrap();
    let (result, files) = photora_formats::watch_reads(|| read(file.path()));
    assert!(files.is_empty(), "the file was read whole");
    result
}

#[track_caller]
fn assert_refused<T>(result: Result<T, FormatError>, line: Option<usize>, cause: &str) {
    let Err(error) = result else {
        panic!("accepted, but expected: {cause}")
    };
    assert!(
        error.line == line && error.cause.contains(cause),
        "{error}; expected line {line:?}: {cause}"
    );
}

#[track_caller]
fn assert_close(got: &[f64], expected: &[f64]) {
    let close = |(got, expected): (&f64, &f64)| (got - expected).abs() <= 1e-12 * expected.abs();
    assert!(
        got.len() == expected.len() && got.iter().zip(expected).all(close),
        "{got:?}, expected {expected:?}"
    );
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// `text` in each encoding and with each line end that the readers accept.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
        gzip(text.as_bytes()),
    ]
}
