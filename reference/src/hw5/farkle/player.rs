//! The two choices of a turn, as a person and as the computer makes them.

use super::console::{Console, Stop};
use super::score::{DICE, score, scoring_dice};

/// By the number of dice left to roll, the points at which the computer would rather bank.
const ENOUGH: [u32; DICE] = [300, 250, 400, 1000, 2500, 10_000];

pub struct Player {
    pub name: String,
    pub is_computer: bool,
    pub banked: u32,
}

impl Player {
    /// The dice to set aside from a roll in which some score.
    pub fn keep(&self, roll: &[u32], console: &mut Console) -> Result<Vec<u32>, Stop> {
        let best = scoring_dice(roll);
        if self.is_computer || best.len() == 1 {
            return Ok(best);
        }
        let question =
            format!("  Type the dice to keep, or Enter for {} ({}):", shown(&best), score(&best));
        console.ask(&question, |answer| match answer {
            "" => Ok(best.clone()),
            _ => chosen(answer, roll),
        })
    }

    /// Whether to roll the `left` dice with `points` at stake. In the last round there is a total
    /// to beat.
    pub fn rolls_on(
        &self,
        points: u32,
        left: usize,
        to_beat: Option<u32>,
        console: &mut Console,
    ) -> Result<bool, Stop> {
        if self.is_computer {
            return Ok(
                to_beat.map_or(points < ENOUGH[left - 1], |best| self.banked + points <= best)
            );
        }
        let dice = if left == 1 { "die" } else { "dice" };
        let question = format!("  Roll {left} {dice} (r) or bank {points} (b)?");
        console.ask(&question, |answer| match answer.to_lowercase().as_str() {
            "r" | "roll" => Ok(true),
            "b" | "bank" => Ok(false),
            _ => Err("Type r to risk another roll, or b to bank your points.".into()),
        })
    }
}

fn chosen(answer: &str, roll: &[u32]) -> Result<Vec<u32>, String> {
    let digits = answer.chars().filter(|letter| !" ,".contains(*letter)).map(|c| c.to_digit(10));
    let dice = digits.collect::<Option<Vec<_>>>().filter(|dice| !dice.is_empty());
    let dice = dice.ok_or_else(|| {
        format!("Type the numbers on the dice, such as {}.", shown(&scoring_dice(roll)))
    })?;
    let times = |dice: &[u32], face| dice.iter().filter(|&&die| die == face).count();
    if dice.iter().any(|&face| times(&dice, face) > times(roll, face)) {
        return Err(format!("Choose among the dice that you rolled: {}.", shown(roll)));
    }
    let scoring = scoring_dice(&dice);
    match dice.iter().find(|die| !scoring.contains(die)) {
        Some(idle) => Err(format!("The {idle} would not score. Keep only dice that do.")),
        None => Ok(dice),
    }
}

pub fn shown(dice: &[u32]) -> String {
    dice.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_must_be_of_dice_that_were_rolled_and_that_score() {
        let roll = [1, 2, 4, 4, 4, 5];
        assert_eq!(chosen("444, 1", &roll), Ok(vec![4, 4, 4, 1]));
        for (answer, advice) in [("1 1", "you rolled"), ("44", "not score"), (",", "such as")] {
            assert!(chosen(answer, &roll).unwrap_err().contains(advice), "{answer}");
        }
    }
}
