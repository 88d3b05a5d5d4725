//! One mesh in every format: two tetrahedra that share a face, and one triangle on the first.

use std::io::Write;
use std::path::Path;

use base64::Engine;
use photora_formats::haseongpu::{FolderOptions, read_folder};
use photora_formats::{FormatError, MeshFile, read_mesh, write_legacy_vtk, write_vtu};
use photora_medium::Mesh;

use crate::{assert_close, assert_refused, encodings, read_as};

const POINTS: [f64; 15] = [
    0., 0., 0., 10., 0., 0., 0., 10., 0., 0., 0., 10., 10., 10., 10.,
];
const CONNECTIVITY: [i32; 11] = [0, 1, 2, 0, 1, 2, 3, 1, 2, 3, 4];
const EXCITED: [f64; 3] = [0.0, 0.25, 0.5];

/// With sparse node numbers, and the second tetrahedron repeated for a second group.
const GMSH_2: &str = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n3 5 \"a gain\"\n$EndPhysicalNames
$Nodes\n5\n10 0 0 0\n20 10 0 0\n30 0 10 0\n40 0 0 10\n9000000000 10 10 10\n$EndNodes
$Elements\n4\n1 2 2 7 1 10 20 30\n2 4 2 1 1 10 20 30 40\n3 4 2 2 1 20 30 40 9000000000\n4 4 2 5 1 20 30 40 9000000000\n$EndElements
$ElementData\n1\n\"beta\"\n1\n0.0\n3\n0\n1\n2\n2 0.25\n3 0.5\n$EndElementData\n";

/// Sections in which `i`, `s` and `d` mark an int, a size and a double, and `t` a line of text.
fn gmsh(version: &str, sections: &[(&str, &str)], binary: bool) -> Vec<u8> {
    let one = if binary { "\x01\0\0\0\n" } else { "" };
    let mut bytes = format!(
        "$MeshFormat\n{version} {} 8\n{one}$EndMeshFormat\n",
        u8::from(binary)
    )
    .into_bytes();
    let data = (
        "ElementData",
        "t1 t\"beta\" t0 t3 t0 t1 t2 i2 d0.25 i3 d0.5",
    );
    for (name, words) in sections.iter().chain([&data]) {
        writeln!(bytes, "${name}").unwrap();
        for word in words.split_whitespace() {
            match word.split_at(1) {
                ("i", value) if binary => bytes.extend(value.parse::<i32>().unwrap().to_le_bytes()),
                ("s", value) if binary => bytes.extend(value.parse::<u64>().unwrap().to_le_bytes()),
                ("d", value) if binary => bytes.extend(value.parse::<f64>().unwrap().to_le_bytes()),
                (_, value) => writeln!(bytes, "{value}").unwrap(),
            }
        }
        writeln!(bytes, "\n$End{name}").unwrap();
    }
    bytes
}

fn gmsh_2_binary() -> Vec<u8> {
    let nodes = "t5 i1 d0 d0 d0 i2 d10 d0 d0 i3 d0 d10 d0 i4 d0 d0 d10 i5 d10 d10 d10";
    let elements = "t3  i2 i1 i1  i1 i7 i1 i2 i3  i4 i2 i1  i2 i1 i1 i2 i3 i4  i3 i2 i2 i3 i4 i5";
    gmsh("2.2", &[("Nodes", nodes), ("Elements", elements)], true)
}

/// The second tetrahedron is of second order.
fn gmsh_4(binary: bool) -> Vec<u8> {
    let bounds = "d0 d0 d0 d10 d10 d10";
    let entities = format!(
        "s0 s0 s1 s2  i1 {bounds} s1 i7 s0  i1 {bounds} s1 i1 s1 i-1  i2 {bounds} s1 i2 s0"
    );
    let nodes = "s1 s6 s1 s9  i3 i1 i0 s6  s1 s2 s3 s4 s5 s9  d0 d0 d0 d10 d0 d0 d0 d10 d0 d0 d0 d10 d10 d10 d10 d5 d5 d0";
    let elements = "s3 s3 s1 s3  i2 i1 i2 s1 s1 s1 s2 s3  i3 i1 i4 s1 s2 s1 s2 s3 s4  i3 i2 i11 s1 s3 s2 s3 s4 s5 s9 s9 s9 s9 s9 s9";
    gmsh(
        "4.1",
        &[
            ("Entities", &entities),
            ("Comments", "tanything"),
            ("Nodes", nodes),
            ("Elements", elements),
        ],
        binary,
    )
}

