//! Finds the numbers in a text, each with its label and its place.

use super::label::{Label, words};
use regex::regex;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Debug, Default)]
pub struct Number {
    pub value: f64,
    /// What its last digit is worth.
    pub unit: f64,
    pub percent: bool,
    /// The `b` of `a/b` or `a out of b`.
    pub over: Option<f64>,
    pub label: Label,
    pub line: usize,
    /// Whether several lines have the same words, as the rows of a table or of a trace do.
    pub in_table: bool,
    pub place: Place,
}

/// Finds a number again in another run: the wording of its line, and how many numbers follow it
/// on lines with that wording.
pub type Place = (u64, usize);

impl Number {
    pub fn is_whole(&self) -> bool {
        self.unit == 1.0
    }

    fn parse(digits: &str) -> Option<Number> {
        let decimal_comma = regex!(r"^[0-9]{1,2},[0-9]{1,6}$");
        let grouped = regex!(r"^[1-9][0-9]{0,2}([,'][0-9]{3})+(\.[0-9]+)?$");
        if let Some(hexadecimal) = digits.strip_prefix("0x") {
            let value = u64::from_str_radix(hexadecimal, 16).ok()? as f64;
            return Some(Number { value, unit: 1.0, ..Number::default() });
        }
        let plain = match digits {
            _ if grouped.is_match(digits) => digits.replace([',', '\''], ""),
            _ if decimal_comma.is_match(digits) => digits.replace(',', "."),
            _ => digits.into(),
        };
        let value: f64 = plain.parse().ok()?;
        let (mantissa, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let unit = 10f64.powf(exponent.parse::<f64>().ok()? - decimals as f64);
        Some(Number {
            value,
            unit: if value.is_finite() { unit } else { 0.0 },
            ..Number::default()
        })
    }
}

/// The text without colors and times of day.
pub fn without_noise(text: &str) -> String {
    let noise =
        regex!(r"\x1b\[[0-9;?]*[A-Za-z]|(?-u:\b)[0-9]{1,2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(?-u:\b)");
    noise.replace_all(text, "").into_owned()
}

/// A line as numbers and the text around them: `gaps[i]` comes before `numbers[i]`.
struct Line<'a> {
    numbers: Vec<Number>,
    gaps: Vec<&'a str>,
    words: Vec<String>,
}

