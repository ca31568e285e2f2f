use super::*;
use faultmark_kit::random::mix;
use faultmark_reference::craps::{Game, Simulator, Tally};
use proptest::prelude::*;

/// Formats that must be read. `{p}` and `{q}` are the chances of winning and losing, `{P}` and `{Q}`
/// the same in percent, `{m}` the mean, and `{w}`, `{l}` and `{t}` the wins, losses and total rolls.
const LABELLED: &[&str] = &[
    "Rounds: {n}\nSeed: {s}\nEstimated win probability: {p}\nExpected number of rolls: {m}",
    "Win rate: {P}%\r\nAverage rolls per round: {m}\r\n",
    "win percentage = {P}\nloss percentage = {Q}\navg_rolls = {m}",
    "427/527 PS2\nSat Jan  2 16:46:{clock} 2027\nSeed\n{s}\nShare of wins\n{w}/{n}\nAverage rolls\n{m}",
    "{P}% wins, {Q}% losses, {m} rolls per round",
    "{P}% wins {Q}% losses {m} rolls per round",
    "{p} is the probability of winning\n{m} is the expected number of rolls",
    "{n}\nrounds\n{s}\nseed\n{p}\nwin probability\n{m}\naverage rolls\n",
    "Wins: {w} ({P}%) Losses: {l} ({Q}%)\nTotal rolls: {t}\nRolls per round: {m}",
    "The shooter won {w} out of {n} rounds.\nA round took {m} rolls on average.",
    "After {n} rounds with seed {s}, you won {P}% of the time, averaging {m} rolls per game.",
    "Probability of winning in {n} rounds (seed {s}): {p}\nMean rolls over {n} rounds: {m}",
    "P(win) = {w}/{n} = {p}\nP(lose) = {q}\nE[rolls] = {t}/{n} = {m}",
    "Win probability: {p} (exact 244/495 = 0.492929)\nMean rolls: {m} (exact 3.375758)",
    "Theory\n  win probability 0.4929\n  mean rolls 3.3758\nSimulation\n  win probability {p}\n  mean rolls {m}",
    "Win probability: {p} +/- {noise}\nMean rolls: {m} (std dev 3.00{clock})\nElapsed: {noise} s",
    "rounds  seed  P(win)  P(loss)  avg rolls\n------\n{n}  {s}  {p}  {q}  {m}",
    "rounds,seed,win_rate,mean_rolls\n{n},{s},{p},{m}",
    r#"{"rounds": {n}, "seed": {s}, "winProbability": {p}, "averageRolls": {m}}"#,
    "Win probability.......{p}\nAverage rolls.........{m}",
    "\x1b[1;32mWin chance\x1b[0m \u{fffd}\u{fffd} \x1b[1m{P}%\x1b[0m\n│ Mean throws │ {m} │",
    "Win probability: {p}\nAverage rolls: {m}\nAverage rolls per win: 2.9{clock}\n\
     Win rate on the first roll: 0.22{clock}\nLongest round: {clock} rolls\n\
     4: won 33.{clock}%\n5: won 40.{clock}%\n6: won 45.{clock}%",
    "Wins:\n  count {w}\n  share {p}\nLosses:\n  count {l}\n  share {q}\nRolls:\n  total {t}\n  mean {m}",
    "Probability: {p}\nAverage: {m}",
    "+---+---+\n| Wins | Losses | Win % | Avg Rolls |\n+---+---+\n| {w} | {l} | {P}% | {m} |\n+---+",
    "       exact  simulated\nP(win)  0.49293  {p}\nmean rolls  3.37576  {m}",
    "Won/lost: {w}/{l}\nWin/loss ratio: 0.97{clock}\nWinning percentage: {P}\nRolls/round: {m}",
    "Shooter wins {P}% of the time\nHouse wins {Q}% of the time\nRounds last {m} rolls",
    "wins/rounds = {w} / {n}\nrolls/rounds = {t} / {n}\nrolls per microsecond: 2{clock}.5",
    "Wins: {p}\nRolls: {m}",
    "Chance of winning: {P} percent\nAverage round length: {m}",
    "Win probability (0-1): {p}\nAverage rolls of 2 dice: {m}",
];

