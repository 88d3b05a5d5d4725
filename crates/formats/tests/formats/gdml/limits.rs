//! What is too large is refused before it is built. Most files here have a fault that would be found first otherwise.

use photora_formats::{parse_gdml, read_gdml};

use super::{Gdml, physvol, replicas, solids, volume, world};
use crate::assert_refused;

const PLACEMENTS: &str = "more placements than the limit of 4000000";
const WEIGHT: &str = "246723 primitives or 4194304 triangles";
const UNROLLED: &str = "unroll to more than the limit of 512 MiB";

/// Makes a file large enough for a census.
fn padding() -> String {
    format!("<!--{}-->", " ".repeat(4 << 20))
}

/// The materials get a tag that the reader would refuse.
#[track_caller]
fn assert_refused_unread(gdml: Gdml, line: usize, cause: &str) {
    let materials = &format!("<materal/>{}", padding());
    Gdml { materials, ..gdml }.assert_refused(line, cause);
}

/// Parts `p1` to `p{count}`, each made from its name and the one before.
fn series(count: usize, part: impl Fn(&str, &str) -> String) -> String {
    let each = |n| part(&format!("p{n}"), &format!("p{}", n - 1));
    (1..=count).map(each).collect()
}

fn assembly(name: &str, content: &str) -> String {
    format!("<assembly name='{name}'>{content}</assembly>")
}

fn union(name: &str, first: &str, second: &str) -> String {
    format!("<union name='{name}'><first ref='{first}'/><second ref='{second}'/></union>")
}

fn repeat(passes: usize, content: &str) -> String {
    format!("<loop for='i' from='1' to='{passes}' step='1'>{content}</loop>")
}

/// A file whose world makes 2000 × `uses` placements.
fn with_imprints(uses: usize, test: impl Fn(Gdml)) {
    test(Gdml {
        structure: &assembly("a", &physvol("cube", "").repeat(2000)),
        ..world(&physvol("a", "").repeat(uses))
    });
}

#[test]
fn placements_are_counted_before_they_are_made() {
    with_imprints(2001, |gdml| gdml.assert_refused(6, PLACEMENTS));
    let half = volume("half", "cube", &replicas("cube", "x", "2000000", "3e-5"));
    let cells = volume("cell", "cube", &physvol("cube", "").repeat(2000));
    let rings = volume("rings", "rod", &replicas("cell", "rho", "2000", "0.01"));
    for (structure, placed) in [
        (half, physvol("half", "<scale name='s' z='-1'/>")),
        (cells + &rings, physvol("rings", "")),
    ] {
        // This would be found in making the first placement.
        let beside = replicas("cube", "x", "1", "60").repeat(2);
        Gdml {
            solids: "<tube name='rod' rmax='20' z='1' deltaphi='2*pi'/>",
            structure: &(volume("faulty", "cube", &beside) + &structure),
            ..world(&placed)
        }
        .assert_refused(5, PLACEMENTS);
    }
}

#[test]
fn placements_are_counted_before_a_large_file_is_loaded() {
    with_imprints(2001, |gdml| assert_refused_unread(gdml, 6, PLACEMENTS));
    with_imprints(2000, |gdml| assert_refused_unread(gdml, 3, "`materal`"));
    let uses = physvol("a", "").repeat(2001);
    for hidden in [format!("<!--{uses}-->"), repeat(0, &uses)] {
        with_imprints(0, |gdml| {
            assert_refused_unread(
                Gdml {
                    world: &hidden,
                    ..gdml
                },
                3,
                "`materal`",
            )
        });
    }
}

#[test]
fn nests_are_measured_before_a_large_file_is_loaded() {
    let volumes = |count| series(count, |name, part| volume(name, "cube", &physvol(part, "")));
    let assemblies = |count| series(count, |name, part| assembly(name, &physvol(part, "")));
    for (structure, line, cause) in [
        (volumes(255), 3, "`materal`"),
        (volumes(256), 5, "nested more than 256 deep"),
        (assemblies(64), 3, "`materal`"),
        (assemblies(65), 5, "nested deeper than the limit of 64"),
    ] {
        assert_refused_unread(super::structure(&structure), line, cause);
    }
}

