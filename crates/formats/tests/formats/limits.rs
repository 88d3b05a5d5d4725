//! Files past a limit are refused before they are held.

use std::path::Path;

use base64::Engine;
use photora_formats::{
    ChiantiLevels, least_values_in_text, read_array, read_atomic_data, read_image,
    read_kinetic_model, read_mesh, read_npy, read_spectrum, read_text,
};

use crate::{assert_refused, gzip, read_as, read_large};

const GMSH: &str = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n";
const MODEL: &str = "photora-model 1\nelement C\nion 0\nlevels\n";
const ADF04: &str = "C + 4 6 5 3162000.0(2S)\n";
const ADF04_LEVEL: &str = "1 1S2 (1)0( 0.0) 0.0\n";

#[test]
fn arrays_and_images_are_refused_by_their_headers() {
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (32000, 32000)}";
    let npy = [b"\x93NUMPY\x01\0\x76\0", format!("{header:118}").as_bytes()].concat();
    assert_refused(read_large(&npy, read_array), None, "limit of 134217728");
    assert_refused(read_large(&npy, read_npy), None, "limit of 134217728");
    let mut png = Vec::new();
    drop(png::Encoder::new(&mut png, 32_000, 32_000).write_header());
    for start in [npy, png, b"P5 32000 32000 255\n".into()] {
        assert_refused(read_large(start, read_image), None, "33554432");
    }
}

#[test]
fn the_values_of_a_large_text_are_counted_as_they_are_read() {
    for row in ["1.25e-3\n", "1.25D-3\r\n", "-1.25e+10 # 7 8\n"] {
        let text = format!("run 12 of 2020\n{}", row.repeat(600_000));
        assert_eq!(read_as(&text, least_values_in_text).unwrap(), Some(600_000));
        assert_eq!(read_as(&text, read_array).unwrap().shape, [600_000]);
    }
    for (header, mark) in [(",t", ','), ("\tt", '\t'), ("\"\";\"t\"", ';')] {
        let rows = String::from_iter((0..400_000).map(|row| format!("{row}{mark}1.5e-3\n")));
        let text = format!("{header}\n{rows}");
        assert_eq!(read_as(&text, least_values_in_text).unwrap(), Some(400_000));
        assert_eq!(read_as(&text, read_array).unwrap().shape, [400_000]);
    }
    // One row, of which the first look ends at each letter of a number in turn.
    for shift in 0..8 {
        let text = format!("{}{}1", " ".repeat(shift), "1.5e-03,".repeat(600_000));
        assert_eq!(read_as(&text, least_values_in_text).unwrap(), Some(600_001));
    }
    assert_eq!(read_as("1 2 3", least_values_in_text).unwrap(), None);
}

#[test]
fn line_ends_of_every_kind_become_one() {
    let text = read_as("a\r\r\nµ\r\n\rb\r\r\r\nc\r", |file| read_text(file, 100));
    assert_eq!(text.unwrap(), "a\nµ\n\nb\n\nc\n");
}

#[test]
fn a_table_may_have_a_thousand_titles_above_rows_with_remarks() {
    let rows = "900,0,1e-20,good\n950,0,1e-20,poor\n";
    let read = |titles| read_as("a title\n".repeat(titles) + rows, read_spectrum);
    read(1000).unwrap();
    assert_refused(read(1001), Some(1001), "after 1000 lines");
}

#[test]
fn too_many_rows_of_a_spectrum_are_refused_by_a_count() {
    let result = read_as("1 0 0\n".repeat(1_000_001), read_spectrum);
    assert_refused(result, Some(1_000_001), "limit of 1000000 rows");
}

fn mesh(file: &Path) -> Result<(), photora_formats::FormatError> {
    read_mesh(file, 1.0).map(drop)
}

#[test]
fn meshes_are_refused_by_the_counts_that_they_announce() {
    let vtk = "# vtk DataFile Version 2.0\na\nASCII\nDATASET UNSTRUCTURED_GRID\n";
    let version_2 = GMSH.replace("4.1", "2.2");
    for (start, line) in [
        (format!("{vtk}POINTS 100000001 float\n"), 5),
        (format!("{vtk}CELLS 100000001 500000005\n"), 5),
        (format!("{version_2}$Nodes\n100000001\n"), 5),
        (format!("{version_2}$Elements\n100000001\n"), 5),
        (format!("{GMSH}$Nodes\n1 1 1 1\n3 1 0 100000001\n"), 6),
        (format!("{GMSH}$Elements\n1 1 1 1\n3 1 4 100000001\n"), 6),
    ] {
        assert_refused(read_as(&start, mesh), Some(line), "limit of 100000000");
        assert_refused(read_large(&start, mesh), Some(line), "limit of 100000000");
    }
}

