use std::f64::consts::{PI, TAU};

use photora_medium::*;
use proptest::prelude::*;

use crate::{HOSTILE_NUMBERS, assert_close, seeded};

fn area_where(plane: &PlaneMesh, wanted: impl Fn(usize) -> bool) -> f64 {
    (0..plane.is_cladding.len())
        .filter(|&triangle| wanted(triangle))
        .map(|triangle| plane.mesh.area_cm2(triangle))
        .sum()
}

/// The areas of the gain medium and of the cladding.
fn areas(plane: &PlaneMesh) -> [f64; 2] {
    [false, true]
        .map(|cladding| area_where(plane, |triangle| plane.is_cladding[triangle] == cladding))
}

fn sorted_edges(mesh: &TriangleMesh, triangle: usize) -> [f64; 3] {
    let [a, b, c] = mesh.corners_cm(triangle);
    let mut edges =
        [[a, b], [b, c], [c, a]].map(|[from, to]| (to[0] - from[0]).hypot(to[1] - from[1]));
    edges.sort_by(f64::total_cmp);
    edges
}

fn least_angle_deg(mesh: &TriangleMesh) -> f64 {
    let angle = |triangle| {
        let [_, middle, longest] = sorted_edges(mesh, triangle);
        (2.0 * mesh.area_cm2(triangle) / (middle * longest))
            .asin()
            .to_degrees()
    };
    (0..mesh.triangles().len()).map(angle).fold(90.0, f64::min)
}

fn polygon(corners: &[[f64; 2]], edge_length_cm: f64, cladding_width_cm: f64) -> MeshPlan {
    MeshPlan {
        cladding_width_cm,
        ..MeshPlan::new(
            Outline::Polygon {
                corners_cm: corners.to_vec(),
            },
            edge_length_cm,
        )
    }
}

/// The two angles that face an edge sum to at most 180°, unless it is the outline's.
fn assert_delaunay(PlaneMesh { mesh, is_cladding }: &PlaneMesh) {
    let facing = |triangle: usize, edge: usize| {
        let corners = mesh.corners_cm(triangle);
        let [a, b, c] = [0, 1, 2].map(|step| corners[(edge + step) % 3]);
        let along = (a[0] - c[0]) * (b[0] - c[0]) + (a[1] - c[1]) * (b[1] - c[1]);
        (2.0 * mesh.area_cm2(triangle)).atan2(along)
    };
    for (triangle, neighbours) in mesh.neighbours().iter().enumerate() {
        for (edge, other) in neighbours.iter().enumerate() {
            let other = other.map(|other| other as usize);
            let Some(other) = other.filter(|&other| is_cladding[other] == is_cladding[triangle])
            else {
                continue;
            };
            let is_back = |&back: &Option<u32>| back == Some(triangle as u32);
            let back = mesh.neighbours()[other].iter().position(is_back).unwrap();
            assert!(facing(triangle, edge) + facing(other, back) < PI + 1e-6);
        }
    }
}

/// Checks the area, that there is no hole (Euler's formula), and that the cladding is all around.
fn check_polygon(corners: &[[f64; 2]], edge_length_cm: f64, cladding_width_cm: f64) {
    let plane = polygon(corners, edge_length_cm, cladding_width_cm)
        .mesh()
        .unwrap();
    assert_delaunay(&plane);
    let next = |corner: usize| corners[(corner + 1) % corners.len()];
    let twice_area: f64 = corners
        .iter()
        .enumerate()
        .map(|(i, [x, y])| x * next(i)[1] - y * next(i)[0])
        .sum();
    assert_close(areas(&plane)[0], 0.5 * twice_area.abs(), 1e-10);
    let mesh = &plane.mesh;
    assert_eq!(
        2 * mesh.points_cm().len(),
        mesh.triangles().len() + mesh.boundary_edges().len() + 2
    );
    let is_clad = cladding_width_cm > 0.0;
    assert!(
        mesh.boundary_edges()
            .iter()
            .all(|&(triangle, _)| plane.is_cladding[triangle as usize] == is_clad)
    );
    for [x, y] in corners {
        for (sine, cosine) in (0..7).map(|step| f64::from(step).sin_cos()) {
            let reach = 0.999 * cladding_width_cm;
            assert!(
                !mesh
                    .locate([x + reach * cosine, y + reach * sine])
                    .is_empty()
            );
        }
    }
}

