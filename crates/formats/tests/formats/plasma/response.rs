//! Responses in each way that missions store them.

use photora_formats::{FormatError, Loaded, Response, read_response};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{assert_within, csv, seeded};
use crate::{assert_close, assert_refused, gzip, read_as, read_large, shared};

/// A column's name, its form such as `2I` or `PE`, and its cells.
type Column = (&'static str, &'static str, Vec<Vec<f64>>);

fn unit(cards: &[String], data: &[u8]) -> Vec<u8> {
    let card = |card: &String| {
        let (keyword, value) = card.split_once('=').unwrap();
        format!("{keyword:8}= {:70}", format!("{value} / a comment"))
    };
    let mut bytes = (cards.iter().map(card).collect::<String>() + "END").into_bytes();
    bytes.resize(bytes.len().next_multiple_of(2880), b' ');
    bytes.extend(data);
    bytes.resize(bytes.len().next_multiple_of(2880), 0);
    bytes
}

fn table(columns: &[Column], keywords: &[&str]) -> Vec<u8> {
    let encode = |letter: char, value: f64| match letter {
        'I' => (value as i16).to_be_bytes().to_vec(),
        'J' | 'P' => (value as i32).to_be_bytes().to_vec(),
        'Q' => (value as i64).to_be_bytes().to_vec(),
        'E' => (value as f32).to_be_bytes().to_vec(),
        _ => value.to_be_bytes().to_vec(),
    };
    let (rows, mut data, mut heap) = (columns[0].2.len(), Vec::new(), Vec::new());
    for row in 0..rows {
        for (_, form, cells) in columns {
            let (first, letter) = (form.chars().next().unwrap(), form.chars().last().unwrap());
            let mut cell = cells[row].clone();
            if "PQ".contains(first) {
                data.extend(
                    [cell.len(), heap.len()]
                        .iter()
                        .flat_map(|&word| encode(first, word as f64)),
                );
                heap.extend(cell.iter().flat_map(|&value| encode(letter, value)));
            } else {
                cell.resize(first.to_digit(10).unwrap_or(1) as usize, 0.0);
                data.extend(cell.iter().flat_map(|&value| encode(letter, value)));
            }
        }
    }
    let (width, fields) = (data.len() / rows, columns.len());
    let start = format!(
        "XTENSION='BINTABLE' BITPIX=8 NAXIS=2 NAXIS1={width} NAXIS2={rows} PCOUNT={} GCOUNT=1 TFIELDS={fields}",
        heap.len()
    );
    let mut cards: Vec<String> = start
        .split(' ')
        .chain(keywords.iter().copied())
        .map(String::from)
        .collect();
    for (index, (name, form, _)) in (1..).zip(columns) {
        cards.extend([
            format!("TTYPE{index}='{name}'"),
            format!("TFORM{index}='{form}'"),
        ]);
    }
    unit(&cards, &[data, heap].concat())
}

fn fits(tables: &[Vec<u8>]) -> Vec<u8> {
    [
        unit(&["SIMPLE=T", "BITPIX=8", "NAXIS=0"].map(String::from), &[]),
        tables.concat(),
    ]
    .concat()
}

fn scalars(name: &'static str, form: &'static str, values: &[f64]) -> Column {
    (
        name,
        form,
        values.iter().map(|&value| vec![value]).collect(),
    )
}

/// Three energy bins and four channels: two groups, none and one.
fn matrix(first: f64, integers: &'static str, floats: &'static str) -> Vec<Column> {
    vec![
        scalars("ENERG_LO", "E", &[0.0, 1.0, 2.0]),
        scalars("ENERG_HI", "E", &[1.0, 2.0, 4.0]),
        scalars("N_GRP", "I", &[2.0, 0.0, 1.0]),
        (
            "F_CHAN",
            integers,
            vec![vec![first, first + 2.0], vec![], vec![first + 3.0]],
        ),
        ("N_CHAN", integers, vec![vec![1.0, 2.0], vec![], vec![1.0]]),
        (
            "MATRIX",
            floats,
            vec![vec![0.5, 0.25, 0.25], vec![], vec![1.0]],
        ),
    ]
}

fn bounds(first: f64, form: &'static str) -> Vec<u8> {
    let columns = [
        scalars(
            "CHANNEL",
            form,
            &[0.0, 1.0, 2.0, 3.0].map(|step| first + step),
        ),
        scalars("E_MIN", "E", &[0.0, 1.0, 2.0, 3.0]),
        scalars("E_MAX", "E", &[1.0, 2.0, 3.0, 4.0]),
    ];
    table(&columns, &["EXTNAME='EBOUNDS'"])
}

fn arf(edges: &[f64], keywords: &[&str]) -> Vec<u8> {
    let bins = edges.len() - 1;
    let columns = [
        scalars("ENERG_LO", "E", &edges[..bins]),
        scalars("ENERG_HI", "E", &edges[1..]),
        scalars("SPECRESP", "E", &[8.0, 20.0, 30.0][..bins]),
    ];
    fits(&[table(&columns, keywords)])
}

