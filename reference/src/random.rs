//! Unbiased draws.

use faultmark_kit::random::Rng;
use rand::Rng as _;

/// Draws uniformly from `0..n`, given a generator `next` that is uniform over `0..=max`.
///
/// The values past the last whole multiple of `n` are rejected, since they would favor the small results.
/// Returns `None`, without drawing, when `n` is zero or more than the generator has values.
#[inline]
pub fn uniform(n: u64, max: u64, mut next: impl FnMut() -> u64) -> Option<u64> {
    let top = highest_accepted(n, max)?;
    loop {
        let drawn = next();
        if drawn <= top {
            return Some(drawn % n);
        }
    }
}

/// The largest generator value that [`uniform`] accepts, or `None` where it refuses `n`.
#[inline]
pub fn highest_accepted(n: u64, max: u64) -> Option<u64> {
    // This is `max + 1 - n`, without overflow.
    let beyond_one_cycle = max.checked_sub(n.checked_sub(1)?)?;
    Some(max - beyond_one_cycle % n)
}

/// How many of these independent trials succeed, if each does with `chance` in 2^64.
///
/// Each trial compares a random number with `chance`, from the highest bit down to the first that
/// differs. A word holds that bit for 64 trials, and every bit settles half of those left.
pub fn successes(mut trials: u64, mut chance: u64, rng: &mut Rng) -> u64 {
    let mut below = 0;
    while trials > 0 && chance > 0 {
        let whole: u64 = (0..trials / 64).map(|_| u64::from(rng.next_u64().count_ones())).sum();
        let differing = whole + u64::from((rng.next_u64() & !(!0 << (trials % 64))).count_ones());
        below += differing * (chance >> 63);
        trials -= differing;
        chance <<= 1;
    }
    below
}

#[cfg(test)]
mod tests {
    use super::*;
    use faultmark_kit::checks::plausible;
    use faultmark_kit::random::seeded;

    #[test]
    fn successes_follow_the_binomial_distribution() {
        let mut rng = seeded(1);
        for trials in [1, 5, 64, 70] {
            let mut seen = vec![0.0; trials + 1];
            for _ in 0..100_000 {
                seen[successes(trials as u64, u64::MAX / 3, &mut rng) as usize] += 1.0;
            }
            let mut chance = (2.0f64 / 3.0).powi(trials as i32);
            for (count, &seen) in seen.iter().enumerate() {
                assert!(plausible(seen, 1e5, chance), "{count} of {trials}, {seen} times");
                chance *= (trials - count) as f64 / (count + 1) as f64 / 2.0;
            }
        }
    }

    #[test]
    fn every_result_is_equally_likely_for_every_small_generator() {
        for max in 0..40 {
            for n in 1..=max + 1 {
                // Counting down offers every value once, and ends on one that is accepted.
                let mut values = (0..=max).rev();
                let mut counts = vec![0; n as usize];
                while values.size_hint().0 > 0 {
                    counts[uniform(n, max, || values.next().unwrap()).unwrap() as usize] += 1;
                }
                assert_eq!(counts, vec![(max + 1) / n; n as usize], "n {n}, max {max}");
            }
        }
    }

    #[test]
    fn a_full_width_generator_does_not_overflow() {
        assert_eq!(highest_accepted(2, u64::MAX), Some(u64::MAX));
        assert_eq!(highest_accepted(6, u64::MAX), Some(u64::MAX - 4));
    }

    #[test]
    fn impossible_ranges_are_refused() {
        assert_eq!(uniform(0, 9, || unreachable!()), None);
        assert_eq!(uniform(11, 9, || unreachable!()), None);
    }
}
