//! Made-up files in each layout: as people save them, and damaged.

use photora_atomic::{AtomicData, Element};
use photora_formats::{ChiantiLevels, read_abundances, read_atomic_data, read_ion_fractions};
use proptest::prelude::*;
use proptest::sample::select;

use super::{assert_usable, assert_within, atomic_data, ion, seeded};
use crate::mutations::{damaged, edits};
use crate::{assert_close, assert_refused, encodings, read_as};

const RATES: &str = "kind Z charge logT_5.00 logT_7.00\nionization 2 1 1.0e-12 1.0e-8\nrecombination 2 1 4.0e-13 1.0e-13\n";
const VORONOV: &str = "20000101\n0 1 50.0 1 2.0e-9 0.25 0.5\n-1 -1\n";
const DERE: &str = "2 2 3 50.0 1.0e4 0.0 0.5 1.0 1.0 2.0 3.0\n";
const RADIATIVE: &str = "RR RATE COEFFICIENT FITS (C)2000\n\nZ N M W A B T0 T1 C T2\n2 1 1 2 1.0e-10 0.5 10.0 1.0e7\n2 1 2 2 9.0e-10 0.5 10.0 1.0e7 0.1 1.0\n";
const STRENGTHS: &str = "DR RATE COEFFICIENT FITS (C)2000\nZ N M W C1 C2\n2 1 1 2 1.0e-3 -1.0e-4\n";
const ENERGIES: &str = "DR RATE COEFFICIENT FITS (C)2000\nZ N M W E1 E2\n2 1 1 2 1.0e6 2.0e6\n";
const MAZZOTTA: &str = "# table\nHe 2 1.0e-9 0 0 0 40.0 0 0 0\nNe10 1.0e-9 0 0 0 900.0 0 0 0\n";
const VERNER: &str = "2 1 50.0 5.0e4 2.0 1.0e4 30.0 3.0 0 0 0\n";
const GAUNT: &str =
    "20000101 # date\n4 4\n-2\n-2\n1.5\n1\n1.5 2 3 4\n1.5 2 3 4\n1.5 2 3 4\n1.5 2 3 5\n";
const FRACTIONS: &str =
    "2 1\n  4.00  6.00\n  1  1 1.000e+001.000e-100\n  1  2 0.000e+00 1.000e+00\n -1\n%notes\n";
const ABUNDANCES: &str = "1 12.00 H\n2 11.00 He\n26 7.50 Fe\n-1\nnotes\n";

fn samples() -> Vec<String> {
    let phfit = format!(
        "20000101\n0 0 1 0 1 2 0\n{0}\n{0}\n0 0 1 50.0 2.0 1.0e4 30.0 3.0 0\n-1 -1 -1\n0 0 0.5 5.0e4 30.0 3.0 0 0 0\n-1 -1\n",
        ["1"; 30].join(" ")
    );
    let texts = [RATES, VORONOV, DERE, RADIATIVE, MAZZOTTA, VERNER, GAUNT].map(String::from);
    texts
        .into_iter()
        .chain([phfit, format!("{STRENGTHS}{ENERGIES}")])
        .collect()
}

/// One number of each quantity.
fn figures(data: &AtomicData) -> [f64; 4] {
    [
        data.ionization_rate(ion(2, 1), 1e6),
        data.recombination_rate(ion(2, 1), 1e6),
        data.levels(ion(2, 2))[0].cross_section_cm2(60.0),
        data.free_free().at(1, 1e6, 100.0),
    ]
}

/// `text` as editors and spreadsheets save it.
pub fn variants(text: &str) -> Vec<Vec<u8>> {
    let quoted = |line: &str| match line.starts_with('#') {
        true => format!("{line}\n"),
        false => format!("\"{}\"\n", line.replace(' ', "\",\"").replace("\"#", "#")),
    };
    let others = [
        text.replace(' ', "\t"),
        text.replace(' ', ", "),
        text.replace(' ', ",").replace('\n', ",,\n"),
        text.replace(' ', ";")
            .replace('.', ",")
            .replace('\n', ";\n"),
        text.replace(' ', "\t")
            .replace('.', ",")
            .replace("1,5\n1\n", "1.5\n1\n"),
        text.replace('.', ","),
        text.replace('.', ",").lines().map(quoted).collect(),
        text.replace("-1\n", "-1.0\n"),
        text.replace('\n', "  \n\n# a remark\n"),
        text.replace("0e", "0D"),
        format!("My own copy\n{text}"),
        text.lines().map(quoted).collect(),
    ];
    encodings(text)
        .into_iter()
        .chain(others.map(Vec::from))
        .collect()
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    for text in samples() {
        let clean = figures(&read_as(&text, atomic_data).unwrap());
        assert_ne!(clean, figures(&AtomicData::built_in()), "{text}");
        for bytes in variants(&text) {
            let read = read_as(&bytes, atomic_data).map(|data| figures(&data));
            assert_eq!(read, Ok(clean), "{}", String::from_utf8_lossy(&bytes));
        }
    }
    let clean = read_as(ABUNDANCES, read_abundances).unwrap().value;
    for bytes in variants(ABUNDANCES) {
        assert_eq!(read_as(bytes, read_abundances).unwrap().value, clean);
    }
}

