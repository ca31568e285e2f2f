//! The unbiased draw.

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

#[cfg(test)]
mod tests {
    use super::*;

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
