//! Materials and optical surfaces. What a material is made of plays no part in optics, and is not read.

use photora_detector::{
    Finish, Material, Properties, Property, Surface, SurfaceKind, SurfaceModel, without_address,
};

use super::Reader;
use super::values::TEMPERATURE;
use crate::error::excerpt;
use crate::gdml::notes::{nearest, suggestion};
use crate::gdml::xml::Element;
use crate::gdml::{ROOM_TEMPERATURE_K, Result};

const EV_PER_MEV: f64 = 1e6;
/// A table of RINDEX or the like that starts above this has lost its unit.
const HIGHEST_OPTICAL_EV: f64 = 1e4;
/// One of [`OPTICAL_PROPERTIES`] that starts above this (25 nm) has wavelengths for its energies.
const HIGHEST_LIGHT_EV: f64 = 50.0;

/// The properties that decide where light goes. Any other name is taken for a private one.
const OPTICAL_PROPERTIES: &str = "RINDEX REALRINDEX IMAGINARYRINDEX GROUPVEL ABSLENGTH RAYLEIGH \
    ISOTHERMAL_COMPRESSIBILITY RS_SCALE_FACTOR MIEHG MIEHG_FORWARD MIEHG_BACKWARD MIEHG_FORWARD_RATIO \
    WLSABSLENGTH WLSCOMPONENT WLSTIMECONSTANT WLSMEANNUMBERPHOTONS \
    WLSABSLENGTH2 WLSCOMPONENT2 WLSTIMECONSTANT2 WLSMEANNUMBERPHOTONS2 REEMISSIONPROB \
    REFLECTIVITY TRANSMITTANCE EFFICIENCY SURFACEROUGHNESS \
    SPECULARSPIKECONSTANT SPECULARLOBECONSTANT BACKSCATTERCONSTANT";

// Geant4's enumerations, in the order of their numbers.
const MODELS: &str = "glisur unified LUT DAVIS dichroic";
const TYPES: &str = "dielectric_metal dielectric_dielectric dielectric_LUT dielectric_LUTDAVIS dielectric_dichroic firsov x_ray coated";
const FINISHES: &str = "polished polishedfrontpainted polishedbackpainted ground groundfrontpainted groundbackpainted \
    polishedlumirrorair polishedlumirrorglue polishedair polishedteflonair polishedtioair polishedtyvekair \
    polishedvm2000air polishedvm2000glue etchedlumirrorair etchedlumirrorglue etchedair etchedteflonair etchedtioair \
    etchedtyvekair etchedvm2000air etchedvm2000glue groundlumirrorair groundlumirrorglue groundair groundteflonair \
    groundtioair groundtyvekair groundvm2000air groundvm2000glue Rough_LUT RoughTeflon_LUT RoughESR_LUT \
    RoughESRGrease_LUT Polished_LUT PolishedTeflon_LUT PolishedESR_LUT PolishedESRGrease_LUT Detector_LUT";

