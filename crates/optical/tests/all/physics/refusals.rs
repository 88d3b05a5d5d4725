use super::*;
use photora_geometry::Scene;
use photora_optical::{check_cascades, describe_material, describe_surface, unsupported};

fn material(near: Properties) -> Setup {
    Setup {
        near,
        ..GLASS_IN_VACUUM
    }
}

fn surface<'a>(finish: &'a str, surface: Properties<'a>) -> Setup<'a> {
    Setup {
        finish,
        surface,
        ..GLASS_IN_VACUUM
    }
}

const MATERIAL: &str = "test.gdml, line 3: material `Near`";
const SURFACE: &str = "test.gdml, line 6: surface `skin`";
const MIRROR: &str = "unified polished metal 0";

#[test]
fn what_geant4_leaves_undefined_is_refused_with_its_line() {
    let shifter = [
        ("WLSABSLENGTH", "=1"),
        ("WLSCOMPONENT", "=1"),
        ("WLSTIMECONSTANT", "1"),
    ];
    let flood = [&shifter[..], &[("WLSMEANNUMBERPHOTONS", "1e9")]].concat();
    for (setup, owner, cause) in [
        (
            material(&[("ABSLENGTH", "2 5 3 -1")]),
            MATERIAL,
            "ABSLENGTH has the value -1",
        ),
        (
            material(&[("RINDEX", "=0")]),
            MATERIAL,
            "RINDEX has the value 0",
        ),
        (
            material(&[("GROUPVEL", "=0")]),
            MATERIAL,
            "GROUPVEL has the value 0",
        ),
        (
            material(&[("MIEHG", "=1")]),
            MATERIAL,
            "MIEHG needs MIEHG_FORWARD",
        ),
        (
            material(&[("MIEHG", "=1"), ("MIEHG_FORWARD", "2")]),
            MATERIAL,
            "between -1 and 1",
        ),
        (material(&shifter[..2]), MATERIAL, "needs WLSTIMECONSTANT"),
        (material(&flood), MATERIAL, "at most 1000"),
        (
            surface("unified ground metal -0.1", &[]),
            SURFACE,
            "must be 0 or more",
        ),
        (
            surface("DAVIS polished LUTDAVIS 0", &[]),
            SURFACE,
            "model DAVIS",
        ),
    ] {
        let message = setup.try_tables().err().expect(cause).to_string();
        assert!(
            message.starts_with(owner) && message.contains(cause),
            "{message}"
        );
        assert_eq!(unsupported(&setup.detector())[0].to_string(), message);
    }
    let options = PhysicsOptions {
        reemission: true,
        ..PhysicsOptions::default()
    };
    let dark = Setup {
        options,
        ..material(&[("REEMISSIONPROB", "=0.5")])
    };
    assert!(
        dark.try_tables()
            .err()
            .unwrap()
            .to_string()
            .contains("needs a spectrum")
    );
}

#[test]
fn what_geant4_defines_but_nobody_means_gets_a_warning() {
    let kinds = [
        ("SPECULARLOBECONSTANT", "=0.8"),
        ("BACKSCATTERCONSTANT", "=0.3"),
    ];
    let complex_lobe = [kinds[0], ("REALRINDEX", "=1"), ("IMAGINARYRINDEX", "=3")];
    let options = PhysicsOptions {
        opticks_surfaces: true,
        ..PhysicsOptions::default()
    };
    let by_opticks = |setup| Setup { options, ..setup };
    for (setup, owner, cause) in [
        (
            surface("glisur ground metal 0.5", &kinds),
            SURFACE,
            "ignores SPECULARLOBECONSTANT, BACKSCATTERCONSTANT with",
        ),
        (
            surface(MIRROR, &[("COATEDRINDEX", "=2"), ("PRIVATE", "=1")]),
            SURFACE,
            "ignores COATEDRINDEX with",
        ),
        (
            surface("unified ground metal 0.1", &complex_lobe),
            SURFACE,
            "Geant4 reflects more",
        ),
        (
            by_opticks(surface(MIRROR, &[("TRANSMITTANCE", "=0.5")])),
            SURFACE,
            "ignores TRANSMITTANCE by Opticks",
        ),
        (
            by_opticks(GLASS_IN_VACUUM),
            SURFACE,
            "no light is refracted",
        ),
        (
            material(&[("RINDEX", "1.5")]),
            MATERIAL,
            "RINDEX is a single number",
        ),
        (
            material(&[("RINDEX", "2 1.5 2 1.6")]),
            MATERIAL,
            "two values at 2.0000 eV",
        ),
        (
            material(&[("WLSABSLENGTH", "=1")]),
            MATERIAL,
            "no WLSCOMPONENT",
        ),
        (
            material(&[("REEMISSIONPROB", "=0.5")]),
            MATERIAL,
            "REEMISSIONPROB is ignored",
        ),
        (
            surface(MIRROR, &[("REFLECTIVITY", "=98")]),
            SURFACE,
            "it acts as 1",
        ),
        (
            surface(MIRROR, &[("EFFICIENCY", "=1")]),
            SURFACE,
            "never detects",
        ),
        (
            surface(MIRROR, &[("TRANSMITTANCE", "=0.5")]),
            SURFACE,
            "1 by default",
        ),
        (
            surface(MIRROR, &[("REALRINDEX", "=0.5")]),
            SURFACE,
            "only together",
        ),
        (
            surface("unified ground metal 0.1", &kinds),
            SURFACE,
            "more than 1",
        ),
        (
            surface("unified ground metal 12", &[]),
            SURFACE,
            "not degrees",
        ),
        (
            surface("unified groundbackpainted dielectric 0", &[]),
            SURFACE,
            "needs a RINDEX",
        ),
    ] {
        let tables = setup.tables();
        let [message] = tables.warnings() else {
            panic!("{cause}: {:?}", tables.warnings());
        };
        assert!(
            message.starts_with(owner) && message.contains(cause),
            "{message}"
        );
    }
    assert!(GLASS_IN_VACUUM.tables().warnings().is_empty());
}

