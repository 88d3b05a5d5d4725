//! Units as products of powers of named units with SI prefixes.

/// Powers of length, mass, time, temperature and angle.
pub(crate) type Dimension = [i32; 5];

const NUMBER: Dimension = [0; 5];
const LENGTH: Dimension = [1, 0, 0, 0, 0];
const MASS: Dimension = [0, 1, 0, 0, 0];
const TIME: Dimension = [0, 0, 1, 0, 0];
const TEMPERATURE: Dimension = [0, 0, 0, 1, 0];
const ANGLE: Dimension = [0, 0, 0, 0, 1];
const ENERGY: Dimension = [2, 1, -2, 0, 0];
const POWER: Dimension = [2, 1, -3, 0, 0];

/// A unit is `factor` x 10^`decade` SI units. The decade is kept apart so that 7 mm is exactly 0.7 cm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub dimension: Dimension,
    pub factor: f64,
    pub decade: i32,
    /// The SI value of this scale's zero: only degrees Celsius have one.
    pub zero: f64,
}

const fn unit(dimension: Dimension, factor: f64, decade: i32) -> Unit {
    Unit {
        dimension,
        factor,
        decade,
        zero: 0.0,
    }
}

const ONE: Unit = unit(NUMBER, 1.0, 0);
const CELSIUS: Unit = Unit {
    zero: 273.15,
    ..unit(TEMPERATURE, 1.0, 0)
};

const PREFIXES: [(&str, i32); 14] = [
    ("c", -2),
    ("m", -3),
    ("u", -6),
    ("\u{b5}", -6),
    ("\u{3bc}", -6),
    ("n", -9),
    ("p", -12),
    ("f", -15),
    ("k", 3),
    ("M", 6),
    ("G", 9),
    ("T", 12),
    ("P", 15),
    ("d", -1),
];

fn takes_prefix(name: &str) -> Option<Unit> {
    Some(match name {
        "m" => unit(LENGTH, 1.0, 0),
        "g" => unit(MASS, 1.0, -3),
        "s" | "sec" => unit(TIME, 1.0, 0),
        "Hz" => unit([0, 0, -1, 0, 0], 1.0, 0),
        "K" => unit(TEMPERATURE, 1.0, 0),
        "rad" => unit(ANGLE, 1.0, 0),
        "J" => unit(ENERGY, 1.0, 0),
        // Exact in the SI since 2019.
        "eV" => unit(ENERGY, 1.602_176_634, -19),
        "W" => unit(POWER, 1.0, 0),
        // The Julian year and the parsec, as the IAU defines them.
        "yr" => unit(TIME, 3.15576, 7),
        "pc" => unit(LENGTH, 3.085_677_581_491_367, 16),
        _ => return None,
    })
}

fn named(name: &str) -> Option<Unit> {
    Some(match name {
        "ions" | "atoms" | "photons" => ONE,
        "%" | "at%" | "percent" => unit(NUMBER, 1.0, -2),
        "ppm" => unit(NUMBER, 1.0, -6),
        "micron" | "microns" => unit(LENGTH, 1.0, -6),
        "\u{c5}" | "\u{212b}" | "angstrom" | "Angstrom" | "AA" => unit(LENGTH, 1.0, -10),
        "in" | "inch" => unit(LENGTH, 2.54, -2),
        "cc" => unit([3, 0, 0, 0, 0], 1.0, -6),
        "min" => unit(TIME, 60.0, 0),
        "h" => unit(TIME, 3600.0, 0),
        "deg" | "degree" | "degrees" | "°" => unit(ANGLE, std::f64::consts::PI / 180.0, 0),
        "erg" => unit(ENERGY, 1.0, -7),
        _ => {
            return takes_prefix(name).or_else(|| {
                PREFIXES.iter().find_map(|(prefix, decade)| {
                    let base = takes_prefix(name.strip_prefix(prefix)?)?;
                    Some(Unit {
                        decade: base.decade + decade,
                        ..base
                    })
                })
            });
        }
    })
}

impl Unit {
    /// Reads `kW/cm^2`, `W cm-2`, `/cm³`, `1/(cm2 s)`. All that follows a `/` divides.
    pub fn parse(text: &str) -> Option<Self> {
        let text = plain_spelling(text);
        if matches!(text.trim(), "°C" | "degC" | "℃") {
            return Some(CELSIUS);
        }
        let mut total = ONE;
        for (position, part) in text.split('/').enumerate() {
            let part = part.trim();
            let part = part
                .strip_prefix('(')
                .and_then(|inner| inner.strip_suffix(')'))
                .unwrap_or(part);
            if position == 0 && (part.is_empty() || part == "1") {
                continue;
            }
            let mut factors = part.split_whitespace().peekable();
            factors.peek()?;
            for factor in factors {
                let (base, power) = power_of_named(factor)?;
                total.multiply(base, if position == 0 { power } else { -power });
            }
        }
        Some(total)
    }

    fn multiply(&mut self, base: Unit, power: i32) {
        for (total, own) in self.dimension.iter_mut().zip(base.dimension) {
            *total += own * power;
        }
        self.factor *= base.factor.powi(power);
        self.decade += base.decade * power;
    }

    /// `value` in this unit, expressed in `target`, which has the same dimension.
    pub fn convert(self, value: f64, target: Unit) -> f64 {
        let value = value + (self.zero - target.zero) / shift_decimal(self.factor, self.decade);
        shift_decimal(
            value * (self.factor / target.factor),
            self.decade - target.decade,
        )
    }
}

/// `value` x 10^`decades`, rounded as if the user had typed it so.
fn shift_decimal(value: f64, decades: i32) -> f64 {
    let shifted = || {
        let text = format!("{value:e}");
        let (digits, exponent) = text.split_once('e')?;
        format!("{digits}e{}", exponent.parse::<i32>().ok()? + decades)
            .parse()
            .ok()
    };
    shifted().unwrap_or(value)
}

/// One factor such as `cm`, `cm2`, `cm^-1`.
fn power_of_named(factor: &str) -> Option<(Unit, i32)> {
    let end = factor
        .find(|c: char| c.is_ascii_digit() || "^+-".contains(c))
        .unwrap_or(factor.len());
    let (name, power) = factor.split_at(end);
    let power: i8 = match power {
        "" => 1,
        _ => power
            .strip_prefix('^')
            .unwrap_or(power)
            .trim_matches(['(', ')', '{', '}'])
            .parse()
            .ok()?,
    };
    Some((named(name)?, power.into()))
}

/// Rewrites superscripts, typographic signs and the spellings of atomic percent.
fn plain_spelling(text: &str) -> String {
    let plain = |c: char| match c {
        '⁻' | '−' | '–' => '-',
        '*' | '·' | '⋅' => ' ',
        'º' => '°',
        _ => "⁰¹²³⁴⁵⁶⁷⁸⁹"
            .chars()
            .zip('0'..='9')
            .find(|pair| pair.0 == c)
            .map_or(c, |pair| pair.1),
    };
    let text = text
        .replace("**", "^")
        .replace("per ", "/")
        .replace("at. %", "at%")
        .replace("at.%", "at%")
        .replace("at %", "at%");
    text.chars().map(plain).collect()
}
