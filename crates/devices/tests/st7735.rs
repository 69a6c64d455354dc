//! The panel's model, driven byte by byte.

use solderless_devices::{Misuse, St7735};

const RED: [u8; 2] = [0xF8, 0x00];

struct Rig {
    panel: Box<St7735>,
    now_us: u64,
}

impl Rig {
    fn reset() -> Self {
        let mut panel = Box::new(St7735::new());
        panel.set_reset_pin(false, 0);
        panel.set_reset_pin(true, 10);
        panel.set_select_pin(false);
        Self { panel, now_us: 120_010 }
    }

    fn lit(orientation: u8) -> Self {
        let mut rig = Self::reset();
        rig.send(0x11, &[]).unwrap();
        rig.now_us += 5000;
        for (command, arguments) in [(0x36, &[orientation][..]), (0x3A, &[0x05]), (0x29, &[])] {
            rig.send(command, arguments).unwrap();
        }
        rig
    }

    fn send(&mut self, command: u8, arguments: &[u8]) -> Result<(), Misuse> {
        self.panel.set_data_pin(false);
        self.panel.receive(&[command], self.now_us)?;
        self.panel.set_data_pin(true);
        arguments.chunks(3).try_for_each(|piece| self.panel.receive(piece, self.now_us))
    }

    fn draw(&mut self, [left, top, right, bottom]: [u8; 4], pixels: &[u8]) {
        self.send(0x2A, &[0, left, 0, right]).unwrap();
        self.send(0x2B, &[0, top, 0, bottom]).unwrap();
        self.send(0x2C, pixels).unwrap();
    }

    /// The pixels that are not black, as `(x, y, colour)`.
    fn picture(&mut self) -> Vec<(usize, usize, [u8; 2])> {
        let pixels = self.panel.refresh().unwrap().pixels.as_chunks().0.iter().enumerate();
        pixels
            .filter(|(_, pixel)| **pixel != [0; 2])
            .map(|(at, &pixel)| (at % 128, at / 128, pixel))
            .collect()
    }
}

#[test]
fn each_orientation_has_its_offset_and_its_corner() {
    for (orientation, x, y, corner) in [
        (0xC8, 2, 3, (0, 0)),
        (0xA8, 3, 2, (127, 0)),
        (0x08, 2, 1, (127, 127)),
        (0x68, 1, 2, (0, 127)),
    ] {
        let mut rig = Rig::lit(orientation);
        rig.draw([x - 1, y - 1, x, y], &RED.repeat(4));
        assert_eq!(
            rig.picture(),
            [(corner.0, corner.1, RED)],
            "three of the four pixels are off the glass"
        );
    }
}

#[test]
fn pixels_wrap_within_their_window() {
    let mut rig = Rig::lit(0xC8);
    rig.draw([12, 23, 13, 24], &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5]);
    assert_eq!(
        rig.picture(),
        [(10, 20, [0, 5]), (11, 20, [0, 2]), (10, 21, [0, 3]), (11, 21, [0, 4])]
    );
    assert_eq!(rig.panel.refresh(), None);
}

#[test]
fn colour_order_and_depth_matter() {
    let mut rig = Rig::lit(0xC0);
    rig.draw([2, 3, 2, 3], &RED);
    rig.send(0x3A, &[0x06]).unwrap();
    rig.draw([3, 3, 3, 3], &[0x00, 0xFC, 0x00]);
    assert_eq!(rig.picture(), [(0, 0, [0x00, 0x1F]), (1, 0, [0x07, 0xE0])]);
}

#[test]
fn the_glass_is_white_until_the_panel_is_awake_and_on() {
    let mut rig = Rig::reset();
    rig.send(0x29, &[]).unwrap();
    assert_eq!(rig.picture().len(), 128 * 128);
    rig.send(0x11, &[]).unwrap();
    assert_eq!(rig.picture(), []);
}

#[test]
fn misuse_is_refused() {
    let mut unready = St7735::new();
    assert_eq!(unready.receive(&[0x11], 1_000_000), Err(Misuse::NotSelected));
    unready.set_select_pin(false);
    unready.set_reset_pin(false, 0);
    unready.set_reset_pin(true, 9);
    assert_eq!(unready.receive(&[0x11], 1_000_000), Err(Misuse::NotReset));

    let mut rig = Rig::lit(0xC8);
    assert_eq!(rig.send(0x77, &[]), Err(Misuse::UnknownCommand(0x77)));
    assert_eq!(rig.send(0x2A, &[0, 9, 0, 8]), Err(Misuse::BackwardWindow));
    rig.send(0x01, &[]).unwrap();
    rig.now_us += 119_999;
    assert_eq!(rig.send(0x11, &[]), Err(Misuse::TooSoon));
}
