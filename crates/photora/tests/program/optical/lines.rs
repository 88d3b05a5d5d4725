//! The light of a pencil or a muon does not depend on how a material is cut into volumes.

use super::*;

/// Between 2 and 4 eV, at the muon's 100 GeV.
fn frank_tamm_per_mm(index: f64) -> f64 {
    let beta_squared = 1.0 - (1.0 + 1e5 / 105.658_f64).powi(-2);
    2.0 / 137.036 / 1.973_27e-4 * (1.0 - 1.0 / (beta_squared * index * index))
}

const MUON: &str = "--source muon --set source.energy=100GeV";

/// A hall of 4 m with `whole` in it. The materials `glass0`, `glass1`... absorb in 50 mm, and `clear`
/// has the same index.
fn detector(index: f64, glasses: usize, hall: &str, solids: &str, volumes: &str) -> Workplace {
    let matter = r#"<D value="1"/><atom value="1"/></material>"#;
    let glass = |n| {
        format!(
            r#"<material name="glass{n}" Z="1"><property name="RINDEX" ref="n"/><property name="ABSLENGTH" ref="l"/>{matter}"#
        )
    };
    let glasses: String = (0..glasses).map(glass).collect();
    let text = format!(
        r#"<gdml><define><matrix name="n" coldim="2" values="2*eV {index} 4*eV {index}"/>
        <matrix name="l" coldim="2" values="2*eV 50 4*eV 50"/></define>
        <materials>{glasses}<material name="clear" Z="1"><property name="RINDEX" ref="n"/>{matter}
        <material name="dark" Z="1">{matter}</materials>
        <solids><box name="hall" x="4000" y="4000" z="4000"/>{solids}</solids>
        <structure>{volumes}<volume name="hall"><materialref ref="{hall}"/><solidref ref="hall"/>
        <physvol><volumeref ref="whole"/></physvol></volume></structure>
        <setup name="Default" version="1"><world ref="hall"/></setup></gdml>"#,
    );
    let place = Workplace::new();
    place.write("cut.gdml", text);
    place
}

fn volume(name: &str, material: &str, solid: &str, daughters: &str) -> String {
    format!(
        r#"<volume name="{name}"><materialref ref="{material}"/><solidref ref="{solid}"/>{daughters}</volume>"#
    )
}

/// Layers of gas about the origin, which take their materials in turn.
fn stack(layers: usize, glasses: usize, length_mm: f64) -> Workplace {
    let thickness_mm = length_mm / layers as f64;
    let solids = format!(
        r#"<box name="whole" x="200" y="200" z="{length_mm}"/><box name="part" x="200" y="200" z="{thickness_mm}"/>"#
    );
    let part = |n| volume(&format!("part{n}"), &format!("glass{n}"), "part", "");
    let placed = |n: usize| {
        let (glass, z) = (
            n % glasses,
            (n as f64 + 0.5) * thickness_mm - length_mm / 2.0,
        );
        format!(
            r#"<physvol><volumeref ref="part{glass}"/><position name="p{n}" z="{z}"/></physvol>"#
        )
    };
    let (parts, placed): (String, String) = (
        (0..glasses).map(part).collect(),
        (0..layers).map(placed).collect(),
    );
    let volumes = parts + &volume("whole", "dark", "whole", &placed);
    detector(1.0005, glasses, "dark", &solids, &volumes)
}

