//! `yahtzeeOdds`

use crate::helpers::{alone_or_helped, call_with_reference, either, reference};
use crate::turn::{SAMPLES, SURE_TO_WIN, odds_of};
use crate::{Check, expect_answer, finding, malformed_counts, tells_apart};
use faultmark_kit::checks::{Checked, Subject, plausible};
use faultmark_kit::random::Rng;
use faultmark_kit::{Answer, Raised, Value, values};
use faultmark_reference::hw5::{die_to_keep, got_a_yahtzee, is_yahtzee, roll_die};
use rand::SeedableRng;

pub const GROUPS: &[(&str, Check)] =
    &[("ratio", ratio), ("uses-helpers", uses_helpers), ("malformed-input", malformed)];

const HELPERS: &[&str] = &[got_a_yahtzee::ID, roll_die::ID, die_to_keep::ID, is_yahtzee::ID];
/// The error of rounding to three digits.
const ROUNDING: f64 = 0.000_500_1;

/// A simulation in which `gotAYahtzee` wins the trials that `wins` picks.
struct Plan {
    rolls: i64,
    trials: i64,
    wins: fn(i64) -> bool,
}

const PLANS: [Plan; 7] = [
    Plan { rolls: 3, trials: 1, wins: |_| true },
    Plan { rolls: 3, trials: 1, wins: |_| false },
    Plan { rolls: 1, trials: 2, wins: |trial| trial == 0 },
    Plan { rolls: 2, trials: 3, wins: |trial| trial == 2 },
    Plan { rolls: 5, trials: 7, wins: |trial| trial % 3 != 1 },
    Plan { rolls: 20, trials: 10, wins: |_| true },
    Plan { rolls: 3, trials: 130, wins: |trial| trial % 22 == 5 },
];

impl Plan {
    fn args(&self) -> Vec<Value> {
        values![self.rolls, self.trials]
    }

    /// The answer, and the argument of each call to `gotAYahtzee`.
    fn run(&self, subject: &mut Subject) -> (Answer, Vec<Value>) {
        let mut rng = Rng::from_rng(&mut subject.rng);
        let mut asked = Vec::new();
        let answer = subject.call_with(self.args(), HELPERS, &mut |call| {
            let answer = reference(call, &mut rng)?;
            if call.name != got_a_yahtzee::ID {
                return Ok(answer);
            }
            let trial = asked.len() as i64;
            if trial > 10 * self.trials + 100 {
                return Err(Raised::new("RuntimeError", "there were far more turns than trials"));
            }
            asked.extend(call.args.iter().chain(call.kwargs.iter().map(|(_, v)| v)).cloned());
            Ok((self.wins)(trial).into())
        });
        (answer, asked)
    }

    fn check(&self, subject: &mut Subject) -> Checked {
        let (answer, asked) = self.run(subject);
        if let Some(other) = asked.iter().find(|rolls| rolls.plain().as_int() != Some(self.rolls)) {
            let expected = format!("call gotAYahtzee({})", self.rolls);
            return finding(self.call(), expected, format!("called gotAYahtzee({other})"));
        }
        let wins = (0..self.trials).filter(|&trial| (self.wins)(trial)).count();
        let ratio = wins as f64 / self.trials as f64;
        if number(&answer).is_some_and(|number| (number - ratio).abs() <= ROUNDING) {
            return Ok(());
        }
        let expected = format!("return {ratio:?} when gotAYahtzee wins {wins} of {}", self.trials);
        Err(subject.mismatch(self.args(), expected, answer))
    }

    fn call(&self) -> String {
        format!("yahtzeeOdds({}, {})", self.rolls, self.trials)
    }
}

/// The handout asks for a ratio, which Python's exact kinds of number are too.
fn number(answer: &Answer) -> Option<f64> {
    let value = answer.as_ref().ok()?.plain();
    let Value::Other(copy) = value else { return value.as_number() };
    match (copy.parts.first()?.as_str()?, copy.parts.get(2..)?) {
        ("fractions.Fraction", [wins, trials]) => Some(wins.as_number()? / trials.as_number()?),
        ("decimal.Decimal", [digits]) => digits.as_str()?.parse().ok(),
        _ => None,
    }
}

fn follows_plans(subject: &mut Subject) -> Checked {
    PLANS.iter().try_for_each(|plan| plan.check(subject))
}

fn ratio(subject: &mut Subject) -> Checked {
    let (answer, asked) = PLANS[0].run(subject);
    if answer.as_ref().is_err_and(Raised::is_stopped) {
        return Err(subject.mismatch(PLANS[0].args(), "return the odds", answer));
    }
    if asked.is_empty() {
        return alone_or_helped(subject, estimates_well);
    }
    follows_plans(subject).or_else(|failure| estimates_well(subject, &[]).map_err(|_| failure))
}

/// For code that plays its turns by itself, or that is right only with the student's own turn.
fn estimates_well(subject: &mut Subject, replaced: &[&str]) -> Checked {
    let sure = [1, 2].map(|trials| (SURE_TO_WIN, trials));
    // Of seven or thirteen trials, no share but none and all is a round number.
    let uneven = [(10, 7), (10, 13), (9, 7), (11, 13), (12, 7)];
    for (rolls, trials) in sure.into_iter().chain(uneven).chain(SAMPLES) {
        let answer = call_with_reference(subject, values![rolls, trials], replaced);
        let (odds, total) = (odds_of(rolls), f64::from(trials));
        let fits = |ratio: f64| {
            let fewest = ((ratio - ROUNDING) * total).ceil().max(0.0);
            let most = ((ratio + ROUNDING) * total).floor().min(total);
            fewest <= most && plausible((odds * total).round().clamp(fewest, most), total, odds)
        };
        if !number(&answer).is_some_and(|ratio| ratio.is_finite() && fits(ratio)) {
            let expected = format!("return wins / {trials}, which is about {odds:.3}");
            return Err(subject.mismatch(values![rolls, trials], expected, answer));
        }
    }
    Ok(())
}

fn uses_helpers(subject: &mut Subject) -> Checked {
    for plan in &PLANS[3..6] {
        let (answer, asked) = plan.run(subject);
        let turns = asked.len() as i64;
        // A loop that is off by one has lost the marks for the ratio already.
        if turns == plan.trials || (turns.abs_diff(plan.trials) == 1 && ratio(subject).is_err()) {
            continue;
        }
        let expected = "call gotAYahtzee once for each trial";
        return match answer {
            Ok(_) => finding(plan.call(), expected, format!("called it {turns} times")),
            raised => Err(subject.mismatch(plan.args(), expected, raised)),
        };
    }
    Ok(())
}

fn malformed(subject: &mut Subject) -> Checked {
    let error = Value::Int(-1);
    either([HELPERS, &[]], |replaced| {
        for bad in malformed_counts() {
            for args in [values![3, bad.clone()], values![bad.clone(), 2], vec![bad; 2]] {
                let answer = call_with_reference(subject, args.clone(), replaced);
                expect_answer(subject, args, &error, answer)?;
            }
        }
        tells_apart(subject, &[values![3, 10], values![1, 1]], replaced, &error)
    })
}
