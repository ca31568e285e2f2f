//! The program: `simulator ROUNDS [SEED]`.

use faultmark_kit::callee::Invocation;
use faultmark_kit::catalogue::Task;
use faultmark_kit::random::seeded;
use faultmark_kit::{Answer, Raised};
use faultmark_reference::craps::exact::{MEAN_ROLLS, WIN_PROBABILITY};
use faultmark_reference::craps::{Game, Simulator, Tally};
use rand::RngExt;
use std::iter::repeat_with;
use std::time::UNIX_EPOCH;

const USAGE: &str = "usage: simulator ROUNDS [SEED]\n\
    ROUNDS is a whole number from 1 up, and SEED from 0 up. Without SEED, the clock gives one.\n";

#[derive(Clone)]
pub struct Rules {
    game: Game,
    /// From the seed that was given, if any: the one to print and the one to use.
    seeds: fn(Option<u64>) -> (u64, u64),
    simulate: fn(&Game, u64, u64) -> Tally,
    win_probability: fn(Tally) -> f64,
    mean_rolls: fn(Tally) -> f64,
    heading: fn(u64, u64) -> String,
    results: fn(f64, f64) -> String,
    ending: fn() -> Answer,
}

fn clock() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

fn both(seed: u64) -> (u64, u64) {
    (seed, seed)
}

fn simulate(game: &Game, rounds: u64, seed: u64) -> Tally {
    Simulator::new(game.clone(), seed).run(rounds)
}

fn with_dice(game: &Game, rounds: u64, mut roll: impl FnMut() -> u8) -> Tally {
    (0..rounds).filter_map(|_| game.play(repeat_with(&mut roll))).collect()
}

fn per_round(count: u64, tally: Tally) -> f64 {
    count as f64 / tally.rounds as f64
}

fn run(rules: &Rules, call: &mut Invocation) -> Answer {
    let numbers: Vec<Option<u64>> = (call.args.iter())
        .map(|arg| arg.as_str().map_or_else(|| arg.to_string().parse(), str::parse).ok())
        .collect();
    let (rounds, given) = match numbers[..] {
        [Some(rounds @ 1..)] => (rounds, None),
        [Some(rounds @ 1..), seed @ Some(_)] => (rounds, seed),
        _ => {
            call.print(USAGE);
            return Ok(2.into());
        }
    };
    let (printed, used) = (rules.seeds)(given);
    call.print(&(rules.heading)(rounds, printed));
    let tally = (rules.simulate)(&rules.game, rounds, used);
    call.print(&(rules.results)((rules.win_probability)(tally), (rules.mean_rolls)(tally)));
    (rules.ending)()
}

pub fn task() -> Task<Rules> {
    let reference = Rules {
        game: Game::default(),
        seeds: |given| both(given.unwrap_or_else(clock)),
        simulate,
        win_probability: |tally| per_round(tally.wins, tally),
        mean_rolls: |tally| per_round(tally.rolls, tally),
        heading: |rounds, seed| format!("Craps simulator\nRounds: {rounds}\nSeed: {seed}\n"),
        results: |win, rolls| format!("Win probability: {win:.6}\nMean rolls: {rolls:.6}\n"),
        ending: || Ok(0.into()),
    };
    Task::program("simulator", reference, run)
        .alternative("percent", "the win probability is printed as a fraction", |rules| {
            rules.results =
                |win, rolls| format!("{:.0}% won, {rolls:.1} rolls a round\n", win * 100.0)
        })
        .fault("twelve-is-a-point", "A first roll of 12 loses.", |rules| rules.game.craps = &[2, 3])
        .fault("three-is-a-point", "A first roll of 3 loses.", |rules| rules.game.craps = &[2, 12])
        .fault("eleven-is-a-point", "A first roll of 11 wins.", |rules| rules.game.naturals = &[7])
        .fault("twelve-wins", "Only 7 and 11 win on the first roll.", |rules| {
            rules.game.naturals = &[7, 11, 12]
        })
        .fault("craps-loses-later", "Once there is a point, only 7 loses.", |rules| {
            rules.game.point_losers = &[2, 3, 7, 12]
        })
        .fault("uniform-sum", "Two dice show 7 six times as often as 2.", |rules| {
            rules.simulate = |game, rounds, seed| {
                let mut rng = seeded(seed);
                with_dice(game, rounds, || rng.random_range(2..=12))
            }
        })
        .fault("faces-from-zero", "A die shows 1 to 6, not 0 to 5.", |rules| {
            rules.simulate = |game, rounds, seed| {
                let mut rng = seeded(seed);
                with_dice(game, rounds, || rng.random_range(0..6) + rng.random_range(0..6))
            }
        })
        .fault("one-round-too-many", "Play exactly the rounds that were asked for.", |rules| {
            rules.simulate =
                |game, rounds, seed| Tally { rounds, ..simulate(game, rounds + 1, seed) }
        })
        .fault("one-round-too-few", "A single round is a round too.", |rules| {
            rules.simulate =
                |game, rounds, seed| Tally { rounds, ..simulate(game, rounds - 1, seed) }
        })
        .fault("first-roll-not-counted", "The first roll is one of a round's rolls.", |rules| {
            rules.mean_rolls = |tally| per_round(tally.rolls - tally.rounds, tally)
        })
        .fault("integer-mean", "Dividing integers drops the fraction of the mean.", |rules| {
            rules.mean_rolls = |tally| (tally.rolls / tally.rounds) as f64
        })
        .fault("integer-probability", "Dividing integers makes the probability 0.", |rules| {
            rules.win_probability = |tally| (tally.wins / tally.rounds) as f64
        })
        .fault("counts-losses", "The shooter wins a little less than half the time.", |rules| {
            rules.win_probability = |tally| per_round(tally.rounds - tally.wins, tally)
        })
        .fault("prints-exact-figures", "The figures must come from the rounds played.", |rules| {
            (rules.win_probability, rules.mean_rolls) = (|_| WIN_PROBABILITY, |_| MEAN_ROLLS)
        })
        .fault("never-seeds", "Other seeds give other figures.", |rules| {
            rules.seeds = |given| (given.unwrap_or_else(clock), 1)
        })
        .fault("always-seeds-from-clock", "The same seed gives the same figures.", |rules| {
            rules.seeds = |given| (given.unwrap_or_else(clock), clock())
        })
        .fault("adds-clock-to-seed", "A seed repeats a run on any later day.", |rules| {
            rules.seeds =
                |given| given.map_or(both(clock()), |seed| (seed, seed.wrapping_add(clock())))
        })
        .fault("prints-another-seed", "The seed that is printed must repeat the run.", |rules| {
            rules.seeds = |given| given.map_or((clock(), 0), both)
        })
        .fault("fixed-default-seed", "With no seed given, the clock gives one.", |rules| {
            rules.seeds = |given| both(given.unwrap_or(42))
        })
        .fault("seed-not-printed", "The output includes the seed.", |rules| {
            rules.heading = |rounds, _| format!("Rounds: {rounds}\n")
        })
        .fault("rounds-not-printed", "The output includes the number of rounds.", |rules| {
            rules.heading = |_, seed| format!("Seed: {seed}\n")
        })
        .fault("crashes-in-cleanup", "The program must end normally.", |rules| {
            rules.ending = || Err(Raised::stopped("aborted"))
        })
        .fault("stub", "The program must print its results.", |rules| {
            (rules.heading, rules.results) = (|_, _| "Craps\n".into(), |_, _| String::new())
        })
}
