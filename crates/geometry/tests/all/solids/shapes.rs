//! Shapes to test: random ones, and ones made to be hard.

use super::{Dice, Specimen};
use glam::{DAffine3, DQuat, DVec2, DVec3, dvec2, dvec3};
use photora_detector::{Operand, Operation, Origin, Section, Sector, Shape, Solid, SolidId};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

pub const KINDS: usize = 17;

/// A list of solids, of which the last is the one to test.
#[derive(Default)]
pub struct Solids(pub Vec<Solid>);

impl Solids {
    pub fn add(&mut self, shape: Shape) -> SolidId {
        let name = format!("solid{}", self.0.len());
        self.0.push(Solid {
            name,
            origin: Origin::default(),
            shape,
        });
        self.0.len() - 1
    }

    pub fn combine(
        &mut self,
        operation: Operation,
        parts: impl IntoIterator<Item = (SolidId, DAffine3)>,
    ) -> SolidId {
        let operands = parts
            .into_iter()
            .map(|(solid, transform)| Operand { solid, transform })
            .collect();
        self.add(Shape::Boolean {
            operation,
            operands,
        })
    }

    pub fn pair(
        &mut self,
        operation: Operation,
        first: SolidId,
        second: SolidId,
        at: DVec3,
    ) -> SolidId {
        self.combine(
            operation,
            [
                (first, DAffine3::IDENTITY),
                (second, DAffine3::from_translation(at)),
            ],
        )
    }

    pub fn moved(&mut self, solid: SolidId, transform: DAffine3) -> SolidId {
        self.add(Shape::Transformed(Operand { solid, transform }))
    }

    pub fn specimen(mut self, name: &str) -> Specimen {
        let last = self.0.len() - 1;
        self.0[last].name = name.into();
        Specimen::try_new(self.0, last).unwrap()
    }
}

pub fn single(name: &str, shape: Shape) -> Specimen {
    let mut solids = Solids::default();
    solids.add(shape);
    solids.specimen(name)
}

pub fn cuboid(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box {
        half: dvec3(x, y, z),
    }
}

pub fn tube(inner: f64, outer: f64, half_z: f64) -> Shape {
    Shape::Cone {
        inner: [inner; 2],
        outer: [outer; 2],
        half_z,
        phi: Sector::FULL_TURN,
    }
}

pub fn shell(inner: f64, outer: f64) -> Shape {
    Shape::Sphere {
        inner,
        outer,
        phi: Sector::FULL_TURN,
        theta: Sector::POLE_TO_POLE,
    }
}

pub fn polycone(corners: &[(f64, f64)]) -> Shape {
    Shape::Revolved {
        outline: corners.iter().map(|&corner| corner.into()).collect(),
        phi: Sector::FULL_TURN,
        sides: None,
    }
}

