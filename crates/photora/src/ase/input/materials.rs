//! What fills the mesh: `[material]`, `[domain.NAME]`, `[cladding]` and `[caps]`.

use photora_medium::builtin::{self, Builtin};
use photora_medium::{Ions, Material, MediumParts, ROOM_TEMPERATURE_K, Spectrum, Surface};
use photora_units::Quantity;

use super::fields::{self, Field};
use super::geometry::{Geometry, Origin, Shape};
use super::stack::Stack;
use super::{DURATION, INDEX, LOSS, Remarks, WAVELENGTH};
use crate::case::kinds::{Flag, Measure, Path, Text, plain_unit};
use crate::case::{Item, Table};
use crate::error::{Error, Result, suggestion};

const KEYS: &[&str] = &[
    "name",
    "doping",
    "temperature",
    "index",
    "loss",
    "lifetime",
    "spectrum",
    "zero_phonon_line",
    "cladding",
];
const TEMPERATURE: Measure = Measure::new("K", 0.1, 5000.0);
const DENSITY: Measure = Measure::new("/cm^3", 0.0, 1e24);

/// A material with its doping and temperature in every cell of the mesh.
struct Filling {
    material: Material,
    ions_per_cm3: Field,
    temperature_k: Field,
}

/// The cells of a shape are left for its stack to fill.
pub(super) fn read<'a>(
    root: &Table<'_>,
    geometry: &'a Geometry<'_>,
    remarks: &mut Remarks,
) -> Result<(MediumParts, Option<Stack<'a>>)> {
    let table = root.table("material", KEYS)?;
    if let Origin::Folder(folder) = &geometry.origin {
        let mut parts = folder.medium.clone().into_parts();
        if let Some(table) = table {
            let filling = read_filling(&table, geometry, Some(&parts), remarks)?;
            refill_folder(&mut parts, filling);
        }
        return Ok((parts, None));
    }
    if let Origin::Shape(shape) = &geometry.origin {
        let table = table.ok_or_else(|| no_material(root, geometry))?;
        let filling = read_filling(&table, geometry, None, remarks)?;
        let (stack, materials) = read_stack(shape, filling)?;
        if materials[0].ions.is_none() {
            return Err(no_ions(root));
        }
        let parts = MediumParts {
            mesh: geometry.mesh.clone(),
            materials,
            cell_material: Vec::new(),
            ions_per_cm3: Vec::new(),
            temperature_k: Vec::new(),
            surfaces: vec![Surface::absorbing()],
            boundary_surface: vec![0; geometry.mesh.boundary_count()],
        };
        return Ok((parts, Some(stack)));
    }

    let cells = geometry.mesh.cell_count();
    let mut parts = MediumParts::uniform(geometry.mesh.clone(), passive("", 1.0, 0.0, false), 0.0);
    parts.materials.clear();
    parts.cell_material.fill(u32::MAX);
    if let Some(table) = &table {
        fill(
            &mut parts,
            0..cells as u32,
            read_filling(table, geometry, None, remarks)?,
        );
    }
    add_domains(root, &mut parts, geometry, remarks)?;
    if parts.cell_material.contains(&u32::MAX) {
        return Err(no_material(root, geometry));
    }
    if !parts
        .cell_material
        .iter()
        .any(|&material| parts.materials[material as usize].ions.is_some())
    {
        return Err(no_ions(root));
    }
    Ok((parts, None))
}

fn no_material(root: &Table<'_>, geometry: &Geometry<'_>) -> Error {
    let error = root.error_at("domain", "the case needs a [material]");
    error.help(match &geometry.mesh.domain_names()[..] {
        [] => "for example: [material] with name = \"Yb:YAG\" and doping = \"2 at%\"".into(),
        names => format!(
            "it fills all cells that no [domain.NAME] does; the domains are `{}`",
            names.join("`, `")
        ),
    })
}

fn no_ions(root: &Table<'_>) -> Error {
    let error = root.error_at("material", "no cell has a material with active ions");
    error.help("give a built-in `name`, or a `spectrum` and a `lifetime`")
}

fn fill(parts: &mut MediumParts, cells: impl IntoIterator<Item = u32>, filling: Filling) {
    for cell in cells.into_iter().map(|cell| cell as usize) {
        parts.cell_material[cell] = parts.materials.len() as u32;
        parts.ions_per_cm3[cell] = filling.ions_per_cm3.at(cell);
        parts.temperature_k[cell] = filling.temperature_k.at(cell);
    }
    parts.materials.push(filling.material);
}

