//! XML `.vtu` files: arrays as text, as base64, or appended, with or without zlib compression.

mod size;

use std::borrow::Cow;
use std::cell::Cell;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use roxmltree::{Document, Node};

pub(super) use size::check as check_size;

use super::grid::Grid;
use crate::binary::{Kind, Scalar};
use crate::error::{FormatError, Result, excerpt};
use crate::text::MAX_FILE_BYTES;

/// VTK nests its elements 7 deep. The XML parser recurses, so depth must be bounded before it runs.
const MAX_DEPTH: usize = 32;
/// In all binary arrays together.
const MAX_VALUES: usize = MAX_FILE_BYTES as usize / 8;

type Cause<T> = std::result::Result<T, String>;

struct Arrays<'a> {
    file: &'a Path,
    /// The type of the lengths that precede binary data.
    length: Scalar,
    compressed: bool,
    appended: &'a [u8],
    appended_as_base64: bool,
    /// How many more values the file's arrays may expand to.
    values_left: Cell<usize>,
}

pub(super) fn parse(bytes: &[u8], file: &Path) -> Result<Grid> {
    let (xml, appended) = split_appended(bytes);
    check_depth(&xml, file)?;
    let document = Document::parse(&xml)
        .map_err(|error| FormatError::new(file, format!("damaged or incomplete XML: {error}")))?;
    let root = document.root_element();
    Arrays::new(root, appended, file)?.grid(only_piece(root, file)?)
}

fn only_piece<'a, 'xml>(root: Node<'a, 'xml>, file: &Path) -> Result<Node<'a, 'xml>> {
    let pieces: Vec<Node> = children(root, "UnstructuredGrid")
        .flat_map(|grid| children(grid, "Piece"))
        .collect();
    let [piece] = pieces[..] else {
        return Err(error(
            file,
            root,
            format!(
                "the grid has {} pieces, expected one; merge them with Clean to Grid in ParaView",
                pieces.len()
            ),
        ));
    };
    Ok(piece)
}

fn too_many_values() -> String {
    format!("the binary arrays have more than the limit of {MAX_VALUES} values")
}

fn words<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    let texts = node
        .children()
        .filter(Node::is_text)
        .filter_map(|child| child.text());
    texts.flat_map(str::split_ascii_whitespace)
}

fn arrays_in<'a, 'xml>(
    piece: Node<'a, 'xml>,
    section: &'static str,
) -> impl Iterator<Item = Node<'a, 'xml>> {
    children(piece, section).flat_map(|section| children(section, "DataArray"))
}

fn find_array<'a, 'xml>(piece: Node<'a, 'xml>, name: &str) -> Option<Node<'a, 'xml>> {
    match name {
        "points" => arrays_in(piece, "Points").next(),
        _ => arrays_in(piece, "Cells").find(|node| node.attribute("Name") == Some(name)),
    }
}

/// The named arrays of one component for each cell.
fn cell_arrays<'a, 'xml>(piece: Node<'a, 'xml>) -> impl Iterator<Item = (&'a str, Node<'a, 'xml>)> {
    arrays_in(piece, "CellData")
        .filter(|node| {
            node.attribute("NumberOfComponents")
                .is_none_or(|count| count.trim() == "1")
        })
        .filter_map(|node| Some((node.attribute("Name")?, node)))
}

/// The arrays that [`Arrays::grid`] reads.
fn used_arrays<'a, 'xml>(piece: Node<'a, 'xml>) -> impl Iterator<Item = Node<'a, 'xml>> {
    (["points", "connectivity", "offsets", "types"].into_iter())
        .filter_map(move |name| find_array(piece, name))
        .chain(cell_arrays(piece).map(|(_, node)| node))
}

fn children<'a, 'xml>(
    node: Node<'a, 'xml>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'xml>> {
    node.children()
        .filter(move |child| child.has_tag_name(name))
}

fn error(file: &Path, node: Node, cause: String) -> FormatError {
    FormatError::new(file, cause)
        .on_line(node.document().text_pos_at(node.range().start).row as usize)
}

/// Appended data are not XML: this gives the document without them, and the bytes after their leading `_`.
fn split_appended(bytes: &[u8]) -> (Cow<'_, str>, &[u8]) {
    const TAG: &[u8] = b"<AppendedData";
    let tag = bytes.windows(TAG.len()).position(|window| window == TAG);
    match tag.and_then(|tag| Some(tag + bytes[tag..].iter().position(|&byte| byte == b'_')?)) {
        Some(mark) => (
            format!(
                "{}</AppendedData></VTKFile>",
                String::from_utf8_lossy(&bytes[..mark])
            )
            .into(),
            &bytes[mark + 1..],
        ),
        None => (String::from_utf8_lossy(bytes), &[]),
    }
}