#[test]
fn a_disk_has_exact_areas_good_triangles_and_the_wanted_edges() {
    let spot = Region::Disk {
        centre_cm: [0.0; 2],
        radius_cm: 1.5,
    };
    let fine = Region::Rectangle {
        centre_cm: [2.5, 0.0],
        width_cm: 1.2,
        height_cm: 1.0,
    };
    let plan = MeshPlan {
        refinements: vec![Refinement {
            region: fine,
            edge_length_cm: 0.08,
        }],
        cladding_width_cm: 0.5,
        conforming: vec![spot],
        ..MeshPlan::new(Outline::Disk { radius_cm: 3.0 }, 0.3)
    };
    let plane = plan.mesh().unwrap();
    let mesh = &plane.mesh;
    assert_close(areas(&plane)[0], PI * 9.0, 1e-12);
    assert_close(areas(&plane)[1], PI * (3.5 * 3.5 - 9.0), 1e-12);
    let in_spot = |triangle| mesh.centre_cm(triangle)[0].hypot(mesh.centre_cm(triangle)[1]) < 1.5;
    assert_close(area_where(&plane, in_spot), PI * 2.25, 1e-12);
    assert_eq!(mesh.points_cm()[0], [0.0; 2]);
    assert!(least_angle_deg(mesh) >= 25.0);
    for (near, edge_length_cm) in [([2.5, 0.0], 0.08), ([-2.0, 0.0], 0.3)] {
        let is_near = |&triangle: &usize| {
            (0..2).all(|axis| (mesh.centre_cm(triangle)[axis] - near[axis]).abs() < 0.5)
        };
        let edges: Vec<f64> = (0..mesh.triangles().len())
            .filter(is_near)
            .flat_map(|triangle| sorted_edges(mesh, triangle))
            .collect();
        assert_close(
            edges.iter().sum::<f64>() / edges.len() as f64,
            edge_length_cm,
            0.15,
        );
    }
    let again = plan.mesh().unwrap().mesh;
    assert_eq!(
        (again.points_cm(), again.triangles()),
        (mesh.points_cm(), mesh.triangles())
    );
}

#[test]
fn cladding_keeps_corners_and_fills_narrow_notches() {
    let outline = Outline::Rectangle {
        width_cm: 4.0,
        height_cm: 2.0,
    };
    let plane = MeshPlan {
        cladding_width_cm: 0.05,
        ..MeshPlan::new(outline, 0.5)
    }
    .mesh()
    .unwrap();
    assert_close(areas(&plane)[1], 4.1 * 2.1 - 8.0, 1e-12);
    assert!(least_angle_deg(&plane.mesh) >= 25.0);

    let notched = [
        [0.0, 0.0],
        [3.0, 0.0],
        [3.0, 2.0],
        [2.0, 2.0],
        [2.0, 1.0],
        [1.0, 1.0],
        [1.0, 2.0],
        [0.0, 2.0],
    ];
    for (width, open_notch) in [(0.25, 0.5), (0.5, 0.0), (1.0, 0.0), (3.0, 0.0)] {
        let plane = polygon(&notched, 0.5, width).mesh().unwrap();
        assert_close(
            areas(&plane)[1],
            (3.0 + 2.0 * width) * (2.0 + 2.0 * width) - open_notch - 5.0,
            1e-4,
        );
    }
}

