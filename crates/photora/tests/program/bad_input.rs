//! A mistake is shown where it was made, with advice, and nothing is written.

use crate::harness::{DISK, Workplace, pumped_disk};

#[test]
fn a_misspelt_key_is_shown_in_place() {
    let place = Workplace::with_case(&DISK.replace("radius", "raduis"));
    let expected = r#"error: unknown key `raduis` in [geometry]
 --> case.toml:3:1
  |
3 | raduis = "5 mm"
  | ^^^^^^
  |
  = help: did you mean `radius`?
"#;
    assert_eq!(
        place.photora("run case.toml --out out").expect(2).stderr,
        expected
    );
    assert_eq!(place.list(""), ["case.toml"]);
}

#[test]
fn mistakes_in_a_case_name_their_line() {
    let timed = pumped_disk();
    let mistakes: &[(&str, &str, &str, &[&str])] = &[
        (
            DISK,
            "\"5 mm\"",
            "\"5 ms\"",
            &["case.toml:3:10", "expected a length", "\"5 mm\""],
        ),
        (
            DISK,
            "\"5 mm\"",
            "\"5 mmm\"",
            &["case.toml:3:10", "\"5 mm\""],
        ),
        (DISK, "\"5 mm\"", "5", &["case.toml:3:10", "needs a unit"]),
        (
            DISK,
            "\"5 mm\"",
            "5 mm",
            &["case.toml:3:", "radius = \"5 mm\""],
        ),
        (
            DISK,
            "\"5 mm\"",
            "\"-5 mm\"",
            &["case.toml:3:10", "must lie between"],
        ),
        (DISK, "\"5 mm\"", "[5]", &["case.toml:3:10", "not a list"]),
        (DISK, "\"5 mm\"", "nan", &["case.toml:3:10", "finite"]),
        (
            DISK,
            "radius = \"5 mm\"",
            "",
            &["case.toml:1:", "needs `radius` or `diameter`"],
        ),
        (
            DISK,
            "layers = 2",
            "diameter = \"1 cm\"",
            &["case.toml:6:1", "not both"],
        ),
        (
            DISK,
            "layers = 2",
            "width = \"1 cm\"",
            &["case.toml:6:1", "no effect"],
        ),
        (
            DISK,
            "layers = 2",
            "layers = 2.5",
            &["case.toml:6:10", "whole number"],
        ),
        (
            DISK,
            "layers = 2",
            "layers = 2\nlayers = 3",
            &["case.toml:7:1", "duplicate"],
        ),
        (DISK, "\"3 mm\"", "\"3 um\"", &["case.toml:1:", "triangles"]),
        (DISK, "\"disk\"", "\"disc\"", &["case.toml:2:9", "`disk`"]),
        (
            DISK,
            "[material]",
            "[materials]",
            &["case.toml:8:2", "`material`"],
        ),
        (DISK, "Yb:YAG", "Yb:YAH", &["case.toml:9:8", "`Yb:YAG`"]),
        (DISK, "2 at%", "2 wt%", &["case.toml:10:10", "at%"]),
        (DISK, "\"2 at%\"", "2", &["case.toml:10:10", "at%"]),
        (DISK, "0.2", "20", &["case.toml:13:12", "\"20%\""]),
        (
            DISK,
            "0.2",
            "{ file = \"none.npy\" }",
            &["case.toml:13:21", "none.npy"],
        ),
        (
            DISK,
            "[ase]",
            "[surface.topp]\n[ase]",
            &["case.toml:15:10", "`top`"],
        ),
        (
            DISK,
            "[ase]",
            "[pump]\n[ase]",
            &["case.toml:15:2", "[time]"],
        ),
        (
            DISK,
            "[ase]",
            "[caps]\ntop = \"0.4 mm\"\n[ase]",
            &["case.toml:6:10", "layers = 5"],
        ),
        (
            DISK,
            "[ase]",
            "[ase]\nmin_rays = 4096\nmax_rays = 1024",
            &["case.toml:17:12"],
        ),
        (
            DISK,
            "[ase]",
            "[sweep]\nkey = \"geometry.radus\"\nvalues = [1]\n[ase]",
            &["case.toml:16:17", "`radius`"],
        ),
        (
            DISK,
            "[ase]",
            "[sweep]\nkey = \"seed\"\nvalues = [1, -2]\n[ase]",
            &["case.toml:17:14"],
        ),
        (&timed, "kW/cm2", "kW", &["case.toml:14:13", "an intensity"]),
        (
            &timed,
            "[pump]",
            "[pump]\nface = \"botom\"",
            &["case.toml:13:8", "`bottom`"],
        ),
        (
            &timed,
            "[pump]",
            "[pump]\ndirection = [0, 0, 0]",
            &["case.toml:1", "direction"],
        ),
        (
            &timed,
            "[ase]",
            "[ase]\nbands = \"rows\"",
            &["case.toml:21:1", "no effect"],
        ),
    ];
    let place = Workplace::new();
    let times = Vec::from_iter((0..1001).map(|step| format!("{step} ns")));
    let untimed = timed.lines().filter(|line| !line.starts_with("snapshots"));
    let listed = Vec::from_iter(untimed)
        .join("\n")
        .replace("[time]", &format!("[time]\nsnapshots = {times:?}"));
    place.write("case.toml", listed);
    place
        .photora("run case.toml --out out --device cpu")
        .refused(&["at most 1000 snapshots"]);
    for (case, old, new, expected) in mistakes {
        place.write("case.toml", case.replacen(old, new, 1));
        place
            .photora("run case.toml --out out --device cpu")
            .refused(expected);
        assert_eq!(place.list(""), ["case.toml"]);
    }
}