/// Replaces a folder's gain material. Its cladding and faces share that one's index and ions, and so follow.
fn refill_folder(parts: &mut MediumParts, filling: Filling) {
    let Filling {
        material,
        ions_per_cm3,
        temperature_k,
    } = filling;
    if material.refractive_index != parts.materials[0].refractive_index {
        parts
            .surfaces
            .iter_mut()
            .for_each(|surface| surface.inside_index = None);
    }
    for cladding in &mut parts.materials[1..] {
        (cladding.refractive_index, cladding.ions) =
            (material.refractive_index, material.ions.clone());
    }
    let cells = parts.mesh.cell_count();
    (parts.materials[0], parts.ions_per_cm3, parts.temperature_k) = (
        material,
        ions_per_cm3.in_cells(cells),
        temperature_k.in_cells(cells),
    );
}

fn passive(name: &str, refractive_index: f64, loss_per_cm: f64, cladding: bool) -> Material {
    Material {
        name: name.into(),
        refractive_index,
        loss_per_cm,
        ions: None,
        cladding,
    }
}

/// A filling with the caps and cladding of a shape, and the materials of them all.
fn read_stack<'a>(shape: &'a Shape<'_>, filling: Filling) -> Result<(Stack<'a>, Vec<Material>)> {
    let index = filling.material.refractive_index;
    let mut materials = vec![filling.material];
    let mut stack = Stack {
        ions_per_cm3: filling.ions_per_cm3,
        temperature_k: filling.temperature_k,
        caps: None,
        cladding: None,
    };
    if let Some(caps) = &shape.caps {
        let first = shape.cap_layers[0] * shape.is_cladding.len();
        stack.caps = Some((
            materials.len() as u32,
            first..first + shape.uncapped.cell_count(),
        ));
        materials.push(passive(
            "undoped caps",
            caps.or("index", INDEX, index)?,
            caps.or("loss", LOSS, 0.0)?,
            false,
        ));
    }
    if let Some(cladding) = &shape.cladding {
        stack.cladding = Some((materials.len() as u32, &shape.is_cladding));
        materials.push(passive(
            "cladding",
            cladding.or("index", INDEX, index)?,
            cladding.need("absorption", LOSS)?,
            true,
        ));
    }
    Ok((stack, materials))
}

fn add_domains(
    root: &Table<'_>,
    parts: &mut MediumParts,
    geometry: &Geometry<'_>,
    remarks: &mut Remarks,
) -> Result<()> {
    let Some(domains) = root.item("domain") else {
        return Ok(());
    };
    for item in domains.open_table()?.items() {
        let name = item.name();
        let cells = geometry.mesh.domain(name).ok_or_else(|| {
            item.key_error(format!("the mesh has no domain `{name}`"))
                .help(suggestion(name, &geometry.mesh.domain_names()))
        })?;
        let mut filling = read_filling(&item.table(KEYS)?, geometry, None, remarks)?;
        if filling.material.name == UNNAMED {
            filling.material.name = name.into();
        }
        fill(parts, cells.iter().copied(), filling);
    }
    Ok(())
}

const UNNAMED: &str = "gain medium";

/// Each key overrides what the built-in material of `name`, or else the `folder`, says.
fn read_filling(
    table: &Table<'_>,
    geometry: &Geometry<'_>,
    folder: Option<&MediumParts>,
    remarks: &mut Remarks,
) -> Result<Filling> {
    let name = table.get("name", Text)?;
    let built_in = name.as_deref().and_then(builtin::find);
    if let Some(name) = name
        .as_ref()
        .filter(|_| built_in.is_none() && !table.has("spectrum"))
    {
        let error = table.error_at("name", format!("`{name}` is not a built-in material"));
        return Err(error
            .help(suggestion(name, builtin::names()))
            .help("a material of your own needs a `spectrum`"));
    }
    if let Some(built_in) = built_in
        .as_ref()
        .filter(|built_in| !built_in.accuracy.is_empty() && !table.has("spectrum"))
    {
        remarks.notes.push(built_in.accuracy.into());
    }
    let base = built_in
        .as_ref()
        .map(|built_in| &built_in.material)
        .or(folder.map(|parts| &parts.materials[0]));
    let ions = read_ions(table, base.and_then(|base| base.ions.clone()), remarks)?;
    let (mut ions_per_cm3, mut temperature_k) = (Field::Even(0.0), Field::Even(ROOM_TEMPERATURE_K));
    if ions.is_some() {
        ions_per_cm3 = match (table.item("doping"), folder) {
            (Some(item), _) => read_doping(&item, built_in.as_ref(), geometry)?,
            (None, Some(parts)) => Field::Each(parts.ions_per_cm3.clone()),
            (None, None) => {
                return Err(table.missing("doping", "such as \"2 at%\" or \"2.76e20 /cm^3\""));
            }
        };
        match table.item("temperature") {
            Some(item) => temperature_k = Field::read(&item, TEMPERATURE, geometry)?,
            None => drop(table.or("temperature", TEMPERATURE, ROOM_TEMPERATURE_K)?),
        }
    }
    let material = Material {
        name: base
            .filter(|_| built_in.is_some())
            .map(|base| base.name.clone())
            .or(name)
            .unwrap_or(UNNAMED.into()),
        refractive_index: match base {
            Some(base) => table.or("index", INDEX, base.refractive_index)?,
            None => table.need("index", INDEX)?,
        },
        loss_per_cm: table.or("loss", LOSS, base.map_or(0.0, |base| base.loss_per_cm))?,
        cladding: ions.is_none()
            && table.or("cladding", Flag, base.is_some_and(|base| base.cladding))?,
        ions,
    };
    Ok(Filling {
        material,
        ions_per_cm3,
        temperature_k,
    })
}