fn read(rmf: &[u8], arf: &[u8]) -> Result<Loaded<Response>, FormatError> {
    read_as(rmf, |rmf| read_as(arf, |arf| read_response(rmf, Some(arf))))
}

const EDGES: [f64; 4] = [0.0, 1.0, 2.0, 4.0];

fn layouts() -> Vec<Vec<u8>> {
    let mut falling = matrix(1.0, "PJ", "PE");
    falling.iter_mut().for_each(|column| column.2.reverse());
    vec![
        fits(&[
            table(&matrix(1.0, "PI", "PE"), &["TLMIN4=1"]),
            bounds(1.0, "E"),
        ]),
        fits(&[
            bounds(0.0, "J"),
            table(&matrix(0.0, "2I", "3E"), &["TLMIN4=0"]),
        ]),
        fits(&[
            table(&matrix(0.0, "2J", "QD"), &["TLMIN4=0"]),
            bounds(1.0, "I"),
        ]),
        fits(&[table(&matrix(0.0, "PI", "PE"), &[]), bounds(0.0, "I")]),
        fits(&[table(
            &matrix(-32767.0, "PI", "PE"),
            &["DETCHANS=4", "TZERO4=32768"],
        )]),
        fits(&[table(&falling, &[]), bounds(1.0, "J")]),
        fits(&[bounds(0.0, "I"), table(&matrix(1.0, "PI", "PE"), &[])]),
    ]
}

#[test]
fn every_layout_folds_alike() {
    let areas = [
        arf(&EDGES, &[]),
        gzip(&arf(
            &EDGES.map(|edge| 1e3 * edge),
            &["TUNIT1='eV'", "TUNIT2='eV'", "TUNIT3='cm**2'"],
        )),
    ];
    for (index, rmf) in layouts().into_iter().enumerate() {
        for (rmf, area) in [gzip(&rmf), rmf].iter().zip(&areas) {
            let Loaded {
                value: response,
                warnings,
            } = read(rmf, area).unwrap();
            assert_eq!(response.energy_edges_kev(), EDGES);
            assert_close(&response.fold(&[1.0, 2.0, 3.0]), &[4.0, 0.0, 2.0, 92.0]);
            assert_eq!(response.channels().start, [1, 0, 1, 0, 1, 1, 0][index]);
            assert_eq!(
                response.channel_bounds_kev().map(|bounds| bounds[3]),
                (index != 4).then_some([3.0, 4.0])
            );
            assert_eq!(warnings.len(), usize::from(index == 3 || index == 6));
        }
    }
}

#[test]
fn a_second_coarser_matrix_is_added() {
    let names = [
        "ENERG_LO", "ENERG_HI", "N_GRP", "F_CHAN", "N_CHAN", "MATRIX",
    ];
    let wings: Vec<_> = names
        .iter()
        .zip([1.0, 4.0, 1.0, 2.0, 1.0, 0.5])
        .map(|(name, value)| scalars(name, "E", &[value]))
        .collect();
    let rmf = [layouts().remove(0), table(&wings, &[])].concat();
    let response = read(&rmf, &arf(&EDGES, &[])).unwrap().value;
    assert_close(&response.fold(&[1.0, 2.0, 3.0]), &[4.0, 65.0, 2.0, 92.0]);
}

#[test]
fn a_missing_or_doubled_area_gives_a_warning() {
    let rsp = fits(&[
        table(&matrix(1.0, "PI", "PE"), &["TSCAL6=100"]),
        bounds(1.0, "I"),
    ]);
    let alone = |bytes: &[u8]| read_as(bytes, |file| read_response(file, None)).unwrap();
    assert_close(
        &alone(&rsp).value.fold(&[1.0, 2.0, 3.0]),
        &[50.0, 0.0, 25.0, 325.0],
    );
    assert!(alone(&rsp).warnings.is_empty());
    let in_m2 = fits(&[table(
        &matrix(1.0, "PI", "PE"),
        &["DETCHANS=4", "TUNIT6='m**2'"],
    )]);
    assert_close(
        &alone(&in_m2).value.fold(&[1.0, 2.0, 3.0]),
        &[5e3, 0.0, 2.5e3, 3.25e4],
    );
    let twice = [&arf(&EDGES, &[]), &arf(&EDGES, &[])[2880..]].concat();
    assert!(read(&layouts()[0], &twice).unwrap().warnings[0].contains("the first is used"));
    assert!(alone(&layouts()[0]).warnings[0].contains("there is no ARF"));
    assert!(read(&rsp, &arf(&EDGES, &[])).unwrap().warnings[0].contains("multiplies it again"));
}

