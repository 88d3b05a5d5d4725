//! XSPEC's additive table models (OGIP memo 92-009).

use std::io;
use std::path::Path;

use super::write::{Field, Header, push_floats};
use crate::error::{Short, excerpt};
use crate::text::{invalid, write_file};

const NAME_BYTES: usize = 12;
const UNIT: &str = "photons/cm^2/s";

/// A parameter in which XSPEC interpolates.
#[derive(Clone, Debug)]
pub struct TableParameter {
    /// 1 to 12 ASCII characters without spaces.
    pub name: String,
    /// Whether to interpolate in the logarithm of the parameter.
    pub logarithmic: bool,
    /// Rising. A fit starts from the middle one.
    pub values: Vec<f64>,
}

/// Spectra on a grid of parameters, for XSPEC's `atable`.
#[derive(Clone, Debug)]
pub struct TableModel<'a> {
    /// 1 to 12 ASCII characters without spaces.
    pub name: &'a str,
    /// At least one.
    pub parameters: &'a [TableParameter],
    /// The rising edges of the bins.
    pub edges_kev: &'a [f64],
    /// Photons/cm²/s in each bin for a norm of 1, spectrum after spectrum. The last parameter varies fastest.
    pub spectra: &'a [f64],
    /// Whether XSPEC adds a redshift to the parameters.
    pub redshift: bool,
    /// Remarks for the primary header.
    pub comments: &'a [String],
}

fn check_name(name: &str) -> io::Result<()> {
    match (1..=NAME_BYTES).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_graphic())
    {
        true => Ok(()),
        false => Err(invalid(format!(
            "the name {} in a table model must be 1 to {NAME_BYTES} ASCII characters without spaces",
            excerpt(name)
        ))),
    }
}

/// The format has single precision only, in which close values may become equal.
fn check_rising(what: &str, values: &[f64]) -> io::Result<()> {
    let fail = |cause: String| Err(invalid(format!("the {what} of a table model {cause}")));
    if let Some(&value) = values.iter().find(|&&value| !(value as f32).is_finite()) {
        return fail(format!(
            "must be finite in single precision, but one is {}",
            Short(value)
        ));
    }
    match values
        .windows(2)
        .find(|pair| pair[0] as f32 >= pair[1] as f32)
    {
        Some(pair) => fail(format!(
            "must rise, and differ in single precision, but {} follows {}",
            Short(pair[1]),
            Short(pair[0])
        )),
        None => Ok(()),
    }
}

