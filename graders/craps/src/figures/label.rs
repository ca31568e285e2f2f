//! What the words near a number speak of.

use regex::regex;
use std::sync::LazyLock;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Label: u16 {
        const WIN = 1;
        const LOSS = 1 << 1;
        const ROLL = 1 << 2;
        const SEED = 1 << 3;
        const ROUNDS = 1 << 4;
        const CHANCE = 1 << 5;
        const MEAN = 1 << 6;
        /// Odds have several conventions.
        const ODDS = 1 << 7;
        /// A figure beside the estimates: a part, an extreme, an error, a timing or the theory.
        const ASIDE = 1 << 8;
        /// Taken over from a neighbor or a heading, and so less sure.
        const BORROWED = 1 << 9;
    }
}

/// A word that ends in `*` may go on.
const VOCABULARY: [(Label, &str); 9] = [
    (Label::WIN, "win* won success* victor*"),
    (Label::LOSS, "lose* losi* loss* lost fail* defeat* house casino dealer not"),
    (Label::ROLL, "roll* throw* toss* length"),
    (Label::SEED, "seed* srand"),
    (Label::ROUNDS, "round* game* trial* simulat* experiment* iteration* n"),
    (
        Label::CHANCE,
        "prob probab* p pr chance* likel* rate percent* pct fraction share proportion ratio",
    ),
    (Label::MEAN, "mean av ave avg* averag* expect* exp e per"),
    (Label::ODDS, "odds"),
    (
        Label::ASIDE,
        "theor* exact* analy* err error* diff* off dev* std* sd se sigma var varian* confidence ci \
         interval margin bound* ± +/- +- max* min minim* longest shortest most fewest median mode \
         streak* first come* natural* point* given elapsed sec secs second* \
         ms milli* micro* cpu between",
    ),
];

/// The words of a text, with `camelCase` taken apart.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    regex!(r"[A-Z]?[a-z]+|[A-Z]+|±|\+/-|\+-( |$)")
        .find_iter(text)
        .map(|word| word.as_str().trim().to_lowercase())
}

impl Label {
    pub fn of(text: &str) -> Label {
        static ENTRIES: LazyLock<Vec<(Label, &str)>> = LazyLock::new(|| {
            let entries = |(label, list): (Label, &'static str)| {
                list.split_whitespace().map(move |entry| (label, entry))
            };
            VOCABULARY.into_iter().flat_map(entries).collect()
        });
        let meaning = |word: String| {
            let entry = ENTRIES.iter().find(|(_, entry)| match entry.strip_suffix('*') {
                Some(start) => word.starts_with(start),
                None => word == *entry,
            });
            entry.map(|&(label, _)| label)
        };
        words(text).filter_map(meaning).collect()
    }

    /// Whether it says what was measured, and not only how.
    pub fn has_subject(self) -> bool {
        self.intersects(Label::WIN | Label::LOSS | Label::ROLL | Label::ASIDE)
    }
}