/// A tube of radius 20 mm and length 100 mm, with seams at y = 0 and every sector from there.
fn barrel(sectors: u32, bore_mm: f64, hall: &str) -> Workplace {
    let width = 360.0 / f64::from(sectors);
    let tube = format!(r#"rmin="{bore_mm}" rmax="20" z="100" aunit="deg""#);
    let solids = format!(
        r#"<tube name="whole" {tube} deltaphi="360"/><tube name="part" {tube} startphi="{}" deltaphi="{width}"/>"#,
        -width / 2.0
    );
    let replicas = format!(
        r#"<replicavol number="{sectors}"><volumeref ref="part"/><replicate_along_axis><direction phi="1"/>
        <width value="{width}" unit="deg"/><offset value="0" unit="deg"/></replicate_along_axis></replicavol>"#
    );
    let volumes = volume("part", "glass0", "part", "") + &volume("whole", hall, "whole", &replicas);
    detector(1.5, 1, hall, &solids, &volumes)
}

/// The photons of a run as they ended, and whether its source was moved.
fn run(place: &Workplace, flags: &str) -> (Vec<Photon>, bool) {
    let results = place.solve(&format!(
        "optical cut.gdml --set record.photons=true {flags}"
    ));
    let warnings = results.warnings().join("\n");
    assert!(
        !warnings.contains("left out") && !warnings.contains("no small move"),
        "{warnings}"
    );
    (
        photons(&results, "photons"),
        warnings.contains("moved sideways"),
    )
}

/// Beer and Lambert's law, by the photons that reach the end of the hall.
#[track_caller]
fn assert_crossed(photons: &[Photon], glass_mm: f64, case: &str) {
    let has_left = |photon: &&Photon| photon[0][..3].iter().any(|mm| mm.abs() > 1999.0);
    let (all, left) = (
        photons.len() as f64,
        photons.iter().filter(has_left).count() as f64,
    );
    let share = (-glass_mm / 50.0).exp();
    let error = (all * share * (1.0 - share)).sqrt();
    assert!(
        (left - all * share).abs() <= 4.5 * error,
        "{case}: {left} of {all}, not {share}"
    );
}

#[test]
fn a_muon_makes_the_light_of_frank_and_tamm_in_any_number_of_layers() {
    let expected = (2000.0 * frank_tamm_per_mm(1.0005)).round() as usize;
    for (layers, glasses) in [(1, 1), (100, 1), (250, 1), (1000, 1), (250, 2), (400, 400)] {
        let flags = format!("{MUON} --position 0,0,1500");
        let (photons, is_moved) = run(&stack(layers, glasses, 2000.0), &flags);
        assert_eq!(
            (photons.len(), is_moved),
            (expected, false),
            "{layers} layers"
        );
    }
}

#[test]
fn a_muon_in_a_seam_makes_the_light_of_frank_and_tamm() {
    for sectors in [4, 8, 24] {
        for (bore_mm, aim, glass_mm) in [
            (10.0, "--position 0,100,0 --direction 0,-1,0", 20.0),
            (10.0, "--position 100,100,0 --direction -1,-1,0", 20.0),
            (0.0, "--position 0,0,150", 100.0),
        ] {
            let (photons, _) = run(&barrel(sectors, bore_mm, "dark"), &format!("{MUON} {aim}"));
            let excess = photons.len() as f64 - glass_mm * frank_tamm_per_mm(1.5);
            assert!(excess.abs() < 0.6, "{sectors} sectors, {aim}: {excess}");
        }
    }
}

#[test]
fn a_pencil_in_a_seam_is_absorbed_as_beside_it() {
    for sectors in [4, 6, 8, 24, 360] {
        for (bore_mm, aim, glass_mm) in [
            (10.0, "--position 100,0,0 --direction -1,0,0", 20.0),
            (10.0, "--position 100,1e-6,0 --direction -1,0,0", 20.0),
            (10.0, "--position 15,0,150 --direction 0,0,-1", 100.0),
            (0.0, "--position 0,0,150 --direction 0,0,-1", 100.0),
            (0.0, "--position 0,0,0 --direction 0,0,-1", 50.0),
        ] {
            let flags = format!("--source pencil --photons 2000 {aim}");
            let (photons, is_moved) = run(&barrel(sectors, bore_mm, "clear"), &flags);
            let case = format!("{sectors} sectors, {aim}");
            assert!(is_moved, "{case}");
            assert_crossed(&photons, glass_mm, &case);
        }
    }
}

#[test]
fn a_torch_or_a_carrier_in_a_seam_is_absorbed_as_beside_it() {
    let place = barrel(4, 10.0, "clear");
    let head = |kind| [kind, 0, 0, 2000].map(f32::from_bits);
    let (start, along, colour) = (
        [100.0, 0.0, 0.0, 0.0],
        [-1.0, 0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0, 420.0],
    );
    let torch = |shape, radius_mm| -> Genstep {
        let shape = [radius_mm, 0.0, 0.0, f32::from_bits(shape)];
        [head(6), start, along, colour, [0.0; 4], shape]
    };
    let carrier = [head(14), [0.0; 4], start, along, colour, [0.0; 4]];
    for (case, genstep) in [
        ("point", torch(3, 0.0)),
        ("line", torch(2, 30.0)),
        ("carrier", carrier),
    ] {
        save(&place, "steps.npy", &[genstep]);
        let (photons, is_moved) = run(&place, "--gensteps steps.npy");
        assert!(is_moved, "{case}");
        assert_crossed(&photons, 20.0, case);
    }
}

#[test]
fn a_line_in_a_long_fibre_keeps_its_materials() {
    for (core_mm, skin_mm, aim, glass_mm) in [
        (0.002, 0.03, "--position 0,0,1850 --direction 0,0,1", 100.0),
        (0.002, 0.5, "--position 0,0,1850 --direction 0,0,1", 100.0),
        (0.1, 0.11, "--position 0.103,0,1850 --direction 0,0,1", 0.0),
    ] {
        let tube = |name, radius_mm| {
            format!(r#"<tube name="{name}" rmax="{radius_mm}" z="3900" deltaphi="2*pi"/>"#)
        };
        let core = r#"<physvol><volumeref ref="core"/></physvol>"#;
        let volumes =
            volume("core", "glass0", "core", "") + &volume("whole", "clear", "whole", core);
        let solids = tube("core", core_mm) + &tube("whole", skin_mm);
        let place = detector(1.5, 1, "clear", &solids, &volumes);
        let (photons, _) = run(&place, &format!("--source pencil --photons 2000 {aim}"));
        assert_crossed(&photons, glass_mm, aim);
    }
}

#[test]
fn a_line_that_only_crosses_faces_or_starts_on_one_stays() {
    let place = barrel(8, 10.0, "clear");
    for aim in [
        "--position 100,0.002,0 --direction -1,0,0",
        "--position 0,0,150 --direction 0,0,-1",
        "--position 14,3,50 --direction 0.1,0.2,-1",
        "--position 15,0,0 --direction 0.1,1,0.3",
        "--position 15,-0.1,150 --direction 0,0.0007,-1",
        "--position 14,3,2000 --direction 0.001,0,-1",
    ] {
        let (_, is_moved) = run(&place, &format!("--source pencil --photons 10 {aim}"));
        assert!(!is_moved, "{aim}");
    }
}
