use super::*;
use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::k_letter_words::{ID, Rules, of_length, select};

const READ_BACK: &str = "Read the new file back, and compare it with the words you expect.";
const OTHER_LENGTHS: &str = "Give your list words on both sides of the length that you ask for.";
const ORDER: &str = "The order of the words matters. Would your list show a change in it?";
const ENDS: &str = "Lines get lost at the ends of a file. Would your list show that?";
const NO_FILE: &str = "What does the handout promise when there is nothing to read?";

pub fn task() -> Task<Rules> {
    Task::new(ID, 2, Rules::default(), Rules::answer)
        .alternative("no-final-newline", "the last word has no newline after it", |rules| {
            rules.final_separator = false
        })
        .alternative("drops-repeats", "a repeated word is written only once", |rules| {
            rules.repeats = false
        })
        .alternative("one-word-per-line", "a line with spaces in it is one word", |rules| {
            rules.split = |text| text.lines().map(str::trim).filter(|w| !w.is_empty()).collect()
        })
        .alternative("accepts-paths", "a path will do in place of the file's name", |rules| {
            rules.paths = true
        })
        .alternative("bools-are-counts", BOOLS_ARE_COUNTS, |rules| rules.bools = true)
        .fault("counts-newline", READ_BACK, |rules| rules.pick = |words, k| of_length(words, k - 1))
        .fault("at-most-k", OTHER_LENGTHS, |rules| {
            rules.pick = |words, k| select(words, |letters| letters <= k)
        })
        .fault("at-least-k", OTHER_LENGTHS, |rules| {
            rules.pick = |words, k| select(words, |letters| letters >= k)
        })
        .fault("sorted", ORDER, |rules| {
            rules.pick = |words, k| {
                let mut picked = of_length(words, k);
                picked.sort_unstable();
                picked
            }
        })
        .fault("reversed", ORDER, |rules| {
            rules.pick = |words, k| of_length(words, k).into_iter().rev().collect()
        })
        .fault("drops-first", ENDS, |rules| {
            rules.pick = |words, k| of_length(words.get(1..).unwrap_or_default(), k)
        })
        .fault("drops-last", ENDS, |rules| {
            rules.pick = |words, k| of_length(&words[..words.len().saturating_sub(1)], k)
        })
        .fault("empty-file", READ_BACK, |rules| rules.pick = |_, _| Vec::new())
        .fault("one-line", "The handout also says how the words are laid out.", |rules| {
            rules.separator = " "
        })
        .fault("wrong-name", "Is the new file where the handout says it will be?", |rules| {
            rules.prefix = |_| "k-letter-".into()
        })
        .fault("returns-none", "Assert what a successful call returns.", |rules| {
            rules.success = Value::None
        })
        .fault("missing-crash", NO_FILE, |rules| {
            rules.failure = |refusal| crash_if(refusal.missing, false)
        })
        .fault("missing-true", NO_FILE, |rules| {
            rules.failure = |refusal| Ok(refusal.missing.into())
        })
        .fault("zero-k-true", EDGE_OF_POSITIVE, |rules| {
            rules.failure = |refusal| Ok(is_zero(refusal.k).into())
        })
        .fault("non-integer-crash", NOT_AN_INTEGER, |rules| {
            rules.failure = |refusal| crash_if(!is_integer(refusal.k), false)
        })
}
