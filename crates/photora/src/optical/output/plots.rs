//! The distributions of the hits in time, in wavelength and over events and sensors.

use photora_report::{Axis, Histogram, LinePlot, Section, Series, count};

use super::Traced;
use crate::optical::hits::{Hits, Sample};
use crate::solver::{Curve, Output};

/// A few late hits must not squeeze the rest into one bin.
const SHOWN_TIMES: f64 = 0.995;
/// Fewer events or sensors make no distribution.
const LEAST_COUNTS: usize = 5;

/// There is at least one hit.
pub(super) fn add(output: &mut Output, traced: &Traced<'_>) {
    let hits = traced.hits;
    let per_unit = |unit| Axis::new("Hits", format!("1/{unit}"));
    let plots = [
        (
            ("hit_time", "ns"),
            LinePlot::new(
                "Time of the hits",
                Axis::new("Time since the event's origin", "ns"),
                per_unit("ns").log(),
            ),
            density(hits, |sample| sample.time_ns, SHOWN_TIMES),
        ),
        (
            ("hit_wavelength", "nm"),
            LinePlot::new(
                "Wavelength of the hits",
                Axis::new("Wavelength", "nm"),
                per_unit("nm").including(0.0),
            ),
            density(hits, |sample| sample.wavelength_nm, 1.0),
        ),
    ];
    let mut section = Section::new("Times, wavelengths and counts");
    for ((name, x_unit), frame, (x, y, left_out)) in plots {
        let late =
            (left_out > 0).then(|| format!("The latest {} hits are left out.", count(left_out)));
        let caption: Vec<_> = sampling(hits).into_iter().chain(late).collect();
        let series = Series::new("", x.clone(), y.clone());
        section = section.with(frame.clone().series(series).caption(caption.join(" ")));
        output.curves.push(Curve {
            name,
            frame,
            x_unit,
            x,
            y,
        });
    }
    for (title, counted, counts) in [
        ("Hits in each event", "Events", &hits.rows_by_event[..]),
        ("Hits on each sensor", "Sensors", hits.by_sensor()),
    ] {
        if counts.len() >= LEAST_COUNTS {
            let counts: Vec<_> = counts.iter().map(|&hits| hits as f64).collect();
            section = section.with(Histogram::new(
                title,
                Axis::new("Hits", ""),
                counted,
                counts,
            ));
        }
    }
    output.sections.push(section);
}

/// Says so if a picture is not drawn from all hits.
pub(super) fn sampling(hits: &Hits) -> Option<String> {
    (hits.stride > 1).then(|| format!("Estimated from one hit in {}.", count(hits.stride)))
}

/// The outline of a histogram in hits per unit, over the lowest `share` of the values, and the
/// number of hits beyond it.
fn density(hits: &Hits, value: fn(&Sample) -> f32, share: f64) -> (Vec<f64>, Vec<f64>, u64) {
    let mut values: Vec<_> = hits.samples.iter().map(value).collect();
    let last = ((values.len() - 1) as f64 * share).ceil() as usize;
    let (lower, &mut high, _) = values.select_nth_unstable_by(last, f32::total_cmp);
    let (low, high) = (
        f64::from(lower.iter().copied().fold(high, f32::min)),
        f64::from(high),
    );
    let bins = (2.0 * (values.len() as f64).cbrt()).clamp(12.0, 150.0) as usize;
    // A single value stands in the middle of a narrow range.
    let width = ((high - low) * (1.0 + 1e-9)).max(1e-2 * high.abs().clamp(1e-3, 1e3)) / bins as f64;
    let low = (low + high - width * bins as f64) / 2.0;
    let (mut sums, mut beyond) = (vec![0.0; bins], 0.0);
    for sample in &hits.samples {
        let bin = ((f64::from(value(sample)) - low) / width) as usize;
        *sums.get_mut(bin).unwrap_or(&mut beyond) += f64::from(sample.count) * hits.stride as f64;
    }
    let x = (0..2 * bins).map(|corner| low + corner.div_ceil(2) as f64 * width);
    let y = sums.iter().flat_map(|sum| [sum / width; 2]);
    (x.collect(), y.collect(), beyond as u64)
}
