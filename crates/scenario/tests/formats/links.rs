//! Links, as they arrive.

use std::assert_matches;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use solderless_scenario::{
    Caption, Input, MAX_DURATION_MS, MAX_INPUTS, Scenario, Value, file,
    link::{Link, LinkError, MARKER, MAX_PAYLOAD, is_link},
};
use solderless_wire::{Action, Button};

use crate::{CLEAN, read, url};

#[test]
fn a_link_of_format_1_opens_whole() {
    let link = Link::from_url("https://example.org/#run=AUwABGdhbWUHAdAPAQVsaXZlcwAGAfQDAAAFc3RhdGUBB3BsYXlpbmcBBXNjb3JlAAYGY2IAAiYABmNKOcEIAAVjYmAEAOgH8BwsCQ").unwrap();
    assert_eq!(
        (link.scenario, link.outcome),
        (read(CLEAN).unwrap(), vec![("score".into(), Value::Number(3))])
    );
}

#[test]
fn a_link_with_times_past_any_end_decodes_to_a_file_that_can_be_read() {
    let captions = vec![Caption { at_ms: u32::MAX, for_ms: u32::MAX, text: "Look".into() }];
    let scenario = Scenario { open_at_ms: u32::MAX, captions, ..read(CLEAN).unwrap() };
    let opened = Link::from_url(&url(scenario)).unwrap().scenario;
    let again = read(file::write(&opened)).unwrap();
    assert_eq!(again.open_at_ms, opened.duration_ms);
    assert_eq!([again.captions[0].at_ms, again.captions[0].for_ms], [MAX_DURATION_MS; 2]);
}

#[test]
fn a_link_survives_mail_and_chat() {
    let encoded = |text: &str| {
        percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
    };
    // Payloads of each length modulo three, which end differently in base64.
    for title in ["a", "ab", "abc"] {
        let scenario = Scenario { title: title.into(), ..read(CLEAN).unwrap() };
        let link = format!("https://example.org/lab/{}", url(scenario.clone()));
        let broken = |width, join: &str| {
            link.as_bytes()
                .chunks(width)
                .map(String::from_utf8_lossy)
                .collect::<Vec<_>>()
                .join(join)
        };
        let texts = [
            broken(26, "\n"),
            broken(72, "\r\n> > "),
            broken(30, " "),
            broken(30, "\u{200b}"),
            broken(40, "%0D%0A%3E%20"),
            link.replace('#', "%23").replace('=', "%3d"),
            link.replace('_', "\\_").replace('-', "\\-"),
            link.replace("#run=", "#embed="),
            format!("https://mail.example/?url={}&data=05", encoded(&encoded(&link))),
            format!("{link}."),
            format!("(see {link})."),
            format!("<{}>", broken(50, "\n ")),
            format!("[run #1]({link}), and “{link}”"),
            format!("{link}\nThanks"),
            format!("{link}%29%2E"),
        ];
        for text in texts {
            assert!(is_link(&text));
            assert_eq!(
                Link::from_url(&text).map(|link| link.scenario),
                Ok(scenario.clone()),
                "{text}"
            );
        }
    }
    assert!(!is_link("week #1/100% run=2.toml"));
}

#[test]
fn no_cut_and_no_changed_character_leaves_a_link_that_plays() {
    let link = url(read(CLEAN).unwrap());
    let whole = Link::from_url(&link).unwrap();
    for length in MARKER.len()..link.len() {
        assert_eq!(Link::from_url(&link[..length]), Err(LinkError::CutShort));
        assert!(
            Link::from_url(&format!(
                "{}.\nSee you all on Monday at the usual place",
                &link[..length]
            ))
            .is_err()
        );
    }
    for place in MARKER.len()..=link.len() {
        for character in (b'!'..=b'~').map(char::from) {
            let (before, after) = link.split_at(place);
            let replaced = format!("{before}{character}{}", after.get(1..).unwrap_or_default());
            for changed in [replaced, format!("{before}{character}{after}")]
                .iter()
                .filter(|&changed| *changed != link)
            {
                // A mark of quotation or punctuation does no harm where it takes nothing's place.
                let is_harmless = changed.len() > link.len()
                    && (">|\\".contains(character)
                        || place == link.len() && !character.is_alphanumeric());
                match Link::from_url(changed) {
                    Ok(opened) => assert!(is_harmless && opened == whole, "{changed}"),
                    Err(error) => {
                        assert_matches!(error, LinkError::Altered | LinkError::CutShort)
                    }
                }
            }
        }
    }
}

/// A link with a correct length and checksum around any body.
pub fn sealed(format: u8, body: &[u8]) -> String {
    let mut bytes = [&[format][..], &(body.len() as u16 + 7).to_le_bytes(), body].concat();
    bytes.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(&bytes).to_le_bytes());
    format!("{MARKER}{}", BASE64.encode(bytes))
}

#[test]
fn a_newer_an_oversized_and_a_highly_compressed_link_each_say_so() {
    assert_eq!(Link::from_url(&sealed(2, b"anything")), Err(LinkError::NewerFormat(2)));
    let bytes = BASE64.decode(&url(read(CLEAN).unwrap())[MARKER.len()..]).unwrap();
    let with_unknown_extra = [&bytes[3..bytes.len() - 4], &[99]].concat();
    assert_eq!(Link::from_url(&sealed(1, &with_unknown_extra)), Err(LinkError::NewerContent));
    assert_eq!(
        Link::from_url(&format!("{MARKER}{}", "A".repeat(MAX_PAYLOAD + 1))),
        Err(LinkError::TooLong)
    );

    let input = Input { at_ms: 0, board: 0, action: Action::Press(Button::Stick) };
    let link = url(Scenario { inputs: vec![input; MAX_INPUTS + 1], ..Scenario::new("game", 1) });
    assert_eq!(Link::from_url(&link), Err(LinkError::TooManyInputs));
    // An empty scenario's seven fields, and then a first column of 20 MB of zeros.
    let bomb = miniz_oxide::deflate::compress_to_vec(&vec![0; 20_000_000], 6);
    let body = postcard::to_vec(&([0_u8; 7], bomb, [0_u8; 3])).unwrap();
    assert_eq!(Link::from_url(&sealed(1, &body)), Err(LinkError::TooManyInputs));
    let scenario = Scenario::new(&"x".repeat(MAX_PAYLOAD), 1);
    assert_eq!(Link { scenario, outcome: Vec::new() }.to_url(""), Err(LinkError::TooLong));
}
