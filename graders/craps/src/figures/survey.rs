//! Decides from many runs which number is an estimate, and whether it is right.
//!
//! An estimate changes from run to run, which sets it apart from a banner or a quoted exact value.
//! Labels rank the numbers that could be it. Where labels and values point different ways, the
//! output goes to a person.

use super::numbers::Place;
use super::{Label, Number, Printout};
use faultmark_reference::craps::exact::{MEAN_ROLLS, VARIANCE_OF_ROLLS, WIN_PROBABILITY};
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Formatter};

/// In standard errors. From 20,000 rounds up, a right estimate is further off under 1 time in 10^10.
const TOLERANCE: f64 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Win,
    Rolls,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Agrees,
    /// With the value in the first long run.
    Differs(f64),
    /// Nothing that could be the estimate ever changes.
    Fixed,
    Unclear(&'static str),
}

pub struct Finding {
    pub verdict: Verdict,
    pub figure: Option<Figure>,
}

/// Where and how a program prints a quantity.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub quantity: Quantity,
    place: Place,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Plain,
    Percent,
    /// A count over the number of rounds.
    Pair,
}

/// How surely a label names a quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The chance of losing, which is easily taken for the chance of winning.
    Opposite,
    Unnamed,
    /// "Average: 3.4"
    Hinted,
    /// "Rolls: 3.4"
    Named,
    /// "Average rolls: 3.4"
    Stated,
}

/// Runs with different seeds.
pub struct Survey {
    /// All of the same, large number of rounds.
    pub long: Vec<Printout>,
    /// So short that even a rounded estimate changes.
    pub short: Vec<Printout>,
}

/// The numbers at one place in the output.
struct Series<'a> {
    long: Vec<&'a Number>,
    rounds: f64,
    varies: bool,
}

struct Candidate<'a> {
    series: &'a Series<'a>,
    figure: Figure,
    rank: Rank,
    agrees: bool,
}

impl Quantity {
    pub fn exact(self) -> f64 {
        match self {
            Quantity::Win => WIN_PROBABILITY,
            Quantity::Rolls => MEAN_ROLLS,
        }
    }

    fn variance(self) -> f64 {
        match self {
            Quantity::Win => WIN_PROBABILITY * (1.0 - WIN_PROBABILITY),
            Quantity::Rolls => VARIANCE_OF_ROLLS,
        }
    }

    fn other(self) -> Quantity {
        match self {
            Quantity::Win => Quantity::Rolls,
            Quantity::Rolls => Quantity::Win,
        }
    }

    fn rank(self, number: &Number, form: Form) -> Rank {
        let (subject, measure, rivals) = match self {
            Quantity::Win => (Label::WIN, Label::CHANCE, Label::LOSS | Label::ROLL),
            Quantity::Rolls => (Label::ROLL, Label::MEAN, Label::LOSS | Label::WIN),
        };
        let label = number.label;
        let (named, measured) = (label.contains(subject), label.contains(measure));
        let (contested, borrowed) = (label.intersects(rivals), label.contains(Label::BORROWED));
        if self == Quantity::Win && label.contains(Label::LOSS) && !named && !borrowed {
            Rank::Opposite
        } else if number.in_table
            || label.contains(Label::ASIDE)
            || !named && (contested || !measured)
        {
            Rank::Unnamed
        } else if !named || contested || borrowed {
            Rank::Hinted
        } else if measured {
            Rank::Stated
        } else if number.is_whole() && form == Form::Plain {
            Rank::Hinted
        } else {
            Rank::Named
        }
    }
}

impl Display for Quantity {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Quantity::Win => "win probability",
            Quantity::Rolls => "mean number of rolls",
        })
    }
}

impl Form {
    fn divisor(self, rounds: f64) -> f64 {
        match self {
            Form::Plain => 1.0,
            Form::Percent => 100.0,
            Form::Pair => rounds,
        }
    }
}

impl Figure {
    pub fn read(&self, printout: &Printout) -> Option<f64> {
        let number = printout.numbers.iter().find(|number| number.place == self.place)?;
        Some(number.value / self.form.divisor(printout.rounds as f64))
    }
}

