//! Slips in flags, cases and tables are refused with their cause, and leave nothing behind.

use crate::harness::Workplace;

#[test]
fn slips_in_flags_are_explained() {
    let place = Workplace::new();
    let (zone, helium) = ("--te 10 --ne 1e18", "--element He --te 10 --ne 1e18");
    for (given, flags, cause) in [
        (zone, "--element Xx", "not an element"),
        (zone, "--element Pb", "1 to 79"),
        (zone, "--element H,h", "given twice"),
        (zone, "--element C:-1,H", "`share` must lie"),
        (zone, "--example shocked-gas", "no nlte case"),
        ("--element H --ne 1e18", "--te -5", "must lie between"),
        ("--element H --ne 1e18", "--te 5nm", "an energy"),
        ("--element H --ne 1e18", "--te nan", "nan"),
        ("--element H --te 5", "--ne 0", "must lie between"),
        ("--element H", "--te 1:9:1e4 --ne 1:9:1e4", "at most 1e7"),
        (helium, "--trad 5,10", "--sweep grid.trad"),
        (helium, "--dilution 0.5", "needs `trad`"),
        (helium, "--trad 5 --dilution 2", "must lie between"),
        (helium, "--set grid.density=1g/cc", "not both"),
        (helium, "--set grid.intensity=0", "radiation.energy"),
        (zone, "--element H,He --set grid.shares=1,2,3", "2 elements"),
        (helium, "--set radiation.energy=9eV,1eV", "must rise"),
        (helium, "--set radiation.energy=1eV,9eV", "`intensity`"),
        (helium, "--time 1ns --set time.ne_change=0.1", "no effect"),
        (
            helium,
            "--time 1ns --set time.escape_tolerance=0.1",
            "no effect",
        ),
        (helium, "--time 2ns,1ns", "must rise"),
        (helium, "--time 0:1ns:3", "starts at 0"),
        (helium, "--time 1ns --from cold", "neutral"),
        (helium, "--time 1ns --set time.populations=[1,0]", "levels"),
        (helium, "--energy 5,3,9", "index 1"),
        (helium, "--energy 1,9 --ionmix", "mass `density`"),
        (helium, "--set output.matrix=1", "from 0 to 0"),
        (helium, "--set memory.workspace=5", "500 MB"),
        (helium, "--set kinetics.lowring=none", "`lowering`"),
        (helium, "--atomic-data nowhere", "cannot read nowhere"),
    ] {
        place
            .photora(&format!("nlte {given} {flags} --out out"))
            .refused(&[cause]);
    }
    assert!(place.list(".").is_empty());
}

#[test]
fn slips_in_a_table_of_zones_get_their_line() {
    let place = Workplace::new();
    for (table, parts) in [
        (
            "te,ne\n5,1e18\n\n-5,1e18\n",
            ["zones.csv, line 4", "electron temperature"],
        ),
        ("te,ne\n5,1e18\n5\n", ["zones.csv, line 3", "1"]),
        ("te,ne\n5,1e18\n5,x\n", ["zones.csv, line 3", "x"]),
        ("5 1e18\n6 1e18\n", ["zones.csv, line 1", "no header"]),
        (
            "te (cm),ne\n5,1e18\n",
            ["zones.csv, line 1", "no unit of the electron temperature"],
        ),
        (
            "te,tele,ne\n5,5,1e18\n",
            ["zones.csv, line 1", "two columns"],
        ),
        (
            "# Te in keV\nte,ne\n5,1e18\n",
            ["zones.csv, line 1", "`te (keV)`"],
        ),
        (
            "i te ne\n keV cm-3\n1 5 1e18\n",
            ["zones.csv, line 2", "speaks of keV"],
        ),
        ("te,x\n5,1e18\n", ["needs `ne`", "density"]),
    ] {
        place.write("zones.csv", table);
        place
            .photora("nlte --element H --zones zones.csv --out out")
            .refused(&parts);
    }
}
