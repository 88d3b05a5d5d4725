//! The `[sweep]` of a case: one key, and the values that it takes in turn.

use photora_units::Quantity;

use super::document::{Entry, Node, PathPart, Place, Value, split_path};
use super::kinds::{Text, shortest};
use super::reader::Reading;
use crate::error::{Error, Result};

/// Every run of a sweep stays in memory until the result is written.
const MOST_VALUES: usize = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    pub path: Vec<PathPart>,
    pub values: Vec<Node>,
}

impl Sweep {
    pub fn from_table(entry: Entry) -> Result<Self> {
        let document = Node {
            place: entry.key_place.clone(),
            value: Value::Table(vec![entry]),
        };
        let reading = Reading::default();
        let table = reading
            .root(&document)?
            .table_or_empty("sweep", &["key", "values"])?;
        let key = table
            .item("key")
            .ok_or_else(|| table.missing("key", "a path such as \"geometry.radius\""))?;
        let path = split_path(&key.read(Text)?, &key.node.place)?;
        let values = table
            .item("values")
            .ok_or_else(|| table.missing("values", "a list"))?;
        Self::new(path, values.node.clone())
    }

    /// `values` is a list, or text of the form `a,b,c` or `FROM:TO:COUNT[:log]`.
    pub fn new(path: Vec<PathPart>, values: Node) -> Result<Self> {
        let place = values.place.clone();
        let values = match values.value {
            Value::List(items) => items,
            Value::Text(text) if is_range(&text) => expand_range(&text, &place)?,
            Value::Text(text) => split_list(&text, &place)?,
            _ => vec![values],
        };
        if !(1..=MOST_VALUES).contains(&values.len()) {
            return Err(wrong_count(&place));
        }
        Ok(Self { path, values })
    }

    pub fn key(&self) -> String {
        dotted(&self.path)
    }
}

pub(crate) fn dotted(path: &[PathPart]) -> String {
    path.iter()
        .map(|part| part.name.as_str())
        .collect::<Vec<_>>()
        .join(".")
}

/// Tells `1mm:5mm:3` from `Yb:YAG,Nd:YAG`.
fn is_range(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(from, _)| Quantity::parse(from).is_ok())
}

fn expand_range(text: &str, place: &Place) -> Result<Vec<Node>> {
    let count = text
        .split(':')
        .nth(2)
        .map(|count| count.trim().parse::<f64>());
    if matches!(count, Some(Ok(count)) if count > MOST_VALUES as f64) {
        return Err(wrong_count(place));
    }
    let ends: Vec<_> = text
        .split(':')
        .take(2)
        .filter_map(|end| Quantity::parse(end).ok())
        .collect();
    let unit = ends
        .iter()
        .map(Quantity::unit)
        .rfind(|unit| !unit.is_empty())
        .unwrap_or_default();
    let numbers = photora_units::parse_list(text, unit).map_err(|error| place.error(error))?;
    let node = |number: f64| Node {
        place: place.clone(),
        value: match unit {
            "" => Value::Number(number),
            _ => Value::Text(format!("{} {unit}", shortest(number))),
        },
    };
    Ok(numbers
        .into_iter()
        .take(MOST_VALUES + 1)
        .map(node)
        .collect())
}

fn wrong_count(place: &Place) -> Error {
    place.error(format!("a sweep has from 1 to {MOST_VALUES} values"))
}

fn split_list(text: &str, place: &Place) -> Result<Vec<Node>> {
    let Some(mut start) = place.text().find(text) else {
        return Err(place.error("write these values as a list in brackets"));
    };
    let item = |item: &str| {
        let indent = item.len() - item.trim_start().len();
        let part = place.part(start + indent..start + indent + item.trim().len());
        start += item.len() + 1;
        Node::parse_setting(&part)
    };
    text.split(',').take(MOST_VALUES + 1).map(item).collect()
}
