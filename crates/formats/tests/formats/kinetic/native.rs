use std::io::{Seek, Write};

use photora_atomic::kinetic::reference::RateMatrix;
use photora_atomic::kinetic::{KineticModel, ModelOptions};
use photora_atomic::scaled_e1;
use photora_formats::{ModelEncoding, read_kinetic_model, write_kinetic_model_as};

use super::{assert_near, read, unlowered};
use crate::assert_refused;

pub const SAMPLE: &str = "\
photora-model 1
element H
source made up
ion 0
levels
0     2  13.6  1s
10.2  2  3.4   2s
10.3  6  3.3   2p #3
lines decay_rates
0 2 6.27e8
two_photon
0 1 8.23  # per second
excitation strengths 1 100
0, 1, 0.3, 0.7
excitation series
1.0e+00 2.0e+00 1e-7 2e-7 -1e-7 3e-7 0 0 0 4e-7
ionization series
0 0 2.2e-7
photoionization
0 0 6.3e-18 0.4 -0.5
recombination table 1 10
2 0 -31 -32
ion 1
levels
13.6 1 inf
end
";

fn written(model: &KineticModel, encoding: ModelEncoding) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_kinetic_model_as(file.path(), model, encoding).unwrap();
    std::fs::read(file.path()).unwrap()
}

pub fn binary_sample() -> Vec<u8> {
    written(
        &read(&[("a", SAMPLE)]).unwrap().value,
        ModelEncoding::Binary,
    )
}

#[test]
fn rates_follow_the_documented_formulas() {
    let model = read(&[("a", SAMPLE)]).unwrap().value;
    assert_eq!(
        (model.source(), &*model.ions()[0].levels[2].label),
        ("made up", "2p #3")
    );
    let (t, ne) = (10.0_f64, 1e12);
    let matrix = RateMatrix::new(&model, &unlowered(t, ne), 1.0);
    let scale = ne / t.sqrt();
    assert_near(matrix.rate(2, 0), 6.27e8, 1e-6);
    assert_near(
        matrix.rate(1, 0),
        8.23 + scale * 8.0101e-8 * 0.21_f64.sqrt() / 2.0,
        1e-5,
    );
    let x: f64 = 1.0 / 1.01;
    let series = 1e-7 * (scaled_e1(0.01) + 2.0 - x + 3.0 * x * x + 4.0 * x.powi(6));
    assert_near(matrix.rate(2, 1), scale * series / 3.0, 1e-6);
    assert_near(matrix.rate(3, 2), scale * (-32.0_f64).exp(), 1e-6);
    // Milne's relation, by the midpoint rule.
    let emission = |k: u32| {
        let energy_ev = 13.6 + 0.01 * (f64::from(k) + 0.5);
        let v = 1.0 - 13.6 / energy_ev;
        0.01 * (0.4 * v - 0.5 * v * v - (energy_ev - 13.6) / t).exp() / energy_ev
    };
    let inverse = 2.0 * ne / (6.0371e21 * t.powf(1.5));
    let radiative = 3.9533e23 * 6.3e-18 * 13.6_f64.powi(3) * (0..30_000).map(emission).sum::<f64>();
    let three_body = scale * 2.2e-7 * scaled_e1(1.36);
    assert_near(matrix.rate(3, 0), inverse * (radiative + three_body), 1e-5);
}

