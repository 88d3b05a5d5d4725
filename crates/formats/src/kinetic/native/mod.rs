//! Photora's own model file, which `docs/nlte-models.md` describes: lines of text, among which the
//! lists of transitions may stand as raw arrays.

mod read;
mod size;

use std::io::{self, Write};
use std::path::Path;

use photora_atomic::kinetic::{KineticModel, RateFit, Transitions};

pub(super) use read::{read, read_from_start};
pub(super) use size::check_size;

use crate::error::Short;
use crate::text::write_file;

pub(super) const MAGIC: &str = "photora-model";
const VERSION: &str = "1";
const BINARY: &str = "binary";

/// How a model file holds its transitions. Neither loses anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelEncoding {
    /// A line each.
    Text,
    /// As raw arrays, for large models.
    Binary,
}

/// Whether the first line announces raw arrays, so that the bytes must be taken as they are.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let first = bytes
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    first.starts_with(MAGIC.as_bytes()) && first.trim_ascii_end().ends_with(BINARY.as_bytes())
}

/// Writes a model file that reads back as the same model: text up to 200,000 transitions, and
/// arrays beyond.
pub fn write_kinetic_model(file: &Path, model: &KineticModel) -> io::Result<()> {
    let encoding = match model.transition_count() {
        ..=200_000 => ModelEncoding::Text,
        _ => ModelEncoding::Binary,
    };
    write_kinetic_model_as(file, model, encoding)
}

/// The same, in the given encoding.
pub fn write_kinetic_model_as(
    file: &Path,
    model: &KineticModel,
    encoding: ModelEncoding,
) -> io::Result<()> {
    write_file(file, |out| {
        match encoding {
            ModelEncoding::Text => writeln!(out, "{MAGIC} {VERSION}")?,
            ModelEncoding::Binary => writeln!(out, "{MAGIC} {VERSION} {BINARY}")?,
        }
        writeln!(out, "element {}", model.symbol())?;
        writeln!(
            out,
            "source {}",
            model.source().replace(char::is_control, " ")
        )?;
        for (ion, charge) in model.ions().iter().zip(model.first_charge()..) {
            writeln!(out, "\nion {charge}\nlevels")?;
            for level in &ion.levels {
                let numbers = [level.energy_ev, level.weight, level.binding_ev];
                let [energy, weight, binding] = numbers.map(|number| match number {
                    f64::INFINITY => "inf".to_owned(),
                    _ => Short(number).to_string(),
                });
                writeln!(out, "{energy} {weight} {binding} {}", level.label)?;
            }
            if let Some(jump) = ion.in_shell {
                writeln!(out, "in_shell {} {}", jump.energy_ev, jump.strength)?;
            }
            for (process, fit, transitions) in ion.blocks() {
                write!(out, "{}", process.name())?;
                match fit {
                    None => {}
                    Some(RateFit::Series) => write!(out, " series")?,
                    Some(RateFit::Table { temperatures_ev }) => {
                        write!(out, " table")?;
                        temperatures_ev
                            .iter()
                            .try_for_each(|t| write!(out, " {t}"))?;
                    }
                }
                match encoding {
                    ModelEncoding::Text => write_rows(out, transitions)?,
                    ModelEncoding::Binary => write_arrays(out, transitions)?,
                }
            }
        }
        writeln!(out, "\nend")
    })
}

fn write_rows(out: &mut impl Write, transitions: &Transitions) -> io::Result<()> {
    for (index, (lower, upper)) in transitions.pairs().enumerate() {
        write!(out, "\n{lower} {upper}")?;
        (transitions.columns.iter()).try_for_each(|column| write!(out, " {:e}", column[index]))?;
    }
    writeln!(out)
}

fn write_arrays(out: &mut impl Write, transitions: &Transitions) -> io::Result<()> {
    writeln!(
        out,
        " {BINARY} {} {}",
        transitions.len(),
        transitions.columns.len()
    )?;
    for level in transitions.lower.iter().chain(&transitions.upper) {
        out.write_all(&level.to_le_bytes())?;
    }
    for coefficient in transitions.columns.iter().flatten() {
        out.write_all(&coefficient.to_le_bytes())?;
    }
    writeln!(out)
}
