//! `photora optical`, mostly on a detector whose answers are known in closed form.

mod bad_input;
mod doubts;
mod events;
mod examples;
mod hits;
mod inspection;
mod lines;
mod records;
mod references;

use photora::Results;
use photora_formats::NpyStream;

use crate::harness::Workplace;

/// Two faces of a cube of 400 mm about the origin, in vacuum. They reflect half of the light, and
/// detect 40% of the rest.
const PLATES: &str = r#"<?xml version="1.0"?>
<gdml>
 <define>
  <matrix name="one" coldim="2" values="1*eV 1 9*eV 1"/>
  <matrix name="half" coldim="2" values="1*eV 0.5 9*eV 0.5"/>
  <matrix name="some" coldim="2" values="1*eV 0.4 9*eV 0.4"/>
 </define>
 <materials>
  <material name="vacuum" Z="1"><property name="RINDEX" ref="one"/><D value="1e-9"/><atom value="1"/></material>
  <material name="silicon" Z="14"><D value="2.33"/><atom value="28"/></material>
 </materials>
 <solids>
  <box name="plate_solid" x="400" y="400" z="10"/>
  <box name="world_solid" x="2000" y="2000" z="2000"/>
  <opticalsurface name="coat" model="unified" finish="polished" type="dielectric_metal" value="0">
   <property name="REFLECTIVITY" ref="half"/>
   <property name="EFFICIENCY" ref="some"/>
  </opticalsurface>
 </solids>
 <structure>
  <volume name="plate"><materialref ref="silicon"/><solidref ref="plate_solid"/><auxiliary auxtype="SensDet" auxvalue="plate"/></volume>
  <volume name="world">
   <materialref ref="vacuum"/><solidref ref="world_solid"/>
   <physvol name="top" copynumber="7"><volumeref ref="plate"/><position name="up" z="205"/></physvol>
   <physvol name="bottom" copynumber="9"><volumeref ref="plate"/><position name="down" z="-205"/></physvol>
  </volume>
  <skinsurface name="plate_skin" surfaceproperty="coat"><volumeref ref="plate"/></skinsurface>
 </structure>
 <setup name="Default" version="1.0"><world ref="world"/></setup>
</gdml>
"#;
const LIGHT_SPEED_MM_PER_NS: f32 = 299.792_46;

type Photon = [[f32; 4]; 4];
type Genstep = [[f32; 4]; 6];

/// A workplace that holds `plates.gdml`.
pub fn with_plates() -> Workplace {
    let place = Workplace::new();
    place.write("plates.gdml", PLATES);
    place
}

/// The same without REFLECTIVITY, which makes the plates perfect mirrors.
fn with_mirrors() -> Workplace {
    let place = Workplace::new();
    let reflectivity = r#"<property name="REFLECTIVITY" ref="half"/>"#;
    place.write("plates.gdml", PLATES.replace(reflectivity, ""));
    place
}

#[track_caller]
fn photons(results: &Results, name: &str) -> Vec<Photon> {
    let values = results.array(name).unwrap().read::<f32>(..).unwrap();
    bytemuck::cast_slice(&values).to_vec()
}

#[track_caller]
fn integers<'a>(results: &'a Results, name: &str) -> &'a [i64] {
    results.array(name).unwrap().as_i64().unwrap()
}

/// Integers that are stored in floats may read as NaN, so photons are compared by these.
fn bits(photons: &[Photon]) -> &[[u32; 16]] {
    bytemuck::cast_slice(photons)
}

fn sensor(hit: &Photon) -> usize {
    (hit[3][1].to_bits() & 0xff_ffff) as usize - 1
}

fn save<const ROWS: usize>(place: &Workplace, name: &str, rows: &[[[f32; 4]; ROWS]]) {
    place.write(name, "");
    let mut file = NpyStream::create(&place.path(name), "<f4").unwrap();
    file.append(bytemuck::cast_slice(rows.as_flattened()))
        .unwrap();
    file.finish(&[rows.len(), ROWS, 4]).unwrap();
}

/// One that flies up from (x, 0, 0).
fn photon(x_mm: f32, time_ns: f32) -> Photon {
    [
        [x_mm, 0.0, 0.0, time_ns],
        [0.0, 0.0, 1.0, 0.0],
        [1.0, 0.0, 0.0, 500.0],
        [0.0; 4],
    ]
}

/// A torch's pencil beam, up from (x, 0, 0).
fn torch(count: u32, x_mm: f32) -> Genstep {
    [
        [6, 0, 0, count].map(f32::from_bits),
        [x_mm, 0.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 1.0],
        [1.0, 0.0, 0.0, 450.0],
        [0.0, 1.0, 0.0, 1.0],
        [0.0, 0.0, 0.0, f32::from_bits(3)],
    ]
}

/// Within 4.5 standard errors of a binomial count.
#[track_caller]
fn assert_share(count: usize, trials: usize, chance: f64) {
    let mean = trials as f64 * chance;
    let error = (mean * (1.0 - chance)).sqrt();
    assert!(
        (count as f64 - mean).abs() <= 4.5 * error,
        "{count} is far from {mean} ± {error:.1}"
    );
}