impl TableModel<'_> {
    fn check(&self) -> io::Result<()> {
        check_name(self.name)?;
        if self.parameters.is_empty() || self.edges_kev.len() < 2 || self.edges_kev[0] < 0.0 {
            return Err(invalid(
                "a table model needs a parameter, and energy bins from 0 keV up",
            ));
        }
        check_rising("energies", self.edges_kev)?;
        let mut needed = self.edges_kev.len() - 1;
        for TableParameter {
            name,
            logarithmic,
            values,
        } in self.parameters
        {
            check_name(name)?;
            check_rising(&format!("values of {name}"), values)?;
            if values
                .first()
                .is_none_or(|&first| *logarithmic && first as f32 <= 0.0)
            {
                return Err(invalid(format!(
                    "the parameter {name} needs values, and positive ones if it is logarithmic"
                )));
            }
            needed = needed.saturating_mul(values.len());
        }
        if self.spectra.len() != needed {
            let given = self.spectra.len();
            return Err(invalid(format!(
                "a table model has {given} values, but its grid needs {needed}"
            )));
        }
        match self
            .spectra
            .iter()
            .find(|&&value| !(value as f32).is_finite())
        {
            Some(&value) => Err(invalid(format!(
                "a table model cannot hold {} photons/cm²/s in single precision",
                Short(value)
            ))),
            None => Ok(()),
        }
    }

    fn primary(&self) -> Header {
        let header = classified(Header::primary())
            .text("MODLNAME", self.name)
            .text("MODLUNIT", UNIT)
            .flag("REDSHIFT", self.redshift)
            .flag("ADDMODEL", true);
        self.comments
            .iter()
            .fold(header, |header, text| header.comment(text))
    }

    fn parameter_table(&self) -> (Header, Vec<u8>) {
        let longest =
            (self.parameters.iter()).fold(0, |longest, one| one.values.len().max(longest));
        let mut fields = vec![
            Field("NAME", NAME_BYTES, 'A', ""),
            Field("METHOD", 1, 'J', ""),
        ];
        let limits = ["INITIAL", "DELTA", "MINIMUM", "BOTTOM", "TOP", "MAXIMUM"];
        fields.extend(limits.map(|name| Field(name, 1, 'E', "")));
        fields.extend([
            Field("NUMBVALS", 1, 'J', ""),
            Field("VALUE", longest, 'E', ""),
        ]);
        let mut data = Vec::new();
        for TableParameter {
            name,
            logarithmic,
            values,
        } in self.parameters
        {
            let (middle, first, last) = (values.len() / 2, values[0], values[values.len() - 1]);
            // A fit's step is a hundredth of the grid's. A negative one freezes a parameter that has one value.
            let step = match middle {
                0 => -1.0,
                _ => 0.01 * (values[middle] - values[middle - 1]),
            };
            data.extend(format!("{name:NAME_BYTES$}").bytes());
            data.extend(i32::from(*logarithmic).to_be_bytes());
            push_floats(&mut data, &[values[middle], step, first, first, last, last]);
            data.extend((values.len() as i32).to_be_bytes());
            push_floats(&mut data, values);
            push_floats(&mut data, &vec![0.0; longest - values.len()]);
        }
        let header = classified(Header::table("PARAMETERS", &fields, self.parameters.len()))
            .text("HDUCLAS2", "PARAMETERS")
            .integer("NINTPARM", self.parameters.len())
            .integer("NADDPARM", 0);
        (header, data)
    }

    fn energy_table(&self) -> (Header, Vec<u8>) {
        let fields = ["ENERG_LO", "ENERG_HI"].map(|name| Field(name, 1, 'E', "keV"));
        let mut data = Vec::new();
        for bin in self.edges_kev.windows(2) {
            push_floats(&mut data, bin);
        }
        let header = Header::table("ENERGIES", &fields, self.edges_kev.len() - 1);
        (classified(header).text("HDUCLAS2", "ENERGIES"), data)
    }

    fn spectrum_table(&self) -> (Header, Vec<u8>) {
        let bins = self.edges_kev.len() - 1;
        let fields = [
            Field("PARAMVAL", self.parameters.len(), 'E', ""),
            Field("INTPSPEC", bins, 'E', UNIT),
        ];
        let (rows, mut data) = (self.spectra.len() / bins, Vec::new());
        for (row, spectrum) in self.spectra.chunks(bins).enumerate() {
            let mut stride = rows;
            for TableParameter { values, .. } in self.parameters {
                stride /= values.len();
                push_floats(&mut data, &[values[row / stride % values.len()]]);
            }
            push_floats(&mut data, spectrum);
        }
        let header = Header::table("SPECTRA", &fields, rows);
        (classified(header).text("HDUCLAS2", "MODEL SPECTRA"), data)
    }
}

fn classified(header: Header) -> Header {
    header
        .text("HDUCLASS", "OGIP")
        .text("HDUCLAS1", "XSPEC TABLE MODEL")
        .text("HDUVERS", "1.0.0")
}

/// Writes an additive table model. A model that the format cannot hold is refused before `file` is touched.
pub fn write_table_model(file: &Path, model: &TableModel) -> io::Result<()> {
    model.check()?;
    write_file(file, |out| {
        model.primary().write(out, &[])?;
        for (header, data) in [
            model.parameter_table(),
            model.energy_table(),
            model.spectrum_table(),
        ] {
            header.write(out, &data)?;
        }
        Ok(())
    })
}
