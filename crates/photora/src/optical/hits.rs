//! What the report and the tables need of the hits, gathered as they pass.

use photora_optical::PhotonRow;

/// The plots use from half as many hits as this to as many, if there are more.
const MOST_SAMPLES: usize = 1 << 20;

/// One hit, as the plots see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub position_mm: [f32; 3],
    pub time_ns: f32,
    pub wavelength_nm: f32,
    /// The photons that were merged into it.
    pub count: f32,
}

/// None of it depends on how the hits are cut into pieces.
pub(super) struct Hits {
    /// Detected photons by sensor id + 1.
    by_sensor: Vec<u64>,
    /// Rows of the array, of which a merged one stands for several photons.
    pub rows_by_event: Vec<u64>,
    pub rows: u64,
    pub time_sum_ns: f64,
    pub wavelength_sum_nm: f64,
    /// Every `stride`th row.
    pub samples: Vec<Sample>,
    pub stride: u64,
}

impl Hits {
    pub fn new(sensors: usize, events: usize) -> Self {
        Self {
            by_sensor: vec![0; sensors + 1],
            rows_by_event: vec![0; events],
            rows: 0,
            time_sum_ns: 0.0,
            wavelength_sum_nm: 0.0,
            samples: Vec::new(),
            stride: 1,
        }
    }

    /// The detected photons of each sensor.
    pub fn by_sensor(&self) -> &[u64] {
        &self.by_sensor[1..]
    }

    pub fn without_sensor(&self) -> u64 {
        self.by_sensor[0]
    }

    pub fn add(&mut self, event: usize, rows: &[PhotonRow]) {
        let (mut time_ns, mut wavelength_nm) = (self.time_sum_ns, self.wavelength_sum_nm);
        for row in rows {
            self.by_sensor[(row[3][1].to_bits() & 0xff_ffff) as usize] += u64::from(count(row));
            time_ns += f64::from(row[0][3]);
            wavelength_nm += f64::from(row[2][3]);
        }
        (self.time_sum_ns, self.wavelength_sum_nm) = (time_ns, wavelength_nm);
        while let Some(row) =
            rows.get((self.samples.len() as u64 * self.stride - self.rows) as usize)
        {
            if self.samples.len() == MOST_SAMPLES {
                let mut is_kept = false;
                self.samples.retain(|_| {
                    is_kept = !is_kept;
                    is_kept
                });
                self.stride *= 2;
            }
            let [x, y, z, time_ns] = row[0];
            self.samples.push(Sample {
                position_mm: [x, y, z],
                time_ns,
                wavelength_nm: row[2][3],
                count: count(row) as f32,
            });
        }
        self.rows += rows.len() as u64;
        self.rows_by_event[event] += rows.len() as u64;
    }
}

fn count(row: &PhotonRow) -> u32 {
    row[1][3].to_bits() >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_samples_are_evenly_spaced_however_the_hits_arrive() {
        let total = 2 * MOST_SAMPLES + 11;
        let mut hits = Hits::new(2, 1);
        let (mut next, mut length) = (0, 0);
        while next < total {
            let end = total.min(next + length);
            let row = |index: usize| {
                let word = |bits: u32| f32::from_bits(bits);
                [
                    [0.0, 0.0, 0.0, index as f32],
                    [0.0, 0.0, 0.0, word(3 << 16 | 77)],
                    [0.0; 4],
                    [0.0, word(5 << 24 | 2), 0.0, 0.0],
                ]
            };
            hits.add(0, &Vec::from_iter((next..end).map(row)));
            (next, length) = (end, (length * 31 + 1) % 5003);
        }
        assert_eq!((hits.stride, hits.samples.len()), (4, total.div_ceil(4)));
        let mut times = hits.samples.iter().map(|sample| sample.time_ns as usize);
        assert!(times.by_ref().eq((0..total).step_by(4)));
        assert_eq!(hits.by_sensor(), [0, 3 * total as u64]);
    }
}
