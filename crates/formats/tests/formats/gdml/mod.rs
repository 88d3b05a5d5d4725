//! The GDML reader.

mod errors;
mod geant4;
mod includes;
mod inside;
mod language;
mod limits;
mod mutations;
mod optics;
mod sizes;

use std::path::{Path, PathBuf};

use glam::DMat3;
use photora_detector::{Detector, Placement, Property, Shape};
use photora_formats::{FormatError, Loaded, parse_gdml};

/// A file with a line for each section, and one for the world's content. Empty parts leave a valid detector.
#[derive(Clone, Copy, Default)]
struct Gdml<'a> {
    /// Line 1.
    doctype: &'a str,
    /// Line 2. The variables `i`, `j` and `k` are defined.
    define: &'a str,
    /// Line 3.
    materials: &'a str,
    /// Line 4. The box `cube` has sides of 60 mm.
    solids: &'a str,
    /// Line 5. The volume `cube` is defined.
    structure: &'a str,
    /// Line 6.
    world: &'a str,
    /// Line 7.
    surfaces: &'a str,
}

impl Gdml<'_> {
    fn text(self) -> String {
        let Self {
            doctype,
            define,
            materials,
            solids,
            structure,
            world,
            surfaces,
        } = self;
        let variables = ["i", "j", "k"]
            .map(|name| format!("<variable name='{name}' value='0'/>"))
            .concat();
        let cube = volume("cube", "cube", "");
        format!(
            "<!DOCTYPE gdml [{doctype}]><gdml>
            <define>{variables}{define}</define>
            <materials>{materials}</materials>
            <solids><box name='world' x='9e3' y='9e3' z='9e3'/><box name='cube' x='60' y='60' z='60'/>{solids}</solids>
            <structure>{cube}{structure}
            <volume name='world'><materialref ref='G4_AIR'/><solidref ref='world'/>{world}</volume>
            {surfaces}</structure>
            <setup name='Default' version='1.0'><world ref='world'/></setup></gdml>\n"
        )
    }

    fn read(self) -> Result<Loaded<Detector>, FormatError> {
        parse(&self.text())
    }

    /// The detector, which must come without warnings.
    #[track_caller]
    fn detector(self) -> Detector {
        let loaded = self.read().unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
        loaded.value
    }

    #[track_caller]
    fn assert_refused(self, line: usize, cause: &str) {
        crate::assert_refused(self.read(), Some(line), cause);
    }

    /// The detector, which must come with just this warning.
    #[track_caller]
    fn warned(self, line: usize, cause: &str) -> Detector {
        let Loaded { value, warnings } = self.read().unwrap();
        let place = format!("test.gdml, line {line}: ");
        assert!(
            matches!(&warnings[..], [warning] if warning.starts_with(&place) && warning.contains(cause)),
            "{warnings:?}; expected {place}{cause}"
        );
        value
    }
}

fn define(define: &str) -> Gdml<'_> {
    Gdml {
        define,
        ..Gdml::default()
    }
}

fn solids(solids: &str) -> Gdml<'_> {
    Gdml {
        solids,
        ..Gdml::default()
    }
}

fn structure(structure: &str) -> Gdml<'_> {
    Gdml {
        structure,
        ..Gdml::default()
    }
}

fn world(world: &str) -> Gdml<'_> {
    Gdml {
        world,
        ..Gdml::default()
    }
}

fn volume(name: &str, solid: &str, content: &str) -> String {
    format!(
        "<volume name='{name}'><materialref ref='G4_AIR'/><solidref ref='{solid}'/>{content}</volume>"
    )
}

fn physvol(volume: &str, content: &str) -> String {
    format!("<physvol><volumeref ref='{volume}'/>{content}</physvol>")
}

/// Replicas of `volume`; the width is in mm or radians.
fn replicas(volume: &str, axis: &str, number: &str, width: &str) -> String {
    format!(
        "<replicavol number='{number}'><volumeref ref='{volume}'/><replicate_along_axis>\
         <direction {axis}='1'/><width value='{width}'/></replicate_along_axis></replicavol>"
    )
}

fn parse(text: &str) -> Result<Loaded<Detector>, FormatError> {
    parse_gdml(text, Path::new("test.gdml")).inspect(|loaded| assert_sound(&loaded.value))
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/formats/gdml/files")
        .join(name)
}

fn in_world(detector: &Detector) -> Vec<&Placement> {
    let world = &detector.volumes[detector.placements[detector.world].volume];
    world
        .daughters
        .iter()
        .map(|&id| &detector.placements[id])
        .collect()
}

fn shape<'a>(detector: &'a Detector, name: &str) -> &'a Shape {
    &detector
        .solids
        .iter()
        .find(|solid| solid.name == name)
        .unwrap()
        .shape
}

/// All that the model promises to those who use it.
fn assert_sound(detector: &Detector) {
    for (id, solid) in detector.solids.iter().enumerate() {
        assert_eq!(solid.shape.check(), Ok(()));
        assert!(
            solid
                .shape
                .operands()
                .iter()
                .all(|operand| operand.solid < id)
        );
    }
    let mut mothers = vec![0; detector.placements.len()];
    mothers[detector.world] = 1;
    for (id, volume) in detector.volumes.iter().enumerate() {
        assert!(volume.solid < detector.solids.len() && volume.material < detector.materials.len());
        assert!(
            volume
                .skin
                .is_none_or(|skin| skin < detector.surfaces.len())
        );
        for &daughter in &volume.daughters {
            let Placement {
                volume, transform, ..
            } = detector.placements[daughter];
            let square = transform.matrix3 * transform.matrix3.transpose();
            assert!(
                volume < id && transform.is_finite() && square.abs_diff_eq(DMat3::IDENTITY, 1e-9)
            );
            mothers[daughter] += 1;
        }
    }
    assert!(mothers.iter().all(|&count| count == 1));
    for border in &detector.borders {
        assert!(
            border.from.max(border.to) < mothers.len() && border.surface < detector.surfaces.len()
        );
    }
    let of_materials = detector
        .materials
        .iter()
        .flat_map(|material| &material.properties.0);
    let of_surfaces = detector
        .surfaces
        .iter()
        .flat_map(|surface| &surface.properties.0);
    for (_, property) in of_materials.chain(of_surfaces) {
        assert!(match property {
            Property::Constant(value) => value.is_finite(),
            Property::Table(rows) =>
                !rows.is_empty()
                    && rows.is_sorted_by_key(|row| row[0])
                    && rows.as_flattened().iter().all(|value| value.is_finite()),
        });
    }
}