impl<'a> Line<'a> {
    fn read(text: &'a str) -> Line<'a> {
        let over = regex!(r"(?i-u)^ *([a-z]+ +){0,3}(/|of) *$");
        let percent = regex!(r"(?i-u)^ *(%|per ?cent\b)");
        let numeral = regex!(
            r"(?x-u) \b(?i:nan|inf)\b | 0x[0-9a-fA-F]+ | \.*[0-9]+([.,'][0-9]+)*([eE][-+][0-9]+)?"
        );
        let (mut numbers, mut gaps, mut end) = (Vec::new(), Vec::new(), 0);
        for found in numeral.find_iter(text) {
            // Dots are leaders, or end an abbreviation, unless a single one stands alone.
            let undotted = found.as_str().trim_start_matches('.');
            let after_word = text[..found.start()].ends_with(char::is_alphabetic);
            let leader = found.len() - undotted.len() > 1 || after_word;
            let digits = if leader { undotted } else { found.as_str() };
            let mut start = found.end() - digits.len();
            let pieces =
                Number::parse(digits).map_or_else(|| digits.split(',').collect(), |_| vec![digits]);
            for piece in pieces {
                if let Some(number) = Number::parse(piece) {
                    numbers.push(number);
                    gaps.push(&text[end..start]);
                    end = start + piece.len();
                }
                start += piece.len() + 1;
            }
        }
        gaps.push(&text[end..]);
        for index in 0..numbers.len() {
            let next = numbers.get(index + 1).map(|next| next.value);
            numbers[index].percent = percent.is_match(gaps[index + 1]);
            numbers[index].over = next.filter(|_| over.is_match(gaps[index + 1]));
        }
        // A plural must not make it another line.
        let singular = |word: String| word.trim_end_matches('s').to_owned();
        let words = gaps.iter().flat_map(|gap| words(gap)).map(singular).collect();
        Line { numbers, gaps, words }
    }

    /// Gives each number the words before it, else those after it, else its neighbor's label.
    fn label(&mut self, arguments: &[f64], section: Label) {
        let clause_end = regex!(r"[,;|)\t]| \(|\. | and | with | for ");
        let (mut before, mut neighbor) = (self.gaps[0], section | Label::BORROWED);
        let mut neighbor_is_argument = false;
        for (index, number) in self.numbers.iter_mut().enumerate() {
            let (gap, is_argument) = (self.gaps[index + 1], arguments.contains(&number.value));
            let (after, mut rest) = match clause_end.find(gap) {
                Some(end) => (&gap[..end.start()], &gap[end.end()..]),
                None if gap.contains([':', '=']) || gap.trim().is_empty() => ("", gap),
                None => (gap, gap),
            };
            let mut label = Label::of(before);
            if index > 0 && ["in", "to"].contains(&before.trim()) && !is_argument {
                label |= Label::ODDS;
            }
            if !label.has_subject() && !label.intersects(Label::SEED) {
                label |= Label::of(after);
                if label.has_subject() && after == rest && !is_argument {
                    rest = "";
                }
            }
            if !label.has_subject() {
                let inherited = neighbor - Label::SEED - Label::ROUNDS;
                let continues =
                    is_argument || neighbor_is_argument || words(before).next().is_none();
                label |= if continues {
                    inherited
                } else {
                    (inherited - Label::ASIDE) | Label::BORROWED
                };
            }
            number.label = label;
            // What follows a count restates it. What follows a fraction may be a margin or a bound.
            neighbor = if number.is_whole() { label } else { label | Label::BORROWED };
            (before, neighbor_is_argument) = (rest, is_argument);
        }
    }

    /// Labels a line of bare numbers from the line that names them, by column where it has columns.
    fn label_from(&mut self, heading: &Line) {
        let column_gap = regex!(r"[,;|\t]|  ");
        let text = heading.gaps.concat();
        let named = |column: &&str| words(column).next().is_some();
        let by_gap: Vec<_> = column_gap.split(&text).filter(named).collect();
        let by_space: Vec<_> = text.split_whitespace().filter(named).collect();
        let columns = [by_gap, by_space].into_iter().find(|all| all.len() == self.numbers.len());
        let whole = Label::of(&text);
        for (index, number) in self.numbers.iter_mut().enumerate() {
            number.label = columns.as_ref().map_or(whole, |columns| Label::of(columns[index]));
        }
    }

    fn is_bare(&self) -> bool {
        self.words.is_empty()
    }

    fn is_heading(&self) -> bool {
        let end = self.gaps.last().map_or("", |gap| gap.trim_end());
        !self.is_bare() && (self.numbers.is_empty() || end.ends_with([':', '=']))
    }

    fn subject(&self) -> Option<Label> {
        Some(Label::of(&self.gaps.concat())).filter(|label| label.has_subject())
    }
}

/// Whether bare numbers are named on the line below them, and not the line above.
fn captions_follow(lines: &[Line]) -> bool {
    let names = |heading: &Line, bare: &Line| {
        i64::from(bare.is_bare() && heading.is_heading() && heading.subject().is_some())
    };
    let lead = |pair: &[Line]| names(&pair[1], &pair[0]) - names(&pair[0], &pair[1]);
    lines.windows(2).map(lead).sum::<i64>() > 0
}

/// The numbers of a text. A label runs on past the program's `arguments`, as it does in
/// "chance of winning in 1000 rounds: 0.49".
pub fn numbers(text: &str, arguments: &[f64]) -> Vec<Number> {
    let text = without_noise(text);
    let mut lines: Vec<_> = text.split(['\n', '\r']).map(Line::read).collect();
    lines.retain(|line| !line.is_bare() || !line.numbers.is_empty());
    let toward_heading = if captions_follow(&lines) { 1 } else { -1 };
    let (mut all, mut section) = (Vec::new(), Label::empty());
    let mut lines_worded = HashMap::<u64, usize>::new();
    for index in 0..lines.len() {
        let mut wording = DefaultHasher::new();
        let heading = index.checked_add_signed(toward_heading);
        match heading.and_then(|heading| lines.get_disjoint_mut([index, heading]).ok()) {
            Some([line, heading]) if line.is_bare() && heading.is_heading() => {
                line.label_from(heading);
                heading.words.hash(&mut wording);
            }
            _ => lines[index].label(arguments, section),
        }
        let line = &lines[index];
        if let Some(subject) = line.subject() {
            section = if line.is_heading() { subject } else { Label::empty() };
        }
        (&line.words, line.numbers.len()).hash(&mut wording);
        let wording = wording.finish();
        *lines_worded.entry(wording).or_default() += 1;
        let placed =
            |number: &Number| Number { line: index, place: (wording, 0), ..number.clone() };
        all.extend(line.numbers.iter().map(placed));
    }
    let mut following = HashMap::<u64, usize>::new();
    for number in all.iter_mut().rev() {
        let count = following.entry(number.place.0).or_default();
        (number.place.1, number.in_table) = (*count, lines_worded[&number.place.0] > 2);
        *count += 1;
    }
    all
}
