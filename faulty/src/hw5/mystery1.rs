use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::mystery::*;
use faultmark_reference::hw5::pure::Rules;

const BOTH: &str = "Find an integer for each of the two answers.";
const EDGE: &str = "Where does the answer change? Test on both sides of that.";

pub fn task() -> Task<Rules<i64>> {
    Task::new(IDS[0], 1, mystery1(), Rules::answer)
        .fault("always-true", BOTH, |rules| rules.solve = |_| true.into())
        .fault("always-false", BOTH, |rules| rules.solve = |_| false.into())
        .fault("includes-zero", EDGE, |rules| rules.solve = |x| (x <= 0).into())
        .fault("excludes-minus-one", EDGE, |rules| rules.solve = |x| (x < -1).into())
        .fault("one-digit-only", "Does the number of digits matter?", |rules| {
            rules.solve = |x| (-9..0).contains(&x).into()
        })
}
