//! Reads the figures out of a program's output, whatever its format.
//!
//! `numbers` finds the numbers, `label` says what the words near each one speak of, and `survey`
//! compares many runs to decide which numbers are the estimates and whether they are right.

mod label;
mod numbers;
mod survey;
#[cfg(test)]
mod tests;

pub use label::Label;
pub use numbers::{Number, numbers};
pub use survey::{Figure, Finding, Quantity, Survey, Verdict};

/// What one run printed.
pub struct Printout {
    pub rounds: u64,
    pub seed: Option<u64>,
    pub text: String,
    pub numbers: Vec<Number>,
}

impl Printout {
    pub fn read(rounds: u64, seed: Option<u64>, text: String) -> Printout {
        let arguments = [rounds, seed.unwrap_or(rounds)].map(|argument| argument as f64);
        Printout { rounds, seed, numbers: numbers(&text, &arguments), text }
    }

    pub fn command(&self) -> String {
        let seed = self.seed.map(|seed| format!(" {seed}")).unwrap_or_default();
        format!("{} {}{seed}", crate::program::TASK, self.rounds)
    }

    pub fn shows(&self, whole: u64) -> bool {
        self.numbers.iter().any(|number| number.value == whole as f64)
            // In `100,123456789` and the like, a comma may have been taken for part of a number.
            || self.text.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits == whole.to_string())
    }

    pub fn has_fraction(&self) -> bool {
        self.numbers.iter().any(|number| !number.is_whole() || number.percent)
    }

    /// The numbers that are called a seed.
    pub fn seeds(&self) -> impl Iterator<Item = u64> {
        let seeds = self.numbers.iter().filter(|number| number.label.contains(Label::SEED));
        seeds.map(|number| number.value as u64)
    }

    /// The text without any time of day.
    pub fn timeless(&self) -> String {
        numbers::without_noise(&self.text)
    }
}
