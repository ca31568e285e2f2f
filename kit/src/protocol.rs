//! The messages of a run. The engine sits between caller and callee, and relays and records them.

use crate::{Answer, Arguments, Value, shorten};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// Engine to a process that is freshly forked, or between runs.
    Job(Job),
    Call(Call),
    Reply(Reply),
    Batch(Batch),
    /// Answers a [`Batch`].
    Returns(Returns),
    /// Engine to caller, before a reply: the answers to the calls that it expects next.
    Ahead(Ahead),
    /// Caller to engine: this many of the answers given ahead for the function went unused.
    Unused(String, usize),
    /// Caller to engine: the test seeded its generator, so the callee's stream restarts too.
    Reseed(u64),
    /// Caller to engine: this test starts. In a probe, this statement does.
    Begin(String),
    /// Caller to engine: what began has ended.
    End(End),
    /// Ends a probe.
    Found(Found),
    /// Answers [`Job::Describe`].
    Catalogue(Vec<TaskEntry>),
    /// Answers [`Job::Vet`].
    Traceless(Traceless),
    /// Answers [`Job::Unload`]. A `false` may come at any time, and is final.
    Reusable(bool),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// List the tasks of a course, with their variants and checks.
    Describe,
    /// Answer calls as this variant, with every other task as its reference.
    Variant(Variant),
    /// Run one group of the staff's checks.
    Check { task: String, group: String, seed: u64 },
    /// Run the top level of a submitted file, on the reference, and say what it defines.
    Probe { source: Source },
    /// Say what in a submitted file is traceless, and run none of it.
    Vet { source: Source },
    /// Run a student's tests, on the callee or on the student's own code.
    Test { source: Source, tests: Vec<String>, seed: u64, own_code: bool, traceless: bool },
    /// Answer calls with a student's code.
    Serve { task: String, source: Source, traceless: bool },
    /// End a traceless job, and get ready for another.
    Unload,
    /// Run a student's file as a program, with these lines as its input. The one note of its end is the transcript.
    Play { file: String, input: Vec<String>, seed: u64 },
}

/// The first frame on a host's control socket: all that it needs to warm up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Holds the submission, or the staff's course. It cannot be written.
    pub folder: String,
    /// Whether the folder holds a course.
    pub course: bool,
    pub bindings: Vec<Binding>,
    /// The seccomp filter that each child loads, in hexadecimal. Empty where there is none.
    pub seal: String,
    /// The user and group id that the host takes before it forks, if it must do so itself.
    pub user: Option<u32>,
}

/// What a task is called in one language. Messages name a task by its id alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub task: String,
    /// The function, or the module that tests import.
    pub name: String,
    pub is_module: bool,
    /// The files of the implementation and of its tests within the folder, if they were handed in.
    pub file: Option<String>,
    pub test_file: Option<String>,
    /// The name of its test, in which `*` stands for any text.
    pub test: String,
    /// What a caller may replace: ids of tasks, or library functions such as `random.randint`.
    pub helpers: Vec<String>,
    /// The CPU time that one call may take.
    pub call_seconds: f64,
}

/// A submitted file, less the top-level statements that a probe found harmful.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    pub skip: Vec<String>,
}

/// The reference of a task, changed by any alternatives and then by at most one fault.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub task: String,
    pub alternatives: Vec<String>,
    pub fault: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// A function, or with a leading dot an operation on the handle that is the first argument.
    pub name: String,
    #[serde(default)]
    pub args: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kwargs: Vec<(String, Value)>,
    /// Helpers that the caller supplies. The callee calls back for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<String>,
    /// Set by the engine: the callee seeds its generator with this first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// What else hosts of one language tell each other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Option<Box<Value>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised: Option<Box<Raised>>,
    pub returned: Value,
    /// The arguments afterwards, if the call changed them in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// Whether the call drew on its generator.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub random: bool,
    /// What else hosts of one language tell each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra: Option<Box<Value>>,
}

/// An exception.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raised {
    pub class: String,
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// Many calls to one function: call `i` takes `args[i % args.len()]`, and the seed plus `i`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Batch {
    pub name: String,
    pub args: Vec<Vec<Value>>,
    pub count: usize,
    pub seed: u64,
    /// Whether output and changes to the arguments are of no interest.
    pub values_only: bool,
}

/// What the first calls of a batch returned. The callee may stop at any point, and does stop
/// before a call that raises, prints, changes an argument or returns more than a scalar.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Returns {
    pub values: Vec<Value>,
    pub random: bool,
}

