//! How a class's scores are spread.

use serde::Serialize;

const BINS: usize = 10;

#[derive(Serialize)]
pub struct Distribution {
    median: Option<f64>,
    mean: Option<f64>,
    /// Tenths of the maximum. The last also holds the maximum, and what bonus points take past it.
    bins: [Bin; BINS],
}

#[derive(Clone, Copy, Default, Serialize)]
struct Bin {
    all: usize,
    /// Those whose score may still rise.
    open: usize,
}

impl Distribution {
    /// Takes each student's score and unmarked points.
    pub fn of(students: impl Iterator<Item = (f64, f64)>, max: f64) -> Distribution {
        let (mut scores, mut bins) = (Vec::new(), [Bin::default(); BINS]);
        for (score, unmarked) in students {
            // In whole hundredths, so that a score on the edge of a bin falls on the right side.
            let tenth = (score * 100.0).round() * BINS as f64 / (max * 100.0).round();
            let bin = &mut bins[(tenth as usize).min(BINS - 1)];
            bin.all += 1;
            bin.open += usize::from(unmarked > 0.0);
            scores.push(score);
        }
        scores.sort_by(f64::total_cmp);
        let count = scores.len();
        Distribution {
            median: (count > 0).then(|| scores[(count - 1) / 2].midpoint(scores[count / 2])),
            mean: (count > 0).then(|| scores.iter().sum::<f64>() / count as f64),
            bins,
        }
    }
}