#[test]
fn a_rate_table_has_its_columns_in_any_order() {
    let frame = ",Z,charge,T_1e7,T_1e5,Kind\n0,2,1,1e-8,1e-12,Ionisation\n1,2,1,1e-13,4e-13,recombination\n2,31,1,0,0,ionization\n";
    for text in [RATES, frame] {
        assert_close(
            &figures(&read_as(text, atomic_data).unwrap())[..2],
            &[1e-10, 2e-13],
        );
    }
}

#[test]
fn badnells_halves_are_joined_in_either_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = [("one", STRENGTHS), ("two", ENERGIES)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    for _ in 0..2 {
        let data = read_atomic_data(&files, ChiantiLevels::Completed)
            .unwrap()
            .value;
        assert_within(
            data.dielectronic_rate(ion(2, 1), 1e6),
            1e-12 * f64::exp(-1.0) - 1e-13 * f64::exp(-2.0),
            1e-12,
        );
        files.reverse();
    }
    assert_refused(
        atomic_data(&files[0]),
        None,
        "give the file of his energies",
    );
    let more = format!("{STRENGTHS}3 1 1 2 1e-3\n{ENERGIES}");
    assert_refused(
        read_as(more, atomic_data),
        None,
        "energies (E1, E2, ...) of Li III are missing",
    );
}

#[test]
fn mistakes_in_atomic_data_are_named() {
    let cases = [
        (
            RATES.replace("1.0e-8", "nan"),
            2,
            "`nan` is not a finite number",
        ),
        (RATES.replace("1.0e-8", "-1e-8"), 2, "not negative"),
        (RATES.replace("1.0e-8", "1e8"), 2, "exceeds 1 cm³/s"),
        (RATES.replace(" 1.0e-8", ""), 2, "has 4 values; expected 5"),
        (RATES.replace(" 1.0e-12 ", ",,"), 2, "a value is missing"),
        (
            RATES.replace("ionization 2 1", "ionization 2 2"),
            2,
            "charge before the process",
        ),
        (
            RATES.replace("ionization 2 1", "ionization 2 3"),
            2,
            "no ion with Z = 2 and charge 3",
        ),
        (
            RATES.replace("recombination", "ionization"),
            3,
            "repeats what line 2",
        ),
        (
            RATES.replace("recombination", "cooling"),
            3,
            "`cooling` is neither",
        ),
        (RATES.replace("logT_7.00", "logT_5"), 1, "must increase"),
        (RATES.replace("logT_7.00", "7.0"), 1, "not a temperature"),
        (VORONOV.replace("50.0", "5O.0"), 2, "`5O.0` is not"),
        (VERNER.replace("30.0", "x"), 1, "`x` is not"),
        (VERNER.replace("30.0", "-30"), 1, "must be positive"),
        (RADIATIVE.replace("10.0", "0"), 4, "must be positive"),
        (MAZZOTTA.replace("Ne10", "Xx10"), 3, "expected an ion"),
        (
            GAUNT.replace("1.5 2 3 5\n", ""),
            2,
            "4 rows are announced, but 3 follow",
        ),
        (samples()[7].replace("\n-1 -1\n", "\n"), 7, "ends before"),
        (VERNER.repeat(100_001), 100_001, "limit of 100000 lines"),
        ("1 2,5\n".repeat(100_001), 100_001, "limit of 100000 lines"),
    ];
    for (text, line, cause) in cases {
        assert_refused(read_as(text, atomic_data), Some(line), cause);
    }
    for text in [ABUNDANCES, FRACTIONS, "words\n"] {
        assert_refused(read_as(text, atomic_data), None, "no known kind");
    }
    assert_refused(read_as("# nothing\n", atomic_data), None, "no data");
    assert_refused(
        atomic_data(tempfile::tempdir().unwrap().path()),
        None,
        "holds no atomic data",
    );
}

