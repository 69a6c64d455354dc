//! Which pin does what. Both revisions agree on all of these.

use embassy_stm32::pac::{
    GPIOA, GPIOB,
    gpio::{
        Gpio,
        vals::{Idr, Moder, Ot, Pupdr},
    },
};

/// In the order of `OutputLine`.
pub static OUTPUTS: [Pin; 6] =
    [Pin(GPIOB, 0), Pin(GPIOB, 1), Pin(GPIOB, 4), ROW_ENABLE, Pin(GPIOB, 5), Pin(GPIOB, 3)];
pub const ROW_ENABLE: Pin = Pin(GPIOA, 6);
pub static COLUMNS: [Pin; 4] = [Pin(GPIOA, 3), Pin(GPIOA, 8), Pin(GPIOA, 7), Pin(GPIOA, 9)];
pub const STICK: [Pin; 2] = [Pin(GPIOA, 1), Pin(GPIOA, 0)];
pub const AUDIO_RIGHT: Pin = Pin(GPIOA, 4);
pub const AUDIO_LEFT: Pin = Pin(GPIOA, 5);
pub const I2C_CLOCK: Pin = Pin(GPIOB, 6);
pub const I2C_DATA: Pin = Pin(GPIOB, 7);
pub const CAN_RECEIVE: Pin = Pin(GPIOA, 11);
pub const CAN_TRANSMIT: Pin = Pin(GPIOA, 12);
pub const SERIAL_TRANSMIT: Pin = Pin(GPIOA, 2);
pub const SERIAL_RECEIVE: Pin = Pin(GPIOA, 15);

#[derive(Clone, Copy)]
pub struct Pin(Gpio, usize);

impl Pin {
    #[inline(always)]
    pub fn write(self, high: bool) {
        self.0.bsrr().write(|bits| bits.0 = if high { 1 } else { 1 << 16 } << self.1);
    }

    #[inline(always)]
    pub fn is_high(self) -> bool {
        self.0.idr().read().idr(self.1) == Idr::HIGH
    }

    /// With a weak pull to high or to low, or none.
    pub fn make_input(self, pull: Option<bool>) {
        self.configure(Moder::INPUT, pull);
    }

    /// It starts low.
    pub fn make_output(self) {
        self.write(false);
        self.configure(Moder::OUTPUT, None);
    }

    pub fn make_analogue(self) {
        self.configure(Moder::ANALOG, None);
    }

    pub fn make_open_drain(self) {
        critical_section::with(|_| {
            self.0.otyper().modify(|types| types.set_ot(self.1, Ot::OPEN_DRAIN));
        });
    }

    /// Gives it to a peripheral. All of our buses idle high, so it is pulled that way.
    pub fn route(self, function: u8) {
        critical_section::with(|_| {
            self.0.afr(self.1 / 8).modify(|functions| functions.set_afr(self.1 % 8, function));
        });
        self.configure(Moder::ALTERNATE, Some(true));
    }

    fn configure(self, mode: Moder, pull: Option<bool>) {
        let pull = match pull {
            None => Pupdr::FLOATING,
            Some(true) => Pupdr::PULL_UP,
            Some(false) => Pupdr::PULL_DOWN,
        };
        critical_section::with(|_| {
            self.0.pupdr().modify(|pulls| pulls.set_pupdr(self.1, pull));
            self.0.moder().modify(|modes| modes.set_moder(self.1, mode));
        });
    }
}
