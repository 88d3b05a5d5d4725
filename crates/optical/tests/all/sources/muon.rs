//! The muon that needs no Geant4.

use super::*;
use photora_optical::{Muon, muon_gensteps};

const INDEX: Entry = ("RINDEX", &[2.0, 1.5, 4.0, 1.5]);
const SPECTRUM: &[f64] = &[2.0, 1.0, 3.0, 1.0];

/// It enters the cube after 1250 mm, and stays for 2500 mm.
fn slanted(energy_mev: f64) -> Muon {
    Muon {
        start_mm: [-1500.0, 0.0, 2000.0],
        direction: [3.0, 0.0, -4.0],
        energy_mev,
        ..Muon::default()
    }
}

fn gensteps(bench: &Bench, muon: &Muon) -> Result<Vec<Genstep>, String> {
    muon_gensteps(&bench.detector, &bench.scene, muon)
        .map(|light| light.gensteps)
        .map_err(|error| error.to_string())
}

#[test]
fn cerenkov_light_has_the_yield_of_frank_and_tamm_and_follows_the_muon() {
    let bench = Bench::new(&[INDEX]);
    // With γ = 2.6, β is 12/13.
    let steps = gensteps(&bench, &slanted(1.6 * 105.658_375_5)).unwrap();
    let photons = bench.try_steps(&steps, &[]).unwrap();
    let (beta, alpha_over_hbar_c) = (12.0 / 13.0, 1.0 / 137.036 / 1.973_27e-4);
    let expected = alpha_over_hbar_c * 2.0 * (1.0 - 1.0 / (beta * 1.5_f64).powi(2)) * 2500.0;
    assert!(
        (photons.len() as f64 - expected).abs() < 2.0,
        "{}, not {expected}",
        photons.len()
    );
    assert_uniform(&photons, |photon| photon.position.z, [-1000.0, 1000.0]);
    assert_uniform(&photons, |photon| photon.energy_ev, [2.0, 4.0]);
    for photon in photons {
        let distance_mm = photon.position.distance(slanted(1.0).start_mm.into());
        assert!((photon.time_ns - distance_mm / (beta * f64::from(LIGHT_SPEED))).abs() < 1e-4);
    }
    assert_eq!(gensteps(&bench, &slanted(30.0)).unwrap().len(), 0);
}

#[test]
fn scintillation_is_shared_between_the_components_under_new_and_old_names() {
    let light_yield = ("SCINTILLATIONYIELD", &[100.0][..]);
    let new: &[Entry] = &[
        light_yield,
        ("SCINTILLATIONCOMPONENT1", SPECTRUM),
        ("SCINTILLATIONCOMPONENT2", SPECTRUM),
        ("SCINTILLATIONYIELD1", &[3.0]),
        ("SCINTILLATIONYIELD2", &[1.0]),
        ("SCINTILLATIONTIMECONSTANT1", &[2.0]),
        ("SCINTILLATIONTIMECONSTANT2", &[40.0]),
    ];
    let old: &[Entry] = &[
        light_yield,
        ("FASTCOMPONENT", SPECTRUM),
        ("SLOWCOMPONENT", SPECTRUM),
        ("YIELDRATIO", &[0.75]),
        ("FASTTIMECONSTANT", &[2.0]),
        ("SLOWTIMECONSTANT", &[40.0]),
    ];
    for properties in [new, old] {
        let bench = Bench::new(properties);
        let steps = gensteps(&bench, &slanted(4000.0)).unwrap();
        let with_decay = |decay_ns| -> u32 {
            let component = steps.iter().filter(|step| step[5][0] == decay_ns);
            component.map(|step| step[0][3].to_bits()).sum()
        };
        assert_eq!([with_decay(2.0), with_decay(40.0)], [37_500, 12_500]);
        assert_eq!(bench.try_steps(&steps, &[]).unwrap().len(), 50_000);
    }
}

#[test]
fn what_a_muon_lacks_is_named() {
    let bench = Bench::new(&[("FASTCOMPONENT", SPECTRUM), ("FASTTIMECONSTANT", &[1.0])]);
    let muon = Muon::default();
    for (muon, cause) in [
        (muon, "no SCINTILLATIONYIELD"),
        (
            Muon {
                start_mm: [4000.0; 3],
                ..muon
            },
            "outside the world",
        ),
        (
            Muon {
                direction: [0.0; 3],
                ..muon
            },
            "the direction is zero",
        ),
        (
            Muon {
                energy_mev: f64::NAN,
                ..muon
            },
            "energy",
        ),
        (
            Muon {
                loss_mev_per_mm: -1.0,
                ..muon
            },
            "loss",
        ),
    ] {
        let message = gensteps(&bench, &muon).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
