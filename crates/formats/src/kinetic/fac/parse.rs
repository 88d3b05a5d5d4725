//! The headers, blocks and records of one of FAC's tables.

use std::collections::HashMap;
use std::path::Path;

use photora_atomic::kinetic::MAX_ION_LEVELS;

use crate::binary::whole;
use crate::error::Result;
use crate::kinetic::draft::too_many_levels;
use crate::kinetic::{Line, Source};
use crate::table::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Levels,
    Lines,
    Excitation,
    Photoionization,
    Autoionization,
    Ionization,
}

pub(super) struct Table<'a> {
    pub file: &'a Path,
    pub kind: Kind,
    pub atomic_number: usize,
    /// The total energy that those of the levels count from.
    pub zero_ev: f64,
    pub blocks: Vec<Block<'a>>,
}

pub(super) struct Block<'a> {
    /// NELE.
    pub electrons: usize,
    /// Whether the rows' energies are those of the free electron after the collision, or of the
    /// photoelectron.
    pub is_outgoing: bool,
    /// The lines of a record before its rows of cross sections.
    pub heading: usize,
    record_lines: usize,
    lines: Vec<Line<'a>>,
}

impl<'a> Block<'a> {
    /// The lines of each level or transition.
    pub fn records(&self) -> impl Iterator<Item = &[Line<'a>]> {
        self.lines.chunks(self.record_lines)
    }
}

impl Line<'_> {
    /// The line's first `N` words, which must be numbers.
    pub(super) fn leading<const N: usize>(&self, what: &str) -> Result<[f64; N]> {
        let mut words = self.text.split_whitespace();
        let mut values = [0.0; N];
        for value in &mut values {
            *value = (words.next().and_then(number)).ok_or_else(|| self.expected(what))?;
        }
        Ok(values)
    }
}

pub(in crate::kinetic) fn is_header(first_line: &str) -> bool {
    let mut words = first_line.split_whitespace();
    matches!(words.next(), Some("FAC" | "cFAC"))
        && words
            .next()
            .is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

fn setting<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    let (key, value) = line.text.split_once('=')?;
    Some((key.split_whitespace().next_back()?, value.trim()))
}

