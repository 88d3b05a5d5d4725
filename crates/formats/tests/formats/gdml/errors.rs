//! What is wrong or unsupported is named, with its line.

use photora_detector::Shape;

use super::{Gdml, define, parse, physvol, replicas, shape, solids, structure, volume, world};
use crate::assert_refused;

#[test]
fn truncated_xml_is_refused_wherever_it_is_cut() {
    let text = Gdml {
        doctype: "<!ENTITY one '1'>",
        define: "<!-- a --><constant name='a' value='&one;'/>",
        ..Gdml::default()
    }
    .text();
    for end in 1..text.trim_end().len() {
        let error = parse(&text[..end]).unwrap_err();
        assert_eq!(error.line, Some(text[..end].lines().count()), "{error}");
        assert!(
            error.cause.contains("truncated") || text[..end].ends_with("]>"),
            "{error}"
        );
    }
}

#[test]
fn malformed_xml_and_other_formats_are_refused() {
    solids("<box name='a' x='1' y='1' z='1'>")
        .assert_refused(4, "malformed XML within the `box` of line 4");
    solids("<orb name='a' r=1/>").assert_refused(4, "malformed XML in the attributes of `orb`");
    solids("<orb name='a' r='1' r='2'/>")
        .assert_refused(4, "malformed XML in the attributes of `orb`");
    solids("<orb name='a&b' r='1'/>").assert_refused(4, "write `&` as `&amp;`");
    assert_refused(
        parse(&Gdml::default().text().repeat(2)),
        Some(9),
        "follows the end",
    );
    for text in ["", "x,y\n1,2\n", "<html><body/></html>"] {
        assert_refused(parse(text), Some(1), "this is not GDML");
    }
    assert_refused(parse("<gdml/>"), Some(1), "names no world");
}

#[test]
fn undefined_references_are_refused_where_they_stand() {
    world(&physvol("cubes", ""))
        .assert_refused(6, "the volume `cubes` is not defined; did you mean `cube`?");
    structure(&volume("a", "ball", "")).assert_refused(5, "the solid `ball` is not defined");
    structure(&volume("a", "cube", "").replace("G4_AIR", "Air"))
        .assert_refused(5, "did you mean `G4_AIR`?");
    structure(&volume("a", "cube", "").replace("AIR", "UNOBTAINIUM"))
        .assert_refused(5, "the built-in material");
    solids("<union name='u'><first ref='cube'/>\n<second ref='b'/></union>")
        .assert_refused(5, "the solid `b` is not");
    solids("<orb name='a' r='2*radius'/>").assert_refused(4, "`radius` is not defined");
    for kind in ["position", "rotation", "scale"] {
        world(&physvol("cube", &format!("<{kind}ref ref='p'/>")))
            .assert_refused(6, &format!("the {kind} `p` is not defined"));
    }
    let materials = "<material name='a'><property name='RINDEX' ref='n'/></material>";
    Gdml {
        materials,
        ..Gdml::default()
    }
    .assert_refused(3, "the matrix `n` is not defined");
    for (surfaces, cause) in [
        (
            "<skinsurface surfaceproperty='foil'><volumeref ref='cube'/></skinsurface>",
            "optical surface `foil`",
        ),
        (
            "<skinsurface surfaceproperty='paint'><volumeref ref='ball'/></skinsurface>",
            "volume `ball`",
        ),
        (
            "<bordersurface surfaceproperty='paint'><physvolref ref='a'/><physvolref ref='b'/></bordersurface>",
            "physvol `a`",
        ),
    ] {
        Gdml {
            surfaces,
            ..solids("<opticalsurface name='paint'/>")
        }
        .assert_refused(7, cause);
    }
    let text = Gdml::default()
        .text()
        .replace("<world ref='world'", "<world ref='hall'");
    assert_refused(parse(&text), Some(8), "the volume `hall` is not defined");
    define("<constant name='a' value='&b;'/>").assert_refused(2, "the entity `b` is not declared");
}