#[test]
fn abundances_in_each_layout() {
    let mut list = ["0"; 30];
    (list[0], list[1], list[25]) = ("1.00e+00", "0.1", "1e-4");
    let texts = [
        "1 12 H\n2 11 He\n26 8 Fe\n92 -0.5 U\n",
        "element,abundance\nfe,1e-4\nH,1\nHe,0.1\n",
        "Z symbol log\n1 H 12\n2 He 11\n26 Fe 8\n",
        "H = 1\nHe: 0.1\nFe = 1e-4\n",
        &list.join("\n"),
        &list.join(" "),
    ];
    for text in texts {
        let read = read_as(text, read_abundances).unwrap();
        let ratios: Vec<_> = read
            .value
            .elements()
            .into_iter()
            .map(|element| read.value.of(element))
            .collect();
        assert_close(&ratios, &[1.0, 0.1, 1e-4]);
        assert_eq!(read.warnings.is_empty(), text.starts_with("1.00"));
    }
    let relative = read_as("H 1\nFe 0.5\n", read_abundances).unwrap();
    assert!(relative.warnings[1].contains("not as a multiple of solar"));
    let cases = [
        ("Fe 0.5\n", None, "hydrogen is missing"),
        ("H 0.74\nHe 0.25\n", Some(1), "hydrogen must be 12"),
        ("H 1\nFe -1e-5\n", Some(2), "not negative"),
        ("H 12\nFe 750\n", Some(2), "limit"),
        ("H 1\nFe 1e-5\n26 2e-5\n", Some(3), "repeats"),
        ("H 1\n25 1e-5 Fe\n", Some(2), "disagree"),
        ("H 1\nIron 1e-5\n", Some(2), "`Iron` is neither"),
        ("H one\nFe 1e-5\n", Some(1), "`one` is not"),
        ("Z,a,b\n1,1,1\n2,0.1,0.2\n", Some(2), "one abundance"),
        ("1\n0.1\n", Some(2), "the 30 values"),
    ];
    for (text, line, cause) in cases {
        assert_refused(read_as(text, read_abundances), line, cause);
    }
}

#[test]
fn ion_fractions_are_linear_in_log_t_and_held_beyond() {
    let hydrogen = Element::new(1).unwrap();
    let parted = "2 1\n4.00 6.00\n1 1 1.0e+00 1.0e-100\n1 2 0.0e+00 1.0e+00\n-1\nnotes\n";
    for bytes in encodings(FRACTIONS).into_iter().chain(variants(parted)) {
        let fractions = read_as(bytes, read_ion_fractions).unwrap();
        let at =
            [1e3, 10f64.powf(4.5), 1e9].map(|temperature_k| fractions.at(hydrogen, temperature_k));
        assert_close(&at.concat(), &[1.0, 0.0, 0.75, 0.25, 1e-100, 1.0]);
    }
    assert_refused(
        read_as(FRACTIONS.replace(" -1\n", ""), read_ion_fractions),
        Some(4),
        "ends before",
    );
    assert_refused(
        read_as(FRACTIONS.replace(" 0.000", " 2.000"), read_ion_fractions),
        Some(4),
        "between 0 and 1",
    );
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_atomic_data(sample in select(samples()), edits in edits()) {
        if let Ok(data) = read_as(damaged(sample.into(), edits), atomic_data) {
            (0..=2).for_each(|charge| assert_usable(&data, ion(2, charge)));
        }
    }

    #[test]
    fn damaged_abundances_and_fractions(sample in select(&[ABUNDANCES, FRACTIONS][..]), edits in edits()) {
        let (bytes, hydrogen) = (damaged(sample.into(), edits), Element::new(1).unwrap());
        if let Ok(read) = read_as(&bytes, read_abundances) {
            prop_assert_eq!(read.value.of(hydrogen), 1.0);
        }
        if let Ok(fractions) = read_as(&bytes, read_ion_fractions) {
            prop_assert!(fractions.at(hydrogen, 1e5).iter().all(|fraction| (0.0..1.01).contains(fraction)));
        }
    }
}
