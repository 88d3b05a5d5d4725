//! The constants, units and functions of CLHEP's evaluator, in Geant4's system: mm, ns, MeV, kelvin and the positron's charge.

use std::f64::consts::{E, PI};

const METRE: f64 = 1e3;
const SECOND: f64 = 1e9;
const LITRE: f64 = 1e6;
const COULOMB: f64 = 1.0 / 1.602_176_634e-19;
const JOULE: f64 = 1e-6 * COULOMB;
const KILOGRAM: f64 = JOULE * SECOND * SECOND / (METRE * METRE);
const NEWTON: f64 = JOULE / METRE;
const PASCAL: f64 = NEWTON / (METRE * METRE);
const WATT: f64 = JOULE / SECOND;
const AMPERE: f64 = COULOMB / SECOND;
const VOLT: f64 = 1e-6;
const FARAD: f64 = COULOMB / VOLT;
const WEBER: f64 = VOLT * SECOND;
const TESLA: f64 = WEBER / (METRE * METRE);
const GRAY: f64 = JOULE / KILOGRAM;
const BARN: f64 = 1e-22;
const CURIE: f64 = 3.7e10 / SECOND;

/// Each value, after all its names.
pub(super) const BUILT_IN: &[(&str, f64)] = &[
    ("pi", PI),
    ("e", E),
    ("gamma", 0.577_215_664_901_532_9),
    ("radian rad steradian sr", 1.0),
    ("milliradian mrad", 1e-3),
    ("degree deg", PI / 180.0),
    ("parsec pc", 3.085_677_580_7e16 * METRE),
    ("kilometer km", 1e6),
    ("meter metre m", METRE),
    ("decimeter", 100.0),
    ("centimeter cm", 10.0),
    ("millimeter mm mm2 mm3", 1.0),
    ("micrometer micron um", 1e-3),
    ("nanometer nm", 1e-6),
    ("angstrom", 1e-7),
    ("fermi", 1e-12),
    ("diopter dioptre dpt", 1.0 / METRE),
    ("km2", 1e12),
    ("m2", 1e6),
    ("cm2", 100.0),
    ("barn", BARN),
    ("millibarn mbarn", 1e-3 * BARN),
    ("microbarn", 1e-6 * BARN),
    ("nanobarn", 1e-9 * BARN),
    ("picobarn", 1e-12 * BARN),
    ("km3", 1e18),
    ("m3", 1e9),
    ("liter litre L", LITRE),
    ("centiliter cL", 1e-2 * LITRE),
    ("milliliter mL cm3 cc", 1e3),
    ("year", 365.0 * 86400.0 * SECOND),
    ("day", 86400.0 * SECOND),
    ("hour", 3600.0 * SECOND),
    ("minute", 60.0 * SECOND),
    ("second s", SECOND),
    ("millisecond ms", 1e6),
    ("microsecond us", 1e3),
    ("nanosecond ns", 1.0),
    ("picosecond ps", 1e-3),
    ("hertz Hz becquerel Bq", 1e-9),
    ("kilohertz kHz kilobecquerel kBq", 1e-6),
    ("megahertz MHz megabecquerel MBq", 1e-3),
    ("gigabecquerel GBq", 1.0),
    ("curie Ci", CURIE),
    ("millicurie mCi", 1e-3 * CURIE),
    ("microcurie uCi", 1e-6 * CURIE),
    ("millielectronvolt", 1e-9),
    ("electronvolt eV", 1e-6),
    ("kiloelectronvolt keV", 1e-3),
    ("megaelectronvolt MeV", 1.0),
    ("gigaelectronvolt GeV", 1e3),
    ("teraelectronvolt TeV", 1e6),
    ("petaelectronvolt PeV", 1e9),
    ("joule J", JOULE),
    ("kilojoule kJ", 1e3 * JOULE),
    ("megajoule MJ", 1e6 * JOULE),
    ("gigajoule GJ", 1e9 * JOULE),
    ("kilogram kg", KILOGRAM),
    ("gram g", 1e-3 * KILOGRAM),
    ("milligram mg", 1e-6 * KILOGRAM),
    ("newton N", NEWTON),
    ("kilonewton kN", 1e3 * NEWTON),
    ("pascal Pa", PASCAL),
    ("millibar mbar", 1e2 * PASCAL),
    ("bar", 1e5 * PASCAL),
    ("kilobar kbar", 1e8 * PASCAL),
    ("atmosphere atm", 101_325.0 * PASCAL),
    ("watt W", WATT),
    ("kilowatt kW", 1e3 * WATT),
    ("megawatt MW", 1e6 * WATT),
    ("gigawatt GW", 1e9 * WATT),
    ("coulomb C", COULOMB),
    ("ampere amp A", AMPERE),
    ("milliampere mA", 1e-3 * AMPERE),
    ("microampere", 1e-6 * AMPERE),
    ("nanoampere", 1e-9 * AMPERE),
    ("volt V", VOLT),
    ("kilovolt kV", 1e-3),
    ("megavolt MV", 1.0),
    ("ohm", VOLT / AMPERE),
    ("siemens S", AMPERE / VOLT),
    ("farad F", FARAD),
    ("millifarad mF", 1e-3 * FARAD),
    ("microfarad uF", 1e-6 * FARAD),
    ("nanofarad nF", 1e-9 * FARAD),
    ("picofarad pF", 1e-12 * FARAD),
    ("weber Wb", WEBER),
    ("tesla T", TESLA),
    ("kilogauss kGs", 0.1 * TESLA),
    ("gauss Gs", 1e-4 * TESLA),
    ("henry H", WEBER / AMPERE),
    ("gray Gy sievert Sv", GRAY),
    ("kilogray", 1e3 * GRAY),
    ("milligray", 1e-3 * GRAY),
    ("microgray", 1e-6 * GRAY),
    ("kelvin K mole mol candela cd lumen lm", 1.0),
    ("lux lx", 1.0 / (METRE * METRE)),
];

/// The value of a function, or `None` if none of that name takes so many arguments.
pub(super) fn call(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("abs", [x]) => x.abs(),
        ("sqrt", [x]) => x.sqrt(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("log10", [x]) => x.log10(),
        ("min", [x, y]) => x.min(*y),
        ("max", [x, y]) => x.max(*y),
        ("pow", [x, y]) => x.powf(*y),
        ("atan2", [y, x]) => y.atan2(*x),
        _ => return None,
    })
}