#[test]
fn what_contains_itself_is_refused() {
    world(&physvol("world", "")).assert_refused(6, "the volume `world` contains itself");
    let ring = [("a", "b"), ("b", "c"), ("c", "a")]
        .map(|(name, part)| volume(name, "cube", &physvol(part, "")));
    structure(&ring.join("\n"))
        .assert_refused(7, "the volume `a` contains itself, through `b`, `c`");
    structure(&format!(
        "<assembly name='a'>{}</assembly>",
        physvol("a", "")
    ))
    .assert_refused(5, "contains itself");
    structure(&volume("a", "cube", &replicas("a", "x", "2", "30")))
        .assert_refused(5, "contains itself");
    solids("<union name='u'><first ref='cube'/><second ref='u'/></union>")
        .assert_refused(4, "the solid `u` contains itself");
}

#[test]
fn runaway_loops_are_refused_at_once() {
    let looped = |range: &str, body: &str| format!("<loop for='i' from='1' {range}>{body}</loop>");
    let cube = physvol("cube", "");
    for (range, cause) in [
        ("to='9' step='0'", "never ends"),
        ("to='9' step='-1'", "never ends"),
        ("to='0' step='1'", "never ends"),
        ("to='1e9' step='1'", "makes 1000000000 passes"),
        ("to='1e18' step='1'", "beyond the limit"),
        ("to='9' step='0.5'", "not a whole number"),
    ] {
        world(&looped(range, &cube)).assert_refused(6, cause);
    }
    let nested = (0..4).fold(cube.clone(), |body, _| looped("to='100' step='1'", &body));
    world(&nested).assert_refused(6, "with those around it, makes 100000000 passes");
    world(&looped("to='1e6' step='1'", &cube.repeat(100)))
        .assert_refused(6, "unroll to more than the limit");
    world(&looped("to='2e6' step='1'", &cube.repeat(2)))
        .assert_refused(6, "unroll to more than the limit");
    world("<loop for='pi' to='9' step='1'/>").assert_refused(6, "not defined as a `variable`");
}

#[test]
fn runaway_entities_are_refused() {
    let tenfold = |leaf: &str, levels| {
        let level = |n: usize| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10));
        format!(
            "<!ENTITY e0 '{leaf}'>{}",
            (0..levels).map(level).collect::<String>()
        )
    };
    let in_attribute = define("<constant name='a' value='&e9;'/>");
    Gdml {
        doctype: &tenfold("", 9),
        ..in_attribute
    }
    .assert_refused(2, "`e9` expands beyond the limit");
    Gdml {
        doctype: &tenfold(&" ".repeat(10_000), 9),
        ..world("&e9;")
    }
    .assert_refused(6, "`e9` expands beyond the limit");
    Gdml {
        doctype: &tenfold("", 20),
        ..world("&e20;")
    }
    .assert_refused(6, "nested deeper than the limit of 16");
    Gdml {
        doctype: "<!ENTITY e9 '&e9;'>",
        ..in_attribute
    }
    .assert_refused(2, "`e9` contains itself");
    Gdml {
        doctype: "<!ENTITY % a '%a;'>%a;",
        ..Gdml::default()
    }
    .assert_refused(1, "`%a` contains itself");
}