#[test]
fn solids_are_weighed_before_a_large_file_is_loaded() {
    // 2¹⁰ uses of a mesh, of which each counts for 17 triangles more with its union.
    let meshes = |quadrangles| {
        let facets = "<quadrangular/>".repeat(quadrangles);
        let doubling = series(10, |name, part| union(name, part, part));
        format!("<tessellated name='p0'>{facets}</tessellated>{doubling}")
    };
    let planes = |count| {
        format!(
            "<polycone name='s'>{}</polycone>",
            "<zplane/>".repeat(count)
        )
    };
    for (text, line, cause) in [
        (meshes(2039), 3, "`materal`"),
        (meshes(2040), 4, WEIGHT),
        (planes(10_000), 3, "`materal`"),
        (planes(10_001), 4, "more corners than the limit of 20000"),
    ] {
        assert_refused_unread(solids(&text), line, cause);
    }
}

#[test]
fn a_name_means_its_first_definition_in_a_large_file_too() {
    for tag in ["box", "twistedtubs", "polycone"] {
        let primitive = |name: &str| format!("<{tag} name='{name}'></{tag}>");
        let unused = series(19, |name, part| primitive(name) + &union(name, part, part));
        assert_refused_unread(solids(&unused), 3, "`materal`");
        let used = series(19, |name, part| union(name, part, part) + &primitive(name));
        assert_refused_unread(solids(&used), 4, WEIGHT);
    }
    let empty = |name: &str| volume(name, "cube", "");
    let mother = |name: &str, part: &str| volume(name, "cube", &physvol(part, ""));
    let unused = series(256, |name, part| empty(name) + &mother(name, part));
    assert_refused_unread(super::structure(&unused), 3, "`materal`");
    let used = series(256, |name, part| mother(name, part) + &empty(name));
    assert_refused_unread(super::structure(&used), 5, "nested more than 256 deep");
    for first in [empty("a"), "<assembly name='a'/>".into()] {
        with_imprints(2001, |gdml| {
            let structure = &format!("{first}{}", gdml.structure);
            assert_refused_unread(Gdml { structure, ..gdml }, 3, "`materal`");
        });
    }
}

#[test]
fn matrices_are_summed_before_a_large_file_is_loaded() {
    let (long, values) = ("m".repeat(1 << 16), "1 ".repeat(4096));
    let matrices = series(2, |name, _| {
        format!("<matrix name='{long}{name}' coldim='1' values='{values}'/>")
    });
    assert_refused_unread(super::define(&matrices), 2, UNROLLED);
}

#[test]
fn a_loop_of_operands_ends_at_the_limit() {
    let node = "<multiUnionNode name='n'><solid ref='cube'/></multiUnionNode>";
    solids(&format!(
        "<multiUnion name='s'>{}</multiUnion>",
        repeat(262_144, node)
    ))
    .assert_refused(4, WEIGHT);
    let chain = repeat(100_001, "<reflectedSolid name='s[i+1]' solid='s[i]'/>");
    solids(&chain).assert_refused(4, "nested more than 100000 deep");
}

#[test]
fn loops_are_summed_before_they_are_unrolled() {
    // The third pass would divide by zero.
    let pass = physvol("cube", "<position name='p' x='1/(i-3)'/>");
    world(&repeat(100_000, &pass).repeat(15)).assert_refused(6, UNROLLED);
    world(&repeat(100_000, &pass).repeat(14)).assert_refused(6, "1/(i-3)");
}

#[test]
fn included_files_count_together() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let main = Gdml {
        doctype: "<!ENTITY a SYSTEM 'a.xml'>",
        materials: "<materal/>&a;",
        ..world("<physvol><file name='b.gdml'/></physvol>")
    };
    std::fs::write(path("main.gdml"), main.text()).unwrap();
    std::fs::write(path("a.xml"), padding()).unwrap();
    let sparse = std::fs::File::create(path("b.gdml")).unwrap();
    sparse.set_len(508 << 20).unwrap();
    let cause = "with it, the files are larger than the limit of 512 MiB";
    assert_refused(read_gdml(&path("main.gdml")), Some(6), cause);
    with_imprints(2000, |gdml| {
        std::fs::write(path("b.gdml"), gdml.text()).unwrap()
    });
    assert_refused(read_gdml(&path("main.gdml")), Some(6), PLACEMENTS);
}

#[test]
fn an_entity_counts_only_if_it_is_used() {
    let folder = tempfile::tempdir().unwrap();
    let sparse = std::fs::File::create(folder.path().join("a.xml")).unwrap();
    sparse.set_len(512 << 20).unwrap();
    let read = |content| {
        let doctype = "<!ENTITY a SYSTEM 'a.xml'>";
        let text = Gdml {
            doctype,
            ..world(content)
        }
        .text();
        parse_gdml(&text, &folder.path().join("main.gdml"))
    };
    read("<!-- &a; --><?note &a;?>").unwrap();
    assert_refused(read("<a b='!'></c>&a;"), Some(6), "limit of 512 MiB");
}
