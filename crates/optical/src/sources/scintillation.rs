//! Scintillation gensteps, and the spectra that they need.

use super::genstep::ScintillationStep;
use super::{Checked, Rows, constant, require, table};
use photora_detector::Material;
use photora_kernel_optical::source::{Emission, ScintillationSource, SpectrumCell, Track};
use std::ops::Range;

/// The rise time of a genstep that wants none, whatever its material has.
const NO_RISE: f32 = -1.0;

/// The properties of one decay component: Geant4's names since version 11, then the older ones.
pub(super) struct Names {
    pub spectrum: &'static [&'static str],
    pub decay: &'static [&'static str],
    pub rise: &'static [&'static str],
    pub share: &'static str,
}

pub(super) const COMPONENTS: [Names; 3] = [
    Names {
        spectrum: &["SCINTILLATIONCOMPONENT1", "FASTCOMPONENT"],
        decay: &["SCINTILLATIONTIMECONSTANT1", "FASTTIMECONSTANT"],
        rise: &["SCINTILLATIONRISETIME1", "FASTSCINTILLATIONRISETIME"],
        share: "SCINTILLATIONYIELD1",
    },
    Names {
        spectrum: &["SCINTILLATIONCOMPONENT2", "SLOWCOMPONENT"],
        decay: &["SCINTILLATIONTIMECONSTANT2", "SLOWTIMECONSTANT"],
        rise: &["SCINTILLATIONRISETIME2", "SLOWSCINTILLATIONRISETIME"],
        share: "SCINTILLATIONYIELD2",
    },
    Names {
        spectrum: &["SCINTILLATIONCOMPONENT3"],
        decay: &["SCINTILLATIONTIMECONSTANT3"],
        rise: &["SCINTILLATIONRISETIME3"],
        share: "SCINTILLATIONYIELD3",
    },
];

impl Names {
    /// This component's spectrum in `material`, and the name that it has there.
    pub fn spectrum_in<'a>(&self, material: &'a Material) -> Checked<Option<(&str, Rows<'a>)>> {
        for name in self.spectrum {
            if let Some(rows) = table(material, name)? {
                return Ok(Some((name, rows)));
            }
        }
        Ok(None)
    }
}

/// A material with a scintillation spectrum.
pub(super) struct Scintillator {
    name: String,
    /// The cells of each component's spectrum.
    spectra: [Option<Checked<Range<u32>>>; 3],
    /// The spectrum, if there is only one. As in Opticks, it serves any component.
    sole_spectrum: Option<Checked<Range<u32>>>,
    rise_ns: [Checked<Option<f64>>; 3],
}

impl Scintillator {
    pub fn new(material: &Material, cells: &mut Vec<SpectrumCell>) -> Checked<Self> {
        let name = material.name.clone();
        let mut distinct = Vec::new();
        let spectra = COMPONENTS.each_ref().map(|names| {
            let found = names.spectrum_in(material).transpose()?;
            let rows = found.as_ref().map(|&(_, rows)| rows).ok();
            if !distinct.contains(&rows) {
                distinct.push(rows);
            }
            Some(found.and_then(|(property, rows)| {
                add_spectrum(rows, cells)
                    .ok_or_else(|| format!("the {property} of material '{name}' holds no light"))
            }))
        });
        let first = spectra.iter().flatten().next().ok_or_else(|| {
            format!(
                "material '{name}' has no SCINTILLATIONCOMPONENT1 (or FASTCOMPONENT), which \
                 scintillation needs"
            )
        })?;
        Ok(Self {
            sole_spectrum: (distinct.len() == 1).then(|| first.clone()),
            rise_ns: COMPONENTS
                .each_ref()
                .map(|names| constant(material, names.rise)),
            name,
            spectra,
        })
    }

    /// The emission of a genstep in this material.
    pub fn emission(&self, step: &ScintillationStep, track: Track) -> Checked<Emission> {
        let component = step.component.max(1) as usize - 1;
        let own = self.spectra.get(component).and_then(Option::as_ref);
        let cells = own
            .or(self.sole_spectrum.as_ref())
            .cloned()
            .ok_or_else(|| {
                format!(
                    "material '{}' has no SCINTILLATIONCOMPONENT{}",
                    self.name,
                    component + 1
                )
            })??;
        let rise_ns = match self.rise_ns.get(component) {
            Some(own) if step.rise_ns == 0.0 => own.clone()?.unwrap_or(0.0),
            _ => f64::from(step.rise_ns).max(0.0),
        };
        let combined_ns = 1.0 / (1.0 / rise_ns + 1.0 / f64::from(step.decay_ns).abs());
        let source = ScintillationSource {
            track,
            first_cell: cells.start,
            cells: cells.end - cells.start,
            delays_ns: [step.decay_ns, combined_ns as f32],
        };
        Ok(Emission::scintillation(
            step.head.position(),
            step.head.time_ns,
            &source,
        ))
    }
}

impl ScintillationStep {
    /// Checks all that does not depend on the material.
    pub(super) fn check(&self) -> Checked<Track> {
        require((0..=255).contains(&self.component), || {
            format!(
                "the component {} is not an integer from 0 to 255",
                self.component
            )
        })?;
        require(self.decay_ns >= 0.0, || {
            format!("the decay time {} ns is negative", self.decay_ns)
        })?;
        require(self.rise_ns >= 0.0 || self.rise_ns == NO_RISE, || {
            format!(
                "the rise time {} ns is negative, and not -1 for none",
                self.rise_ns
            )
        })?;
        let mean = self.motion.speed_mm_per_ns;
        let mut half_change = 0.5 * self.speed_change_mm_per_ns;
        if (half_change.abs() - mean).abs() < 1e-5 * mean {
            // The particle is at rest at one end, whatever rounding says.
            half_change = mean.copysign(half_change);
        }
        let mut track = self
            .motion
            .track([mean - half_change, mean + half_change])?;
        if self.motion.charge == 0.0 {
            // A neutral particle loses its energy where it interacts.
            track.lit = [1.0; 2];
        }
        Ok(track)
    }
}

/// Appends the alias table (Vose, IEEE Trans. Softw. Eng. 17, 972) of a spectrum's trapezoids,
/// unless they are all empty.
fn add_spectrum(rows: &[[f64; 2]], cells: &mut Vec<SpectrumCell>) -> Option<Range<u32>> {
    let start = cells.len();
    let mut areas = Vec::new();
    for (&[from_ev, first], &[to_ev, second]) in rows.iter().zip(&rows[1..]) {
        let area = (to_ev - from_ev) * (first + second);
        if area > 0.0 {
            areas.push(area);
            cells.push(SpectrumCell {
                from_ev: from_ev as f32,
                width_ev: (to_ev - from_ev) as f32,
                keep: 1.0,
                alias: cells.len() as u32,
            });
        }
    }
    let mean = areas.iter().sum::<f64>() / areas.len() as f64;
    let (mut small, mut large): (Vec<_>, Vec<_>) =
        (0..areas.len()).partition(|&cell| areas[cell] < mean);
    while let (Some(poor), Some(&rich)) = (small.pop(), large.last()) {
        cells[start + poor].keep = (areas[poor] / mean) as f32;
        cells[start + poor].alias = (start + rich) as u32;
        areas[rich] -= mean - areas[poor];
        if areas[rich] < mean {
            small.extend(large.pop());
        }
    }
    (!areas.is_empty()).then_some(start as u32..cells.len() as u32)
}
