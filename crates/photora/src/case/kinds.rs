//! The kinds of value that a key can take.

use std::path::PathBuf;

use photora_units::{Quantity, UnitError};
use serde_json::{Value as Json, json};

use super::document::Value;
use super::reader::Item;
use crate::error::{Error, Result, suggestion};

/// How a value is checked, converted and written into the resolved input.
pub(crate) trait Kind {
    type Value;
    /// Completes "`key` must be ...".
    fn expected(&self) -> String;
    fn read(&self, item: &Item<'_>) -> Result<Self::Value>;
    /// The value in a form that a case file would accept.
    fn show(&self, value: &Self::Value) -> Json;
}

/// A quantity in `unit`, within bounds. Unless it is a pure number, the user must write a unit:
/// a thickness of `7` could mean anything.
#[derive(Clone, Copy)]
pub(crate) struct Measure {
    pub unit: &'static str,
    pub least: f64,
    pub most: f64,
}

pub(crate) const FRACTION: Measure = Measure::new("", 0.0, 1.0);

impl Measure {
    pub const fn new(unit: &'static str, least: f64, most: f64) -> Self {
        Self { unit, least, most }
    }

    /// With its unit, as in a message.
    pub fn spell(&self, value: f64) -> String {
        format!("{} {}", shortest(value), self.unit)
            .trim_end()
            .into()
    }

    pub fn admits(&self, value: f64) -> bool {
        (self.least..=self.most).contains(&value)
    }

    pub fn bounds(&self) -> String {
        format!(
            "between {} and {}",
            self.spell(self.least),
            self.spell(self.most)
        )
    }
}

impl Kind for Measure {
    type Value = f64;

    fn expected(&self) -> String {
        match self.unit {
            "" => "a number".into(),
            unit => format!("a number with a unit such as {unit}, in quotes"),
        }
    }

    fn read(&self, item: &Item<'_>) -> Result<f64> {
        let (Value::Text(_) | Value::Number(_)) = item.node.value else {
            return Err(item.wrong_type(&self.expected()));
        };
        let quantity =
            Quantity::parse(&item.node.label()).map_err(|error| unit_error(item, error))?;
        let is_bare = quantity.unit().is_empty();
        if is_bare && !self.unit.is_empty() && quantity.number() != 0.0 {
            let advice = format!(
                "write \"{}\", or the unit that you mean",
                self.spell(quantity.number())
            );
            return Err(item
                .error(format!("`{}` needs a unit", item.name()))
                .help(advice));
        }
        let value = match is_bare || plain_unit(quantity.unit()) == self.unit {
            true => quantity.number(),
            false => quantity
                .to(self.unit)
                .map_err(|error| unit_error(item, error))?,
        };
        if self.admits(value) {
            return Ok(value);
        }
        let error = item.error(format!("`{}` must lie {}", item.name(), self.bounds()));
        Err(
            match is_bare && self.most <= 1.0 && self.admits(value / 100.0) {
                true => error.help(format!("did you mean \"{}%\"?", shortest(value))),
                false => error,
            },
        )
    }

    fn show(&self, value: &f64) -> Json {
        if self.unit.is_empty() {
            json!(value)
        } else {
            json!(self.spell(*value))
        }
    }
}

/// `wt%` for `wt. %`.
pub(crate) fn plain_unit(unit: &str) -> String {
    unit.replace([' ', '.'], "")
}

/// Converts between units. One that nothing converts to, such as `wt%`, still equals itself.
pub(crate) fn convert(value: f64, from: &str, to: &str) -> Result<f64, UnitError> {
    if plain_unit(from) == to {
        Ok(value)
    } else {
        photora_units::convert(value, from, to)
    }
}

pub(crate) fn unit_error(item: &Item<'_>, UnitError { cause, suggestion }: UnitError) -> Error {
    match suggestion {
        Some(quantity) => item
            .error(cause)
            .help(format!("did you mean \"{quantity}\"?")),
        None => item.error(cause),
    }
}

/// The shortest text that reads back as `value`.
pub(crate) fn shortest(value: f64) -> String {
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// A whole number from the first bound to the second. It may be written `1e6`.
#[derive(Clone, Copy)]
pub(crate) struct Count(pub u64, pub u64);

impl Kind for Count {
    type Value = u64;

    fn expected(&self) -> String {
        // Only a round number is clearer with an exponent.
        let round = Some(shortest(self.1 as f64)).filter(|text| !text.contains('.'));
        let most = round.unwrap_or_else(|| self.1.to_string());
        format!("a whole number from {} to {most}", self.0)
    }

    fn read(&self, item: &Item<'_>) -> Result<u64> {
        let (Value::Text(_) | Value::Number(_)) = item.node.value else {
            return Err(item.wrong_type(&self.expected()));
        };
        // The digits as written come first, since a seed may have more of them than an f64.
        let count = item
            .node
            .place
            .text()
            .parse()
            .or_else(|_| photora_units::parse_count(&item.node.label()));
        let count = count.ok().filter(|count| (self.0..=self.1).contains(count));
        count.ok_or_else(|| item.error(format!("`{}` must be {}", item.name(), self.expected())))
    }

    fn show(&self, value: &u64) -> Json {
        json!(value)
    }
}

/// `true` or `false`; also `"on"` or `"off"`.
pub(crate) struct Flag;

impl Kind for Flag {
    type Value = bool;

    fn expected(&self) -> String {
        "true or false".into()
    }

    fn read(&self, item: &Item<'_>) -> Result<bool> {
        match (&item.node.value, item.as_text()) {
            (Value::Flag(flag), _) => Ok(*flag),
            (_, Some("on" | "true")) => Ok(true),
            (_, Some("off" | "false")) => Ok(false),
            _ => Err(item.wrong_type(&self.expected())),
        }
    }

    fn show(&self, value: &bool) -> Json {
        json!(value)
    }
}

pub(crate) struct Text;

impl Kind for Text {
    type Value = String;

    fn expected(&self) -> String {
        "text in quotes".into()
    }

    fn read(&self, item: &Item<'_>) -> Result<String> {
        item.as_text()
            .map(String::from)
            .ok_or_else(|| item.wrong_type(&self.expected()))
    }

    fn show(&self, value: &String) -> Json {
        json!(value)
    }
}

/// One of a few words, each with its meaning.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a, T>(pub &'a [(&'a str, T)]);

impl<T: Copy + PartialEq> Kind for Choice<'_, T> {
    type Value = T;

    fn expected(&self) -> String {
        let words: Vec<_> = self.0.iter().map(|(word, _)| *word).collect();
        format!("\"{}\"", words.join("\" or \""))
    }

    fn read(&self, item: &Item<'_>) -> Result<T> {
        let text = item
            .as_text()
            .ok_or_else(|| item.wrong_type(&self.expected()))?;
        let found = self
            .0
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(text));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let words: Vec<_> = self.0.iter().map(|(word, _)| *word).collect();
            item.error(format!("`{text}` is not a choice for `{}`", item.name()))
                .help(suggestion(text, &words))
        })
    }

    fn show(&self, value: &T) -> Json {
        json!(
            self.0
                .iter()
                .find(|(_, meaning)| meaning == value)
                .map(|(word, _)| word)
        )
    }
}