/// A ring with a rippled tube, in 2 `around` `across` triangles.
pub fn rippled_ring(around: usize, across: usize) -> Shape {
    let corner = |i: usize, j: usize| {
        let (u, v) = (
            TAU * (i % around) as f64 / around as f64,
            TAU * (j % across) as f64 / across as f64,
        );
        let tube = 25.0 + 6.0 * (5.0 * u).sin() * (3.0 * v).cos();
        (DVec2::from_angle(u) * (60.0 + tube * v.cos())).extend(tube * v.sin())
    };
    let cells = (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let triangles = cells.flat_map(|(i, j)| {
        let [a, b, c, d] = [
            corner(i, j),
            corner(i + 1, j),
            corner(i + 1, j + 1),
            corner(i, j + 1),
        ];
        [[a, b, c], [a, c, d]]
    });
    Shape::Tessellated {
        triangles: triangles.collect(),
    }
}

impl Dice {
    fn length(&mut self) -> f64 {
        self.between(20.0, 100.0)
    }

    fn zero_or(&mut self, low: f64, high: f64) -> f64 {
        self.below(2) as f64 * self.between(low, high)
    }

    fn azimuths(&mut self) -> Sector {
        match self.below(3) {
            0 => Sector::FULL_TURN,
            1 => Sector {
                start: self.between(-PI, TAU),
                width: self.between(0.3, 6.2),
            },
            _ => Sector {
                start: self.below(4) as f64 * FRAC_PI_2,
                width: (1 + self.below(3)) as f64 * FRAC_PI_2,
            },
        }
    }

    /// A polygon that is usually concave, in either sense, within 50 of the origin.
    fn star(&mut self) -> Vec<DVec2> {
        let (count, sense) = (4 + self.below(8), [1.0, -1.0][self.below(2)]);
        let corner = |at| {
            DVec2::from_angle(sense * TAU * (at as f64 + self.between(0.0, 0.8)) / count as f64)
                * self.between(15.0, 50.0)
        };
        (0..count).map(corner).collect()
    }

    /// A polycone's outline, with steps and ends on the axis.
    fn stack(&mut self) -> Vec<DVec2> {
        let (mut z, hollow) = (-60.0, self.below(2) as f64);
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for level in 0..2 + self.below(6) {
            z += if level % 3 == 2 {
                0.0
            } else {
                self.between(10.0, 40.0)
            };
            outer.push(dvec2(self.between(30.0, 80.0), z));
            inner.push(dvec2(hollow * self.zero_or(5.0, 25.0), z));
        }
        outer.into_iter().chain(inner.into_iter().rev()).collect()
    }

    pub fn shape(&mut self, kind: usize) -> Shape {
        let (outer, half_z, phi) = (self.length(), self.length(), self.azimuths());
        let inner = outer * self.zero_or(0.1, 0.9);
        let semi_axes = dvec3(outer, [outer, self.length()][self.below(2)], half_z);
        match kind {
            0 => Shape::Box { half: semi_axes },
            1 => shell(0.0, outer),
            2 => Shape::Cone {
                inner: [inner; 2],
                outer: [outer; 2],
                half_z,
                phi,
            },
            3 => {
                let top = self.zero_or(10.0, 90.0);
                Shape::Cone {
                    inner: [inner, top * self.zero_or(0.1, 0.9)],
                    outer: [outer, top],
                    half_z,
                    phi,
                }
            }
            4 => {
                let normals =
                    [-1.0, 1.0].map(|end| (self.in_cube(0.1) + end * DVec3::Z).normalize());
                Shape::CutTube {
                    inner,
                    outer,
                    half_z,
                    phi,
                    normals,
                }
            }
            5 => {
                let start = [0.0, FRAC_PI_2, self.between(0.1, 2.7)][self.below(3)];
                let width = [PI, FRAC_PI_2, self.between(0.3, 2.0)][self.below(3)].min(PI - start);
                Shape::Sphere {
                    inner,
                    outer,
                    phi,
                    theta: Sector { start, width },
                }
            }
            6 => Shape::Torus {
                inner: 0.4 * inner,
                outer: 0.4 * outer,
                swept: outer * self.between(0.41, 1.5),
                phi,
            },
            7 => Shape::Ellipsoid {
                semi_axes,
                z: [-1.0, 1.0].map(|end| end * half_z * (1.0 - self.zero_or(0.0, 0.9))),
            },
            8 => Shape::EllipticalTube {
                semi_axes: semi_axes.truncate(),
                half_z,
            },
            9 => Shape::EllipticalCone {
                slopes: semi_axes.truncate() / 150.0,
                apex_z: half_z + self.zero_or(1.0, 50.0),
                half_z,
            },
            10 => Shape::Paraboloid {
                radii: [inner, outer],
                half_z,
            },
            11 => {
                let outer_stereo = self.zero_or(0.1, 0.8);
                Shape::Hyperboloid {
                    inner,
                    outer,
                    inner_stereo: outer_stereo * self.zero_or(0.2, 1.0),
                    outer_stereo,
                    half_z,
                }
            }
            12 | 13 => {
                let star = self
                    .star()
                    .iter()
                    .map(|corner| corner + 55.0 * DVec2::X)
                    .collect();
                let outline = if self.below(2) == 0 {
                    star
                } else {
                    self.stack()
                };
                Shape::Revolved {
                    outline,
                    phi,
                    sides: (kind == 13).then(|| 3 + self.below(6) as u32),
                }
            }
            14 => {
                let square = [
                    dvec2(-1.0, -1.0),
                    dvec2(-1.0, 1.0),
                    dvec2(1.0, 1.0),
                    dvec2(1.0, -1.0),
                ];
                let (turn, shift) = (
                    DVec2::from_angle(self.zero_or(-1.0, 1.0)),
                    self.in_cube(20.0).truncate(),
                );
                let top = dvec2(self.zero_or(20.0, 60.0), self.length());
                let corners = [
                    square.map(|at| at * semi_axes.truncate()),
                    square.map(|at| turn.rotate(at * top) + shift),
                ];
                Shape::Trapezoid { corners, half_z }
            }
            15 => {
                let section = |z| Section {
                    z,
                    offset: self.in_cube(15.0).truncate(),
                    scale: self.between(0.5, 1.5),
                };
                let sections = [-half_z, 5.0, half_z].map(section).to_vec();
                Shape::Extruded {
                    polygon: self.star(),
                    sections,
                }
            }
            _ => rippled_ring(4 + self.below(6), 3 + self.below(4)),
        }
    }

    pub fn motion(&mut self) -> DAffine3 {
        let turn = match self.below(4) {
            0 => DQuat::IDENTITY,
            1 => {
                DQuat::from_axis_angle(DVec3::AXES[self.below(3)], self.below(4) as f64 * FRAC_PI_2)
            }
            2 => DQuat::from_rotation_z(self.between(0.0, TAU)),
            _ => DQuat::from_scaled_axis(self.in_cube(2.0)),
        };
        let shift = self.in_cube(40.0) * [DVec3::ZERO, DVec3::Z, DVec3::ONE][self.below(3)];
        DAffine3::from_rotation_translation(turn, shift)
    }

    /// A random Boolean tree, with scaled and reflected parts.
    pub fn tree(&mut self, solids: &mut Solids, depth: usize) -> SolidId {
        if depth == 0 {
            let kind = self.below(KINDS + 8) % KINDS;
            return solids.add(self.shape(kind));
        }
        if self.below(6) == 0 {
            let signs = self.in_cube(1.0).signum();
            let scale = signs * (1.0 + self.in_cube(0.6) * self.below(2) as f64);
            let solid = self.tree(solids, depth - 1);
            return solids.moved(solid, DAffine3::from_scale(scale));
        }
        let parts =
            [depth - 1, self.below(depth)].map(|depth| (self.tree(solids, depth), self.motion()));
        let operations = [
            Operation::Union,
            Operation::Subtraction,
            Operation::Union,
            Operation::Subtraction,
            Operation::Intersection,
        ];
        solids.combine(operations[self.below(5)], parts)
    }

    /// A tree of boxes and tubes on a coarse grid, so that most faces coincide with others.
    pub fn flush_tree(&mut self, solids: &mut Solids, depth: usize) -> SolidId {
        const GRID: f64 = 10.1;
        if depth == 0 {
            let [x, y, z] = [(); 3].map(|()| GRID * (1 + self.below(3)) as f64);
            // No tube is tangent to a box, where the definition itself is in doubt.
            let radius = x + 0.37 * GRID;
            return solids.add(if self.below(3) == 0 {
                tube(0.0, radius, z)
            } else {
                cuboid(x, y, z)
            });
        }
        let [first, second] =
            [depth - 1, self.below(depth)].map(|depth| self.flush_tree(solids, depth));
        let at = GRID * self.in_cube(2.5).round() * [DVec3::Z, DVec3::ONE][self.below(2)];
        let operations = [
            Operation::Union,
            Operation::Subtraction,
            Operation::Union,
            Operation::Intersection,
        ];
        solids.pair(operations[self.below(4)], first, second, at)
    }
}

/// A plate less `side`² flush holes, as a chain of subtractions.
pub fn sieve(side: usize) -> Specimen {
    let mut solids = Solids::default();
    let half = 5.0 * side as f64;
    let (hole, mut plate) = (
        solids.add(tube(0.0, 3.0, 10.0)),
        solids.add(cuboid(half, half, 10.0)),
    );
    for at in 0..side * side {
        let centre = 10.0 * dvec2((at % side) as f64, (at / side) as f64) + 5.0 - half;
        plate = solids.pair(Operation::Subtraction, plate, hole, centre.extend(0.0));
    }
    solids.specimen("sieve")
}

/// The mirrored half of a photomultiplier's bulb.
pub fn bulb() -> Specimen {
    let mut solids = Solids::default();
    let egg = solids.add(Shape::Ellipsoid {
        semi_axes: dvec3(250.0, 250.0, 180.0),
        z: [-180.0, 180.0],
    });
    let neck = solids.add(polycone(&[
        (0.0, -376.0),
        (51.0, -376.0),
        (51.0, -211.6),
        (153.0, -128.8),
        (0.0, -128.8),
    ]));
    let (whole, half) = (
        solids.pair(Operation::Union, egg, neck, DVec3::ZERO),
        solids.add(cuboid(381.0, 381.0, 254.0)),
    );
    solids.pair(Operation::Subtraction, whole, half, 254.0 * DVec3::Z);
    solids.specimen("bulb")
}
