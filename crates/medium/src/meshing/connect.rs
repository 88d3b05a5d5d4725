//! From a skeleton and the points within it to their constrained Delaunay triangulation.

use std::collections::VecDeque;

use super::cannot_mesh;
use super::curves::Skeleton;
use super::order::along_z_curve;
use super::triangulation::{Edge, Place, Triangulation, turn};
use crate::error::{MediumError, Result};
use crate::mesh::boxes::Bounds;
use crate::vector::{along, mean};

/// The triangles inside a skeleton. Points and triangles that are close have close numbers.
pub(super) struct Connected {
    pub triangulation: Triangulation,
    /// The number of each of the skeleton's points.
    pub fixed: Vec<u32>,
}

fn borders_touch() -> MediumError {
    cannot_mesh("two of its borders touch")
}

/// `points` begin with those of the skeleton.
pub(super) fn connect(points: &[[f64; 2]], skeleton: &Skeleton) -> Result<Connected> {
    let bounds = skeleton.outermost().bounds();
    let order = along_z_curve(points.iter().copied(), &bounds);
    let mut fixed = vec![0; skeleton.points_cm.len()];
    for (number, &point) in (0..).zip(&order) {
        if let Some(slot) = fixed.get_mut(point as usize) {
            *slot = number;
        }
    }
    // The exact predicates must not underflow.
    let flushed = |x: f64| if x.abs() < 1e-40 { 0.0 } else { x };
    let sorted = order
        .iter()
        .map(|&point| points[point as usize].map(flushed));
    let mut triangulation = delaunay(sorted.collect(), &bounds)?;

    let walls = |edges: &[[usize; 2]]| -> Vec<[u32; 2]> {
        let numbered = |edge: &[usize; 2]| edge.map(|point| fixed[point]);
        edges.iter().map(numbered).collect()
    };
    let (borders, inner) = skeleton.edges.split_at(skeleton.border_edges());
    let borders = walls(borders);
    for &wall in &borders {
        build_wall(&mut triangulation, wall)?;
    }
    // Borders run counter-clockwise, so what they enclose is on their left.
    let mut is_inside = vec![false; triangulation.triangle_count()];
    flood(&triangulation, borders[0], &mut is_inside, |_| {});
    let mut ring = Vec::new();
    if let Some(&wall) = borders.get(skeleton.outline.corners_cm().len()) {
        flood(&triangulation, wall, &mut is_inside, |triangle| {
            ring.push(triangle);
        });
    }
    for triangle in ring {
        triangulation.make_cladding(triangle);
    }
    for wall in walls(inner) {
        build_wall(&mut triangulation, wall)?;
    }
    triangulation.keep(&by_lowest_corner(&triangulation, &is_inside));
    Ok(Connected {
        triangulation,
        fixed,
    })
}

/// Inserts sorted points into a distant frame, in rounds of growing random samples. That keeps
/// both the walks and the flips few, whatever the shape (Amenta, Choi and Rote 2003).
fn delaunay(mut points: Vec<[f64; 2]>, bounds: &Bounds<2>) -> Result<Triangulation> {
    let count = points.len() as u32;
    let centre = mean(&[bounds.least, bounds.greatest]);
    let frame = [[-1.0, -0.5], [1.0, -0.5], [0.0, 1.0]];
    points.extend(frame.map(|heading| along(centre, heading, 4.0 * bounds.diagonal())));
    let mut triangulation = Triangulation::new(points, [count, count + 1, count + 2]);

    // Each round has about four times the points of the one before.
    let mut rounds: [Vec<u32>; 17] = Default::default();
    for point in 0..count {
        let mixed = (point + 1).wrapping_mul(0x9e37_79b9);
        let draw = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
        rounds[draw.leading_zeros() as usize / 2].push(point);
    }
    let mut near = 0;
    for &point in rounds.iter().rev().flatten() {
        match triangulation.locate(triangulation.position(point), near) {
            Place::AtPoint => return Err(borders_touch()),
            place => triangulation.insert(point, place, |triangle| near = triangle),
        }
    }
    Ok(triangulation)
}

