//! A case as a tree of values, each of which knows where it was written.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};

/// The most parts that a key path such as `pump.0.radius` may have.
const DEEPEST_PATH: usize = 16;

/// A case file, or one setting from the command line.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// The folder that relative paths in this text start from.
    pub folder: PathBuf,
}

/// A stretch of a source's text.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    pub fn whole(source: Source) -> Self {
        Self {
            span: 0..source.text.len(),
            source: Arc::new(source),
        }
    }

    /// The part `span` of this place, widened to whole characters.
    pub fn part(&self, span: Range<usize>) -> Self {
        let text = &self.source.text;
        let mut start = (self.span.start + span.start).min(text.len());
        let mut end = (self.span.start + span.end).clamp(start, text.len());
        while !text.is_char_boundary(start) {
            start -= 1;
        }
        while !text.is_char_boundary(end) {
            end += 1;
        }
        Self {
            source: self.source.clone(),
            span: start..end,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.span == other.span
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::input(message).at(self)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(String),
    Number(f64),
    Flag(bool),
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub key_place: Place,
    pub node: Node,
}

impl Node {
    /// The value under a key of a table, or at an index of a list.
    pub fn child(&self, name: &str) -> Option<&Self> {
        match &self.value {
            Value::List(items) => items.get(name.parse::<usize>().ok()?),
            Value::Table(entries) => Some(&entries.iter().find(|entry| entry.key == name)?.node),
            _ => None,
        }
    }

    /// Parses a whole TOML document.
    pub fn parse_document(place: &Place) -> Result<Self> {
        let table = DeTable::parse(place.text()).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            syntax_advice(
                place.part(span.clone()).error(syntax_cause(&error)),
                place,
                span.start,
            )
        })?;
        Ok(Self {
            place: place.part(0..0),
            value: convert_table(table.get_ref(), place)?,
        })
    }

    /// Parses one value as it is typed on a command line: TOML, or else text that needs no quotes.
    pub fn parse_setting(place: &Place) -> Result<Self> {
        match DeValue::parse(place.text()) {
            Ok(value) if !value.get_ref().is_datetime() => convert(&value, place),
            Err(error) if place.text().starts_with(['[', '{', '"', '\'']) => Err(place
                .part(error.span().unwrap_or(0..0))
                .error(syntax_cause(&error))),
            _ => Ok(Self {
                place: place.clone(),
                value: Value::Text(place.text().trim().into()),
            }),
        }
    }

    pub fn describe(&self) -> &'static str {
        match self.value {
            Value::Text(_) => "text",
            Value::Number(_) => "a number",
            Value::Flag(_) => "true or false",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        }
    }

    /// The value as a user would type it, without quotes.
    pub fn label(&self) -> String {
        match &self.value {
            Value::Text(text) => text.clone(),
            Value::Number(number) => super::kinds::shortest(*number),
            _ => self.place.text().into(),
        }
    }

    /// Removes `key` from a table.
    pub fn take(&mut self, key: &str) -> Option<Entry> {
        let Value::Table(entries) = &mut self.value else {
            return None;
        };
        let index = entries.iter().position(|entry| entry.key == key)?;
        Some(entries.remove(index))
    }

    /// Puts `node` at `path`, making the tables on the way. A list of one table needs no index.
    pub fn set(&mut self, path: &[PathPart], node: Node) -> Result<()> {
        let Some((part, rest)) = path.split_first() else {
            *self = node;
            return Ok(());
        };
        let kind = self.describe();
        match (&mut self.value, part.name.parse::<usize>()) {
            (Value::Table(entries), _) => {
                let index = entries
                    .iter()
                    .position(|entry| entry.key == part.name)
                    .unwrap_or_else(|| {
                        let node = Self {
                            place: part.place.clone(),
                            value: Value::Table(Vec::new()),
                        };
                        entries.push(Entry {
                            key: part.name.clone(),
                            key_place: part.place.clone(),
                            node,
                        });
                        entries.len() - 1
                    });
                entries[index].node.set(rest, node)
            }
            (Value::List(items), Ok(index)) if index < items.len() => items[index].set(rest, node),
            (Value::List(items), Err(_)) if items.len() == 1 => items[0].set(path, node),
            (Value::List(items), _) => Err(part
                .place
                .error(format!("the case has a list of {} here", items.len()))
                .help("pick one by its number, counted from 0, as in `pump.0.radius`")),
            _ => Err(part
                .place
                .error(format!("the case has {kind} here, with no keys in it"))),
        }
    }
}

