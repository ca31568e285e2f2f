//! `randomUniform(n, randMax, draws)`: the uniform draw, on a scripted generator.

use super::{ran_out, script, whole};
use faultmark_kit::callee::Invocation;
use faultmark_kit::catalogue::Task;
use faultmark_kit::{Answer, Raised};
use faultmark_reference::random::highest_accepted;

#[derive(Clone)]
pub struct Rules {
    /// The highest draw to accept, from the right one, `n` and the generator's highest.
    top: fn(u64, u64, u64) -> u64,
    /// After this many rejections, any draw is accepted.
    patience: usize,
    result: fn(u64, u64) -> u64,
}

fn draw(rules: &Rules, call: &mut Invocation) -> Answer {
    let (n, max) = (whole(&call.args[0])?, whole(&call.args[1])?);
    let right_top = highest_accepted(n, max)
        .ok_or_else(|| Raised::new("ValueError", "n must be from 1 to randMax + 1"))?;
    let top = (rules.top)(right_top, n, max);
    let mut draws = script(&call.args[2])?.into_iter().enumerate();
    let (_, accepted) = draws
        .find(|&(rejected, drawn)| drawn <= top || rejected == rules.patience)
        .ok_or_else(ran_out)?;
    Ok(((rules.result)(accepted, n) as i64).into())
}

pub fn task() -> Task<Rules> {
    let reference =
        Rules { top: |top, _, _| top, patience: usize::MAX, result: |drawn, n| drawn % n };
    Task::new("randomUniform", 3, reference, draw)
        .fault("modulo-bias", "Script a draw that has to be rejected.", |rules| rules.patience = 0)
        .fault("rejects-once", "Script several rejected draws in a row.", |rules| {
            rules.patience = 1
        })
        .fault("accepts-one-too-many", "Script the lowest draw that is rejected.", |rules| {
            rules.top = |top, _, _| top + 1
        })
        .fault("rejects-one-too-many", "Script the highest draw that is accepted.", |rules| {
            rules.top = |top, _, _| top.saturating_sub(1)
        })
        .fault("rejects-a-whole-cycle", "Try an n that divides randMax + 1.", |rules| {
            rules.top = |_, n, max| (max / n * n).saturating_sub(1)
        })
        .fault("counts-from-one", "Results run from 0 to n - 1.", |rules| {
            rules.result = |drawn, n| drawn % n + 1
        })
        .fault("not-reduced", "Script an accepted draw of n or more.", |rules| {
            rules.result = |drawn, _| drawn
        })
}
