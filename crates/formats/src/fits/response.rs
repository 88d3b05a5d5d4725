//! An instrument's response: RMF or RSP, and ARF (OGIP memo CAL/GEN/92-002).

use std::ops::Range;
use std::path::Path;

use super::read::{BinaryTable, binary_tables};
use super::size;
use crate::Loaded;
use crate::binary::whole;
use crate::error::{FormatError, Result};
use crate::text::{MAX_FILE_BYTES, read_bytes};

const MAX_CHANNELS: usize = 1 << 22;
const MAX_ENERGY_BINS: usize = 1 << 22;
/// The limit on a matrix's elements, with each group of channels counted as `GROUP_COST` more.
const MAX_ELEMENTS: usize = 1 << 28;
pub(super) const GROUP_COST: f64 = 8.0;
const TO_KEV: [(&str, f64); 6] = [
    ("keV", 1.0),
    ("eV", 1e-3),
    ("MeV", 1e3),
    ("GeV", 1e6),
    ("TeV", 1e9),
    ("meV", 1e-6),
];
const TO_CM2: [(&str, f64); 3] = [("cm2", 1.0), ("m2", 1e4), ("mm2", 1e-2)];

/// What an instrument counts in each channel for photons of each energy.
#[derive(Clone, Debug)]
pub struct Response {
    edges_kev: Vec<f64>,
    /// For each energy bin; 1 without an ARF.
    area_cm2: Vec<f64>,
    rows: Vec<Row>,
    /// Runs of channels, counted from 0.
    groups: Vec<Range<usize>>,
    /// Those of each group in turn.
    elements: Vec<f32>,
    channels: Range<usize>,
    channel_bounds_kev: Option<Vec<[f64; 2]>>,
}

/// A row of a matrix: the energy bins that it serves, and how many groups it has.
#[derive(Clone, Debug)]
struct Row {
    bins: Range<usize>,
    groups: usize,
}

impl Response {
    /// The rising edges of the bins on which [`fold`](Self::fold) takes a spectrum.
    pub fn energy_edges_kev(&self) -> &[f64] {
        &self.edges_kev
    }

    /// The mission's own numbers of the channels.
    pub fn channels(&self) -> Range<usize> {
        self.channels.clone()
    }

    /// The nominal lower and upper energy of each channel, if the file has `EBOUNDS`. Gratings list them falling.
    pub fn channel_bounds_kev(&self) -> Option<&[[f64; 2]]> {
        self.channel_bounds_kev.as_deref()
    }

    /// Counts/s in each channel, C_i = Σ_b photons_b area_b matrix_bi, for `photons` per cm² and s in each energy bin.
    ///
    /// # Panics
    /// Unless there is one value for each energy bin.
    pub fn fold(&self, photons: &[f64]) -> Vec<f64> {
        assert_eq!(photons.len(), self.area_cm2.len());
        let mut counts = vec![0.0; self.channels.len()];
        let (mut groups, mut elements) = (self.groups.iter(), &self.elements[..]);
        for row in &self.rows {
            let collected: f64 = (row.bins.clone())
                .map(|bin| photons[bin] * self.area_cm2[bin])
                .sum();
            for group in groups.by_ref().take(row.groups) {
                let (own, rest) = elements.split_at(group.len());
                for (count, &element) in counts[group.clone()].iter_mut().zip(own) {
                    *count += collected * f64::from(element);
                }
                elements = rest;
            }
        }
        counts
    }

