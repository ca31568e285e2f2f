//! The TOML file that sets an assignment's tasks, points and limits. docs/manifest.md describes it.

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::path::{Component, Path};
use std::time::Duration;
use toml::Spanned;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: Spanned<u32>,
    /// The assignment's own fixtures are in `fixtures/NAME/`.
    pub name: String,
    #[serde(default)]
    pub title: String,
    pub catalogue: Catalogue,
    /// What the points must add up to, for `verify`.
    pub total: Option<Amount>,
    /// Goes into each term's seed, so that students cannot work that out from the term's name.
    #[serde(default)]
    pub salt: String,
    /// Whether feedback may name the held-back faults.
    #[serde(default)]
    pub release_held_back: bool,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub home: Home,
    #[serde(rename = "task")]
    pub tasks: Vec<Task>,
    #[serde(skip)]
    text: String,
}

/// Where the reference, the faults and the checks are: in the binary, or in the course's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Catalogue {
    Hw5,
    Craps,
    Python,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    Rust,
    /// A whole C++ program.
    #[value(skip)]
    Cpp,
}

/// Each limit that a task leaves out is the assignment's, or else the default.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    test_seconds: Option<Positive>,
    call_seconds: Option<Positive>,
    own_code_seconds: Option<Positive>,
    build_seconds: Option<Positive>,
    memory_mb: Option<Positive>,
    disk_mb: Option<Positive>,
}

/// The limits in force for a task. Times are CPU time.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// For one test.
    pub test: Duration,
    /// For one call, or one start of a program.
    pub call: Duration,
    /// For the student's own code over one test or one group of checks.
    pub own_code: Duration,
    pub build: Duration,
    pub memory: u64,
    pub disk: u64,
}

/// What every run finds in its fresh home folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Home {
    pub working_folder: Option<Relative>,
    /// From a path in the home to a path in the course.
    pub files: BTreeMap<Relative, Spanned<Relative>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    id: Spanned<String>,
    #[serde(default)]
    pub role: Role,
    #[serde(default)]
    pub points: Points,
    /// Whether calls have no side effects, so that they may be batched or skipped.
    #[serde(default)]
    pub pure: bool,
    /// What a caller may replace: ids of tasks, or library functions such as `random.randint`.
    #[serde(default)]
    pub helpers: Vec<String>,
    /// What a fault earns when the test blows up on it, and does not assert.
    #[serde(default)]
    pub crashed_credit: Share,
    /// What a test earns when it assumes something that the handout leaves open.
    #[serde(default)]
    pub assumption_credit: Share,
    /// By name of group. A group that is left out has the weight 1.
    #[serde(default)]
    pub checks: BTreeMap<Spanned<String>, CheckRule>,
    #[serde(default)]
    pub limits: Limits,
    /// Further faults, beside those of the catalogue.
    #[serde(default, rename = "fault")]
    pub faults: Vec<WrongAnswer>,
    pub python: Option<Names>,
    pub rust: Option<Names>,
    pub cpp: Option<Names>,
    /// Set where the task is answered in words, or is a game to look at.
    pub written: Option<crate::written::Written>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Graded,
    /// Adds to the score and not to the maximum. Shown only to those who attempt it.
    Bonus,
    /// Has no points. Shown only to those who attempt it.
    Practice,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Points {
    pub implementation: Amount,
    pub test: Amount,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckRule {
    pub weight: Amount,
    /// Code that fails this group earns nothing for the others, as a stub passes some by accident.
    pub required: bool,
}

/// What a task is called in one language.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Names {
    /// The file of the implementation. A program has none: it is the whole submission.
    pub file: Option<Relative>,
    /// By default, the task's id.
    pub function: Option<String>,
    /// Set where the task is a whole module, which a pytest or unittest suite imports.
    pub module: Option<String>,
    /// By default, `file`.
    pub test_file: Option<Relative>,
    /// The name of the test, in which `*` stands for any text. Without it the task has no test.
    pub test: Option<String>,
}

/// A fault that answers certain arguments wrongly.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrongAnswer {
    pub id: String,
    pub hint: String,
    /// The argument lists that trigger it.
    pub when: Vec<Vec<toml::Value>>,
    /// Left out, the call returns nothing.
    pub returns: Option<toml::Value>,
    /// The class of an exception to raise instead.
    pub raises: Option<String>,
}

macro_rules! bounded_number {
    ($name:ident, $default:expr, $range:expr, $words:literal) => {
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub f64);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl TryFrom<f64> for $name {
            type Error = &'static str;

            fn try_from(number: f64) -> Result<Self, Self::Error> {
                $range.contains(&number).then_some(Self(number)).ok_or($words)
            }
        }
    };
}

bounded_number!(Amount, 0.0, 0.0..=1e6, "expected a number from 0 to 1000000");
bounded_number!(Share, 1.0, 0.0..=1.0, "expected a share from 0 to 1");
bounded_number!(Positive, 1.0, 0.01..=1e6, "expected a number from 0.01 to 1000000");

/// A path that stays within its folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Relative(pub String);

impl TryFrom<String> for Relative {
    type Error = &'static str;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        let plain = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)));
        (plain && !path.is_empty())
            .then_some(Self(path))
            .ok_or("expected a relative path without `.` or `..`")
    }
}

