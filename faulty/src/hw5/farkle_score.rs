use super::*;
use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::farkle::score::{ID, Rules, triple};

const EACH_RULE: &str = "Give every line of the scoring rules a test of its own.";
const LARGE_SETS: &str = "Sets come in more than one size.";

pub fn task() -> Task<Rules> {
    Task::new(ID, 1, Rules::default(), Rules::answer)
        .alternative("bools-are-dice", BOOLS_ARE_DICE, |rules| rules.hand.bools = true)
        .alternative("sorts-in-place", SORTS_IN_PLACE, |rules| rules.hand.sorts = true)
        .fault("no-fives", EACH_RULE, |rules| rules.single = |face| 100 * u32::from(face == 1))
        .fault("no-ones", EACH_RULE, |rules| rules.single = |face| 50 * u32::from(face == 5))
        .fault("no-straight", EACH_RULE, |rules| rules.straight = 0)
        .fault("no-three-pairs", EACH_RULE, |rules| rules.three_pairs = 0)
        .fault("cheap-ones", "Do sets of every face follow the same rule?", |rules| {
            rules.set = |face, count| (100 * face) << (count - 3)
        })
        .fault("triples-only", LARGE_SETS, |rules| rules.set = |face, _| triple(face))
        .fault("adds-not-doubles", LARGE_SETS, |rules| {
            rules.set = |face, count| triple(face) * (count - 2)
        })
        .fault("seven-dice", "How many dice can a roll have?", |rules| rules.most_dice = 7)
        .fault("accepts-zero", LOWEST_FACE, |rules| rules.hand.faces = 0.0..=6.0)
        .fault("accepts-seven", HIGHEST_FACE, |rules| rules.hand.faces = 1.0..=7.0)
}
