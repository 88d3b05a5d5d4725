//! Arithmetic with names and units, as GDML writes it.

mod parser;
mod symbols;

use std::collections::HashMap;

use crate::UnitError;
use parser::Parser;

/// Evaluates expressions as Geant4 does, in its units: mm, ns, MeV and radians are 1.
///
/// ```
/// let mut evaluator = photora_units::Evaluator::default();
/// evaluator.set("gap", 4.0);
/// assert_eq!(evaluator.evaluate("2*cm - sqrt(gap)"), Ok(18.0));
/// ```
#[derive(Clone, Debug)]
pub struct Evaluator {
    values: HashMap<String, f64>,
}

impl Default for Evaluator {
    /// Knows the built-in constants and units.
    fn default() -> Self {
        let values = symbols::BUILT_IN
            .iter()
            .flat_map(|&(names, value)| names.split(' ').map(move |name| (name.into(), value)))
            .collect();
        Self { values }
    }
}

impl Evaluator {
    /// The value of a name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.values.get(name).copied()
    }

    /// Gives a name a value, in place of any that it had.
    pub fn set(&mut self, name: &str, value: f64) {
        self.values.insert(name.into(), value);
    }

    /// The value of `text`, which is always finite. `m[i,j]` is the name `m_{i-1}_{j-1}`.
    pub fn evaluate(&self, text: &str) -> Result<f64, UnitError> {
        match text.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(value),
            _ => Parser::new(self, text).whole(),
        }
    }

    /// The value of `text`, which must be a whole number that fits 32 bits.
    pub fn evaluate_integer(&self, text: &str) -> Result<i32, UnitError> {
        whole_number(self.evaluate(text)?)
    }

    /// `name` with each index in brackets evaluated and counted from 0: `cell[2,1+2]` is `cell_1_2`.
    pub fn resolve_indices(&self, name: &str) -> Result<String, UnitError> {
        let mut resolved = String::new();
        let mut rest = name;
        while let Some(open) = rest.find('[') {
            resolved.push_str(&rest[..open]);
            let mut parser = Parser::new(self, &rest[open..]);
            parser.indices(&mut resolved)?;
            rest = parser.rest;
        }
        Ok(resolved + rest)
    }

    fn unknown(&self, name: &str) -> UnitError {
        let lowercase = name.to_lowercase();
        let near = self
            .values
            .keys()
            .filter(|known| name.len() <= 100 && known.len().abs_diff(name.len()) <= 2)
            .map(|known| {
                (
                    strsim::osa_distance(&lowercase, &known.to_lowercase()),
                    known,
                )
            })
            .filter(|(distance, _)| *distance <= (name.len() / 3).min(2))
            .min();
        let shown: String = name.chars().take(100).collect();
        UnitError {
            cause: format!("`{shown}` is not defined before this point"),
            suggestion: near.map(|(_, known)| known.clone()),
        }
    }
}

/// Forgives the rounding of, say, `0.3/0.1`.
fn whole_number(value: f64) -> Result<i32, UnitError> {
    let rounded = value.round();
    if (value - rounded).abs() > 1e-9 {
        Err(UnitError::new(format!("{value:?} is not a whole number")))
    } else if rounded.abs() > f64::from(i32::MAX) {
        Err(UnitError::new(format!(
            "{value:e} is beyond the limit of {}",
            i32::MAX
        )))
    } else {
        Ok(rounded as i32)
    }
}
