use faultmark_kit::catalogue::Task;
use faultmark_reference::hw5::mystery::*;
use faultmark_reference::hw5::pure::Rules;

const EVEN: &str = "How many values are left when the loop ends? There are two cases.";

pub fn task() -> Task<Rules<Vec<i64>>> {
    Task::new(IDS[2], 1, mystery3(), Rules::answer)
        .fault("mean", "Try a list with one value far from the others.", |rules| {
            rules.solve = |list| {
                let sum: i128 = list.iter().copied().map(i128::from).sum();
                (sum.div_euclid(list.len() as i128) as i64).into()
            }
        })
        .fault("unsorted", "Does the order of the list matter?", |rules| {
            rules.solve = |list| median(list[(list.len() - 1) / 2..=list.len() / 2].into()).into()
        })
        .fault("lower-middle", EVEN, |rules| rules.solve = |list| middle(list).0.into())
        .fault("upper-middle", EVEN, |rules| rules.solve = |list| middle(list).1.into())
        .fault("true-division", "This is Python 2. What does / do to two integers?", |rules| {
            rules.solve = |list| {
                let (low, high) = middle(list);
                (low as f64).midpoint(high as f64).into()
            }
        })
        .fault("drops-repeats", "How many copies of a value does remove take out?", |rules| {
            rules.solve = |mut list| {
                list.sort_unstable();
                list.dedup();
                median(list).into()
            }
        })
}
