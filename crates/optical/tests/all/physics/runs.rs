//! Whole runs from the centre of the ball, against closed forms.

use super::*;
use crate::chi_square::{assert_counts, assert_density};
use photora_kernel_optical::{HC_EV_NM, LIGHT_SPEED_MM_PER_NS};
use photora_optical::{
    Beam, Event, Flag, HitRule, Light, PhotonRow, Piece, Recording, Settings, Simulation, Tally,
};
use photora_runtime::Progress;
use std::sync::Arc;

const PHOTONS: u64 = 50_000;
const WORLD: usize = 1;
const MIRROR: &str = "unified polished metal 0";

fn simulation(setup: Setup, hit_rule: HitRule, reemission: bool) -> Simulation {
    let settings = Settings {
        hit_rule,
        reemission,
        ..Settings::default()
    };
    Simulation::new(cpu(), Arc::new(setup.detector()), &settings).unwrap()
}

/// A flash of 420 nm, which is 2.95 eV.
fn flash(simulation: &Simulation) -> (Tally, Vec<PhotonRow>) {
    let light = Light::Beam {
        beam: Beam::default(),
        photons: PHOTONS,
    };
    let recording = Recording {
        histories: true,
        ..Recording::default()
    };
    let mut hits = Vec::new();
    let mut receive = |piece: Piece<'_>| {
        if let Piece::Hits { rows, .. } = piece {
            hits.extend_from_slice(rows);
        }
        Ok(())
    };
    let events = [Event { number: 0, light }];
    let tally = simulation.run(&events, &recording, 3, &Progress::silent(), &mut receive);
    (tally.unwrap(), hits)
}

/// The counts of these histories, which must be all that there are.
fn counts(tally: &Tally, histories: &[String]) -> Vec<u64> {
    let rows = &tally.histories.as_ref().unwrap().rows;
    assert!(
        rows.iter().all(|row| histories.contains(&row.0)),
        "{rows:?}"
    );
    let count = |history: &String| {
        rows.iter()
            .find(|row| row.0 == *history)
            .map_or(0, |row| row.1)
    };
    histories.iter().map(count).collect()
}

#[test]
fn each_rule_counts_its_own_hits() {
    let setup = Setup {
        near: &[("RINDEX", "=1.5"), ("ABSLENGTH", "=400")],
        finish: MIRROR,
        surface: &[("REFLECTIVITY", "=0.6"), ("EFFICIENCY", "=0.25")],
        ..GLASS_IN_VACUUM
    };
    // A photon goes along the radius, and after each reflection along the diameter.
    let arrives = (-100.0 / 400.0_f64).exp();
    let absorbed_by_skin = arrives * 0.4 / (1.0 - 0.6 * arrives * arrives);
    for (rule, at_skin, efficiency) in [
        (HitRule::Geant4, absorbed_by_skin, 0.25),
        (HitRule::Opticks, arrives, 0.25),
        (HitRule::Arrival(vec![WORLD]), arrives, 1.0),
    ] {
        let simulation = simulation(setup, rule.clone(), false);
        let (tally, hits) = flash(&simulation);
        let ends = [Flag::Detected, Flag::SurfaceAbsorbed, Flag::Absorbed];
        let counts = ends.map(|flag| tally.end_flags[flag as usize]);
        assert_eq!(
            (counts.iter().sum(), counts[0]),
            (PHOTONS, hits.len() as u64)
        );
        let expected = [
            at_skin * efficiency,
            at_skin * (1.0 - efficiency),
            1.0 - at_skin,
        ];
        assert_counts(&format!("{rule:?}"), &counts, &expected);
    }
}

