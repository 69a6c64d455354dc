//! Serial frames and the settings page, whole and damaged.

use proptest::{prelude::*, test_runner::RngSeed};
use solderless_wire::{
    Record,
    image::{ERASED, SETTINGS_SIZE, Settings},
    serial::{Damaged, Decoder, MAX_REPORT, Report, Request, encode},
};

fn frame(line: &str) -> Vec<u8> {
    encode(&Report::Record(7, Record::Log(line)), &mut [0; MAX_REPORT]).unwrap().to_vec()
}

fn lines(stream: &[u8]) -> Vec<Result<String, Damaged>> {
    let mut decoder = Decoder::<MAX_REPORT>::new();
    let line = |report: Report| match report {
        Report::Record(7, Record::Log(line)) => line.to_owned(),
        other => panic!("{other:?} was never sent"),
    };
    stream.iter().filter_map(|&byte| Some(decoder.push(byte)?.map(line))).collect()
}

#[test]
fn what_does_not_fit_a_frame_is_refused_at_both_ends() {
    assert_eq!(
        encode(&Report::Record(0, Record::Log(&"x".repeat(MAX_REPORT))), &mut [0; MAX_REPORT]),
        None
    );
    assert_eq!(
        lines(&[vec![1; 10 * MAX_REPORT], vec![0], frame("next")].concat()),
        [Err(Damaged), Ok("next".into())]
    );
}

#[test]
fn the_bytes_are_those_that_flashed_boards_know() {
    assert_eq!(frame("hi"), [11, 1, 7, 2, 2, 104, 105, 75, 198, 152, 228, 0]);
    assert_eq!(encode(&Request::EnterLoader, &mut [0; 7]).unwrap(), [6, 3, 165, 160, 45, 65, 0]);
    let page = Settings { seed: Some(300), params: None }.to_page();
    assert_eq!(page[..14], [1, 1, 172, 2, 0, 71, 149, 143, 75, 71, 149, 143, 75, ERASED]);
}

#[test]
fn a_frame_of_any_length_arrives_and_needs_no_room_to_spare() {
    for length in 0..700 {
        let line = "x".repeat(length);
        let (sent, report) = (frame(&line), Report::Record(7, Record::Log(&line)));
        assert_eq!(encode(&report, &mut vec![0; sent.len()]), Some(&*sent));
        assert_eq!(encode(&report, &mut vec![0; sent.len() - 1]), None);
        assert_eq!(lines(&sent), [Ok(line)]);
    }
}

#[test]
fn an_erased_page_means_the_defaults() {
    assert_eq!(Settings::from_page(&[ERASED; SETTINGS_SIZE]), Some(Settings::default()));
    assert_eq!(Settings::from_page(&[0; SETTINGS_SIZE]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_reader_that_joins_anywhere_gets_every_whole_frame(noise: Vec<u8>, sent in prop::collection::vec("(?s).{0,120}", 1..5)) {
        let stream = [noise, vec![0], sent.iter().flat_map(|line| frame(line)).collect()].concat();
        prop_assert_eq!(lines(&stream).into_iter().flatten().collect::<Vec<_>>(), sent);
    }

    #[test]
    fn a_damaged_frame_is_lost_alone(line in ".{0,120}", place: prop::sample::Index, flip in 1..=255_u8) {
        let mut damaged = frame(&line);
        let place = place.index(damaged.len() - 1);
        damaged[place] ^= flip;
        let received = lines(&[damaged, frame("next")].concat());
        prop_assert_eq!(received.into_iter().flatten().collect::<Vec<_>>(), ["next"]);
    }

    #[test]
    fn other_settings_change_the_checksum_of_their_page(seeds in [0..128_u64, 0..128]) {
        let pages = seeds.map(|seed| Settings { seed: Some(seed), params: None }.to_page());
        let [one, other] = pages.map(|page| solderless_wire::image::checksum(&page));
        prop_assert_eq!(one == other, seeds[0] == seeds[1]);
        prop_assert_ne!(one, solderless_wire::image::checksum(&[ERASED; SETTINGS_SIZE]));
    }

    #[test]
    fn settings_come_back_whole_or_not_at_all(seed: Option<u64>, params: Option<[i32; 16]>, place in 0..100_usize, flip: u8) {
        let settings = Settings { seed, params };
        let mut page = settings.to_page();
        prop_assert_eq!(Settings::from_page(&page), Some(settings));
        page[place] ^= flip;
        prop_assert!(Settings::from_page(&page).is_none_or(|read| read == settings));
    }
}
