//! Refuses a response that is too large to hold by its headers and its counts of channels.

use std::ops::Range;
use std::path::Path;

use super::BLOCK_BYTES;
use super::read::{BinaryTable, Header, MAX_EXTENSIONS, too_many_extensions};
use super::response::{
    GROUP_COST, check_channel_rows, check_element_count, check_energy_rows, stated_channels,
};
use crate::error::Result;
use crate::preview::{Preview, only_limits};

/// Longer headers, rows and lists are left to the reader proper.
const MOST_HELD_BYTES: usize = 64 << 20;

/// `marker` is the column that the tables by energy have: `MATRIX` or `SPECRESP`.
pub(super) fn check(preview: &mut Preview, file: &Path, marker: &str) -> Result<()> {
    if preview.is_held() || preview.peek(9) != b"SIMPLE  =" {
        return Ok(());
    }
    let (mut elements, mut has_bounds) = (0.0, false);
    // Without bounds, the finest matrix gives the number of channels.
    let (mut most_rows, mut channels) = (0, Ok(0));
    for _ in 0..=MAX_EXTENSIONS {
        let Some((header, data_bytes)) = next_header(preview) else {
            return Ok(());
        };
        let end = preview.offset().saturating_add(data_bytes as u64);
        match BinaryTable::without_data(header, file) {
            Some(table) if table.has_column(marker) => {
                check_energy_rows(&table)?;
                if marker == "MATRIX" {
                    only_limits(count_elements(preview, &table, &mut elements))?;
                    if table.rows >= most_rows {
                        (most_rows, channels) = (table.rows, stated_channels(&table));
                    }
                }
            }
            Some(table) if marker == "MATRIX" && !has_bounds && table.has_column("E_MIN") => {
                has_bounds = true;
                check_channel_rows(&table)?;
            }
            _ => {}
        }
        preview.skip(end.saturating_sub(preview.offset()));
        if preview.peek(8) != b"XTENSION" {
            return if has_bounds {
                Ok(())
            } else {
                channels.map(drop)
            };
        }
    }
    Err(too_many_extensions(file))
}

/// Moves past a header, and gives it with the length of its data and their padding.
fn next_header(preview: &mut Preview) -> Option<(Header, usize)> {
    let mut lengths = (0..12).map(|doublings| BLOCK_BYTES << doublings);
    let (header, bytes) = lengths.find_map(|length| Header::parse(preview.peek(length)))?;
    preview.skip(bytes.next_multiple_of(BLOCK_BYTES) as u64);
    let data_bytes = header.data_bytes()?.checked_next_multiple_of(BLOCK_BYTES)?;
    Some((header, data_bytes))
}

/// Adds to `count` what the rows of a matrix announce. The cursor is at its first row.
fn count_elements(preview: &mut Preview, table: &BinaryTable, count: &mut f64) -> Result<()> {
    let (groups, lengths) = (table.column("N_GRP")?, table.column("N_CHAN")?);
    let (Some(heap), ..=MOST_HELD_BYTES) = (table.heap_start(), table.row_bytes) else {
        return Ok(());
    };
    let heap = preview.offset().saturating_add(heap as u64);
    let mut add = |bytes: &[u8], row: usize| {
        let costs = lengths
            .numbers(bytes)
            .map(|length| length.max(0.0) + GROUP_COST);
        *count += costs.sum::<f64>();
        check_element_count(*count, table, row)
    };
    let mut lists: Vec<(Range<usize>, usize)> = Vec::new();
    for row in 0..table.rows {
        let bytes = preview.peek(table.row_bytes);
        if bytes.len() < table.row_bytes || groups.is_in_heap() {
            return Ok(());
        }
        let used = groups.numbers(groups.field(bytes)).next().unwrap_or(0.0) as usize;
        let used_bytes = used.saturating_mul(lengths.value_bytes());
        let field = lengths.field(bytes);
        if !lengths.is_in_heap() {
            add(&field[..used_bytes.min(field.len())], row)?;
        } else if let Some(list) = lengths.list(field) {
            lists.push((list.start..list.start + used_bytes.min(list.len()), row));
        }
        preview.skip(table.row_bytes as u64);
    }
    // The cursor cannot go back.
    lists.sort_unstable_by_key(|(list, _)| list.start);
    for (list, row) in lists.into_iter().filter(|(list, _)| !list.is_empty()) {
        let Some(leap) = heap
            .saturating_add(list.start as u64)
            .checked_sub(preview.offset())
        else {
            break;
        };
        preview.skip(leap);
        add(preview.peek(list.len().min(MOST_HELD_BYTES)), row)?;
    }
    Ok(())
}
