//! An optical surface, by Geant4's rules or by Opticks'.

use super::PhysicsOptions;
use super::function::{CurveStore, Function, common_knots};
use super::reader::{Range, Reader};
use photora_detector::{DetectorError, Finish, Surface, SurfaceKind, SurfaceModel};
use photora_kernel_optical::HC_EV_NM;
use photora_kernel_optical::physics::{SurfaceRow, Traits, surface_column as column};
use std::f64::consts::{FRAC_PI_2, PI};

/// Facets that differ less from the mean surface are lost in single precision.
const SMALLEST_SPREAD: f64 = 1e-8;
/// A larger spread changes nothing more: the facets are as good as uniform.
const LARGEST_SPREAD: f64 = 30.0;
/// Probabilities that add up to 1 may be out by this, through rounding in the file.
const SUM_TOLERANCE: f64 = 1e-6;
/// All that Geant4 may read from a surface. Other names are private.
const PROPERTIES: [&str; 13] = [
    "REFLECTIVITY",
    "TRANSMITTANCE",
    "EFFICIENCY",
    "RINDEX",
    "REALRINDEX",
    "IMAGINARYRINDEX",
    "SPECULARSPIKECONSTANT",
    "SPECULARLOBECONSTANT",
    "BACKSCATTERCONSTANT",
    "SURFACEROUGHNESS",
    "COATEDRINDEX",
    "COATEDTHICKNESS",
    "COATEDFRUSTRATEDTRANSMISSION",
];

/// The checked optics of a surface.
pub struct SurfaceOptics {
    traits: Traits,
    spread: f64,
    roughness_mm: f64,
    /// Zero where it is computed from a complex index.
    reflectivity: Function,
    transmittance: Function,
    efficiency: Function,
    /// The other functions, by their columns.
    columns: Vec<(usize, Function)>,
}

/// The error for a surface that needs measured tables, or a model that Photora lacks.
pub fn unsupported(surface: &Surface) -> Option<DetectorError> {
    let mut parts = Vec::new();
    if let SurfaceModel::Unsupported(name) = &surface.model {
        parts.push(format!("model {name}"));
    }
    if let SurfaceKind::Unsupported(name) = &surface.kind {
        parts.push(format!("type {name}"));
    }
    if let Finish::Unsupported(name) = &surface.finish {
        parts.push(format!("finish {name}"));
    }
    (!parts.is_empty()).then(|| {
        surface.origin.error(format!(
            "surface `{}` has {}, which Photora does not support: it has no measured surface \
             tables (LUT, DAVIS, dichroic) and no thin coatings. Use the glisur or unified model, \
             with type dielectric_dielectric or dielectric_metal",
            surface.name,
            parts.join(", ")
        ))
    })
}

/// REALRINDEX and IMAGINARYRINDEX, which count only together.
pub fn complex_index(reader: &mut Reader) -> Result<Option<[Function; 2]>, DetectorError> {
    let real = reader.table("REALRINDEX", Range::IndexPart)?;
    let imaginary = reader.table("IMAGINARYRINDEX", Range::IndexPart)?;
    if real.is_some() != imaginary.is_some() {
        reader.warn("REALRINDEX and IMAGINARYRINDEX count only together; the one given is ignored");
    }
    Ok(real.zip(imaginary).map(Into::into))
}