#[test]
fn mistakes_in_responses_are_named() {
    let (rmf, area) = (layouts().remove(0), arf(&EDGES, &[]));
    let changed = |column: usize, cell: &[f64]| {
        let mut columns = matrix(1.0, "PI", "PE");
        columns[column].2[2] = cell.to_vec();
        fits(&[table(&columns, &["TLMIN4=1"]), bounds(1.0, "I")])
    };
    let mut vast = matrix(1.0, "PJ", "PE");
    vast[4].2[2] = vec![3e8];
    let matrices = [
        (area.clone(), "this is an ARF"),
        (
            [rmf.clone(), table(&matrix(1.0, "PI", "PE"), &["TSTART=5"])].concat(),
            "2 responses for different times",
        ),
        (b"channel,counts\n".to_vec(), "not a FITS file"),
        (rmf[..5800].to_vec(), "ends too early"),
        (changed(0, &[1.5]), "overlap at 1.5 keV"),
        (changed(2, &[2.0]), "row 3: N_GRP does not fit"),
        (
            changed(3, &[5.0]),
            "row 3: 1 channels from 5 on do not lie within the channels 1 to 4",
        ),
        (changed(3, &[0.0]), "do not lie within"),
        (fits(&[table(&vast, &[])]), "limit of 268435456 elements"),
        (changed(5, &[]), "MATRIX is shorter"),
        (changed(5, &[f64::NAN]), "not a finite number"),
    ];
    for (bytes, cause) in matrices {
        assert_refused(read(&bytes, &area), None, cause);
    }
    let areas = [
        (rmf.clone(), "not an ARF"),
        (
            arf(&[0.0, 1.0, 2.5, 4.0], &[]),
            "row 2: 1 to 2.5 keV is not a bin of the matrix",
        ),
        (arf(&EDGES[..3], &[]), "no area for the bin from 2 keV"),
        (arf(&EDGES, &["TUNIT1='Angstrom'"]), "expected keV"),
        (arf(&EDGES, &["TZERO3=-10"]), "row 1: SPECRESP is negative"),
        (
            arf(&EDGES, &["TUNIT1='meV'", "TUNIT2='meV'"]),
            "0 to 0.000001 keV is not a bin",
        ),
    ];
    for (bytes, cause) in areas {
        assert_refused(read(&rmf, &bytes), None, cause);
    }
}

#[test]
fn a_power_law_through_chandras_response() {
    let Some(folder) = shared("plasma/xspec") else {
        return;
    };
    let read = read_response(&folder.join("3c273.rmf"), Some(&folder.join("3c273.arf"))).unwrap();
    assert_eq!((read.value.channels(), read.warnings.len()), (1..1025, 0));
    let photons: Vec<_> = read
        .value
        .energy_edges_kev()
        .windows(2)
        .map(|bin| 1.0 / bin[0] - 1.0 / bin[1])
        .collect();
    let counts = read.value.fold(&photons);
    assert_within(counts.iter().sum(), 103.12731, 1e-6);
    let reference = csv(&folder.join("powerlaw_folded.csv"));
    assert_eq!((photons.len(), reference.len()), (1090, counts.len()));
    let mut worst = 0f64;
    for (got, row) in counts.iter().zip(reference) {
        assert_within(*got, row[1], 1e-5);
        worst = worst.max((got / row[1] - 1.0).abs());
    }
    println!("worst channel: {worst:e}");
}

proptest! {
    #![proptest_config(seeded(1000))]

    /// Bytes are overwritten where they mean something; an insertion would only break the first header.
    #[test]
    fn damaged_responses(rmf in select(layouts()), in_arf: bool, changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4)) {
        let mut files = [rmf, arf(&EDGES, &[])];
        let bytes = &mut files[usize::from(in_arf)];
        let places: Vec<_> = (2880..bytes.len()).filter(|&at| b" \0".iter().all(|blank| bytes[at - 1..=at] != [*blank; 2])).collect();
        for (place, byte) in changes {
            bytes[*place.get(&places)] = byte;
        }
        if let Ok(Loaded { value: response, .. }) = read(&files[0], &files[1]) {
            let edges = response.energy_edges_kev();
            prop_assert!(edges.is_sorted_by(|a, b| a < b));
            prop_assert!(response.fold(&vec![1.0; edges.len() - 1]).iter().all(|count| count.is_finite()));
        }
    }
}

#[test]
fn a_large_file_is_refused_by_its_headers_and_counts() {
    let small = table(&matrix(1.0, "2I", "3E"), &["DETCHANS=4"]);
    let with_rows = |mut table: Vec<u8>| {
        table[4 * 80 + 10..][..9].copy_from_slice(b"4194305 /");
        table
    };
    let vast = |integers| {
        let mut columns = matrix(1.0, integers, "3E");
        columns[4].2 = vec![vec![1e8, 1e8], vec![], vec![1e8]];
        table(&columns, &[])
    };
    let no_bounds = table(&matrix(1.0, "2I", "3E"), &["DETCHANS=4194305"]);
    for (tables, cause) in [
        (vec![with_rows(small.clone())], "4194305 energy bins"),
        (
            vec![small.clone(), with_rows(bounds(1.0, "J"))],
            "4194305 channels",
        ),
        (vec![no_bounds], "DETCHANS must be 1 to 4194304"),
        (vec![vast("2J")], "row 3: more than the limit of 268435456"),
        (vec![vast("PJ")], "row 3: more than the limit of 268435456"),
        (vec![small; 1001], "limit of 1000 extensions"),
    ] {
        let result = read_large(fits(&tables), |file| read_response(file, None));
        assert_refused(result, None, cause);
    }
}
