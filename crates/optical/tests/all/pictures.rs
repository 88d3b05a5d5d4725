//! Traced pictures, against the outlines that geometry predicts.

use crate::common::shared;
use photora_detector::Detector;
use photora_geometry::Scene;
use photora_optical::{Camera, Cut, OpticalError, Picture, Rgb, render};
use photora_runtime::{Device, DeviceChoice, Progress};
use std::f64::consts::PI;

const HALL: &str = r#"<box name="hall" x="1e5" y="1e5" z="1e5"/>"#;
const BALL: &str = r#"<orb name="body" r="100"/>"#;
const CORE: &str = r#"<physvol><volumeref ref="core"/></physvol>"#;

/// A world of the solid `hall` with an iron `body` at `position`. That may hold a golden `core`.
fn detector(solids: &str, position: [f64; 3], contents: &str) -> Detector {
    let [x, y, z] = position;
    let text = format!(
        r#"<gdml><solids>{solids}<orb name="core" r="70"/></solids><structure>
        <volume name="core"><materialref ref="G4_Au"/><solidref ref="core"/></volume>
        <volume name="body"><materialref ref="G4_Fe"/><solidref ref="body"/>{contents}</volume>
        <volume name="hall"><materialref ref="G4_AIR"/><solidref ref="hall"/>
          <physvol><volumeref ref="body"/><position name="p" x="{x}" y="{y}" z="{z}"/></physvol></volume>
        </structure><setup name="Default" version="1"><world ref="hall"/></setup></gdml>"#
    );
    let loaded = photora_formats::parse_gdml(&text, "body.gdml".as_ref());
    loaded.unwrap().value
}

fn camera() -> Camera {
    Camera {
        size: [240, 200],
        ..Camera::default()
    }
}

fn take_on(device: &Device, detector: &Detector, camera: &Camera) -> Result<Picture, OpticalError> {
    let scene = Scene::new(device, detector).unwrap();
    render(device, detector, &scene, camera, &Progress::silent())
}

#[track_caller]
fn take(detector: &Detector, camera: &Camera) -> Picture {
    let device = Device::open(DeviceChoice::Auto, Some(2)).unwrap();
    let picture = take_on(&device, detector, camera).unwrap();
    assert_eq!(picture.lost_rays, 0);
    picture
}

/// The centres of the pixels of some colours, in mm to the right of and above the middle.
fn marks(picture: &Picture, is_wanted: impl Fn(Rgb) -> bool) -> Vec<[f64; 2]> {
    let [width, height] = picture.size;
    let pixels = (0..).zip(&picture.pixels);
    let place = |(index, _): (u32, _)| {
        let right = f64::from(index % width) + 0.5 - f64::from(width) / 2.0;
        let up = f64::from(height) / 2.0 - f64::from(index / width) - 0.5;
        [right, up].map(|pixels| pixels * picture.pixel_mm)
    };
    let wanted = pixels.filter(|(_, colour)| is_wanted(**colour));
    wanted.map(place).collect()
}

fn is_painted(colour: Rgb) -> bool {
    colour != [255; 3]
}

/// The marks fill a disc, to within a pixel and a half: its rim is a line, and partly covered.
#[track_caller]
fn assert_disc(picture: &Picture, marks: &[[f64; 2]], centre: [f64; 2], radius: f64) {
    let found = (marks.len() as f64 / PI).sqrt() * picture.pixel_mm;
    assert!((found - radius).abs() < picture.pixel_mm, "{found} mm");
    for [right, up] in marks {
        let distance = (right - centre[0]).hypot(up - centre[1]);
        assert!(distance < radius + 1.5 * picture.pixel_mm, "{distance} mm");
    }
}

fn materials(picture: &Picture) -> Vec<&str> {
    let names = picture.legend.iter();
    names.map(|(name, _)| name.as_str()).collect()
}

#[test]
fn a_ball_is_a_disc_wherever_it_is_and_whatever_the_world() {
    let tight_world = r#"<orb name="hall" r="101"/>"#;
    for (world, position) in [
        (HALL, [0.0; 3]),
        (HALL, [20_000.3, -14_000.7, 17_435.9]),
        (tight_world, [0.0; 3]),
    ] {
        let camera = Camera {
            centre_mm: Some(position),
            ..camera()
        };
        let picture = take(&detector(&[world, BALL].concat(), position, ""), &camera);
        assert_disc(&picture, &marks(&picture, is_painted), [0.0; 2], 100.0);
        assert_eq!(materials(&picture), ["G4_Fe"]);
    }
}

#[test]
fn a_box_covers_the_projections_of_its_faces() {
    let solids = [HALL, r#"<box name="body" x="100" y="160" z="70"/>"#].concat();
    let detector = detector(&solids, [0.0; 3], "");
    for from in [[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.48, -0.6, -0.64]] {
        let camera = Camera {
            from: Some(from),
            ..camera()
        };
        let picture = take(&detector, &camera);
        let [x, y, z] = from.map(f64::abs);
        let exact = x * 160.0 * 70.0 + y * 100.0 * 70.0 + z * 100.0 * 160.0;
        let found = marks(&picture, is_painted).len() as f64 * picture.pixel_mm.powi(2);
        let longest_rim = 2.0 * (100.0 + 160.0 + 70.0);
        assert!(
            (found - exact).abs() < longest_rim * picture.pixel_mm,
            "from {from:?}: {found} mm², not {exact}"
        );
    }
}

#[test]
fn a_rod_that_fills_its_world_looks_as_it_does_in_a_hall() {
    let rod = |name: &str| format!(r#"<box name="{name}" x="10" y="400" z="14"/>"#);
    let [roomy, tight] = [HALL.to_owned(), rod("hall")]
        .map(|world| take(&detector(&(world + &rod("body")), [0.0; 3], ""), &camera()).pixels);
    let pairs = tight.iter().zip(&roomy);
    let unlike = pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 1));
    assert!(unlike.count() < 10);
}

