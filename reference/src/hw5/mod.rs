//! Reference solutions of hw5.
//!
//! Each function takes a `Rules` value, whose default is the handout's own reading.

pub mod chain;
pub mod die_to_keep;
pub mod farkle;
pub mod got_a_yahtzee;
pub mod input;
pub mod is_yahtzee;
pub mod k_letter_words;
pub mod mystery;
pub mod pure;
pub mod roll_die;
mod word_list;
pub mod yahtzee_odds;

pub use word_list::word_list;