impl SurfaceOptics {
    pub fn read(
        surface: &Surface,
        options: &PhysicsOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self, DetectorError> {
        if let Some(error) = unsupported(surface) {
            return Err(error);
        }
        let owner = format!("surface `{}`", surface.name);
        let reader = &mut Reader::new(owner, &surface.origin, &surface.properties, warnings);
        let mut optics = Self {
            traits: Traits::default(),
            spread: 0.0,
            roughness_mm: 0.0,
            reflectivity: Function::constant(0.0),
            transmittance: Function::constant(0.0),
            efficiency: reader.table_or("EFFICIENCY", Range::Probability, 0.0)?,
            columns: Vec::new(),
        };
        let reason = if options.opticks_surfaces {
            optics.read_as_opticks(surface, reader)?;
            "by Opticks' rule"
        } else {
            optics.read_finish(surface, reader)?;
            optics.read_reflectivity(reader)?;
            optics.read_facets(surface, reader)?;
            "with this model, type and finish, as in Geant4"
        };
        let unread = reader.unread(&PROPERTIES);
        if !unread.is_empty() {
            reader.warn(&format!("it ignores {} {reason}", unread.join(", ")));
        }
        Ok(optics)
    }

    fn add(&mut self, traits: Traits) {
        self.traits = self.traits.and(traits);
    }

    /// A surface with any efficiency absorbs everything; any other absorbs or reflects.
    fn read_as_opticks(
        &mut self,
        surface: &Surface,
        reader: &mut Reader,
    ) -> Result<(), DetectorError> {
        use Finish::{Ground, GroundBackPainted, GroundFrontPainted};
        self.add(Traits::OPAQUE);
        if matches!(
            surface.finish,
            Ground | GroundFrontPainted | GroundBackPainted
        ) {
            self.add(Traits::MATT_PAINT);
        }
        if self.efficiency.greatest() <= 0.0 {
            self.reflectivity = reader.table_or("REFLECTIVITY", Range::Probability, 0.0)?;
            if surface.kind == SurfaceKind::DielectricDielectric
                && matches!(surface.finish, Finish::Polished | Ground)
            {
                reader.warn("by Opticks' rule no light is refracted through it, although it is a dielectric");
            }
        }
        Ok(())
    }

    fn read_finish(&mut self, surface: &Surface, reader: &mut Reader) -> Result<(), DetectorError> {
        use Finish::*;
        let finish = &surface.finish;
        let is_metal = surface.kind == SurfaceKind::DielectricMetal;
        let is_front_paint =
            !is_metal && matches!(finish, PolishedFrontPainted | GroundFrontPainted);
        let has_gap = matches!(finish, PolishedBackPainted | GroundBackPainted);
        let is_unified = surface.model == SurfaceModel::Unified;
        let is_matt = matches!(finish, GroundFrontPainted | GroundBackPainted);
        for (applies, traits) in [
            (is_metal || is_front_paint, Traits::OPAQUE),
            (has_gap && !is_metal, Traits::BACK_PAINTED),
            (is_matt && !is_metal, Traits::MATT_PAINT),
            (*finish == Ground, Traits::GROUND),
            (!is_unified, Traits::GLISUR),
            (
                is_unified && *finish != Polished && !is_front_paint,
                Traits::FOUR_KINDS,
            ),
        ] {
            if applies {
                self.add(traits);
            }
        }
        if has_gap {
            match reader.table("RINDEX", Range::Index)? {
                Some(index) => self.columns.push((column::GAP_INDEX, index)),
                None => {
                    self.add(Traits::LACKS_INDEX);
                    reader.warn("back paint needs a RINDEX on the surface; without it every photon is killed there");
                }
            }
        }
        if self.traits.has(Traits::FOUR_KINDS) {
            let spike = reader.table_or("SPECULARSPIKECONSTANT", Range::Probability, 0.0)?;
            let lobe = reader.table_or("SPECULARLOBECONSTANT", Range::Probability, 0.0)?;
            let back = reader.table_or("BACKSCATTERCONSTANT", Range::Probability, 0.0)?;
            if exceed_one(&[&spike, &lobe, &back]) {
                reader.warn("the spike, lobe and backscatter constants add up to more than 1; they are served in that order");
            }
            let kinds = [
                (column::SPIKE, spike),
                (column::LOBE, lobe),
                (column::BACKSCATTER, back),
            ];
            self.columns.extend(kinds);
        }
        Ok(())
    }

    fn read_reflectivity(&mut self, reader: &mut Reader) -> Result<(), DetectorError> {
        let given = reader.table("REFLECTIVITY", Range::Probability)?;
        self.transmittance = reader.table_or("TRANSMITTANCE", Range::Probability, 0.0)?;
        if let Some([real, imaginary]) = complex_index(reader)? {
            self.add(Traits::COMPLEX);
            self.columns.extend([
                (column::REAL_INDEX, real),
                (column::IMAGINARY_INDEX, imaginary),
            ]);
            if given.is_none() {
                if self.mirrors_by_unified_metal() {
                    reader.warn(
                        "Geant4 reflects more light here: at a spike or lobe on a metal of complex \
                         index it can lose a photon's polarisation, and then never absorbs it",
                    );
                }
                self.add(Traits::COMPUTED);
                return Ok(());
            }
        }
        let reflectivity = match given {
            Some(_) => "REFLECTIVITY",
            None => "REFLECTIVITY, which is 1 by default,",
        };
        self.reflectivity = given.unwrap_or(Function::constant(1.0));
        if self.transmittance.greatest() > 0.0
            && exceed_one(&[&self.reflectivity, &self.transmittance])
        {
            reader.warn(&format!(
                "{reflectivity} and TRANSMITTANCE add up to more than 1; only what is not reflected can be transmitted"
            ));
        }
        if self.efficiency.greatest() > 0.0
            && !self.can_detect()
            && !self.traits.has(Traits::LACKS_INDEX)
        {
            reader.warn(&format!(
                "by Geant4's rule it never detects: EFFICIENCY applies only to absorbed photons, and {reflectivity} leaves none"
            ));
        }
        Ok(())
    }

    /// Whether it is a rough metal of the unified model with a spike or a lobe.
    fn mirrors_by_unified_metal(&self) -> bool {
        let mirrors = |(column, share): &(usize, Function)| {
            [column::SPIKE, column::LOBE].contains(column) && share.greatest() > 0.0
        };
        self.traits.has(Traits::OPAQUE) && self.columns.iter().any(mirrors)
    }

    fn read_facets(&mut self, surface: &Surface, reader: &mut Reader) -> Result<(), DetectorError> {
        let (traits, value) = (self.traits, surface.value);
        if !traits.has(Traits::OPAQUE.and(Traits::FOUR_KINDS)) {
            let roughness_mm = reader.constant("SURFACEROUGHNESS", Range::NotNegative)?;
            self.roughness_mm = roughness_mm.unwrap_or(0.0);
        }
        let has_facets = traits.has(Traits::GROUND.and(Traits::BACK_PAINTED))
            || traits.has(Traits::FOUR_KINDS) && !traits.has(Traits::COMPLEX);
        if !has_facets {
            return Ok(());
        }
        if !value.is_finite() {
            return Err(reader.error(&format!("its value is {value}, but must be a number")));
        }
        let spread = if traits.has(Traits::GLISUR) {
            if !(0.0..=1.0).contains(&value) {
                reader.warn(&format!(
                    "its value is {value}, but is a polish, from 0 to 1"
                ));
            }
            1.0 - value
        } else if value < 0.0 {
            return Err(reader.error(&format!(
                "its value is {value}, but is the spread of its facets and must be 0 or more"
            )));
        } else {
            if value > 1.0 {
                reader.warn(&format!(
                    "its value is {value}, but is the spread of its facets in radians, not degrees; \
                     above 1, Geant4's facets differ from Photora's"
                ));
            }
            value
        };
        if spread > SMALLEST_SPREAD {
            self.spread = spread.min(LARGEST_SPREAD);
        }
        Ok(())
    }

    /// Whether at some energy it absorbs photons and has an efficiency.
    pub fn can_detect(&self) -> bool {
        let knots = common_knots([&self.reflectivity, &self.transmittance, &self.efficiency]);
        let middles = knots.windows(2).map(|pair| 0.5 * (pair[0] + pair[1]));
        let mut energies = middles.chain(knots.iter().copied()).chain([0.0]);
        !self.traits.has(Traits::LACKS_INDEX)
            && energies.any(|energy| {
                let kept = self.reflectivity.at(energy) + self.transmittance.at(energy);
                self.efficiency.at(energy) > 0.0 && kept < 1.0 - 1e-12
            })
    }

    pub fn row(&self, store: &mut CurveStore) -> SurfaceRow {
        let mut columns = vec![
            (column::TRANSMITTANCE, &self.transmittance),
            (column::EFFICIENCY, &self.efficiency),
        ];
        columns.extend(
            self.columns
                .iter()
                .map(|(column, function)| (*column, function)),
        );
        SurfaceRow {
            curve: store.add(&self.reflectivity, &columns),
            traits: self.traits,
            spread: self.spread as f32,
            upright_share: -(-0.5 * (FRAC_PI_2 / self.spread).powi(2)).exp_m1() as f32,
            roughness_per_ev: (4.0 * PI * self.roughness_mm / (HC_EV_NM * 1e-6)).min(1e10) as f32,
        }
    }
}

fn exceed_one(probabilities: &[&Function]) -> bool {
    let sum = |energy| {
        probabilities
            .iter()
            .map(|function| function.at(energy))
            .sum::<f64>()
    };
    let knots = common_knots(probabilities.iter().copied());
    knots
        .into_iter()
        .any(|energy| sum(energy) > 1.0 + SUM_TOLERANCE)
}