fn check_depth(xml: &str, file: &Path) -> Result<()> {
    let (mut depth, mut rest) = (0usize, xml);
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find(|(start, _)| tag.starts_with(start));
        if let Some((start, end)) = skipped {
            rest = tag[start.len()..]
                .split_once(end)
                .map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|c: char| {
            match quote {
                None if c == '"' || c == '\'' => quote = Some(c),
                Some(open) if c == open => quote = None,
                _ => {}
            }
            quote.is_none() && c == '>'
        });
        let Some(end) = end else { break };
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!tag[..end].ends_with('/'))
        };
        if depth > MAX_DEPTH {
            let cause = format!("XML elements nest deeper than the limit of {MAX_DEPTH}");
            return Err(FormatError::new(file, cause));
        }
        rest = &tag[end..];
    }
    Ok(())
}

impl<'a> Arrays<'a> {
    fn new(root: Node, appended: &'a [u8], file: &'a Path) -> Result<Self> {
        if root.attribute("type") != Some("UnstructuredGrid") {
            return Err(error(
                file,
                root,
                "expected a VTKFile of the type UnstructuredGrid (.vtu)".into(),
            ));
        }
        let compressor = root.attribute("compressor").filter(|name| !name.is_empty());
        if let Some(other) = compressor.filter(|&name| name != "vtkZLibDataCompressor") {
            return Err(error(
                file,
                root,
                format!(
                    "{} is not read; save the file with zlib or no compression",
                    excerpt(other)
                ),
            ));
        }
        Ok(Self {
            file,
            length: Scalar {
                kind: Kind::Unsigned,
                bytes: if root.attribute("header_type") == Some("UInt64") {
                    8
                } else {
                    4
                },
                big_endian: root.attribute("byte_order") == Some("BigEndian"),
            },
            compressed: compressor.is_some(),
            appended,
            appended_as_base64: children(root, "AppendedData")
                .any(|node| node.attribute("encoding") == Some("base64")),
            values_left: Cell::new(MAX_VALUES),
        })
    }

    fn grid(&self, piece: Node) -> Result<Grid> {
        let count = |name: &str| {
            let count = piece
                .attribute(name)
                .and_then(|text| text.trim().parse::<usize>().ok());
            count.ok_or_else(|| error(self.file, piece, format!("the piece has no valid {name}")))
        };
        let (points, cells) = (count("NumberOfPoints")?, count("NumberOfCells")?);
        let required = |name: &str, length: Option<usize>| {
            let node = find_array(piece, name);
            self.read(
                node.ok_or_else(|| {
                    error(
                        self.file,
                        piece,
                        format!("the piece has no array of {name}"),
                    )
                })?,
                length,
            )
        };
        let mut grid = Grid {
            coordinates: required("points", Some(points.saturating_mul(3)))?,
            connectivity: required("connectivity", None)?,
            ends: required("offsets", Some(cells))?,
            types: required("types", Some(cells))?,
            ..Grid::default()
        };
        for (name, node) in cell_arrays(piece).filter(|&(_, node)| self.scalar(node).is_some()) {
            grid.arrays
                .insert(name.to_owned(), self.read(node, Some(cells))?);
        }
        Ok(grid)
    }

    fn scalar(&self, node: Node) -> Option<Scalar> {
        let name = node.attribute("type")?;
        let (kind, bits) = [
            ("Float", Kind::Float),
            ("Int", Kind::Signed),
            ("UInt", Kind::Unsigned),
        ]
        .into_iter()
        .find_map(|(start, kind)| Some((kind, name.strip_prefix(start)?.parse::<usize>().ok()?)))?;
        let known = matches!(
            (kind, bits),
            (_, 32 | 64) | (Kind::Signed | Kind::Unsigned, 8 | 16)
        );
        known.then_some(Scalar {
            kind,
            bytes: bits / 8,
            big_endian: self.length.big_endian,
        })
    }

    fn read(&self, node: Node, length: Option<usize>) -> Result<Vec<f64>> {
        let values = self.values(node).and_then(|values| match length {
            Some(length) if length != values.len() => {
                Err(format!("it has {} values, expected {length}", values.len()))
            }
            _ => Ok(values),
        });
        values.map_err(|cause| {
            error(
                self.file,
                node,
                format!(
                    "array {}: {cause}",
                    excerpt(node.attribute("Name").unwrap_or("Points"))
                ),
            )
        })
    }

