//! Ions, abundances, replacements, sources and warnings.

use photora_atomic::{
    Abundances, AtomicData, BUILT_IN, Element, Ion, Quantity, Rate, RateTable, describe_ions,
};

use crate::common::{element, ion};

fn constant(a: f64) -> Rate {
    Rate::PowerLaw { a, exponent: 0.0 }
}

#[test]
fn ions_are_numbered_and_named() {
    assert!(Ion::all().map(Ion::index).eq(0..Ion::COUNT));
    assert_eq!(
        describe_ions(&[ion(1, 0), ion(8, 1), ion(8, 2), ion(8, 3), ion(30, 28)]),
        "H I, O II-IV, Zn XXIX"
    );
    assert_eq!([Ion::new(0, 0), Ion::new(31, 0), Ion::new(8, 9)], [None; 3]);
}

#[test]
fn abundance_sets_have_their_columns() {
    let oxygen = element("o");
    assert_eq!(Abundances::named("ANGR").unwrap().of(oxygen), 8.51e-4);
    assert_eq!(Abundances::named("aspl").unwrap().of(oxygen), 4.90e-4);
    assert_eq!(Abundances::named("wilm").unwrap().elements().len(), 21);
    assert_eq!(Abundances::named("solar"), None);
    let mut custom = Abundances::NONE;
    assert!(custom.set(oxygen, f64::NAN).is_err() && custom.set(oxygen, -1.0).is_err());
}

#[test]
fn the_later_replacement_counts_and_is_named() {
    let (mut data, o7) = (AtomicData::built_in(), ion(8, 6));
    let dielectronic = data.dielectronic_rate(o7, 1e6);
    data.set_total_recombination(o7, constant(3e-12), "table");
    assert_eq!(data.recombination_rate(o7, 1e6), 3e-12);
    assert_eq!(data.source(Quantity::RadiativeRecombination, o7), None);
    data.set_radiative_recombination(o7, constant(1e-12), "fit");
    assert_eq!(data.recombination_rate(o7, 1e6), 1e-12 + dielectronic);
    let lines: Vec<String> = data
        .sources(&[element("O")])
        .iter()
        .map(ToString::to_string)
        .collect();
    assert!(lines.contains(&"radiative recombination: fit for O VII".to_owned()));
    assert!(lines.contains(&format!(
        "radiative recombination: {BUILT_IN} for O II-VI, O VIII-IX"
    )));
}

#[test]
fn nuclei_never_ionize_and_atoms_never_capture() {
    let mut data = AtomicData::built_in();
    data.set_ionization(ion(8, 8), constant(1.0), "table");
    data.set_total_recombination(ion(8, 0), constant(1.0), "table");
    assert_eq!(data.ionization_rate(ion(8, 8), 1e7), 0.0);
    assert_eq!(data.recombination_rate(ion(8, 0), 1e7), 0.0);
    assert_eq!(data.ionization_energy_ev(ion(8, 8)), None);
}

#[test]
fn only_temperatures_beyond_a_range_are_reported() {
    let (mut data, elements) = (AtomicData::built_in(), [element("H"), element("Fe")]);
    assert_eq!(data.out_of_range(&elements, 1e4, 1e9), []);
    assert!(
        data.out_of_range(&elements, 1e3, 1e9)
            .iter()
            .any(|warning| warning.limit_k == 1e4)
    );
    let table = RateTable::new(vec![1e5, 1e6], vec![1e-9, 1e-8]).unwrap();
    data.set_ionization(ion(1, 0), Rate::Table(table), "rates.csv");
    assert_eq!(data.tabulated_temperatures_k(elements[0]), [1e5, 1e6]);
    let warnings = data.out_of_range(&elements, 1e5, 1e7);
    assert_eq!(warnings.len(), 1);
    assert_eq!(
        (warnings[0].limit_k, &warnings[0].used.ions[..]),
        (1e6, &[ion(1, 0)][..])
    );
}

#[test]
fn the_built_in_model_is_finite_at_any_temperature() {
    let data = AtomicData::built_in();
    data.prepare(&Element::all().collect::<Vec<_>>());
    for temperature_k in [1e-300, 1e-3, 1.0, 1e3, 1e5, 1e7, 1e9, 1e12, 1e300] {
        for ion in Ion::all() {
            let ionization = data.ionization_rate(ion, temperature_k);
            let recombination = data.recombination_rate(ion, temperature_k);
            assert!(
                (0.0..1.0).contains(&ionization) && recombination.is_finite(),
                "{ion}"
            );
            assert_eq!(
                recombination > 0.0,
                ion.charge() > 0,
                "{ion} at {temperature_k} K"
            );
        }
        for (charge, energy_ev) in [(1, 0.0), (1, 1e-30), (2, 1.0), (30, 1e4), (30, 1e300)] {
            let gaunt = data.free_free().at(charge, temperature_k, energy_ev);
            assert!(
                gaunt.is_finite() && gaunt > 0.0,
                "{gaunt} at {temperature_k} K"
            );
        }
    }
}