/// Formats that show when a program is right, and leave it to a person when it is not.
const UNLABELLED: &[&str] =
    &["{n} {s} {p} {m}", "{n}\n{s}\n{p}\n{m}\n", "Gewinnanteil: {P} %\nWürfe je Runde: {m}"];

#[derive(Clone, Copy)]
struct Program<'a> {
    format: &'a str,
    mistake: fn(Tally) -> Tally,
    digits: fn(f64) -> String,
}

fn program(format: &str) -> Program<'_> {
    Program { format, mistake: |tally| tally, digits: |value| format!("{value:.4}") }
}

impl Program<'_> {
    fn run(&self, rounds: u64, seed: u64) -> Printout {
        let Tally { wins, rolls, .. } =
            (self.mistake)(Simulator::new(Game::default(), seed).run(rounds));
        let share = |count: u64, scale: f64| (self.digits)(count as f64 * scale / rounds as f64);
        let fields = [
            ("{n}", rounds.to_string()),
            ("{s}", seed.to_string()),
            ("{w}", wins.to_string()),
            ("{l}", (rounds - wins).to_string()),
            ("{t}", rolls.to_string()),
            ("{p}", share(wins, 1.0)),
            ("{q}", share(rounds - wins, 1.0)),
            ("{P}", share(wins, 100.0)),
            ("{Q}", share(rounds - wins, 100.0)),
            ("{m}", share(rolls, 1.0)),
            ("{clock}", (10 + seed % 50).to_string()),
            ("{noise}", format!("0.00{}", seed % 97)),
        ];
        let fill = |text: String, (field, value): &(&str, String)| text.replace(field, value);
        Printout::read(rounds, Some(seed), fields.iter().fold(self.format.into(), fill))
    }

    fn verdicts(&self, seed: u64) -> [Verdict; 2] {
        let run = |(index, rounds)| self.run(rounds, mix(seed, index as u64 + rounds) >> 33);
        let survey = Survey {
            long: [200_000; 5].into_iter().enumerate().map(run).collect(),
            short: (100..200).step_by(10).enumerate().map(run).collect(),
        };
        [Quantity::Win, Quantity::Rolls].map(|quantity| survey.find(quantity).verdict)
    }

    fn marks(&self, seed: u64) -> [&'static str; 2] {
        self.verdicts(seed).map(|verdict| match verdict {
            Verdict::Agrees => "right",
            Verdict::Differs(_) | Verdict::Fixed => "wrong",
            Verdict::Unclear(_) => "review",
        })
    }
}

fn counts_losses(tally: Tally) -> Tally {
    Tally { wins: tally.rounds - tally.wins, ..tally }
}

fn skips_first_roll(tally: Tally) -> Tally {
    Tally { rolls: tally.rolls - tally.rounds, ..tally }
}

fn wins_too_often(tally: Tally) -> Tally {
    Tally { wins: tally.wins + tally.rounds / 36, ..tally }
}

#[test]
fn right_figures_are_read_in_every_format() {
    for format in LABELLED.iter().chain(UNLABELLED) {
        assert_eq!(program(format).marks(1), ["right"; 2], "{format}");
    }
}

#[test]
fn a_wrong_figure_fails_alone_in_every_labelled_format() {
    for format in LABELLED {
        let marks = |mistake| Program { mistake, ..program(format) }.marks(2);
        assert_eq!(marks(wins_too_often), ["wrong", "right"], "{format}");
        assert_eq!(marks(skips_first_roll), ["right", "wrong"], "{format}");
    }
}