#[test]
fn the_axes_and_the_scale_say_where_things_are() {
    let position = [60.0, -40.0, 30.0];
    let camera = Camera {
        centre_mm: Some([0.0; 3]),
        from: Some([2.0, 3.0, 6.0]),
        zoom: 0.8,
        ..camera()
    };
    let picture = take(&detector(&[HALL, BALL].concat(), position, ""), &camera);
    let along = |side: usize| (0..3).map(|i| picture.axes[i][side] * position[i]).sum();
    let marks = marks(&picture, is_painted);
    assert_disc(&picture, &marks, [along(0), along(1)], 100.0);
    // Right × up points to the eye, so the picture is not a mirror image.
    let [x, y, _] = picture.axes;
    assert!((x[0] * y[1] - y[0] * x[1] - 6.0 / 7.0).abs() < 1e-9);
}

#[test]
fn a_cut_shows_the_section_of_what_is_inside() {
    let detector = detector(&[HALL, BALL].concat(), [0.0; 3], CORE);
    // The plane x = 42 mm meets the core, of radius 70 mm, in a circle of radius 56 mm.
    let camera = Camera {
        from: Some([1.0, 0.0, 0.0]),
        centre_mm: Some([42.0, 0.0, 0.0]),
        cut: Cut::Half([1.0, 0.0, 0.0]),
        ..camera()
    };
    let picture = take(&detector, &camera);
    let middle = picture.pixels[100 * 240 + 120];
    assert_disc(&picture, &marks(&picture, is_painted), [0.0; 2], 100.0);
    assert_disc(&picture, &marks(&picture, |c| c == middle), [0.0; 2], 56.0);
    // The section has the hue that the legend gives its material.
    let (_, gold) = picture
        .legend
        .iter()
        .find(|(name, _)| name == "G4_Au")
        .unwrap();
    let shades = [0, 1, 2].map(|i| f64::from(middle[i]) / f64::from(gold[i]));
    assert!(shades.iter().all(|shade| (shade - shades[0]).abs() < 0.02));
}

#[test]
fn a_wedge_is_cut_only_if_it_shows_more() {
    let with = |contents, cut| {
        let detector = detector(&[HALL, BALL].concat(), [0.0; 3], contents);
        take(&detector, &Camera { cut, ..camera() })
    };
    assert_eq!(materials(&with(CORE, Cut::None)), ["G4_Fe"]);
    assert_eq!(materials(&with(CORE, Cut::Auto)), ["G4_Fe", "G4_Au"]);
    assert!(with("", Cut::Auto).pixels == with("", Cut::None).pixels);
    assert!(with("", Cut::Auto).pixels != with("", Cut::Wedge).pixels);
}

#[test]
fn every_device_takes_the_same_picture() {
    let detector = detector(&[HALL, BALL].concat(), [0.0; 3], CORE);
    let on = |choice, threads| {
        let device = Device::open(choice, Some(threads)).unwrap();
        take_on(&device, &detector, &camera()).unwrap().pixels
    };
    let one = on(DeviceChoice::Cpu, 1);
    assert!(on(DeviceChoice::Cpu, 3) == one);
    // A GPU rounds differently, which moves a few rays across an edge.
    let pairs = on(DeviceChoice::Auto, 1).into_iter().zip(&one);
    let unlike = pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 1));
    assert!(unlike.count() < one.len() / 1000);
}

#[test]
fn an_impossible_camera_is_refused() {
    let device = Device::open(DeviceChoice::Cpu, Some(1)).unwrap();
    let detector = detector(&[HALL, BALL].concat(), [0.0; 3], "");
    type Change = fn(&mut Camera);
    let changes: [(Change, &str); 7] = [
        (|camera| camera.size[0] = 0, "pixels"),
        (|camera| camera.size[1] = 8193, "pixels"),
        (|camera| camera.zoom = f64::NAN, "zoom"),
        (|camera| camera.from = Some([0.0; 3]), "view"),
        (|camera| camera.from = Some([f64::INFINITY; 3]), "view"),
        (|camera| camera.cut = Cut::Half([0.0; 3]), "cut"),
        (|camera| camera.centre_mm = Some([f64::NAN; 3]), "centre"),
    ];
    for (change, word) in changes {
        let mut camera = camera();
        change(&mut camera);
        let error = take_on(&device, &detector, &camera).unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
}

#[test]
fn reference_detectors_fill_their_pictures_and_are_not_cropped() {
    for name in [
        "cases/zoo_common",
        "cases/zoo_boolean",
        "cases/zoo_rare",
        "cases/water_sphere",
        "cases/wls_fibre",
        "real/8x8SiPM_w_CSI_optial_grease",
        "real/apex",
        "real/dune_mock_wls_detector_box",
        "real/pfrich_min_FINAL",
    ] {
        let Some(file) = shared(&format!("optical/{name}.gdml")) else {
            return;
        };
        let picture = take(&photora_formats::read_gdml(&file).unwrap().value, &camera());
        let marks = marks(&picture, is_painted);
        let reach = [0, 1].map(|side| {
            let half_mm = f64::from(picture.size[side]) / 2.0 * picture.pixel_mm;
            marks.iter().map(|at| at[side].abs()).fold(0.0, f64::max) / half_mm
        });
        let reach = reach[0].max(reach[1]);
        assert!((0.6..0.98).contains(&reach), "{name}: {reach}");
    }
}