    /// Appends the rows of a `MATRIX` extension, whose `F_CHAN` counts from `first_channel`.
    fn add_matrix(&mut self, table: &BinaryTable, first_channel: usize) -> Result<()> {
        let group_counts = table.column("N_GRP")?.values(&[])?;
        let (starts, lengths) = (table.column("F_CHAN")?, table.column("N_CHAN")?);
        let matrix = table.column("MATRIX")?;
        // Only a matrix that includes the area has a unit.
        let scale = matrix.factor(&TO_CM2).unwrap_or(1.0);
        for (row, bounds) in energy_bins(table)?.into_iter().enumerate() {
            let fail = |cause: &str| table.row_error(row, cause);
            let bins = (self.bins_within(bounds))
                .ok_or_else(|| fail("its energies do not lie on the grid of the finest matrix"))?;
            let runs = starts.cell(row)?.zip(lengths.cell(row)?);
            let groups = whole(group_counts[row])
                .filter(|&groups| groups <= runs.len())
                .ok_or_else(|| fail("N_GRP does not fit the lengths of F_CHAN and N_CHAN"))?;
            let mut elements = matrix.cell(row)?.map(|element| scale * element);
            for (start, length) in runs.take(groups) {
                // An empty group may start anywhere.
                let start_index =
                    whole(start - first_channel as f64).or((length == 0.0).then_some(0));
                let group = (start_index.zip(whole(length)))
                    .map(|(start, length)| if length == 0 { 0..0 } else { start..start + length })
                    .filter(|group| group.end <= self.channels.len())
                    .ok_or_else(|| {
                        let last = first_channel + self.channels.len() - 1;
                        fail(&format!(
                            "{length} channels from {start} on do not lie within the channels {first_channel} to {last}"
                        ))
                    })?;
                if elements.len() < group.len() {
                    return Err(fail("MATRIX is shorter than the sum of N_CHAN"));
                }
                for element in elements.by_ref().take(group.len()) {
                    if !(element as f32).is_finite() {
                        return Err(fail("MATRIX holds a value that is not a finite number"));
                    }
                    self.elements.push(element as f32);
                }
                self.groups.push(group);
            }
            self.rows.push(Row { bins, groups });
        }
        Ok(())
    }

    /// The bins between two energies, if both are edges.
    fn bins_within(&self, bounds_kev: [f64; 2]) -> Option<Range<usize>> {
        let edges = &self.edges_kev;
        let [low, high] = bounds_kev.map(|energy| {
            let above = edges
                .partition_point(|&edge| edge < energy)
                .clamp(1, edges.len() - 1);
            let nearest = above - usize::from(energy - edges[above - 1] < edges[above] - energy);
            is_same_edge(energy, edges[nearest], bounds_kev[1] - bounds_kev[0]).then_some(nearest)
        });
        Some(low?..high?)
    }

    /// Returns a warning if the file holds more than one area.
    fn set_area(&mut self, arf: &Path, rmf: &Path) -> Result<Option<String>> {
        let bytes = read_bytes(arf, MAX_FILE_BYTES, |preview| {
            size::check(preview, arf, "SPECRESP")
        })?;
        let tables = binary_tables(&bytes, arf)?;
        let mut with_area = tables.iter().filter(|table| table.has_column("SPECRESP"));
        let table = with_area.next().ok_or_else(|| {
            FormatError::new(
                arf,
                "this is not an ARF: no binary table has a column SPECRESP",
            )
        })?;
        let (bins, areas) = (
            energy_bins(table)?,
            table.column("SPECRESP")?.values(&TO_CM2)?,
        );
        let advice = format!("use the ARF that was made for {}", rmf.display());
        // Fitted areas dip just below 0. A far lower value marks one that is missing.
        let least_cm2 = -0.01 * areas.iter().copied().fold(0.0, f64::max);
        self.area_cm2.fill(f64::NAN);
        for (row, (&[low, high], area)) in bins.iter().zip(areas).enumerate() {
            let own =
                (self.bins_within([low, high]).filter(|own| own.len() <= 1)).ok_or_else(|| {
                    let (low, high) = (low as f32, high as f32);
                    let cause = format!("{low} to {high} keV is not a bin of the matrix; {advice}");
                    table.row_error(row, &cause)
                })?;
            if !(area as f32).is_finite() {
                return Err(table.row_error(row, "SPECRESP is too large"));
            }
            if area < least_cm2 {
                return Err(table.row_error(row, "SPECRESP is negative"));
            }
            self.area_cm2[own].fill(area);
        }
        let mut needed = self.rows.iter().flat_map(|row| row.bins.clone());
        match needed.find(|&bin| self.area_cm2[bin].is_nan()) {
            Some(bin) => {
                let energy = self.edges_kev[bin] as f32;
                Err(table.error(&format!("no area for the bin from {energy} keV; {advice}")))
            }
            None => Ok(with_area
                .next()
                .map(|_| format!("{}: of its several areas, the first is used", arf.display()))),
        }
    }
}

/// Refuses too many elements by what the rows announce, before any is held.
fn check_elements(matrices: &[&BinaryTable]) -> Result<()> {
    let mut count = 0.0;
    for table in matrices {
        let (groups, lengths) = (table.column("N_GRP")?, table.column("N_CHAN")?);
        for row in 0..table.rows {
            let groups = groups.cell(row)?.next().unwrap_or(0.0) as usize;
            let lengths = lengths.cell(row)?.take(groups);
            count += lengths
                .map(|length| length.max(0.0) + GROUP_COST)
                .sum::<f64>();
            check_element_count(count, table, row)?;
        }
    }
    Ok(())
}

