//! A simulation's zones, from tables and arrays, steady and over time.

use crate::harness::{Workplace, assert_all_close, distance, values};

#[test]
fn a_table_of_zones_reads_the_same_however_it_was_saved() {
    let place = Workplace::new();
    let grid = place.solve("nlte --element He --te 2.5,10 --density 1e-6,1e-4");
    let expected = [1, 2].map(|zone| values(&grid, "zbar")[zone]);
    for table in [
        "te,density\n10,1e-6\n2.5,1e-4\n",
        "\u{feff}\"rho [kg/m^3]\";\"Te (keV)\"\r\n0,001;0,01\r\n\r\n0,1;0,0025\r\n",
        "# dump 7\n# x te_ev rho_g_cm3\n0 10 1.0D-06\n1 2.5 1.0D-04\n",
        "Gas at 300 K\nTE (KEV),RHO (10^-6 G/CM3)\n0.01,1\n0.0025,100\n",
        "te,density,material\n10,1e-6,helium\n2.5,1e-4,helium\n",
        "tele\tdens\nK\tg/cc\n116045.18\t1e-6\n29011.295\t1e-4",
    ] {
        place.write("zones.csv", table);
        let results = place.solve("nlte --element He --zones zones.csv");
        assert_all_close(values(&results, "zbar"), &expected, 1e-6);
        assert_eq!(
            results.warnings().len(),
            usize::from(table.contains(" x ") || table.contains("material"))
        );
    }
}

#[test]
fn the_unit_above_a_column_of_its_own_is_never_passed_over() {
    let place = Workplace::new();
    let command = "nlte --element H --te te.txt --ne 1e18";
    for text in [
        "te (keV)\n0.02\n0.03",
        "# te_keV\n0.02\n0.03",
        "Gas at 300 K\n20\n30",
    ] {
        place.write("te.txt", text);
        assert_all_close(values(&place.solve(command), "te"), &[20.0, 30.0], 1e-12);
    }
    for (title, cause) in [
        ("# Te in keV", "speaks of keV"),
        ("Gas (300 K)", "a remark or a unit"),
    ] {
        place.write("te.txt", format!("{title}\n2\n3"));
        place.photora(command).refused(&["te.txt, line 1", cause]);
    }
}

#[test]
fn each_zone_may_have_its_own_mixture_and_radiation() {
    let place = Workplace::new();
    place.save("shares.npy", &[2, 2], &[1.0, 0.0, 1.0, 1.0]);
    place.save("intensity.npy", &[2, 1], &[0.0, 1e12]);
    place.nlte_case(
        "element = [{ symbol = 'He' }, { symbol = 'H' }]\nradiation.energy = '20eV,80eV'\n\
         zones = { te = '2 eV', density = '1e-9 g/cc', shares = 'shares.npy', intensity = 'intensity.npy' }",
    );
    let zbar = values(&place.solve("run case.toml"), "zbar").to_vec();
    let alone = place.solve("nlte --element He --te 2 --density 1e-9");
    assert_all_close(&zbar[..1], values(&alone, "zbar"), 1e-4);
    assert!(zbar[1] > 1.2 && zbar[1] < 1.5, "{zbar:?}");
}

#[test]
fn a_history_goes_on_from_its_own_populations() {
    let place = Workplace::new();
    place.nlte_case(
        "element.symbol = 'He'\noutput.populations = true\n\
         zones = { te = 'te.npy', ne = '1e18 /cc', history = true }",
    );
    place.save("te.npy", &[2, 3], &[20.0, 5.0, 30.0, 8.0, 40.0, 3.0]);
    let whole = place.solve("run case.toml --set time.ends=0.1ns:0.3ns:3 --set time.every=2");
    assert_eq!(values(&whole, "time"), [2e-10, 3e-10]);
    assert_eq!(whole.array("zbar").unwrap().axes(), ["zone", "time"]);

    place.save("te.npy", &[2, 2], &[20.0, 5.0, 8.0, 40.0]);
    let first = place.solve("run case.toml --set time.ends=0.1ns,0.2ns --set time.every=2");
    std::fs::rename(place.path("out/populations.npy"), place.path("start.npy")).unwrap();
    place.save("te.npy", &[2, 1], &[30.0, 3.0]);
    let rest = place.solve("run case.toml --set time.ends=0.1ns --set time.populations=start.npy");
    let [first, rest] = [&first, &rest].map(|results| values(results, "zbar"));
    assert!(
        distance(
            values(&whole, "zbar"),
            &[first[0], rest[0], first[1], rest[1]]
        ) < 1e-9
    );
    assert!(rest[0] > first[0] + 0.05);
}

#[test]
fn degenerate_zones_are_named() {
    let results = Workplace::new().solve("nlte --element H --te 5,500 --ne 1e24");
    assert_eq!(values(&results, "degenerate"), [1.0, 0.0]);
    assert!(
        results.warnings()[0].ends_with("in zone 0 (5 eV, 1×10²⁴ /cm³)"),
        "{:?}",
        results.warnings()
    );
}

