//! The 3D view in headless Chromium. `checks.js` uses it as a reader would, and looks at its pixels.

mod chromium;

use chromium::SOFTWARE_WEBGL;
use photora_report::*;

/// A name that would end a script, an attribute or a comment.
const NAME: &str = r#"</script><script>problems.push("ran")</script>"'&]]><!--"#;

fn check(viewer: Viewer, function: &str, flags: &[&str]) {
    chromium::check(&page(viewer), function, flags);
}

fn page(viewer: Viewer) -> String {
    Report::new("View")
        .section(Section::new("3D").with(viewer))
        .html()
}

/// Two green squares above the x axis, and three photons that leave the origin: two blue ones to
/// the left within 10 ns, and a red one to the right after a millisecond. The eye is on the z axis.
fn example() -> Viewer {
    let square = Mesh {
        points: vec![
            [0.0, 0.0, 0.0],
            [30.0, 0.0, 0.0],
            [30.0, 30.0, 0.0],
            [0.0, 30.0, 0.0],
        ],
        normals: vec![[0.0, 0.0, 1.0]; 4],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        edges: vec![[0, 1], [1, 2], [2, 3], [3, 0]],
    };
    let part = |name: &str, look, contents| Part {
        name: name.into(),
        note: NAME.into(),
        colour: [0, 255, 0],
        look,
        meshes: [0, 0],
        contents,
    };
    let placed = |part, turn, shift_mm| Placed {
        part,
        mirrored: false,
        turn,
        shift_mm,
    };
    // A quarter turn about z takes the holder's x axis to the world's y axis.
    let quarter = [0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt()];
    let squares = [-70.0, 40.0].map(|y| placed(2, [0.0, 0.0, 0.0, 1.0], [30.0, y, 0.0]));
    let path = |[x, y]: [f32; 2], start_ns: f32, wavelength_nm| {
        let point = |position_mm, time_ns, flag| PathPoint {
            position_mm,
            time_ns,
            wavelength_nm,
            flag,
        };
        vec![
            point([0.0; 3], start_ns, 0),
            point([x, y, 0.0], start_ns + 10.0, 1),
        ]
    };
    let flag = |name: &str, is_hit| PathFlag {
        name: name.into(),
        meaning: NAME.into(),
        colour: [255, 0, 0],
        is_hit,
    };
    let selector = |rows: [&[usize]; 2]| Selector {
        title: NAME.into(),
        total: 3,
        rows: Vec::from(rows.map(|paths| SelectorRow {
            words: vec![(NAME.into(), [0; 3])],
            count: paths.len() as u64,
            paths: paths.into(),
        })),
    };
    Viewer {
        meshes: vec![square],
        parts: vec![
            part("world", Look::Hidden, vec![placed(1, quarter, [0.0; 3])]),
            part("holder", Look::Hidden, squares.into()),
            part(NAME, Look::Solid, Vec::new()),
        ],
        frame_mm: [[-100.0, -100.0, -10.0], [100.0, 100.0, 10.0]],
        from: [0.0, 0.0, 1.0],
        up: 1,
        cut: false,
        flags: vec![flag("TO", false), flag(NAME, true)],
        paths: vec![
            path([-90.0, -10.0], 0.0, 440.0),
            path([-90.0, -60.0], 0.0, 440.0),
            path([90.0, -30.0], 1e6, 660.0),
        ],
        selectors: vec![selector([&[0, 1], &[2]]), selector([&[0], &[1, 2]])],
        caption: NAME.into(),
    }
}

/// Indices out of range, and numbers that are not finite.
fn faulty_example() -> Viewer {
    let mut viewer = example();
    viewer.meshes[0].triangles.push([0, 1, 99]);
    viewer.parts[0].meshes = [7, 7];
    let placed = viewer.parts[1].contents[0];
    let shift_mm = [f32::NAN; 3];
    viewer.parts[1].contents.extend([
        Placed { part: 0, ..placed },
        Placed { part: 9, ..placed },
        Placed { shift_mm, ..placed },
    ]);
    viewer
        .paths
        .iter_mut()
        .for_each(|path| path[0].time_ns = f32::INFINITY);
    viewer.selectors[0].rows[0].paths.push(99);
    viewer
}

#[test]
fn webgl_draws_selects_and_moves_photons() {
    check(example(), "() => checkAll(true)", SOFTWARE_WEBGL);
}

#[test]
fn outlines_do_the_same_without_webgl() {
    check(example(), "() => checkAll(false)", &["--disable-3d-apis"]);
}

#[test]
fn what_cannot_be_shown_is_left_out() {
    check(faulty_example(), "checkGeometryAlone", SOFTWARE_WEBGL);
}

#[test]
fn names_stay_text() {
    let html = page(example());
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(&html, options).unwrap();
    let scripts = Vec::from_iter(
        document
            .descendants()
            .filter(|node| node.has_tag_name("script")),
    );
    assert_eq!(scripts.len(), 1);
    assert!(
        scripts[0]
            .children()
            .all(|text| !text.text().unwrap().contains("problems"))
    );
    assert!(
        document
            .descendants()
            .any(|node| node.has_tag_name("span") && node.text() == Some(NAME))
    );
}

#[test]
fn a_copy_takes_32_bytes_of_the_page() {
    let mut viewer = example();
    let small = page(viewer.clone()).len();
    viewer.parts[1].contents = vec![viewer.parts[1].contents[0]; 43_212];
    assert!(page(viewer).len() - small <= 32 * 43_212);
}

#[test]
fn a_plate_keeps_its_picture_and_gains_a_legend() {
    for size in [[1, 1], [640, 480]] {
        let pixels = vec![[10, 20, 30]; size[0] * size[1]];
        let legend = vec![(NAME.to_owned(), [200, 0, 100]); 100];
        let file = Plate {
            size,
            pixels: &pixels,
            legend: &legend,
            pixel_mm: 2.0,
            ..Plate::default()
        }
        .png();
        let mut reader = png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap();
        let mut bytes = vec![0; 3 * pixels.len()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!([frame.width, frame.height].map(|side| side as usize), size);
        assert!(bytes.ends_with(&[10, 20, 30]));
        assert_eq!(
            bytes.chunks(3).any(|pixel| pixel == [200, 0, 100]),
            size[0] > 1
        );
    }
}
