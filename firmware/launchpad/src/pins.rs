//! Which pin does what.

use solderless_board::launchpad::OutputLine;
use solderless_wire::Button;
use tm4c123x::gpio_porta::RegisterBlock;

use crate::set;

/// A port's address, and a pin's number in it.
#[derive(Clone, Copy)]
pub struct Pin(usize, u32);

const A: usize = 0x4000_4000;
const B: usize = 0x4000_5000;
const C: usize = 0x4000_6000;
const D: usize = 0x4000_7000;
const E: usize = 0x4002_4000;
const F: usize = 0x4002_5000;

/// The offset of CR.
const COMMIT: usize = 0x524;
const UNLOCK_KEY: u32 = 0x4C4F_434B;

pub const fn output(line: OutputLine) -> Pin {
    match line {
        OutputLine::LcdSelect => Pin(A, 4),
        OutputLine::LcdData => Pin(F, 4),
        OutputLine::LcdReset => Pin(F, 0),
        OutputLine::Red => Pin(F, 3),
        OutputLine::Green => Pin(B, 3),
        OutputLine::Blue => Pin(C, 4),
    }
}

pub const fn input(button: Button) -> Pin {
    match button {
        Button::Button1 => Pin(D, 6),
        Button::Button2 => Pin(D, 7),
        // The board has no other buttons.
        _ => Pin(E, 4),
    }
}

#[derive(Clone, Copy)]
enum Role {
    /// An output that starts high.
    Idle,
    /// An output that starts low.
    Off,
    /// An input with a pull-up.
    PulledUp,
    Analogue,
    /// A peripheral's pin, by its number in the PCTL register.
    Peripheral(u32),
}

/// PD0 and PD1 stay inputs: a LaunchPad with R9 and R10 fitted has them joined to PB6 and PB7.
const ROLES: [(Pin, Role); 16] = [
    (Pin(A, 0), Role::Peripheral(1)), // UART0 receive
    (Pin(A, 1), Role::Peripheral(1)), // UART0 transmit
    (Pin(B, 4), Role::Peripheral(2)), // SSI2 clock
    (Pin(B, 7), Role::Peripheral(2)), // SSI2 data
    (Pin(F, 2), Role::Peripheral(5)), // M1PWM6, the buzzer
    (Pin(B, 5), Role::Analogue),      // AIN11, the stick's X
    (Pin(D, 3), Role::Analogue),      // AIN4, the stick's Y
    (output(OutputLine::LcdSelect), Role::Idle),
    (output(OutputLine::LcdData), Role::Off),
    (output(OutputLine::LcdReset), Role::Off),
    (output(OutputLine::Red), Role::Off),
    (output(OutputLine::Green), Role::Off),
    (output(OutputLine::Blue), Role::Off),
    (input(Button::Button1), Role::PulledUp),
    (input(Button::Button2), Role::PulledUp),
    (input(Button::Stick), Role::PulledUp),
];

pub fn route() {
    for (pin @ Pin(address, number), role) in ROLES {
        // SAFETY: the address is that of a GPIO port.
        let port = unsafe { &*(address as *const RegisterBlock) };
        // Other pins of the port are left as they are: the debugger's are among them.
        macro_rules! include_in {
            ($register:ident) => {
                set!(port.$register, port.$register.read().bits() | 1 << number)
            };
        }
        // PF0 and PD7 can be NMI inputs, and ignore their settings until they are committed.
        set!(port.lock, UNLOCK_KEY);
        // SAFETY: CR can be written while unlocked, though the crate of registers has it read-only.
        unsafe {
            ((address + COMMIT) as *mut u32).write_volatile(port.cr.read().bits() | 1 << number)
        };
        set!(port.lock, 0);
        match role {
            Role::Idle | Role::Off => {
                include_in!(dir);
                pin.write(matches!(role, Role::Idle));
            }
            Role::PulledUp => include_in!(pur),
            Role::Analogue => {
                include_in!(afsel);
                include_in!(amsel);
                continue;
            }
            Role::Peripheral(function) => {
                let others = port.pctl.read().bits() & !(0xF << (4 * number));
                set!(port.pctl, others | function << (4 * number));
                include_in!(afsel);
            }
        }
        include_in!(den);
    }
}

impl Pin {
    /// Address bits select the pins that an access touches, so tasks can share a port unguarded.
    fn data(self) -> *mut u32 {
        (self.0 + (4 << self.1)) as *mut u32
    }

    pub fn write(self, high: bool) {
        // SAFETY: this is the port's data register, masked to this pin.
        unsafe { self.data().write_volatile(if high { 0xFF } else { 0 }) }
    }

    pub fn is_low(self) -> bool {
        // SAFETY: as in `write`.
        unsafe { self.data().read_volatile() == 0 }
    }
}