/// Answers in advance. Call `i` may take `values[i]` if its arguments, written as a Python
/// tuple, are `keys[i % keys.len()]`. The first call that does not match drops the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ahead {
    pub name: String,
    pub keys: Vec<String>,
    #[serde(with = "crate::wire::packed")]
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct End {
    pub failure: Option<Failure>,
    /// Whether the caller has drawn on its generator.
    pub random: bool,
    /// Remarks for the student that cost nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// How a test or a check failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The text of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What the call did, as in "returned 3".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub got: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    #[default]
    Assertion,
    /// The code under test raised an exception that the test let through, or hung, or died.
    Callee,
    /// The test itself raised something other than an assertion, or ended its process.
    BlewUp,
    /// The test itself ran into a limit of time.
    Hung,
    /// Only a person can tell: a value could not cross between the processes, or output could not be read.
    Unclear,
}

/// What a submitted file defines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Found {
    /// The functions and classes, apart from tests.
    pub names: Vec<String>,
    /// What can be run as a test, in order.
    pub tests: Vec<String>,
    /// Further statements for runs to skip.
    pub skip: Vec<String>,
    /// Why nothing in the file can run, if that is so.
    pub unreadable: Option<Failure>,
    /// Remarks for the student.
    pub notes: Vec<String>,
}

/// The parts of a submitted file that can leave nothing behind in their process.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traceless {
    /// While the callee answers for the tasks.
    pub tests: Vec<String>,
    /// Whether the student's own tasks are, all of them.
    pub code: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskEntry {
    pub id: String,
    pub alternatives: Vec<Entry>,
    pub faults: Vec<Entry>,
    /// The names of its groups of checks.
    pub checks: Vec<String>,
}

/// An alternative with what it assumes, or a fault with its hint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub text: String,
}

/// How much of a call or a value is shown in feedback, in characters.
pub const SHOWN: usize = 200;

impl Call {
    pub fn new(name: &str, args: Vec<Value>) -> Call {
        Call { name: name.into(), args, ..Call::default() }
    }
}

impl Display for Call {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (name, args) = match (self.name.as_str(), &self.args[..]) {
            (".__getattr__", [target, Value::Str(member)]) => {
                return out.write_str(&shorten(format!("{target}.{member}"), SHOWN));
            }
            (".__call__", [target, rest @ ..]) => (target.to_string(), rest),
            (name, [target, rest @ ..]) if name.starts_with('.') => {
                (format!("{target}{name}"), rest)
            }
            (name, args) => (name.into(), args),
        };
        let positional = (!args.is_empty()).then(|| Arguments(args).to_string());
        let named = self.kwargs.iter().map(|(name, value)| format!("{name}={value}"));
        let arguments: Vec<_> = positional.into_iter().chain(named).collect();
        write!(out, "{}({})", shorten(name, SHOWN), shorten(arguments.join(", "), SHOWN))
    }
}

impl Reply {
    pub fn into_answer(self) -> Answer {
        self.raised.map_or(Ok(self.returned), |raised| Err(*raised))
    }
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Reply {
        match answer {
            Ok(returned) => Reply { returned, ..Reply::default() },
            Err(raised) => Reply { raised: Some(Box::new(raised)), ..Reply::default() },
        }
    }
}

/// Continues a sentence about the call: "returned 3".
impl Display for Reply {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.raised {
            Some(raised) => raised.fmt(out),
            None => write!(out, "returned {}", shorten(&self.returned, SHOWN)),
        }
    }
}

impl Raised {
    const STOPPED: &str = "Stopped";

    pub fn new(class: &str, message: impl Display) -> Raised {
        Raised { class: class.into(), message: message.to_string(), detail: None, line: None }
    }

    /// What the engine answers for a callee that hung or died. `how` continues "it ...".
    pub fn stopped(how: impl Display) -> Raised {
        Raised::new(Self::STOPPED, how)
    }

    pub fn is_stopped(&self) -> bool {
        self.class == Self::STOPPED
    }
}

/// Continues a sentence about the call: "raised IndexError at line 3: list index out of range".
impl Display for Raised {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let message = shorten(&self.message, SHOWN);
        if self.is_stopped() {
            return out.write_str(&message);
        }
        write!(out, "raised {}", shorten(&self.class, SHOWN))?;
        if let Some(line) = self.line {
            write!(out, " at line {line}")?;
        }
        if message.is_empty() { Ok(()) } else { write!(out, ": {message}") }
    }
}

impl Failure {
    pub fn new(cause: Cause, message: impl Display) -> Failure {
        Failure { cause, message: message.to_string(), ..Failure::default() }
    }

    /// A call that should have done one thing ("return 4") and did another ("returned 3").
    pub fn mismatch(call: impl Display, expected: impl Display, got: impl Display) -> Failure {
        Failure {
            call: Some(call.to_string()),
            expected: Some(expected.to_string()),
            got: Some(got.to_string()),
            ..Failure::default()
        }
    }
}

impl Ahead {
    /// The key of a call with these arguments.
    pub fn key(args: &[Value]) -> String {
        format!("({}{})", Arguments(args), if args.len() == 1 { "," } else { "" })
    }
}
