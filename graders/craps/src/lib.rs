//! The checks of craps.

mod deliverables;
mod figures;
mod files;
mod practice;
mod program;
mod simulator;
mod structure;

use faultmark_kit::checks::{Checked, Group, Subject};

pub fn checks() -> Vec<Group> {
    let group = |task, name, run: fn(&mut Subject) -> Checked| Group { task, name, run };
    vec![
        group(program::TASK, "runs", simulator::runs),
        group(program::TASK, "ends-normally", simulator::ends_normally),
        group(program::TASK, "prints-rounds-and-seed", simulator::prints_rounds_and_seed),
        group(program::TASK, "win-probability", simulator::win_probability),
        group(program::TASK, "mean-rolls", simulator::mean_rolls),
        group(program::TASK, "single-round", simulator::single_round),
        group(program::TASK, "given-seed", simulator::given_seed),
        group(program::TASK, "clock-seed", simulator::clock_seed),
        group(files::TASK, "three-classes", structure::three_classes),
        group(files::TASK, "files-per-class", structure::files_per_class),
        group(files::TASK, "print-functions", structure::print_functions),
        group(files::TASK, "main-file", structure::main_file),
        group(files::TASK, "makefile", deliverables::makefile),
        group(files::TASK, "sample-runs", deliverables::sample_runs),
        group(files::TASK, "report", deliverables::report),
        group("randomUniform", "accepted-draws", practice::accepted_draws),
        group("randomUniform", "rejected-draws", practice::rejected_draws),
        group("playRound", "first-roll", practice::first_roll),
        group("playRound", "point", practice::point),
    ]
}
