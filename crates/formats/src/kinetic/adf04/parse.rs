//! The lines of an adf04 file.

use std::collections::{BTreeMap, BTreeSet};

use photora_atomic::constants::{BOLTZMANN_EV_PER_K, HC_EV_ANGSTROM};
use photora_atomic::kinetic::{
    Level, MAX_ATOMIC_NUMBER, MAX_ION_LEVELS, MAX_TEMPERATURES, Process, atomic_number,
};

use crate::error::Result;
use crate::kinetic::draft::{too_many_levels, too_many_temperatures};
use crate::kinetic::{Line, Source};
use crate::table::number;

const EV_PER_WAVENUMBER: f64 = HC_EV_ANGSTROM * 1e-8;

/// One file. Energies count from the ion's lowest level.
pub(in crate::kinetic) struct IonFile<'a> {
    pub header: Line<'a>,
    pub atomic_number: usize,
    pub charge: usize,
    /// Levels of the next ion.
    pub parents: Vec<Level>,
    /// The lowest comes first.
    pub levels: Vec<(Level, Line<'a>)>,
    pub temperatures: Line<'a>,
    pub temperatures_ev: Vec<f64>,
    /// By process and by the places of two levels, or of a level and a parent. Excitation has A
    /// before its values.
    pub rows: BTreeMap<(Process, [usize; 2]), (Vec<f64>, Line<'a>)>,
}

fn is_comment(text: &str) -> bool {
    text.starts_with(['C', 'c', '#', '!']) && split_header(text).is_none()
}

/// The element of a line like `Be+ 1  4  2  146872.0(1S)`, and what follows its `+`.
fn split_header(text: &str) -> Option<(usize, &str)> {
    let (symbol, rest) = text.split_once('+')?;
    // An element beyond the last is known by its Z, so that it can be refused as such.
    let beyond = || {
        let (z, _) = integer(integer(rest)?.1)?;
        let is_symbol = matches!(symbol.trim().as_bytes(), [b'A'..=b'Z', second] if second.is_ascii_alphabetic());
        (is_symbol && (MAX_ATOMIC_NUMBER + 1..=118).contains(&z)).then_some(z)
    };
    Some((atomic_number(symbol.trim()).or_else(beyond)?, rest))
        .filter(|_| starts_with_two_integers(rest))
}

pub(in crate::kinetic) fn has_header(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    lines
        .find(|line| !is_comment(line))
        .and_then(split_header)
        .is_some()
}

pub(in crate::kinetic) fn parse<'a>(
    source: &'a Source,
    warnings: &mut Vec<String>,
) -> Result<IonFile<'a>> {
    let mut lines = source.lines().filter(|line| !is_comment(line.text));
    let mut next = |expected| lines.next().ok_or_else(|| source.truncated(expected));
    let is_end = |line: Line| line.text.split_whitespace().next() == Some("-1");
    let header = next("its header")?;
    let (atomic_number, charge, mut parents) = parse_header(header)?;

    let (mut levels, mut indices) = (Vec::new(), Vec::new());
    loop {
        let line = next("the line `-1` that closes its levels")?;
        if is_end(line) {
            break;
        }
        let (index, level) = parse_level(line.text)
            .ok_or_else(|| line.expected("a level: index, configuration, (2S+1)L(J), energy"))?;
        if levels.len() == MAX_ION_LEVELS {
            return Err(too_many_levels(line));
        }
        indices.push(index);
        levels.push((level, line));
    }
    let energy_ev = |place: &usize| levels[*place].0.energy_ev;
    let lowest = (0..levels.len()).min_by(|a, b| energy_ev(a).total_cmp(&energy_ev(b)));
    let lowest = lowest.ok_or_else(|| header.error("the ion has no levels"))?;
    levels[..=lowest].rotate_right(1);
    indices[..=lowest].rotate_right(1);
    let zero_ev = levels[0].0.energy_ev;
    for level in (levels.iter_mut().map(|(level, _)| level)).chain(&mut parents) {
        level.energy_ev -= zero_ev;
    }
    let mut places = BTreeMap::new();
    for (place, &index) in indices.iter().enumerate() {
        if places.insert(index, place).is_some() {
            return Err(levels[place]
                .1
                .error(format!("level {index} is given twice")));
        }
    }

    let temperatures = next("its temperatures")?;
    let temperatures_ev = parse_temperatures(temperatures)?;
    let (mut rows, mut unused, mut repeated) = (BTreeMap::new(), BTreeSet::new(), None);
    loop {
        let line = next("the line `-1` that closes its data")?;
        if is_end(line) {
            break;
        }
        let (process, text) = match line.text.split_at_checked(1) {
            Some(("R" | "r", rest)) => (Process::Recombination, rest),
            Some(("S" | "s", rest)) => (Process::Ionization, rest),
            Some((code @ ("H" | "P" | "I" | "L" | "h" | "p" | "i" | "l"), _)) => {
                unused.insert(code);
                continue;
            }
            // A digit in the first column can give the transition's type.
            Some(("1" | "2" | "3", rest))
                if rest.starts_with(' ') && starts_with_two_integers(rest) =>
            {
                (Process::Excitation, rest)
            }
            _ => (Process::Excitation, line.text),
        };
        let count = temperatures_ev.len() + usize::from(process == Process::Excitation);
        let ([first, second], values) = parse_row(text, count).ok_or_else(|| {
            line.expected(&format!("two indices and {count} numbers, none negative"))
        })?;
        let level = |index| {
            let missing = || line.error(format!("there is no level {index}"));
            places.get(&index).copied().ok_or_else(missing)
        };
        let pair = if process == Process::Excitation {
            let mut pair = [level(first)?, level(second)?];
            pair.sort_unstable();
            pair
        } else if (1..=parents.len()).contains(&second) {
            [level(first)?, second - 1]
        } else {
            return Err(line.error(format!("the first line has no parent {second}")));
        };
        if rows.insert((process, pair), (values, line)).is_some() {
            repeated.get_or_insert(line);
        }
    }
    if let Some(line) = lines.find(|line| split_header(line.text).is_some()) {
        return Err(line.error("another ion starts here; give each ion a file of its own"));
    }
    if !unused.is_empty() {
        let (file, codes) = (source.file.display(), Vec::from_iter(unused).join(", "));
        warnings.push(format!("{file}: lines of the kinds {codes} are not used"));
    }
    let twice = "a transition is given again; the last of its lines is used";
    warnings.extend(repeated.map(|line| line.error(twice).to_string()));
    Ok(IonFile {
        header,
        atomic_number,
        charge,
        parents,
        levels,
        temperatures,
        temperatures_ev,
        rows,
    })
}

