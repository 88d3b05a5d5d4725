//! Each slip gets a message that names it, and nothing is written.

use super::*;

#[track_caller]
fn assert_refused(place: &Workplace, cases: &[(&str, &[&str])]) {
    let before = place.list("");
    for (flags, parts) in cases {
        let command = format!("optical plates.gdml --device cpu {flags}");
        place.photora(&command).refused(parts);
    }
    assert_eq!(place.list(""), before);
}

#[test]
fn bad_flags() {
    assert_refused(
        &with_plates(),
        &[
            ("--photons 0", &["photons"]),
            ("--photons -5", &["--photons"]),
            ("--photons 1e13", &["photons"]),
            ("--position 1,2", &["three lengths"]),
            ("--position 0,0,nan", &["--position"]),
            ("--position 0,0,3ns", &["--position"]),
            ("--position 0,0,5m", &["outside the world"]),
            ("--source pencil --direction 0,0,0", &["cannot be zero"]),
            ("--source pencil --pol 0,0,2", &["along the direction"]),
            ("--source ball --radius -1", &["radius"]),
            ("--source muon --photons 10", &["photons"]),
            ("--wavelength 0", &["wavelength"]),
            ("--sensitive plates", &["did you mean `plate`?"]),
            ("--sensitive top", &["placement of the logical volume"]),
            ("--sensitive plate --hit-rule opticks", &["arrival"]),
            ("--max-steps 0", &["max_steps"]),
            ("--merge-window 0", &["merge_window"]),
            ("--events 2 --first-event 4294967295", &["numbers end"]),
            ("--record steps,compressed-steps", &["not both"]),
            ("--record-length 5", &["--record <LIST>"]),
            ("--render picture.jpg", &[".png"]),
            ("--render a.png --cut 0,0,0", &["cut", "zero"]),
            ("--render none/a.png", &["folder does not exist"]),
            ("--zoom 2", &["--render"]),
            ("--set source.photon=5", &["did you mean `photons`?"]),
        ],
    );
}

#[test]
fn bad_arrays() {
    let place = with_plates();
    let spoiled = |name, row: usize, column: usize, value: f32| {
        let mut steps = [torch(5, 0.0); 3];
        steps[2][row][column] = value;
        save(&place, name, &steps);
    };
    spoiled("good.npy", 1, 0, 1.0);
    spoiled("type.npy", 0, 0, f32::from_bits(77));
    spoiled("count.npy", 0, 3, 1000.0);
    spoiled("nan.npy", 1, 3, f32::NAN);
    spoiled("far.npy", 1, 1, 5000.0);
    let mut dark = [[0.0; 4]; 6];
    dark[0] = [5, 0, 0, 10].map(f32::from_bits);
    (dark[2], dark[3]) = ([1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 1.0, 200.0]);
    save(&place, "dark.npy", &[torch(5, 0.0), dark]);
    // The bits of these counts are those of 2.0 and 68888.0.
    let round = [
        torch(1 << 30, 0.0),
        torch(1_200_000_000, 0.0),
        torch(1, 1e4),
    ];
    save(&place, "round.npy", &round);
    save(&place, "photons.npy", &[photon(0.0, 0.0), photon(1e4, 0.0)]);
    let whole = std::fs::read(place.path("good.npy")).unwrap();
    place.write("cut.npy", &whole[..whole.len() - 8]);
    place.write("two.txt", "0 1");
    place.write("three.txt", "4 4 8");
    place.write("half.txt", "0\n1.5\n2");
    place.write("empty/note.txt", "");
    assert_refused(
        &place,
        &[
            (
                "--gensteps good.npy type.npy",
                &["type.npy", "genstep 2", "unknown type 77"],
            ),
            ("--gensteps count.npy", &["genstep 2", "float 1000.0"]),
            ("--gensteps round.npy", &["genstep 2", "outside the world"]),
            ("--gensteps nan.npy", &["nan.npy", "genstep 2", "NaN"]),
            ("--gensteps far.npy", &["genstep 2", "outside the world"]),
            ("--gensteps dark.npy", &["genstep 1", "vacuum"]),
            (
                "--gensteps nan.npy --event-index three.txt",
                &["nan.npy", "genstep 2", "event 8"],
            ),
            ("--input-photons photons.npy", &["input photon 1"]),
            (
                "--input-photons photons.npy --event-index two.txt",
                &["input photon 1", "event 1"],
            ),
            ("--gensteps photons.npy", &["(N, 6, 4)"]),
            ("--gensteps cut.npy", &["cut.npy"]),
            ("--gensteps two.txt", &["two.txt"]),
            ("--gensteps missing.npy", &["missing.npy"]),
            ("--gensteps empty", &["no .npy files"]),
            ("--gensteps good.npy --event-index two.txt", &["2 values"]),
            ("--gensteps good.npy --event-index half.txt", &["whole"]),
            ("--gensteps good.npy --event-origins two.txt", &["2 values"]),
            ("--gensteps good.npy --photons 5", &["photons"]),
        ],
    );
}

#[test]
fn bad_detectors() {
    let place = Workplace::new();
    let cases = [
        (
            PLATES[..PLATES.find("<structure>").unwrap()].to_owned(),
            "20",
        ),
        (PLATES.replace("ref=\"silicon\"", "ref=\"gold\""), "21"),
        (PLATES.replace("x=\"400\"", "x=\"-400\""), "13"),
    ];
    for (text, line) in cases {
        place.write("plates.gdml", text);
        assert_refused(&place, &[("", &["plates.gdml", line])]);
    }
    place.photora("optical none.gdml").refused(&["none.gdml"]);
    place
        .photora("run plates.gdml")
        .refused(&["photora optical"]);
    place
        .photora("optical --example clad-disk")
        .refused(&["photora run"]);
}