#[test]
fn a_rule_warns_exactly_when_it_can_give_no_hit() {
    let efficient = [("EFFICIENCY", "=0.5"), ("REFLECTIVITY", "=0.5")];
    for (surface, rule, can_hit) in [
        (&efficient[..], HitRule::Geant4, true),
        (&efficient[..1], HitRule::Geant4, false),
        (&efficient[1..], HitRule::Geant4, false),
        (&efficient[..1], HitRule::Opticks, true),
        (&efficient[1..], HitRule::Opticks, false),
        (&efficient[1..], HitRule::Arrival(vec![WORLD]), true),
        (&efficient[1..], HitRule::Arrival(vec![]), false),
    ] {
        let near = &[("RINDEX", "=1.5"), ("ABSLENGTH", "=200")];
        let setup = Setup {
            near,
            finish: MIRROR,
            surface,
            ..GLASS_IN_VACUUM
        };
        let simulation = simulation(setup, rule.clone(), false);
        let warnings = simulation.warnings();
        let warns = warnings
            .iter()
            .any(|text| text.contains("no hit is possible"));
        let hits = flash(&simulation).0.hits;
        assert_eq!(
            (hits > 0, !warns),
            (can_hit, can_hit),
            "{surface:?}, {rule:?}"
        );
    }
}

#[test]
fn reemission_repeats_in_a_geometric_series() {
    let near = &[
        ("ABSLENGTH", "=0.5"),
        ("REEMISSIONPROB", "=0.6"),
        ("FASTCOMPONENT", "=1"),
    ];
    let (tally, _) = flash(&simulation(
        Setup {
            near,
            ..GLASS_IN_VACUUM
        },
        HitRule::Geant4,
        true,
    ));
    let histories: Vec<_> = (0..31)
        .map(|count| format!("TO{} AB", " RE".repeat(count)))
        .collect();
    let expected: Vec<_> = (0..31).map(|count| 0.6_f64.powi(count)).collect();
    assert_counts("re-emissions", &counts(&tally, &histories), &expected);
}

#[test]
fn reemitted_light_leaves_at_once_with_the_scintillation_spectrum() {
    let near = &[
        ("RINDEX", "=1.5"),
        ("ABSLENGTH", "2.6 1e30 2.7 0.001"),
        ("REEMISSIONPROB", "=0.8"),
        ("SCINTILLATIONCOMPONENT1", "2 0 2.25 2 2.5 2"),
    ];
    let setup = Setup {
        near,
        ..GLASS_IN_VACUUM
    };
    let run = |reemission| {
        flash(&simulation(
            setup,
            HitRule::Arrival(vec![WORLD]),
            reemission,
        ))
    };
    let histories = ["TO AB", "TO RE SD"].map(String::from);
    assert_eq!(counts(&run(false).0, &histories), [PHOTONS, 0]);

    let (tally, hits) = run(true);
    assert_counts("ends", &counts(&tally, &histories), &[0.2, 0.8]);
    let energies = hits.iter().map(|hit| HC_EV_NM / f64::from(hit[2][3]));
    assert_density("energy", energies, [2.0, 2.5], |energy| {
        if energy < 2.25 { 1.0 } else { 2.0 }
    });
    let flight_ns = 100.0 * 1.5 / LIGHT_SPEED_MM_PER_NS;
    assert!(
        hits.iter()
            .all(|hit| (f64::from(hit[0][3]) / flight_ns - 1.0).abs() < 1e-3)
    );
}

#[test]
fn a_cascade_that_only_a_mirror_sustains_is_refused() {
    let near = &[
        ("RINDEX", "=1.5"),
        ("WLSABSLENGTH", "=1000"),
        ("WLSCOMPONENT", "2 1 3 1"),
        ("WLSTIMECONSTANT", "1"),
        ("WLSMEANNUMBERPHOTONS", "2"),
    ];
    let build = |reflectivity| {
        let surface = &[("REFLECTIVITY", reflectivity)];
        let setup = Setup {
            near,
            finish: MIRROR,
            surface,
            ..GLASS_IN_VACUUM
        };
        Simulation::new(cpu(), Arc::new(setup.detector()), &Settings::default())
    };
    assert!(build("=0.5").is_ok());
    let message = build("=1").err().unwrap().to_string();
    assert!(
        message.contains("without end") && message.contains("one photon became"),
        "{message}"
    );
}
