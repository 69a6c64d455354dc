//! 80 MHz from the 16 MHz crystal, and the clock gates of the peripherals in use.

use crate::{chip, set};

// RCC
const CRYSTAL_OFF: u32 = 1;
const CRYSTAL_KIND: u32 = 0x1F << 6;
const CRYSTAL_16_MHZ: u32 = 0x15 << 6;
const PWM_DIVIDER: u32 = 0xF << 17;
const PWM_DIVIDE_BY_64: u32 = 0b1101 << 17;
const USE_SYSTEM_DIVIDER: u32 = 1 << 22;
// RCC2
const SOURCE: u32 = 7 << 4;
const BYPASS_PLL: u32 = 1 << 11;
const PLL_OFF: u32 = 1 << 13;
const SYSTEM_DIVIDER: u32 = 0x7F << 22;
const DIVIDE_BY_5: u32 = 4 << 22;
const FROM_400_MHZ: u32 = 1 << 30;
const USE_RCC2: u32 = 1 << 31;

pub fn start() {
    let control = chip().SYSCTL;
    let others = control.rcc.read().bits() & !(CRYSTAL_OFF | CRYSTAL_KIND | PWM_DIVIDER);
    if control.rcc.read().moscdis().bit() {
        control.misc.write(|flags| flags.moscpupmis().set_bit());
        set!(control.rcc, others | CRYSTAL_16_MHZ | PWM_DIVIDE_BY_64);
        while control.ris.read().moscpupris().bit_is_clear() {}
    }
    set!(control.rcc, others | CRYSTAL_16_MHZ | PWM_DIVIDE_BY_64 | USE_SYSTEM_DIVIDER);

    // The processor runs from the crystal itself until the PLL has locked.
    let others = control.rcc2.read().bits() & !(SOURCE | BYPASS_PLL | PLL_OFF | SYSTEM_DIVIDER);
    let at_80_mhz = others | USE_RCC2 | FROM_400_MHZ | DIVIDE_BY_5;
    set!(control.rcc2, at_80_mhz | BYPASS_PLL);
    while control.pllstat.read().lock().bit_is_clear() {}
    set!(control.rcc2, at_80_mhz);

    // A peripheral faults if it is touched before it reports that its clock has arrived.
    macro_rules! open {
        ($gate:ident, $ready:ident, $instances:expr) => {
            set!(control.$gate, $instances);
            while control.$ready.read().bits() & $instances != $instances {}
        };
    }
    open!(rcgcgpio, prgpio, 0b11_1111);
    open!(rcgctimer, prtimer, 0b1_1111);
    open!(rcgcwtimer, prwtimer, 1 << 5);
    open!(rcgcuart, pruart, 1 << 0);
    open!(rcgcssi, prssi, 1 << 2);
    open!(rcgcdma, prdma, 1 << 0);
    open!(rcgcadc, pradc, 1 << 0);
    open!(rcgcpwm, prpwm, 1 << 1);
}