#[test]
fn written_models_read_back_exactly() {
    let neon = KineticModel::built_in(10, ModelOptions::default()).unwrap();
    let fac = read(&super::fac::sample()).unwrap().value;
    for model in [neon, fac, read(&[("a", SAMPLE)]).unwrap().value] {
        for encoding in [ModelEncoding::Text, ModelEncoding::Binary] {
            assert!(read(&[("a", written(&model, encoding))]).unwrap().value == model);
        }
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (from, to, line, cause) in [
        ("model 1", "model 2", Some(1), "reads version 1, not `2`"),
        ("element H", "element Hx", Some(2), "a symbol"),
        ("ion 1", "ion 2", Some(23), "from 0 to 1"),
        ("ion 1", "ion 0", Some(23), "given twice"),
        ("10.2  2", "10.2  0", Some(7), "the weight"),
        ("0 2 6.27e8", "0 3 6.27e8", Some(10), "no such level"),
        ("0 1 8.23", "1 0 8.23", Some(12), "must lie above"),
        (
            "0 2 6.27e8",
            "0 2 6,27e8",
            Some(10),
            "`6,27e8` may be one number or two",
        ),
        ("0 2 6.27e8", "0;2;6,27e8", Some(10), "decimal point"),
        ("10.2  2", "10,2  2", Some(7), "decimal point"),
        ("3.4   2s", "3,4   2s", Some(7), "decimal point"),
        ("0, 1, 0.3, 0.7", "0, 1, 0,3", Some(14), "decimal point"),
        ("table 1 10", "table 1,5 10", Some(21), "decimal point"),
        ("0 1 8.23", "0 1 nan", Some(12), "expected a transition"),
        ("0 1 8.23", "0 1 1e300", Some(12), "within ±3e38"),
        (
            "two_photon",
            "two_photons",
            Some(11),
            "two_photon, excitation",
        ),
        (
            "strengths 1 100",
            "strengths 1 10 100",
            Some(13),
            "expected 3 coefficients",
        ),
        (
            "0 0 0 4e-7",
            "0 0 0 4e-7 0",
            Some(16),
            "limit of 8 coefficients",
        ),
        (
            "0 0 2.2e-7",
            "0 0 2.2e-7\n0 0 1e-7",
            Some(19),
            "given twice",
        ),
        (
            "0 0 2.2e-7",
            "0 0 2.2e-7\n1 0 1e-7 0",
            Some(19),
            "rows before have 1",
        ),
        ("0.4 -0.5", "400 -0.5", Some(20), "the shape"),
        (
            "photoionization",
            "photoionization binary 1 1",
            Some(19),
            "must start with",
        ),
        (
            "1 inf\n",
            "1 inf\n20 1 inf lost\n",
            None,
            "H 1+ level 1 (lost)",
        ),
        ("end\n", "end\nion 1\nend\n", Some(27), "more after"),
    ] {
        assert_refused(read(&[("a", SAMPLE.replacen(from, to, 1))]), line, cause);
    }
}

#[test]
fn models_that_are_too_large_are_refused_unread() {
    let list = "lines binary 100000001 1\n";
    let cases = [
        (
            format!("photora-model 1 binary\n{list}"),
            "limit of 200000000 transitions",
        ),
        (
            format!("photora-model 1\n{}", "0 1 1\n".repeat(2000)),
            "limit of 1 GiB",
        ),
    ];
    for (start, cause) in cases {
        // The arrays are holes, which take no space on the disk.
        let mut file = tempfile::NamedTempFile::new().unwrap();
        for text in [&start, list] {
            file.write_all(text.as_bytes()).unwrap();
            file.seek_relative(800_000_008).unwrap();
        }
        file.write_all(b"\nend\n").unwrap();
        assert_refused(read_kinetic_model(&[file.path().into()]), None, cause);
    }
}

#[test]
fn commas_may_separate_numbers_and_stand_in_labels() {
    let labelled = SAMPLE.replace("2p #3", "2p 1,3");
    let commas = (labelled.replace("0 2 6.27e8", "0,2,6.27e8"))
        .replace("10.3  6  3.3   ", "10.3,6,3.3,")
        .replace("table 1 10", "table 1,10");
    let [labelled, commas] = [labelled, commas].map(|text| read(&[("a", text)]).unwrap().value);
    assert!(labelled == commas && commas.ions()[0].levels[2].label == "2p 1,3");
}

#[test]
fn the_manuals_example_is_a_model() {
    let manual = include_str!("../../../../../docs/nlte-models.md");
    let example = &manual[manual.find("    photora-model 1").unwrap()..];
    let example = example.split_inclusive("    end\n").next().unwrap();
    let model = read(&[("a", example)]).unwrap().value;
    assert_eq!((model.level_count(), model.transition_count()), (3, 5));
}
