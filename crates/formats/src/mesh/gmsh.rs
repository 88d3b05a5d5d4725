//! gmsh's `.msh` files, versions 2 and 4.1, in ASCII or binary.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::scanner::Scanner;
use super::{Content, other_volume_element};
use crate::binary::{Kind, Scalar};
use crate::error::{FormatError, Result, excerpt};
use crate::preview::Preview;

const MAX_VIEWS: usize = 256;

/// The dimension and the number of an entity or a physical group.
type Tag = (usize, usize);

struct Reader<'a> {
    scanner: Scanner<'a>,
    version_4: bool,
    int: Scalar,
    size: Scalar,
    real: Scalar,
    names: HashMap<Tag, String>,
    groups_of_entity: HashMap<Tag, Vec<usize>>,
    point_of_node: HashMap<usize, u32>,
    cell_of_element: HashMap<usize, u32>,
    /// Version 2 repeats an element for each of its physical groups.
    cell_of_corners: HashMap<[u32; 4], u32>,
    domains: BTreeMap<usize, Vec<u32>>,
    face_groups: BTreeMap<usize, Vec<[u32; 3]>>,
    content: Content,
}

pub(super) fn parse(bytes: &[u8], file: &Path) -> Result<Content> {
    let mut reader = Reader::new(Scanner::new(bytes, file))?;
    while !reader.scanner.peek().is_empty() {
        let word = reader.scanner.word()?;
        let Some(section) = word.strip_prefix('$') else {
            return Err(reader.scanner.error(format!(
                "expected a section such as $Nodes, found {}",
                excerpt(word)
            )));
        };
        reader.scanner.rest_of_line();
        let end = format!("$End{section}");
        match (section, reader.version_4) {
            ("PhysicalNames", _) => reader.physical_names()?,
            ("Entities", true) => reader.entities()?,
            ("Nodes", true) => reader.nodes_4()?,
            ("Nodes", false) => reader.nodes_2()?,
            ("Elements", true) => reader.elements_4()?,
            ("Elements", false) => reader.elements_2()?,
            ("ElementData", _) => reader.element_data()?,
            ("PartitionedEntities" | "ParametricNodes", _) => {
                return Err(reader.scanner.error(format!("${section} is not read; save the mesh without partitions and parametric coordinates")));
            }
            _ => {
                reader.scanner.skip_past(&end)?;
                continue;
            }
        }
        reader.scanner.expect(&end)?;
    }
    Ok(reader.finish())
}

/// Counts the views by their headers, since each takes memory for every cell.
pub(super) fn check_views(preview: &mut Preview, file: &Path) -> Result<()> {
    let mut names = HashSet::new();
    while preview.skip_past(b'$') {
        let Some(header) = preview.peek(1024).strip_prefix(b"ElementData") else {
            continue;
        };
        if let Ok((name, 1, _)) = view_header(&mut Scanner::new(header, file)) {
            names.insert(name);
        }
        if names.len() > MAX_VIEWS {
            return Err(FormatError::new(file, too_many_views()).on_line(preview.line()));
        }
    }
    Ok(())
}

fn too_many_views() -> String {
    format!("more than the limit of {MAX_VIEWS} views")
}

/// The name of a view, and its numbers of components and of elements.
fn view_header(scanner: &mut Scanner) -> Result<(String, usize, usize)> {
    let mut name = None;
    for _ in 0..scanner.count()? {
        if scanner.peek().is_empty() {
            return Err(scanner.ended());
        }
        name.get_or_insert(scanner.line().trim_matches('"').to_owned());
    }
    (0..scanner.count()?).try_for_each(|_| scanner.number().map(drop))?;
    let integers = (0..scanner.count()?)
        .map(|_| count_line(scanner))
        .collect::<Result<Vec<_>>>()?;
    match integers[..] {
        [_, components, count, ..] => Ok((name.unwrap_or_default(), components, count)),
        _ => Err(scanner.error(
            "$ElementData needs a time step, a number of components and a number of elements",
        )),
    }
}

/// A count that is text even in a binary file.
fn count_line(scanner: &mut Scanner) -> Result<usize> {
    let count = scanner.count()?;
    scanner.rest_of_line();
    Ok(count)
}

impl<'a> Reader<'a> {
    fn new(mut scanner: Scanner<'a>) -> Result<Self> {
        scanner.skip_past("$MeshFormat")?;
        let (version, binary, size_bytes) =
            (scanner.number()?, scanner.count()? == 1, scanner.count()?);
        if !((2.0..3.0).contains(&version) || version == 4.1) || ![4, 8].contains(&size_bytes) {
            return Err(scanner.error(format!("version {version} with {size_bytes}-byte numbers is not read; save the mesh as version 2.2 or 4.1")));
        }
        scanner.rest_of_line();
        // A binary file shows its byte order by the integer 1.
        let big_endian = binary && scanner.take(4)? == [0, 0, 0, 1];
        scanner.expect("$EndMeshFormat")?;
        scanner.binary = binary;
        let scalar = |kind, bytes| Scalar {
            kind,
            bytes,
            big_endian,
        };
        Ok(Self {
            scanner,
            version_4: version == 4.1,
            int: scalar(Kind::Signed, 4),
            size: scalar(Kind::Unsigned, size_bytes),
            real: scalar(Kind::Float, 8),
            names: HashMap::new(),
            groups_of_entity: HashMap::new(),
            point_of_node: HashMap::new(),
            cell_of_element: HashMap::new(),
            cell_of_corners: HashMap::new(),
            domains: BTreeMap::new(),
            face_groups: BTreeMap::new(),
            content: Content::default(),
        })
    }