impl Default for CheckRule {
    fn default() -> Self {
        CheckRule { weight: Amount(1.0), required: false }
    }
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Manifest> {
        let manifest = Manifest { text: text.into(), ..toml::from_str(text)? };
        if *manifest.format.get_ref() != FORMAT {
            let advice = format!("this release reads format {FORMAT}; upgrade Faultmark");
            return Err(manifest.error_at(&manifest.format, advice));
        }
        ensure!(is_id(&manifest.name), "the name `{}` must be {ID_RULE}", manifest.name);
        let mut ids = HashSet::new();
        for task in &manifest.tasks {
            if !ids.insert(task.id()) {
                return Err(manifest.error_in(task, "another task has this id"));
            }
            manifest.validate(task).map_err(|error| manifest.error_in(task, error))?;
        }
        Ok(manifest)
    }

    fn validate(&self, task: &Task) -> Result<()> {
        ensure!(is_id(task.id()), "an id must be {ID_RULE}");
        ensure!(
            task.languages().next().is_some() != task.written.is_some(),
            "say what students hand in, under [task.python] or [task.rust], or else under [task.written]"
        );
        for (language, names) in task.languages() {
            ensure!(names.file.is_some() || language == Language::Cpp, "name the student's `file`");
            ensure!(
                names.function.is_none() || names.module.is_none(),
                "set `function` or `module`, not both"
            );
            let is_apart = names.test.is_none() || names.test_file() != names.file.as_ref();
            ensure!(
                names.module.is_none() || is_apart,
                "a module's suite needs a `test_file` of its own"
            );
            ensure!(
                names.test.is_some() || task.points.test.0 == 0.0,
                "the test has points, so name the `test`"
            );
        }
        ensure!(task.role != Role::Practice || task.max() == 0.0, "a practice task has no points");
        match task.helpers.iter().find(|name| !name.contains('.') && self.task(name).is_err()) {
            Some(name) => bail!("the helper `{name}` is not the id of a task"),
            None => Ok(()),
        }
    }

    pub fn task(&self, id: &str) -> Result<&Task> {
        self.tasks.iter().find(|task| task.id() == id).ok_or_else(|| {
            let ids: Vec<_> = self.tasks.iter().map(Task::id).collect();
            anyhow!("{} has no task `{id}`; its tasks are {}", self.name, ids.join(", "))
        })
    }

    /// The limits of a task, or with `None` those of the assignment.
    pub fn allowance(&self, task: Option<&Task>) -> Allowance {
        let pick = |field: fn(&Limits) -> Option<Positive>, default: f64| {
            task.and_then(|task| field(&task.limits))
                .or(field(&self.limits))
                .map_or(default, |set| set.0)
        };
        let bytes = |megabytes: f64| (megabytes * f64::from(1 << 20)) as u64;
        Allowance {
            test: Duration::from_secs_f64(pick(|limits| limits.test_seconds, 5.0)),
            call: Duration::from_secs_f64(pick(|limits| limits.call_seconds, 2.0)),
            own_code: Duration::from_secs_f64(pick(|limits| limits.own_code_seconds, 10.0)),
            build: Duration::from_secs_f64(pick(|limits| limits.build_seconds, 60.0)),
            memory: bytes(pick(|limits| limits.memory_mb, 512.0)),
            disk: bytes(pick(|limits| limits.disk_mb, 64.0)),
        }
    }

    pub fn error_at<T>(&self, place: &Spanned<T>, message: impl Display) -> anyhow::Error {
        let line = self.text[..place.span().start].matches('\n').count() + 1;
        anyhow!("line {line}: {message}")
    }

    pub fn error_in(&self, task: &Task, message: impl Display) -> anyhow::Error {
        self.error_at(&task.id, format!("task `{}`: {message}", task.id()))
    }
}

impl Task {
    pub fn id(&self) -> &str {
        self.id.get_ref()
    }

    pub fn max(&self) -> f64 {
        let written = self.written.as_ref().map_or(0.0, crate::written::Written::max);
        self.points.implementation.0 + self.points.test.0 + written
    }

    pub fn languages(&self) -> impl Iterator<Item = (Language, &Names)> {
        [(Language::Python, &self.python), (Language::Rust, &self.rust), (Language::Cpp, &self.cpp)]
            .into_iter()
            .filter_map(|(language, names)| Some((language, names.as_ref()?)))
    }

    pub fn names(&self, language: Language) -> Option<&Names> {
        self.languages().find(|(spoken, _)| *spoken == language).map(|(_, names)| names)
    }

    /// The name of its function or module in one language.
    pub fn name_in<'a>(&'a self, names: &'a Names) -> &'a str {
        names.function.as_deref().or(names.module.as_deref()).unwrap_or(self.id())
    }

    pub fn has_test(&self) -> bool {
        self.languages().any(|(_, names)| names.test.is_some())
    }

    pub fn check_rule(&self, group: &str) -> CheckRule {
        self.checks.get(group).copied().unwrap_or_default()
    }
}

impl Names {
    pub fn test_file(&self) -> Option<&Relative> {
        self.test_file.as_ref().or(self.file.as_ref())
    }
}

const ID_RULE: &str = "made of letters, digits, `-` and `_`";

fn is_id(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
}