#[test]
fn a_surface_can_detect_where_it_both_absorbs_and_has_efficiency() {
    let can_detect = |reflectivity, efficiency, opticks_surfaces| {
        let options = PhysicsOptions {
            opticks_surfaces,
            ..PhysicsOptions::default()
        };
        let properties = [("REFLECTIVITY", reflectivity), ("EFFICIENCY", efficiency)];
        Setup {
            options,
            ..surface(MIRROR, &properties)
        }
        .tables()
        .can_detect(0)
    };
    assert!(can_detect("2 1 3 0", "2 1 3 0", false));
    assert!(!can_detect("3 1 4 0", "2 1 3 0", false));
    assert!(can_detect("=1", "=1", true));
    assert!(!can_detect("=0", "=0", true));
}

#[test]
fn only_what_the_world_uses_is_checked() {
    let mut detector = surface("DAVIS polished LUTDAVIS 0", &[]).detector();
    detector
        .volumes
        .iter_mut()
        .for_each(|volume| volume.skin = None);
    assert!(OpticsTables::new(cpu(), &detector, &PhysicsOptions::default()).is_ok());
}

#[test]
fn descriptions_name_the_processes_and_their_ranges() {
    let near = &[("RINDEX", "2 1.33 4 1.36"), ("ABSLENGTH", "=800")];
    let detector = Setup {
        near,
        ..surface("unified ground metal 0.2", &[("REFLECTIVITY", "=0.9")])
    }
    .detector();
    assert_eq!(
        describe_material(&detector.materials[0]),
        "index 1.33 to 1.36, absorption 800 mm"
    );
    assert_eq!(
        describe_surface(&detector.surfaces[0]),
        "unified ground metal, spread 0.2 rad, reflectivity 0.9"
    );
}

#[test]
fn only_shifting_that_must_multiply_without_end_is_refused() {
    let verdict = |length, mean, radius_mm| {
        let near = [
            ("ABSLENGTH", "=20"),
            ("WLSABSLENGTH", length),
            ("WLSCOMPONENT", "1 0 2 0 3 1"),
            ("WLSTIMECONSTANT", "1"),
            ("WLSMEANNUMBERPHOTONS", mean),
        ];
        let detector = Setup {
            radius_mm,
            ..material(&near)
        }
        .detector();
        let warnings = check_cascades(&detector, &Scene::new(cpu(), &detector).unwrap());
        warnings
            .map(|warnings| !warnings.is_empty())
            .map_err(|error| error.to_string())
    };
    // With 1.5 photons for each that is stopped, a ball is critical at 1.69 free paths
    // (Case, de Hoffmann and Placzek), which is 16.9 mm here.
    let message = verdict("=20", "3", 25.0).unwrap_err();
    assert!(
        message.starts_with(MATERIAL) && message.contains("`ball`"),
        "{message}"
    );
    assert_eq!(verdict("=20", "3", 16.5), Ok(true));
    assert_eq!(verdict("=20", "3", 1.0), Ok(false));
    // Absorption wins, everywhere or at the spectrum's end.
    assert_eq!(verdict("=20", "1.9", 1e4), Ok(false));
    assert_eq!(verdict("1 1 2 100 2.5 1", "3", 1e4), Ok(false));
}
