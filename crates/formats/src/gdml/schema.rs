//! GDML's tags and attributes, so that a misspelling is never read as a default.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Result;
use super::notes::{Warnings, nearest, suggestion};
use super::xml::{Element, TEXT};
use crate::error::excerpt;

/// A line for each set of tags: `tags | required attributes | other attributes | children`.
const SCHEMA: &str = include_str!("schema.txt");
/// Foreign tags that are known to bear on nothing but drawing or book-keeping.
const HARMLESS: [&str; 5] = ["extension", "userinfo", "colorref", "visref", "physvolid"];
/// The attributes for which nothing does not mean 0.
const MAY_BE_EMPTY: [&str; 13] = [
    "name", "from", "volname", "auxtype", "auxvalue", "auxunit", "formula", "state", "type",
    "version", "values", "ref", "Z",
];

struct Rule {
    required: Vec<&'static str>,
    optional: Vec<&'static str>,
    children: Vec<&'static str>,
}

static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| {
    let mut rules = HashMap::new();
    for line in SCHEMA.lines().filter(|line| !line.starts_with('#')) {
        let column = |index| -> Vec<_> {
            line.split('|')
                .nth(index)
                .unwrap_or("")
                .split_whitespace()
                .collect()
        };
        for tag in column(0) {
            rules.insert(
                tag,
                Rule {
                    required: column(1),
                    optional: column(2),
                    children: column(3),
                },
            );
        }
    }
    rules
});

/// Checks a whole document. What passes has its required attributes; children that do not belong are to be skipped.
pub(super) fn check(root: Element, warnings: &mut Warnings) -> Result<()> {
    // Extensions of the schema rename the root, as in `gdml_simple_extension`.
    if !root.tag().contains("gdml") && !root.children().any(|child| child.tag() == "structure") {
        return Err(root.error(format!(
            "this is not GDML: its outermost element is {}",
            excerpt(root.tag())
        )));
    }
    check_children(root, "gdml", warnings)
}

/// Whether `tag` belongs in `parent`.
pub(super) fn belongs(tag: &str, parent: &str) -> bool {
    RULES
        .get(parent)
        .is_some_and(|rule| rule.children.contains(&tag))
}

fn check_children(element: Element, parent: &str, warnings: &mut Warnings) -> Result<()> {
    let known = &RULES[parent].children;
    for child in element.children() {
        let tag = child.tag();
        if tag == "loop" || known.contains(&tag) {
            // A tag without a rule is one whose content plays no part.
            if let Some(rule) = RULES.get(tag) {
                check_attributes(child, rule, warnings)?;
                check_children(child, if tag == "loop" { parent } else { tag }, warnings)?;
            }
        } else if !HARMLESS.contains(&tag) {
            check_foreign(child, parent, warnings)?;
        }
    }
    Ok(())
}

fn check_foreign(element: Element, parent: &str, warnings: &mut Warnings) -> Result<()> {
    let tag = element.tag();
    let fault = format!("{} does not belong in `{parent}`", excerpt(tag));
    let known = RULES[parent].children.iter().copied();
    if tag.ends_with(":include") {
        return Err(element.error(
            "XInclude is not supported, nor is it by Geant4; include the file as an entity",
        ));
    }
    if RULES.contains_key(tag) {
        // A misplaced tag is passed over in a volume or a material, as by Geant4.
        if !["volume", "material"].contains(&parent) && tag != "auxiliary" {
            return Err(element.error(fault));
        }
    } else if let Some(meant) = nearest(tag, known.chain(["loop"])).filter(|meant| meant.len() > 1)
    {
        return Err(element.error(format!("{fault}; did you mean `{meant}`?")));
    }
    warnings.add(&element.origin(), format!("{fault}, and is ignored"));
    Ok(())
}

fn check_attributes(element: Element, rule: &Rule, warnings: &mut Warnings) -> Result<()> {
    let tag = element.tag();
    let is_known = |name: &str| {
        rule.optional.contains(&name)
            || rule.required.contains(&name)
            || ["name", TEXT].contains(&name)
    };
    let unknown = || {
        let names = element.attributes().map(|pair| pair.0);
        names.filter(|name| !is_known(name) && !name.contains(':') && *name != "xmlns")
    };
    if let Some(missing) = rule
        .required
        .iter()
        .find(|name| element.get(name).is_none())
    {
        let instead = nearest(missing, unknown())
            .map_or_else(String::new, |name| format!(", but has {}", excerpt(name)));
        return Err(element.error(format!("`{tag}` needs the attribute `{missing}`{instead}")));
    }
    for (name, value) in element.attributes() {
        if value.is_empty() && is_known(name) && !MAY_BE_EMPTY.contains(&name) {
            warnings.add(
                &element.origin(),
                format!("the `{name}` of `{tag}` is empty; as in Geant4, it is 0"),
            );
        }
    }
    for name in unknown() {
        // A bare `unit` is as near to `aunit` as to `lunit`.
        let is_angle = matches!(element.get(name), Some("deg" | "degree" | "rad" | "radian"));
        let absent = rule
            .optional
            .iter()
            .copied()
            .filter(|name| element.get(name).is_none() && (is_angle || *name != "aunit"));
        let (shown, hint) = (excerpt(name), suggestion(name, absent));
        warnings.add(
            &element.origin(),
            format!("`{tag}` has no attribute {shown}, so it is ignored, as by Geant4{hint}"),
        );
    }
    Ok(())
}
