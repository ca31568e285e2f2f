//! `gotAYahtzee`

use crate::helpers::{OF_A_TURN, alone_or_helped, call_with_reference, either};
use crate::scripted_dice::{LONG, ORDERS, Order, SHORT, Script, Story};
use crate::{Check, TELL_APART, expect_answer, finding, malformed_counts};
use faultmark_kit::checks::{Checked, Subject, plausible, returned};
use faultmark_kit::protocol::Failure;
use faultmark_kit::{Answer, values};
use faultmark_reference::hw5::chain::exact_odds;
use faultmark_reference::hw5::input::HAND_SIZE;
use faultmark_reference::hw5::roll_die;

pub const GROUPS: &[(&str, Check)] =
    &[("turn", turn), ("uses-helpers", uses_helpers), ("malformed-input", malformed)];

/// The reference's helpers, then the student's own. The dice are scripted either way.
const SCRIPTED: [&[&str]; 2] = [OF_A_TURN, &[roll_die::ID]];
/// So many rolls that a fair turn is lost less than once in 10^14.
pub const SURE_TO_WIN: i64 = 200;
/// Rolls and trials for judging a turn by how often it wins. Gross errors show in the small ones.
pub const SAMPLES: [(i64, u16); 6] =
    [(SURE_TO_WIN, 7), (8, 200), (3, 600), (1, 2000), (8, 1500), (3, 4000)];

/// The exact odds, kept short of 1 where rounding would take them there.
pub fn odds_of(rolls: i64) -> f64 {
    exact_odds(rolls as u32).min(1.0 - 1e-14)
}

fn turn(subject: &mut Subject) -> Checked {
    let [reference, own] = SCRIPTED;
    match follows_stories(subject, reference) {
        Ok(true) => Ok(()),
        Ok(false) => alone_or_helped(subject, wins_as_often_as_it_should),
        Err(_) if matches!(follows_stories(subject, own), Ok(true)) => Ok(()),
        Err(failure) => Err(failure),
    }
}

/// Whether scripted dice show the turn to be right. If they show neither that nor that it is
/// wrong, the code takes its dice in an order of its own, or not from `rollDie`.
fn follows_stories(subject: &mut Subject, replaced: &[&str]) -> Result<bool, Box<Failure>> {
    let mut wrong = None;
    for order in ORDERS {
        let mut check = |stories, extra| tell(subject, stories, order, extra, replaced);
        let Err(failure) = check(SHORT, 0) else {
            match check(LONG, 0) {
                Ok(()) => return Ok(true),
                Err(failure) => wrong = wrong.or(Some(failure)),
            }
            continue;
        };
        let miscounts = [-1, 1].into_iter().any(|extra| check(LONG, extra).is_ok());
        if miscounts || (order == Order::Needed && wastes_no_dice(subject, replaced)) {
            return Err(failure);
        }
    }
    match wrong {
        Some(failure) => Err(failure),
        None => wins_on_equal_dice(subject, replaced).map(|()| false),
    }
}

/// Plays the stories, asking for `extra` rolls more than each has.
fn tell(
    subject: &mut Subject,
    stories: &[Story],
    order: Order,
    extra: i64,
    replaced: &[&str],
) -> Checked {
    stories.iter().try_for_each(|story| {
        let (script, rolls) = (story.script(order), story.rolls + extra);
        let played = script.play(subject, rolls.into(), replaced);
        let wins = script.wins.into();
        if returned(&played.answer, &wins) {
            return Ok(());
        }
        let expected = format!("return {wins} when the dice come up {}", story.told());
        Err(subject.mismatch(values![rolls], expected, played.answer))
    })
}

/// Code that asks for just the dice that a turn needs has no other order to take them in.
fn wastes_no_dice(subject: &mut Subject, replaced: &[&str]) -> bool {
    SHORT.iter().all(|story| {
        let script = story.script(Order::Needed);
        script.play(subject, story.rolls.into(), replaced).calls(roll_die::ID) == script.dice.len()
    })
}

fn wins_on_equal_dice(subject: &mut Subject, replaced: &[&str]) -> Checked {
    let mut scripted = false;
    for rolls in 1..=3 {
        let played = Script::alike().play(subject, rolls.into(), replaced);
        scripted |= rolls == 1 && played.calls(roll_die::ID) >= HAND_SIZE;
        if played.answer.is_err() || (scripted && !returned(&played.answer, &true.into())) {
            let expected = "return True when all the dice come up alike";
            return Err(subject.mismatch(values![rolls], expected, played.answer));
        }
    }
    Ok(())
}

fn wins_as_often_as_it_should(subject: &mut Subject, replaced: &[&str]) -> Checked {
    for (rolls, trials) in SAMPLES {
        let trials = usize::from(trials);
        let answers: Vec<Answer> = if replaced.is_empty() {
            subject.sample(values![rolls], trials)
        } else {
            let mut answers = Vec::new();
            while answers.len() < trials && answers.last().is_none_or(Answer::is_ok) {
                answers.push(call_with_reference(subject, values![rolls], replaced));
            }
            answers
        };
        let mut wins = 0;
        for answer in answers {
            if returned(&answer, &true.into()) {
                wins += 1;
            } else if !returned(&answer, &false.into()) {
                return Err(subject.mismatch(values![rolls], "return True or False", answer));
            }
        }
        let odds = odds_of(rolls);
        if !plausible(wins.into(), trials as f64, odds) {
            let expected =
                format!("return True in about {:.0} of {trials} turns", odds * trials as f64);
            return finding(format!("gotAYahtzee({rolls})"), expected, format!("did so in {wins}"));
        }
    }
    Ok(())
}

fn uses_helpers(subject: &mut Subject) -> Checked {
    let stories = LONG.iter().filter(|story| story.rolls == 3);
    let mut unused = OF_A_TURN.to_vec();
    for story in stories {
        let played = story.script(Order::Needed).play(subject, 3.into(), OF_A_TURN);
        unused.retain(|helper| played.calls(helper) == 0);
        match played.answer {
            _ if unused.is_empty() => return Ok(()),
            Err(raised) if raised.is_stopped() => {
                return Err(subject.mismatch(values![3], "play a turn", Err(raised)));
            }
            _ => {}
        }
    }
    let got = format!("never called {}", unused.join(" or "));
    finding("gotAYahtzee(3)", "call rollDie, dieToKeep and isYahtzee", got)
}

fn malformed(subject: &mut Subject) -> Checked {
    either(SCRIPTED, |replaced| {
        // On fair dice, a turn that should not have been played would be lost and so look right.
        for rolls in malformed_counts() {
            let answer = Script::alike().play(subject, rolls.clone(), replaced).answer;
            expect_answer(subject, vec![rolls], &false.into(), answer)?;
        }
        let mut loses = |rolls: i64| {
            returned(&Script::alike().play(subject, rolls.into(), replaced).answer, &false.into())
        };
        if loses(3) && loses(SURE_TO_WIN) {
            return Err(subject.mismatch(values![SURE_TO_WIN], TELL_APART, Ok(false.into())));
        }
        Ok(())
    })
}