pub(super) fn check_element_count(count: f64, table: &BinaryTable, row: usize) -> Result<()> {
    if count > MAX_ELEMENTS as f64 {
        let cause = format!("more than the limit of {MAX_ELEMENTS} elements");
        return Err(table.row_error(row, &cause));
    }
    Ok(())
}

pub(super) fn check_energy_rows(table: &BinaryTable) -> Result<()> {
    if !(1..=MAX_ENERGY_BINS).contains(&table.rows) {
        let cause = format!(
            "{} energy bins; expected 1 to {MAX_ENERGY_BINS}",
            table.rows
        );
        return Err(table.error(&cause));
    }
    Ok(())
}

pub(super) fn check_channel_rows(table: &BinaryTable) -> Result<()> {
    if !(1..=MAX_CHANNELS).contains(&table.rows) {
        return Err(table.error(&format!(
            "{} channels; expected 1 to {MAX_CHANNELS}",
            table.rows
        )));
    }
    Ok(())
}

pub(super) fn stated_channels(matrix: &BinaryTable) -> Result<usize> {
    (matrix.number("DETCHANS")?.and_then(whole))
        .filter(|count| (1..=MAX_CHANNELS).contains(count))
        .ok_or_else(|| {
            matrix.error(&format!(
                "without EBOUNDS, DETCHANS must be 1 to {MAX_CHANNELS}"
            ))
        })
}

/// Files hold edges in single precision, and their makers round them differently.
fn is_same_edge(one_kev: f64, other_kev: f64, width_kev: f64) -> bool {
    (one_kev - other_kev).abs() <= (1e-6 * one_kev).max(1e-2 * width_kev)
}

/// `ENERG_LO` and `ENERG_HI` of each row, in keV.
fn energy_bins(table: &BinaryTable) -> Result<Vec<[f64; 2]>> {
    check_energy_rows(table)?;
    let bins = pairs_kev(table, ["ENERG_LO", "ENERG_HI"])?;
    match bins.iter().position(|&[low, high]| low < 0.0 || high < low) {
        Some(row) => Err(table.row_error(row, "expected 0 <= ENERG_LO <= ENERG_HI")),
        None => Ok(bins),
    }
}

