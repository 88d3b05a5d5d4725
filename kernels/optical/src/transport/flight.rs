//! One photon on its way: its birth, and a step.

use super::ledger::{Counter, Story};
use super::{CATCHES, Launch, span_of};
use crate::physics::{Bulk, Interaction};
use crate::{Flag, Photon};
use photora_kernel_base::Row;
use photora_kernel_base::math::{fma, log2, max, reciprocal};
use photora_kernel_base::random::Random;
use photora_kernel_geometry::{Arrival, OUTSIDE, Place};

/// What a thread is doing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    /// It needs a photon.
    #[default]
    Idle,
    /// Its photon is on its way.
    Flying,
    /// Its photon has ended, and is still to be booked.
    Ended,
    /// No photons are left.
    Done,
}

/// What must be done before a photon's next step.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Due {
    #[default]
    Nothing,
    /// Its material has changed.
    Lookup,
    /// This shifting process has absorbed it.
    Reemission(u32),
    /// It was born in a volume that catches photons, and a reflection makes it arrive there.
    Hit,
}

/// A photon, where it is, and what it has been through.
#[derive(Clone, Copy, Default)]
pub(super) struct Flight<const RECORDS: bool, const RARE: bool> {
    pub phase: Phase,
    pub item: u32,
    pub place: Place,
    /// In the frame of its place.
    pub photon: Photon,
    pub story: Story,
    /// The node that its end is booked to: at a surface, the one being entered.
    pub end_node: u32,
    /// The ends and the hits that this item has had so far: several, in a cascade.
    pub ends: u32,
    pub hits: u32,
    material: u32,
    bulk: Bulk,
    due: Due,
    random: Random,
}

impl<const RECORDS: bool, const RARE: bool> Flight<RECORDS, RARE> {
    /// Takes up the photon `item`.
    #[inline(always)]
    pub fn start(&mut self, launch: &Launch<'_>, item: u32) {
        let kernel = &launch.kernel;
        let (span, offset) = span_of(launch, item);
        let number = span.first_photon + u64::from(offset);
        self.random = Random::new(
            kernel.seed,
            [number as u32, (number >> 32) as u32, span.event_number],
        );
        let birth = kernel.sources.generate(
            &span.emission,
            span.first_index + u64::from(offset),
            #[inline(always)]
            || bytemuck::cast(launch.inputs.get(span.first_input + offset)),
            &mut self.random,
        );
        (self.item, self.ends, self.hits) = (item, 0, 0);
        (self.photon, self.story) = (birth.photon, Story::default());
        let mut vectors = [birth.photon.direction, birth.photon.polarisation];
        let Some(place) = kernel
            .geometry
            .variant::<RARE>()
            .locate(birth.position_mm, &mut vectors)
        else {
            self.book_birth_outside(launch, birth.flag, birth.position_mm);
            self.phase = Phase::Idle;
            return;
        };
        [self.photon.direction, self.photon.polarisation] = vectors;
        self.place = place;
        self.material = kernel.geometry.material(place.node);
        (self.phase, self.due) = (Phase::Flying, Due::Lookup);
        self.note(launch, birth.flag, self.material);
    }

    /// Takes up the next child of the absorbed `parent`. The random numbers go on where they are.
    #[inline(always)]
    pub fn resume(&mut self, parent: &Self) {
        let (random, ends, hits) = (self.random, self.ends, self.hits);
        *self = *parent;
        (self.random, self.ends, self.hits) = (random, ends, hits);
    }

