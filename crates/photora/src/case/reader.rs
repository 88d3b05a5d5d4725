//! Reads a case's tables key by key. Every value read, and every default used, goes into the
//! resolved input of the summary; a key that nothing read is an error.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::{Value as Json, json};

use super::document::{Entry, Node, Place, Value};
use super::kinds::Kind;
use crate::error::{Error, Result, suggestion};
use crate::options::Options;

/// The state of one pass over a case.
#[derive(Default)]
pub(crate) struct Reading {
    resolved: RefCell<Json>,
    visited: RefCell<HashSet<*const Node>>,
    inputs: RefCell<Vec<PathBuf>>,
    /// Where a sweep's value stands, and what it resolved to.
    watched: Option<(Place, RefCell<Json>)>,
    threads: Option<usize>,
    interrupt: Arc<AtomicBool>,
}

/// What a pass over a case leaves behind.
pub(crate) struct Resolved {
    pub input: Json,
    /// The files and folders that the case names.
    pub paths: Vec<PathBuf>,
    /// The value at the watched place; null if it is no single value.
    pub watched: Json,
}

#[derive(Clone, Debug)]
enum Step {
    Key(String),
    Index(usize),
}

impl Reading {
    pub fn new(watched: Option<&Place>, options: &Options) -> Self {
        Self {
            watched: watched.map(|place| (place.clone(), RefCell::default())),
            threads: options.threads,
            interrupt: options.interrupt.clone(),
            ..Self::default()
        }
    }

    pub fn root<'a>(&'a self, document: &'a Node) -> Result<Table<'a>> {
        Item {
            node: document,
            key_place: &document.place,
            path: Vec::new(),
            reading: self,
        }
        .open_table()
    }

    pub fn finish(self, document: &Node) -> Result<Resolved> {
        self.refuse_unread(document)?;
        Ok(Resolved {
            input: self.resolved.into_inner(),
            paths: self.inputs.into_inner(),
            watched: self
                .watched
                .map(|(_, value)| value.into_inner())
                .unwrap_or_default(),
        })
    }

    fn refuse_unread(&self, node: &Node) -> Result<()> {
        match &node.value {
            Value::List(items) => items.iter().try_for_each(|item| self.refuse_unread(item)),
            Value::Table(entries) => entries.iter().try_for_each(|entry| {
                if self
                    .visited
                    .borrow()
                    .contains(&std::ptr::from_ref(&entry.node))
                {
                    return self.refuse_unread(&entry.node);
                }
                let message = format!("`{}` has no effect together with the other keys", entry.key);
                Err(entry
                    .key_place
                    .error(message)
                    .help("remove it; docs/case-files.md says when it applies"))
            }),
            _ => Ok(()),
        }
    }

    fn record(&self, path: &[Step], value: Json) {
        let mut slot = &mut *self.resolved.borrow_mut();
        for step in path {
            slot = match step {
                Step::Key(key) => &mut slot[key],
                Step::Index(index) => &mut slot[index],
            };
        }
        *slot = value;
    }
}

/// One value of a case, of a type still to be found.
#[derive(Clone)]
pub(crate) struct Item<'a> {
    pub node: &'a Node,
    key_place: &'a Place,
    path: Vec<Step>,
    reading: &'a Reading,
}

impl<'a> Item<'a> {
    pub fn read<K: Kind>(&self, kind: K) -> Result<K::Value> {
        let value = kind.read(self)?;
        let shown = kind.show(&value);
        if let Some((_, slot)) = self
            .reading
            .watched
            .as_ref()
            .filter(|(place, _)| place.is(&self.node.place))
        {
            slot.replace(shown.clone());
        }
        self.reading.record(&self.path, shown);
        Ok(value)
    }

    /// The value as a table that may have only these keys.
    pub fn table(&self, keys: &[&str]) -> Result<Table<'a>> {
        self.open_table()?.only(keys)
    }

    /// The value as a table whose keys the user chooses.
    pub fn open_table(&self) -> Result<Table<'a>> {
        let Value::Table(entries) = &self.node.value else {
            return Err(self.wrong_type("a table"));
        };
        self.reading.record(&self.path, json!({}));
        Ok(Table {
            entries,
            place: self.key_place,
            path: self.path.clone(),
            reading: self.reading,
        })
    }

    /// The items of a list.
    pub fn list(&self, expected: &str) -> Result<Vec<Item<'a>>> {
        let Value::List(nodes) = &self.node.value else {
            return Err(self.wrong_type(expected));
        };
        self.reading
            .record(&self.path, Json::Array(vec![Json::Null; nodes.len()]));
        let item = |(index, node): (usize, &'a Node)| {
            let path = [&self.path[..], &[Step::Index(index)]].concat();
            Item {
                node,
                key_place: &node.place,
                path,
                reading: self.reading,
            }
        };
        Ok(nodes.iter().enumerate().map(item).collect())
    }

    pub fn is_table(&self) -> bool {
        matches!(self.node.value, Value::Table(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.value, Value::List(_))
    }

    /// Whether the value is text that cannot be a quantity.
    pub fn is_word(&self) -> bool {
        self.as_text()
            .is_some_and(|text| text.trim().starts_with(char::is_alphabetic))
    }

    pub fn as_text(&self) -> Option<&'a str> {
        match &self.node.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The key that the value, or the list it is in, belongs to.
    pub fn name(&self) -> &str {
        let key = self.path.iter().rev().find_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        });
        key.unwrap_or("case")
    }

    /// An error that points at the value; at its heading, if it is a table.
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        if self.is_table() {
            self.key_error(message)
        } else {
            self.node.place.error(message)
        }
    }

    pub fn key_error(&self, message: impl std::fmt::Display) -> Error {
        self.key_place.error(message)
    }

    pub fn wrong_type(&self, expected: &str) -> Error {
        self.error(format!(
            "`{}` must be {expected}, not {}",
            self.name(),
            self.node.describe()
        ))
    }

    /// Marks a file as one that the result must not replace.
    pub fn note_input(&self, path: PathBuf) {
        self.reading.inputs.borrow_mut().push(path);
    }
}

