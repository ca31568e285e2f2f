//! Farkle at a terminal, for people and the computer.

mod console;
mod player;
pub mod score;

use super::roll_die::between;
use console::{Console, RULES, Stop};
use faultmark_kit::random::{Rng, seeded};
use player::{Player, shown};
use score::{DICE, score};
use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;

const MOST_PEOPLE: u32 = 8;
const MOST_COMPUTERS: u32 = 4;
const USUAL_GOAL: u32 = 10_000;

/// Plays one game, until someone wins, a player quits or the input ends.
pub fn play(mut input: impl BufRead, mut output: impl Write, seed: u64) -> io::Result<()> {
    let mut console = Console { input: &mut input, output: &mut output };
    match game(&mut console, &mut seeded(seed)) {
        Ok(()) | Err(Stop::Quit) => console.say("\nThanks for playing."),
        Err(Stop::Failed(error)) => Err(error),
    }
}

fn game(console: &mut Console, rng: &mut Rng) -> Result<(), Stop> {
    console.say(format_args!("FARKLE\n\n{RULES}\n"))?;
    let mut players = seat_players(console)?;
    let goal = ask_number(console, "How many points to win?", 100..=100_000, USUAL_GOAL)?;
    let mut first_home = None;
    for seat in (0..players.len()).cycle() {
        if first_home == Some(seat) {
            break;
        }
        let player = &players[seat];
        console.say(format_args!("\n{}\n{} to play.", standings(&players), player.name))?;
        let to_beat = first_home.map(|_| best_total(&players));
        players[seat].banked += turn(player, to_beat, console, rng)?;
        if first_home.is_none() && players[seat].banked >= goal {
            first_home = Some(seat);
            let name = &players[seat].name;
            console
                .say(format_args!("{name} has reached {goal}. The others get one last turn."))?;
        }
    }
    let leaders = players.iter().filter(|player| player.banked == best_total(&players));
    let outcome = match &leaders.map(|player| player.name.as_str()).collect::<Vec<_>>()[..] {
        [winner] => format!("{winner} wins!"),
        several => format!("{} share the win!", several.join(" and ")),
    };
    Ok(console.say(format_args!("\n{}\n{outcome}", standings(&players)))?)
}

fn seat_players(console: &mut Console) -> Result<Vec<Player>, Stop> {
    let people = ask_number(console, "How many people are playing?", 0..=MOST_PEOPLE, 1)?;
    let needed = 2u32.saturating_sub(people);
    let computers =
        ask_number(console, "How many computer players?", needed..=MOST_COMPUTERS, needed)?;
    let mut players = Vec::new();
    for number in 1..=people {
        let usual = format!("Player {number}");
        let name = console.ask(&format!("Name of player {number} [{usual}]:"), |name| {
            Ok(if name.is_empty() { usual.clone() } else { name.into() })
        })?;
        players.push(Player { name, is_computer: false, banked: 0 });
    }
    players.extend((1..=computers).map(|number| {
        let name = if computers == 1 { "Computer".into() } else { format!("Computer {number}") };
        Player { name, is_computer: true, banked: 0 }
    }));
    Ok(players)
}

fn ask_number(
    console: &mut Console,
    question: &str,
    range: RangeInclusive<u32>,
    usual: u32,
) -> Result<u32, Stop> {
    console.ask(&format!("{question} [{usual}]"), |answer| {
        let number = if answer.is_empty() { Ok(usual) } else { answer.replace(',', "").parse() };
        number.ok().filter(|number| range.contains(number)).ok_or_else(|| {
            format!(
                "Type a number from {} to {}, or Enter for {usual}.",
                range.start(),
                range.end()
            )
        })
    })
}

/// The points that the player banks.
fn turn(
    player: &Player,
    to_beat: Option<u32>,
    console: &mut Console,
    rng: &mut Rng,
) -> Result<u32, Stop> {
    let (name, mut points, mut left) = (&player.name, 0, DICE);
    loop {
        let mut roll: Vec<_> = (0..left).map(|_| between(rng, 1, 6)).collect();
        roll.sort_unstable();
        console.say(format_args!("  Rolled: {}", shown(&roll)))?;
        if score(&roll) == 0 {
            console.say(format_args!("  Farkle! Nothing scores, so {name} banks nothing."))?;
            return Ok(0);
        }
        let kept = player.keep(&roll, console)?;
        let worth = score(&kept);
        (points, left) = (points + worth, left - kept.len());
        console.say(format_args!("  Kept {} for {worth}: {points} this turn.", shown(&kept)))?;
        if left == 0 {
            console.say("  Hot dice! All six have scored, and may be rolled again.")?;
            left = DICE;
        }
        if !player.rolls_on(points, left, to_beat, console)? {
            console.say(format_args!("  {name} banks {points}."))?;
            return Ok(points);
        }
    }
}

fn best_total(players: &[Player]) -> u32 {
    players.iter().map(|player| player.banked).max().unwrap_or(0)
}

fn standings(players: &[Player]) -> String {
    let totals = players.iter().map(|player| format!("{} {}", player.name, player.banked));
    format!("Scores: {}", totals.collect::<Vec<_>>().join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcript(input: &[u8], seed: u64) -> String {
        let mut output = Vec::new();
        play(input, &mut output, seed).unwrap();
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn totals_are_what_was_banked_and_the_highest_wins() {
        let input = format!("2\n1\nNorth\nSouth\n2,000\n{}", "\nb\n".repeat(200));
        for seed in 0..20 {
            let text = transcript(input.as_bytes(), seed);
            let totals = ["North", "South", "Computer"].map(|name| {
                let banks = text.split(&format!("{name} banks ")).skip(1).collect::<Vec<_>>();
                let points =
                    banks.iter().filter_map(|rest| rest.split('.').next()?.parse::<u32>().ok());
                (points.sum::<u32>(), name)
            });
            let line = totals.map(|(total, name)| format!("{name} {total}")).join(" | ");
            let (_, ending) = text.rsplit_once("Scores: ").unwrap();
            let (best, winner) = totals.into_iter().max().unwrap();
            assert!(best >= 2000 && ending.starts_with(&line), "{text}");
            assert!(ending[line.len()..].contains(winner), "{text}");
            assert_eq!(text.split_once("one last turn").unwrap().1.matches("to play").count(), 2);
        }
    }

    #[test]
    fn computers_play_a_whole_game_that_repeats_with_its_seed() {
        let game = |seed| transcript(b"0\n\n\n", seed);
        assert!(game(1).contains("wins!") && game(1).contains("Farkle!"));
        assert_eq!(game(1), game(1));
        assert_ne!(game(1), game(2));
    }

    #[test]
    fn bad_answers_get_advice_and_the_game_can_be_left_at_any_time() {
        let input = [b"two\r\n\xff\n".as_slice(), &[b'9'; 5000], b"\n?\n1\r\n\n\x1b[2J\n\nQ\n"];
        let text = transcript(&input.concat(), 1);
        assert_eq!(text.matches("Type a number from 0 to 8").count(), 3);
        assert_eq!(text.matches(RULES).count(), 2);
        assert!(!text.contains('\x1b') && text.ends_with("Thanks for playing.\n"));
        assert!(transcript(b"", 1).ends_with("Thanks for playing.\n"));
    }
}
