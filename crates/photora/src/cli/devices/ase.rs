//! The ASE solver on the first GPU, which is the one that runs use, against the CPU.

use photora::{Case, Device, Error, Options, Results};

use super::report;

const DISK: &str = r#"
geometry = { shape = "disk", radius = "10 mm", thickness = "3 mm", mesh_size = "4 mm" }
material = { name = "Yb:YAG", doping = "2 at%", loss = "0.2 /cm" }
excitation = { fraction = 0.15, profile = "gaussian", radius = "7 mm" }
cladding = { width = "2 mm", absorption = "5 /cm" }
surface.bottom = { reflectivity = 0.8 }
surface.top = { reflectivity = 0.1 }
"#;

/// The settings that pick each kernel for extruded meshes, all of which exist for several numbers
/// of layers.
const KERNELS: [(&str, &[(&str, &str)]); 3] = [
    ("points", &[]),
    ("points, one wavelength", &[("ase.spectrum", "mono")]),
    ("cells", &[("ase.sites", "cells")]),
];
const LAYERS: [&str; 4] = ["1", "3", "5", "9"];
const GENERAL_OPTICS: [(&str, &str); 4] = [
    ("geometry.layers", "2"),
    ("cladding.index", "1.6"),
    ("surface.side.reflectivity", "fresnel"),
    ("surface.side.roughness", "0.5"),
];

/// Whether every kernel agrees.
pub fn check() -> Result<bool, Error> {
    let mut all_agree = compare("any optics", &GENERAL_OPTICS)?;
    for (name, settings) in KERNELS {
        for layers in LAYERS {
            all_agree &= compare(
                &format!("{name}, {layers} layers"),
                &[settings, &[("geometry.layers", layers)]].concat(),
            )?;
        }
    }
    Ok(all_agree)
}

/// Both devices trace the same directions, but round and play roulette differently. So they should
/// differ by much less than two independent runs, which differ by √2 standard errors.
fn compare(name: &str, settings: &[(&str, &str)]) -> Result<bool, Error> {
    let case = settings
        .iter()
        .try_fold(Case::from_text(name, DISK)?, |case, (key, value)| {
            case.set(key, value)
        })?;
    let on = |device| photora::run(&case, &Options::new().device(device));
    let (gpu, cpu) = (on(Device::Gpu)?, on(Device::Cpu)?);
    let values = |results: &Results, name| {
        results
            .array(name)
            .and_then(|array| array.as_f64())
            .unwrap_or_default()
            .to_vec()
    };
    let (flux, expected, errors) = (
        values(&gpu, "flux"),
        values(&cpu, "flux"),
        values(&cpu, "flux_error"),
    );
    let squares = flux
        .iter()
        .zip(&expected)
        .zip(&errors)
        .map(|((flux, expected), error)| ((flux - expected) / error).powi(2));
    let difference = (squares.sum::<f64>() / errors.len() as f64).sqrt();
    let agrees = flux.len() == expected.len() && difference < 1.0;
    let finding =
        format!("ase, {name}: GPU and CPU differ by {difference:.3} standard errors (RMS)");
    Ok(report(agrees, &finding))
}
