//! Tasks that are answered in words: their questions, and the plain-text file that holds the answers.

use crate::assignment::Term;
use crate::manifest::{Amount, Manifest, Relative};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap, HashSet};

const INSTRUCTIONS: &str =
    "# Write each answer below its question. Keep the lines in square brackets as they are.";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    /// The answers file, unless `excerpt` or `play` makes it a source file.
    pub file: Relative,
    /// Shows the reviewer the function of this name.
    pub excerpt: Option<String>,
    /// Starts the file as a Python program, types these lines and shows the reviewer the transcript.
    pub play: Option<Vec<String>>,
    #[serde(rename = "question")]
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub label: String,
    pub points: Amount,
    pub prompt: String,
    #[serde(default)]
    pub rubric: String,
    #[serde(default)]
    pub model_answer: String,
}

impl Question {
    /// The model answer, or else the numbers that are right.
    pub fn answer(&self, term: &Term) -> String {
        let numbers = term.key.get(&self.label).into_iter().flatten().map(f64::to_string);
        if self.model_answer.is_empty() {
            numbers.collect::<Vec<_>>().join(" or ")
        } else {
            self.model_answer.clone()
        }
    }
}

impl Written {
    pub fn max(&self) -> f64 {
        self.questions.iter().map(|question| question.points.0).sum()
    }

    pub fn is_answers_file(&self) -> bool {
        self.excerpt.is_none() && self.play.is_none()
    }
}

fn questions(manifest: &Manifest) -> impl Iterator<Item = (&str, &Question)> {
    let tasks = manifest
        .tasks
        .iter()
        .filter_map(|task| task.written.as_ref())
        .filter(|written| written.is_answers_file() && written.max() > 0.0);
    tasks.flat_map(|written| {
        written.questions.iter().map(|question| (written.file.0.as_str(), question))
    })
}

/// The answers files, with no answers yet, by name.
pub fn blank_files(manifest: &Manifest) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for (file, question) in questions(manifest) {
        let prompt: String = question.prompt.lines().map(|line| format!("# {line}\n")).collect();
        *files.entry(file.into()).or_insert_with(|| format!("{INSTRUCTIONS}\n")) +=
            &format!("\n[{}]\n{prompt}\n", question.label);
    }
    files
}

/// An answers file, taken apart.
pub struct Answers {
    /// By label in lower case. Text before the first label is under the empty one.
    sections: HashMap<String, String>,
}

impl Answers {
    pub fn parse(manifest: &Manifest, text: &str) -> Answers {
        let labels: HashSet<_> =
            questions(manifest).map(|(_, question)| question.label.to_lowercase()).collect();
        let blanks = blank_files(manifest);
        let mut given: Vec<_> = blanks
            .values()
            .flat_map(|blank| blank.lines())
            .filter(|line| line.starts_with('#'))
            .collect();
        given.sort_by_key(|line| std::cmp::Reverse(line.len()));
        let (mut sections, mut label) = (HashMap::<String, String>::new(), String::new());
        for mut line in text.replace("\r\n", "\n").split(['\n', '\r']) {
            let heading = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
            if let Some((name, rest)) =
                heading.filter(|(name, _)| labels.contains(&name.trim().to_lowercase()))
            {
                (label, line) = (name.trim().to_lowercase(), rest);
            }
            // An answer may have been typed at the end of its question.
            let answer = given
                .iter()
                .find_map(|question| line.trim_start().strip_prefix(question))
                .unwrap_or(line);
            *sections.entry(label.clone()).or_default() += &format!("{}\n", answer.trim_end());
        }
        Answers { sections }
    }

    /// `None` if the label is gone from the file.
    pub fn get(&self, label: &str) -> Option<&str> {
        self.sections.get(&label.to_lowercase()).map(|text| text.trim())
    }

    pub fn is_blank(&self) -> bool {
        self.sections.values().all(|text| text.trim().is_empty())
    }

    /// Whether there is text that belongs to no question.
    pub fn has_preamble(&self) -> bool {
        self.get("").is_some_and(|text| !text.is_empty())
    }
}

/// Whether an answer is one of the right numbers, or `None` if it says more than a number plainly does.
pub fn is_right_number(answer: &str, right: &[f64]) -> Option<bool> {
    let words: Vec<_> = answer
        .split_whitespace()
        .map(|word| word.trim_end_matches(['.', ',']).to_lowercase())
        .collect();
    let number = |word: &String| word.parse::<f64>().ok().filter(|number| number.is_finite());
    let numbers: Vec<_> = words.iter().filter_map(number).collect();
    // Any other word could be "not", "over" or a second number.
    let is_filler = |word: &String| {
        [
            "a",
            "about",
            "answer:",
            "least",
            "at",
            "or",
            "per",
            "roll",
            "rolls",
            "rollsperturn",
            "turn",
            "=",
        ]
        .contains(&&**word)
    };
    let plain = words.iter().all(|word| number(word).is_some() || is_filler(word));
    let hits = numbers.iter().filter(|number| right.contains(number)).count();
    (plain && !numbers.is_empty() && (hits == 0 || hits == numbers.len())).then_some(hits > 0)
}
