//! The layouts of what is recorded: Opticks' photons, and our compressed steps.

use crate::{Flag, HC_EV_NM, Photon};
use photora_kernel_base::Vector;
use photora_kernel_base::math::{exp2, fma, log2, max, min, reciprocal};
use photora_kernel_base::stream::{Quad, Record};

/// What is recorded besides plain hits.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    /// The constants of this type, or-ed.
    pub kinds: u32,
    /// The points that are recorded of each photon's path.
    pub steps: u32,
    /// One over the width of the time bins in which hits merge; 0 if they do not.
    pub bins_per_ns: f64,
    /// For compressed steps.
    pub scale: StepScale,
}

impl Wanted {
    /// Counts of histories and ends, and moments.
    pub const HISTORIES: u32 = 1;
    /// Each photon as it ended.
    pub const PHOTONS: u32 = 2;
    /// Each photon's sequences of flags and materials.
    pub const SEQUENCES: u32 = 4;
    /// Steps take 16 bytes instead of 64.
    pub const COMPRESSED: u32 = 8;

    /// Whether any of `kinds` is wanted.
    #[inline(always)]
    pub fn has(&self, kinds: u32) -> bool {
        self.kinds & kinds != 0
    }

    /// Whether hits merge.
    #[inline(always)]
    pub fn merges(&self) -> bool {
        self.bins_per_ns > 0.0
    }

    /// Whether the kernel with records is needed.
    pub fn is_more_than_hits(&self) -> bool {
        self.kinds != 0 || self.steps > 0 || self.merges()
    }

    /// The bin of a hit at this time, counted from the event's origin.
    #[inline(always)]
    pub fn time_bin(&self, time_ns: f32) -> i64 {
        let bins = f64::from(time_ns) * self.bins_per_ns;
        (bins as i64).saturating_sub(i64::from(bins < (bins as i64) as f64))
    }

    /// Where the photons, the sequences and the steps start among the rows of `items` items.
    #[inline(always)]
    pub fn first_rows(&self, items: u32) -> [u32; 3] {
        let photons = if self.has(Self::PHOTONS) {
            4 * items
        } else {
            0
        };
        let sequences = if self.has(Self::SEQUENCES) {
            2 * items
        } else {
            0
        };
        [0, photons, photons + sequences]
    }

    /// The rows of 16 bytes that each photon has.
    pub fn rows_per_item(&self) -> u32 {
        self.first_rows(1)[2] + self.steps * if self.has(Self::COMPRESSED) { 1 } else { 4 }
    }
}

/// A photon at one point of its path, in the world's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub position_mm: Vector,
    pub photon: Photon,
    /// In its event.
    pub number: u64,
    pub event_index: u32,
    pub sensor_plus_one: u32,
    pub material: u32,
    /// The nibble of its last flag.
    pub last: u32,
    pub mask: u32,
}

impl Point {
    #[inline(always)]
    pub fn wavelength_nm(&self) -> f32 {
        HC_EV_NM as f32 / self.photon.energy_ev
    }

    /// Opticks' four rows. The material stands where Opticks has an index into its boundaries.
    #[inline(always)]
    pub fn record(&self) -> Record {
        let row = |vector: Vector, bits| {
            Quad([
                vector.x.to_bits(),
                vector.y.to_bits(),
                vector.z.to_bits(),
                bits,
            ])
        };
        let instance = self.sensor_plus_one.saturating_sub(1) & 0xffff;
        [
            row(self.position_mm, self.photon.time_ns.to_bits()),
            row(self.photon.direction, 1 << 16 | instance),
            row(self.photon.polarisation, self.wavelength_nm().to_bits()),
            Quad([
                self.material.min(0x7fff) << 16 | Flag::mask_of(self.last),
                ((self.number >> 32) as u32) << 24 | self.sensor_plus_one,
                self.number as u32,
                self.mask,
            ]),
        ]
    }

