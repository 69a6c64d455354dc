//! Random numbers from two linear feedback shift registers.

/// With these taps, each register visits every value but zero before it repeats.
const TAPS_32: u32 = 0xB4BC_D35C;
const TAPS_31: u32 = 0x7A5B_C2E3;

/// A 32-bit and a 31-bit register. Their periods share no factor, so together they repeat only
/// after about 2^63 draws.
pub struct Random {
    long: u32,
    short: u32,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        // Registers that start alike stay alike for a while, so stir the seed's bits first.
        let stir =
            |bits: u64| (bits ^ bits >> 32).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        // A product mixes its high bits best, so take each register from the top of one.
        let (first, second) = (stir(stir(seed)), stir(stir(stir(seed))));
        // A register that holds zero would stay zero for ever.
        Self { long: ((first >> 32) as u32).max(1), short: ((second >> 33) as u32).max(1) }
    }

    /// A new stream for another task, so that what one task draws cannot change what another gets.
    pub fn fork(&mut self) -> Self {
        self.draw();
        Self::new(u64::from(self.long) << 32 | u64::from(self.short))
    }

    /// A number from 0 up to, but not including, `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.draw()) % limit
    }

    fn draw(&mut self) -> u16 {
        self.long = shift(shift(self.long, TAPS_32), TAPS_32);
        self.short = shift(self.short, TAPS_31);
        (self.long ^ self.short) as u16
    }
}

/// Shifts right. When a 1 falls out, it flips the tapped bits.
fn shift(register: u32, taps: u32) -> u32 {
    if register & 1 == 1 { register >> 1 ^ taps } else { register >> 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where `steps` shifts take the value 1. Shifting is linear, so its matrix can be squared.
    fn jump(taps: u32, steps: u32) -> u32 {
        let apply = |matrix: &[u32; 32], value: u32| {
            (0..32).filter(|bit| value >> bit & 1 == 1).fold(0, |sum, bit| sum ^ matrix[bit])
        };
        let (mut matrix, mut value) = (core::array::from_fn(|bit| shift(1 << bit, taps)), 1);
        for bit in 0..32 {
            if steps >> bit & 1 == 1 {
                value = apply(&matrix, value);
            }
            matrix = matrix.map(|column| apply(&matrix, column));
        }
        value
    }

    #[test]
    fn both_registers_have_the_longest_possible_period() {
        assert_eq!(jump(TAPS_32, u32::MAX), 1);
        for prime_factor in [3, 5, 17, 257, 65_537] {
            assert_ne!(jump(TAPS_32, u32::MAX / prime_factor), 1);
        }
        // 2^31 - 1 is prime, so the only shorter period would be 1.
        assert_eq!(jump(TAPS_31, u32::MAX >> 1), 1);
        assert_ne!(jump(TAPS_31, 1), 1);
    }

    #[test]
    fn neighbouring_seeds_and_their_forks_spread_evenly() {
        let mut counts = [0; 36];
        for seed in 0..36_000 {
            counts[Random::new(seed).fork().below(36)] += 1;
        }
        assert!(counts.iter().all(|count| (880..1120).contains(count)), "{counts:?}");
    }
}