    fn int(&mut self) -> Result<usize> {
        self.scanner.index(self.int)
    }

    fn size(&mut self) -> Result<usize> {
        self.scanner.index(self.size)
    }

    /// The sign of a physical tag gives an orientation, which does not matter here.
    fn tags(&mut self, count: usize) -> Result<Vec<usize>> {
        Ok(self
            .scanner
            .values(self.int, count)?
            .into_iter()
            .map(|tag| tag.abs() as usize)
            .collect())
    }

    fn physical_names(&mut self) -> Result<()> {
        for _ in 0..self.scanner.count()? {
            let tag = (self.scanner.count()?, self.scanner.count()?);
            let name = self.scanner.rest_of_line().trim_matches('"').to_owned();
            if !name.trim().is_empty() {
                self.names.insert(tag, name);
            }
        }
        Ok(())
    }

    fn entities(&mut self) -> Result<()> {
        let counts = [self.size()?, self.size()?, self.size()?, self.size()?];
        for (dimension, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let tag = self.int()?;
                self.scanner
                    .values(self.real, if dimension == 0 { 3 } else { 6 })?;
                let groups = self.size().and_then(|count| self.tags(count))?;
                self.groups_of_entity.insert((dimension, tag), groups);
                if dimension > 0 {
                    self.size().and_then(|bounds| self.tags(bounds))?;
                }
            }
        }
        Ok(())
    }

    fn node(&mut self, node: usize) -> Result<()> {
        let point = [
            self.scanner.value(self.real)?,
            self.scanner.value(self.real)?,
            self.scanner.value(self.real)?,
        ];
        if !point.iter().all(|coordinate| coordinate.is_finite()) {
            return Err(self
                .scanner
                .error(format!("node {node} has a coordinate that is not finite")));
        }
        if self
            .point_of_node
            .insert(node, self.content.points.len() as u32)
            .is_some()
        {
            return Err(self.scanner.error(format!("node {node} is defined twice")));
        }
        self.content.points.push(point);
        Ok(())
    }

    fn nodes_2(&mut self) -> Result<()> {
        let count = self.scanner.count()?;
        self.scanner.limited(count, "nodes")?;
        self.scanner.rest_of_line();
        (0..count).try_for_each(|_| self.int().and_then(|node| self.node(node)))
    }

    /// The number of blocks in a section of version 4. The total and the range of tags that follow it are not needed.
    fn block_count(&mut self) -> Result<usize> {
        let blocks = self.size()?;
        self.scanner.values(self.size, 3)?;
        Ok(blocks)
    }

    fn nodes_4(&mut self) -> Result<()> {
        for _ in 0..self.block_count()? {
            let (dimension, _entity, parametric, count) =
                (self.int()?, self.int()?, self.int()? == 1, self.size()?);
            self.scanner
                .limited(self.content.points.len() + count, "nodes")?;
            for node in (0..count)
                .map(|_| self.size())
                .collect::<Result<Vec<_>>>()?
            {
                self.node(node)?;
                self.scanner
                    .values(self.real, if parametric { dimension } else { 0 })?;
            }
        }
        Ok(())
    }

    fn elements_2(&mut self) -> Result<()> {
        let mut left = count_line(&mut self.scanner)?;
        self.scanner.limited(left, "elements")?;
        while left > 0 {
            // A binary file states the type and the number of tags once for a run of elements.
            let run = if self.scanner.binary {
                Some([self.int()?, self.int()?, self.int()?])
            } else {
                None
            };
            let length = run.map_or(1, |[_, length, _]| length);
            left = left.checked_sub(length).ok_or_else(|| {
                self.scanner
                    .error("more elements than the section announces")
            })?;
            for _ in 0..length {
                let element = self.int()?;
                let (kind, tag_count) = match run {
                    Some([kind, _, tag_count]) => (kind, tag_count),
                    None => (self.int()?, self.int()?),
                };
                let tags = self.tags(tag_count)?;
                self.element(element, kind, &tags[..tags.len().min(1)])?;
            }
        }
        Ok(())
    }

    fn elements_4(&mut self) -> Result<()> {
        let mut all = 0_usize;
        for _ in 0..self.block_count()? {
            let (entity, kind, count) = ((self.int()?, self.int()?), self.int()?, self.size()?);
            all = all.saturating_add(count);
            self.scanner.limited(all, "elements")?;
            let groups = self
                .groups_of_entity
                .get(&entity)
                .cloned()
                .unwrap_or_default();
            (0..count).try_for_each(|_| {
                self.size()
                    .and_then(|element| self.element(element, kind, &groups))
            })?;
        }
        Ok(())
    }

    /// Reads the nodes of an element. Its corners come first, whatever its order.
    fn element(&mut self, element: usize, kind: usize, groups: &[usize]) -> Result<()> {
        let offset = (!self.scanner.binary).then(|| self.scanner.offset());
        let (shape, nodes) = element_type(kind)
            .map_err(|cause| self.scanner.error(format!("element {element}: {cause}")))?;
        let mut corners = [0; 4];
        for position in 0..nodes {
            let node = if self.version_4 {
                self.size()?
            } else {
                self.int()?
            };
            let Some(&point) = self.point_of_node.get(&node) else {
                return Err(self.scanner.error(format!(
                    "element {element} uses node {node}, which is not defined"
                )));
            };
            if let Some(corner) = corners.get_mut(position) {
                *corner = point;
            }
        }
        if !self.scanner.binary && !self.scanner.at_line_end() {
            return Err(self.scanner.error_at(
                offset.unwrap_or(0),
                format!("element {element} should have {nodes} nodes"),
            ));
        }
        let groups = groups.iter().filter(|&&group| group != 0);
        match shape {
            Shape::Triangle => groups.for_each(|&group| {
                self.face_groups
                    .entry(group)
                    .or_default()
                    .push([corners[0], corners[1], corners[2]])
            }),
            Shape::Tetrahedron => {
                let next = self.content.tetrahedra.len() as u32;
                let cell = if self.version_4 {
                    next
                } else {
                    *self.cell_of_corners.entry(corners).or_insert(next)
                };
                if cell == next {
                    self.content.tetrahedra.push(corners);
                    self.content.origins.push((element, offset));
                }
                self.cell_of_element.insert(element, cell);
                groups.for_each(|&group| self.domains.entry(group).or_default().push(cell));
            }
            Shape::Other => {}
        }
        Ok(())
    }

    /// A view with one value for each element becomes a cell array; a later time step replaces an earlier one.
    fn element_data(&mut self) -> Result<()> {
        let (name, components, count) = view_header(&mut self.scanner)?;
        let (arrays, cells) = (&self.content.cell_arrays, self.content.tetrahedra.len());
        if components == 1 && arrays.len() == MAX_VIEWS && !arrays.contains_key(&name) {
            return Err(self.scanner.error(too_many_views()));
        }
        let mut array = self.content.cell_arrays.remove(&name).unwrap_or_default();
        array.resize(cells, f64::NAN);
        for _ in 0..count {
            let element = self.int()?;
            if let (&[value], Some(&cell)) = (
                &self.scanner.values(self.real, components)?[..],
                self.cell_of_element.get(&element),
            ) {
                array[cell as usize] = value;
            }
        }
        if components == 1 {
            self.content.cell_arrays.insert(name, array);
        }
        Ok(())
    }

    fn finish(mut self) -> Content {
        let name = |tag: Tag| {
            self.names
                .get(&tag)
                .cloned()
                .unwrap_or_else(|| tag.1.to_string())
        };
        for (group, cells) in self.domains {
            self.content
                .domains
                .entry(name((3, group)))
                .or_default()
                .extend(cells);
        }
        for (group, faces) in self.face_groups {
            self.content
                .face_groups
                .entry(name((2, group)))
                .or_default()
                .extend(faces);
        }
        self.content
            .cell_arrays
            .values_mut()
            .for_each(|array| array.resize(self.content.tetrahedra.len(), f64::NAN));
        self.content
    }
}