    fn values(&self, node: Node) -> Cause<Vec<f64>> {
        let scalar = self.scalar(node).ok_or("its type is not a number")?;
        let words = words(node);
        let bytes = match node.attribute("format") {
            Some("ascii") | None => {
                return words
                    .map(|word| {
                        word.parse()
                            .map_err(|_| format!("{} is not a number", excerpt(word)))
                    })
                    .collect();
            }
            Some("binary") => self.unpack(
                Source::new(words.collect::<String>().as_bytes(), true),
                scalar,
            )?,
            Some("appended") => {
                let data = node
                    .attribute("offset")
                    .and_then(|offset| self.appended.get(offset.trim().parse::<usize>().ok()?..));
                self.unpack(
                    Source::new(
                        data.ok_or("its offset lies outside the appended data")?,
                        self.appended_as_base64,
                    ),
                    scalar,
                )?
            }
            Some(other) => return Err(format!("the format {} is not known", excerpt(other))),
        };
        Ok(scalar.values(&bytes))
    }

    /// Plain data follow their length. Compressed data follow the number of blocks, the size of a full block and of
    /// the last one, and each block's compressed size.
    fn blocks(&self, source: &mut Source) -> Cause<Blocks> {
        let mut length = || source.length(self.length);
        let (count, full, last) = match self.compressed {
            true => (length()?, length()?, length()?),
            false => (1, length()?, 0),
        };
        let last = if last == 0 { full } else { last };
        Ok(Blocks { count, full, last })
    }

    fn unpack(&self, mut source: Source, scalar: Scalar) -> Cause<Vec<u8>> {
        let blocks = self.blocks(&mut source)?;
        let left = self
            .values_left
            .get()
            .checked_sub(blocks.bytes() / scalar.bytes);
        self.values_left.set(left.ok_or_else(too_many_values)?);
        let Blocks { count, full, last } = blocks;
        if !self.compressed {
            return source.take(full);
        }
        let packed_sizes = (0..count)
            .map(|_| source.length(self.length))
            .collect::<Cause<Vec<_>>>()?;
        let mut bytes = Vec::new();
        for (block, packed_size) in packed_sizes.into_iter().enumerate() {
            let size = if block + 1 == count { last } else { full };
            let packed = source.take(packed_size)?;
            let unpacked = flate2::bufread::ZlibDecoder::new(&packed[..])
                .take(size as u64 + 1)
                .read_to_end(&mut bytes);
            if unpacked.ok() != Some(size) {
                return Err("its compressed data are damaged".into());
            }
        }
        Ok(bytes)
    }
}

/// The unpacked sizes of an array's blocks, in bytes.
struct Blocks {
    count: usize,
    full: usize,
    last: usize,
}

impl Blocks {
    fn bytes(&self) -> usize {
        let before_last = self.count.checked_sub(1);
        before_last.map_or(0, |count| {
            self.full.saturating_mul(count).saturating_add(self.last)
        })
    }
}

/// Bytes, raw or in base64. Writers differ in whether they encode lengths and data together or apart, so padding may come anywhere.
struct Source<'a> {
    data: &'a [u8],
    base64: bool,
    /// Decoded, but not yet taken.
    spare: Vec<u8>,
}

impl<'a> Source<'a> {
    fn new(data: &'a [u8], base64: bool) -> Self {
        Self {
            data,
            base64,
            spare: Vec::new(),
        }
    }

    fn length(&mut self, scalar: Scalar) -> Cause<usize> {
        Ok(scalar.value(&self.take(scalar.bytes)?) as usize)
    }

    fn take(&mut self, count: usize) -> Cause<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.spare);
        while bytes.len() < count {
            let missing = count - bytes.len();
            let length = if self.base64 {
                missing.div_ceil(3).saturating_mul(4)
            } else {
                missing
            };
            let (mut run, _) = self
                .data
                .split_at_checked(length)
                .ok_or("its data end too early")?;
            if self.base64 {
                run = &run[..run
                    .iter()
                    .position(|&byte| byte == b'=')
                    .map_or(length, |padding| (padding / 4 + 1) * 4)];
                base64::engine::general_purpose::STANDARD
                    .decode_vec(run, &mut bytes)
                    .map_err(|_| "its base64 data are damaged")?;
            } else {
                bytes.extend_from_slice(run);
            }
            self.data = &self.data[run.len()..];
        }
        self.spare = bytes.split_off(count);
        Ok(bytes)
    }
}