fn pairs_kev(table: &BinaryTable, [low, high]: [&'static str; 2]) -> Result<Vec<[f64; 2]>> {
    let (low, high) = (
        table.column(low)?.values(&TO_KEV)?,
        table.column(high)?.values(&TO_KEV)?,
    );
    Ok(low.into_iter().zip(high).map(Into::into).collect())
}

/// The rising edges of a table's bins, in whichever order it lists them. A gap becomes a bin without response.
fn energy_edges(table: &BinaryTable) -> Result<Vec<f64>> {
    let mut bins = energy_bins(table)?;
    bins.retain(|[low, high]| low < high);
    bins.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let mut edges: Vec<f64> = Vec::new();
    for [low, high] in bins {
        match edges.last() {
            Some(&last) if last < high && is_same_edge(low, last, high - low) => {}
            Some(&last) if low < last => {
                return Err(table.error(&format!("energy bins overlap at {} keV", low as f32)));
            }
            _ => edges.push(low),
        }
        edges.push(high);
    }
    match edges.is_empty() {
        true => Err(table.error("no energy bin has a width")),
        false => Ok(edges),
    }
}

/// The numbers of the channels in `EBOUNDS`, which some missions store as floats.
fn listed_channels(table: &BinaryTable) -> Result<Range<usize>> {
    check_channel_rows(table)?;
    let numbers = table.column("CHANNEL")?.values(&[])?;
    let first = whole(numbers[0]).unwrap_or(0);
    match (0..table.rows).find(|&row| numbers[row] != (first + row) as f64) {
        Some(row) => Err(table.row_error(row, "CHANNEL must count up in steps of 1")),
        None => Ok(first..first + table.rows),
    }
}

/// The number that a matrix gives to the first channel, and whether `TLMIN` of `F_CHAN` states it.
///
/// If not, it is the memo's default of 1 unless a group starts at 0. `EBOUNDS` is no guide: Fermi's counts from 0
/// beside a matrix that counts from 1.
fn first_channel(matrix: &BinaryTable) -> Result<(usize, bool)> {
    let (starts, lengths) = (matrix.column("F_CHAN")?, matrix.column("N_CHAN")?);
    let keyword = format!("TLMIN{}", starts.index);
    if let Some(stated) = matrix.number(&keyword)? {
        let first =
            whole(stated).ok_or_else(|| matrix.error(&format!("{keyword} is not a channel")))?;
        return Ok((first, true));
    }
    for (row, groups) in matrix.column("N_GRP")?.values(&[])?.into_iter().enumerate() {
        // Groups rise, so the first one tells.
        let group = starts.cell(row)?.zip(lengths.cell(row)?).next();
        if groups > 0.0 && group.is_some_and(|(start, length)| start == 0.0 && length > 0.0) {
            return Ok((0, false));
        }
    }
    Ok((1, false))
}

fn channels(matrix: &BinaryTable, bounds: Option<&BinaryTable>) -> Result<Range<usize>> {
    if let Some(bounds) = bounds {
        return listed_channels(bounds);
    }
    let count = stated_channels(matrix)?;
    let (first, _) = first_channel(matrix)?;
    Ok(first..first + count)
}

/// Reads a redistribution matrix (RMF) with its effective area (ARF), or a matrix that includes the area (RSP) alone.
///
/// Several matrices in one file are added, as for a calorimeter whose wings are kept on a coarser grid than its core.
pub fn read_response(rmf: &Path, arf: Option<&Path>) -> Result<Loaded<Response>> {
    let bytes = read_bytes(rmf, MAX_FILE_BYTES, |preview| {
        size::check(preview, rmf, "MATRIX")
    })?;
    let tables = binary_tables(&bytes, rmf)?;
    let matrices: Vec<_> = tables
        .iter()
        .filter(|table| table.has_column("MATRIX"))
        .collect();
    let finest = matrices
        .iter()
        .max_by_key(|table| table.rows)
        .ok_or_else(|| {
            let cause = match tables.iter().any(|table| table.has_column("SPECRESP")) {
                true => "this is an ARF; expected an RMF or RSP",
                false => "this is not an RMF or RSP: no binary table has a column MATRIX",
            };
            FormatError::new(rmf, cause)
        })?;
    let differs = |keyword| {
        matrices
            .iter()
            .any(|matrix| matrix.text(keyword) != finest.text(keyword))
    };
    if differs("TSTART") || differs("RSP_NUM") {
        let cause = format!(
            "this file holds {} responses for different times; give a file with one",
            matrices.len()
        );
        return Err(FormatError::new(rmf, cause));
    }
    let bounds = tables.iter().find(|table| table.has_column("E_MIN"));
    let edges_kev = energy_edges(finest)?;
    check_elements(&matrices)?;
    let mut response = Response {
        area_cm2: vec![1.0; edges_kev.len() - 1],
        edges_kev,
        rows: Vec::new(),
        groups: Vec::new(),
        elements: Vec::new(),
        channels: channels(finest, bounds)?,
        channel_bounds_kev: bounds
            .map(|table| pairs_kev(table, ["E_MIN", "E_MAX"]))
            .transpose()?,
    };
    let mut warnings = Vec::new();
    let mut warn = |remark: String| warnings.push(format!("{}: {remark}", rmf.display()));
    for matrix in &matrices {
        let (first, is_stated) = first_channel(matrix)?;
        if !is_stated && (first, response.channels.start) != (1, 1) {
            warn(format!(
                "F_CHAN has no TLMIN; it is taken to count from {first}. If it does not, the counts lie in the wrong channels"
            ));
        }
        response.add_matrix(matrix, first)?;
    }
    if matrices.len() > 1 {
        warn(format!("its {} matrices are added", matrices.len()));
    }
    // Probabilities add up to 1 at most, give or take their rounding.
    let flat = response.fold(&vec![1.0; response.area_cm2.len()]);
    let exceeds_one = flat.iter().sum::<f64>() > 1.5 * response.area_cm2.len() as f64;
    match (arf, exceeds_one || finest.text("HDUCLAS3") == "FULL") {
        (Some(_), true) => {
            warn("the matrix includes an effective area, and the ARF multiplies it again".into())
        }
        (None, false) => warn(
            "the matrix holds no effective area and there is no ARF, so the counts are per cm²"
                .into(),
        ),
        _ => {}
    }
    if let Some(arf) = arf {
        warnings.extend(response.set_area(arf, rmf)?);
    }
    Ok(Loaded {
        value: response,
        warnings,
    })
}
