//! Definitions, loops, names and foreign tags.

use glam::{DVec3, dvec3};
use photora_detector::{Auxiliary, Sector, Shape};

use super::{Gdml, in_world, parse, physvol, shape, solids, structure, volume, world};

#[test]
fn definitions_carry_their_units() {
    let detector = Gdml {
        doctype: "<!ENTITY two '2'><!ENTITY four '&two;*&two;'>",
        define: "<constant name='pi' value='3.1415927'/><constant name='a' value='&four;*cm'/>
            <quantity name='b' type='length' value='a/80' unit='m'/><variable name='c' value='sqrt(a-4)'/>
            <expression name='d'>\n(a &gt; c) * <![CDATA[(c < b)]]> + c\n</expression>
            <matrix name='table' coldim='3' values='1 2 3\n\t4 d 6'/>",
        ..solids("<box name='a' x='a' y='b' z='table[2,2]' lunit='cm'/>")
    }
    .detector();
    assert_eq!(
        shape(&detector, "a"),
        &Shape::Box {
            half: dvec3(200.0, 2500.0, 35.0)
        }
    );
}

#[test]
fn loops_nest_and_index_names() {
    let cells = "<loop for='i' from='1' to='2' step='1'><orb name='ball[i]' r='i'/></loop>";
    let volumes = format!(
        "<loop for='i' from='1' to='2' step='1'>{}</loop>",
        volume("cell[i]", "ball[i]", "")
    );
    let grid = "<loop for='i' from='1' to='2' step='1'><loop for='j' from='i' to='4' step='3'>
        <physvol name='at[i,j]' copynumber='10*i+j'><volumeref ref='cell[i]'/><position name='p' x='i' y='j' unit='m'/></physvol>
        </loop></loop>";
    let detector = Gdml {
        solids: cells,
        structure: &volumes,
        ..world(grid)
    }
    .detector();
    let placed = in_world(&detector).into_iter().map(|placement| {
        let solid = &detector.solids[detector.volumes[placement.volume].solid];
        (
            &*placement.name,
            placement.copy_number,
            &*solid.name,
            placement.transform.translation,
        )
    });
    let expected = [
        ("at_0_0", 11, "ball_0", dvec3(1e3, 1e3, 0.0)),
        ("at_0_3", 14, "ball_0", dvec3(1e3, 4e3, 0.0)),
        ("at_1_1", 22, "ball_1", dvec3(2e3, 2e3, 0.0)),
    ];
    assert_eq!(placed.collect::<Vec<_>>(), expected);
}

#[test]
fn suffixes_are_dropped_only_after_references_are_resolved() {
    let detector = Gdml {
        solids: "<orb name='ball0x1' r='1'/><orb name='ball0x2' r='2'/>",
        structure: &(volume("pmt0xa", "ball0x1", "") + &volume("pmt0xb", "ball0x2", "")),
        ..world(&physvol("pmt0xb", ""))
    }
    .detector();
    let placed = in_world(&detector)[0].volume;
    let solid = &detector.solids[detector.volumes[placed].solid];
    assert!(solid.name == "ball" && matches!(solid.shape, Shape::Sphere { outer: 2.0, .. }));
    assert_eq!(detector.volumes_named("pmt"), [placed - 1, placed]);
}

#[test]
fn solids_and_volumes_may_be_used_before_they_are_defined() {
    let detector = Gdml {
        solids: "<union name='both'><first ref='cube'/><second ref='ball'/></union><orb name='ball' r='1'/>",
        ..structure(&(volume("outer", "both", &physvol("inner", "")) + &volume("inner", "ball", "")))
    }
    .detector();
    assert_eq!(
        detector.solids[shape(&detector, "both").operands()[1].solid].name,
        "ball"
    );
    assert!(detector.volumes_named("inner") < detector.volumes_named("outer"));
}

