//! The display and its bus.

use embedded_graphics::{pixelcolor::Rgb565, prelude::*};
use embedded_hal::digital::OutputPin;
use embedded_hal_async::spi::SpiBus;
use solderless_board::{
    launchpad::{Lcd, LcdBus},
    log,
};
use solderless_rtos::task;

use crate::at;

#[task(priority = 1)]
pub async fn redraw(mut lcd: Lcd) {
    at(10).await;
    lcd.paint(Lcd::AREA, |canvas| canvas.fill(Lcd::AREA, Rgb565::RED)).await;
    log!("painted");
}

/// Moves the data pin while its command is still on the bus, then does it properly.
#[task(priority = 1)]
pub async fn hasty_driver(mut bus: LcdBus) {
    const INVERT: u8 = 0x21;
    for (from_ms, waits) in [(10, false), (100, true)] {
        at(from_ms).await;
        let Ok(()) = bus.data.set_low();
        let Ok(()) = bus.spi.write(&[0, 0, 0, INVERT]).await;
        if waits {
            let Ok(()) = bus.spi.flush().await;
        }
        let Ok(()) = bus.data.set_high();
    }
    at(200).await;
    let Ok(()) = bus.select.set_high();
    let Ok(()) = bus.spi.write(&[0; 100]).await;
}
