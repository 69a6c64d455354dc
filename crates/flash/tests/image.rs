//! Firmware files, as linkers make them and as they get damaged.

use std::assert_matches;

use ihex::Record;
use proptest::{prelude::*, test_runner::RngSeed};
use solderless_flash::{
    Chip::{self, Stm32l432, Tm4c123},
    FLASH_BYTES, Image, ImageError,
};
use solderless_wire::image::{LOADER_MARK, PROGRAM_OFFSET, SETTINGS_OFFSET, Settings, is_sealed};

/// A vector table and some bytes, linked at `address`. Its last handler is at its very end.
fn program(address: u32, length: usize) -> Vec<u8> {
    let mut words = [0; 16];
    words[..4].copy_from_slice(&[0x2000_4000, address + 0x41, 0, address + length as u32 - 1]);
    let table = words.into_iter().flat_map(u32::to_le_bytes);
    table.chain((0..).map(|count: u32| (count % 251) as u8)).take(length).collect()
}

fn loader(chip: Chip) -> Vec<u8> {
    let mut loader = program(chip.flash_start(), 200);
    loader[28..32].copy_from_slice(&LOADER_MARK);
    loader
}

fn hex(pieces: &[(u32, &[u8])]) -> String {
    let mut records = Vec::new();
    for &(start, bytes) in pieces {
        for (address, line) in (start..).step_by(16).zip(bytes.chunks(16)) {
            records.push(Record::ExtendedLinearAddress((address >> 16) as u16));
            records.push(Record::Data { offset: address as u16, value: line.into() });
        }
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records).unwrap()
}

fn open(file: impl AsRef<[u8]>, chip: Chip) -> Result<Image, ImageError> {
    Image::open(file.as_ref(), chip, Some(&loader(chip)))
}

fn above_loader(chip: Chip) -> Image {
    let address = chip.flash_start() + PROGRAM_OFFSET as u32;
    open(hex(&[(address, &program(address, 3000))]), chip).unwrap()
}

#[test]
fn an_elf_file_that_loads_its_program_thousands_of_times_is_refused() {
    let elf = |segments: u32| {
        // 32 bits, little-endian, an executable for Arm. Its program comes before its segments.
        let header =
            [0x464C_457F, 0x01_0101, 0, 0, 0x28_0002, 1, 0, 152, 0, 0, 0x20_0034, segments, 0];
        let table = [1, 52, 0, 0, 100, 100, 5, 4].repeat(segments as usize);
        let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        open([bytes(&header), program(0, 100), bytes(&table)].concat(), Tm4c123)
    };
    assert_eq!(elf(1000).unwrap().bytes(), program(0, 100));
    assert!(elf(1001).unwrap_err().to_string().contains("over 1000 segments"));
}

#[test]
fn a_hex_file_reads_like_its_bin_however_it_was_saved() {
    for chip in Chip::ALL {
        let bytes = program(chip.flash_start(), 70_000);
        let text = hex(&[(chip.flash_start(), &bytes)]);
        let saved = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.to_lowercase(),
            format!("\u{FEFF}\n{}\n\n", text.replace('\n', " \n")),
            text.trim_end().into(),
        ];
        for file in saved.iter().map(String::as_bytes).chain([text.as_bytes(), &bytes]) {
            let image = open(file, chip).unwrap();
            assert!(image.bytes() == bytes && !image.has_loader());
        }
    }
}

#[test]
fn a_program_above_the_loader_gets_the_loader_and_a_seal() {
    let image = above_loader(Stm32l432);
    assert!(image.has_loader() && is_sealed(&image.bytes()[PROGRAM_OFFSET..]));
    let settings = Settings { seed: Some(7), params: None };
    let changed = image.clone().with_settings(&settings);
    assert_eq!(
        Settings::from_page(&changed.bytes()[SETTINGS_OFFSET..PROGRAM_OFFSET]),
        Some(settings)
    );
    assert_eq!(open(changed.bytes(), Stm32l432), Ok(changed));
}

#[test]
fn what_would_not_boot_is_refused_with_its_cause() {
    let (start, whole) = (Stm32l432.flash_start(), program(Stm32l432.flash_start(), 1000));
    let (text, ours) = (hex(&[(start, &whole)]), above_loader(Stm32l432));
    let option_bytes = hex(&[(start, &whole), (0x1FFF_7800, &[0xAA; 8])]);
    let cases: [(&[u8], &str); 12] = [
        (&[], "cut short"),
        (&whole[..900], "cut short"),
        (&ours.bytes()[..ours.bytes().len() - 1], "cut short"),
        (&ours.bytes()[..1000], "cut short"),
        (text.trim_end().rsplit_once('\n').unwrap().0.as_bytes(), "cut short"),
        (&text.replacen(":10001000", ":10001100", 1).into_bytes(), "damaged at line 4"),
        (b"\x7FELF\x01\x01\x01", "ELF file is damaged"),
        (&program(start, FLASH_BYTES + 10), "10 bytes too large"),
        (&program(Tm4c123.flash_start(), 1000), "no program for the STM32L432KC"),
        (
            &hex(&[(start + 0x8000, &whole)]).into_bytes(),
            "linked at 0x08008000: link it at 0x08000000, or at 0x08004800",
        ),
        (&hex(&[(Chip::RAM_START, &whole)]).into_bytes(), "bytes at 0x20000000, outside the flash"),
        (option_bytes.as_bytes(), "bytes at 0x1fff7800, outside the flash"),
    ];
    for (file, cause) in cases {
        let error = open(file, Stm32l432).unwrap_err().to_string();
        assert!(error.contains(cause), "wanted {cause:?} in {error:?}");
    }
    assert_matches!(open(ours.bytes(), Tm4c123), Err(ImageError::NoVectors { .. }));
    assert_matches!(open([b'a'; 500], Tm4c123), Err(ImageError::NoVectors { .. }));
}

#[test]
fn a_bin_that_is_linked_above_the_loader_is_put_there() {
    let address = Tm4c123.flash_start() + PROGRAM_OFFSET as u32;
    assert_eq!(open(program(address, 3000), Tm4c123), Ok(above_loader(Tm4c123)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_damage_to_a_sealed_program_is_noticed(place in 0..3000_usize, flipped in 1..=255_u8) {
        let mut bytes = above_loader(Tm4c123).bytes().to_vec();
        bytes[PROGRAM_OFFSET + place] ^= flipped;
        prop_assert!(open(bytes, Tm4c123).is_err());
    }

    #[test]
    fn a_damaged_hex_file_is_refused_or_means_the_same(place: prop::sample::Index, byte: u8) {
        let bytes = program(0, 300);
        let mut text = hex(&[(0, &bytes)]).into_bytes();
        *place.get_mut(&mut text) = byte;
        prop_assert!(open(text, Tm4c123).ok().is_none_or(|image| image.bytes() == bytes));
    }
}