#[test]
fn a_volume_is_turned_against_its_rotation_and_an_operand_with_it() {
    let turn = "<rotation name='r' z='90' unit='deg'/>";
    let node = format!(
        "<multiUnion name='all'><multiUnionNode><solid ref='cube'/>{turn}</multiUnionNode></multiUnion>"
    );
    let detector = Gdml {
        solids: &node,
        ..world(&physvol("cube", turn))
    }
    .detector();
    assert!(
        in_world(&detector)[0]
            .transform
            .matrix3
            .x_axis
            .abs_diff_eq(DVec3::NEG_Y, 1e-15)
    );
    assert!(
        shape(&detector, "all").operands()[0]
            .transform
            .matrix3
            .x_axis
            .abs_diff_eq(DVec3::Y, 1e-15)
    );
}

/// Geant4 cannot read either, so `repeats.gdml` lacks them.
#[test]
fn a_division_may_give_only_its_width_and_a_paramvol_may_size_an_orb() {
    let division =
        "<divisionvol axis='kYAxis' width='25' offset='5'><volumeref ref='cube'/></divisionvol>";
    let detector = structure(&volume("a", "cube", division)).detector();
    let slices = &detector.volumes[detector.volumes_named("a")[0]].daughters;
    let centres: Vec<_> = slices
        .iter()
        .map(|&id| detector.placements[id].transform.translation.y)
        .collect();
    assert_eq!(centres, [-12.5, 12.5]);

    let balls = "<paramvol ncopies='2'><volumeref ref='cube'/><parameterised_position_size>
        <loop for='i' from='1' to='2' step='1'><parameters number='i'><orb_dimensions r='i' lunit='cm'/></parameters></loop>
        </parameterised_position_size></paramvol>";
    let detector = world(balls).detector();
    let second = &detector.volumes[in_world(&detector)[1].volume];
    let expected = Shape::Sphere {
        inner: 0.0,
        outer: 20.0,
        phi: Sector::FULL_TURN,
        theta: Sector::POLE_TO_POLE,
    };
    assert_eq!(detector.solids[second.solid].shape, expected);
}

/// Geant4 11.4 turns such a division differently at each visit, so it is no reference.
#[test]
fn a_division_in_phi_starts_at_its_offset_from_the_mothers_start() {
    let division =
        "<divisionvol axis='kPhi' number='2' offset='0.4'><volumeref ref='cube'/></divisionvol>";
    let detector = Gdml {
        solids: "<tube name='drum' rmax='9' z='9' startphi='0.5' deltaphi='2'/>",
        ..structure(&volume("a", "drum", division))
    }
    .detector();
    let edges = detector.volumes[detector.volumes_named("a")[0]]
        .daughters
        .iter()
        .flat_map(|&id| {
            let slice = &detector.placements[id];
            let Shape::Cone { phi, .. } =
                detector.solids[detector.volumes[slice.volume].solid].shape
            else {
                panic!("not a tube")
            };
            let start = slice.transform.matrix3.x_axis.truncate().to_angle() + phi.start;
            [start, start + phi.width]
        });
    crate::assert_close(&edges.collect::<Vec<_>>(), &[0.9, 1.7, 1.7, 2.5]);
}

#[test]
fn auxiliaries_are_kept_and_drawing_hints_passed_over() {
    let tags = "<colorref ref='red'/><auxiliary auxtype='SensDet' auxvalue='PMT'><auxiliary auxtype='x'/></auxiliary>";
    let text = world(tags).text().replace(
        "<define>",
        "<extension><color name='red' R='1'/></extension><define>",
    );
    let loaded = parse(&text.replace("gdml>", "gdml_simple_extension>")).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    let [cube, world] = &loaded.value.volumes[..] else {
        panic!("not two volumes")
    };
    assert_eq!(
        world.auxiliaries,
        [Auxiliary {
            kind: "SensDet".into(),
            value: "PMT".into()
        }]
    );
    assert!(world.is_sensitive() && !cube.is_sensitive());
}

#[test]
fn the_default_setup_names_the_world() {
    let text = Gdml::default().text().replace(
        "<setup",
        "<setup name='Test'><world ref='cube'/></setup><setup",
    );
    let world = |text: &str| {
        let loaded = parse(text).unwrap();
        (
            loaded.value.placements[loaded.value.world].name.clone(),
            loaded.warnings.len(),
        )
    };
    assert_eq!(world(&text), ("world_PV".into(), 0));
    assert_eq!(
        world(&text.replace("Default", "Other")),
        ("cube_PV".into(), 1)
    );
}