/// Ions per cm³, from that or from a percentage of a built-in material.
fn read_doping(
    item: &Item<'_>,
    built_in: Option<&Builtin>,
    geometry: &Geometry<'_>,
) -> Result<Field> {
    let written = match item.is_table() {
        true => item
            .table(fields::ARRAY_KEYS)?
            .get("unit", Text)?
            .map(|unit| format!("1 {unit}")),
        false => Some(item.node.label()),
    };
    // A small number without a unit, or with a misspelt one, is most likely meant as a percentage.
    let quantity = written
        .filter(|text| text != "0")
        .and_then(|text| Quantity::parse(&text).ok());
    let Some(quantity) =
        quantity.filter(|quantity| !quantity.is_like(DENSITY.unit) && quantity.number() <= 1e6)
    else {
        return Field::read(item, DENSITY, geometry);
    };
    let in_ions = "or give the density of ions, as \"2.76e20 /cm^3\"";
    let Some(built_in) = built_in.filter(|built_in| built_in.ions_per_cm3_per_percent > 0.0) else {
        return Err(item
            .error("only a built-in gain material takes a percentage")
            .help(format!("name one, {in_ions}")));
    };
    let own = if built_in.percent_of.starts_with("wt") {
        "wt%"
    } else {
        "at%"
    };
    let Some(unit) = [own, "%"]
        .into_iter()
        .find(|unit| plain_unit(quantity.unit()) == *unit)
    else {
        let error = item.error(format!(
            "the doping of {} is in {}",
            built_in.material.name, built_in.percent_of
        ));
        return Err(error.help(format!("write the unit `{own}`, {in_ions}")));
    };
    let percent = Field::read(item, Measure::new(unit, 0.0, 100.0), geometry)?;
    Ok(percent.scaled(built_in.ions_per_cm3_per_percent))
}

fn read_ions(table: &Table<'_>, base: Option<Ions>, remarks: &mut Remarks) -> Result<Option<Ions>> {
    let spectra = table
        .item("spectrum")
        .map(|item| read_spectra(&item, remarks))
        .transpose()?;
    let ions = match (spectra, base) {
        (None, None) => return Ok(None),
        (None, Some(base)) => {
            base.clone()
                .with_lifetime_s(table.or("lifetime", DURATION, base.lifetime_s())?)
        }
        (Some(spectra), Some(base)) => {
            Ions::by_temperature(table.or("lifetime", DURATION, base.lifetime_s())?, spectra)
        }
        (Some(spectra), None) => Ions::by_temperature(table.need("lifetime", DURATION)?, spectra),
    };
    let ions = ions.map_err(|error| table.error_at("spectrum", error))?;
    let line_nm = table.or("zero_phonon_line", WAVELENGTH, ions.stored_wavelength_nm())?;
    ions.with_stored_wavelength_nm(line_nm)
        .map(Some)
        .map_err(|error| table.error_at("zero_phonon_line", error))
}

/// A file; a table with a `file`, or with `absorption` and `emission`; or a list of those, each with a `temperature`.
fn read_spectra(item: &Item<'_>, remarks: &mut Remarks) -> Result<Vec<(f64, Spectrum)>> {
    if item.as_text().is_some() {
        return Ok(vec![(
            ROOM_TEMPERATURE_K,
            remarks.take(photora_formats::read_spectrum(&item.read(Path)?)?),
        )]);
    }
    let items = if item.is_table() {
        vec![item.clone()]
    } else {
        item.list("a path in quotes, a table or a list of tables")?
    };
    let read_one = |one: &Item<'_>| {
        let table = one.table(&["temperature", "file", "absorption", "emission"])?;
        let source = table.need_one_of(&["file", "absorption"])?;
        let loaded = match source.name() {
            "file" => photora_formats::read_spectrum(&source.read(Path)?)?,
            _ => photora_formats::read_spectrum_pair(
                &source.read(Path)?,
                &table.need("emission", Path)?,
            )?,
        };
        let temperature_k = match items.len() {
            1 => table.or("temperature", TEMPERATURE, ROOM_TEMPERATURE_K)?,
            _ => table.need("temperature", TEMPERATURE)?,
        };
        Ok((temperature_k, remarks.take(loaded)))
    };
    items.iter().map(read_one).collect()
}