    /// Moves the photon to the next thing that happens to it. If a shifter absorbs it there, this
    /// returns the number of children beyond the one that it goes on as.
    #[inline(always)]
    pub fn advance<Eight: Row>(&mut self, launch: &Launch<'_>) -> u32 {
        let (geometry, optics) = (
            launch.kernel.geometry.variant::<RARE>(),
            &launch.kernel.optics,
        );
        self.end_node = self.place.node;
        if let Due::Reemission(process) = self.due {
            self.photon = optics.reemit(self.material, process, &self.photon, &mut self.random);
            self.note(launch, Flag::Reemitted, self.material);
        }
        let is_hit = self.due == Due::Hit;
        if self.due != Due::Nothing {
            self.bulk = optics.bulk(self.material, self.photon.energy_ev);
            self.due = Due::Nothing;
        }
        if is_hit || self.story.flags > launch.kernel.max_steps {
            launch.outbox.add(Counter::CUT_OFF, (!is_hit).into());
            let flag = if is_hit { Flag::Detected } else { Flag::CutOff };
            self.note(launch, flag, self.material);
            return 0;
        }

        let [for_path, uniforms @ ..] = self.random.uniforms();
        // The free path is exponential, and has no memory: each step draws it anew.
        let free_path_mm = if self.bulk.attenuation_per_mm > 0.0 {
            let optical_depth = max(-core::f32::consts::LN_2 * log2(for_path), 1e-8);
            optical_depth * reciprocal(self.bulk.attenuation_per_mm)
        } else {
            f32::INFINITY
        };
        // One Newton step keeps the length at 1 through thousands of reflections and rotations.
        let direction = self.photon.direction;
        self.photon.direction = direction.scaled(fma(-0.5, direction.dot(direction), 1.5));
        let (distance_mm, arrival) =
            geometry.step::<Eight>(&mut self.place, self.photon.direction, free_path_mm);
        self.photon.time_ns = fma(
            distance_mm,
            self.bulk.slowness_ns_per_mm,
            self.photon.time_ns,
        );
        if RECORDS {
            self.story.path_mm += distance_mm;
        }

        let flag = match arrival {
            Arrival::Lost => {
                launch.outbox.add(Counter::LOST, 1);
                Flag::CutOff
            }
            Arrival::Bulk if catches(launch, self.place.node) => Flag::Detected,
            Arrival::Bulk => {
                match optics.interact(self.material, &self.bulk, &mut self.photon, uniforms) {
                    Interaction::Absorbed => Flag::Absorbed,
                    Interaction::Scattered => Flag::Scattered,
                    Interaction::Shifted { process, count } => {
                        self.due = Due::Reemission(process);
                        return count - 1;
                    }
                }
            }
            Arrival::Boundary(boundary) if boundary.next_node == OUTSIDE => Flag::Missed,
            Arrival::Boundary(boundary) if catches(launch, boundary.next_node) => {
                self.end_node = boundary.next_node;
                Flag::Detected
            }
            Arrival::Boundary(boundary) => {
                self.end_node = boundary.next_node;
                let beyond = geometry.material(boundary.next_node);
                let outcome = optics.boundary(
                    self.material,
                    beyond,
                    geometry.surface(self.place.node, boundary.next_node),
                    &self.bulk,
                    boundary.normal,
                    &mut self.photon,
                    uniforms,
                    &mut self.random,
                );
                if outcome.flag == Flag::CutOff {
                    launch.outbox.add(Counter::CUT_OFF, 1);
                }
                if outcome.lacks_index {
                    launch.outbox.add(Counter::NO_INDEX, 1);
                }
                if outcome.crosses {
                    let mut vectors = [self.photon.direction, self.photon.polarisation];
                    geometry.cross(&mut self.place, &boundary, &mut vectors);
                    [self.photon.direction, self.photon.polarisation] = vectors;
                    if beyond != self.material {
                        (self.material, self.due) = (beyond, Due::Lookup);
                    }
                } else if !outcome.flag.is_end() {
                    geometry.turn_back(&mut self.place, &boundary);
                    if catches(launch, self.place.node) {
                        self.due = Due::Hit;
                    }
                }
                outcome.flag
            }
        };
        self.note(launch, flag, self.material);
        0
    }
}

/// Whether arriving in `node` is a hit.
#[inline(always)]
fn catches(launch: &Launch<'_>, node: u32) -> bool {
    launch.kernel.any_catches != 0 && launch.kernel.sensors.get(node) & CATCHES != 0
}