#[test]
fn views_are_counted_by_name() {
    let view = |name| format!("$ElementData\n1\n\"{name}\"\n0\n3\n0\n1\n0\n$EndElementData\n");
    let two_steps: String = (0..256).chain(0..256).map(view).collect();
    assert_refused(
        read_as(format!("{GMSH}{two_steps}"), mesh),
        None,
        "no tetrahedra",
    );
    let gap = " ".repeat(1 << 20);
    let too_many = format!("{GMSH}{gap}{}", String::from_iter((0..257).map(view)));
    assert_refused(
        read_large(too_many, mesh),
        Some(4 + 9 * 256),
        "limit of 256 views",
    );
}

#[test]
fn the_sizes_of_binary_arrays_are_summed_first() {
    let vtu = |first: &str, second: &str| {
        format!(
            "<VTKFile type='UnstructuredGrid'><UnstructuredGrid><Piece NumberOfPoints='1' NumberOfCells='1'>\
             <Points><DataArray type='UInt8' {first}</DataArray></Points>\
             <CellData><DataArray type='UInt8' Name='a' {second}</DataArray></CellData>\
             </Piece></UnstructuredGrid>"
        )
    };
    let length = (1u32 << 26 | 1).to_le_bytes();
    let encoded = base64::engine::general_purpose::STANDARD.encode(length);
    let inline = format!("format='binary'>{encoded}{}", "A".repeat(4000));
    let appended = vtu(
        "format='appended' offset='4'>",
        "format='appended' offset='0'>",
    );
    for start in [
        (vtu(&inline, &inline) + "</VTKFile>").into_bytes(),
        [appended.as_bytes(), b"<AppendedData>_", &length, &length].concat(),
    ] {
        assert_refused(read_as(start, mesh), None, "limit of 134217728 values");
    }
    assert_refused(read_large("<a>".repeat(33), mesh), None, "limit of 32");
}

fn model(file: &Path) -> Result<(), photora_formats::FormatError> {
    read_kinetic_model(&[file.into()]).map(drop)
}

#[test]
fn a_large_model_is_refused_by_its_first_levels() {
    let fac = "FAC 1.1.5\nNELE = 1\nNLEV = 65535\nNELE = 2\nNLEV = 9\nNELE = 1\nNLEV = 1\n";
    for (start, line) in [
        (MODEL.to_owned() + &"0 2 1\n".repeat(65_536), 65_540),
        (ADF04.to_owned() + &ADF04_LEVEL.repeat(65_536), 65_537),
        (fac.to_owned(), 7),
    ] {
        let start = start + &" ".repeat(8 << 20);
        assert_refused(
            read_large(start, model),
            Some(line),
            "limit of 65535 levels",
        );
    }
}

#[test]
fn a_model_past_a_limit_is_refused_on_the_line_that_passes_it() {
    let (nine, many) = (" 1".repeat(9), " 1".repeat(1000));
    let binary = MODEL.replace("model 1", "model 1 binary");
    for (text, line, cause) in [
        (
            format!("{MODEL}excitation series\n0 1{nine}\nend"),
            6,
            "limit of 8 coefficients",
        ),
        (
            format!("{binary}photoionization binary 1 65\nend"),
            5,
            "limit of 8 coefficients",
        ),
        (
            format!("{MODEL}excitation table{many}\nend"),
            5,
            "limit of 64 temperatures",
        ),
        (
            format!("{ADF04}{ADF04_LEVEL}-1\n5 3{many}\n"),
            4,
            "limit of 64 temperatures",
        ),
        ("Cm+ 4 96 5 3162000.0(2S)\n".into(), 1, "Z must be 1 to 92"),
    ] {
        assert_refused(read_as(text, model), Some(line), cause);
    }
}

#[test]
fn gzipped_files_of_a_model_count_as_unpacked() {
    let mut packed = gzip(ADF04.as_bytes());
    packed.resize(1 << 20, 0);
    packed.extend((900u32 << 20).to_le_bytes());
    let folder = tempfile::tempdir().unwrap();
    for name in ["a", "b", "c", "d", "e"] {
        std::fs::write(folder.path().join(name), &packed).unwrap();
    }
    assert_refused(model(folder.path()), None, "limit of 4 GiB");
    let file = folder.path().join("a");
    let opened = std::fs::File::options().write(true).open(&file).unwrap();
    opened.set_len(2 << 30).unwrap();
    assert_refused(model(&file), None, "limit of 1 GiB");
}

#[test]
fn a_folder_of_atomic_data_names_the_file_that_is_too_large() {
    let folder = tempfile::tempdir().unwrap();
    let file = std::fs::File::create(folder.path().join("a")).unwrap();
    file.set_len(33 << 20).unwrap();
    let result = read_atomic_data(&[folder.path().into()], ChiantiLevels::Completed);
    assert_refused(result, None, "limit of 32 MiB");
}