impl Reader<'_> {
    pub(super) fn materials(&mut self, section: Element) -> Result<()> {
        self.each_child(section, &mut |reader, element| match element.tag() {
            "define" => reader.define(element),
            "material" => reader.material(element),
            _ => Ok(()),
        })
    }

    fn material(&mut self, element: Element) -> Result<()> {
        let mut temperature_k = ROOM_TEMPERATURE_K;
        self.each_child(element, &mut |reader, child| {
            temperature_k = match child.tag() {
                "T" => reader.number(child, "value")? * TEMPERATURE.of(child, "unit")?,
                "Tref" => reader.number(child, "ref")?,
                _ => return Ok(()),
            };
            if temperature_k < 0.0 {
                return Err(child.error(format!("the temperature is negative ({temperature_k} K)")));
            }
            Ok(())
        })?;
        let name = self.name(element, "name")?;
        let material = Material {
            name: without_address(&name).into(),
            origin: element.origin(),
            temperature_k,
            properties: self.properties(element)?,
        };
        self.draft.materials.add(name, element.origin(), material);
        Ok(())
    }

    pub(super) fn surface(&mut self, element: Element) -> Result<()> {
        let model = match enumeration(element, "model", MODELS, "glisur")? {
            "glisur" => SurfaceModel::Glisur,
            "unified" => SurfaceModel::Unified,
            other => SurfaceModel::Unsupported(other.into()),
        };
        let kind = match enumeration(element, "type", TYPES, "dielectric_dielectric")? {
            "dielectric_metal" => SurfaceKind::DielectricMetal,
            "dielectric_dielectric" => SurfaceKind::DielectricDielectric,
            other => SurfaceKind::Unsupported(other.into()),
        };
        let finish = match enumeration(element, "finish", FINISHES, "polished")? {
            "polished" => Finish::Polished,
            "polishedfrontpainted" => Finish::PolishedFrontPainted,
            "polishedbackpainted" => Finish::PolishedBackPainted,
            "ground" => Finish::Ground,
            "groundfrontpainted" => Finish::GroundFrontPainted,
            "groundbackpainted" => Finish::GroundBackPainted,
            other => Finish::Unsupported(other.into()),
        };
        let name = self.name(element, "name")?;
        if element.get("value").is_none()
            && matches!(finish, Finish::Ground | Finish::GroundBackPainted)
        {
            self.warn(
                element,
                format!("the surface {} has no `value`, so it is 0", excerpt(&name)),
            );
        }
        let surface = Surface {
            name: without_address(&name).into(),
            origin: element.origin(),
            model,
            kind,
            finish,
            value: self.number(element, "value")?,
            properties: self.properties(element)?,
        };
        self.draft.surfaces.add(name, element.origin(), surface);
        Ok(())
    }

    fn properties(&mut self, owner: Element) -> Result<Properties> {
        let mut properties = Properties::default();
        self.each_child(owner, &mut |reader, child| {
            if child.tag() != "property" {
                return Ok(());
            }
            let name = without_address(&reader.name(child, "name")?).to_owned();
            if child.get("ref").is_some() {
                let property = reader.property(child, &name)?;
                properties.0.push((name, property));
            } else {
                let cause = format!(
                    "the property {} has no `ref` to a matrix, so it is ignored, as by Geant4",
                    excerpt(&name)
                );
                reader.warn(child, cause);
            }
            Ok(())
        })?;
        for (name, _) in properties.0.iter().filter(|(name, _)| !is_optical(name)) {
            let meant = nearest(name, OPTICAL_PROPERTIES.split(' '));
            if let Some(meant) = meant.filter(|meant| properties.get(meant).is_none()) {
                let cause = format!(
                    "the property {} is unknown, so it is ignored, as by Geant4; did you mean `{meant}`?",
                    excerpt(name)
                );
                self.warn(owner, cause);
            }
        }
        Ok(properties)
    }

    fn property(&mut self, element: Element, name: &str) -> Result<Property> {
        let reference = self.reference(element, "ref")?;
        let matrices = &self.definitions.matrices;
        let Some(matrix) = matrices.get(&reference.name) else {
            // ROOT writes a constant property as a `constant`.
            let constant = self.definitions.evaluator.get(&reference.name);
            return constant.map(Property::Constant).ok_or_else(|| {
                reference.undefined_above("matrix", matrices.keys().map(String::as_str))
            });
        };
        let mut warn = |cause: &str| {
            let cause = format!(
                "the matrix {} of {} {cause}",
                excerpt(&reference.name),
                excerpt(name)
            );
            self.draft.warnings.add(&reference.origin, cause);
        };
        if matrix.columns == 1 {
            if matrix.values.len() > 1 {
                warn("has one column, so only its first value counts; a table needs coldim=\"2\"");
            }
            return Ok(Property::Constant(matrix.values[0]));
        }
        // Geant4 puts each row before earlier ones of the same energy.
        let rows = matrix.values.chunks(matrix.columns).rev();
        let mut rows: Vec<_> = rows.map(|row| [row[0] * EV_PER_MEV, row[1]]).collect();
        rows.sort_by(|first, second| first[0].total_cmp(&second[0]));
        if rows.iter().any(|row| !row[0].is_finite()) {
            return Err(element.error(format!(
                "an energy of {} is not a finite number",
                excerpt(&reference.name)
            )));
        }
        if matrix.columns > 2 {
            warn("has more than two columns; the others are ignored");
        }
        if rows.len() == 1 {
            warn("has one row, which is undefined in Geant4; here its value holds at all energies");
        } else if rows[0][0] > HIGHEST_OPTICAL_EV && !name.ends_with("SCINTILLATIONYIELD") {
            warn(&format!(
                "starts at {:.3e} eV; a bare energy is in MeV, so write 2.5*eV",
                rows[0][0]
            ));
        } else if rows[0][0] > HIGHEST_LIGHT_EV && is_optical(name) {
            warn(&format!(
                "starts at {:.0} eV, far above light; its first column is energy, not wavelength",
                rows[0][0]
            ));
        }
        self.count_copied(element, size_of_val(&rows[..]))?;
        Ok(Property::Table(rows))
    }
}

fn is_optical(name: &str) -> bool {
    OPTICAL_PROPERTIES.split(' ').any(|known| known == name)
}

/// The name of the member of an enumeration that an attribute gives by name or number.
fn enumeration(
    element: Element,
    attribute: &str,
    members: &'static str,
    default: &'static str,
) -> Result<&'static str> {
    let written = element.get(attribute).map_or(default, str::trim);
    let member = match written.parse() {
        Ok(number) => members.split(' ').nth(number),
        Err(_) => members.split(' ').find(|member| *member == written),
    };
    member.ok_or_else(|| {
        let hint = suggestion(written, members.split(' '));
        element.error(format!(
            "{} is not a {attribute} of optical surfaces{hint}",
            excerpt(written)
        ))
    })
}
