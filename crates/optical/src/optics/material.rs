//! A material's optical processes, as Geant4 derives them from its properties.

use super::PhysicsOptions;
use super::function::{CurveStore, Function};
use super::reader::{Range, Reader};
use super::spectrum::Emission;
use photora_detector::{DetectorError, Material};
use photora_kernel_optical::physics::{MaterialRow, material_column as column};
use photora_kernel_optical::{HC_EV_NM, LIGHT_SPEED_MM_PER_NS};
use std::f64::consts::{PI, TAU};

const BOLTZMANN_MEV_PER_K: f64 = 8.617_333e-11;
/// The isothermal compressibility that Geant4 gives a material named `Water`.
const WATER_MM3_PER_MEV: f64 = 7.658e-14;
/// The temperature that it gives that material, whatever the file says.
const WATER_K: f64 = 283.15;

/// One of a material's two wavelength shifters.
pub struct Shifter {
    pub length_mm: Function,
    /// Without this it only absorbs.
    pub emission: Option<Emission>,
}

/// The checked optics of a material. A process that it lacks has an infinite length.
pub struct MaterialOptics {
    index: Option<Function>,
    complex_index: Option<[Function; 2]>,
    group_velocity_mm_per_ns: Function,
    pub absorption_mm: Function,
    pub rayleigh_mm: Function,
    mie_mm: Function,
    mie_lobes: [f64; 3],
    pub shifters: [Shifter; 2],
    pub reemission: Option<(Function, Emission)>,
}