fn legacy(version_5: bool, binary: bool) -> Vec<u8> {
    let mut bytes = format!(
        "# vtk DataFile Version 3.0\n\n{}\nDATASET UNSTRUCTURED_GRID\n",
        if binary { "BINARY" } else { "ASCII" }
    )
    .into_bytes();
    let mut block = |head: &str, values: &[f64]| {
        writeln!(bytes, "{head}").unwrap();
        for &value in values {
            match (binary, head.contains("double")) {
                (true, true) => bytes.extend(value.to_be_bytes()),
                (true, false) => bytes.extend((value as i32).to_be_bytes()),
                (false, _) => write!(bytes, "{value} ").unwrap(),
            }
        }
        bytes.push(b'\n');
    };
    block("POINTS 5 double", &POINTS);
    if version_5 {
        block(
            "METADATA\nINFORMATION 0\n\nCELLS 4 11\nOFFSETS int",
            &[0., 3., 7., 11.],
        );
        block("CONNECTIVITY int", &CONNECTIVITY.map(f64::from));
    } else {
        block(
            "CELLS 3 14",
            &[3., 0., 1., 2., 4., 0., 1., 2., 3., 4., 1., 2., 3., 4.],
        );
    }
    block("CELL_TYPES 3", &[5., 10., 10.]);
    block("POINT_DATA 5\nVECTORS place double", &POINTS);
    block(
        "CELL_DATA 3\nSCALARS beta double\nLOOKUP_TABLE default",
        &EXCITED,
    );
    block("FIELD more 1\nCellEntityIds 1 3 int", &[7., 1., 2.]);
    bytes
}

fn vtu(format: &str, base64: bool, compressed: bool) -> Vec<u8> {
    let mut appended = Vec::new();
    let mut array = |name: &str, values: &[f64]| {
        let data: Vec<u8> = values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&data).unwrap();
        let packed = encoder.finish().unwrap();
        let lengths = |lengths: &[usize]| {
            lengths
                .iter()
                .flat_map(|&length| (length as u32).to_le_bytes())
                .collect::<Vec<u8>>()
        };
        let parts = if compressed {
            vec![lengths(&[1, 1 << 15, data.len(), packed.len()]), packed]
        } else {
            vec![[lengths(&[data.len()]), data].concat()]
        };
        let encoded: String = parts
            .iter()
            .map(|part| base64::engine::general_purpose::STANDARD.encode(part))
            .collect();
        let offset = appended.len();
        appended.extend(if base64 {
            encoded.clone().into_bytes()
        } else {
            parts.concat()
        });
        let text = match format {
            "ascii" => values.iter().map(|value| format!("{value} ")).collect(),
            "binary" => encoded,
            _ => String::new(),
        };
        format!(
            r#"<DataArray type="Float64" Name="{name}" format="{format}" offset="{offset}">{text}</DataArray>"#
        )
    };
    let piece = format!(
        "<Points>{}</Points>\n<Cells>{}{}{}</Cells>\n<CellData>{}{}</CellData>",
        array("Points", &POINTS),
        array("connectivity", &CONNECTIVITY.map(f64::from)),
        array("offsets", &[3., 7., 11.]),
        array("types", &[5., 10., 10.]),
        array("beta", &EXCITED),
        array("gmsh:physical", &[7., 1., 2.])
    );
    let compressor = if compressed {
        r#" compressor="vtkZLibDataCompressor""#
    } else {
        ""
    };
    let mut bytes = format!(r#"<VTKFile type="UnstructuredGrid"{compressor}><UnstructuredGrid><Piece NumberOfPoints="5" NumberOfCells="3">{piece}</Piece></UnstructuredGrid>"#).into_bytes();
    if format == "appended" {
        write!(
            bytes,
            r#"<AppendedData encoding="{}"> _"#,
            if base64 { "base64" } else { "raw" }
        )
        .unwrap();
        bytes.extend([&appended[..], b"</AppendedData>"].concat());
    }
    [&bytes[..], b"</VTKFile>"].concat()
}

pub fn samples() -> Vec<Vec<u8>> {
    let mut samples = vec![GMSH_2.into(), gmsh_2_binary(), vtu("ascii", false, false)];
    for choice in [false, true] {
        samples.extend([gmsh_4(choice), legacy(false, choice), legacy(true, choice)]);
        samples.extend([
            vtu("binary", true, choice),
            vtu("appended", true, choice),
            vtu("appended", false, choice),
        ]);
    }
    samples
}

fn read_mm(file: &Path) -> Result<MeshFile, FormatError> {
    read_mesh(file, 0.1)
}

#[test]
fn every_format_gives_the_same_mesh() {
    let legacy_text = String::from_utf8(legacy(true, false)).unwrap();
    for bytes in [samples(), encodings(GMSH_2), encodings(&legacy_text)].concat() {
        let file = read_as(&bytes, read_mm)
            .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(&bytes)));
        assert_eq!(
            (file.cell_array("beta").unwrap().values, file.warnings.len()),
            (vec![0.25, 0.5], 0)
        );
        let mesh = Mesh::Tetrahedra(file.mesh);
        assert_close(
            &(0..mesh.cell_count())
                .map(|cell| mesh.cell_volume_cm3(cell))
                .collect::<Vec<_>>(),
            &[1.0 / 6.0, 1.0 / 3.0],
        );
        assert_eq!(
            (mesh.domain("1"), mesh.domain("2")),
            (Some(&[0][..]), Some(&[1][..]))
        );
        assert_eq!(mesh.face_group("7"), mesh.face_group("bottom"));
    }
}

