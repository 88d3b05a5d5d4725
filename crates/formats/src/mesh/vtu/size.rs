//! Refuses a `.vtu` file by the sizes that its binary arrays announce, before any is unpacked.

use std::path::Path;

use roxmltree::Document;

use super::{
    Arrays, MAX_VALUES, Source, check_depth, only_piece, too_many_values, used_arrays, words,
};
use crate::error::{FormatError, Result};
use crate::mesh::check_count;
use crate::preview::Preview;

/// Enough for a tag and the first lengths of its data.
const KEPT_BYTES: usize = 1024;
/// A file with more tags than fit here is left to the reader proper.
const MOST_OUTLINE_BYTES: usize = 16 << 20;
/// Three lengths of 8 bytes in base64.
const LENGTHS_BYTES: usize = 64;

pub(in crate::mesh) fn check(preview: &mut Preview, file: &Path) -> Result<()> {
    let outline = outline(preview);
    if let Err(error) = check_depth(&outline, file) {
        // That of a sound file is too deep if it is UTF-16, or if a long comment has lost its end.
        let is_doubtful = outline.starts_with("<\0") || outline.contains("<!");
        return if is_doubtful { Ok(()) } else { Err(error) };
    }
    let Ok(document) = Document::parse(&outline) else {
        return Ok(());
    };
    let root = document.root_element();
    let (Ok(arrays), Ok(piece)) = (Arrays::new(root, &[], file), only_piece(root, file)) else {
        return Ok(());
    };
    for (name, what) in [("NumberOfPoints", "points"), ("NumberOfCells", "cells")] {
        let count = piece
            .attribute(name)
            .and_then(|text| text.trim().parse().ok());
        check_count(count.unwrap_or(0), what).map_err(|cause| FormatError::new(file, cause))?;
    }
    let (mut sizes, mut appended) = (Vec::new(), Vec::new());
    for (node, scalar) in used_arrays(piece).filter_map(|node| Some((node, arrays.scalar(node)?))) {
        let offset = node
            .attribute("offset")
            .and_then(|text| text.trim().parse::<u64>().ok());
        match (node.attribute("format"), offset) {
            (Some("binary"), _) => {
                let start: String = words(node).collect();
                sizes.push((
                    arrays.blocks(&mut Source::new(start.as_bytes(), true)),
                    scalar,
                ));
            }
            (Some("appended"), Some(offset)) => appended.push((offset, scalar)),
            _ => {}
        }
    }
    appended.sort_by_key(|&(offset, _)| offset);
    let mut reached = 0;
    for (offset, scalar) in appended {
        preview.skip(offset - std::mem::replace(&mut reached, offset));
        let mut source = Source::new(preview.peek(LENGTHS_BYTES), arrays.appended_as_base64);
        sizes.push((arrays.blocks(&mut source), scalar));
    }
    let counts = (sizes.into_iter())
        .map(|(blocks, scalar)| blocks.map_or(0, |blocks| blocks.bytes() / scalar.bytes));
    if counts.fold(0, usize::saturating_add) > MAX_VALUES {
        return Err(FormatError::new(file, too_many_values()));
    }
    Ok(())
}

/// The document with only the start of each text. The cursor stops at the first byte of the appended data.
fn outline(preview: &mut Preview) -> String {
    let mut outline = Vec::new();
    while outline.len() < MOST_OUTLINE_BYTES && preview.skip_past(b'<') {
        let start = preview.peek(KEPT_BYTES);
        let is_appended = start.starts_with(b"AppendedData");
        let end = if is_appended { b'_' } else { b'<' };
        outline.push(b'<');
        outline.extend(start.iter().take_while(|&&byte| byte != end));
        if is_appended {
            preview.skip_past(b'_');
            outline.extend(b"</AppendedData></VTKFile>");
            break;
        }
    }
    String::from_utf8_lossy(&outline).into_owned()
}
