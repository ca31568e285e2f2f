//! Standing in for a student's helpers, so that a mistake in one costs marks only once.

use faultmark_kit::caller::no_helpers;
use faultmark_kit::checks::{Checked, Subject};
use faultmark_kit::protocol::Call;
use faultmark_kit::random::Rng;
use faultmark_kit::{Answer, Raised, Value};
use faultmark_reference::hw5::{die_to_keep, got_a_yahtzee, input, is_yahtzee, roll_die};
use rand::SeedableRng;

/// What a turn is played with.
pub const OF_A_TURN: &[&str] = &[roll_die::ID, die_to_keep::ID, is_yahtzee::ID];

/// Code is right if it passes with either set of helpers. The first failure is the one reported.
pub fn either(sets: [&[&str]; 2], mut check: impl FnMut(&[&str]) -> Checked) -> Checked {
    check(sets[0]).or_else(|failure| check(sets[1]).map_err(|_| failure))
}

/// For checks that play thousands of turns. Each die from the reference is a round trip, so the
/// student's own `rollDie` stays if it passes its checks.
pub fn alone_or_helped(
    subject: &mut Subject,
    check: fn(&mut Subject, &[&str]) -> Checked,
) -> Checked {
    check(subject, &[]).or_else(|failure| {
        // A die that hangs again would use up the restarts that the second try needs.
        let is_fair = !subject.caller.has_stopped && has_fair_die(subject);
        let replaced = if is_fair { &[die_to_keep::ID, is_yahtzee::ID] } else { OF_A_TURN };
        check(subject, replaced).map_err(|_| failure)
    })
}

fn has_fair_die(subject: &mut Subject) -> bool {
    let task = std::mem::replace(&mut subject.name, roll_die::ID);
    let is_fair = crate::roll_die::GROUPS.iter().all(|(_, group)| group(subject).is_ok());
    subject.name = task;
    is_fair
}

/// The reference's answer to a call of a helper.
pub fn reference(call: &Call, rng: &mut Rng) -> Answer {
    let named = call.kwargs.iter().map(|(_, value)| value);
    let mut args: Vec<_> = call.args.iter().chain(named).cloned().collect();
    match (call.name.as_str(), &mut args[..]) {
        (roll_die::ID, []) => Ok(roll_die::between(rng, 1, 6).into()),
        (is_yahtzee::ID, [hand]) => is_yahtzee::Rules::default().judge(hand),
        (die_to_keep::ID, [hand]) => die_to_keep::Rules::default().judge(hand),
        (got_a_yahtzee::ID, [rolls]) => {
            let won = |rolls| got_a_yahtzee::Turn::default().simulate(rolls, 1, rng) == 1;
            Ok(input::count(rolls, false).is_some_and(won).into())
        }
        (name, args) if OF_A_TURN.contains(&name) || name == got_a_yahtzee::ID => {
            Err(Raised::new("TypeError", format!("{name}() given {} argument(s)", args.len())))
        }
        _ => no_helpers(call),
    }
}

/// Calls the function with the reference in place of the `replaced` helpers.
pub fn call_with_reference(subject: &mut Subject, args: Vec<Value>, replaced: &[&str]) -> Answer {
    let mut rng = Rng::from_rng(&mut subject.rng);
    subject.call_with(args, replaced, &mut |call| reference(call, &mut rng))
}
