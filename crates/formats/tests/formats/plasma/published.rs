//! The authors' own files, against figures worked out from them independently.

use photora_atomic::constants::{BOLTZMANN_EV_PER_K, RYDBERG_EV};
use photora_atomic::{AtomicData, BUILT_IN, Element, Ion, Quantity};
use photora_formats::{ChiantiLevels, read_atomic_data};

use super::{assert_usable, assert_within, atomic_data, ion};
use crate::shared;

fn published(name: &str) -> Option<AtomicData> {
    Some(atomic_data(&shared(&format!("plasma/{name}"))?).unwrap())
}

fn served(data: &AtomicData, quantity: Quantity) -> usize {
    Ion::all()
        .filter(|&ion| {
            data.source(quantity, ion)
                .is_some_and(|source| source != BUILT_IN)
        })
        .count()
}

#[test]
fn ionization_fits() {
    let cases = [
        ("formats/coll_ion.dat", 7.274e-11, 6.795e-11),
        ("packaged/dere_table29.dat", 6.830e-11, 8.026e-11),
    ];
    for (name, iron, oxygen) in cases {
        let Some(data) = published(name) else { return };
        assert_within(data.ionization_rate(ion(26, 16), 1e7), iron, 1e-4);
        assert_within(data.ionization_rate(ion(8, 6), 1e7), oxygen, 1e-4);
        assert_eq!(served(&data, Quantity::Ionization), 465);
    }
}

#[test]
fn recombination_fits() {
    let Some(data) = published("formats/badnell_rr.dat") else {
        return;
    };
    assert_within(data.radiative_rate(ion(26, 24), 1e7), 3.970945e-12, 2e-7);
    assert_within(data.radiative_rate(ion(26, 26), 1e7), 8.201e-12, 1e-4);
    // Either half finds the other beside it.
    for name in ["formats/badnell_dr_C.dat", "formats/badnell_dr_E.dat"] {
        let data = published(name).unwrap();
        assert_within(data.dielectronic_rate(ion(26, 24), 1e7), 5.21827e-14, 1e-6);
        let is_absent = |&charge: &usize| {
            data.source(Quantity::DielectronicRecombination, ion(26, charge)) == Some(BUILT_IN)
        };
        assert_eq!(
            (1..26).filter(is_absent).collect::<Vec<_>>(),
            [1, 2, 3, 4, 5, 6, 7, 9, 10, 11]
        );
    }
    let data = published("formats/mazzotta_etal_dr.dat").unwrap();
    assert_within(data.dielectronic_rate(ion(26, 24), 1e7), 4.462e-14, 2e-4);
    assert_eq!(
        served(&data, Quantity::DielectronicRecombination),
        27 * 28 / 2
    );
}

#[test]
fn cross_sections() {
    for (name, count) in [
        // Of 185 rows, those of Ca I, Ca II, Fe I and Fe II do not resolve 4s.
        ("formats/verner96_photx.dat", 181),
        ("packaged/Verner.csv", 181),
        ("formats/phfit.dat", 465),
    ] {
        let Some(data) = published(name) else { return };
        let mut ground = data.levels(ion(8, 8))[0].clone();
        ground.binding_ev = 871.409747;
        assert_within(ground.cross_section_cm2(900.0), 9.091091e-20, 1e-6);
        assert_within(ground.emissivity(900.0, 1e6), 8.651948e-15, 1e-6);
        assert_eq!(served(&data, Quantity::Levels), count);
        // A fit is for all the electrons of a subshell, whatever the level had before: Ni XIX is 2p⁶.
        assert!(count < 465 || data.levels(ion(28, 19))[0].weight_ratio == 1.0 / 6.0);
    }
}

#[test]
fn the_fits_of_1996_give_the_levels_that_are_built_in() {
    let Some(data) = published("formats/verner96_photx.dat") else {
        return;
    };
    let built_in = AtomicData::built_in();
    for ion in Ion::all().filter(|ion| ion.charge() > 0) {
        let [read, own] = [&data, &built_in].map(|data| &data.levels(ion)[0]);
        for energy_ev in [1.0, 3.0, 100.0].map(|ratio| ratio * own.binding_ev) {
            assert_within(
                read.milne_factor(energy_ev),
                own.milne_factor(energy_ev),
                1e-9,
            );
        }
    }
}

#[test]
fn gaunt_factors() {
    let Some(data) = published("formats/gauntff_merged_Z01.dat") else {
        return;
    };
    assert_within(
        data.free_free()
            .at(1, RYDBERG_EV / BOLTZMANN_EV_PER_K, RYDBERG_EV),
        1.29372,
        1e-5,
    );
}

#[test]
fn a_rate_table_is_exact_at_its_own_temperatures() {
    let Some(file) = shared("plasma/reference/rates_chiantipy.csv") else {
        return;
    };
    let data = atomic_data(&file).unwrap();
    let text = std::fs::read_to_string(file).unwrap();
    assert_eq!(text.lines().count(), 931);
    for line in text.lines().skip(1) {
        let fields: Vec<_> = line.split(',').collect();
        let ion = ion(fields[1].parse().unwrap(), fields[2].parse().unwrap());
        for (step, field) in (0..).zip(&fields[3..]) {
            let temperature_k = 10f64.powf(4.0 + 0.05 * f64::from(step));
            let rate = match fields[0] {
                "ionization" => data.ionization_rate(ion, temperature_k),
                _ => data.recombination_rate(ion, temperature_k),
            };
            assert_eq!(
                rate,
                field.parse::<f64>().unwrap(),
                "{ion} at {temperature_k}"
            );
        }
    }
}

#[test]
fn in_a_folder_the_better_source_wins_and_in_a_list_the_later() {
    let Some(folder) = shared("plasma/formats") else {
        return;
    };
    let source = |data: &AtomicData, charge| {
        data.source(Quantity::DielectronicRecombination, ion(26, charge))
            .unwrap()
            .to_owned()
    };
    let read = read_atomic_data(std::slice::from_ref(&folder), ChiantiLevels::Completed).unwrap();
    assert_eq!(
        source(&read.value, 24),
        "Badnell (badnell_dr_C.dat, badnell_dr_E.dat)"
    );
    assert_eq!(source(&read.value, 3), "Mazzotta (mazzotta_etal_dr.dat)");
    let levels = read.value.source(Quantity::Levels, ion(8, 2)).unwrap();
    assert!(levels.starts_with("Verner (phfit.dat)"), "{levels}");
    assert!(read.warnings[0].ends_with(": chianti-10.1-subset.tar.gz, cloudy_licence.txt"));
    Element::new(26)
        .unwrap()
        .ions()
        .for_each(|ion| assert_usable(&read.value, ion));
    let list = ["badnell_dr_C.dat", "mazzotta_etal_dr.dat"].map(|name| folder.join(name));
    let read = read_atomic_data(&list, ChiantiLevels::Completed).unwrap();
    assert_eq!(source(&read.value, 24), "Mazzotta (mazzotta_etal_dr.dat)");
    let archive = atomic_data(&folder.join("chianti-10.1-subset.tar.gz"));
    crate::assert_refused(archive, None, "unpack it");
}
