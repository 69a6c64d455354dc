//! 80 MHz on every bus, from the internal oscillator, and the clock gates.

use embassy_stm32::{
    Config,
    peripherals::{ADC1, CAN1, DAC1, I2C1, TIM2, TIM6, TIM7, USART2},
    rcc::{
        LsConfig, MSIRange, Pll, PllMul, PllPreDiv, PllRDiv, PllSource, Sysclk, enable_and_reset,
    },
};

pub fn start() {
    let mut config = Config::default();
    config.rcc.msi = Some(MSIRange::RANGE4M);
    config.rcc.pll = Some(Pll {
        source: PllSource::MSI,
        prediv: PllPreDiv::DIV1,
        mul: PllMul::MUL40,
        divp: None,
        divq: None,
        divr: Some(PllRDiv::DIV2),
    });
    config.rcc.sys = Sysclk::PLL1_R;
    // Revision 2 has no 32 kHz crystal, so waiting for one would never end.
    config.rcc.ls = LsConfig::off();
    // Only USB would use this.
    config.rcc.hsi48 = None;
    // This also opens the gates of the pins and of DMA.
    embassy_stm32::init(config);

    enable_and_reset::<TIM2>();
    enable_and_reset::<TIM6>();
    enable_and_reset::<TIM7>();
    enable_and_reset::<USART2>();
    enable_and_reset::<I2C1>();
    enable_and_reset::<ADC1>();
    enable_and_reset::<DAC1>();
    enable_and_reset::<CAN1>();
}