/// The edges that start at a point inside the hull, counter-clockwise.
fn spokes(triangulation: &Triangulation, point: u32) -> impl Iterator<Item = Edge> {
    let first = triangulation.leaving(point);
    std::iter::successors(Some(first), move |spoke| {
        (triangulation.twin(spoke.previous())).filter(|&next| next != first)
    })
}

/// The edge from one point to another, of which one may be on the hull.
fn edge_between(triangulation: &Triangulation, [from, to]: [u32; 2]) -> Option<Edge> {
    let spoke =
        |from, to| spokes(triangulation, from).find(|&spoke| triangulation.end(spoke) == to);
    spoke(from, to).or_else(|| triangulation.twin(spoke(to, from)?))
}

/// Makes a wall between two points, and flips away the edges that cross it (Sloan 1993).
fn build_wall(triangulation: &mut Triangulation, wall: [u32; 2]) -> Result<()> {
    let mut changed = Vec::new();
    let edge = match edge_between(triangulation, wall) {
        Some(edge) => edge,
        None => {
            let [from, to] = wall.map(|point| triangulation.position(point));
            let mut crossing = edges_across(triangulation, wall).ok_or_else(borders_touch)?;
            while let Some(ends) = crossing.pop_front() {
                let edge = edge_between(triangulation, ends).ok_or_else(borders_touch)?;
                let twin = triangulation.twin(edge).ok_or_else(borders_touch)?;
                let ([a, b, c], [.., d]) =
                    (triangulation.positions(edge), triangulation.positions(twin));
                if turn(c, a, d) <= 0.0 || turn(d, b, c) <= 0.0 {
                    crossing.push_back(ends);
                    continue;
                }
                let diagonal = triangulation.flip(edge);
                changed.extend(diagonal.map(Edge::triangle));
                if turn(from, to, c) * turn(from, to, d) < 0.0 {
                    crossing.push_back(diagonal.map(|side| triangulation.start(side)));
                }
            }
            edge_between(triangulation, wall).ok_or_else(borders_touch)?
        }
    };
    triangulation.make_wall(edge);
    triangulation.mend(changed);
    Ok(())
}

/// The ends of the edges that cross a wall to be, unless a point or another wall is in its way.
fn edges_across(triangulation: &Triangulation, wall: [u32; 2]) -> Option<VecDeque<[u32; 2]>> {
    let [from, to] = wall.map(|point| triangulation.position(point));
    let side = |point: u32| turn(from, to, triangulation.position(point));
    // Each of them runs from the right of the wall to its left.
    let crosses =
        |&edge: &Edge| side(triangulation.start(edge)) < 0.0 && side(triangulation.end(edge)) > 0.0;
    let mut edge = spokes(triangulation, wall[0])
        .map(Edge::next)
        .find(crosses)?;
    let mut crossing = VecDeque::new();
    while !triangulation.is_wall(edge) {
        crossing.push_back([triangulation.start(edge), triangulation.end(edge)]);
        let twin = triangulation.twin(edge)?;
        if triangulation.start(twin.previous()) == wall[1] {
            return Some(crossing);
        }
        edge = [twin.next(), twin.previous()].into_iter().find(crosses)?;
    }
    None
}

/// Marks and reports the triangles that can be reached from the left of a wall without crossing one.
fn flood(
    triangulation: &Triangulation,
    wall: [u32; 2],
    is_reached: &mut [bool],
    mut reached: impl FnMut(usize),
) {
    let mut pending = Vec::from_iter(edge_between(triangulation, wall));
    while let Some(entry) = pending.pop() {
        let triangle = entry.triangle();
        if std::mem::replace(&mut is_reached[triangle], true) {
            continue;
        }
        reached(triangle);
        let open = [entry.next(), entry.previous()].into_iter();
        let open = open.filter(|&edge| !triangulation.is_wall(edge));
        pending.extend(open.filter_map(|edge| triangulation.twin(edge)));
    }
}