/// A file or folder that exists. A relative path starts at the case file.
pub(crate) struct Path;

impl Kind for Path {
    type Value = PathBuf;

    fn expected(&self) -> String {
        "a path in quotes".into()
    }

    fn read(&self, item: &Item<'_>) -> Result<PathBuf> {
        let written = item
            .as_text()
            .ok_or_else(|| item.wrong_type(&self.expected()))?;
        let path = item.node.place.source.folder.join(written);
        if let Err(cause) = path.metadata() {
            return Err(item.error(format!("cannot read {}: {cause}", path.display())));
        }
        item.note_input(path.clone());
        Ok(path)
    }

    fn show(&self, value: &PathBuf) -> Json {
        json!(
            std::path::absolute(value)
                .as_ref()
                .unwrap_or(value)
                .to_string_lossy()
        )
    }
}

/// A unit alone, such as `"mm"`, which must be of the same kind as the given one.
pub(crate) struct UnitLike(pub &'static str);

impl Kind for UnitLike {
    type Value = String;

    fn expected(&self) -> String {
        format!("a unit such as \"{}\"", self.0)
    }

    fn read(&self, item: &Item<'_>) -> Result<String> {
        let unit = item
            .as_text()
            .ok_or_else(|| item.wrong_type(&self.expected()))?;
        match convert(1.0, unit, self.0) {
            Ok(_) => Ok(unit.into()),
            Err(error) => Err(item.error(error.cause)),
        }
    }

    fn show(&self, value: &String) -> Json {
        json!(value)
    }
}

/// A list of any length.
#[derive(Clone, Copy)]
pub(crate) struct List<K>(pub K);

impl<K: Kind> Kind for List<K> {
    type Value = Vec<K::Value>;

    fn expected(&self) -> String {
        format!("a list in brackets, each item {}", self.0.expected())
    }

    fn read(&self, item: &Item<'_>) -> Result<Self::Value> {
        item.list(&self.expected())?
            .iter()
            .map(|item| self.0.read(item))
            .collect()
    }

    fn show(&self, values: &Self::Value) -> Json {
        values.iter().map(|value| self.0.show(value)).collect()
    }
}

/// One value, or a list of at least one.
#[derive(Clone, Copy)]
pub(crate) struct OneOrMore<K>(pub K);

impl<K: Kind> Kind for OneOrMore<K> {
    type Value = Vec<K::Value>;

    fn expected(&self) -> String {
        format!("{}, or a list of such", self.0.expected())
    }

    fn read(&self, item: &Item<'_>) -> Result<Self::Value> {
        if !item.is_list() {
            return Ok(vec![self.0.read(item)?]);
        }
        match item.list(&self.expected())? {
            items if items.is_empty() => Err(item.error(format!("`{}` is empty", item.name()))),
            items => items.iter().map(|item| self.0.read(item)).collect(),
        }
    }

    fn show(&self, values: &Self::Value) -> Json {
        match &values[..] {
            [only] => self.0.show(only),
            _ => values.iter().map(|value| self.0.show(value)).collect(),
        }
    }
}

/// `N` quantities, such as the coordinates of a point.
#[derive(Clone, Copy)]
pub(crate) struct Tuple<const N: usize>(pub Measure);

impl<const N: usize> Kind for Tuple<N> {
    type Value = [f64; N];

    fn expected(&self) -> String {
        format!("a list of {N} in brackets, each {}", self.0.expected())
    }

    fn read(&self, item: &Item<'_>) -> Result<[f64; N]> {
        let values = item
            .list(&self.expected())?
            .iter()
            .map(|item| self.0.read(item))
            .collect::<Result<Vec<_>>>()?;
        let count = values.len();
        values.try_into().map_err(|_| {
            item.error(format!(
                "`{}` needs {N} values here, not {count}",
                item.name()
            ))
        })
    }

    fn show(&self, values: &[f64; N]) -> Json {
        values.iter().map(|value| self.0.show(value)).collect()
    }
}
