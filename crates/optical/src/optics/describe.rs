//! Materials and surfaces in a line of words.

use super::PhysicsOptions;
use super::material::MaterialOptics;
use super::surface::unsupported;
use photora_detector::{
    Finish, Material, Properties, Property, Surface, SurfaceKind, SurfaceModel,
};

/// What `material` does to light, such as `index 1.33 to 1.36, absorption 600 to 8000 mm`.
pub fn describe_material(material: &Material) -> String {
    let optics = match MaterialOptics::read(material, &PhysicsOptions::default(), &mut Vec::new()) {
        Ok(optics) => optics,
        Err(error) => return format!("not usable: {}", error.cause),
    };
    let properties = &material.properties;
    let index = range(properties, "RINDEX").map(|range| format!("index {range}"));
    let mut parts = vec![index.unwrap_or("no RINDEX: photons end at its boundaries".into())];
    for (name, process) in [
        ("ABSLENGTH", "absorption"),
        ("RAYLEIGH", "Rayleigh"),
        ("MIEHG", "Mie"),
        ("WLSABSLENGTH", "shifting"),
        ("WLSABSLENGTH2", "second shifting"),
    ] {
        parts.extend(range(properties, name).map(|range| format!("{process} {range} mm")));
    }
    let rayleigh_mm = &optics.rayleigh_mm;
    if range(properties, "RAYLEIGH").is_none() && rayleigh_mm.least().is_finite() {
        let range = span(rayleigh_mm.least(), rayleigh_mm.greatest());
        parts.push(format!("computed Rayleigh {range} mm"));
    }
    parts.extend(range(properties, "REEMISSIONPROB").map(|range| format!("re-emission {range}")));
    parts.join(", ")
}

/// What kind of surface `surface` is, such as `unified ground metal, spread 0.2 rad, reflectivity 0.9`.
pub fn describe_surface(surface: &Surface) -> String {
    if let Some(error) = unsupported(surface) {
        return format!("not usable: {}", error.cause);
    }
    let (model, roughness) = match surface.model {
        SurfaceModel::Glisur => ("glisur", format!("polish {}", surface.value)),
        _ => ("unified", format!("spread {} rad", surface.value)),
    };
    let kind = match surface.kind {
        SurfaceKind::DielectricMetal => "metal",
        _ => "dielectric",
    };
    let (finish, has_facets) = match surface.finish {
        Finish::PolishedFrontPainted => ("polished front-painted", false),
        Finish::PolishedBackPainted => ("polished back-painted", true),
        Finish::Ground => ("ground", true),
        Finish::GroundFrontPainted => ("ground front-painted", false),
        Finish::GroundBackPainted => ("ground back-painted", true),
        _ => ("polished", false),
    };
    let mut parts = vec![format!("{model} {finish} {kind}")];
    parts.extend(has_facets.then_some(roughness));
    let range = |name| range(&surface.properties, name);
    if range("REFLECTIVITY").is_none()
        && range("REALRINDEX").and(range("IMAGINARYRINDEX")).is_none()
    {
        parts.push("no REFLECTIVITY (1 by Geant4's rule)".into());
    }
    for (name, words) in [
        ("REFLECTIVITY", "reflectivity"),
        ("REALRINDEX", "real index"),
        ("IMAGINARYRINDEX", "imaginary index"),
        ("TRANSMITTANCE", "transmittance"),
        ("EFFICIENCY", "efficiency"),
        ("RINDEX", "gap index"),
        ("SPECULARSPIKECONSTANT", "spike"),
        ("SPECULARLOBECONSTANT", "lobe"),
        ("BACKSCATTERCONSTANT", "backscatter"),
    ] {
        parts.extend(range(name).map(|range| format!("{words} {range}")));
    }
    parts.join(", ")
}

/// The least and greatest value of the table called `name`.
fn range(properties: &Properties, name: &str) -> Option<String> {
    let Property::Table(rows) = properties.get(name)? else {
        return None;
    };
    let values = rows.iter().map(|row| row[1]);
    Some(span(
        values.clone().reduce(f64::min)?,
        values.reduce(f64::max)?,
    ))
}

fn span(least: f64, greatest: f64) -> String {
    let [least, greatest] = [least, greatest].map(|value| {
        let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
        if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
            rounded.to_string()
        } else {
            format!("{rounded:e}")
        }
    });
    if least == greatest {
        least
    } else {
        format!("{least} to {greatest}")
    }
}