/// One key or list index of a path such as `pump.0.radius`.
#[derive(Clone, Debug)]
pub(crate) struct PathPart {
    pub name: String,
    pub place: Place,
}

/// Splits `path`, which stands at or within `place`, at its dots. `pump[0].radius` reads the same.
pub(crate) fn split_path(path: &str, place: &Place) -> Result<Vec<PathPart>> {
    let offset = place.text().find(path);
    let mut parts = Vec::new();
    let mut start = 0;
    for piece in path.split(['.', '[']) {
        let name = piece.trim_end_matches(']').trim();
        if name.is_empty() || parts.len() == DEEPEST_PATH {
            return Err(place
                .error("this is not the path of a key")
                .help("write it as `geometry.radius`"));
        }
        let span = offset.map(|offset| offset + start..offset + start + piece.len());
        parts.push(PathPart {
            name: name.into(),
            place: span.map_or(place.clone(), |span| place.part(span)),
        });
        start += piece.len() + 1;
    }
    Ok(parts)
}

/// The parser's own message, unless that is about its limit on depth, which it does not name.
fn syntax_cause(error: &toml::de::Error) -> &str {
    match error.message() {
        message if message.contains("recurs") => {
            "lists, tables and keys may be nested at most 80 deep"
        }
        message => message,
    }
}

/// Explains the two slips that physicists new to TOML make most.
fn syntax_advice(error: Error, document: &Place, offset: usize) -> Error {
    let (text, offset) = (document.text(), document.part(offset..offset).span.start);
    let line_start = text[..offset].rfind('\n').map_or(0, |index| index + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let Some((key, value)) = line.split('#').next().unwrap_or_default().split_once('=') else {
        return error;
    };
    let value = value.trim();
    if value.contains('\\') {
        error.help("write paths with `/`, or in single quotes")
    } else if !value.is_empty()
        && !value.contains(['"', '\'', '[', '{'])
        && DeValue::parse(value).is_err()
    {
        let value = value.trim_matches(['“', '”']);
        error.help(format!(
            "text, and a number with its unit, go in quotes: {} = \"{value}\"",
            key.trim()
        ))
    } else {
        error
    }
}

fn convert_table(table: &DeTable<'_>, document: &Place) -> Result<Value> {
    let mut entries = Vec::with_capacity(table.len());
    for (key, value) in table {
        let (key_place, node) = (document.part(key.span()), convert(value, document)?);
        entries.push(Entry {
            key: key.get_ref().to_string(),
            key_place,
            node,
        });
    }
    entries.sort_by_key(|entry| entry.key_place.span.start);
    Ok(Value::Table(entries))
}

fn convert(spanned: &Spanned<DeValue<'_>>, document: &Place) -> Result<Node> {
    let place = document.part(spanned.span());
    let number = |parsed: Option<f64>| match parsed {
        Some(number) if number.is_finite() => Ok(Value::Number(number)),
        _ => Err(place.error("this is not a finite number")),
    };
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(integer) => number(
            i128::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .map(|whole| whole as f64),
        )?,
        DeValue::Float(float) => number(float.as_str().parse().ok())?,
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Datetime(_) => {
            return Err(place.error("no key of a case takes a date or a time of day"));
        }
        DeValue::Array(items) => Value::List(
            items
                .iter()
                .map(|item| convert(item, document))
                .collect::<Result<_>>()?,
        ),
        DeValue::Table(table) => convert_table(table, document)?,
    };
    Ok(Node { place, value })
}