#[test]
fn the_chance_of_losing_never_passes_for_the_chance_of_winning() {
    for format in LABELLED.iter().chain(UNLABELLED) {
        let [win, _] = Program { mistake: counts_losses, ..program(format) }.marks(3);
        assert_ne!(win, "right", "{format}");
    }
}

#[test]
fn the_digits_printed_are_allowed_for() {
    let marks = |format, digits| Program { digits, ..program(format) }.marks(4);
    let (fraction, percent) = (LABELLED[0], LABELLED[1]);
    assert_eq!(marks(fraction, |value| format!("{value:.2}")), ["right"; 2]);
    assert_eq!(marks(percent, |value| format!("{}", (value * 10.0).floor() / 10.0)), ["right"; 2]);
    assert_eq!(marks(fraction, |value| format!("{value:.5}").replace('.', ",")), ["right"; 2]);
    assert_eq!(marks(fraction, |value| format!("{:.4}e-01", value * 10.0)), ["right"; 2]);
    assert_eq!(marks(fraction, |value| format!("{value:.1}")), ["review", "right"]);
    assert_eq!(marks(percent, |value| format!("{}", value.floor())), ["right", "wrong"]);
    assert_eq!(marks(fraction, |value| format!("{}", value.floor())), ["wrong"; 2]);
    assert_eq!(marks(fraction, |_| "-nan".into()), ["wrong"; 2]);
}

#[test]
fn doubtful_output_goes_to_a_person_and_plain_mistakes_do_not() {
    for (format, expected) in [
        ("{p} {q} {m}", ["review", "right"]),
        ("Wins: {w}\nTotal rolls: {t}", ["review", "review"]),
        ("Win probability: {p}%\nMean rolls: {m}", ["review", "right"]),
        ("Odds of winning: 0.97{clock} to 1\nMean rolls: {m}", ["review", "right"]),
        ("Loss probability: {q}\nMean rolls: {m}", ["review", "right"]),
        ("Won {w} of {n}\nWin probability: 0\nMean rolls: 3", ["wrong", "wrong"]),
        ("Win probability: 0.4929\nMean rolls: 3.3758", ["wrong", "wrong"]),
        ("Wins: {w}\nWin probability: 0.4929\nMean rolls: {m}", ["wrong", "right"]),
        ("Rounds: {n}\nSeed: {s}\nTo do", ["wrong", "wrong"]),
    ] {
        assert_eq!(program(format).marks(5), expected, "{format}");
    }
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let values = |text| numbers(text, &[]).iter().map(|number| number.value).collect::<Vec<_>>();
    assert_eq!(
        values("1,000,000 1'000 2e+05 0x1F .5 no.7 3."),
        [1e6, 1e3, 2e5, 31.0, 0.5, 7.0, 3.0]
    );
    assert_eq!(values("100,42,0.5 at 12:30:59 information"), [100.0, 42.0, 0.5]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_banner_and_a_farewell_change_no_pass(
        format in prop::sample::select(LABELLED),
        banner in "(Problem set 2|[*=-]{20}|CPSC 427a|v1.0.3|Win big at craps!|Let's roll|\n| ){0,8}",
        farewell in "(Bye|Done in \\{noise\\} s|2027-01-04|pid 4\\{clock\\}1|\n| ){0,5}",
        seed: u64,
    ) {
        let format = format!("{banner}\nRun\n{format}\n{farewell}");
        prop_assert_eq!(program(&format).marks(seed), ["right"; 2]);
        let [win, _] = Program { mistake: wins_too_often, ..program(&format) }.marks(seed);
        prop_assert_ne!(win, "right");
    }

    #[test]
    fn any_text_gives_numbers_in_distinct_places(text in "([0-9.,'e+x/%: \n]|é|win|nan){0,200}") {
        let found = numbers(&text, &[1.0]);
        let places: std::collections::HashSet<_> = found.iter().map(|number| number.place).collect();
        prop_assert_eq!(places.len(), found.len());
    }
}
