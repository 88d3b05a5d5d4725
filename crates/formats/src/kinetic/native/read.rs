//! Reads a model file.

use std::path::Path;

use photora_atomic::kinetic::{
    InShellTransition, KineticModel, Level, MAX_COEFFICIENTS, MAX_ION_LEVELS, MAX_TEMPERATURES,
    Place, Process, RateFit, atomic_number,
};

use super::{BINARY, MAGIC, VERSION, is_binary};
use crate::Loaded;
use crate::binary::whole;
use crate::error::{FormatError, Result, excerpt};
use crate::kinetic::Line;
use crate::kinetic::draft::{
    Draft, RATE_PER_STRENGTH, oscillator_strength, table_entry, too_many_temperatures,
};
use crate::table::{number, number_with_comma};

/// More than any line has, so that a longer one is refused without being held.
const MOST_WORDS: usize = MAX_TEMPERATURES + 8;

/// What the rows that follow hold.
#[derive(Clone, Copy)]
enum Section {
    Nothing,
    Levels,
    List(Process, Given),
}

/// How a list's coefficients are given.
#[derive(Clone, Copy, PartialEq)]
enum Given {
    AsStored,
    /// Einstein's A for f.
    DecayRates,
    /// Υ for ln K.
    Strengths,
}

struct Reader<'a> {
    file: &'a Path,
    rest: &'a [u8],
    /// Lines of text so far; raw arrays are not counted.
    lines: usize,
    has_arrays: bool,
    draft: Draft<'a>,
    charge: Option<usize>,
    section: Section,
    /// Whether the present list is a table by temperature.
    is_table: bool,
    row: Vec<f64>,
}

fn separates(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// The first word, and the text after it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(separates);
    text.split_once(separates).unwrap_or((text, ""))
}

/// The words before any comment.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let content = text.split('#').next().unwrap_or_default();
    content.split(separates).filter(|word| !word.is_empty())
}

/// Refuses `0 1 0,42`, which would read as four numbers. A comma separates only where it stands
/// before a blank, or where nothing else does. What follows the first `most` numbers is a label.
fn check_commas(line: Line, most: usize) -> Result<()> {
    let content = line.text.split('#').next().unwrap_or_default();
    if !content.contains(',') {
        return Ok(());
    }
    let mut numbers = 0;
    let groups: Vec<&str> = (content.split(|c| c != ',' && separates(c)))
        .map(|group| group.trim_matches(','))
        .filter(|group| !group.is_empty() && !group.starts_with(char::is_alphabetic))
        .take_while(|group| {
            let is_wanted = numbers < most;
            numbers += words(group).take(most).count();
            is_wanted
        })
        .collect();
    let is_decimal = |group: &&&str| group.contains(',') && number_with_comma(group).is_some();
    match groups.iter().find(is_decimal).filter(|_| groups.len() > 1) {
        Some(group) => Err(line.error(format!(
            "{} may be one number or two; use a decimal point",
            excerpt(group)
        ))),
        None => Ok(()),
    }
}

pub(in crate::kinetic) fn read(bytes: &[u8], file: &Path) -> Result<Loaded<KineticModel>> {
    let last_line = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n');
    let mut last_lines = last_line.map(String::from_utf8_lossy);
    let last = last_lines.find(|line| words(line).next().is_some());
    if !last.is_some_and(|line| words(&line).eq(["end"])) {
        let cause = "the file is truncated: its last line is not `end`";
        return Err(FormatError::new(file, cause));
    }
    read_from_start(bytes, file)
}

/// Meets the faults in their order, so `bytes` may be only the start of `file`.
pub(in crate::kinetic) fn read_from_start(
    bytes: &[u8],
    file: &Path,
) -> Result<Loaded<KineticModel>> {
    let mut reader = Reader {
        file,
        rest: bytes,
        lines: 0,
        has_arrays: is_binary(bytes),
        draft: Draft::default(),
        charge: None,
        section: Section::Nothing,
        is_table: false,
        row: Vec::new(),
    };
    let first = reader.line()?;
    match Vec::from_iter(words(first.text))[..] {
        [MAGIC, VERSION] | [MAGIC, VERSION, BINARY] => {}
        [MAGIC, version, ..] if version != VERSION => {
            let cause = format!(
                "this Photora reads version {VERSION}, not {}",
                excerpt(version)
            );
            return Err(first.error(cause));
        }
        _ => return Err(first.expected(&format!("`{MAGIC} {VERSION}`"))),
    }
    let line = reader.line()?;
    let z = match Vec::from_iter(words(line.text))[..] {
        ["element", symbol] => atomic_number(symbol),
        _ => None,
    };
    let z = z.ok_or_else(|| line.expected("`element` and a symbol from H to U"))?;
    let mut source = file.file_name().unwrap_or_default().to_string_lossy();
    loop {
        let line = reader.line()?;
        match split_word(line.text) {
            ("end", _) => break,
            ("source", text) => source = text.trim().into(),
            _ => reader.take(line, z)?,
        }
    }
    if let Ok(line) = reader.line() {
        return Err(line.error("there is more after `end`"));
    }
    Ok(Loaded {
        value: reader.draft.finish(z, &source, file)?,
        warnings: Vec::new(),
    })
}

