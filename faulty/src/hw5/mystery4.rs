use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::mystery::*;
use faultmark_reference::hw5::pure::Rules;

const BOTH: &str = "Find a matrix for each of the two answers.";
const EVERY_ROW: &str = "One row is enough to change the answer, wherever it is.";

pub fn task() -> Task<Rules<Matrix>> {
    Task::new(IDS[3], 1, mystery4(), Rules::answer)
        .fault("always-true", BOTH, |rules| rules.solve = |_| true.into())
        .fault("always-false", BOTH, |rules| rules.solve = |_| false.into())
        .fault("skips-first-row", EVERY_ROW, |rules| {
            rules.solve = |rows| all_mirrored(&rows[1..]).into()
        })
        .fault("skips-last-row", EVERY_ROW, |rules| {
            rules.solve = |rows| all_mirrored(&rows[..rows.len() - 1]).into()
        })
        .fault("outer-columns", "Try a wider matrix.", |rules| {
            rules.solve = |rows| rows.iter().all(|row| row.first() == row.last()).into()
        })
        .fault("top-to-bottom", "Which index does the comparison turn around?", |rules| {
            rules.solve = |rows| alike(rows.iter().flatten(), rows.iter().rev().flatten()).into()
        })
        .fault("square-only", "Must there be as many rows as columns?", |rules| {
            rules.solve = |rows| (rows.len() == rows[0].len() && all_mirrored(&rows)).into()
        })
}
