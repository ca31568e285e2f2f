use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::mystery::*;
use faultmark_reference::hw5::pure::Rules;

const WHICH_POINTS: &str = "Which points are in the list when a new one is looked up?";
const OTHER_LETTERS: &str = "When does a letter that is not a step decide the answer?";

pub fn task() -> Task<Rules<String>> {
    Task::new(IDS[4], 1, mystery5(), Rules::answer)
        .fault("always-true", "Find a string for each of the two answers.", |rules| {
            rules.solve = |_| true.into()
        })
        .fault("origin-only", WHICH_POINTS, |rules| {
            rules.solve = |steps| walk(&steps)[1..].contains(&(0, 0)).into()
        })
        .fault("forgets-origin", WHICH_POINTS, |rules| {
            rules.solve = |steps| revisits(&walk(&steps)[1..]).into()
        })
        .fault("turning-back-only", "Draw some longer walks on paper.", |rules| {
            rules.solve = |steps| walk(&steps).windows(3).any(revisits).into()
        })
        .fault("last-point-only", "Does it matter what comes after a return?", |rules| {
            rules.solve = |steps| {
                walk(&steps).split_last().is_some_and(|(last, rest)| rest.contains(last)).into()
            }
        })
        .fault("skips-other-letters", OTHER_LETTERS, |rules| {
            rules.solve = |steps| revisits(&walk(&steps.replace(is_other, ""))).into()
        })
        .fault("checks-letters-first", OTHER_LETTERS, |rules| {
            rules.solve = |steps| (!steps.contains(is_other) && revisits(&walk(&steps))).into()
        })
}

fn is_other(letter: char) -> bool {
    step(letter).is_none()
}