fn parse_header(line: Line) -> Result<(usize, usize, Vec<Level>)> {
    let wrong = || line.expected("the ion, Z, its charge + 1, and ionization energies with terms");
    let (z, rest) = split_header(line.text).ok_or_else(wrong)?;
    let ([charge, stated_z, next_charge], mut rest) = (|| {
        let (charge, rest) = integer(rest)?;
        let (stated_z, rest) = integer(rest)?;
        let (next_charge, rest) = integer(rest)?;
        Some(([charge, stated_z, next_charge], rest))
    })()
    .ok_or_else(wrong)?;
    if z > MAX_ATOMIC_NUMBER {
        return Err(line.error(format!("Z must be 1 to {MAX_ATOMIC_NUMBER}, not {z}")));
    } else if stated_z != z || charge >= z || next_charge != charge + 1 {
        return Err(line.error("the symbol, the charge, Z and the charge + 1 do not agree"));
    }
    let mut parents = Vec::new();
    while !rest.trim().is_empty() {
        let (wavenumber, after) = fortran_number(rest).ok_or_else(wrong)?;
        let term = after.trim_start().strip_prefix('(');
        let (term, after) = term
            .and_then(|term| term.split_once(')'))
            .unwrap_or(("", after));
        parents.push(Level {
            energy_ev: wavenumber * EV_PER_WAVENUMBER,
            // NaN stands for a term that is not given, which matters only if the parent is used.
            weight: term_weight(term.trim()).unwrap_or(f64::NAN),
            binding_ev: f64::INFINITY,
            label: term.trim().to_owned(),
        });
        rest = after;
    }
    Ok((z, charge, parents))
}

