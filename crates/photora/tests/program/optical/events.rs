//! Many events in a run, from a beam or from files.

use super::*;
use crate::harness::values;

#[test]
fn an_event_is_the_same_in_any_run_and_on_any_number_of_threads() {
    let place = with_plates();
    let run = "optical plates.gdml --photons 3000 --seed 5";
    let all = place.solve(&format!("{run} --events 4 --threads 3"));
    let (hits, offsets) = (photons(&all, "hits"), integers(&all, "hit_offsets"));
    let event = |index: usize| bits(&hits[offsets[index] as usize..offsets[index + 1] as usize]);
    let one = place.solve(&format!("{run} --first-event 2 --threads 1"));
    assert!(bits(&photons(&one, "hits")) == event(2) && event(2) != event(3));
    assert_eq!(integers(&one, "event_numbers"), [2]);
    assert_eq!(
        integers(&all, "photon_offsets"),
        [0, 3000, 6000, 9000, 12_000]
    );
}

#[test]
fn a_folder_of_gensteps_and_one_array_with_an_index_give_the_same_hits() {
    let place = with_plates();
    let [a, b, c] = [torch(100, 1.0), torch(200, 2.0), torch(400, 3.0)];
    save(&place, "run/event10.npy", &[b]);
    save(&place, "run/event2.npy", &[a, c]);
    place.write("run/.hidden.npy", "");
    let by_file = photons(&place.solve("optical plates.gdml --gensteps run"), "hits");

    save(&place, "all.npy", &[a, b, c]);
    place.write("index.txt", "\u{feff}0\r\n1\r\n\r\n0\r\n");
    place.write("origins.csv", "1e15, 1000000000000000.5");
    let results = place.solve(
        "optical plates.gdml --gensteps all.npy --event-index index.txt --event-origins origins.csv",
    );
    assert!(bits(&photons(&results, "hits")) == bits(&by_file));
    assert_eq!(integers(&results, "photon_offsets"), [0, 500, 700]);
    assert_eq!(values(&results, "event_origins"), [1e15, 1e15 + 0.5]);
    let (first, second) = by_file.split_at(integers(&results, "hit_offsets")[1] as usize);
    assert_share(second.len(), 200, 0.4);
    let is_of_b = |hit: &Photon| (hit[0][0] - 2.0).abs() < 1e-3;
    assert!(second.iter().all(is_of_b) && !first.iter().any(is_of_b));
}

#[test]
fn a_count_keeps_the_events_that_an_index_lacks() {
    let place = with_plates();
    save(&place, "all.npy", &[torch(10, 0.0), torch(20, 0.0)]);
    place.write("index.txt", "8 6");
    place.write("origins.txt", "50 60 70 80 90");
    let run = "optical plates.gdml --sensitive plate --gensteps all.npy --event-index index.txt \
               --event-origins origins.txt";
    place.photora(run).refused(&["for 2 events", "--events"]);
    place
        .photora(&format!("{run} --events 5"))
        .refused(&["event 6", "--first-event"]);
    let results = place.solve(&format!("{run} --events 5 --first-event 5"));
    assert_eq!(integers(&results, "event_numbers"), [5, 6, 7, 8, 9]);
    assert_eq!(integers(&results, "hit_offsets"), [0, 0, 20, 20, 30, 30]);
    assert_eq!(values(&results, "event_origins")[3], 80.0);
}

#[test]
fn arrays_of_any_order_and_width_give_the_same_hits() {
    let place = with_plates();
    let hits = |flag: &str| {
        let run = format!("optical plates.gdml --sensitive plate {flag} light.npy");
        bits(&photons(&place.solve(&run), "hits")).to_vec()
    };
    let write = |kind: &str, fortran: &str, rows: usize, data: Vec<u8>| {
        let header =
            format!("{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': (2, {rows}, 4)}}\n");
        let start = b"\x93NUMPY\x01\x00";
        let parts = [
            start,
            &[header.len() as u8, 0][..],
            header.as_bytes(),
            &data,
        ];
        place.write("light.npy", parts.concat());
    };

    let steps = [torch(3, 1.0), torch(4, -2.0)];
    save(&place, "light.npy", &steps);
    let expected = hits("--gensteps");
    let by_columns = (0..48).map(|index| steps[index % 2][index / 2 % 6][index / 12]);
    write(
        ">f4",
        "True",
        6,
        by_columns.flat_map(f32::to_be_bytes).collect(),
    );
    assert!(expected.len() == 7 && hits("--gensteps") == expected);
    write("<f8", "False", 6, vec![0; 8 * 48]);
    place
        .photora("optical plates.gdml --gensteps light.npy")
        .refused(&["64 bits", "np.float32"]);

    let given = [photon(10.0, 5.0), photon(-20.0, -1.0)];
    save(&place, "light.npy", &given);
    let expected = hits("--input-photons");
    let numbers = given.as_flattened().as_flattened().iter();
    let floats = numbers.clone().flat_map(|&x| f64::from(x).to_be_bytes());
    let whole = numbers.flat_map(|&x| (x as i64).to_le_bytes());
    for (kind, data) in [(">f8", floats.collect()), ("<i8", whole.collect())] {
        write(kind, "False", 4, data);
        assert!(expected.len() == 2 && hits("--input-photons") == expected);
    }
}

#[test]
fn input_photons_keep_their_order_and_their_times() {
    let place = with_plates();
    let given = [photon(10.0, 5.0), photon(300.0, 0.0), photon(-20.0, -1.0)];
    save(&place, "first.npy", &given);
    save::<4>(&place, "empty.npy", &[]);
    let results =
        place.solve("optical plates.gdml --sensitive plate --input-photons empty.npy first.npy");
    assert_eq!(integers(&results, "hit_offsets"), [0, 0, 2]);
    for (hit, number) in photons(&results, "hits").iter().zip([0, 2]) {
        let [x_mm, _, _, time_ns] = given[number][0];
        assert_eq!((hit[0][0], hit[3][2].to_bits()), (x_mm, number as u32));
        assert!((hit[0][3] - time_ns - 200.0 / LIGHT_SPEED_MM_PER_NS).abs() < 1e-5);
    }
    let results = place.solve("optical plates.gdml --input-photons empty.npy");
    assert_eq!(results.warnings(), ["the source has no photons"]);
}

#[test]
fn a_case_file_finds_its_files_beside_itself() {
    let place = Workplace::new();
    place.write("study/plates.gdml", PLATES);
    save(&place, "study/steps.npy", &[torch(25, 0.0)]);
    place.write(
        "study/case.toml",
        "solver = 'optical'\ndetector.file = 'plates.gdml'\nsource.gensteps = 'steps.npy'\n\
         optical.sensitive = 'plate'\nevents = { first = 3, spacing = '2 us' }",
    );
    for command in ["run", "optical"] {
        let results = place.solve(&format!("{command} study/case.toml"));
        assert_eq!(results.value("total_hits"), Some(25.0));
        assert_eq!(values(&results, "event_origins"), [6000.0]);
    }
}

#[test]
fn times_beyond_single_precision_are_warned_of() {
    let place = with_plates();
    save(&place, "late.npy", &[photon(0.0, 1e9)]);
    // The detector may follow the list of arrays.
    let results = place.solve("optical --sensitive plate --input-photons late.npy plates.gdml");
    assert!(results.warnings()[0].contains("steps of 6.4e1 ns"));
    place
        .photora("optical --input-photons late.npy")
        .refused(&["name a GDML file"]);
}