#[test]
fn long_comments_and_utf16_do_not_deepen_a_vtu_file() {
    let clean = String::from_utf8(vtu("ascii", false, false)).unwrap();
    let long = format!("<!--{}-->", "x".repeat(2000));
    let remarks = format!("<a>{long}</a><!-- -->").repeat(40);
    let text = clean.replace("</VTKFile>", &format!("{remarks}</VTKFile>"));
    let plain = clean.replace("</VTKFile>", &("<a></a>".repeat(40) + "</VTKFile>"));
    let utf16 = Vec::from_iter(plain.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.into_bytes(), utf16] {
        assert_eq!(read_as(bytes, read_mm).unwrap().mesh.tetrahedra().len(), 2);
    }
}

#[test]
fn physical_names_are_kept() {
    let file = read_as(GMSH_2, read_mm).unwrap();
    assert_refused(file.cell_array("betta"), None, "the file has: `beta`");
    assert_eq!(Mesh::Tetrahedra(file.mesh).domain("a gain"), Some(&[1][..]));
}

#[test]
fn faults_are_named() {
    for (from, to, line, cause) in [
        ("2.2 0", "4.0 0", 2, "2.2 or 4.1"),
        ("2 4 2 1 1", "2 5 2 1 1", 19, "hexahedra"),
        ("10 20 30 40", "10 20 30 41", 19, "node 41"),
        ("10 20 30 40", "10 20 30", 20, "node 3"),
        ("10 20 30 40", "10 20 30 30", 19, "element 2"),
        ("30 0 10 0", "30 0 ten 0", 12, "`ten`"),
        ("30 0 10 0", "20 0 10 0", 12, "twice"),
        ("$Nodes\n5", "$Nodes\n40000000", 15, "$EndNodes"),
    ] {
        assert_refused(
            read_as(GMSH_2.replace(from, to), read_mm),
            Some(line),
            cause,
        );
    }
    let legacy_text = String::from_utf8(legacy(false, false)).unwrap();
    assert_refused(
        read_as(legacy_text.replace("5 10 10", "5 10 13"), read_mm),
        None,
        "wedges",
    );
    assert_refused(
        read_as(legacy_text.replace("5 10 10", "5 9 9"), read_mm),
        None,
        "no tetrahedra",
    );
    assert_refused(
        read_as(legacy_text.replace("1 2 3 4 \n", "1 2 3 5 \n"), read_mm),
        None,
        "cell 2: uses point 5",
    );
    assert_refused(read_as("<a>".repeat(100_000), read_mm), None, "nest");
    assert_refused(read_as("solid cube", read_mm), None, "expected a mesh");
}

#[test]
fn parts_that_touch_without_sharing_points_get_a_warning() {
    let apart = GMSH_2
        .replace("$Nodes\n5", "$Nodes\n6\n21 10 0 0")
        .replace("1 20 30 40", "1 21 30 40");
    assert!(read_as(apart, read_mm).unwrap().warnings[0].contains("(10, 0, 0)"));
}

#[test]
fn written_grids_read_back() {
    let mesh = Mesh::Tetrahedra(read_as(GMSH_2, read_mm).unwrap().mesh);
    let file = tempfile::NamedTempFile::new().unwrap();
    write_vtu(
        file.path(),
        &mesh,
        &[("flux", &[0.0; 5])],
        &[("<a & \"b\">", &[1.5, 2.5])],
    )
    .unwrap();
    let back = read_mesh(file.path(), 1.0).unwrap();
    assert_eq!(back.cell_array("<a & \"b\">").unwrap().values, [1.5, 2.5]);
    assert_close(
        &[Mesh::Tetrahedra(back.mesh).cell_volume_cm3(1)],
        &[1.0 / 3.0],
    );
    assert!(write_vtu(file.path(), &mesh, &[("flux", &[0.0])], &[]).is_err());

    let folder = read_folder(
        crate::folders::folder_with(&[]).path(),
        &FolderOptions::default(),
    )
    .unwrap();
    write_legacy_vtk(
        file.path(),
        "two\nlines",
        &folder.medium.mesh,
        ("scalars", &folder.point_excited),
    )
    .unwrap();
    let text = std::fs::read_to_string(file.path()).unwrap();
    assert!(
        text.contains("two lines\nASCII") && text.contains("CELLS 4 28\n6 0 1 2 4 5 6\n"),
        "{text}"
    );
}