impl<'a> Reader<'a> {
    /// The next line that is neither blank nor a comment.
    fn line(&mut self) -> Result<Line<'a>> {
        while !self.rest.is_empty() {
            let end = self.rest.iter().position(|&byte| byte == b'\n');
            let (bytes, rest) = self
                .rest
                .split_at(end.map_or(self.rest.len(), |end| end + 1));
            (self.rest, self.lines) = (rest, self.lines + 1);
            let text = str::from_utf8(bytes).map_err(|_| {
                let cause = "expected text; check the size of the arrays before it";
                FormatError::new(self.file, cause).on_line(self.lines)
            })?;
            if words(text).next().is_some() {
                return Ok(Line {
                    file: self.file,
                    number: self.lines,
                    text,
                });
            }
        }
        Err(FormatError::new(
            self.file,
            "the file is truncated: `end` is missing",
        ))
    }

    fn take(&mut self, line: Line<'a>, z: usize) -> Result<()> {
        let mut rest = words(line.text);
        let first = rest.next().unwrap_or_default();
        if first == "ion" {
            let charge = rest.next().and_then(number).and_then(whole);
            let charge = charge.filter(|&charge| charge <= z && rest.next().is_none());
            let charge = charge.ok_or_else(|| line.expected(&format!("a charge from 0 to {z}")))?;
            if self.draft.ions.insert(charge, Default::default()).is_some() {
                return Err(line.error("this ion is given twice"));
            }
            self.draft.note(charge, Place::Ion, line);
            (self.charge, self.section) = (Some(charge), Section::Nothing);
            return Ok(());
        }
        let charge = self
            .charge
            .ok_or_else(|| line.expected("`ion` and a charge"))?;
        let is_row = !first.starts_with(|c: char| c.is_ascii_alphabetic());
        let is_level = is_row && matches!(self.section, Section::Levels);
        check_commas(line, if is_level { 3 } else { MOST_WORDS })?;
        if is_row {
            return match self.section {
                Section::Nothing => Err(line.expected("`levels` or the name of a process")),
                Section::Levels => self.level(line, charge),
                Section::List(process, given) => self.transition(line, charge, process, given),
            };
        }
        let rest: Vec<&str> = rest.take(MOST_WORDS).collect();
        self.section = Section::Nothing;
        match (first, &rest[..]) {
            ("levels", []) => self.section = Section::Levels,
            ("in_shell", [energy, strength]) => {
                let (energy_ev, strength) = (number(energy).zip(number(strength)))
                    .ok_or_else(|| line.expected("an energy and a strength"))?;
                self.draft.ion(charge).in_shell = Some(InShellTransition {
                    energy_ev,
                    strength,
                });
                self.draft.note(charge, Place::Ion, line);
            }
            _ => {
                let process = Process::ALL
                    .into_iter()
                    .find(|process| process.name() == first);
                let process = process.ok_or_else(|| {
                    let names = Process::ALL.map(Process::name).join(", ");
                    line.expected(&format!(
                        "ion, levels, in_shell with two numbers, {names} or end"
                    ))
                })?;
                self.open(line, charge, process, &rest)?;
            }
        }
        Ok(())
    }

    fn level(&mut self, line: Line<'a>, charge: usize) -> Result<()> {
        let (energy, rest) = split_word(line.text);
        let (weight, rest) = split_word(rest);
        let (binding, label) = split_word(rest);
        let never_fades = binding.eq_ignore_ascii_case("inf").then_some(f64::INFINITY);
        let (Some(energy_ev), Some(weight), Some(binding_ev)) = (
            number(energy),
            number(weight),
            never_fades.or(number(binding)),
        ) else {
            return Err(line.expected("a level: energy, weight, binding energy, label"));
        };
        let level = Level {
            energy_ev,
            weight,
            binding_ev,
            label: label.trim().replace('\t', " "),
        };
        self.draft.add_level(charge, level, line).map(|_| ())
    }

    /// Starts a list, whose line has these words after the name of the process.
    fn open(
        &mut self,
        line: Line<'a>,
        charge: usize,
        process: Process,
        words: &[&str],
    ) -> Result<()> {
        let (form, size) = match words {
            [form @ .., BINARY, rows, columns] => (form, Some([rows, columns])),
            _ => (words, None),
        };
        let is_fitted = matches!(
            process,
            Process::Excitation | Process::Ionization | Process::Recombination
        );
        let table = |words: &[&str]| -> Result<RateFit> {
            if words.len() > MAX_TEMPERATURES {
                return Err(too_many_temperatures(line));
            }
            let temperatures_ev: Option<_> = words.iter().map(|word| number(word)).collect();
            let temperatures_ev = temperatures_ev.ok_or_else(|| line.expected("temperatures"))?;
            Ok(RateFit::Table { temperatures_ev })
        };
        let (fit, given) = match (form, process) {
            (["series"], _) if is_fitted => (RateFit::Series, Given::AsStored),
            (["table", rest @ ..], _) if is_fitted => (table(rest)?, Given::AsStored),
            (["strengths", rest @ ..], Process::Excitation) => (table(rest)?, Given::Strengths),
            _ if is_fitted => return Err(line.expected("`series`, or `table` and temperatures")),
            (["decay_rates"], Process::Line) => (RateFit::Series, Given::DecayRates),
            ([], _) => (RateFit::Series, Given::AsStored),
            _ => return Err(line.expected(&format!("only `{}`", process.name()))),
        };
        self.is_table = matches!(fit, RateFit::Table { .. });
        let list = self.draft.open(charge, process, fit);
        self.draft.note(charge, list, line);
        let Some(size) = size else {
            self.section = Section::List(process, given);
            return Ok(());
        };
        match size.map(|word| word.parse::<u32>().map(|count| count as usize)) {
            _ if !self.has_arrays => Err(line.error(format!(
                "a file with arrays must start with `{MAGIC} {VERSION} {BINARY}`"
            ))),
            [Ok(rows), Ok(columns @ 1..)] => {
                self.check_width(line, columns)?;
                self.arrays(line, charge, process, given, [rows, columns])
            }
            _ => Err(line.expected("the numbers of transitions and of their coefficients")),
        }
    }

    fn check_width(&self, line: Line, coefficients: usize) -> Result<()> {
        match self.is_table {
            true if coefficients > MAX_TEMPERATURES => Err(too_many_temperatures(line)),
            false if coefficients > MAX_COEFFICIENTS => Err(line.error(format!(
                "more than the limit of {MAX_COEFFICIENTS} coefficients"
            ))),
            _ => Ok(()),
        }
    }

    fn transition(
        &mut self,
        line: Line<'a>,
        charge: usize,
        process: Process,
        given: Given,
    ) -> Result<()> {
        let wrong = || line.expected("a transition: lower level, upper level, coefficients");
        let mut numbers = words(line.text).map(number);
        let mut level =
            || (numbers.next().flatten().and_then(whole)).filter(|&l| l < MAX_ION_LEVELS);
        let pair = [level().ok_or_else(wrong)?, level().ok_or_else(wrong)?];
        self.row.clear();
        for value in numbers.take(MAX_TEMPERATURES + 1) {
            self.row.push(value.ok_or_else(wrong)?);
        }
        self.check_width(line, self.row.len())?;
        self.push(line, charge, process, given, pair)?;
        (self.draft).note(charge, Place::Transition(process, pair[0], pair[1]), line);
        Ok(())
    }

    fn arrays(
        &mut self,
        line: Line<'a>,
        charge: usize,
        process: Process,
        given: Given,
        [rows, columns]: [usize; 2],
    ) -> Result<()> {
        let (bytes, rest) = (self.rest.split_at_checked(4 * rows * (1 + columns)))
            .ok_or_else(|| line.error("the file is truncated: it ends within these arrays"))?;
        self.rest = rest;
        let (levels, coefficients) = bytes.split_at(4 * rows);
        let (levels, coefficients) = (levels.as_chunks().0, coefficients.as_chunks().0);
        for index in 0..rows {
            let pair = [index, rows + index].map(|at| u16::from_le_bytes(levels[at]).into());
            let value = |column| f64::from(f32::from_le_bytes(coefficients[column * rows + index]));
            self.row.clear();
            self.row.extend((0..columns).map(value));
            (self.push(line, charge, process, given, pair))
                .map_err(|error| error.at_index(index))?;
        }
        Ok(())
    }

    /// Adds the transition whose coefficients are in `self.row`.
    fn push(
        &mut self,
        line: Line,
        charge: usize,
        process: Process,
        given: Given,
        pair: [usize; 2],
    ) -> Result<()> {
        let row = &mut self.row;
        if process == Process::Line && row.len() == 1 {
            row.push(0.0);
        }
        if given != Given::AsStored {
            let [Some(lower), Some(upper)] = pair.map(|l| self.draft.levels(charge).get(l)) else {
                return Err(line.error("there is no such level; levels come first, counted from 0"));
            };
            if row.is_empty() || !row.iter().all(|value| *value >= 0.0) {
                return Err(line.error("expected coefficients that are not negative"));
            } else if given == Given::DecayRates {
                row[0] = oscillator_strength(row[0], lower, upper);
            } else {
                let scale = RATE_PER_STRENGTH / lower.weight;
                row.iter_mut()
                    .for_each(|value| *value = table_entry(scale * *value));
            }
        }
        let list = self.draft.list(charge, process);
        let (expected, found) = (list.columns.len(), row.len());
        if !list.is_empty() && expected != found {
            let cause =
                format!("the rows before have {expected} coefficients, but this has {found}");
            return Err(line.error(cause));
        }
        list.push(pair[0], pair[1], row);
        Ok(())
    }
}
