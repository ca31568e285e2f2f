//! Feedback as text, for a terminal or a file.

use super::{Remark, Tone, remarks};
use crate::manifest::Role;
use crate::result::{StudentResult, TaskResult};
use colored::{ColoredString, Colorize};
use std::collections::HashSet;

pub struct Printer {
    in_colour: bool,
    /// Notes on a file come with each of its tasks, and are worth saying once.
    noted: HashSet<String>,
}

/// The whole of a student's feedback, without colour.
pub fn text(result: &StudentResult) -> String {
    let mut printer = Printer::plain();
    let who = result.name_or_id();
    let tasks: String = result.tasks.iter().map(|task| printer.task(task)).collect();
    format!("{}: {}\n\n{tasks}{}", result.assignment, tame(who), printer.total(result))
}

/// Shows the characters that a terminal would obey.
pub fn tame(text: &str) -> String {
    let reorders = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |letter: char| match letter {
        '\n' | '\t' => letter.to_string(),
        _ if letter.is_control() || reorders(letter) => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    text.chars().map(shown).collect()
}

impl Printer {
    pub fn plain() -> Printer {
        Printer { in_colour: false, noted: HashSet::new() }
    }

    /// Uses colour where standard output and the environment allow it.
    pub fn for_terminal() -> Printer {
        Printer { in_colour: true, noted: HashSet::new() }
    }

    pub fn task(&mut self, task: &TaskResult) -> String {
        let points = match task.role {
            Role::Practice => "practice".into(),
            Role::Bonus => format!("{} bonus", points(task.score, task.max, task.unmarked)),
            Role::Graded => points(task.score, task.max, task.unmarked),
        };
        let mut fresh = task.clone();
        fresh.notes.retain(|note| self.noted.insert(note.clone()));
        self.section(&task.id, &points, &remarks(&fresh))
    }

    pub fn section(&self, title: &str, aside: &str, remarks: &[Remark]) -> String {
        let mut text =
            format!("{}  {aside}", self.paint(title.bold())).trim_end().to_owned() + "\n";
        for remark in remarks {
            let sign = match remark.tone {
                Tone::Good => "✓".green(),
                Tone::Bad => "✗".red(),
                Tone::Note => "·".yellow(),
                Tone::Next => "Next:".cyan(),
            };
            text += &format!("  {} {}\n", self.paint(sign), tame(&remark.text).replace('\n', " "));
            remark.details.iter().for_each(|detail| text += &format!("      {}\n", tame(detail)));
        }
        text + "\n"
    }

    pub fn total(&self, result: &StudentResult) -> String {
        let unread = result
            .skipped
            .iter()
            .map(|file| format!("Not read: {} ({})\n", tame(&file.path), tame(&file.reason)));
        let total = format!("Total  {}", points(result.score, result.max, result.unmarked));
        unread.chain([format!("{}\n", self.paint(total.bold()))]).collect()
    }

    fn paint(&self, text: ColoredString) -> ColoredString {
        if self.in_colour { text } else { text.clear() }
    }
}

fn points(score: f64, max: f64, unmarked: f64) -> String {
    let waiting =
        if unmarked > 0.0 { format!(", with {unmarked} not yet marked") } else { String::new() };
    format!("{score}/{max}{waiting}")
}