#[test]
fn each_negative_dimension_is_refused() {
    // Each dimension is marked with `~`.
    let planes = "<zplane rmin='~1' rmax='~2' z='0'/><zplane rmax='~3' z='1'/>";
    let corners =
        "<twoDimVertex x='0' y='0'/><twoDimVertex x='1' y='0'/><twoDimVertex x='0' y='1'/>";
    let ends = (1..=8).zip([(0, 0), (0, 1), (1, 1), (1, 0)].repeat(2));
    let ends: String = ends
        .map(|(n, (x, y))| format!(" v{n}x='{x}' v{n}y='{y}'"))
        .collect();
    for (tag, attributes, content) in [
        ("box", "x='~1' y='~2' z='~3'", ""),
        ("tube", "rmin='~1' rmax='~2' z='~3' deltaphi='~1'", ""),
        ("cutTube", "rmin='~1' rmax='~2' z='~3' deltaphi='~1'", ""),
        (
            "cone",
            "rmin1='~1' rmax1='~2' rmin2='~1' rmax2='~3' z='~3' deltaphi='~1'",
            "",
        ),
        (
            "sphere",
            "rmin='~1' rmax='~2' deltaphi='~1' deltatheta='~1'",
            "",
        ),
        ("orb", "r='~1'", ""),
        ("torus", "rmin='~1' rmax='~2' rtor='~3' deltaphi='~1'", ""),
        ("ellipsoid", "ax='~1' by='~2' cz='~3'", ""),
        ("eltube", "dx='~1' dy='~2' dz='~3'", ""),
        ("elcone", "dx='~1' dy='~2' zmax='~3' zcut='~1'", ""),
        ("paraboloid", "rlo='~1' rhi='~2' dz='~3'", ""),
        ("hype", "rmin='~1' rmax='~2' z='~3'", ""),
        ("trd", "x1='~1' x2='~2' y1='~3' y2='~4' z='~5'", ""),
        ("para", "x='~1' y='~2' z='~3'", ""),
        (
            "trap",
            "z='~1' y1='~2' x1='~3' x2='~3' y2='~2' x3='~3' x4='~3'",
            "",
        ),
        ("arb8", &format!("dz='~1'{ends}"), ""),
        ("polycone", "deltaphi='1'", planes),
        ("polyhedra", "numsides='~3' deltaphi='1'", planes),
        (
            "genericPolycone",
            "",
            "<rzpoint r='~1' z='0'/><rzpoint r='~2' z='0'/><rzpoint r='~1' z='1'/>",
        ),
        (
            "xtru",
            "",
            &format!(
                "{corners}<section zPosition='0' scalingFactor='~1'/><section zPosition='1'/>"
            ),
        ),
    ] {
        let marked = format!("<{tag} name='a' {attributes}>{content}</{tag}>");
        solids(&marked.replace('~', "")).detector();
        for (at, _) in marked.match_indices('~') {
            let negated = format!("{}-{}", &marked[..at], &marked[at..]).replace('~', "");
            let cause = if negated.contains("deltatheta='-") {
                "above 0"
            } else {
                "negative"
            };
            solids(&negated).assert_refused(4, cause);
        }
    }
}

#[test]
fn impossible_values_are_refused() {
    for (solid, cause) in [
        ("<orb name='a' r='0'/>", "must be positive"),
        ("<orb name='a' r='1/0'/>", "not a finite number"),
        ("<orb name='a' r='nan'/>", "`nan` is not defined"),
        ("<orb name='a' r='1e30'/>", "beyond the limit"),
        ("<orb name='a' r='1,5'/>", "expected an operator"),
        ("<orb name='a' r='2 cm'/>", "expected an operator"),
        ("<orb name='a' r=''/>", "must be positive"),
        (
            "<orb name='a' r='1' lunit='deg'/>",
            "`deg` is not a unit of length",
        ),
        (
            "<orb name='a' R='1'/>",
            "needs the attribute `r`, but has `R`",
        ),
        (
            "<tube name='a' rmin='2' rmax='1' z='1' deltaphi='1'/>",
            "not below the outer radius",
        ),
        ("<tubes name='a'/>", "did you mean `tube`?"),
        (
            "<union name='a'><first ref='cube'/></union>",
            "needs 1 `second`",
        ),
        (
            "<opticalsurface name='a' finish='grund'/>",
            "did you mean `ground`?",
        ),
        ("<opticalsurface name='a' model='9'/>", "`9` is not a model"),
    ] {
        solids(solid).assert_refused(4, cause);
    }
    define("<constant name='m' value='2'/>").assert_refused(2, "built-in unit");
    define("<constant name='a' value='1'/>\n<constant name='a' value='2'/>")
        .assert_refused(3, "already defined");
    define("<matrix name='a' coldim='2' values='1 2 3'/>")
        .assert_refused(2, "do not fill rows of 2");
    define("<matrix name='a' coldim='0' values='1'/>").assert_refused(2, "do not fill rows of 0");
    world(&physvol("cube", "<scale name='s' x='2'/>")).assert_refused(6, "use a `scaledSolid`");
    world(&physvol("cube", "<positon name='p' x='2'/>"))
        .assert_refused(6, "did you mean `position`?");
}

