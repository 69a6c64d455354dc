//! Shows why the firmware has stopped.

use embedded_graphics::{mono_font::ascii::FONT_6X10, pixelcolor::Rgb565, prelude::*};

use super::{Lcd, LcdBus};

const COLUMNS: usize = 21;

/// Restarts the display, whatever it was in the middle of, and writes `text` on red.
///
/// It is for a back end's panic handler, once no task can run again. `strip` holds a row or more.
pub async fn show_last_words(text: &str, strip: &'static mut [[u8; 2]]) {
    let mut lcd = Lcd::power_up(LcdBus::wired(), strip).await;
    lcd.paint(Lcd::AREA, |canvas| {
        canvas.fill(Lcd::AREA, Rgb565::new(16, 0, 0));
        for (line, top) in crate::log::wrapped(text, COLUMNS).zip((4..128).step_by(10)) {
            canvas.write(line, Point::new(1, top), &FONT_6X10, Rgb565::WHITE);
        }
    })
    .await;
}