impl Series<'_> {
    /// How the numbers would have to be read to be the quantity. `None` for counts and the like.
    fn form(&self, quantity: Quantity) -> Option<Form> {
        let first = self.long[0];
        let is_count = self.long.iter().all(|number| number.is_whole() && number.value > 100.0);
        match quantity {
            _ if is_count => (first.over == Some(self.rounds)).then_some(Form::Pair),
            Quantity::Win if first.percent || first.value > 1.0 => Some(Form::Percent),
            Quantity::Rolls if first.percent => None,
            _ => Some(Form::Plain),
        }
    }

    /// The finest digit of any run, since C++ streams drop zeros at the end.
    fn resolution(&self, form: Form) -> f64 {
        self.long.iter().map(|number| number.unit).fold(f64::MAX, f64::min)
            / form.divisor(self.rounds)
    }

    /// Whether these could be estimates of `target`, rounded or cut off at the digits printed.
    fn near(&self, target: f64, quantity: Quantity, form: Form) -> bool {
        let resolution = self.resolution(form);
        let within = |value: f64, runs: usize| {
            let error = TOLERANCE * (quantity.variance() / (self.rounds * runs as f64)).sqrt();
            (value - resolution / 2.0 - error..=value + resolution + error).contains(&target)
        };
        let values = self.long.iter().map(|number| number.value / form.divisor(self.rounds));
        // A program that ignores its seed gives the same run again, which is no more evidence.
        let different = values.clone().map(f64::to_bits).collect::<HashSet<_>>().len();
        resolution < 1.0
            && values.clone().all(|value| within(value, 1))
            && within(values.sum::<f64>() / self.long.len() as f64, different)
    }

    fn estimates(&self, quantity: Quantity) -> bool {
        self.form(quantity).is_some_and(|form| self.near(quantity.exact(), quantity, form))
    }

    fn candidate(&self, quantity: Quantity) -> Option<Candidate<'_>> {
        let (first, form) = (self.long[0], self.form(quantity)?);
        let rank = quantity.rank(first, form);
        // A whole number that never changes belongs to the wording, unless integer division gave it.
        let truncated = first.value == quantity.exact().floor();
        let possible = self.varies || rank >= Rank::Hinted && (!first.is_whole() || truncated);
        (possible && !self.estimates(quantity.other())).then(|| Candidate {
            series: self,
            figure: Figure { quantity, place: first.place, form },
            rank,
            agrees: self.estimates(quantity),
        })
    }
}

impl Candidate<'_> {
    fn is_pair(&self) -> bool {
        self.figure.form == Form::Pair
    }

    fn is_chance_of_losing(&self) -> bool {
        let Figure { quantity, form, .. } = self.figure;
        quantity == Quantity::Win && self.series.near(1.0 - WIN_PROBABILITY, quantity, form)
    }

    /// Whether it would be right in another unit, as odds or a fraction with a percent sign may be.
    fn has_doubtful_unit(&self) -> bool {
        let quantity = self.figure.quantity;
        self.series.long[0].label.contains(Label::ODDS)
            || self.series.near(quantity.exact(), quantity, Form::Plain)
    }

    fn finding(&self, verdict: Verdict) -> Finding {
        Finding { verdict, figure: Some(self.figure) }
    }
}

