//! Quantities with units, for Photora's case files and flags (internal).
//!
//! A caller names the unit that it works in; a user may write any unit of the same kind.
//!
//! ```
//! assert_eq!(photora_units::parse("7mm", "cm"), Ok(0.7));
//! assert_eq!(photora_units::parse("16 kW/cm^2", "W/cm2"), Ok(16000.0));
//! assert_eq!(photora_units::parse("0.1%", ""), Ok(0.001));
//! assert_eq!(photora_units::parse_list("0:3ms:4", "ms"), Ok(vec![0.0, 1.0, 2.0, 3.0]));
//! ```

mod expression;
mod kind;
mod list;
mod quantity;
mod unit;

pub use expression::Evaluator;
pub use list::{MAX_LIST_LENGTH, parse_count, parse_list};
pub use quantity::Quantity;

/// Why a text is not the quantity that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}{}", .suggestion.iter().map(|text| format!("; did you mean `{text}`?")).collect::<String>())]
pub struct UnitError {
    /// What is wrong, and what was expected.
    pub cause: String,
    /// The quantity with the nearest unit that fits, ready to replace the user's text.
    pub suggestion: Option<String>,
}

impl UnitError {
    fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            suggestion: None,
        }
    }
}

/// The value of `text` in `unit`, which is also the unit of a bare number.
///
/// The unit of a pure number is `""`. The result is always finite.
pub fn parse(text: &str, unit: &str) -> Result<f64, UnitError> {
    Quantity::parse(text)?.to(unit)
}

/// `value`, given in the unit `from`, in the unit `to`.
pub fn convert(value: f64, from: &str, to: &str) -> Result<f64, UnitError> {
    Quantity::parse(&format!(
        "{value:e} {}",
        if from.is_empty() { "1" } else { from }
    ))?
    .to(to)
}
