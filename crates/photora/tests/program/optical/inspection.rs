//! `--check` and `--render`.

use photora::Status;

use super::*;
use crate::harness::is_png;

#[test]
fn a_check_lists_the_parts_and_writes_nothing() {
    let place = with_plates();
    let shown = place
        .photora("optical plates.gdml --check")
        .expect(0)
        .stdout;
    for part in ["plate_solid (box)", "silicon", "coat", "Overlaps: none"] {
        assert!(shown.contains(part), "{shown}");
    }
    assert_eq!(place.list(""), ["plates.gdml"]);
}

#[test]
fn a_check_finds_an_overlap_and_an_unsupported_surface_at_once() {
    let place = Workplace::new();
    let faulty = PLATES.replace("-205", "201").replace("unified", "DAVIS");
    place.write("faulty.gdml", faulty);
    let results = place.solve_with("optical faulty.gdml --check", 3);
    assert_eq!(results.status(), Status::FaultsFound);
    let check = &place.summary("out")["check"];
    assert_eq!(check["overlaps"][0]["how"], "overlaps");
    assert_eq!(check["unsupported"][0]["where"], "faulty.gdml, line 15");
    assert_eq!(check["volumes"][1]["copies"], 2);
    place
        .photora("optical faulty.gdml")
        .refused(&["DAVIS", "15"]);
}

#[test]
fn a_picture_follows_the_camera_and_replaces_no_file_unasked() {
    let place = with_plates();
    let render = "optical plates.gdml --set camera.width=160 --set camera.height=120 --render";
    let picture = |name: &str| std::fs::read(place.path(name)).unwrap();
    place.photora(&format!("{render} a.png")).expect(0);
    assert!(is_png(&place.path("a.png")));
    assert_eq!(place.list(""), ["a.png", "plates.gdml"]);
    place
        .photora(&format!("{render} a.png"))
        .refused(&["--force"]);
    for flags in ["--cut 1,0,0", "--view-from -1,0,0.2", "--zoom 3"] {
        place
            .photora(&format!("{render} b.png --force {flags}"))
            .expect(0);
        assert!(picture("b.png") != picture("a.png"), "{flags}");
    }
    place.solve(render);
    assert!(is_png(&place.path("out/geometry.png")));
}

#[test]
fn names_stay_text_in_the_report_and_the_tables() {
    let place = Workplace::new();
    let name = r#""=a,&quot;&lt;/script&gt;&lt;img src=x&gt;""#;
    place.write("odd.gdml", PLATES.replace("\"plate\"", name));
    for flags in ["--check", "--photons 100 --histories"] {
        place.solve(&format!("optical odd.gdml {flags}"));
        assert!(!place.read("out/report.html").contains("<img src=x>"));
    }
    let table = place.read("out/sensors.csv");
    assert!(
        table.contains(r#","'=a,""</script><img src=x>","#),
        "{table}"
    );
}
