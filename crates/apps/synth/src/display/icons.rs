//! Small pictures, all drawn and none stored.

use solderless_board::stacksynth::Picture;

use crate::mixer::Waveform;

/// One period of a wave, in a box.
pub fn wave(
    picture: &mut Picture,
    waveform: Waveform,
    [left, top, width, height]: [i32; 4],
    is_lit: bool,
) {
    // From -1000 to 1000, for a `phase` from 0 to 1000.
    let value = |phase: i32| match waveform {
        // Two parabolas are as good as a sine at this size.
        Waveform::Sine => {
            (phase % 500) * (500 - phase % 500) * if phase < 500 { 16 } else { -16 } / 1000
        }
        Waveform::Square if phase % 1000 == 0 => 0,
        Waveform::Square => {
            if phase < 500 {
                1000
            } else {
                -1000
            }
        }
        Waveform::Saw => 2 * ((phase + 500) % 1000) - 1000,
        Waveform::Triangle => (4 * ((phase + 750) % 1000) - 2000).abs() - 1000,
    };
    let row = |x: i32| top + ((1000 - value(1000 * x / (width - 1))) * (height - 1) + 1000) / 2000;
    for x in 0..width {
        let (here, before) = (row(x), row((x - 1).max(0)));
        let joined = before + (here - before).signum();
        picture.fill(left + x, here.min(joined), 1, (here - joined).abs() + 1, is_lit);
    }
}

/// A dot in a ring.
pub fn record(picture: &mut Picture, centre_x: i32, centre_y: i32, radius: i32) {
    for (radius, is_lit) in [(radius, true), (radius - 2, false), (radius - 4, true)] {
        for y in -radius..=radius {
            let reach = (radius * radius + radius - y * y).isqrt();
            picture.fill(centre_x - reach, centre_y + y, 2 * reach + 1, 1, is_lit);
        }
    }
}

/// An octave, 35 pixels wide, with a mark on the keys whose semitones are `held`.
pub fn keyboard(
    picture: &mut Picture,
    left: i32,
    top: i32,
    height: i32,
    held: impl Fn(u8) -> bool,
) {
    for (place, semitone) in (0..).zip([0, 2, 4, 5, 7, 9, 11]) {
        picture.fill(left + 5 * place, top, 4, height, true);
        if held(semitone) {
            picture.fill(left + 5 * place + 1, top + height - 4, 2, 3, false);
        }
    }
    for (place, semitone) in [(1, 1), (2, 3), (4, 6), (5, 8), (6, 10)] {
        picture.fill(left + 5 * place - 2, top, 3, height * 3 / 5, false);
        if held(semitone) {
            picture.fill(left + 5 * place - 1, top + 1, 1, height * 3 / 5 - 2, true);
        }
    }
}