impl Survey {
    /// The numbers that every long run prints, apart from its arguments.
    fn series(&self) -> Vec<Series<'_>> {
        fn by_place(printout: &Printout) -> HashMap<Place, &Number> {
            printout.numbers.iter().map(|number| (number.place, number)).collect()
        }
        let long: Vec<_> = self.long.iter().map(by_place).collect();
        let short: Vec<_> = self.short.iter().map(by_place).collect();
        let rounds = self.long[0].rounds as f64;
        let series = self.long[0].numbers.iter().filter_map(|first| {
            let found = long.iter().map(|run| run.get(&first.place).copied());
            let mut everywhere = long.iter().chain(&short).filter_map(|run| run.get(&first.place));
            let varies = everywhere.any(|number| number.value.to_bits() != first.value.to_bits());
            Some(Series { long: found.collect::<Option<_>>()?, rounds, varies })
        });
        let arguments = [Some(rounds), self.long[0].seed.map(|seed| seed as f64)];
        series.filter(|series| !arguments.contains(&Some(series.long[0].value))).collect()
    }

    /// Whether the output changes in nothing but the arguments that it repeats.
    pub fn only_echoes(&self) -> bool {
        let rest = |printout: &Printout| {
            let arguments = printout.seed.into_iter().chain([printout.rounds]);
            arguments
                .fold(printout.timeless(), |text, argument| text.replace(&argument.to_string(), ""))
        };
        self.long.iter().chain(&self.short).map(rest).collect::<HashSet<_>>().len() == 1
    }

    pub fn find(&self, quantity: Quantity) -> Finding {
        let series = self.series();
        let (mut candidates, constants): (Vec<_>, Vec<_>) = (series.iter())
            .filter_map(|series| series.candidate(quantity))
            .partition(|candidate| candidate.series.varies);
        let (quoted, mut wrong_constants): (Vec<_>, Vec<_>) =
            constants.into_iter().partition(|constant| constant.agrees);
        wrong_constants.retain(|constant| {
            candidates.iter().all(|other| other.rank < constant.rank || other.is_pair())
        });
        candidates.extend(wrong_constants);

        let finding = judge(&candidates);
        let stated = quoted.iter().find(|constant| constant.rank >= Rank::Named);
        match (&finding.figure, stated) {
            (None, Some(constant)) if is_coarse(constant) => constant.finding(COARSE),
            (None, Some(constant)) if candidates.is_empty() => constant.finding(Verdict::Fixed),
            (None, _) if self.only_echoes() => Finding { verdict: Verdict::Fixed, figure: None },
            _ => finding,
        }
    }
}

const COARSE: Verdict = Verdict::Unclear("It is printed with too few digits to tell.");

/// Nearly every wrong game also wins 0.5 of its rounds.
fn is_coarse(candidate: &Candidate) -> bool {
    let Figure { quantity, form, .. } = candidate.figure;
    quantity == Quantity::Win && candidate.series.resolution(form) > 0.05
}

/// Goes by the candidates with the surest label.
fn judge(candidates: &[Candidate]) -> Finding {
    let top = candidates.iter().map(|candidate| candidate.rank).fold(Rank::Unnamed, Rank::max);
    let (right, wrong): (Vec<_>, Vec<_>) = (candidates.iter())
        .filter(|candidate| candidate.rank == top)
        .partition(|candidate| candidate.agrees);
    if let Some(best) = right.first() {
        let contradicts = |other: &&Candidate| top == Rank::Stated || other.is_chance_of_losing();
        return best.finding(match () {
            _ if wrong.iter().any(contradicts) => Verdict::Unclear("Two figures could be it."),
            _ if right.iter().all(|candidate| is_coarse(candidate)) => COARSE,
            _ => Verdict::Agrees,
        });
    }
    let Some(named) = wrong.first().filter(|_| top > Rank::Unnamed) else {
        return Finding {
            verdict: Verdict::Unclear("No figure is labelled as that."),
            figure: None,
        };
    };
    // A right count or chance of losing does not excuse a figure that is clearly named and wrong.
    let excuses = |other: &&Candidate| {
        other.agrees && (top == Rank::Hinted || other.rank > Rank::Opposite && !other.is_pair())
    };
    if let Some(other) = candidates.iter().find(excuses) {
        other.finding(Verdict::Unclear("The figure with that label is not, but another one is."))
    } else if wrong.iter().any(|candidate| candidate.has_doubtful_unit()) {
        named.finding(Verdict::Unclear("The unit of the figure is in doubt."))
    } else {
        let series = named.series;
        named.finding(Verdict::Differs(
            series.long[0].value / named.figure.form.divisor(series.rounds),
        ))
    }
}