#[test]
fn mistakes_on_the_command_line_exit_2() {
    let place = Workplace::with_case(DISK);
    place.write("deep.toml", format!("a = {}", "[".repeat(100_000)));
    place.write("huge.toml", "# filler\n".repeat(200_000));
    place.write("vast.toml", "# filler\n".repeat(500_000));
    place.write("empty.toml", "");
    for (arguments, expected) in [
        ("run", "CASE"),
        ("run missing.toml", "missing.toml"),
        ("run .", "photora ase FOLDER"),
        ("run deep.toml", "deep.toml"),
        ("run deep.toml", "at most 80 deep"),
        ("run huge.toml", "1 MiB"),
        ("run vast.toml", "1 MiB"),
        ("run empty.toml", "[geometry]"),
        ("ase missing", "missing"),
        ("example pumped-disc", "`pumped-disk`"),
        ("run case.toml --threads 0", "threads"),
        ("run case.toml --set geometry.radus=1mm", "`radius`"),
        ("run case.toml --set geometry.radius.x=1mm", "no keys"),
        ("run case.toml --set geometry", "="),
        ("run case.toml --sweep seed=0:1:1e5", "1000 values"),
        ("run case.toml --sweep seed=0:1:1e15", "1000 values"),
        (
            "run case.toml --sweep geometry.layers=1:2:3",
            "value was 1.5",
        ),
        ("ase case.toml --tolerance 1mm", "a length"),
        ("ase case.toml --tolerance 0", "must lie between"),
        ("ase case.toml --bands 1000,900", "ascending"),
    ] {
        place.photora(arguments).refused(&[expected]);
    }
    assert!(!place.path("results").exists());
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let text = format!("# 5 µm\n{DISK}");
    let place = Workplace::with_case(&text);
    let clean = place.solve("run case.toml");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for content in [
        windows.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        place.write("case.toml", content);
        assert_eq!(place.solve("run case.toml").arrays(), clean.arrays());
    }
}

#[test]
fn a_first_command_that_fails_says_what_to_write() {
    let place = Workplace::new();
    for (command, advice) in [
        ("run clad-disk", "--example clad-disk"),
        ("nlte --element C --te 10", "--density"),
    ] {
        let message = place.photora(command).expect(2).stderr;
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn completions_offer_the_examples() {
    let place = Workplace::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = place.photora(&format!("completions {shell}")).expect(0);
        assert!(script.stdout.contains("muon-sphere"), "{shell}");
    }
}
