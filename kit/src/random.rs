//! Seeded randomness, with the same stream on every machine and in every release.

use rand::{Rng as _, SeedableRng};
use rand_xoshiro::SplitMix64;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

#[inline]
pub fn seeded(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// A seed that depends on both arguments, and is unrelated to that of any other pair.
pub fn mix(seed: u64, salt: u64) -> u64 {
    let scramble = |word| SplitMix64::seed_from_u64(word).next_u64();
    scramble(scramble(seed) ^ salt)
}

/// [`mix`], with a name as the salt.
pub fn mix_name(seed: u64, name: &str) -> u64 {
    name.bytes().fold(mix(seed, name.len() as u64), |seed, byte| mix(seed, byte.into()))
}