#[test]
fn bad_plans_are_refused() {
    let refusal = |plan: MeshPlan| plan.mesh().unwrap_err().cause;
    for corners in [
        &[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]][..],
        &[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]],
        &[[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [1.0, 0.0], [0.0, 2.0]],
    ] {
        assert!(refusal(polygon(corners, 0.5, 0.0)).contains("crosses or touches itself"));
    }
    assert!(refusal(polygon(&[], 0.5, 0.0)).contains("at least 3"));
    let circle = Vec::from_iter((0..2001).map(|step| f64::from(step).sin_cos().into()));
    assert!(refusal(polygon(&circle, 0.5, 0.0)).contains("2001 corners; the limit is 2000"));
    let disk = |edge_length_cm| MeshPlan::new(Outline::Disk { radius_cm: 3.0 }, edge_length_cm);
    let refined = |region, edge_length_cm| MeshPlan {
        refinements: vec![Refinement {
            region,
            edge_length_cm,
        }],
        ..disk(1.0)
    };
    let spot = |radius_cm| Region::Disk {
        centre_cm: [0.0; 2],
        radius_cm,
    };
    for plan in [
        disk(1e-3),
        refined(spot(1.0), 1e-4),
        MeshPlan {
            cladding_width_cm: 1e-5,
            ..disk(1.0)
        },
    ] {
        assert!(refusal(plan).contains("the limit is 1000000"));
    }
    for number in HOSTILE_NUMBERS {
        let outline = Outline::Rectangle {
            width_cm: number,
            height_cm: 1.0,
        };
        for plan in [
            disk(number),
            MeshPlan::new(outline, 1.0),
            refined(spot(number), 0.5),
            refined(spot(1.0), number),
        ] {
            assert_eq!(plan.mesh().unwrap_err().part, Part::Shape);
        }
        assert_eq!(
            MeshPlan {
                cladding_width_cm: number,
                ..disk(1.0)
            }
            .mesh()
            .is_ok(),
            number == 0.0
        );
        assert!(TetrahedralMesh::ball(number, 2, 2).is_err());
    }
    for (divisions, shells) in [(0, 1), (1, 0), (usize::MAX, 1), (2, usize::MAX)] {
        assert!(TetrahedralMesh::ball(1.0, divisions, shells).is_err());
    }
}

fn region() -> impl Strategy<Value = Region> {
    let on_grid = |steps: std::ops::Range<i32>| steps.prop_map(|step| 0.25 * f64::from(step));
    (
        0..3,
        [on_grid(-8..8), on_grid(-8..8)],
        on_grid(1..12),
        on_grid(0..12),
    )
        .prop_map(|(kind, centre_cm, a, b)| match kind {
            0 => Region::Disk {
                centre_cm,
                radius_cm: a,
            },
            1 => Region::Ring {
                centre_cm,
                inner_radius_cm: b,
                outer_radius_cm: a + b,
            },
            _ => Region::Rectangle {
                centre_cm,
                width_cm: a,
                height_cm: b + 0.25,
            },
        })
}