#[test]
fn an_avalanche_follows_the_logistic_curve_whatever_the_steps() {
    // Hydrogen too thin to recombine: dq/dt = K nᵢ q (1 − q), from q = 1e-6.
    let place = Workplace::new();
    let atom = "nlte --element H --set model.highest_shell=2 --lowering none --te 1000";
    let probe = place.solve(&format!("{atom} --ne 1e6 --time 1"));
    let coefficient = -(1.0 - values(&probe, "zbar")[0]).ln() / 1e6;
    for (steps, change) in [("500", 0.05), ("100:500:5", 0.05), ("500", 0.01)] {
        let results = place.solve(&format!(
            "{atom} --density 5e-19,1.7e-18 --time {steps} --set time.ne_change={change}"
        ));
        assert!(results.warnings().is_empty(), "{:?}", results.warnings());
        let [zbar, ions] = ["zbar", "ion_density"].map(|name| values(&results, name));
        for end in [zbar.len() / 2 - 1, zbar.len() - 1] {
            let foldings = (1e6 * zbar[end] / (1.0 - zbar[end])).ln();
            let ratio = foldings / (coefficient * ions[end] * 500.0);
            assert!((ratio - 1.0).abs() < 0.6 * change, "{steps}: {ratio}");
        }
    }
}

#[test]
fn thick_lines_give_the_limit_of_short_steps_whatever_the_steps() {
    let place = Workplace::new();
    for (zone, end_s) in [
        ("H --te 1 --density 1.67e-8 --size 1cm --from 10", 1e-6),
        ("H --te 1 --ne 1e16 --size 1cm --from 10", 1e-6),
        // A trace, which leaves the electron density as it is.
        (
            "H,He:0.01 --te 20 --density 1e-7 --size 10cm --from 3",
            3e-8,
        ),
    ] {
        let ends = |times: String| {
            let results = place.solve(&format!(
                "nlte --set model.highest_shell=3 --element {zone} --time {times}"
            ));
            let [power, fractions] = ["power", "fractions"].map(|name| values(&results, name));
            let last = fractions.rchunks(fractions.len() / power.len()).next();
            let abundant = last.unwrap().iter().map(|fraction| fraction.max(1e-3));
            Vec::from_iter(abundant.chain(power.last().copied()))
        };
        let error = |found: &[f64], exact: &[f64]| {
            let errors =
                (found.iter().zip(exact)).map(|(found, exact)| (found / exact - 1.0).abs());
            errors.fold(0.0, f64::max)
        };
        let uncut = "--set time.escape_tolerance=1";
        let limit = ends(format!("{:e}:{end_s:e}:400 {uncut}", end_s / 400.0));
        let whole = error(&ends(format!("{end_s:e} {uncut}")), &limit);
        assert!(whole > 0.05, "{zone}: {whole}");
        for times in [
            format!("{end_s:e}"),
            format!("{:e}:{end_s:e}:5", end_s / 5.0),
        ] {
            let cut = error(&ends(times), &limit);
            assert!(cut < 0.01, "{zone}: {cut}");
        }
    }
}

#[test]
fn the_heat_capacity_after_a_long_step_does_not_depend_on_its_parts() {
    let place = Workplace::new();
    for density in ["--ne 1e17 --size 1cm", "--density 3.5e-7"] {
        let zone = format!("nlte --element He --set model.highest_shell=3 --te 5 {density} --eos");
        let capacity =
            |flags: &str| values(&place.solve(&format!("{zone} {flags}")), "heat_capacity")[0];
        for end_s in [1e-4, 1.3e-4] {
            let share = capacity(&format!("--time {end_s:e}")) / capacity("");
            assert!((share - 1.0).abs() < 0.01, "{density}, {end_s}: {share}");
        }
    }
}

#[test]
fn a_zone_of_no_size_steps_as_a_thin_one_beside_a_thick_one() {
    let place = Workplace::new();
    let zone = "1,1.67e-8";
    place.write("zones.csv", format!("te,rho,size\n{zone},1\n{zone},0\n"));
    let run = "nlte --element H --from 10 --time 1e-6";
    let both = values(&place.solve(&format!("{run} --zones zones.csv")), "power").to_vec();
    for (size, power) in ["--size 1", ""].into_iter().zip(both) {
        let alone = place.solve(&format!("{run} --te 1 --density 1.67e-8 {size}"));
        assert_eq!(values(&alone, "power"), [power]);
    }
}

#[test]
fn a_neutral_mixture_relaxes_to_its_steady_state_in_one_long_step() {
    let place = Workplace::new();
    let zones = "nlte --element H,He --te 3,20 --density 1e-6";
    let steady = values(&place.solve(zones), "zbar").to_vec();
    let stepped = place.solve(&format!("{zones} --time 1 --set time.ne_change=0.5"));
    assert_all_close(values(&stepped, "zbar"), &steady, 1e-4);
}

#[test]
fn an_electron_density_that_a_cold_gas_cannot_have_gets_a_warning() {
    let place = Workplace::new();
    let results = place.solve("nlte --element He --te 0.5,50 --ne 1e20 --lowering none --eos");
    let warning = results.warnings().last().unwrap();
    assert!(
        warning.contains("1e4 g/cm³") && warning.contains("in zone 0"),
        "{warning}"
    );
}

#[test]
fn derivatives_reach_the_ends_of_the_ranges() {
    let table = "nlte --element H --te 0.01,1e6 --density 1e-24,1e4 --energy 1,9 --ionmix";
    let results = Workplace::new().solve(table);
    assert!(values(&results, "heat_capacity").iter().all(|&x| x > 0.0));
}
