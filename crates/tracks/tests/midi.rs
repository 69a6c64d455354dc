//! MIDI files, written out byte by byte.

use proptest::{prelude::*, test_runner::RngSeed};
use solderless_tracks::{ImportError, from_midi, to_midi};

/// A file with 100 ticks to the beat, which at first makes a tick 5 ms.
fn file(format: u8, tracks: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [b"MThd\0\0\0\x06\0", &[format, 0, tracks.len() as u8, 0, 100][..]].concat();
    for track in tracks {
        bytes.extend(
            [b"MTrk", &(track.len() as u32 + 4).to_be_bytes()[..], track, &[0, 0xFF, 0x2F, 0]]
                .concat(),
        );
    }
    bytes
}

fn entries(track: &[u8]) -> Vec<(u16, u8)> {
    track
        .as_chunks()
        .0
        .iter()
        .map(|&[low, high, note]| (u16::from_le_bytes([low, high]), note))
        .collect()
}

#[test]
fn type_0_with_running_status_and_zero_velocities_is_split_by_channel() {
    let import = from_midi(&file(
        0,
        &[&[
            0, 0x90, 60, 90, 0, 64, 90, 20, 60, 0, 0, 0x91, 40, 90, 20, 0x80, 64, 0, 20, 0x81, 40,
            64,
        ]],
    ))
    .unwrap();
    assert_eq!(
        entries(&import.tracks[0]),
        [(300, 0), (0, 128 + 60), (0, 128 + 64), (100, 60), (200, 64)]
    );
    assert_eq!(entries(&import.tracks[1]), [(300, 0), (100, 128 + 40), (300, 40)]);
    assert!(import.left_out.is_empty());
}

#[test]
fn a_tempo_change_in_one_track_of_type_1_holds_for_the_others() {
    let twice_as_fast = [100, 0xFF, 0x51, 3, 0x03, 0xD0, 0x90];
    let import =
        from_midi(&file(1, &[&twice_as_fast, &[50, 0x90, 60, 90, 100, 60, 90, 100, 60, 0]]))
            .unwrap();
    assert_eq!(
        entries(&import.tracks[0]),
        [(875, 0), (250, 128 + 60), (625, 60), (625, 128 + 60), (875, 60)]
    );
}

#[test]
fn padding_after_the_last_track_is_ignored() {
    let whole = file(0, &[&[0, 0x90, 60, 90, 20, 60, 0]]);
    for padding in [&b"\x1A"[..], b"\r\n", &[0; 37]] {
        assert_eq!(from_midi(&[&whole, padding].concat()).unwrap(), from_midi(&whole).unwrap());
    }
}

#[test]
fn what_does_not_fit_is_named() {
    let note = |status: u8, pitch: u8| vec![0, status, pitch, 90, 1, pitch, 0];
    let late = [note(0x90, 60), vec![0xFF, 0x7F, 62, 90]].concat();
    let tracks = [
        note(0x99, 36),
        note(0x90, 60).repeat(515),
        late,
        note(0x90, 5),
        note(0x90, 61),
        note(0x90, 62),
        note(0x90, 63),
    ];
    let import = from_midi(&file(1, &tracks.each_ref().map(Vec::as_slice))).unwrap();
    assert_eq!(
        import.tracks.iter().map(|track| track.len() / 6).collect::<Vec<_>>(),
        [512, 1, 1, 1]
    );
    let causes = [
        "1 note on the drum channel",
        "1 note after 65 s",
        "1 note outside C0 to B8",
        "1 note in parts past the fourth",
        "3 notes past a track's 512",
    ];
    assert_eq!(import.left_out, causes);
}

#[test]
fn a_file_that_cannot_be_played_says_why() {
    let whole = file(0, &[&[0, 0x90, 60, 90, 20, 60, 0]]);
    assert!((0..whole.len()).all(|length| from_midi(&whole[..length]).is_err()));
    assert_eq!(from_midi(&file(2, &[&[]])), Err(ImportError::Sequential));
    assert_eq!(from_midi(&file(0, &[&[]])), Err(ImportError::Empty));
    assert_eq!(from_midi(&vec![0; 5 << 20]), Err(ImportError::TooLarge));
    assert_eq!(to_midi(&[vec![], vec![0; 3]]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_saved_file_opens_as_the_same_tracks(notes in prop::collection::vec((1..128_u8, 0x90..0x94_u8, 58..63_u8, 0..2_u8), 1..80)) {
        let track: Vec<u8> = notes.into_iter().flat_map(<[u8; 4]>::from).collect();
        if let Ok(import) = from_midi(&file(0, &[&track])) {
            prop_assert_eq!(from_midi(&to_midi(&import.tracks).unwrap()), Ok(import));
        }
    }

    #[test]
    fn a_mangled_file_is_refused_or_gives_ordered_tracks(place: prop::sample::Index, byte: u8) {
        let mut bytes = file(1, &[&[9, 0xFF, 0x51, 3, 3, 0, 0], &[0, 0x90, 60, 90, 20, 64, 90, 20, 60, 0]]);
        *place.get_mut(&mut bytes) = byte;
        for track in from_midi(&bytes).map_or_default(|import| import.tracks) {
            prop_assert!(entries(&track)[1..].is_sorted_by_key(|entry| entry.0));
        }
    }
}