fn enlarged(region: Region, scale: f64) -> Region {
    match region {
        Region::Disk {
            centre_cm,
            radius_cm,
        } => Region::Disk {
            centre_cm: centre_cm.map(|x| scale * x),
            radius_cm: scale * radius_cm,
        },
        Region::Ring {
            centre_cm,
            inner_radius_cm,
            outer_radius_cm,
        } => Region::Ring {
            centre_cm: centre_cm.map(|x| scale * x),
            inner_radius_cm: scale * inner_radius_cm,
            outer_radius_cm: scale * outer_radius_cm,
        },
        Region::Rectangle {
            centre_cm,
            width_cm,
            height_cm,
        } => Region::Rectangle {
            centre_cm: centre_cm.map(|x| scale * x),
            width_cm: scale * width_cm,
            height_cm: scale * height_cm,
        },
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn star_shaped_polygons_are_filled(
        spokes in prop::collection::vec((0.0..0.8, 0.3..3.0), 4..20),
        edge_length_cm in 0.5..3.0,
        cladding_width_cm in prop_oneof![Just(0.0), 0.1..1.5],
        shift in -3.0..3.0,
    ) {
        let corner = |(index, &(jitter, radius)): (usize, &(f64, f64))| {
            let (sine, cosine) = (TAU * (index as f64 + jitter) / spokes.len() as f64).sin_cos();
            [shift + radius * cosine, -radius * sine]
        };
        check_polygon(&spokes.iter().enumerate().map(corner).collect::<Vec<_>>(), edge_length_cm, cladding_width_cm);
    }

    #[test]
    fn clad_polygons_with_regions_are_sound_at_any_scale(
        spokes in prop::collection::vec((0.0..0.5, 1.5..3.0), 5..12),
        conforming in prop::collection::vec(region(), 0..4),
        refined in prop::collection::vec((region(), 0.2..0.6), 0..7),
        cladding_width_cm in prop_oneof![Just(0.0), 0.05..1.5],
        power in -16..16,
    ) {
        let corner = |(index, &(jitter, radius)): (usize, &(f64, f64))| {
            let (sine, cosine) = (TAU * (index as f64 + jitter) / spokes.len() as f64).sin_cos();
            [radius * cosine, radius * sine]
        };
        let corners = Vec::from_iter(spokes.iter().enumerate().map(corner));
        let mesh_at = |scale: f64| {
            let refinement = |&(region, edge_length_cm): &(Region, f64)| Refinement {
                region: enlarged(region, scale),
                edge_length_cm: scale * edge_length_cm,
            };
            let corners = Vec::from_iter(corners.iter().map(|corner| corner.map(|x| scale * x)));
            MeshPlan {
                conforming: conforming.iter().map(|&region| enlarged(region, scale)).collect(),
                refinements: refined.iter().map(refinement).collect(),
                ..polygon(&corners, 0.8 * scale, cladding_width_cm * scale)
            }.mesh().unwrap()
        };
        let (plane, bare) = (mesh_at(1.0), polygon(&corners, 3.0, cladding_width_cm).mesh().unwrap());
        for (area, exact) in areas(&plane).into_iter().zip(areas(&bare)) {
            prop_assert!((area - exact).abs() < 1e-10);
        }
        let mesh = &plane.mesh;
        prop_assert_eq!(2 * mesh.points_cm().len(), mesh.triangles().len() + mesh.boundary_edges().len() + 2);
        prop_assert_eq!(mesh.points_cm()[0], [0.0; 2]);
        prop_assert!(least_angle_deg(mesh) >= 25.0);
        // A power of two changes no rounding.
        let other = mesh_at(2.0_f64.powi(power)).mesh;
        prop_assert_eq!(other.triangles(), mesh.triangles());
    }

    /// Whole-number skylines make moved sides coincide, the hard case for the cladding.
    #[test]
    fn skylines_are_filled(heights in prop::collection::vec(1..5_i32, 2..8), halves in 0..5_i32, turn in prop_oneof![Just(0.0), 0.0..TAU]) {
        let roofs = (0..).zip(&heights).flat_map(|(x, &y)| [[x, y], [x + 1, y]]);
        let (sine, cosine) = f64::sin_cos(turn);
        let turned = |corner: [i32; 2]| {
            let [x, y] = corner.map(f64::from);
            [x * cosine - y * sine, x * sine + y * cosine]
        };
        let corners: Vec<_> = roofs.chain([[heights.len() as i32, 0], [0, 0]]).map(turned).collect();
        check_polygon(&corners, 1.0, 0.5 * f64::from(halves));
    }

    #[test]
    fn conforming_regions_may_cross_anything(conforming in prop::collection::vec(region(), 1..4), is_round: bool) {
        let (outline, area) = match is_round {
            true => (Outline::Disk { radius_cm: 2.0 }, 4.0 * PI),
            false => (Outline::Rectangle { width_cm: 4.0, height_cm: 3.0 }, 12.0),
        };
        let plane = MeshPlan { conforming, ..MeshPlan::new(outline, 0.6) }.mesh().unwrap();
        assert_close(areas(&plane)[0], area, 1e-12);
        prop_assert!(least_angle_deg(&plane.mesh) > 20.0);
        prop_assert_eq!(plane.mesh.points_cm()[0], [0.0; 2]);
    }
}

#[test]
fn a_cladding_far_thinner_than_the_edges_has_good_triangles() {
    let square = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    let plane = polygon(&square, 1.0, 3e-4).mesh().unwrap();
    assert_close(areas(&plane)[1], 1.0006 * 1.0006 - 1.0, 1e-9);
    assert!(least_angle_deg(&plane.mesh) >= 25.0);
}

#[test]
fn a_sharp_corner_is_not_refined_without_end() {
    let wedge = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.1]];
    for cladding_width_cm in [0.0, 0.1] {
        check_polygon(&wedge, 0.05, cladding_width_cm);
        let mesh = polygon(&wedge, 0.05, cladding_width_cm)
            .mesh()
            .unwrap()
            .mesh;
        // The wedge is 0.005 wide at one edge length from its tip.
        let shortest = (0..mesh.triangles().len()).map(|triangle| sorted_edges(&mesh, triangle)[0]);
        assert!(shortest.fold(1.0, f64::min) > 5e-4);
    }
}

