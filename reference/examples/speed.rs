//! Times the simulators against plain loops on the same generator.
//!
//! `cargo run --release -p faultmark-reference --example speed`

use faultmark_kit::random::seeded;
use faultmark_reference::craps::{Game, Simulator, Tally};
use faultmark_reference::hw5::got_a_yahtzee::Turn;
use rand::RngExt;
use std::hint::black_box;
use std::time::Instant;

const ROUNDS: u64 = 200_000;

fn plain_craps(seed: u64) -> Tally {
    let (mut rng, mut rolls, mut wins) = (seeded(seed), 0, 0);
    let mut roll = || {
        rolls += 1;
        rng.random_range(1..=6u32) + rng.random_range(1..=6u32)
    };
    for _ in 0..ROUNDS {
        wins += match roll() {
            7 | 11 => 1,
            2 | 3 | 12 => 0,
            point => loop {
                match roll() {
                    7 => break 0,
                    sum if sum == point => break 1,
                    _ => {}
                }
            },
        };
    }
    Tally { rounds: ROUNDS, wins, rolls }
}

fn plain_yahtzee(seed: u64) -> u64 {
    let (mut rng, mut wins) = (seeded(seed), 0);
    for _ in 0..ROUNDS {
        let (mut hand, mut kept, mut counts) = ([usize::MAX; 5], 0, [0; 6]);
        for _ in 0..3 {
            counts = [0; 6];
            for die in &mut hand {
                if *die != kept {
                    *die = rng.random_range(0..6u32) as usize;
                }
                counts[*die] += 1;
            }
            kept = (0..6).max_by_key(|&face| counts[face]).unwrap_or(0);
        }
        wins += u64::from(counts[kept] == 5);
    }
    wins
}

/// The best of many short runs, since a busy machine only ever adds time.
fn nanoseconds_per_round<T>(simulate: fn(u64) -> T) -> f64 {
    let time = |seed| {
        let started = Instant::now();
        black_box(simulate(black_box(seed)));
        started.elapsed().as_secs_f64() * 1e9 / ROUNDS as f64
    };
    (0..200).map(time).fold(f64::INFINITY, f64::min)
}

fn compare<T>(name: &str, plain: fn(u64) -> T, ours: fn(u64) -> T) {
    let (plain, ours) = (nanoseconds_per_round(plain), nanoseconds_per_round(ours));
    println!("{name}: {ours:.1} ns a trial; a plain loop {plain:.1} ns; {:.1}x", plain / ours);
}

fn main() {
    compare("craps", plain_craps, |seed| Simulator::new(Game::default(), seed).run(ROUNDS));
    compare("yahtzeeOdds", plain_yahtzee, |seed| {
        Turn::default().simulate(3, ROUNDS, &mut seeded(seed))
    });
}
