//! Legacy `.vtk` files, versions 2.0 to 5.1, in ASCII or binary.

use std::path::Path;

use super::grid::Grid;
use super::scanner::Scanner;
use crate::binary::{Kind, Scalar, whole};
use crate::error::{Result, excerpt};

struct Reader<'a> {
    scanner: Scanner<'a>,
    grid: Grid,
    /// The number of points or cells that the present attributes belong to.
    tuples: usize,
    on_points: bool,
}

pub(super) fn parse(bytes: &[u8], file: &Path) -> Result<Grid> {
    let mut scanner = Scanner::new(bytes, file);
    if !scanner.line().to_lowercase().contains("vtk datafile") {
        return Err(scanner.error("expected `# vtk DataFile Version`, or a gmsh or .vtu file"));
    }
    let _title = scanner.rest_of_line();
    if scanner.peek().eq_ignore_ascii_case("BINARY") {
        scanner.word()?;
        scanner.binary = true;
    } else {
        scanner.expect("ASCII")?;
    }
    scanner.expect("DATASET")?;
    scanner.expect("UNSTRUCTURED_GRID")?;
    let mut reader = Reader {
        scanner,
        grid: Grid::default(),
        tuples: 0,
        on_points: false,
    };
    while !reader.scanner.peek().is_empty() {
        reader.section()?;
    }
    Ok(reader.grid)
}

