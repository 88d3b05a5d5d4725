//! Opens a report in headless Chromium.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The flags for WebGL without a graphics card.
pub const SOFTWARE_WEBGL: &[&str] = &["--enable-unsafe-swiftshader"];

fn chromium() -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let found = std::env::split_paths(&folders)
        .flat_map(|folder| names.map(|name| folder.join(name)))
        .find(|program| program.is_file());
    if found.is_none() {
        assert!(
            std::env::var_os("PHOTORA_REQUIRE_CHROMIUM").is_none(),
            "chromium is not on the PATH, and PHOTORA_REQUIRE_CHROMIUM is set"
        );
        // Written past the test harness's capture, so that a passing run shows it too.
        let _ =
            std::io::Write::write_all(&mut std::io::stderr(), b"skipped: chromium is missing\n");
    }
    found
}

/// Whether a file that this process has made belongs to root.
#[cfg(unix)]
fn is_root(own_file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    own_file.metadata().is_ok_and(|file| file.uid() == 0)
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}

/// Runs a function of `checks.js` on a page with a view. Without Chromium, it is skipped.
pub fn check(page: &str, function: &str, flags: &[&str]) {
    let Some(program) = chromium() else { return };
    let before = format!("<script>{}</script></head>", include_str!("checks.js"));
    let after = format!("<script>report({function})</script></body>");
    let html = page
        .replacen("</body>", &after, 1)
        .replacen("</head>", &before, 1);
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["report.html", "after.html"].map(|name| folder.path().join(name));
    std::fs::write(&input, html).unwrap();
    let mut browser = Command::new(program)
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .args(["--window-size=1000,700", "--dump-dom"])
        .args(is_root(&input).then_some("--no-sandbox"))
        .args(flags)
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(&input)
        .stdout(std::fs::File::create(&output).unwrap())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let start = Instant::now();
    while browser.try_wait().unwrap().is_none() {
        if start.elapsed() > Duration::from_secs(300) {
            browser.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    let status = browser.wait().unwrap();
    assert!(
        status.success(),
        "Chromium ended with {status}; note that it cannot start under `ulimit -v`"
    );
    let html = std::fs::read_to_string(output).unwrap();
    let title = html
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"));
    assert_eq!(title.map(|(title, _)| title), Some("passed"));
}
