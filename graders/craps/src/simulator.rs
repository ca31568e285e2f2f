//! The checks of what the program does. Each group looks for one kind of mistake.

use crate::figures::{Figure, Finding, Printout, Quantity, Verdict};
use crate::program::{Outcome, any_seed, run, run_any_seed, survey, unclear, wrong};
use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::protocol::Failure;
use std::thread::sleep;
use std::time::{Duration, UNIX_EPOCH};

/// For each run that judges an estimate. Arrays of this size still fit on a program's stack.
const ROUNDS_TO_JUDGE: u64 = 200_000;
/// For each run that only has to show where the estimates are printed.
const ROUNDS_TO_LOCATE: u64 = 20_000;
/// `time` reads a coarser clock than ours, which can lag by this much.
const CLOCK_LAG: Duration = Duration::from_millis(20);
const NO_FIGURES: &str = "The estimates could not be found in the output.";

pub fn runs(subject: &mut Subject) -> Checked {
    let first = run_any_seed(subject, 100)?.printout;
    let second = run_any_seed(subject, 1000)?.printout;
    if first.timeless() == second.timeless() {
        let got = "printed the same for other rounds and another seed";
        return Err(wrong(&second, "simulate the rounds and print the results", got));
    }
    Ok(())
}

pub fn ends_normally(subject: &mut Subject) -> Checked {
    let run = run_any_seed(subject, 1000)?;
    if let Some(crash) = run.crash {
        return Err(wrong(&run.printout, "end normally after printing its results", crash));
    }
    if let Some(status @ 1..) = run.status {
        subject.notes.push(format!("The program exits with status {status}; 0 means success."));
    }
    Ok(())
}

pub fn prints_rounds_and_seed(subject: &mut Subject) -> Checked {
    for rounds in [1700, 23_000] {
        let seed = any_seed(subject);
        let printout = run(subject, rounds, Some(seed))?.printout;
        for (what, number) in [("number of rounds", rounds), ("seed", seed)] {
            if printout.numbers.is_empty() {
                return Err(unclear(&printout, "The output has no digits."));
            }
            if !printout.shows(number) {
                return Err(wrong(&printout, &format!("print the {what}, {number}"), "did not"));
            }
        }
    }
    Ok(())
}

pub fn win_probability(subject: &mut Subject) -> Checked {
    estimate(subject, Quantity::Win)
}

pub fn mean_rolls(subject: &mut Subject) -> Checked {
    estimate(subject, Quantity::Rolls)
}

fn estimate(subject: &mut Subject, quantity: Quantity) -> Checked {
    let survey = survey(subject, ROUNDS_TO_JUDGE)?;
    let example = &survey.long[0];
    let expected = format!("print a {quantity} near {:.4}", quantity.exact());
    match survey.find(quantity).verdict {
        Verdict::Agrees => Ok(()),
        Verdict::Differs(value) => Err(wrong(example, &expected, format!("gave {value:.4}"))),
        Verdict::Fixed => {
            let expected = format!("estimate the {quantity} from the rounds that it played");
            Err(wrong(example, &expected, "gave no figure that depends on them"))
        }
        Verdict::Unclear(why) => {
            let exact = quantity.exact();
            Err(unclear(example, &format!("Is the {quantity} near {exact:.4}? {why}")))
        }
    }
}

/// The figures that are right, or failing that those that are labelled as estimates.
fn locate(subject: &mut Subject) -> Outcome<Vec<Figure>> {
    let survey = survey(subject, ROUNDS_TO_LOCATE)?;
    let mut findings = Vec::from([Quantity::Win, Quantity::Rolls].map(|which| survey.find(which)));
    let agrees = |finding: &Finding| finding.verdict == Verdict::Agrees;
    if findings.iter().any(agrees) {
        findings.retain(agrees);
    }
    let figures: Vec<_> = findings.into_iter().filter_map(|finding| finding.figure).collect();
    match figures.is_empty() {
        false => Ok(figures),
        true if survey.only_echoes() => Err(wrong(&survey.long[0], "print estimates", "did not")),
        true => Err(unclear(&survey.long[0], NO_FIGURES)),
    }
}

