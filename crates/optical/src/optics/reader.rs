//! Reads the properties of one material or surface, and checks each as it goes.

use super::function::Function;
use photora_detector::{DetectorError, Origin, Properties, Property};

/// Energies beyond this do not fit the kernels' arithmetic.
const HIGHEST_EV: f64 = 1e20;

/// The values that a property may have.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    /// A refractive index.
    Index,
    /// The real or imaginary part of one.
    IndexPart,
    /// Above zero.
    Positive,
    /// Zero or more.
    NotNegative,
    /// From −1 to 1.
    Cosine,
    /// From 0 to 1. Geant4 takes others for the nearer of the two, so they get only a warning.
    Probability,
}

/// The properties of one material or surface.
pub struct Reader<'a> {
    /// Such as "material `Water`".
    owner: String,
    origin: &'a Origin,
    properties: &'a Properties,
    warnings: &'a mut Vec<String>,
    /// The names that have been asked for.
    asked: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(
        owner: String,
        origin: &'a Origin,
        properties: &'a Properties,
        warnings: &'a mut Vec<String>,
    ) -> Self {
        Self {
            owner,
            origin,
            properties,
            warnings,
            asked: Vec::new(),
        }
    }

    pub fn error(&self, cause: &str) -> DetectorError {
        self.origin.error(format!("{}: {cause}", self.owner))
    }

    pub fn warn(&mut self, cause: &str) {
        let warning = self.error(cause).to_string();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Where the last table called `name` stands among the properties, and its rows, unchecked.
    pub fn find_table(&self, name: &str) -> Option<(usize, &'a [[f64; 2]])> {
        let mut properties = self.properties.0.iter().enumerate().rev();
        properties.find_map(|(position, (key, property))| match property {
            Property::Table(rows) if key == name => Some((position, rows.as_slice())),
            _ => None,
        })
    }

    /// The function of energy called `name`.
    pub fn table(&mut self, name: &str, range: Range) -> Result<Option<Function>, DetectorError> {
        self.asked.push(name.to_owned());
        let Some((_, rows)) = self.find_table(name) else {
            if self.properties.get(name).is_some() {
                self.warn(&format!(
                    "{name} is a single number, which is ignored, as in Geant4; \
                     give it rows of energy and value"
                ));
            }
            return Ok(None);
        };
        let is_energy = |energy_ev: f64| (0.0..HIGHEST_EV).contains(&energy_ev);
        if let Some([energy_ev, _]) = rows.iter().find(|row| !is_energy(row[0])) {
            return Err(self.error(&format!(
                "{name} has a row at {energy_ev:e} eV, which no photon has"
            )));
        }
        let is_step = |pair: &&[[f64; 2]]| pair[0][0] == pair[1][0] && pair[0][1] != pair[1][1];
        if let Some(pair) = rows.windows(2).find(is_step) {
            self.warn(&format!(
                "{name} has two values at {:.4} eV; as in Geant4, the one listed later holds \
                 below that energy. Give them different energies",
                pair[0][0]
            ));
        }
        self.check(name, rows.iter().map(|row| row[1]), range)?;
        // A single row is taken twice, so that every table has an interval.
        let copies = if rows.len() == 1 { 2 } else { 1 };
        Ok(Some(Function(rows.repeat(copies))))
    }

    /// As [`Self::table`], with a constant for a property that is absent.
    pub fn table_or(
        &mut self,
        name: &str,
        range: Range,
        default: f64,
    ) -> Result<Function, DetectorError> {
        Ok(self
            .table(name, range)?
            .unwrap_or_else(|| Function::constant(default)))
    }

    /// The number called `name`.
    pub fn constant(&mut self, name: &str, range: Range) -> Result<Option<f64>, DetectorError> {
        self.asked.push(name.to_owned());
        let mut properties = self.properties.0.iter().rev();
        let found = properties.find_map(|(key, property)| match property {
            Property::Constant(value) if key == name => Some(*value),
            _ => None,
        });
        if found.is_none() && self.properties.get(name).is_some() {
            self.warn(&format!(
                "{name} is a table, which is ignored, as in Geant4; give it as a single number"
            ));
        }
        self.check(name, found.into_iter(), range)?;
        Ok(found)
    }

    /// The number called `name`, without which the property `user` cannot work.
    pub fn needed(&mut self, name: &str, range: Range, user: &str) -> Result<f64, DetectorError> {
        self.constant(name, range)?
            .ok_or_else(|| self.error(&format!("{user} needs {name}, as a single number")))
    }

    /// Those of `names` that are given, other than as zero, but have not been read.
    pub fn unread(&self, names: &[&'static str]) -> Vec<&'static str> {
        let is_given = |name: &&str| match self.properties.get(name) {
            Some(Property::Table(rows)) => rows.iter().any(|row| row[1] != 0.0),
            Some(Property::Constant(value)) => *value != 0.0,
            None => false,
        };
        let is_unread = |name: &&str| !self.asked.iter().any(|asked| asked == name);
        let names = names.iter().copied();
        names.filter(is_given).filter(is_unread).collect()
    }

    fn check(
        &mut self,
        name: &str,
        mut values: impl Iterator<Item = f64> + Clone,
        range: Range,
    ) -> Result<(), DetectorError> {
        let (least, greatest, rule) = match range {
            Range::Index => (1e-3, 1e3, "between 0.001 and 1000"),
            Range::IndexPart => (0.0, 1e3, "between 0 and 1000"),
            Range::Positive => (f64::MIN_POSITIVE, f64::MAX, "above 0"),
            Range::NotNegative => (0.0, f64::MAX, "0 or more"),
            Range::Cosine => (-1.0, 1.0, "between -1 and 1"),
            Range::Probability => (f64::MIN, f64::MAX, "between 0 and 1"),
        };
        let mut outside = values.clone().filter(|value| !(0.0..=1.0).contains(value));
        if let Some(value) = values.find(|value| !(least..=greatest).contains(value)) {
            return Err(self.error(&format!("{name} has the value {value}, but must be {rule}")));
        }
        if let (Range::Probability, Some(value)) = (range, outside.next()) {
            self.warn(&format!(
                "{name} has the value {value}, but is a probability; it acts as {}",
                value.clamp(0.0, 1.0)
            ));
        }
        Ok(())
    }
}
