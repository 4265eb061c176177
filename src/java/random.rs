//! `java.util.Random`, for the flows that give a seed and expect NiFi's draws.

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const MASK: u64 = (1 << 48) - 1;

pub struct Random(u64);

impl Random {
    pub fn new(seed: i64) -> Self {
        Self((seed as u64 ^ MULTIPLIER) & MASK)
    }

    /// `nextInt(bound)`, for a bound from 1 to `i32::MAX`.
    pub fn below(&mut self, bound: u32) -> u32 {
        loop {
            self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(11) & MASK;
            let bits = (self.0 >> 17) as u32;
            if bound.is_power_of_two() {
                return ((u64::from(bits) * u64::from(bound)) >> 31) as u32;
            }
            // A draw from the last, incomplete run of the bound would favour small results.
            if bits - bits % bound + (bound - 1) <= i32::MAX as u32 {
                return bits % bound;
            }
        }
    }
}
