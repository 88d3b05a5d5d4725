//! Materials, properties and surfaces.

use photora_detector::{Border, Detector, Finish, Property, SurfaceKind, SurfaceModel};

use super::{Gdml, define, solids};
use crate::assert_close;

/// A material with the property `RINDEX`, which is `n`.
fn with_index(definition: &str) -> Gdml<'_> {
    let materials = "<material name='a'><property name='RINDEX' ref='n'/></material>";
    Gdml {
        materials,
        ..define(definition)
    }
}

fn index(detector: &Detector) -> Vec<f64> {
    match detector.materials[0].properties.get("RINDEX").unwrap() {
        Property::Constant(value) => vec![*value],
        Property::Table(rows) => rows.concat(),
    }
}

#[test]
fn tables_are_sorted_and_a_bare_energy_is_in_mev() {
    let detector =
        with_index("<matrix name='n' coldim='2' values='3*eV 1.5 2e-6 1.4 0.004*keV 8/5'/>")
            .detector();
    assert_close(&index(&detector), &[2.0, 1.4, 3.0, 1.5, 4.0, 1.6]);
}

#[test]
fn one_column_is_a_constant() {
    for definition in [
        "<matrix name='n' coldim='1' values='2*us'/>",
        "<constant name='n' value='2e3'/>",
    ] {
        assert_eq!(index(&with_index(definition).detector()), [2000.0]);
    }
}

#[test]
fn doubtful_tables_are_pointed_out() {
    for (attributes, cause, expected) in [
        (
            "coldim='2' values='2*eV 1.5'",
            "undefined in Geant4",
            &[2.0, 1.5][..],
        ),
        (
            "coldim='2' values='2 1.5 3 1.6'",
            "a bare energy is in MeV",
            &[2e6, 1.5, 3e6, 1.6],
        ),
        (
            "coldim='2' values='300*nm 1.6 600*nm 1.5'",
            "energy, not wavelength",
            &[300.0, 1.6, 600.0, 1.5],
        ),
        (
            "coldim='1' values='1.5 1.6'",
            "only its first value",
            &[1.5],
        ),
        (
            "coldim='3' values='2*eV 1.5 9 3*eV 1.6 9'",
            "more than two columns",
            &[2.0, 1.5, 3.0, 1.6],
        ),
    ] {
        let detector = with_index(&format!("<matrix name='n' {attributes}/>")).warned(3, cause);
        assert_close(&index(&detector), expected);
    }
}

#[test]
fn entries_of_a_matrix_that_are_split_or_joined_wrongly_are_explained() {
    for values in ["2 * eV 1.5", "2*eV, 1.5", "2*eV 1.5; 3*eV 1.6"] {
        let matrix = format!("<matrix name='n' coldim='2' values='{values}'/>");
        define(&matrix).assert_refused(2, "only spaces separate entries");
    }
}

#[test]
fn a_misspelt_property_is_pointed_out_but_a_private_one_is_not() {
    for (names, meant) in [
        (["RINDEX", "ABSLENGHT"], Some("`ABSLENGTH`?")),
        (["Rindex", "ABSLENGTH"], Some("`RINDEX`?")),
        (["RINDEX", "KINDEX"], None),
        (["WLSABSLENGTH2", "PPOABSLENGTH"], None),
    ] {
        let properties = names.map(|name| format!("<property name='{name}' ref='i'/>"));
        let materials = &format!("<material name='a'>{}</material>", properties.concat());
        let gdml = Gdml {
            materials,
            ..Gdml::default()
        };
        match meant {
            Some(meant) => gdml.warned(3, meant),
            None => gdml.detector(),
        };
    }
}

#[test]
fn a_material_keeps_its_temperature_and_all_its_properties_in_order() {
    let materials = "<element name='H' Z='1'><atom value='1'/></element><material name='Water0x7' state='liquid'>\
        <property name='GROUPVEL' ref='n'/><property name='birksConstant' ref='n'/><property name='RINDEX' ref='n'/>\
        <T unit='K' value='283'/><D value='1'/><fraction n='1' ref='H'/></material>";
    let detector = Gdml {
        materials,
        ..define("<matrix name='n' coldim='1' values='1'/>")
    }
    .detector();
    let [water, air] = &detector.materials[..] else {
        panic!("not two materials")
    };
    let names: Vec<_> = water.properties.0.iter().map(|pair| &pair.0).collect();
    assert_eq!(names, ["GROUPVEL", "birksConstant", "RINDEX"]);
    assert_eq!((&*water.name, water.temperature_k), ("Water", 283.0));
    assert_eq!((&*air.name, air.properties.0.len()), ("G4_AIR", 0));
}

#[test]
fn enumerations_are_names_or_numbers() {
    let surface = |attributes: &str| {
        let text = format!("<opticalsurface name='a' value='0.1' {attributes}/>");
        let surface = solids(&text).detector().surfaces.remove(0);
        (surface.model, surface.kind, surface.finish)
    };
    assert_eq!(
        surface(""),
        (
            SurfaceModel::Glisur,
            SurfaceKind::DielectricDielectric,
            Finish::Polished
        )
    );
    let finishes = [
        ("polished", Finish::Polished),
        ("polishedfrontpainted", Finish::PolishedFrontPainted),
        ("polishedbackpainted", Finish::PolishedBackPainted),
        ("ground", Finish::Ground),
        ("groundfrontpainted", Finish::GroundFrontPainted),
        ("groundbackpainted", Finish::GroundBackPainted),
    ];
    for (number, (name, finish)) in finishes.into_iter().enumerate() {
        let expected = (SurfaceModel::Unified, SurfaceKind::DielectricMetal, finish);
        assert_eq!(
            surface(&format!("model='1' type='0' finish='{number}'")),
            expected
        );
        assert_eq!(
            surface(&format!(
                "model='unified' type='dielectric_metal' finish='{name}'"
            )),
            expected
        );
    }
    let measured = (
        SurfaceModel::Unsupported("DAVIS".into()),
        SurfaceKind::Unsupported("dielectric_LUTDAVIS".into()),
        Finish::Unsupported("Rough_LUT".into()),
    );
    assert_eq!(surface("model='3' type='3' finish='30'"), measured);
}

#[test]
fn a_border_has_a_direction_and_may_face_the_world() {
    let detector = Gdml {
        solids: "<opticalsurface name='unused'/><opticalsurface name='paint'/>",
        world: "<physvol name='a0x1'><volumeref ref='cube'/></physvol><physvol name='a0x2'><volumeref ref='cube'/></physvol>",
        surfaces: "<bordersurface surfaceproperty='paint'><physvolref ref='a0x2'/><physvolref ref='world_PV'/></bordersurface>",
        ..Gdml::default()
    }
    .detector();
    assert_eq!(
        detector.borders,
        [Border {
            from: 1,
            to: detector.world,
            surface: 1
        }]
    );
    assert_eq!(detector.used().surfaces, [false, true]);
}