/// The wanted triangles in the order of their lowest points, by counting.
fn by_lowest_corner(triangulation: &Triangulation, is_wanted: &[bool]) -> Vec<u32> {
    let wanted = || (0..is_wanted.len()).filter(|&triangle| is_wanted[triangle]);
    let lowest = |triangle| {
        let [a, b, c] = triangulation.corners(triangle);
        a.min(b).min(c) as usize
    };
    let mut starts = vec![0_u32; triangulation.points.len()];
    wanted().for_each(|triangle| starts[lowest(triangle)] += 1);
    let mut count = 0;
    for start in &mut starts {
        count += std::mem::replace(start, count);
    }
    let mut sorted = vec![0; count as usize];
    for triangle in wanted() {
        let start = &mut starts[lowest(triangle)];
        sorted[*start as usize] = triangle as u32;
        *start += 1;
    }
    sorted
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::meshing::curves::Ruler;
    use crate::meshing::polygon::Polygon;
    use crate::meshing::sizes::SizeField;
    use crate::meshing::triangulation::is_in_circle;
    use crate::vector::signed_area;

    /// A square of side 16 whose sides are not divided, with these further points and walls.
    fn square(points: &[[f64; 2]], walls: &[[usize; 2]]) -> Result<Connected> {
        let outline = Polygon::new(vec![[1.0, 1.0], [17.0, 1.0], [17.0, 17.0], [1.0, 17.0]]);
        let mut sizes = SizeField::new(1.0, Vec::new());
        let mut skeleton = Skeleton::new(outline, None, &mut Ruler::new(&mut sizes));
        skeleton.points_cm.extend(points);
        (skeleton.edges).extend(walls.iter().map(|wall| wall.map(|point| 4 + point)));
        connect(&skeleton.points_cm, &skeleton)
    }

    fn grid() -> Vec<[f64; 2]> {
        let point = |index: u32| [index % 15, index / 15].map(|step| f64::from(2 + step));
        (0..225).map(point).collect()
    }

    fn assert_tiled(mesh: &Triangulation, points: usize) {
        assert_eq!(mesh.triangle_count(), 2 * points + 2);
        let areas = (0..mesh.triangle_count()).map(|t| signed_area(mesh.corner_positions(t)));
        assert!(areas.clone().all(|area| area > 0.0));
        assert!((areas.sum::<f64>() - 256.0).abs() < 1e-9);
    }

    #[test]
    fn no_circle_holds_a_point_even_where_many_are_on_lines_and_circles() {
        let turned = |angle: f64, radius: f64| [angle.cos(), angle.sin()].map(|x| 9.0 + radius * x);
        let circle = (0..200).map(|step| turned(TAU * f64::from(step) / 200.0, 7.9));
        let spiral = (0..200).map(|step| turned(f64::from(step), 7.0 * 0.9_f64.powi(step)));
        for points in [grid(), circle.collect(), spiral.collect()] {
            let mesh = square(&points, &[]).unwrap().triangulation;
            assert_tiled(&mesh, points.len());
            for triangle in 0..mesh.triangle_count() {
                let corners = mesh.corner_positions(triangle);
                assert!(!points.iter().any(|&point| is_in_circle(corners, point)));
            }
        }
    }

    #[test]
    fn walls_are_built_across_many_edges() {
        // From (0, 0) to (14, 5), (14, 9) and (1, 14) of the grid, which pass no other point.
        let ends = [89, 149, 211];
        let Connected {
            triangulation,
            fixed,
        } = square(&grid(), &ends.map(|end| [0, end])).unwrap();
        assert_tiled(&triangulation, 225);
        for end in ends {
            let edge = edge_between(&triangulation, [fixed[4], fixed[4 + end]]);
            assert!(triangulation.is_wall(edge.unwrap()));
        }
    }

    #[test]
    fn walls_and_points_that_touch_are_refused() {
        assert!(square(&grid(), &[[0, 2]]).is_err());
        assert!(square(&grid(), &[[0, 32]]).is_err());
        assert!(square(&grid(), &[[0, 89], [15, 14]]).is_err());
        assert!(square(&[[5.0, 5.0]; 2], &[]).is_err());
    }
}