/// The figures of a run, as bits so that two NaNs are alike.
fn read(figures: &[Figure], printout: &Printout) -> Outcome<Vec<u64>> {
    let values = figures.iter().map(|figure| figure.read(printout).map(f64::to_bits));
    values.collect::<Option<_>>().ok_or_else(|| unclear(printout, NO_FIGURES))
}

/// An error of one round in the count is lost in a long run, and plain in a run of one round.
pub fn single_round(subject: &mut Subject) -> Checked {
    let figures = locate(subject)?;
    // Two rounds are both won 24% of the time, so 50 runs miss an extra round 1 time in a million.
    for _ in 0..50 {
        let printout = run_any_seed(subject, 1).ok().map(|run| run.printout);
        for figure in &figures {
            let Some((printout, value)) =
                printout.as_ref().and_then(|printout| Some((printout, figure.read(printout)?)))
            else {
                subject.notes.push("A run of a single round gave no figures to read.".into());
                return Ok(());
            };
            let (possible, expected) = match figure.quantity {
                Quantity::Win => {
                    (value == 0.0 || value == 1.0, "print a win probability of 0 or 1")
                }
                Quantity::Rolls => {
                    (value >= 1.0 && value.fract() == 0.0, "print a whole number of rolls, from 1")
                }
            };
            if !possible {
                let expected = format!("play one round, and so {expected}");
                return Err(wrong(printout, &expected, format!("gave {value}")));
            }
        }
    }
    Ok(())
}

fn now() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn given_seed(subject: &mut Subject) -> Checked {
    let figures = locate(subject)?;
    let mut earlier = Vec::new();
    for _ in 0..12 {
        let printout = run_any_seed(subject, 100)?.printout;
        earlier.push((read(&figures, &printout)?, printout));
    }
    // A program that seeds from the clock repeats itself within a second.
    sleep(Duration::from_secs(1) - Duration::new(0, now().subsec_nanos()) + CLOCK_LAG);
    for (values, printout) in &earlier {
        if read(&figures, &run(subject, 100, printout.seed)?.printout)? != *values {
            let got = "printed other figures when it was run again";
            return Err(wrong(printout, "print the same figures for the same seed", got));
        }
    }
    let (first_values, first) = &earlier[0];
    if earlier.iter().all(|(values, _)| values == first_values) {
        let got = format!("printed the same figures for {} seeds", earlier.len());
        return Err(wrong(first, "print other figures for other seeds", got));
    }
    Ok(())
}

pub fn clock_seed(subject: &mut Subject) -> Checked {
    let figures = locate(subject)?;
    // Rounded figures can match by chance, so it takes several tries. One may fail, as a program
    // that reads the clock twice can see it tick in between.
    let mut failures = Vec::new();
    for rounds in [100, 120, 150, 200, 300, 500] {
        let started = now().saturating_sub(CLOCK_LAG).as_secs();
        let printout = run(subject, rounds, None)?.printout;
        let Some(seed) = (started..=now().as_secs()).rfind(|&second| printout.shows(second)) else {
            return Err(other_default_seed(subject, &figures, &printout)?);
        };
        if !repeats(subject, &figures, &printout, seed)? {
            let got = "printed other figures when it was given that seed";
            failures.push(wrong(&printout, "print a seed that repeats the run", got));
        }
    }
    failures.into_iter().nth(1).map_or(Ok(()), Err)
}

fn repeats(subject: &mut Subject, figures: &[Figure], of: &Printout, seed: u64) -> Outcome<bool> {
    Ok(read(figures, &run(subject, of.rounds, Some(seed))?.printout)? == read(figures, of)?)
}

/// Judges a program whose default seed is not the time: it may still have come from a clock.
fn other_default_seed(
    subject: &mut Subject,
    figures: &[Figure],
    first: &Printout,
) -> Outcome<Box<Failure>> {
    sleep(Duration::from_secs(1) + CLOCK_LAG);
    let later = run(subject, first.rounds, None)?.printout;
    for seed in later.seeds().filter(|&seed| !first.shows(seed)).take(3) {
        if repeats(subject, figures, &later, seed)? {
            let why = "With no seed given, the seed changes and repeats the run, \
                but it is not the value of time(NULL).";
            return Ok(unclear(&later, why));
        }
    }
    Ok(wrong(first, "take the seed from time(NULL) and print it in full", "printed no such seed"))
}
