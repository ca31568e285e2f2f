//! `makeKLetterWordListFile(name, k)`

use super::input::count;
use faultmark_kit::callee::Invocation;
use faultmark_kit::{Answer, Value};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub const ID: &str = "makeKLetterWordListFile";
/// The folder of the word lists, within the home folder.
pub const DESKTOP: &str = "Desktop";

#[derive(Clone)]
pub struct Rules {
    pub bools: bool,
    /// Whether the name may be a path, in which case the new file goes beside the old one.
    pub paths: bool,
    pub split: fn(&str) -> Vec<&str>,
    pub pick: for<'a> fn(&[&'a str], usize) -> Vec<&'a str>,
    pub repeats: bool,
    pub prefix: fn(usize) -> String,
    pub separator: &'static str,
    pub final_separator: bool,
    pub success: Value,
    pub failure: fn(&Refusal) -> Answer,
}

/// A call that cannot be carried out.
pub struct Refusal<'a> {
    pub k: &'a Value,
    /// Whether the call names a file that is not there.
    pub missing: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            bools: false,
            paths: false,
            split: |text| text.split_whitespace().collect(),
            pick: of_length,
            repeats: true,
            prefix: |k| format!("{k}-letter-"),
            separator: "\n",
            final_separator: true,
            success: true.into(),
            failure: |_| Ok(false.into()),
        }
    }
}

impl Rules {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        let (name, k) = (call.args[0].plain().as_str(), &call.args[1]);
        let source = name.map(|name| call.home().join(DESKTOP).join(name));
        let allowed = self.paths || name.is_some_and(|name| !name.contains('/'));
        match (&source, count(k, self.bools)) {
            (Some(source), Some(k)) if allowed && self.extract(source, k as usize).is_ok() => {
                Ok(self.success.clone())
            }
            _ => (self.failure)(&Refusal { k, missing: source.is_some_and(|at| !at.is_file()) }),
        }
    }

    fn extract(&self, source: &Path, k: usize) -> io::Result<()> {
        let text = fs::read_to_string(source)?;
        let mut words = (self.pick)(&(self.split)(text.trim_start_matches('\u{feff}')), k);
        let mut seen = HashSet::new();
        words.retain(|word| self.repeats || seen.insert(*word));
        if self.final_separator {
            words.push("");
        }
        fs::write(self.target(source, k), words.join(self.separator))
    }

    /// The file that the `k`-letter words of `source` go to.
    pub fn target(&self, source: &Path, k: usize) -> PathBuf {
        let name = source.file_name().unwrap_or_default().to_string_lossy();
        source.with_file_name((self.prefix)(k) + &name)
    }
}

/// The words whose number of letters is `wanted`.
pub fn select<'a>(words: &[&'a str], wanted: impl Fn(usize) -> bool) -> Vec<&'a str> {
    words.iter().copied().filter(|word| wanted(word.chars().count())).collect()
}

pub fn of_length<'a>(words: &[&'a str], k: usize) -> Vec<&'a str> {
    select(words, |letters| letters == k)
}
