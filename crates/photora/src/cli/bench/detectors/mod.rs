//! Built-in detectors, so that benchmarks and checks need no files.

mod juno_like;

use photora_optical::Beam;

/// A detector, with a point source in it.
pub struct BuiltIn {
    pub name: &'static str,
    pub gdml: fn() -> String,
    position_mm: [f64; 3],
    wavelength_nm: [f64; 2],
}

impl BuiltIn {
    pub fn beam(&self) -> Beam {
        Beam {
            position_mm: self.position_mm,
            wavelength_nm: self.wavelength_nm,
            ..Beam::default()
        }
    }
}

pub const JUNO_LIKE: BuiltIn = BuiltIn {
    name: "juno_like",
    gdml: juno_like::gdml,
    position_mm: [0.0; 3],
    wavelength_nm: [390.0, 460.0],
};

pub const WATER_SPHERE: BuiltIn = BuiltIn {
    name: "water_sphere",
    gdml: || include_str!("water_sphere.gdml").into(),
    position_mm: [0.0, 0.0, 850.0],
    wavelength_nm: [420.0; 2],
};

pub const BAR_GROUND: BuiltIn = BuiltIn {
    name: "bar_ground",
    gdml: || include_str!("bar_ground.gdml").into(),
    position_mm: [3.0, 2.0, 30.0],
    wavelength_nm: [400.0, 480.0],
};

/// It has the physics and the kinds of solid that the others lack.
pub const TANK: BuiltIn = BuiltIn {
    name: "tank",
    gdml: || include_str!("tank.gdml").into(),
    position_mm: [0.0; 3],
    wavelength_nm: [380.0, 480.0],
};

/// The tank with a shifter that emits one photon for each, which takes other kernels.
pub const TANK_NO_CASCADES: BuiltIn = BuiltIn {
    name: "tank without cascades",
    gdml: || {
        (TANK.gdml)().replace(
            r#"<property name="WLSMEANNUMBERPHOTONS" ref="Shifter_WLSMEANNUMBERPHOTONS"/>"#,
            "",
        )
    },
    ..TANK
};

/// The same with cubes in place of its rare solids, which takes the fastest kernel.
pub const PLAIN_TANK: BuiltIn = BuiltIn {
    name: "plain tank",
    gdml: || {
        let gdml = (TANK_NO_CASCADES.gdml)().replace(r#"ref="ring_s""#, r#"ref="cube""#);
        gdml.replace(r#"ref="twist_s""#, r#"ref="cube""#)
    },
    ..TANK
};

pub const ALL: [BuiltIn; 4] = [JUNO_LIKE, WATER_SPHERE, BAR_GROUND, TANK];
