//! `playRound(sums)`: one round, on scripted dice.

use super::{ran_out, script};
use faultmark_kit::callee::Invocation;
use faultmark_kit::catalogue::Task;
use faultmark_kit::{Answer, Value, values};
use faultmark_reference::craps::{Game, Round};

#[derive(Clone)]
pub struct Rules {
    game: Game,
    play: fn(&Game, Vec<u8>) -> Option<Round>,
    count: fn(u32) -> u32,
}

fn play(rules: &Rules, call: &mut Invocation) -> Answer {
    let round = (rules.play)(&rules.game, script(&call.args[0])?).ok_or_else(ran_out)?;
    Ok(Value::Tuple(values![round.won, (rules.count)(round.rolls)]))
}

pub fn task() -> Task<Rules> {
    let reference =
        Rules { game: Game::default(), play: |game, sums| game.play(sums), count: |rolls| rolls };
    Task::new("playRound", 1, reference, play)
        .fault("twelve-is-a-point", "Try a first roll of 12.", |rules| rules.game.craps = &[2, 3])
        .fault("three-is-a-point", "Try a first roll of 3.", |rules| rules.game.craps = &[2, 12])
        .fault("eleven-is-a-point", "Try a first roll of 11.", |rules| rules.game.naturals = &[7])
        .fault("craps-loses-later", "Roll 2, 3 or 12 once there is a point.", |rules| {
            rules.game.point_losers = &[2, 3, 7, 12]
        })
        .fault("seven-always-wins", "Roll 7 once there is a point.", |rules| {
            rules.play = |game, sums| {
                game.play(sums).map(|round| Round { won: round.won || round.rolls > 1, ..round })
            }
        })
        .fault("point-moves", "Roll another sum before the point comes again.", |rules| {
            rules.play = |game, sums| match sums[..] {
                [first, second, ..] if game.play([first, second]).is_none() => {
                    let mut steps = (2..).zip(sums.windows(2));
                    let (rolls, last) = steps.find(|(_, pair)| [7, pair[0]].contains(&pair[1]))?;
                    Some(Round { won: last[1] != 7, rolls })
                }
                _ => game.play(sums),
            }
        })
        .fault("first-roll-not-counted", "Check the number of rolls too.", |rules| {
            rules.count = |rolls| rolls - 1
        })
        .fault("counts-two-rolls-at-most", "Count the rolls of a long round.", |rules| {
            rules.count = |rolls| rolls.min(2)
        })
}