/// The weight of `2P`, or of `2P1.5`.
fn term_weight(term: &str) -> Option<f64> {
    let (multiplicity, rest) = integer(term)?;
    let (letter, j) = rest.split_at_checked(1)?;
    let l = "SPDFGHIKLMNOQ".find(&letter.to_ascii_uppercase())?;
    let whole_term = multiplicity as f64 * (2 * l + 1) as f64;
    Some(number(j.trim()).map_or(whole_term, |j| 2.0 * j + 1.0))
}

fn parse_level(text: &str) -> Option<(usize, Level)> {
    let (index, rest) = integer(text)?;
    let (name, energy) = rest.split('{').next()?.rsplit_once(')')?;
    let j = number(name.rsplit_once('(')?.1.trim())?;
    let level = Level {
        energy_ev: number(energy.split_whitespace().next()?)? * EV_PER_WAVENUMBER,
        weight: 2.0 * j + 1.0,
        binding_ev: f64::INFINITY,
        label: Vec::from_iter(name.split_whitespace())
            .join(" ")
            .replace("( ", "(")
            + ")",
    };
    Some((index, level))
}

fn parse_temperatures(line: Line) -> Result<Vec<f64>> {
    let numbers = fortran_numbers(line.text, 2 + MAX_TEMPERATURES);
    match numbers.as_deref() {
        Some([_, 3.0, kelvin @ ..]) if kelvin.len() > MAX_TEMPERATURES => {
            Err(too_many_temperatures(line))
        }
        Some([_, 3.0, kelvin @ ..]) => Ok(kelvin.iter().map(|t| t * BOLTZMANN_EV_PER_K).collect()),
        Some([_, kind, ..]) => Err(line.error(format!(
            "this file is of type {kind}; only type 3, of Maxwell-averaged strengths, is read"
        ))),
        _ => Err(line.expected("the charge + 1, the type and the temperatures")),
    }
}

fn starts_with_two_integers(text: &str) -> bool {
    let words = text.split_whitespace().take(2);
    words.filter(|word| word.parse::<usize>().is_ok()).count() == 2
}

/// Two indices and `count` values. One more, the limit at infinite energy, is dropped.
fn parse_row(text: &str, count: usize) -> Option<([usize; 2], Vec<f64>)> {
    let (mut first, mut rest) = integer(text)?;
    let is_index =
        |rest: &str| integer(rest).is_some_and(|(_, after)| after.starts_with([' ', '\t']));
    let second;
    if first > 9999 && !is_index(rest) {
        // Indices of four digits fill their columns.
        (first, second) = (first / 10_000, first % 10_000);
    } else {
        (second, rest) = integer(rest.trim_start().trim_start_matches('+'))?;
    }
    let mut values = fortran_numbers(rest, count + 1).filter(|_| !rest.starts_with('.'))?;
    let fits = (count..=count + 1).contains(&values.len());
    values.truncate(count);
    (fits && values.iter().all(|&value| value >= 0.0)).then_some(([first, second], values))
}

fn integer(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start();
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// Of more than `most` numbers, only one more is read.
fn fortran_numbers(mut text: &str, most: usize) -> Option<Vec<f64>> {
    let mut values = Vec::new();
    while values.len() <= most && !text.trim_start().is_empty() {
        let (value, rest) = fortran_number(text)?;
        // Only a minus sign may touch the number before it.
        if rest.starts_with(|c: char| !c.is_whitespace() && c != '-') {
            return None;
        }
        values.push(value);
        text = rest;
    }
    Some(values)
}

/// A number whose exponent may lack its letter, as `1.60+11`, and the text after it.
fn fortran_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mantissa = &text[..text.len() - rest.len()];
    let mut exponent = "0";
    if rest.starts_with(['e', 'E', 'd', 'D', '+', '-']) {
        let signed = rest.strip_prefix(['e', 'E', 'd', 'D']).unwrap_or(rest);
        let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
        rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        exponent = &signed[..signed.len() - rest.len()];
    }
    Some((number(&format!("{mantissa}e{exponent}"))?, rest))
}