/// Refuses a table by the levels that its blocks announce, before its lines are held.
pub(in crate::kinetic) fn check_levels(source: &Source) -> Result<()> {
    let (mut electrons, mut levels) = ("", HashMap::new());
    for line in source
        .lines()
        .filter(|line| !line.text.trim_start().starts_with('#'))
    {
        match setting(&line) {
            Some(("NTRANS", _)) => break,
            Some(("NELE", value)) => electrons = value,
            Some(("NLEV", value)) => {
                let count = levels.entry(electrons).or_insert(0.0);
                *count += number(value).unwrap_or(0.0);
                if *count > MAX_ION_LEVELS as f64 {
                    return Err(too_many_levels(line));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn parse(source: &Source) -> Result<Table<'_>> {
    check_levels(source)?;
    let lines: Vec<Line> = (source.lines())
        .filter(|line| !line.text.trim_start().starts_with('#'))
        .collect();
    let opens_block = |line: &Line| setting(line).is_some_and(|(key, _)| key == "NELE");
    let parts: Vec<&[Line]> = lines.chunk_by(|_, line| !opens_block(line)).collect();
    let part = |index: usize| Part {
        source,
        lines: parts[index],
        is_last: index + 1 == parts.len(),
    };
    let header = part(0);
    let kind = match header.count("Type")? {
        (1, _) => Kind::Levels,
        (2, _) => Kind::Lines,
        (3, _) => Kind::Excitation,
        (4, _) => Kind::Photoionization,
        (5, _) => Kind::Autoionization,
        (6, _) => Kind::Ionization,
        (kind, line) => return Err(line.error(format!("FAC's tables of type {kind} are not read"))),
    };
    if let (0, line) = header.count("Verbose")? {
        return Err(line.error("the table lacks energies; print it with PrintTable(..., 1)"));
    }
    let (atomic_number, _) = header.count("Z")?;
    let (expected, line) = header.count("NBlocks")?;
    let zero_ev = if kind == Kind::Levels {
        let (value, line) = header.value("E0")?;
        let energy = value.split_once(',').and_then(|(_, ev)| number(ev.trim()));
        energy.ok_or_else(|| line.expected("a level and its total energy"))?
    } else {
        0.0
    };
    let found = parts.len() - 1;
    if found < expected {
        return Err(source.truncated(&format!("block {} of {expected}", found + 1)));
    } else if found > expected {
        return Err(line.error(format!("the file has {found} blocks")));
    }
    let blocks: Vec<Block> = (1..parts.len())
        .map(|index| part(index).block(kind, atomic_number))
        .collect::<Result<_>>()?;
    // A level's last name ends with its 2J. Cut short, it would match no level of another table.
    let last = Vec::from_iter(lines[lines.len() - 1].text.split_whitespace());
    let is_whole = |two_j| last[last.len() - 1].ends_with(&format!("){two_j}"));
    if kind == Kind::Levels && !source.text.ends_with('\n') && !last.get(5).is_some_and(is_whole) {
        return Err(source.truncated("this line is complete"));
    }
    Ok(Table {
        file: &source.file,
        kind,
        atomic_number,
        zero_ev,
        blocks,
    })
}

/// The lines of the header or of a block.
struct Part<'a, 'b> {
    source: &'a Source,
    lines: &'b [Line<'a>],
    is_last: bool,
}

impl<'a> Part<'a, '_> {
    fn value(&self, key: &str) -> Result<(&'a str, Line<'a>)> {
        let found = (self.lines.iter())
            .find_map(|line| Some((setting(line).filter(|found| found.0 == key)?.1, *line)));
        found.ok_or_else(|| match self.is_last {
            true => self.source.truncated(&format!("`{key}`")),
            false => self.lines[0].error(format!("`{key}` is missing after this line")),
        })
    }

    fn count(&self, key: &str) -> Result<(usize, Line<'a>)> {
        let (value, line) = self.value(key)?;
        let count = number(value)
            .and_then(whole)
            .filter(|&count| count < 1 << 31);
        Ok((count.ok_or_else(|| line.expected("a whole number"))?, line))
    }

    fn block(&self, kind: Kind, atomic_number: usize) -> Result<Block<'a>> {
        let (electrons, line) = self.count("NELE")?;
        if electrons > atomic_number {
            return Err(line.error("negative ions are not read"));
        }
        let (count, counted) = self.count(if kind == Kind::Levels {
            "NLEV"
        } else {
            "NTRANS"
        })?;
        let (mut heading, mut rows, mut is_outgoing) = (1, 0, true);
        if matches!(
            kind,
            Kind::Excitation | Kind::Ionization | Kind::Photoionization
        ) {
            let (energies, line) = self.count("NUSR")?;
            if energies < 2 {
                return Err(line.error("cross sections need at least two energies"));
            }
            (heading, rows, is_outgoing) = (2, energies, self.count("UTYPE")?.0 == 1);
        }
        if kind == Kind::Excitation {
            if let (1.., line) = self.count("MSUB")? {
                return Err(line.error("magnetic sublevels are not read"));
            }
            heading += usize::from(self.count("NPARAMS")?.0 > 0);
        }
        // After the last setting come its grid, one number a line, or the levels' titles.
        let settings = self.lines.iter().rposition(|line| setting(line).is_some());
        let is_preamble = |line: &&Line| {
            line.text.split_whitespace().nth(1).is_none() || line.text.contains("ILEV")
        };
        let rest = self.lines[settings.map_or(0, |last| last + 1)..].iter();
        let lines: Vec<Line> = rest.skip_while(is_preamble).copied().collect();
        let (record_lines, found) = (heading + rows, lines.len());
        let expected = count.saturating_mul(record_lines);
        if found < expected && self.is_last {
            let record = found / record_lines + 1;
            return Err((self.source).truncated(&format!("the end of record {record} of {count}")));
        } else if found != expected {
            return Err(counted.error(format!("this needs {expected} lines of data, not {found}")));
        }
        Ok(Block {
            electrons,
            is_outgoing,
            heading,
            record_lines,
            lines,
        })
    }
}
