//! Times the craps simulator against a plain loop on the same generator.
//!
//! `cargo run --release -p faultmark-reference --example craps_speed`

use faultmark_kit::random::seeded;
use faultmark_reference::craps::{Game, Simulator, Tally};
use rand::RngExt;
use std::hint::black_box;
use std::time::Instant;

const ROUNDS: u64 = 200_000;

fn plain_loop(seed: u64) -> Tally {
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

/// The best of many short runs, since a busy machine only ever adds time.
fn nanoseconds_per_round(simulate: fn(u64) -> Tally) -> f64 {
    let time = |seed| {
        let started = Instant::now();
        black_box(simulate(black_box(seed)));
        started.elapsed().as_secs_f64() * 1e9 / ROUNDS as f64
    };
    (0..200).map(time).fold(f64::INFINITY, f64::min)
}

fn main() {
    let plain = nanoseconds_per_round(plain_loop);
    let table = nanoseconds_per_round(|seed| Simulator::new(Game::default(), seed).run(ROUNDS));
    println!("plain loop {plain:.1} ns a round, simulator {table:.1} ns: {:.1}x", plain / table);
}