/// A table of a case.
#[derive(Clone)]
pub(crate) struct Table<'a> {
    entries: &'a [Entry],
    place: &'a Place,
    path: Vec<Step>,
    reading: &'a Reading,
}

impl<'a> Table<'a> {
    /// The most threads for what is built while the case is read, if that is not all cores.
    pub fn threads(&self) -> Option<usize> {
        self.reading.threads
    }

    /// The flag that stops what is built while the case is read.
    pub fn interrupt(&self) -> &Arc<AtomicBool> {
        &self.reading.interrupt
    }

    /// Refuses other keys at once, so that a misspelt key is not reported as a missing one.
    pub fn only(self, keys: &[&str]) -> Result<Self> {
        let Some(entry) = self
            .entries
            .iter()
            .find(|entry| !keys.contains(&entry.key.as_str()))
        else {
            return Ok(self);
        };
        let message = format!("unknown key `{}` in {}", entry.key, self.title());
        Err(entry
            .key_place
            .error(message)
            .help(suggestion(&entry.key, keys)))
    }

    /// The table's heading.
    pub fn place(&self) -> &Place {
        self.place
    }

    /// Where the value of `key` stands. This does not count as reading it.
    pub fn place_of(&self, key: &str) -> Option<&Place> {
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        Some(&entry.node.place)
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|entry| entry.key == key)
    }

    pub fn item(&self, key: &str) -> Option<Item<'a>> {
        self.entries
            .iter()
            .find(|entry| entry.key == key)
            .map(|entry| self.visit(entry))
    }

    /// Every entry, in the order of the file.
    pub fn items(&self) -> Vec<Item<'a>> {
        self.entries.iter().map(|entry| self.visit(entry)).collect()
    }

    pub fn get<K: Kind>(&self, key: &str, kind: K) -> Result<Option<K::Value>> {
        self.item(key).map(|item| item.read(kind)).transpose()
    }

    pub fn need<K: Kind>(&self, key: &str, kind: K) -> Result<K::Value> {
        match self.item(key) {
            Some(item) => item.read(kind),
            None => Err(self.missing(key, &kind.expected())),
        }
    }

    pub fn or<K: Kind>(&self, key: &str, kind: K, default: K::Value) -> Result<K::Value> {
        let Some(item) = self.item(key) else {
            self.reading.record(&self.path_to(key), kind.show(&default));
            return Ok(default);
        };
        item.read(kind)
    }

    /// The table under `key`, if it is there.
    pub fn table(&self, key: &str, keys: &[&str]) -> Result<Option<Table<'a>>> {
        self.item(key).map(|item| item.table(keys)).transpose()
    }

    /// The table under `key`, or an empty one that holds the defaults.
    pub fn table_or_empty(&self, key: &str, keys: &[&str]) -> Result<Table<'a>> {
        let empty = || Table {
            entries: &[],
            path: self.path_to(key),
            ..*self
        };
        Ok(self.table(key, keys)?.unwrap_or_else(empty))
    }

    /// The tables under `key`, written as one `[key]` or as several `[[key]]`.
    pub fn tables(&self, key: &str, keys: &[&str]) -> Result<Vec<Table<'a>>> {
        let items = match self.item(key) {
            Some(item) if item.is_list() => item.list("a list")?,
            item => Vec::from_iter(item),
        };
        items.iter().map(|item| item.table(keys)).collect()
    }

    /// The one of `keys` that is there; an error if there are two.
    pub fn one_of(&self, keys: &[&str]) -> Result<Option<Item<'a>>> {
        let mut present = self
            .entries
            .iter()
            .filter(|entry| keys.contains(&entry.key.as_str()));
        match (present.next(), present.next()) {
            (Some(first), Some(second)) => Err(second.key_place.error(format!(
                "give `{}` or `{}`, not both",
                first.key, second.key
            ))),
            (first, _) => Ok(first.map(|entry| self.visit(entry))),
        }
    }

    /// The one of `keys` that is there; an error if there is none, or two.
    pub fn need_one_of(&self, keys: &[&str]) -> Result<Item<'a>> {
        self.one_of(keys)?
            .ok_or_else(|| self.error(format!("{} needs `{}`", self.title(), keys.join("` or `"))))
    }

    pub fn missing(&self, key: &str, expected: &str) -> Error {
        self.error(format!("{} needs `{key}`", self.title()))
            .help(format!("`{key}` is {expected}"))
    }

    /// An error that points at the table's heading.
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.place.error(message)
    }

    /// An error that points at the value of `key`, or at the heading if that has its default.
    pub fn error_at(&self, key: &str, message: impl std::fmt::Display) -> Error {
        match self.item(key) {
            Some(item) => item.error(message),
            None => self.error(message),
        }
    }

    fn title(&self) -> String {
        let keys = self.path.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        });
        match keys.collect::<Vec<_>>().join(".") {
            path if path.is_empty() => "the case".into(),
            path => format!("[{path}]"),
        }
    }

    fn path_to(&self, key: &str) -> Vec<Step> {
        [&self.path[..], &[Step::Key(key.into())]].concat()
    }

    fn visit(&self, entry: &'a Entry) -> Item<'a> {
        self.reading.visited.borrow_mut().insert(&entry.node);
        Item {
            node: &entry.node,
            key_place: &entry.key_place,
            path: self.path_to(&entry.key),
            reading: self.reading,
        }
    }
}
