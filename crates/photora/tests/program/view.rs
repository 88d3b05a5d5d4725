//! The 3D view in the report of a real run.

#[path = "../../../report/tests/browser/chromium.rs"]
mod chromium;

use crate::harness::Workplace;

/// A small sensor 100 mm from the origin, in a gas that absorbs within 500 mm.
const DETECTOR: &str = r#"<gdml><define>
  <matrix name="one" coldim="2" values="1*eV 1 9*eV 1"/>
  <matrix name="length" coldim="2" values="1*eV 500 9*eV 500"/></define>
 <materials><material name="&lt;/b&gt;gas" Z="7"><property name="RINDEX" ref="one"/>
  <property name="ABSLENGTH" ref="length"/><D value="1e-3"/><atom value="14"/></material></materials>
 <solids><box name="hall" x="600" y="600" z="600"/><orb name="ball" r="6"/></solids>
 <structure>
  <volume name="sensor"><materialref ref="G4_Si"/><solidref ref="ball"/></volume>
  <volume name="&lt;/script&gt;"><materialref ref="G4_Fe"/><solidref ref="ball"/></volume>
  <volume name="hall"><materialref ref="&lt;/b&gt;gas"/><solidref ref="hall"/>
   <physvol><volumeref ref="sensor"/><position name="a" x="100"/></physvol>
   <physvol><volumeref ref="&lt;/script&gt;"/><position name="b" x="-100"/></physvol></volume></structure>
 <setup name="Default" version="1"><world ref="hall"/></setup></gdml>"#;

/// The report of a run of 20,000 photons, and its number of hits.
fn report(flags: &str) -> (String, usize) {
    let place = Workplace::new();
    place.write("gas.gdml", DETECTOR);
    let source = "--photons 2e4 --wavelength 440 --sensitive sensor";
    let results = place.solve(&format!("optical gas.gdml {source} {flags}"));
    let hits = results.array("hits").unwrap().shape()[0];
    (place.read("out/report.html"), hits)
}

/// A row of a table of the view.
#[derive(Debug, PartialEq)]
struct Row {
    words: String,
    photons: usize,
    paths: Vec<usize>,
}

fn tables(html: &str) -> Vec<Vec<Row>> {
    let row = |text: &str| {
        let (paths, cells) = text.split_once("\">").unwrap();
        let text_of = |cell: &str| {
            String::from_iter(
                cell.split('<')
                    .filter_map(|tag| Some(tag.split_once('>')?.1)),
            )
        };
        let cells = Vec::from_iter(cells.split("</td>").map(text_of));
        Row {
            words: cells[0].clone(),
            photons: cells[1].replace(',', "").parse().unwrap(),
            paths: Vec::from_iter(paths.split_whitespace().map(|path| path.parse().unwrap())),
        }
    };
    let table = |text: &str| Vec::from_iter(text.split("<tr data-paths=\"").skip(1).map(row));
    let tables = html.split("<tbody>").map(table);
    tables.filter(|rows| !rows.is_empty()).collect()
}

#[test]
fn the_tables_count_the_run_and_even_rare_hits_are_drawn() {
    let (html, hits) = report("--histories");
    let found = tables(&html);
    let [histories, materials, ends] = &found[..] else {
        panic!("{found:?}");
    };
    // The sensor takes (6 / 100)² / 4 of the sky, so a fair sample of 1000 has about one hit.
    assert!((3..40).contains(&hits), "{hits}");
    let named = |table: &[Row], words| table.iter().position(|row| row.words == words).unwrap();
    let detected = &histories[named(histories, "TO SD")];
    assert_eq!([detected.photons, detected.paths.len()], [hits; 2]);
    assert_eq!(ends[named(ends, "SD")].paths, detected.paths);
    assert_eq!(named(materials, "&lt;/b&gt;gas &lt;/b&gt;gas"), 0);
    for table in &found {
        assert_eq!(table.iter().map(|row| row.photons).sum::<usize>(), 20_000);
        let mut paths = Vec::from_iter(table.iter().flat_map(|row| row.paths.clone()));
        paths.sort_unstable();
        assert!(paths.len() >= 1000 && paths.into_iter().enumerate().all(|(a, b)| a == b));
    }
    // Without the run's own counts the photons are followed again, and must do the same.
    assert_eq!(tables(&report("").0), found);
}

#[test]
fn a_browser_draws_the_run_and_selects_its_photons() {
    chromium::check(&report("").0, "checkRun", chromium::SOFTWARE_WEBGL);
}
