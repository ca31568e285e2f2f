//! The one place that knows which courses are linked into the binary.

use crate::manifest::Catalogue;
use faultmark_kit::course::Course;
use faultmark_kit::protocol::Call;
use faultmark_kit::values;
use faultmark_reference::hw5;

/// The fixture that hw5's word lists are drawn from.
pub const WORD_POOL: &str = "word-pool.txt";

/// What a bundled course makes anew for each term.
#[derive(Default)]
pub struct Generated {
    pub files: Vec<(&'static str, String)>,
    pub key: Vec<(String, Vec<f64>)>,
    pub program_calls: Vec<Call>,
}

pub fn course(catalogue: Catalogue) -> Option<Course> {
    let (tasks, checks) = match catalogue {
        Catalogue::Hw5 => (faultmark_faulty::hw5::tasks(), faultmark_hw5_checks::checks()),
        Catalogue::Craps => (faultmark_faulty::craps::tasks(), faultmark_craps_checks::checks()),
        Catalogue::Python | Catalogue::Rust => return None,
    };
    Some(Course { tasks, checks })
}

/// The tasks whose every variant is safe to call outside confinement. See `run::brief`.
pub fn brief_tasks(catalogue: Catalogue) -> Course {
    let brief = [hw5::roll_die::ID, hw5::is_yahtzee::ID, hw5::die_to_keep::ID];
    let mut course = course(catalogue).unwrap_or_default();
    course.tasks.retain(|task| brief.contains(&task.id()));
    course
}

/// `fixture` reads one of the assignment's fixtures.
pub fn term<'a>(
    catalogue: Catalogue,
    seed: u64,
    fixture: impl Fn(&str) -> Option<&'a [u8]>,
) -> Generated {
    match catalogue {
        Catalogue::Hw5 => {
            let words = fixture(WORD_POOL)
                .map(|pool| ("words.txt", hw5::word_list(&String::from_utf8_lossy(pool), seed)));
            let answers = |percent: u32| {
                (format!("rolls-{percent}"), rolls_needed(f64::from(percent) / 100.0))
            };
            Generated {
                files: words.into_iter().collect(),
                key: [50, 75, 90].map(answers).into(),
                ..Generated::default()
            }
        }
        Catalogue::Craps => {
            let call = |rounds: &str| {
                Call::new("simulator", values![rounds, (seed % i32::MAX as u64).to_string()])
            };
            Generated {
                program_calls: ["1", "100", "10000", "1000000"].map(call).into(),
                ..Generated::default()
            }
        }
        Catalogue::Python | Catalogue::Rust => Generated::default(),
    }
}

/// The fewest rolls with better odds than these, and the next number if a sound simulation could find that.
fn rolls_needed(odds: f64) -> Vec<f64> {
    /// Three standard errors of 10,000 trials, at the odds of 90%.
    const SIMULATION_ERROR: f64 = 0.009;
    let could_be_first = |rolls: &u32| {
        hw5::chain::exact_odds(*rolls) > odds - SIMULATION_ERROR
            && hw5::chain::exact_odds(rolls - 1) < odds + SIMULATION_ERROR
    };
    (2..100).filter(could_be_first).map(f64::from).collect()
}