#[test]
fn a_narrow_slit_takes_no_triangles() {
    let count = |gap: f64| {
        let slit = [[0.0, 0.5], [0.0, -0.25], [gap, -0.25], [gap, 0.4]];
        let rest = [[1.0, 0.4], [1.0, -1.0], [-1.0, -1.0], [-1.0, 0.5]];
        let corners = [slit, rest].concat();
        check_polygon(&corners, 0.1, 0.0);
        polygon(&corners, 0.1, 0.0)
            .mesh()
            .unwrap()
            .is_cladding
            .len()
    };
    // Only its blind end is a small detail.
    assert!(count(1e-4) < count(0.1) + 300);
}

#[test]
fn refinement_stops_at_the_limit() {
    let needle = polygon(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1e-5]], 1e-5, 0.0);
    assert!(
        needle
            .mesh()
            .unwrap_err()
            .cause
            .contains("too many triangles")
    );
}

#[test]
fn borders_with_too_many_edges_are_refused_before_they_are_cut() {
    let circle = |x: f64, radius_cm| Region::Disk {
        centre_cm: [x, 0.0],
        radius_cm,
    };
    let refined = |region, edge_length_cm| {
        vec![Refinement {
            region,
            edge_length_cm,
        }]
    };
    let tooth = |x: f64| [[x, 0.0], [x, 400.0], [x + 2e-3, 400.0], [x + 2e-3, 0.0]];
    let mut comb = Vec::from_iter((0..400).map(f64::from).flat_map(tooth));
    comb.extend([[400.0, 0.0], [400.0, -2e-3], [0.0, -2e-3]]);
    // They would have 3e10, 5e7 and 1e7 edges.
    for plan in [
        MeshPlan {
            conforming: vec![circle(1e4, 1e4)],
            ..MeshPlan::new(Outline::Disk { radius_cm: 1e-6 }, 1e4)
        },
        MeshPlan {
            conforming: vec![circle(100.0, 99.5)],
            refinements: refined(circle(200.0, 50.0), 2e-6),
            ..MeshPlan::new(Outline::Disk { radius_cm: 1.0 }, 0.1)
        },
        MeshPlan {
            refinements: refined(circle(0.0, 1e3), 0.03),
            ..polygon(&comb, 40.0, 0.0)
        },
    ] {
        assert!(
            plan.mesh()
                .unwrap_err()
                .cause
                .contains("too many triangles")
        );
    }
}

#[test]
fn corners_above_the_least_angle_make_no_thin_triangles() {
    for degrees in 26..60 {
        let (sine, cosine) = f64::from(degrees).to_radians().sin_cos();
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.9 * cosine, 0.9 * sine]];
        for (edge_length_cm, cladding_width_cm) in [(0.3, 0.0), (0.45, 0.0), (0.3, 0.1), (0.7, 0.2)]
        {
            let plane = polygon(&corners, edge_length_cm, cladding_width_cm).mesh();
            assert!(least_angle_deg(&plane.unwrap().mesh) >= 25.0, "{degrees}°");
        }
    }
}

#[test]
fn a_small_outline_far_from_the_axis_has_good_triangles() {
    let strip = [[1e4, 0.0], [10_001.0, 0.0], [10_001.0, 0.1], [1e4, 0.1]];
    let plane = polygon(&strip, 1e4, 0.0).mesh().unwrap();
    assert!(least_angle_deg(&plane.mesh) >= 25.0);
}