impl Reader<'_> {
    fn section(&mut self) -> Result<()> {
        let word = self.scanner.word()?;
        match word.to_uppercase().as_str() {
            "POINTS" => {
                let (count, kind) = (self.scanner.count()?, self.scanner.word()?);
                self.scanner.limited(count, "points")?;
                self.grid.coordinates = self.block(kind, count, 3)?;
            }
            "CELLS" => self.cells()?,
            "CELL_TYPES" => {
                self.grid.types = self
                    .scanner
                    .count()
                    .and_then(|count| self.block("int", count, 1))?
            }
            keyword @ ("POINT_DATA" | "CELL_DATA") => {
                (self.tuples, self.on_points) = (self.scanner.count()?, keyword == "POINT_DATA")
            }
            "SCALARS" => {
                let (name, kind) = (self.scanner.word()?, self.scanner.word()?);
                let components = if self.scanner.at_line_end() {
                    1
                } else {
                    self.scanner.count()?
                };
                if self.scanner.peek().eq_ignore_ascii_case("LOOKUP_TABLE") {
                    self.scanner.word().and_then(|_| self.scanner.word())?;
                }
                self.array(name, kind, self.tuples, components)?;
            }
            "FIELD" => {
                self.scanner.word()?;
                for _ in 0..self.scanner.count()? {
                    let name = self.scanner.word()?;
                    if name != "NULL_ARRAY" {
                        let (components, tuples, kind) = (
                            self.scanner.count()?,
                            self.scanner.count()?,
                            self.scanner.word()?,
                        );
                        self.array(name, kind, tuples, components)?;
                    }
                }
            }
            keyword @ ("VECTORS"
            | "NORMALS"
            | "TENSORS"
            | "TENSORS6"
            | "GLOBAL_IDS"
            | "PEDIGREE_IDS"
            | "TEXTURE_COORDINATES") => {
                let name = self.scanner.word()?;
                let components = match keyword {
                    "VECTORS" | "NORMALS" => 3,
                    "TENSORS" => 9,
                    "TENSORS6" => 6,
                    "TEXTURE_COORDINATES" => self.scanner.count()?,
                    _ => 1,
                };
                self.scanner
                    .word()
                    .and_then(|kind| self.array(name, kind, self.tuples, components))?;
            }
            keyword @ ("COLOR_SCALARS" | "LOOKUP_TABLE") => {
                let (_name, count) = (self.scanner.word()?, self.scanner.count()?);
                self.block(
                    "unsigned_char",
                    count,
                    if keyword == "LOOKUP_TABLE" {
                        4
                    } else {
                        self.tuples
                    },
                )?;
            }
            _ => {
                return Err(self.scanner.error(format!(
                    "expected a keyword such as CELLS or SCALARS, found {}; is a count wrong?",
                    excerpt(word)
                )));
            }
        }
        Ok(())
    }

    fn cells(&mut self) -> Result<()> {
        let (count, size) = (self.scanner.count()?, self.scanner.count()?);
        // Version 5: the offsets start with a zero, which the count includes.
        let has_offsets = self.scanner.peek().eq_ignore_ascii_case("OFFSETS");
        self.scanner
            .limited(count.saturating_sub(has_offsets.into()), "cells")?;
        if has_offsets {
            let mut list = |keyword: &str, length: usize| {
                self.scanner.expect(keyword)?;
                self.scanner
                    .word()
                    .and_then(|kind| self.block(kind, length, 1))
            };
            let (offsets, connectivity) = (list("OFFSETS", count)?, list("CONNECTIVITY", size)?);
            (self.grid.ends, self.grid.connectivity) =
                (offsets.into_iter().skip(1).collect(), connectivity);
            return Ok(());
        }
        let list = self.block("int", size, 1)?;
        let mut rest = &list[..];
        for cell in 0..count {
            let split = rest
                .split_first()
                .and_then(|(&length, rest)| rest.split_at_checked(whole(length)?));
            let (points, after) = split.ok_or_else(|| {
                self.scanner.error(format!(
                    "the list of CELLS ends within cell {cell} of {count}"
                ))
            })?;
            self.grid.connectivity.extend(points);
            self.grid.ends.push(self.grid.connectivity.len() as f64);
            rest = after;
        }
        if rest.is_empty() {
            Ok(())
        } else {
            Err(self.scanner.error(format!(
                "the list of CELLS is longer than its {count} cells"
            )))
        }
    }

    fn array(&mut self, name: &str, kind: &str, tuples: usize, components: usize) -> Result<()> {
        if kind.eq_ignore_ascii_case("string") {
            return self.skip_strings(tuples.saturating_mul(components));
        }
        let values = self.block(kind, tuples, components)?;
        if components == 1 && !self.on_points {
            self.grid.arrays.insert(name.replace("%20", " "), values);
        }
        Ok(())
    }

    /// In ASCII each string has a line. In binary it follows its length, whose first two bits say how long that is.
    fn skip_strings(&mut self, count: usize) -> Result<()> {
        self.scanner.rest_of_line();
        for _ in 0..count {
            let first = self.scanner.take(1)?[0];
            if self.scanner.binary {
                let more = self.scanner.take([7, 3, 1, 0][usize::from(first >> 6)])?;
                self.scanner
                    .take(more.iter().fold(usize::from(first & 63), |length, &byte| {
                        length << 8 | usize::from(byte)
                    }))?;
            } else if first != b'\n' {
                self.scanner.rest_of_line();
            }
        }
        self.skip_metadata();
        Ok(())
    }

    /// The values that follow the present line. Binary ones are big-endian.
    fn block(&mut self, kind: &str, tuples: usize, components: usize) -> Result<Vec<f64>> {
        let (kind, bytes) = match kind.to_lowercase().as_str() {
            "float" | "vtktypefloat32" => (Kind::Float, 4),
            "double" | "vtktypefloat64" => (Kind::Float, 8),
            "char" | "signed_char" | "vtktypeint8" => (Kind::Signed, 1),
            "short" | "vtktypeint16" => (Kind::Signed, 2),
            "int" | "vtkidtype" | "vtktypeint32" => (Kind::Signed, 4),
            "long" | "vtktypeint64" => (Kind::Signed, 8),
            "unsigned_char" | "vtktypeuint8" => (Kind::Unsigned, 1),
            "unsigned_short" | "vtktypeuint16" => (Kind::Unsigned, 2),
            "unsigned_int" | "vtktypeuint32" => (Kind::Unsigned, 4),
            "unsigned_long" | "vtktypeuint64" => (Kind::Unsigned, 8),
            _ => {
                return Err(self
                    .scanner
                    .error(format!("arrays of the type {} are not read", excerpt(kind))));
            }
        };
        if self.scanner.binary {
            self.scanner.rest_of_line();
        }
        let values = self.scanner.values(
            Scalar {
                kind,
                bytes,
                big_endian: true,
            },
            tuples.saturating_mul(components),
        )?;
        self.skip_metadata();
        Ok(values)
    }

    /// An array may be followed by notes that end with a blank line.
    fn skip_metadata(&mut self) {
        if self.scanner.peek() == "METADATA" {
            self.scanner.line();
            while !self.scanner.rest_of_line().is_empty() {}
        }
    }
}