impl MaterialOptics {
    pub fn read(
        material: &Material,
        options: &PhysicsOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self, DetectorError> {
        let owner = format!("material `{}`", material.name);
        let reader = &mut Reader::new(owner, &material.origin, &material.properties, warnings);
        let index = reader.table("RINDEX", Range::Index)?;
        let rayleigh_mm = match (reader.table("RAYLEIGH", Range::NotNegative)?, &index) {
            (None, Some(index)) => computed_rayleigh_mm(reader, material, index)?,
            (table, _) => table,
        };
        let mie_mm = reader.table_or("MIEHG", Range::NotNegative, f64::INFINITY)?;
        let mut mie_lobes = [0.0; 3];
        if mie_mm.least().is_finite() {
            mie_lobes = [
                reader.needed("MIEHG_FORWARD", Range::Cosine, "MIEHG")?,
                reader.needed("MIEHG_BACKWARD", Range::Cosine, "MIEHG")?,
                reader.needed("MIEHG_FORWARD_RATIO", Range::Probability, "MIEHG")?,
            ];
        }
        Ok(Self {
            complex_index: super::surface::complex_index(reader)?,
            group_velocity_mm_per_ns: group_velocity(reader, index.as_ref())?,
            index,
            absorption_mm: reader.table_or("ABSLENGTH", Range::NotNegative, f64::INFINITY)?,
            rayleigh_mm: rayleigh_mm.unwrap_or(Function::constant(f64::INFINITY)),
            mie_mm,
            mie_lobes,
            shifters: [shifter(reader, "")?, shifter(reader, "2")?],
            reemission: reemission(reader, options)?,
        })
    }

    /// Whether it has Mie scattering or a second shifter.
    pub fn has_rare_processes(&self) -> bool {
        self.mie_mm.least().is_finite() || self.shifters[1].length_mm.least().is_finite()
    }

    /// Whether one photon can become several.
    pub fn multiplies(&self) -> bool {
        let mut emissions = self.shifters.iter().flat_map(|shifter| &shifter.emission);
        emissions.any(|emission| emission.mean_count.is_some())
    }

    pub fn row(&self, store: &mut CurveStore) -> MaterialRow {
        let zero = Function::constant(0.0);
        let index = self.index.as_ref().unwrap_or(&zero);
        let (probability, scintillation) = match &self.reemission {
            Some((probability, emission)) => (probability, Some(emission)),
            None => (&zero, None),
        };
        let [first, second] = &self.shifters;
        let columns = [
            (
                column::GROUP_VELOCITY_MM_PER_NS,
                &self.group_velocity_mm_per_ns,
            ),
            (column::ABSORPTION_MM, &self.absorption_mm),
            (column::RAYLEIGH_MM, &self.rayleigh_mm),
            (column::FIRST_SHIFTER_MM, &first.length_mm),
            (column::SECOND_SHIFTER_MM, &second.length_mm),
            (column::MIE_MM, &self.mie_mm),
            (column::REEMISSION_PROBABILITY, probability),
        ];
        let [forward, backward, ratio] = self.mie_lobes.map(|value| value as f32);
        MaterialRow {
            curve: store.add(index, &columns),
            complex_index: match &self.complex_index {
                Some([real, imaginary]) => store.add(real, &[(0, imaginary)]),
                None => store.add(index, &[]),
            },
            mie: [forward, backward, ratio, 0.0],
            emitters: [
                first.emission.as_ref(),
                second.emission.as_ref(),
                scintillation,
            ]
            .map(|emission| Emission::row(emission, store)),
        }
    }
}

/// GROUPVEL if it is listed after RINDEX, or else c / (n + dn/d ln E) on Geant4's grid: the first
/// energy, the middle of each interval but the last, and the last energy.
fn group_velocity(
    reader: &mut Reader,
    index: Option<&Function>,
) -> Result<Function, DetectorError> {
    let position = |name| reader.find_table(name).map(|(position, _)| position);
    let is_given = position("GROUPVEL") > position("RINDEX");
    let (Some(Function(rows)), false) = (index, is_given) else {
        return reader.table_or("GROUPVEL", Range::Positive, LIGHT_SPEED_MM_PER_NS);
    };
    let row_at = |interval: usize, weight: f64| {
        let ([e0, n0], [e1, n1]) = (rows[interval], rows[interval + 1]);
        let index = n0 + weight * (n1 - n0);
        // Anomalous dispersion, and a step in the table, leave the phase velocity.
        let dispersion = (n1 - n0) / (e1 / e0).ln();
        let is_normal = dispersion > 0.0 && dispersion.is_finite();
        let group_index = if is_normal { index + dispersion } else { index };
        [e0 + weight * (e1 - e0), LIGHT_SPEED_MM_PER_NS / group_index]
    };
    let last = rows.len() - 2;
    let middles = (0..last).map(|interval| row_at(interval, 0.5));
    let velocities = [row_at(0, 0.0)].into_iter().chain(middles);
    Ok(Function(velocities.chain([row_at(last, 1.0)]).collect()))
}

/// Einstein and Smoluchowski's scattering by density fluctuations, at the energies of RINDEX:
/// 1/L = (β k T / 6π) (2π/λ)⁴ ((n² − 1)(n² + 2) / 3)², times RS_SCALE_FACTOR.
fn computed_rayleigh_mm(
    reader: &mut Reader,
    material: &Material,
    index: &Function,
) -> Result<Option<Function>, DetectorError> {
    let (compressibility, temperature_k) = if material.name == "Water" {
        (WATER_MM3_PER_MEV, WATER_K)
    } else if let Some(given) = reader.constant("ISOTHERMAL_COMPRESSIBILITY", Range::NotNegative)? {
        (given, material.temperature_k)
    } else {
        return Ok(None);
    };
    if !(temperature_k >= 0.0 && temperature_k.is_finite()) {
        return Err(reader.error(&format!("its temperature is {temperature_k} K")));
    }
    let scale = reader.constant("RS_SCALE_FACTOR", Range::NotNegative)?;
    let volume_mm3 =
        scale.unwrap_or(1.0) * compressibility * BOLTZMANN_MEV_PER_K * temperature_k / (6.0 * PI);
    let rows = index.0.iter().map(|&[energy_ev, n]| {
        let wavenumber_per_mm = TAU * energy_ev / (HC_EV_NM * 1e-6);
        let response = (n * n - 1.0) * (n * n + 2.0) / 3.0;
        let rate_per_mm = volume_mm3 * wavenumber_per_mm.powi(4) * response.powi(2);
        [energy_ev, rate_per_mm.recip().min(f64::MAX)]
    });
    Ok(Some(Function(rows.collect())))
}

/// The shifter whose properties end in `suffix`.
fn shifter(reader: &mut Reader, suffix: &str) -> Result<Shifter, DetectorError> {
    let [length, component, delay, count] = [
        "ABSLENGTH",
        "COMPONENT",
        "TIMECONSTANT",
        "MEANNUMBERPHOTONS",
    ]
    .map(|name| format!("WLS{name}{suffix}"));
    let length_mm = reader.table_or(&length, Range::NotNegative, f64::INFINITY)?;
    let mut emission = None;
    if length_mm.least().is_infinite() {
        if reader.find_table(&component).is_some() {
            reader.warn(&format!("{component} has no effect without {length}"));
        }
    } else if let Some(spectrum) = reader.table(&component, Range::NotNegative)? {
        let delay_ns = reader.needed(&delay, Range::NotNegative, &component)?;
        let mean_count = reader.constant(&count, Range::NotNegative)?;
        if let Some(mean) = mean_count.filter(|&mean| mean > Emission::LARGEST_MEAN_COUNT) {
            let limit = Emission::LARGEST_MEAN_COUNT;
            return Err(reader.error(&format!("{count} is {mean}, but may be at most {limit}")));
        }
        if spectrum.greatest() == 0.0 {
            reader.warn(&format!(
                "{component} is zero throughout, so all photons are emitted at its first energy"
            ));
        }
        emission = Some(Emission::new(&spectrum, mean_count, delay_ns));
    } else {
        reader.warn(&format!(
            "{length} only absorbs, since there is no {component}"
        ));
    }
    Ok(Shifter {
        length_mm,
        emission,
    })
}

/// Opticks' re-emission: its probability, and a prompt photon from the first scintillation spectrum.
fn reemission(
    reader: &mut Reader,
    options: &PhysicsOptions,
) -> Result<Option<(Function, Emission)>, DetectorError> {
    const NAME: &str = "REEMISSIONPROB";
    if !options.reemission {
        let rows = reader.find_table(NAME).map_or(&[][..], |(_, rows)| rows);
        if rows.iter().any(|row| row[1] > 0.0) {
            reader
                .warn("REEMISSIONPROB is ignored, as in Geant4, unless re-emission is switched on");
        }
        return Ok(None);
    }
    let probability = reader.table_or(NAME, Range::Probability, 0.0)?;
    if probability.greatest() <= 0.0 {
        return Ok(None);
    }
    for name in ["FASTCOMPONENT", "SCINTILLATIONCOMPONENT1"] {
        let spectrum = reader.table(name, Range::NotNegative)?;
        if let Some(spectrum) = spectrum.filter(|spectrum| spectrum.greatest() > 0.0) {
            return Ok(Some((probability, Emission::new(&spectrum, None, 0.0))));
        }
    }
    Err(reader.error("REEMISSIONPROB needs a spectrum: FASTCOMPONENT or SCINTILLATIONCOMPONENT1"))
}
