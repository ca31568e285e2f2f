use faultmark_kit::callee::Invocation;
use faultmark_kit::catalogue::Task;
use faultmark_kit::{Answer, Value};
use faultmark_reference::hw5::roll_die::{ID, Rules, between, randint, roll};

const RANGE: &str = "Assert that each roll is a legal value before you count it.";
const EVERY_FACE: &str =
    "Legal rolls are not enough. Does every face come up as often as it should?";
const TYPE: &str = "The handout warns you not to assume what type of value comes back.";

pub fn task() -> Task<Rules> {
    Task::new(ID, 0, Rules::default(), Rules::answer)
        .fault("zero-to-five", RANGE, |rules| rules.roll = |call| randint(call, 0, 5))
        .fault("one-to-seven", RANGE, |rules| rules.roll = |call| randint(call, 1, 7))
        .fault("never-six", EVERY_FACE, |rules| rules.roll = |call| randint(call, 1, 5))
        .fault("never-one", EVERY_FACE, |rules| rules.roll = |call| randint(call, 2, 6))
        .fault("rare-seven", "A bad roll can be rare. Look at every one of many.", |rules| {
            rules.roll = |call| match between(call.rng(), 1, 500) {
                1 => Ok(7.into()),
                _ => roll(call),
            }
        })
        .fault("float", TYPE, |rules| {
            rules.roll = |call| Ok(roll(call)?.as_number().map_or(Value::None, Value::Float))
        })
        .fault("string", TYPE, |rules| rules.roll = |call| Ok(roll(call)?.to_string().into()))
        .fault("loaded-six", "Hold all six counts to the handout's upper limit.", |rules| {
            rules.roll = |call| weighted(call, [4, 4, 4, 4, 4, 5])
        })
        .fault("shy-one", "Hold all six counts to the handout's lower limit.", |rules| {
            rules.roll = |call| weighted(call, [3, 4, 4, 4, 4, 4])
        })
        .fault("bell-shaped", EVERY_FACE, |rules| {
            rules.roll = |call| weighted(call, [1, 2, 3, 3, 2, 1])
        })
        .fault("constant", EVERY_FACE, |rules| rules.roll = |_| Ok(4.into()))
}

fn weighted(call: &mut Invocation, weights: [u32; 6]) -> Answer {
    let ticket = between(call.rng(), 1, weights.iter().sum());
    let passed = (1..6).filter(|&faces| weights[..faces].iter().sum::<u32>() < ticket).count();
    Ok(Value::Int(1 + passed as i64))
}