#[test]
fn slices_that_do_not_suit_their_mother_are_reported() {
    let in_cube = |content: String| volume("a", "cube", &content);
    structure(&in_cube(replicas("cube", "x", "3", "30")))
        .assert_refused(5, "3 slices of 30 mm do not fit");
    structure(&in_cube(replicas("cube", "x", "3", "-20"))).assert_refused(5, "negative");
    structure(&in_cube(replicas("cube", "x", "1e9", "6e-8")))
        .assert_refused(5, "more than the limit");
    structure(&in_cube(
        replicas("cube", "x", "3", "20") + &physvol("cube", ""),
    ))
    .assert_refused(5, "the only daughter");
    structure(&in_cube(
        "<divisionvol axis='kPhi' number='2'><volumeref ref='cube'/></divisionvol>".into(),
    ))
    .assert_refused(5, "not supported");
    structure(&in_cube(replicas("cube", "x", "2", "20"))).warned(5, "do not fill their mother");
    let whole = in_cube(replicas("cube", "x", "3", "20"));
    structure(&whole.replace("number", "copy_num_start='1' number")).warned(5, "numbered from 0");
    structure(&whole.replace("<width", "<position name='p' x='1'/><width"))
        .warned(5, "ignore their position");
}

#[test]
fn a_tessellated_solid_must_be_closed() {
    let define = "<position name='a'/><position name='b' x='1'/><position name='c' y='1'/><position name='d' z='1'/>";
    let solid = |facets: &str| {
        let facet = |corners: &str| {
            let [a, b, c] = [0, 1, 2].map(|at| &corners[at..=at]);
            format!("<triangular vertex1='{a}' vertex2='{b}' vertex3='{c}'/>")
        };
        format!(
            "<tessellated name='t'>{}</tessellated>",
            facets.split(' ').map(facet).collect::<String>()
        )
    };
    Gdml {
        define,
        ..solids(&solid("acb abd bcd cad"))
    }
    .detector();
    Gdml {
        define,
        ..solids(&solid("abc adb bdc cda"))
    }
    .warned(4, "inside out");
    Gdml {
        define,
        ..solids(&solid("acb abd bcd"))
    }
    .assert_refused(4, "is not closed");
    Gdml {
        define,
        ..solids(&solid("abc abd bcd cad"))
    }
    .assert_refused(4, "face opposite ways");
}

#[test]
fn nothing_is_dropped_in_silence() {
    let twisted = solids("<twistedbox name='a' x='1' y='1' z='1' PhiTwist='1'/>").detector();
    assert_eq!(
        shape(&twisted, "a"),
        &Shape::Unsupported("twistedbox".into())
    );
    let foreign = solids("<blob name='a'/>").warned(4, "`blob` does not belong in `solids`");
    assert_eq!(shape(&foreign, "a"), &Shape::Unsupported("blob".into()));
    solids("<orb name='a' r='1' unit='cm'/>").warned(4, "did you mean `lunit`?");
    solids("<reflectedSolid name='a' solid='cube' sz='-1' dx='1'/>")
        .warned(4, "only if it is a plain mirror image");
    solids("orb name='a' r='1'/>").warned(4, "is ignored");
    world("<position name='p' x='1'/>").warned(6, "`position` does not belong in `volume`");
    world("<loop for='i' from='3' to='1' step='-1'/>").warned(6, "counts down does nothing");
    structure("<assembly name='a'><auxiliary auxtype='SensDet'/></assembly>")
        .warned(5, "tag its volumes");
    world("<xi:include href='a.xml'/>").assert_refused(6, "XInclude is not supported");
    Gdml {
        doctype: "<!ATTLIST box lunit CDATA 'cm'>",
        ..Gdml::default()
    }
    .assert_refused(1, "`ATTLIST`");

    let many: String = (0..80).map(|n| format!("<private{n}/>")).collect();
    let warnings = world(&many).read().unwrap().warnings;
    assert_eq!(
        (warnings.len(), &*warnings[50]),
        (51, "test.gdml: and 30 more warnings")
    );
}