enum Shape {
    Triangle,
    Tetrahedron,
    /// Points, lines and quadrangles.
    Other,
}

/// The shape and the node count of gmsh's element types, up to the fifth order.
fn element_type(kind: usize) -> std::result::Result<(Shape, usize), String> {
    const TYPES: [(&[usize], &[usize]); 3] = [
        (
            &[2, 9, 20, 21, 22, 23, 24, 25],
            &[3, 6, 9, 10, 12, 15, 15, 21],
        ),
        (&[4, 11, 29, 30, 31], &[4, 10, 20, 35, 56]),
        (
            &[15, 1, 8, 26, 27, 28, 3, 10, 16],
            &[1, 2, 3, 4, 5, 6, 4, 9, 8],
        ),
    ];
    let mut shapes = [Shape::Triangle, Shape::Tetrahedron, Shape::Other]
        .into_iter()
        .zip(TYPES);
    let known = shapes.find_map(|(shape, (kinds, nodes))| {
        Some((shape, nodes[kinds.iter().position(|&known| known == kind)?]))
    });
    known.ok_or_else(|| match kind {
        5 | 12 | 17 | 92 | 93 => other_volume_element("hexahedra"),
        6 | 13 | 18 => other_volume_element("prisms"),
        7 | 14 | 19 => other_volume_element("pyramids"),
        _ => other_volume_element(&format!("elements of type {kind}")),
    })
}
