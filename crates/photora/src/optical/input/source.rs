//! The `[source]` table: where the photons come from.

use photora_optical::{Beam, BeamShape, Light, Muon};

use super::events::{self, Events};
use super::{POINT, VECTOR, files};
use crate::case::kinds::{Choice, Count, Measure, OneOrMore};
use crate::case::{Place, Table};
use crate::error::Result;

const KEYS: &[&str] = &[
    "kind",
    "photons",
    "position",
    "direction",
    "radius",
    "wavelength",
    "polarization",
    "energy",
    "energy_loss",
    "gensteps",
    "input_photons",
];
/// A hit has 40 bits for the number of its photon.
const PHOTONS: Count = Count(1, 1 << 40);
const WAVELENGTH: Measure = Measure::new("nm", 1.0, 1e6);

#[derive(Clone, Copy, PartialEq)]
enum SourceKind {
    Beam(BeamShape),
    Muon,
    Files,
}

const KINDS: [(&str, SourceKind); 6] = [
    ("point", SourceKind::Beam(BeamShape::Point)),
    ("ball", SourceKind::Beam(BeamShape::Ball)),
    ("pencil", SourceKind::Beam(BeamShape::Pencil)),
    ("disc", SourceKind::Beam(BeamShape::Disc)),
    ("muon", SourceKind::Muon),
    ("files", SourceKind::Files),
];

/// The light of all events.
pub(in crate::optical) enum Source {
    /// The same in each event.
    Beam { beam: Beam, photons: u64 },
    /// The same track in each event.
    Muon { muon: Muon, place: Place },
    /// Each event's own.
    Files(Vec<Light>),
}

impl Source {
    /// Its word in a case.
    pub fn kind(&self) -> &'static str {
        let kind = match self {
            Self::Beam { beam, .. } => SourceKind::Beam(beam.shape),
            Self::Muon { .. } => SourceKind::Muon,
            Self::Files(_) => SourceKind::Files,
        };
        let named = KINDS.iter().find(|(_, other)| *other == kind);
        named.map_or("", |(word, _)| word)
    }

    /// Scripts may give every flag for every shape, so one that has no effect is no error.
    pub(super) fn doubt(&self) -> Option<String> {
        let Self::Beam { beam, .. } = self else {
            return None;
        };
        let (kind, is_aimed) = (self.kind(), beam.direction != Beam::default().direction);
        match beam.shape {
            BeamShape::Point | BeamShape::Pencil if beam.radius_mm > 0.0 => Some(format!(
                "a {kind} source has no radius; a ball and a disc have"
            )),
            BeamShape::Point | BeamShape::Ball if is_aimed => Some(format!(
                "a {kind} source is isotropic; a pencil and a disc have a direction"
            )),
            BeamShape::Ball | BeamShape::Disc if beam.radius_mm == 0.0 => Some(format!(
                "the {kind} source has a radius of 0, so all photons start at its centre"
            )),
            _ => None,
        }
    }
}

pub(super) fn read(root: &Table<'_>) -> Result<(Source, Events)> {
    let table = root.table_or_empty("source", KEYS)?;
    let events = root.table_or_empty("events", events::KEYS)?;
    let default = match table.has("gensteps") || table.has("input_photons") {
        true => SourceKind::Files,
        false => SourceKind::Beam(BeamShape::Point),
    };
    let source = match table.or("kind", Choice(&KINDS), default)? {
        SourceKind::Files => {
            let (lights, events) = files::read(&table, &events)?;
            return Ok((Source::Files(lights), events));
        }
        SourceKind::Beam(shape) => Source::Beam {
            photons: table.or("photons", PHOTONS, 100_000)?,
            beam: read_beam(&table, shape)?,
        },
        SourceKind::Muon => Source::Muon {
            muon: read_muon(&table)?,
            place: table.place_of("position").unwrap_or(table.place()).clone(),
        },
    };
    let count = events.or("count", events::COUNT, 1)?;
    Ok((source, Events::read(&events, count as usize)?))
}

fn read_beam(table: &Table<'_>, shape: BeamShape) -> Result<Beam> {
    let defaults = Beam::default();
    let default_wavelength = vec![defaults.wavelength_nm[0]];
    let wavelength_nm = match table.or("wavelength", OneOrMore(WAVELENGTH), default_wavelength)?[..]
    {
        [only] => [only; 2],
        [first, second] => [first.min(second), first.max(second)],
        _ => {
            let message = "give one wavelength, or the two ends of a flat spectrum";
            return Err(table.error_at("wavelength", message));
        }
    };
    let polarisation = match table.item("polarization") {
        Some(item) if item.is_list() => Some(read_vector(table, "polarization", [0.0; 3])?),
        _ => table.or("polarization", Choice(&[("random", None)]), None)?,
    };
    Ok(Beam {
        shape,
        position_mm: table.or("position", POINT, defaults.position_mm)?,
        direction: read_vector(table, "direction", defaults.direction)?,
        radius_mm: table.or("radius", Measure::new("mm", 0.0, 1e12), defaults.radius_mm)?,
        wavelength_nm,
        polarisation,
    })
}

fn read_muon(table: &Table<'_>) -> Result<Muon> {
    let defaults = Muon::default();
    let (energy, loss) = (
        Measure::new("MeV", 1e-3, 1e12),
        Measure::new("MeV/mm", 0.0, 1e6),
    );
    Ok(Muon {
        start_mm: table.or("position", POINT, defaults.start_mm)?,
        direction: read_vector(table, "direction", defaults.direction)?,
        energy_mev: table.or("energy", energy, defaults.energy_mev)?,
        loss_mev_per_mm: table.or("energy_loss", loss, defaults.loss_mev_per_mm)?,
    })
}

pub(super) fn read_vector(table: &Table<'_>, key: &str, default: [f64; 3]) -> Result<[f64; 3]> {
    match table.or(key, VECTOR, default)? {
        [0.0, 0.0, 0.0] => Err(table.error_at(key, format!("`{key}` cannot be zero"))),
        vector => Ok(vector),
    }
}
