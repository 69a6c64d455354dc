//! Shows why the firmware has stopped.

use embedded_graphics::mono_font::ascii::FONT_4X6;

use super::{I2c, Matrix, Oled, Picture};

/// Restarts the display, whatever it was in the middle of, and writes `text`.
///
/// It is for a back end's panic handler, once no task can run again.
pub async fn show_last_words(text: &str) {
    let mut picture = Picture::DARK;
    for (line, top) in crate::log::wrapped(text, 32).zip((1..30).step_by(6)) {
        picture.write(line, 0, top, &FONT_4X6, true);
    }
    // If the display does not answer, there is nobody else to tell.
    let _ = Oled::power_up(I2c(()), &mut Matrix::wired()).await.show(&picture).await;
}
