//! A term's `words.txt`.

use faultmark_kit::random::mix_name;

/// Words up to this long are all included, so that a test may look for any familiar one.
const SHORT: usize = 4;
/// One in this many of the longer words is included.
const THINNING: u64 = 4;

/// A selection from `pool`, shuffled, one word to a line and without repeats.
///
/// It starts and ends with words of three letters, the handout's own example, so that a test of
/// that example notices a function that loses the first line or the last.
pub fn word_list(pool: &str, seed: u64) -> String {
    let mut ranked: Vec<_> = pool.split_whitespace().map(|w| (mix_name(seed, w), w)).collect();
    ranked.retain(|(rank, word)| word.len() <= SHORT || rank % THINNING == 0);
    ranked.sort_unstable();
    ranked.dedup();
    let mut words: Vec<_> = ranked.into_iter().map(|(_, word)| word).collect();
    for _end in 0..2 {
        if let Some(at) = words.iter().position(|word| word.len() == 3) {
            words.swap(0, at);
        }
        words.reverse();
    }
    words.iter().flat_map(|word| [word, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    const POOL: &str = include_str!("../../../fixtures/hw5/word-pool.txt");

    #[test]
    fn every_seed_gives_a_list_that_shows_up_the_faults() {
        for seed in 0..5 {
            let list = word_list(POOL, seed);
            let words: Vec<_> = list.lines().collect();
            let distinct: HashSet<_> = words.iter().copied().collect();
            assert!((2000..6000).contains(&words.len()) && distinct.len() == words.len());
            assert!(list.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'\n'));
            assert!(POOL.lines().all(|word| word.len() > SHORT || distinct.contains(word)));
            assert_eq!([words[0].len(), words[words.len() - 1].len()], [3, 3]);
            assert!(!words.is_sorted());
            assert_ne!(list, word_list(POOL, seed + 1));
        }
    }
}
