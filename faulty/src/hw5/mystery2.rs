use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::mystery::*;
use faultmark_reference::hw5::pure::Rules;

const ENDS: &str = "Are the two arguments themselves looked at?";
const SMALLEST: &str = "Trace the inner loop for targets so small that it never runs.";

pub fn task() -> Task<Rules<(i64, i64)>> {
    Task::new(IDS[1], 2, mystery2(), Rules::answer)
        .fault("skips-lowest", ENDS, |rules| {
            rules.solve = |ends| how_many(span(ends).skip(1), has_no_divisor)
        })
        .fault("skips-highest", ENDS, |rules| {
            rules.solve = |ends| how_many(span(ends).rev().skip(1), has_no_divisor)
        })
        .fault("ascending-only", "Does the order of the arguments matter?", |rules| {
            rules.solve = |(x, y)| how_many(x..=y, has_no_divisor)
        })
        .fault("true-primes", SMALLEST, |rules| {
            rules.solve = |ends| how_many(span(ends), |n| n > 1 && has_no_divisor(n))
        })
        .fault("skips-two", SMALLEST, |rules| {
            rules.solve = |ends| how_many(span(ends), |n| n != 2 && has_no_divisor(n))
        })
        .fault("tries-only-two", "Try a range that reaches past the first few numbers.", |rules| {
            rules.solve = |ends| how_many(span(ends), |n| n <= 2 || n % 2 == 1)
        })
}
