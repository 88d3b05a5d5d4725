//! Runs that are valid, but probably not what was meant, get a warning.

use super::*;

fn warnings(gdml: &str, flags: &str) -> String {
    let place = Workplace::new();
    place.write("plates.gdml", gdml);
    let results = place.solve(&format!("optical plates.gdml --photons 10 {flags}"));
    results.warnings().join("\n")
}

#[track_caller]
fn assert_warned(gdml: &str, flags: &str, part: &str) {
    let warnings = warnings(gdml, flags);
    assert!(warnings.contains(part), "{warnings}");
}

#[test]
fn flags_without_effect() {
    assert_warned(PLATES, "--source disc", "radius of 0");
    assert_warned(PLATES, "--reemission", "no material has REEMISSIONPROB");
}

#[test]
fn a_source_beyond_the_tables_of_its_material() {
    assert_eq!(warnings(PLATES, "--wavelength 100"), "");
    let dispersive = &PLATES.replace("1*eV 1 9*eV 1", "2*eV 1.1 4*eV 1.2");
    assert_eq!(warnings(dispersive, "--wavelength 310,620"), "");
    for flags in ["--wavelength 128", "--wavelength 400,700"] {
        assert_warned(dispersive, flags, "`vacuum`, which spans 310 to 619.9 nm");
    }
}

#[test]
fn a_border_between_volumes_that_do_not_touch() {
    let skin = PLATES.lines().find(|line| line.contains("<skin")).unwrap();
    let border = r#"<bordersurface name="b" surfaceproperty="coat"><physvolref ref="top"/><physvolref ref="bottom"/></bordersurface>"#;
    let apart = &PLATES.replace(skin, border);
    for part in ["`top` to `bottom` has no effect", "no hit is possible"] {
        assert_warned(apart, "", part);
    }
    let touching = warnings(&apart.replace("-205", "195"), "");
    assert!(!touching.contains("no effect") && !touching.contains("possible"));
}

#[test]
fn a_sensitive_name_that_stands_for_several_volumes() {
    let second = r#"<volume name="p10x20"><materialref ref="silicon"/><solidref ref="plate_solid"/></volume>"#;
    let gdml = (PLATES.replacen("ref=\"plate\"", "ref=\"p10x20\"", 1))
        .replace("\"plate\"", "\"p10x10\"")
        .replace("<structure>", &format!("<structure>{second}"));
    assert_warned(&gdml, "--sensitive p10x20", "all 2 volumes called `p1`");
    assert_eq!(warnings(&gdml, "--sensitive p1"), "");
}

#[test]
fn a_picture_whose_rays_do_not_get_through() {
    let flags =
        "--render --set camera.width=64 --set camera.height=64 --view-from 0,0,1 --cut none";
    assert_eq!(warnings(PLATES, flags), "");
    // Three hundred empty frames, each with a speck in it, stand before the plates.
    let frame = r#"<volume name="speck"><materialref ref="silicon"/><solidref ref="speck"/></volume>
        <volume name="frame"><materialref ref="vacuum"/><solidref ref="frame"/><physvol><volumeref ref="speck"/></physvol></volume>"#;
    let solids =
        r#"<box name="frame" x="20" y="20" z="1"/><box name="speck" x="1" y="1" z="0.5"/>"#;
    let stack = (0..300).map(|index| {
        let z_mm = 220 + 2 * index;
        format!(r#"<physvol><volumeref ref="frame"/><position z="{z_mm}"/></physvol>"#)
    });
    let top = "<physvol name=\"top\"";
    let gdml = (PLATES.replace("<solids>", &format!("<solids>{solids}")))
        .replace("<structure>", &format!("<structure>{frame}"))
        .replace(top, &(stack.collect::<String>() + top));
    assert_warned(&gdml, flags, "of the picture's rays were lost");
}