    /// Eight 16-bit numbers, which [`StepScale::expand`] describes.
    #[inline(always)]
    pub fn compressed(&self, scale: &StepScale) -> Quad {
        let place = (self.position_mm - scale.centre_mm).scaled(SHORT_RANGE / scale.half_extent_mm);
        let time_ns = self.photon.time_ns;
        let time =
            (TIME_STEPS * log2(fma(time_ns.abs(), 1.0 / TIME_UNIT_NS, 1.0))).copysign(time_ns);
        let wavelength = min(fma(self.wavelength_nm(), STEPS_PER_NM, 0.5), 65_535.0) as u32;
        Quad([
            short(place.x) | short(place.y) << 16,
            short(place.z) | short(time) << 16,
            fold(self.photon.direction) | fold(self.photon.polarisation) << 16,
            wavelength | self.last << 16 | self.material.min(0xfff) << 20,
        ])
    }
}

const SHORT_RANGE: f32 = 32_767.0;
const TIME_UNIT_NS: f32 = 0.1;
/// For each doubling of the time: it is kept to 0.034% or 0.00004 ns, up to 0.4 s.
const TIME_STEPS: f32 = 1024.0;
const STEPS_PER_NM: f32 = 32.0;

/// The bits of the nearest `i16`.
#[inline(always)]
fn short(value: f32) -> u32 {
    let limited = min(max(value, -SHORT_RANGE), SHORT_RANGE);
    (limited + 0.5_f32.copysign(limited)) as i32 as u32 & 0xffff
}

/// A unit vector as two `i8`s, to about 1°: the octahedral map (Cigolle et al., JCGT 3 (2014) 1).
#[inline(always)]
fn fold(vector: Vector) -> u32 {
    let on_face = vector.scaled(reciprocal(vector.x.abs() + vector.y.abs() + vector.z.abs()));
    let [u, v] = if on_face.z < 0.0 {
        flip(on_face.x, on_face.y)
    } else {
        [on_face.x, on_face.y]
    };
    short(127.0 * u) & 0xff | (short(127.0 * v) & 0xff) << 8
}

#[inline(always)]
fn flip(u: f32, v: f32) -> [f32; 2] {
    [(1.0 - v.abs()).copysign(u), (1.0 - u.abs()).copysign(v)]
}

fn unfold(bits: u16) -> Vector {
    let [u, v] = bits.to_le_bytes().map(|byte| f32::from(byte as i8) / 127.0);
    let z = 1.0 - u.abs() - v.abs();
    let [x, y] = if z < 0.0 { flip(u, v) } else { [u, v] };
    Vector::new(x, y, z).normalised()
}

/// The cube that the positions of compressed steps cover: it holds the world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepScale {
    /// Its centre.
    pub centre_mm: Vector,
    /// Half its side.
    pub half_extent_mm: f32,
}

impl StepScale {
    /// A compressed step as Opticks' four rows, without sensor, number and mask; zeros for zeros.
    ///
    /// | Entry | Holds |
    /// |---|---|
    /// | 0 to 2 | `i16`: 32,767 (position − centre) / half extent |
    /// | 3 | `i16`: 1,024 log₂(1 + \|time\| / 0.1 ns), with the time's sign |
    /// | 4, 5 | direction and polarisation: two `i8`s each, 127 times the octahedral coordinates |
    /// | 6 | 32 × wavelength / nm |
    /// | 7 | the flag's nibble, and above it the material |
    pub fn expand(&self, step: [u16; 8]) -> [[f32; 4]; 4] {
        if step[7] & 0xf == 0 {
            return [[0.0; 4]; 4];
        }
        let [x, y, z, time] = [0, 1, 2, 3].map(|entry| f32::from(step[entry] as i16));
        let point = Point {
            position_mm: self
                .centre_mm
                .plus(self.half_extent_mm / SHORT_RANGE, Vector::new(x, y, z)),
            photon: Photon {
                direction: unfold(step[4]),
                polarisation: unfold(step[5]),
                energy_ev: HC_EV_NM as f32 * STEPS_PER_NM / f32::from(step[6]),
                time_ns: (TIME_UNIT_NS * (exp2(time.abs() / TIME_STEPS) - 1.0)).copysign(time),
            },
            number: 0,
            event_index: 0,
            sensor_plus_one: 0,
            material: u32::from(step[7] >> 4),
            last: u32::from(step[7] & 0xf),
            mask: 0,
        };
        bytemuck::cast(point.record())
    }
}
